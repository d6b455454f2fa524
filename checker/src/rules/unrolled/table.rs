//! Moves and boxes with their relations written out, for cells that have finitely many values.

use murphy_formats::Result;

use super::costs;
use crate::base::meter::{Meter, total};
use crate::cells::relation::{Level, Move, Pair, Queues};
use crate::cells::system::CellValues;

/// A move or a box, with a row for each cell that it touches.
pub type Table = Vec<Row>;

/// A relation on one cell, as its pairs.
#[derive(Clone)]
pub struct Row {
    pub level: Level,
    /// They are ascending. That of a queue stands once for each copy of a message that gives it.
    pairs: Vec<Pair>,
}

impl Row {
    /// The pairs of each value that is admitted. No group is empty.
    pub fn by_value(&self) -> impl Iterator<Item = &[Pair]> {
        self.pairs.chunk_by(|one, other| one.value == other.value)
    }

    /// Whether it does more than test its cell.
    pub fn changes_cell(&self) -> bool {
        self.pairs.iter().any(|pair| pair.value != pair.next)
    }
}

/// Writes out relations for the values below each cell's size.
pub struct Tabulator<'a> {
    pub sizes: &'a CellValues,
    pub queues: Queues,
    pub meter: &'a Meter,
}

impl Tabulator<'_> {
    /// The table of each of `moves`. A next value may still be out of range.
    pub fn tables<'m>(&mut self, moves: impl IntoIterator<Item = &'m Move>) -> Result<Vec<Table>> {
        moves.into_iter().map(|relations| self.table(relations)).collect()
    }

    fn table(&mut self, relations: &Move) -> Result<Table> {
        let (mut table, mut image) = (Table::new(), Vec::new());
        for constraint in relations {
            let mut pairs = Vec::new();
            for value in 0..self.sizes[constraint.level] {
                constraint.relation.charged_image(
                    value,
                    &mut self.queues,
                    &mut image,
                    self.meter,
                )?;
                pairs.extend(image.drain(..).map(|next| Pair { value, next }));
            }
            self.meter.hold(costs::row_bytes(pairs.len()))?;
            pairs.sort_unstable();
            table.push(Row { level: constraint.level, pairs });
        }
        Ok(table)
    }

    /// Takes from a move the pairs that lead out of their cell's range, and adds to `step_boxes` the
    /// states in which it would use one. Each such state is in the box of the first cell that leaves.
    pub fn confine(&self, table: &mut Table, step_boxes: &mut Vec<Table>) -> Result {
        for position in 0..table.len() {
            let row = &mut table[position];
            let size = self.sizes[row.level];
            let leaving: Vec<Pair> = row.pairs.extract_if(.., |pair| pair.next >= size).collect();
            if !leaving.is_empty() {
                let mut step_box = table.clone();
                step_box[position].pairs = leaving;
                self.meter
                    .hold(total(step_box.iter().map(|row| costs::row_bytes(row.pairs.len()))))?;
                step_boxes.push(step_box);
            }
        }
        Ok(())
    }
}
