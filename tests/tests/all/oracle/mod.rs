//! The reversible oracle and its export.

mod commands;
mod qasm;

use std::collections::HashMap;

use murphy::base::watch::Watch;
use murphy::quantum::{self, Circuit, Encoding, Estimate, StateVector};
use murphy::walk::{self, Kinds};
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Network};
use murphy_checker::semantics::start::Starts;
use murphy_formats::timeline::{self, Event, opening};
use murphy_tests::brute_force::{load, safety_properties};
use murphy_tests::random_model;
use qasm::Program;
use serde_json::json;

use crate::support::Sandbox;

const COUNTER: &str = include_str!("../../../../corpus/counter.mph");

/// Pays twice if the order is delivered twice.
const PAYMENT: &str = r#"
protocol "payment";
message Pay;
node Shop { on start { send Pay to Bank; } }
node Bank { stable paid: int = 0; on Pay { paid += 1; } }
invariant AtMostOnce: Bank.paid <= 1;
bounds { duplicates: 1, drops: 1, crashes: 1, restarts: 1, partitions: 1 }
"#;

/// Equal messages apart in one queue, a cap on them, and a `settled`.
const QUEUE: &str = r#"
protocol "queue";
network fifo;
message Put(n: 0..2);
reliable node Writer { on start { send Put(0) to Log; send Put(1) to Log; send Put(0) to Log; } }
reliable node Log { stable seen: Seq<0..2> = []; on Put(n) { seen.push(n); } }
settled EndsInZero: Log.seen.last() == 0;
invariant OneOne: sum(Log.seen) <= 1;
bounds { duplicates: 2, drops: 1, messages: 4 }
"#;

/// Choices with one outcome, a crashpoint, a deadline, overlapping properties and a failing monitor.
const CLOCKWORK: &str = r#"
protocol "clockwork";
message Rang(n: int);
node Bell {
    stable rung: 0..3 = 0;
    on start { arm Ring after 1; }
    timer Ring { rung += choose([1, 1, 2]); crashpoint; emit Rang(rung); arm Ring after 1; }
    action Mute when rung > 0 { rung = 0; }
}
monitor Ear { ghost heard: int = 0; on Rang(n) { heard += n; assert heard < 3; } }
invariant Early: now < 2 || Bell.rung < 2;
invariant Alive: Bell.up || Bell.rung < 2;
bounds { time: 2, crashes: 1, restarts: 1 }
"#;

const GOSSIP: &str = r#"
protocol "gossip";
network persistent;
message Tell;
node Peer[2] {
    stable told: 0..3 = 0;
    action Speak { send Tell to others; }
    on Tell { told += 1; }
}
invariant NotBoth: any(p.told == 0 for p in Peer);
"#;

/// Either strand's step may fail.
const TICKETS: &str = r#"
strands "tickets";
shared taken: 0..2 = 0;
strand Buyer[3] { step take { taken += 1; } step give { taken -= 1; } }
"#;

/// Every timeline of a length that has a schedule, and whether it first fails at its last event.
fn timelines(model: &Model, length: u64) -> HashMap<Vec<Event>, bool> {
    let properties = safety_properties(model);
    let violates = |cluster: &Cluster| !cluster.violated(model, &properties).unwrap().is_empty();
    let starts = Starts::of(model).unwrap().states.into_iter();
    let mut open = Vec::from_iter(starts.map(|start| (opening(&start.choices), start.state, true)));
    let mut all = HashMap::new();
    while let Some((events, cluster, was_safe)) = open.pop() {
        let safe = was_safe && !violates(&cluster);
        walk::successors(model, &cluster, Kinds::NO_PARTITIONS, &mut |event, next| {
            if names_a_later_copy(model, &cluster, &event) {
                return Ok(());
            }
            let events: Vec<Event> = events.iter().cloned().chain([event]).collect();
            if timeline::length(&events) == length {
                all.insert(events, safe && next.ok().is_none_or(violates));
            } else if let Ok(next) = next {
                open.push((events, next.clone(), safe));
            }
            Ok(())
        })
        .unwrap();
    }
    all
}

fn names_a_later_copy(model: &Model, cluster: &Cluster, event: &Event) -> bool {
    let (Event::Deliver { message, .. } | Event::Drop { message } | Event::Duplicate { message }) =
        event
    else {
        return false;
    };
    let at = cluster.find(*message).unwrap();
    let is_later =
        cluster.flight[..at].iter().any(|other| other.message == cluster.flight[at].message);
    is_later && model.network == Network::Unordered
}

/// Compares the encoding and the circuit with replay, on every input, at each length that has at
/// most `most_bits`. Gives the number of failing schedules of each length.
fn compare(source: &str, most_bits: u32) -> Vec<usize> {
    let model = load(source);
    let mut encoding =
        Encoding::empty(&model, &Starts::of(&model).unwrap().states, Watch::default());
    let mut counts = Vec::new();
    while encoding.extend().unwrap() && encoding.bits() <= most_bits {
        let (bits, length) = (encoding.bits() as usize, encoding.length());
        let mut expected = timelines(&model, length);
        let mut failing = Vec::new();
        for schedule in 0..1_u32 << bits {
            if let Some(events) = encoding.decode(&format!("{schedule:0bits$b}")).unwrap() {
                let fails = expected.remove(&events);
                let fails =
                    fails.unwrap_or_else(|| panic!("a stray or second {events:?}\n{source}"));
                failing.extend(fails.then_some(schedule));
            }
        }
        assert!(expected.is_empty(), "no schedule for {expected:?}\n{source}");

        let circuit = Circuit::new(&encoding, &safety_properties(&model)).unwrap();
        assert_eq!(quantum::marked(&circuit).unwrap(), failing, "length {length}\n{source}");
        let estimate = Estimate::of(&circuit).unwrap();
        let program = Program::read(&quantum::qasm(&circuit, &estimate, None).unwrap());
        assert_eq!(program.marked(bits), failing, "length {length}\n{source}");
        counts.push(failing.len());
    }
    counts
}

