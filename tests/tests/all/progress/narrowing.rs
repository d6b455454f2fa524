//! Proofs of progress by sets of states: forgeries, and sizes that no listing reaches.

use murphy::certify::Draft;
use murphy::encode::{self, put_block};
use murphy::model::{self, Engine, Model, Options, Status};
use murphy_checker::rules::progress::narrowing::code;
use murphy_formats::argument::{Argument, Cell, Head, Rule};
use murphy_formats::container::SectionKind;
use murphy_formats::timeline::Event;
use murphy_formats::varint::Reader;

use super::forgeries::{
    asked, assert_accepted, assert_rejected, for_property, with_bound, with_source,
};
use super::{draft_of, example, one_job, rejection};
use crate::support::repository;

/// A diagram whose one state has 0 in every cell.
const ONLY_THE_START: &[u8] = &[1];

/// The narrowing that the diagrams find for one property.
#[track_caller]
fn honest(model: &Model, property: &str) -> Draft {
    let mut options: Options = one_job();
    (options.engine, options.properties) = (Engine::Saturation, Some(vec![property.into()]));
    let draft: Draft = draft_of(&model::check(model, &options).unwrap().progress()[0]);
    assert_eq!(draft.sections[0].0, SectionKind::Narrowing);
    assert_accepted(&draft);
    draft
}

/// The same certificate, with its closed set edited.
fn with_argument(draft: &Draft, edit: impl FnOnce(&mut Argument)) -> Draft {
    let mut reader = Reader(&draft.sections[0].1);
    let mut argument = Argument::parse(reader.block().unwrap()).unwrap();
    edit(&mut argument);
    let mut bytes: Vec<u8> = Vec::new();
    put_block(&mut bytes, &encode::argument(&argument));
    bytes.extend(reader.0);
    Draft { sections: vec![(SectionKind::Narrowing, bytes)], ..draft.clone() }
}

/// The same closed set, with these steps for the one instance. Each number is below 128.
fn with_steps(draft: &Draft, steps: &[&[u32]]) -> Draft {
    let mut bytes: Vec<u8> = Vec::new();
    put_block(&mut bytes, Reader(&draft.sections[0].1).block().unwrap());
    put_block(&mut bytes, &steps.concat().iter().map(|&number| number as u8).collect::<Vec<u8>>());
    Draft { sections: vec![(SectionKind::Narrowing, bytes)], ..draft.clone() }
}

fn head_of(draft: &Draft) -> Head {
    Argument::parse(Reader(&draft.sections[0].1).block().unwrap()).unwrap().head
}

/// Every step that needs no set, several times over.
fn with_every_plain_step(draft: &Draft) -> Draft {
    with_steps(draft, &[&[code::PRUNE, code::BALANCE, code::STARVE].repeat(5)])
}

/// A wheel that must turn for ever. Its states are numbered by `n`, and it is the cell at level 0.
const WHEEL: &str = r#"protocol "wheel";
    node Wheel {
        stable n: 0..3 = 0;
        fair action Turn { n = (n + 1) % 3; }
    }
    eventually Two: Wheel.n == 2;
    eventually Never: Wheel.n == 3;
    eventually Owed: Wheel.n == 0 ~> Wheel.n == 3;
    eventually Fails: 2 / (2 - Wheel.n) >= 0;
    stabilizes Away: Wheel.n != 0;
    possible Can: Wheel.n == 2;
    possible Cannot: Wheel.n == 3;"#;

fn wheel(property: &str) -> Draft {
    for_property(&honest(&Model::new(WHEEL), "Two"), property)
}

/// The steps that prove `Two`: the wheel never turns back without passing the goal.
const DOWNHILL: [&[u32]; 3] = [&[code::PRUNE], &[code::HEIGHTS, 0, 2, 1, 0], &[code::STARVE]];

#[test]
fn a_missing_state_is_rejected() {
    let proof: Draft = with_steps(&wheel("Two"), &DOWNHILL);
    assert_accepted(&proof);
    let lacking: Draft = with_argument(&proof, |argument| argument.bulk = ONLY_THE_START);
    assert_rejected(&lacking, "to a state that layer 0 lacks");
    assert_rejected(&with_argument(&proof, |argument| argument.bulk = &[]), "the last layer");
    let uncharted: Draft = with_argument(&proof, |argument| {
        (argument.chart, argument.bulk) = (Vec::new(), ONLY_THE_START);
    });
    assert_rejected(&uncharted, "the chart lacks");
    assert_rejected(
        &for_property(&proof, "Fails"),
        "the evaluation of instance 0 fails in the set",
    );
}

#[test]
fn a_height_that_rises_is_rejected() {
    assert_rejected(&with_steps(&wheel("Never"), &DOWNHILL), "has a height that a move raises");
    assert_rejected(&with_steps(&wheel("Two"), &DOWNHILL[1..]), "has a height that a move raises");
    let level: [&[u32]; 3] = [&[code::PRUNE], &[code::HEIGHTS, 0, 2, 1, 1], &[code::STARVE]];
    assert_rejected(&with_steps(&wheel("Two"), &level), "still lacks the goal");

    let gossip: Draft = honest(&example("gossip"), "Agreed");
    let flight = head_of(&gossip).cells.iter().position(|&cell| cell == Cell::Flight).unwrap();
    let counted: Draft = with_steps(&gossip, &[&[code::HEIGHTS, flight as u32, 0]]);
    assert_rejected(&counted, "gives heights to no part");
}

