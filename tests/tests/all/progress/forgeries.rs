//! Forged loops, traps and ranks. Each differs from an honest certificate in one way.

use murphy::certify::Draft;
use murphy::encode::{self, listing::Rank};
use murphy::model::Model;
use murphy_checker::rules::progress::tree::code;
use murphy_formats::codec;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Network, Question, Subject};
use murphy_formats::timeline::{Event, Sequel, Stall};

use super::listing::Listing;
use super::{decide, draft_of, example, rejection};

#[track_caller]
pub fn assert_accepted(draft: &Draft) {
    assert_eq!(rejection(draft), None);
}

#[track_caller]
pub fn assert_rejected(draft: &Draft, why: &str) {
    let reason: String = rejection(draft).expect("the forgery is accepted");
    assert!(reason.contains(why), "no `{why}` in `{reason}`");
}

fn honest(model: &Model, property: &str) -> Draft {
    draft_of(&decide(model, property))
}

/// The same evidence, for a question that is changed.
pub fn asked(draft: &Draft, change: impl FnOnce(&mut ModelQuestion)) -> Draft {
    let mut changed: Draft = draft.clone();
    let Question::Model(question) = &mut changed.question else { unreachable!() };
    change(question);
    question.subject.bounds.sort();
    changed
}

pub fn with_bound(draft: &Draft, name: &str, value: &str) -> Draft {
    asked(draft, |question| {
        question.subject.bounds.retain(|bound| bound.0 != name);
        question.subject.bounds.push((name.into(), value.into()));
    })
}

#[track_caller]
pub fn with_source(draft: &Draft, old: &str, new: &str) -> Draft {
    asked(draft, |question| {
        assert!(question.subject.source.contains(old));
        question.subject.source = question.subject.source.replace(old, new);
    })
}

pub fn for_property(draft: &Draft, name: &str) -> Draft {
    asked(draft, |question| question.goal = Goal::Progress(name.into()))
}

/// A client that retries for ever, since the server does not answer. Node 0 is the client.
const IGNORED: &str = r#"protocol "ignored";
    message Ask;
    node Client {
        stable n: 0..2 = 0;
        stable done: bool = false;
        on start { arm Retry; }
        on restart { arm Retry; }
        timer Retry { send Ask to Server; arm Retry; }
        action Flip { n = 1 - n; crashpoint; }
        action Break when done { assert false; }
        fair action Finish when n == 1 { done = true; }
    }
    node Server { on Ask {} }
    eventually Done: Client.done;
    eventually Asked: Client.n == 1 ~> Client.done;
    eventually Zero: Client.n == 0;
    timely eventually Timely: Client.done;
    stabilizes Calm: Client.n == 0;
    possible Can: Client.done;
    bounds { messages: 2, drops: unlimited, duplicates: unlimited, crashes: unlimited,
             restarts: unlimited, partitions: unlimited }"#;

const FIRE: Event = Event::FireTimer { node: 0, timer: 0, choices: Vec::new() };

fn deliver(message: u64) -> Event {
    Event::Deliver { message, choices: Vec::new() }
}

fn act(offer: u32, choices: &[u32]) -> Event {
    Event::Act { node: 0, offer, choices: choices.into() }
}

fn stall(property: &str, way_in: &[Event], sequel: Sequel) -> Draft {
    let subject = Subject { source: IGNORED.into(), ..Subject::default() };
    let goal = Goal::Progress(property.into());
    Draft {
        question: Question::Model(ModelQuestion { subject, after: Vec::new(), goal }),
        answer: Answer::Stalls(way_in.len() as u64),
        sections: vec![
            (SectionKind::Timeline, encode::timeline(way_in)),
            (SectionKind::Stall, codec::encode(&Stall { instance: 0, sequel })),
        ],
    }
}

fn lasso(property: &str, way_in: &[Event], repeated: &[Event]) -> Draft {
    stall(property, way_in, Sequel::Loop(repeated.into()))
}

