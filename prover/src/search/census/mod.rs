//! A census: every state of every part, when any message that is sent can arrive at any time.
//!
//! It goes in *sweeps*. A sweep runs each state that is known at its start with each stimulus that
//! is. So the *sets* of states and stimuli after a sweep do not depend on the order within it, and
//! only their numbers do. The checker is told just how many there are after each sweep, and numbers
//! them in its own order. That lets a [`partner`] with a second chart take half of a large sweep.
//!
//! Afterwards this chart has every state, but not every entry, and not the checker's numbers. That
//! is enough for an argument that treats all the states of a part alike.

mod parcel;
mod partner;

use std::ops::Range;

use murphy_checker::base::id_vec::IdVec;
use murphy_formats::argument::EntryBlock;
use murphy_formats::ids::PartId;

use self::partner::Partner;
use super::abstraction::{Extent, LazyChart};
use super::portfolio::handle::{EngineHandle, Halt};
use super::task::LoadedTask;
use super::{Settings, Tally};

/// The partner joins once so many entries have been run.
const ENTRIES_ALONE: u64 = 20_000;
/// It is given about so many at a time, which take a millisecond or so.
const ENTRIES_PER_JOB: u32 = 2_048;

/// Is shown the census after each state's entries, and may end it.
pub type Visit<'v> = &'v mut dyn FnMut(&Census) -> Result<(), Halt>;

pub struct Census<'a> {
    task: &'a LoadedTask<'a>,
    settings: &'a Settings,
    handle: &'a EngineHandle,
    pub chart: LazyChart<'a>,
    partner: Option<Partner>,
    /// How many states a sweep has come to.
    expanded: u64,
}

impl<'a> Census<'a> {
    /// A census that goes on from `chart`, which has no entries.
    pub fn new(
        chart: LazyChart<'a>,
        task: &'a LoadedTask<'a>,
        settings: &'a Settings,
        handle: &'a EngineHandle,
    ) -> Self {
        Self { task, settings, handle, chart, partner: None, expanded: 0 }
    }

    /// Whether a step that has been run fails.
    pub fn has_failure(&self) -> bool {
        self.chart.labels.items().iter().any(|label| label.fails)
            || self.partner.as_ref().is_some_and(|partner| partner.has_failure)
    }

    /// Sweeps until nothing new appears.
    pub fn complete(&mut self, visit: Visit) -> Result<(), Halt> {
        let mut swept: IdVec<PartId, Extent> =
            self.chart.parts.ids().map(|_| Extent::default()).collect();
        loop {
            let known: IdVec<PartId, Extent> =
                swept.ids().map(|part| self.chart.extent(part)).collect();
            if known == swept {
                return Ok(());
            }
            for part in known.ids() {
                let (old, new) = (swept[part], known[part]);
                let late = old.stimuli..new.stimuli;
                self.run(EntryBlock { part, states: 0..old.states, stimuli: late }, visit)?;
                self.expand(part, old.states..new.states, new.stimuli, visit)?;
            }
            if let Some(partner) = &mut self.partner {
                partner.collect(0, &mut self.chart, self.handle)?;
            }
            swept = known;
        }
    }

    /// Has each of a part's new `states` run with its first so many `stimuli`. Only such a block can
    /// be shared: the two charts agree on which stimuli came before a sweep, and on no smaller range.
    fn expand(
        &mut self,
        part: PartId,
        mut states: Range<u32>,
        stimuli: u32,
        visit: Visit,
    ) -> Result<(), Halt> {
        let block = |states: Range<u32>| EntryBlock { part, states, stimuli: 0..stimuli };
        let per_job: u32 = ENTRIES_PER_JOB.div_ceil(stimuli.max(1));
        while !states.is_empty() {
            let half: u32 = per_job.min(states.len() as u32 / 2);
            let is_shared: bool = part != self.chart.monitors()
                && self.chart.entries() >= ENTRIES_ALONE
                && 4 * half >= per_job;
            let (theirs, ours): (u32, u32) = if is_shared { (half, half) } else { (0, 1) };
            let middle: u32 = states.start + theirs;
            if is_shared {
                self.delegate(block(states.start..middle))?;
            }
            self.expanded += u64::from(theirs + ours);
            self.run(block(middle..middle + ours), visit)?;
            states.start = middle + ours;
        }
        Ok(())
    }

    /// Runs a block on this chart, state by state.
    fn run(&mut self, block: EntryBlock, visit: Visit) -> Result<(), Halt> {
        if block.stimuli.is_empty() {
            return Ok(());
        }
        for state in block.states.clone() {
            let of_state = EntryBlock { states: state..state + 1, ..block.clone() };
            self.chart.run_block(of_state, self.handle)?;
            self.report();
            visit(self)?;
        }
        Ok(())
    }

    /// Gives a block to the partner. It may be a job behind, so that neither waits for the other.
    fn delegate(&mut self, block: EntryBlock) -> Result<(), Halt> {
        let partner: &mut Partner = match &mut self.partner {
            Some(partner) => partner,
            none => none.insert(Partner::start(self.task.unloaded, self.settings)?),
        };
        partner.collect(1, &mut self.chart, self.handle)?;
        partner.assign(&self.chart, &block);
        self.chart.record(block);
        Ok(())
    }

    fn report(&self) {
        let stored = self.chart.state_total() as u64;
        self.handle.tally(Tally { stored, waiting: stored - self.expanded });
        let charts: usize = if self.partner.is_some() { 2 } else { 1 };
        self.handle.holds(charts * self.chart.bytes());
    }
}