#[test]
fn a_set_must_hold_its_beginning_and_all_that_follows() {
    let [empty, start]: [&[u32]; 2] = [&[0], &[1, 1]];
    let (begin, escape) = ("that its set must begin with", "has a set that a move leads out of");
    let forgeries: [(&str, &[u32], &[u32], &str); 8] = [
        ("Owed", &[code::OWED], empty, "lacks a state in which the goal is owed"),
        ("Owed", &[code::OWED], start, escape),
        ("Away", &[code::OWED], start, "needs a trigger"),
        ("Away", &[code::AFTER_LACK], empty, begin),
        ("Away", &[code::AFTER_LACK], start, escape),
        ("Never", &[code::AFTER_MEETING, 0], start, begin),
        ("Never", &[code::AFTER_MEETING, 1], empty, "names no move"),
        ("Never", &[code::AFTER_LACK], &[2, 1, 1], "several sets"),
    ];
    for (property, step, set, why) in forgeries {
        assert_rejected(&with_steps(&wheel(property), &[step, set]), why);
    }
    assert_rejected(&with_steps(&wheel("Two"), &[&[7]]), "no step has the code 7");
    for property in ["Never", "Owed", "Away", "Cannot"] {
        assert_rejected(&with_every_plain_step(&wheel(property)), "still lacks the goal");
    }
    assert_accepted(&with_steps(&wheel("Can"), &DOWNHILL));
}

#[test]
fn a_debt_from_the_prefix_is_kept() {
    let source: String = WHEEL.replace("(n + 1) % 3", "min(n + 1, 1)").replace("== 2;", "== 1;");
    let mut options: Options = one_job();
    (options.engine, options.properties) = (Engine::Saturation, Some(vec!["Two".into()]));
    let proof = draft_of(&model::check(&Model::new(&source), &options).unwrap().progress()[0]);
    // After one turn the chart has one state, in which the trigger of `Owed` is false.
    let turn = Event::Act { node: 0, offer: 0, choices: Vec::new() };
    let later: Draft = with_argument(&asked(&proof, |it| it.after = vec![turn]), |argument| {
        argument.chart.truncate(1);
        (argument.chart[0].states, argument.bulk) = (0..1, ONLY_THE_START);
    });
    assert_accepted(&with_steps(&later, &[]));
    let forged: Draft = with_steps(&for_property(&later, "Owed"), &[&[code::OWED, 0]]);
    assert_rejected(&forged, "lacks a state in which the goal is owed");
}

#[test]
fn an_obligation_is_starved_only_where_it_is_enabled_enough() {
    let lock: Draft = honest(&example("spin_lock"), "Enters");
    for weaker in ["fair action Take(", "action Take("] {
        let forged: Draft = with_source(&lock, "strong action Take(", weaker);
        assert!(rejection(&forged).is_some(), "{weaker}");
        assert_rejected(&with_every_plain_step(&forged), "still lacks the goal");
    }

    // Another node's traffic fills the network again and again, which disables `Finish`.
    let crowded = r#"protocol "crowded";
        message Ping;
        node A { stable done: bool = false; strong action Finish { done = true; send Ping to B; } }
        node B { action Chatter { send Ping to self; } on Ping {} }
        eventually Done: A.done;
        bounds { messages: 1 }"#;
    let strong: Draft = honest(&Model::new(crowded), "Done");
    let weak: Draft = with_source(&strong, "strong action", "fair action");
    assert!(rejection(&weak).is_some());
    assert_rejected(&with_every_plain_step(&weak), "still lacks the goal");
}

#[test]
fn a_relaxation_that_is_sound_only_for_safety_is_rejected() {
    let source = r#"protocol "relaxed";
        message Ping;
        node A { stable got: bool = false; on start { send Ping to A; } on Ping { got = true; } }
        possible Any: true;
        bounds { messages: 2, drops: 1, duplicates: 1, crashes: 1, restarts: 1, time: 1 }"#;
    let on = |network: &str| source.replace("message Ping;", &format!("message Ping; {network}"));
    let persistent: String =
        on("network persistent;").replace("messages: 2, drops: 1, duplicates: 1, ", "");
    for source in [on(""), on("network fifo;"), persistent] {
        let proof: Draft = honest(&Model::new(&source), "Any");
        for cell in head_of(&proof).cells {
            let ignoring = with_argument(&proof, |it| it.head.cells.retain(|&other| other != cell));
            let is_part: bool = matches!(cell, Cell::Part(_));
            assert_rejected(&ignoring, if is_part { "ignores part" } else { "may not ignore" });
        }
    }
    let proof: Draft = wheel("Two");
    assert_rejected(&with_argument(&proof, |it| it.head.lossless = true), "may not be lossless");
    assert_rejected(&with_argument(&proof, |it| it.head.closed = false), "one closed set");
    assert_rejected(&with_argument(&proof, |it| it.head.rule = Rule::List), "one closed set");
    let lasting: Draft = with_bound(&with_bound(&proof, "partitions", "1"), "heals", "0");
    assert_rejected(&lasting, "a partition may last");
}

fn philosophers(count: usize) -> Model {
    let source = std::fs::read_to_string(repository("tests/peers/progress/philosophers.mph"));
    Model::new(&source.unwrap().replace("SIZE = 3", &format!("SIZE = {count}")))
}

/// Eight philosophers have over a hundred million states.
#[test]
fn the_default_search_proves_what_no_listing_could_with_the_same_bytes_at_any_number_of_jobs() {
    let drafts: [Draft; 2] = [1, 3].map(|jobs| {
        let mut options: Options = one_job();
        options.jobs = jobs;
        let report = model::check(&philosophers(8), &options).unwrap();
        assert_eq!(report.progress()[0].status(), Status::Holds);
        draft_of(&report.progress()[0])
    });
    assert_eq!(drafts[0].sections[0].0, SectionKind::Narrowing);
    assert!(drafts[0].to_bytes() == drafts[1].to_bytes());
}
