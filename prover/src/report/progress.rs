//! The words for a claim about a progress property.

use murphy_checker::claims::scope::Topic;
use murphy_checker::semantics::mph::{Model, Progress, ProgressKind};
use murphy_formats::manifest::Goal;
use murphy_formats::text::escape;
use murphy_formats::timeline;

use crate::base::words::counted;
use crate::certify::Facts;
use crate::model::{Decided, Ending, Status};
use crate::walk::show;

/// Why a progress property is open when no limit has stopped its search.
pub const AWAITS_SAFETY: &str = "progress is decided only once the model is proved safe";

/// The most instances that a sentence names.
const MOST_NAMED: usize = 4;

/// The progress property that a claim is about, if it is about one.
pub fn property<'m>(model: &'m Model, decided: &Decided) -> Option<&'m Progress> {
    let Goal::Progress(name) = &decided.question.goal else { return None };
    model.progress.iter().find(|property| property.name == *name)
}

/// What the result means, sentence by sentence. The first can stand alone.
pub fn meaning(
    model: &Model,
    property: &Progress,
    decided: &Decided,
    facts: &Facts,
) -> Vec<String> {
    let name: &str = &property.name;
    let mut meaning: Vec<String> =
        match (decided.status(), decided.instance(model).zip(decided.ending())) {
            (Status::Holds, _) => [holds(model, property, decided)]
                .into_iter()
                .chain(vacuity(model, property, facts))
                .collect(),
            (_, Some((instance, ending))) => {
                vec![violated(property, decided, &escape(&instance), ending)]
            }
            _ if decided.stopped.is_some() => return vec![format!("{name} is undecided.")],
            _ => return vec![format!("{name} is undecided: {AWAITS_SAFETY}.")],
        };
    if property.kind != ProgressKind::Possible {
        meaning.push(format!("Fairness: {}.", escape(&facts.on(Topic::Fairness).join(", "))));
    }
    meaning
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

/// Says which instances hold for nothing, if any do.
fn vacuity(model: &Model, property: &Progress, facts: &Facts) -> Option<String> {
    let name: &str = &property.name;
    if property.instances.is_empty() {
        return Some(format!("But {name} has no instance, so it holds for nothing."));
    }
    let positions =
        facts.on(Topic::NeverTriggered).iter().filter_map(|it| it.parse::<usize>().ok());
    let instances = positions.filter_map(|position| property.instances.get(position));
    let mut named: Vec<String> = instances.map(|it| show::call(model, name, it)).collect();
    if named.len() > MOST_NAMED {
        let others: usize = named.split_off(MOST_NAMED).len();
        named.push(format!("and {others} more"));
    }
    let named: String = escape(&named.join(", "));
    (!named.is_empty())
        .then(|| format!("But the trigger is never true for {named}, which holds for nothing."))
}

fn violated(property: &Progress, decided: &Decided, instance: &str, ending: Ending) -> String {
    let when: String = match decided.timeline.as_deref().map_or(0, timeline::length) {
        0 => "from the start".into(),
        length => format!("after {}", counted(length, "event")),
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
