//! `on crash`.

use super::{assert_refused, with_model};

const DETECTOR: &str = "
message Down(last: int);
node Worker {
    volatile job: int = 0;
    action Work when job == 0 { job = 2; crashpoint; job = 1; }
    on crash { send Down(job) to Detector; emit Down(job); }
}
reliable node Detector {
    stable heard: Option<int> = None;
    on Down(last) { heard = Some(last); }
}
bounds { crashes: 1 }
";

#[test]
fn it_sees_the_volatile_fields_at_a_crashpoint_too() {
    let sandbox = with_model(&format!(
        "{DETECTOR}
         invariant Accurate: Detector.heard != None ==> !Worker.up && Worker.job == 0;
         reachable Between: Detector.heard == Some(1);
         reachable Midway: Detector.heard == Some(2);"
    ));
    let report = sandbox.run("murphy check m.mph").exits(0);
    report.says("Between is reached in 3 events").says("Midway is reached in 2 events");
    sandbox.run("murphy check m.mph --bound crashes=0").exits(1).says("can never run");
}

#[test]
fn its_failure_needs_a_crash_to_be_left() {
    let source: String = DETECTOR.replace("on crash {", "on crash { assert job != 2 || !again;");
    let members = "stable again: bool = false; on restart { again = true; } volatile";
    let sandbox = with_model(&source.replace("volatile", members));
    for engine in ["portfolio", "bfs", "layers", "list", "cover"] {
        let check = format!("murphy check m.mph --engine {engine} --bound restarts=1");
        sandbox.run(&check).exits(0);
        sandbox.run(&format!("{check} --bound crashes=2")).exits(1).says("Faults used: 2 crashes");
    }
    sandbox.write("t.txt", "crash Worker\nrestart Worker\nact Work crashing");
    sandbox.run("murphy replay m.mph t.txt --bound restarts=1").exits(2).says("no crash is left");
}

#[test]
fn a_crash_that_it_prevents_gets_a_warning() {
    let watched =
        with_model(&format!("{DETECTOR} monitor Watch {{ on Down(n) {{ assume n == 0; }} }}"));
    let report = watched.run("murphy check m.mph").exits(0);
    report.says("Worker cannot crash, since a monitor's `assume n == 0`").says("1. act Work");
    let capped = with_model(&format!("{DETECTOR} invariant Up: Worker.up;"));
    let report = capped.run("murphy check m.mph --bound messages=0").exits(0);
    report.says("Worker cannot crash, since what its `on crash` sends would pass the cap");
}

#[test]
fn it_only_sends_and_emits() {
    for (statement, by_loader) in [
        ("x = 1;", "may not change a field"),
        ("arm T;", "may not arm or cancel"),
        ("cancel T;", "may not arm or cancel"),
        ("assume true;", "may not assume"),
        ("crashpoint;", "may not have a crashpoint"),
        ("send M to choose([self]);", "may not choose"),
    ] {
        assert_refused(&format!("on crash {{ {statement} }}"), "`on crash` cannot", by_loader);
    }
    assert_refused("fn f() { arm T; } on crash { f(); }", "`on crash` cannot", "may not arm");
    assert_refused("on crash when true {}", "has no guard", "has no guard");
}
