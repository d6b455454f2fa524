//! What accepted certificates leave of an expectation.

use murphy_authoring::expectation::Outcome as Expected;
use murphy_checker::claims::scope::Topic;
use murphy_formats::manifest::{Answer, Goal};

use crate::certify::Accepted;
use crate::cli::expectation::may_be_stall;

/// Each thing that is `expected` of `goals` and that none of the `verdicts` shows.
pub(super) fn of(
    expected: &Expected,
    goals: &[Goal],
    verdicts: &[(&Goal, Accepted)],
) -> Vec<String> {
    let has = |goal: &Goal, is_wanted: fn(Answer) -> bool| {
        verdicts.iter().any(|(answered, it)| *answered == goal && is_wanted(it.answer))
    };
    let is_unreachable = |goal: &Goal| has(goal, |answer| answer == Answer::Unreachable);
    let is_violated = |goal: &Goal| has(goal, |answer| matches!(answer, Answer::Stalls(_)));
    let safety = goals.iter().filter(|goal| matches!(goal, Goal::Safety(_)));
    let mut open: Vec<String> = Vec::new();
    match expected {
        Expected::Safe => open.extend(goals.iter().filter(|goal| !has(goal, is_pass)).map(pass_of)),
        Expected::Unreachable(names) => {
            open.extend(safety.filter(|goal| !has(goal, is_pass)).map(pass_of));
            if names.is_empty() && !goals.iter().any(is_unreachable) {
                open.push("some `reachable` is unreachable".into());
            }
            let undecided =
                names.iter().filter(|&name| !is_unreachable(&Goal::Reach(name.clone())));
            open.extend(undecided.map(|name| format!("{name} is unreachable")));
        }
        Expected::Violated(names) => {
            open.extend(safety.filter(|goal| !has(goal, is_pass)).map(pass_of));
            if names.is_empty() && !goals.iter().any(is_violated) {
                open.push("some progress property is violated".into());
            }
            let undecided =
                names.iter().filter(|&name| !is_violated(&Goal::Progress(name.clone())));
            open.extend(undecided.map(|name| format!("{name} is violated")));
        }
        Expected::Counterexample(..) if may_be_stall(expected) && goals.iter().any(is_violated) => {
        }
        Expected::Counterexample(length, names) => {
            if !verdicts.iter().any(|(_, it)| is_counterexample(it, *length, names)) {
                open.push(counterexample(*length, names));
            }
        }
        Expected::States(_) | Expected::Schedules(_) => open.push("the count is right".into()),
    }
    open.iter().map(|statement| format!("no certificate shows that {statement}")).collect()
}

fn is_pass(answer: Answer) -> bool {
    matches!(answer, Answer::Safe | Answer::Reachable(_) | Answer::Settles(_) | Answer::Progresses)
}

fn pass_of(goal: &Goal) -> String {
    match goal {
        Goal::Safety(_) => "the model is safe".into(),
        Goal::Reach(name) => format!("{name} is reached"),
        Goal::Settled => "some state is settled".into(),
        Goal::Progress(name) => format!("{name} holds"),
    }
}

/// A length that is expected must be proved the shortest.
fn is_counterexample(accepted: &Accepted, length: Option<u64>, names: &[String]) -> bool {
    let Answer::Counterexample(found) = accepted.answer else { return false };
    let violated: &[String] = accepted.facts.on(Topic::Violated);
    length.is_none_or(|length| found == length && accepted.minimal)
        && names.iter().all(|name| violated.contains(name))
}

fn counterexample(length: Option<u64>, names: &[String]) -> String {
    let mut statement = String::from("there is a counterexample");
    if let Some(length) = length {
        statement += &format!(" of length {length}, with none shorter,");
    }
    if !names.is_empty() {
        statement += &format!(" that violates {}", names.join(", "));
    }
    statement.trim_end_matches(',').into()
}
