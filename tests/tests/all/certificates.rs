//! The archived certificates, which every later release must accept.
//!
//! They pin all that version 1 depends on: a proof names states, messages, variables and clauses by
//! number, so it is rejected if any numbering or the order of any clauses changes.

use std::collections::BTreeSet;

use murphy_formats::argument::{Argument, Cell, Rule};
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::Digest;

use crate::support::{Sandbox, repository};

/// Each file that `SHA256SUMS` lists, with its hash.
fn listed() -> Vec<(String, String)> {
    let sums = std::fs::read_to_string(repository("certificates/SHA256SUMS")).unwrap();
    sums.lines()
        .map(|line| line.split_once("  ").unwrap())
        .map(|(hash, name)| (name.into(), hash.into()))
        .collect()
}

#[test]
fn no_archived_file_has_changed() {
    let names = std::fs::read_dir(repository("certificates"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    assert_eq!(
        names.count(),
        listed().len() + 2,
        "only the README and the list itself are not listed"
    );
    for (name, hash) in listed() {
        let bytes = std::fs::read(repository("certificates").join(&name)).unwrap();
        assert_eq!(Digest::of(&bytes).to_string(), hash, "{name}");
    }
}

#[test]
fn every_one_is_accepted_with_the_claim_and_verdict_in_its_name() {
    for (name, _) in listed() {
        let bytes = std::fs::read(repository("certificates").join(&name)).unwrap();
        let verdicts = murphy_checker::verify(&bytes, &Default::default())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        let named = |verdict: &murphy_checker::Verdict| {
            name.contains(&format!("{}-{}", verdict.word(), &verdict.claim()[..16]))
        };
        assert!(verdicts.iter().any(named), "{name}: {verdicts:?}");
    }
    let folder = repository("certificates");
    Sandbox::new().run(&format!("murphy-check '{}'", folder.display())).exits(0).says("minimal");
}

#[test]
fn they_cover_every_answer_rule_and_cell() {
    let (mut answers, mut rules, mut cells) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let variant = |debug: String| debug.split(['(', ' ']).next().unwrap().to_owned();
    for (name, _) in listed() {
        for draft in murphy::certify::read(&repository("certificates").join(name)).unwrap() {
            answers.insert(draft.answer.word());
            for (_, bytes) in
                draft.sections.iter().filter(|section| section.0 == SectionKind::Argument)
            {
                let head = Argument::parse(bytes).unwrap().head;
                let rule: &Rule = &head.rule;
                rules.insert((variant(format!("{rule:?}")), head.closed));
                cells.extend(head.cells.iter().map(|cell: &Cell| variant(format!("{cell:?}"))));
            }
        }
    }
    assert_eq!(answers.len(), 15, "{answers:?}");
    assert_eq!(
        rules.len(),
        6,
        "sets and lists closed and not, an unrolling, which never is, and a cover, which always is: {rules:?}"
    );
    assert_eq!(cells.len(), 9, "{cells:?}");
}
