//! The schedules of a strands file, by the rules of [`crate::strands`].

use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;

use super::reduce::MOST_EVENTS;
use super::{Proposal, Source, Trail};
use crate::Error;
use crate::strands::{Schedule, Space};

/// The space of a strands file's schedules.
pub fn space_of(model: &Model) -> Result<Space, Error> {
    let lengths = model.strand_list.iter().map(|strand| model.roles[strand.role].length as usize);
    let space = Space::new(lengths).map_err(|refusal| Error::Invalid(refusal.to_string()))?;
    if space.steps() as u64 > model.limits.items {
        return Err(Error::Stopped(format!(
            "a schedule has more than {} steps",
            model.limits.items
        )));
    }
    Ok(space)
}

/// The first schedule that begins with a legal timeline of strand steps.
pub fn schedule_of(space: &Space, events: &[Event]) -> Option<Schedule> {
    let mut choices: Vec<u8> = Vec::new();
    let mut left: Vec<usize> = space.lengths().to_vec();
    for event in events {
        let &Event::Step { strand } = event else { return None };
        let steps: &mut usize = left.get_mut(strand as usize)?;
        *steps = steps.checked_sub(1)?;
        choices.push(strand as u8);
    }
    for (strand, steps) in (0..=u8::MAX).zip(left) {
        choices.extend(std::iter::repeat_n(strand, steps));
    }
    Some(space.interpret(&space.encode(&choices).ok()?))
}

fn timeline(schedule: &Schedule) -> Vec<Event> {
    schedule.choices().iter().map(|&strand| Event::Step { strand: strand.into() }).collect()
}

/// Whole schedules as candidates.
pub struct Schedules<'a> {
    space: &'a Space,
    stream: Box<dyn Iterator<Item = Schedule> + 'a>,
    last: Option<Schedule>,
}

impl<'a> Schedules<'a> {
    /// Every schedule, in lexicographic order.
    pub fn all(space: &'a Space) -> Self {
        Self { space, stream: Box::new(space.schedules()), last: None }
    }

    /// The endless stream of samples that a population's name and a seed fix.
    pub fn sampled(space: &'a Space, population: &str, seed: u64) -> Self {
        Self { space, stream: Box::new(space.samples(population, seed)), last: None }
    }
}

impl Source for Schedules<'_> {
    fn propose(&mut self, _trail: &mut Trail) -> Result<Proposal, Error> {
        self.last = self.stream.next();
        Ok(match &self.last {
            Some(schedule) => Proposal::Candidate(timeline(schedule)),
            None => Proposal::Exhausted,
        })
    }

    fn simplify(&mut self, trail: &mut Trail) -> Result<Option<Vec<Event>>, Error> {
        let Some(last) = &self.last else { return Ok(None) };
        let mut stopped: Option<Error> = None;
        let attempts: u64 = MOST_EVENTS / self.space.steps() as u64;
        let material: Vec<u8> = self.space.reduce(last.material(), attempts, |schedule| {
            if stopped.is_some() {
                return false;
            }
            match trail.replay(&timeline(schedule)) {
                Ok(found) => found.is_some(),
                Err(error) => {
                    stopped = Some(error);
                    false
                }
            }
        });
        match stopped {
            Some(error) => Err(error),
            None => Ok(Some(timeline(&self.space.interpret(&material)))),
        }
    }
}
