//! A chart that is filled in as a search needs it, and the arguments that rest on it.

use std::ops::{Deref, Range};

use murphy_checker::Limits;
use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{Chart, Permutation, StateId, StimulusId};
use murphy_checker::cells::system::System;

use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Start;
use murphy_formats::argument::{Argument, EntryBlock, Head, Rule};
use murphy_formats::ids::PartId;

use crate::encode;
use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::search::task::STEPS_PER_UNIT;
use crate::search::{Absence, Depth};

/// The work of running a typical entry.
pub const ENTRY_WORK: u64 = 30;

/// Names one entry of a chart.
#[derive(Clone, Copy, Debug)]
pub struct EntryKey {
    /// The node, or the monitors.
    pub part: PartId,
    /// Its state.
    pub state: StateId,
    /// What it reacts to.
    pub stimulus: StimulusId,
}

/// So many of a part's states, each with so many of its stimuli.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Extent {
    pub states: u32,
    pub stimuli: u32,
}

/// A chart, with the order in which its entries were run, since the checker must run them in the
/// same order to give everything the same number. It is read as a [`Chart`].
pub struct LazyChart<'m> {
    chart: Chart<'m>,
    blocks: Vec<EntryBlock>,
    /// This many blocks are part of a [`Header`], and so may not be extended.
    sealed: usize,
    entries: u64,
    /// What [`sweep`](Self::sweep) has run of each part.
    swept: IdVec<PartId, Extent>,
}

/// All of an argument but its bulk, as it stood at one moment.
#[derive(Clone)]
pub struct Header {
    /// The depth that the argument proves.
    pub depth: Depth,
    /// Its head.
    pub head: Head,
    /// How many blocks its chart has.
    blocks: usize,
}

/// How far a chart had got at one moment. An entry that a limit breaks off leaves things numbered
/// that the checker never sees, so an argument that is written later must leave them out.
pub struct ChartMark {
    /// How many states each part had.
    pub states: IdVec<PartId, u32>,
    blocks: usize,
    /// The last of those blocks, which may have been extended since.
    last_block: Option<EntryBlock>,
}

impl<'m> Deref for LazyChart<'m> {
    type Target = Chart<'m>;

    #[inline]
    fn deref(&self) -> &Chart<'m> {
        &self.chart
    }
}

/// Running entries.
impl<'m> LazyChart<'m> {
    /// A chart without entries.
    pub fn new(model: &'m Model, starts: &[Start], limits: &Limits) -> Self {
        let chart = Chart::new(model, starts, limits);
        let swept = vec![Extent::default(); chart.parts.len()].into();
        Self { chart, blocks: Vec::new(), sealed: 0, entries: 0, swept }
    }

    /// Numbers the images of the start, as the checker does before it runs a cover's entries.
    pub fn number_images(&mut self, generators: &[Permutation]) -> Result<(), Halt> {
        Ok(self.chart.number_images(generators)?)
    }

    /// How many entries have been run.
    pub fn entries(&self) -> u64 {
        self.entries
    }

    /// How many states are numbered, in all parts together.
    pub fn state_total(&self) -> usize {
        self.chart.parts.iter().map(|part| part.states.len()).sum()
    }

    /// Roughly how much memory the chart holds.
    pub fn bytes(&self) -> usize {
        self.chart.bytes() + size_of_val(&*self.blocks)
    }

    /// Lets entries share fans, as the checker does for the `list` rule.
    pub fn allow_fans(&mut self) {
        self.chart.allow_fans();
    }

    /// Makes labels name obligations, as the checker does for progress.
    pub fn name_obligations(&mut self) {
        self.chart.name_obligations();
    }

    /// Whether an entry has been run.
    fn has_run(&self, EntryKey { part, state, stimulus }: EntryKey) -> bool {
        self.chart.entry_with_fans(part, state, stimulus).is_some()
    }

    /// Runs an entry, unless it has been run.
    pub fn ensure(&mut self, entry: EntryKey, handle: &EngineHandle) -> Result<(), Halt> {
        let EntryKey { part, state, stimulus: StimulusId(stimulus) } = entry;
        self.ensure_all(part, state, stimulus..stimulus + 1, handle)
    }

    /// Runs those of a state's entries for `stimuli` that have not been run.
    fn ensure_all(
        &mut self,
        part: PartId,
        state: StateId,
        stimuli: Range<u32>,
        handle: &EngineHandle,
    ) -> Result<(), Halt> {
        let mut first: u32 = stimuli.start;
        while first < stimuli.end {
            let is_charted = |&stimulus: &u32| {
                self.has_run(EntryKey { part, state, stimulus: StimulusId(stimulus) })
            };
            let end: u32 = (first..stimuli.end).find(is_charted).unwrap_or(stimuli.end);
            if first < end {
                let states = state.0..state.0 + 1;
                self.run_block(EntryBlock { part, states, stimuli: first..end }, handle)?;
            }
            first = end + 1;
        }
        Ok(())
    }

