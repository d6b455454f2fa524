//! Each check of the proof rules for models, with evidence that only it refuses.
//!
//! These tests are a program of their own, since `hostile` measures the memory of its process.

mod hostile;

use murphy::certify::Draft;
use murphy::model::timeline_draft;
use murphy::search::{Engine, SECOND};
use murphy_checker::Error;
use murphy_checker::cells::sought::Sought;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::mph::Network;
use murphy_formats::argument::{Cell, EntryBlock, MessageId, Rule};
use murphy_formats::ids::PartId;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Subject};
use murphy_formats::timeline::Event;
use murphy_tests::forge::Dice;
use murphy_tests::forge::campaign::relabelled;
use murphy_tests::forge::edits::{Evidence, varints};
use murphy_tests::forge::graph::Graph;
use murphy_tests::forge::honest::{absence_draft, limits, prove, settings, verify};
use murphy_tests::forge::liar::{Liar, Lie, Tracking};
use murphy_tests::forge::questions::{about, load};
use murphy_tests::forge::variants::set_bound;
use rand::SeedableRng;

/// With `LIMIT=1` it is violated in 2 events, and with `FAILS=2` or `WATCHED=2` it fails in 2.
const RELAY: &str = "protocol \"relay\";
const LIMIT = 9;
const FAILS = 9;
const WATCHED = 9;
message Tick(count: int);
node A {
    stable sent: 0..=3 = 0;
    action Go when sent < 3 {
        sent += 1; assert sent != FAILS; emit Tick(sent); send Tick(0) to B;
    }
}
node B { stable got: 0..=3 = 0; on Tick(_) { got = min(got + 1, 3); } }
monitor Watch { ghost last: int = 0; on Tick(count) { assert count != WATCHED; last = count; } }
invariant Small: B.got < LIMIT;
invariant Ordered: B.got <= A.sent;
reachable Got: B.got == 1;
bounds { events: 3 }
";

const GO: Event = Event::Act { node: 0, offer: 0, choices: Vec::new() };
const DELIVER: Event = Event::Deliver { message: 0, choices: Vec::new() };

/// The safety question, with one constant overridden unless it is empty.
fn relay(constant: &str) -> ModelQuestion {
    let constants = Vec::from_iter(constant.split_once('=').map(|(a, b)| (a.into(), b.into())));
    about(&Subject { source: RELAY.into(), constants, ..Subject::default() }, &[]).swap_remove(0)
}

fn bounded(mut question: ModelQuestion, name: &str, value: &str) -> ModelQuestion {
    set_bound(&mut question, name, value.into());
    question
}

fn on(network: Network) -> ModelQuestion {
    let mut question = relay("");
    question.subject.network = Some(network);
    question
}

/// The claim that nothing happens within `depth` events, with what `write` makes of the search.
fn argue(
    question: &ModelQuestion,
    depth: u64,
    lie: Lie,
    write: impl Fn(&Liar, &mut Dice) -> Vec<u8>,
) -> Draft {
    let model = load(&question.subject);
    let aim = Sought::new(&model, &question.goal).unwrap();
    let starts = timeline_rule::starts(&model, &aim, &question.after).unwrap();
    let mut liar = Liar::new(&model, &aim, &starts, Tracking::exact(&model), lie);
    (0..depth).for_each(|_| liar.deepen());
    let bytes = write(&liar, &mut Dice::seed_from_u64(0));
    absence_draft(question, Answer::NoneShorter(depth + 1), bytes)
}

fn sets(question: &ModelQuestion, depth: u64, lie: Lie) -> Draft {
    argue(question, depth, lie, |liar, dice| liar.sets(false, dice))
}

fn unrolled(question: &ModelQuestion, depth: u64, height: usize) -> Draft {
    argue(question, depth, Lie::None, |liar, dice| liar.unrolled(height, dice).unwrap())
}

fn states(question: &ModelQuestion) -> Draft {
    prove(question, &settings(Engine::Bfs, 1, SECOND)).0.pop().unwrap()
}

