//! A violation of a progress property in words, for the library's users and for reports.

use murphy_checker::claims::scope::Topic;
use murphy_checker::semantics::mph::{Model, Progress};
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

impl Ending {
    pub(crate) fn of(sequel: &Sequel) -> Self {
        match sequel {
            Sequel::Failure => Self::Failure,
            Sequel::Loop(events) if events.is_empty() => Self::Stop,
            Sequel::Loop(_) => Self::Loop,
            Sequel::Trap => Self::Trap,
        }
    }

    /// Its name in reports, and the line that stands for it in a written timeline.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Loop => "loop",
            Self::Stop => "stop",
            Self::Trap => "trap",
            Self::Failure => "failure",
        }
    }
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

/// Claims about progress properties.
impl Decided {
    /// The progress property that the claim is about, if it is about one.
    pub(crate) fn property<'m>(&self, model: &'m Model) -> Option<&'m Progress> {
        let Goal::Progress(name) = &self.question.goal else { return None };
        model.progress.iter().find(|property| property.name == *name)
    }

    /// The instance that is violated, in words.
    pub(crate) fn instance(&self, model: &Model) -> Option<String> {
        self.instance_at(model, self.stall.as_ref()?.instance as usize)
    }

    /// The instances that hold only because their trigger is never true, in words.
    pub(crate) fn never_triggered(&self, model: &Model) -> Vec<String> {
        let listed = self.accepted.iter().take(1).flat_map(|it| it.facts.on(Topic::NeverTriggered));
        listed.filter_map(|position| self.instance_at(model, position.parse().ok()?)).collect()
    }

    fn instance_at(&self, model: &Model, position: usize) -> Option<String> {
        let property: &Progress = self.property(model)?;
        Some(show::call(model, &property.name, property.instances.get(position)?))
    }

    pub(crate) fn ending(&self) -> Option<Ending> {
        self.stall.as_ref().map(|stall| Ending::of(&stall.sequel))
    }

    /// The events of the loop, if there is one.
    pub(crate) fn repeated(&self) -> &[timeline::Event] {
        match &self.stall {
            Some(timeline::Stall { sequel: Sequel::Loop(events), .. }) => events,
            _ => &[],
        }
    }
}
