//! Which constants to lower for a smaller instance that is still worth checking.
//!
//! Each is tried out. The model must load with it, and random walks must meet fewer values there and
//! no violation, which would show that the protocol needs the constant as it is.

use std::collections::BTreeMap;
use std::hash::BuildHasher as _;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Subject;
use murphy_formats::mph::{self, Form, GroupKind, Item};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::Error;
use crate::walk::sample::{Hunt, RandomWalks};
use crate::walk::{Goal, only_start};

const MOST_TRIED: usize = 8;
const MOST_NAMED: usize = 3;
const MOST_WALKS: u64 = 200;
/// With fewer nodes a majority is all of them, and no protocol survives the loss of one.
const FEWEST_NODES: usize = 3;
/// A constant is named only if it takes this many bits off what the walks meet.
const LEAST_GAIN: f64 = 1.0;

/// What the ends of some random walks held.
struct Variety {
    walks: u64,
    /// The logarithm of how many combinations there are of the values that were met.
    bits: f64,
}

/// Options such as `--set TERMS=2`, quoted, with the one that gains most first.
pub fn constants(model: &Model, allowance: u64) -> Vec<String> {
    let Some(whole) = variety(model, MOST_WALKS, allowance) else { return Vec::new() };
    let mut gains: Vec<(f64, String)> = Vec::new();
    for (name, value) in literals(model).into_iter().take(MOST_TRIED) {
        let Some((lowered, smaller)) = lower(model, &name, value) else { continue };
        let part = variety(&smaller, whole.walks, 2 * allowance);
        if let Some(part) = part.filter(|part| part.walks == whole.walks) {
            gains.push((whole.bits - part.bits, format!("`--set {name}={lowered}`")));
        }
    }
    gains.retain(|(gain, _)| *gain >= LEAST_GAIN);
    gains.sort_by(|one, other| other.0.total_cmp(&one.0));
    gains.into_iter().take(MOST_NAMED).map(|(_, option)| option).collect()
}

/// The constants above 1 that the source gives as plain numbers, with their values in force.
fn literals(model: &Model) -> Vec<(String, u64)> {
    let items = mph::parse(&model.subject.source).map(|file| file.items).unwrap_or_default();
    let mut literals: Vec<(String, u64)> = Vec::new();
    for item in items {
        if let Item::Const { name, value, .. } = item
            && matches!(*value.form, Form::Int(_))
            && let Some(constant) = model.constants.iter().find(|it| it.name == name.text)
            && let Ok(value @ 2..) = crate::walk::show::value(model, &constant.value).parse()
        {
            literals.push((name.text, value));
        }
    }
    literals
}

/// A lower value for a constant, and the model with it.
fn lower(model: &Model, name: &str, value: u64) -> Option<(u64, Model)> {
    // Taking one node from an odd number leaves the majority as it is, so two are tried next.
    let candidates: [u64; 2] = if value > 8 { [value / 2; 2] } else { [value - 1, value - 2] };
    candidates.into_iter().filter(|&lowered| lowered > 0).find_map(|lowered| {
        let mut constants = BTreeMap::from_iter(model.subject.constants.iter().cloned());
        constants.insert(name.into(), lowered.to_string());
        let subject =
            Subject { constants: constants.into_iter().collect(), ..model.subject.clone() };
        let smaller = Model::load(&subject, &model.limits).ok()?;
        keeps_its_majorities(model, &smaller).then_some((lowered, smaller))
    })
}

/// Whether each role that loses nodes keeps enough of them, and an odd number if it had one.
fn keeps_its_majorities(model: &Model, smaller: &Model) -> bool {
    model.roles.iter().zip(&smaller.roles).all(|(role, same)| {
        let (before, after) = (role.numbers.len(), same.numbers.len());
        let fewest: usize = if role.kind == GroupKind::Strand { 2 } else { FEWEST_NODES };
        let becomes_even: bool = before % 2 == 1 && after + 1 == before;
        after == before || (after >= fewest && !becomes_even)
    })
}

/// Takes so many `walks`, or as many as `allowance` pays for. Gives nothing if one finds a violation.
fn variety(model: &Model, walks: u64, allowance: u64) -> Option<Variety> {
    let violation: Goal = Goal::select(model, &[]).ok()?.remove(0);
    let start: Option<Cluster> = only_start(model, &violation, &[]).ok()?;
    let mut left: u64 = allowance;
    let mut poll = |work: u64| {
        left = left.checked_sub(work).ok_or(Error::Stopped("the allowance is used up".into()))?;
        Ok(())
    };
    let mut hunt = Hunt::new(model, start.as_ref(), model.bounds.events, &violation, &mut poll);
    let mut source = RandomWalks::new(0);
    let mut slots: BTreeMap<(usize, usize), FxHashSet<u64>> = BTreeMap::new();
    let mut messages: FxHashSet<u64> = FxHashSet::default();
    while hunt.samples < walks && hunt.extend(&mut source, hunt.samples + 1).is_ok() {
        if hunt.found.is_some() {
            return None;
        }
        let cluster: &Cluster = hunt.trail.cluster();
        for (part, state) in cluster.parts.iter().enumerate() {
            for (slot, value) in state.iter().enumerate() {
                slots.entry((part, slot)).or_default().insert(FxBuildHasher.hash_one(value));
            }
        }
        messages.extend(cluster.flight.iter().map(|it| FxBuildHasher.hash_one(&it.message)));
    }
    let counts = slots.values().chain([&messages]).map(|values| values.len().max(1) as f64);
    Some(Variety { walks: hunt.samples, bits: counts.map(f64::log2).sum() })
}
