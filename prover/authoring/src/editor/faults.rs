//! The errors and warnings in a document, without those that only echo a syntax error.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use murphy_checker::Limits;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Subject;
use murphy_formats::mph::Item;

use super::analysis::Analysis;
use super::document::{Document, Location};
use super::recovery::{HOLE, MOST_ERRORS};
use super::vocabulary::is_word_character;
use super::workspace::Workspace;
use crate::problem::Problem;
use crate::{expectation, ghost};

/// The interpreter's steps for all constants and initial values, which take a few milliseconds.
const MOST_STEPS: u64 = 200_000;

const NO_USER: &str = "a library may name what its users declare, but no model here uses this one";

/// An error or a warning.
#[derive(Clone)]
pub struct Fault {
    /// Where it is.
    pub location: Location,
    /// Whether the model can be used all the same.
    pub is_warning: bool,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Fault {
    /// `problem`, placed. An empty span stands for the token or the character that begins there.
    fn new(problem: &Problem, Location { document, mut span }: Location) -> Self {
        if span.is_empty() {
            span.start = document.text().floor_char_boundary(span.start);
            let rest: &str = &document.text()[span.start..];
            let used = document.uses.iter().find(|used| used.span.start == span.start);
            let word: usize = rest.len() - rest.trim_start_matches(is_word_character).len();
            let character = rest.chars().next().filter(|c| *c != '\n').map_or(0, char::len_utf8);
            span.end = used.map_or(span.start + word.max(character), |used| used.span.end);
        }
        Self {
            location: Location { document, span },
            is_warning: problem.warning,
            message: problem.message.clone(),
            help: problem.help.clone(),
        }
    }
}

impl Analysis {
    pub(super) fn fault(&self, problem: &Problem) -> Fault {
        let mut fault = Fault::new(problem, self.locate(&problem.span));
        if let Some(Location { document, span }) = problem.rival.map(|at| self.locate(&(at..at)))
            && !Rc::ptr_eq(&document, &fault.location.document)
        {
            fault.message += &format!("; the other is at {}", document.place(span.start));
        }
        fault
    }

    /// The faults in its syntax, its uses, its names and its types.
    pub(super) fn plain_faults(&self) -> Vec<Fault> {
        let mut faults: Vec<Fault> = self.bad_uses.clone();
        for document in self.parts.iter().map(|part| &part.document) {
            faults.extend(document.repair.errors.iter().map(|error| {
                Fault::new(error, Location { document: document.clone(), span: error.span.clone() })
            }));
        }
        faults.extend(self.static_faults());
        faults
    }

    /// All the faults in all of its files.
    fn faults(&self) -> &[Fault] {
        self.faults.get_or_init(|| {
            let mut faults: Vec<Fault> = self.plain_faults();
            let is_whole: bool = self.bad_uses.is_empty()
                && self.parts.iter().all(|part| part.document.repair.errors.is_empty());
            if is_whole {
                if faults.iter().all(|fault| fault.is_warning) {
                    faults.extend(self.deeper_problems().iter().map(|it| self.fault(it)));
                }
                let problems =
                    expectation::read_located(&self.tree, &self.source).err().unwrap_or_default();
                faults.extend(problems.iter().take(MOST_ERRORS).map(|it| self.fault(it)));
            }
            faults
        })
    }

    fn static_faults(&self) -> Vec<Fault> {
        // What these name may have been declared or bound by what could not be read.
        let mut doubtful: BTreeSet<&str> = BTreeSet::new();
        for document in self.parts.iter().map(|part| &part.document) {
            let damaged = document.repair.damage.iter().map(|it| &document.text()[it.clone()]);
            doubtful.extend(damaged.flat_map(|text| text.split(|c| !is_word_character(c))));
        }
        let lacks_files: bool = !self.bad_uses.is_empty();
        let is_echo = |problem: &&Problem| {
            let Location { document, span } = self.locate(&problem.span);
            let touches = |it: &Range<usize>| it.start <= span.end && span.start <= it.end;
            let marked: &str = &document.text()[span.clone()];
            document.repair.damage.iter().any(touches)
                || (doubtful.contains(marked) && problem.message.contains(&format!("`{marked}`")))
                || problem.message.contains(HOLE) && !doubtful.is_empty()
                || (lacks_files && problem.message.starts_with("unknown "))
        };
        let mut problems: Vec<&Problem> = self.observed().problems.iter().collect();
        problems.sort_by_key(|problem| problem.span.start);
        problems.dedup();
        // Past this many, nobody is reading.
        problems.truncate(10 * MOST_ERRORS);
        problems.into_iter().filter(|it| !is_echo(it)).map(|it| self.fault(it)).collect()
    }

    /// What only a well-typed model can be asked: how its ghosts flow, and whether it loads.
    fn deeper_problems(&self) -> Vec<Problem> {
        let mut problems: Vec<Problem> = Vec::new();
        for item in &self.tree.items {
            if let Item::Group(group) = item {
                problems.extend(ghost::warnings(group));
            }
        }
        if self.tree.library {
            return problems;
        }
        let mut limits = Limits::default();
        (limits.steps, limits.items) = (MOST_STEPS, MOST_STEPS);
        let (constants, bounds) = (Vec::new(), Vec::new());
        let subject = Subject { source: self.source.clone(), constants, bounds, network: None };
        if let Err(error) = Model::load_located(&subject, &limits) {
            // `murphy` has higher limits than these, so reaching them says nothing against the model.
            let is_ours: bool = error.is_limit && error.message.contains(&MOST_STEPS.to_string());
            if !is_ours {
                problems.push(error.into());
            }
        }
        problems
    }
}

impl Workspace {
    /// The faults in the document at `path`, in order. The first error in what a `use` takes in is
    /// shown at that `use`.
    pub fn faults(&mut self, path: &Path) -> Vec<Fault> {
        let Some((document, analysis)) = self.in_context(path) else { return Vec::new() };
        let (mut faults, mut elsewhere): (Vec<Fault>, Vec<Fault>) =
            analysis.faults().iter().cloned().partition(|it| it.location.document.path() == path);
        elsewhere.retain(|fault| !fault.is_warning);
        for used in &document.uses {
            if elsewhere.is_empty() {
                break;
            }
            let reached = self.reached_by(&document, &used.path);
            let is_reached = |fault: &mut Fault| reached.contains(fault.location.document.path());
            let inner: Vec<Fault> = elsewhere.extract_if(.., is_reached).collect();
            faults.extend(inner.first().map(|first| at_use(first, &document, &used.span)));
        }
        if analysis.tree.library {
            for fault in faults.iter_mut().filter(|fault| fault.message.starts_with("unknown ")) {
                fault.help.get_or_insert(NO_USER.into());
            }
        }
        faults.sort_by_key(|fault| fault.location.span.start);
        faults
    }
}

fn at_use(inner: &Fault, user: &Rc<Document>, span: &Range<usize>) -> Fault {
    let place: String = inner.location.document.place(inner.location.span.start);
    Fault {
        location: Location { document: user.clone(), span: span.clone() },
        message: format!("{place}: {}", inner.message),
        ..inner.clone()
    }
}
