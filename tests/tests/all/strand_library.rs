//! The `murphy::strands` library, through its public interface.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use murphy::strands::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[path = "../../../prover/examples/injected_faults.rs"]
mod injected_faults;
#[path = "../../../prover/examples/link_deliveries.rs"]
mod link_deliveries;

fn space(lengths: &[usize]) -> Space {
    Space::new(lengths.iter().copied()).unwrap()
}

fn set<C: Clone>(strands: &[impl AsRef<[C]>]) -> StrandSet<C> {
    let strand = |(index, commands): (usize, &[C])| {
        Strand::new(format!("s{index}"), commands.to_vec()).unwrap()
    };
    StrandSet::new(strands.iter().map(AsRef::as_ref).enumerate().map(strand)).unwrap()
}

fn adding<'a>(claims: impl IntoIterator<Item = Claim<'a, i64>>) -> Contract<'a, i64, i64> {
    Contract::new(0, |total, amount| *total += amount, claims).unwrap()
}

fn plan(ceiling: u64, samples: u64) -> Plan {
    Plan::new(ceiling, samples).unwrap()
}

#[test]
fn examples_run() {
    injected_faults::main().unwrap();
    link_deliveries::main().unwrap();
}

#[test]
fn bad_declarations_are_refused() {
    let strand = |name: &str| Strand::new(name, [1]).unwrap();
    let many = |count: usize| StrandSet::new((0..count).map(|index| strand(&index.to_string())));
    assert_eq!(Strand::<u8>::new("idle", []), Err(Refusal::EmptyStrand("idle".into())));
    let repeated = StrandSet::new(["a", "b", "a"].map(strand));
    assert_eq!(repeated, Err(Refusal::RepeatedName("a".into())));
    assert_eq!(many(0), Err(Refusal::TooFewStrands(0)));
    assert_eq!(many(1), Err(Refusal::TooFewStrands(1)));
    assert!(many(2).is_ok() && many(256).is_ok());
    assert_eq!(many(257), Err(Refusal::TooManyStrands(257)));
    assert_eq!(Space::new([1, 0]), Err(Refusal::EmptyStrand("1".into())));
    assert_eq!(Space::new([usize::MAX, 1]), Err(Refusal::TooManySteps));
    assert_eq!(Plan::new(0, 1), Err(Refusal::ZeroCeiling));
    assert_eq!(Plan::new(1, 0), Err(Refusal::ZeroSamples));
    let contract = |claims: Vec<Claim<'static, u8>>| Contract::new(0, |_, _: &u8| {}, claims);
    assert_eq!(contract(vec![]).unwrap_err(), Refusal::NoClaim);
    let twice = vec![Claim::always("c", |_| true), Claim::never("c", |_| false)];
    assert_eq!(contract(twice).unwrap_err(), Refusal::RepeatedName("c".into()));
}

#[test]
fn sizes_are_exact() {
    for (lengths, size) in [
        (&[2, 2][..], 6u64),
        (&[6, 6], 924),
        (&[3, 3, 3, 3], 369_600),
        (&[32, 32], 1_832_624_140_942_590_534),
        (&[1, 4_000_000_000], 4_000_000_001),
    ] {
        assert_eq!(space(lengths).size(), size.into());
        assert_eq!(space(lengths).size_within(size), Some(size));
        assert_eq!(space(lengths).size_within(size - 1), None);
    }
    assert_eq!(space(&[1; 256]).size(), (1..=256u32).map(BigUint::from).product());
    assert_eq!(space(&[1 << 30, 1 << 30]).size_within(u64::MAX), None);
}

