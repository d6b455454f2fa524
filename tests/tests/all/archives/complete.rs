//! `--complete` passes only if all that a source states is established, in the demanded configuration.

use std::fs;

use murphy::model::{self, Model, Options, Status};
use murphy_checker::{Demands, Limits, Network, Reason, verify_files};
use murphy_formats::manifest::{Goal, ModelQuestion};
use murphy_tests::forge::oracle::{self, Fact};
use murphy_tests::forge::questions;

use crate::support::{Sandbox, repository};

const RELAY: &str = r#"protocol "relay";
const HOPS = 2;
message Ball(left: 0..=9);
node A {
    stable caught: bool = false;
    on start { send Ball(HOPS) to A; }
    on Ball(left) { if left == 0 { caught = true; } else { send Ball(left - 1) to A; } }
}
invariant Fine: true;
settled Caught: A.caught;
reachable Thrown: !A.caught;
reachable Ends: A.caught;
"#;

fn with_case(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, fs::read(repository("tests/cases/misleading").join(name)).unwrap());
    sandbox
}

fn with_relay() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", RELAY);
    sandbox
}

#[test]
fn a_settled_that_is_never_tested_fails_only_the_complete_gate() {
    let sandbox = with_case("vacuous.mph");
    let report = sandbox.run("murphy check vacuous.mph --json -").exits(0).json();
    assert_eq!((&report["verdict"], &report["settled"]["found"]), (&"safe".into(), &false.into()));
    sandbox.run("murphy-check murphy-out --model vacuous.mph --expect safe").exits(0);
    let gate = sandbox.run("murphy-check murphy-out --model vacuous.mph --complete");
    gate.exits(1).says("no certificate shows that some state is settled");
    let script = repository("scripts/release-gate.sh");
    sandbox.shell(&format!("'{}' vacuous.mph proof.wpk", script.display())).exits(1);
    assert!(!sandbox.path("proof.wpk").exists());
}

