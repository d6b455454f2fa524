//! A search's records in its journal.
//!
//! A record holds what was newly decided about one frame. Each entry in it is four varints and a
//! block: the frame's position, the query, the solver's decisions, the kind of evidence, and that
//! evidence. Query 0 is the axioms', and the selected properties follow.

use std::collections::HashMap;

use murphy_formats::theory::Valuation;
use murphy_formats::varint::{self, Reader};

use super::visit::{Decision, FrameQuery, Query, Solution, Visit};
use crate::encode::put_block;
use crate::encode::theory::{self as encode, Witness};

/// The kinds of evidence.
const VALUATION: u64 = 0;
const PROOF: u64 = 1;

/// The record of a visit, unless it decided nothing new.
pub(super) fn write(position: usize, visit: &Visit) -> Option<Vec<u8>> {
    let mut record = Vec::new();
    for (query, solution) in visit.solutions().filter(|(_, solution)| !solution.resumed) {
        let (kind, evidence) = match &solution.decision {
            Decision::Found(cells) => (VALUATION, encode::valuation(Witness { position, cells })),
            Decision::Refuted(proof) => (PROOF, proof.clone()),
            Decision::Unknown(_) => continue,
        };
        let query = match query {
            Query::Axioms => 0,
            Query::Property(index) => index as u64 + 1,
        };
        for number in [position as u64, query, solution.decisions, kind] {
            varint::put(&mut record, number);
        }
        put_block(&mut record, &evidence);
    }
    if record.is_empty() { None } else { Some(record) }
}

/// What the records say, which must be verified before it is used. A damaged record is read as far
/// as it can be.
pub(super) fn read(records: &[Vec<u8>]) -> HashMap<FrameQuery, Solution> {
    let mut solutions = HashMap::new();
    for record in records {
        let mut reader = Reader(record);
        while let Ok((asked, solution)) = read_entry(&mut reader) {
            solutions.insert(asked, solution);
        }
    }
    solutions
}

fn read_entry(reader: &mut Reader) -> murphy_formats::Result<(FrameQuery, Solution)> {
    let position = usize::try_from(reader.u64()?).unwrap_or(usize::MAX);
    let query = match reader.u32()? {
        0 => Query::Axioms,
        number => Query::Property(number as usize - 1),
    };
    let decisions = reader.u64()?;
    let kind = reader.u64()?;
    let evidence = reader.block()?;
    let decision = match kind {
        VALUATION => Decision::Found(Valuation::read(evidence)?.cells),
        _ => Decision::Refuted(evidence.into()),
    };
    let solution = Solution { decisions, resumed: true, ..Solution::free(decision) };
    Ok((FrameQuery { position, query }, solution))
}
