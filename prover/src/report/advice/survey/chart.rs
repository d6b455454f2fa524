//! Ruling sites out by the chart of an accepted argument.
//!
//! Every step that a timeline within the bounds takes is in that chart, or the argument would have
//! met an uncharted box. So a site that no entry runs can never run.

use std::collections::BTreeSet;

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, Permutation, StateId, StimulusId};
use murphy_checker::semantics::mph::{Model, RoleId, Value};
use murphy_formats::argument::{Argument, EntryBlock, Rule};
use murphy_formats::ids::PartId;

use super::{Survey, watchers};
use crate::model::sites::{Entry, SiteId};
use crate::walk;

/// A chart's entry takes at least this much work.
const ENTRY_WORK: u64 = 15;

impl<'a> Survey<'a> {
    /// The undecided sites that no entry of the argument's chart runs. There are none if the chart is
    /// too large to run again.
    pub(super) fn absent_from_chart(
        &mut self,
        argument: &Argument,
    ) -> Result<BTreeSet<SiteId>, Error> {
        let size = |block: &EntryBlock| block.states.len() as u64 * block.stimuli.len() as u64;
        let entries: u64 = argument.chart.iter().map(size).sum();
        if !self.ration.covers(entries.saturating_mul(ENTRY_WORK)) {
            return Ok(BTreeSet::new());
        }
        let chart: Chart = self.run_chart(argument)?;
        let mut absent: BTreeSet<SiteId> = self.undecided();
        strike_handlers(&chart, &mut absent);
        for node in self.model.nodes.ids() {
            self.strike_own_moves(&chart, node, &mut absent)?;
        }
        Ok(absent)
    }

    /// Runs it one state at a time, so that it can stop when the work runs out.
    fn run_chart(&mut self, argument: &Argument) -> Result<Chart<'a>, Error> {
        let mut chart = Chart::new(self.model, self.starts, &self.model.limits);
        if let Rule::Cover { generators } = &argument.head.rule {
            let permutations = generators.iter().map(|images| Permutation::new(self.model, images));
            chart.number_images(&permutations.collect::<Result<Vec<Permutation>, Error>>()?)?;
        }
        for block in &argument.chart {
            for state in block.states.clone() {
                self.ration.charge(2 * ENTRY_WORK * block.stimuli.len() as u64)?;
                chart.run(&EntryBlock { states: state..state + 1, ..block.clone() })?;
            }
        }
        Ok(chart)
    }

    /// Removes from `absent` what a node can run by itself in some state of the chart. A label does
    /// not say which timer or action made it, so these steps are taken again.
    fn strike_own_moves(
        &mut self,
        chart: &Chart,
        node: PartId,
        absent: &mut BTreeSet<SiteId>,
    ) -> Result<(), Error> {
        let role: RoleId = self.model.nodes[node].role;
        let is_own = |site: &SiteId| site.role == role && !matches!(site.entry, Entry::Handler(_));
        for state in (0..chart.state_count(node)).map(StateId) {
            let is_charted: bool = chart.entry(node, state, StimulusId::OWN_MOVES).is_some();
            if is_charted && absent.iter().any(is_own) {
                let slots = chart.slots(node, state);
                for now in 0..=self.model.bounds.time {
                    self.strike_enabled(node, &slots, now, absent)?;
                }
            }
        }
        Ok(())
    }

    /// Removes from `absent` what a node with these slots can run by itself at the time `now`.
    fn strike_enabled(
        &mut self,
        node: PartId,
        slots: &[Value],
        now: u32,
        absent: &mut BTreeSet<SiteId>,
    ) -> Result<(), Error> {
        let model: &Model = self.model;
        let may_crash: bool = true;
        self.ration.charge(2 * ENTRY_WORK)?;
        for trigger in model.own_triggers(node, slots, now)?.value {
            let Some(site) = SiteId::run_by(model, node, slots, &trigger) else { continue };
            if !walk::is_due(&trigger, now) || !absent.contains(&site) {
                continue;
            }
            model.each_step(node, slots, &trigger, now, may_crash, &mut |_, step| {
                if !step.end.is_disabled() {
                    absent.remove(&site);
                }
                self.ration.charge(ENTRY_WORK)
            })?;
        }
        Ok(())
    }
}

/// Removes from `absent` the handler of each message that a node's step takes or emits.
fn strike_handlers(chart: &Chart, absent: &mut BTreeSet<SiteId>) {
    let model: &Model = chart.model;
    for label in chart.labels.items().iter().filter(|label| label.part < chart.monitors()) {
        if let Some(message) = label.takes {
            let entry = Entry::Handler(chart.messages[message].kind);
            absent.remove(&SiteId { role: model.nodes[label.part].role, entry });
        }
        if let Some(emission) = label.emits {
            for site in watchers(model, &chart.emissions[emission].list) {
                absent.remove(&site);
            }
        }
    }
}
