//! The inductive invariants that ABC's `pdr -d -e` writes, as witness circuits.
//!
//! The file is a PLA with a column for each latch. Each row is a cube of states that are never
//! reached. The witness is the model with each cube as one more bad state.

use murphy_formats::aiger::{Aig, Signal};

use super::source::numbered_lines;
use crate::Error;

/// The lines that are neither blank nor comments.
fn statements(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    numbered_lines(text).filter(|(_, line)| !line.is_empty() && !line.starts_with(b"#"))
}

/// Whether a file begins as a PLA does.
pub(super) fn is_invariant(text: &[u8]) -> bool {
    statements(text).next().is_some_and(|(_, line)| line.starts_with(b".i "))
}

/// The witness circuit for the invariant in `text`. It has the model's inputs and latches.
pub(super) fn witness(text: &[u8], model: &Aig) -> Result<Aig, Error> {
    // `fold` replaces the constraints by a last latch, which is 1 once any of them has been false.
    let columns: usize = model.latches.len() + usize::from(!model.constraints.is_empty());
    let mut witness = Aig { bad: model.properties().into(), ..model.clone() };
    for (number, line) in statements(text) {
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        match words.collect::<Vec<&[u8]>>()[..] {
            [b".i", count] if count != columns.to_string().as_bytes() => {
                return Err(Error::Invalid(format!(
                    "line {number}: the invariant must have {columns} columns, one for each latch \
                     and one more if there are constraints; write it with `fold; pdr -d -e`"
                )));
            }
            [b".e" | b".end"] => return Ok(witness),
            [[b'.', ..], ..] => {}
            [cube, b"1"] if cube.len() == columns && cube.iter().all(|it| b"01-".contains(it)) => {
                let (of_latches, of_constraints) = cube.split_at(model.latches.len());
                if of_constraints != b"1" {
                    exclude(&mut witness, of_latches);
                }
            }
            _ => {
                let why = format!("line {number}: expected {columns} of `0`, `1` or `-`, and `1`");
                return Err(Error::Invalid(why));
            }
        }
    }
    Err(Error::Invalid("the invariant is cut short: it does not end with `.e`".into()))
}

fn exclude(witness: &mut Aig, cube: &[u8]) {
    let mut all = Signal::TRUE;
    for (variable, &value) in (witness.first_latch()..).zip(cube).filter(|(_, it)| **it != b'-') {
        let latch = if value == b'1' { Signal::of(variable) } else { !Signal::of(variable) };
        let gate = Signal::of(witness.variables());
        witness.gates.push([all.max(latch), all.min(latch)]);
        all = gate;
    }
    witness.bad.push(all);
}
