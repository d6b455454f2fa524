//! Seeded questions about random models.

use std::ops::Range;

use murphy::walk::{self, Kinds};
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, PropertyKind};
use murphy_formats::manifest::{Goal, ModelQuestion, Subject};
use murphy_formats::timeline::{Event, opening};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::brute_force::{each_start, safety_properties};
use crate::random_model;

/// The seeds for a test that usually takes `usual`. `MURPHY_SCALE=N` makes them N times as many,
/// and `MURPHY_SEED=N` starts them at N.
pub fn seeds(usual: u64) -> Range<u64> {
    let read = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let first: u64 = read("MURPHY_SEED").unwrap_or(0);
    first..first + usual * read("MURPHY_SCALE").unwrap_or(1)
}

/// A random protocol or, for one seed in eight, a set of strands.
pub fn subject(seed: u64) -> Subject {
    let draw = if seed % 8 == 7 { random_model::strands } else { random_model::protocol };
    Subject { source: draw(seed), ..Subject::default() }
}

/// The model of a subject that is known to be good.
pub fn load(subject: &Subject) -> Model {
    Model::load(subject, &Default::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// The safety claim about `subject`, and then the claim of each `reachable`.
pub fn about(subject: &Subject, after: &[Event]) -> Vec<ModelQuestion> {
    let model: Model = load(subject);
    let (reachable, safety): (Vec<_>, Vec<_>) =
        model.properties.iter().partition(|property| property.kind == PropertyKind::Reachable);
    let safety = Goal::Safety(safety.iter().map(|property| property.name.clone()).collect());
    let reachable = reachable.iter().map(|property| Goal::Reach(property.name.clone()));
    let ask = |goal: Goal| ModelQuestion { subject: subject.clone(), after: after.to_vec(), goal };
    [safety].into_iter().chain(reachable).map(ask).collect()
}

/// The questions about the [`subject`] of a seed.
pub fn random(seed: u64) -> Vec<ModelQuestion> {
    perhaps_prefixed(subject(seed), seed)
}

/// The questions about a random protocol whose nodes are alike, or nearly so.
pub fn alike(seed: u64) -> Vec<ModelQuestion> {
    let source: String = random_model::alike::protocol(seed);
    perhaps_prefixed(Subject { source, ..Subject::default() }, seed)
}

/// The questions about `subject`. For one seed in three they have a prefix, and for half of those it
/// ends with a partition, which the bounds are overridden to allow.
fn perhaps_prefixed(mut subject: Subject, seed: u64) -> Vec<ModelQuestion> {
    if seed % 3 != 2 {
        return about(&subject, &[]);
    }
    let partitioned: bool = seed.is_multiple_of(2);
    if partitioned {
        subject.bounds.push(("partitions".into(), "1".into()));
    }
    let after: Vec<Event> = prefix(&load(&subject), seed, partitioned);
    about(&subject, &after)
}

/// A start and a few random events, none of which fails or comes after a violation.
fn prefix(model: &Model, seed: u64, partitioned: bool) -> Vec<Event> {
    let mut dice = ChaCha8Rng::seed_from_u64(seed);
    let length: u64 = dice.random_range(1..=4).min(model.bounds.events.unwrap_or(u64::MAX));
    let mut starts = each_start(model).unwrap();
    let (choices, state) = starts.swap_remove(seed as usize % starts.len());
    let (mut state, mut events): (Cluster, Vec<Event>) = (state.unwrap(), opening(&choices));
    for position in 1..=length {
        let mut options: Vec<(Event, Cluster)> = Vec::new();
        let walked = walk::successors(model, &state, Kinds::ALL, &mut |event, next| {
            let splits: bool = matches!(event, Event::Partition { .. });
            if !partitioned || splits == (position == length) {
                options.extend(next.ok().map(|next| (event, next.clone())));
            }
            Ok(())
        });
        walked.unwrap();
        let violates: bool = !state.violated(model, &safety_properties(model)).unwrap().is_empty();
        let Some((event, next)) = options.choose(&mut dice).filter(|_| !violates) else { break };
        events.push(event.clone());
        state = next.clone();
    }
    events
}
