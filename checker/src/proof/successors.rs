//! The successors of one state of the cell system, read straight from the chart.
//!
//! Here a state is the value of every part, and then the number of its *surroundings*: the position
//! and value of each other cell that is not 0. What a move does to some surroundings is worked out
//! once. The system must track the clock and some cell of every message, so that a state shows which
//! messages may be in flight.

use std::rc::Rc;

use murphy_formats::argument::Cell;

use super::Aim;
use super::chart::Chart;
use super::moves::Origin;
use super::system::{Fault, Move, Relation, System, effects, guards, queue_of};
use crate::Error;
use crate::error::require;
use crate::intern::{Map, Numbering};

/// Why a state's successors do not cover its events.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A step with this label is enabled, and it or the monitors fail.
    Failure(u32),
    /// This part's entry for this state and stimulus is missing.
    Uncharted(u32, u32, u32),
}

/// What can happen in some surroundings, whatever the parts' states are.
#[derive(Default)]
pub struct Prospects {
    /// The clock.
    pub now: u32,
    /// Whether they may be those of a settled state.
    pub quiet: bool,
    /// Each node with its own moves, and then each message that may be delivered, as a stimulus.
    stimuli: Vec<(u32, u32)>,
    /// The drops and duplicates, message by message, then ticks and healing, with where each leads.
    faults: Vec<(Fault, u32)>,
}

/// Finds the successors of one state after another.
pub struct Successors {
    /// The system. Cells may be appended for messages that are charted later.
    pub system: System,
    /// The surroundings that have been met. Those of the initial state are number 0.
    pub surroundings: Numbering<Rc<[(u32, u32)]>>,
    /// The successors that `expand` found, one after another, and the move to each.
    pub found: (Vec<u32>, Vec<Origin>),
    prospects: Vec<Option<Rc<Prospects>>>,
    /// By label, its move without the parts' cells.
    moves: Vec<Rc<Move>>,
    /// By surroundings and label, where the move leads, if it is enabled.
    after: Map<u64, Option<u32>>,
}

impl Successors {
    /// Checks that `system` tracks what is needed.
    pub fn new(chart: &Chart, mut system: System) -> Result<Self, Error> {
        let tracks = |cell: Cell| system.cells.find(&cell).is_some();
        let shows = |message| {
            [Cell::Copies(message), Cell::Seen(message), queue_of(chart, message)]
                .into_iter()
                .any(tracks)
        };
        let enough = tracks(Cell::Clock) && (0..chart.messages.items().len() as u32).all(shows);
        require!(enough, "a list of states needs the clock, and a cell for each message");
        let (mut surroundings, found, prospects, moves, after) =
            <(Numbering<_>, _, _, _, _)>::default();
        surroundings.number((0..).zip(system.initial(chart)).filter(|cell| cell.1 != 0).collect());
        Ok(Self { system, surroundings, found, prospects, moves, after })
    }

    /// What can happen in the surroundings of `state`.
    #[inline]
    pub fn prospects(&mut self, chart: &Chart, state: &[u32]) -> Result<Rc<Prospects>, Error> {
        let number = state[state.len() - 1];
        if let Some(Some(known)) = self.prospects.get(number as usize) {
            return Ok(known.clone());
        }
        let stimuli = (0..chart.monitors()).map(|node| (node, 0)).collect();
        let mut prospects = Prospects { quiet: true, stimuli, ..Prospects::default() };
        let mut faults: Vec<Fault> = Vec::new();
        for &(position, value) in self.surroundings[number].iter() {
            prospects.quiet &= !self.system.is_quiet_at_zero(self.system.cells[position]);
            let messages: &[u32] = match &self.system.cells[position] {
                Cell::Copies(message) | Cell::Seen(message) => std::slice::from_ref(message),
                Cell::Queue(..) => &self.system.queues[value],
                cell => {
                    prospects.now += if *cell == Cell::Clock { value } else { 0 };
                    continue;
                }
            };
            prospects.stimuli.push((
                chart.messages[messages[0]].recipient,
                chart.stimulus_of[messages[0] as usize],
            ));
            faults.extend(
                messages
                    .iter()
                    .flat_map(|&message| [Fault::Drop(message), Fault::Duplicate(message)]),
            );
        }
        faults.extend((1..=chart.model.bounds.time - prospects.now).map(Fault::Advance));
        for fault in faults.into_iter().chain([Fault::Heal]) {
            if let Some(relations) =
                self.system.fault(chart, fault).filter(|relations| !relations.is_empty())
            {
                prospects
                    .faults
                    .extend(self.apply(number, &relations)?.into_iter().map(|next| (fault, next)));
            }
        }
        self.prospects.resize(self.surroundings.items().len(), None);
        Ok(self.prospects[number as usize].insert(prospects.into()).clone())
    }

