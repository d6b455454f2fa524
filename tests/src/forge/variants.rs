//! Questions that differ slightly from a given one.

use murphy_checker::semantics::mph::{Budget, Model, Network, PropertyKind};
use murphy_formats::manifest::{Goal, ModelQuestion};
use murphy_formats::timeline::Event;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::Dice;
use super::questions::load;

/// The ways to change a question.
pub const KINDS: [&str; 7] =
    ["source", "bound raised", "bound lowered", "override", "network", "prefix", "properties"];

/// The constant that the campaign adds to each model, for an override to change.
pub const CONSTANT: &str = "FIRST";

/// Each bound with its value, if it has one.
pub fn bounds(model: &Model) -> Vec<(&'static str, Option<u64>)> {
    let bounds = &model.bounds;
    let budgets = Budget::ALL.map(Budget::name).into_iter().zip(bounds.budgets.values());
    let others = budgets.chain([("messages", bounds.messages), ("time", Some(bounds.time))]);
    let others = others.map(|(name, value)| (name, value.map(u64::from)));
    others.chain([("events", bounds.events)]).collect()
}

/// Overrides one bound of `question`.
pub fn set_bound(question: &mut ModelQuestion, name: &str, value: String) {
    let bounds: &mut Vec<(String, String)> = &mut question.subject.bounds;
    bounds.retain(|bound| bound.0 != name);
    bounds.push((name.into(), value));
    bounds.sort();
}

/// `question`, which is well formed, changed in one of the [`KINDS`] of way.
pub fn change(question: &ModelQuestion, kind: &str, dice: &mut Dice) -> Option<ModelQuestion> {
    let (model, mut changed) = (load(&question.subject), question.clone());
    match kind {
        "source" => changed.subject.source = misprint(&question.subject.source, dice)?,
        "bound raised" | "bound lowered" => {
            let mut bounds = bounds(&model);
            bounds.retain(|bound| bound.1 > (kind == "bound lowered").then_some(0));
            let (name, value) = *bounds.choose(dice)?;
            let value: u64 = if kind == "bound raised" { value? + 1 } else { value? - 1 };
            set_bound(&mut changed, name, value.to_string());
        }
        "override" => {
            changed.subject.constants =
                vec![(CONSTANT.into(), dice.random_range(1..3).to_string())];
        }
        "network" => {
            let networks = [Network::Unordered, Network::Fifo, Network::Persistent];
            changed.subject.network = networks.choose(dice).copied();
            changed.subject.network.filter(|&network| network != model.network)?;
        }
        "prefix" if changed.after.is_empty() => {
            changed.after.push(Event::Act { node: 0, offer: 0, choices: Vec::new() });
        }
        "prefix" => changed.after.truncate(dice.random_range(0..question.after.len())),
        _ => {
            let property = model.properties.choose(dice)?;
            changed.goal = match property.kind {
                PropertyKind::Reachable => Goal::Reach(property.name.clone()),
                _ => Goal::Safety(vec![property.name.clone()]),
            };
        }
    }
    (changed != *question).then_some(changed)
}

/// `source` with one number or operator changed, in a way that keeps its types.
fn misprint(source: &str, dice: &mut Dice) -> Option<String> {
    const SWAPS: [(&str, &str); 10] = [
        (" 0", " 1"),
        (" 1", " 0"),
        (" 1", " 2"),
        (" 2", " 1"),
        (" == ", " != "),
        (" < ", " <= "),
        (" <= ", " < "),
        (" && ", " || "),
        ("stable x", "volatile x"),
        ("stable fuel", "volatile fuel"),
    ];
    let places =
        SWAPS.iter().flat_map(|swap| source.match_indices(swap.0).map(move |at| (at.0, swap)));
    let &(at, (old, new)) = places.collect::<Vec<_>>().choose(dice)?;
    Some(format!("{}{new}{}", &source[..at], &source[at + old.len()..]))
}
