//! Advice on what a result is worth, and on what to try when there is none. Nothing verifies it.
//!
//! That something happens is shown by seeing it happen ([`survey`]). That it never does is said
//! only where the source ([`obstacles`]), the proof's chart or an exhaustive search rules it out. What
//! is neither seen nor ruled out goes unmentioned. The work is counted, so the advice is the same
//! on every run.

mod budgets;
mod coverage;
mod growth;
mod obstacles;
mod remedies;
mod smaller;
mod survey;

use murphy_checker::claims::scope::Topic;
use murphy_checker::rules::timeline as timeline_rule;

use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Start;
use murphy_formats::mph;
use murphy_formats::timeline::{Event, length};

use crate::model::sites::Sites;
use crate::model::{Investigation, Status};
use crate::report::places::Places;
use crate::search::SECOND;
use crate::walk::Goal;
use survey::Survey;

/// The work that advice on a pass may always take. It gets a tenth of the search's on top.
const ALLOWANCE: u64 = SECOND / 200;
/// The work of advice on an inconclusive result, which comes when time is already up.
const INCONCLUSIVE_ALLOWANCE: u64 = SECOND / 50;

/// Advice on an investigation, sentence by sentence. If it cannot be worked out there is none,
/// since the result stands without it.
pub fn advise(model: &Model, investigation: &Investigation, places: Places) -> Vec<String> {
    try_to_advise(model, investigation, places).unwrap_or_default()
}

fn try_to_advise(
    model: &Model,
    investigation: &Investigation,
    places: Places,
) -> Option<Vec<String>> {
    let safety = &investigation.safety;
    let is_inconclusive: bool = investigation.status() == Status::Inconclusive;
    let is_pass: bool = safety.status() == Status::Safe && !model.strands;
    if !is_inconclusive && !is_pass {
        return None;
    }
    let prefix = &safety.question.after;
    let goal = Goal::from_stored(model, &safety.question.goal).ok()?;
    let starts: Vec<Start> = timeline_rule::starts(model, &goal.sought(), prefix).ok()?;
    let sites = Sites::new(model, &mph::parse(&model.subject.source).ok()?);
    let depth = model.bounds.events.map(|events| events.saturating_sub(length(prefix)));

    let mut advice: Vec<String> = Vec::new();
    if is_pass {
        let mut survey = Survey::new(model, &sites, &starts, depth);
        let witnesses = investigation.reachable.iter().filter_map(|it| it.timeline.as_ref());
        let witnesses: Vec<&[Event]> = witnesses.map(|events| &events[prefix.len()..]).collect();
        let work: u64 = ALLOWANCE + investigation.clock / 10;
        survey.settle(work, &witnesses, investigation.argument.as_deref());
        let mut lifted = safety.accepted.iter().flat_map(|each| each.facts.on(Topic::AnyValue));
        let holds_uncapped: bool = lifted.any(|bound| bound == "messages");
        advice.extend(coverage::never_run(&survey, places, !prefix.is_empty()));
        advice.extend(coverage::false_assumes(&survey, places));
        advice.extend(coverage::cap(&survey, holds_uncapped));
        advice.extend(budgets::idle(
            &survey,
            &goal,
            holds_uncapped,
            !investigation.progress.is_empty(),
        ));
    }
    if is_inconclusive {
        let survey = Survey::new(model, &sites, &starts, depth);
        advice.extend(growth::advise(survey, INCONCLUSIVE_ALLOWANCE, investigation));
    }
    Some(advice)
}
