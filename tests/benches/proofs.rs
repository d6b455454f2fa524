//! LRAT checking beside `lrat-trim -S`, and `import` beside drat-trim.
//!
//! `cargo bench --workspace --bench proofs -- [SIZE…] [lrat] [import] [random] [adder]`, where a size
//! is in megabytes of binary LRAT. The default is 10 and 100, and everything else.
//! `MURPHY_PROGRAMS=FOLDER` times the programs in that folder. `MURPHY_INPUTS=FOLDER` keeps the
//! inputs there for later runs, and the word `prepare` only makes them.
//!
//! CaDiCaL refutes one formula. A large proof is made of renamed copies of its untrimmed LRAT: every
//! clause of copy i gets a new literal s(i), so that the copy derives s(i) in place of the empty
//! clause, and one more premise says that some s(i) is false. So every copy is needed.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cadical_sys::{CaDiCal, Status};
use murphy::encode;
use murphy::report::export;
use murphy::sat;
use murphy_formats::dimacs::{self, Scanner};
use murphy_formats::lrat::{ClauseId, ProofLine};
use murphy_formats::varint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// As the first argument, runs the rest as a command and prints what it used.
const MEASURE: &str = "--measure";

/// A formula with the solver's proof.
struct Original {
    variables: i32,
    premises: u64,
    clauses: Vec<i32>,
    steps: Vec<ProofLine>,
}

impl Original {
    fn new(family: &str, folder: &Path) -> Self {
        let cnf: Vec<u8> = if family == "adder" {
            std::fs::read(Path::new(env!("CADICAL_FORMULAS")).join("add128.cnf")).unwrap()
        } else {
            let mut random = ChaCha8Rng::seed_from_u64(1);
            let mut literal =
                || random.random_range(1..=220) * if random.random() { 1 } else { -1 };
            let clauses: Vec<i32> =
                (0..1000).flat_map(|_| [literal(), literal(), literal(), 0]).collect();
            encode::dimacs(220, &clauses)
        };
        let [cnf_path, proof_path] =
            ["original.cnf", "original.lrat"].map(|name| folder.join(name));
        std::fs::write(&cnf_path, &cnf).unwrap();
        let mut solver = CaDiCal::new();
        assert!(solver.set("lrat", 1) && solver.trace_proof2(proof_path.to_str().unwrap()));
        solver.read_dimacs2(cnf_path.to_str().unwrap(), &mut 0, 0).unwrap();
        assert_eq!(solver.solve(), Status::UNSATISFIABLE);
        solver.close_proof_trace(false);
        let mut scanner = Scanner::new(File::open(proof_path).unwrap(), true).unwrap();
        let (mut step, mut steps): (ProofLine, Vec<ProofLine>) = (ProofLine::default(), Vec::new());
        while !step.refutes() {
            step.read(&mut scanner).unwrap();
            steps.push(step.clone());
        }
        let cnf = dimacs::decode(&dimacs::encode(&cnf[..]).unwrap()).unwrap();
        let dimacs::Header { variables, clauses: premises } = cnf.header;
        Self { variables: variables as i32, premises, clauses: cnf.literals, steps }
    }

    fn selector(&self, copy: u64) -> i32 {
        (copy as i32 + 1) * (self.variables + 1)
    }

    fn rename(&self, clause: &[i32], copy: u64) -> Vec<i32> {
        let shift: i32 = copy as i32 * (self.variables + 1);
        clause
            .iter()
            .map(|literal| literal + literal.signum() * shift)
            .chain([self.selector(copy)])
            .collect()
    }

    /// The steps of one of so many copies. The last derives its selector.
    fn copy(&self, copy: u64, copies: u64) -> Vec<ProofLine> {
        let lemmas: u64 = self.steps.last().and_then(|step| step.id).unwrap().0 - self.premises;
        let id = |ClauseId(id)| match id.checked_sub(self.premises + 1) {
            None => ClauseId(copy * self.premises + id),
            Some(index) => ClauseId(copies * self.premises + 2 + copy * lemmas + index),
        };
        let rename = |step: &ProofLine| ProofLine {
            id: step.id.map(id),
            literals: step.id.map_or(Vec::new(), |_| self.rename(&step.literals, copy)),
            hints: step.hints.iter().copied().map(id).collect(),
            candidates: Vec::new(),
        };
        self.steps.iter().map(rename).collect()
    }

