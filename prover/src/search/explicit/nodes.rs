//! The values of all parts together, and the steps that each such tuple has in the chart.

use murphy_checker::cells::chart::{Chart, StateId, StimulusId};
use murphy_checker::cells::system::System;
use murphy_formats::argument::MessageId;
use murphy_formats::ids::PartId;
use rustc_hash::FxHashMap;

use super::rows::Rows;
use super::{Obstacle, fetch_list};

/// What a step does to a tuple.
#[derive(Clone, Copy)]
pub struct Step {
    /// One more than the message that it takes, or 0 for a node's own move.
    pub cause: u32,
    /// Its label, or [`NOTHING`].
    pub label: u32,
    /// The next tuple, or [`FAILS`].
    pub next: u32,
}

/// The label that stands for a cause without any step.
pub const NOTHING: u32 = u32::MAX;
/// Where a step leads if it or the monitors fail.
pub const FAILS: u32 = u32::MAX;

/// The tuples that have been met. The initial one is number 0.
pub struct NodeStates {
    /// The value of each part.
    pub rows: Rows<u32>,
    /// The numbers of those that fit in a word, which are quicker to find so.
    packed: FxHashMap<u64, u32>,
    /// By tuple, its steps for the causes that have been looked up, ascending by cause.
    steps: Vec<Vec<Step>>,
    stored: usize,
    parts: Vec<u32>,
    found: Vec<Step>,
}

impl NodeStates {
    /// Only the initial tuple.
    pub fn new(chart: &Chart) -> Self {
        let (rows, packed, steps, found) = Default::default();
        let mut tuples =
            Self { rows, packed, steps, stored: 0, parts: vec![0; chart.parts.len()], found };
        tuples.number();
        tuples
    }

    /// Roughly the memory that they hold.
    pub fn bytes(&self) -> usize {
        self.rows.bytes() + 64 * self.steps.len() + 18 * self.stored
    }

    /// The steps of `tuple` that have been looked up.
    #[inline]
    pub fn steps(&self, tuple: u32) -> &[Step] {
        &self.steps[tuple as usize]
    }

    /// Starts to fetch the steps of tuples that will be expanded soon, and later.
    #[inline]
    pub fn expect(&self, soon: u32, later: u32) {
        fetch_list(&self.steps, soon, later);
    }

    /// Frees the steps of a tuple that may not be met again.
    pub fn forget(&mut self, tuple: u32) {
        self.stored -= std::mem::take(&mut self.steps[tuple as usize]).len();
    }

    /// Looks up the steps that `cause` has in `tuple`, unless the chart lacks an entry for that.
    pub fn look_up(
        &mut self,
        chart: &Chart,
        system: &System,
        tuple: u32,
        cause: u32,
    ) -> Result<(), Obstacle> {
        self.parts.copy_from_slice(&self.rows[tuple]);
        self.found.clear();
        match cause.checked_sub(1) {
            None => (0..chart.monitors().0)
                .try_for_each(|node| self.read(chart, system, [tuple, cause, node, 0]))?,
            Some(message) => {
                let (node, stimulus) = (
                    chart.messages[MessageId(message)].recipient,
                    crate::search::stimulus_of(chart, MessageId(message)).0,
                );
                self.read(chart, system, [tuple, cause, node.0, stimulus])?;
            }
        }
        if self.found.is_empty() {
            self.found.push(Step { cause, label: NOTHING, next: tuple });
        }
        let steps: &mut Vec<Step> = &mut self.steps[tuple as usize];
        let at: usize = steps.partition_point(|step| step.cause < cause);
        steps.reserve(if steps.is_empty() { self.found.len() + 4 } else { 0 });
        steps.splice(at..at, self.found.iter().copied());
        self.stored += self.found.len();
        Ok(())
    }

    /// Adds to `found` the steps of one entry.
    fn read(
        &mut self,
        chart: &Chart,
        system: &System,
        [tuple, cause, node, stimulus]: [u32; 4],
    ) -> Result<(), Obstacle> {
        let monitors: u32 = chart.monitors().0;
        let entry = |part: u32, state: u32, stimulus: u32| {
            chart
                .entry(PartId(part), StateId(state), StimulusId(stimulus))
                .ok_or(Obstacle::Uncharted(part, state, stimulus))
        };
        let before @ (own, watching) = (self.parts[node as usize], self.parts[monitors as usize]);
        for &outcome in entry(node, own, stimulus)? {
            let label = &chart.labels[outcome.label];
            let (fails, watched) = match label
                .emits
                .map(|emission| entry(monitors, watching, emission.0))
                .transpose()?
            {
                None if system.omits(chart, StateId(own), outcome) => continue,
                None => (label.fails, watching),
                Some([]) => continue,
                Some([seen, ..]) => (chart.labels[seen.label].fails, seen.next.0),
            };
            let mut next: u32 = if fails { FAILS } else { tuple };
            if !fails && (outcome.next.0, watched) != before {
                (self.parts[node as usize], self.parts[monitors as usize]) =
                    (outcome.next.0, watched);
                next = self.number();
                (self.parts[node as usize], self.parts[monitors as usize]) = before;
            }
            self.found.push(Step { cause, label: outcome.label.0, next });
        }
        Ok(())
    }

    /// The number of the tuple in `parts`.
    fn number(&mut self) -> u32 {
        let bits: u32 = (u64::BITS / self.parts.len() as u32).min(32);
        let pack = |word: u64, &part: &u32| {
            (u64::from(part) >> bits == 0).then(|| word << bits | u64::from(part))
        };
        let number: u32 = match self.parts.iter().try_fold(0, pack) {
            Some(word) => *self.packed.entry(word).or_insert_with(|| self.rows.push(&self.parts)),
            None => self.rows.number(&self.parts),
        };
        self.steps.resize(self.rows.count() as usize, Vec::new());
        number
    }
}
