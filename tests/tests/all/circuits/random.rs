//! Small random circuits, their honest witnesses, and edits of both.

use murphy::encode;
use murphy_formats::aiger::{Aig, Latch, Pair, Signal};
use murphy_tests::circuit_search::layers;
use rand::Rng as _;
use rand::seq::SliceRandom as _;
use rand_chacha::ChaCha8Rng;

pub fn signal_below(variables: usize, random: &mut ChaCha8Rng) -> Signal {
    Signal(random.random_range(0..2 * variables as u32))
}

fn and(aig: &mut Aig, one: Signal, other: Signal) -> Signal {
    aig.gates.push([one.max(other), one.min(other)]);
    Signal::of(aig.variables() - 1)
}

/// Mostly a constant, and sometimes no reset or any signal, which may close a cycle.
fn reset(own: usize, variables: usize, random: &mut ChaCha8Rng) -> Option<Signal> {
    match random.random_range(0..8) {
        0 => None,
        1 => Some(signal_below(variables, random)).filter(|&reset| reset != Signal::of(own)),
        _ => Some(Signal::constant(random.random_bool(0.3))),
    }
}

pub fn circuit(random: &mut ChaCha8Rng) -> Aig {
    let unset = Latch { next: Signal::FALSE, reset: None };
    let latches: Vec<Latch> = vec![unset; random.random_range(1..=3)];
    let mut aig = Aig { inputs: random.random_range(0..=1), latches, ..Aig::default() };
    for _ in 0..random.random_range(0..=6) {
        let [one, other] = [(); 2].map(|()| signal_below(aig.variables(), random));
        and(&mut aig, one, other);
    }
    let (first_latch, variables) = (aig.first_latch(), aig.variables());
    for (own, latch) in (first_latch..).zip(&mut aig.latches) {
        *latch =
            Latch { next: signal_below(variables, random), reset: reset(own, variables, random) };
    }
    aig.constraints.extend(random.random_bool(0.3).then(|| signal_below(variables, random)));
    for _ in 0..random.random_range(1..=2) {
        // A conjunction is true in few states, so that many circuits are safe or fail late.
        let latch = Signal::of(random.random_range(first_latch..aig.first_gate()));
        let other: Signal = signal_below(variables, random);
        let bad: Signal = and(&mut aig, latch, other);
        aig.outputs.push(bad);
    }
    if random.random() {
        aig.bad = std::mem::replace(&mut aig.outputs, vec![Signal::TRUE]);
    }
    aig
}

/// Changes one thing, and leaves the numbers of the variables as they are.
pub fn edit(aig: &mut Aig, random: &mut ChaCha8Rng) {
    let (first_latch, first_gate, variables) =
        (aig.first_latch(), aig.first_gate(), aig.variables());
    let (any, latch) = (signal_below(variables, random), random.random_range(0..aig.latches.len()));
    match random.random_range(0..7) {
        0 => aig.latches[latch].next = any,
        1 => aig.latches[latch].reset = reset(first_latch + latch, variables, random),
        2 => aig.constraints.push(any),
        3 => aig.constraints.clear(),
        4 => aig.bad.push(any),
        5 if !aig.bad.is_empty() => drop(aig.bad.remove(random.random_range(0..aig.bad.len()))),
        _ => {
            let gate: usize = random.random_range(0..aig.gates.len());
            let (kept, new) = (aig.gates[gate][0], signal_below(first_gate + gate, random));
            aig.gates[gate] = [kept.max(new), kept.min(new)];
        }
    }
}

/// A circuit that claims to be a witness.
#[derive(Clone, Debug)]
pub struct Witness {
    pub aig: Aig,
    pub mapping: Vec<Pair>,
}

impl Witness {
    /// The model with its latches shuffled and some negated, in which each state that no run
    /// reaches is bad too. It is valid if the model is safe and stratified.
    pub fn honest(model: &Aig, random: &mut ChaCha8Rng) -> Self {
        let mut renamed: Vec<Signal> = (0..model.variables()).map(Signal::of).collect();
        let latches = &mut renamed[model.first_latch()..model.first_gate()];
        latches.shuffle(random);
        latches.iter_mut().for_each(|latch| latch.0 ^= u32::from(random.random::<bool>()));
        let rename = |signal: Signal| renamed[signal.variable()].signed_by(signal);

        let mut aig =
            Aig { inputs: model.inputs, latches: model.latches.clone(), ..Aig::default() };
        for (variable, Latch { next, reset }) in model.numbered_latches() {
            let own: Signal = renamed[variable];
            let stored = |signal: Signal| rename(signal).signed_by(own);
            aig.latches[own.variable() - model.first_latch()] =
                Latch { next: stored(next), reset: reset.map(stored) };
        }
        for &[one, other] in &model.gates {
            and(&mut aig, rename(one), rename(other));
        }
        aig.constraints = model.constraints.iter().copied().map(rename).collect();
        aig.bad = model.properties().iter().copied().map(rename).collect();

        let leaves = (1..model.first_gate()).map(Signal::of);
        let mut is_unreached = Signal::TRUE;
        for state in layers(model).concat() {
            let literals = leaves.clone().map(|leaf| if state.of(leaf) { leaf } else { !leaf });
            let is_it = literals.fold(Signal::TRUE, |all, next| and(&mut aig, all, rename(next)));
            is_unreached = and(&mut aig, is_unreached, !is_it);
        }
        aig.bad.push(is_unreached);
        Self { aig, mapping: leaves.map(|model| Pair { witness: rename(model), model }).collect() }
    }

    /// Edits the circuit, or the mapping so that it stays one to one between inputs and latches.
    pub fn edit(&mut self, random: &mut ChaCha8Rng) {
        if self.mapping.len() < 2 || random.random_bool(0.7) {
            return edit(&mut self.aig, random);
        }
        self.mapping.shuffle(random);
        match (random.random_range(0..3), &mut self.mapping[..]) {
            (0, [one, other, ..]) => std::mem::swap(&mut one.model, &mut other.model),
            (1, [one, ..]) => one.model = !one.model,
            _ => drop(self.mapping.pop()),
        }
    }

    /// Pairs a signal of the model with a constant, a gate or anything else, as a forger would to
    /// take states away from the model.
    pub fn edit_wildly(&mut self, model: &Aig, random: &mut ChaCha8Rng) {
        let among: usize =
            [1, self.aig.first_gate(), self.aig.variables()][random.random_range(0..3)];
        let witness: Signal = signal_below(among, random);
        if random.random() {
            let position: usize = random.random_range(0..self.mapping.len());
            self.mapping[position].witness = witness;
        } else {
            self.mapping.push(Pair { witness, model: signal_below(model.variables(), random) });
        }
    }

    pub fn text(&self) -> String {
        let pairs =
            self.mapping.iter().map(|pair| format!("{} {}\n", pair.witness.0, pair.model.0));
        let pairs: String = pairs.collect();
        format!("{}c\nMAPPING {}\n{pairs}", encode::circuit::text(&self.aig), self.mapping.len())
    }
}
