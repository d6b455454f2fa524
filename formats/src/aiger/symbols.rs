//! What follows the gates of an AIGER file. No verdict depends on it, but a header that counts too
//! few gates shows here.

use super::lines::{Lines, decimal};
use super::reader::Header;
use crate::{Result, reject};

/// A line of the symbol table, such as `l2 grant`.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// The letter `i`, `l`, `o`, `b` or `c`.
    pub kind: u8,
    /// The position among those of that kind, of which the circuit has more.
    pub position: usize,
    /// The rest of the line.
    pub name: &'a [u8],
}

/// The symbol table and the comment.
#[derive(Clone, Debug, Default)]
pub struct Notes<'a> {
    /// The symbols, in the order of the file.
    pub symbols: Vec<Symbol<'a>>,
    /// All that follows the line that begins the comment.
    pub comment: &'a [u8],
}

impl<'a> Notes<'a> {
    pub(super) fn read(mut lines: Lines<'a>, header: &Header) -> Result<Self> {
        let mut symbols: Vec<Symbol> = Vec::new();
        while let Some([kind, rest @ ..]) = lines.next_line() {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let (position, name) = rest.split_at(digits);
            let count = match kind {
                // ABC puts data of its own straight after the letter.
                b'c' if digits == 0 => break,
                b'i' => header.inputs,
                b'l' => header.latches,
                b'o' => header.outputs,
                b'b' => header.bad,
                b'c' => header.constraints,
                _ => 0,
            };
            let Some(position) = decimal(position).filter(|&it| digits > 0 && it < count as u64)
            else {
                // The lines of a binary file cannot be counted beyond its gates.
                let place = format!("line {}: ", lines.number);
                reject!(
                    "{}the body disagrees with the header: after the last gate comes something \
                     that is no comment, and names nothing that the header counts",
                    if header.is_binary { "" } else { &place }
                );
            };
            let name = name.trim_ascii_start();
            symbols.push(Symbol { kind: *kind, position: position as usize, name });
        }
        Ok(Self { symbols, comment: lines.rest })
    }
}
