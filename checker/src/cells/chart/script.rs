//! Scripts: steps apart from the state that they begin in, and the transitions that they make of one.
//!
//! A choice among W values gives W states, each of which may choose again. That is W² transitions,
//! but where the choice overwrites a slot that it never reads, those states all have the same ones.
//! A chart may keep such a list once, as a *fan*.

use std::rc::Rc;

use murphy_formats::ids::{Id, PartId};
use murphy_formats::{Result, define_id};

use super::entry::ChartEntry;
use super::{Chart, LabelId, SlotValueId, Transition};
use crate::base::id_vec::IdVec;
use crate::base::intern::Map;
use crate::base::slices::BATCH;
use crate::cells::costs;

/// Fewer steps than this are not worth a fan.
const FEWEST_IN_FAN: usize = 16;

/// A line of a script, which has the writes of a step and then its end, step after step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Line {
    Write { slot: u32, value: SlotValueId },
    End(LabelId),
}

define_id! {
    /// The number of a list of transitions that several entries of one part share. Where one of its
    /// steps fails, the next state has no meaning.
    pub struct FanId;
}

define_id! {
    /// The number of a [`WideScript`].
    pub(super) struct WideId;
}

/// The steps of one occasion, in all states that agree in what those steps read.
#[derive(Clone)]
pub(super) enum Script {
    /// No step.
    Empty,
    /// One step, which writes nothing. Most scripts are one of these two, and need no list.
    Idle(LabelId),
    Plain(Rc<[Line]>),
    Wide(WideId),
}

/// A script whose transitions are kept as fans.
#[derive(Clone)]
struct WideScript {
    lines: Rc<[Line]>,
    /// The slots that some step keeps, unless it fails. The next states depend on no others.
    kept: Vec<usize>,
    /// The fan for each list of values in those slots.
    fans: Map<Vec<SlotValueId>, FanId>,
}

/// The fans of a chart that has them.
#[derive(Clone, Default)]
pub(super) struct Fans {
    pub lists: IdVec<FanId, Vec<Transition>>,
    /// Those of the entry that is being run.
    pub pending: Vec<FanId>,
    scripts: IdVec<WideId, WideScript>,
    /// The scripts by their lines. Code that is run again may give the same ones.
    ids: Map<Rc<[Line]>, WideId>,
}

/// Transitions whose next states are still to be numbered, which is quicker for several at once.
/// There is none once all the entries of a block's state have been run.
#[derive(Clone, Default)]
pub(super) struct Unnumbered {
    /// Their positions among all transitions.
    transitions: Vec<usize>,
    /// The slots of their next states, state after state.
    values: Vec<SlotValueId>,
}

