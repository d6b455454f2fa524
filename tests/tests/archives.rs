//! Writing certificates safely, and gathering, inspecting and shipping them.

#[path = "support/formulas.rs"]
mod formulas;
mod support;

use std::fs;
use std::io::{BufRead as _, BufReader};
use std::os::fd::FromRawFd as _;
use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::os::unix::process::CommandExt as _;
use std::process::Stdio;
use std::ptr::{null, null_mut};
use std::time::Duration;

use formulas::{assigning, package, unit_clause};
use murphy::Error;
use murphy::certify::{Certifier, Draft};
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Question, Subject};
use support::Sandbox;

fn certifier(sandbox: &Sandbox, checker: &str) -> Certifier {
    let checker = Some(sandbox.path(checker));
    Certifier { out: sandbox.path("out"), checker, limits: Default::default() }
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Makes `fake` a program. Another process writes it, since a file that one of this process's
/// children has inherited open cannot be run.
fn fake_checker(sandbox: &Sandbox, script: &str) {
    sandbox.write("fake.txt", format!("#!/bin/sh\ncd \"$(dirname \"$0\")\"\n{script}\n"));
    sandbox.shell("cp fake.txt fake; chmod +x fake").exits(0);
}

#[test]
fn a_certificate_gets_its_name_only_once_it_is_accepted() {
    let sandbox = Sandbox::new();
    let mut certifier = certifier(&sandbox, "bin/murphy-check");
    let error = certifier.certify(&[assigning(1, true), assigning(2, false)]).unwrap_err();
    assert!(matches!(&error, Error::Refuted(why) if why.contains("falsifies")), "{error}");
    assert_eq!(names(&sandbox, "out"), [""; 0]);

    let accepted = certifier.certify(&[assigning(2, true), assigning(1, true)]).unwrap();
    let id = assigning(2, true).question.id().to_string();
    assert_eq!((&accepted[0].claim, accepted[0].verdict.as_str()), (&id, "satisfiable"));
    assert_eq!(accepted[0].path, sandbox.path(&format!("out/satisfiable-{}.wcert", &id[..16])));
    assert_eq!(accepted[0].facts[0], ("variables".into(), vec!["2".into()]));
    let package = certifier.package(&accepted, "a report\x1b[0m\n").unwrap();
    assert_eq!(package, accepted[0].path.with_extension("wpk"));
    sandbox.run("murphy-check out").exits(0).says("OK: 4 accepted");

    certifier.limits.file_bytes = 10;
    assert!(matches!(certifier.certify(&[assigning(3, true)]), Err(Error::Stopped(_))));
    assert_eq!(names(&sandbox, "out").len(), 3);
}

#[test]
fn a_missing_lying_or_dying_checker_establishes_nothing() {
    let sandbox = Sandbox::new();
    let certify = || certifier(&sandbox, "fake").certify(&[assigning(1, true)]);
    assert!(matches!(certify(), Err(Error::Invalid(why)) if why.contains("cannot run")));
    sandbox.write("other.wcert", assigning(2, true).to_bytes());
    for script in [
        "exit 0",
        "echo ACCEPTED",
        "exit 1",
        "kill -SEGV $$",
        "bin/murphy-check --json other.wcert",
        "bin/murphy-check \"$@\"; exit 1",
        "bin/murphy-check \"$@\" other.wcert",
        "bin/murphy-check \"$@\" | sed s/satisfiable/unsatisfiable/",
        "bin/murphy-check \"$@\" | sed s/null/3/",
    ] {
        fake_checker(&sandbox, script);
        assert!(matches!(certify(), Err(Error::Refuted(_))), "{script}");
    }
    for script in ["kill -TERM $$", "kill -KILL $$", "exit 130", "exit 3"] {
        fake_checker(&sandbox, script);
        assert!(matches!(certify(), Err(Error::Stopped(_))), "{script}");
    }
    assert_eq!(names(&sandbox, "out"), [""; 0]);
    fake_checker(&sandbox, "bin/murphy-check \"$@\"");
    certify().unwrap();
}

#[test]
fn without_a_checker_beside_it_the_prover_runs_itself_and_says_so_once() {
    let sandbox = Sandbox::new();
    sandbox.write("good.wcert", assigning(1, true).to_bytes());
    sandbox.write("bad.wcert", assigning(1, false).to_bytes());
    assert_eq!(sandbox.run("murphy pack good.wcert").exits(0).stderr, "");
    fs::remove_file(sandbox.path("bin/murphy-check")).unwrap();
    let ended = sandbox.run("murphy pack good.wcert").exits(0);
    assert_eq!(ended.stderr.matches("fresh process").count(), 1);
    sandbox.run("murphy pack bad.wcert").exits(2).says("falsifies");
}

#[test]
fn ctrl_c_during_the_check_is_no_rejection() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    fake_checker(&sandbox, "touch started; exec sleep 60");
    let mut command = sandbox.command("murphy pack a.wcert --checker ./fake");
    let mut child = command.process_group(0).stderr(Stdio::piped()).spawn().unwrap();
    while !sandbox.path("started").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    // SAFETY: it takes no pointer, and the group is the one made above.
    unsafe { libc::killpg(child.id() as i32, libc::SIGINT) };
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted"));
}

