//! On seeded random models, every verdict agrees with a plain search for fair cycles, and no evidence
//! gets the opposite verdict accepted.

use std::collections::BTreeMap;

use murphy::base::progress::Silent;
use murphy::certify::{Draft, Verifier};
use murphy::model::{self, Decided, Engine, Session, Status};
use murphy::walk;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, ProgressKind};
use murphy_checker::semantics::start::{Start, Starts};
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::Question;
use murphy_formats::timeline::{Event, Sequel, length, opening};
use murphy_tests::fair_cycles::FairCycles;
use murphy_tests::random_model::restless;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::listing::Listing;
use super::{one_job, parse, rejection};

const FEWEST_STATES: usize = 6;
const MOST_STATES: usize = 400;

/// How often each kind of result came up with each feature of a model.
type Coverage = BTreeMap<(&'static str, &'static str), usize>;

const FEATURES: [&str; 17] = [
    "network unordered",
    "network fifo",
    "network persistent",
    "messages:",
    "drops:",
    "duplicates:",
    "time:",
    "heals:",
    "crashpoint",
    "assume",
    "monitor",
    "fair action",
    "strong action",
    "prefix",
    "choose([0, 2])",
    "on Q when",
    "on crash",
];

#[test]
fn every_verdict_agrees_with_a_plain_search() {
    compare_all(Engine::Portfolio);
}

/// The diagrams try each property first, with the checker's own steps. So a step that removed too much
/// would prove a false one.
#[test]
fn every_verdict_agrees_when_the_diagrams_go_first() {
    compare_all(Engine::Saturation);
}

fn compare_all(engine: Engine) {
    let mut coverage = Coverage::new();
    for seed in murphy_tests::forge::questions::seeds(40) {
        compare(seed, engine, &mut coverage);
    }
    for feature in FEATURES {
        let has = |result: &'static str| coverage.contains_key(&(feature, result));
        assert!(
            has("holds") && (has("loop") || has("stop")),
            "too little with {feature}: {coverage:?}"
        );
    }
    for ending in ["stop", "trap", "failure"] {
        assert!(coverage.keys().any(|&(_, result)| result == ending), "no {ending}");
    }
}

fn compare(seed: u64, engine: Engine, coverage: &mut Coverage) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let source: String = restless::protocol(seed);
    let mut options = one_job();
    options.engine = engine;
    let Ok(session) = Session::open(&model::Model::new(&source), &options, Default::default())
    else {
        panic!("the model is invalid:\n{source}");
    };
    // A draft may send more at its start than its cap allows.
    let Ok(starts) = Starts::of(&session.model) else { return };
    let mut prefix: Vec<Event> = Vec::new();
    if seed.is_multiple_of(4) {
        let start: Start = starts.states.choose(&mut random).unwrap().clone();
        prefix = random_prefix(&session.model, start, &mut random);
    }
    let reference = FairCycles::new(&session.model, &prefix, MOST_STATES);
    let Some(reference) = reference.filter(|it| it.count() >= FEWEST_STATES) else { return };

    let verifier = Verifier::InProcess(Default::default());
    let claims: Vec<Decided> =
        session.check(Some(&prefix), &verifier, None, &Silent).unwrap().progress;
    let context = format!("seed {seed}, after {prefix:?}:\n{source}");
    for (property, claim) in session.model.progress.iter().zip(&claims) {
        let expected: Option<usize> = reference.nearest_violation(property);
        let status = if expected.is_some() { Status::Violated } else { Status::Holds };
        let found: Option<usize> =
            claim.timeline.as_ref().map(|events| (length(events) - length(&prefix)) as usize);
        assert_eq!(
            (claim.status(), found),
            (status, expected),
            "{}, {:?}, {context}",
            property.name,
            claim.stopped
        );
        let is_for_diagrams: bool = engine == Engine::Saturation
            && property.kind != ProgressKind::Possible
            && !session.model.bounds.allow_lasting_partition();
        if is_for_diagrams && status == Status::Holds {
            let kind: SectionKind = parse(claim.accepted[0].bytes.as_ref().unwrap()).sections[0].0;
            assert_eq!(kind, SectionKind::Narrowing, "{}, {context}", property.name);
        }
        let result: &str = match claim.stall.as_ref().map(|stall| &stall.sequel) {
            None => "holds",
            Some(Sequel::Loop(events)) if events.is_empty() => "stop",
            Some(Sequel::Loop(_)) => "loop",
            Some(Sequel::Trap) => "trap",
            Some(Sequel::Failure) => "failure",
        };
        let has = |feature: &&str| {
            source.contains(feature) || (*feature == "prefix" && !prefix.is_empty())
        };
        for feature in FEATURES.into_iter().filter(has) {
            *coverage.entry((feature, result)).or_default() += 1;
        }
    }
    forge(&claims, &mut random, &context);
}

fn random_prefix(model: &Model, start: Start, random: &mut ChaCha8Rng) -> Vec<Event> {
    let mut cluster: Cluster = start.state;
    let mut events: Vec<Event> = opening(&start.choices);
    while events.len() < 3
        && let Some(event) = walk::enabled(model, &cluster).unwrap().choose(random)
    {
        cluster.apply(model, event).unwrap();
        events.push(event.clone());
    }
    events
}

/// Offers each claim's evidence, as it is and with some ranks changed, for the claims beside it that
/// have the opposite verdict. A `timely` property and its plain twin make near misses.
fn forge(claims: &[Decided], random: &mut ChaCha8Rng, context: &str) {
    let neighbours = claims.windows(2).flat_map(|it| [(&it[0], &it[1]), (&it[1], &it[0])]);
    for (honest, target) in neighbours.filter(|(one, other)| one.status() != other.status()) {
        let mut drafts = vec![parse(honest.accepted[0].bytes.as_ref().unwrap())];
        if drafts[0].sections[0].0 == SectionKind::Listing {
            drafts.push(Listing::of(&drafts[0]).with(|listing| shuffle_ranks(listing, random)));
        }
        for draft in drafts {
            let forged = Draft { question: Question::Model(target.question.clone()), ..draft };
            let goal = &target.question.goal;
            assert!(rejection(&forged).is_some(), "{goal:?} is forged, {context}");
        }
    }
}

fn shuffle_ranks(listing: &mut Listing, random: &mut ChaCha8Rng) {
    for _ in 0..3 {
        let [one, other] =
            [0; 2].map(|_| random.random_range(0..listing.states.len() as u32) as usize);
        listing.states[one].marks = listing.states[other].marks.clone();
    }
}
