//! What `check` reports on a model, and how it stops and resumes.

mod support;

use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use murphy::certify::{self, Draft, Journal};
use murphy::model::timeline::phrase::Phrase;
use murphy::walk::{self, Kinds};
use murphy_formats::codec;
use murphy_formats::container::Kind;
use murphy_formats::manifest::Answer;
use murphy_formats::timeline::Event;
use murphy_tests::{brute_force, random_model};

use serde_json::{Value, json};
use support::{Sandbox, repository};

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

fn check(source: &str, options: &str, code: i32) -> (String, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", source);
    let ended =
        sandbox.run(&format!("murphy check m.mph --json report.json {options}")).exits(code);
    (ended.stdout, serde_json::from_str(&sandbox.read("report.json")).unwrap())
}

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

fn values(report: &Value) -> Vec<String> {
    let values = report["explanations"][0]["values"].as_array().unwrap().iter();
    values
        .map(|seen| {
            format!(
                "{} = {}",
                seen["expression"].as_str().unwrap(),
                seen["value"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn the_ledger_is_safe_its_broken_version_is_not_and_both_verify() {
    let sandbox = Sandbox::new();
    let safe = sandbox
        .run("murphy check corpus/ledger.mph")
        .exits(0)
        .says("VERIFIED SAFE WITHIN THE BOUNDS");
    let safe = safe.says("events=64, crashes=2, restarts=2, drops=2, duplicates=2, partitions=1, timers=8, messages=128");
    let safe = safe
        .says("The proof holds at any value of")
        .says("TransferApplied is reached")
        .says("murphy-out/bounded-safe-");
    assert!(!safe.stdout.contains("can never run"));

    let broken = sandbox
        .run("murphy check corpus/ledger.mph --set ATOMIC_APPLY=false --json report.json")
        .exits(1);
    let broken = broken
        .says("VERIFIED MINIMAL COUNTEREXAMPLE")
        .says("Timeline: 7 events")
        .says("ATOMIC_APPLY=false");
    let broken =
        broken.says("1,000,040").says(": 125000 -> 125040").says("Faults used: 1 crash, 1 restart");
    let broken = broken
        .says("crashes at the crashpoint at corpus/ledger.mph:")
        .says("murphy-out/no-shorter-timeline-");
    let report: Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    broken.says(report["claim"].as_str().unwrap()).says(report["package"].as_str().unwrap());
    let summary =
        ["schema", "verdict", "length", "minimal", "violated"].map(|key| report[key].clone());
    assert_eq!(
        json!(summary),
        json!(["murphy-report-v1", "counterexample", 7, true, ["MoneyConserved"]])
    );
    assert_eq!(report["timeline"].as_array().unwrap().len(), 7);
    assert!(values(&report).contains(&"sum(r.balance) = 1000040".into()));

    sandbox.run("murphy-check murphy-out").exits(0).says("safe").says("counterexample");
}

#[test]
fn the_ledger_credits_twice_in_nine_events() {
    let line =
        "murphy check corpus/ledger.mph --set ATOMIC_APPLY=false --property AtMostOnce --json -";
    let report = Sandbox::new().run(line).exits(1).json();
    assert_eq!((&report["length"], &report["minimal"]), (&json!(9), &json!(true)));
    assert_eq!(report["left_out"], json!(["MoneyConserved", "NoOverdraft"]));
    assert!(values(&report).contains(&"n = 2".into()));
    assert!(report["timeline"][8]["changes"].as_array().unwrap().iter().any(|change| {
        change["field"].as_str().unwrap().contains(".credits[") && change["after"] == "2"
    }));
}

#[test]
fn a_package_is_the_same_wherever_it_is_made() {
    let source = std::fs::read(repository("corpus/counter.mph")).unwrap();
    let packages =
        [("a.mph", "--jobs 1"), ("deep/b.mph", "--jobs 2 --out other")].map(|(name, options)| {
            let sandbox = Sandbox::new();
            sandbox.write(name, &source);
            let report =
                sandbox.run(&format!("murphy check {name} {options} --json -")).exits(1).json();
            std::fs::read(sandbox.path(report["package"].as_str().unwrap())).unwrap()
        });
    assert!(packages[0] == packages[1]);
    assert!(String::from_utf8_lossy(&packages[0]).contains("step read at Worker[0]"));
}

#[test]
fn a_cause_stands_next_to_its_effect() {
    let source = r#"protocol "chains";
        message Ask; message Answer;
        node Asker[2] {
            stable asked: bool = false; stable done: bool = false;
            action ask when !asked { asked = true; send Ask to Helper[self.index]; }
            on Answer { done = true; }
        }
        node Helper[2] { on Ask { send Answer to sender; } }
        invariant NotBoth: !all(a.done for a in Asker);"#;
    for engine in ["portfolio", "bfs", "layers"] {
        let (_, report) = check(source, &format!("--engine {engine}"), 1);
        let events = report["timeline"].as_array().unwrap();
        assert_eq!(events.len(), 6);
        assert_eq!(events.iter().filter(|event| event["kind"] == "deliver").count(), 4);
        for pair in events.windows(2).filter(|pair| pair[1]["kind"] == "deliver") {
            assert_eq!(pair[1]["message"], pair[0]["sent"][0]["id"], "{engine}");
        }
        assert!(values(&report).contains(&"[a.done for a in Asker] = [true, true]".into()));
    }
}

#[test]
fn of_equally_short_timelines_the_earliest_is_shown() {
    let source = r#"protocol "requests";
        message Put(n: int);
        reliable node Client { on start { for n in [7, 8, 9] { send Put(n) to Store; } } }
        node Store[3] {
            stable value: int = 0; stable doubled: bool = false;
            on Put(n) { value = n; }
            action double(times in 2..5) when value > 0 { doubled = true; value = value * times; }
        }
        invariant Plain: all(!s.doubled for s in Store);"#;
    for engine in ["portfolio", "bfs", "layers", "unrolled"] {
        let (text, _) = check(source, &format!("--engine {engine}"), 1);
        assert!(text.contains("1. deliver #0 Put(7) from Client to Store[0]"), "{text}");
        assert!(text.contains("2. act double(2) at Store[0]"), "{text}");
    }
}

#[test]
fn an_explanation_follows_functions_and_failures() {
    let model = |property: &str| {
        format!(
            r#"protocol "p";
            node N[2] {{ stable log: Seq<int> = []; action add when log.is_empty() {{ log.push(self.index + 4); }} }}
            fn agree(a: N, b: N) -> bool {{
                let both = !a.log.is_empty() && !b.log.is_empty();
                if both {{ a.log[0] == b.log[0] }} else {{ true }}
            }}
            invariant P: {property};"#
        )
    };
    let seen = values(&check(&model("all(agree(x, y) for x in N for y in N)"), "", 1).1);
    for value in ["x = N[0]", "y = N[1]", "a.log[0] = 4", "b.log[0] = 5"] {
        assert!(seen.contains(&value.into()), "{seen:?}");
    }
    let (text, report) = check(&model("all(n.index == 0 || n.log.first() > 0 for n in N)"), "", 1);
    assert!(text.contains("its evaluation fails at m.mph:7:"), "{text}");
    assert_eq!((&report["length"], &values(&report)[0]), (&json!(0), &"n = N[1]".into()));

    let start = r#"protocol "p"; node N { stable n: 0..3 = 0; on start { n = 2; n += 1; } }"#;
    let (text, report) = check(start, "", 1);
    assert!(text.contains("a step fails at m.mph:1:"), "{text}");
    assert_eq!(
        (&report["violated"], values(&report)),
        (&json!(["NoFailure"]), vec!["N.n = 3".into()])
    );
}

#[test]
fn a_pass_says_what_it_is_worth() {
    let source = std::fs::read_to_string(repository("tests/tests/models/every_event.mph")).unwrap();
    let (text, report) = check(&source, "", 0);
    let expected = [
        "m.mph:20:12: the action `stuck` of Client can never run",
        "the timer `Unused` of Client can never run within these bounds: nothing arms it",
        "`on Never` of Server can never run within these bounds: nothing sends",
        "`on Late` of Server can never run",
        "m.mph:23:9: `assume tries < 2` cut timelines off",
        "the cap messages=2 cut timelines off",
        "partitions=1 cannot matter",
        "restarts=2 cannot matter beyond 1",
    ];
    assert!(text.contains("Advice (unverified):"));
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
    assert_eq!(text.matches("can never run").count(), 4);
    assert_eq!(check(&source, "--jobs 1", 0).1["advice"], report["advice"]);

    let (text, _) = check(&source, "--bound crashes=0 --bound time=1 --bound messages=9", 0);
    let expected = [
        "`on restart` of Server can never run",
        "`Retry` of Client can never run",
        "no node is ever down",
    ];
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
    assert!(!text.contains("cut timelines off"), "{text}");
}

#[test]
fn code_that_is_merely_hard_to_reach_is_not_called_dead() {
    let source = r#"protocol "lock";
        node N {
            stable depth: int = 0;
            action guess(digit in 0..10) when depth < 40 { depth = if digit == depth % 7 { depth + 1 } else { 0 }; }
            action open when depth == 40 { depth = 0; }
            action beyond when depth == 41 { depth = 0; }
        }
        invariant Fine: N.depth <= 40;"#;
    let (text, _) = check(source, "", 0);
    assert!(text.contains("`beyond`") && !text.contains("`open`"), "{text}");
}

#[test]
fn nothing_that_brute_force_runs_is_called_dead() {
    let (sandbox, mut dead) = (Sandbox::new(), 0);
    for seed in 0..60 {
        let source = random_model::protocol(seed);
        sandbox.write("m.mph", &source);
        let model = brute_force::load(&source);
        let mut search = brute_force::BruteForce::new(&model);
        let can_fail = search.shortest_violation(&[]).is_some();
        let ran = sandbox.run("murphy check m.mph --property NoFailure --json -");
        let advice = ran.exits(can_fail.into()).json()["advice"].to_string();
        dead += advice.matches("can never run").count();
        let depths =
            search.states_by_depth().len().min(model.bounds.events.unwrap_or(u64::MAX) as usize);
        for depth in (0..depths).filter(|_| advice.contains("can never run")) {
            for cluster in search.layer(depth) {
                for event in walk::enabled_of(&model, cluster, Kinds::NO_PARTITIONS).unwrap() {
                    let phrase = Phrase::of(&model, cluster, &event).unwrap();
                    let name =
                        phrase.what.as_deref().unwrap_or_default().split('(').next().unwrap();
                    let site = match event {
                        Event::Deliver { .. } => format!("on {name}"),
                        Event::Restart { .. } => "on restart".into(),
                        Event::FireTimer { .. } | Event::Act { .. } => name.into(),
                        _ => continue,
                    };
                    let role =
                        &model.roles[model.nodes[phrase.at.unwrap() as usize].role as usize].name;
                    assert!(
                        !advice.contains(&format!("`{site}` of {role} can")),
                        "seed {seed}: {advice}"
                    );
                }
            }
        }
    }
    assert!(dead > 10, "{dead}");
}

#[test]
fn a_settled_property_with_no_settled_state_is_flagged() {
    let source = r#"protocol "busy"; const BUSY = true;
        node N { action spin when BUSY {} }
        settled Vacuous: !BUSY;"#;
    let (text, report) = check(source, "", 0);
    assert!(text.contains("WARNING: no settled state was found"));
    assert!(report["warnings"][0].as_str().unwrap().contains("no settled state"));
    assert!(!check(source, "--set BUSY=false", 0).0.contains("WARNING"));
}

#[test]
fn an_unreachable_reachable_is_no_pass() {
    let source = r#"protocol "idle"; node N { stable n: int = 0; } reachable Moves: N.n > 0;"#;
    let (text, report) = check(source, "", 1);
    assert!(text.contains("RESULT: UNREACHABLE") && text.contains("Moves is unreachable"));
    assert_eq!(
        (&report["verdict"], &report["reachable"][0]["property"]),
        (&json!("unreachable"), &json!("Moves"))
    );
}

#[test]
fn a_syntax_error_has_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.mph", "protocol \"p\";\nconst A = 1 +;\n");
    sandbox.run("murphy check bad.mph").exits(2).says("bad.mph:2:14: ");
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

    let one_step = vec![(Kind::Timeline, codec::encode(&vec![Event::Step { strand: 0 }]))];
    let forgeries = [
        Draft { answer: Answer::Safe, ..bound.clone() },
        Draft { answer: Answer::Counterexample(1), sections: one_step, ..found.clone() },
        Draft { question: found.question.clone(), ..foreign.clone() },
        foreign,
    ];
    assert!(forgeries.iter().all(|record| !run_with(record, "")));
}
