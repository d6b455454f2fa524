//! The report on a circuit, as text and as JSON.

use murphy_formats::text::escape;
use serde_json::{Value, json};

use super::json::{SCHEMA, paths};
use crate::base::words::counted;
use crate::circuit::{Circuit, Failure, Report, State, Status, Trace};

/// The text shows at most so many bits of a vector, steps of a trace and names in a list. The JSON
/// has them all.
const SHOWN_BITS: usize = 200;
const SHOWN_STEPS: usize = 50;
const SHOWN_NAMES: usize = 20;

/// The result, with no path in it. A rejection is told by [`rejection`] instead.
pub fn text(circuit: &Circuit, report: &Report) -> String {
    let headline: String = match (report.status(), report.events(), report.counterexample()) {
        (Status::Rejected, ..) => return String::new(),
        (Status::Safe, None, _) => "safe at every depth".into(),
        (Status::Safe, Some(events), _) => {
            format!("safe for {}; nothing is said of longer runs", counted(events, "step"))
        }
        (_, _, Some(trace)) => {
            let quality: &str = if report.is_minimal() { "minimal" } else { "the least known" };
            format!("counterexample of {}, {quality}", counted(trace.length(), "step"))
        }
        (status, ..) => status.to_string(),
    };
    let mut text = format!("{headline}\n");
    let mut add = |label: &str, value: &str| text += &format!("  {label}: {}\n", escape(value));
    add("claim", &report.claim());
    let (inputs, latches, gates) = (circuit.inputs(), circuit.latches(), circuit.gates());
    add("circuit", &format!("inputs={inputs}, latches={latches}, gates={gates}"));
    let (covered, left_out) = properties(circuit, report);
    add("properties", &listed(circuit, &covered));
    if !left_out.is_empty() {
        add("left out", &listed(circuit, &left_out));
    }
    if let Some(read_as) = report.read_as {
        add("format", read_as);
    }
    if let Some(reason) = report.stopped() {
        add("reason", reason);
        report.proved_depth().inspect(|&depth| add("proved safe for", &counted(depth, "step")));
    }
    if let Some(trace) = report.counterexample() {
        add("violated", &listed(circuit, report.violated()));
        add("latches at step 0", &shown(trace.latches()));
        for (step, inputs) in trace.inputs().enumerate().take(SHOWN_STEPS) {
            add(&format!("inputs at step {step}"), &shown(inputs));
        }
        if trace.length() >= SHOWN_STEPS as u64 {
            add("later inputs", "see --json");
        }
    }
    for warning in report.warnings() {
        add("warning", warning);
    }
    text
}

/// Why a witness is invalid, and then a line for each state of the assignment.
pub fn rejection(failure: &Failure) -> String {
    let lines = failure.assignment().iter().map(|State { circuit, step, inputs, latches }| {
        let (inputs, latches) = (shown(inputs), shown(latches));
        format!("\n  {circuit} at step {step}: inputs {inputs}, latches {latches}")
    });
    format!("{failure}{}", lines.collect::<String>())
}

/// The result, for programs.
pub fn json(circuit: &Circuit, report: &Report) -> Value {
    let (covered, left_out) = properties(circuit, report);
    let failure: Option<&Failure> = report.failure();
    let states = |failure: &Failure| failure.assignment().iter().map(state).collect::<Value>();
    json!({
        "schema": SCHEMA,
        "verdict": report.status().to_string(),
        "claim": report.claim(),
        "certificates": paths(&report.accepted),
        "package": null,
        "inputs": circuit.inputs(),
        "latches": circuit.latches(),
        "gates": circuit.gates(),
        "events": report.events(),
        "properties": covered,
        "left_out": left_out,
        "format": report.read_as,
        "length": report.counterexample().map(Trace::length),
        "minimal": report.is_minimal(),
        "violated": report.violated(),
        "trace": report.counterexample().map(trace),
        "proved_depth": report.proved_depth(),
        "reason": failure.map(Failure::to_string).or(report.stopped().map(String::from)),
        "obligation": failure.map(Failure::obligation),
        "assignment": failure.map(states),
        "warnings": report.warnings(),
    })
}

fn trace(trace: &Trace) -> Value {
    json!({ "latches": bits(trace.latches()), "inputs": trace.inputs().map(bits).collect::<Value>() })
}

fn state(State { circuit, step, inputs, latches }: &State) -> Value {
    json!({ "circuit": circuit, "step": step, "inputs": bits(inputs), "latches": bits(latches) })
}

/// The names of the properties that were asked about, and of the others.
fn properties(circuit: &Circuit, report: &Report) -> (Vec<String>, Vec<String>) {
    let (mut covered, mut left_out) = (Vec::new(), Vec::new());
    for (position, name) in (0..).zip(circuit.properties()) {
        let is_left_out: bool = report.question.left_out.binary_search(&position).is_ok();
        if is_left_out { &mut left_out } else { &mut covered }.push(name);
    }
    (covered, left_out)
}

/// Some properties, each with its symbol if it has one.
fn listed(circuit: &Circuit, names: &[String]) -> String {
    let with_symbol = |name: &String| match circuit.symbol(name) {
        Some(symbol) => format!("{name} ({symbol})"),
        None => name.clone(),
    };
    let list: String = Vec::from_iter(names.iter().take(SHOWN_NAMES).map(with_symbol)).join(", ");
    match names.len() {
        0 => "none".into(),
        1..=SHOWN_NAMES => list,
        count => format!("{list} and {} more", count - SHOWN_NAMES),
    }
}

fn bits(values: &[bool]) -> String {
    values.iter().map(|&value| if value { '1' } else { '0' }).collect()
}

fn shown(values: &[bool]) -> String {
    match values.len() {
        0 => "none".into(),
        1..=SHOWN_BITS => bits(values),
        _ => format!("{}... (see --json)", bits(&values[..SHOWN_BITS])),
    }
}
