//! `replay` and `check --after`.

mod formats;

use serde_json::{Value, json};

use crate::support::{Sandbox, repository};

const LEDGER: &str = "corpus/ledger.mph --set ATOMIC_APPLY=false --set TRANSFERS=1";

/// Holds a model, and a timeline of it with every kind of event. With `LIMIT=3` the last one fails.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::copy(repository("tests/tests/models/every_event.mph"), sandbox.path("m.mph")).unwrap();
    sandbox.write("every.txt", include_str!("../../models/every_event.txt"));
    sandbox
}

fn texts(report: &Value) -> Vec<&str> {
    report["timeline"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["text"].as_str().unwrap())
        .collect()
}

fn package(sandbox: &Sandbox, arguments: &str, code: i32) -> String {
    let report = sandbox.run(&format!("murphy check {arguments} --json -")).exits(code).json();
    report["package"].as_str().unwrap().into()
}

#[test]
fn every_kind_of_event_is_read_and_printed_in_one_notation() {
    let sandbox = sandbox();
    let report = sandbox.run("murphy replay m.mph every.txt --json -").exits(0).json();
    let printed = [
        "act go(1) at Client",
        "duplicate #0 Ping(1) from Client to Server",
        "partition {Client} from {Server}",
        "advance time by 2",
        "heal",
        "deliver #0 Ping(1) from Client to Server crashing",
        "drop #1 Ping(1) from Client to Server",
        "fire Retry at Client choosing [1]",
        "restart Server",
        "deliver #2 Ping(2) from Client to Server",
    ];
    assert_eq!(texts(&report), printed);
    assert_eq!(report["verdict"], "replayed");
    assert_eq!(
        report["faults"],
        json!({"crashes": 1, "restarts": 1, "drops": 1, "duplicates": 1, "partitions": 1})
    );
    sandbox.write("printed.txt", format!("\u{feff}{}", printed.join("\r\n")));
    assert_eq!(sandbox.run("murphy replay m.mph printed.txt --json -").exits(0).json(), report);
}

#[test]
fn a_clean_replay_never_reads_as_safe() {
    let ended = sandbox()
        .run("murphy replay m.mph every.txt")
        .exits(0)
        .says("says nothing about any other");
    assert!(!ended.stdout.to_lowercase().contains("safe") && !ended.stdout.contains("VERIFIED"));
}

#[test]
fn a_failed_step_is_certified_and_shown_with_the_state_there() {
    let sandbox = sandbox();
    let ended = sandbox.run("murphy replay m.mph every.txt --set LIMIT=3").exits(1);
    let ended = ended.says("a step fails at m.mph:39:9").says("assert total < LIMIT");
    let ended = ended.says("Server.total  is  3").says("Server.last   is  Some(2)");
    assert!(!ended.stdout.contains("MINIMAL"));
    sandbox.run("murphy-check murphy-out --expect counterexample").exits(0);
}

#[test]
fn whatever_a_report_gives_replays_to_the_same_timeline() {
    let sandbox = Sandbox::new();
    for model in [LEDGER, "corpus/counter.mph", "corpus/lease_fencing.mph --set FIXED=false"] {
        let text = sandbox.run(&format!("murphy check {model} --json report.json")).exits(1).stdout;
        let report: Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
        let timeline = text.split("\n\n").skip_while(|part| !part.starts_with("Timeline:")).nth(1);
        sandbox.write("pasted.txt", timeline.unwrap());
        sandbox.write("whole.txt", &text);
        let package = report["package"].as_str().unwrap();
        for given in ["pasted.txt", "whole.txt", "report.json", package] {
            let replayed =
                sandbox.run(&format!("murphy replay {model} {given} --json -")).exits(1).json();
            assert_eq!(replayed["timeline"], report["timeline"], "{model} {given}");
            assert_eq!(replayed["violated"], report["violated"]);
        }
    }
}

