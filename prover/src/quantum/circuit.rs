//! From the unrolled cell system to a reversible circuit.
//!
//! The qubits are the schedule, the mark, a register for each cell, the witnesses, and scratch.
//! For each event the circuit copies the cells that it may change to its witness, decodes its field,
//! and rewrites the cells as the witness dictates. It then counts the boxes that the new state is
//! in. An event happens only if all before it did, and left a state in no box. The mark is flipped
//! if the last event fails or ends in a box, and then all the rest is undone.

use std::collections::{BTreeMap, BTreeSet};

use murphy_checker::cells::relation::{Move, Queues};
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::split;

use super::Encoding;
use super::builder::{Builder, Gate, Lookup, Qubit, Register, Sink};
use super::layer::{Table, Transition, Values};
use crate::Error;

/// The number of nodes of a split tree between two looks at the watch.
const WATCH_NODES: u64 = 256;

/// The qubits that judge the state after some number of events.
struct Judgement {
    /// The boxes that the state may be in.
    boxes: Vec<Vec<Table>>,
    /// 1 if the events all happened, and led to a state.
    reached: Qubit,
    /// How many boxes it is in. They may overlap, so one bit would not do.
    counter: Register,
    /// 1 if it was reached and is in none.
    safe: Qubit,
}

/// The qubits of one event.
struct Stage {
    field: Register,
    /// The earlier value of each cell that it may change.
    witness: BTreeMap<u32, Register>,
}

/// A circuit that flips its mark on the schedules whose timelines first violate a property, or
/// fail, at their last event. It holds its tables, and makes its gates anew whenever asked.
pub struct Circuit<'a> {
    pub(super) encoding: &'a Encoding<'a>,
    /// The mark. The qubits below it are the schedule, and those above it are for work.
    pub(super) mark: Qubit,
    /// The first scratch qubit.
    scratch: Qubit,
    /// 1 if the last event happened and failed.
    failed: Qubit,
    cells: Vec<Register>,
    stages: Vec<Stage>,
    judgements: Vec<Judgement>,
}

impl<'a> Circuit<'a> {
    /// The circuit for failed steps, and for violations of the properties at these positions.
    pub fn new(encoding: &'a Encoding<'a>, properties: &[usize]) -> Result<Self, Error> {
        let unrolling = &encoding.unrolling;
        let mark: Qubit = encoding.bits();
        let mut free: Qubit = mark + 1;
        let mut allocate = |most: u32| {
            let register = Register { first: free, width: u32::BITS - most.leading_zeros() };
            free += register.width;
            register
        };
        let largest = |values: &Values, cell: u32| values.of(cell).last().copied().unwrap_or(0);
        let cells: Vec<Register> = (0..unrolling.system.cells.items().len() as u32)
            .map(|cell| {
                unrolling.values.iter().map(|values| largest(values, cell)).fold(0, u32::max)
            })
            .map(&mut allocate)
            .collect();

        let (mut stages, mut first): (Vec<Stage>, Qubit) = (Vec::new(), mark);
        for ((layer, before), width) in
            unrolling.layers.iter().zip(&unrolling.values).zip(encoding.widths())
        {
            let moves = layer.iter().flat_map(|(_, all)| all).filter(|one| !one.fails);
            let tables = moves.flat_map(|one| &one.tables).filter(|table| table.changes());
            let changed: BTreeSet<u32> = tables.map(|table| table.cell).collect();
            let witness = changed.into_iter().map(|cell| (cell, allocate(largest(before, cell))));
            first -= width;
            stages.push(Stage { field: Register { first, width }, witness: witness.collect() });
        }

        let forbidden: Vec<Move> = boxes(encoding, properties)?;
        let mut judgements: Vec<Judgement> = Vec::new();
        for values in &unrolling.values {
            unrolling.watch.check()?;
            let mut boxes: Vec<Vec<Table>> = Vec::new();
            for relations in &forbidden {
                boxes.extend(values.tabulate(relations, 0, &mut Queues::default())?);
            }
            let (reached, counter) = (allocate(1).first, allocate(boxes.len() as u32));
            let safe: Qubit = if boxes.is_empty() { reached } else { allocate(1).first };
            judgements.push(Judgement { boxes, reached, counter, safe });
        }
        let failed: Qubit = allocate(1).first;
        Ok(Self { encoding, mark, scratch: free, failed, cells, stages, judgements })
    }

    /// Gives every gate to `sink`, and says how many qubits they use.
    pub(super) fn emit(&self, sink: Sink) -> Result<u32, Error> {
        let builder = &mut Builder::new(sink, self.scratch, self.encoding.unrolling.watch);
        let length: usize = self.stages.len();
        self.load_start(builder)?;
        for position in 0..=length {
            self.count_boxes(builder, position, false)?;
            self.judge(builder, position)?;
            if position < length {
                self.log_witness(builder, position)?;
                self.run_event(builder, position)?;
            }
        }
        let Judgement { reached, safe, .. } = self.judgements[length];
        builder.flip(self.failed, self.mark)?;
        if reached != safe {
            builder.flip(reached, self.mark)?;
            builder.flip(safe, self.mark)?;
        }
        // Apart from the counting, no block reads a qubit that it changes, so each undoes itself.
        for position in (0..=length).rev() {
            if position < length {
                self.run_event(builder, position)?;
                self.log_witness(builder, position)?;
            }
            self.judge(builder, position)?;
            self.count_boxes(builder, position, true)?;
        }
        self.load_start(builder)?;
        Ok(builder.qubits)
    }

