//! The evidence about circuits, and a circuit as text.

use murphy_formats::aiger::{Aig, Pair, Signal};
use murphy_formats::varint;

/// The `Mapping` section.
pub fn mapping(pairs: &[Pair]) -> Vec<u8> {
    let mut section: Vec<u8> = Vec::new();
    for Pair { witness, model } in pairs {
        varint::put(&mut section, witness.0.into());
        varint::put(&mut section, model.0.into());
    }
    section
}

/// The `Trace` section, from the latches of the first state and then the inputs of each state.
pub fn trace(bits: impl IntoIterator<Item = bool>) -> Vec<u8> {
    let mut section: Vec<u8> = Vec::new();
    for (position, bit) in bits.into_iter().enumerate() {
        section.resize(position / 8 + 1, 0);
        section[position / 8] |= u8::from(bit) << (position % 8);
    }
    section
}

/// A circuit as AIGER in text.
pub fn text(aig: &Aig) -> String {
    let Aig { inputs, latches, outputs, bad, constraints, gates } = aig;
    let line = |numbers: &[usize]| {
        numbers.iter().map(usize::to_string).collect::<Vec<String>>().join(" ") + "\n"
    };
    let of_signals = |signals: &[Signal]| {
        line(&signals.iter().map(|signal| signal.0 as usize).collect::<Vec<usize>>())
    };
    let [l, o, a, b, c] = [latches.len(), outputs.len(), gates.len(), bad.len(), constraints.len()];
    let mut text = format!("aag {}", line(&[aig.variables() - 1, *inputs, l, o, a, b, c]));
    text.extend((1..=*inputs).map(|variable| of_signals(&[Signal::of(variable)])));
    for (variable, latch) in aig.numbered_latches() {
        let own = Signal::of(variable);
        text += &of_signals(&[own, latch.next, latch.reset.unwrap_or(own)]);
    }
    text.extend(outputs.iter().chain(bad).chain(constraints).map(|&signal| of_signals(&[signal])));
    for (variable, &[greater, lesser]) in (aig.first_gate()..).zip(gates) {
        text += &of_signals(&[Signal::of(variable), greater, lesser]);
    }
    text
}
