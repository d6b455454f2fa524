//! Running a circuit on every schedule, 1,024 at a time.
//!
//! The gates only permute basis states, so a qubit is a bit, and a word holds it for 64 inputs.
//! Inputs that run together differ only in their last events, so they leave most branches of the
//! circuit's lookups with a control at 0 in every lane. Those gates do nothing, and are passed over.

use super::builder::{Gate, Qubit};
use super::{Circuit, Estimate, MOST_BITS};
use crate::Error;

const WORDS: usize = 16;
const LANES: u32 = 64 * WORDS as u32;
/// The number of batches of inputs between two looks at the watch.
const WATCH_BATCHES: u32 = 16;

/// One qubit, for each input of a batch.
type Lanes = [u64; WORDS];

/// The schedules that the circuit marks, ascending. Leaving a work qubit at 1 is an error.
pub fn marked(circuit: &Circuit) -> Result<Vec<u32>, Error> {
    let estimate = Estimate::of(circuit)?;
    assert!(estimate.bits <= MOST_BITS, "the caller refuses wider schedules");
    estimate.require_at_most(circuit.encoding.model().limits.items)?;
    let mut gates: Vec<Gate> = Vec::with_capacity(estimate.gates as usize);
    circuit.emit(&mut |gate| gates.push(gate))?;
    let jumps: Vec<usize> = jumps(&gates);

    let qubits = estimate.qubits as usize;
    let mut batch = Batch { lanes: vec![[0; WORDS]; qubits], any: vec![false; qubits], top: 0 };
    let (mark, inputs): (usize, u32) = (circuit.mark as usize, 1 << estimate.bits);
    let mut marked: Vec<u32> = Vec::new();
    for first in (0..inputs).step_by(LANES as usize) {
        if (first / LANES).is_multiple_of(WATCH_BATCHES) {
            circuit.encoding.unrolling.watch.check()?;
        }
        (0..estimate.bits).for_each(|bit| batch.set(bit, input_bit(first, bit)));
        batch.set(circuit.mark, [0; WORDS]);
        let mut position: usize = 0;
        while let Some(&gate) = gates.get(position) {
            if height(gate) > batch.top {
                position = jumps[position];
            } else {
                batch.apply(gate);
                position += 1;
            }
        }
        if batch.top > mark + 1 {
            return Err(Error::Refuted("the oracle left a work qubit at 1".into()));
        }
        if batch.any[mark] {
            let is_set =
                |lane: &u32| batch.lanes[mark][*lane as usize / 64] >> (lane % 64) & 1 == 1;
            marked.extend((0..LANES.min(inputs)).filter(is_set).map(|lane| first + lane));
        }
    }
    Ok(marked)
}

/// One more than a gate's first control, or 0 if it has none.
fn height(gate: Gate) -> usize {
    match gate {
        Gate::Not(_) => 0,
        Gate::ControlledNot(control, _) | Gate::Toffoli(control, ..) => control as usize + 1,
    }
}

/// For each gate, the position of the next one that is lower. If all qubits from a gate's first
/// control upwards are 0, then no gate before that one acts.
fn jumps(gates: &[Gate]) -> Vec<usize> {
    let mut jumps: Vec<usize> = vec![0; gates.len()];
    for position in (0..gates.len()).rev() {
        let mut next: usize = position + 1;
        while gates.get(next).is_some_and(|&later| height(later) >= height(gates[position])) {
            next = jumps[next];
        }
        jumps[position] = next;
    }
    jumps
}

/// One bit of each of the inputs from `first` on.
fn input_bit(first: u32, bit: u32) -> Lanes {
    const WITHIN_WORD: [u64; 6] = [
        0xaaaa_aaaa_aaaa_aaaa,
        0xcccc_cccc_cccc_cccc,
        0xf0f0_f0f0_f0f0_f0f0,
        0xff00_ff00_ff00_ff00,
        0xffff_0000_ffff_0000,
        0xffff_ffff_0000_0000,
    ];
    std::array::from_fn(|word| match WITHIN_WORD.get(bit as usize) {
        Some(&pattern) => pattern,
        None => u64::from((first + 64 * word as u32) >> bit & 1).wrapping_neg(),
    })
}

/// Every qubit, for a batch of inputs.
struct Batch {
    lanes: Vec<Lanes>,
    /// Whether each qubit is 1 in any lane.
    any: Vec<bool>,
    /// The qubits from this one upwards are 0 in every lane.
    top: usize,
}

impl Batch {
    #[inline]
    fn set(&mut self, qubit: Qubit, lanes: Lanes) {
        let qubit = qubit as usize;
        (self.any[qubit], self.lanes[qubit]) = (lanes != [0; WORDS], lanes);
        self.top = self.top.max(qubit + 1);
        while self.top > 0 && !self.any[self.top - 1] {
            self.top -= 1;
        }
    }

    #[inline]
    fn apply(&mut self, gate: Gate) {
        let (first, second, target): (Qubit, Qubit, Qubit) = match gate {
            Gate::Not(target) => {
                return self.set(target, self.lanes[target as usize].map(|word| !word));
            }
            Gate::ControlledNot(control, target) => (control, control, target),
            Gate::Toffoli(first, second, target) => (first, second, target),
        };
        if self.any[first as usize] && self.any[second as usize] {
            let (first, second) = (&self.lanes[first as usize], &self.lanes[second as usize]);
            let mut lanes: Lanes = self.lanes[target as usize];
            for word in 0..WORDS {
                lanes[word] ^= first[word] & second[word];
            }
            self.set(target, lanes);
        }
    }
}
