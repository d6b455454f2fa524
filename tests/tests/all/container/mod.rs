//! The container, on files that are damaged, ill formed or hostile.

mod commands;

use murphy::certify::Draft;
use murphy::encode::seal;
use murphy_checker::{Error, Limits, verify};
use murphy_formats::container::{Container, MAGIC, SectionKind};
use murphy_formats::manifest::{Digest, Manifest};
use murphy_formats::{codec, varint};

use crate::formulas::{assigning, package};
use crate::support::page;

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

fn forged_package(index: &[(String, Digest)], sections: &[(SectionKind, &[u8])]) -> Vec<u8> {
    seal(&Container { manifest: Manifest::Package(index.into()), sections: sections.into() })
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn the_example_in_the_specification_is_what_is_written() {
    let page = page("specification/format.md");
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
    let [first, second] =
        bytes.each_ref().map(|bytes| (SectionKind::Certificate, bytes.as_slice()));
    let report = |text: &'static [u8]| (SectionKind::Report, text);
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
    refused(&forged_package(&index[..1], &[first, (SectionKind::Lrat, b"")]), "only certificates");
    refused(&forged_package(&index[..1], &[first, report(b"\x1b[2J")]), "plain text");
    refused(&forged_package(&index[..1], &[(SectionKind::Certificate, &whole)]), "holds a package");
    refused(&package(&[assigning(1, true), assigning(2, false)], ""), "falsifies");
}
