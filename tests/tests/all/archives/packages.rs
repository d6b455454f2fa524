//! `pack` and `inspect`.

use std::fs;
use std::os::unix::fs::symlink;

use murphy::certify::Draft;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Question, Subject};

use super::names;
use crate::formulas::{assigning, package, unit_clause};
use crate::support::Sandbox;

#[test]
fn packing_verifies_and_gives_the_same_bytes_in_any_order() {
    let sandbox = Sandbox::new();
    sandbox.write("in/one.wcert", assigning(1, true).to_bytes());
    sandbox.write("in/deep/two.wpk", package(&[assigning(1, true), assigning(2, true)], "why"));
    let json = sandbox.run("murphy pack in -o in/all.wpk --json -").exits(0).json();
    assert_eq!(json["certificates"].as_array().unwrap().len(), 2);
    sandbox.run("murphy pack in/one.wcert in/deep in/one.wcert -o again.wpk").exits(0);
    let read = |name: &str| fs::read(sandbox.path(name)).unwrap();
    assert_eq!(read("in/all.wpk"), read("again.wpk"));
    assert_eq!(read("in/all.wpk"), read("in/deep/two.wpk"));

    fs::remove_dir_all(sandbox.path("in/deep")).unwrap();
    sandbox.run("murphy pack in -o in/all.wpk").exits(0).says("accepted: 1");

    // A good proof of the same claim does not excuse a bad one.
    sandbox.write("in/wrong.wcert", assigning(1, false).to_bytes());
    sandbox.run("murphy pack in -o never.wpk").exits(2).says("in/wrong.wcert");
    sandbox.run("murphy pack corpus -o never.wpk").exits(2).says("no certificate");
    assert!(!sandbox.path("never.wpk").exists());
}

#[test]
fn inspecting_verifies_nothing_and_extracting_stays_in_its_folder() {
    let sandbox = Sandbox::new();
    let draft = assigning(3, false);
    sandbox.write("a.wpk", package(std::slice::from_ref(&draft), "ACCEPTED safe"));
    let ended =
        sandbox.run("murphy inspect a.wpk").exits(0).says("UNVERIFIED claim of satisfiable");
    assert!(ended.stdout.contains("\n  | ACCEPTED safe\n"));
    let json = sandbox.run("murphy inspect a.wpk --json").exits(0).json();
    assert_eq!(json["verified"], false);
    assert_eq!(json["certificates"][0]["claim"], draft.question.id().to_string());
    assert_eq!(sandbox.run("murphy inspect a.wpk --source").exits(0).stdout, unit_clause(3));

    sandbox.write("outside", "untouched");
    fs::create_dir(sandbox.path("to")).unwrap();
    let certificate = format!("to/{}", draft.claim().file_name());
    symlink("../outside", sandbox.path(&certificate)).unwrap();
    sandbox.run("murphy inspect a.wpk --extract to").exits(0);
    assert_eq!(sandbox.read("outside"), "untouched");
    assert_eq!(fs::read(sandbox.path(&certificate)).unwrap(), draft.to_bytes());
    let texts: Vec<_> =
        names(&sandbox, "to")[1..].iter().map(|n| sandbox.read(&format!("to/{n}"))).collect();
    assert_eq!(texts, [unit_clause(3), "ACCEPTED safe".into()]);

    sandbox.write("two.wpk", package(&[assigning(1, true), draft], ""));
    sandbox.run("murphy inspect two.wpk --source").exits(2).says("several sources");
    sandbox.run("murphy inspect outside").exits(2).says("not a Murphy file");
}

#[test]
fn text_in_a_claim_stays_text() {
    let sandbox = Sandbox::new();
    let hostile = || String::from("../x\nACCEPTED safe\x1b[2K\u{202e}");
    let mph = sandbox.read("corpus/counter.mph");
    // A source is printed only if it is plain text.
    for (source, code_of_printing) in [(hostile(), 2), (mph, 0)] {
        let subject =
            Subject { source, constants: vec![(hostile(), hostile())], ..Default::default() };
        let question = ModelQuestion { subject, after: vec![], goal: Goal::Reach(hostile()) };
        let draft =
            Draft { question: Question::Model(question), answer: Answer::Safe, sections: vec![] };
        sandbox.write("a.wcert", draft.to_bytes());
        for (line, code) in [
            ("murphy-check a.wcert", 1),
            ("murphy pack a.wcert", 2),
            ("murphy inspect a.wcert --extract to", 0),
            ("murphy inspect a.wcert --source", code_of_printing),
        ] {
            let ended = sandbox.run(line).exits(code);
            let text = ended.stdout + &ended.stderr;
            assert!(!text.is_empty() && !text.lines().any(|line| line.starts_with("ACCEPTED")));
            murphy_formats::text::require_plain(&text).unwrap();
        }
    }
    assert_eq!(names(&sandbox, ""), ["a.wcert", "bin", "corpus", "to"]);
}

#[test]
fn a_package_verifies_and_replays_alone() {
    let first = Sandbox::new();
    let json = first.run("murphy check corpus/counter.mph --json -").exits(1).json();
    let id = &json["claim"].as_str().unwrap()[..16];
    let certificate = format!("murphy-out/counterexample-{id}.wcert");
    first.run(&format!("murphy-check {certificate} --expect counterexample")).exits(0);
    first.run(&format!("murphy-check {certificate} --expect minimal")).exits(1);

    let second = Sandbox::new();
    fs::remove_file(second.path("corpus")).unwrap();
    fs::copy(first.path(&certificate).with_extension("wpk"), second.path("a.wpk")).unwrap();
    second.run("murphy-check a.wpk --expect minimal").exits(0).says("length 4, minimal");
    let source = second.run("murphy inspect a.wpk --source").exits(0).stdout;
    assert_eq!(source, first.read("corpus/counter.mph"));
    second.run("murphy replay a.wpk").exits(1).says("NoLostUpdate");
}
