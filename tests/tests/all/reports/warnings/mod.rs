//! Warnings on a pass that tests less than it seems: which models get which.

mod random;
mod reachable;
mod shown;

use murphy::model::{self, Model, Network, Options, Report, Status, Warning};

use crate::support::repository;

fn source(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/cases/misleading/{name}.mph"))).unwrap()
}

fn case(name: &str) -> Model {
    Model::new(&source(name))
}

/// The case with some text replaced.
fn edited(name: &str, edits: &[(&str, &str)]) -> Model {
    let mut source: String = source(name);
    for (old, new) in edits {
        assert!(source.contains(old), "{old}");
        source = source.replace(old, new);
    }
    Model::new(&source)
}

/// The report on a model that is safe.
#[track_caller]
fn pass(model: &Model) -> Report {
    let report: Report = model::check(model, &Options::default()).unwrap();
    assert_eq!(report.safety().status(), Status::Safe);
    report
}

#[track_caller]
fn only_warning(model: &Model) -> Warning {
    match pass(model).warnings() {
        [only] => only.clone(),
        others => panic!("{others:#?}"),
    }
}

#[track_caller]
fn assert_says(warning: &Warning, text: &str) {
    assert!(warning.to_string().contains(text), "no `{text}` in: {warning}");
}

#[track_caller]
fn assert_no_warning(model: &Model) {
    assert_eq!(pass(model).warnings(), []);
}

#[test]
fn a_crash_that_cannot_be_restarted() {
    let warning: Warning = only_warning(&case("crash_no_restart"));
    assert!(matches!(warning, Warning::CrashWithoutRestart(_)));
    assert_eq!(warning.place(), Some((10, 10)));
    assert_says(&warning, "not tested after any crash. Raise `restarts` to 1");

    let mut durable: Model = edited("crash_no_restart", &[("volatile", "stable")]);
    assert_no_warning(durable.bound("restarts", 1));
    let warning: Warning = only_warning(durable.bound("crashes", "unlimited"));
    assert_eq!(warning.place(), None);
    assert_says(&warning, "after crash number 2. Raise `restarts` to unlimited");

    assert_no_warning(&edited("crash_no_restart", &[("node ", "reliable node ")]));
    assert_no_warning(&edited("crash_no_restart", &[("settled Durable: Store.kept;", "")]));
}

#[test]
fn a_retry_that_is_never_answered() {
    let warning: Warning = only_warning(&case("livelock"));
    assert!(matches!(warning, Warning::NeverSettles(_)));
    assert_eq!(warning.place(), Some((12, 11)));
    assert_says(&warning, "the timer `Retry` of Client keeps running");
    let shortest = "1. deliver #0 Request from Client to Server\n\
                    2. drop #1 Reply from Server to Client\n";
    assert_eq!(warning.timeline().unwrap().to_string(), shortest);
}

#[test]
fn a_bound_that_ends_a_livelock_does_not_hide_it() {
    let timed = [("arm Retry;", "arm Retry after 2;"), ("drops: 1", "drops: 1, time: 5")];
    let models = [
        case("livelock").bound("timers", 2).clone(),
        case("livelock").bound("messages", 2).clone(),
        case("livelock").bound("messages", 3).network(Network::Fifo).clone(),
        edited("livelock", &timed),
    ];
    for model in &models {
        let warning: Warning = only_warning(model);
        assert_says(&warning, "no settled state can be reached without a further fault");
    }
}

#[test]
fn a_retry_that_only_a_bound_stops_is_no_livelock() {
    let answers = ("seen = true; send Reply to sender; }", "seen = true; } send Reply to sender;");
    for timers in [0, 1, 3] {
        assert_no_warning(edited("livelock", &[answers]).bound("timers", timers));
    }
    let timed = [answers, ("arm Retry;", "arm Retry after 9;"), ("drops: 1", "drops: 1, time: 5")];
    assert_no_warning(&edited("livelock", &timed));
}

#[test]
fn a_livelock_with_endless_states_is_called_partial() {
    let counting = [
        ("timer Retry {", "stable tries: int = 0;\ntimer Retry { tries += 1;"),
        ("drops: 1", "drops: 1, timers: 3"),
    ];
    let warning: Warning = only_warning(&edited("livelock", &counting));
    assert_says(&warning, "within the bounds without a further fault, and a partial search");
}

#[test]
fn messages_that_go_round_or_multiply() {
    for echoes in ["send Ping to sender;", "send Ping to sender; send Ping to sender;"] {
        let warning: Warning = only_warning(&Model::new(&format!(
            r#"protocol "echo";
            message Ping;
            node Peer[3] {{
                stable done: bool = false;
                action Start(loud in [false, true]) when !done {{
                    done = true;
                    if loud {{ send Ping to others; }}
                }}
                on Ping {{ {echoes} }}
            }}
            settled Fine: true;"#
        )));
        assert_says(&warning, "the handler `on Ping` of Peer keeps running");
    }
}

