//! Certificates for the violations of progress that a person wrote.

use murphy_checker::rules::progress::walk::{Standing, Walk};
use murphy_checker::semantics::mph::{Progress, ProgressKind};
use murphy_formats::manifest::{Goal, ModelQuestion};
use murphy_formats::timeline::{Event, Sequel, Stall};

use super::investigation::Decided;
use super::progress::stall_draft;
use super::session::Session;
use crate::Error;
use crate::base::progress::Silent;
use crate::certify::Verifier;
use crate::search::progress::{self, Finding, Violation};

/// Each of these gives the claim if the timeline violates some instance of the property in its way.
impl Session {
    /// The property's evaluation fails in a state of `events`.
    pub fn confirm_failure(
        &self,
        property: &Progress,
        events: &[Event],
        verifier: &Verifier,
    ) -> Result<Option<Decided>, Error> {
        let walk = Walk::of(&self.model, property, events)?;
        let instance = walk.standings.iter().position(|standing| standing.has_failed);
        let violation = instance.map(|it| violation(events, it, Sequel::Failure));
        violation.map(|it| self.confirm_violation(property, it, verifier)).transpose()
    }

    /// The goal is owed for ever if `repeated`, which must be a fair loop, follows `way_in`.
    pub fn confirm_loop(
        &self,
        property: &Progress,
        way_in: &[Event],
        repeated: &[Event],
        verifier: &Verifier,
    ) -> Result<Option<Decided>, Error> {
        let mut walk = Walk::of(&self.model, property, way_in)?;
        let mut states: Vec<Vec<Standing>> = vec![walk.standings.clone()];
        for event in repeated {
            walk.take(event)?;
            states.push(walk.standings.clone());
        }
        let is_violated = |&instance: &usize| {
            let mut lacks_goal = states.iter().map(|standings| standings[instance].lacks_goal);
            if property.kind == ProgressKind::Stabilizes {
                lacks_goal.any(|lacks| lacks)
            } else {
                lacks_goal.all(|lacks| lacks) && walk.standings[instance].is_owed
            }
        };
        let instance = (0..property.instances.len()).find(is_violated);
        let violation = instance.map(|it| violation(way_in, it, Sequel::Loop(repeated.to_vec())));
        violation.map(|it| self.confirm_violation(property, it, verifier)).transpose()
    }

    /// The goal of a `possible` is owed after `events`, and out of reach. Showing that takes a search.
    pub fn confirm_trap(
        &self,
        property: &Progress,
        events: &[Event],
        verifier: &Verifier,
    ) -> Result<Option<Decided>, Error> {
        let mut found =
            progress::search(&self.model, &[property], events, &self.settings, &Silent)?;
        match found.remove(0) {
            // The search gives the shortest way in, so any that it adds leads to another trap.
            Finding::Violation(trap) if trap.way_in.is_empty() => {
                let violation = Violation { way_in: events.to_vec(), ..trap };
                self.confirm_violation(property, violation, verifier).map(Some)
            }
            Finding::Open { reason, .. } => Err(Error::Stopped(reason)),
            _ => Ok(None),
        }
    }

    fn confirm_violation(
        &self,
        property: &Progress,
        violation: Violation,
        verifier: &Verifier,
    ) -> Result<Decided, Error> {
        let goal = Goal::Progress(property.name.clone());
        let question =
            ModelQuestion { subject: self.model.subject.clone(), after: Vec::new(), goal };
        let accepted = vec![verifier.certify_one(&stall_draft(&question, &violation))?];
        let (timeline, stall) = (Some(violation.way_in), Some(violation.stall));
        Ok(Decided { timeline, stall, accepted, ..Decided::open(question) })
    }
}

fn violation(way_in: &[Event], instance: usize, sequel: Sequel) -> Violation {
    let stall = Stall { instance: instance as u32, sequel };
    Violation { way_in: way_in.to_vec(), stall, trap: None }
}
