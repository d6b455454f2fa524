//! Trying measured schedules, and the record of what was tried. The record proves nothing.

use std::path::Path;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::{Start, Starts};
use murphy_formats::timeline::{Event, opening};
use serde_json::{Value, json};

use super::amplitude::Amplifier;
use super::counts::{self, Measurements};
use super::{Amplification, Encoding, Estimate};
use crate::Error;
use crate::base::files;
use crate::base::watch::Watch;
use crate::base::words::counted;
use crate::walk::Goal;
use crate::walk::sample::{Hunt, Proposal, Source, Survey};

/// The confidence with which an outside device's rate of failing schedules is bounded.
const DEVICE_CONFIDENCE: f64 = 0.95;

/// What came of a sample.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Untried,
    /// It is the schedule of no timeline.
    Illegal,
    Clean,
    Failing,
}

/// One measured schedule.
pub(super) struct Sample {
    schedule: String,
    count: u64,
    /// The rounds of amplification before it, if they are known.
    rounds: Option<u64>,
    outcome: Outcome,
}

impl Sample {
    /// The record of a schedule, and what it proposes. A timeline counts as clean for now.
    pub fn decode(
        encoding: &Encoding,
        schedule: String,
        count: u64,
        rounds: Option<u64>,
    ) -> Result<(Self, Proposal), Error> {
        let (outcome, proposal) = match encoding.decode(&schedule)? {
            Some(events) => (Outcome::Clean, Proposal::Candidate(events)),
            None => (Outcome::Illegal, Proposal::Miss),
        };
        Ok((Self { schedule, count, rounds, outcome }, proposal))
    }

    fn json(&self) -> Value {
        let outcome: &str = match self.outcome {
            Outcome::Untried => "untried",
            Outcome::Illegal => "illegal",
            Outcome::Clean => "clean",
            Outcome::Failing => "failing",
        };
        let Self { schedule, count, rounds, .. } = self;
        json!({ "schedule": schedule, "count": count, "rounds": rounds, "outcome": outcome })
    }
}

/// The samples of one length.
pub(super) struct Batch {
    pub length: u64,
    pub bits: u32,
    /// The number of shots that were planned, or given.
    pub shots: u64,
    /// What it would be worth if they all found nothing.
    pub confidence: f64,
    pub samples: Vec<Sample>,
}

impl Batch {
    fn shots_that(&self, outcomes: &[Outcome]) -> u64 {
        let samples = self.samples.iter().filter(|sample| outcomes.contains(&sample.outcome));
        samples.map(|sample| sample.count).sum()
    }

    /// The confidence, if there were shots and they all found nothing.
    fn earned(&self) -> Option<f64> {
        let missed: u64 = self.shots_that(&[Outcome::Illegal, Outcome::Clean]);
        (missed > 0 && missed == self.shots).then_some(self.confidence)
    }

    /// The rate of failing schedules above which this many independent shots would have shown one.
    fn rate_bound(&self) -> Option<f64> {
        self.earned().map(|confidence| -((1.0 - confidence).ln() / self.shots as f64).exp_m1())
    }
}

/// What is looked for, and for how long.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    /// The model.
    pub model: &'a Model,
    /// The positions of the properties whose violations count, beside failed steps.
    pub properties: &'a [usize],
    /// When to give up.
    pub watch: Watch,
}

impl Experiment<'_> {
    /// Tries the measurements of a simulated search.
    pub fn amplify(self, plan: Amplification) -> Result<Evidence, Error> {
        let evidence = Evidence { seed: Some(plan.seed), ..Evidence::default() };
        let Starts { states: starts, failing } = Starts::of(self.model)?;
        if let Some(choices) = failing {
            return Ok(Evidence { found: Some(opening(&choices)), ..evidence });
        }
        let mut source =
            Amplifier::new(self, plan, Encoding::empty(self.model, &starts, self.watch));
        let evidence: Evidence = self.hunt(&starts, &mut source, evidence)?;
        Ok(Evidence { refused: source.refused, ..evidence }.with(source.batches))
    }

    /// Tries the schedules of some length in a counts file.
    pub fn examine(self, length: u64, path: &Path) -> Result<Evidence, Error> {
        let text: String = files::read_source_or_json(path)?;
        let encoding: Encoding = match Encoding::new(self.model, length, self.watch) {
            Err(Error::Stopped(reason)) => {
                return Ok(Evidence { stopped: Some(reason), ..Evidence::default() });
            }
            made => made?,
        };
        let bits: u32 = encoding.bits();
        let counts: Vec<(String, u64)> = counts::read(&text, bits)
            .map_err(|cause| Error::Invalid(format!("{}: {cause}", files::shown(path))))?;
        let shots: u64 = counts.iter().map(|(_, count)| count).sum();
        let mut source =
            Measurements { encoding: &encoding, waiting: counts.into_iter(), samples: Vec::new() };
        let evidence: Evidence =
            self.hunt(&encoding.unrolling.starts, &mut source, Evidence::default())?;
        let Measurements { waiting, mut samples, .. } = source;
        let outcome = Outcome::Untried;
        samples.extend(waiting.map(|(schedule, count)| Sample {
            schedule,
            count,
            rounds: None,
            outcome,
        }));
        let batch = Batch { length, bits, shots, confidence: DEVICE_CONFIDENCE, samples };
        Ok(evidence.with(vec![batch]))
    }

    fn hunt(
        self,
        starts: &[Start],
        source: &mut dyn Source,
        evidence: Evidence,
    ) -> Result<Evidence, Error> {
        let goal = Goal::Violation(self.properties.to_vec());
        // No schedule stands for a timeline of no events.
        for Start { choices, state } in starts {
            if goal.is_met(self.model, state)? {
                return Ok(Evidence { found: Some(opening(choices)), ..evidence });
            }
        }
        let start: Option<&Cluster> = starts[0].choices.is_empty().then_some(&starts[0].state);
        let mut poll = |_: u64| self.watch.check();
        let mut hunt = Hunt::new(self.model, start, self.model.bounds.events, &goal, &mut poll);
        let stopped: Option<String> = hunt.run_until_stopped(source, u64::MAX)?;
        Ok(Evidence { found: hunt.found, stopped, explored: hunt.samples, ..evidence })
    }
}

