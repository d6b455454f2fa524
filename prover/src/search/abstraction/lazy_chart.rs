//! A chart that is filled in as a search needs it, and the bytes of an argument that rests on it.

use std::ops::Range;

use murphy_checker::Limits;
use murphy_checker::cells::chart::{Chart, StateId, StimulusId};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::{Argument, EntryBlock, Head, Rule};
use murphy_formats::ids::PartId;

use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::search::{Absence, Depth};

/// The work of running one entry.
pub const ENTRY_WORK: u64 = 30;

/// A chart, with the order in which its entries were run.
pub struct LazyChart<'m> {
    /// The chart.
    pub chart: Chart<'m>,
    runs: Vec<EntryBlock>,
    /// This many runs are part of a [`Header`], and so may not be extended.
    sealed: usize,
    entries: u64,
    /// For each part, how many states have been run with how many stimuli by `sweep`.
    swept: Vec<(u32, u32)>,
}

/// All of an argument but its bulk, as it stood at one moment.
#[derive(Clone)]
pub struct Header {
    /// The depth that the argument proves.
    pub depth: Depth,
    /// Its head.
    pub head: Head,
    runs: usize,
}

impl<'m> LazyChart<'m> {
    /// A table without entries.
    pub fn new(model: &'m Model, start: &Cluster, limits: &Limits) -> Self {
        let chart = Chart::new(model, start.clone(), limits);
        let swept: Vec<(u32, u32)> = vec![(0, 0); chart.parts.len()];
        Self { chart, runs: Vec::new(), sealed: 0, entries: 0, swept }
    }

    /// How many entries have been run.
    pub fn entries(&self) -> u64 {
        self.entries
    }

    /// Roughly how much memory the chart holds.
    pub fn bytes(&self) -> usize {
        let states: u32 =
            (0..=self.chart.monitors().0).map(|part| self.chart.state_count(PartId(part))).sum();
        self.entries as usize * 20
            + states as usize * 200
            + self.runs.len() * size_of::<EntryBlock>()
    }

    /// Runs those of the entries that have not been run.
    pub fn ensure(
        &mut self,
        part: u32,
        state: u32,
        stimuli: Range<u32>,
        lane: &EngineHandle,
    ) -> Result<(), Halt> {
        let mut first = stimuli.start;
        while first < stimuli.end {
            let charted = |&stimulus: &u32| {
                self.chart.entry(PartId(part), StateId(state), StimulusId(stimulus)).is_some()
            };
            let end = (first..stimuli.end).find(charted).unwrap_or(stimuli.end);
            if first < end {
                self.run(
                    EntryBlock {
                        part: PartId(part),
                        states: state..state + 1,
                        stimuli: first..end,
                    },
                    lane,
                )?;
            }
            first = end + 1;
        }
        Ok(())
    }

    /// Runs entries none of which has been run.
    pub fn run(&mut self, run: EntryBlock, lane: &EngineHandle) -> Result<(), Halt> {
        self.chart.run(&run)?;
        let entries = run.states.len() as u64 * run.stimuli.len() as u64;
        self.entries += entries;
        match self.runs[self.sealed..].last_mut().filter(|last| last.part == run.part) {
            Some(last) if last.stimuli == run.stimuli && last.states.end == run.states.start => {
                last.states.end = run.states.end;
            }
            Some(last)
                if last.states == run.states
                    && run.states.len() == 1
                    && last.stimuli.end == run.stimuli.start =>
            {
                last.stimuli.end = run.stimuli.end;
            }
            _ => self.runs.push(run),
        }
        lane.spend(entries * ENTRY_WORK)
    }

    /// Runs every state that is numbered now with every stimulus that is, the monitors' last. Says
    /// whether there was nothing to run, in which case the chart is closed. It stops early, and may
    /// be called again, once there are more than `most` entries.
    pub fn sweep(&mut self, most: u64, lane: &EngineHandle) -> Result<bool, Halt> {
        let size = |chart: &Chart, part: u32| {
            (chart.state_count(PartId(part)), chart.stimulus_count(PartId(part)))
        };
        let monitors = self.chart.monitors();
        let sizes: Vec<(u32, u32)> = (0..=monitors.0).map(|part| size(&self.chart, part)).collect();
        let closed = sizes == self.swept;
        for (part, before) in (0..).zip(sizes) {
            let (states, stimuli) =
                if part == monitors.0 { size(&self.chart, part) } else { before };
            let (old_states, old_stimuli) = self.swept[part as usize];
            for state in if stimuli > old_stimuli { 0 } else { old_states }..states {
                if self.entries > most {
                    return Ok(false);
                }
                self.ensure(
                    part,
                    state,
                    if state < old_states { old_stimuli } else { 0 }..stimuli,
                    lane,
                )?;
            }
            lane.holds(self.bytes());
            self.swept[part as usize] = (states, stimuli);
        }
        Ok(closed)
    }

    /// Sweeps until the chart is closed, and says so, or has more than `most` entries.
    pub fn close(&mut self, most: u64, lane: &EngineHandle) -> Result<bool, Halt> {
        while self.entries <= most {
            if self.sweep(most, lane)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The header of an argument that rests on the chart as it is now.
    pub fn header(
        &mut self,
        depth: Depth,
        rule: Rule,
        system: &System,
        splits: Vec<bool>,
    ) -> Header {
        self.sealed = self.runs.len();
        self.snapshot(depth, rule, system, splits)
    }

    /// The same, but it holds only until more is charted.
    pub fn snapshot(&self, depth: Depth, rule: Rule, system: &System, splits: Vec<bool>) -> Header {
        let head = Head {
            rule,
            closed: depth == Depth::Every,
            lossless: system.lossless,
            cells: system.cells.items().to_vec(),
            queues: system.queues.items()[1..].to_vec(),
            splits,
        };
        Header { depth, head, runs: self.runs.len() }
    }

    /// A whole argument.
    pub fn absence(&self, header: &Header, bulk: &[u8]) -> Absence {
        let argument =
            Argument { head: header.head.clone(), chart: self.runs[..header.runs].to_vec(), bulk };
        Absence { depth: header.depth, bytes: crate::encode::argument(&argument) }
    }
}