#[test]
fn deposit_against_withdrawal_fails_at_the_second_schedule() {
    let strands = set(&[[5], [-5]]);
    let contract = adding([Claim::never("overdrawn", |balance| *balance < 0)]);
    let exploration = explore(&strands, &contract, &plan(2, 1));
    assert_eq!((exploration.mode(), exploration.halt()), (Mode::Exhaustive, Halt::Counterexample));
    let census = exploration.census();
    assert_eq!((exploration.explored(), census.held, census.violated, census.steps), (2, 1, 1, 3));
    let found = exploration.counterexample().unwrap();
    assert_eq!(found.site(), &Site::Walked { index: 1 });
    assert_eq!(
        exploration.to_string(),
        "uncertified: in schedule 2, claim `overdrawn` (never) is violated after step 1; \
         choices [1, 0], material [1, 0]"
    );
    assert_eq!(strands.space().interpret(&[]).choices(), [0, 1]);
    assert_eq!(strands.space().interpret(&[255, 0, 91]).choices(), [1, 0]);
    assert_eq!(strands.merge(&[255, 0, 91]), [("s1", &-5), ("s0", &5)]);
    assert_eq!(contract.replay(&strands, &[255, 0, 91]).as_ref(), Some(found.finding()));
    assert_eq!(contract.replay(&strands, &[]), None);
    let reduced = contract.reduce(&strands, &[255, 0, 91], 100).unwrap();
    assert!(reduced.to_string().starts_with("reduced to material [1]: claim `overdrawn`"));
    assert_eq!(contract.reduce(&strands, &[], 100), None);
}

#[test]
fn encoding_inverts_interpretation() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let strands = [2, 3, 7, 256][random.random_range(0..4)];
        let space = Space::new((0..strands).map(|_| random.random_range(1..4))).unwrap();
        let length = random.random_range(0..2 * space.steps());
        let mut material: Vec<u8> = (0..length).map(|_| random.random()).collect();
        let schedule = space.interpret(&material);
        assert_eq!(space.encode(schedule.choices()).unwrap(), schedule.material());
        assert_eq!(space.interpret(schedule.material()), schedule);
        material.resize(space.steps(), 0);
        assert_eq!(space.interpret(&material), schedule);
    }
    assert_eq!(space(&[1; 256]).interpret(&[255, 255, 253]).choices()[..3], [255, 0, 254]);
}

#[test]
fn unlawful_choices_are_refused() {
    let encode = |choices: &[u8]| space(&[1, 2]).encode(choices).unwrap_err();
    assert_eq!(encode(&[0, 1]), Refusal::WrongLength { expected: 3, found: 2 });
    assert_eq!(encode(&[0, 1, 1, 1]), Refusal::WrongLength { expected: 3, found: 4 });
    assert_eq!(encode(&[0, 2, 1]), Refusal::UnknownStrand { position: 1, strand: 2 });
    assert_eq!(encode(&[0, 1, 0]), Refusal::FinishedStrand { position: 2, strand: 0 });
}

#[test]
fn the_walk_meets_every_schedule_in_order_and_runs_each_prefix_once() {
    for lengths in [&[1, 1][..], &[2, 2], &[6, 6], &[1, 3, 2], &[2, 1, 2, 1]] {
        let commands: Vec<Vec<u8>> = (0..).zip(lengths).map(|(n, &len)| vec![n; len]).collect();
        let strands = set(&commands);
        let expected: Vec<Vec<u8>> =
            strands.space().schedules().map(|schedule| schedule.choices().to_vec()).collect();
        assert!(expected.is_sorted_by(|a, b| a < b));
        assert_eq!(strands.space().size(), expected.len().into());

        let (calls, met) = (Cell::new(0), Cell::new(0));
        let step = |history: &mut Vec<u8>, strand: &u8| {
            calls.set(calls.get() + 1);
            history.push(*strand);
        };
        let in_order = |history: &Vec<u8>| *history == expected[met.replace(met.get() + 1)];
        let contract = Contract::new(vec![], step, [Claim::settled("in order", in_order)]).unwrap();
        let exploration = explore(&strands, &contract, &plan(expected.len() as u64, 1));
        let exhausted = Standing::Exhaustive(WalkStanding::UncertifiedExhausted);
        assert_eq!(
            (exploration.standing(), exploration.halt()),
            (&exhausted, Halt::SpaceExhausted)
        );
        assert_eq!((exploration.explored() as usize, met.get()), (expected.len(), expected.len()));
        let prefixes: BTreeSet<&[u8]> =
            expected.iter().flat_map(|all| (1..=all.len()).map(|end| &all[..end])).collect();
        assert_eq!(
            (calls.get(), exploration.census().steps as usize),
            (prefixes.len(), calls.get())
        );
    }
}