#[test]
fn an_illegal_timeline_is_refused_with_its_place_and_cause() {
    let sandbox = sandbox();
    let cases = [
        (
            "deliver Ping",
            "t.txt:1:1: event 1, `deliver Ping`, is not enabled: no such message is in flight",
        ),
        ("deliver Ping", "Enabled events:\n  crash Client\n  act go(0) at Client"),
        ("deliver Pong", "there is no message named `Pong`"),
        (
            "act go(0)\ncrash Server\n  3. deliver Ping",
            "t.txt:3:6: event 3, `deliver Ping`, is not enabled: the recipient is down",
        ),
        ("act go(0)\npartition Client | Server\ndeliver #0", "cut off from the sender"),
        ("act go(0)\ndeliver #5", "no such message is in flight"),
        ("crash Server\ncrash Client", "(crashes=1)"),
        ("act go(0)\ncrash Client\ndeliver Ping crashing", "no crash is left (crashes=1)"),
        ("act go(0) crashing", "it does not end at a crashpoint"),
        ("act stuck", "its guard is false"),
        ("act go(0)\nfire Retry", "no such timer is armed and due"),
        ("act go(0)\nact go(0)\ndrop Ping\nadvance 2\nfire Retry", "at m.mph:23:9"),
        ("act go", "is ambiguous\nIt could be:\n  act go(0) at Client\n  act go(1) at Client"),
        ("advance 3", "within `time`"),
        ("partition {Client} from {Client}", "the sides overlap"),
        ("crash Nobody", "there is no node `Nobody`; there are Client, Server"),
        ("crash Server now", "`now` is not expected here"),
        ("act go(0", "a bracket is not closed"),
        ("explode", "`explode` is no event"),
        ("step 0", "only a strand"),
    ];
    for (timeline, message) in cases {
        sandbox.write("t.txt", timeline);
        sandbox.run("murphy replay m.mph t.txt").exits(2).says(message);
    }
    sandbox
        .run("murphy replay m.mph every.txt --bound events=4")
        .exits(2)
        .says("event 5 is not enabled");
    sandbox.run("murphy replay m.mph").exits(2).says("needs a timeline");
    sandbox.run("murphy replay m.mph --material 00").exits(2).says("for strands");
}

#[test]
fn strands_replay_from_material_or_choices() {
    let sandbox = Sandbox::new();
    sandbox.write("material.txt", "[254, 1, 0]\n");
    let replay =
        |given: &str| sandbox.run(&format!("murphy replay corpus/counter.mph {given} --json -"));
    for given in [
        "--material 0xfe0100",
        "--material fe01",
        "--material [0,3]",
        "--choices 0,1,0,1",
        "material.txt",
    ] {
        let report = replay(given).exits(1).json();
        assert_eq!(
            (&report["choices"], &report["material"]),
            (&json!([0, 1, 0, 1]), &json!([0, 1, 0, 0]))
        );
        assert_eq!(texts(&report)[1], "step read at Worker[1]");
    }
    assert_eq!(replay("--material []").exits(0).json()["choices"], json!([0, 0, 1, 1]));
    replay("--choices 0,0,0").exits(2).says("the strand has finished");
    replay("--choices 7").exits(2).says("there is no strand `7`");
    replay("--material [256]").exits(2).says("0 to 255");
    replay("--material abc").exits(2).says("hexadecimal");
}

#[test]
fn a_package_replays_alone_and_a_damaged_one_does_not() {
    let (sandbox, empty) = (Sandbox::new(), Sandbox::new());
    let cases = [
        (LEDGER, 1, "1,000,040"),
        (LEDGER, 1, "VERIFIED MINIMAL COUNTEREXAMPLE"),
        ("corpus/two_phase.mph", 0, "Reached: AllCommit"),
        ("corpus/ledger.mph --set REPLICAS=1 --set TRANSFERS=1", 1, "VERIFIED UNREACHABLE"),
    ];
    for (arguments, code, text) in cases {
        let mut bytes = std::fs::read(sandbox.path(&package(&sandbox, arguments, code))).unwrap();
        empty.write("p.wpk", &bytes);
        empty.run("murphy replay p.wpk").exits(code).says(text);
        bytes[200] ^= 1;
        empty.write("p.wpk", &bytes);
        assert_eq!(empty.run("murphy replay p.wpk").exits(2).stdout, "");
    }
    assert!(!empty.path("murphy-out").exists());
}

