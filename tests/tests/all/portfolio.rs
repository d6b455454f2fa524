//! What the engines do on models too large for brute force: refining, collecting and resuming.

use std::sync::Arc;

use murphy::certify::Draft;
use murphy::model::{Count, count_with};
use murphy::search::{Engine, Findings, SECOND, Settings, Task, search};
use murphy::walk;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Question, Subject};
use murphy_tests::forge::honest::{prove, settings, verify};
use murphy_tests::forge::questions::load;

use crate::support::repository;

fn corpus(name: &str, constants: &[(&str, &str)]) -> Subject {
    let source = std::fs::read_to_string(repository("corpus").join(name)).unwrap();
    let constants = constants.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Subject { source, constants, ..Subject::default() }
}

fn question(subject: Subject, property: &str) -> ModelQuestion {
    ModelQuestion { subject, after: Vec::new(), goal: Goal::Safety(vec![property.into()]) }
}

/// The bounds that the proof of safety covers at any value.
fn proves_safe(question: &ModelQuestion, settings: &Settings) -> Vec<String> {
    let (drafts, stopped) = prove(question, settings);
    assert_eq!((drafts[0].answer, stopped), (Answer::Safe, None));
    let verdicts = murphy_checker::verify(&drafts[0].to_bytes(), &Default::default()).unwrap();
    verdicts[0].fact("any_value").to_vec()
}

#[test]
fn refinement_restores_no_budget_that_the_proof_can_do_without() {
    let paxos = question(corpus("paxos.mph", &[]), "Agreement");
    let lifted = proves_safe(&paxos, &settings(Engine::Saturation, 1, SECOND));
    assert_eq!(
        lifted,
        [
            "events",
            "crashes",
            "restarts",
            "drops",
            "duplicates",
            "partitions",
            "timers",
            "messages"
        ]
    );
}

#[test]
fn refinement_restores_a_budget_that_the_proof_needs() {
    let mut forgetful = corpus("raft_election.mph", &[("DURABLE_VOTE", "false"), ("SERVERS", "4")]);
    // Two majorities of four share two servers, and both must forget.
    forgetful.bounds = vec![("restarts".into(), "1".into())];
    forgetful.constants.push(("TERMS".into(), "1".into()));
    let lifted = proves_safe(
        &question(forgetful, "OneLeaderPerTerm"),
        &settings(Engine::Saturation, 1, SECOND),
    );
    assert!(lifted.contains(&"drops".into()) && !lifted.contains(&"restarts".into()), "{lifted:?}");
}

#[test]
fn a_budget_that_alone_keeps_a_node_finite_is_tracked() {
    let mut endless = corpus("raft_election.mph", &[]);
    endless.source = endless.source.replace("0..=TERMS", "int").replace("assume term < TERMS;", "");
    endless.bounds = vec![("timers".into(), "3".into())];
    let lifted = proves_safe(
        &question(endless, "OneLeaderPerTerm"),
        &settings(Engine::Saturation, 1, SECOND),
    );
    assert!(lifted.contains(&"crashes".into()) && !lifted.contains(&"timers".into()), "{lifted:?}");
}

#[test]
fn a_store_that_collects_often_gives_the_same_answers() {
    let cramped = |engine| Settings { store_bytes: 1 << 19, ..settings(engine, 1, 20 * SECOND) };
    proves_safe(
        &question(corpus("paxos.mph", &[("ACCEPTORS", "4")]), "Agreement"),
        &cramped(Engine::Saturation),
    );
    // The first has a chart that is run whole, and the second one that is run on demand.
    for (engine, managers) in [(Engine::Layers, 7), (Engine::Saturation, 11)] {
        let model = load(&corpus("two_phase.mph", &[("MANAGERS", &managers.to_string())]));
        let states = 6u64.pow(managers) + 4u64.pow(managers) + 2u64.pow(managers);
        assert_eq!(count_with(&model, &cramped(engine)).unwrap(), Count::States(states.into()));
    }
}

#[test]
fn layers_go_on_from_a_recorded_depth() {
    let subject = corpus("ledger.mph", &[("ATOMIC_APPLY", "false")]);
    let task = |depth| Task {
        subject: subject.clone(),
        prefix: Vec::new(),
        goal: Some(walk::Goal::Violation(vec![1])),
        max_events: Some(depth),
    };
    let fresh = settings(Engine::Layers, 1, 20 * SECOND);
    let recorded = search(&task(7), Findings::default(), &fresh, &mut ()).unwrap().absence.unwrap();
    let resuming = Settings { resume: Some(Arc::new(recorded)), ..fresh.clone() };
    let [again, resumed] = [&fresh, &resuming]
        .map(|settings| search(&task(7), Findings::default(), settings, &mut ()).unwrap());
    assert!(resumed.clock < again.clock, "{} against {}", resumed.clock, again.clock);

    let whole = search(&task(64), Findings::default(), &resuming, &mut ()).unwrap();
    assert_eq!((whole.timeline.map(|events| events.len()), whole.stopped), (Some(9), None));
    let draft = Draft {
        question: Question::Model(question(subject, "AtMostOnce")),
        answer: Answer::NoneShorter(9),
        sections: vec![(SectionKind::Argument, whole.absence.unwrap().bytes)],
    };
    verify(&draft, &murphy_checker::Limits::default()).unwrap();
}

