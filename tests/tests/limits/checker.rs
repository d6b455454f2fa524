//! The checker's time-out and stack.

use std::time::Duration;

use murphy_checker::{Error, Limits, verify};

use super::sandbox;
use crate::support::repository;

#[test]
fn a_time_out_ends_a_slow_check_and_all_that_follow() {
    let sandbox = sandbox();
    for jobs in [1, 3] {
        let line = format!(
            "murphy-check cases/tup.wcert cases/mbig.wcert --max-steps 100000000 --jobs {jobs}"
        );
        let report = sandbox.run(&format!("{line} --timeout 0.02 --json")).exits(3).json();
        for result in [&report["results"][0], &report["results"][1]] {
            assert_eq!(result["status"], "limit");
            assert!(result["reason"].as_str().unwrap().contains("--timeout"), "{result}");
        }
    }
    let endless = "(echo 'p cnf 1 1'; yes c) | murphy-check --cnf /dev/stdin --lrat /dev/null";
    sandbox.shell(&format!("{endless} --timeout 0.05")).exits(3).says("--timeout");
    for wrong in ["0", "-1", "inf", "soon"] {
        sandbox.run(&format!("murphy-check cases --timeout {wrong}")).exits(2).says("seconds");
    }
}

#[test]
fn the_library_has_the_time_out_too() {
    let slow = std::fs::read(repository("tests/cases/limits/tup.wcert")).unwrap();
    let mut limits = Limits::default();
    limits.steps = 100_000_000;
    limits.timeout = Some(Duration::from_millis(50));
    let result = verify(&slow, &limits);
    assert!(matches!(&result, Err(Error::Limit(why)) if why.contains("--timeout")), "{result:?}");
}

#[test]
fn costly_steps_reach_the_default_limits() {
    for file in ["tup", "mbig"] {
        sandbox().run(&format!("murphy-check cases/{file}.wcert")).exits(3).says("steps");
    }
}

#[test]
fn the_deepest_sources_fit_the_main_stack() {
    let sandbox = sandbox();
    let nested = format!("{}A.n{}", "max([0, ".repeat(120), "])".repeat(120));
    let calls: String =
        (1..90).map(|n| format!("fn f{n}(x: int) -> int {{ f{}(x) }}\n", n - 1)).collect();
    let model = format!(
        "protocol \"deep\"; fn f0(x: int) -> int {{ x }} {calls}
         node A {{ stable n: int = f89(1); }} invariant P: {nested} == 1;"
    );
    sandbox.write("deep.mph", model);
    let formula = format!("{}up{}", "(¬".repeat(120), ")".repeat(120));
    let frame = "points p\nvalues unit\nstages 1\nquorums {p}\npredicate up/0";
    sandbox.write("deep.md", format!("```muql\n{frame}\naxiom A: up\nproperty P: {formula}\n```"));
    for file in ["deep.mph", "deep.md"] {
        sandbox.run(&format!("murphy check {file} --jobs 1")).exits(0);
    }
    for kilobytes in [8192, 256] {
        sandbox.shell(&format!("ulimit -s {kilobytes}; murphy-check murphy-out --jobs 1")).exits(0);
    }
}
