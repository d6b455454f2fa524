//! Builds and runs the peers, and holds what they report to what the case says.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::cases::{Case, Size};
use crate::timing::support::repository;
use crate::timing::{Run, TIME_CAP, measure};

/// Safety only, with exact storage. One process leaves partial-order reduction nothing to reduce,
/// and these short state vectors are quicker to store whole than masked.
const PAN_FLAGS: [&str; 7] =
    ["-O3", "-w", "-DSAFETY", "-DNOFAIR", "-DNOBOUNDCHECK", "-DNOREDUCE", "-DNOCOMP"];

/// Gives the run of the verifier, and the wall time of generating and compiling it.
pub fn spin(case: &Case) -> (Run, f64) {
    eprintln!("spin {}", case.name);
    let folder = tempfile::tempdir().unwrap();
    let definitions = case.settings.iter().map(|&(name, value)| {
        let value: &str = match value {
            "false" => "0",
            "true" => "1",
            "unlimited" => "UNLIMITED",
            number => number,
        };
        format!("-D{}={value}", name.to_uppercase())
    });
    let start = Instant::now();
    let model: PathBuf = repository(&format!("tests/peers/spin/{}.pml", case.protocol.name));
    let mut generate = Command::new("spin");
    generate.args(definitions).arg(format!("-DSLOTS={}", case.slots)).arg("-a").arg(model);
    build(generate.current_dir(&folder));
    build(Command::new("gcc").args(PAN_FLAGS).args(["-o", "pan", "pan.c"]).current_dir(&folder));
    let compiling: f64 = start.elapsed().as_secs_f64();

    // One to two hash slots a state.
    let hash_bits: u32 = case.states.unwrap_or(1 << 19).ilog2() + 1;
    let run: Run = measure(TIME_CAP, || {
        let mut command = Command::new(folder.path().join("pan"));
        // -E: a state with no successor is no error. -n: list no unreached code.
        command.args(["-E", "-n", "-m10000", &format!("-w{hash_bits}")]).current_dir(&folder);
        command
    });
    assert!(!run.stdout.contains("too small"), "the search was cut short: {run:?}");
    // Spin reports the invariants' assertions by their text, and those on room by their limit.
    let out_of_room: bool = run.stdout.contains("(in_flight<") || run.stdout.contains("(q_len(");
    assert!(!out_of_room, "the network needs more slots: {run:?}");
    confirm(case, &run, case.protocol.spin_offset);
    (run, compiling)
}

pub struct Stateright {
    program: PathBuf,
    /// For each protocol, the search that won on its first large case.
    better: HashMap<&'static str, &'static str>,
}

impl Stateright {
    pub fn build() -> Self {
        eprintln!("building the Stateright models");
        let target: PathBuf = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stateright");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
        // It shares nothing with the workspace, so it need not wait for the workspace's lock.
        cargo.env("CARGO_BUILD_BUILD_DIR", &target);
        build(cargo.current_dir(repository("tests/peers/stateright")));
        Self { program: target.join("release/stateright-peers"), better: HashMap::new() }
    }

    /// Gives the run of the better search, and its name.
    pub fn run(&mut self, case: &Case) -> (Run, &'static str) {
        if let Some(&search) = self.better.get(case.protocol.name) {
            return (self.search(case, search, TIME_CAP), search);
        }
        let deep: Run = self.search(case, "dfs", TIME_CAP);
        // Once it has taken longer, it has lost.
        let wide: Run = self.search(case, "bfs", deep.wall);
        let best = if !wide.capped && wide.cpu < deep.cpu { (wide, "bfs") } else { (deep, "dfs") };
        if case.size == Size::Large {
            self.better.insert(case.protocol.name, best.1);
        }
        best
    }

    fn search(&self, case: &Case, search: &str, seconds: f64) -> Run {
        eprintln!("stateright {search} {}", case.name);
        let run: Run = measure(seconds, || {
            let mut command = Command::new(&self.program);
            command.args([case.protocol.name, search]);
            command.args(case.settings.iter().map(|(name, value)| format!("{name}={value}")));
            command
        });
        confirm(case, &run, 0);
        run
    }
}

fn build(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{said}");
}

/// Both peers print `N states,` and `errors: N`.
fn confirm(case: &Case, run: &Run, offset: u64) {
    if run.capped {
        return;
    }
    let words: Vec<&str> = run.stdout.split_whitespace().collect();
    let number = |label: &str, side: usize| -> Option<u64> {
        words.windows(2).find(|pair| pair[1 - side] == label)?[side].parse().ok()
    };
    let errors: u64 = case.states.is_none().into();
    assert_eq!(number("errors:", 1), Some(errors), "errors in {}: {run:?}", case.name);
    if let Some(states) = case.states {
        assert_eq!(number("states,", 0), Some(states + offset), "states of {}: {run:?}", case.name);
    }
}
