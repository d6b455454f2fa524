//! Loops, stops and traps in the notation of timelines.

use serde_json::{Value, json};

use crate::support::{Ended, Sandbox};

const SILENT: &str = "corpus/progress/silent_server.mph --set FIXED=false";
const WAY_IN: &str = "fire Retry\ndeliver Request\ndrop Reply\n";

#[track_caller]
fn replay(model: &str, timeline: &str, code: i32) -> Ended {
    let sandbox = Sandbox::new();
    sandbox.write("t.txt", timeline);
    sandbox.run(&format!("murphy replay {model} t.txt")).exits(code)
}

#[test]
fn a_written_loop_or_trap_gets_a_certificate() {
    for (sequel, property) in
        [("loop\nfire Retry\ndeliver Request\n", "Answered"), ("trap", "Answerable")]
    {
        let sandbox = Sandbox::new();
        // As an editor on Windows may save it.
        sandbox.write("t.txt", format!("\u{feff}{WAY_IN}{sequel}").replace('\n', "\r\n"));
        sandbox
            .run(&format!("murphy replay {SILENT} t.txt"))
            .exits(1)
            .says(&format!("{property} is violated"));
        sandbox.run("murphy-check murphy-out").exits(0).says("stalls");
    }
}

#[test]
fn a_loop_that_cannot_go_on_for_ever_is_refused_with_its_place() {
    let refused = |sequel: &str| replay(SILENT, &format!("{WAY_IN}{sequel}"), 2);
    refused("loop\nfire Retry")
        .says("t.txt:4:1: the loop does not return")
        .says("copies in flight of Request from Client to Server: 0 -> 1");
    refused("loop:\n  fire Retry\n  drop Request").says("t.txt:6:3: event 5").says("is a fault");
    refused("stop").says("t.txt:4:1: the timeline cannot stop here").says("fire Retry at Client");
    refused("fire Retry\nloop\nfire Retry\ndeliver #2\nloop")
        .says("t.txt:8:1: a timeline has only one");
    refused("stop\nfire Retry").says("t.txt:5:1: no event can follow `stop`");
    refused("loop\ndeliver Reply").says("t.txt:5:1: event 4, `deliver Reply`, is not enabled");
    replay(&format!("{SILENT} --property Answerable"), "loop", 2)
        .says("end the timeline with `trap`");
    replay(&format!("{SILENT} --bound timers=9"), "loop", 2).says("--bound timers=unlimited");

    replay("corpus/progress/spin_lock.mph", "loop\nact Take(0)\nact Release", 2)
        .says("t.txt:1:1: the loop is not fair")
        .says("act Take(1) at Memory, which is enabled at the start");
}

#[test]
fn a_loop_is_judged_for_each_property_by_its_own_fairness() {
    let model = "corpus/progress/split_vote.mph";
    let split = "loop\nfire Election at 0\nfire Election at 1\ndeliver Ask to 0\ndeliver Ask to 1\n\
        deliver Answer to 0\ndeliver Answer to 1";
    assert!(!replay(model, split, 1).says("Always is violated").stdout.contains("WhenTimely"));
    replay(&format!("{model} --property WhenTimely"), split, 2)
        .says("t.txt:3:1: event 2 fires a timer");
}

#[test]
fn a_timeline_that_owes_nothing_violates_nothing() {
    replay(SILENT, "fire Retry\ndeliver Request\ndeliver Reply\nstop", 0).says("that is fair");
    replay(SILENT, "fire Retry\ntrap", 0).says("It is no trap");
    replay(SILENT, WAY_IN, 0).says("NO VIOLATION");
}

#[test]
fn every_form_of_a_report_replays_as_each_of_its_violations() {
    let sandbox = Sandbox::new();
    // It chooses as it starts, and its `settled` gets a warning that has a timeline of its own.
    sandbox.write(
        "m.mph",
        "protocol \"p\";
         node N {
             stable n: 0..4 = 0;
             on start { n = choose(0..2); }
             fair action Up when n == 1 { n = 2; }
             fair action Spin when n >= 2 { n = 5 - n; }
         }
         settled Low: N.n == 0;
         eventually Loops: N.n == 1 ~> N.n == 0;
         eventually Stops: N.n > 0;
         possible Traps: N.n == 2 ~> N.n == 0;
         possible Fails: [true, true, true][N.n];",
    );
    let text: String =
        sandbox.run("murphy check m.mph --json r.json").exits(1).says("WARNING").stdout;
    sandbox.write("r.txt", text);
    let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    let package: &str = report["package"].as_str().unwrap();
    sandbox.write(
        "p.txt",
        sandbox.run(&format!("murphy replay {package} --json p.json")).exits(1).stdout,
    );

    let shape =
        |it: &Value| json!([it["instance"], it["ending"], it["loop"], it["start"], it["timeline"]]);
    for item in report["progress"].as_array().unwrap() {
        let name: &str = item["property"].as_str().unwrap();
        for file in ["r.txt", "r.json", "p.txt", "p.json", package] {
            let ran =
                sandbox.run(&format!("murphy replay m.mph {file} --property {name} --json -"));
            assert_eq!(shape(&ran.exits(1).json()), shape(item), "{file}");
        }
    }
    sandbox.run("murphy replay m.mph r.txt").exits(1).says("Loops is violated");
}