/// A certificate that is accepted until `edit` is made to its argument.
#[track_caller]
fn edited(draft: &Draft, edit: impl FnOnce(&mut Evidence)) -> Draft {
    accepts(draft);
    let (mut evidence, mut forged) = (Evidence::of(draft).unwrap(), draft.clone());
    edit(&mut evidence);
    forged.sections[0].1 = evidence.to_bytes();
    forged
}

fn answering(draft: &Draft, answer: Answer) -> Draft {
    Draft { answer, ..draft.clone() }
}

#[track_caller]
fn accepts(draft: &Draft) {
    verify(draft, &limits(1)).unwrap();
}

#[track_caller]
fn refuses(draft: &Draft, reason: &str) {
    match verify(draft, &limits(1)) {
        Err(Error::Rejected(given)) if given.contains(reason) => {}
        other => panic!("expected a rejection with `{reason}`, got {other:?}"),
    }
}

#[test]
fn the_question_and_the_answer_must_fit() {
    let draft = sets(&relay(""), 3, Lie::None);
    let safety = |names: &[&str]| Goal::Safety(names.iter().map(|&name| name.into()).collect());
    accepts(&answering(&draft, Answer::Safe));
    for goal in [
        safety(&["Absent"]),
        safety(&["Ordered", "Small"]),
        safety(&["Small", "Small"]),
        safety(&["Got"]),
        Goal::Reach("Small".into()),
    ] {
        let question = ModelQuestion { goal, ..relay("") };
        refuses(&relabelled(&draft, &question), "unknown, out of order or of the wrong kind");
    }
    for answer in
        [Answer::Unreachable, Answer::Counterexample(4), Answer::NoneShorter(0), Answer::Holds]
    {
        refuses(&answering(&draft, answer), "do not fit together");
    }
    let unlimited = relabelled(&draft, &bounded(relay(""), "events", "unlimited"));
    refuses(&answering(&unlimited, Answer::Safe), "`events` is unlimited");

    let bare = Draft { sections: Vec::new(), answer: Answer::NoneShorter(2), ..draft };
    let after =
        |after: &[Event]| relabelled(&bare, &ModelQuestion { after: after.into(), ..relay("") });
    accepts(&after(&[GO, DELIVER]));
    refuses(&after(&[GO]), "do not fit together");
    refuses(&after(&[DELIVER, GO]), "event 1 is not enabled");
}

#[test]
fn a_timeline_must_be_legal_and_end_as_claimed() {
    let (broken, failing) = (relay("LIMIT=1"), relay("FAILS=1"));
    let good = timeline_draft(&broken, &[GO, DELIVER]);
    accepts(&good);
    accepts(&timeline_draft(&failing, &[GO]));
    refuses(&answering(&good, Answer::Counterexample(1)), "has length 2, and the claim says 1");
    refuses(
        &relabelled(&good, &bounded(broken.clone(), "events", "1")),
        "longer than the `events`",
    );
    refuses(&timeline_draft(&broken, &[GO, DELIVER, GO]), "goes on after a violation");
    refuses(&timeline_draft(&failing, &[GO, GO]), "goes on after a failed step");
    refuses(&timeline_draft(&broken, &[GO, GO]), "does not end in the state");
    let duplicated = [GO, Event::Duplicate { message: 0 }, DELIVER];
    refuses(&timeline_draft(&broken, &duplicated), "event 2 is not enabled: its budget");
    accepts(&timeline_draft(&bounded(broken, "duplicates", "1"), &duplicated));

    let reach = ModelQuestion { goal: Goal::Reach("Got".into()), ..failing.clone() };
    refuses(&timeline_draft(&reach, &[GO]), "a failed step reaches no state");
    let after = ModelQuestion { after: vec![GO], ..failing };
    refuses(&relabelled(&sets(&relay(""), 3, Lie::None), &after), "a step fails at the start");
}

