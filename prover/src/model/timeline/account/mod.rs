//! An account of how a timeline violates a progress property.
//!
//! | Module | Holds |
//! |---|---|
//! | `debt` | What is owed and since when, with the values of the trigger and the goal |
//! | `prospects` | What may happen in one state without a fault, and what holds the rest back |
//! | `duties` | What becomes of each of those throughout a loop or a trap |
//! | `outlook` | A small search for the goal from where the way in ends |

mod debt;
mod duties;
mod outlook;
mod prospects;

use murphy_checker::semantics::mph::{Model, Progress, ProgressKind};
use murphy_formats::mph::{self, File};

pub use debt::Debt;
pub use duties::{Duty, Fate, Survey};
pub use outlook::Outlook;
pub use prospects::Hindrance;

use super::explain::Evaluation;
use super::replay::Replay;
use crate::Error;
use crate::model::Ending;
use crate::walk::show;

/// One list of arguments of a progress property.
#[derive(Clone, Copy)]
pub struct Instance<'m> {
    /// The property.
    pub property: &'m Progress,
    /// The position of the arguments among its instances.
    pub position: usize,
}

/// Why a replay violates an instance. The checker has verified that it does, but none of the rest.
pub struct Account<'m> {
    /// The property.
    pub property: &'m Progress,
    /// The instance, in words.
    pub instance: String,
    /// What follows the way in.
    pub ending: Ending,
    /// The number of events in the way in. The replay's other events repeat.
    pub way_in: usize,
    /// What is owed.
    pub debt: Debt,
    /// What may happen after the way in. It is empty for a failure, and if a limit cut it short.
    pub survey: Survey,
    /// Whether the goal can still be reached from there.
    pub outlook: Outlook,
    /// If it cannot, what holds an event back in every state that follows and has that pending.
    pub barriers: Vec<Hindrance>,
}

impl<'m> Account<'m> {
    /// The account, and the evaluation of the goal or of whatever fails.
    pub(super) fn new(
        replay: &Replay<'m>,
        instance: Instance<'m>,
        ending: Ending,
        way_in: usize,
    ) -> Result<(Self, Evaluation), Error> {
        let (model, property): (&Model, &Progress) = (replay.model, instance.property);
        let file: File = parse(model)?;
        let (debt, evaluation) = Debt::of(replay, &file, instance, ending, way_in)?;

        let (outlook, ahead) = match ending {
            Ending::Failure => (Outlook::Unknown, Survey::default()),
            Ending::Loop | Ending::Stop | Ending::Trap => {
                outlook::search(model, &file, replay.end(), instance)
            }
        };
        let blocked = ahead.duties.iter().filter(|duty| matches!(duty.fate, Fate::Blocked(_)));
        let barriers = blocked.flat_map(|duty| duty.fate.hindrances()).copied();
        let barriers: Vec<Hindrance> =
            barriers.filter(|_| outlook == Outlook::OutOfReach).collect();
        let survey: Survey = match ending {
            // A limit here must not cost the report its counterexample.
            Ending::Loop | Ending::Stop => {
                Survey::of_loop(replay, way_in, property.timely).unwrap_or_default()
            }
            Ending::Trap | Ending::Failure => ahead,
        };
        let outlook: Outlook = match outlook {
            // To reach this kind of goal once is not enough.
            Outlook::InReach(_) if property.kind == ProgressKind::Stabilizes => Outlook::Unknown,
            other => other,
        };
        let instance = show::call(model, &property.name, &property.instances[instance.position]);
        Ok((
            Self { property, instance, ending, way_in, debt, survey, outlook, barriers },
            evaluation,
        ))
    }

    /// Whether the timeline goes on for ever, in a loop or by staying as it is.
    pub fn repeats(&self) -> bool {
        matches!(self.ending, Ending::Loop | Ending::Stop)
    }
}

fn parse(model: &Model) -> Result<File, Error> {
    let source: &str = &model.subject.source;
    Ok(mph::parse(source).map_err(|error| mph::placed(&error, source))?)
}