impl Chart<'_> {
    /// The script with these lines, from runs that read `reads` among so many slots.
    pub(super) fn script(&mut self, lines: &[Line], reads: &[usize], slots: usize) -> Script {
        let lines: Rc<[Line]> = match *lines {
            [] => return Script::Empty,
            [Line::End(label)] => return Script::Idle(label),
            _ => lines.into(),
        };
        let is_end = |line: &&Line| matches!(line, Line::End(_));
        if !self.has_fans || lines.iter().filter(is_end).count() < FEWEST_IN_FAN {
            return Script::Plain(lines);
        }
        let kept = self.kept_slots(&lines, slots);
        let is_forgotten = |slot| kept.binary_search(&slot).is_err() && !reads.contains(&slot);
        if !(0..slots).any(is_forgotten) {
            return Script::Plain(lines);
        }
        let id = self.fans.ids.entry(lines.clone()).or_insert_with(|| {
            self.meter.count_bytes(costs::wide_script_bytes(size_of_val(&*lines), slots));
            self.fans.scripts.add(WideScript { lines, kept, fans: Map::default() })
        });
        Script::Wide(*id)
    }

    /// The slots that some step neither writes nor fails before it could, ascending. A step has at
    /// most one line for a slot, and one that fails has none.
    fn kept_slots(&self, lines: &[Line], slots: usize) -> Vec<usize> {
        let mut writers: Vec<usize> = vec![0; slots];
        let mut steps: usize = 0;
        for line in lines {
            match *line {
                Line::Write { slot, .. } => {
                    writers[slot.index()] = writers[slot.index()].strict_add(1);
                }
                Line::End(label) if self.labels[label].fails => {}
                Line::End(_) => steps = steps.strict_add(1),
            }
        }
        (0..slots).filter(|&slot| writers[slot] < steps).collect()
    }

    /// Adds to the entry that is being run the transitions that `script` makes of its state.
    #[inline]
    pub(super) fn play(&mut self, entry: &ChartEntry, script: &Script) -> Result {
        match script {
            Script::Empty => Ok(()),
            Script::Idle(label) => self.add_transition(entry, *label, 0),
            Script::Plain(lines) => self.add_lines(entry, lines),
            Script::Wide(id) => self.add_fan(entry, *id),
        }
    }

    fn add_fan(&mut self, entry: &ChartEntry, id: WideId) -> Result {
        let script = &self.fans.scripts[id];
        let kept: Vec<SlotValueId> =
            script.kept.iter().map(|&slot| entry.begin.values[slot]).collect();
        let fan = match script.fans.get(&kept) {
            Some(&known) => known,
            None => {
                let (lines, first) = (script.lines.clone(), self.transitions.len());
                self.add_lines(entry, &lines)?;
                self.number_next_states(entry.part)?;
                self.meter.hold(costs::fan_bytes(kept.len()))?;
                let fan = self.fans.lists.add(self.transitions.drain(first..).collect());
                self.fans.scripts[id].fans.insert(kept, fan);
                fan
            }
        };
        self.fans.pending.push(fan);
        self.meter.hold(costs::FAN_USE_BYTES)
    }

    /// Adds a transition for each step. Those that change the state are left [`Unnumbered`].
    fn add_lines(&mut self, entry: &ChartEntry, lines: &[Line]) -> Result {
        let before = entry.begin.values.as_slice();
        // Where the current step's next state begins, once it has written a slot.
        let mut start: Option<usize> = None;
        for &line in lines {
            let Unnumbered { values, transitions } = &mut self.unnumbered;
            match line {
                Line::Write { slot, value } => {
                    let start = *start.get_or_insert_with(|| {
                        values.extend_from_slice(before);
                        values.len().strict_sub(before.len())
                    });
                    values[start..][slot.index()] = value;
                }
                Line::End(label) => {
                    let copied = if start.is_some() { before.len() } else { 0 };
                    match start.take() {
                        Some(start) if values[start..] == *before => values.truncate(start),
                        Some(_) => transitions.push(self.transitions.len()),
                        None => {}
                    }
                    self.add_transition(entry, label, copied)?;
                    if self.unnumbered.transitions.len() == BATCH {
                        self.number_next_states(entry.part)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds a transition that keeps the state, for a step that has `copied` so many slots.
    #[inline]
    fn add_transition(&mut self, entry: &ChartEntry, label: LabelId, copied: usize) -> Result {
        self.transitions.push(Transition { label, next: entry.state });
        self.model.meter.spend(costs::transition_work(copied))?;
        self.meter.hold(size_of::<Transition>())
    }

    /// Numbers the next states that are waiting, which are those of `part`, in order.
    pub(super) fn number_next_states(&mut self, part: PartId) -> Result {
        let Unnumbered { values, transitions } = &mut self.unnumbered;
        let Some(slots) = values.len().checked_div(transitions.len()) else { return Ok(()) };
        let states = &mut self.parts[part].states;
        let known = states.len();
        states.prepare(values.chunks_exact(slots));
        for (next, position) in values.chunks_exact(slots).zip(transitions.drain(..)) {
            self.transitions[position].next = states.number(next);
        }
        values.clear();
        self.meter.hold(costs::state_bytes(slots).saturating_mul(states.len().strict_sub(known)))
    }
}
