//! Which signals of a witness circuit stand for which of the model.
//!
//! The checker is sound whatever the mapping is. A wrong one only makes an obligation fail.

use std::collections::VecDeque;

use murphy_formats::aiger::{Aig, File, Pair, Signal};
use rustc_hash::FxHashSet;

use super::source::{Circuit, numbered_lines};
use crate::Error;

/// The mapping in the witness's comment, or else in its symbol table, or else the default.
pub(super) fn read(witness: &File, model: &Circuit) -> Result<Vec<Pair>, Error> {
    let mut pairs: Vec<Pair> = match in_comment(witness, model)? {
        Some(pairs) => pairs,
        None => match in_symbols(witness, model)? {
            pairs if pairs.is_empty() => by_position(&witness.aig, &model.aig),
            pairs => pairs,
        },
    };
    let mut seen: FxHashSet<Pair> = FxHashSet::default();
    pairs.retain(|&pair| seen.insert(pair));
    Ok(pairs)
}

/// The first inputs of the two circuits are paired, and so are their first latches.
pub(super) fn by_position(witness: &Aig, model: &Aig) -> Vec<Pair> {
    let inputs = (1..witness.first_latch()).zip(1..model.first_latch());
    let latches = |aig: &Aig| aig.first_latch()..aig.first_gate();
    let pairs = inputs.chain(latches(witness).zip(latches(model)));
    pairs.map(|(own, other)| Pair { witness: Signal::of(own), model: Signal::of(other) }).collect()
}

/// The number at the start of a text, after any blanks, and what follows it.
fn leading_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let text: &[u8] = text.trim_ascii_start();
    let (digits, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    let number: u64 = str::from_utf8(digits).ok()?.parse().unwrap_or(u64::MAX);
    (!digits.is_empty()).then_some((number, rest))
}

fn of_model(literal: u64, model: &Circuit) -> Result<Signal, Error> {
    let signal = u32::try_from(literal).ok().and_then(|it| model.renumbering.signal(Signal(it)));
    signal.ok_or_else(|| missing(literal, "model"))
}

fn missing(literal: u64, circuit: &str) -> Error {
    Error::Invalid(format!("its mapping names the literal {literal}, which the {circuit} lacks"))
}

/// `MAPPING n`, and then n lines that each have a literal of the witness and one of the model.
fn in_comment(witness: &File, model: &Circuit) -> Result<Option<Vec<Pair>>, Error> {
    let mut lines = numbered_lines(witness.notes.comment).map(|(_, line)| line);
    let opening = lines.find_map(|line| leading_number(line.strip_prefix(b"MAPPING ")?));
    let Some((count, _)) = opening else { return Ok(None) };
    let mut lines = lines.filter(|line| !line.is_empty());
    let mut pairs: Vec<Pair> = Vec::new();
    for found in 0..count {
        let first = lines.next().and_then(leading_number);
        let both = first.and_then(|(own, rest)| Some((own, leading_number(rest)?.0)));
        let Some((own, other)) = both else {
            let why = format!("its MAPPING comment promises {count} pairs, but has {found}");
            return Err(Error::Invalid(why));
        };
        let signal = u32::try_from(own).ok().and_then(|it| witness.renumbering.signal(Signal(it)));
        let signal: Signal = signal.ok_or_else(|| missing(own, "witness"))?;
        pairs.push(Pair { witness: signal, model: of_model(other, model)? });
    }
    Ok(Some(pairs))
}

/// Each input or latch whose symbol has `=` and a literal of the model.
fn in_symbols(witness: &File, model: &Circuit) -> Result<Vec<Pair>, Error> {
    let mut pairs: Vec<Pair> = Vec::new();
    for symbol in &witness.notes.symbols {
        let first: usize = match symbol.kind {
            b'i' => 1,
            b'l' => witness.aig.first_latch(),
            _ => continue,
        };
        let after_sign: Option<&[u8]> = symbol.name.splitn(2, |&byte| byte == b'=').nth(1);
        if let Some((literal, _)) = after_sign.and_then(leading_number) {
            let own = Signal::of(first + symbol.position);
            pairs.push(Pair { witness: own, model: of_model(literal, model)? });
        }
    }
    Ok(pairs)
}

/// More pairs, which help the equations on gates to hold.
///
/// A gate that stands for a free value of the model, such as a latch without a reset, gets that
/// value from an input of the witness. The checker must be told what to feed that input. So the
/// nearest unmapped input under each such gate is given the value that passes through to it.
pub(super) fn inputs_under_gates(witness: &Aig, pairs: &[Pair]) -> Vec<Pair> {
    let (on_gates, others): (Vec<Pair>, Vec<Pair>) =
        pairs.iter().partition(|pair| witness.gate(pair.witness.variable()).is_some());
    let mut is_spent: Vec<bool> = vec![false; witness.variables()];
    for pair in others {
        is_spent[pair.witness.variable()] = true;
    }
    let mut chosen: Vec<Pair> = Vec::new();
    for pair in on_gates {
        let mut waiting = VecDeque::from([pair]);
        while let Some(next) = waiting.pop_front() {
            let variable: usize = next.witness.variable();
            if std::mem::replace(&mut is_spent[variable], true) {
                continue;
            }
            if (1..witness.first_latch()).contains(&variable) {
                chosen.push(next);
                break;
            }
            let model: Signal = next.model.signed_by(next.witness);
            let operands = witness.gate(variable).into_iter().flatten();
            waiting.extend(operands.map(|operand| Pair { witness: operand, model }));
        }
    }
    chosen
}
