//! What is said beside a verdict that is worth less than it seems.

use murphy::certify::Draft;
use murphy::model::Model;
use murphy_formats::manifest::Question;
use murphy_formats::timeline::Event;
use serde_json::Value;

use super::{decide, draft_of};
use crate::support::Sandbox;

const STOPS: &str = "at time=2, so timers due later never fire";

const GLITCHES: &str = "protocol \"p\"; message Fix;
    node N {
        stable ok: bool = true;
        on start { arm G after 1; }
        timer G { ok = false; send Fix to self; arm G after 1; }
        on Fix { ok = true; }
    }
    stabilizes Ok: N.ok;
    bounds { time: 2, messages: 1 }";

fn fact(draft: &Draft, label: &str) -> Vec<String> {
    murphy_checker::verify(&draft.to_bytes(), &Default::default()).unwrap()[0].fact(label).to_vec()
}

#[test]
fn a_pass_says_that_the_clock_stops() {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", GLITCHES);
    let verdict = "Ok holds on every fair timeline within the bounds.";
    sandbox
        .run("murphy check m.mph")
        .exits(0)
        .says(&format!("{verdict} But the clock stops {STOPS}."));
    sandbox.run("murphy-check murphy-out").exits(0).says(&format!("clock stops: {STOPS}"));
    let report: Value = sandbox.run("murphy check m.mph --json -").exits(0).json();
    assert_eq!(report["progress"][0]["clock_stops"], STOPS);

    let says = |source: &str| fact(&draft_of(&decide(&Model::new(source), "Ok")), "clock_stops");
    let never_ticks: String = GLITCHES.replace("time: 2", "time: 0");
    assert_eq!(says(&never_ticks), ["at time=0, so timers due later never fire"]);
    assert!(says(&GLITCHES.replace(" after 1", "")).is_empty());
}

#[test]
fn a_loop_says_whether_a_timer_is_due_after_the_clock_stops() {
    let source = "protocol \"p\"; message Request;
        node Client { on start { send Request to Server; } }
        node Server {
            stable done: bool = false;
            on Request { arm Reply after 1; }
            timer Reply { done = true; }
        }
        eventually Done: Server.done;
        bounds { time: 2 }";
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", source);
    sandbox.run("murphy check m.mph").exits(1).says(&format!("{STOPS}, and one is armed here."));
    sandbox.run("murphy-check murphy-out").exits(0).says("late timers: node 1");

    let on_time: String = source.replace("after 1", "after 0").replace("done = true;", "");
    let stall: Draft = draft_of(&decide(&Model::new(&on_time), "Done"));
    assert_eq!(fact(&stall, "clock_stops"), [STOPS]);
    assert!(fact(&stall, "late_timers").is_empty());
}

#[test]
fn a_trigger_within_the_prefix_does_not_count_for_a_possible() {
    for (kind, never_triggered) in [("possible", &["0"][..]), ("eventually", &[])] {
        let source = format!(
            "protocol \"p\"; node N {{ stable n: 0..2 = 1; action A when n == 0 {{ n = 1; }} }}
             {kind} G: N.n == 0 ~> true;"
        );
        // The same proof serves for a start at 0, after the step to 1.
        let mut proof: Draft = draft_of(&decide(&Model::new(&source), "G"));
        let Question::Model(question) = &mut proof.question else { unreachable!() };
        question.subject.source = source.replace("0..2 = 1", "0..2 = 0");
        question.after = vec![Event::Act { node: 0, offer: 0, choices: Vec::new() }];
        assert_eq!(fact(&proof, "never_triggered"), never_triggered, "{kind}");
    }
}

#[test]
fn a_property_without_instances_is_not_complete() {
    let sandbox = Sandbox::new();
    sandbox
        .write("m.mph", "protocol \"p\"; const K = 0; node N {} eventually P(i in 0..K): i == 0;");
    sandbox.run("murphy check m.mph --out none").exits(0).says("P has no instance");
    sandbox.run("murphy-check none").exits(0).says("vacuous: the property has no instance");
    sandbox
        .run("murphy-check --model m.mph --complete none")
        .exits(1)
        .says("the progress property P has any instance");
    sandbox.run("murphy check m.mph --set K=1 --out one").exits(0);
    sandbox.run("murphy-check --model m.mph --set K=1 --complete one").exits(0);
}
