//! A timeline with its ending explained.

use murphy_checker::semantics::mph::Model;

use super::account::{Account, Instance};
use super::explain::{Evaluation, explain};
use super::replay::Replay;
use crate::Error;
use crate::model::Ending;
use crate::strands::Schedule;
use crate::walk::sample::{schedule_of, space_of};

/// A timeline, and why its last state violates or reaches what it does.
pub struct Explanation<'m> {
    /// The events.
    pub replay: Replay<'m>,
    /// One for each property that is violated or reached.
    pub evaluations: Vec<Evaluation>,
    /// How the events violate a progress property, if they do.
    pub account: Option<Account<'m>>,
}

impl<'m> Explanation<'m> {
    /// Explains the named properties at the end of a replay.
    pub fn new(replay: Replay<'m>, properties: &[String]) -> Result<Self, Error> {
        Ok(Self { evaluations: explain(&replay, properties)?, replay, account: None })
    }

    /// Explains how an instance is violated by a replay's first `way_in` events and their `ending`.
    pub fn of_stall(
        replay: Replay<'m>,
        instance: Instance<'m>,
        ending: Ending,
        way_in: usize,
    ) -> Result<Self, Error> {
        let (account, evaluation) = Account::new(&replay, instance, ending, way_in)?;
        Ok(Self { replay, evaluations: vec![evaluation], account: Some(account) })
    }

    /// For strands, the first whole schedule that begins with the timeline.
    pub fn schedule(&self) -> Option<Schedule> {
        let model: &Model = self.replay.model;
        if !model.strands {
            return None;
        }
        schedule_of(&space_of(model).ok()?, &self.replay.timeline())
    }
}