#[test]
fn a_chart_names_only_what_is_numbered_and_each_entry_once() {
    let draft = sets(&relay(""), 3, Lie::None);
    for (part, states, stimuli, reason) in [
        (3, 0..1, 0..1, "part 3, which does not exist"),
        (1, 0..1, 2..3, "stimulus 2 of part 1 before it is numbered"),
        (0, 4..5, 0..1, "state 4 of part 0 before it is numbered"),
        (0, 0..1, 0..1, "repeats the entry of part 0, state 0 and stimulus 0"),
    ] {
        refuses(
            &edited(&draft, |evidence| {
                evidence.chart.push(EntryBlock { part: PartId(part), states, stimuli })
            }),
            reason,
        );
    }
}

#[test]
fn a_run_may_use_the_states_and_stimuli_that_it_numbers() {
    let source = "protocol \"echo\"; message M(v: int);
        node A { stable sent: bool = false; on M(_) { }
            action Go when !sent { sent = true; send M(0) to self; } }";
    let question = &about(&Subject { source: source.into(), ..Subject::default() }, &[])[0];
    let merged = |evidence: &mut Evidence| {
        evidence.chart = vec![EntryBlock { part: PartId(0), states: 0..2, stimuli: 0..2 }]
    };
    accepts(&edited(&sets(question, 3, Lie::None), merged));
}

#[test]
fn only_sound_relaxations_are_allowed() {
    use Network::{Fifo, Persistent, Unordered};
    for (network, lossless, cell) in [
        (Unordered, false, Cell::Part(PartId(3))),
        (Unordered, false, Cell::Copies(MessageId(1))),
        (Unordered, false, Cell::Seen(MessageId(1))),
        (Persistent, false, Cell::Copies(MessageId(0))),
        (Persistent, false, Cell::Flight),
        (Persistent, false, Cell::Queue { sender: PartId(0), recipient: PartId(1) }),
        (Unordered, false, Cell::Queue { sender: PartId(0), recipient: PartId(1) }),
        (Fifo, false, Cell::Queue { sender: PartId(0), recipient: PartId(2) }),
        (Fifo, true, Cell::Queue { sender: PartId(0), recipient: PartId(1) }),
        (Unordered, true, Cell::Flight),
        // Timers are unlimited, so the cluster does not count them.
        (Unordered, false, Cell::Budget(5)),
        (Unordered, false, Cell::Budget(6)),
    ] {
        let forged = edited(&sets(&on(network), 1, Lie::None), |evidence| {
            evidence.head.lossless = lossless;
            evidence.head.cells.insert(0, cell);
        });
        refuses(&forged, &format!("may not track the cell {cell}"));
    }
    let draft = sets(&on(Fifo), 3, Lie::None);
    refuses(&edited(&draft, |e| e.head.cells.push(Cell::Clock)), "repeats the cell Clock");
    refuses(
        &edited(&draft, |e| e.head.cells.retain(|&c| c != Cell::Part(PartId(2)))),
        "ignores part 2",
    );
    refuses(
        &edited(&draft, |e| e.head.queues.push(vec![MessageId(1)])),
        "holds a message that is not numbered",
    );
    refuses(
        &edited(&draft, |e| e.head.queues.push(vec![MessageId(0)])),
        "repeats an earlier one, or is empty",
    );
    refuses(&edited(&draft, |e| e.head.queues.push(vec![])), "repeats an earlier one, or is empty");
}

#[test]
fn a_diagram_has_one_encoding() {
    let draft = sets(&relay(""), 0, Lie::None);
    let with = |numbers: &[u64]| {
        edited(&draft, |evidence| {
            evidence.head.cells = vec![
                Cell::Clock,
                Cell::Flight,
                Cell::Part(PartId(0)),
                Cell::Part(PartId(1)),
                Cell::Part(PartId(2)),
            ];
            evidence.bulk = varints(numbers);
        })
    };
    // The clock is 0 or 1, and beside each so is the number in flight.
    accepts(&with(&[0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 2]));
    refuses(
        &with(&[0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1]),
        "of the diagram repeats an earlier one",
    );
    refuses(&with(&[0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 3]), "names no vertex");
    refuses(&with(&[0, 0, 0, 1, 1, 0, 0, 0, 1, 2]), "leads back to level");
    refuses(&with(&[0, 5, 0, 1, 1]), "level 5, which has no cell");
    refuses(&with(&[0, 2, 1, 0, 1, 0, 1]), "unknown value");
    refuses(&with(&[0, 0, 0, 0, 1]), "only an edge for 0");
    refuses(&with(&[0, 0, 1, 0, 1]), "ends before a number");
    refuses(&with(&[0, 0, 0, 1, 1]), "lacks the initial state");
    refuses(&with(&[]), "must be layer 0");
}

