//! The checker alone on each kind of evidence, at a usual size and at about ten times that.
//!
//! `cargo bench --workspace --bench scaling -- [KIND…]`. Time and memory should grow no faster than
//! the certificate does.

mod timing;

use std::path::PathBuf;

use murphy::encode;
use timing::support::Sandbox;
use timing::{Run, figure, measure, print_table, time_cap};

/// Growth counts as in line with the evidence up to this many times the certificate's own.
const TOLERANCE: f64 = 2.0;

/// A kind of evidence, and how `murphy` makes it at both sizes.
struct Case {
    kind: &'static str,
    command: &'static str,
    sizes: [&'static str; 2],
    /// How the name of the certificate begins. Of several, the largest is timed.
    verdict: &'static str,
}

const CASES: [Case; 6] = [
    Case {
        kind: "sets",
        command: "check corpus/two_phase.mph --engine saturation --bound partitions=0 \
                  --bound events=unlimited",
        sizes: ["--set MANAGERS=9", "--set MANAGERS=12"],
        verdict: "bounded-safe",
    },
    Case {
        kind: "listed",
        command: "check corpus/kafka_truncation.mph --engine bfs --set LAST_EPOCH=2 --bound restarts=2",
        sizes: ["--set RECORDS=2", "--set RECORDS=5"],
        verdict: "bounded-safe",
    },
    Case {
        kind: "unrolled",
        command: "check corpus/two_phase.mph --engine unrolled --bound partitions=0",
        sizes: ["--set MANAGERS=3 --bound events=10", "--set MANAGERS=5 --bound events=10"],
        verdict: "bounded-safe",
    },
    Case {
        kind: "timeline",
        command: "replay count.mph",
        sizes: ["5000.txt --set EVENTS=5000", "50000.txt --set EVENTS=50000"],
        verdict: "counterexample",
    },
    Case {
        kind: "theory",
        command: "search corpus/bracha.md --max-values 2 --max-stages 1 --timeout 600",
        sizes: ["--max-points 4", "--max-points 5"],
        verdict: "holds",
    },
    Case {
        kind: "lrat",
        command: "check",
        sizes: ["7-holes.cnf", "8-holes.cnf"],
        verdict: "unsatisfiable",
    },
];

const COUNT: &str = r#"protocol "count";
const EVENTS = 1;
node Counter { stable total: int = 0; action Add { total = total + 1; } }
invariant Below: Counter.total < EVENTS;
bounds { events: unlimited }
"#;

/// The formula that puts one pigeon more than there are holes each in a hole of its own.
fn pigeons(holes: i32) -> Vec<u8> {
    let sits = |pigeon: i32, hole: i32| pigeon * holes + hole + 1;
    let mut clauses: Vec<i32> = Vec::new();
    for pigeon in 0..=holes {
        clauses.extend((0..holes).map(|hole| sits(pigeon, hole)).chain([0]));
    }
    for hole in 0..holes {
        for pigeon in 0..=holes {
            let apart = |other: i32| [-sits(pigeon, hole), -sits(other, hole), 0];
            clauses.extend((0..pigeon).flat_map(apart));
        }
    }
    encode::dimacs((holes * (holes + 1)) as usize, &clauses)
}

/// A folder with the inputs that are not in the corpus.
fn inputs() -> Sandbox {
    let sandbox = timing::sandbox();
    sandbox.write("count.mph", COUNT);
    for events in [5_000, 50_000] {
        sandbox.write(&format!("{events}.txt"), "act Counter.Add\n".repeat(events));
    }
    for holes in [7, 8] {
        sandbox.write(&format!("{holes}-holes.cnf"), pigeons(holes));
    }
    sandbox
}

/// The bytes in the case's certificate at one size, and what checking it on one thread used.
fn check(case: &Case, size: &str) -> (f64, Run) {
    let (sandbox, line) = (inputs(), format!("murphy {} {size}", case.command));
    eprintln!("{line}");
    let made = sandbox.run(&line);
    let is_wanted = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with(case.verdict) && name.ends_with(".wcert")
    };
    let written = std::fs::read_dir(sandbox.path("murphy-out")).into_iter().flatten();
    let wanted = written.map(|entry| entry.unwrap().path()).filter(is_wanted);
    let largest = wanted.map(|path| (path.metadata().unwrap().len(), path)).max();
    let (bytes, path) = largest.unwrap_or_else(|| panic!("no certificate: {made}"));
    let run: Run = measure(time_cap(), || {
        let mut command = sandbox.command("murphy-check --jobs 1");
        command.arg(&path);
        command
    });
    assert_eq!(run.code, Some(0), "{run:?}");
    (bytes as f64, run)
}

fn row(case: &Case) -> Vec<String> {
    let [usual, large] = case.sizes.map(|size| check(case, size));
    let figures = |(bytes, run): (f64, Run)| {
        [bytes / 1024.0, run.cpu, run.memory as f64 / f64::from(1 << 20)]
    };
    let pairs: Vec<(f64, f64)> = figures(usual).into_iter().zip(figures(large)).collect();
    let growth: Vec<f64> = pairs.iter().map(|(usual, large)| large / usual).collect();
    let mut row: Vec<String> = vec![case.kind.into()];
    for (&(usual, large), &times) in pairs.iter().zip(&growth) {
        row.extend([format!("{} to {}", figure(usual), figure(large)), figure(times)]);
    }
    let in_line: bool = growth.iter().all(|&times| times <= TOLERANCE * growth[0]);
    row.push(if in_line { "yes" } else { "no" }.into());
    row
}

fn main() {
    let Some(kinds) = timing::filters() else { return };
    let is_chosen = |case: &&Case| kinds.is_empty() || kinds.iter().any(|kind| kind == case.kind);
    let rows: Vec<Vec<String>> = CASES.iter().filter(is_chosen).map(row).collect();
    let columns = ["Evidence", "KiB", "Times", "CPU s", "Times", "Peak MiB", "Times", "In line"];
    print_table("The checker at ten times the usual size", &columns, &rows);
}
