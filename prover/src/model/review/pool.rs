//! Showing that a [sketch](super::sketch) never comes to rest, without listing what follows it.
//!
//! Every message that is ever sent goes into one *pool*, from which it may be delivered at any time
//! and any number of times. Then each node can be followed by itself, so that the work is a sum over
//! the nodes and not a product. This covers all that the sketch can do, and more.

use std::collections::{BTreeSet, VecDeque};

use murphy_checker::Error;
use murphy_formats::ids::PartId;

use super::sketch::{Sketch, Sketcher};
use super::table::{Ending, LocalId, MessageId, StepId, Table};

/// Whether about `work` shows that some node is always busy, or some message always in flight.
pub fn never_rests(sketcher: &mut Sketcher, sketch: &Sketch, work: u64) -> Result<bool, Error> {
    let end: u64 = sketcher.table.ration.spent() + work;
    let mut pool = Pool::default();
    for &local in &sketch.nodes {
        pool.add_local(sketcher.table, local);
    }
    for &message in &sketch.flight {
        pool.add_message(sketcher.table, message);
    }
    while let Some((local, message)) = pool.untried.pop_front() {
        if sketcher.table.ration.spent() > end {
            return Ok(false);
        }
        let Some(steps) = sketcher.steps_of(local, message)? else { return Ok(false) };
        if message.is_none() && !sketcher.any_is_pending(&steps) {
            pool.can_rest.insert(sketcher.table.locals[local].part);
        }
        for step in steps {
            pool.add_step(sketcher.table, step);
        }
    }
    if pool.can_rest.len() < sketch.nodes.len() {
        return Ok(true);
    }
    let endless: BTreeSet<MessageId> = pool.endless_messages(sketcher.table)?;
    Ok(sketch.flight.iter().any(|message| endless.contains(message)))
}

#[derive(Default)]
struct Pool {
    locals: BTreeSet<LocalId>,
    messages: BTreeSet<MessageId>,
    /// The states whose steps on a message, or by themselves, are still to be added.
    untried: VecDeque<(LocalId, Option<MessageId>)>,
    /// The nodes that have a state in which they are at rest.
    can_rest: BTreeSet<PartId>,
    /// The steps that are enabled.
    steps: Vec<StepId>,
}

impl Pool {
    fn add_local(&mut self, table: &mut Table, local: LocalId) {
        if !self.locals.insert(local) {
            return;
        }
        table.ration.add(self.messages.len() as u64);
        self.untried.push_back((local, None));
        for &message in &self.messages {
            if table.messages[message].recipient == table.locals[local].part {
                self.untried.push_back((local, Some(message)));
            }
        }
    }

    fn add_message(&mut self, table: &mut Table, message: MessageId) {
        if !self.messages.insert(message) {
            return;
        }
        table.ration.add(self.locals.len() as u64);
        for &local in &self.locals {
            if table.messages[message].recipient == table.locals[local].part {
                self.untried.push_back((local, Some(message)));
            }
        }
    }

    fn add_step(&mut self, table: &mut Table, step: StepId) {
        let Ending::In(next) = table.steps[step].ending else { return };
        self.steps.push(step);
        self.add_local(table, next);
        for message in table.steps[step].sends.clone() {
            self.add_message(table, message);
        }
    }

    /// The greatest set of messages such that delivering one of them always sends one of them.
    fn endless_messages(&self, table: &mut Table) -> Result<BTreeSet<MessageId>, Error> {
        let mut endless: BTreeSet<MessageId> = self.messages.clone();
        loop {
            table.ration.charge(2 * self.steps.len() as u64)?;
            let before: usize = endless.len();
            for step in self.steps.iter().map(|&id| &table.steps[id]) {
                if let Some(taken) = step.takes()
                    && !step.sends.iter().any(|sent| endless.contains(sent))
                {
                    endless.remove(&taken);
                }
            }
            if endless.len() == before {
                return Ok(endless);
            }
        }
    }
}
