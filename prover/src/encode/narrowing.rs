//! Writing the steps that narrow down the suspects of a progress property.

use murphy_checker::cells::relation::Level;
use murphy_checker::rules::progress::narrowing::algebra::Algebra;
use murphy_checker::rules::progress::narrowing::code;
use murphy_checker::rules::progress::narrowing::suspects::Step;
use murphy_checker::rules::sets::diagram::{EMPTY, Edge, Vertex};
use murphy_formats::varint;

use super::{Vertices, diagram, put_block};

impl Vertices for Algebra<'_> {
    fn id_bound(&self) -> usize {
        self.vertex_count()
    }

    fn level(&self, vertex: Vertex) -> Level {
        Self::level(self, vertex)
    }

    fn edges(&self, vertex: Vertex) -> &[Edge] {
        Self::edges(self, vertex)
    }
}

/// Appends a step whose set, if it has one, is among `vertices`.
pub fn put_step(bytes: &mut Vec<u8>, vertices: &impl Vertices, step: &Step) {
    let (numbers, set): (Vec<u32>, Option<Vertex>) = match *step {
        Step::Owed(set) => (vec![code::OWED], Some(set)),
        Step::Prune => (vec![code::PRUNE], None),
        Step::Heights { level, ref heights } => {
            ([&[code::HEIGHTS, level.0, heights.len() as u32], &heights[..]].concat(), None)
        }
        Step::Balance => (vec![code::BALANCE], None),
        Step::Starve => (vec![code::STARVE], None),
        Step::AfterLack(set) => (vec![code::AFTER_LACK], Some(set)),
        Step::AfterMeeting { calm, set } => (vec![code::AFTER_MEETING, calm], Some(set)),
    };
    for number in numbers {
        varint::put(bytes, number.into());
    }
    match set {
        None => {}
        Some(EMPTY) => put_block(bytes, &[]),
        Some(set) => put_block(bytes, &diagram(vertices, &[set])),
    }
}
