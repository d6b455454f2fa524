//! Witness circuits: encoding them, `import` beside CaDiCaL alone, and the recheck.
//!
//! `cargo bench --workspace --bench circuits -- [million] [twins] [multiplier] [adders]`
//!
//! CaDiCaL is the library that `murphy` holds, with no proof. It is given each obligation in memory,
//! so it has no file to parse. It and the encoding run in this process, whatever `MURPHY_PROGRAMS`
//! says. Every figure is CPU time, and the programs run with one job.

mod timing;

use cadical_sys::{CaDiCal, Status};
use murphy_checker::Limits;
use murphy_checker::base::meter::Meter;
use murphy_checker::rules::aig::witness::Induction;
use murphy_formats::aiger::{Aig, File, Latch, Pair, Signal};
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;

use timing::murphy::decide;
use timing::{figure, filters, measure, print_table, sandbox, time_cap};

type Word = Vec<Signal>;

/// A circuit whose latches all begin at 0.
struct Builder(Aig);

impl Builder {
    fn new(inputs: usize, latches: usize) -> Self {
        let latch = Latch { next: Signal::FALSE, reset: Some(Signal::FALSE) };
        Self(Aig { inputs, latches: vec![latch; latches], ..Aig::default() })
    }

    /// The inputs and then the latches, in words.
    fn words(&self, width: usize) -> Vec<Word> {
        let leaves: Word = (1..self.0.first_gate()).map(Signal::of).collect();
        leaves.chunks(width).map(Vec::from).collect()
    }

    fn and(&mut self, one: Signal, other: Signal) -> Signal {
        self.0.gates.push([one.max(other), one.min(other)]);
        Signal::of(self.0.variables() - 1)
    }

    fn xor(&mut self, one: Signal, other: Signal) -> Signal {
        let (both, neither) = (self.and(one, other), self.and(!one, !other));
        self.and(!both, !neither)
    }

    fn add(&mut self, one: &[Signal], other: &[Signal]) -> Word {
        let mut carry = Signal::FALSE;
        let sum = one.iter().zip(other).map(|(&one, &other)| {
            let half: Signal = self.xor(one, other);
            let bit: Signal = self.xor(half, carry);
            let (made, passed) = (self.and(one, other), self.and(half, carry));
            carry = !self.and(!made, !passed);
            bit
        });
        sum.collect()
    }

    fn multiply(&mut self, one: &[Signal], other: &[Signal]) -> Word {
        let mut product: Word = vec![Signal::FALSE; one.len()];
        for (shift, &factor) in other.iter().enumerate() {
            let row: Word = one.iter().map(|&bit| self.and(bit, factor)).collect();
            let sum: Word = self.add(&product[shift..], &row);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// The model in which the two registers take these values and must agree in their highest bits,
    /// and its witness, in which they agree in all.
    fn agreeing(mut self, registers: &[Word], next: [Word; 2]) -> [Aig; 2] {
        for (latch, next) in self.0.latches.iter_mut().zip(next.concat()) {
            latch.next = next;
        }
        let bits = registers[0].iter().zip(&registers[1]);
        let differences: Word = bits.map(|(&one, &other)| self.xor(one, other)).collect();
        let model = Aig { bad: differences[differences.len() - 1..].into(), ..self.0.clone() };
        [model, Aig { bad: differences, ..self.0 }]
    }
}

/// Two registers hold a product, with its factors in either order.
fn multiplier() -> [Aig; 2] {
    const WIDTH: usize = 8;
    let mut builder = Builder::new(2 * WIDTH, 2 * WIDTH);
    let words: Vec<Word> = builder.words(WIDTH);
    let next = [builder.multiply(&words[0], &words[1]), builder.multiply(&words[1], &words[0])];
    builder.agreeing(&words[2..], next)
}

/// Two accumulators add two inputs, in either order.
fn adders() -> [Aig; 2] {
    const WIDTH: usize = 64;
    let mut builder = Builder::new(2 * WIDTH, 2 * WIDTH);
    let words: Vec<Word> = builder.words(WIDTH);
    let next = [0, 1].map(|side| {
        let first: Word = builder.add(&words[2 + side], &words[side]);
        builder.add(&first, &words[1 - side])
    });
    builder.agreeing(&words[2..], next)
}

/// A million gates of random logic in layers, the parity of all of them, and two spare latches.
fn random_logic() -> (Builder, Signal, [Signal; 2]) {
    const WIDTH: usize = 1000;
    const GATES: usize = 1_000_000;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut builder = Builder::new(WIDTH, WIDTH + 2);
    let words: Vec<Word> = builder.words(WIDTH);
    let mut layer: Word = builder.add(&words[0], &words[1]);
    while builder.0.gates.len() < GATES {
        let mixed = (0..WIDTH).map(|place| {
            let [one, other] = [(); 2].map(|()| layer[random.random_range(0..WIDTH)]);
            let both: Signal = builder.and(one, !other);
            builder.xor(layer[place], both)
        });
        layer = mixed.collect();
    }
    let parity: Signal = layer.iter().fold(Signal::FALSE, |sum, &bit| builder.xor(sum, bit));
    for (latch, next) in builder.0.latches.iter_mut().zip(layer) {
        latch.next = next;
    }
    (builder, parity, [words[2][0], words[2][1]])
}

/// The model whose spare latches take these values and whose property reads all the random logic,
/// and its witness, in which the `invariants` are bad too.
fn guarded(
    mut builder: Builder,
    next: [Signal; 2],
    bad: Signal,
    invariants: &[Signal],
) -> [Aig; 2] {
    let spare: &mut [Latch; 2] = builder.0.latches.last_chunk_mut().unwrap();
    for (latch, next) in spare.iter_mut().zip(next) {
        latch.next = next;
    }
    let model = Aig { bad: vec![bad], ..builder.0.clone() };
    [model, Aig { bad: [&[bad], invariants].concat(), ..builder.0 }]
}

/// A flag that nothing raises makes the random logic safe. So the obligations are large, and unit
/// propagation decides them.
fn million() -> [Aig; 2] {
    let (mut builder, parity, [flag, source]) = random_logic();
    let bad: Signal = builder.and(flag, parity);
    guarded(builder, [source, flag], bad, &[flag, source])
}

/// The same, but the flag is that two latches differ, which one input toggles. Induction then needs
/// the solver.
fn twins() -> [Aig; 2] {
    let (mut builder, parity, twins) = random_logic();
    let next = twins.map(|twin| builder.xor(twin, Signal::of(1)));
    let flag: Signal = builder.xor(twins[0], twins[1]);
    let bad: Signal = builder.and(flag, parity);
    guarded(builder, next, bad, &[flag])
}

/// The result of `work`, and the CPU time of this process in it.
fn timed<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live local.
        assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) }, 0);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let start: f64 = now();
    let result: R = work();
    (result, now() - start)
}