    /// Writes `f.cnf`, and gives the number of copies in it.
    fn write_formula(&self, megabytes: u64, folder: &Path) -> u64 {
        let size = |copies: u64| copies * binary(&self.copy(copies / 2, copies)).len() as u64;
        let guess: u64 = (megabytes * 1_000_000).div_ceil(size(1));
        let copies: u64 = (megabytes * 1_000_000 * guess).div_ceil(size(guess));
        let mut clauses: Vec<i32> = Vec::new();
        for copy in 0..copies {
            for clause in sat::split(&self.clauses) {
                clauses.extend(self.rename(clause, copy).into_iter().chain([0]));
            }
        }
        clauses.extend((0..copies).map(|copy| -self.selector(copy)).chain([0]));
        let cnf: Vec<u8> = encode::dimacs(self.selector(copies - 1) as usize, &clauses);
        std::fs::write(folder.join("f.cnf"), cnf).unwrap();
        copies
    }

    /// Writes `binary.lrat` and `text.lrat`.
    fn write_lrat(&self, copies: u64, folder: &Path) {
        let mut files =
            ["binary.lrat", "text.lrat"].map(|name| File::create(folder.join(name)).unwrap());
        let (mut units, mut latest): (Vec<u64>, u64) = (Vec::new(), copies * self.premises + 1);
        for copy in 0..copies {
            let mut steps: Vec<ProofLine> = self.copy(copy, copies);
            let unit: u64 = steps.last().and_then(|step| step.id).unwrap().0;
            units.push(unit);
            if copy + 1 == copies {
                let hints = units.iter().copied().chain([copies * self.premises + 1]);
                let hints = hints.map(ClauseId).collect();
                steps.push(ProofLine {
                    id: Some(ClauseId(unit + 1)),
                    hints,
                    ..ProofLine::default()
                });
            }
            let lrat: Vec<u8> = binary(&steps);
            let text: Vec<u8> = export::lrat(latest, &lrat).unwrap();
            latest = unit;
            for (file, bytes) in files.iter_mut().zip([lrat, text]) {
                file.write_all(&bytes).unwrap();
            }
        }
    }

    /// Writes `binary.drat`.
    fn write_drat(&self, copies: u64, folder: &Path) {
        let mut file = File::create(folder.join("binary.drat")).unwrap();
        for copy in 0..copies {
            file.write_all(&self.drat(copy)).unwrap();
        }
        file.write_all(b"a\0").unwrap();
    }

    fn drat(&self, copy: u64) -> Vec<u8> {
        let mut clauses: Vec<&[i32]> =
            [&[][..]].into_iter().chain(sat::split(&self.clauses)).collect();
        let mut bytes: Vec<u8> = Vec::new();
        for step in &self.steps {
            if let Some(id) = step.id {
                clauses.resize(id.0 as usize, &[]);
                clauses.push(&step.literals);
            }
            for &id in if step.id.is_some() { step.id.as_slice() } else { &step.hints } {
                bytes.push(if step.id.is_some() { b'a' } else { b'd' });
                dimacs::put_clause(&mut bytes, &self.rename(clauses[id.0 as usize], copy));
            }
        }
        bytes
    }
}

fn binary(steps: &[ProofLine]) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    for step in steps {
        bytes.push(if step.id.is_some() { b'a' } else { b'd' });
        if let Some(id) = step.id {
            varint::put(&mut bytes, 2 * id.0);
            dimacs::put_clause(&mut bytes, &step.literals);
        }
        step.hints
            .iter()
            .chain(&[ClauseId(0)])
            .for_each(|hint| varint::put(&mut bytes, 2 * hint.0));
    }
    bytes
}

/// The folder in `store` that has the files of a task. They are made unless they are there.
fn inputs(store: &Path, family: &str, megabytes: u64, task: &str) -> PathBuf {
    let folder: PathBuf = store.join(format!("{family}-{megabytes}-{task}"));
    if folder.exists() {
        return folder;
    }
    // The folder gets its name last, so that a run that is stopped leaves none that is half made.
    std::fs::create_dir_all(store).unwrap();
    let draft = tempfile::tempdir_in(store).unwrap();
    let original = Original::new(family, draft.path());
    let copies: u64 = original.write_formula(megabytes, draft.path());
    if task == "lrat" {
        original.write_lrat(copies, draft.path());
    } else {
        original.write_drat(copies, draft.path());
    }
    std::fs::rename(draft.keep(), &folder).unwrap();
    folder
}

/// Runs a command, and prints its exit code, CPU seconds and peak megabytes, children included.
fn measure(command: &[String]) {
    let status =
        Command::new(&command[0]).args(&command[1..]).stdout(Stdio::null()).status().unwrap();
    // SAFETY: `rusage` is plain data, which the call fills in.
    let usage: libc::rusage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit: f64 = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    let (time, memory) =
        (seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss as f64 * unit);
    print!("{} {time} {}", status.code().unwrap_or(-1), memory / 1e6);
}

