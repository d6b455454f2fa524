//! What made a path spurious, and the refinement that rules it out.

use std::collections::BTreeSet;

use murphy_checker::cells::chart::{Chart, Label};
use murphy_checker::cells::effects::Fault;
use murphy_checker::cells::moves::Origin;
use murphy_checker::semantics::mph::{Budget, Network, PerBudget};
use murphy_formats::argument::MessageId;

use super::path::{Hop, Path, same_link};
use super::relaxation::{Link, Omission, Relaxation};
use crate::search::portfolio::handle::Halt;
use crate::search::task::LoadedTask;

/// Restores in `relaxation` the cheapest of what made `path` spurious or, failing that, everything.
pub fn refine(
    task: &LoadedTask,
    chart: &Chart,
    path: &Path,
    relaxation: &mut Relaxation,
) -> Result<(), Halt> {
    for omission in omissions(chart, path, task.needs_quiet()) {
        if relaxation.restore(task.model, omission) {
            return Ok(());
        }
    }
    let exact = Relaxation::exact(task.model);
    if *relaxation == exact {
        let reason = "the engine found no timeline within the bounds, and no proof";
        return Err(Halt::GaveUp(reason.into()));
    }
    *relaxation = exact;
    Ok(())
}

/// What the relaxation must have left out for `path` to be possible, the most telling first: the
/// cheapest to restore and, among equals, the nearest to the end. `ends_settled` says whether the
/// path ends in a state that was taken for settled.
fn omissions(chart: &Chart, path: &Path, ends_settled: bool) -> Vec<Omission> {
    let mut tally = Tally {
        chart,
        flight: chart.starts[path.start].flight.clone(),
        ever_sent: chart.starts[path.start].flight.iter().copied().collect(),
        used: chart.start.used,
        found: Vec::new(),
    };
    for hop in &path.hops {
        tally.follow(hop);
    }
    let Tally { mut found, flight, .. } = tally;
    if ends_settled {
        found.extend(
            flight.iter().map(|&message| Omission::Unsettled(chart.messages[message].kind)),
        );
    }
    found.reverse();
    found.sort_by_key(|omission| omission.expense());
    found
}

/// The network and the budgets along a path, kept exactly as far as the path allows.
struct Tally<'a> {
    chart: &'a Chart<'a>,
    flight: Vec<MessageId>,
    ever_sent: BTreeSet<MessageId>,
    used: PerBudget<u32>,
    found: Vec<Omission>,
}

impl Tally<'_> {
    fn follow(&mut self, hop: &Hop) {
        match hop.origin {
            Origin::Step(label) => self.step(&self.chart.labels[label], hop.next.is_none()),
            Origin::Fault(Fault::Drop(message)) => {
                self.charge(Budget::Drops);
                if let Some(position) = self.require_in_flight(message, hop.copy) {
                    self.flight.remove(position);
                }
            }
            Origin::Fault(Fault::Duplicate(message)) => {
                self.charge(Budget::Duplicates);
                if let Some(position) = self.require_in_flight(message, hop.copy) {
                    self.flight.insert(position, message);
                }
            }
            Origin::Fault(Fault::Advance(_) | Fault::Heal) => {}
        }
        if self.chart.model.bounds.messages.is_some_and(|cap| self.flight.len() > cap as usize) {
            self.found.push(Omission::Crowded);
        }
    }

    fn step(&mut self, label: &Label, fails: bool) {
        if let Some(message) = label.takes {
            self.deliver(message);
        }
        if let Some(budget) = label.charges {
            self.charge(budget);
        }
        if label.crashes {
            self.charge(Budget::Crashes);
        }
        if !fails {
            self.flight.extend(&label.sends);
            self.ever_sent.extend(&label.sends);
        }
    }

    fn deliver(&mut self, message: MessageId) {
        let chart: &Chart = self.chart;
        let Some(position) = self.require_in_flight(message, 0) else { return };
        if chart.model.network == Network::Persistent {
            return;
        }
        let delivered = &chart.messages[message];
        let shares_queue = |&other: &MessageId| same_link(&chart.messages[other], delivered);
        if chart.model.network == Network::Fifo && self.flight[..position].iter().any(shares_queue)
        {
            let link = Link::between(chart.model, delivered.sender, delivered.recipient);
            self.found.push(Omission::Overtaken(link));
        }
        self.flight.remove(position);
    }

    /// The position of this copy of a message, or of the last if there are fewer. If there is none,
    /// that is an omission.
    fn require_in_flight(&mut self, message: MessageId, copy: usize) -> Option<usize> {
        let copies = (0..self.flight.len()).filter(|&position| self.flight[position] == message);
        let position: Option<usize> = copies.take(copy + 1).last();
        if position.is_none() {
            let kind = self.chart.messages[message].kind;
            let was_sent: bool = self.ever_sent.contains(&message);
            self.found.push(if was_sent { Omission::Reused(kind) } else { Omission::Unsent(kind) });
        }
        position
    }

    fn charge(&mut self, budget: Budget) {
        self.used[budget] += 1;
        if self.chart.model.bounds.budgets[budget].is_some_and(|bound| self.used[budget] > bound) {
            self.found.push(Omission::Overspent(budget));
        }
    }
}