/// What was measured, and what came of it.
#[derive(Default)]
pub struct Evidence {
    found: Option<Vec<Event>>,
    stopped: Option<String>,
    /// The seed of a simulation. Measurements from outside have none.
    seed: Option<u64>,
    /// The number of samples that were tried to their end.
    explored: u64,
    batches: Vec<Batch>,
    refused: Option<Estimate>,
}

impl Evidence {
    /// Adds the samples, in the order in which they were proposed. A hunt ends at the one that fails.
    fn with(mut self, mut batches: Vec<Batch>) -> Self {
        for (number, sample) in (1..).zip(batches.iter_mut().flat_map(|batch| &mut batch.samples)) {
            if number > self.explored {
                sample.outcome = Outcome::Untried;
            } else if number == self.explored && self.found.is_some() {
                sample.outcome = Outcome::Failing;
            }
        }
        self.batches = batches;
        self
    }

    /// The timeline that was found, and why the run ended early, as any sampling gives them.
    pub fn survey(&self) -> Survey {
        Survey::of(self.found.clone(), self.stopped.clone())
    }

    /// What was tried, for a person, sentence by sentence.
    pub fn sentences(&self) -> Vec<String> {
        let Some(last) = self.batches.last() else { return vec!["No schedule was tried.".into()] };
        let tried: String = match self.seed {
            Some(seed) => format!(
                "Simulated amplitude amplification with seed {seed}: {} at lengths up to {}, \
                 on up to {}",
                counted(self.explored, "shot"),
                last.length,
                counted(last.bits.into(), "schedule bit"),
            ),
            None => format!(
                "Tried {} of {} of length {}, from {}; {} gave no legal timeline",
                self.explored,
                counted(last.samples.len() as u64, "measured schedule"),
                last.length,
                counted(last.shots, "shot"),
                counted(last.shots_that(&[Outcome::Illegal]), "shot"),
            ),
        };
        let worth: Option<String> = match self.seed {
            _ if self.found.is_some() => None,
            Some(_) => {
                let finished = self.batches.iter().filter(|batch| batch.earned().is_some());
                let least: f64 = finished.clone().map(|batch| batch.confidence).fold(1.0, f64::min);
                finished.map(|batch| batch.length).max().map(|length| {
                    format!(
                        "Had a schedule of length up to {length} failed, the chance of missing it \
                         was about {:.1e} at most",
                        1.0 - least
                    )
                })
            }
            None => last.rate_bound().map(|rate| {
                format!(
                    "If the shots are independent, then with {:.0}% confidence their source gives \
                     a failing schedule at a rate below {rate:.1e}",
                    100.0 * DEVICE_CONFIDENCE
                )
            }),
        };
        [tried].into_iter().chain(worth).map(|text| format!("{text} (unverified).")).collect()
    }

    /// The same for a program, with every sample.
    pub fn json(&self) -> Value {
        let lengths = self.batches.iter().map(|batch| {
            json!({
                "length": batch.length,
                "schedule_bits": batch.bits,
                "shots": batch.shots,
                "confidence": batch.earned(),
                "rate_below": batch.rate_bound().filter(|_| self.seed.is_none()),
                "samples": batch.samples.iter().map(Sample::json).collect::<Value>(),
            })
        });
        json!({
            "mode": if self.seed.is_some() { "amplitude" } else { "candidates" },
            "seed": self.seed,
            "explored": self.explored,
            "lengths": lengths.collect::<Value>(),
            "estimate": self.refused.as_ref().map(Estimate::json),
        })
    }
}
