//! What `check` tells of a search that has not ended, or that a limit has stopped.

use std::io::{BufRead as _, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::support::Sandbox;

/// Sampling finds the violation at once, and there are too many shorter timelines to rule out.
const DEEP_BUG: &str = r#"protocol "deep bug";
message Note(n: int);
node Counter[2] {
    stable count: int = 0;
    stable notes: Seq<int> = [];
    action tick { count += 1; send Note(count) to others; }
    on Note(n) { notes.push(n); }
}
invariant Few: all(c.notes.len() < 30 for c in Counter);
"#;

#[test]
fn a_counterexample_is_certified_and_shown_before_it_is_minimal() {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", DEEP_BUG);
    let mut command = sandbox.command("murphy check m.mph --json - --timeout 120");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let news: Vec<String> = lines.by_ref().take_while(|it| !it.starts_with("Going on")).collect();
    let certificate = news.last().and_then(|line| line.strip_prefix("Its certificate is "));
    let checked =
        certificate.map(|it| sandbox.run(&format!("murphy-check {it} --expect counterexample")));
    // SAFETY: the child has not been reaped, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
    let output = child.wait_with_output().unwrap();

    assert!(news[0].starts_with("Found a verified counterexample of "), "{news:?}");
    assert!(
        news[0].ends_with("which violates Few:") && news[1].contains("1. act tick"),
        "{news:?}"
    );
    checked.expect("the news names the certificate").exits(0);
    assert_eq!(output.status.code(), Some(1));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["verdict"], &report["minimal"]), (&"counterexample".into(), &false.into()));
}

#[test]
fn an_inconclusive_run_says_how_far_it_got_and_its_advice_can_be_followed() {
    let sandbox = Sandbox::new();
    let line = "murphy check corpus/raft_replication.mph --set TERMS=3 --limit items=20000";
    let text: String = sandbox.run(&format!("{line} --json report.json")).exits(3).stdout;
    let report: Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();

    let effort: &Value = &report["effort"];
    assert!(effort["states"].as_u64() > Some(100), "{effort}");
    assert!(effort["states_per_second"].as_u64() > Some(0), "{effort}");
    let furthest: &str = effort["furthest"].as_str().unwrap();
    assert!(effort["engines"].as_array().unwrap().iter().any(|it| it["engine"] == furthest));
    assert!(text.contains(&format!("got furthest is {furthest}.")), "{text}");
    assert!(text.contains(" a second."), "{text}");

    assert!(text.contains("`--set TERMS=2`") && text.contains("`--limit items=N`"), "{text}");
    assert!(!text.contains("SERVERS=") && !text.contains("--timeout"), "{text}");
    let depth: &Value = &report["proved_depth"];
    assert!(text.contains(&format!("`--bound events={depth}`")), "{text}");
}

#[test]
fn advice_keeps_a_majority_and_a_finished_run_has_no_progress() {
    let sandbox = Sandbox::new();
    let five = "murphy check corpus/raft_replication.mph --set SERVERS=5 \
        --bound messages=unlimited --limit items=20000";
    sandbox.run(five).exits(3).says("`--set SERVERS=3`");
    let finished = sandbox.run("murphy check corpus/counter.mph --json -").exits(1).json();
    assert_eq!(finished.get("effort"), Some(&Value::Null));
}
