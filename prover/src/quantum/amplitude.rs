//! Amplitude amplification for an unknown number of failing schedules, simulated.
//!
//! Each shot runs a number of rounds that is drawn from below a ceiling, and the ceilings grow by a
//! fifth up to the root of the number of schedules. That is the method of Boyer, Brassard, Høyer and
//! Tapp: at the full ceiling, a shot finds a failing schedule at least one time in four if any exists.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::evidence::{Batch, Sample};
use super::{Circuit, Encoding, Estimate, Experiment, marked};
use crate::Error;
use crate::walk::sample::{Proposal, Source, Trail};

/// The widest schedule that is simulated. Its state vector takes 512 MiB.
pub const MOST_BITS: u32 = 26;
/// A refusal estimates no longer timelines once their tables are this large, so that it comes soon.
const QUICK_SIZE: u64 = 2_000_000;
/// More shots at the full ceiling than this would round the confidence up to certainty.
const MOST_SHOTS_COUNTED: usize = 120;
/// The most that the chance can be of a shot at the full ceiling missing every failing schedule.
const MISS_CHANCE: f64 = 0.75;

/// The amplitude of every schedule. The other qubits return to where they began in each round, and
/// no amplitude is ever complex.
pub struct StateVector {
    amplitudes: Vec<f64>,
    marked: Vec<u32>,
    /// The sum of the amplitudes, which a reflection about their mean keeps.
    sum: f64,
    rounds: u64,
}

impl StateVector {
    /// The uniform state, for an oracle that marks these schedules.
    pub fn uniform(bits: u32, marked: Vec<u32>) -> Self {
        let root: f64 = f64::from(1_u32 << bits).sqrt();
        Self { amplitudes: vec![1.0 / root; 1 << bits], marked, sum: root, rounds: 0 }
    }

    /// One round: the oracle's phases, and the reflection about the uniform state.
    pub fn amplify(&mut self) {
        for &schedule in &self.marked {
            let amplitude: &mut f64 = &mut self.amplitudes[schedule as usize];
            *amplitude = -*amplitude;
            self.sum += 2.0 * *amplitude;
        }
        let twice_mean: f64 = 2.0 * self.sum / self.amplitudes.len() as f64;
        self.amplitudes.iter_mut().for_each(|amplitude| *amplitude = twice_mean - *amplitude);
        self.rounds += 1;
    }

    /// The chance of measuring a schedule.
    pub fn probability(&self, schedule: u32) -> f64 {
        self.amplitudes[schedule as usize].powi(2)
    }

    /// What a measurement gives, for a `draw` that is uniform between 0 and 1.
    pub fn measure(&self, mut draw: f64) -> u32 {
        let last = self.amplitudes.len() as u32 - 1;
        let is_drawn = |&schedule: &u32| {
            draw -= self.probability(schedule);
            draw < 0.0
        };
        (0..last).find(is_drawn).unwrap_or(last)
    }
}

/// What to simulate.
#[derive(Clone, Copy, Debug)]
pub struct Amplification {
    /// The longest timelines to try. Without it, they grow until they no longer fit.
    pub length: Option<u64>,
    /// The most measurements at each length.
    pub shots: u32,
    /// Which stream they come from.
    pub seed: u64,
}

/// Simulated measurements as candidates, length by length.
pub(super) struct Amplifier<'a> {
    experiment: Experiment<'a>,
    plan: Amplification,
    encoding: Encoding<'a>,
    random: ChaCha8Rng,
    /// There is none where nothing is marked, since no round would change the uniform state.
    state: Option<StateVector>,
    /// The rounds of the shots that remain at this length, descending. Shots are independent, so
    /// taking the shortest first lets one state vector serve them all.
    waiting: Vec<u64>,
    /// The samples of each length.
    pub batches: Vec<Batch>,
    /// The circuit that was too wide, if one was.
    pub refused: Option<Estimate>,
}

impl<'a> Amplifier<'a> {
    /// A source that starts from the `empty` encoding.
    pub fn new(experiment: Experiment<'a>, plan: Amplification, empty: Encoding<'a>) -> Self {
        let random = ChaCha8Rng::seed_from_u64(plan.seed);
        Self {
            experiment,
            plan,
            encoding: empty,
            random,
            state: None,
            waiting: Vec::new(),
            batches: Vec::new(),
            refused: None,
        }
    }

    /// Refuses, before anything is simulated, a length that would not fit.
    fn admit(&mut self, length: u64) -> Result<(), Error> {
        let Experiment { model, watch, .. } = self.experiment;
        let mut trial = Encoding::empty(model, &self.encoding.unrolling.starts, watch);
        while trial.length() < length {
            let is_hopeless: bool = trial.bits() > MOST_BITS && trial.unrolling.size() > QUICK_SIZE;
            if is_hopeless || !trial.extend()? {
                break;
            }
        }
        self.refused = self.too_wide(&trial)?;
        self.refusal()
    }