#[test]
fn sets_must_hold_every_successor_and_meet_no_box() {
    let draft = sets(&relay(""), 2, Lie::None);
    refuses(&answering(&draft, Answer::NoneShorter(2)), "must be layer 1");
    refuses(&answering(&draft, Answer::Safe), "must be layer 3");
    refuses(&edited(&draft, |evidence| evidence.head.closed = true), "must be layer 0");
    let unclosed = edited(&sets(&relay(""), 0, Lie::None), |evidence| evidence.head.closed = true);
    refuses(&unclosed, "the chart lacks");
    refuses(&argue(&relay(""), 3, Lie::None, |liar, dice| liar.sets(true, dice)), "layer 0");
    accepts(&argue(&relay(""), 7, Lie::None, |liar, dice| liar.sets(true, dice)));

    for (constant, reason) in
        [("LIMIT=1", "meets a box of the property"), ("FAILS=2", " fails"), ("WATCHED=2", " fails")]
    {
        accepts(&sets(&relay(constant), 1, Lie::None));
        refuses(&sets(&relay(constant), 2, Lie::None), reason);
    }
    refuses(&sets(&relay("LIMIT=1"), 2, Lie::HideStates), "leads from layer");
    for part in [1, 2] {
        refuses(&sets(&relay(""), 2, Lie::OmitPart(part)), "the chart lacks");
    }
    for budget in ["drops", "duplicates"] {
        let question = bounded(relay(""), budget, "1");
        refuses(&sets(&question, 2, Lie::OmitFaults), "leads from layer");
    }
}

#[test]
fn split_trees_are_read_to_their_end_and_no_further() {
    let draft = sets(&relay(""), 3, Lie::None);
    refuses(&edited(&draft, |evidence| _ = evidence.head.splits.pop()), "cut short");
    refuses(&edited(&draft, |evidence| evidence.head.splits.push(true)), "nodes left over");
    refuses(
        &edited(&draft, |evidence| evidence.head.splits = vec![false; 2]),
        "meets a box of the property",
    );
}

#[test]
fn an_instance_that_is_true_after_one_that_fails_is_no_witness() {
    let source = "protocol \"p\"; node A { } reachable Late: any(1 / i == 1 for i in 0..2);";
    let question =
        about(&Subject { source: source.into(), ..Subject::default() }, &[]).pop().unwrap();
    let draft = states(&question);
    assert_eq!(draft.answer, Answer::Unreachable);
    assert_eq!(Evidence::of(&draft).unwrap().head.splits, [false, true]);
    refuses(
        &edited(&draft, |evidence| evidence.head.splits = vec![true; 3]),
        "meets a box of the property",
    );
}

#[test]
fn one_set_with_counted_events_covers_its_depth_and_no_more() {
    let draft = states(&relay(""));
    assert_eq!(Evidence::of(&draft).unwrap().head.cells.last(), Some(&Cell::Events));
    refuses(&edited(&draft, |e| e.head.closed = true), "may not track the cell Events");
    refuses(&relabelled(&draft, &bounded(relay(""), "events", "4")), "the chart lacks");
    // A state may be listed with fewer events than reach it, though never with more.
    let with_events = |from: u32, to: u32| {
        edited(&draft, |evidence| {
            let levels = evidence.head.cells.len();
            let mut graph = Graph::parse(&evidence.bulk, levels).unwrap();
            let counts = graph.nodes.iter_mut().filter(|node| node.0 as usize == levels - 1);
            counts.filter(|node| node.1[0].0 == from).for_each(|node| node.1[0].0 = to);
            evidence.bulk = graph.reduced().to_bytes();
        })
    };
    let source = "protocol \"p\"; bounds { events: 3 }
        node A { stable n: int = 0; action Up { n += 1; } action Down { n -= 1; } }";
    let returning = about(&Subject { source: source.into(), ..Subject::default() }, &[]).remove(0);
    accepts(&states(&returning));
    refuses(&with_events(2, 1), "leads from layer");
    refuses(&with_events(2, 3), "leads from layer");
    // A step that fails after three events is beyond the depth, and one that fails after two is not.
    let failing = |at: u32| {
        let source = format!(
            "protocol \"p\"; bounds {{ events: 3 }}
            node A {{ stable n: int = 0; action Up {{ n += 1; }} action Test {{ assert n != {at}; }} }}"
        );
        about(&Subject { source, ..Subject::default() }, &[]).remove(0)
    };
    let late = states(&failing(3));
    accepts(&late);
    refuses(&relabelled(&late, &failing(2)), " fails");
}

