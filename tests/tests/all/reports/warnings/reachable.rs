//! The warning on a `reachable` whose evaluation fails.

use murphy::model::{Model, Warning};

use super::{assert_no_warning, assert_says, only_warning};
use crate::support::{Sandbox, repository};

/// The division fails once `n` is 2, and is never 7.
fn counter(most: u32, property: &str) -> Model {
    Model::new(&format!(
        r#"protocol "p";
        node N {{ stable n: int = 0; action add when n < {most} {{ n += 1; }} }}
        reachable R: {property};"#
    ))
}

#[test]
fn an_earlier_case_that_fails_is_named_by_check_and_by_report() {
    let sandbox = Sandbox::new();
    let case = repository("tests/cases/files/reach_earlier_fails.mph");
    sandbox.write("m.mph", std::fs::read(case).unwrap());
    let sentence = ":1:76: in the initial state, the evaluation of the `reachable` R fails at \
                    `1 / a.x`: division by zero.";
    let ended = sandbox.run("murphy check m.mph --out found").exits(1);
    ended.says("RESULT: UNREACHABLE").says(&format!("WARNING: m.mph{sentence}"));
    sandbox.run("murphy pack found --output all.wpk").exits(0);
    sandbox.run("murphy report all.wpk").exits(0).says(sentence);
}

#[test]
fn the_warning_has_a_timeline_to_the_failure() {
    let warning: Warning = only_warning(&counter(3, "6 / (2 - N.n) == 7"));
    assert!(matches!(warning, Warning::ReachableFails(_)));
    assert_says(&warning, "after a timeline of 2 events, the evaluation");
    assert_eq!(warning.timeline().unwrap().to_string(), "1. act add at N\n2. act add at N\n");
}

#[test]
fn strands_and_monitors_are_looked_at_too() {
    let strands = r#"strands "s"; shared n: int = 0; strand W[2] { step add { n += 1; } }
        reachable R: 6 / (2 - n) == 7;"#;
    assert_says(&only_warning(&Model::new(strands)), "after a timeline of 2 steps,");
    let watched = r#"protocol "p"; message Seen;
        node N { stable done: bool = false; action go when !done { done = true; emit Seen; } }
        monitor M { ghost left: int = 1; on Seen { left = 0; } }
        reachable R: 6 / M.left == 7;"#;
    assert_says(&only_warning(&Model::new(watched)), "after a timeline of 1 event,");
}

#[test]
fn there_is_no_warning_unless_a_failure_may_be_to_blame() {
    assert_no_warning(&counter(1, "6 / (2 - N.n) == 7"));
    assert_no_warning(&counter(3, "N.n != 2 && 6 / (2 - N.n) == 7"));
    assert_no_warning(&counter(3, "6 / (2 - N.n) == -6"));
    assert_no_warning(counter(3, "6 / (2 - N.n) == 7").bound("events", 1));
}

#[test]
fn the_timeline_begins_at_the_start_that_leads_to_the_failure() {
    for (starts, length, timeline) in [
        ("[5, 1, 6]", "after a timeline of 1 event,", "start choosing [1]\n1. act add at N\n"),
        ("[5, 6, 2]", "initial state", "start choosing [2]\n"),
    ] {
        let warning: Warning = only_warning(&Model::new(&format!(
            r#"protocol "p";
            node N {{
                stable n: int = 0;
                on start {{ n = choose({starts}); }}
                action add when n < 7 {{ n += 1; }}
            }}
            reachable R: 6 / (2 - N.n) == 7;"#
        )));
        assert_says(&warning, length);
        assert_eq!(warning.timeline().unwrap().to_string(), timeline);
    }
}