    /// Finds the successors of `state`: by each stimulus, and then by each fault.
    pub fn expand(
        &mut self,
        chart: &Chart,
        aim: &Aim,
        state: &[u32],
    ) -> Result<Option<Obstacle>, Error> {
        let (prospects, monitors) = (self.prospects(chart, state)?, chart.monitors());
        let (watching, around) = (state[monitors as usize], state[monitors as usize + 1]);
        self.found.0.clear();
        self.found.1.clear();
        for &(node, stimulus) in &prospects.stimuli {
            let own = state[node as usize];
            let Some(outcomes) = chart.entry(node, own, stimulus) else {
                return Ok(Some(Obstacle::Uncharted(node, own, stimulus)));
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
                if fails
                    && aim.safety
                    && !self.apply(around, &self.system.keep(guards(chart, label)))?.is_empty()
                {
                    return Ok(Some(Obstacle::Failure(outcome.label)));
                }
                if !fails
                    && !self.system.omits(chart, own, outcome)
                    && let Some(next) = self.after(chart, around, outcome.label)?
                {
                    let successor = self.add(Origin::Step(outcome.label), state, next);
                    (successor[node as usize], successor[monitors as usize]) =
                        (outcome.next, watched);
                }
            }
        }
        for &(fault, next) in &prospects.faults {
            self.add(Origin::Fault(fault), state, next);
        }
        Ok(None)
    }

    /// Adds a successor that has the parts of `state` in other surroundings.
    #[inline]
    fn add(&mut self, origin: Origin, state: &[u32], surroundings: u32) -> &mut [u32] {
        let first = self.found.0.len();
        self.found.1.push(origin);
        self.found.0.extend_from_slice(state);
        self.found.0[first + state.len() - 1] = surroundings;
        &mut self.found.0[first..]
    }

    /// Where a step with `label` leads from some surroundings. No step has two ways to go there.
    #[inline]
    fn after(&mut self, chart: &Chart, around: u32, label: u32) -> Result<Option<u32>, Error> {
        let key = u64::from(around) << 32 | u64::from(label);
        if let Some(&known) = self.after.get(&key) {
            return Ok(known);
        }
        let new = chart.labels.items()[self.moves.len()..].iter();
        self.moves.extend(new.map(|label| self.system.keep(effects(chart, label)).into()));
        let next = self.apply(around, &self.moves[label as usize].clone())?.pop();
        self.after.insert(key, next);
        Ok(next)
    }

    /// The surroundings that `relations` lead to from `around`.
    fn apply(&mut self, around: u32, relations: &[(u32, Relation)]) -> Result<Vec<u32>, Error> {
        let mut ways: Vec<Vec<(u32, u32)>> = vec![self.surroundings[around].to_vec()];
        let mut images: Vec<u32> = Vec::new();
        for (position, relation) in relations {
            for mut cells in std::mem::take(&mut ways) {
                let at = cells.partition_point(|cell| cell.0 < *position);
                let value = if cells.get(at).is_some_and(|cell| cell.0 == *position) {
                    cells.remove(at).1
                } else {
                    0
                };
                relation.image(value, &mut self.system.queues, &mut images)?;
                for (mut cells, image) in
                    std::iter::repeat_n(cells, images.len()).zip(images.drain(..))
                {
                    cells.splice(at..at, (image != 0).then_some((*position, image)));
                    ways.push(cells);
                }
            }
        }
        Ok(ways.into_iter().map(|cells| self.surroundings.number(cells.into())).collect())
    }
}
