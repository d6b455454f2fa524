//! Times a `murphy` command, and then the checker alone on what it wrote.

use murphy_formats::argument::{Argument, Cell, Rule};
use murphy_formats::container::{Container, SectionKind};
use serde_json::Value;

use super::support::Sandbox;
use super::{Run, figure, measure, print_table, sandbox, time_cap};

/// The kinds of proof that the tables tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    PerNode,
    StateByState,
    Sets,
    Unrolled,
    Cover,
    Listing,
    Narrowing,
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

/// Runs `murphy ARGUMENTS`, and gives its report unless it was capped or inconclusive. Any other
/// verdict than the expected one is a panic.
pub fn decide(
    sandbox: &Sandbox,
    arguments: &str,
    expected: &str,
    seconds: f64,
) -> (Run, Option<Value>) {
    eprintln!("murphy {arguments}");
    let run: Run = measure(seconds, || {
        // No run may profit from what an earlier one left.
        let _ = std::fs::remove_dir_all(sandbox.path("murphy-out"));
        sandbox.command(&format!("murphy {arguments} --json -"))
    });
    let report: Option<Value> = report_of(&run, expected);
    (run, report)
}

/// What a run with `--json -` reported, as `decide` gives it.
pub fn report_of(run: &Run, expected: &str) -> Option<Value> {
    if run.capped || run.code == Some(3) {
        return None;
    }
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    assert_eq!(report["verdict"], expected, "{run:?}");
    Some(report)
}

/// Runs `murphy ARGUMENTS` as `decide` does, and then the checker alone.
pub fn attempt(arguments: &str, expected: &str) -> Attempt {
    let sandbox: Sandbox = sandbox();
    let (run, report) = decide(&sandbox, arguments, expected, time_cap());
    let Some(report) = report else { return Attempt { run, result: None } };
    let paths = report["certificates"].as_array().unwrap().iter();
    let paths: Vec<&str> = paths.map(|path| path.as_str().unwrap()).collect();
    eprintln!("murphy-check");
    let checking: Run = measure(time_cap(), || {
        let mut command = sandbox.command("murphy-check");
        command.args(&paths);
        command
    });
    assert!(checking.capped || checking.code == Some(0), "{checking:?}");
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
    let sections = Container::parse(certificate).unwrap().sections;
    let of_progress = sections.iter().filter_map(|(kind, _)| match kind {
        SectionKind::Listing => Some(Proof::Listing),
        SectionKind::Narrowing => Some(Proof::Narrowing),
        _ => None,
    });
    let arguments = sections.iter().filter(|(kind, _)| *kind == SectionKind::Argument);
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
            Rule::Cover { .. } => Proof::Cover,
            Rule::List => Proof::StateByState,
        })
        .chain(of_progress)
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
            Proof::Cover => "cover",
            Proof::Listing => "listing",
            Proof::Narrowing => "narrowing",
        });
        let evidence: [String; 4] = [
            names.collect::<Vec<&str>>().join(", "),
            figure(result.bytes as f64 / 1024.0),
            result.checking.cells()[0].clone(),
            figure(ratio),
        ];
        [&self.run.cells()[..], &evidence].concat()
    }
}

/// A command that Murphy alone is timed on.
pub struct Task {
    pub arguments: &'static str,
    pub expected: Expected,
}

pub enum Expected {
    Safe,
    /// A counterexample of any length.
    Found,
    /// A counterexample of this length, proved minimal.
    Minimal(u64),
}

impl Task {
    fn row(&self) -> Vec<String> {
        let verdict: &str = match self.expected {
            Expected::Safe => "safe",
            Expected::Found | Expected::Minimal(_) => "counterexample",
        };
        let mut attempt: Attempt = attempt(self.arguments, verdict);
        if let Expected::Minimal(length) = self.expected {
            attempt.result = attempt.result.filter(|result| result.report["minimal"] == true);
            if let Some(result) = &attempt.result {
                assert_eq!(result.report["length"], length, "{}", self.arguments);
            }
        }
        [vec![format!("`{}`", self.arguments)], attempt.cells()].concat()
    }
}

/// Times the commands, and prints their table.
pub fn print_tasks<'a>(heading: &str, tasks: impl Iterator<Item = &'a Task>) {
    let columns: Vec<&str> = [&["murphy"][..], &Attempt::COLUMNS].concat();
    print_table(heading, &columns, &tasks.map(Task::row).collect::<Vec<_>>());
}
