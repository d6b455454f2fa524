//! The bulk of the `list` rule.

use super::bytes::Bytes;
use super::text;
use crate::case::Case;

/// A line for each state: `CELL=VALUE` for each cell that is not 0, a `/`, and then its first time
/// or else `TIME:EVENTS` for each period.
pub fn write(out: &mut Bytes, case: &Case) {
    let cells: Vec<String> = text::words(case.get("cells"));
    let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
    for line in text::lines(case.get("list")) {
        let (settings, times) = line.split_once('/').expect("a state has a `/`");
        write_settings(out, &text::words(settings), &cells);
        if times.contains(':') {
            write_periods(out, &text::words(times));
        } else {
            out.varint(text::number(times));
        }
    }
}

fn write_settings(out: &mut Bytes, settings: &[String], cells: &[&str]) {
    out.varint(settings.len() as u64);
    let mut earliest: u64 = 0;
    for setting in settings {
        let (cell, value) = setting.split_once('=').expect("a setting has a `=`");
        let level: u64 = match text::call(cell) {
            ("level", position) => text::number(position),
            _ => text::position(cell, cells),
        };
        out.varint(level - earliest);
        out.varint(text::number::<u64>(value) - 1);
        earliest = level + 1;
    }
}

fn write_periods(out: &mut Bytes, periods: &[String]) {
    out.varint(periods.len() as u64 - 1);
    let mut earliest: u64 = 0;
    for period in periods {
        let (first, events) = period.split_once(':').expect("a period has a `:`");
        let first: u64 = text::number(first);
        out.varint(first - earliest);
        out.varint(text::number(events));
        earliest = first + 1;
    }
}
