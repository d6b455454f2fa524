//! What a circuit means.
//!
//! A *state* gives a value to each input and each latch, and so to each gate. A *run* is one or
//! more states, such that:
//!
//! - in the first, each latch that has a reset equals it;
//! - in each later one, each latch has the value that its next-state signal had in the one before;
//! - in every one, the last included, every constraint is true.
//!
//! A run *violates* a property that is true in its last state. Its *length* is its number of steps,
//! which is one less than its number of states.
//!
//! There is one evaluator, whose values are the signals of a [`Graph`]. On constants it simulates,
//! and on free signals it builds a formula.

use murphy_formats::Result;
use murphy_formats::aiger::{Aig, Signal};

use crate::base::intern::Map;
use crate::base::meter::{ITEM_BYTES, Meter, total};

/// The gates that [`Graph::same`] adds.
pub const GATES_IN_A_COMPARISON: usize = 3;
/// The work in a snapshot of a circuit that has nothing in it.
const LEAST_WORK: usize = 32;

/// Boolean functions of free variables, as AND gates of which no two have the same operands.
pub struct Graph {
    nodes: Vec<Node>,
    /// The gates that are not the first reader of their greater operand, by their operands.
    later_readers: Map<u64, Signal>,
}

/// The constant, a free variable or a gate.
#[derive(Clone, Copy)]
struct Node {
    /// The operands, the greater first. Only a gate's are not constant.
    operands: [Signal; 2],
    /// The first gate whose greater operand reads this node, or else false. Most gates are found
    /// here, near what was just read, and so need no look into a large table.
    first_reader: Signal,
}

const LEAF: Node = Node { operands: [Signal::FALSE; 2], first_reader: Signal::FALSE };

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![LEAF], later_readers: Map::default() }
    }
}

impl Graph {
    /// How many nodes it has, the constant among them.
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// The operands of a node, if it is a gate. They read earlier nodes.
    #[inline]
    pub fn gate(&self, node: usize) -> Option<[Signal; 2]> {
        Some(self.nodes[node].operands).filter(|&operands| operands != LEAF.operands)
    }

    /// Checks that there is room for so many more nodes, and pays for them.
    pub fn allow(&self, more: usize, meter: &Meter) -> Result {
        meter.spend(more)?;
        meter.borrow(self.nodes.len().saturating_add(more).saturating_mul(ITEM_BYTES))
    }

    fn free(&mut self) -> Signal {
        let new = Signal::of(self.nodes.len());
        self.nodes.push(LEAF);
        new
    }

    /// The conjunction of two signals.
    #[inline]
    pub fn and(&mut self, one: Signal, other: Signal) -> Signal {
        let operands @ [greater, lesser] = [one.max(other), one.min(other)];
        if lesser == Signal::FALSE || greater == !lesser {
            return Signal::FALSE;
        }
        if lesser == Signal::TRUE || greater == lesser {
            return greater;
        }
        let new = Signal::of(self.nodes.len());
        let first = self.nodes[greater.variable()].first_reader;
        if first == Signal::FALSE {
            self.nodes[greater.variable()].first_reader = new;
        } else if self.nodes[first.variable()].operands == operands {
            return first;
        } else {
            let key = u64::from(greater.0) << 32 | u64::from(lesser.0);
            let known = *self.later_readers.entry(key).or_insert(new);
            if known != new {
                return known;
            }
        }
        self.nodes.push(Node { operands, ..LEAF });
        new
    }

    /// The conjunction of some signals, from the first to the last.
    pub fn all(&mut self, signals: impl IntoIterator<Item = Signal>) -> Signal {
        signals.into_iter().fold(Signal::TRUE, |so_far, signal| self.and(so_far, signal))
    }

    /// Whether two signals are equal.
    pub fn same(&mut self, one: Signal, other: Signal) -> Signal {
        let only_one = self.and(one, !other);
        let only_other = self.and(!one, other);
        self.and(!only_one, !only_other)
    }

    /// A state of `aig`. Each input and latch has the value that is `given` for its variable, or
    /// else a new free variable. It also pays for reading each latch, property and constraint once.
    pub fn snapshot<'a>(
        &mut self,
        aig: &'a Aig,
        mut given: impl FnMut(usize) -> Option<Signal>,
        meter: &Meter,
    ) -> Result<Snapshot<'a>> {
        let comparisons = aig.latches.len().saturating_mul(GATES_IN_A_COMPARISON);
        let lists = [aig.properties().len(), aig.constraints.len(), comparisons];
        self.allow(total([LEAST_WORK, aig.variables(), total(lists)]), meter)?;

        let mut state = Snapshot { aig, values: Vec::with_capacity(aig.variables()) };
        state.values.push(Signal::FALSE);
        for variable in 1..aig.first_gate() {
            state.values.push(given(variable).unwrap_or_else(|| self.free()));
        }
        for &[left, right] in &aig.gates {
            let value = self.and(state.value(left), state.value(right));
            state.values.push(value);
        }
        Ok(state)
    }

    /// For each latch whose variable is `chosen`, whether it is as a first state must have it.
    pub fn resets(&mut self, state: &Snapshot, chosen: impl Fn(usize) -> bool) -> Vec<Signal> {
        let latches = state.aig.numbered_latches().filter(|&(variable, _)| chosen(variable));
        let holds = latches.map(|(variable, latch)| match latch.reset {
            Some(reset) => self.same(state.values[variable], state.value(reset)),
            None => Signal::TRUE,
        });
        holds.collect()
    }
}

/// The value of each variable of a circuit in one state.
pub struct Snapshot<'a> {
    /// The circuit.
    pub aig: &'a Aig,
    values: Vec<Signal>,
}

impl Snapshot<'_> {
    /// The value of one of the circuit's signals.
    #[inline]
    pub fn value(&self, signal: Signal) -> Signal {
        self.values[signal.variable()].signed_by(signal)
    }

    /// The values of the inputs.
    pub fn inputs(&self) -> &[Signal] {
        &self.values[1..self.aig.first_latch()]
    }

    /// The values of the latches.
    pub fn latches(&self) -> &[Signal] {
        &self.values[self.aig.first_latch()..self.aig.first_gate()]
    }

    /// The value that a variable has in the next state, if it is a latch.
    #[inline]
    pub fn next(&self, variable: usize) -> Option<Signal> {
        self.aig.latch(variable).map(|latch| self.value(latch.next))
    }

    /// For each constraint, whether it is true.
    pub fn constraints(&self) -> Vec<Signal> {
        self.aig.constraints.iter().map(|&constraint| self.value(constraint)).collect()
    }

    /// For each property, whether this state is clear of it.
    pub fn safety(&self) -> Vec<Signal> {
        self.aig.properties().iter().map(|&bad| !self.value(bad)).collect()
    }
}
