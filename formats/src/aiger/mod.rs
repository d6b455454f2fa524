//! Sequential circuits as and-inverter graphs, and their files in AIGER 1.9.
//!
//! An [`Aig`] is numbered as a binary file is. Variable 0 is the constant false. Then come the
//! inputs, the latches and the gates, and a gate reads only variables before its own.

mod lines;
mod order;
mod reader;
mod symbols;
mod text;

use std::ops::Not;

pub use order::sorted;
pub use reader::{File, has_header};
pub use symbols::{Notes, Symbol};
pub use text::Renumbering;

use crate::{Error, Result, require, varint};

/// A comment that is a zero byte ends every `Circuit` section. No model or theory holds that byte,
/// so none has the hash of a circuit, whatever the bytes of the gates spell.
const SECTION_END: &[u8] = b"c\n\0";

/// What AIGER calls a literal: twice a variable, and one more for its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(pub u32);

impl Signal {
    /// The constant false.
    pub const FALSE: Self = Self(0);
    /// The constant true.
    pub const TRUE: Self = Self(1);

    /// The value of a variable.
    ///
    /// # Panics
    ///
    /// If the variable needs more than 31 bits.
    #[inline]
    pub fn of(variable: usize) -> Self {
        Self(u32::try_from(variable.strict_mul(2)).expect("the limits keep variables in 31 bits"))
    }

    /// The constant with this value.
    #[inline]
    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    /// The variable that it reads.
    #[inline]
    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether it is the negation of its variable.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Its negation if `other` is negated, and otherwise itself.
    #[inline]
    pub fn signed_by(self, other: Self) -> Self {
        Self(self.0 ^ (other.0 & 1))
    }
}

impl Not for Signal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// One bit of a circuit's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latch {
    /// Its value in the next state.
    pub next: Signal,
    /// What it equals in a first state. Without this it may begin with either value.
    pub reset: Option<Signal>,
}

/// A circuit, without its names and comments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aig {
    /// How many inputs it has.
    pub inputs: usize,
    /// Its latches.
    pub latches: Vec<Latch>,
    /// Its outputs.
    pub outputs: Vec<Signal>,
    /// Its bad-state properties.
    pub bad: Vec<Signal>,
    /// Its invariant constraints.
    pub constraints: Vec<Signal>,
    /// The two operands of each AND gate, the greater first.
    pub gates: Vec<[Signal; 2]>,
}

impl Aig {
    /// The variable of the first latch, which follows those of the inputs.
    #[inline]
    pub fn first_latch(&self) -> usize {
        self.inputs.strict_add(1)
    }

    /// The variable of the first gate, which follows those of the latches.
    #[inline]
    pub fn first_gate(&self) -> usize {
        self.first_latch().strict_add(self.latches.len())
    }

    /// How many variables it has, the constant among them.
    #[inline]
    pub fn variables(&self) -> usize {
        self.first_gate().strict_add(self.gates.len())
    }

    /// The latch that has this variable, if one has.
    #[inline]
    pub fn latch(&self, variable: usize) -> Option<Latch> {
        self.latches.get(variable.checked_sub(self.first_latch())?).copied()
    }

    /// The operands of the gate that has this variable, if one has.
    #[inline]
    pub fn gate(&self, variable: usize) -> Option<[Signal; 2]> {
        self.gates.get(variable.checked_sub(self.first_gate())?).copied()
    }

    /// Each latch after its variable.
    pub fn numbered_latches(&self) -> impl Iterator<Item = (usize, Latch)> + Clone {
        (self.first_latch()..self.first_gate()).zip(self.latches.iter().copied())
    }

    /// The signals that must never be true. Files from before version 1.9 list them as outputs.
    pub fn properties(&self) -> &[Signal] {
        if self.bad.is_empty() { &self.outputs } else { &self.bad }
    }

    /// The name of the property at a position, such as `b0`, or `o0` if it is an output.
    pub fn property_name(&self, position: usize) -> String {
        format!("{}{position}", if self.bad.is_empty() { 'o' } else { 'b' })
    }

    /// The `Circuit` section: binary AIGER in one fixed spelling.
    pub fn encode(&self) -> Vec<u8> {
        let Self { inputs, latches, outputs, bad, constraints, gates } = self;
        let greatest = self.variables().strict_sub(1);
        let mut text = format!("aig {greatest} {inputs}");
        for count in [latches.len(), outputs.len(), gates.len(), bad.len(), constraints.len()] {
            text += &format!(" {count}");
        }
        text.push('\n');
        for (variable, Latch { next, reset }) in self.numbered_latches() {
            text += &format!("{} {}\n", next.0, reset.unwrap_or(Signal::of(variable)).0);
        }
        for signal in outputs.iter().chain(bad).chain(constraints) {
            text += &format!("{}\n", signal.0);
        }
        let mut section = text.into_bytes();
        for (variable, [greater, lesser]) in (self.first_gate()..self.variables()).zip(gates) {
            varint::put(&mut section, Signal::of(variable).0.strict_sub(greater.0).into());
            varint::put(&mut section, greater.0.strict_sub(lesser.0).into());
        }
        section.extend(SECTION_END);
        section
    }

    /// The circuit in a `Circuit` section; `what` names it in errors.
    pub fn decode(section: &[u8], what: &str) -> Result<Self> {
        require!(section.starts_with(b"aig "), "the {what} is not in binary AIGER");
        let File { aig, .. } =
            File::read(section).map_err(|error| Error::Rejected(format!("the {what}: {error}")))?;
        require!(aig.encode() == section, "the {what} is not in its canonical encoding");
        Ok(aig)
    }
}

/// A signal of a witness circuit, and the signal of the model that it is said to equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    /// The signal of the witness.
    pub witness: Signal,
    /// The signal of the model.
    pub model: Signal,
}

impl Pair {
    /// The pairs in a `Mapping` section, each of which is two varints.
    pub fn decode_all(section: &[u8], witness: &Aig, model: &Aig) -> Result<Vec<Self>> {
        let mut reader = varint::Reader(section);
        let mut pairs: Vec<Self> = Vec::new();
        while !reader.is_empty() {
            let pair = Self { witness: Signal(reader.u32()?), model: Signal(reader.u32()?) };
            let exists = pair.witness.variable() < witness.variables()
                && pair.model.variable() < model.variables();
            require!(exists, "pair {} of the mapping names a missing variable", pairs.len());
            pairs.push(pair);
        }
        Ok(pairs)
    }
}