#[test]
fn only_the_checker_makes_a_certificate_count() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("murphy check corpus/counter.mph --json -").exits(1).json();
    let [found, bound] = [0, 1].map(|index| report["certificates"][index].as_str().unwrap());
    assert_eq!(
        sandbox.run(&format!("murphy replay {found} --json -")).exits(1).json()["minimal"],
        false
    );
    sandbox.run(&format!("murphy replay {bound}")).exits(3).says("within 3 steps");
    let mut forged = murphy::certify::read(&sandbox.path(bound)).unwrap().remove(0);
    forged.answer = murphy_formats::manifest::Answer::Safe;
    sandbox.write("forged.wcert", forged.to_bytes());
    assert_eq!(sandbox.run("murphy replay forged.wcert").exits(2).says("rejected").stdout, "");
    sandbox.run("murphy report forged.wcert --html page.html").exits(2);
    assert!(!sandbox.path("page.html").exists());
}

#[test]
fn a_countermodel_replays_and_gets_its_tables() {
    let sandbox = Sandbox::new();
    sandbox.run("murphy check corpus/voting.md --drop Correct").exits(1);
    let mut files =
        std::fs::read_dir(sandbox.path("murphy-out")).unwrap().map(|file| file.unwrap().path());
    let package = files.find(|path| path.extension().unwrap() == "wpk").unwrap();
    std::fs::rename(package, sandbox.path("p.wpk")).unwrap();
    sandbox.run("murphy replay p.wpk").exits(1).says("Countermodel to Agreement");
    sandbox
        .run("murphy report p.wpk --html -")
        .exits(0)
        .says("{alice, bob, carol}")
        .says("<th>observe</th>");
    sandbox.run("murphy report p.wpk --itf trace.json").exits(2).says("no timeline");
    sandbox.run("murphy check corpus/voting.md --html page.html").exits(2).says("murphy report");
}

#[test]
fn a_prefix_is_a_part_of_the_claim_and_counts_towards_the_bounds() {
    let sandbox = Sandbox::new();
    let plain = sandbox.run(&format!("murphy check {LEDGER} --json -")).exits(1).json();
    sandbox.write("detour.txt", "crash Replica[4]\nrestart Replica[4]");
    let after = |options: &str| {
        sandbox.run(&format!("murphy check {LEDGER} --after detour.txt {options} --json -"))
    };
    let report = after("").exits(1).json();
    assert_eq!((&report["length"], &report["minimal"]), (&json!(9), &json!(true)));
    assert_eq!(texts(&report)[..2], ["crash Replica[4]", "restart Replica[4]"]);
    assert_ne!(report["claim"], plain["claim"]);
    assert_eq!(after("--bound events=8").exits(0).json()["reachable"], json!([]));
    after("--bound crashes=1 --bound events=9").exits(0);
    after("--bound crashes=0").exits(2).says("not enabled");
    let reached = after("--bound events=4 --property TransferApplied").exits(1).json();
    assert_eq!(reached["reachable"][0]["verdict"], "unreachable");

    sandbox.write("detour.txt", texts(&plain).join("\n"));
    assert_eq!(after("").exits(1).json()["timeline"], plain["timeline"]);
    sandbox.write("detour.txt", texts(&plain).join("\n") + "\ncrash Replica[0]");
    after("").exits(2).says("violates MoneyConserved after 7 events");
    sandbox
        .run(&format!("murphy replay {LEDGER} detour.txt"))
        .exits(1)
        .says("1 later event not run");
}
