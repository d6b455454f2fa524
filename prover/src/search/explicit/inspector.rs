//! Evaluating the properties in one state after another.
//!
//! Two states that agree on the clock, on being settled, and on every slot that any evaluation has
//! read, evaluate alike. So each such class is evaluated once, in its first state.

use std::cell::RefCell;
use std::collections::BTreeSet;

use murphy_checker::Error;
use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{Chart, SlotValueId, StateId};
use murphy_checker::cells::split;
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::{Instance, PropertyKind, PropertyValue, Read};
use murphy_formats::argument::Cell;
use murphy_formats::ids::{Id as _, PartId};

use super::guide::Guide;
use super::nodes::TupleId;
use super::rows::Rows;
use super::{Space, State};
use crate::search::abstraction::ChartMark;
use crate::search::task::LoadedTask;
use crate::walk::Goal;

/// The view of a state that has not been worked out.
const UNKNOWN_VIEW: u32 = 0;

/// All of a state that a property can depend on.
#[derive(Clone, Copy)]
struct Visible<'a> {
    tuple: &'a [StateId],
    now: u32,
    is_settled: bool,
}

/// Tells the states that meet the goal from the others, which are *harmless*.
#[derive(Default)]
pub struct Inspector {
    /// Each slot that has been read, as a part and a position.
    read: BTreeSet<(PartId, u32)>,
    /// For each state of a part, its *view*: one more than the number of its values in those slots.
    views: IdVec<PartId, IdVec<StateId, u32>>,
    view_contents: Rows<u32, SlotValueId>,
    /// The classes that are harmless.
    harmless: Rows<u32, u32>,
    /// Whether a tuple is harmless in an unsettled state at time 0, which is the usual case.
    cleared: IdVec<TupleId, bool>,
    /// The tuple and then the clock of each harmless state that was evaluated.
    samples: Vec<Vec<u32>>,
    /// Whether an evaluation has failed, which is harmless only to a `reachable`.
    has_failed: bool,
}

impl Inspector {
    /// Whether `state` meets the goal of `task`. Once it has said so, it must not be asked again.
    #[inline]
    pub fn meets_goal(
        &mut self,
        task: &LoadedTask,
        chart: &Chart,
        space: &mut Space,
        state: State,
    ) -> Result<bool, Error> {
        let tuple: TupleId = state.tuple();
        let needs_quiet: bool = task.needs_quiet();
        let mut now: u32 = 0;
        let mut is_settled: bool = false;
        // Otherwise the network state does not matter, and entering it takes time.
        if needs_quiet || chart.model.bounds.time > 0 {
            space.network.enter(chart, state.network())?;
            now = space.network.prospects.now;
            is_settled = needs_quiet
                && space.network.prospects.is_quiet
                && all_rest(chart, &space.nodes.tuples[tuple], now)?;
        }
        if !is_settled && now == 0 {
            self.cleared.resize(space.nodes.tuples.count(), false);
            if std::mem::replace(&mut self.cleared[tuple], true) {
                return Ok(false);
            }
        }
        match task.goal {
            None => Ok(false),
            Some(Goal::Settled) => Ok(is_settled),
            Some(Goal::Violation(_) | Goal::Witness(_)) => {
                let visible = Visible { tuple: &space.nodes.tuples[tuple], now, is_settled };
                self.judge(task, chart, visible)
            }
        }
    }

    /// Evaluates the properties, unless that has been done in this state's class.
    fn judge(&mut self, task: &LoadedTask, chart: &Chart, state: Visible) -> Result<bool, Error> {
        let class: Vec<u32> = self.class(chart, state);
        if !self.harmless.insert(&class) {
            return Ok(false);
        }
        let slots_read: usize = self.read.len();
        if self.evaluate(task, chart, state)? {
            return Ok(true);
        }
        self.samples.push(state.tuple.iter().map(|own| own.0).chain([state.now]).collect());
        // Once another slot has been read, the classes are too coarse.
        if self.read.len() > slots_read {
            self.views = IdVec::default();
            self.harmless = Rows::default();
        }
        Ok(false)
    }

    fn class(&mut self, chart: &Chart, state: Visible) -> Vec<u32> {
        let mut class: Vec<u32> = Vec::with_capacity(state.tuple.len() + 2);
        class.extend([state.now, state.is_settled.into()]);
        self.views.resize(state.tuple.len(), IdVec::default());
        for (part, &own) in chart.parts.ids().zip(state.tuple) {
            let view: &mut u32 = self.views[part].grow_to(own);
            if *view == UNKNOWN_VIEW {
                let slots: &[SlotValueId] = &chart.parts[part].states[own];
                let read = self.read.range((part, 0)..=(part, u32::MAX));
                let contents: Vec<SlotValueId> =
                    read.map(|&(_, slot)| slots[slot as usize]).collect();
                *view = 1 + self.view_contents.number(&contents);
            }
            class.push(*view);
        }
        class
    }

    /// Whether a property meets the goal. Notes the slots that are read.
    fn evaluate(
        &mut self,
        task: &LoadedTask,
        chart: &Chart,
        state: Visible,
    ) -> Result<bool, Error> {
        let read = RefCell::new(&mut self.read);
        let world = |wanted: Read| match wanted {
            Read::Clock => Some(state.now.into()),
            Read::Slot { part, slot } => {
                read.borrow_mut().insert((part, slot));
                let slots: &[SlotValueId] = &chart.parts[part].states[state.tuple[part.index()]];
                Some(chart.values[slots[slot as usize]].clone())
            }
        };
        for &property in &task.sought.properties {
            if state.is_settled || task.model.properties[property].kind != PropertyKind::Settled {
                let truth: PropertyValue =
                    task.model.evaluate(&Instance::whole(property), &world)?;
                self.has_failed |= matches!(truth, PropertyValue::Failed(_));
                if task.sought.is_met_by(&truth) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Split trees whose boxes hold none of the states that were found harmless, for the chart as it
    /// was at `mark`.
    pub fn splits(
        &self,
        task: &LoadedTask,
        chart: &Chart,
        mark: &ChartMark,
        system: &System,
    ) -> Result<Vec<bool>, Error> {
        let mut guide =
            Guide::new(self.samples.iter().map(Vec::as_slice).collect(), chart.parts.len());
        // An instance may be true where an earlier one fails, so then the property is taken whole.
        // The answer "no" to the first region asks for that.
        let mut declines_first: bool = self.has_failed && !task.sought.is_violation();
        let came_later = |(cell, values): (&Cell, &Vec<u32>)| match *cell {
            Cell::Part(part) => values.first().is_some_and(|&least| least >= mark.states[part]),
            _ => false,
        };
        let roots = if task.needs_quiet() { split::at_rest(chart)? } else { Vec::new() };
        let mut splits: Vec<bool> = Vec::new();
        task.boxes(chart, system, |region| -> Result<bool, Error> {
            if region.iter().any(came_later) {
                // The checker's trees have no such node, but they do have a root that is empty.
                if roots.contains(region) {
                    splits.push(false);
                }
                return Ok(false);
            }
            let declines: bool = std::mem::take(&mut declines_first);
            let evaluates: bool = !declines && guide.is_met(region);
            splits.push(evaluates);
            Ok(evaluates)
        })?;
        Ok(splits)
    }
}

/// Whether every node is at rest.
fn all_rest(chart: &Chart, tuple: &[StateId], now: u32) -> Result<bool, Error> {
    for (node, &own) in chart.nodes().zip(tuple) {
        if !split::rests(chart, node, own, now)?.value {
            return Ok(false);
        }
    }
    Ok(true)
}