#[test]
fn a_long_strand_needs_no_deep_stack() {
    let strands = set(&[vec![0; 500_000], vec![1]]);
    let contract = adding([Claim::eventually("two", |total| *total == 2)]);
    let exploration = explore(&strands, &contract, &plan(u64::MAX, 1));
    assert_eq!(exploration.counterexample().unwrap().finding().steps(), 500_001);
}

/// The first step at which a whole history violates a claim, straight from the definitions.
fn first_violation(kind: ClaimKind, level: i64, totals: &[i64]) -> Option<usize> {
    let last = totals.len() - 1;
    (0..=last).find(|&at| match kind {
        ClaimKind::Always => totals[at] < level,
        ClaimKind::Never => totals[at] == level,
        ClaimKind::Eventually => at == last && !totals.contains(&level),
        ClaimKind::StaysTrue => totals[at] < level && totals[..at].iter().any(|&t| t >= level),
        ClaimKind::NeverDecreases => totals[..at].iter().any(|&t| t.min(level) > totals[at]),
        _ => at == last && totals[at] < level,
    })
}

#[test]
fn every_kind_of_claim_agrees_with_its_definition() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut outcomes = BTreeSet::new();
    for round in 0..3_000 {
        let mut strand = || -> Vec<i64> {
            (0..random.random_range(1..3)).map(|_| random.random_range(-2..4)).collect()
        };
        let strands = set(&[strand(), strand(), strand()]);
        let level = random.random_range(-3..5);
        let (kind, claim) = match round % 6 {
            0 => (ClaimKind::Always, Claim::always("c", |t| *t >= level)),
            1 => (ClaimKind::Never, Claim::never("c", |t| *t == level)),
            2 => (ClaimKind::Eventually, Claim::eventually("c", |t| *t == level)),
            3 => (ClaimKind::StaysTrue, Claim::stays_true("c", |t| *t >= level)),
            4 => (ClaimKind::NeverDecreases, Claim::never_decreases("c", |t| level.min(*t))),
            _ => (ClaimKind::Settled, Claim::settled("c", |t| *t >= level)),
        };
        let contract = adding([claim]);
        let violation = |(index, schedule): (usize, Schedule)| {
            let mut totals = vec![0];
            for (_, amount) in strands.merge(schedule.material()) {
                totals.push(totals[totals.len() - 1] + amount);
            }
            Some((index as u64 + 1, schedule, kind, first_violation(kind, level, &totals)?))
        };
        let walked = strands.space().schedules().enumerate().find_map(violation);
        let drawn = strands.space().samples("", 0).take(8).enumerate().find_map(violation);
        outcomes.insert((round % 6, walked.is_some()));
        for (ceiling, expected) in [(1_000, walked), (1, drawn)] {
            let exploration = explore(&strands, &contract, &plan(ceiling, 8));
            let actual = exploration.counterexample().map(|found| {
                let finding = found.finding();
                assert_eq!(contract.replay(&strands, found.material()).as_ref(), Some(finding));
                (exploration.explored(), found.schedule().clone(), finding.kind(), finding.steps())
            });
            assert_eq!(actual, expected, "{strands:?} at {level}");
        }
    }
    assert_eq!(outcomes.len(), 12, "each kind must both hold and fail");
}