#[test]
fn an_unfair_loop_is_rejected() {
    let flip = || act(0, &[0]);
    let fair = lasso("Done", &[], &[FIRE, deliver(0)]);
    assert_accepted(&fair);
    assert_rejected(&lasso("Done", &[], &[]), "it starves a timer of node 0");
    assert_rejected(&lasso("Done", &[FIRE, FIRE], &[]), "it starves the delivery of Ask");
    assert_rejected(&lasso("Done", &[], &[flip(), flip()]), "it starves a timer");
    assert_rejected(&lasso("Done", &[flip()], &[FIRE, deliver(0)]), "it starves the action Finish");
    assert_rejected(
        &lasso("Done", &[Event::Crash { node: 0 }], &[]),
        "it starves the restart of node 0",
    );
    let cut = [FIRE, FIRE, Event::Partition { first: vec![0], second: vec![1] }];
    assert_rejected(&lasso("Done", &cut, &[]), "it starves healing");
    assert_accepted(&with_bound(&lasso("Done", &cut, &[]), "heals", "0"));
    assert_rejected(&with_bound(&fair, "time", "1"), "it starves the clock");

    let flickers = lasso("Done", &[], &[flip(), FIRE, deliver(0), flip()]);
    assert_accepted(&flickers);
    assert_rejected(
        &with_source(&flickers, "fair action", "strong action"),
        "it starves the action Finish",
    );
}

#[test]
fn an_obligation_whose_step_would_fail_is_still_enabled() {
    let fair = lasso("Done", &[], &[FIRE, deliver(0)]);
    assert_rejected(
        &with_source(&fair, "action Break when done", "fair action Break"),
        "starves the action Break",
    );
    let broken = [act(0, &[0]), act(1, &[]), act(1, &[])];
    assert_rejected(&lasso("Zero", &broken, &[]), "event 3 fails");
}

#[test]
fn a_loop_that_does_not_close_is_rejected() {
    assert_rejected(&lasso("Done", &[], &[FIRE, FIRE, deliver(0)]), "does not return");
    assert_rejected(&lasso("Done", &[], &[FIRE, deliver(0), act(0, &[0])]), "does not return");
    let ticks = lasso("Done", &[], &[FIRE, deliver(0), Event::AdvanceTime { ticks: 1 }]);
    assert_rejected(&with_bound(&ticks, "time", "1"), "does not return");
    assert_rejected(&lasso("Done", &[], &[FIRE, deliver(1)]), "event 2 is not enabled");
}

#[test]
fn a_loop_with_a_fault_is_rejected() {
    let restart = Event::Restart { node: 0, choices: Vec::new() };
    let faults: [&[Event]; 5] = [
        &[FIRE, Event::Drop { message: 0 }],
        &[FIRE, Event::Duplicate { message: 0 }, deliver(0), deliver(1)],
        &[FIRE, Event::Crash { node: 0 }, restart.clone(), deliver(0)],
        &[FIRE, act(0, &[1]), restart, act(0, &[0]), deliver(0)],
        &[FIRE, Event::Partition { first: vec![0], second: vec![1] }, Event::Heal, deliver(0)],
    ];
    for events in faults {
        assert_rejected(&lasso("Done", &[], events), "event 2 of the loop is a fault");
    }
}

#[test]
fn a_timely_loop_waits_for_the_network() {
    let hasty = [FIRE, FIRE, deliver(0), deliver(1)];
    assert_accepted(&lasso("Done", &[], &hasty));
    assert_rejected(
        &lasso("Timely", &[], &hasty),
        "event 2 of the loop is a timer that does not wait",
    );
    assert_accepted(&lasso("Timely", &[], &[FIRE, deliver(0)]));
}

#[test]
fn a_loop_must_owe_the_goal() {
    let (flip, round) = (act(0, &[0]), [FIRE, deliver(0)]);
    let flickers = [flip.clone(), flip.clone(), FIRE, deliver(0)];
    assert_rejected(&lasso("Asked", &[], &round), "the goal is not owed");
    assert_accepted(&lasso("Asked", &flickers[..2], &round));
    assert_accepted(&lasso("Asked", &[], &flickers));
    assert_rejected(&lasso("Zero", &[flip], &flickers), "the goal is true in the loop");
    assert_rejected(&lasso("Calm", &[], &round), "the goal is true throughout");
    assert_accepted(&lasso("Calm", &[], &flickers));
}

