//! Each command and each form of report shows the warnings.

use serde_json::{Value, json};

use super::source;
use crate::support::Sandbox;

const LIVELOCK: &str = "12:11: after a timeline of 2 events, no settled state can be reached";
const EVENTS: [&str; 2] =
    ["deliver #0 Request from Client to Server", "drop #1 Reply from Server to Client"];

fn sandbox_with(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", source(name));
    sandbox
}

/// Runs a command that also writes JSON and a page, and finds the livelock in all three.
fn assert_shows_livelock(sandbox: &Sandbox, command: &str, file: &str) -> Value {
    let sentence = format!("{file}:{LIVELOCK}");
    (sandbox.run(&format!("{command} --json r.json --html r.html")).exits(0))
        .says(&format!("\nWARNING: {sentence}"))
        .says(&format!(".\n  1. {}\n  2. {}\n", EVENTS[0], EVENTS[1]));
    let page: String = sandbox.read("r.html");
    assert!(page.contains(&sentence) && page.contains(EVENTS[1]), "{page}");
    let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert!(report["warnings"][0].as_str().unwrap().starts_with(&sentence), "{report}");
    assert_eq!(report["warning_timelines"], json!([EVENTS]));
    report
}

#[test]
fn check_replay_and_report_show_the_same_warning() {
    let sandbox = sandbox_with("livelock");
    let report: Value = assert_shows_livelock(&sandbox, "murphy check m.mph", "m.mph");
    let alone: Value = assert_shows_livelock(&sandbox, "murphy check m.mph --jobs 1", "m.mph");
    assert_eq!(alone["warnings"], report["warnings"]);

    let package: &str = report["package"].as_str().unwrap();
    assert_shows_livelock(&sandbox, &format!("murphy replay {package}"), "source");
    sandbox.run(&format!("murphy report {package}")).exits(0).says(LIVELOCK);
    assert!(
        sandbox
            .run(&format!("murphy report {package} --html -"))
            .exits(0)
            .stdout
            .contains(LIVELOCK)
    );

    sandbox.write("t.txt", EVENTS.join("\n"));
    assert_shows_livelock(&sandbox, "murphy replay m.mph t.txt", "m.mph");
}

#[test]
fn a_timeline_that_has_passed_the_danger_gets_no_warning() {
    let sandbox = sandbox_with("livelock");
    sandbox.write("t.txt", "deliver Request\ndeliver Reply\n");
    let report: Value = sandbox.run("murphy replay m.mph t.txt --json -").exits(0).json();
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn a_package_shows_that_nothing_settles_and_why() {
    let sandbox = sandbox_with("ring_depth");
    let report: Value = sandbox.run("murphy check m.mph --json -").exits(1).json();
    let command = format!("murphy replay {}", report["package"].as_str().unwrap());
    sandbox.run(&command).exits(1).says("no settled state was found").says("events=100 cut");
}

#[test]
fn a_package_shows_the_static_warnings_of_its_source() {
    let sandbox = Sandbox::new();
    let model = r#"protocol "p"; node N { stable n: int = 0; on start { n == 1; } }"#;
    sandbox.write("m.mph", model);
    let report: Value = sandbox.run("murphy check m.mph --json - --html r.html").exits(0).json();
    let warning: &str = "warning: this comparison has no effect";
    assert!(sandbox.read("r.html").contains(warning));
    let command = format!("murphy replay {} --json -", report["package"].as_str().unwrap());
    let replayed: Value = sandbox.run(&command).exits(0).says(warning).json();
    assert!(replayed["warnings"][0].as_str().unwrap().contains(warning), "{replayed}");
}

#[test]
fn test_shows_warnings_and_counts_models_with_no_expectation() {
    let sandbox = Sandbox::new();
    let expectations = "// expect: safe\n// expect with bound drops=0: safe\n";
    sandbox.write("models/a.mph", source("livelock") + expectations);
    sandbox.write("models/b.mph", source("livelock"));
    sandbox.write("models/c.mph", source("ring_depth"));
    (sandbox.run("murphy test models --json=r.json").exits(0))
        .says(&format!("met: expect: safe\n    WARNING: models/a.mph:{LIVELOCK}"))
        .says("\n2 met; 2 models with no expectation\n");
    let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert_eq!(report["results"][0]["warning_timelines"], json!([EVENTS]));
    assert_eq!(report["results"][1]["warnings"], json!([]));
    assert_eq!(report["no_expectation"], json!(["models/b.mph", "models/c.mph"]));
}

#[test]
fn both_programs_name_the_bounds_that_still_bind() {
    let sandbox = sandbox_with("crash_no_restart");
    let ended = sandbox.run("murphy check m.mph --out found --json r.json").exits(0);
    ended.says(".\n  These bounds still bind: restarts=0, drops=0, duplicates=0, time=0.\n");
    let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    let binding = json!({ "restarts": 0, "drops": 0, "duplicates": 0, "time": 0 });
    assert_eq!(report["still_binding"], binding);
    (sandbox.run("murphy-check found").exits(0))
        .says("  still binding: restarts=0, drops=0, duplicates=0, time=0\n");
}
