//! The commands on circuits, and the gate.

use std::io::Write as _;

use serde_json::json;

use crate::support::{Sandbox, repository};

const RING: &str = "corpus/circuits/ring.aag";
const WITNESS: &str = "corpus/circuits/ring_witness.aag";
/// A counter of two bits. It is bad at 3, which takes three steps, and also in no state at all.
const COUNTER: &str = "aag 5 0 2 0 3 2\n2 3\n4 10\n6\n0\n6 4 2\n8 5 3\n10 9 7\nb0 full\nb1 never\n";

fn with_counter() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("counter.aag", COUNTER);
    sandbox
}

#[test]
fn an_imported_proof_passes_the_gate_only_for_its_own_circuit() {
    let sandbox = with_counter();
    sandbox.run(&format!("murphy import {RING} {WITNESS}")).exits(0).says("safe at every depth");
    let gate = |options: &str| sandbox.run(&format!("murphy-check murphy-out {options}"));
    gate(&format!("--model {RING} --complete")).exits(0).says("bounds: events=unlimited");
    gate(&format!("--model {RING} --expect safe --bound events=unlimited")).exits(0);
    gate(&format!("--model {RING} --expect counterexample")).exits(1);
    gate(&format!("--model {RING} --bound events=3")).exits(1).says("another configuration");
    gate(&format!("--model {WITNESS} --complete")).exits(1).says("another source");
    gate(&format!("--model {RING} --bound crashes=1")).exits(2).says("only bound is `events`");
    sandbox.write("cycle.aag", "aag 1 0 0 0 1\n2 2 2\n");
    gate("--model cycle.aag").exits(2).says("cycle");
}

#[test]
fn a_bounded_or_partial_proof_passes_for_no_more_than_it_is() {
    let sandbox = with_counter();
    let gate = |options: &str| sandbox.run(&format!("murphy-check --model counter.aag {options}"));
    sandbox.run("murphy check counter.aag --bound events=2 --out two").exits(0).says("for 2 steps");
    gate("two --bound events=2 --complete").exits(0).says("with overrides");
    for more in ["--complete", "--expect safe", "", "--bound events=3 --expect safe"] {
        gate(&format!("two {more}")).exits(1);
    }

    let partial = "murphy check counter.aag --bound events=9 --property never --out partial";
    sandbox.run(partial).exits(0).says("left out: b0 (full)");
    sandbox.run("murphy-check partial").exits(0).says("left out: b0");
    for more in ["--complete", "--expect safe"] {
        gate(&format!("partial --bound events=9 {more}")).exits(1).says("leaves a property out");
    }

    let report = sandbox.run("murphy check counter.aag --bound events=9 --out bug --json -");
    let report = report.exits(1).json();
    assert_eq!([&report["length"], &report["violated"]], [&json!(3), &json!(["b0"])]);
    assert_eq!(report["trace"], json!({ "latches": "00", "inputs": ["", "", "", ""] }));
    gate("bug --bound events=9 --expect minimal").exits(0);
    gate("bug --bound events=9 --complete").exits(1);
}

#[test]
fn an_invalid_witness_gives_its_obligation_and_an_assignment() {
    let sandbox = with_counter();
    let ended = sandbox.run("murphy import counter.aag counter.aag --json report.json").exits(1);
    ended.says("`inductive` fails").says("witness at step 1: inputs none, latches 11");
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    assert_eq!([&report["verdict"], &report["obligation"]], ["rejected", "inductive"]);
    assert_eq!(report["assignment"][0]["latches"], "01");
    assert_eq!(report["certificates"], json!([]));
}

#[test]
fn what_does_not_apply_to_a_circuit_is_refused() {
    let sandbox = with_counter();
    let refusals = [
        ("check counter.aag", "--bound events=N"),
        ("check counter.aag --bound events=-1", "number of steps"),
        ("check counter.aag --bound events=1 --set N=1", "not circuits"),
        ("check counter.aag --bound events=1 --property b2", "it has b0 to b1"),
        ("check counter.aag --bound events=1 --json counter.aag", "overwrite"),
        ("import counter.aag counter.aag --format lrat", "not circuits"),
        ("import counter.aag absent", "absent"),
    ];
    for (arguments, words) in refusals {
        sandbox.run(&format!("murphy {arguments}")).exits(2).says(words);
    }
}

#[test]
fn circuits_and_witnesses_may_be_compressed_or_come_through_pipes() {
    let sandbox = Sandbox::new();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&std::fs::read(repository(RING)).unwrap()).unwrap();
    sandbox.write("ring.aag.gz", packer.finish().unwrap());
    let scripts = [
        "murphy check ring.aag.gz --bound events=2".into(),
        format!("cat {RING} | murphy check - --bound events=2"),
        format!("cat ring.aag.gz | murphy import - {WITNESS}"),
        format!("cat {WITNESS} | murphy import {RING} /dev/stdin"),
    ];
    for script in scripts {
        sandbox.shell(&script).exits(0).says("safe");
    }
}

#[test]
fn a_limit_leaves_a_proof_to_some_depth() {
    let sandbox = Sandbox::new();
    let deep = format!("murphy check {RING} --bound events=1000000000000 --json -");
    let report = sandbox.run(&format!("{deep} --limit items=2000")).exits(3).json();
    assert!(report["proved_depth"].as_u64().unwrap() >= 20, "{report}");
    let gate = format!("murphy-check murphy-out --model {RING} --bound events=1000000000000");
    sandbox.run(&gate).exits(0).says("no-shorter-timeline");
    sandbox.run(&format!("{gate} --complete")).exits(1);
    let report = sandbox.run(&format!("{deep} --timeout 0.2")).exits(3).json();
    assert_eq!(report["verdict"], "inconclusive");
    sandbox.run(&format!("murphy import {RING} {WITNESS} --limit items=5")).exits(3).says("limit");
}

#[test]
fn the_archive_commands_take_certificates_about_circuits() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("murphy import {RING} {WITNESS} --jobs 1")).exits(0);
    sandbox.run(&format!("murphy import {RING} {WITNESS} --jobs 4 --out again")).exits(0);
    sandbox.shell("cmp murphy-out/safe-*.wcert again/safe-*.wcert").exits(0);
    sandbox.run("murphy pack murphy-out --output ring.wpk").exits(0);
    sandbox.run("murphy inspect ring.wpk").exits(0).says("Mapping");
    sandbox.run("murphy replay ring.wpk").exits(0).says("events=unlimited");
    sandbox.shell("murphy inspect ring.wpk --source > source.aag").exits(0);
    sandbox.run("murphy-check ring.wpk --model source.aag --complete").exits(0);

    let exported = sandbox.run("murphy export ring.wpk obligations").exits(0).stdout;
    assert_eq!(exported.lines().count(), 5);
    for line in exported.lines() {
        let paths: Vec<&str> = line.split(' ').collect();
        sandbox.run(&format!("murphy-check --cnf {} --lrat {}", paths[0], paths[2])).exits(0);
    }
}
