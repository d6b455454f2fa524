//! Sampling by amplitude amplification, and the options of both commands.

use serde_json::json;

use super::PAYMENT;
use crate::support::Sandbox;

/// Opens after six events of four bits each.
const LOCK: &str = r#"
protocol "lock";
reliable node Lock { stable turns: int = 0; action Turn(digit in 0..9) { turns += 1; } }
invariant Shut: Lock.turns < 6;
"#;

#[test]
fn amplification_finds_a_lost_update_and_a_duplicate_delivery() {
    let sandbox = Sandbox::new();
    sandbox.write("payment.mph", PAYMENT);
    for (model, length, property) in
        [("corpus/counter.mph", 4, "NoLostUpdate"), ("payment.mph", 3, "AtMostOnce")]
    {
        let line = format!("murphy sample {model} --target amplitude --seed 5 --json -");
        let report = sandbox.run(&line).exits(1).json();
        assert_eq!((&report["length"], &report["violated"]), (&json!(length), &json!([property])));
        let lengths = report["sampling"]["lengths"].as_array().unwrap();
        assert_eq!(lengths.len(), length);
        assert!(lengths[0]["confidence"].as_f64().is_some_and(|it| it > 0.999 && it < 1.0));
        let samples = lengths[length - 1]["samples"].as_array().unwrap();
        assert_eq!(samples.last().unwrap()["outcome"], "failing");
        assert_eq!(sandbox.run(&line).exits(1).json(), report);
        assert_ne!(sandbox.run(&line.replace("seed 5", "seed 6")).exits(1).json(), report);
    }
    sandbox.run("murphy-check murphy-out").exits(0);
}

#[test]
fn finding_nothing_is_inconclusive() {
    let sandbox = Sandbox::new();
    let line = "murphy sample corpus/counter.mph --target amplitude";
    sandbox.run(&format!("{line} --set ATOMIC=true")).exits(3).says("proves nothing");
    let report = sandbox.run(&format!("{line} --length 3 --shots 2 --json -")).exits(3).json();
    assert_eq!(report["sampling"]["explored"], 6);
    assert_eq!(report["sampling"]["lengths"][2]["confidence"], 0.25);
    assert!(!sandbox.path("murphy-out").exists());
}

#[test]
fn twenty_four_bits_are_simulated_and_too_many_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("lock.mph", LOCK);
    let line = "murphy sample lock.mph --target amplitude --json -";
    let report = sandbox.run(line).exits(1).json();
    assert_eq!(report["sampling"]["lengths"][5]["schedule_bits"], 24);
    sandbox.run(&format!("{line} --memory 100M")).exits(3).says("memory limit");

    let report = sandbox.run(&format!("{line} --length 8")).exits(3).json();
    assert_eq!(report["sampling"]["explored"], 0);
    assert_eq!(report["sampling"]["estimate"]["schedule_bits"], 32);
    assert!(report["reason"].as_str().unwrap().contains("Toffoli gates"));
}

#[test]
fn measurements_from_outside_are_replayed_before_they_count() {
    let sandbox = Sandbox::new();
    let sample = |counts: &str| {
        sandbox.write("counts.json", counts);
        sandbox.run("murphy sample corpus/counter.mph --length 4 --candidates counts.json --json -")
    };
    // In the wrong bit order 0100 would be 0010, which is no timeline.
    for key in ["0100", "01 00", "0x4"] {
        let report = sample(&format!(r#"{{"0000": 90, "0001": 7, "{key}": 2, "1111": 1}}"#));
        let report = report.exits(1).json();
        let samples = report["sampling"]["lengths"][0]["samples"].as_array().unwrap().iter();
        let outcomes: Vec<_> = samples.map(|sample| sample["outcome"].as_str().unwrap()).collect();
        assert_eq!(outcomes, ["clean", "illegal", "failing", "untried"]);
        assert_eq!(report["violated"], json!(["NoLostUpdate"]));
    }
    let report = sample(r#"{"0000": 200, "0010": 100}"#).exits(3).json();
    let rate = report["sampling"]["lengths"][0]["rate_below"].as_f64().unwrap();
    assert!(((1.0 - rate).powi(300) - 0.05).abs() < 1e-9);
    let report = sample("{}").exits(3).json();
    assert!(report["sampling"]["lengths"][0]["confidence"].is_null());
    sample(r#"{"010": 1}"#).exits(2).says("counts.json: the key \"010\" has 3 bits");
}

#[test]
fn options_that_make_no_sense_are_refused() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("oracle corpus/counter.mph --length 5", "more than 4 steps"),
        ("oracle corpus/ledger.mph --length 65", "more than 64 events"),
        ("oracle corpus/ledger.mph --length 1 --property TransferApplied", "`reachable`"),
        ("oracle corpus/counter.mph --length 4 --search", "--qasm"),
        ("oracle corpus/counter.mph --length 4 --qasm - --json -", "same place"),
        ("sample corpus/counter.mph --length 4", "--target"),
        ("sample corpus/counter.mph --shots 4", "--target"),
        ("sample corpus/counter.mph --candidates c.json", "--length"),
        ("sample corpus/counter.mph --candidates c.json --length 4", "c.json"),
        ("sample corpus/counter.mph --candidates c.json --length 4 --target amplitude", "cannot"),
        ("sample corpus/counter.mph --target amplitude --samples 4", "cannot"),
    ] {
        sandbox.run(&format!("murphy {line}")).exits(2).says(cause);
    }
}
