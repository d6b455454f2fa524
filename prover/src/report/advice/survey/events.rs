//! Trying the events of one state, and noting what runs and what is cut off.

use murphy_checker::Error;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Budget, End, Model, Step};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::{EVENT_WORK, Survey, watchers};
use crate::model::sites::SiteId;
use crate::walk::{self, Kinds, Offer, Offers};

/// The work of listing one event.
const OUTLINE_WORK: u64 = 4;
/// The work of asking one node what it may do.
const NODE_WORK: u64 = 15;
/// The work of copying one message in flight.
const MESSAGE_WORK: u64 = 2;

impl Survey<'_> {
    /// The events that may be enabled, without their choices. A new partition enables nothing, so
    /// there is none, and the clock moves by one tick.
    pub(super) fn outlines(&mut self, cluster: &Cluster) -> Result<Vec<Event>, Error> {
        let model: &Model = self.model;
        let kinds = Kinds::NO_PARTITIONS;
        let mut events: Vec<Event> = Vec::new();
        let mut add = |offer: Offer| offer.each_event(model, kinds, |event| events.push(event));
        Offers::default().each(model, cluster, kinds, |offer| match offer {
            // Each message's faults stand right after its delivery.
            Offer::Delivery { in_flight, .. } => {
                add(offer)?;
                add(Offer::MessageFault { flight: std::slice::from_ref(in_flight) })
            }
            Offer::MessageFault { .. } | Offer::Partition => Ok(()),
            Offer::Advance { .. } => add(Offer::Advance { most: 1 }),
            Offer::Own { .. } | Offer::Heal => add(offer),
        })?;
        events.retain(|event| walk::is_affordable(model, cluster, event));
        let work: u64 = OUTLINE_WORK * events.len() as u64 + NODE_WORK * model.nodes.len() as u64;
        self.ration.charge(work)?;
        Ok(events)
    }

    /// The states that an event leads to with each of its choices. Notes all that it meets.
    pub(super) fn successors(
        &mut self,
        cluster: &Cluster,
        event: &Event,
    ) -> Result<Vec<Cluster>, Error> {
        let model: &Model = self.model;
        self.ration.charge(EVENT_WORK + MESSAGE_WORK * cluster.flight.len() as u64)?;
        let Ok((node, trigger)) = cluster.trigger(model, event)? else {
            return Ok(Vec::from_iter(self.successor_without_step(cluster, event)?));
        };
        let slots = &cluster.parts[node];
        let may_crash: bool = cluster.has_left(model, Budget::Crashes);
        let mut found: Vec<Cluster> = Vec::new();
        model.each_step(node, slots, &trigger, cluster.now, may_crash, &mut |choices, step| {
            self.ration.charge(EVENT_WORK)?;
            let mut next: Cluster = cluster.clone();
            if let Applied::Disabled(_) = next.apply(model, &walk::with_choices(event, choices))? {
                return self.note_cut(cluster, node, step);
            }
            self.ran.extend(SiteId::run_by(model, node, slots, &trigger));
            self.ran.extend(watchers(model, &step.emits));
            found.push(next);
            Ok(())
        })?;
        Ok(found)
    }

    /// The state after an event in which no node takes a step, if it is enabled.
    fn successor_without_step(
        &mut self,
        cluster: &Cluster,
        event: &Event,
    ) -> Result<Option<Cluster>, Error> {
        let mut next: Cluster = cluster.clone();
        if next.apply(self.model, event)? == Applied::Done {
            return Ok(Some(next));
        }
        // Only the cap can keep a duplicate that is within its budget from happening.
        if matches!(event, Event::Duplicate { .. }) {
            self.is_capped = true;
        }
        Ok(None)
    }

    /// Notes why a step that was on offer is not enabled: its own code, a monitor's, or else the cap.
    fn note_cut(&mut self, cluster: &Cluster, node: PartId, step: Step) -> Result<(), Error> {
        let mut end: End = step.end;
        if !end.is_disabled() {
            let monitors = &cluster.parts[self.model.monitor_part()];
            end = self.model.monitor(monitors, node, &step.emits, cluster.now)?.end;
        }
        match end {
            End::Disabled { at } => self.false_assumes.extend(at),
            End::Done | End::Crashed { .. } | End::Failed(_) => self.is_capped = true,
        }
        Ok(())
    }
}
