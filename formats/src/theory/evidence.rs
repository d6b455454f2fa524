//! The parts of a theory's evidence that are not proofs.

use super::tree::Truth;
use crate::varint::Reader;
use crate::{Result, reject};

/// A `Valuation` section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Valuation {
    /// How many of the question's frames come before the one that it is in.
    pub position: u64,
    /// A truth value for each cell.
    pub cells: Vec<Truth>,
}

impl Valuation {
    /// Reads a varint, and then a byte for each cell: 0 for `f`, 1 for `b` and 2 for `t`.
    pub fn read(section: &[u8]) -> Result<Self> {
        let mut reader = Reader(section);
        let position = reader.u64()?;
        let truths = reader.0.iter().map(|&byte| Truth::ALL.get(usize::from(byte)).copied());
        let Some(cells) = truths.collect() else {
            reject!("a cell of the valuation is no truth value");
        };
        Ok(Self { position, cells })
    }
}

/// Which of a frame's two lists of clauses is refuted. Its number follows the frame's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseList {
    /// Those that every model satisfies.
    Axioms = 0,
    /// Those that every countermodel satisfies.
    Failure = 1,
}

impl ClauseList {
    /// The list with this number, if there is one.
    pub fn from_number(number: u64) -> Option<Self> {
        [Self::Axioms, Self::Failure].into_iter().find(|&list| list as u64 == number)
    }
}