#[test]
fn a_stall_must_fit_its_claim() {
    let fair = lasso("Done", &[], &[FIRE, deliver(0)]);
    assert_rejected(&for_property(&fair, "Can"), "do not fit together");
    assert_rejected(&for_property(&fair, "Nothing"), "there is no progress property");
    assert_rejected(&stall("Done", &[], Sequel::Failure), "the evaluation does not fail");
    assert_rejected(&stall("Can", &[], Sequel::Trap), "do not fit together");
    assert_rejected(
        &Draft { answer: Answer::Stalls(1), ..fair.clone() },
        "the timeline has length 0",
    );
    assert_rejected(&Draft { answer: Answer::Progresses, ..fair.clone() }, "do not fit together");
    assert_rejected(&with_source(&fair, "Done:", "Done(i in 0..0):"), "has no instance 0");
    assert_rejected(&with_bound(&fair, "events", "9"), "no limit on `events`");
    assert_rejected(&with_bound(&fair, "timers", "9"), "no limit on `timers`");
}

#[test]
fn a_trap_must_be_closed_and_lack_the_goal() {
    let mut model: Model = example("silent_server");
    let trap = honest(model.set("FIXED", false), "Answerable");
    let listing = Listing::of(&trap);
    for position in 0..listing.states.len() {
        assert_rejected(&listing.with(|it| _ = it.states.remove(position)), "the listing");
    }
    assert_rejected(
        &with_source(&trap, "Answerable: Client.answered", "Answerable: false ~> false"),
        "not owed",
    );
    assert_rejected(&for_property(&trap, "Answered"), "do not fit together");

    let counts = "protocol \"p\"; node N { stable n: 0..3 = 0; action A when n < 2 { n += 1; } } possible G: N.n == 3;";
    let trap = honest(&Model::new(counts), "G");
    assert_rejected(
        &with_source(&trap, "N.n == 3", "N.n == 2"),
        "the goal is true in state 2 of the trap",
    );
}

/// Three states in a row, of which the first two are passing.
const COUNTS: &str = "protocol \"p\";
    node N { stable n: 0..3 = 0; fair action A when n < 2 { n += 1; } }
    eventually G: N.n == 2; stabilizes S: N.n == 2; possible P: N.n == 2;";

#[test]
fn a_rank_that_rises_is_rejected() {
    let listing = Listing::of(&honest(&Model::new(COUNTS), "G"));
    let marked = |marks: [u32; 3]| {
        listing.with(|it| {
            it.states.iter_mut().zip(marks).for_each(|(state, mark)| state.marks = vec![mark])
        })
    };
    assert_accepted(&marked([2, 1, 0]));
    assert_rejected(&marked([1, 2, 0]), "raises the rank");
    assert_rejected(&marked([1, 1, 0]), "stays within a passing rank");
    assert_rejected(&marked([2, 0, 0]), "needs a rank");
    assert_rejected(&marked([3, 1, 0]), "a rank that does not exist");
    assert_rejected(&marked([2, 1, 1]), "has a rank though the goal is true");
}

#[test]
fn a_debt_cannot_leave_the_ranks() {
    let source: String = COUNTS.replace("G: N.n == 2", "G: N.n == 0 ~> N.n == 2");
    let listing = Listing::of(&honest(&Model::new(&source), "G"));
    assert_rejected(&listing.with(|it| it.states[1].marks = vec![0]), "leaves the ranks");

    // Nor by a fault, by a prefix that has passed the trigger, or by a long advance of the clock.
    let crashes = "protocol \"p\"; node N { stable n: 0..2 = 0; fair action A { n = 1; } }
        eventually G: N.up ~> N.n == 1; bounds { crashes: 1, restarts: 1 }";
    let listing = Listing::of(&honest(&Model::new(crashes), "G"));
    let is_down_early =
        |it: &&mut super::listing::State| it.network[2..4] == [1, 0] && it.marks != [0];
    assert_rejected(
        &listing.with(|it| it.states.iter_mut().find(is_down_early).unwrap().marks = vec![0]),
        "leaves the ranks",
    );

    let stuck = "protocol \"p\"; node N { stable n: 0..2 = 1; action A when n == 0 { n = 1; } } eventually G: N.n == 0 ~> false;";
    let after = |question: &mut ModelQuestion| question.after = vec![act(0, &[])];
    let passed =
        with_source(&asked(&honest(&Model::new(stuck), "G"), after), "0..2 = 1", "0..2 = 0");
    assert_rejected(&passed, "is owed at a start with no rank");
    assert_rejected(&with_source(&passed, "N.n == 0 ~>", "1 / N.n == 0 ~>"), "fails in the prefix");

    let clock = "protocol \"p\"; node N {} eventually G: now == 0 ~> now >= 1; bounds { time: 3 }";
    assert_rejected(
        &with_source(&honest(&Model::new(clock), "G"), "now >= 1", "now in 1..3"),
        "a tick from state 0 leaves the ranks",
    );
}

