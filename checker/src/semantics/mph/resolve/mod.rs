//! From a source and its overrides to a model.
//!
//! Loading has four stages:
//!
//! 1. Every declared name is entered (`names`).
//! 2. Each declaration is added to the model, in the order of the source (`define`). One that code
//!    can name is resolved when it is first needed (`declarations`), so they may come in any order.
//! 3. The fields of monitors and strands get their slots (`define`).
//! 4. The network and the bounds are read (`bounds`).
//!
//! All code is resolved, whether or not it ever runs. `routine` keeps track of its locals and its
//! effects, and `expression`, `statement`, `call` and `pattern` turn each form into a closure.

mod bounds;
mod call;
mod constant;
mod declarations;
mod define;
mod ensure;
mod expression;
mod names;
mod pattern;
mod progress;
mod routine;
mod statement;
mod types;

use murphy_formats::Result;
use murphy_formats::manifest::Subject;
use murphy_formats::mph::{self as syntax, Item, Visibility};
use murphy_formats::text::{SourceError, require_plain};

use self::names::{Declaration, Namespace};
pub use self::routine::Environment;
use super::code::DEEPEST_CODE;
use super::model::Model;
use super::stop::Stop;
use crate::Limits;
use crate::base::intern::{Map, Set};
use crate::base::lookout;
use crate::base::meter::Meter;

/// What was resolved, or why the model cannot be loaded.
type Resolved<T = ()> = Result<T, Stop>;

/// The most nodes, locals in scope, declarations of one kind, or names in one list.
const MOST_IN_A_LIST: usize = 4096;

impl Model {
    /// Reads a model, and refuses it unless it is well-formed.
    pub fn load(subject: &Subject, limits: &Limits) -> Result<Self> {
        Self::load_located(subject, limits).map_err(|error| syntax::placed(&error, &subject.source))
    }

    /// The same, with an error that keeps its place as a byte offset.
    pub fn load_located(subject: &Subject, limits: &Limits) -> Result<Self, SourceError> {
        let file = syntax::parse(&subject.source)?;
        Ok(Resolver::load(subject, &file, limits)?.model)
    }
}

/// A model in the making, with the names that its source declares.
pub struct Resolver<'a> {
    /// As much of the model as is known.
    pub model: Model,
    declarations: Map<(Namespace, String), Declaration<'a>>,
    /// The names of the fields of all structs.
    struct_fields: Set<&'a str>,
    visibility: &'a Visibility,
    /// The type parameters of the function that is being resolved.
    type_params: Set<String>,
    /// The routine that is being resolved.
    environment: Environment,
    /// How deeply the code in hand is nested, through the declarations that needed it too.
    depth: usize,
    /// Where the body of some routine that reads the clock begins.
    clock_reader: Option<usize>,
}

impl<'a> Resolver<'a> {
    /// Resolves `file`, which is the subject's source.
    pub fn load(
        subject: &Subject,
        file: &'a syntax::File,
        limits: &Limits,
    ) -> Result<Self, SourceError> {
        if file.library {
            return Err(SourceError::new(0, "a library is no model by itself"));
        }
        require_canonical(&subject.constants)?;
        require_canonical(&subject.bounds)?;
        let mut resolver = Self {
            model: Model {
                subject: subject.clone(),
                limits: limits.clone(),
                meter: Meter::new(limits),
                title: file.title.clone(),
                strands: file.strands,
                ..Model::default()
            },
            declarations: Map::default(),
            struct_fields: Set::default(),
            visibility: &file.visibility,
            type_params: Set::default(),
            environment: Environment::constant(),
            depth: 0,
            clock_reader: None,
        };
        let in_order = resolver.declare_all(file)?;
        resolver.require_overridden_constants()?;
        for declared in in_order {
            resolver.define(declared)?;
        }
        resolver.lay_out()?;
        resolver.configure(file)?;
        Ok(resolver)
    }

    fn require_overridden_constants(&self) -> Resolved {
        for (name, _) in &self.model.subject.constants {
            if !matches!(self.top_level(name), Some(Item::Const { .. })) {
                return Err(Stop::invalid(format!("there is no constant `{name}` to override")));
            }
        }
        Ok(())
    }

    /// Goes one level deeper, until the caller restores `depth`. Any error ends the loading, so
    /// nothing needs restoring after one.
    fn descend(&mut self) -> Resolved {
        self.depth = self.depth.strict_add(1);
        if self.depth > DEEPEST_CODE {
            return Err(Stop::limit(format!("code nests more than {DEEPEST_CODE} deep")));
        }
        // Resolving is not charged, but a long source with many names takes time.
        lookout::ask().map_err(Stop::from_outside)
    }

    /// Resolves something one level deeper.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<T> {
        let depth = self.depth;
        self.descend()?;
        let resolved = inner(self)?;
        self.depth = depth;
        Ok(resolved)
    }
}

/// A list of overrides has one encoding, and an auditor can be shown each on one line.
fn require_canonical(overrides: &[(String, String)]) -> Resolved {
    if !overrides.is_sorted_by(|(earlier, _), (later, _)| earlier < later) {
        return Err(Stop::invalid("overrides must ascend strictly"));
    }
    let is_plain_line = |text: &str| require_plain(text).is_ok() && !text.contains('\n');
    for (name, text) in overrides {
        if !is_plain_line(name) || !is_plain_line(text) {
            return Err(Stop::invalid(format!("override {name:?} is not one plain line")));
        }
    }
    Ok(())
}

fn require_few(count: usize, what: &str) -> Resolved {
    if count > MOST_IN_A_LIST {
        return Err(Stop::limit(format!("more than {MOST_IN_A_LIST} {what}")));
    }
    Ok(())
}
