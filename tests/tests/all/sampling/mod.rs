//! Walking the cluster semantics, and hunting in it at random.

mod commands;

use std::collections::{BTreeMap, BTreeSet};

use murphy::walk::{self, EventKind, Outcome};
use murphy::walk::{Goal, sample};
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Model, PropertyKind, PropertyValue};
use murphy_formats::manifest::Subject;
use murphy_formats::timeline::Event;
use murphy_tests::brute_force::{BruteForce, load, safety_properties};
use murphy_tests::random_model;

use crate::support::repository;

/// A corpus model with overrides such as `N=3`; those in lower case are bounds.
fn corpus(name: &str, overrides: &str) -> Model {
    let source = std::fs::read_to_string(repository(&format!("corpus/{name}.mph"))).unwrap();
    let pairs: BTreeMap<&str, &str> =
        overrides.split_whitespace().map(|pair| pair.split_once('=').unwrap()).collect();
    let pairs = pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned()));
    let (bounds, constants) = pairs.partition(|(name, _)| name.starts_with(char::is_lowercase));
    Model::load(&Subject { source, constants, bounds, network: None }, &Default::default()).unwrap()
}

#[test]
fn brute_force_counts_the_known_numbers_of_states() {
    for (name, overrides, states) in [
        ("alternating_bit_fifo", "", 1217),
        ("kafka_truncation", "", 12160),
        ("lease_fencing", "", 997),
        (
            "ledger",
            "REPLICAS=3 TRANSFERS=1 ATOMIC_APPLY=false crashes=1 restarts=1 drops=0 duplicates=0 partitions=0 timers=1",
            12688,
        ),
        ("ledger", "events=3", 14331),
        ("lost_decision", "", 92940),
        ("lost_decision", "FIXED=false drops=0", 672),
        ("paxos", "PROPOSERS=1 crashes=0 restarts=0 drops=2 duplicates=0 partitions=0", 1078),
        ("paxos", "PROPOSERS=1 crashes=2 restarts=1 drops=0 duplicates=0 partitions=0", 4280),
        (
            "paxos",
            "PROPOSERS=1 crashes=0 restarts=0 drops=1 duplicates=2 partitions=0 messages=4",
            15415,
        ),
        ("paxos", "events=4", 26379),
        (
            "raft_election",
            "crashes=0 restarts=0 drops=0 duplicates=0 partitions=0 timers=unlimited",
            24345,
        ),
        (
            "raft_election",
            "SERVERS=2 crashes=1 restarts=1 drops=1 duplicates=1 partitions=1 timers=3 messages=3",
            9948,
        ),
        ("raft_election", "events=5", 18979),
        ("raft_figure8", "", 21985),
        ("raft_figure8", "FIXED=false TERMS=3", 7049),
        ("raft_vote_cleared", "", 16143),
        ("stale_read", "", 14931),
        ("two_phase", "", 288),
        ("two_phase", "MANAGERS=5", 8832),
        ("two_phase", "partitions=1", 7776),
        ("two_phase", "MANAGERS=4 events=6", 764),
    ] {
        assert_eq!(
            BruteForce::new(&corpus(name, overrides)).states().len(),
            states,
            "{name} {overrides}"
        );
    }
}

#[test]
fn brute_force_finds_the_known_shortest_violations() {
    for (name, overrides, length) in [
        ("alternating_bit_fifo", "", None),
        ("alternating_bit_fifo", "FIXED=false", Some(3)),
        ("counter", "", Some(4)),
        ("counter", "ATOMIC=true", None),
        ("kafka_truncation", "FIXED=false", Some(10)),
        ("lease_fencing", "", None),
        ("lease_fencing", "FIXED=false", Some(12)),
        ("lost_decision", "FIXED=false", Some(5)),
        (
            "raft_election",
            "DURABLE_VOTE=false crashes=1 restarts=1 drops=0 duplicates=0 partitions=0",
            Some(8),
        ),
        ("raft_figure8", "FIXED=false", Some(21)),
        ("raft_vote_cleared", "FIXED=false", Some(7)),
        ("stale_read", "FIXED=false", Some(11)),
        ("two_phase", "", None),
    ] {
        let model = corpus(name, overrides);
        let found = BruteForce::new(&model).shortest_violation(&safety_properties(&model));
        assert_eq!(found.map(|events| events.len()), length, "{name} {overrides}");
    }
}

