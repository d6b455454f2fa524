//! Verdicts on random circuits, beside a plain search.

use std::collections::{BTreeMap, BTreeSet};

use murphy::certify::Draft;
use murphy::circuit::{self, Circuit, Report, Status};
use murphy::encode::circuit::text;
use murphy_formats::aiger::Aig;
use murphy_formats::manifest::{Answer, Digest, Question};
use murphy_formats::package;
use murphy_tests::circuit_search::{Values, refutes, shortest_violation};
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;

use super::definition::Definition;
use super::random::{self, Witness};
use super::{import, options};

fn cases(count: u64) -> impl Iterator<Item = (Aig, ChaCha8Rng)> {
    (0..count).map(|seed| {
        println!("seed {seed}");
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        (random::circuit(&mut random), random)
    })
}

fn check(model: &Aig, events: u64, properties: Vec<String>) -> Report {
    let mut options = options();
    options.properties = properties;
    circuit::check(&Circuit::parse(model.encode()).unwrap(), events, &options).unwrap()
}

#[test]
fn a_bounded_check_finds_the_shortest_violation_or_proves_that_there_is_none() {
    let mut lengths: BTreeSet<Option<u64>> = BTreeSet::new();
    for (model, mut random) in cases(400) {
        let events: u64 = random.random_range(0..6);
        let is_narrowed: bool = model.properties().len() == 2 && random.random();
        let report =
            check(&model, events, Vec::from_iter(is_narrowed.then(|| model.property_name(1))));
        let shortest = shortest_violation(&model, if is_narrowed { &[0] } else { &[] });
        let expected: Option<u64> = shortest.filter(|&length| length <= events);
        assert_eq!(report.counterexample().map(circuit::Trace::length), expected);
        assert_eq!(report.status() == Status::Safe, expected.is_none());
        assert_eq!(report.is_minimal(), expected.is_some());
        lengths.insert(expected);
    }
    assert!(lengths.is_superset(&[None, Some(0), Some(1), Some(2)].into()), "{lengths:?}");
}

#[test]
fn a_witness_is_valid_just_if_it_meets_the_definition() {
    let mut outcomes: BTreeMap<Option<&str>, usize> = BTreeMap::new();
    for (model, mut random) in cases(250) {
        let mut witness = Witness::honest(&model, &mut random);
        for _ in 0..4 {
            let definition = Definition { model: &model, witness: &witness };
            let expected: Option<&str> = definition.first_failure();
            let report = import(&text(&model), &witness.text()).unwrap();
            assert_eq!(report.failure().map(circuit::Failure::obligation), expected, "{witness:?}");
            match report.failure() {
                Some(failure) => assert!(definition.confirms(failure), "{failure:?}"),
                None => {
                    assert_eq!(report.status(), Status::Safe);
                    assert_eq!(shortest_violation(&model, &[]), None);
                }
            }
            *outcomes.entry(expected).or_default() += 1;
            witness.edit(&mut random);
        }
    }
    assert!(outcomes.len() == 7 && outcomes.values().all(|&count| count >= 5), "{outcomes:?}");
}

#[test]
fn no_mapping_makes_an_unsafe_circuit_safe() {
    let (mut accepted, mut unsafe_circuits) = (0, 0);
    for (model, mut random) in cases(300) {
        let is_safe: bool = shortest_violation(&model, &[]).is_none();
        unsafe_circuits += usize::from(!is_safe);
        let mut witness = Witness::honest(&model, &mut random);
        if !is_safe {
            // It is then inductive, so only the mapping stands between it and a false verdict.
            witness.aig.bad.drain(..model.properties().len());
        }
        for _ in 0..4 {
            witness.edit_wildly(&model, &mut random);
            let status: Status = import(&text(&model), &witness.text()).unwrap().status();
            assert!(
                status == Status::Rejected || (status == Status::Safe && is_safe),
                "{witness:?}"
            );
            accepted += usize::from(status == Status::Safe);
        }
    }
    assert!(accepted > 50 && unsafe_circuits > 50, "{accepted} {unsafe_circuits}");
}

