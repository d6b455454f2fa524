//! Walking the cluster semantics, and sampling it.

mod support;

use std::collections::{BTreeMap, BTreeSet};

use murphy::walk::{self, EventKind, Outcome};
use murphy::walk::{Goal, sample};
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Model, PropertyKind, Truth};
use murphy_formats::manifest::Subject;
use murphy_formats::timeline::Event;
use murphy_tests::brute_force::{BruteForce, load, safety_properties};
use murphy_tests::random_model;
use serde_json::json;
use support::Sandbox;

/// A corpus model with overrides such as `N=3`; those in lower case are bounds.
fn corpus(name: &str, overrides: &str) -> Model {
    let source =
        std::fs::read_to_string(support::repository(&format!("corpus/{name}.mph"))).unwrap();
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
    ] {
        assert!(sources.contains(feature), "{feature}");
    }
}

/// Hunts with so much work, and gives the timeline with the work that it took.
fn hunt(model: &Model, target: &Goal, seed: u64, most: u64) -> (Option<Vec<Event>>, u64) {
    let (start, mut spent) = (Cluster::initial(model).unwrap().unwrap(), 0);
    let found = sample::hunt(model, &start, model.bounds.events, target, seed, &mut |work| {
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
        assert!(model.bounds.events.is_none_or(|most| found.len() as u64 <= most));
        let mut cluster = Cluster::initial(model).unwrap().unwrap();
        let ends: Vec<Applied> =
            found.iter().map(|event| cluster.apply(model, event).unwrap()).collect();
        let failed = matches!(ends.last(), Some(Applied::Failed(_)));
        assert!(ends[..ends.len() - usize::from(failed)].iter().all(|end| *end == Applied::Done));
        let reached = match target {
            Goal::Violation(_) => {
                failed || !cluster.violated(model, &properties).unwrap().is_empty()
            }
            Goal::Witness(_) => !failed && cluster.holds(model, goal).unwrap() == Truth::True,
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

#[test]
fn a_find_is_certified_and_only_the_shortest_known() {
    let sandbox = Sandbox::new();
    let command = "murphy sample corpus/ledger.mph --set ATOMIC_APPLY=false";
    let text = sandbox.run(command).exits(1).says("SHORTEST KNOWN").says("MoneyConserved").stdout;
    assert!(!text.contains("MINIMAL"));
    assert_eq!(sandbox.run(command).exits(1).stdout, text);
    sandbox.run("murphy-check murphy-out --expect counterexample").exits(0);

    let report =
        sandbox.run(&format!("{command} --property AtMostOnce --seed 3 --json -")).exits(1).json();
    assert_eq!((&report["violated"], &report["minimal"]), (&json!(["AtMostOnce"]), &json!(false)));
    assert!(report["length"].as_u64().unwrap() >= 9);

    // A longer run extends a shorter one.
    let explored = report["sampling"]["explored"].as_u64().unwrap();
    let limited = |samples| {
        sandbox
            .run(&format!("{command} --property AtMostOnce --seed 3 --samples {samples} --json -"))
    };
    assert_eq!(limited(explored).exits(1).json()["timeline"], report["timeline"]);
    limited(explored - 1).exits(3);
}

#[test]
fn finding_nothing_is_inconclusive() {
    let sandbox = Sandbox::new();
    for (arguments, mode, explored) in [
        ("corpus/two_phase.mph --samples 50", "sampled", 50),
        ("corpus/counter.mph --set ATOMIC=true --samples 2 --ceiling 6", "exhaustive", 6),
        ("corpus/counter.mph --set ATOMIC=true --samples 20 --ceiling 5", "sampled", 20),
    ] {
        let text = sandbox.run(&format!("murphy sample {arguments}")).exits(3).says("INCONCLUSIVE");
        assert!(!text.says(&format!("Tried {explored} ")).stdout.to_lowercase().contains("safe"));
        let report = sandbox.run(&format!("murphy sample {arguments} --json -")).exits(3).json();
        assert_eq!(
            (&report["verdict"], &report["certificates"]),
            (&json!("inconclusive"), &json!([]))
        );
        assert_eq!(
            (&report["sampling"]["mode"], &report["sampling"]["explored"]),
            (&json!(mode), &json!(explored))
        );
    }
    assert!(!sandbox.path("murphy-out").exists());
    sandbox
        .run("murphy sample corpus/ledger.mph --samples 1000000000 --timeout 0.2")
        .exits(3)
        .says("time limit");
}

#[test]
fn strands_are_walked_or_sampled_as_the_library_does() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("murphy sample corpus/counter.mph --json -").exits(1).json();
    let sampling = &report["sampling"];
    assert_eq!(
        (&report["length"], &sampling["explored"], &sampling["schedules"]),
        (&json!(4), &json!(2), &json!("6"))
    );

    // Only one schedule in twenty lets the second strand finish before the first begins.
    sandbox.write(
        "late.mph",
        r#"strands "late"; shared done: int = 0;
        strand First repeat 3 { local began: bool = false; step s { assert began || done < 3; began = true; } }
        strand Second repeat 3 { step s { done += 1; } }"#,
    );
    let space = murphy::strands::Space::new([3, 3]).unwrap();
    for seed in 0..3 {
        let index =
            space.samples("late", seed).position(|drawn| drawn.choices()[..3] == [1; 3]).unwrap();
        let report = sandbox
            .run(&format!("murphy sample late.mph --ceiling 1 --seed {seed} --json -"))
            .exits(1)
            .json();
        assert_eq!(
            (&report["sampling"]["explored"], &report["length"]),
            (&json!(index + 1), &json!(4))
        );
    }
}

#[test]
fn sampling_refuses_what_it_cannot_do_and_reports_a_failed_start() {
    let sandbox = Sandbox::new();
    sandbox.run("murphy sample corpus/counter.mph --samples 0").exits(2);
    sandbox.run("murphy sample corpus/counter.mph --ceiling 0").exits(2);
    sandbox.run("murphy sample corpus/ledger.mph --ceiling 5").exits(2).says("for strands");
    sandbox
        .run("murphy sample corpus/ledger.mph --property TransferApplied")
        .exits(2)
        .says("reachable");
    sandbox.run("murphy sample corpus/ledger.mph --property Missing").exits(2).says("no property");
    sandbox.write("start.mph", r#"protocol "p"; node N { on start { assert false; } }"#);
    assert_eq!(sandbox.run("murphy sample start.mph --json -").exits(1).json()["length"], 0);
}

#[test]
fn the_manual_s_examples_do_what_it_says() {
    let (sandbox, manual) = (Sandbox::new(), support::repository("docs/reference/language.md"));
    let manual = std::fs::read_to_string(manual).unwrap();
    let examples: Vec<&str> =
        manual.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(examples.len(), 2);
    for (example, violated) in examples.iter().zip(["Answered", "NoLostUpdate"]) {
        sandbox.write("example.mph", example);
        assert_eq!(
            sandbox.run("murphy sample example.mph --json -").exits(1).json()["violated"],
            json!([violated])
        );
    }
}
