//! `murphy conform` on logs of the `raft` crate, with all checking.
//!
//! `cargo bench --workspace --bench conform`. It first builds `tests/raft`, unless `RAFT_LOGS` names a
//! build of that program.

mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use timing::murphy::report_of;
use timing::support::{Ran, Sandbox, repository};
use timing::{Run, figure, measure, print_table};

/// The longest logs get this many times the usual cap on time.
const CAP_FACTOR: f64 = 3.0;

#[derive(Clone, Copy)]
enum Form {
    OneFile,
    PerNode,
    /// The last `Changed` has a commit index that is one too high.
    Edited,
}

const CASES: [(Form, u32); 7] = [
    (Form::OneFile, 1_000),
    (Form::OneFile, 10_000),
    (Form::OneFile, 100_000),
    (Form::PerNode, 10_000),
    (Form::PerNode, 100_000),
    (Form::Edited, 1_000),
    (Form::Edited, 10_000),
];

fn harness() -> PathBuf {
    if let Some(built) = std::env::var_os("RAFT_LOGS") {
        return built.into();
    }
    let target: PathBuf = Path::new(env!("CARGO_TARGET_TMPDIR")).join("raft");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--target-dir"]).arg(&target);
    // The `cargo bench` that runs this holds the lock on its own build folder.
    cargo.env("CARGO_BUILD_BUILD_DIR", &target).current_dir(repository("tests/raft"));
    Ran::of(&mut cargo).exits(0);
    target.join("debug/raft-logs")
}

/// Edits the log, and gives the number of the line.
fn edit(lines: &mut [Value]) -> usize {
    let position: usize = lines.iter().rposition(|line| line["event"] == "Changed").unwrap();
    lines[position]["commit"] = (lines[position]["commit"].as_u64().unwrap() + 1).into();
    position + 1
}

fn row(harness: &Path, form: Form, length: u32) -> Vec<String> {
    let sandbox: Sandbox = timing::sandbox();
    let log = Ran::of(Command::new(harness).args(["--lines", &length.to_string()])).exits(0).stdout;
    let mut lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    let (name, option, verdict, impossible) = match form {
        Form::OneFile => ("One file", "", "conforms", None),
        Form::PerNode => ("Each node's order", "--per-node", "conforms", None),
        Form::Edited => ("One file, edited near its end", "", "diverges", Some(edit(&mut lines))),
    };
    sandbox.write("log", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    sandbox.write("raft.mph", std::fs::read(repository("tests/raft/raft.mph")).unwrap());

    eprintln!("{name}, {length} lines");
    let seconds: f64 = CAP_FACTOR * timing::time_cap();
    let run: Run = measure(seconds, || {
        sandbox.command(&format!("murphy conform raft.mph log {option} --json -"))
    });
    let mut row: Vec<String> = vec![name.into(), lines.len().to_string()];
    let Some(report) = report_of(&run, verdict) else {
        row.push("no verdict".into());
        return [row, run.cells().into(), vec![String::new(); 2]].concat();
    };
    assert_eq!(report["line"], Value::from(impossible));
    let package: &str = report["package"].as_str().unwrap();
    let checking: Run = measure(seconds, || sandbox.command(&format!("murphy-check {package}")));
    assert_eq!(checking.code, Some(0), "{checking:?}");
    let megabytes: f64 = sandbox.path(package).metadata().unwrap().len() as f64 / 1e6;
    row.push(verdict.into());
    [row, run.cells().into(), vec![figure(checking.cpu), figure(megabytes)]].concat()
}

fn main() {
    if timing::filters().is_none() {
        return;
    }
    let harness: PathBuf = harness();
    let rows: Vec<Vec<String>> = CASES.map(|(form, length)| row(&harness, form, length)).into();
    let columns =
        ["Log", "Lines", "Verdict", "CPU s", "Wall s", "Peak MiB", "Checking s", "Package MB"];
    print_table("Logs of the raft crate", &columns, &rows);
}
