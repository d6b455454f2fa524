//! What each kind of event does to a cluster.

use murphy::walk::{self, Outcome};
use murphy_checker::semantics::cluster::InFlight;
use murphy_checker::semantics::mph::{Budget, End, Model, Timed, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;
use murphy_tests::brute_force;

use super::{check_table, look, model, start};

/// An event in brief: its kind, then its numbers, then any choices. A partition has two words of digits.
fn event(text: &str) -> Event {
    let words: Vec<&str> = text.split_whitespace().collect();
    let number = |at: usize| words[at].parse::<u32>().unwrap();
    let choices = |from: usize| (from..words.len()).map(number).collect();
    let side = |at: usize| words[at].chars().filter_map(|digit| digit.to_digit(10)).collect();
    match words[0] {
        "deliver" => Event::Deliver { message: number(1).into(), choices: choices(2) },
        "drop" => Event::Drop { message: number(1).into() },
        "duplicate" => Event::Duplicate { message: number(1).into() },
        "crash" => Event::Crash { node: number(1) },
        "restart" => Event::Restart { node: number(1), choices: choices(2) },
        "partition" => Event::Partition { first: side(1), second: side(2) },
        "heal" => Event::Heal,
        "fire" => Event::FireTimer { node: number(1), timer: number(2), choices: choices(3) },
        "advance" => Event::AdvanceTime { ticks: number(1) },
        "act" => Event::Act { node: number(1), offer: number(2), choices: choices(3) },
        "step" => Event::Step { strand: number(1) },
        other => panic!("{other}"),
    }
}

/// Each row is events between commas, then `?` and a query. It gives the query's value after
/// them, or else how the last of them ended, which must then have changed nothing.
#[track_caller]
fn check_timelines(model: &Model, table: &str) {
    check_table(table, false, |row| {
        let (events, query) = row.split_once('?').unwrap_or((row, "0"));
        let events: Vec<&str> = events.split(',').filter(|text| !text.trim().is_empty()).collect();
        let mut cluster = start(model);
        for (position, text) in events.iter().enumerate() {
            let before = cluster.clone();
            let ending = match walk::apply(model, &mut cluster, &event(text)).unwrap() {
                Outcome::Done(_) => continue,
                Outcome::Failed(failure) => format!("fails: {}", failure.message),
                Outcome::Disabled(reason) => format!("disabled: {reason}"),
            };
            assert_eq!((&cluster, position + 1), (&before, events.len()), "{row}: {ending}");
            return ending;
        }
        let value = match query.trim() {
            "flight" => {
                format!(
                    "{:?}",
                    cluster.flight.iter().map(|InFlight { id, .. }| *id).collect::<Vec<_>>()
                )
            }
            "settled" => cluster.is_settled(model).unwrap().to_string(),
            "crashes" => cluster.used[Budget::Crashes].to_string(),
            expression => look(model, &cluster, expression),
        };
        format!("= {value}.")
    });
}

const NETWORK: &str = "
    message M(n: int);
    node N[3] {
        stable got: Seq<(int, int)> = [];
        on start { if self.index == 0 { send M(1) to [N[1], N[1]]; send M(2) to others; } }
        on M(n) { got.push((n, sender.index)); }
        action Again when self.index == 0 { send M(2) to N; }
    }
";

#[test]
fn the_three_networks_carry_messages() {
    let faults =
        "bounds { drops: 1, duplicates: 2, partitions: 1, crashes: 1, restarts: 1, messages: 5 }";
    check_timelines(
        &model(&format!("{NETWORK} {faults}")),
        "? flight --> = [0, 1, 2, 3].
        deliver 2, deliver 0 ? N[1].got --> = [(2, 0), (1, 0)].
        deliver 0, deliver 0 --> disabled: no such message
        deliver 0 1 --> disabled: its choices
        drop 1 ? flight --> = [0, 2, 3].
        drop 1, drop 0 --> disabled: its budget
        drop 9 --> disabled: no such message
        duplicate 0, duplicate 0 --> disabled: it would leave too many
        act 0 0 --> disabled: it would leave too many
        deliver 0, deliver 1, act 0 0 ? flight --> = [2, 3, 4, 5, 6].
        crash 1, deliver 0 --> disabled: the recipient is down
        crash 1, restart 1, deliver 0 ? N[1].got --> = [(1, 0)].
        crash 0, deliver 0 ? flight --> = [1, 2, 3].
        partition 0 1, deliver 3, deliver 0 --> disabled: the recipient is cut off
        partition 0 12, heal, deliver 0 ? flight --> = [1, 2, 3].
        partition 0 1, heal, partition 0 1 --> disabled: its budget
        partition 1 0 --> disabled: the lowest node
        partition 01 12 --> disabled: the sides overlap
        partition 0 21 --> disabled: a side
        partition 0 3 --> disabled: a side
        partition 0 - --> disabled: a side
        heal --> disabled
        crash 3 --> disabled: there is no such node
        step 0 --> disabled",
    );
    check_timelines(
        &model(&format!("{NETWORK} network fifo; {faults}")),
        "deliver 3, deliver 0, deliver 2 --> disabled: the message is not at the head
        drop 1, deliver 0, deliver 2 ? N[1].got --> = [(1, 0), (2, 0)].
        duplicate 0 ? flight --> = [0, 4, 1, 2, 3].",
    );
    check_timelines(
        &model(&format!("{NETWORK} network persistent;")),
        "? flight --> = [0, 1, 2].
        deliver 0, deliver 0 ? N[1].got --> = [(1, 0), (1, 0)].
        act 0 0, act 0 0 ? flight --> = [0, 1, 2, 3].",
    );
}

#[test]
fn crashes_keep_only_what_is_stable() {
    let declarations = "
        message M;
        node N {
            stable disk: int = 0;
            ghost shadow: int = 0;
            volatile memory: int = 5;
            on start { memory = 6; arm T; }
            on restart { disk += 10; }
            on M {}
            timer T {}
            action Write { disk += 1; shadow += 1; memory += 1; send M to self; emit M; crashpoint; disk += 1; }
        }
        reliable node R { stable done: bool = false; action Write { crashpoint; done = true; } }
        monitor Seen { ghost count: int = 0; on M { count += 1; } }
        bounds { crashes: 1, restarts: 1 }
    ";
    check_timelines(
        &model(declarations),
        "act 0 0 0, crash 0 ? (N.up, N.disk, N.shadow, N.memory) --> = (false, 2, 1, 5).
        act 0 0 1 ? (N.up, N.disk, N.shadow, N.memory, Seen.count) --> = (false, 1, 1, 5, 1).
        act 0 0 1 ? flight --> = [0].
        act 0 0 1 ? crashes --> = 1.
        act 0 0 1, restart 0 ? (N.up, N.disk) --> = (true, 11).
        act 0 0 1, restart 0, crash 0 --> disabled: its budget
        crash 0, restart 0, act 0 0 1 --> disabled: no crash is left
        crash 0, restart 0, act 0 0 0 ? N.disk --> = 12.
        crash 0, restart 0, fire 0 0 --> disabled: no such timer
        crash 0, act 0 0 0 --> disabled
        act 0 0 --> disabled: its choices
        act 0 0 2 --> disabled
        restart 0 --> disabled: the node is up
        crash 1 --> disabled: the node is down or reliable
        act 1 0 ? R.done --> = true.
        act 1 0 0 --> disabled: its choices",
    );
}

#[test]
fn timers_wait_for_their_deadlines() {
    let declarations = "
        node N {
            stable fired: Seq<(int, int)> = [];
            on start { arm Beat; arm T(2) after 2; arm T(1) after 1; }
            timer T(n: int) { fired.push((n, now)); if n == 1 { arm T(2) after 3; } }
            idle timer Beat { cancel T(1); cancel T(2); arm Beat; }
        }
        bounds { time: 4, timers: 2 }
    ";
    check_timelines(
        &model(declarations),
        "fire 0 0 --> disabled: no such timer is armed and due
        advance 3, fire 0 1, fire 0 0 ? N.fired --> = [(2, 3), (1, 3)].
        advance 1, fire 0 0, advance 2, fire 0 0 --> disabled: no such timer
        advance 1, fire 0 0, advance 3, fire 0 0 ? N.fired --> = [(1, 1), (2, 4)].
        advance 0 --> disabled
        advance 2, advance 3 --> disabled
        fire 0 2, fire 0 0, fire 0 0 --> disabled: its budget
        ? settled --> = false.
        fire 0 2 ? settled --> = true.",
    );
}

#[test]
fn actions_offer_the_arguments_that_pass_or_fail_their_guards() {
    let declarations = "
        node N {
            stable last: Option<(int, int)> = None;
            action Pair(a in [2, 0, 1], b in 0..2 / a) when 1 / (1 - b) > 0 { last = Some((a, b)); }
            action Never when false {}
            action Pick { last = Some((choose([7, 8]), choose(n for (n, _) in map([(5, 0), (4, 0)])))); }
        }
    ";
    check_timelines(
        &model(declarations),
        "act 0 0 ? N.last --> = Some((2, 0)).
        act 0 1 --> fails: division by zero
        act 0 2 ? N.last --> = Some((1, 0)).
        act 0 3 --> fails: division by zero
        act 0 4 1 0 ? N.last --> = Some((8, 4)).
        act 0 4 1 --> disabled: its choices
        act 0 4 1 0 0 --> disabled: its choices
        act 0 4 2 0 --> disabled
        act 0 5 --> disabled: no such action",
    );
    check_timelines(&model("node N { action A when 1 / 0 == 0 {} }"), "? settled --> = false.");
    check_timelines(&model("node N { action A { assume false; } }"), "? settled --> = false.");
    check_timelines(
        &model("node N[2] { action A when false {} } bounds { crashes: 1, partitions: 1 }"),
        "? settled --> = true.\n crash 0 ? settled --> = false.\n partition 0 1 ? settled --> = false.",
    );
}

#[test]
fn monitors_see_emissions_in_order_within_the_event() {
    let declarations = r#"
        message E(n: int);
        node N[2] {
            on E(_) {}
            action Emit(n in 0..4) { emit E(n); emit E(9); if n > 1 { send E(0) to N; } }
        }
        monitor First {
            ghost seen: Seq<(int, node)> = [];
            fn length() -> int { seen.len() }
            on E(n) { seen.push((n, sender)); assume n != 1; }
        }
        monitor Second { ghost total: int = 0; on E(n) { total += n; assert n != 1 && n != 2, "two"; } }
        bounds { messages: 1 }
    "#;
    check_timelines(
        &model(declarations),
        "act 1 0 ? (First.seen, First.length(), Second.total) --> = ([(0, N[1]), (9, N[1])], 2, 9).
        act 0 1 --> disabled: a monitor
        act 0 2 --> fails: two
        act 0 3 --> disabled: it would leave too many",
    );
}

#[test]
fn strands_keep_their_own_order_and_locals() {
    let model = brute_force::load(
        r#"strands "s";
        strand W[2] repeat 2 { local seen: int = self.index; step a { seen += 10; } step b { log.push(seen); } }
        shared log: Seq<int> = [];
        strand Last { local one: int = 1; local two: int = 2; step only { log.push(two); } }"#,
    );
    check_timelines(
        &model,
        "step 1, step 2, step 1, step 1, step 1 ? (log, W[0].seen, W[1].seen, Last.one) --> = ([2, 11, 21], 0, 21, 1).
        step 2, step 2 --> disabled
        step 3 --> disabled
        crash 0 --> disabled
        step 0, step 0, step 0, step 0, step 1, step 1, step 1, step 1 ? settled --> = false.
        step 0, step 0, step 0, step 0, step 1, step 1, step 1, step 1, step 2 ? settled --> = true.",
    );
}

#[test]
fn steps_report_their_choices_and_whether_they_read_the_clock() {
    let model = model(
        "node N { action A { if choose(0..2) == 1 { assume now > 0; } crashpoint; } } bounds { time: 1 }",
    );
    let state = &model.nodes[PartId(0)].initial;
    let Timed { value: triggers, read_clock } = model.own_triggers(PartId(0), state, 0).unwrap();
    assert!(matches!(triggers[..], [Trigger::Crash, Trigger::Act { .. }]) && !read_clock);
    let steps = |may_crash: bool| {
        let mut steps = Vec::new();
        let mut visit = |choices: &[u32], step: murphy_checker::semantics::mph::Step| {
            steps.push((choices.to_vec(), step.end, step.read_clock, step.state.is_some()));
            Ok(())
        };
        model.each_step(PartId(0), state, &triggers[1], 0, may_crash, &mut visit).unwrap();
        steps
    };
    let span_of = |code: &str| {
        let start = model.subject.source.find(code).unwrap();
        murphy_formats::text::Span { start, end: start + code.len() }
    };
    let done = (vec![0, 0], End::Done, false, false);
    let disabled = (vec![1], End::Disabled { at: Some(span_of("assume now > 0")) }, true, false);
    let crashed = (vec![0, 1], End::Crashed { at: span_of("crashpoint") }, false, true);
    assert_eq!(steps(false), [done.clone(), disabled.clone()]);
    assert_eq!(steps(true), [done, crashed, disabled]);
}
