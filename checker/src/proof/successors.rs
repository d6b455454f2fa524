//! The successors of one state of the cell system, read straight from the chart.
//!
//! Here a state is the value of every part, and then the number of its *surroundings*: the position
//! and value of each other cell that is not 0. What a move does to some surroundings is worked out
//! once. The system must track the clock and some cell of every message, so that a state shows which
//! messages may be in flight.

use std::iter::repeat_n;

use super::*;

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
#[derive(Default)]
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
    meter: Meter,
}

impl Successors {
    /// Checks that `system` tracks what is needed.
    pub fn new(chart: &Chart, mut system: System) -> Result<Self> {
        require!(system.tracks(Cell::Clock), "a list of states needs the clock");
        for message in 0..chart.messages.items().len() as u32 {
            let tracked = cells_of(chart, message).into_iter().any(|cell| system.tracks(cell));
            require!(tracked, "a list of states needs a cell for each message");
        }
        let initial = (0..).zip(system.initial(chart)).filter(|cell| cell.1 != 0);
        let (mut surroundings, meter) = (Numbering::default(), Meter::new(&chart.model.limits));
        surroundings.number(initial.collect());
        Ok(Self { system, surroundings, meter, ..Self::default() })
    }

    /// What can happen in the surroundings of `state`.
    #[inline]
    pub fn prospects(&mut self, chart: &Chart, state: &[u32]) -> Result<Rc<Prospects>> {
        let number = state[state.len() - 1];
        if let Some(Some(known)) = self.prospects.get(number as usize) {
            return Ok(known.clone());
        }
        let stimuli = (0..chart.monitors()).map(|node| (node, 0)).collect();
        let mut prospects = Prospects { quiet: true, stimuli, ..Prospects::default() };
        let mut in_flight: Vec<u32> = Vec::new();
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
            let (node, head) = (chart.messages[messages[0]].recipient, messages[0] as usize);
            prospects.stimuli.push((node, chart.stimulus_of[head]));
            in_flight.extend(messages);
        }
        self.meter.spend(in_flight.len())?;
        for fault in Fault::all(in_flight, chart.model.bounds.time - prospects.now) {
            let Some(relations) = self.system.fault(chart, fault) else { continue };
            prospects.faults.extend(self.apply(number, &relations)?.iter().map(|&to| (fault, to)));
        }
        self.meter.hold(2 * ITEM + 8 * prospects.stimuli.len())?;
        self.prospects.resize(self.surroundings.items().len(), None);
        Ok(self.prospects[number as usize].insert(prospects.into()).clone())
    }

    /// Finds the successors of `state`: by each stimulus, and then by each fault.
    pub fn expand(&mut self, chart: &Chart, aim: &Aim, state: &[u32]) -> Result<Option<Obstacle>> {
        let (prospects, monitors) = (self.prospects(chart, state)?, chart.monitors());
        let (watching, around) = (state[monitors as usize], state[monitors as usize + 1]);
        self.found.0.clear();
        self.found.1.clear();
        for &(node, stimulus) in &prospects.stimuli {
            let own = state[node as usize];
            let Some(outcomes) = chart.entry(node, own, stimulus) else {
                return Ok(Some(Obstacle::Uncharted(node, own, stimulus)));
            };
            self.charge(state, outcomes.len())?;
            for &outcome in outcomes {
                let label = &chart.labels[outcome.label];
                let (mut fails, mut watched) = (label.fails, watching);
                if let Some(emission) = label.emits {
                    (fails, watched) = match chart.entry(monitors, watching, emission) {
                        None => return Ok(Some(Obstacle::Uncharted(monitors, watching, emission))),
                        Some([]) => continue,
                        Some([seen, ..]) => (chart.labels[seen.label].fails, seen.next),
                    };
                }
                if fails && aim.safety {
                    if !self.apply(around, &self.system.keep(guards(chart, label)))?.is_empty() {
                        return Ok(Some(Obstacle::Failure(outcome.label)));
                    }
                } else if !fails
                    && !self.system.omits(chart, own, outcome)
                    && let Some(next) = self.after(chart, around, outcome.label)?
                {
                    let parts = self.add(Origin::Step(outcome.label), state, next);
                    (parts[node as usize], parts[monitors as usize]) = (outcome.next, watched);
                }
            }
        }
        self.charge(state, prospects.faults.len())?;
        for &(fault, next) in &prospects.faults {
            self.add(Origin::Fault(fault), state, next);
        }
        Ok(None)
    }

    /// Pays for `count` more successors of `state`.
    #[inline]
    fn charge(&mut self, state: &[u32], count: usize) -> Result<()> {
        self.meter.spend(1 + count * (1 + state.len() / 16))?;
        self.meter.borrow((self.found.1.len() + count) * (ITEM + 8 * state.len()))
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
    fn after(&mut self, chart: &Chart, around: u32, label: u32) -> Result<Option<u32>> {
        let key = u64::from(around) << 32 | u64::from(label);
        if let Some(&known) = self.after.get(&key) {
            return Ok(known);
        }
        let new = chart.labels.items()[self.moves.len()..].iter();
        self.moves.extend(new.map(|label| self.system.keep(effects(chart, label)).into()));
        let next = self.apply(around, &self.moves[label as usize].clone())?.pop();
        self.after.insert(key, next);
        self.meter.hold(ITEM / 2).map(|()| next)
    }

    /// The surroundings that `relations` lead to from `around`.
    fn apply(&mut self, around: u32, relations: &[(u32, Relation)]) -> Result<Vec<u32>> {
        let mut ways: Vec<Vec<(u32, u32)>> = vec![self.surroundings[around].to_vec()];
        let mut images: Vec<u32> = Vec::new();
        self.meter.spend(20 + ways[0].len() + relations.len())?;
        for &(position, ref relation) in relations {
            for mut cells in std::mem::take(&mut ways) {
                let at = cells.partition_point(|cell| cell.0 < position);
                let is_set = cells.get(at).is_some_and(|cell| cell.0 == position);
                let value = if is_set { cells.remove(at).1 } else { 0 };
                self.meter.image(relation, value, &mut self.system.queues, &mut images)?;
                self.meter.spend(images.len() * cells.len() / 8)?;
                self.meter.borrow(images.len() * 8 * cells.len())?;
                for (mut cells, next) in repeat_n(cells, images.len()).zip(images.drain(..)) {
                    cells.splice(at..at, (next != 0).then_some((position, next)));
                    ways.push(cells);
                }
            }
        }
        let Self { meter, surroundings, .. } = self;
        let number = |cells: Vec<_>| meter.number(surroundings, cells.into(), |new| new.len() / 4);
        let numbers: Vec<u32> = ways.into_iter().map(number).collect();
        self.meter.hold(12 * numbers.len()).map(|()| numbers)
    }
}
