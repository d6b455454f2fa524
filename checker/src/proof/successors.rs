//! The successors of one state of the cell system, read straight from the chart.
//!
//! A state is stored as varints: the value of every part, and then the position and value of each
//! other cell that is not 0. The parts must come first in the system, and it must track the clock
//! and some cell of every message, so that a state shows which messages may be in flight.

use murphy_formats::argument::Cell;
use murphy_formats::mph::PropertyKind;
use murphy_formats::varint::{self, Reader};

use super::Aim;
use super::chart::Chart;
use super::moves::Origin;
use super::system::{Fault, Move, Queues, Relation, System, effects, guards, queue_of};
use crate::Error;
use crate::error::require;
use crate::intern::Set;
use crate::lang::Value;

/// Why a state's successors do not cover its events.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A step with this label is enabled, and it or the monitors fail.
    Failure(u32),
    /// This part's entry for this state and stimulus is missing.
    Uncharted(u32, u32, u32),
}

/// The loaded state, and the successors found for it.
#[derive(Default)]
struct Cursor {
    parts: Vec<u32>,
    cells: Vec<(u32, u32)>,
    /// The parts of the successor being built, and the other cells that its move has changed.
    next_parts: Vec<u32>,
    changes: Vec<(u32, u32)>,
    images: Vec<u32>,
    bytes: Vec<u8>,
    found: Vec<(Origin, usize)>,
}

/// Finds the successors of one state after another.
pub struct Successors {
    /// The system. Cells may be appended for messages that are charted later.
    pub system: System,
    /// By label, its move without the parts' cells.
    steps: Vec<Move>,
    /// By message, its drop and its duplicate.
    faults: Vec<Vec<(Fault, Move)>>,
    /// The parts, clock and quietness of the states that are known not to be looked for.
    harmless: Set<Vec<u32>>,
    cursor: Cursor,
}

impl Successors {
    /// Checks that `system` has the shape that is needed.
    pub fn new(chart: &Chart, system: System) -> Result<Self, Error> {
        let tracks = |cell: Cell| system.cells.find(&cell).is_some();
        let leading = (0..=chart.monitors()).all(|part| system.cells[part] == Cell::Part(part));
        require!(
            leading && tracks(Cell::Clock),
            "a list of states needs the parts first, and the clock"
        );
        for message in 0..chart.messages.items().len() as u32 {
            let cells = [Cell::Copies(message), Cell::Seen(message), queue_of(chart, message)];
            require!(
                cells.into_iter().any(tracks),
                "a list of states needs a cell for each message"
            );
        }
        let cursor = Cursor { parts: vec![0; chart.parts.len()], ..Cursor::default() };
        Ok(Self { system, steps: Vec::new(), faults: Vec::new(), harmless: Set::default(), cursor })
    }

    /// The state at the start.
    pub fn initial(&mut self, chart: &Chart) -> Vec<u8> {
        let mut bytes: Vec<u8> = vec![0; chart.parts.len()];
        (0..).zip(self.system.initial(chart)).for_each(|cell| put_cell(&mut bytes, cell));
        bytes
    }

    /// Makes `state` the one that the other methods are about.
    pub fn load(&mut self, state: &[u8]) -> Result<(), Error> {
        let mut reader = Reader(state);
        for part in &mut self.cursor.parts {
            *part = reader.u32()?;
        }
        self.cursor.cells.clear();
        while !reader.0.is_empty() {
            self.cursor.cells.push((reader.u32()?, reader.u32()?));
        }
        Ok(())
    }

    /// The value of each part.
    pub fn parts(&self) -> &[u32] {
        &self.cursor.parts
    }

    fn now(&self) -> u32 {
        self.system.cells.find(&Cell::Clock).map_or(0, |clock| self.cursor.value(clock))
    }