/// The CPU seconds and peak megabytes of a command. A child's peak starts from its parent's, so a
/// fresh and small copy of this program is the parent.
fn cost(folder: &Path, command: &[&str], code: f64) -> (f64, f64) {
    let mut parent = Command::new(std::env::current_exe().unwrap());
    let output = parent.arg(MEASURE).args(command).current_dir(folder).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let figures: Vec<f64> = printed.split(' ').filter_map(|word| word.parse().ok()).collect();
    assert_eq!(
        figures.first(),
        Some(&code),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    (figures[1], figures[2])
}

/// The program in the folder `MURPHY_PROGRAMS`, or else the one that was `built` with this.
fn program(name: &str, built: &str) -> String {
    let Some(folder) = std::env::var_os("MURPHY_PROGRAMS") else { return built.into() };
    let program = PathBuf::from(&folder).join(name).canonicalize();
    program.unwrap_or_else(|error| panic!("{name} in {folder:?}: {error}")).display().to_string()
}

/// Prints one row: the fastest of some alternating runs of our command and of theirs. Gives the
/// ratio of their times.
fn compare(folder: &Path, family: &str, proof: &str, runs: usize) -> f64 {
    let murphy: &str = &program("murphy", env!("CARGO_BIN_EXE_test-murphy"));
    let checker: &str = &program("murphy-check", env!("CARGO_BIN_EXE_test-murphy-check"));
    let run = || {
        if proof.ends_with("lrat") {
            let ours = cost(folder, &[checker, "--cnf", "f.cnf", "--lrat", proof], 0.0);
            (ours, cost(folder, &[env!("LRAT_TRIM"), "-S", "f.cnf", proof], 20.0))
        } else {
            let ours = cost(folder, &[murphy, "import", "f.cnf", proof, "--checker", checker], 0.0);
            (ours, cost(folder, &[env!("DRAT_TRIM"), "f.cnf", proof], 0.0))
        }
    };
    let faster = |one: (f64, f64), other: (f64, f64)| if one.0 < other.0 { one } else { other };
    let best = (0..runs).map(|_| run()).reduce(|a, b| (faster(a.0, b.0), faster(a.1, b.1)));
    let ((time, memory), (their_time, their_memory)) = best.unwrap();
    let size: f64 = std::fs::metadata(folder.join(proof)).unwrap().len() as f64 / 1e6;
    println!(
        "| {family} | {proof} | {size:.0} | {time:.2} | {their_time:.2} | {:.2} | {memory:.0} | {their_memory:.0} | {:.2} |",
        time / their_time,
        memory / their_memory
    );
    time / their_time
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == MEASURE) {
        return measure(&arguments[1..]);
    }
    let chosen = |options: [&'static str; 2]| {
        let named = options.map(|option| arguments.iter().any(|argument| argument == option));
        (0..2)
            .filter(move |&index| named[index] || !named[1 - index])
            .map(move |index| options[index])
    };
    let mut sizes: Vec<u64> = arguments.iter().filter_map(|word| word.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = vec![10, 100];
    }
    println!("| Formula | Proof | MB | Our s | Their s | Ratio | Our MB | Their MB | Ratio |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
    let kept: Option<PathBuf> = std::env::var_os("MURPHY_INPUTS").map(PathBuf::from);
    let only_prepares: bool = arguments.iter().any(|argument| argument == "prepare");
    assert!(kept.is_some() || !only_prepares, "`prepare` needs a folder in MURPHY_INPUTS");
    let mut lrat_ratios: Vec<f64> = Vec::new();
    for family in chosen(["random", "adder"]) {
        for &megabytes in &sizes {
            let runs: usize = if megabytes <= 100 { 3 } else { 1 };
            for task in chosen(["lrat", "import"]) {
                let scratch = tempfile::tempdir().unwrap();
                let store: &Path = kept.as_deref().unwrap_or(scratch.path());
                let folder: &Path = &inputs(store, family, megabytes.max(1), task);
                if only_prepares {
                    continue;
                }
                if task == "lrat" {
                    lrat_ratios.push(compare(folder, family, "binary.lrat", runs));
                    lrat_ratios.push(compare(folder, family, "text.lrat", runs));
                } else {
                    compare(folder, family, "binary.drat", if megabytes <= 10 { runs } else { 1 });
                }
            }
        }
    }
    if let Some(worst) = lrat_ratios.iter().copied().reduce(f64::max) {
        let mean =
            lrat_ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / lrat_ratios.len() as f64;
        println!(
            "\nLRAT: the ratio of times is at most {worst:.2}, with the geometric mean {:.2}.",
            mean.exp()
        );
    }
}
