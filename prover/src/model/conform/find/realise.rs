//! From the search's path to a timeline, which has each duplicate before the message's first delivery.

use std::collections::VecDeque;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Budget, Model, Network};
use murphy_formats::timeline::{Event, split_start};

use super::network::{Link, Serial};
use super::{Finder, Hop, Origin, State, StateId};
use crate::Error;
use crate::model::conform::walker::illegal;

/// Every event of a replay passes all that is in flight. So while the bounds allow more drops, no
/// more than this many messages stay that will never be delivered.
const MOST_LINGERING: usize = 32;

struct Realiser<'a> {
    model: &'a Model,
    cluster: Cluster,
    events: Vec<Event>,
    /// The id of each message that has been sent, while it is in flight.
    ids: IdVec<Serial, Option<u64>>,
    /// How many deliveries of each are still to come.
    deliveries: IdVec<Serial, u32>,
    /// The messages that were sent and will never be delivered, oldest first.
    lingering: VecDeque<Serial>,
}

impl Finder<'_> {
    pub(super) fn timeline_to(&self, mut end: StateId) -> Result<Vec<Event>, Error> {
        let model: &Model = self.model;
        let State { used, events, .. } = &self.states[end];
        let drops =
            model.bounds.budgets[Budget::Drops].map(|most| (most - used[Budget::Drops]).into());
        let events = model.bounds.events.map(|most| most - events);
        let mut spare_drops: u64 = drops.into_iter().chain(events).min().unwrap_or(u64::MAX);
        let mut hops: Vec<&Hop> = Vec::new();
        let root: &[Event] = loop {
            match &self.origins[end] {
                Origin::Root(timeline) => break timeline,
                Origin::After(before, hop) => {
                    hops.push(hop);
                    end = *before;
                }
            }
        };
        let mut realiser = Realiser::after(model, root)?;
        for link in hops.iter().filter_map(|hop| hop.delivered) {
            *realiser.deliveries.grow_to(link.serial) += 1;
        }
        for hop in hops.into_iter().rev() {
            while spare_drops > 0 && realiser.lingering.len() > MOST_LINGERING {
                spare_drops -= 1;
                let oldest: Option<Serial> = realiser.lingering.pop_front();
                oldest.map_or(Ok(()), |serial| realiser.drop(serial))?;
            }
            hop.dropped.iter().try_for_each(|&serial| realiser.drop(serial))?;
            let Some(mut event) = hop.event.clone() else { continue };
            if let (Event::Deliver { message, .. }, Some(link)) = (&mut event, hop.delivered) {
                *message = self.id_to_deliver(&mut realiser, link)?;
            }
            realiser.step(event)?;
        }
        Ok(realiser.events)
    }

    fn id_to_deliver(&self, realiser: &mut Realiser, link: Link) -> Result<u64, Error> {
        if self.model.network == Network::Persistent {
            let message = &self.network.messages[link.message];
            let found = realiser.cluster.flight.iter().rfind(|it| it.message == *message);
            return found.map(|in_flight| in_flight.id).ok_or_else(illegal);
        }
        let id: u64 = realiser.ids[link.serial].take().ok_or_else(illegal)?;
        realiser.deliveries[link.serial] -= 1;
        if realiser.deliveries[link.serial] > 0 {
            realiser.ids[link.serial] = Some(realiser.cluster.next_id);
            realiser.apply(Event::Duplicate { message: id })?;
        }
        Ok(id)
    }
}

impl<'a> Realiser<'a> {
    fn after(model: &'a Model, root: &[Event]) -> Result<Self, Error> {
        let (choices, events) = split_start(root);
        let mut cluster: Cluster = Cluster::chosen(model, choices)?.map_err(|_| illegal())?;
        for event in events {
            cluster.apply(model, event)?;
        }
        Ok(Self {
            model,
            ids: cluster.flight.iter().map(|in_flight| Some(in_flight.id)).collect(),
            cluster,
            events: root.to_vec(),
            deliveries: IdVec::default(),
            lingering: VecDeque::new(),
        })
    }

    /// Drops a message, unless it is gone already.
    fn drop(&mut self, serial: Serial) -> Result<(), Error> {
        self.ids[serial].take().map_or(Ok(()), |message| self.apply(Event::Drop { message }))
    }

    /// Applies an event that may send.
    fn step(&mut self, event: Event) -> Result<(), Error> {
        let first: u64 = self.cluster.next_id;
        self.apply(event)?;
        for id in first..self.cluster.next_id {
            let serial: Serial = self.ids.add(Some(id));
            if self.deliveries.get(serial).is_none_or(|&count| count == 0) {
                self.lingering.push_back(serial);
            }
        }
        Ok(())
    }

    fn apply(&mut self, event: Event) -> Result<(), Error> {
        if let Applied::Disabled(_) = self.cluster.apply(self.model, &event)? {
            return Err(illegal());
        }
        self.events.push(event);
        Ok(())
    }
}
