//! How `check` stops early, and how it resumes.

use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use murphy::certify::{self, Draft, Journal};
use murphy_formats::codec;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::Answer;
use murphy_formats::timeline::Event;
use serde_json::Value;

use super::check;
use crate::support::Sandbox;

/// No search of this ends.
const ENDLESS: &str = r#"protocol "endless";
message Note(n: int);
node Counter[2] {
    stable count: int = 0;
    stable notes: Seq<int> = [];
    action tick { count += 1; send Note(count) to others; }
    on Note(n) { notes.push(n); }
}
invariant Behind: all(all(n <= a.count + b.count for n in a.notes) for a in Counter for b in Counter if a != b);
"#;

fn files(sandbox: &Sandbox, endings: &[&str]) -> Vec<PathBuf> {
    let all = std::fs::read_dir(sandbox.path("murphy-out"))
        .into_iter()
        .flatten()
        .map(|file| file.unwrap().path());
    all.filter(|path| endings.iter().any(|ending| path.to_str().unwrap().ends_with(ending)))
        .collect()
}

fn spawn(sandbox: &Sandbox, line: &str) -> Child {
    sandbox.command(line).stdout(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
fn assert_inconclusive(report: &Value, reason: &str) {
    assert_eq!(report["verdict"], "inconclusive");
    assert!(report["reason"].as_str().unwrap().contains(reason), "{report}");
    assert!(report["proved_depth"].as_u64().unwrap() > 0, "{report}");
    assert!(report["certificates"][0].as_str().unwrap().contains("no-shorter-timeline-"));
}

#[test]
fn a_time_out_is_inconclusive_and_says_what_grew() {
    // A busy machine may need longer to prove its first depth.
    let mut runs =
        [2, 8, 32].into_iter().map(|seconds| check(ENDLESS, &format!("--timeout {seconds}"), 3));
    let proved_a_depth = runs.find(|(_, report)| report["proved_depth"].as_u64() > Some(0));
    let (text, report) = proved_a_depth.expect("some depth is proved within half a minute");
    assert_inconclusive(&report, "time limit");
    let depth = format!("within {} events", report["proved_depth"]);
    for part in [
        "RESULT: INCONCLUSIVE",
        &depth,
        "time limit",
        "Counter.notes (",
        "Note (",
        "--bound events=",
    ] {
        assert!(text.contains(part), "{text}");
    }
    assert!(!text.to_lowercase().contains("safe"));
}

#[test]
fn a_memory_limit_is_inconclusive() {
    assert_inconclusive(&check(ENDLESS, "--memory 30M", 3).1, "memory");
}

#[test]
fn an_interrupt_is_inconclusive_and_the_same_command_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", ENDLESS);
    let mut child = spawn(&sandbox, "murphy check m.mph --json -");
    while files(&sandbox, &[".journal"]).is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    // SAFETY: the child has not been reaped, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    let first: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_inconclusive(&first, "interrupted");

    let second = sandbox.run("murphy check m.mph --timeout 0.01 --json -").exits(3).json();
    assert_eq!(second["resumed"]["proved_depth"], first["proved_depth"]);
    assert!(second["proved_depth"].as_u64() >= first["proved_depth"].as_u64());
}

#[test]
fn killing_a_run_leaves_no_partial_file_and_changes_no_verdict() {
    let line = "murphy check corpus/ledger.mph --set ATOMIC_APPLY=false --set TRANSFERS=2 --property AtMostOnce --json -";
    let whole = Sandbox::new().run(line).exits(1).json();
    let sandbox = Sandbox::new();
    // Each run is killed a little later: when the folder has been seen to change so many times.
    for changes in 1..=5 {
        let mut seen = files(&sandbox, &[""]);
        let mut child = spawn(&sandbox, line);
        for _ in 0..changes {
            while files(&sandbox, &[""]) == seen && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(1));
            }
            seen = files(&sandbox, &[""]);
        }
        child.kill().unwrap();
        child.wait().unwrap();
        for file in files(&sandbox, &[".wcert", ".wpk"]) {
            certify::read(&file).unwrap();
        }
    }
    let resumed = sandbox.run(line).exits(1).json();
    for key in ["claim", "verdict", "length", "minimal", "violated"] {
        assert_eq!(resumed[key], whole[key]);
    }
    sandbox.run("murphy-check murphy-out --expect counterexample").exits(0);
}

#[test]
fn a_journal_is_used_only_for_what_verifies_and_not_on_a_retry() {
    let sandbox = Sandbox::new();
    let certificates = |options: &str, code: i32| -> Vec<Draft> {
        let report = sandbox
            .run(&format!("murphy check corpus/counter.mph {options} --out first --json -"))
            .exits(code)
            .json();
        let paths = report["certificates"].as_array().unwrap().iter();
        paths
            .flat_map(|path| certify::read(&sandbox.path(path.as_str().unwrap())).unwrap())
            .collect()
    };
    let ([found, bound], foreign) = (
        <[Draft; 2]>::try_from(certificates("", 1)).unwrap(),
        certificates("--set ATOMIC=true", 0).remove(0),
    );
    let run_with = |record: &Draft, options: &str| {
        let mut journal = Journal::fresh(&sandbox.path("murphy-out"), found.question.id());
        journal.append(&record.to_bytes()).unwrap();
        let job = journal.job().to_owned();
        drop(journal);
        let ended = sandbox.run(&format!("murphy check corpus/counter.mph {options}")).exits(1);
        let ended = ended.says("VERIFIED MINIMAL COUNTEREXAMPLE").says("Timeline: 4 steps");
        std::fs::remove_dir_all(sandbox.path("murphy-out")).unwrap();
        ended.stdout.contains(&format!("Resumed job {job}"))
    };
    assert!(run_with(&bound, "") && run_with(&found, ""));
    assert!(!run_with(&bound, "--retry"));

    let one_step = vec![(SectionKind::Timeline, codec::encode(&vec![Event::Step { strand: 0 }]))];
    let forgeries = [
        Draft { answer: Answer::Safe, ..bound.clone() },
        Draft { answer: Answer::Counterexample(1), sections: one_step, ..found.clone() },
        Draft { question: found.question.clone(), ..foreign.clone() },
        foreign,
    ];
    assert!(forgeries.iter().all(|record| !run_with(record, "")));
}
