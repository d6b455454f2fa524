//! No output takes another file's place, and no earlier result passes for a run's own.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::path::PathBuf;

use super::{BROKEN, THEORY, sandbox};
use crate::formulas::{assigning, package};
use crate::support::Sandbox;

/// The bytes of each file at the top of the sandbox, and the names of its folders.
fn snapshot(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

#[test]
fn no_output_replaces_a_source_or_a_certificate() {
    let sandbox = sandbox();
    let aliases = "ln -s safe.mph link.json; ln safe.mph hard; ln -s . here; cp theory.md notes; \
        cp f.cnf clauses; cp c.wcert copy.json; echo 'half a model' >draft.mph";
    sandbox.shell(aliases).exits(0);
    let before = snapshot(&sandbox);
    let commands = [
        "murphy check broken.mph --json ",
        "murphy check broken.mph --html ",
        "murphy check broken.mph --itf ",
        "murphy check broken.mph --mermaid ",
        "murphy check f.cnf --json ",
        "murphy count broken.mph --json ",
        "murphy sample broken.mph --json ",
        "murphy test broken.mph --json ",
        "murphy search theory.md --json ",
        "murphy demo --json ",
        "murphy import f.cnf f.lrat --json ",
        "murphy replay broken.mph go.txt --itf ",
        "murphy report p.wpk --html ",
        "murphy oracle broken.mph --length 1 --qasm ",
        "murphy inspect p.wpk --json ",
        "murphy pack p.wpk --json ",
        "murphy pack p.wpk --output ",
        "murphy-check p.wpk --json=",
    ];
    let victims = "safe.mph draft.mph theory.md f.cnf f.lrat c.wcert link.json hard notes clauses \
        copy.json here/./safe.mph";
    for command in commands {
        for victim in victims.split(' ') {
            sandbox.run(&format!("{command}{victim}")).exits(2);
            assert!(snapshot(&sandbox) == before, "{command}{victim}");
        }
    }
    sandbox.shell("murphy test --json *.mph").exits(2).says("would overwrite a model");
    sandbox.run("murphy check broken.mph --json absent/../safe.mph").exits(2);
    sandbox.run("murphy check broken.mph --json p.wpk").exits(2);
    assert!(snapshot(&sandbox) == before);
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let sandbox = sandbox();
    sandbox.shell("ln -s later link; ln -s go.txt alias; cp safe.mph safe.json").exits(0);
    sandbox.run("murphy check broken.mph --json report.json").exits(1);
    let before = snapshot(&sandbox);
    for (line, why) in [
        ("murphy replay broken.mph go.txt --json ./go.txt", "an input"),
        ("murphy replay broken.mph alias --itf go.txt", "an input"),
        ("murphy replay broken.mph - --html go.txt <go.txt", "an input"),
        ("murphy check broken.mph --after=report.json --json report.json", "an input"),
        ("murphy-check p.wpk --model safe.json --json safe.json", "an input"),
        ("murphy check broken.mph --json later --itf ./first/../later", "two outputs"),
        ("murphy check broken.mph --html link --mermaid later", "two outputs"),
        ("murphy check broken.mph --json - --itf /dev/stdout", "two outputs"),
        ("murphy pack p.wpk --output later --json link", "two outputs"),
        ("murphy check broken.mph --json later --out later/deep", "needs a folder"),
    ] {
        sandbox.shell(line).exits(2).says(why);
        assert!(snapshot(&sandbox) == before, "{line}");
    }
    sandbox.run("murphy check broken.mph --json /dev/null --itf /dev/null").exits(1);
}

#[test]
fn each_result_replaces_its_earlier_self_and_keeps_its_permissions() {
    let sandbox = sandbox();
    let line = "murphy check broken.mph --json r.json --html r.html --itf r.itf --mermaid r.md";
    sandbox.run(line).exits(1);
    fs::set_permissions(sandbox.path("r.json"), fs::Permissions::from_mode(0o600)).unwrap();
    let before = snapshot(&sandbox);
    sandbox.run(line).exits(1);
    assert!(snapshot(&sandbox) == before);
    assert_eq!(sandbox.path("r.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn names_that_murphy_makes_up_take_no_files_place() {
    let sandbox = sandbox();
    let search = "murphy search --property Always --max-points 1 --countermodels found";
    sandbox.write("found/01-Always.md", THEORY);
    for _ in 0..2 {
        let ended = sandbox.run(&format!("{search} theory.md --json found/01-Always.json"));
        ended.exits(1).says("01-Always-copy1.md").says("01-Always-copy1.json");
    }
    assert_eq!(sandbox.read("found/01-Always.md"), THEORY);
    sandbox.run(&format!("{search} found/01-Always-copy1.md")).exits(1).says("01-Always-copy2.md");

    sandbox.shell("murphy inspect p.wpk --extract to; echo '// edited' | tee -a to/*.mph").exits(0);
    sandbox.run("murphy inspect p.wpk --extract to").exits(0).says("-copy1.mph");
    let sources = sandbox.shell("cat to/*[!y]?.mph to/*-copy1.mph").exits(0).stdout;
    assert_eq!(sources, format!("{BROKEN}// edited\n{BROKEN}"));
}

#[test]
fn a_run_never_replaces_a_package_that_proves_more() {
    let sandbox = sandbox();
    let package_of = |line: &str| -> String {
        let report = sandbox.run(&format!("murphy {line} broken.mph --json -")).exits(1).json();
        report["package"].as_str().unwrap().into()
    };
    let sampled: String = package_of("sample");
    assert_eq!(package_of("check"), sampled);
    let again: String = package_of("sample");
    assert_ne!(again, sampled);
    assert_eq!(package_of("sample"), again);
    sandbox.run(&format!("murphy-check {sampled} --expect minimal")).exits(0);
    sandbox.run(&format!("murphy-check {again} --expect counterexample")).exits(0);

    sandbox.run("murphy check theory.md --out t").exits(1);
    let whole = sandbox.shell("echo t/*.wpk").exits(0).stdout;
    sandbox.run("murphy check theory.md --out t --property Same").exits(0);
    sandbox.run(&format!("murphy-check {whole}")).exits(0).says("2 accepted");
}

#[test]
fn packing_loses_no_claim() {
    let sandbox = Sandbox::new();
    for variable in 1..=3 {
        sandbox.write(&format!("{variable}.wcert"), assigning(variable, true).to_bytes());
    }
    let both: Vec<u8> = package(&[assigning(1, true), assigning(2, true)], "");
    sandbox.write("release.wpk", &both);
    sandbox.run("murphy pack 1.wcert").exits(2).says("proves more");
    assert_eq!(fs::read(sandbox.path("release.wpk")).unwrap(), both);

    sandbox.run("murphy pack 3.wcert").exits(0).says("is kept as release.wpk.");
    sandbox.shell("murphy-check release.wpk.*.old").exits(0).says("2 accepted");
    let added = sandbox.run("murphy pack release.wpk 1.wcert").exits(0).says("accepted: 2");
    assert!(!added.stderr.contains("is kept"));
}

#[test]
fn a_run_that_fails_leaves_no_earlier_result() {
    let sandbox = sandbox();
    sandbox.write("typo.mph", "protocol \"typo\"; nod A {}");
    sandbox.run("murphy check broken.mph --json first/r.json --itf first/t.json").exits(1);
    for (arguments, code) in [
        ("check typo.mph", 2),
        ("check absent.mph", 2),
        ("check broken.mph --checker absent", 2),
        ("check broken.mph --checker /bin/false", 4),
        ("check broken.mph --out go.txt", 2),
        ("check broken.mph --html safe.mph", 2),
        ("check broken.mph --no-such-option", 2),
        ("replay broken.mph absent.txt", 2),
    ] {
        sandbox.shell("cp first/r.json first/t.json .").exits(0);
        sandbox.run(&format!("murphy {arguments} --json r.json --itf=t.json")).exits(code);
        assert!(
            !sandbox.path("r.json").exists() && !sandbox.path("t.json").exists(),
            "{arguments}"
        );
    }
    sandbox.run("murphy check safe.mph --itf first/t.json").exits(0);
    assert!(!sandbox.path("first/t.json").exists());

    sandbox.shell("printf '#!/bin/sh\\nkill -KILL $PPID' >killer; chmod +x killer").exits(0);
    sandbox.run("murphy check safe.mph --checker ./killer --json first/r.json").dies_of(9);
    assert_eq!(sandbox.read("first/r.json"), "");

    for arguments in ["--model absent.mph", "--expect nonsense"] {
        sandbox.run("murphy-check p.wpk --json gate.json").exits(0);
        sandbox.run(&format!("murphy-check p.wpk {arguments} --json gate.json")).exits(2);
        assert!(!sandbox.path("gate.json").exists());
    }
}

#[test]
fn an_unwritable_output_is_refused_before_any_input_is_read() {
    let sandbox = sandbox();
    sandbox.shell("ln -s absent/deep dangling").exits(0);
    for folder in ["go.txt", "go.txt/deep", "dangling", &"long".repeat(100)] {
        for command in ["check", "sample", "test", "search", "import f.cnf"] {
            let line = format!("murphy {command} absent --out {folder}");
            sandbox.run(&line).exits(2).says("cannot be written");
        }
    }
    sandbox.run("murphy check absent --json go.txt/r.json").exits(2).says("cannot be written");
    sandbox.run("murphy check absent --json first").exits(2).says("is a folder");
    sandbox.run("murphy search absent --countermodels go.txt").exits(2).says("cannot be written");
    sandbox.run("murphy count safe.mph --out go.txt").exits(0);
    assert!(!sandbox.path("murphy-out").exists());
}
