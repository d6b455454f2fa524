//! Gates, and the few gadgets that a circuit is made of.
//!
//! Every gadget acts only where its control is 1, and gives back its scratch qubits at 0.

use crate::Error;
use crate::base::meter::WorkMeter;
use crate::base::watch::Watch;

/// The number of gates between two looks at the watch.
const WATCH_GATES: u64 = 1 << 16;

/// A qubit's number.
pub type Qubit = u32;

/// An X gate with up to two controls. The target is last.
#[derive(Clone, Copy, Debug)]
pub enum Gate {
    /// No control.
    Not(Qubit),
    /// One control.
    ControlledNot(Qubit, Qubit),
    /// Two controls.
    Toffoli(Qubit, Qubit, Qubit),
}

/// Takes a circuit's gates in order, so that they need never be held.
pub type Sink<'a> = &'a mut dyn FnMut(Gate);

/// Consecutive qubits that hold a number, lowest bit first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Register {
    /// The lowest bit.
    pub first: Qubit,
    /// The number of bits.
    pub width: u32,
}

impl Register {
    /// The qubits of the bits that are set in `mask`.
    pub fn ones(self, mask: u32) -> impl Iterator<Item = Qubit> {
        (0..self.width).filter(move |bit| mask >> bit & 1 == 1).map(move |bit| self.first + bit)
    }
}

/// A function of a register, as far as it is defined.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// The register that is read.
    pub register: Register,
    /// The values that it may hold wherever the control is 1, ascending.
    pub possible: &'a [u32],
    /// Some of those, ascending, each with its result.
    pub entries: &'a [(u32, u32)],
}

/// What to do, under a control, for a result of a lookup.
type Leaf<'a, 's> = &'a mut dyn FnMut(&mut Builder<'s>, Qubit, u32) -> Result<(), Error>;

/// Writes gadgets to a sink.
pub struct Builder<'s> {
    sink: Sink<'s>,
    watch: Watch,
    /// Counts the gates.
    meter: WorkMeter,
    /// The lowest scratch qubit that is not in use.
    free: Qubit,
    /// The number of qubits that the gates so far need.
    pub qubits: u32,
}

impl<'s> Builder<'s> {
    /// A builder whose scratch qubits begin at `scratch`.
    pub fn new(sink: Sink<'s>, scratch: Qubit, watch: Watch) -> Self {
        Self { sink, watch, meter: WorkMeter::new(WATCH_GATES), free: scratch, qubits: scratch }
    }

    /// Writes one gate.
    pub fn gate(&mut self, gate: Gate) -> Result<(), Error> {
        (self.sink)(gate);
        self.meter.spend(1, |_| self.watch.check())
    }

    /// Flips `target`.
    pub fn flip(&mut self, control: Qubit, target: Qubit) -> Result<(), Error> {
        self.gate(Gate::ControlledNot(control, target))
    }

    fn borrow(&mut self) -> Qubit {
        self.free += 1;
        self.qubits = self.qubits.max(self.free);
        self.free - 1
    }

    /// Runs `leaf` for each result, under a control that is 1 where the register gives that result.
    ///
    /// It walks the binary tree of the possible values, at two Toffoli gates for each fork that has
    /// an entry below it. A subtree with only one result is not entered.
    pub fn select(
        &mut self,
        control: Qubit,
        lookup: Lookup,
        leaf: Leaf<'_, 's>,
    ) -> Result<(), Error> {
        let Lookup { register, possible, entries } = lookup;
        let Some(&(_, result)) = entries.first() else { return Ok(()) };
        if entries.len() == possible.len() && entries.iter().all(|&(_, other)| other == result) {
            return leaf(self, control, result);
        }
        let bit: u32 = (possible[0] ^ possible[possible.len() - 1]).ilog2();
        let is_low = |value: u32| value >> bit & 1 == 0;
        let (low_values, high_values) =
            possible.split_at(possible.partition_point(|&value| is_low(value)));
        let (low_entries, high_entries) =
            entries.split_at(entries.partition_point(|&(value, _)| is_low(value)));
        let branch: Qubit = self.borrow();
        let fork = Gate::Toffoli(control, register.first + bit, branch);
        self.gate(fork)?;
        self.select(
            branch,
            Lookup { register, possible: high_values, entries: high_entries },
            leaf,
        )?;
        if !low_entries.is_empty() {
            self.flip(control, branch)?;
            self.select(
                branch,
                Lookup { register, possible: low_values, entries: low_entries },
                leaf,
            )?;
            self.flip(control, branch)?;
        }
        self.free -= 1;
        self.gate(fork)
    }

    /// Flips the bits of `target` that are set in the lookup's result.
    pub fn apply(&mut self, control: Qubit, lookup: Lookup, target: Register) -> Result<(), Error> {
        self.select(control, lookup, &mut |builder, chosen, mask| {
            target.ones(mask).try_for_each(|qubit| builder.flip(chosen, qubit))
        })
    }

    /// Runs `body` under a control that is 1 where every test gives 1. It may not change what they
    /// read.
    pub fn when(
        &mut self,
        control: Qubit,
        tests: &[Lookup],
        body: impl FnOnce(&mut Self, Qubit) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut chain: Vec<Qubit> = vec![control];
        for (done, &test) in tests.iter().enumerate() {
            let passed: Qubit = self.borrow();
            self.apply(chain[done], test, Register { first: passed, width: 1 })?;
            chain.push(passed);
        }
        body(self, chain[tests.len()])?;
        for (link, &test) in chain.windows(2).zip(tests).rev() {
            self.apply(link[0], test, Register { first: link[1], width: 1 })?;
            self.free -= 1;
        }
        Ok(())
    }

    /// Adds 1 to a counter or, to `undo` that, subtracts it.
    pub fn count(&mut self, control: Qubit, counter: Register, undo: bool) -> Result<(), Error> {
        if undo {
            self.flip(control, counter.first)?;
        }
        if counter.width > 1 {
            let carry: Qubit = self.borrow();
            let higher = Register { first: counter.first + 1, width: counter.width - 1 };
            self.gate(Gate::Toffoli(control, counter.first, carry))?;
            self.count(carry, higher, undo)?;
            self.gate(Gate::Toffoli(control, counter.first, carry))?;
            self.free -= 1;
        }
        if undo { Ok(()) } else { self.flip(control, counter.first) }
    }
}
