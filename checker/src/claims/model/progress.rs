//! Claims about progress properties, and the fairness that they are told with.

use murphy_formats::container::{Section, SectionKind};
use murphy_formats::manifest::{Answer, ModelQuestion};
use murphy_formats::timeline::{Event, Sequel, Stall, length as length_of};
use murphy_formats::{Result, codec, reject, require};

use super::scope;
use crate::cells::sought::Sought;
use crate::claims::scope::{Scope, Topic};
use crate::rules::progress::{self, narrowing, ranks, stall};
use crate::semantics::mph::{Budget, Fairness, Model, Progress, ProgressKind};

/// Verifies an answer on the progress property `name`.
pub fn verify(
    model: &Model,
    question: &ModelQuestion,
    name: &str,
    answer: Answer,
    sections: &[Section],
) -> Result<Scope> {
    use SectionKind::{Listing, Narrowing, Timeline};
    let property = progress::property(model, name)?;
    let mut scope = scope::of(question, model, &Sought::witness(Vec::new()));
    scope.add(Topic::Fairness, fairness(model, property));
    // These two are read from the source alone, so no choice of evidence can suppress them.
    if model.uses_clock {
        let time = model.bounds.time;
        scope.add_one(Topic::ClockStops, format!("at time={time}, so timers due later never fire"));
    }
    if property.instances.is_empty() {
        scope.add_one(Topic::Vacuous, "the property has no instance");
    }
    scope.add_one(Topic::Instances, property.instances.len());
    let (length, timeline, stall, listing) = match (answer, sections) {
        (Answer::Progresses, [(kind @ (Listing | Narrowing), bytes)]) => {
            let check = if *kind == Listing { ranks::check } else { narrowing::check };
            let untriggered = check(model, property, &question.after, bytes)?;
            if !untriggered.is_empty() {
                scope.add(Topic::NeverTriggered, untriggered);
            }
            // New partitions have no steps while they can all heal.
            let all_heal = !model.strands && model.bounds.budgets[Budget::Heals].is_none();
            scope::add_reach(&mut scope, model, all_heal.then_some("partitions").as_slice());
            return Ok(scope);
        }
        (Answer::Stalls(length), [(Timeline, timeline), (SectionKind::Stall, stall)]) => {
            (length, timeline, stall, None)
        }
        (
            Answer::Stalls(length),
            [(Timeline, timeline), (SectionKind::Stall, stall), (Listing, trap)],
        ) => (length, timeline, stall, Some(*trap)),
        _ => reject!("the answer, the question and the kinds of evidence do not fit together"),
    };
    let way_in =
        [question.after.clone(), codec::decode::<Vec<Event>>(timeline, "timeline")?].concat();
    let actual = length_of(&way_in);
    require!(actual == length, "the timeline has length {actual}, and the claim says {length}");
    let stall: Stall = codec::decode(stall, "stall")?;
    let late = stall::check(model, property, &way_in, &stall, listing)?;
    scope.add_one(Topic::Violated, name);
    scope.add_one(Topic::Instance, stall.instance);
    if let Sequel::Loop(events) = &stall.sequel {
        scope.add_one(Topic::Loop, events.len());
    }
    if !late.is_empty() {
        scope.add(Topic::LateTimers, late.iter().map(|node| format!("node {node}")));
    }
    Ok(scope)
}

/// All that the property assumes of a timeline.
fn fairness(model: &Model, property: &Progress) -> Vec<String> {
    if property.kind == ProgressKind::Possible {
        return vec!["none".into()];
    }
    if model.strands {
        return vec!["weak for each strand".into()];
    }
    let mut assumed: Vec<String> = vec!["faults stop".into()];
    let strong = ["deliveries", "timers", "restarts", "healing", "the clock"];
    assumed.extend(strong.map(|events| format!("strong for {events}")));
    for role in &model.roles {
        for action in &role.actions {
            let strength = match action.fairness {
                None => "none",
                Some(Fairness::Weak) => "weak",
                Some(Fairness::Strong) => "strong",
            };
            assumed.push(format!("{strength} for {}.{}", role.name, action.name));
        }
    }
    if property.timely {
        assumed.push("timely".into());
    }
    assumed
}
