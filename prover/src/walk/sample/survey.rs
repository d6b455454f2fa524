//! One run of `murphy sample`, and the numbers that it reports.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Starts;
use murphy_formats::timeline::Event;
use serde_json::{Value, json};

use super::{Hunt, RandomWalks, Schedules, Source, space_of};
use crate::Error;
use crate::base::meter::Poll;
use crate::base::words::{counted, grouped};
use crate::strands::{BigUint, Space};
use crate::walk::{Goal, chooses_at_start, event_word};

/// Beyond this many steps, the number of schedules is too long to be worth printing.
const MOST_STEPS_COUNTED: usize = 1_000;

/// How much to try.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The most random timelines or schedules.
    pub samples: u64,
    /// Which stream they come from.
    pub seed: u64,
    /// Strands with at most this many schedules are walked in order instead.
    pub ceiling: u64,
}

/// What was tried, and what came of it.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// A reduced timeline that ends in a violation.
    pub found: Option<Vec<Event>>,
    /// Why the run ended early, if it did.
    pub stopped: Option<String>,
    /// The seed, unless the schedules were walked in order.
    seed: Option<u64>,
    schedules: Option<BigUint>,
    explored: u64,
    events: u64,
    longest: usize,
}

impl Survey {
    /// The result of some other way of sampling, which keeps its own numbers.
    pub fn of(found: Option<Vec<Event>>, stopped: Option<String>) -> Self {
        Self { found, stopped, ..Self::default() }
    }

    /// Looks for a failed step, or a violation of one of the properties.
    pub fn take(
        model: &Model,
        properties: &[usize],
        plan: Plan,
        poll: Poll,
    ) -> Result<Self, Error> {
        let space: Option<Space> = model.strands.then(|| space_of(model)).transpose()?;
        let is_exhaustive =
            space.as_ref().is_some_and(|space| space.size_within(plan.ceiling).is_some());
        let countable = space.as_ref().filter(|space| space.steps() <= MOST_STEPS_COUNTED);
        let survey = Self {
            seed: (!is_exhaustive).then_some(plan.seed),
            schedules: countable.map(Space::size),
            ..Self::default()
        };
        let mut start: Option<Cluster> = None;
        if !chooses_at_start(model)? {
            let Ok(only) = Cluster::initial(model)? else {
                return Ok(Self { found: Some(Vec::new()), ..survey });
            };
            start = Some(only);
        }
        let mut source: Box<dyn Source> = match &space {
            Some(space) if is_exhaustive => Box::new(Schedules::all(space)),
            Some(space) => Box::new(Schedules::sampled(space, &model.title, plan.seed)),
            None => Box::new(RandomWalks::new(plan.seed)),
        };
        let goal = Goal::Violation(properties.to_vec());
        let mut hunt = Hunt::new(model, start.as_ref(), model.bounds.events, &goal, poll);
        let samples: u64 = if is_exhaustive { u64::MAX } else { plan.samples };
        let stopped: Option<String> = hunt.run_until_stopped(&mut *source, samples)?;
        let Hunt { found, samples: explored, events, trail } = hunt;
        if !trail.has_started && found.is_none() && stopped.is_none() {
            // A model without any initial state is an error, which only listing them can show.
            Starts::of(model)?;
        }
        Ok(Self { found, stopped, explored, events, longest: trail.longest, ..survey })
    }

    /// The numbers explored, for a person.
    pub fn sentence(&self, model: &Model) -> String {
        let sample: &str = if model.strands { "schedule" } else { "timeline" };
        let (explored, events) =
            (counted(self.explored, sample), counted(self.events, event_word(model)));
        let among: String = match &self.schedules {
            Some(size) => format!(" of {}", grouped(&size.to_string())),
            None => String::new(),
        };
        let how: String = match self.seed {
            Some(seed) => format!("drawn with seed {seed}"),
            None => "in order".into(),
        };
        format!(
            "Tried {explored}{among}, {how}: {events} in all, {} at most in one (unverified).",
            grouped(&self.longest.to_string())
        )
    }

    /// The same, for a program.
    pub fn json(&self) -> Value {
        json!({
            "mode": if self.seed.is_some() { "sampled" } else { "exhaustive" },
            "seed": self.seed,
            "schedules": self.schedules.as_ref().map(BigUint::to_string),
            "explored": self.explored,
            "events": self.events,
            "longest": self.longest,
        })
    }
}