#[test]
fn a_deadlock_that_an_unrelated_action_hides() {
    let warning: Warning = only_warning(&case("settled_masked"));
    assert_says(&warning, "the action `LogStillWaiting` of Client keeps running");

    let in_order = [("Mutex[self.index]", "Mutex[0]"), ("Mutex[1 - self.index]", "Mutex[1]")];
    assert_no_warning(&edited("settled_masked", &in_order));
}

#[test]
fn a_deadlock_among_too_many_states_to_visit() {
    let crowd = "node Worker[8] { stable n: 0..=4 = 0; action Work when n < 4 { n += 1; } }
                 settled Fine: true;";
    let property = "settled NoDeadlock: all(c.done for c in Client);";
    let warning: Warning = only_warning(&edited("settled_masked", &[(property, crowd)]));
    assert_says(&warning, "the action `LogStillWaiting` of Client keeps running");
}

#[test]
fn waiting_without_a_guard() {
    let warning: Warning = only_warning(&case("blocked_by_assume"));
    assert!(matches!(warning, Warning::WaitsWithoutGuard(_)));
    assert_eq!(warning.place(), Some((15, 25)));
    assert_says(&warning, "`Take` of Table is left waiting at `assume owner[wanted(w)] == None`");
    assert_says(&warning, "`when` guard");

    let warning: Warning = only_warning(case("blocked_by_assume").set("STYLE", 2));
    assert_says(&warning, "is left waiting at `choose(l for l in 0..2");
}

#[test]
fn a_handler_or_a_monitor_may_be_what_waits() {
    let model = |handler: &str, watcher: &str| {
        Model::new(&format!(
            r#"protocol "picky";
            message Offer(n: 0..2);
            node Seller {{
                stable done: bool = false;
                stable pick: Option<0..2> = None;
                action Pick(n in 0..2) when pick == None {{ pick = Some(n); }}
                action Sell when pick != None && !done {{
                    done = true;
                    emit Offer(pick.unwrap());
                    send Offer(pick.unwrap()) to Buyer;
                }}
            }}
            node Buyer {{ on Offer(n) {{ {handler} }} }}
            monitor Judge {{ on Offer(n) {{ {watcher} }} }}
            settled Fine: true;"#
        ))
    };
    let warning: Warning = only_warning(&model("assume n == 0;", ""));
    assert_says(&warning, "the handler `on Offer` of Buyer is left waiting");
    assert_says(&warning, "with `if`");
    let warning: Warning = only_warning(&model("", "assume n == 0;"));
    assert_says(&warning, "the action `Sell` of Seller is left waiting at `assume n == 0`");
}

#[test]
fn an_assume_that_only_narrows_a_choice_is_no_waiting() {
    assert_no_warning(&Model::new(
        r#"protocol "narrow";
        node N {
            stable n: 0..3 = 0;
            action Pick(m in 0..3) when n == 0 { assume m > 0; n = m; }
        }
        settled Picked: N.n > 0;"#,
    ));
}

#[test]
fn a_bound_on_events_that_cuts_timelines_off() {
    let report: Report = pass(&case("ring_depth"));
    let [Warning::NothingSettles, warning @ Warning::EventsCutOff(_)] = report.warnings() else {
        panic!("{:#?}", report.warnings());
    };
    assert_eq!(warning.place(), Some((19, 10)));
    assert_says(warning, "the bound events=100 cut timelines off");

    let mut ring: Model = edited("ring_depth", &[("settled NeverLaps: Dial.laps == 0;", "")]);
    assert_says(&only_warning(&ring), "cut timelines off");
    assert_no_warning(ring.bound("events", 101));
}

#[test]
fn a_bound_on_events_that_hides_only_a_failure_or_nothing() {
    let dial = |last: &str| {
        Model::new(&format!(
            r#"protocol "dial";
            node Dial {{ stable n: 0..=5 = 0; action Turn {{ n = if n < 5 {{ n + 1 }} else {{ {last} }}; }} }}
            bounds {{ events: 5 }}"#
        ))
    };
    assert_says(&only_warning(&dial("n + 1")), "events=5 cut timelines off");
    assert_no_warning(&dial("0"));
}

#[test]
fn the_corpus_and_the_starter_get_no_warning() {
    let load = |path: &str| Model::load(repository(path)).unwrap();
    assert_no_warning(&load("prover/authoring/src/starters/protocol.mph"));
    assert_no_warning(&load("corpus/alternating_bit_fifo.mph"));
    assert_no_warning(load("corpus/lost_decision.mph").set("PARTICIPANTS", 2));
    assert_no_warning(load("corpus/outbox.mph").set("ORDERS", 1));
}