#[test]
fn random_models_cover_the_language_and_undo_restores_every_state() {
    let mut kinds = BTreeSet::new();
    let mut lengths: BTreeMap<Option<usize>, usize> = BTreeMap::new();
    let (mut sources, mut failures, mut unreachable) = (String::new(), 0, 0);
    for source in (0..60).map(random_model::protocol).chain((0..10).map(random_model::strands)) {
        let model = load(&source);
        let mut search = BruteForce::new(&model);
        assert!(search.states().len() <= random_model::MOST_STATES, "{source}");
        for before in search.states().iter().step_by(5) {
            let mut cluster = before.clone();
            for event in walk::enabled(&model, before).unwrap() {
                match walk::apply(&model, &mut cluster, &event).unwrap() {
                    Outcome::Done(witness) => walk::undo(&mut cluster, witness),
                    Outcome::Failed(_) => failures += 1,
                    Outcome::Disabled(reason) => panic!("{event:?}: {reason}\n{source}"),
                }
                assert_eq!(&cluster, before, "{event:?}\n{source}");
                kinds.insert(EventKind::of(&event));
            }
        }
        let violation = search.shortest_violation(&safety_properties(&model));
        *lengths.entry(violation.map(|events| events.len())).or_default() += 1;
        let goal = model.properties.iter().position(|p| p.kind == PropertyKind::Reachable).unwrap();
        unreachable += usize::from(search.shortest_witness(goal).is_none());
        sources += &source;
        assert_hunts_agree(&model, &mut search, goal, &source);
    }
    assert_eq!(kinds, BTreeSet::from(EventKind::ALL));
    assert!(failures > 0 && (5..45).contains(&unreachable));
    assert!((20..50).contains(&lengths[&None]) && lengths.len() > 7, "{lengths:?}");
    for feature in [
        "unordered",
        "fifo",
        "persistent",
        "crashpoint",
        "choose",
        "assume",
        "monitor",
        "after",
        "idle",
        "messages:",
        "events:",
        "settled",
        "reliable",
        "on start { x = choose",
        "(v) when",
        "on crash",
        "ensure",
    ] {
        assert!(sources.contains(feature), "{feature}");
    }
}

/// Hunts with so much work, and gives the timeline with the work that it took.
fn hunt(model: &Model, target: &Goal, seed: u64, most: u64) -> (Option<Vec<Event>>, u64) {
    let (start, mut spent) = (walk::only_start(model, target, &[]).unwrap(), 0);
    let found =
        sample::hunt(model, start.as_ref(), model.bounds.events, target, seed, &mut |work| {
            spent += work;
            if spent > most { Err(murphy::Error::Stopped("enough".into())) } else { Ok(()) }
        });
    (found.ok(), spent)
}

/// Whatever a hunt finds is legal and no shorter than the shortest, and it finds what is shallow.
fn assert_hunts_agree(model: &Model, search: &mut BruteForce, goal: usize, source: &str) {
    let properties = safety_properties(model);
    for (target, shortest) in [
        (Goal::Violation(properties.clone()), search.shortest_violation(&properties)),
        (Goal::Witness(goal), search.shortest_witness(goal)),
        (Goal::Settled, search.shortest(false, |state| state.is_settled(model).unwrap())),
    ] {
        let shallow = shortest.as_ref().is_some_and(|events| events.len() <= 4);
        let Some(found) = hunt(model, &target, 1, if shallow { 50_000_000 } else { 50_000 }).0
        else {
            assert!(!shallow, "{target:?}\n{source}");
            continue;
        };
        assert!(shortest.is_some_and(|events| events.len() <= found.len()), "{target:?}\n{source}");
        let (choices, found) = murphy_formats::timeline::split_start(&found);
        assert!(model.bounds.events.is_none_or(|most| found.len() as u64 <= most));
        let mut cluster = Cluster::chosen(model, choices).unwrap().unwrap();
        let ends: Vec<Applied> =
            found.iter().map(|event| cluster.apply(model, event).unwrap()).collect();
        let failed = matches!(ends.last(), Some(Applied::Failed(_)));
        assert!(ends[..ends.len() - usize::from(failed)].iter().all(|end| *end == Applied::Done));
        let reached = match target {
            Goal::Violation(_) => {
                failed || !cluster.violated(model, &properties).unwrap().is_empty()
            }
            Goal::Witness(_) => {
                !failed && cluster.holds(model, goal).unwrap() == PropertyValue::True
            }
            Goal::Settled => !failed && cluster.is_settled(model).unwrap(),
        };
        assert!(reached, "{target:?} {found:?}\n{source}");
    }
}

#[test]
fn hunts_find_and_reduce_the_known_bugs_the_same_way_each_time() {
    for (name, overrides, shortest) in [
        ("ledger", "ATOMIC_APPLY=false", 7),
        ("alternating_bit_fifo", "FIXED=false", 3),
        ("lease_fencing", "FIXED=false", 12),
        ("paxos", "DURABLE_PROMISE=false", 20),
        ("raft_election", "DURABLE_VOTE=false", 8),
        ("counter", "", 4),
    ] {
        let model = corpus(name, overrides);
        let target = Goal::Violation(safety_properties(&model));
        let first = hunt(&model, &target, 0, 20_000_000);
        let length = first.0.as_ref().map(Vec::len);
        assert!(
            length.is_some_and(|length| (shortest..shortest + 3).contains(&length)),
            "{name}: {length:?}"
        );
        assert_eq!(hunt(&model, &target, 0, 20_000_000), first, "{name}");
    }
}
