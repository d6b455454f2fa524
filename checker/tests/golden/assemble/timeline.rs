//! A list of events, such as `act 0 1 / 2, partition 0 / 1 2, heal`.

use super::bytes::Bytes;
use super::text;
use crate::case::head;

const EVENTS: &[&str] = &[
    "deliver",
    "drop",
    "duplicate",
    "crash",
    "restart",
    "partition",
    "heal",
    "fire",
    "advance",
    "act",
    "step",
    "start",
];

pub fn write(out: &mut Bytes, list: &str) {
    let events: Vec<&str> = list.split_terminator(',').map(str::trim).collect();
    out.list(&events, |out, event| write_event(out, event));
}

fn write_event(out: &mut Bytes, event: &str) {
    let (kind, rest) = head(event);
    let (before, after) = rest.split_once('/').unwrap_or((rest, ""));
    let (before, after): (Vec<u64>, Vec<u64>) = (text::numbers(before), text::numbers(after));
    out.integer(text::position(kind, EVENTS));
    match (kind, &before[..]) {
        ("heal", []) => {}
        ("start", []) => out.integers(&after),
        ("drop" | "duplicate" | "crash" | "advance" | "step", &[number]) => out.integer(number),
        ("deliver" | "restart", &[message_or_node]) => {
            out.integer(message_or_node);
            out.integers(&after);
        }
        ("fire" | "act", &[node, timer_or_offer]) => {
            out.integer(node);
            out.integer(timer_or_offer);
            out.integers(&after);
        }
        ("partition", side) => {
            out.integers(side);
            out.integers(&after);
        }
        _ => panic!("`{event}` has too many numbers or too few"),
    }
}