#[test]
fn a_starved_obligation_must_be_enabled_and_never_met() {
    let proof = honest(&example("spin_lock"), "Enters");
    let listing = Listing::of(&proof);
    let (outer, inner) = (listing.trees[0][0], listing.trees[0][1]);
    assert_eq!(
        (listing.trees[0].len(), outer.depth, inner),
        (2, 0, Rank { depth: 1, code: code::PASSING })
    );
    let starving = |code: u32| listing.with(|it| it.trees[0][0].code = code);
    assert_rejected(&starving(code::STARVES_HEALING), "is not enabled");
    assert_rejected(&starving(code::STARVES_CLOCK), "is not enabled");
    // The label before is that of the other thread's `Take`.
    assert_rejected(&starving(outer.code - 1), "meets the obligation that its rank starves");
    assert_rejected(&starving(99), "serves no obligation");
    assert_rejected(&starving(code::PASSING), "starves no strong obligation");
    assert_rejected(&listing.with(|it| it.trees[0][1].depth = 2), "skips a level");
    assert_rejected(&listing.with(|it| it.trees[0][1].depth = 0), "raises the rank");
    let flat =
        |it: &mut Listing| it.states.iter_mut().for_each(|it| it.marks[0] = it.marks[0].min(1));
    assert_rejected(&listing.with(flat), "is not enabled");
    assert_rejected(
        &with_source(&proof, "strong action", "fair action"),
        "starves no strong obligation",
    );
    assert_rejected(&with_source(&proof, "strong action", "action"), "obligation");
    assert_rejected(
        &with_source(&honest(&Model::new(COUNTS), "G"), "fair action", "action"),
        "is not enabled",
    );
}

#[test]
fn a_timer_that_is_armed_again_is_not_starved() {
    let source = "protocol \"p\";
        node N { stable done: bool = false; on start { arm T; } timer T { done = true; } action Idle when !done {} }
        eventually G: N.done;";
    let proof = honest(&Model::new(source), "G");
    assert_rejected(&with_source(&proof, "!done {}", "!done { arm T; }"), "meets the obligation");
}

#[test]
fn stabilizes_and_possible_have_conditions_of_their_own() {
    let stable = Listing::of(&honest(&Model::new(COUNTS), "S"));
    assert_rejected(&stable.with(|it| it.states[2].marks = vec![0]), "needs a rank");
    assert_rejected(
        &stable.with(|it| it.states[1].marks = it.states[2].marks.clone()),
        "has not attained the goal",
    );

    let possible = Listing::of(&honest(&Model::new(COUNTS), "P"));
    assert_rejected(
        &possible.with(|it| it.states[0].marks = vec![1]),
        "no step leads down from state 0",
    );
    assert_rejected(&possible.with(|it| it.states[0].marks = vec![u32::MAX]), "too great a rank");
    let crashes = "protocol \"p\"; node N { stable n: 0..2 = 0; on restart { n = 1; } action A when n == 0 { n = 1; } }
        possible G: N.n == 1 || !N.up; bounds { crashes: unlimited, restarts: unlimited }";
    let proof = honest(&Model::new(crashes), "G");
    assert_rejected(&with_source(&proof, "n == 0 { n = 1; }", "n == 0 {}"), "no step leads down");
}

