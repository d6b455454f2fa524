//! What `check` reports on a model.

mod advice;
mod effort;
mod explanations;
mod refusals;
mod stacks;
mod stopping;
mod warnings;

use serde_json::{Value, json};

use crate::support::{Sandbox, repository};

fn check(source: &str, options: &str, code: i32) -> (String, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", source);
    let ended =
        sandbox.run(&format!("murphy check m.mph --json report.json {options}")).exits(code);
    (ended.stdout, serde_json::from_str(&sandbox.read("report.json")).unwrap())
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
