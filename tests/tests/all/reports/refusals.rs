//! What `check` hands in when a limit stops an engine, or the checker refuses a proof.

use std::os::unix::fs::PermissionsExt;

use murphy::Error;
use murphy::base::progress::Silent;
use murphy::certify::Verifier;
use murphy::model::{Engine, Investigation, Model, Options, Session, Status, Warning};
use murphy::search::SECOND;
use murphy_checker::Limits;
use murphy_tests::forge::honest::limits;
use murphy_tests::forge::questions::{seeds, subject};
use rand::seq::IndexedRandom as _;
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;

use super::check;
use crate::support::Sandbox;

/// Each step has many outcomes, so a limit on items is reached in the middle of one.
const WIDE: &str = r#"protocol "wide";
const LAST = 1000000;
node A { stable n: int = 0; stable x: int = 0; action pick() { x = choose(0..60); n += 1; } }
invariant Early: A.x >= 0 && A.n < LAST;
"#;

fn investigate(source: &str, engine: Engine, limits: Limits) -> Result<Investigation, Error> {
    let mut options = Options::default();
    options.engine = engine;
    let mut session = Session::open(&Model::new(source), &options, limits.clone())?;
    session.settings.patience = Some(SECOND / 50);
    session.check(None, &Verifier::InProcess(limits), None, &Silent)
}

#[test]
fn no_low_limit_gets_a_proof_rejected_or_changes_a_verdict() {
    let mut partial_proofs: u32 = 0;
    for seed in seeds(60) {
        let source: String = subject(seed).source;
        let whole: Status = investigate(&source, Engine::Portfolio, limits(1)).unwrap().status();
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        for _ in 0..8 {
            let engine: Engine = *Engine::all().choose(&mut dice).unwrap();
            let engine = if dice.random() { engine } else { Engine::Bfs };
            let mut low: Limits = limits(1);
            let scale: u64 = 1 << dice.random_range(0..8);
            let size: u64 = dice.random_range(scale..2 * scale);
            match dice.random_range(0..6) {
                0 | 1 => low.items = 50 * size,
                2 | 3 => low.work = 500 * size,
                4 => low.steps = 20 * size,
                _ => low.file_bytes = source.len() as u64 + 100 + 10 * size,
            }
            let case = format!("seed {seed}, {engine}, {low:?}");
            let limited: Investigation = match investigate(&source, engine, low) {
                Ok(limited) => limited,
                Err(Error::Stopped(_)) => continue,
                Err(error) => panic!("{case}: {error}"),
            };
            let has_failed = |warning: &Warning| matches!(warning, Warning::EngineFailed(_));
            assert!(!limited.warnings.iter().any(has_failed), "{case}: {:?}", limited.warnings);
            let statuses: [Status; 2] = [limited.status(), whole];
            assert!(statuses[0] == whole || statuses.contains(&Status::Inconclusive), "{case}");
            if limited.status() == Status::Inconclusive {
                assert!(limited.stopped().is_some_and(|reason| !reason.is_empty()), "{case}");
                partial_proofs += u32::from(limited.safety.proved_depth().is_some());
            }
        }
    }
    assert!(partial_proofs >= 20, "only {partial_proofs} runs were stopped with a proof");
}

#[test]
fn a_limit_in_the_middle_of_a_step_leaves_the_deepest_proof_that_fits() {
    for limit in ["items=20000", "work=400000", "file-bytes=2500"] {
        // The last limit stops no search, so another one does.
        let options = format!("--engine bfs --limit items=40000 --limit {limit}");
        let depth: u64 = check(WIDE, &options, 3).1["proved_depth"].as_u64().expect(limit);
        check(WIDE, &format!("{options} --bound events={depth}"), 0);
        check(WIDE, &format!("{options} --bound events={}", depth + 2), 3);
    }
    assert!(check(WIDE, "--limit items=20000", 3).1["proved_depth"].as_u64() > Some(0));
}

#[test]
fn a_counterexample_stands_when_a_limit_keeps_it_from_being_minimal() {
    let (_, report) = check(WIDE, "--set LAST=100 --limit items=20000", 1);
    assert_eq!((&report["length"], &report["minimal"]), (&100.into(), &false.into()));
    assert!(report["proved_depth"].as_u64() > Some(0), "{report}");
}

/// Runs `check` with a checker that ends its first so many runs with `code`.
fn with_refusing_checker(runs: u32, code: u8, arguments: &str) -> crate::support::Ran {
    let sandbox = Sandbox::new();
    let script = format!(
        "#!/bin/sh\necho >> runs\n[ $(wc -l < runs) -gt {runs} ] || exit {code}\n\
         exec bin/murphy-check \"$@\"\n"
    );
    sandbox.write("refusing", script);
    std::fs::set_permissions(sandbox.path("refusing"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.run(&format!("murphy check {arguments} --checker ./refusing"))
}

#[test]
fn a_refused_proof_does_not_cost_the_result_of_the_other_engines() {
    let safe: &str = "corpus/counter.mph --set ATOMIC=true";
    let rejected = with_refusing_checker(1, 1, safe).exits(0).says("VERIFIED SAFE");
    rejected.says("goes on without it").says("failed, which is a bug in Murphy");

    let too_costly = with_refusing_checker(1, 3, safe).exits(0).says("VERIFIED SAFE");
    assert!(!too_costly.stdout.contains("bug"), "{too_costly:?}");

    with_refusing_checker(1, 1, "corpus/counter.mph").exits(1).says("MINIMAL COUNTEREXAMPLE");
    with_refusing_checker(2, 1, "corpus/counter.mph").exits(1).says("MINIMAL COUNTEREXAMPLE");
}

#[test]
fn a_rejection_of_everything_is_a_bug() {
    let ended = with_refusing_checker(1000, 1, "corpus/counter.mph --set ATOMIC=true").exits(4);
    ended.says("This is a bug in Murphy");
}
