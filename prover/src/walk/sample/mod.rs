//! Looking for a timeline by trying some. Finding none proves nothing.
//!
//! A [`Source`] proposes candidates and is trusted with nothing: a [`Hunt`] replays each one on the
//! cluster semantics, cuts it at the first state that meets its goal, and reduces it.

mod explorer;
mod intent;
mod mix;
mod random;
mod reduce;
mod schedules;
mod survey;
mod trail;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::{Event, length};

pub use explorer::Explorer;
pub use random::RandomWalks;
pub use schedules::{Schedules, schedule_of, space_of};
pub use survey::{Plan, Survey};
pub use trail::{Advance, Trail};

use crate::Error;
use crate::base::meter::Poll;
use crate::walk::Goal;

/// What a source has to offer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proposal {
    /// A timeline from the hunt's start. It need not be legal, or reach the goal.
    Candidate(Vec<Event>),
    /// The source tried a timeline itself, and it was not worth proposing.
    Miss,
    /// There are no more.
    Exhausted,
}

/// Where candidate timelines come from.
pub trait Source {
    /// The next sample. The source may walk the trail, and leave it anywhere.
    fn propose(&mut self, trail: &mut Trail) -> Result<Proposal, Error>;

    /// A simpler candidate than the last one, which reached the goal, if the source knows of one.
    fn simplify(&mut self, _trail: &mut Trail) -> Result<Option<Vec<Event>>, Error> {
        Ok(None)
    }
}

/// A search by sampling, and what it has come to so far. That outlives an error from `poll`.
pub struct Hunt<'a> {
    /// The timeline being tried, with the numbers explored.
    pub trail: Trail<'a>,
    /// The number of samples tried to their end.
    pub samples: u64,
    /// The number of events in them, counting a prefix that several share once.
    pub events: u64,
    /// The shortest timeline found that reaches the goal.
    pub found: Option<Vec<Event>>,
}

impl<'a> Hunt<'a> {
    /// A hunt among the timelines from `start` that have at most `max_events` events. Without a
    /// `start`, the model must choose as it starts, and each timeline makes those choices.
    pub fn new(
        model: &'a Model,
        start: Option<&Cluster>,
        max_events: Option<u64>,
        goal: &'a Goal,
        poll: Poll<'a>,
    ) -> Self {
        Self {
            trail: Trail::new(model, start, max_events, goal, poll),
            samples: 0,
            events: 0,
            found: None,
        }
    }

    /// Tries samples until one reaches the goal, which it then reduces, or `samples` have been
    /// tried in all, or the source has no more.
    pub fn run(&mut self, source: &mut dyn Source, samples: u64) -> Result<(), Error> {
        self.found = self.trail.replay(&[])?;
        self.extend(source, samples)?;
        self.shorten(source)
    }

    /// Reduces the timeline that was found, if one was. An error leaves the shortest so far.
    pub fn shorten(&mut self, source: &mut dyn Source) -> Result<(), Error> {
        let Some(found) = &mut self.found else { return Ok(()) };
        if length(found) == 0 {
            return Ok(());
        }
        if let Some(simpler) = source.simplify(&mut self.trail)?
            && let Some(simpler) = self.trail.replay(&simpler)?
            && simpler.len() <= found.len()
        {
            *found = simpler;
        }
        reduce::reduce(&mut self.trail, found)
    }

    /// Goes on from the last sample until one reaches the goal, or `samples` have been tried in all,
    /// or the source has no more.
    pub fn extend(&mut self, source: &mut dyn Source, samples: u64) -> Result<(), Error> {
        while self.found.is_none() && self.samples < samples {
            match source.propose(&mut self.trail)? {
                Proposal::Candidate(events) => self.found = self.trail.replay(&events)?,
                Proposal::Miss => {}
                Proposal::Exhausted => break,
            }
            self.samples += 1;
            self.events = self.trail.applied;
        }
        Ok(())
    }

    /// [`run`](Self::run), but a limit or an interrupt is no error. Gives the reason if one ended the hunt.
    pub fn run_until_stopped(
        &mut self,
        source: &mut dyn Source,
        samples: u64,
    ) -> Result<Option<String>, Error> {
        match self.run(source, samples) {
            Ok(()) => Ok(None),
            Err(Error::Stopped(reason)) => Ok(Some(reason)),
            Err(error) => Err(error),
        }
    }
}

/// Walks at random from `start` until it has found and reduced a timeline that reaches the goal,
/// or `poll` fails. The same arguments give the same work and the same timeline.
pub fn hunt(
    model: &Model,
    start: Option<&Cluster>,
    max_events: Option<u64>,
    goal: &Goal,
    seed: u64,
    poll: Poll,
) -> Result<Vec<Event>, Error> {
    let mut hunt = Hunt::new(model, start, max_events, goal, poll);
    hunt.run(&mut RandomWalks::new(seed), u64::MAX)?;
    hunt.found.ok_or_else(|| Error::Stopped("no sample reached the goal".into()))
}
