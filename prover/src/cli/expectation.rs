//! Whether a model gives what one of its expectations says.

use murphy_authoring::expectation::Outcome as Expected;
use murphy_checker::claims::scope::Topic;
use murphy_formats::manifest::Goal;
use murphy_formats::timeline;

use super::options::Job;
use crate::Error;
use crate::base::progress::Progress;
use crate::model::{Count, Decided, Investigation, Session, Status, Warning};
use crate::report::outcome::Outcome;

/// What became of an expectation.
pub(super) struct Judgement {
    pub outcome: Outcome,
    /// The result in the words of an expectation, or else why there is none.
    pub found: String,
    /// Why that result may be worth less than it seems.
    pub warnings: Vec<Warning>,
}

impl Judgement {
    pub fn new(outcome: Outcome, found: String) -> Self {
        Self { outcome, found, warnings: Vec::new() }
    }

    fn met_if(is_met: bool, found: String) -> Self {
        Self::new(if is_met { Outcome::Success } else { Outcome::Violated }, found)
    }

    fn inconclusive(why: String) -> Self {
        Self::new(Outcome::Inconclusive, why)
    }
}

/// Counts or checks, as `expected` needs, and compares.
pub(super) fn judge(
    expected: &Expected,
    session: &Session,
    job: &Job,
    progress: &dyn Progress,
) -> Result<Judgement, Error> {
    if let Expected::States(wanted) | Expected::Schedules(wanted) = expected {
        return Ok(match session.count()? {
            Count::States(count) => Judgement::met_if(count == *wanted, format!("{count} states")),
            Count::Schedules(count) => {
                Judgement::met_if(count == *wanted, format!("{count} schedules"))
            }
        });
    }
    let investigation: Investigation = session.check(None, &job.verifier(), None, progress)?;
    let is_safe: bool = investigation.safety.status() == Status::Safe;
    let expects_unreachable: bool = matches!(expected, Expected::Unreachable(_));
    let judgement: Judgement = match investigation.status() {
        Status::Counterexample => judge_counterexample(expected, &investigation),
        Status::Violated
            if expects_unreachable && has(Status::Unreachable, &investigation.reachable) =>
        {
            judge_unreachable(expected, &investigation)
        }
        Status::Violated => judge_violated(expected, &investigation),
        Status::Unreachable | Status::Inconclusive
            if may_be_stall(expected) && has(Status::Inconclusive, &investigation.progress) =>
        {
            Judgement::inconclusive(why_stopped(&investigation).into())
        }
        Status::Safe => Judgement::met_if(*expected == Expected::Safe, "safe".into()),
        Status::Unreachable => judge_unreachable(expected, &investigation),
        Status::Inconclusive
            if is_safe
                && matches!(expected, Expected::Counterexample(..) | Expected::Violated(_)) =>
        {
            Judgement::met_if(false, "no counterexample".into())
        }
        Status::Inconclusive | Status::Reachable | Status::Holds => {
            Judgement::inconclusive(why_stopped(&investigation).into())
        }
    };
    Ok(Judgement { warnings: investigation.warnings, ..judgement })
}

fn why_stopped(investigation: &Investigation) -> &str {
    investigation.stopped().unwrap_or("nothing was proved")
}

fn judge_counterexample(expected: &Expected, investigation: &Investigation) -> Judgement {
    let safety = &investigation.safety;
    let violated: &[String] = safety.accepted[0].facts.on(Topic::Violated);
    let length = safety.timeline.as_deref().map_or(0, timeline::length);
    let events: &str = if length == 1 { "event" } else { "events" };
    let found = format!("a counterexample of {length} {events} violating {}", violated.join(", "));
    let Expected::Counterexample(wanted_length, wanted_names) = expected else {
        return Judgement::met_if(false, found);
    };
    let violates_those: bool = wanted_names.iter().all(|name| violated.contains(name));
    // Until it is proved the shortest, another may be shorter and violate something else.
    let another_matters: bool = match *wanted_length {
        Some(wanted) => wanted <= length,
        None => !violates_those,
    };
    if another_matters && !safety.is_minimal() {
        let why: &str = why_stopped(investigation);
        return Judgement::inconclusive(format!("{found}, perhaps not the shortest: {why}"));
    }
    Judgement::met_if(violates_those && wanted_length.is_none_or(|wanted| wanted == length), found)
}

fn judge_unreachable(expected: &Expected, investigation: &Investigation) -> Judgement {
    let claims: &[Decided] = &investigation.reachable;
    let found = format!("unreachable {}", names_of(Status::Unreachable, claims).join(", "));
    let Expected::Unreachable(names) = expected else { return Judgement::met_if(false, found) };
    judge_named(names, claims, found, investigation)
}

fn judge_violated(expected: &Expected, investigation: &Investigation) -> Judgement {
    let claims: &[Decided] = &investigation.progress;
    let found = format!("violated {}", names_of(Status::Violated, claims).join(", "));
    let Expected::Violated(names) = expected else {
        return Judgement::met_if(may_be_stall(expected), found);
    };
    judge_named(names, claims, found, investigation)
}

/// Whether a violation of progress can be what is `expected`.
pub(super) fn may_be_stall(expected: &Expected) -> bool {
    matches!(expected, Expected::Violated(_))
        || *expected == Expected::Counterexample(None, Vec::new())
}

/// Whether the properties with these `names` are among the `claims` that went wrong.
fn judge_named(
    names: &[String],
    claims: &[Decided],
    found: String,
    investigation: &Investigation,
) -> Judgement {
    let named = claims
        .iter()
        .filter(|claim| names.iter().any(|name| Some(name.as_str()) == name_of(claim)));
    let outcomes: Vec<Outcome> = named.map(|claim| claim.status().into()).collect();
    if outcomes.contains(&Outcome::Inconclusive) && !outcomes.contains(&Outcome::Success) {
        return Judgement::inconclusive(why_stopped(investigation).into());
    }
    Judgement::met_if(!outcomes.contains(&Outcome::Success), found)
}

fn has(status: Status, claims: &[Decided]) -> bool {
    claims.iter().any(|claim| claim.status() == status)
}

fn names_of(status: Status, claims: &[Decided]) -> Vec<&str> {
    claims.iter().filter(|claim| claim.status() == status).filter_map(name_of).collect()
}

fn name_of(claim: &Decided) -> Option<&str> {
    match &claim.question.goal {
        Goal::Reach(name) | Goal::Progress(name) => Some(name),
        Goal::Safety(_) | Goal::Settled => None,
    }
}
