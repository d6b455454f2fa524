//! `ensure`.

use super::{assert_refused, with_model};

const TERMS: &str = "
node A {
    volatile term: 0..3 = 0;
    action Bump when term < 2 { term += 1; }
    ensure Grows: term >= old(term);
    ensure GrowsWhileUp: self.up ==> term >= old(term);
}
bounds { crashes: 1, restarts: 1 }
// expect: a counterexample of 2 events violating Grows
// expect with property GrowsWhileUp: safe
// expect with bound crashes=0: safe
// expect: 7 states";

#[test]
fn it_is_violated_under_its_own_name_by_a_crash_too() {
    let sandbox = with_model(TERMS);
    sandbox.run("murphy test m.mph").exits(0);
    sandbox.run("murphy list m.mph").exits(0).says("ensure Grows  (in A)");
    let report = sandbox.run("murphy check m.mph --json -").exits(1).json();
    assert_eq!(report["violated"], serde_json::json!(["Grows"]));
    let values = &report["explanations"][0]["values"];
    for (position, (expression, value)) in
        [("old(A.term)", "1"), ("A.term", "0")].iter().enumerate()
    {
        assert_eq!(values[position + 2]["expression"], *expression, "{values}");
        assert_eq!(values[position + 2]["value"], *value, "{values}");
    }
    assert_eq!(report["timeline"][1]["changes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_proof_that_leaves_one_out_is_not_complete() {
    let sandbox = with_model(TERMS);
    sandbox
        .run("murphy check m.mph --property GrowsWhileUp --out part")
        .exits(0)
        .says("Left out:   Grows");
    sandbox.run("murphy-check part --model m.mph --complete").exits(1);
    let sandbox = with_model(&TERMS.replace("volatile", "stable"));
    sandbox.run("murphy check m.mph --out whole").exits(0);
    sandbox.run("murphy-check whole --model m.mph --complete").exits(0).says("Grows");
}

#[test]
fn a_step_that_changes_nothing_can_violate_it() {
    let sandbox = with_model(
        "message M;
         node A {
             stable x: int = 0;
             on start { send M to self; }
             on M {}
             ensure Moves: x != old(x);
         }",
    );
    for engine in ["bfs", "layers", "saturation", "unrolled", "cover", "list"] {
        sandbox
            .run(&format!("murphy check m.mph --engine {engine}"))
            .exits(1)
            .says("Violated: Moves");
    }
}

#[test]
fn a_condition_that_fails_is_violated() {
    let sandbox = with_model(
        "node A {
             stable log: Seq<int> = [];
             fn head() -> int { log[0] }
             action Add when log.is_empty() { log.push(1); }
             ensure Keeps: head() == old(head());
         }",
    );
    sandbox.run("murphy check m.mph").exits(1).says("Violated: Keeps, since its evaluation fails");
    sandbox.run("murphy check m.mph --property NoFailure").exits(0);
}

/// The action writes `x` without reading it, so only `old` tells its states apart in the chart's memo.
#[test]
fn an_old_value_counts_as_read_after_it_is_overwritten() {
    let sandbox = with_model(
        "node A {
             stable x: 0..3 = 0;
             action Set(v in 0..3) { x = v; }
             ensure Gentle: x >= old(x) - 1;
         }
         // expect: a counterexample of 2 events violating Gentle",
    );
    sandbox.run("murphy test m.mph").exits(0);
}

#[test]
fn it_only_reads_its_own_node() {
    assert_refused("ensure E: { x = 1; true };", "an `ensure` cannot", "may not change a field");
    assert_refused("ensure E: choose([true]);", "an `ensure` cannot", "may not choose");
    assert_refused("ensure E: A.x == 0;", "an `ensure` cannot", "may not read another node");
    assert_refused("ensure E: old(x, x) == 0;", "takes 1 argument", "takes 1 values");
    assert_refused("on M { x = old(x); }", "only in an `ensure`", "no function `old`");
    assert_refused("ensure E: true; ensure E: true;", "duplicate property", "declared twice");
    assert_refused("ensure NoFailure: true;", "no property may be named", "is built in");
}