#[test]
fn a_tree_of_refutations_is_accepted_only_whole() {
    for height in 0..4 {
        accepts(&unrolled(&relay(""), 3, height));
    }
    let draft = unrolled(&relay(""), 3, 1);
    let leaves = |evidence: &Evidence| {
        let mut tree = murphy_formats::varint::Reader(&evidence.bulk);
        let variable = varints(&[tree.u64().unwrap()]);
        let both = tree.0;
        tree.u64().and_then(|_| tree.block()).unwrap();
        [variable, both[..both.len() - tree.0.len()].to_vec(), tree.0.to_vec()]
    };
    refuses(&edited(&draft, |e| e.bulk = leaves(e)[..2].concat()), "ends before a number");
    for leaf in [1, 2] {
        let forged = edited(&draft, |evidence| {
            let mut pieces = leaves(evidence);
            pieces[leaf] = vec![0, 0];
            evidence.bulk = pieces.concat();
        });
        refuses(&forged, "never derives the empty clause");
    }
    refuses(&edited(&draft, |e| e.bulk.push(0)), "unused bytes");
    refuses(&edited(&draft, |e| e.bulk = varints(&[1 << 20])), "unknown variable");
    refuses(&edited(&draft, |e| e.bulk = vec![1; 65]), "more than 64 deep");
    refuses(&edited(&draft, |e| e.head.closed = true), "cannot cover every depth");
}

#[test]
fn an_unrolling_covers_the_boxes_and_the_values_out_of_range() {
    let draft = unrolled(&relay(""), 3, 0);
    let resized = |edit: fn(&mut Vec<u32>)| {
        edited(&draft, |evidence| match &mut evidence.head.rule {
            Rule::Unrolled { sizes } => edit(sizes),
            _ => unreachable!(),
        })
    };
    refuses(&resized(|sizes| sizes.push(1)), "sizes for");
    refuses(&resized(|sizes| sizes[0] = 0), "level 0 is too small for the start");
    refuses(&resized(|sizes| sizes[0] += 1), "level 0 is too large");

    // Whatever the refutation, it cannot be valid if the formula has a model.
    let is_satisfiable = |draft: &Draft| {
        let murphy_formats::manifest::Question::Model(question) = &draft.question else { panic!() };
        let sections = [(draft.sections[0].0, &draft.sections[0].1[..])];
        let leaves = murphy::search::obligations(question, draft.answer, &sections, &limits(1));
        let solved = murphy::sat::solve(&leaves.unwrap()[0].0, &mut Default::default(), |_| Ok(()));
        matches!(solved.unwrap(), murphy::sat::Solved::Satisfiable(_))
    };
    assert!(!is_satisfiable(&draft));
    assert!(is_satisfiable(&resized(|sizes| sizes[0] -= 1)));
    assert!(is_satisfiable(&resized(|sizes| *sizes.last_mut().unwrap() -= 1)));
    assert!(is_satisfiable(&answering(&draft, Answer::NoneShorter(5))));
    for constant in ["LIMIT=1", "FAILS=2", "WATCHED=2"] {
        accepts(&unrolled(&relay(constant), 1, 0));
        let unproved = argue(&relay(constant), 2, Lie::None, |liar, _| liar.unrolled_with(&[0, 0]));
        assert!(is_satisfiable(&unproved), "{constant}");
    }
}
