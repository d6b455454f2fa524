//! The frames of a class: how many, which, and in what order.

use std::collections::BTreeSet;

use murphy_checker::Limits;
use murphy_checker::rules::frames::{axiom_clauses, failure_clauses, frames, require_model};
use murphy_checker::semantics::theory::{Allowance, Frame, FramedTheory};
use murphy_formats::manifest::Digest;
use murphy_formats::theory::Class;

use super::{corpus, read, tree};

fn class(code: &str, [points, values, stages, quorums]: [u32; 4]) -> Vec<Frame> {
    let (theory, allowance) = (tree(code), Allowance::new(&Limits::default()));
    let class = Class { points, values, stages, quorums };
    frames(&theory, Some(class), &allowance).unwrap().map(Result::unwrap).collect()
}

fn counts(frames: &[Frame], keep: impl Fn(&Frame) -> bool) -> [usize; 5] {
    [1, 2, 3, 4, 5]
        .map(|points| frames.iter().filter(|frame| frame.points == points && keep(frame)).count())
}

#[test]
fn the_classes_have_their_known_sizes() {
    let (all, small) = (class("", [5, 1, 1, 31]), class("", [5, 1, 1, 8]));
    assert_eq!(counts(&all, |_| true), [1, 3, 14, 165, 14_480]);
    assert_eq!(counts(&small, |_| true), [1, 3, 14, 118, 958]);
    assert!(all.iter().filter(|frame| frame.quorums.len() <= 8).eq(&small));
    let by_size =
        [1, 2, 3, 4, 5, 6, 7, 8].map(|size| counts(&small, |frame| frame.quorums.len() == size)[4]);
    assert_eq!(by_size, [1, 4, 12, 32, 73, 149, 264, 423]);
    let limits = Limits::default();
    for (count, expected) in [(2, [1, 2, 7, 40, 364]), (3, [1, 2, 6, 29, 225])] {
        let theory = tree(&format!("axiom A: twined({count})"));
        let is_twined = |frame: &Frame| {
            let allowance = Allowance::new(&limits);
            require_model(&FramedTheory::new(&theory, frame, &allowance).unwrap(), &[]).is_ok()
        };
        assert_eq!(counts(&small, is_twined), expected);
    }
}

#[test]
fn renaming_the_listed_families_gives_every_family_on_four_points() {
    let closed = |family: &u32| {
        let has = |set: u32| family >> set & 1 == 1;
        !has(0)
            && has(15)
            && (0..256)
                .all(|pair| !has(pair / 16) || !has(pair % 16) || has((pair / 16) | (pair % 16)))
    };
    let expected: BTreeSet<u32> = (0..1 << 16).filter(closed).collect();
    let orders = (0..256).map(|n: u32| [0, 2, 4, 6].map(|shift| n >> shift & 3));
    let renamings: Vec<[u32; 4]> =
        orders.filter(|order| BTreeSet::from(*order).len() == 4).collect();
    let mut found = BTreeSet::new();
    for frame in class("", [4, 1, 1, 15]).iter().filter(|frame| frame.points == 4) {
        for renaming in &renamings {
            let mask =
                |quorum: &Vec<usize>| quorum.iter().map(|&point| 1 << renaming[point]).sum::<u32>();
            found.insert(frame.quorums.iter().map(|quorum| 1 << mask(quorum)).sum::<u32>());
        }
    }
    assert_eq!((expected.len(), &found), (2271, &expected));
}

#[test]
fn sizes_go_by_their_sum_and_families_by_their_size() {
    let sizes = |code| -> Vec<String> {
        let frames = class(code, [2, 2, 2, 1]);
        frames
            .iter()
            .map(|frame| format!("{}{}{}", frame.points, frame.values, frame.stages))
            .collect()
    };
    assert_eq!(sizes(""), ["111", "112", "121", "211", "122", "212", "221", "222"]);
    assert_eq!(sizes("values u v"), ["121", "122", "221", "222"]);
    let families: Vec<String> =
        class("", [2, 1, 1, 8]).iter().map(|frame| format!("{:?}", frame.quorums)).collect();
    assert_eq!(families, ["[[0]]", "[[0, 1]]", "[[0], [0, 1]]", "[[0], [1], [0, 1]]"]);
}

/// Old certificates verify only while these stay as they are.
#[test]
fn the_order_of_frames_and_of_clauses_is_frozen() {
    let frames: Vec<u8> = class("", [5, 2, 2, 8]).iter().flat_map(Frame::to_bytes).collect();
    let (limits, mut clauses) = (Limits::default(), Vec::new());
    let extra = "```muql\nproperty Z: νX. ∃¹v. historically(X ⊕ FB(pulse)) ∨ ∀Q(X ≤ pulse)\n```";
    for source in ["basics", "semitopology", "crusader", "paxos"]
        .map(corpus)
        .into_iter()
        .chain([corpus("fixedpoints") + extra])
    {
        let (mut theory, allowance) = (read(&source).unwrap(), Allowance::new(&limits));
        theory.axioms.append(&mut theory.properties);
        let frame = Frame::declared(&theory, &allowance).unwrap();
        let circuit =
            axiom_clauses(&FramedTheory::new(&theory, &frame, &allowance).unwrap()).unwrap();
        clauses.extend(circuit.clauses().iter().flat_map(|literal| literal.to_le_bytes()));
    }
    let hashes = [frames, clauses].map(|bytes| format!("{:.16}", Digest::of(&bytes).to_string()));
    assert_eq!(hashes, ["6ab1e221a1300a6a", "b76ee0ec681a9c9a"]);
}

#[test]
fn the_example_in_the_specification_has_its_clauses() {
    let page = crate::support::page("specification/theory-certificates.md");
    let example = page.split("```dimacs").nth(1).unwrap().split("```").next().unwrap();
    let expected: Vec<i32> = example.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let theory = tree("predicate P/0\naxiom A: TF(P)\nproperty G: T(P ∨ ¬P)");
    let (limits, frame) = (Limits::default(), &class("", [1; 4])[0]);
    let allowance = Allowance::new(&limits);
    let framed = FramedTheory::new(&theory, frame, &allowance).unwrap();
    let axioms = axiom_clauses(&framed).unwrap();
    let failure = failure_clauses(&framed, axioms, &theory.properties[0].formula).unwrap();
    assert_eq!(failure.clauses(), expected);
}