#[test]
fn sampling_does_not_keep_the_race_going_once_the_provers_have_left() {
    // Every chart outgrows this limit, and sampling needs none.
    let mut cramped = settings(Engine::Portfolio, 2, u64::MAX);
    cramped.limits.items = 3_000;
    let (_, stopped) = prove(&question(corpus("ledger.mph", &[]), "MoneyConserved"), &cramped);
    assert!(stopped.as_ref().is_some_and(|reason| reason.contains("3000")), "{stopped:?}");
}

/// The counted work of all the engines in a search for a violation, with the proof's bytes.
fn race(subject: &Subject, engine: Engine, jobs: usize) -> (u64, Vec<u8>) {
    let goal = walk::Goal::select(&load(subject), &[]).unwrap().remove(0);
    let task =
        Task { subject: subject.clone(), prefix: Vec::new(), goal: Some(goal), max_events: None };
    let settings = settings(engine, jobs, 2 * SECOND);
    let findings: Findings = search(&task, Findings::default(), &settings, &mut ()).unwrap();
    assert_eq!((&findings.timeline, &findings.stopped), (&None, &None), "{engine}");
    (findings.efforts.engines.iter().map(|it| it.work).sum(), findings.absence.unwrap().bytes)
}

#[test]
fn the_race_gives_most_of_its_work_to_the_covering_search_that_wins() {
    let mut uncapped = corpus("raft_replication.mph", &[("ENTRIES", "3")]);
    uncapped.bounds = vec![("messages".into(), "unlimited".into())];
    let (alone, proof) = race(&uncapped, Engine::Cover, 1);
    let (together, raced) = race(&uncapped, Engine::Portfolio, 1);
    assert!(together < 3 * alone && raced == proof, "{together} against {alone}");
    assert!(race(&uncapped, Engine::Portfolio, 3) == (together, raced));
}

/// Its chart is large enough for a second thread. A message, an emission and a large number all
/// first appear late, and `Check` fails in at most one state.
const VOTES: &str = r#"protocol "votes";
    const BAD = 0;
    message Vote(number: int);
    message Least(number: int);
    reliable node Hub {
        stable got: Set<int, 12> = set();
        stable large: int = 0;
        on start { for number in 0..11 { send Vote(number) to self; } }
        on Vote(number) {
            got.insert(number);
            if got.len() == 8 { send Vote(11) to self; emit Least(min(got)); }
            large = if got.len() > 8 { 100_000_000_000_000_000_000 } else { 0 };
        }
        action Check { assert BAD == 0 || got != set(0..BAD); }
    }
    monitor Watch { ghost last: int = 0; on Least(number) { last = number; } }
    invariant Small: Hub.got.len() <= 12 && Watch.last <= 4;"#;

#[test]
fn a_closure_that_two_charts_share_is_whole_and_the_same_at_any_jobs() {
    let subject = Subject { source: VOTES.into(), ..Subject::default() };
    assert!(race(&subject, Engine::Closure, 1) == race(&subject, Engine::Closure, 2));
    proves_safe(&question(subject.clone(), "Small"), &settings(Engine::Closure, 2, SECOND));

    // The state that fails is the first of its sweep, and so falls to the second chart.
    let subject = Subject { constants: vec![("BAD".into(), "7".into())], ..subject };
    let goal = Some(walk::Goal::Violation(Vec::new()));
    let task = Task { subject, prefix: Vec::new(), goal, max_events: None };
    let closure = settings(Engine::Closure, 2, SECOND);
    let findings: Findings = search(&task, Findings::default(), &closure, &mut ()).unwrap();
    assert!(findings.stopped.unwrap().contains("not safe one by one"));
}

#[test]
fn exploring_finds_a_bug_that_is_too_deep_for_walks_from_the_start() {
    // Each wrong digit starts the lock again, so a walk opens it once in 10^12 tries.
    let source: &str = r#"protocol "lock";
        reliable node Lock {
            stable right: int = 0;
            action press() { let digit = choose(0..10); right = if digit == 7 { right + 1 } else { 0 }; }
        }
        invariant Shut: Lock.right < 12;"#;
    let subject = Subject { source: source.into(), ..Subject::default() };
    let (model, goal) = (load(&subject), walk::Goal::Violation(vec![0]));
    let start = murphy_checker::semantics::cluster::Cluster::initial(&model).unwrap().unwrap();
    let length_found = |source: &mut dyn walk::sample::Source| {
        let mut poll = |_: u64| Ok(());
        let mut hunt = walk::sample::Hunt::new(&model, Some(&start), None, &goal, &mut poll);
        hunt.run(source, 5_000).unwrap();
        hunt.found.map(|events| events.len())
    };
    assert_eq!(length_found(&mut walk::sample::Explorer::new(0)), Some(12));
    assert_eq!(length_found(&mut walk::sample::RandomWalks::new(0)), None);
}
