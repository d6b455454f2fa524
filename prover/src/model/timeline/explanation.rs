//! A timeline with its ending explained.

use murphy_checker::semantics::mph::Model;

use super::explain::{Evaluation, explain};
use super::replay::Replay;
use crate::Error;
use crate::strands::Schedule;
use crate::walk::sample::{schedule_of, space_of};

/// A timeline, and why its last state violates or reaches what it does.
pub struct Explanation<'m> {
    /// The events.
    pub replay: Replay<'m>,
    /// One for each property that is violated or reached.
    pub evaluations: Vec<Evaluation>,
}

impl<'m> Explanation<'m> {
    /// Explains the named properties at the end of a replay.
    pub fn new(replay: Replay<'m>, properties: &[String]) -> Result<Self, Error> {
        Ok(Self { evaluations: explain(&replay, properties)?, replay })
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
