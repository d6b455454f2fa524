//! Every engine against brute force, on seeded random models.
//!
//! `MURPHY_SCALE=N` runs N times as many seeds, and `MURPHY_SEED=N` starts at that one.

use std::collections::{BTreeMap, BTreeSet};

use murphy::certify::Draft;
use murphy::model::{self, Count, Model, Options, Status, count_with};
use murphy::search::{Engine, Findings, SECOND, Task, search};
use murphy::walk::Kinds;
use murphy_checker::cells::sought::Sought;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::Budget;
use murphy_formats::argument::Cell;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Subject};
use murphy_formats::timeline::{Event, length};
use murphy_tests::brute_force::{BruteForce, without_ensures};
use murphy_tests::forge::honest::{limits, prove, settings, verify};
use murphy_tests::forge::liar::{Liar, Lie, State, Tracking};
use murphy_tests::forge::oracle::{self, Fact, Layers};
use murphy_tests::forge::questions::{self, load, seeds};
use murphy_tests::random_model;
use num_bigint::BigUint;

const ENGINES: [Engine; 9] = [
    Engine::Portfolio,
    Engine::Closure,
    Engine::Bfs,
    Engine::Saturation,
    Engine::Layers,
    Engine::Unrolled,
    Engine::Cover,
    Engine::Products,
    Engine::List,
];

/// Text that shows some constructs, each of which every engine must settle in some model.
const CONSTRUCTS: [&str; 4] = ["ensure", "on start { x = choose", "(v) when", "on crash"];

/// Whether `engine` settles the question, or what it gets wrong.
fn compare(engine: Engine, question: &ModelQuestion, fact: Fact) -> Result<bool, String> {
    let bounded = load(&question.subject).bounds.events.is_some();
    let endless = fact == Fact::Never && !bounded;
    let (excused, patience) = match engine {
        Engine::Closure => (true, SECOND / 100),
        // The solver is slow on the models with long queues, and knows no fixed point.
        Engine::Unrolled => (true, if endless { SECOND / 500 } else { SECOND / 50 }),
        // A count that the relaxation leaves unbounded can keep the layers growing.
        Engine::Layers if endless => (true, SECOND / 5),
        // They give up on a model that is safe only as long as no message repeats.
        Engine::Cover | Engine::Products => (true, SECOND / 50),
        _ => (false, 5 * SECOND),
    };
    let (drafts, stopped) = prove(question, &settings(engine, 1, patience));
    judge(question, fact, &drafts, stopped, excused)
}

/// Whether `drafts` settle the question, or what is wrong with them. Only a search that is `excused`
/// may have `stopped` short.
pub fn judge(
    question: &ModelQuestion,
    fact: Fact,
    drafts: &[Draft],
    stopped: Option<String>,
    excused: bool,
) -> Result<bool, String> {
    for draft in drafts {
        let answer = draft.answer;
        if fact.refutes(&question.goal, answer) {
            return Err(format!("{answer:?} is false"));
        }
        verify(draft, &limits(1)).map_err(|error| format!("{answer:?} is refused: {error}"))?;
    }
    let answers: Vec<Answer> = drafts.iter().map(|draft| draft.answer).collect();
    let settled = match (&question.goal, fact) {
        (Goal::Safety(_), Fact::Shortest(length)) => {
            let needs_proof = length > 0;
            answers.contains(&Answer::Counterexample(length))
                && answers.contains(&Answer::NoneShorter(length)) == needs_proof
        }
        (Goal::Safety(_), _) => answers == [Answer::Safe],
        (Goal::Reach(_), Fact::Shortest(_)) => matches!(answers[..], [Answer::Reachable(_)]),
        (Goal::Reach(_), _) => answers == [Answer::Unreachable],
        (Goal::Settled | Goal::Progress(_), _) => unreachable!("no random question has this goal"),
    };
    match stopped {
        None if settled => Ok(true),
        Some(reason) if excused && !reason.contains("bug") => Ok(false),
        _ => Err(format!("it gives {answers:?}, and stops with {stopped:?}")),
    }
}

