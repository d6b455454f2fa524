//! A violation of a progress property in words, for the library's users and for reports.

use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Goal;
use murphy_formats::timeline::{self, Sequel};

use super::investigation::Decided;
use super::timeline::{Event, Timeline};
use crate::Error;
use crate::walk::show;

/// How a progress property is violated, after the [way in](super::ClaimResult::timeline).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stall {
    instance: String,
    ending: Ending,
    repeated: Vec<Event>,
}

/// What follows the way in to a [`Stall`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Some events [repeat](Stall::repeated) for ever. That is fair, and has no fault.
    Loop,
    /// Nothing more has to happen, so the cluster may stay as it is for ever.
    Stop,
    /// No timeline without a fault leads on to the goal of a `possible`.
    Trap,
    /// The evaluation of the trigger or of the goal has failed.
    Failure,
}

impl Stall {
    /// That of a claim, if it is violated in this way.
    pub(crate) fn of(model: &Model, decided: &Decided) -> Result<Option<Self>, Error> {
        let (Some(way_in), Some(instance)) = (&decided.timeline, decided.instance(model)) else {
            return Ok(None);
        };
        let Some(ending) = decided.ending() else { return Ok(None) };
        let whole = Timeline::of(model, &[way_in, decided.repeated()].concat())?;
        let repeated = whole.events()[whole.events().len() - decided.repeated().len()..].to_vec();
        Ok(Some(Self { instance, ending, repeated }))
    }

    /// The property with the arguments for which it is violated, such as `Served(Client[1])`.
    pub fn instance(&self) -> &str {
        &self.instance
    }

    /// What follows the way in.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The events of an [`Ending::Loop`], which lead back to the state at the end of the way in. Any
    /// other ending has none.
    pub fn repeated(&self) -> &[Event] {
        &self.repeated
    }
}

/// The violation of a progress property.
impl Decided {
    /// The instance that is violated, in words.
    pub(crate) fn instance(&self, model: &Model) -> Option<String> {
        let Goal::Progress(name) = &self.question.goal else { return None };
        let property = model.progress.iter().find(|property| property.name == *name)?;
        let arguments = property.instances.get(self.stall.as_ref()?.instance as usize)?;
        Some(show::call(model, name, arguments))
    }

    pub(crate) fn ending(&self) -> Option<Ending> {
        Some(match &self.stall.as_ref()?.sequel {
            Sequel::Failure => Ending::Failure,
            Sequel::Loop(events) if events.is_empty() => Ending::Stop,
            Sequel::Loop(_) => Ending::Loop,
            Sequel::Trap => Ending::Trap,
        })
    }

    /// The events of the loop, if there is one.
    pub(crate) fn repeated(&self) -> &[timeline::Event] {
        match &self.stall {
            Some(timeline::Stall { sequel: Sequel::Loop(events), .. }) => events,
            _ => &[],
        }
    }
}
