//! Builds and runs the peers, and holds what they report to what the case says.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::cases::{Case, Size};
use crate::timing::support::repository;
use crate::timing::{Run, measure, time_cap};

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
    generate.args(definitions).arg(format!("-DSLOTS={}", case.slots));
    generate.arg(format!("-DPERSISTENT={}", u8::from(case.protocol.persistent)));
    generate.arg("-a").arg(model);
    build(generate.current_dir(&folder));
    build(Command::new("gcc").args(PAN_FLAGS).args(["-o", "pan", "pan.c"]).current_dir(&folder));
    let compiling: f64 = start.elapsed().as_secs_f64();

    // One to two hash slots a state.
    let guess: u64 = if case.size == Size::Broken { 1 << 19 } else { 1 << 23 };
    let hash_bits: u32 = case.states.unwrap_or(guess).ilog2() + 1;
    let run: Run = measure(time_cap(), || {
        let mut command = Command::new(folder.path().join("pan"));
        // -E: a state with no successor is no error. -n: list no unreached code.
        command.args(["-E", "-n", "-m10000", &format!("-w{hash_bits}")]).current_dir(&folder);
        command
    });
    assert!(!run.stdout.contains("too small"), "the search was cut short: {run:?}");
    // Spin reports the invariants' assertions by their text, and those on room by their limit.
    let out_of_room: bool = run.stdout.contains("(in_flight<") || run.stdout.contains("(q_len(");
    assert!(!out_of_room, "the network needs more slots: {run:?}");
    confirm_all_states(case, &run, case.protocol.spin_offset);
    (run, compiling)
}

pub struct Stateright {
    program: PathBuf,
    /// For each protocol and network, the search that won on its first case that is timed.
    better: HashMap<(&'static str, bool), &'static str>,
}

impl Stateright {
    /// Uses the program `STATERIGHT_PEERS` if that is set, and otherwise builds one.
    pub fn new() -> Self {
        let program = std::env::var_os("STATERIGHT_PEERS").map_or_else(Self::build, PathBuf::from);
        Self { program, better: HashMap::new() }
    }

    fn build() -> PathBuf {
        eprintln!("building the Stateright models");
        let target: PathBuf = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stateright");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
        // It shares nothing with the workspace, so it need not wait for the workspace's lock.
        cargo.env("CARGO_BUILD_BUILD_DIR", &target);
        build(cargo.current_dir(repository("tests/peers/stateright")));
        target.join("release/stateright-peers")
    }

    /// Gives the run of the better search without symmetry, and its name.
    pub fn run(&mut self, case: &Case) -> (Run, &'static str) {
        let key = (case.protocol.name, case.protocol.persistent);
        if let Some(&search) = self.better.get(&key) {
            return (self.search_all(case, search, time_cap()), search);
        }
        // The one that is likely to win goes first, since the other has lost once it takes longer.
        let [first, second] =
            if case.size == Size::Broken { ["bfs", "dfs"] } else { ["dfs", "bfs"] };
        let leader: Run = self.search_all(case, first, time_cap());
        let rival: Run = self.search_all(case, second, leader.wall);
        let has_won: bool = !rival.capped && (leader.capped || rival.cpu < leader.cpu);
        let best = if has_won { (rival, second) } else { (leader, first) };
        if !matches!(case.size, Size::Small | Size::Broken) {
            self.better.insert(key, best.1);
        }
        best
    }

    /// Gives the run with symmetry reduction and, if it finished, the number of states it stored.
    pub fn run_reduced(&self, case: &Case) -> (Run, Option<u64>) {
        if case.size == Size::Small {
            self.search_all(case, "audit", time_cap());
        }
        let run: Run = self.search(case, "symmetry", time_cap());
        let stored: Option<u64> = confirm(case, &run);
        if let (Some(stored), Some(states)) = (stored, case.states) {
            assert!(stored < states, "symmetry saved nothing in {}: {run:?}", case.name);
        }
        (run, stored)
    }

    fn search_all(&self, case: &Case, search: &str, seconds: f64) -> Run {
        let run: Run = self.search(case, search, seconds);
        confirm_all_states(case, &run, 0);
        run
    }

    fn search(&self, case: &Case, search: &str, seconds: f64) -> Run {
        eprintln!("stateright {search} {}", case.name);
        measure(seconds, || {
            let mut command = Command::new(&self.program);
            command.args([case.protocol.name, search]);
            command.args(case.settings.iter().map(|(name, value)| format!("{name}={value}")));
            command.arg(format!("persistent={}", case.protocol.persistent));
            command.arg(format!("slots={}", case.slots));
            command
        })
    }
}

pub fn build(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{said}");
}

/// Asserts the verdict, and gives the number of states stored, unless the run was capped. Both
/// peers print `N states,` and `errors: N`.
fn confirm(case: &Case, run: &Run) -> Option<u64> {
    if run.capped {
        return None;
    }
    let number = |label: &str, side: usize| printed_number(run, label, side);
    let errors: f64 = u8::from(case.size == Size::Broken).into();
    assert_eq!(number("errors:", 1), Some(errors), "errors in {}: {run:?}", case.name);
    Some(number("states,", 0).unwrap_or_else(|| panic!("no number of states: {run:?}")) as u64)
}

fn confirm_all_states(case: &Case, run: &Run, offset: u64) {
    if let (Some(stored), Some(states)) = (confirm(case, run), case.states) {
        assert_eq!(stored, states + offset, "states of {}: {run:?}", case.name);
    }
}

/// The number that a peer has printed before `label`, at `side` 0, or after it, at `side` 1.
pub fn printed_number(run: &Run, label: &str, side: usize) -> Option<f64> {
    let words: Vec<&str> = run.stdout.split_whitespace().collect();
    words.windows(2).find(|pair| pair[1 - side] == label)?[side].parse().ok()
}