#[test]
fn every_engine_agrees_with_brute_force() {
    let (mut settled, mut faults) = (BTreeMap::<String, (u32, u32)>::new(), Vec::new());
    let (mut prefixed, mut partitioned) = (0, 0);
    let mut constructs: BTreeSet<(Engine, &str)> = BTreeSet::new();
    for seed in seeds(36) {
        for question in questions::random(seed) {
            prefixed += u32::from(!question.after.is_empty());
            partitioned +=
                u32::from(matches!(question.after.last(), Some(Event::Partition { .. })));
            let fact = oracle::decide(&question, usize::MAX);
            let goal = if matches!(question.goal, Goal::Safety(_)) { "safety" } else { "reach" };
            let result = if fact == Fact::Never { "absent" } else { "found" };
            for engine in ENGINES {
                match compare(engine, &question, fact) {
                    Ok(done) => {
                        let used =
                            CONSTRUCTS.iter().filter(|it| question.subject.source.contains(*it));
                        constructs
                            .extend(used.filter(|_| done).map(|construct| (engine, *construct)));
                        let kind = format!("{engine:?} {goal} {result}");
                        let (count, asked) = settled.entry(kind).or_default();
                        (*count, *asked) = (*count + u32::from(done), *asked + 1);
                    }
                    Err(fault) => {
                        faults.push(format!("seed {seed}, {engine:?}, {goal}, {fact:?}: {fault}"));
                        println!("{}", faults[faults.len() - 1]);
                    }
                }
            }
        }
    }
    println!("{prefixed} with a prefix, {partitioned} in a partition");
    settled
        .iter()
        .for_each(|(kind, (count, asked))| println!("{kind}: {count} of {asked} settled"));
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(prefixed >= 16 && partitioned >= 6 && settled.len() == 4 * ENGINES.len());
    assert_eq!(constructs.len(), ENGINES.len() * CONSTRUCTS.len(), "{constructs:?}");
    for (kind, (count, _)) in settled {
        assert!(count > 0 || kind == "Closure safety found", "never settled: {kind}");
    }
}

#[test]
fn the_library_agrees_with_brute_force() {
    let mut seen: BTreeSet<String> = BTreeSet::new();
    for seed in seeds(24) {
        // The library asks about whole timelines, with no prefix.
        for question in questions::random(seed).iter().filter(|it| it.after.is_empty()) {
            let model = Model::from_subject("random.mph".as_ref(), &question.subject);
            let mut options = Options::default();
            options.properties = Some(match &question.goal {
                Goal::Safety(names) => names.clone(),
                Goal::Reach(name) => vec![name.clone()],
                Goal::Settled | Goal::Progress(_) => {
                    unreachable!("no random question has this goal")
                }
            });
            let report = model::check(&model, &options).unwrap();
            let result = match (&question.goal, report.reachable()) {
                (Goal::Safety(_), _) => report.safety(),
                (_, [result]) => result,
                // A step fails, so the `reachable` was not asked.
                (_, _) => {
                    assert_eq!(report.safety().violated(), ["NoFailure"], "seed {seed}");
                    continue;
                }
            };
            let length = result.timeline().map(|timeline| timeline.events().len() as u64);
            let agrees = match (result.status(), oracle::decide(question, usize::MAX)) {
                (Status::Counterexample, Fact::Shortest(shortest)) => {
                    result.is_minimal() && length == Some(shortest)
                }
                (Status::Reachable, Fact::Shortest(shortest)) => length >= Some(shortest),
                (Status::Safe | Status::Unreachable, Fact::Never) => length.is_none(),
                _ => false,
            };
            assert!(agrees, "seed {seed}: {} at length {length:?}", result.status());
            seen.insert(result.status().to_string());
        }
    }
    assert_eq!(Vec::from_iter(seen), ["counterexample", "reachable", "safe", "unreachable"]);
}