#[test]
fn a_trace_is_valid_just_if_it_reaches_the_property_that_it_names() {
    let mut outcomes: BTreeSet<Result<u64, &str>> = BTreeSet::new();
    for (model, mut random) in cases(600) {
        let mut bits = |count: usize| Vec::from_iter((0..count).map(|_| random.random_bool(0.3)));
        let mut latches: Vec<bool> = bits(model.latches.len());
        let inputs = [(); 4].map(|()| bits(model.inputs));
        let line = |bits: &Vec<bool>| {
            String::from_iter(bits.iter().map(|&bit| if bit { '1' } else { '0' }).chain(['\n']))
        };
        let trace =
            format!("1\nb0\n{}{}.\n", line(&latches), String::from_iter(inputs.iter().map(line)));

        let mut expected: Result<u64, &str> = Err("bad");
        for (step, inputs) in (0..).zip(&inputs) {
            let state = Values::new(&model, [&inputs[..], &latches].concat());
            latches = model.latches.iter().map(|latch| state.of(latch.next)).collect();
            expected = match step {
                0 if !state.is_reset(&model, |_| true) => Err("reset"),
                _ if !state.is_allowed(&model) => Err("constraint"),
                _ if state.of(model.properties()[0]) => Ok(step),
                _ => continue,
            };
            break;
        }
        let report = import(&text(&model), &trace).unwrap();
        let length: Option<u64> = report.counterexample().map(circuit::Trace::length);
        assert_eq!(length.ok_or_else(|| report.failure().unwrap().obligation()), expected);
        outcomes.insert(expected);
    }
    let wanted = [Ok(0), Ok(1), Err("reset"), Err("constraint"), Err("bad")];
    assert!(outcomes.is_superset(&wanted.into()), "{outcomes:?}");
}

/// Changes the circuit, the question, the answer or a bit of the evidence, and gives the circuit.
fn forge(draft: &mut Draft, model: &Aig, random: &mut ChaCha8Rng) -> Aig {
    let mut model: Aig = model.clone();
    let Question::Circuit(question) = &mut draft.question else { unreachable!() };
    let number: u64 = random.random_range(0..6);
    match random.random_range(0..8) {
        0 => question.events = random.random_bool(0.7).then_some(number),
        1 => question.left_out = if question.left_out.is_empty() { vec![0] } else { vec![] },
        2 => {
            let answers =
                [Answer::Safe, Answer::NoneShorter(number), Answer::Counterexample(number)];
            draft.answer = answers[random.random_range(0..3)];
        }
        3 => {
            let section: usize = random.random_range(1..draft.sections.len());
            let bytes: &mut Vec<u8> = &mut draft.sections[section].1;
            let position: usize = random.random_range(0..bytes.len());
            bytes[position] ^= 1 << random.random_range(0..4);
        }
        _ => random::edit(&mut model, random),
    }
    draft.sections[0].1 = model.encode();
    question.circuit = Digest::of(&draft.sections[0].1);
    model
}

#[test]
fn no_forged_certificate_with_a_false_claim_is_accepted() {
    let (mut accepted, mut false_claims) = (0, 0);
    for (model, mut random) in cases(120) {
        let witness: String = Witness::honest(&model, &mut random).text();
        let reports = [
            import(&text(&model), &witness).unwrap(),
            check(&model, random.random_range(0..3), vec![model.property_name(0)]),
        ];
        for (_, bytes) in reports.iter().flat_map(Report::certificates) {
            let package::Certificate { claim, sections, .. } =
                package::open(bytes).unwrap().certificates.remove(0);
            let sections = sections.iter().map(|(kind, bytes)| (*kind, bytes.to_vec())).collect();
            let honest = Draft { question: claim.question, answer: claim.answer, sections };
            for _ in 0..25 {
                let mut draft: Draft = honest.clone();
                let model: Aig = forge(&mut draft, &model, &mut random);
                let Question::Circuit(question) = &draft.question else { unreachable!() };
                let is_false: bool = refutes(&model, question, draft.answer);
                // `verify` would turn a panic into a rejection.
                let result = murphy_checker::claims::verify(
                    &draft.claim(),
                    &draft.evidence(),
                    &Default::default(),
                );
                assert!(!(is_false && result.is_ok()), "{draft:?}");
                accepted += usize::from(result.is_ok());
                false_claims += usize::from(is_false);
            }
        }
    }
    assert!(accepted > 300 && false_claims > 300, "{accepted} {false_claims}");
}