#[test]
fn certifying_still_works_after_an_interrupt() {
    let sandbox = Sandbox::new();
    murphy::base::watch::interrupt();
    assert!(murphy::base::watch::Watch::default().check().is_err());
    certifier(&sandbox, "bin/murphy-check").certify(&[assigning(1, true)]).unwrap();
}

#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    sandbox.write("big.wpk", package(&[assigning(1, true)], &"long ".repeat(1000)));
    let old = package(&[assigning(2, true)], "");
    sandbox.write("out/release.wpk", &old);
    let pack = "ulimit -c 0; ulimit -f 1; exec murphy pack big.wpk -o out/release.wpk";
    sandbox.shell(&format!("trap '' XFSZ; {pack}")).exits(2).says("out/release.wpk");
    assert_eq!(names(&sandbox, "out"), ["release.wpk"]);
    // Left to itself, the signal ends the process with the file half written.
    sandbox.shell(pack).dies_of(libc::SIGXFSZ);
    assert_eq!(names(&sandbox, "out").len(), 2);
    assert_eq!(fs::read(sandbox.path("out/release.wpk")).unwrap(), old);
    sandbox.run("murphy-check out").exits(0);
}

#[test]
fn files_follow_the_umask_and_streams_are_added_to() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    sandbox.shell("umask 027; (echo first; murphy pack a.wcert --json /dev/stdout) >log").exits(0);
    let mode = fs::metadata(sandbox.path("release.wpk")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o640);
    let log = sandbox.read("log");
    assert!(log.starts_with("first\n") && log.contains("Wrote") && log.contains("murphy-pack-v1"));
    sandbox.run("murphy pack a.wcert --json /dev/stderr").exits(0).says("murphy-pack-v1");
    sandbox.shell("murphy pack a.wcert --json /dev/fd/3 3>>log").exits(0);
    assert_eq!(sandbox.read("log").matches("murphy-pack-v1").count(), 2);
}

#[test]
fn runs_in_one_folder_do_not_harm_each_other() {
    let sandbox = Sandbox::new();
    let certifier = &certifier(&sandbox, "bin/murphy-check");
    std::thread::scope(|scope| {
        for run in 0..6 {
            scope.spawn(move || {
                for _ in 0..5 {
                    let drafts = [assigning(1, true), assigning(2 + run, true)];
                    certifier.package(&certifier.certify(&drafts).unwrap(), "report").unwrap();
                    let refused = certifier.certify(&[assigning(1, false)]);
                    assert!(matches!(refused, Err(Error::Refuted(_))));
                }
            });
        }
    });
    assert_eq!(names(&sandbox, "out").len(), 8);
    sandbox.run("murphy-check out").exits(0);
}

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
    for source in [hostile(), mph] {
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
            ("murphy inspect a.wcert --source", 0),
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
fn slow_work_shows_progress_only_on_a_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    // The checker goes on only once the status line has been seen.
    fake_checker(&sandbox, "until [ -e go ]; do sleep 0.05; done; bin/murphy-check \"$@\"");
    let pack = || sandbox.command("murphy pack a.wcert --checker ./fake");
    let piped = pack().stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();

    let (mut screen, mut terminal) = (0, 0);
    let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are valid or null, and each new descriptor gets one owner.
    let (screen, terminal) = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null(), &size), 0);
        (fs::File::from_raw_fd(screen), fs::File::from_raw_fd(terminal))
    };
    let mut command = pack();
    command.env("TERM", "xterm").env("NO_COLOR", "1").stdout(Stdio::null()).stderr(terminal);
    let mut child = command.spawn().unwrap();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(BufReader::new(screen).split(b'\r').next()));
    let shown = receiver.recv_timeout(Duration::from_secs(60));
    sandbox.write("go", "");

    let shown = String::from_utf8(shown.unwrap().unwrap().unwrap()).unwrap();
    assert!(shown.contains("verifying") && !shown.contains("\x1b[36m"), "{shown:?}");
    assert!(child.wait().unwrap().success());
    assert_eq!(piped.wait_with_output().unwrap().stderr, b"");
}

/// The command in the guide's `number`th shell example.
fn guide(number: usize) -> String {
    let page = support::page("guide/archives.md");
    page.split("```sh\n").nth(number).unwrap().split("\n```").next().unwrap().into()
}

#[test]
fn the_guides_gate_passes_only_a_model_that_is_safe_as_written() {
    let sandbox = Sandbox::new();
    symlink(support::repository("scripts"), sandbox.path("scripts")).unwrap();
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
