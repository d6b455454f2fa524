//! The words for a claim about a progress property.

use murphy_checker::claims::scope::Topic;
use murphy_checker::semantics::mph::{Model, Progress, ProgressKind};
use murphy_formats::text::escape;
use murphy_formats::timeline;

use crate::base::words::counted;
use crate::certify::Facts;
use crate::model::{Decided, Ending, Status};
use crate::walk::event_word;

/// Why a progress property is open when no limit has stopped its search.
pub const AWAITS_SAFETY: &str = "progress is decided only once the model is proved safe";

/// What the result means, sentence by sentence. The first can stand alone.
pub fn meaning(
    model: &Model,
    property: &Progress,
    decided: &Decided,
    facts: &Facts,
) -> Vec<String> {
    let name: &str = &property.name;
    let result: String = match (decided.status(), decided.instance(model).zip(decided.ending())) {
        (Status::Holds, _) => holds(model, property, decided),
        (_, Some((instance, ending))) => {
            violated(model, property, decided, &escape(&instance), ending)
        }
        _ if decided.stopped.is_some() => return vec![format!("{name} is undecided.")],
        _ => return vec![format!("{name} is undecided: {AWAITS_SAFETY}.")],
    };
    vec![result, format!("Fairness: {}.", escape(&facts.on(Topic::Fairness).join(", ")))]
}

fn holds(model: &Model, property: &Progress, decided: &Decided) -> String {
    let fair: &str = if property.timely { "fair and timely" } else { "fair" };
    let mut scope: String = if model.strands { "" } else { " within the bounds" }.into();
    if !decided.question.after.is_empty() {
        scope += " that begins with the given events";
    }
    let name: &str = &property.name;
    match property.kind {
        ProgressKind::Eventually | ProgressKind::Stabilizes => {
            format!("{name} holds on every {fair} timeline{scope}.")
        }
        ProgressKind::Possible => {
            format!("{name} holds: on every timeline{scope}, its goal stays in reach.")
        }
    }
}

fn violated(
    model: &Model,
    property: &Progress,
    decided: &Decided,
    instance: &str,
    ending: Ending,
) -> String {
    let when: String = match decided.timeline.as_deref().map_or(0, timeline::length) {
        0 => "from the start".into(),
        length => format!("after {}", counted(length, event_word(model))),
    };
    let how: String = match (ending, property.kind) {
        (Ending::Failure, _) => "its evaluation fails".into(),
        (Ending::Trap, _) => "no timeline without a fault leads to the goal".into(),
        (Ending::Stop, _) => "nothing more has to happen, and the goal is false".into(),
        (Ending::Loop, kind) => {
            let length: String = counted(decided.repeated().len() as u64, "event");
            let goal: &str = if kind == ProgressKind::Stabilizes {
                "is false again and again"
            } else {
                "never comes"
            };
            format!("a fair loop of {length} can repeat for ever, and the goal {goal}")
        }
    };
    format!("{instance} is violated: {when}, {how}.")
}

/// What the checker says of the clock's bound, if the verdict may be due to it.
pub fn clock_caveat(facts: &Facts) -> Option<String> {
    let stops: &String = facts.on(Topic::ClockStops).first()?;
    let is_late: bool = !facts.on(Topic::LateTimers).is_empty();
    let here: &str = if is_late { ", and one is armed here" } else { "" };
    Some(format!("But the clock stops {}{here}.", escape(stops)))
}