    fn load_start(&self, builder: &mut Builder) -> Result<(), Error> {
        let start: &Values = &self.encoding.unrolling.values[0];
        let ones = (0..).zip(&self.cells).flat_map(|(cell, at)| at.ones(start.of(cell)[0]));
        let mut ones = ones.chain([self.judgements[0].reached]);
        ones.try_for_each(|qubit| builder.gate(Gate::Not(qubit)))
    }

    fn log_witness(&self, builder: &mut Builder, position: usize) -> Result<(), Error> {
        for (&cell, copy) in &self.stages[position].witness {
            for bit in 0..copy.width {
                builder.flip(self.cells[cell as usize].first + bit, copy.first + bit)?;
            }
        }
        Ok(())
    }

    fn run_event(&self, builder: &mut Builder, position: usize) -> Result<(), Error> {
        let (layer, field) =
            (&self.encoding.unrolling.layers[position], self.stages[position].field);
        let possible: Vec<u32> = (0..1 << field.width).collect();
        let codes: Vec<(u32, u32)> = (0..layer.len() as u32).map(|code| (code, code)).collect();
        let lookup = Lookup { register: field, possible: &possible, entries: &codes };
        // A step that fails before the end just leaves the rest of the schedule unrun.
        let is_last: bool = position + 1 == self.stages.len();
        builder.select(self.judgements[position].safe, lookup, &mut |builder, chosen, code| {
            let mut transitions = layer[code as usize].1.iter().filter(|one| is_last || !one.fails);
            transitions.try_for_each(|one| self.run_transition(builder, chosen, position, one))
        })
    }

    fn run_transition(
        &self,
        builder: &mut Builder,
        chosen: Qubit,
        position: usize,
        transition: &Transition,
    ) -> Result<(), Error> {
        let witness: &BTreeMap<u32, Register> = &self.stages[position].witness;
        let earlier = |cell: u32| *witness.get(&cell).unwrap_or(&self.cells[cell as usize]);
        self.when(builder, chosen, position, &transition.tables, &earlier, |builder, enabled| {
            if transition.fails {
                return builder.flip(enabled, self.failed);
            }
            for Table { cell, pairs } in &transition.tables {
                let possible: Vec<u32> = pairs.iter().map(|pair| pair.0).collect();
                let changes = pairs.iter().map(|&(value, next)| (value, value ^ next));
                let entries: Vec<(u32, u32)> = changes.filter(|change| change.1 != 0).collect();
                let lookup =
                    Lookup { register: earlier(*cell), possible: &possible, entries: &entries };
                builder.apply(enabled, lookup, self.cells[*cell as usize])?;
            }
            builder.flip(enabled, self.judgements[position + 1].reached)
        })
    }

    fn count_boxes(&self, builder: &mut Builder, position: usize, undo: bool) -> Result<(), Error> {
        let Judgement { boxes, reached, counter, .. } = &self.judgements[position];
        let current = |cell: u32| self.cells[cell as usize];
        boxes.iter().try_for_each(|tables| {
            self.when(builder, *reached, position, tables, &current, |builder, inside| {
                builder.count(inside, *counter, undo)
            })
        })
    }

    fn judge(&self, builder: &mut Builder, position: usize) -> Result<(), Error> {
        let Judgement { boxes, reached, counter, safe } = &self.judgements[position];
        if boxes.is_empty() {
            return Ok(());
        }
        let possible: Vec<u32> = (0..=boxes.len() as u32).collect();
        let is_zero = Lookup { register: *counter, possible: &possible, entries: &[(0, 1)] };
        builder.apply(*reached, is_zero, Register { first: *safe, width: 1 })
    }

    /// Runs `body` under a control that is 1 where all the tables allow the state at a position.
    fn when<'s>(
        &self,
        builder: &mut Builder<'s>,
        control: Qubit,
        position: usize,
        tables: &[Table],
        register: &dyn Fn(u32) -> Register,
        body: impl FnOnce(&mut Builder<'s>, Qubit) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let values: &Values = &self.encoding.unrolling.values[position];
        let allowed: Vec<(u32, Vec<(u32, u32)>)> = tables
            .iter()
            .filter(|table| table.pairs.len() < values.of(table.cell).len())
            .map(|table| (table.cell, table.pairs.iter().map(|pair| (pair.0, 1)).collect()))
            .collect();
        let tests = allowed.iter().map(|(cell, entries)| Lookup {
            register: register(*cell),
            possible: values.of(*cell),
            entries,
        });
        builder.when(control, &tests.collect::<Vec<Lookup>>(), body)
    }
}

/// Boxes that hold exactly the charted states that violate a property.
fn boxes(encoding: &Encoding, properties: &[usize]) -> Result<Vec<Move>, Error> {
    let unrolling = &encoding.unrolling;
    let aim = Sought::violation(properties.to_vec());
    let mut nodes: u64 = 0;
    let boxes = split::boxes(&unrolling.chart, &unrolling.system, &aim, &mut |_| {
        nodes += 1;
        if nodes.is_multiple_of(WATCH_NODES) {
            let stop = |reason: Error| murphy_checker::Error::Limit(reason.to_string());
            unrolling.watch.check().map_err(stop)?;
        }
        Ok(true)
    })?;
    Ok(boxes.into_iter().map(|named| named.relations).collect())
}
