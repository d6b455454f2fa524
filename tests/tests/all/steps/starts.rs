//! `choose` in `on start`.

use murphy::model::{self, Count, Model, Options};
use serde_json::json;

use super::with_model;
use crate::support::repository;

/// Only the initial state in which both have chosen 2 leads to a violation.
const DICE: &str = "
node Die[2] {
    stable face: 0..4 = 0;
    on start { face = choose(0..3); }
    action Turn when face == 2 && self.index == 1 { face = 3; }
}
invariant Low: Die[0].face + Die[1].face < 5;";

#[test]
fn dijkstras_ring_has_the_states_that_tlc_counts() {
    let model = Model::new(&std::fs::read_to_string(repository("corpus/ewd840.mph")).unwrap());
    assert_eq!(model::count(&model, &Options::default()).unwrap(), Count::States(302_u32.into()));
}

#[test]
fn every_view_shows_the_choices_and_none_counts_them() {
    let sandbox = with_model(DICE);
    let views = "--json r.json --html r.html --mermaid r.mmd --itf r.itf --out out";
    let report = sandbox.run(&format!("murphy check m.mph --bound events=1 {views}")).exits(1);
    let report = report.says("MINIMAL").says("Timeline: 1 event").says("Die[1].face: 0 -> 2");
    sandbox.write("r.txt", &report.stdout);
    for view in ["r.txt", "r.json", "r.html", "r.mmd", "r.itf"] {
        assert!(sandbox.read(view).contains("start choosing [2, 2]"), "{view}");
    }
    let json: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert_eq!((&json["length"], &json["start"]["choices"]), (&json!(1), &json!([2, 2])));
    for timeline in ["r.txt", "r.json", json["package"].as_str().unwrap()] {
        sandbox.run(&format!("murphy replay m.mph {timeline}")).exits(1).says("Violated: Low");
    }
    let report = model::check(&Model::new(&sandbox.read("m.mph")), &Options::default()).unwrap();
    let timeline = report.counterexample().unwrap();
    assert_eq!(timeline.to_string(), "start choosing [2, 2]\n1. act Turn at Die[1]\n");
}

#[test]
fn an_expectation_does_not_count_the_choices() {
    let expecting = |length: u32| {
        with_model(&format!("{DICE}\n// expect: a counterexample of {length} events"))
    };
    let sandbox = expecting(1);
    sandbox.run("murphy test m.mph --out out").exits(0);
    sandbox.run("murphy gate m.mph out").exits(0);
    expecting(2).run("murphy test m.mph").exits(1).says("found a counterexample of 1 event");
}

#[test]
fn a_written_timeline_needs_exactly_the_choices_that_are_met() {
    let sandbox = with_model(DICE);
    for (text, error) in [
        ("act Turn", "must begin with a line such as `start choosing [0, 0]`"),
        ("", "must begin with a line"),
        ("start choosing [2]", "meets 2 choices, not 1"),
        ("start choosing [2, 2, 0]", "meets 2 choices, not 3"),
        ("start choosing [0, 3]", "choice 2 is 3, and must be below 3"),
        ("start choosing [0, 2]\nstart choosing [0, 2]", "only before the first event"),
    ] {
        sandbox.write("t.txt", text);
        sandbox.run("murphy replay m.mph t.txt").exits(2).says(error);
    }
}

#[test]
fn a_prefix_fixes_the_choices() {
    let sandbox = with_model(DICE);
    sandbox.write("low.txt", "start choosing [1, 2]");
    sandbox
        .run("murphy check m.mph --after low.txt --out low")
        .exits(0)
        .says("from the given start");
    sandbox.run("murphy-check low --model m.mph").exits(1);
    sandbox.write("high.txt", "start choosing [2, 2]");
    sandbox.run("murphy check m.mph --after high.txt").exits(1).says("MINIMAL");
}

#[test]
fn a_start_that_fails_or_violates_is_a_counterexample_of_no_events() {
    let failing = with_model(&DICE.replace("choose(0..3)", "choose([0, 7])"));
    let violating = with_model(&DICE.replace("< 5", "< 4"));
    for command in ["check", "sample", "sample --target amplitude"] {
        for (sandbox, name) in [(&failing, "NoFailure"), (&violating, "Low")] {
            let report = sandbox.run(&format!("murphy {command} m.mph --json -")).exits(1).json();
            assert_eq!((&report["length"], &report["violated"]), (&json!(0), &json!([name])));
        }
    }
    failing.run("murphy count m.mph").exits(0).says("1 ");
}

#[test]
fn a_model_without_an_initial_state_is_an_error() {
    for nothing in ["choose(0..0)", "choose(0..choose([0, 0]))"] {
        let sandbox = with_model(&DICE.replace("choose(0..3)", nothing));
        for command in ["check", "count", "sample"] {
            sandbox.run(&format!("murphy {command} m.mph")).exits(2).says("no initial state");
        }
    }
}

#[test]
fn a_monitor_may_rule_initial_states_out() {
    let sandbox = with_model(&format!(
        "{}
         message Face(n: int);
         monitor Sum {{ ghost all: int = 0; on Face(n) {{ all += n; assume all < 4; }} }}
         // expect: safe
         // expect: 10 states",
        DICE.replace("choose(0..3);", "choose(0..3); emit Face(face);")
    ));
    sandbox.run("murphy test m.mph").exits(0);
}

#[test]
fn too_many_initial_states_are_refused_and_still_walked() {
    let sandbox = with_model(&DICE.replace("Die[2]", "Die[40]"));
    sandbox.run("murphy count m.mph").exits(3).says("ways to start");
    sandbox.run("murphy sample m.mph").exits(1).says("Violated: Low");
    sandbox.run("murphy check m.mph").exits(1).says("ways to start").says("Violated: Low");
}
