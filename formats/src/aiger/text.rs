//! AIGER in text, whose variables may have any numbers and whose gates may come in any order.

use super::lines::Lines;
use super::reader::Header;
use super::{Aig, Latch, Signal, sorted};
use crate::{Error, Result, require};

/// What a variable that a file does not define becomes.
const UNDEFINED: u32 = 0;

/// From the literals of a file to the signals of its circuit.
#[derive(Clone, Debug)]
pub enum Renumbering {
    /// The file is in binary.
    Unchanged {
        /// Its greatest variable.
        greatest: usize,
    },
    /// The file is in text. For each of its variables, this has the literal in the circuit.
    Table(Vec<u32>),
}

impl Renumbering {
    /// The signal that the file calls `literal`, if it defines that.
    #[inline]
    pub fn signal(&self, literal: Signal) -> Option<Signal> {
        match self {
            _ if literal.variable() == 0 => Some(literal),
            Self::Unchanged { greatest } => (literal.variable() <= *greatest).then_some(literal),
            Self::Table(table) => {
                let renamed = table.get(literal.variable()).filter(|&&it| it != UNDEFINED)?;
                Some(Signal(*renamed).signed_by(literal))
            }
        }
    }

    fn rename(&self, literal: Signal) -> Result<Signal> {
        let undefined = || format!("the literal {} is used, but never defined", literal.0);
        self.signal(literal).ok_or_else(|| Error::Rejected(undefined()))
    }
}

/// Reads the lines from the inputs to the gates.
pub(super) fn read(lines: &mut Lines, header: &Header) -> Result<(Aig, Renumbering)> {
    let mut aig = Aig::default();
    // At first the variables are numbered in the order of their lines.
    let mut table: Vec<u32> = vec![UNDEFINED; lines.greatest.strict_add(1)];
    let mut define = |own: Signal, variable: usize, lines: &Lines| -> Result {
        lines.require_definable(own)?;
        let earlier = std::mem::replace(&mut table[own.variable()], Signal::of(variable).0);
        require!(earlier == UNDEFINED, "line {}: {} is defined twice", lines.number, own.0);
        Ok(())
    };
    for _ in 0..header.inputs {
        let [own] = lines.signals(1, "an input (one literal)")?;
        define(own, aig.variables(), lines)?;
        aig.inputs = aig.inputs.strict_add(1);
    }
    for _ in 0..header.latches {
        let [own, next, reset] = lines.signals(2, "a latch (two or three literals)")?;
        define(own, aig.variables(), lines)?;
        aig.latches.push(Latch::new(own, next, reset));
    }
    header.read_lists(lines, &mut aig)?;
    let mut gate_names: Vec<Signal> = Vec::with_capacity(header.gates);
    for _ in 0..header.gates {
        let [own, left, right] = lines.signals(3, "a gate (three literals)")?;
        define(own, aig.variables(), lines)?;
        gate_names.push(own);
        aig.gates.push([left, right]);
    }

    let position_of = |operand: Signal| {
        Signal(table[operand.variable()]).variable().checked_sub(aig.first_gate())
    };
    let order = sorted(header.gates, |gate| aig.gates[gate].map(position_of)).map_err(|gate| {
        let Signal(name) = gate_names[gate];
        Error::Rejected(format!("there is a cycle: the gate {name} depends on itself"))
    })?;
    for (variable, &gate) in (aig.first_gate()..aig.variables()).zip(&order) {
        table[gate_names[gate].variable()] = Signal::of(variable).0;
    }
    aig.gates = order.into_iter().map(|gate| aig.gates[gate]).collect();
    let renumbering = Renumbering::Table(table);
    rename_all(&mut aig, &renumbering)?;
    Ok((aig, renumbering))
}

fn rename_all(aig: &mut Aig, renumbering: &Renumbering) -> Result {
    let Aig { inputs: _, latches, outputs, bad, constraints, gates } = aig;
    for Latch { next, reset } in latches {
        *next = renumbering.rename(*next)?;
        *reset = reset.map(|reset| renumbering.rename(reset)).transpose()?;
    }
    for signal in outputs.iter_mut().chain(bad).chain(constraints) {
        *signal = renumbering.rename(*signal)?;
    }
    for gate in gates {
        let (left, right) = (renumbering.rename(gate[0])?, renumbering.rename(gate[1])?);
        *gate = [left.max(right), left.min(right)];
    }
    Ok(())
}
