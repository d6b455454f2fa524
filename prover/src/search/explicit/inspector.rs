//! Evaluating the properties in one state after another.
//!
//! Two states that agree on the clock, on being settled, and on every slot that any evaluation has
//! read, evaluate alike. So each such class is evaluated once, in its first state.

use std::cell::RefCell;
use std::collections::BTreeSet;

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, StateId};
use murphy_checker::cells::split;
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::{Instance, PropertyKind, Read, Truth};
use murphy_formats::ids::PartId;

use super::guide::Guide;
use super::rows::Rows;
use super::{Space, State};
use crate::search::problem::Problem;
use crate::walk::Goal;

/// Tells the states that are looked for from the others.
#[derive(Default)]
pub struct Inspector {
    /// Each slot that has been read, as a part and a position.
    read: BTreeSet<(u32, u32)>,
    /// By part and state, one more than the number of its values in those slots; 0 if unknown.
    views: Vec<Vec<u32>>,
    contents: Rows<u32>,
    /// The classes in which nothing is looked for.
    harmless: Rows<u32>,
    /// By tuple, whether it is harmless in an unsettled state at time 0.
    cleared: Vec<bool>,
    /// The tuple and then the clock of each harmless state that was evaluated.
    samples: Vec<Vec<u32>>,
    /// Whether an evaluation has failed, which is harmless only to a `reachable`.
    has_failed: bool,
}

impl Inspector {
    /// Whether `state` is what `problem` looks for. Once it has said so, it must not be asked again.
    #[inline]
    pub fn is_looked_for(
        &mut self,
        problem: &Problem,
        chart: &Chart,
        space: &mut Space,
        state: State,
    ) -> Result<bool, Error> {
        let (tuple, mut now, mut settled) = (state.tuple(), 0, problem.needs_quiet());
        if settled || chart.model.bounds.time > 0 {
            space.surroundings.enter(chart, state.surroundings())?;
            now = space.surroundings.prospects.now;
            settled &= space.surroundings.prospects.quiet;
        }
        for node in 0..if settled { chart.monitors().0 } else { 0 } {
            let own: u32 = space.tuples.rows[tuple][node as usize];
            settled = settled && split::rests(chart, PartId(node), StateId(own), now)?.value;
        }
        if !settled && now == 0 {
            self.cleared.resize(space.tuples.rows.count() as usize, false);
            if std::mem::replace(&mut self.cleared[tuple as usize], true) {
                return Ok(false);
            }
        }
        match problem.goal {
            None => Ok(false),
            Some(Goal::Settled) => Ok(settled),
            Some(_) => self.evaluate(problem, chart, &space.tuples.rows[tuple], now, settled),
        }
    }

    fn evaluate(
        &mut self,
        Problem { model, aim, .. }: &Problem,
        chart: &Chart,
        tuple: &[u32],
        now: u32,
        settled: bool,
    ) -> Result<bool, Error> {
        let slots = |part: u32| &chart.parts[PartId(part)].states[StateId(tuple[part as usize])];
        let mut class: Vec<u32> = Vec::with_capacity(tuple.len() + 2);
        class.extend([now, settled.into()]);
        self.views.resize(tuple.len(), Vec::new());
        for ((part, &own), views) in (0..).zip(tuple).zip(&mut self.views) {
            views.resize(views.len().max(own as usize + 1), 0);
            if views[own as usize] == 0 {
                let read = self.read.range((part, 0)..(part + 1, 0));
                let content: Vec<u32> = read.map(|at| slots(part)[at.1 as usize].0).collect();
                views[own as usize] = 1 + self.contents.number(&content);
            }
            class.push(views[own as usize]);
        }
        if self.harmless.count() > self.harmless.number(&class) {
            return Ok(false);
        }
        let (before, read) = (self.read.len(), RefCell::new(&mut self.read));
        let world = |wanted: Read| {
            let Read::Slot { part, slot } = wanted else { return Some(now.into()) };
            read.borrow_mut().insert((part.0, slot));
            Some(chart.values[slots(part.0)[slot as usize]].clone())
        };
        for &property in &aim.properties {
            if settled || model.properties[property].kind != PropertyKind::Settled {
                let truth: Truth = model.evaluate(&Instance::whole(property), &world)?;
                self.has_failed |= matches!(truth, Truth::Failed(_));
                if aim.is_met_by(&truth) {
                    return Ok(true);
                }
            }
        }
        self.samples.push([tuple, &[now]].concat());
        // Once another slot has been read, the classes are too coarse.
        if self.read.len() > before {
            (self.views, self.harmless) = Default::default();
        }
        Ok(false)
    }

    /// Split trees whose boxes hold none of the states that were found harmless.
    pub fn splits(
        &self,
        problem: &Problem,
        chart: &Chart,
        system: &System,
    ) -> Result<Vec<bool>, Error> {
        let mut guide =
            Guide::new(self.samples.iter().map(Vec::as_slice).collect(), chart.parts.len());
        // An instance may be true where an earlier one fails, so then the property is taken whole.
        let mut whole: bool = self.has_failed && !problem.aim.is_violation();
        let boxes = problem.boxes(chart, system, &mut |region| {
            Ok(!std::mem::take(&mut whole) && guide.is_met(region))
        });
        boxes.map(|boxes| boxes.splits)
    }
}
