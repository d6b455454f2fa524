//! A frame in two lines, and a valuation as a table for each stage.

use std::collections::HashMap;
use std::fmt;

use crate::theory::{NamedFrame, NamedValuation, Notation, quoted};

/// A longer list of quorums is cut short.
const MAX_QUORUMS_SHOWN: usize = 32;

pub(super) fn shown(name: &str) -> String {
    quoted(name, Notation::Unicode)
}

fn all_shown(names: &[impl AsRef<str>]) -> Vec<String> {
    names.iter().map(|name| shown(name.as_ref())).collect()
}

/// The quorum at `index`, such as `{a,b}`.
pub(super) fn quorum(frame: &NamedFrame, index: usize) -> String {
    format!("{{{}}}", all_shown(&frame.quorum(index)).join(","))
}

impl fmt::Display for NamedFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points = all_shown(&self.points).join(" ");
        let values = all_shown(&self.values).join(" ");
        let stages = self.frame.stages;
        writeln!(
            f,
            "Scope: points {points}; values {values}; stages {stages}; time {}",
            self.time()
        )?;
        f.write_str(if self.is_closed { "Quorums:" } else { "Quorum generators:" })?;
        let count = self.frame.quorums.len();
        for index in 0..count.min(MAX_QUORUMS_SHOWN) {
            write!(f, " {}", quorum(self, index))?;
        }
        if count > MAX_QUORUMS_SHOWN {
            write!(f, " and {} more", count - MAX_QUORUMS_SHOWN)?;
        }
        Ok(())
    }
}

/// A label, and an entry for each point.
struct Row<'a> {
    label: String,
    entries: Vec<&'a str>,
}

impl fmt::Display for NamedValuation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Without a predicate there is nothing to tabulate.
        if self.cells.is_empty() {
            return Ok(());
        }
        let points = all_shown(&self.frame.points);
        for (stage, mut rows) in rows_by_stage(self).into_iter().enumerate() {
            if stage > 0 {
                writeln!(f)?;
            }
            let entries = points.iter().map(String::as_str).collect();
            rows.insert(0, Row { label: format!("stage {stage}"), entries });
            write_table(f, &rows, &points)?;
        }
        Ok(())
    }
}

/// For each stage, a row for each atom.
fn rows_by_stage(valuation: &NamedValuation) -> Vec<Vec<Row<'static>>> {
    let mut tables: Vec<Vec<Row>> = (0..valuation.frame.frame.stages).map(|_| Vec::new()).collect();
    let mut row_numbers: HashMap<(usize, String), usize> = HashMap::new();
    for (cell, truth) in valuation.entries() {
        let rows = &mut tables[cell.stage];
        let number =
            *row_numbers.entry((cell.stage, cell.atom())).or_insert_with_key(|(_, atom)| {
                rows.push(Row { label: atom.clone(), entries: Vec::new() });
                rows.len() - 1
            });
        rows[number].entries.push(truth.letter());
    }
    tables
}

/// Each column is as wide as the name of its point.
fn write_table(f: &mut fmt::Formatter<'_>, rows: &[Row], points: &[String]) -> fmt::Result {
    let label_width = rows.iter().map(|row| row.label.chars().count()).max().unwrap_or(0);
    for row in rows {
        let mut line = padded(&row.label, label_width);
        for (entry, point) in row.entries.iter().zip(points) {
            line += "  ";
            line += &padded(entry, point.chars().count());
        }
        writeln!(f, "  {}", line.trim_end())?;
    }
    Ok(())
}

/// Unlike a width in a format string, this takes any length.
fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width - text.chars().count())
}
