//! The steps of one whole state, read from the chart.
//!
//! What a step does to the network state depends only on its label. So that is worked out once for
//! all the states that share a network state, if they come one after another.

use murphy_formats::Result;
use murphy_formats::ids::{Id, PartId};

use super::network::Route;
use super::{Cause, Mechanics, NetworkState};
use crate::base::id_vec::IdVec;
use crate::base::meter::Meter;
use crate::cells::chart::{LabelId, StateId, StimulusId, View};

/// Why the steps of a state are not all known.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A step with this label is enabled, and it or the monitors fail.
    Fails(LabelId),
    /// An entry is missing from the chart.
    Lacks {
        /// Its part.
        part: PartId,
        /// Its state.
        state: StateId,
        /// Its stimulus.
        stimulus: StimulusId,
    },
}

/// Where a label leads from some network state.
#[derive(Clone, Copy, Default)]
struct Known {
    /// The visit during which it was worked out. They count from 1.
    visit: u64,
    /// The number of the next network state, unless the cap disables the step.
    next: Option<u32>,
}

/// Finds the steps of states. Its caller gives the network states their numbers.
pub struct Stepper {
    /// The work that it has done.
    pub meter: Meter,
    network: Vec<u32>,
    visit: u64,
    /// The stimulus of each node's own moves, and then of each message that can be delivered.
    prompts: Vec<(PartId, StimulusId)>,
    nodes: usize,
    /// The events that run no code, with the network states that they lead to.
    others: Vec<(Cause, u32)>,
    known: IdVec<LabelId, Known>,
    scratch: Vec<u32>,
}

impl Stepper {
    /// One for a model with so many nodes, which has entered no network state.
    pub fn new(nodes: usize, meter: Meter) -> Self {
        Self {
            meter,
            network: Vec::new(),
            visit: 0,
            prompts: PartId::below(nodes).map(|node| (node, StimulusId::OWN_MOVES)).collect(),
            nodes,
            others: Vec::new(),
            known: IdVec::default(),
            scratch: Vec::new(),
        }
    }

    /// Turns to the states that have this network state.
    pub fn enter(
        &mut self,
        mechanics: &Mechanics,
        network: &NetworkState,
        number: &mut impl FnMut(Cause, &NetworkState) -> Result<u32>,
    ) -> Result {
        self.meter.spend(network.len())?;
        self.visit = self.visit.strict_add(1);
        network.clone_into(&mut self.network);
        self.prompts.truncate(self.nodes);
        let prompt = |route: Route| (route.recipient, route.stimulus);
        self.prompts.extend(mechanics.deliverable(network).map(prompt));
        self.others.clear();
        mechanics.each_other(network, &mut self.scratch, &mut |cause, next| {
            self.meter.spend(next.len())?;
            self.others.push((cause, number(cause, next)?));
            Ok(())
        })
    }

    /// Visits each step of the state with these `parts`, with its next network state and parts, until
    /// it meets an obstacle. It leaves `parts` as they were.
    #[inline]
    pub fn each(
        &mut self,
        mechanics: &Mechanics,
        chart: View,
        parts: &mut [u32],
        number: &mut impl FnMut(Cause, &NetworkState) -> Result<u32>,
        visit: &mut impl FnMut(Cause, u32, &[u32]) -> Result,
    ) -> Result<Option<Obstacle>> {
        let monitors = PartId::at(self.nodes);
        let watching = StateId(parts[monitors.index()]);
        for position in 0..self.prompts.len() {
            let (node, stimulus) = self.prompts[position];
            let state = StateId(parts[node.index()]);
            let Some(transitions) = chart.entry(node, state, stimulus) else {
                return Ok(Some(Obstacle::Lacks { part: node, state, stimulus }));
            };
            self.meter.spend(transitions.len().saturating_add(1))?;
            for transition in transitions {
                let label = &chart.labels[transition.label];
                if !mechanics.admits(&self.network, label) {
                    continue;
                }
                let (mut fails, mut watched) = (label.fails, watching);
                if let Some(stimulus) = label.emits.map(StimulusId::from) {
                    match chart.entry(monitors, watching, stimulus) {
                        None => {
                            return Ok(Some(Obstacle::Lacks {
                                part: monitors,
                                state: watching,
                                stimulus,
                            }));
                        }
                        // A monitor's `assume` is false.
                        Some([]) => continue,
                        // The monitors make no choices, so there is no other.
                        Some([reaction, ..]) => {
                            fails = fails || chart.labels[reaction.label].fails;
                            watched = reaction.next;
                        }
                    }
                }
                if fails {
                    return Ok(Some(Obstacle::Fails(transition.label)));
                }
                if let Some(network) = self.after(mechanics, chart, transition.label, number)? {
                    self.meter.count(parts.len() / 8);
                    (parts[node.index()], parts[monitors.index()]) = (transition.next.0, watched.0);
                    visit(Cause::Step(transition.label), network, parts)?;
                    (parts[node.index()], parts[monitors.index()]) = (state.0, watching.0);
                }
            }
        }
        for &(cause, network) in &self.others {
            self.meter.spend((parts.len() / 8).saturating_add(1))?;
            visit(cause, network, parts)?;
        }
        Ok(None)
    }

    /// The network state after an admitted step with the label `id`, if the cap allows the step.
    #[inline]
    fn after(
        &mut self,
        mechanics: &Mechanics,
        chart: View,
        id: LabelId,
        number: &mut impl FnMut(Cause, &NetworkState) -> Result<u32>,
    ) -> Result<Option<u32>> {
        let known = self.known.grow_to(id);
        if known.visit != self.visit {
            let (label, next) = (&chart.labels[id], &mut self.scratch);
            let longest = self.network.len().saturating_add(label.sends.len());
            self.meter.spend(longest.saturating_mul((label.sends.len() / 8).saturating_add(1)))?;
            next.clone_from(&self.network);
            let is_allowed = mechanics.take_step(next, label);
            let next = is_allowed.then(|| number(Cause::Step(id), next)).transpose()?;
            *known = Known { visit: self.visit, next };
        }
        Ok(known.next)
    }
}
