//! The exhaustive walk, sampling, and the choice between them.

use super::space::next_choices;
use super::{
    Census, Contract, Counterexample, Exploration, Finding, Refusal, SampleStanding, Site,
    Standing, StrandSet, WalkStanding,
};

/// How much to explore, and where samples come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    ceiling: u64,
    samples: u64,
    population: String,
    seed: u64,
}

impl Plan {
    /// Walks a space of at most `ceiling` schedules, and draws `samples` from a larger one. The
    /// population's name is empty and the seed is 0.
    pub fn new(ceiling: u64, samples: u64) -> Result<Self, Refusal> {
        match (ceiling, samples) {
            (0, _) => Err(Refusal::ZeroCeiling),
            (_, 0) => Err(Refusal::ZeroSamples),
            _ => Ok(Self { ceiling, samples, population: String::new(), seed: 0 }),
        }
    }

    /// Draws from another stream. Tests that share a seed but not a population draw independently.
    #[must_use]
    pub fn seeded(self, population: impl Into<String>, seed: u64) -> Self {
        Self { population: population.into(), seed, ..self }
    }
}

/// Runs schedules until one violates a claim or the plan is done.
///
/// Within the ceiling it walks every schedule in lexicographic order, and runs a prefix that
/// several share only once. Above it, it runs the start of [`Space::samples`](super::Space::samples),
/// so a longer run extends a shorter one.
pub fn explore<S: Clone, C>(
    strands: &StrandSet<C>,
    contract: &Contract<S, C>,
    plan: &Plan,
) -> Exploration {
    let mut census = Census { held: 0, violated: 0, steps: 0 };
    let standing = if strands.space().size_within(plan.ceiling).is_some() {
        let mut choices: Vec<u8> = strands.space().interpret(&[]).choices().to_vec();
        Standing::Exhaustive(match walk(strands, contract, &mut choices, &mut census) {
            Ok(()) => WalkStanding::UncertifiedExhausted,
            Err(finding) => WalkStanding::UncertifiedCounterexample(Counterexample {
                site: Site::Walked { index: census.held },
                schedule: strands.space().lawful(choices),
                finding,
            }),
        })
    } else {
        Standing::Sampled(sample(strands, contract, plan, &mut census))
    };
    census.violated = standing.counterexample().is_some().into();
    Exploration { census, standing }
}

/// Walks from the first schedule, in `choices`, and leaves there the one at which it stopped.
fn walk<S: Clone, C>(
    strands: &StrandSet<C>,
    contract: &Contract<S, C>,
    choices: &mut [u8],
    census: &mut Census,
) -> Result<(), Finding> {
    let mut judge = contract.judge(strands);
    let mut state: S = contract.opening.clone();
    judge.observe(&state, 0)?;
    let mut positions: Vec<usize> = vec![0; strands.strands().len()];
    // The state before each step at which a later strand is still to be tried, deepest last.
    let mut forks: Vec<S> = Vec::new();
    let mut shared: usize = 0;
    loop {
        for step in shared..choices.len() {
            // Past the shared prefix and its next step the choices ascend, so this is the greatest.
            if choices[step] < choices[choices.len() - 1] {
                forks.push(state.clone());
            }
            (contract.step)(&mut state, strands.take(choices[step], &mut positions));
            census.steps += 1;
            judge.observe(&state, step + 1)?;
        }
        census.held += 1;
        let (Some(next), Some(fork)) = (next_choices(choices), forks.pop()) else { return Ok(()) };
        (shared, state) = (next, fork);
        // The new suffix is a permutation of the old, so it rewinds the same steps.
        for &strand in &choices[shared..] {
            positions[usize::from(strand)] -= 1;
        }
    }
}

fn sample<S: Clone, C>(
    strands: &StrandSet<C>,
    contract: &Contract<S, C>,
    plan: &Plan,
    census: &mut Census,
) -> SampleStanding {
    let mut judge = contract.judge(strands);
    let schedules = strands.space().samples(&plan.population, plan.seed);
    for (index, schedule) in (0..plan.samples).zip(schedules) {
        if let Err(finding) = judge.run(schedule.choices()) {
            census.steps += finding.steps() as u64;
            let site = Site::Drawn { population: plan.population.clone(), seed: plan.seed, index };
            let found = Counterexample { site, schedule, finding };
            return SampleStanding::UncertifiedCounterexample(found);
        }
        census.steps += schedule.choices().len() as u64;
        census.held += 1;
    }
    SampleStanding::UncertifiedNoneFound
}