    /// Whether every node is at rest and, as far as the system shows, nothing is in flight.
    pub fn may_be_settled(&self, chart: &Chart) -> Result<bool, Error> {
        let system = &self.system;
        let mut settled =
            !self.cursor.cells.iter().any(|cell| system.is_quiet_at_zero(system.cells[cell.0]));
        for (node, &state) in (0..chart.monitors()).zip(&self.cursor.parts) {
            settled =
                settled && chart.model.at_rest(node, &chart.slots(node, state), self.now())?.0;
        }
        Ok(settled)
    }

    /// Whether the state violates a property of `aim`, or satisfies its `reachable`.
    pub fn is_looked_for(&mut self, chart: &Chart, aim: &Aim) -> Result<bool, Error> {
        let is_settled =
            |&property: &usize| chart.model.properties[property].kind == PropertyKind::Settled;
        let settled = aim.properties.iter().any(is_settled) && self.may_be_settled(chart)?;
        let key: Vec<u32> = [&self.cursor.parts[..], &[self.now(), settled.into()]].concat();
        if self.harmless.contains(&key) {
            return Ok(false);
        }
        let slots: Vec<Vec<Value>> =
            (0..).zip(self.parts()).map(|(part, &state)| chart.slots(part, state)).collect();
        let slots: Vec<&[Value]> = slots.iter().map(Vec::as_slice).collect();
        for &property in aim.properties.iter().filter(|property| settled || !is_settled(property)) {
            if aim.is_met_by(&chart.model.holds(property, &slots, self.now())?) {
                return Ok(true);
            }
        }
        self.harmless.insert(key);
        Ok(false)
    }

    /// The successors that `expand` found, in order.
    pub fn found(&self) -> impl Iterator<Item = (Origin, &[u8])> {
        let mut start: usize = 0;
        let bytes = &self.cursor.bytes;
        self.cursor
            .found
            .iter()
            .map(move |&(origin, end)| (origin, &bytes[std::mem::replace(&mut start, end)..end]))
    }

    /// Finds the successors: by each node's own moves; then for each message in flight by its
    /// delivery, drop and duplicate; then by the clock and by healing.
    pub fn expand(&mut self, chart: &Chart, aim: &Aim) -> Result<Option<Obstacle>, Error> {
        self.catch_up(chart);
        self.cursor.found.clear();
        self.cursor.bytes.clear();
        let mut obstacle: Option<Obstacle> = None;
        for node in 0..chart.monitors() {
            obstacle = obstacle.or(self.step(chart, aim, node, 0)?);
        }
        for index in 0..self.cursor.cells.len() {
            let (position, value) = self.cursor.cells[index];
            let messages: &[u32] = match self.system.cells[position] {
                Cell::Copies(message) | Cell::Seen(message) => &[message],
                Cell::Queue(..) => &self.system.queues[value].clone(),
                _ => continue,
            };
            let (node, stimulus) =
                (chart.messages[messages[0]].recipient, chart.stimulus_of[messages[0] as usize]);
            obstacle = obstacle.or(self.step(chart, aim, node, stimulus)?);
            for (fault, relations) in
                messages.iter().flat_map(|&message| &self.faults[message as usize])
            {
                self.cursor.fire(Origin::Fault(*fault), relations, &mut self.system.queues)?;
            }
        }
        let ticks = (1..=chart.model.bounds.time - self.now()).map(Fault::Advance);
        for fault in ticks.chain(chart.start.partition.as_ref().map(|_| Fault::Heal)) {
            let relations = self.system.fault(chart, fault).unwrap_or_default();
            self.cursor.fire(Origin::Fault(fault), &relations, &mut self.system.queues)?;
        }
        Ok(obstacle)
    }

    /// Builds the moves of the labels and messages that are new in `chart`.
    fn catch_up(&mut self, chart: &Chart) {
        let system = &self.system;
        let labels = &chart.labels.items()[self.steps.len()..];
        self.steps.extend(labels.iter().map(|label| system.keep(effects(chart, label))));
        for message in self.faults.len() as u32..chart.messages.items().len() as u32 {
            let faults = [Fault::Drop(message), Fault::Duplicate(message)].into_iter();
            self.faults.push(
                faults.filter_map(|fault| Some((fault, system.fault(chart, fault)?))).collect(),
            );
        }
        self.cursor.next_parts.clone_from(&self.cursor.parts);
    }

