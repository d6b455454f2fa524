//! The static checker: types, scopes and purity, in all code, whether or not it ever runs.
//!
//! It evaluates nothing. Where it cannot tell a type it lets the code pass, for the interpreter
//! checks again as it runs.

mod call;
mod declaration;
mod effects;
mod expression;
mod generics;
mod names;
mod observation;
mod offers;
mod shape;
mod statement;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use murphy_formats::mph::{
    Expr, File, Function, Group, Member, Name, Param, Type, Variant, Visibility,
};

use super::problem::{Problem, Spanned, did_you_mean};
pub use call::BUILT_IN as BUILT_IN_FUNCTIONS;
use effects::{Effect, Mention, Site};
use observation::Notes;
pub use observation::{Focus, Observed, Sighting, observe};
pub use offers::{Offer, Slot};
use shape::Shape;

/// The names that may stand in `bounds`.
pub const BOUNDS: [&str; 10] = [
    "events",
    "crashes",
    "restarts",
    "drops",
    "duplicates",
    "partitions",
    "heals",
    "timers",
    "messages",
    "time",
];

/// Past this many diagnostics nobody will see a suggestion, and finding one takes time.
const MOST_SUGGESTIONS: usize = 200;

/// What a top-level name stands for.
#[derive(Clone, Copy)]
enum Global<'a> {
    Const(Option<&'a Type>, &'a Expr),
    Alias(&'a Type),
    Struct(&'a [Param]),
    Enum(&'a [Variant]),
    Function(&'a Function),
    Group(&'a Group),
    Shared(&'a Type),
}

/// What a group declares.
#[derive(Default)]
struct Members<'a> {
    fields: BTreeMap<&'a str, &'a Type>,
    functions: BTreeMap<&'a str, &'a Function>,
    timers: BTreeMap<&'a str, &'a [Param]>,
}

/// A variable, with the offset of the name that binds it.
struct Local<'a> {
    at: usize,
    shape: Shape<'a>,
}

/// The code being checked, and what it can see.
#[derive(Default)]
struct Frame<'a> {
    site: Site,
    group: Option<&'a Group>,
    /// Where the name of the declaration stands, if others can mention it.
    owner: Option<usize>,
    has_sender: bool,
    /// Whether the locals that are being bound may have the names of fields.
    may_hide_fields: bool,
    /// What `return` must give, where it is allowed.
    result: Option<Shape<'a>>,
    /// The locals of each name, the visible one last.
    locals: BTreeMap<&'a str, Vec<Local<'a>>>,
    /// The locals' names, in the order bound.
    bound: Vec<&'a str>,
}

#[derive(Default)]
struct Checker<'a> {
    strands: bool,
    /// Whether `now` and `after` have the bound that they need, or its lack has been reported.
    timed: bool,
    globals: BTreeMap<&'a str, (&'a Name, Global<'a>)>,
    messages: BTreeMap<&'a str, &'a [Param]>,
    /// Where a message is declared that has the name `crash`.
    crash_message: Option<usize>,
    members: BTreeMap<&'a str, Members<'a>>,
    generic_functions: BTreeMap<usize, &'a Function>,
    visibility: Visibility,
    /// The constants and aliases that have been, or are being, worked out.
    shapes: BTreeMap<&'a str, Shape<'a>>,
    /// How many are being worked out, one for the sake of another.
    pending: usize,
    frame: Frame<'a>,
    mentions: Vec<Mention<'a>>,
    effects: BTreeMap<usize, BTreeSet<Effect>>,
    diagnostics: Vec<Problem>,
    /// They are kept only for an editor.
    notes: Option<Notes<'a>>,
}

/// The errors and warnings in `file`, whose overrides have been put in their places.
pub fn check(file: &File) -> Vec<Problem> {
    let mut checker = Checker::new(file);
    checker.file(file);
    checker.diagnostics
}

impl<'a> Members<'a> {
    fn of(group: &'a Group) -> Self {
        let mut members = Self::default();
        // Of two with one name, which is an error, the first counts.
        for member in group.members.iter().rev() {
            match member {
                Member::Field { field: Param { name, declared: type_ }, .. } => {
                    _ = members.fields.insert(&name.text, type_)
                }
                Member::Function(one) => _ = members.functions.insert(&one.name.text, one),
                Member::Timer { name, params, .. } => _ = members.timers.insert(&name.text, params),
                _ => {}
            }
        }
        members
    }
}

impl<'a> Checker<'a> {
    fn new(file: &'a File) -> Self {
        Self {
            strands: file.strands,
            // The bounds are for a library's users to state.
            timed: file.library,
            generic_functions: generics::generic_functions(file),
            visibility: file.visibility.clone(),
            ..Self::default()
        }
    }

    fn file(&mut self, file: &'a File) {
        self.declare(file);
        file.items.iter().for_each(|item| self.item(item));
        self.follow_mentions();
    }

    fn error(&mut self, place: &impl Spanned, message: impl Into<String>) -> &mut Problem {
        self.diagnostics.push_mut(Problem::error(place, message))
    }

    /// Reports an error, and gives the shape that causes no more.
    fn fail(&mut self, place: &impl Spanned, message: impl Into<String>) -> Shape<'a> {
        self.error(place, message);
        Shape::Unknown
    }

    /// `what` followed by the name, and by a suggestion from the `known` ones.
    fn unknown<'k>(&self, what: &str, name: &str, known: impl Iterator<Item = &'k str>) -> String {
        let most: usize = if self.diagnostics.len() < MOST_SUGGESTIONS { usize::MAX } else { 0 };
        format!("{what} `{name}`{}", did_you_mean(name, known.take(most)))
    }

    /// Runs `check` in a frame of its own.
    fn within<T>(&mut self, frame: Frame<'a>, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer: Frame = std::mem::replace(&mut self.frame, frame);
        let result: T = check(self);
        self.frame = outer;
        result
    }

    /// Runs `check`, and forgets the locals that it binds.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer: usize = self.frame.bound.len();
        let result: T = check(self);
        for name in self.frame.bound.drain(outer..) {
            self.frame.locals.entry(name).or_default().pop();
        }
        result
    }

    fn global(&self, name: &str) -> Option<Global<'a>> {
        self.globals.get(name).map(|(_, global)| *global)
    }

    /// Whether a name is declared at top level, in its own file or in one that this uses.
    fn sees_global(&self, name: &Name) -> bool {
        let declared = self.globals.get(&*name.text);
        declared.is_some_and(|(declared, _)| self.visibility.sees(name.at, declared.at))
    }

    /// The top-level names whose meaning is `wanted`.
    fn globals_that(&self, wanted: fn(&Global) -> bool) -> impl Iterator<Item = &'a str> {
        self.globals.iter().filter(move |(_, (_, global))| wanted(global)).map(|(name, _)| *name)
    }

    /// Whether the code has `old(…)` and `self.up`.
    fn in_ensure(&self) -> bool {
        self.frame.site == Site::Ensure
    }

    /// The members of the group whose code this is.
    fn own(&self) -> Option<&Members<'a>> {
        self.members.get(&*self.frame.group?.name.text)
    }
}
