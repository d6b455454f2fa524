//! A circuit as OpenQASM 3, in the gates of its standard library.

use std::fmt::Write as _;

use murphy_formats::text::escape;

use super::builder::{Gate, Qubit};
use super::{Circuit, Estimate};
use crate::Error;

/// The oracle or, given a number of `rounds`, the whole search, which ends by measuring the schedule.
pub fn qasm(circuit: &Circuit, estimate: &Estimate, rounds: Option<u64>) -> Result<String, Error> {
    let model = circuit.encoding.model();
    estimate.require_at_most(model.limits.items)?;
    let bits: u32 = estimate.bits;
    // The reflection borrows the work qubits, which are 0 between calls of the oracle.
    let work: u32 = (estimate.qubits - bits - 1).max(rounds.map_or(0, |_| bits.saturating_sub(2)));
    let mut text: String = format!(
        "OPENQASM 3.0;\n\
         include \"stdgates.inc\";\n\
         // The oracle flips mark on the failing schedules of length {} of: {}\n\
         // The first event is in the highest bits of schedule. work starts and ends at 0.\n\
         qubit[{bits}] schedule;\n\
         qubit[1] mark;\n\
         qubit[{work}] work;\n",
        estimate.length,
        escape(&model.title)
    );
    let name = |qubit: Qubit| match qubit.checked_sub(bits) {
        None => format!("schedule[{qubit}]"),
        Some(0) => "mark[0]".into(),
        Some(above) => format!("work[{}]", above - 1),
    };
    let names: Vec<String> = (0..=bits + work).map(name).collect();
    let Some(rounds) = rounds else {
        circuit.emit(&mut |gate| write_gate(&mut text, &names, gate))?;
        return Ok(text);
    };

    let _ = writeln!(text, "bit[{bits}] measured;\nx mark[0];\nh mark[0];\nh schedule;");
    if rounds > 0 {
        let _ = writeln!(text, "for int round in [1:{rounds}] {{");
        circuit.emit(&mut |gate| write_gate(&mut text, &names, gate))?;
        text.push_str("// The reflection about the uniform state.\nh schedule;\nx schedule;\n");
        flip_mark_on_ones(bits).into_iter().for_each(|gate| write_gate(&mut text, &names, gate));
        text.push_str("x schedule;\nh schedule;\n}\n");
    }
    text.push_str("measured = measure schedule;\n");
    Ok(text)
}

fn write_gate(text: &mut String, names: &[String], gate: Gate) {
    let name = |qubit: Qubit| &names[qubit as usize];
    let _ = match gate {
        Gate::Not(target) => writeln!(text, "x {};", name(target)),
        Gate::ControlledNot(control, target) => {
            writeln!(text, "cx {}, {};", name(control), name(target))
        }
        Gate::Toffoli(first, second, target) => {
            writeln!(text, "ccx {}, {}, {};", name(first), name(second), name(target))
        }
    };
}

/// An X on the mark, controlled by every bit of the schedule.
fn flip_mark_on_ones(bits: u32) -> Vec<Gate> {
    let mark: Qubit = bits;
    if bits == 1 {
        return vec![Gate::ControlledNot(0, mark)];
    }
    let all_up_to = |bit: Qubit| if bit == 0 { 0 } else { mark + bit };
    let ladder = (1..bits - 1).map(|bit| Gate::Toffoli(all_up_to(bit - 1), bit, all_up_to(bit)));
    let top = Gate::Toffoli(all_up_to(bits - 2), bits - 1, mark);
    ladder.clone().chain([top]).chain(ladder.rev()).collect()
}
