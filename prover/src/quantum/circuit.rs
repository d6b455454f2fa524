//! From the unrolled cell system to a reversible circuit.
//!
//! The qubits are the schedule, the mark, a register for each cell, the undo log, and scratch.
//! For each event the circuit copies the cells that it may change to the log, decodes its field,
//! and rewrites the cells as those copies dictate. It then counts the boxes that the new state is
//! in. An event happens only if all before it did, and left a state in no box. The mark is flipped
//! if the last event fails or ends in a box, and then all the rest is undone.

use std::collections::{BTreeMap, BTreeSet};

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::{Level, Queues, StateBox};
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::split;

use super::Encoding;
use super::builder::{Builder, Gate, Lookup, Qubit, Register, Sink};
use super::tables::{Table, Transition, Values};
use super::unrolling::moves_of;
use crate::Error;
use crate::base::meter::WorkMeter;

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
    log: BTreeMap<Level, Register>,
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
    /// If there are several starts, the control under which one is selected.
    always: Option<Qubit>,
    cells: IdVec<Level, Register>,
    stages: Vec<Stage>,
    judgements: Vec<Judgement>,
}

impl<'a> Circuit<'a> {
    /// The circuit for failed steps, and for violations of the properties at these positions.
    pub fn new(encoding: &'a Encoding<'a>, properties: &[usize]) -> Result<Self, Error> {
        let unrolling = &encoding.unrolling;
        let mark: Qubit = encoding.bits();
        let mut qubits = Allocator { free: mark + 1 };
        let largest_ever = |level: Level| {
            unrolling.values.iter().map(|values| largest(values, level)).fold(0, u32::max)
        };
        let cells = unrolling
            .system
            .cells
            .ids()
            .map(|level| qubits.register(largest_ever(level)))
            .collect();
        let stages: Vec<Stage> = stages(encoding, &mut qubits);
        let judgements: Vec<Judgement> =
            judgements(encoding, &boxes(encoding, properties)?, &mut qubits)?;
        let failed: Qubit = qubits.one();
        let always: Option<Qubit> = (encoding.start_width() > 0).then(|| qubits.one());
        Ok(Self { encoding, mark, scratch: qubits.free, failed, always, cells, stages, judgements })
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
                self.copy_to_log(builder, position)?;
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
                self.copy_to_log(builder, position)?;
            }
            self.judge(builder, position)?;
            self.count_boxes(builder, position, true)?;
        }
        self.load_start(builder)?;
        Ok(builder.qubits)
    }

    /// Gives the cells the values of the start that the schedule names, if it names one.
    fn load_start(&self, builder: &mut Builder) -> Result<(), Error> {
        let initials = &self.encoding.unrolling.initials;
        let ones = |position: usize| {
            let cells = self.cells.iter().zip(initials[position].iter());
            let ones = cells.flat_map(|(register, &value)| register.ones(value));
            ones.chain([self.judgements[0].reached])
        };
        let Some(always) = self.always else {
            return ones(0).try_for_each(|qubit| builder.gate(Gate::Not(qubit)));
        };
        let width: u32 = self.encoding.start_width();
        let register = Register { first: self.mark - width, width };
        let possible: Vec<u32> = (0..1 << width).collect();
        let codes: Vec<(u32, u32)> = (0..initials.len() as u32).map(|code| (code, code)).collect();
        builder.gate(Gate::Not(always))?;
        let lookup = Lookup { register, possible: &possible, entries: &codes };
        builder.select(always, lookup, &mut |builder, chosen, code| {
            ones(code as usize).try_for_each(|qubit| builder.flip(chosen, qubit))
        })?;
        builder.gate(Gate::Not(always))
    }

    fn copy_to_log(&self, builder: &mut Builder, position: usize) -> Result<(), Error> {
        for (&level, copy) in &self.stages[position].log {
            for bit in 0..copy.width {
                builder.flip(self.cells[level].first + bit, copy.first + bit)?;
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
        let log: &BTreeMap<Level, Register> = &self.stages[position].log;
        let earlier = |level: Level| *log.get(&level).unwrap_or(&self.cells[level]);
        self.when(builder, chosen, position, &transition.tables, &earlier, |builder, enabled| {
            if transition.fails {
                return builder.flip(enabled, self.failed);
            }
            for Table { level, pairs } in &transition.tables {
                let possible: Vec<u32> = pairs.iter().map(|pair| pair.value).collect();
                let changes = pairs.iter().filter(|pair| pair.value != pair.next);
                let entries: Vec<(u32, u32)> =
                    changes.map(|pair| (pair.value, pair.value ^ pair.next)).collect();
                let lookup =
                    Lookup { register: earlier(*level), possible: &possible, entries: &entries };
                builder.apply(enabled, lookup, self.cells[*level])?;
            }
            builder.flip(enabled, self.judgements[position + 1].reached)
        })
    }

    fn count_boxes(&self, builder: &mut Builder, position: usize, undo: bool) -> Result<(), Error> {
        let Judgement { boxes, reached, counter, .. } = &self.judgements[position];
        let current = |level: Level| self.cells[level];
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
        register: &dyn Fn(Level) -> Register,
        body: impl FnOnce(&mut Builder<'s>, Qubit) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let values: &Values = &self.encoding.unrolling.values[position];
        let allowed: Vec<(Level, Vec<(u32, u32)>)> = tables
            .iter()
            .filter(|table| table.pairs.len() < values.of(table.level).len())
            .map(|table| (table.level, table.pairs.iter().map(|pair| (pair.value, 1)).collect()))
            .collect();
        let tests = allowed.iter().map(|(level, entries)| Lookup {
            register: register(*level),
            possible: values.of(*level),
            entries,
        });
        builder.when(control, &tests.collect::<Vec<Lookup>>(), body)
    }
}

/// Hands out qubits from the lowest up.
struct Allocator {
    free: Qubit,
}

impl Allocator {
    /// A register for the numbers up to `most`.
    fn register(&mut self, most: u32) -> Register {
        let register = Register { first: self.free, width: u32::BITS - most.leading_zeros() };
        self.free += register.width;
        register
    }

    fn one(&mut self) -> Qubit {
        self.register(1).first
    }
}

fn largest(values: &Values, level: Level) -> u32 {
    values.of(level).last().copied().unwrap_or(0)
}

fn stages(encoding: &Encoding, qubits: &mut Allocator) -> Vec<Stage> {
    let unrolling = &encoding.unrolling;
    let mut stages: Vec<Stage> = Vec::new();
    // The first event has the highest bits of the schedule, after the start's.
    let mut first: Qubit = encoding.bits() - encoding.start_width();
    for (position, width) in encoding.widths().into_iter().enumerate() {
        let tables =
            moves_of(&unrolling.layers[position]).flat_map(|transition| &transition.tables);
        let changed: BTreeSet<Level> =
            tables.filter(|table| table.changes()).map(|table| table.level).collect();
        let before: &Values = &unrolling.values[position];
        let log = changed.into_iter().map(|level| (level, qubits.register(largest(before, level))));
        first -= width;
        stages.push(Stage { field: Register { first, width }, log: log.collect() });
    }
    stages
}

fn judgements(
    encoding: &Encoding,
    forbidden: &[StateBox],
    qubits: &mut Allocator,
) -> Result<Vec<Judgement>, Error> {
    let mut judgements: Vec<Judgement> = Vec::new();
    for values in &encoding.unrolling.values {
        encoding.unrolling.watch.check()?;
        let mut boxes: Vec<Vec<Table>> = Vec::new();
        for relations in forbidden {
            boxes.extend(values.tabulate(relations, 0, &mut Queues::default())?);
        }
        let reached: Qubit = qubits.one();
        let counter: Register = qubits.register(boxes.len() as u32);
        let safe: Qubit = if boxes.is_empty() { reached } else { qubits.one() };
        judgements.push(Judgement { boxes, reached, counter, safe });
    }
    Ok(judgements)
}

/// Boxes that hold exactly the charted states that violate a property.
fn boxes(encoding: &Encoding, properties: &[usize]) -> Result<Vec<StateBox>, Error> {
    let unrolling = &encoding.unrolling;
    let sought = Sought::violation(properties.to_vec());
    let meter = WorkMeter::new(WATCH_NODES);
    let boxes = split::boxes(&unrolling.chart, &unrolling.system, &sought, &mut |_| {
        let watched = meter.spend(1, |_| unrolling.watch.check());
        watched.map_err(|stop| murphy_checker::Error::Limit(stop.to_string()))?;
        Ok(true)
    })?;
    Ok(boxes.into_iter().map(|named| named.relations).collect())
}