    /// Runs entries none of which has been run.
    pub fn run_block(&mut self, block: EntryBlock, handle: &EngineHandle) -> Result<(), Halt> {
        let steps_before: u64 = self.chart.model.meter.work();
        self.chart.run(&block)?;
        let entries: u64 = self.record(block);
        handle.spend(entries + self.chart.model.work_since(steps_before) / STEPS_PER_UNIT)
    }

    /// Adds a block to those that the checker is to run, and gives the number of its entries.
    pub fn record(&mut self, block: EntryBlock) -> u64 {
        let entries: u64 = block.states.len() as u64 * block.stimuli.len() as u64;
        self.entries += entries;
        let is_absorbed: bool =
            self.blocks[self.sealed..].last_mut().is_some_and(|last| absorb(last, &block));
        if !is_absorbed {
            self.blocks.push(block);
        }
        entries
    }

    /// The chart, for numbering what was found in another. The checker's numbers then differ.
    pub fn for_numbering(&mut self) -> &mut Chart<'m> {
        &mut self.chart
    }

    /// Runs every state that is numbered now with every stimulus that is, the monitors' last. Says
    /// whether there was nothing to run, in which case the chart is closed. It stops early, and may
    /// be called again, once there are more than `most` entries.
    pub fn sweep(&mut self, most: u64, handle: &EngineHandle) -> Result<bool, Halt> {
        let at_start: IdVec<PartId, Extent> =
            self.chart.parts.ids().map(|part| self.extent(part)).collect();
        let is_closed: bool = at_start == self.swept;
        for part in at_start.ids() {
            // The monitors take part in the nodes' steps, so they must see what those just emitted.
            let new: Extent =
                if part == self.chart.monitors() { self.extent(part) } else { at_start[part] };
            let old: Extent = self.swept[part];
            let first_state: u32 = if new.stimuli > old.stimuli { 0 } else { old.states };
            for state in first_state..new.states {
                if self.entries > most {
                    return Ok(false);
                }
                let first_stimulus: u32 = if state < old.states { old.stimuli } else { 0 };
                self.ensure_all(part, StateId(state), first_stimulus..new.stimuli, handle)?;
            }
            handle.holds(self.bytes());
            self.swept[part] = new;
        }
        Ok(is_closed)
    }

    /// Sweeps until the chart is closed, and says so, or has more than `most` entries.
    pub fn close(&mut self, most: u64, handle: &EngineHandle) -> Result<bool, Halt> {
        while self.entries <= most {
            if self.sweep(most, handle)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What is numbered of a part.
    pub fn extent(&self, part: PartId) -> Extent {
        Extent { states: self.chart.state_count(part), stimuli: self.chart.stimulus_count(part) }
    }
}

/// Making arguments.
impl LazyChart<'_> {
    /// The header of an argument that rests on the chart as it is now.
    pub fn header(
        &mut self,
        depth: Depth,
        rule: Rule,
        system: &System,
        splits: Vec<bool>,
    ) -> Header {
        self.sealed = self.blocks.len();
        self.snapshot(depth, rule, system, splits)
    }

    /// The same, but it holds only until more is charted.
    pub fn snapshot(&self, depth: Depth, rule: Rule, system: &System, splits: Vec<bool>) -> Header {
        let head = Head {
            rule,
            closed: depth == Depth::Every,
            lossless: system.lossless,
            cells: system.cells.items().to_vec(),
            // The empty queue is not written.
            queues: system.queues.items()[1..].to_vec(),
            splits,
        };
        Header { depth, head, blocks: self.blocks.len() }
    }

    /// Notes how far the chart has got.
    pub fn mark(&self) -> ChartMark {
        ChartMark {
            states: self.chart.parts.ids().map(|part| self.chart.state_count(part)).collect(),
            blocks: self.blocks.len(),
            last_block: self.blocks.last().cloned(),
        }
    }

    /// A whole argument, which rests on the chart as it was at `mark`.
    pub fn absence_at(&self, mark: &ChartMark, header: Header, bulk: &[u8]) -> Absence {
        let mut chart: Vec<EntryBlock> = self.blocks[..mark.blocks.saturating_sub(1)].to_vec();
        chart.extend(mark.last_block.clone());
        let argument = Argument { head: header.head, chart, bulk };
        Absence { depth: header.depth, bytes: encode::argument(&argument) }
    }

    /// A whole argument.
    pub fn absence(&self, header: &Header, bulk: &[u8]) -> Absence {
        let chart: Vec<EntryBlock> = self.blocks[..header.blocks].to_vec();
        let argument = Argument { head: header.head.clone(), chart, bulk };
        Absence { depth: header.depth, bytes: encode::argument(&argument) }
    }
}

/// Extends `last` by `next`, if one block runs their entries in the same order. Says whether it did.
pub fn absorb(last: &mut EntryBlock, next: &EntryBlock) -> bool {
    if last.part != next.part {
        return false;
    }
    if last.stimuli == next.stimuli && last.states.end == next.states.start {
        last.states.end = next.states.end;
        return true;
    }
    if last.states == next.states
        && next.states.len() == 1
        && last.stimuli.end == next.stimuli.start
    {
        last.stimuli.end = next.stimuli.end;
        return true;
    }
    false
}
