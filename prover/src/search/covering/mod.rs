//! Covering search: the reachable states up to subsumption and symmetry, for the `cover` rule.
//!
//! The network is taken as sticky: a message that was sent can arrive at any time, and again. A
//! state is then the parts' states and a set of messages, and a larger set can do all that a smaller
//! one can. So for each tuple of states only the largest sets are kept ([`store`]), and only one
//! tuple of each orbit ([`group`]). What need not branch is done at once ([`saturate`]).
//!
//! Joins and symmetry are guesses. An alarm is [`replay`]ed without them, and if a guess is to
//! blame the search starts again without it, as in abstraction refinement.

mod charter;
mod expand;
mod export;
mod group;
mod judge;
mod notes;
mod orbits;
mod replay;
mod saturate;
mod search;
mod steps;
mod store;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use murphy_checker::semantics::mph::MessageKind;

pub use self::export::tracked_cells;
use self::group::Classes;
use self::notes::Notes;
pub use self::notes::is_note;
use self::search::{Ending, Search};
use super::portfolio::handle::{EngineHandle, Halt};
use super::task::LoadedTask;
use super::{Absence, Settings};

/// What an element gives each node. Neither form wins everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One state. This suits nodes whose states depend on each other closely, as logs do.
    States,
    /// A set of states, of which any combination may occur. This suits nodes that collect votes.
    Products,
}

/// The kinds of message that elements may differ in and still be joined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Joins {
    barred: BTreeSet<MessageKind>,
    bars_all: bool,
}

impl Joins {
    #[inline]
    fn allows(&self, kind: MessageKind) -> bool {
        !self.bars_all && !self.barred.contains(&kind)
    }

    /// These joins without those on `kind` or, if that changes nothing, with none at all.
    fn without(&self, kind: Option<MessageKind>) -> Self {
        let mut fewer: Self = self.clone();
        fewer.bars_all |= !kind.is_some_and(|kind| fewer.barred.insert(kind));
        fewer
    }
}

/// The guesses of one search.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Guesses {
    classes: Classes,
    joins: Joins,
}

/// Why a part of a search cannot go on.
enum Stall {
    /// A thread needs an entry that is not charted.
    Uncharted,
    /// The chart is not symmetric under the group.
    Asymmetric,
    /// The journal's notes are not those of this search.
    Misread,
    Halt(Halt),
}

impl<Cause: Into<Halt>> From<Cause> for Stall {
    fn from(cause: Cause) -> Self {
        Self::Halt(cause.into())
    }
}

/// The proof that nothing is sought at any depth. A timeline that is found goes to `handle`, and
/// then there is none.
pub fn prove(
    task: &LoadedTask,
    settings: &Settings,
    handle: &EngineHandle,
    form: Form,
) -> Result<Option<Absence>, Halt> {
    let boldest = Guesses { classes: Classes::of_roles(task.model), joins: Joins::default() };
    let mut notes: Option<Notes> = Notes::find(&settings.notes, form, task.model);
    let mut guesses: Guesses = notes.as_ref().map_or(&boldest, |notes| &notes.guesses).clone();
    loop {
        match Search::run(task, settings, handle, form, &guesses, notes.take())? {
            Ending::Misread => guesses = boldest.clone(),
            Ending::Proved(absence) => return Ok(Some(absence)),
            Ending::Found(timeline) => return handle.found(timeline).map(|()| None),
            Ending::Refined(fewer) if fewer != guesses => guesses = fewer,
            Ending::Refined(_) | Ending::Unrealistic => {
                let reason = "covering search needs a model that stays safe when messages repeat";
                return Err(Halt::GaveUp(reason.into()));
            }
        }
    }
}
