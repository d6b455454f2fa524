//! Shortening a timeline that reaches the goal. It is a local search, and may miss the shortest.
//!
//! It edits the [`Intent`]s of the events, and runs what is left. An event that is no longer enabled
//! is skipped, which lets a deleted event take all that depended on it along.

use murphy_formats::timeline::Event;

use super::intent::Intent;
use super::{Advance, Trail};
use crate::Error;

/// The most events that are run in one reduction, whose cost grows with the square of the length.
pub(super) const MOST_EVENTS: u64 = 500_000;
/// Edits that try every pair of events are kept to timelines of at most this length.
const LONGEST_FOR_PAIRS: usize = 64;
/// The work of copying one intent.
const COPY_WORK: u64 = 2;

/// Replaces `best` with ever shorter timelines, so an error leaves the shortest so far.
pub(super) fn reduce(trail: &mut Trail, best: &mut Vec<Event>) -> Result<(), Error> {
    let until: u64 = trail.applied + MOST_EVENTS;
    let mut reducer = Reducer { intents: intents(trail, best)?, trail, best, until };
    loop {
        let before: usize = reducer.best.len();
        reducer.delete_spans()?;
        reducer.join_ticks()?;
        if reducer.best.len() == before {
            reducer.delete_pairs()?;
        }
        if reducer.best.len() == before {
            reducer.reorder()?;
        }
        if reducer.best.len() == before {
            return Ok(());
        }
    }
}

struct Reducer<'a, 'b> {
    trail: &'a mut Trail<'b>,
    best: &'a mut Vec<Event>,
    intents: Vec<Intent>,
    /// The trail's count of applied events at which to give up.
    until: u64,
}

impl Reducer<'_, '_> {
    fn delete_spans(&mut self) -> Result<(), Error> {
        let mut width: usize = self.best.len().next_power_of_two() / 2;
        while width > 0 {
            for start in (0..self.best.len()).step_by(width).rev() {
                self.attempt(start, start, |rest| drop(rest.drain(..width.min(rest.len()))))?;
            }
            width /= 2;
        }
        Ok(())
    }

    /// Moves the ticks of one `AdvanceTime` into the one before it.
    fn join_ticks(&mut self) -> Result<(), Error> {
        for later in (0..self.best.len()).rev() {
            let Some(&Event::AdvanceTime { ticks: more }) = self.best.get(later) else { continue };
            let ticks = |event: &Event| matches!(event, Event::AdvanceTime { .. });
            let Some(earlier) = self.best[..later].iter().rposition(ticks) else { continue };
            self.attempt(earlier, later, |rest| {
                rest.remove(later - earlier);
                if let Event::AdvanceTime { ticks } = &mut rest[0].event {
                    *ticks += more;
                }
            })?;
        }
        Ok(())
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let length: usize = if self.best.len() <= LONGEST_FOR_PAIRS { self.best.len() } else { 0 };
        (0..length)
            .rev()
            .flat_map(move |first| (first + 1..length).map(move |second| (first, second)))
    }

    fn delete_pairs(&mut self) -> Result<(), Error> {
        self.pairs().try_for_each(|(first, second)| {
            self.attempt(first, second, |rest| {
                rest.remove(second - first);
                rest.remove(0);
            })
        })
    }

    /// Puts a later event in the place of an earlier one.
    fn reorder(&mut self) -> Result<(), Error> {
        self.pairs().try_for_each(|(first, second)| {
            self.attempt(first, second, |rest| rest[0] = rest.remove(second - first))
        })
    }

    /// Edits the intents from `first` on, if they go as far as `last`, and keeps a shorter timeline.
    fn attempt(
        &mut self,
        first: usize,
        last: usize,
        edit: impl FnOnce(&mut Vec<Intent>),
    ) -> Result<(), Error> {
        if last >= self.best.len() || self.trail.applied >= self.until {
            return Ok(());
        }
        let mut rest: Vec<Intent> = self.intents[first..].to_vec();
        self.trail.charge(COPY_WORK * rest.len() as u64)?;
        edit(&mut rest);
        self.trail.replay(&self.best[..first])?;
        for intent in &rest {
            let Some(event) = intent.event_in(self.trail.model, self.trail.cluster())? else {
                continue;
            };
            if let Advance::Hit(shorter) = self.trail.advance(&event)? {
                *self.best = shorter;
                self.intents = intents(self.trail, self.best)?;
                break;
            }
        }
        Ok(())
    }
}

/// What each event of a timeline means where it stands.
fn intents(trail: &mut Trail, events: &[Event]) -> Result<Vec<Intent>, Error> {
    trail.rewind(0);
    let mut intents: Vec<Intent> = Vec::new();
    for event in events {
        intents.push(Intent::of(trail.model, trail.cluster(), event)?);
        trail.advance(event)?;
    }
    Ok(intents)
}
