//! The release gate passes only the model or theory that it is shown, as it is written.

use std::fs;
use std::os::unix::fs::symlink;

use super::names;
use crate::support::{Sandbox, page, repository};

/// The command in the guide's `number`th shell example.
fn guide(number: usize) -> String {
    let text = page("guide/archives.md");
    text.split("```sh\n").nth(number).unwrap().split("\n```").next().unwrap().into()
}

#[test]
fn the_guides_gate_passes_only_a_model_that_is_safe_as_written() {
    let sandbox = Sandbox::new();
    symlink(repository("scripts"), sandbox.path("scripts")).unwrap();
    sandbox.shell(&guide(1)).exits(0);
    sandbox.shell(&guide(2)).exits(0).says("ACCEPTED safe").says("ACCEPTED reachable");
    let model = sandbox.read("corpus/two_phase.mph");
    sandbox.write("windows.mph", format!("\u{feff}{}", model.replace('\n', "\r\n")));
    sandbox.run("murphy-check --model windows.mph --expect safe dist").exits(0);
    sandbox.write("broken.mph", model.replace("== MANAGERS", ">= 1"));
    sandbox.run("murphy-check --model broken.mph --expect safe dist").exits(1);

    let gate = |model: &str, options: &str| {
        sandbox.shell(&format!("scripts/release-gate.sh {model} dist/two_phase.wpk {options}"))
    };
    gate("broken.mph", "").exits(1);
    gate("corpus/two_phase.mph", "--set MANAGERS=1").exits(1).says("overrides --model");
    sandbox.write("two.mph", format!("{model}invariant Other: true;\n"));
    gate("two.mph", "--property Other").exits(1).says("leaves a property out");
    assert_eq!(names(&sandbox, "dist"), [""; 0]);

    sandbox.write("vacuous.mph", format!("{model}reachable Never: false;\n"));
    sandbox.run("murphy check vacuous.mph").exits(1);
    sandbox.run("murphy-check murphy-out --model vacuous.mph").exits(0);
    sandbox.run("murphy-check murphy-out --expect safe").exits(1).says("it shows unreachable");

    // The prover withholds the `unreachable`, and the model's other `reachable`s have witnesses.
    for name in names(&sandbox, "murphy-out") {
        if name.starts_with("unreachable-") || name.ends_with(".wpk") {
            fs::remove_file(sandbox.path(&format!("murphy-out/{name}"))).unwrap();
        }
    }
    let withheld = |options: &str| sandbox.run(&format!("murphy-check murphy-out {options}"));
    withheld("--model vacuous.mph --expect reachable").exits(1).says("decides the property Never");
    withheld("--model vacuous.mph --expect safe").exits(0).says("other properties: ").says("Never");
    withheld("--model vacuous.mph").exits(0);

    // Withholding the claim of safety too does not hide it.
    for name in names(&sandbox, "murphy-out") {
        if name.starts_with("bounded-safe-") {
            fs::remove_file(sandbox.path(&format!("murphy-out/{name}"))).unwrap();
        }
    }
    withheld("--expect reachable").exits(0);
    withheld("--model vacuous.mph --expect reachable").exits(1).says("decides the property Never");
}

#[test]
fn a_theory_passes_only_with_every_property_and_axiom_as_written() {
    let sandbox = Sandbox::new();
    let theory = "points p q\nvalues v\nstages 1\nquorums {p,q}\npredicate P/0\n\
        axiom A: P\nproperty One: P\nproperty Two: P | t";
    sandbox.write("t.md", format!("```muql\n{theory}\n```\n"));
    let gate = |out: &str| sandbox.run(&format!("murphy-check {out} --model t.md --expect holds"));
    sandbox.run("murphy check t.md --out whole").exits(0);
    gate("whole").exits(0);
    sandbox.run("murphy check t.md --property One --out part").exits(0);
    gate("part").exits(1).says("decides the property Two");
    sandbox.run("murphy check t.md --replace 'A=T(P)' --out changed").exits(0);
    gate("changed").exits(1).says("overrides --model");
    sandbox.run("murphy search t.md --max-points 1 --max-stages 1 --out small").exits(0);
    gate("small").exits(1).says("search's frames");
}