    fn step(
        &mut self,
        chart: &Chart,
        aim: &Aim,
        node: u32,
        stimulus: u32,
    ) -> Result<Option<Obstacle>, Error> {
        let (state, monitors) = (self.cursor.parts[node as usize], chart.monitors());
        let watching = self.cursor.parts[monitors as usize];
        let Some(outcomes) = chart.entry(node, state, stimulus) else {
            return Ok(Some(Obstacle::Uncharted(node, state, stimulus)));
        };
        for &outcome in outcomes {
            let label = &chart.labels[outcome.label];
            let (mut fails, mut watched) = (label.fails, watching);
            if let Some(emission) = label.emits {
                match chart.entry(monitors, watching, emission).map(<[_]>::first) {
                    None => return Ok(Some(Obstacle::Uncharted(monitors, watching, emission))),
                    Some(None) => continue,
                    Some(Some(seen)) => {
                        (fails, watched) = (chart.labels[seen.label].fails, seen.next)
                    }
                }
            }
            if fails && aim.safety && self.is_enabled(&self.system.keep(guards(chart, label)))? {
                return Ok(Some(Obstacle::Failure(outcome.label)));
            }
            if !fails && !self.system.omits(chart, state, outcome) {
                let Self { cursor, steps, system, .. } = self;
                (cursor.next_parts[node as usize], cursor.next_parts[monitors as usize]) =
                    (outcome.next, watched);
                cursor.fire(
                    Origin::Step(outcome.label),
                    &steps[outcome.label as usize],
                    &mut system.queues,
                )?;
                (cursor.next_parts[node as usize], cursor.next_parts[monitors as usize]) =
                    (state, watching);
            }
        }
        Ok(None)
    }

    fn is_enabled(&mut self, relations: &Move) -> Result<bool, Error> {
        let before = self.cursor.found.len();
        self.cursor.fire(Origin::Fault(Fault::Heal), relations, &mut self.system.queues)?;
        Ok(self.cursor.found.len() > before)
    }
}

impl Cursor {
    #[inline]
    fn value(&self, position: u32) -> u32 {
        self.cells.iter().find(|cell| cell.0 == position).map_or(0, |cell| cell.1)
    }

    /// Adds a successor for each way in which all the `relations` can be met.
    fn fire(
        &mut self,
        origin: Origin,
        relations: &[(u32, Relation)],
        queues: &mut Queues,
    ) -> Result<(), Error> {
        let Some(((position, relation), rest)) = relations.split_first() else {
            self.write();
            self.found.push((origin, self.bytes.len()));
            return Ok(());
        };
        let first = self.images.len();
        relation.image(self.value(*position), queues, &mut self.images)?;
        for image in first..self.images.len() {
            self.changes.push((*position, self.images[image]));
            self.fire(origin, rest, queues)?;
            self.changes.pop();
        }
        self.images.truncate(first);
        Ok(())
    }

    fn write(&mut self) {
        self.next_parts.iter().for_each(|&part| varint::put(&mut self.bytes, part.into()));
        let mut cells = self.cells.iter().copied().peekable();
        for &change in &self.changes {
            while let Some(cell) = cells.next_if(|cell| cell.0 < change.0) {
                put_cell(&mut self.bytes, cell);
            }
            cells.next_if(|cell| cell.0 == change.0);
            put_cell(&mut self.bytes, change);
        }
        cells.for_each(|cell| put_cell(&mut self.bytes, cell));
    }
}

#[inline]
fn put_cell(bytes: &mut Vec<u8>, (position, value): (u32, u32)) {
    if value != 0 {
        varint::put(bytes, position.into());
        varint::put(bytes, value.into());
    }
}
