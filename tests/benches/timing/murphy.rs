//! Times a `murphy` command, and then the checker alone on what it wrote.

use murphy_formats::argument::{Argument, Cell, Rule};
use murphy_formats::container::{Container, SectionKind};
use serde_json::Value;

use super::support::Sandbox;
use super::{Run, TIME_CAP, figure, mark, measure};

/// The kinds of absence argument, as far as the targets tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    PerNode,
    StateByState,
    Sets,
    Unrolled,
}

/// A whole run: search, writing and checking.
pub struct Attempt {
    pub run: Run,
    /// Absent if it was capped or inconclusive.
    pub result: Option<Certified>,
}

pub struct Certified {
    pub report: Value,
    /// The size of all the certificates.
    pub bytes: u64,
    pub proofs: Vec<Proof>,
    /// `murphy-check` alone on all the certificates.
    pub checking: Run,
}

/// Runs `murphy ARGUMENTS`. Any verdict but the expected one or "inconclusive" is a panic.
pub fn attempt(arguments: &str, expected: &str) -> Attempt {
    eprintln!("murphy {arguments}");
    let sandbox = Sandbox::new();
    let run: Run = measure(TIME_CAP, || {
        // No run may profit from what an earlier one left.
        let _ = std::fs::remove_dir_all(sandbox.path("murphy-out"));
        sandbox.command(&format!("murphy {arguments} --json -"))
    });
    if run.capped || run.code == Some(3) {
        return Attempt { run, result: None };
    }
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    assert_eq!(report["verdict"], expected, "{run:?}");
    let paths = report["certificates"].as_array().unwrap().iter();
    let paths: Vec<&str> = paths.map(|path| path.as_str().unwrap()).collect();
    let checking: Run = measure(TIME_CAP, || {
        let mut command = sandbox.command("murphy-check");
        command.args(&paths);
        command
    });
    assert_eq!(checking.code, Some(0), "{checking:?}");
    let files: Vec<Vec<u8>> =
        paths.iter().map(|path| std::fs::read(sandbox.path(path)).unwrap()).collect();
    let mut proofs: Vec<Proof> = files.iter().flat_map(|file| proofs_in(file)).collect();
    proofs.sort();
    proofs.dedup();
    let bytes: u64 = files.iter().map(|file| file.len() as u64).sum();
    Attempt { run, result: Some(Certified { report, bytes, proofs, checking }) }
}

fn proofs_in(certificate: &[u8]) -> Vec<Proof> {
    let is_network =
        |cell: &Cell| matches!(cell, Cell::Copies(_) | Cell::Seen(_) | Cell::Queue { .. });
    let sections = Container::parse(certificate).unwrap().sections.into_iter();
    let arguments = sections.filter(|(kind, _)| *kind == SectionKind::Argument);
    let heads = arguments.map(|(_, bytes)| Argument::parse(bytes).unwrap().head);
    heads
        .map(|head| match head.rule {
            // Only breadth-first search puts the parts last.
            Rule::Sets
                if head
                    .cells
                    .iter()
                    .take_while(|cell| !matches!(cell, Cell::Part(_)))
                    .any(|cell| *cell == Cell::Clock) =>
            {
                Proof::StateByState
            }
            Rule::Sets if head.cells.iter().any(is_network) => Proof::Sets,
            Rule::Sets => Proof::PerNode,
            Rule::Unrolled { .. } => Proof::Unrolled,
        })
        .collect()
}

impl Attempt {
    /// The headings of `cells`.
    pub const COLUMNS: [&str; 7] = [
        "CPU s",
        "Wall s",
        "Peak MiB",
        "Proof",
        "Certificates KiB",
        "Checking s",
        "Checking/search",
    ];

    /// The checker's CPU time over the rest of the run's.
    pub fn checking_ratio(&self) -> Option<f64> {
        let checking: f64 = self.result.as_ref()?.checking.cpu;
        Some(checking / (self.run.cpu - checking).max(0.0))
    }

    pub fn cells(&self) -> Vec<String> {
        let (Some(result), Some(ratio)) = (&self.result, self.checking_ratio()) else {
            return [&self.run.cells()[..], &["no verdict", "", "", ""].map(String::from)].concat();
        };
        let names = result.proofs.iter().map(|proof| match proof {
            Proof::PerNode => "per-node",
            Proof::StateByState => "state-by-state",
            Proof::Sets => "sets",
            Proof::Unrolled => "unrolled",
        });
        let evidence: [String; 4] = [
            names.collect::<Vec<&str>>().join(", "),
            figure(result.bytes as f64 / 1024.0),
            figure(result.checking.cpu),
            figure(ratio),
        ];
        [&self.run.cells()[..], &evidence].concat()
    }
}

/// A command that must give its verdict within a wall time and the memory cap.
pub struct Deadline {
    pub arguments: &'static str,
    pub seconds: f64,
    pub expected: Expected,
}

pub enum Expected {
    Safe,
    /// A counterexample of any length.
    Found,
    /// A counterexample of this length, proved minimal.
    Minimal(u64),
}

/// Times the commands, and prints whether each met its deadline.
pub fn print_deadlines<'a>(heading: &str, deadlines: impl Iterator<Item = &'a Deadline>) {
    let row = |deadline: &Deadline| -> Vec<String> {
        let safe: bool = matches!(deadline.expected, Expected::Safe);
        let attempt = attempt(deadline.arguments, if safe { "safe" } else { "counterexample" });
        let report: Option<&Value> = attempt.result.as_ref().map(|result| &result.report);
        let answered: bool = report.is_some_and(|report| match deadline.expected {
            Expected::Safe | Expected::Found => true,
            Expected::Minimal(length) => report["minimal"] == true && report["length"] == length,
        });
        let met: bool = answered && attempt.run.wall <= deadline.seconds;
        let mut row: Vec<String> = vec![format!("`{}`", deadline.arguments)];
        row.extend(attempt.cells());
        row.push(format!("{} s: {}", deadline.seconds, mark(met)));
        row
    };
    let columns: Vec<&str> = [&["murphy"][..], &Attempt::COLUMNS, &["Target"]].concat();
    super::print_table(heading, &columns, &deadlines.map(row).collect::<Vec<_>>());
}