/// The clauses of the five obligations, from the bytes of the two files.
fn encode([model, witness]: &[Vec<u8>; 2]) -> [Vec<i32>; 5] {
    let [model, witness] = [model, witness].map(|bytes| File::read(bytes).unwrap().aig);
    let leaves = (1..model.first_gate()).map(Signal::of);
    let mapping: Vec<Pair> = leaves.map(|leaf| Pair { witness: leaf, model: leaf }).collect();
    let meter = Meter::new(&Limits::default());
    let Induction { graph, implications, .. } =
        Induction::new(&model, &witness, &mapping, &meter).unwrap();
    implications.map(|implication| implication.clauses(&graph, &meter).unwrap().literals)
}

fn solve(literals: &[i32]) {
    let mut solver = CaDiCal::new();
    solver.resize(literals.iter().map(|literal| literal.abs()).max().unwrap());
    literals.iter().for_each(|&literal| solver.add(literal));
    assert_eq!(solver.solve(), Status::UNSATISFIABLE);
}

fn row(name: &str, circuits: &[Aig; 2]) -> Vec<String> {
    let files: [Vec<u8>; 2] = circuits.each_ref().map(Aig::encode);
    let (obligations, encoding) = timed(|| encode(&files));
    let clauses: usize = obligations.iter().flatten().filter(|&&literal| literal == 0).count();
    let ((), alone) = timed(|| obligations.into_iter().for_each(|literals| solve(&literals)));

    let sandbox = sandbox();
    sandbox.write("model.aig", &files[0]);
    sandbox.write("witness.aig", &files[1]);
    let (import, report) =
        decide(&sandbox, "import model.aig witness.aig --jobs 1", "safe", time_cap());
    assert!(report.is_some(), "{import:?}");
    let recheck = measure(time_cap(), || sandbox.command("murphy-check murphy-out --jobs 1"));
    assert_eq!(recheck.code, Some(0), "{recheck:?}");
    let times = [encoding, alone, import.cpu, import.cpu / alone, recheck.cpu, recheck.cpu / alone];
    let sizes = [name.into(), circuits[1].gates.len().to_string(), clauses.to_string()];
    sizes.into_iter().chain(times.map(figure)).collect()
}

fn main() {
    let Some(words) = filters() else { return };
    let cases = [
        ("million", million as fn() -> [Aig; 2]),
        ("twins", twins),
        ("multiplier", multiplier),
        ("adders", adders),
    ];
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| word == name);
    let wanted = cases.into_iter().filter(|(name, _)| is_wanted(name));
    let rows: Vec<Vec<String>> = wanted.map(|(name, make)| row(name, &make())).collect();
    let columns = [
        "Witness",
        "Gates",
        "Clauses",
        "Parse and encode (s)",
        "CaDiCaL alone (s)",
        "`import` (s)",
        "Ratio",
        "Recheck (s)",
        "Ratio",
    ];
    print_table("Witness circuits", &columns, &rows);
}