#[test]
fn a_missing_state_or_entry_is_rejected() {
    let listing = Listing::of(&honest(&example("silent_server"), "Answered"));
    for position in 0..listing.states.len() {
        assert_rejected(&listing.with(|it| _ = it.states.remove(position)), "the listing");
    }
    assert_rejected(&listing.with(|it| it.states.clear()), "lacks the state at the start");
    assert_rejected(&listing.with(|it| _ = it.chart.pop()), "which the chart lacks");
    let counts = honest(&Model::new(COUNTS), "G");
    assert_rejected(&with_source(&counts, "when n < 2", ""), "fails in state 2");
    assert_rejected(
        &with_source(&counts, "G: N.n == 2", "G: 2 / (2 - N.n) == 9"),
        "the evaluation of instance 0 fails",
    );
}

#[test]
fn a_listing_has_one_encoding() {
    let listing = Listing::of(&honest(&Model::new(COUNTS), "G"));
    assert_rejected(&listing.with(|it| it.states.swap(0, 1)), "out of order");
    assert_rejected(
        &listing.with(|it| it.states.insert(0, it.states[0].clone())),
        "shares too much",
    );
    assert_rejected(&listing.with(|it| it.states[2].parts[0] = 3), "is not numbered");
    let edits: [fn(&mut Vec<u32>); 4] =
        [|row| row[0] = 1, |row| row[1] = 2, |row| row.push(0), |row| *row = vec![1]];
    for edit in edits {
        assert_rejected(
            &listing.with(|it| edit(&mut it.states[2].network)),
            "no such network state",
        );
    }
    let mut padded: Draft = listing.draft();
    padded.sections[0].1.push(0);
    assert_rejected(&padded, "the data ends");
}

/// Safety may leave out partitions, drops, order and the cap. Each proof here holds without one of
/// those, and is offered for the model with it, where the property is violated.
#[test]
fn a_relaxation_that_is_sound_only_for_safety_is_rejected() {
    let healing = honest(example("lasting_faults").bound("partitions", 1), "Answered");
    assert_accepted(&with_bound(&healing, "partitions", "unlimited"));
    assert_rejected(&with_bound(&healing, "heals", "0"), "partition 2 leads from state");

    let lossless =
        honest(example("silent_server").set("FIXED", false).bound("drops", 0), "Answered");
    assert_rejected(&with_bound(&lossless, "drops", "unlimited"), "out of the listing");

    let source = "protocol \"p\"; message M; message Other;
        node N { stable done: bool = false; on start { send M to self; send Other to self; }
                 on M { assume false; } on Other { done = true; send M to [self, self]; } }
        eventually G: N.done;";
    let loose = honest(&Model::new(source), "G");
    assert_rejected(&with_bound(&loose, "messages", "2"), "is not enabled");
    assert_rejected(
        &asked(&loose, |question| question.subject.network = Some(Network::Fifo)),
        "is not enabled",
    );

    assert_rejected(&for_property(&honest(&example("split_vote"), "WhenTimely"), "Always"), "rank");
    assert_rejected(&with_bound(&healing, "events", "50"), "no limit on `events`");
}

#[test]
fn a_proof_of_safety_is_no_proof_of_progress() {
    let report = murphy::model::check(&Model::new(COUNTS), &super::one_job()).unwrap();
    let safe: Draft = for_property(&draft_of(report.safety()), "G");
    assert_rejected(&safe, "do not fit together");
    assert_rejected(&Draft { answer: Answer::Progresses, ..safe }, "do not fit together");
    let ranks: Draft = draft_of(&report.progress()[0]);
    assert_rejected(
        &asked(&ranks, |question| question.goal = Goal::Safety(Vec::new())),
        "do not fit together",
    );
}

#[test]
fn ranks_must_hold_every_start() {
    let source = "protocol \"starts\";
        reliable node N {
            stable n: 0..3 = 0;
            on start { n = choose([0, 1]); }
            fair action Go when n == 0 { n = 1; }
        }
        eventually G: N.n == 1;";
    let proof: Draft = honest(&Model::new(source), "G");
    assert_rejected(&with_source(&proof, "[0, 1]", "[0, 1, 2]"), "lacks the state at the start");
    assert_rejected(&with_source(&proof, "[0, 1]", "[0, 1, 3]"), "a step fails at the start");
}
