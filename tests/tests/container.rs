//! The container and `murphy-check`, on files that are damaged, ill-formed or hostile.

#[path = "support/formulas.rs"]
mod formulas;
mod support;

use std::os::unix::fs::symlink;
use std::process::Stdio;

use formulas::{assigning, package, unit_clause};
use murphy::certify::Draft;
use murphy::encode::seal;
use murphy_checker::{Error, Limits, verify};
use murphy_formats::container::{Container, Kind, MAGIC};
use murphy_formats::manifest::{Digest, Manifest};
use murphy_formats::{codec, varint};
use support::Sandbox;

#[track_caller]
fn refused(bytes: &[u8], reason: &str) {
    match verify(bytes, &Limits::default()) {
        Err(Error::Rejected(why)) => {
            assert!(why.contains(reason) && !why.contains("a bug"), "{why}")
        }
        other => panic!("{other:?}"),
    }
}

/// `body` with the checksum that makes it look whole.
fn sealed(body: &[u8]) -> Vec<u8> {
    [body, &Digest::of(body).0].concat()
}

fn body(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len() - 32]
}

fn entry(draft: &Draft) -> (String, Digest) {
    (draft.claim().file_name(), draft.question.id())
}

fn forged_package(index: &[(String, Digest)], sections: &[(Kind, &[u8])]) -> Vec<u8> {
    seal(&Container { manifest: Manifest::Package(index.into()), sections: sections.into() })
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn the_example_in_the_specification_is_what_is_written() {
    let page = support::page("specification/format.md");
    let example = page.split("```hex\n").nth(1).unwrap().split("```").next().unwrap();
    let digits: String =
        example.lines().flat_map(|line| line.split('#').next().unwrap().split(' ')).collect();
    let draft = assigning(1, true);
    assert_eq!(digits, hex(&draft.to_bytes()));
    let verdicts = verify(&draft.to_bytes(), &Limits::default()).unwrap();
    assert_eq!(verdicts[0].word(), "satisfiable");
    assert!(page.contains(verdicts[0].claim()), "{}", verdicts[0].claim());
}

#[test]
fn damage_at_any_byte_is_rejected() {
    let certificate = assigning(1, true);
    for whole in [certificate.to_bytes(), package(&[certificate], "report")] {
        assert_eq!(verify(&whole, &Limits::default()).unwrap().len(), 1);
        for at in 0..whole.len() {
            let reason = if at < 8 { "magic number" } else { "" };
            refused(&whole[..at], if at > 8 { "damaged or truncated" } else { reason });
            for bit in 0..8 {
                let mut bytes = whole.clone();
                bytes[at] ^= 1 << bit;
                refused(&bytes, if at > 8 { "damaged or truncated" } else { reason });
                // With a fresh checksum, what lies under it must do the rejecting.
                if at < body(&whole).len() {
                    refused(&sealed(body(&bytes)), reason);
                }
            }
        }
        refused(&[&whole[..], b"\n"].concat(), "damaged or truncated");
    }
}

#[test]
fn every_other_encoding_of_a_certificate_is_rejected() {
    let draft = assigning(1, true);
    let whole = draft.to_bytes();
    let manifest = codec::encode(&Manifest::Certificate(Box::new(draft.claim())));
    let sections = &body(&whole)[10 + manifest.len()..];
    let with = |version: &[u8], manifest: &[u8], sections: &[u8]| {
        sealed(&[MAGIC, version, &[manifest.len() as u8], manifest, sections].concat())
    };
    assert_eq!(with(&[1], &manifest, sections), whole);

    refused(&with(&[0x81, 0], &manifest, sections), "padded");
    refused(&with(&[1], &[&[251, 0, 0], &manifest[1..]].concat(), sections), "canonical");
    refused(&with(&[1], &[&manifest[..], &[0]].concat(), sections), "canonical");
    refused(&with(&[1], &manifest, &[&[0x83, 0], &sections[1..]].concat()), "padded");
    refused(&with(&[1], &manifest, &[sections, sections].concat()), "two sections");
    refused(&with(&[1], &manifest, &[&[99], &sections[1..]].concat()), "kind 99 is unknown");
    refused(&with(&[1], &[&[0, 2], &manifest[2..]].concat(), sections), "semantics version 2");
    refused(&with(&[2], &manifest, sections), "needs a newer release");
}

#[test]
fn a_stated_length_is_not_believed() {
    let mut huge_block = [&MAGIC[..], &[1]].concat();
    varint::put(&mut huge_block, u64::MAX);
    refused(&sealed(&huge_block), "shorter than its stated length");
    let huge_index = [&MAGIC[..], &[1, 10, 1, 253], &(1u64 << 40).to_le_bytes()].concat();
    refused(&sealed(&huge_index), "cannot be decoded");
}

#[test]
fn a_package_must_match_its_index_and_have_one_layout() {
    let mut drafts = [assigning(1, true), assigning(2, true)];
    drafts.sort_by_key(entry);
    let (index, bytes) = (drafts.each_ref().map(entry), drafts.each_ref().map(Draft::to_bytes));
    let [first, second] = bytes.each_ref().map(|bytes| (Kind::Certificate, bytes.as_slice()));
    let report = |text: &'static [u8]| (Kind::Report, text);
    let whole = forged_package(&index, &[first, second, report(b"a")]);
    assert_eq!(whole, package(&[drafts[1].clone(), drafts[0].clone(), drafts[1].clone()], "a"));

    let renamed = |name: &str| forged_package(&[(name.into(), index[0].1)], &[first]);
    refused(&renamed("../../outside.wcert"), "index");
    refused(&renamed(&index[0].0.replace("satisfiable", "unsatisfiable")), "index");
    refused(&forged_package(&[(index[0].0.clone(), index[1].1)], &[first]), "index");
    refused(&forged_package(&index, &[first]), "index");
    refused(&forged_package(&index[..1], &[first, second]), "index");
    refused(&forged_package(&[], &[report(b"safe")]), "index");

    let pair = |a: usize, b: usize| [index[a].clone(), index[b].clone()];
    refused(&forged_package(&pair(1, 0), &[second, first]), "canonical order");
    refused(&forged_package(&pair(0, 0), &[first, first]), "repeats");
    refused(&forged_package(&index, &[first, second, report(b"b"), report(b"a")]), "order");
    refused(&forged_package(&index, &[first, report(b"a"), second]), "only certificates");
    refused(&forged_package(&index[..1], &[first, (Kind::Lrat, b"")]), "only certificates");
    refused(&forged_package(&index[..1], &[first, report(b"\x1b[2J")]), "plain text");
    refused(&forged_package(&index[..1], &[(Kind::Certificate, &whole)]), "holds a package");
    refused(&package(&[assigning(1, true), assigning(2, false)], ""), "falsifies");
}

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