#[test]
fn a_sample_is_inconclusive_even_when_it_outnumbers_the_space() {
    let contract = adding([Claim::always("small", |total| *total < 9)]);
    let exploration = explore(&set(&[[1, 1], [1, 1]]), &contract, &plan(5, 500));
    assert_eq!(exploration.standing(), &Standing::Sampled(SampleStanding::UncertifiedNoneFound));
    assert_eq!((exploration.mode(), exploration.halt()), (Mode::Sampled, Halt::SamplesSpent));
    assert_eq!((exploration.explored(), exploration.census().steps), (500, 2_000));
    assert!(exploration.to_string().starts_with("uncertified: inconclusive"));
}

#[test]
fn a_longer_run_extends_a_shorter_one_and_its_site_names_the_draw() {
    // One strand must run 31 steps ahead, which uniform draws would all but never show.
    let strands = set(&[[1; 32], [-1; 32]]);
    let contract = adding([Claim::never("far behind", |total| *total <= -31)]);
    let run = |samples| explore(&strands, &contract, &plan(1_000, samples).seeded("bank", 7));
    let long = run(10_000);
    let found = long.counterexample().unwrap();
    let index = long.explored() - 1;
    assert_eq!(found.site(), &Site::Drawn { population: "bank".into(), seed: 7, index });
    let drawn = strands.space().samples("bank", 7).nth(index as usize);
    assert_eq!(drawn.as_ref(), Some(found.schedule()));
    assert_eq!(run(index + 1), long);
    assert_eq!(run(index).halt(), Halt::SamplesSpent);
}

#[test]
fn the_stream_is_fixed_by_population_and_seed() {
    let space = space(&[4, 4, 4]);
    let draw = |population, seed| -> Vec<Vec<u8>> {
        space.samples(population, seed).take(2).map(|drawn| drawn.choices().to_vec()).collect()
    };
    // Recorded seeds must mean the same in every release.
    let recorded = [[2, 0, 2, 1, 0, 2, 2, 0, 1, 0, 1, 1], [2, 0, 2, 2, 1, 2, 1, 1, 0, 1, 0, 0]];
    assert_eq!(draw("bank", 7), recorded);
    assert_ne!(draw("bank", 7), draw("bank", 8));
    assert_ne!(draw("bank", 7), draw("tank", 7));
}

#[test]
fn even_draws_are_uniform() {
    let mut counts = BTreeMap::new();
    for schedule in space(&[1, 3, 1]).samples("", 0).step_by(2).take(20_000) {
        *counts.entry(schedule).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 20);
    assert!(counts.values().all(|count| (870..1_130).contains(count)), "{counts:?}");
}

#[test]
fn reduction_keeps_the_claim_and_never_complicates() {
    let strands = set(&[[1; 8], [-1; 8], [2; 8]]);
    let contract = adding([
        Claim::never("low", |total| *total <= -3),
        Claim::never("high", |total| *total >= 18),
    ]);
    let mut claims = BTreeSet::new();
    for schedule in strands.space().samples("", 3).take(300) {
        let Some(finding) = contract.replay(&strands, schedule.material()) else { continue };
        let untried = contract.reduce(&strands, schedule.material(), 0).unwrap();
        assert_eq!((untried.schedule(), untried.finding()), (&schedule, &finding));
        let reduced = contract.reduce(&strands, schedule.material(), 10_000).unwrap();
        assert_eq!(reduced.finding().claim(), finding.claim());
        assert_eq!(contract.replay(&strands, reduced.material()).as_ref(), Some(reduced.finding()));
        let rank = |material: &[u8]| (material.len(), material.to_vec());
        assert!(rank(reduced.material()) <= rank(untried.material()));
        if finding.claim() == "low" {
            assert_eq!(reduced.material(), [1, 1, 1]);
        }
        claims.insert(finding.claim().to_owned());
    }
    assert_eq!(claims.len(), 2);
}

#[test]
fn reduction_stops_when_its_attempts_are_spent() {
    let mut asked = 0;
    let material = space(&[50, 50]).reduce(&[1; 40], 7, |_| {
        asked += 1;
        false
    });
    assert_eq!((asked, material), (7, vec![1; 40]));
}
