//! `murphy-check` on files and folders: its exit codes, its reports and its demands.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use murphy_checker::Limits;

use crate::formulas::{assigning, package, unit_clause};
use crate::support::Sandbox;

#[test]
fn one_bad_file_fails_the_run_and_hides_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("all/a.wcert", &assigning(1, true).to_bytes()[..50]);
    sandbox.write("all/b/c.WCERT", assigning(1, true).to_bytes());
    sandbox.write("all/d.wpk", package(&[assigning(2, false), assigning(3, true)], "all safe"));
    sandbox.write("all/.murphy-left.tmp", "not a certificate");
    symlink("..", sandbox.path("all/b/loop")).unwrap();
    symlink("nowhere", sandbox.path("all/e.wcert")).unwrap();

    let ended = sandbox.run("murphy-check all missing.wcert --jobs 1").exits(1);
    assert_eq!(
        ended.stdout,
        sandbox.run("murphy-check all missing.wcert --jobs 7").exits(1).stdout
    );
    let ended = ended.says("damaged or truncated").says("falsifies clause 1").says("unverified: 1");
    assert!(
        ended.stdout.ends_with("FAILED: 2 accepted, 4 not\n") && !ended.stdout.contains("safe")
    );
    assert_eq!(sandbox.run("murphy-check -q all").exits(1).stdout.lines().count(), 6);

    let json = sandbox.run("murphy-check --json all").exits(1).json();
    let results = json["results"].as_array().unwrap();
    assert_eq!((&json["ok"], results.len()), (&false.into(), 5));
    assert_eq!(results[0]["status"], "rejected");
    assert_eq!(results[1]["claim"], assigning(1, true).question.id().to_string());
    assert_eq!(results[1]["facts"]["clauses"][0], "1");
    assert_eq!(results[4]["status"], "error");
}

#[test]
fn exit_codes_tell_usage_and_limits_from_rejection() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    sandbox.write("empty/notes.txt", "");
    sandbox.run("murphy-check --version").exits(0).says(env!("CARGO_PKG_VERSION"));
    sandbox.run("murphy-check a.wcert --max-file-bytes=20").exits(3).says("--max-file-bytes");
    sandbox.run("murphy-check a.wcert empty").exits(2).says("no certificate");
    for arguments in [
        "",
        "missing.wcert",
        "a.wcert --frobnicate",
        "a.wcert --jobs 0",
        "a.wcert --expect",
        "a.wcert --expect fine",
        "a.wcert --expect safe --expect satisfiable",
        "a.wcert --model missing.mph",
        "a.wcert --cnf a.wcert --lrat a.wcert",
        "--cnf a.wcert",
    ] {
        sandbox.run(&format!("murphy-check {arguments}")).exits(2);
    }

    let help = sandbox.run("murphy-check --help").exits(0).stdout;
    for (flag, default) in Limits::default().flags() {
        let line = help.lines().find(|line| line.trim_start().starts_with(flag));
        assert!(
            line.is_some_and(|line| line.ends_with(&format!("[default: {default}]"))),
            "{flag}"
        );
    }

    // The certificate is checked, not taken for the place to write.
    assert_eq!(sandbox.run("murphy-check --json a.wcert").exits(0).json()["ok"], true);
    sandbox.run("murphy-check --json out.json a.wcert").exits(0).says("ACCEPTED");
    assert!(sandbox.read("out.json").contains("murphy-check-v1"));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command("murphy-check a.wcert");
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_json_report_replaces_its_file_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    sandbox.write("out/report.json", "earlier");
    // A reader that has the earlier file open never sees it change.
    let earlier = std::fs::File::open(sandbox.path("out/report.json")).unwrap();
    sandbox.run("murphy-check a.wcert --json out/report.json").exits(0);
    assert_eq!(std::io::read_to_string(earlier).unwrap(), "earlier");
    assert_eq!(
        sandbox.read("out/report.json"),
        sandbox.run("murphy-check a.wcert --json").exits(0).stdout
    );

    symlink("report.json", sandbox.path("out/link.json")).unwrap();
    sandbox.run("murphy-check missing.wcert --json out/link.json").exits(2);
    assert!(sandbox.read("out/report.json").contains("missing.wcert"));
    sandbox.run("murphy-check a.wcert --json nowhere/report.json").exits(2).says("nowhere/report");
    assert_eq!(std::fs::read_dir(sandbox.path("out")).unwrap().count(), 2);
}

#[test]
fn a_formula_is_pinned_by_its_clauses_and_its_claim() {
    let sandbox = Sandbox::new();
    sandbox.write("one.wcert", assigning(1, true).to_bytes());
    sandbox.write("two.wcert", assigning(2, true).to_bytes());
    sandbox.write("one.cnf", format!("c the same formula\r\n{}", unit_clause(1)));
    let [one, two] = [1, 2].map(|variable| assigning(variable, true).question.id());
    sandbox.run("murphy-check one.wcert --model one.cnf --expect satisfiable").exits(0);
    sandbox.run("murphy-check two.wcert --model one.cnf").exits(1).says("another source");
    sandbox.run("murphy-check one.wcert --expect unsatisfiable").exits(1);
    sandbox.run(&format!("murphy-check one.wcert --claim {one}")).exits(0);
    sandbox.run(&format!("murphy-check . --claim {one}")).exits(1);
    sandbox.run(&format!("murphy-check . --claim {one} --claim {two}")).exits(0);
    sandbox.run(&format!("murphy-check one.wcert --claim {one} --claim {two}")).exits(1);
    sandbox.run("murphy-check one.wcert --claim ''").exits(1);
}

#[test]
fn a_name_can_neither_forge_a_line_nor_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let name = "x\nACCEPTED safe\r\x1b[2K\u{9b}\u{202e}\u{2028}\"\\é😀.wcert";
    sandbox.write(&format!("good/{name}"), assigning(1, true).to_bytes());
    sandbox.write(&format!("bad/{name}"), "");
    for (line, code) in [
        ("murphy-check good bad", 1),
        ("murphy pack bad", 2),
        ("murphy-check '--\x1b[2K\nACCEPTED safe'", 2),
    ] {
        let ended = sandbox.run(line).exits(code);
        let text = ended.stdout + &ended.stderr;
        assert!(
            text.contains("ACCEPTED safe") && !text.lines().any(|l| l.starts_with("ACCEPTED safe"))
        );
        murphy_formats::text::require_plain(&text).unwrap();
    }
    let ended = sandbox.run("murphy-check good --json").exits(0);
    assert!(ended.stdout.is_ascii());
    assert_eq!(ended.json()["results"][0]["file"], format!("good/{name}"));
}
