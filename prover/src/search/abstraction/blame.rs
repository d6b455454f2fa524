//! What made a path spurious.

use std::collections::BTreeSet;

use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::effects::Fault;
use murphy_checker::cells::moves::Origin;
use murphy_checker::semantics::cluster::InFlight;
use murphy_checker::semantics::mph::{Budget, Network};
use murphy_formats::argument::MessageId;
use murphy_formats::ids::PartId;

use super::path::{Hop, same_link};
use crate::search::abstraction::relaxation::Omission;

/// What the relaxation must have left out for `path` to be possible, the most telling first: the
/// cheapest to restore and, among equals, the nearest to the end. `settled` says whether the path
/// ends in a state that was taken for settled.
pub fn omissions(chart: &Chart, path: &[Hop], settled: bool) -> Vec<Omission> {
    let numbers = chart
        .start
        .flight
        .iter()
        .filter_map(|InFlight { message, .. }| chart.messages.find(message));
    let flight: Vec<u32> = numbers.map(|message| message.0).collect();
    let mut tally = Tally {
        chart,
        seen: flight.iter().copied().collect(),
        flight,
        used: chart.start.used.values(),
        found: Vec::new(),
    };
    for hop in path {
        tally.follow(hop);
    }
    let Tally { mut found, flight, .. } = tally;
    found.extend(
        flight
            .iter()
            .filter(|_| settled)
            .map(|&message| Omission::Unsettled(chart.messages[MessageId(message)].kind.0)),
    );
    found.reverse();
    found.sort_by_key(|omission| match omission {
        Omission::Unsent(_) => 0,
        Omission::Overspent(_) => 1,
        Omission::Reused(_) => 2,
        Omission::Overtaken(..) => 3,
        Omission::Unsettled(_) => 4,
        Omission::Crowded => 5,
    });
    found
}

/// The network and the budgets along a path, kept exactly as far as the path allows.
struct Tally<'a> {
    chart: &'a Chart<'a>,
    flight: Vec<u32>,
    seen: BTreeSet<u32>,
    used: [u32; 6],
    found: Vec<Omission>,
}

impl Tally<'_> {
    fn follow(&mut self, hop: &Hop) {
        match hop.origin {
            Origin::Step(label) => {
                let label = &self.chart.labels[label];
                label.takes.into_iter().for_each(|message| self.deliver(message.0));
                let crash = label.crashes.then_some(Budget::Crashes);
                label.charges.into_iter().chain(crash).for_each(|budget| self.charge(budget));
                if hop.next.is_some() {
                    self.flight.extend(label.sends.iter().map(|sent| sent.0));
                    self.seen.extend(label.sends.iter().map(|sent| sent.0));
                }
            }
            Origin::Fault(Fault::Drop(message)) => {
                self.charge(Budget::Drops);
                self.find(message.0, hop.next).map(|position| self.flight.remove(position));
            }
            Origin::Fault(Fault::Duplicate(message)) => {
                self.charge(Budget::Duplicates);
                self.find(message.0, hop.next)
                    .into_iter()
                    .for_each(|position| self.flight.insert(position, message.0));
            }
            Origin::Fault(_) => {}
        }
        if self.chart.model.bounds.messages.is_some_and(|cap| self.flight.len() > cap as usize) {
            self.found.push(Omission::Crowded);
        }
    }

    fn find(&mut self, message: u32, copy: Option<u32>) -> Option<usize> {
        let copies = (0..self.flight.len()).filter(|&position| self.flight[position] == message);
        let position = copies.take(copy.unwrap_or(0) as usize + 1).last();
        let kind = self.chart.messages[MessageId(message)].kind;
        let omission = if self.seen.contains(&message) {
            Omission::Reused(kind.0)
        } else {
            Omission::Unsent(kind.0)
        };
        self.found.extend(position.is_none().then_some(omission));
        position
    }

    fn deliver(&mut self, message: u32) {
        let (chart, position) = (self.chart, self.find(message, None));
        let Some(position) = position.filter(|_| chart.model.network != Network::Persistent) else {
            return;
        };
        let envelope = &chart.messages[MessageId(message)];
        let ahead = self.flight[..position]
            .iter()
            .any(|&other| same_link(&chart.messages[MessageId(other)], envelope));
        if ahead && chart.model.network == Network::Fifo {
            let role = |node: u32| chart.model.nodes[PartId(node)].role;
            self.found
                .push(Omission::Overtaken(role(envelope.sender.0).0, role(envelope.recipient.0).0));
        }
        self.flight.remove(position);
    }

    fn charge(&mut self, budget: Budget) {
        self.used[budget as usize] += 1;
        if self.chart.model.bounds.budgets[budget]
            .is_some_and(|bound| self.used[budget as usize] > bound)
        {
            self.found.push(Omission::Overspent(budget));
        }
    }
}