    fn too_wide(&self, encoding: &Encoding) -> Result<Option<Estimate>, Error> {
        let estimate = || Estimate::of(&Circuit::new(encoding, self.experiment.properties)?);
        (encoding.bits() > MOST_BITS).then(estimate).transpose()
    }

    fn refusal(&self) -> Result<(), Error> {
        let Some(estimate) = &self.refused else { return Ok(()) };
        Err(Error::Stopped(format!(
            "length {} needs {} schedule bits, and the simulator takes at most {MOST_BITS}; \
             a device would need {}",
            estimate.length,
            estimate.bits,
            estimate.phrase()
        )))
    }

    /// Prepares the shots of the next length, if there is one.
    fn lengthen(&mut self) -> Result<bool, Error> {
        self.state = None;
        if self.batches.is_empty()
            && let Some(length) = self.plan.length
        {
            self.admit(length)?;
        }
        if self.plan.length == Some(self.encoding.length()) || !self.encoding.extend()? {
            return Ok(false);
        }
        self.refused = self.too_wide(&self.encoding)?;
        self.refusal()?;
        let (length, bits): (u64, u32) = (self.encoding.length(), self.encoding.bits());
        let marked: Vec<u32> = marked(&Circuit::new(&self.encoding, self.experiment.properties)?)?;
        if !marked.is_empty() {
            let bytes: u64 = (size_of::<f64>() as u64) << bits;
            if self.experiment.watch.memory.is_some_and(|most| bytes > most) {
                return Err(Error::Stopped(format!(
                    "the state vector for length {length} would pass the memory limit"
                )));
            }
            self.state = Some(StateVector::uniform(bits, marked));
        }
        let (ceilings, full): (Vec<u64>, usize) = ceilings(bits, self.plan.shots as usize);
        self.waiting = ceilings.iter().map(|&most| self.random.random_range(0..most)).collect();
        self.waiting.sort_unstable_by(|one, other| other.cmp(one));
        let confidence: f64 = 1.0 - MISS_CHANCE.powi(full.min(MOST_SHOTS_COUNTED) as i32);
        let shots: u64 = self.plan.shots.into();
        self.batches.push(Batch { length, bits, shots, confidence, samples: Vec::new() });
        Ok(true)
    }
}

impl Source for Amplifier<'_> {
    fn propose(&mut self, _trail: &mut Trail) -> Result<Proposal, Error> {
        if self.waiting.is_empty() && !self.lengthen()? {
            return Ok(Proposal::Exhausted);
        }
        let rounds: u64 = self.waiting.pop().expect("a length has at least one shot");
        let (bits, watch) = (self.encoding.bits() as usize, self.experiment.watch);
        watch.check()?;
        let measured: u32 = match &mut self.state {
            Some(state) => {
                while state.rounds < rounds {
                    watch.check()?;
                    state.amplify();
                }
                state.measure(self.random.random())
            }
            None => self.random.random_range(0..1_u32 << bits),
        };
        let (sample, proposal) =
            Sample::decode(&self.encoding, format!("{measured:0bits$b}"), 1, Some(rounds))?;
        self.batches.last_mut().expect("a length has a batch").samples.push(sample);
        Ok(proposal)
    }
}

/// The ceiling of each shot, and how many are full. The climb gets at most half of the shots.
fn ceilings(bits: u32, shots: usize) -> (Vec<u64>, usize) {
    let full: u64 = ((1_u64 << bits) - 1).isqrt() + 1;
    let climb = std::iter::successors(Some(1_u64), |ceiling| Some(ceiling + (ceiling / 5).max(1)));
    let mut ceilings: Vec<u64> = climb.take_while(|&ceiling| ceiling < full).collect();
    ceilings.drain(..ceilings.len().saturating_sub(shots / 2));
    let climbing: usize = ceilings.len();
    ceilings.resize(shots, full);
    (ceilings, shots - climbing)
}

#[cfg(test)]
mod tests {
    use super::{StateVector, ceilings};

    #[test]
    fn at_least_half_of_the_shots_have_the_full_ceiling() {
        assert_eq!(ceilings(4, 8), (vec![1, 2, 3, 4, 4, 4, 4, 4], 5));
        assert_eq!(ceilings(5, 4), (vec![4, 5, 6, 6], 2));
        assert_eq!(ceilings(20, 1), (vec![1024], 1));
    }

    /// The bound that the reported confidence rests on.
    #[test]
    fn a_full_shot_succeeds_one_time_in_four_however_many_are_marked() {
        for bits in 1..=7 {
            let full = ceilings(bits, 1).0[0];
            for count in 1..=1 << bits {
                let mut state = StateVector::uniform(bits, (0..count).collect());
                let mut total = 0.0;
                for _ in 0..full {
                    total += (0..count).map(|schedule| state.probability(schedule)).sum::<f64>();
                    state.amplify();
                }
                assert!(total / full as f64 >= 0.25, "{count} of {bits} bits");
            }
        }
    }
}
