//! Forged certificates about models. No claim that the checker accepts may be false.
//!
//! `MURPHY_SCALE=N` runs N times as many seeds, and `MURPHY_SEED=N` starts at that one.

use murphy::search::{Engine, SECOND};
use murphy_checker::Error;
use murphy_formats::manifest::{Answer, Subject};
use murphy_tests::forge::campaign::covers::SWAPS;
use murphy_tests::forge::campaign::{Campaign, Tally, relabelled};
use murphy_tests::forge::cover;
use murphy_tests::forge::edits::{EDITS, MISENCODINGS};
use murphy_tests::forge::honest::{limits, prove, settings, verify};
use murphy_tests::forge::questions::{about, seeds};
use murphy_tests::forge::variants;
use murphy_tests::random_model::alike::Flaw;

/// Prints the tallies, and requires that nothing false was accepted.
fn review(campaign: &Campaign) -> Tally {
    for (kind, tally) in &campaign.tallies {
        println!("{kind:32}{:8}{:8}{:8}", tally.made, tally.false_claims, tally.accepted);
    }
    let total = campaign.total();
    println!("{total:?}; {} searched again with raised bounds", campaign.raised);
    assert!(campaign.faults.is_empty(), "{}", campaign.faults.join("\n"));
    total
}

#[test]
fn no_accepted_claim_is_false() {
    let mut campaign = Campaign::default();
    seeds(20).for_each(|seed| campaign.run(seed));
    let total: Tally = review(&campaign);

    let edits = EDITS.iter().chain(&MISENCODINGS).map(|edit| edit.0);
    for kind in edits.chain(variants::KINDS).chain(["sets without some initial states"]) {
        assert!(campaign.tallies.contains_key(kind), "no forgery of the kind `{kind}`");
    }
    // Both outcomes must be common, or the oracle would have nothing to judge.
    assert!(total.false_claims > total.made / 5 && total.accepted > total.made / 50);
    assert!(campaign.raised > 0 && campaign.tallies["tree of refutations"].accepted > 0);
}

#[test]
fn no_accepted_cover_is_false() {
    let mut campaign = Campaign::default();
    seeds(20).for_each(|seed| campaign.run_covers(seed));
    let total: Tally = review(&campaign);

    for (kind, _) in cover::edits::EDITS {
        assert!(campaign.tallies.contains_key(kind), "no forgery of the kind `{kind}`");
    }
    assert!(total.false_claims > total.made / 5 && total.accepted > total.made / 50);
    // The liar's covers are accepted when they are true, so it is their lies that are rejected.
    let whole: Tally = campaign.tallies["cover of all states"];
    assert!(whole.accepted >= 5 && whole.false_claims >= 5 && campaign.raised > 0);
}

#[test]
fn no_bug_can_be_hidden_behind_a_swap_of_two_nodes() {
    let mut campaign = Campaign::default();
    let has_flaw = |&seed: &u64| Flaw::of(seed) != Flaw::None;
    seeds(48).filter(has_flaw).for_each(|seed| campaign.run_swaps(seed));
    review(&campaign);
    for kind in SWAPS {
        assert!(campaign.tallies[kind].false_claims > 0, "no forgery of the kind `{kind}`");
    }
}

/// Each corpus model that is safe, with the overrides that keep it small and the constant that
/// breaks it when it is false.
const TWINS: [(&str, &str, &str); 12] = [
    ("alternating_bit_fifo", "", "FIXED"),
    ("counter", "ATOMIC=true", "ATOMIC"),
    ("kafka_truncation", "", "FIXED"),
    ("lease_fencing", "", "FIXED"),
    ("ledger", "REPLICAS=3 TRANSFERS=1", "ATOMIC_APPLY"),
    ("lost_decision", "", "FIXED"),
    ("paxos", "", "DURABLE_PROMISE"),
    ("raft_election", "TERMS=1", "DURABLE_VOTE"),
    ("raft_figure8", "", "FIXED"),
    ("raft_replication", "SERVERS=2", "FIXED"),
    ("raft_vote_cleared", "", "FIXED"),
    ("stale_read", "", "FIXED"),
];

#[test]
fn the_evidence_of_a_safe_model_fails_on_its_broken_twin() {
    for (name, overrides, switch) in TWINS {
        let path = format!("{}/../corpus/{name}.mph", env!("CARGO_MANIFEST_DIR"));
        let source = std::fs::read_to_string(path).unwrap();
        let pairs = overrides.split_whitespace().filter_map(|pair| pair.split_once('='));
        let constants = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        let safe = about(&Subject { source, constants, ..Subject::default() }, &[]).swap_remove(0);
        let mut broken = safe.clone();
        broken.subject.constants.retain(|constant| constant.0 != switch);
        broken.subject.constants.push((switch.into(), "false".into()));
        broken.subject.constants.sort();

        let (drafts, stopped) = prove(&safe, &settings(Engine::Portfolio, 2, 60 * SECOND));
        assert_eq!((drafts[0].answer, stopped), (Answer::Safe, None), "{name}");
        verify(&drafts[0], &limits(2)).unwrap();
        let moved = verify(&relabelled(&drafts[0], &broken), &limits(2));
        let rules = [
            "chart",
            "split tree",
            "layer",
            "list",
            "children",
            "diagram",
            "cell",
            "queue",
            "element",
            "pointer",
            "permutation",
        ];
        let by_a_rule = |reason: &str| rules.iter().any(|rule| reason.contains(rule));
        let refused = matches!(&moved, Err(Error::Rejected(reason)) if by_a_rule(reason));
        assert!(refused, "{name}: {moved:?}");
    }
}
