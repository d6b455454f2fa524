//! Evaluating the properties in one listed state after another.
//!
//! Two states that agree on the clock, on being settled, and on every slot that any evaluation has
//! read, evaluate alike. So each such class is evaluated once.

use std::cell::RefCell;

use super::successors::Prospects;
use super::*;

/// Tells the states that are looked for from the others.
#[derive(Default)]
pub struct Inspector {
    /// Each slot that has been read, as a part and a position.
    read: RefCell<BTreeSet<(u32, u32)>>,
    /// By part and state, the number of its values in those slots.
    classes: Map<(u32, u32), u32>,
    views: Numbering<Vec<u32>>,
    /// The classes, with the clock and being settled, in which nothing is looked for.
    harmless: Set<Vec<u32>>,
    key: Vec<u32>,
}

/// Whether every node is at rest in `state` and, as far as the system shows, nothing is in flight.
pub fn may_be_settled(chart: &Chart, state: &[u32], prospects: &Prospects) -> Result<bool> {
    (0..chart.monitors()).try_fold(prospects.quiet, |rests, node| {
        Ok(rests && split::rests(chart, node, state[node as usize], prospects.now)?.0)
    })
}

impl Inspector {
    /// Whether `state` violates a property of `aim`, or satisfies its `reachable`.
    pub fn is_looked_for(
        &mut self,
        chart: &Chart,
        aim: &Aim,
        state: &[u32],
        prospects: &Prospects,
    ) -> Result<bool> {
        let is_settled = |&at: &usize| chart.model.properties[at].kind == PropertyKind::Settled;
        let settles: bool = aim.properties.iter().any(is_settled);
        let settled: bool = settles && may_be_settled(chart, state, prospects)?;
        let slots = |part: u32| &chart.parts[part as usize].states[state[part as usize]];
        self.key.clear();
        self.key.extend([prospects.now, settled.into()]);
        let read: &BTreeSet<(u32, u32)> = self.read.get_mut();
        for part in 0..=chart.monitors() {
            let view = || read.range((part, 0)..(part + 1, 0)).map(|at| slots(part)[at.1 as usize]);
            let class = self.classes.entry((part, state[part as usize]));
            self.key.push(*class.or_insert_with(|| self.views.number(view().collect())));
        }
        let before: usize = read.len();
        if self.harmless.contains(&self.key) {
            return Ok(false);
        }
        let world = |wanted: Read| {
            let Read::Slot { part, slot } = wanted else { return Some(prospects.now.into()) };
            self.read.borrow_mut().insert((part, slot));
            Some(chart.values[slots(part)[slot as usize]].clone())
        };
        let mut met: bool = false;
        for &property in aim.properties.iter().filter(|property| settled || !is_settled(property)) {
            met |= aim.is_met_by(&chart.model.evaluate(&Instance::whole(property), &world)?);
            spend(chart.model, 1)?;
        }
        self.harmless.extend((!met).then(|| self.key.clone()));
        // Once another slot has been read, the classes are too coarse.
        if self.read.get_mut().len() > before {
            *self = Self { read: std::mem::take(&mut self.read), ..Self::default() };
        }
        spend(chart.model, before).map(|()| met)
    }
}
