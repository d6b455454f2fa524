//! `murphy gate` passes only if certificates establish every expectation of a model.

use std::fs;

use super::names;
use crate::support::Sandbox;

const MODEL: &str = r#"protocol "steps";
const LAST = 2;
node A { stable x: 0..=9 = 0; action Go when x < LAST { x += 1; } }
invariant Small: A.x < 4;
settled Done: A.x == LAST;
reachable Moved: A.x > 0;
// expect: safe
// expect with LAST=3, bound crashes=1, network fifo: safe
// expect with LAST=0: unreachable Moved
// expect with LAST=5: a counterexample of 4 events violating Small
// expect with LAST=5, property Done: safe
// expect: 3 states
"#;

fn statuses(sandbox: &Sandbox, arguments: &str, code: i32) -> Vec<String> {
    let report = sandbox.run(&format!("murphy gate {arguments} --json -")).exits(code).json();
    assert_eq!(report["ok"], code == 0);
    let results = report["results"].as_array().unwrap().iter();
    results.map(|result| result["status"].as_str().unwrap().into()).collect()
}

#[test]
fn what_test_writes_passes_and_no_certificate_that_is_needed_can_be_withheld() {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", MODEL);
    sandbox.run("murphy test m.mph --out out").exits(0);
    sandbox.run("murphy pack out --output all.wpk").exits(0);
    let gate = sandbox.run("murphy gate m.mph all.wpk");
    gate.exits(0).says("m.mph:8: established").says("OK: 5 established, 0 not, 1 skipped");

    let mut spare: Vec<String> = Vec::new();
    for name in names(&sandbox, "out") {
        let path = sandbox.path(&format!("out/{name}"));
        let bytes: Vec<u8> = fs::read(&path).unwrap();
        fs::remove_file(&path).unwrap();
        if sandbox.command("murphy gate m.mph out").output().unwrap().status.code() != Some(1) {
            spare.push(name);
        }
        fs::write(&path, bytes).unwrap();
    }
    // That `Moved` is unreachable needs no settled state.
    assert!(matches!(&spare[..], [only] if only.starts_with("settles-")), "{spare:?}");
}

#[test]
fn an_expectation_needs_its_own_configuration_and_its_own_verdict() {
    let sandbox = Sandbox::new();
    let start: &str = MODEL.split("// expect").next().unwrap();
    let expectations = [
        "with LAST=1+1, bound drops=0: safe",
        "with LAST=5: a counterexample",
        "with LAST=1: safe",
        ": unreachable",
        "with LAST=5: safe",
        "with LAST=5: a counterexample of 5 events",
        "with LAST=5: a counterexample violating Done",
        "with LAST=5, property Done: a counterexample",
    ];
    let lines: String = expectations.map(|text| format!("// expect {text}\n")).concat();
    sandbox.write("m.mph", format!("{start}{lines}"));
    sandbox.run("murphy check m.mph --out out").exits(0);
    sandbox.run("murphy check m.mph --set LAST=5 --out out").exits(1);
    let found: Vec<String> = statuses(&sandbox, "m.mph out", 1);
    assert_eq!(found, [["established"; 2].as_slice(), &["failed"; 6]].concat());

    sandbox.write("edited.mph", format!("{start}// expect: safe\n"));
    sandbox.run("murphy gate edited.mph out").exits(1).says("sha256").says("diff - MODEL");
    sandbox.write("counts.mph", format!("{start}// expect: 3 states\n"));
    sandbox.run("murphy gate counts.mph out").exits(2).says("it expects no verdict");
    sandbox.run("murphy gate m.mph absent").exits(2);
}

#[test]
fn only_the_checker_establishes_anything() {
    let sandbox = Sandbox::new();
    let source = r#"protocol "busy"; node A { action Spin {} } settled Nonsense: false;"#;
    sandbox.write(
        "m.mph",
        format!("{source}\n// expect: safe\n// expect with property NoFailure: safe\n"),
    );
    sandbox.run("murphy test m.mph --out out").exits(0);
    sandbox.run("murphy gate m.mph out").exits(1).says("some state is settled");
    assert_eq!(statuses(&sandbox, "m.mph out", 1), ["failed", "established"]);
    assert_eq!(statuses(&sandbox, "m.mph out --checker /bin/true", 1), ["failed"; 2]);
}