#[test]
fn the_circuit_marks_exactly_the_schedules_that_fail_in_replay() {
    assert_eq!(compare(COUNTER, 14), [0, 0, 0, 4]);
    assert_eq!(compare(&COUNTER.replace("ATOMIC = false", "ATOMIC = true"), 14), [0; 4]);
    assert_eq!(compare(PAYMENT, 14)[..3], [0, 0, 1]);
    assert_eq!(compare(TICKETS, 14)[..2], [0, 6]);
    let three = COUNTER.replace("WORKERS = 2", "WORKERS = 3");
    assert_eq!(compare(&three, 14), [0, 0, 0, 0, 0, 90 - 6]);
    for source in [QUEUE, CLOCKWORK, GOSSIP] {
        assert!(compare(source, 16).iter().any(|&failing| failing > 0), "{source}");
    }
}

#[test]
fn it_does_so_for_random_models() {
    let protocols = (0..60).map(|seed| compare(&random_model::protocol(seed), 13));
    let strands = (0..20).map(|seed| compare(&random_model::strands(seed), 12));
    let failing = protocols.chain(strands).filter(|counts| counts.iter().any(|&count| count > 0));
    assert!(failing.count() >= 10);
}

#[test]
fn the_chance_of_success_follows_the_sine_law() {
    for (source, length) in [(COUNTER, 4), (PAYMENT, 3), (PAYMENT, 5), (TICKETS, 2)] {
        let model = load(source);
        let encoding = Encoding::new(&model, length, Watch::default()).unwrap();
        let circuit = Circuit::new(&encoding, &safety_properties(&model)).unwrap();
        let marked = quantum::marked(&circuit).unwrap();
        assert!(!marked.is_empty());
        let angle = (marked.len() as f64 / f64::from(1 << encoding.bits())).sqrt().asin();
        let mut state = StateVector::uniform(encoding.bits(), marked.clone());
        for rounds in 0..60 {
            let expected = (f64::from(2 * rounds + 1) * angle).sin().powi(2);
            let chance: f64 = marked.iter().map(|&schedule| state.probability(schedule)).sum();
            assert!((chance - expected).abs() < 1e-9, "{rounds}: {chance}, not {expected}");
            if rounds < 4 {
                let draws = (0..500).map(|draw| state.measure((f64::from(draw) + 0.5) / 500.0));
                let hits = draws.filter(|schedule| marked.contains(schedule)).count();
                assert!((hits as f64 - 500.0 * expected).abs() <= marked.len() as f64);
            }
            state.amplify();
        }
    }
}

#[test]
fn the_exported_search_gives_what_the_simulator_does() {
    for (source, length, rounds) in [(COUNTER, 4, 1), (PAYMENT, 3, 3), (COUNTER, 1, 1)] {
        let model = load(source);
        let encoding = Encoding::new(&model, length, Watch::default()).unwrap();
        let circuit = Circuit::new(&encoding, &safety_properties(&model)).unwrap();
        let text = quantum::qasm(&circuit, &Estimate::of(&circuit).unwrap(), Some(rounds)).unwrap();
        let mut state = StateVector::uniform(encoding.bits(), quantum::marked(&circuit).unwrap());
        (0..rounds).for_each(|_| state.amplify());
        let chances = Program::read(&text).probabilities(encoding.bits() as usize);
        for (schedule, chance) in (0..).zip(chances) {
            assert!((chance - state.probability(schedule)).abs() < 1e-9, "{schedule}\n{source}");
        }
    }
}

#[test]
fn qiskits_parser_accepts_the_export() {
    let accepts = |text: &str| {
        let parsed =
            oq3_semantics::syntax_to_semantics::parse_source_string(text, None, None::<&[&str]>);
        !parsed.any_errors()
    };
    let sandbox = Sandbox::new();
    sandbox.write("payment.mph", PAYMENT);
    for model in ["corpus/counter.mph --length 4", "payment.mph --length 3"] {
        for options in ["", "--search", "--search --rounds 0"] {
            let text = sandbox.run(&format!("murphy oracle {model} --qasm - {options}")).exits(0);
            assert!(accepts(&text.stdout), "{model} {options}");
            assert!(!accepts(&text.stdout.replace("qubit[1] mark;", "")));
        }
    }
}

#[test]
fn the_report_gives_the_size_of_the_exported_circuit() {
    let sandbox = Sandbox::new();
    let line = "murphy oracle corpus/counter.mph --length 4 --qasm oracle.qasm";
    sandbox.run(line).exits(0).says("Toffoli gates:").says("no speed-up");
    let report = sandbox.run(&format!("{line} --json -")).exits(0).json();
    let program = Program::read(&sandbox.read("oracle.qasm"));
    let mut times = vec![0; program.qubits];
    for (_, operands) in &program.gates {
        let time = operands.iter().map(|&qubit| times[qubit]).max().unwrap() + 1;
        operands.iter().for_each(|&qubit| times[qubit] = time);
    }
    assert_eq!(report["qubits"], program.qubits);
    assert_eq!(report["gates"], program.gates.len());
    assert_eq!(report["toffolis"], program.gates.iter().filter(|gate| gate.0 == "ccx").count());
    assert_eq!(report["depth"], json!(times.iter().max()));
    assert_eq!((&report["schedule_bits"], &report["rounds"]), (&json!(4), &json!("3")));
}