#[test]
fn every_certificate_of_a_run_is_needed() {
    let sandbox = with_relay();
    let run = sandbox.run("murphy check m.mph --out out --json report.json");
    run.exits(0).says("A settled state is reached in 3 events");
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    assert_eq!(report["reachable"].as_array().unwrap().len(), 2);
    let package: &str = report["package"].as_str().unwrap();
    sandbox.run(&format!("murphy-check --model m.mph --complete {package}")).exits(0);
    sandbox.run(&format!("murphy replay {package}")).exits(0).says("A STATE IS SETTLED");

    let all = report["certificates"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let all: Vec<&str> = all.collect();
    let owed =
        ["safe for Fine, Caught", "Thrown is reached", "Ends is reached", "state is settled"];
    assert_eq!(all.len(), owed.len());
    for (withheld, named) in owed.into_iter().enumerate() {
        let mut rest: Vec<&str> = all.clone();
        rest.remove(withheld);
        let gate =
            sandbox.run(&format!("murphy-check -q --model m.mph --complete {}", rest.join(" ")));
        gate.exits(1).says(named).says("3 accepted, 1 not");
    }
}

#[test]
fn the_gate_demands_exactly_one_configuration() {
    let sandbox = with_relay();
    let gate =
        |options: &str| sandbox.run(&format!("murphy-check --model m.mph --complete {options}"));
    sandbox
        .run("murphy check m.mph --set HOPS=3 --bound duplicates=1 --network fifo --out a")
        .exits(0);
    gate("a --network fifo --bound duplicates=1 --set HOPS=3").exits(0);
    gate("a --network=fifo --bound 'duplicates = HOPS - 2' --set HOPS=1+2 --bound drops=0")
        .exits(0);
    gate("a").exits(1).says("overrides --model");
    gate("a --network fifo --bound duplicates=1").exits(1).says("another value of HOPS");
    gate("a --network fifo --set HOPS=3").exits(1).says("duplicates=1 in place of duplicates=0");
    gate("a --bound duplicates=1 --set HOPS=3").exits(1).says("fifo in place of unordered");

    sandbox.run("murphy check m.mph --set HOPS=2 --out own").exits(0);
    gate("own").exits(0);
    gate("own a").exits(1);
    sandbox
        .run("murphy check m.mph --property Caught --property Thrown --property Ends --out part")
        .exits(0);
    gate("part").exits(1).says("leaves a property out").says("safe for Fine, Caught");
    sandbox.write("prefix.txt", "deliver Ball(2)\n");
    sandbox.run("murphy check m.mph --after prefix.txt --out after").exits(0);
    gate("after").exits(1).says("some state is settled");
    sandbox.run("murphy check m.mph --bound drops=1 --out broken").exits(1);
    gate("broken --bound drops=1").exits(1).says("it is a failure");
}

#[test]
fn another_source_is_told_by_both_hashes_and_pack_warns_of_it() {
    let sandbox = with_relay();
    let hash = |text: &str| murphy_formats::manifest::Digest::of(text.as_bytes()).to_string();
    let edited: String = format!("{RELAY}// An edit.\n");
    sandbox.run("murphy check m.mph --out out").exits(0);
    assert_eq!(sandbox.run("murphy pack out --output one.wpk").exits(0).stderr, "");
    sandbox.write("m.mph", &edited);
    let gate = sandbox.run("murphy-check --model m.mph --complete one.wpk").exits(1);
    gate.says(&hash(RELAY))
        .says(&hash(&edited))
        .says("murphy inspect FILE --source | diff - MODEL");
    sandbox.shell("murphy inspect one.wpk --source | diff - m.mph").exits(1).says("> // An edit.");

    sandbox.run("murphy check m.mph --out out").exits(0);
    let packed = sandbox.run("murphy pack out --output two.wpk --json -").exits(0);
    assert!(packed.json()["warnings"][0].as_str().unwrap().contains("mixes 2 sources"));
    assert!(packed.stderr.contains(&hash(RELAY)) && packed.stderr.contains(&hash(&edited)));
}

#[test]
fn a_pinned_claim_must_have_the_expected_verdict() {
    let sandbox = with_case("two.mph");
    let report = sandbox.run("murphy check two.mph --json -").exits(1).json();
    let [reached, unreached] = [0, 1].map(|at| &report["reachable"][at]);
    let field = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let files =
        format!("{} {}", field(&reached["certificates"][0]), field(&unreached["certificates"][0]));
    let line =
        format!("murphy-check {files} --expect unreachable --claim {}", field(&unreached["claim"]));
    sandbox.run(&line).exits(0);
    let both = sandbox.run(&format!("{line} --claim {}", field(&reached["claim"])));
    both.exits(1).says("unreachable was expected; it shows reachable");
}

#[test]
fn a_theory_is_complete_only_with_every_property_on_its_own_frame() {
    let sandbox = Sandbox::new();
    let gate =
        |options: &str| sandbox.run(&format!("murphy-check --model t.md --complete {options}"));
    let write =
        |code: &str| sandbox.write("t.md", format!("```muql\npredicate P/0\n{code}\n```\n"));
    let search = |out: &str| {
        sandbox
            .run(&format!("murphy search t.md --max-points 1 --max-stages 1 --out {out}"))
            .exits(0);
        let report = sandbox.run(&format!("murphy-check {out} --json")).exits(0).json();
        let claims = report["results"].as_array().unwrap().iter().map(|it| it["claim"].as_str());
        claims.map(|id| format!(" --claim {}", id.unwrap())).collect::<String>()
    };
    let frame = "points p q\nvalues v\nstages 1\nquorums {p,q}\n";
    let claims = "axiom A: P\naxiom B: t\nproperty One: P\nproperty Two: P | t\nproperty Three: t";

    write(&format!("{frame}{claims}"));
    sandbox.run("murphy check t.md --out whole").exits(0);
    gate("whole").exits(0);
    gate("whole --set N=1").exits(2);
    sandbox.run("murphy check t.md --property One --out part").exits(0);
    gate("part").exits(1).says("the property Two holds").says("the property Three holds");
    sandbox.run("murphy check t.md --drop B --out dropped").exits(0);
    gate("dropped").exits(1);
    gate(&format!("small{}", search("small"))).exits(1).says("other frames than --model declares");

    // Without a frame of its own, only claim ids can say which frames are meant.
    write(claims);
    gate(&format!("class{}", search("class"))).exits(0);
    gate("class").exits(1).says("add --claim");

    write(&format!("{frame}axiom A: P"));
    sandbox.run("murphy check t.md --out axioms").exits(0);
    gate("axioms").exits(0);
    write(&format!("{frame}axiom A: f"));
    sandbox.run("murphy check t.md --out absurd").exits(2);
    gate("absurd").exits(1).says("the axioms have a model");
}

#[test]
fn a_formula_is_complete_only_if_it_is_refuted() {
    let sandbox = Sandbox::new();
    for (name, clauses, code) in [("clash", "-1 0", 0), ("open", "1 0", 1)] {
        sandbox.write("f.cnf", format!("p cnf 1 2\n1 0\n{clauses}\n"));
        sandbox.run(&format!("murphy check f.cnf --out {name}")).exits(code);
        sandbox.run(&format!("murphy-check --model f.cnf --complete {name}")).exits(code);
    }
}

#[test]
fn markdown_that_shows_another_theory_is_named_by_both_programs() {
    for (name, lines) in [("hidden.md", &[15, 19, 23][..]), ("commented_out.md", &[17])] {
        let sandbox = with_case(name);
        let checked = sandbox.run(&format!("murphy check {name} --json report.json")).exits(0);
        let listed = sandbox.run(&format!("murphy list {name}")).exits(0);
        let brief = sandbox.run("murphy-check --brief murphy-out").exits(0);
        let gate =
            sandbox.run(&format!("murphy-check --model {name} --complete murphy-out")).exits(1);
        assert_eq!(checked.stderr.lines().count(), lines.len());
        for line in lines {
            for text in [&checked.stderr, &listed.stderr, &sandbox.read("report.json")] {
                assert!(text.contains(&format!("{name}:{line}: warning: ")), "{text}");
            }
            assert!(checked.stdout.contains(&format!("line {line}")), "{checked:?}");
            assert!(brief.stdout.contains(&format!("in its source, line {line}: ")), "{brief:?}");
            assert!(gate.stdout.contains(&format!("not complete: line {line}: ")), "{gate:?}");
        }
        sandbox.run(&format!("murphy-check --model {name} --expect holds murphy-out")).exits(0);
    }
}

#[test]
fn the_library_has_the_same_gate() {
    let mut model = Model::new(RELAY);
    model.set("HOPS", 1).network(model::Network::Fifo);
    let report = model::check(&model, &Options::default()).unwrap();
    let files: Vec<&[u8]> = report.certificates().map(|(_, bytes)| bytes).collect();
    let verdicts = verify_files(&files, &Limits::default()).unwrap();
    let release = Demands::new().source(RELAY).complete().network(Network::Fifo);
    release.clone().set("HOPS", 1).check(&verdicts).unwrap();
    let reason = |demands: Demands| demands.check(&verdicts).unwrap_err().reason().clone();
    assert!(matches!(reason(release.clone()), Reason::OtherConfiguration { .. }));
    assert!(matches!(reason(release.set("HOP", 1)), Reason::NoSuchConfiguration { .. }));
}

#[test]
fn a_witness_is_written_exactly_if_a_plain_search_finds_a_settled_state() {
    let (mut found, mut absent) = (0, 0);
    for seed in questions::seeds(16) {
        let mut subject = questions::subject(seed);
        subject.source += "\nsettled AtRest: true;\n";
        let mut options = Options::default();
        options.properties = Some(vec!["AtRest".into()]);
        options.until_settled = true;
        let report = model::check(&Model::new(&subject.source), &options);
        // A persistent network allows no `settled`, and a step may fail.
        let Some(claim) = report.as_ref().ok().and_then(|report| report.settled()) else {
            assert!(!matches!(report, Err(murphy::Error::Refuted(_))), "seed {seed}: {report:?}");
            continue;
        };
        let question = ModelQuestion { subject, after: Vec::new(), goal: Goal::Settled };
        let settles: bool = matches!(oracle::decide(&question, usize::MAX), Fact::Shortest(_));
        assert_eq!(claim.status() == Status::Reachable, settles, "seed {seed}");
        *if settles { &mut found } else { &mut absent } += 1;
    }
    assert!(found >= 3 && absent >= 1, "{found} settle, and {absent} do not");
}
