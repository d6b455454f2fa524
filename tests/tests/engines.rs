//! Every engine against brute force, on seeded random models.
//!
//! `MURPHY_SCALE=N` runs N times as many seeds, and `MURPHY_SEED=N` starts at that one.

use std::collections::BTreeMap;

use murphy::archive::Draft;
use murphy::model::{Count, count};
use murphy::search::{Engine, SECOND};
use murphy_checker::lang::Budget;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Subject};
use murphy_formats::timeline::Event;
use murphy_tests::brute_force::BruteForce;
use murphy_tests::forge::honest::{limits, prove, settings, verify};
use murphy_tests::forge::oracle::{self, Fact};
use murphy_tests::forge::questions::{self, load, seeds};

const ENGINES: [Engine; 6] = [
    Engine::Portfolio,
    Engine::Closure,
    Engine::Bfs,
    Engine::Saturation,
    Engine::Layers,
    Engine::Unrolled,
];

/// Whether `engine` settles the question, or what it gets wrong.
fn compare(engine: Engine, question: &ModelQuestion, fact: Fact) -> Result<bool, String> {
    let bounded = load(&question.subject).bounds.events.is_some();
    let (excused, patience) = match engine {
        Engine::Closure => (true, SECOND / 50),
        Engine::Unrolled if fact == Fact::Never && !bounded => (true, SECOND / 100),
        // The solver is slow on the models with long queues.
        Engine::Unrolled => (true, SECOND / 4),
        Engine::Saturation => (bounded, 10 * SECOND),
        _ => (false, 10 * SECOND),
    };
    let (drafts, stopped) = prove(question, &settings(engine, 1, patience));
    for draft in &drafts {
        let answer = draft.answer;
        if fact.refutes(&question.goal, answer) {
            return Err(format!("{answer:?} is false"));
        }
        verify(draft, &limits(1)).map_err(|error| format!("{answer:?} is refused: {error}"))?;
    }
    let answers: Vec<Answer> = drafts.iter().map(|draft| draft.answer).collect();
    let settled = match (&question.goal, fact) {
        (Goal::Safety(_), Fact::Shortest(length)) => {
            let needs_proof = length > question.after.len() as u64;
            answers.contains(&Answer::Counterexample(length))
                && answers.contains(&Answer::NoneShorter(length)) == needs_proof
        }
        (Goal::Safety(_), _) => answers == [Answer::Safe],
        (Goal::Reach(_), Fact::Shortest(_)) => matches!(answers[..], [Answer::Reachable(_)]),
        (Goal::Reach(_), _) => answers == [Answer::Unreachable],
    };
    match stopped {
        None if settled => Ok(true),
        Some(reason) if excused && !reason.contains("bug") => Ok(false),
        _ => Err(format!("it gives {answers:?}, and stops with {stopped:?}")),
    }
}

#[test]
fn every_engine_agrees_with_brute_force() {
    let (mut settled, mut faults) = (BTreeMap::<String, u32>::new(), Vec::new());
    let (mut prefixed, mut partitioned) = (0, 0);
    for seed in seeds(48) {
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
                        let kind = format!("{engine:?} {goal} {result}");
                        *settled.entry(kind).or_default() += u32::from(done);
                    }
                    Err(fault) => {
                        faults.push(format!("seed {seed}, {engine:?}, {goal}, {fact:?}: {fault}"));
                        println!("{}", faults[faults.len() - 1]);
                    }
                }
            }
        }
    }
    println!("{prefixed} with a prefix, {partitioned} in a partition; settled: {settled:#?}");
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(prefixed >= 20 && partitioned >= 10 && settled.len() == 4 * ENGINES.len());
    for (kind, count) in settled {
        assert!(count > 0 || kind == "Closure safety found", "never settled: {kind}");
    }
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
        let model = load(&subject);
        partitioned += u32::from(model.bounds.budgets[Budget::Partitions as usize] != Some(0));
        let expected = Count::States(BruteForce::new(&model).states().len().into());
        // Saturation knows no depths.
        let saturation = model.bounds.events.is_none().then_some(Engine::Saturation);
        for engine in [Engine::Portfolio, Engine::Bfs, Engine::Layers].into_iter().chain(saturation)
        {
            let counted = count(&model, &settings(engine, 1, 10 * SECOND));
            if counted.as_ref().ok() != Some(&expected) {
                faults.push(format!("seed {seed}, {engine:?}: {counted:?}, not {expected:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(partitioned >= 10);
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