#[test]
fn counts_agree_with_brute_force() {
    let (mut partitioned, mut faults) = (0, Vec::new());
    for seed in seeds(40) {
        let mut subject = questions::subject(seed);
        if load(&subject).strands {
            continue;
        }
        if seed % 4 == 0 {
            let partitions = ["1", "2", "unlimited"][seed as usize % 3];
            subject.bounds.push(("partitions".into(), partitions.into()));
        }
        let model = without_ensures(load(&subject));
        partitioned += u32::from(model.bounds.budgets[Budget::Partitions] != Some(0));
        let expected = Count::States(BruteForce::new(&model).states().len().into());
        for engine in
            [Engine::Portfolio, Engine::Bfs, Engine::Saturation, Engine::Layers, Engine::List]
        {
            let counted = count_with(&model, &settings(engine, 1, 10 * SECOND));
            if counted.as_ref().ok() != Some(&expected) {
                faults.push(format!("seed {seed}, {engine:?}: {counted:?}, not {expected:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(partitioned >= 10);
}

#[test]
fn a_start_that_fails_is_a_counterexample_and_hides_no_other_start() {
    let mut settled: BTreeSet<Engine> = BTreeSet::new();
    for seed in seeds(6) {
        let subject =
            Subject { source: random_model::failing_at_start(seed), ..Subject::default() };
        let [safety, reach] = &questions::about(&subject, &[])[..] else { panic!("seed {seed}") };
        assert_eq!(oracle::decide(safety, usize::MAX), Fact::Shortest(0), "seed {seed}");
        let report = model::check(&Model::new(&subject.source), &Options::default()).unwrap();
        assert_eq!(report.safety().violated(), ["NoFailure"], "seed {seed}");
        assert!(report.counterexample().unwrap().events().is_empty(), "seed {seed}");

        let fact = oracle::decide(reach, usize::MAX);
        for engine in ENGINES {
            let compared = compare(engine, reach, fact);
            if compared.unwrap_or_else(|fault| panic!("seed {seed}, {engine:?}: {fault}")) {
                settled.insert(engine);
            }
        }
        let model = without_ensures(load(&subject));
        let expected = Count::States(BruteForce::new(&model).states().len().into());
        let counted = count_with(&model, &settings(Engine::Portfolio, 1, 10 * SECOND));
        assert_eq!(counted.unwrap(), expected, "seed {seed}");
    }
    assert_eq!(settled.len(), ENGINES.len(), "{settled:?}");
}

/// The cells of a cluster state, read from their definitions.
fn cells_of(liar: &Liar, cluster: &Cluster) -> State {
    let (chart, mut state) = (&liar.chart, State::new());
    for (part, slots) in cluster.parts.with_ids() {
        let values: Vec<_> = slots.iter().map(|slot| chart.values.find(slot).unwrap()).collect();
        state.insert(Cell::Part(part), chart.parts[part].states.find(&values[..]).unwrap().0);
    }
    let mut queues = BTreeMap::<Cell, Vec<_>>::new();
    for InFlight { message, .. } in &cluster.flight {
        let number = chart.messages.find(message).unwrap();
        for cell in [Cell::Copies(number), Cell::Seen(number), Cell::Flight] {
            *state.entry(cell).or_default() += 1;
        }
        queues
            .entry(Cell::Queue { sender: message.sender, recipient: message.recipient })
            .or_default()
            .push(number);
    }
    let number = |content| liar.system.queues.find(content).map_or(u32::MAX, |id| id.0);
    state.extend(queues.iter().map(|(cell, content)| (*cell, number(content))));
    state.extend((0..).map(Cell::Budget).zip(cluster.used.values()));
    state.extend([(Cell::Clock, cluster.now), (Cell::Cut, cluster.partition.is_some().into())]);
    state.retain(|&cell, value| *value != 0 && liar.system.tracks(cell));
    state
}

#[test]
fn the_exact_cell_system_has_the_states_of_the_cluster_at_each_depth() {
    let mut compared = 0;
    for seed in seeds(40) {
        let question = questions::random(seed).swap_remove(0);
        let (model, aim) = (without_ensures(load(&question.subject)), Sought::witness(vec![]));
        let starts = timeline_rule::starts(&model, &aim, &question.after).unwrap();
        let states = starts.iter().map(|start| start.state.clone()).collect();
        let mut cluster = Layers::new(&model, states, Kinds::NO_PARTITIONS);
        let mut cells = Liar::new(&model, &aim, &starts, Tracking::exact(&model), Lie::None);
        let max_events = model.bounds.events.map(|events| events - length(&question.after));
        let mut counts = Vec::new();
        while !cells.is_closed() {
            let expected: BTreeSet<State> =
                cluster.states.iter().map(|state| cells_of(&cells, state)).collect();
            let found: BTreeSet<State> = cells.layers[counts.len()].iter().cloned().collect();
            assert!(found == expected, "seed {seed}, depth {}", counts.len());
            assert_eq!(found.len(), cluster.states.len(), "seed {seed}");
            compared += found.len();
            counts.push(BigUint::from(found.len()));
            if max_events.is_some_and(|most| counts.len() as u64 > most) {
                break;
            }
            cluster.deepen();
            cells.deepen();
            assert_eq!(cells.is_closed(), cluster.states.is_empty(), "seed {seed}");
        }
        // That went by the moves. The `states` rule reads the chart in its own way.
        let task =
            Task { subject: question.subject, prefix: question.after, goal: None, max_events };
        let found =
            search(&task, Findings::default(), &settings(Engine::Bfs, 1, 10 * SECOND), &mut ());
        let mut listed = found.unwrap().counts.unwrap();
        listed.retain(|count| *count != BigUint::ZERO);
        assert_eq!(listed, counts, "seed {seed}");
    }
    assert!(compared > 5_000);
}

fn assert_same_at_any_jobs(question: &ModelQuestion, name: &str) {
    let bytes = |jobs| {
        let (drafts, stopped) = prove(question, &settings(Engine::Portfolio, jobs, 30 * SECOND));
        assert_eq!(stopped, None, "{name}");
        drafts.iter().map(Draft::to_bytes).collect::<Vec<_>>()
    };
    let alone = bytes(1);
    assert!(!alone.is_empty() && alone == bytes(2) && alone == bytes(4), "{name} differs");
}

#[test]
fn certificates_are_the_same_at_any_number_of_jobs() {
    for seed in seeds(24) {
        for question in questions::random(seed) {
            assert_same_at_any_jobs(&question, &format!("seed {seed}"));
        }
    }
    for name in ["alternating_bit_fifo", "lease_fencing", "lost_decision", "raft_vote_cleared"] {
        let path = format!("{}/../corpus/{name}.mph", env!("CARGO_MANIFEST_DIR"));
        let source = std::fs::read_to_string(path).unwrap();
        for constants in [vec![], vec![("FIXED".into(), "false".into())]] {
            let subject = Subject { source: source.clone(), constants, ..Subject::default() };
            assert_same_at_any_jobs(&questions::about(&subject, &[])[0], name);
        }
    }
}
