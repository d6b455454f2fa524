//! What a circuit would cost to run.

use std::f64::consts::FRAC_PI_4;

use num_bigint::BigUint;
use serde_json::{Value, json};

use super::Circuit;
use super::builder::{Gate, Qubit};
use crate::Error;
use crate::base::words::{counted, grouped};

/// Up to this many bits, floating point gives the number of rounds exactly.
const EXACT_BITS: u32 = 90;

/// The size of one call of an oracle, on logical qubits that are all connected.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The number of events.
    pub length: u64,
    /// The width of the field for the initial state.
    pub start_width: u32,
    /// The width of each event's field.
    pub widths: Vec<u32>,
    /// The width of a schedule.
    pub bits: u32,
    /// All the qubits: the schedule, the mark and those for work.
    pub qubits: u32,
    /// All the gates.
    pub gates: u64,
    /// Those with two controls.
    pub toffolis: u64,
    /// The number of time steps, if gates on different qubits share one.
    pub depth: u64,
    /// The best number of rounds of amplification if just one schedule fails.
    pub rounds: BigUint,
}

impl Estimate {
    /// Counts the gates as they are made.
    pub fn of(circuit: &Circuit) -> Result<Self, Error> {
        let (mut gates, mut toffolis): (u64, u64) = (0, 0);
        let mut busy_until: Vec<u64> = Vec::new();
        let qubits: u32 = circuit.emit(&mut |gate| {
            gates += 1;
            toffolis += u64::from(matches!(gate, Gate::Toffoli(..)));
            let touched: [Qubit; 3] = match gate {
                Gate::Not(target) => [target; 3],
                Gate::ControlledNot(control, target) => [control, target, target],
                Gate::Toffoli(first, second, target) => [first, second, target],
            };
            let [first, second, third] = touched.map(|qubit| qubit as usize);
            let highest: usize = first.max(second).max(third);
            if busy_until.len() <= highest {
                busy_until.resize(highest + 1, 0);
            }
            let end: u64 = busy_until[first].max(busy_until[second]).max(busy_until[third]) + 1;
            (busy_until[first], busy_until[second], busy_until[third]) = (end, end, end);
        })?;
        let (encoding, depth) = (circuit.encoding, busy_until.into_iter().fold(0, u64::max));
        let (length, widths, bits) = (encoding.length(), encoding.widths(), encoding.bits());
        let start_width: u32 = encoding.start_width();
        Ok(Self {
            length,
            start_width,
            widths,
            bits,
            qubits,
            gates,
            toffolis,
            depth,
            rounds: rounds(bits),
        })
    }

    /// Stops unless the gates are few enough to be held in memory.
    pub(super) fn require_at_most(&self, most: u64) -> Result<(), Error> {
        if self.gates <= most {
            return Ok(());
        }
        Err(Error::Stopped(format!(
            "the circuit has {}, and at most {most} can be held (--limit items=N)",
            counted(self.gates, "gate")
        )))
    }

    /// The figures, as labelled lines.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let of_start =
            (self.start_width > 0).then(|| format!("{} for the start", self.start_width));
        let widths: Vec<String> =
            of_start.into_iter().chain(self.widths.iter().map(u32::to_string)).collect();
        let (all, rounds) = (&self.rounds * self.toffolis, shown(&self.rounds));
        vec![
            ("Length", self.length.to_string()),
            ("Schedule bits", format!("{} ({})", self.bits, widths.join(" + "))),
            ("Qubits", grouped(&self.qubits.to_string())),
            ("Gates", grouped(&self.gates.to_string())),
            ("Toffoli gates", grouped(&self.toffolis.to_string())),
            ("Depth", grouped(&self.depth.to_string())),
            ("Amplification rounds", format!("{rounds} if one schedule fails, fewer if more do")),
            ("Toffolis in all rounds", format!("{}, in the oracle alone", shown(&all))),
        ]
    }

    /// The figures, as a part of a sentence.
    pub(super) fn phrase(&self) -> String {
        format!(
            "{}, {} and depth {} for each of up to {} rounds",
            counted(self.qubits.into(), "qubit"),
            counted(self.toffolis, "Toffoli gate"),
            grouped(&self.depth.to_string()),
            shown(&self.rounds)
        )
    }

    /// The figures, for a program.
    pub fn json(&self) -> Value {
        json!({
            "length": self.length,
            "schedule_bits": self.bits,
            "start_bits": self.start_width,
        "event_bits": self.widths,
            "qubits": self.qubits,
            "gates": self.gates,
            "toffolis": self.toffolis,
            "depth": self.depth,
            "rounds": self.rounds.to_string(),
        })
    }
}

/// ⌊π / 4θ⌋, where sin²θ is one in 2^`bits`. Past `EXACT_BITS`, only its first digits are right.
fn rounds(bits: u32) -> BigUint {
    let doublings: u32 = bits.saturating_sub(EXACT_BITS).div_ceil(2);
    let angle: f64 = 0.5_f64.powi((bits - 2 * doublings) as i32).sqrt().asin();
    BigUint::from((FRAC_PI_4 / angle) as u64) << doublings
}

/// A number in full or, if it is long, its first digits.
fn shown(number: &BigUint) -> String {
    let digits: String = number.to_string();
    if digits.len() <= 12 {
        return grouped(&digits);
    }
    format!("about {}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::{rounds, shown};

    #[test]
    fn rounds_grow_with_the_root_of_the_schedules() {
        let found = [2, 4, 10, 20, 91, 400].map(|bits| shown(&rounds(bits)));
        assert_eq!(found, ["1", "3", "25", "804", "about 3.90e13", "about 1.26e60"]);
    }
}
