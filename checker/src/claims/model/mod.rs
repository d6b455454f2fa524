//! Claims about models: which rule establishes which answer.
//!
//! | Answer | Sought | Evidence |
//! |---|---|---|
//! | `counterexample` | a violation | a timeline |
//! | `reachable` | a witness | a timeline |
//! | `settles` | a settled state | a timeline |
//! | `no-shorter-timeline` of the prefix's length | a violation | none |
//! | `no-shorter-timeline` of a greater length | a violation | an argument up to one event less |
//! | `safe` | a violation | an argument up to `events` |
//! | `unreachable` | a witness | an argument up to `events` |
//! | `progresses` | a violation of progress | a listing with ranks, or a narrowing |
//! | `stalls` | a violation of progress | a timeline and a stall, and for a trap a listing |
//!
//! A new rule for arguments is a variant of [`Rule`], and an arm in `verify_argument`.

pub(super) mod configuration;
mod obligations;
mod progress;
mod scope;

use murphy_formats::argument::{Argument, Rule};
use murphy_formats::container::{Section, SectionKind};
use murphy_formats::manifest::{Answer, Goal, ModelQuestion};
use murphy_formats::timeline::{Event, length as length_of};
use murphy_formats::{Result, codec, reject, require};

pub use self::scope::prefix_in_words;
use super::scope::{Scope, Topic};
use crate::Limits;
use crate::cells::any_value::unused_bounds;
use crate::cells::chart::{Chart, Permutation};
use crate::cells::problem::Problem;
use crate::cells::sought::{Finding, Sought};
use crate::cells::system::System;
use crate::rules::{cover, list, sets, timeline, unrolled};
use crate::semantics::mph::Model;

/// Verifies an answer to a question about a model.
pub fn verify(
    question: &ModelQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Scope> {
    let model = Model::load(&question.subject, limits)?;
    let mut scope = if let Goal::Progress(name) = &question.goal {
        progress::verify(&model, question, name, answer, sections)?
    } else {
        verify_sought(&model, question, answer, sections)?
    };
    scope.stated = obligations::stated(&model);
    scope.established = obligations::established(&question.goal, answer);
    Ok(scope)
}

/// Verifies an answer on whether some timeline ends in what is sought.
fn verify_sought(
    model: &Model,
    question: &ModelQuestion,
    answer: Answer,
    sections: &[Section],
) -> Result<Scope> {
    let sought = Sought::new(model, &question.goal)?;
    let timelines = Timelines { model, sought: &sought, prefix: &question.after };
    let prefix_length = length_of(&question.after);
    let mut scope = scope::of(question, model, &sought);
    match (answer, sought.finding, sections) {
        (Answer::Counterexample(length), Finding::Violation, [(SectionKind::Timeline, bytes)]) => {
            scope.add(Topic::Violated, timelines.verify_timeline(bytes, length)?);
        }
        (Answer::Reachable(length), Finding::Witness, [(SectionKind::Timeline, bytes)]) => {
            scope.add(Topic::Reached, timelines.verify_timeline(bytes, length)?);
        }
        (Answer::Settles(length), Finding::Settled, [(SectionKind::Timeline, bytes)]) => {
            timelines.verify_timeline(bytes, length)?;
        }
        // No timeline that begins with the prefix is shorter than it, so it only has to be legal.
        (Answer::NoneShorter(length @ 1..), Finding::Violation, []) if length == prefix_length => {
            timeline::starts(model, &sought, &question.after)?;
        }
        (Answer::NoneShorter(length), Finding::Violation, [(SectionKind::Argument, bytes)])
            if length > prefix_length =>
        {
            let unused = timelines.verify_argument(bytes, Some(length.strict_sub(1)))?;
            scope::add_reach(&mut scope, model, &unused);
        }
        (Answer::Safe, Finding::Violation, [(SectionKind::Argument, bytes)])
        | (Answer::Unreachable, Finding::Witness, [(SectionKind::Argument, bytes)]) => {
            let unused = timelines.verify_argument(bytes, model.bounds.events)?;
            scope::add_reach(&mut scope, model, &unused);
        }
        _ => reject!("the answer, the question and the kinds of evidence do not fit together"),
    }
    Ok(scope)
}

/// The timelines that a question is about: those that begin with `prefix` and end in what is sought.
#[derive(Clone, Copy)]
pub struct Timelines<'a> {
    /// The model, with the question's overrides.
    pub model: &'a Model,
    /// What the timelines end in.
    pub sought: &'a Sought,
    /// What they begin with.
    pub prefix: &'a [Event],
}

impl<'a> Timelines<'a> {
    /// Checks that there is one of this `length`, and names the properties that its end meets.
    fn verify_timeline(self, bytes: &[u8], length: u64) -> Result<Vec<String>> {
        let rest: Vec<Event> = codec::decode(bytes, "timeline")?;
        let actual = length_of(self.prefix).strict_add(length_of(&rest));
        require!(actual == length, "the timeline has length {actual}, and the claim says {length}");
        timeline::witness(self.model, self.sought, self.prefix, &rest)
    }

    /// Checks that there is none of at most `longest` events or, without that, of any length. It
    /// names the bounds that the argument never uses.
    fn verify_argument(self, bytes: &[u8], longest: Option<u64>) -> Result<Vec<&'static str>> {
        let argument = Argument::parse(bytes)?;
        let problem = self.problem(&argument, longest)?;
        match &argument.head.rule {
            Rule::Sets => sets::check(&problem, argument.bulk)?,
            Rule::Unrolled { sizes } => unrolled::check(&problem, sizes, argument.bulk)?,
            Rule::Cover { generators } => {
                cover::check(&problem, &argument.head, generators, argument.bulk)?;
            }
            Rule::List => list::check(&problem, &argument.head, argument.bulk)?,
        }
        Ok(unused_bounds(&problem))
    }

    /// Runs an argument's chart from the end of the prefix, checks its relaxation, and states what
    /// its rule must show for there to be no timeline of at most `longest` events.
    pub fn problem(self, argument: &'a Argument, longest: Option<u64>) -> Result<Problem<'a>> {
        let Self { model, sought, prefix } = self;
        let head = &argument.head;
        let depth = match longest {
            _ if head.closed => None,
            // A prefix that is longer than `events` is rejected when it is replayed.
            Some(longest) => Some(longest.saturating_sub(length_of(prefix))),
            None => reject!("`events` is unlimited, but the depth is not"),
        };
        let mut chart = Chart::new(model, &timeline::starts(model, sought, prefix)?, &model.limits);
        if let Rule::Cover { generators } = &head.rule {
            let permutations = generators.iter().map(|images| Permutation::new(model, images));
            chart.number_images(&permutations.collect::<Result<Vec<Permutation>>>()?)?;
        }
        if head.rule == Rule::List {
            chart.allow_fans();
        }
        for block in &argument.chart {
            chart.run(block)?;
        }
        let system = System::new(&chart, head)?;
        Ok(Problem { chart, system, sought, splits: &head.splits, depth })
    }
}
