//! The schedules of strands of given lengths: their number, their order and their material.

use std::cmp::Reverse;
use std::convert::Infallible;

use num_bigint::BigUint;

use super::Refusal;

/// Every schedule of strands of given lengths. Strands are numbered from 0, as declared.
///
/// ```
/// use murphy_strands::Space;
///
/// let space = Space::new([1, 2, 1])?;
/// assert_eq!(space.size(), 12u32.into());
/// // 3 % 3 picks strand 0. Then 1 and 2 are unfinished, and 7 % 2 picks the second of them.
/// assert_eq!(space.interpret(&[3, 7]).choices(), [0, 2, 1, 1]);
/// assert_eq!(space.encode(&[0, 2, 1, 1])?, [0, 1, 0, 0]);
/// # Ok::<(), murphy_strands::Refusal>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space {
    lengths: Vec<usize>,
    steps: usize,
}

/// One merge of the strands. Schedules are ordered lexicographically by their choices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Schedule {
    choices: Vec<u8>,
    material: Vec<u8>,
}

impl Schedule {
    /// For each step, the declared number of the strand that takes it.
    pub fn choices(&self) -> &[u8] {
        &self.choices
    }

    /// The encoding of the choices, one byte a step.
    pub fn material(&self) -> &[u8] {
        &self.material
    }
}

impl Space {
    pub(super) const MOST_STRANDS: usize = 256;

    /// The space of 2 to 256 strands with these numbers of commands, none of them 0.
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Result<Self, Refusal> {
        let lengths: Vec<usize> = lengths.into_iter().collect();
        if lengths.len() < 2 {
            return Err(Refusal::TooFewStrands(lengths.len()));
        }
        if lengths.len() > Self::MOST_STRANDS {
            return Err(Refusal::TooManyStrands(lengths.len()));
        }
        if let Some(strand) = lengths.iter().position(|&length| length == 0) {
            return Err(Refusal::EmptyStrand(strand.to_string()));
        }
        let steps: Option<u32> =
            lengths.iter().try_fold(0u32, |sum, &length| sum.checked_add(length.try_into().ok()?));
        Ok(Self { steps: steps.ok_or(Refusal::TooManySteps)? as usize, lengths })
    }

    /// Each strand's number of commands.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// The number of steps in every schedule.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The exact number of schedules.
    pub fn size(&self) -> BigUint {
        let Ok(size) = self.size_unless(|| Ok::<(), Infallible>(()));
        size
    }

    /// The same, unless `stop` fails first. It is called for each command.
    #[doc(hidden)]
    pub fn size_unless<E>(&self, mut stop: impl FnMut() -> Result<(), E>) -> Result<BigUint, E> {
        let grow = |size: BigUint, (times, over): (u64, u64)| stop().map(|()| size * times / over);
        self.growth().try_fold(BigUint::from(1u8), grow)
    }

    /// The number of schedules, if it is at most `ceiling`. This is quick however large the space.
    pub fn size_within(&self, ceiling: u64) -> Option<u64> {
        self.growth().try_fold(1u64, |size, (times, over)| {
            let size: u128 = u128::from(size) * u128::from(times) / u128::from(over);
            u64::try_from(size).ok().filter(|&size| size <= ceiling)
        })
    }

    /// The fractions by which the size grows as commands join the longest strand one at a time.
    /// Each partial product is the size of a smaller space, so it is whole and never falls.
    fn growth(&self) -> impl Iterator<Item = (u64, u64)> {
        let mut lengths: Vec<u64> = self.lengths.iter().map(|&length| length as u64).collect();
        lengths.sort_by_key(|&length| Reverse(length));
        (lengths[0] + 1..).zip(lengths.into_iter().skip(1).flat_map(|length| 1..=length))
    }

    /// The schedule that any byte string stands for.
    ///
    /// Each step takes the next byte, or 0 when none is left. That byte modulo the number of
    /// unfinished strands picks one of them, in declared order. Extra bytes do nothing.
    pub fn interpret(&self, material: &[u8]) -> Schedule {
        let mut bytes = material.iter().copied();
        self.build(|progress| usize::from(bytes.next().unwrap_or(0)) % progress.unfinished.len())
    }

    /// The material, one byte a step, that [`Space::interpret`] turns into these choices.
    pub fn encode(&self, choices: &[u8]) -> Result<Vec<u8>, Refusal> {
        if choices.len() != self.steps {
            return Err(Refusal::WrongLength { expected: self.steps, found: choices.len() });
        }
        let mut progress = Progress::new(self);
        let encode_choice = |(position, &strand): (usize, &u8)| -> Result<u8, Refusal> {
            if usize::from(strand) >= self.lengths.len() {
                return Err(Refusal::UnknownStrand { position, strand });
            }
            let rank = progress.unfinished.binary_search(&strand);
            let rank: usize = rank.map_err(|_| Refusal::FinishedStrand { position, strand })?;
            progress.advance(rank);
            Ok(rank as u8)
        };
        choices.iter().enumerate().map(encode_choice).collect()
    }

    /// Every schedule, in lexicographic order. Schedules that commute are still distinct.
    pub fn schedules(&self) -> Schedules<'_> {
        Schedules { space: self, next: Some(self.interpret(&[]).choices) }
    }

    /// The schedule in which `pick` gives each step's rank among the unfinished strands.
    pub(super) fn build(&self, mut pick: impl FnMut(&Progress) -> usize) -> Schedule {
        let mut progress = Progress::new(self);
        let (choices, material): (Vec<u8>, Vec<u8>) = (0..self.steps)
            .map(|_| {
                let rank: usize = pick(&progress);
                (progress.advance(rank), rank as u8)
            })
            .unzip();
        Schedule { choices, material }
    }

    /// The schedule of choices that are known to be lawful.
    pub(super) fn lawful(&self, choices: Vec<u8>) -> Schedule {
        Schedule { material: self.encode(&choices).expect("the choices are lawful"), choices }
    }
}

/// How far each strand has come, part of the way through a schedule.
pub(super) struct Progress {
    /// Each strand's number of commands left.
    pub remaining: Vec<usize>,
    /// The strands with any left, ascending.
    pub unfinished: Vec<u8>,
}

impl Progress {
    fn new(space: &Space) -> Self {
        let unfinished: Vec<u8> = (0..=u8::MAX).take(space.lengths.len()).collect();
        Self { remaining: space.lengths.clone(), unfinished }
    }

    /// Takes a step of the unfinished strand of this rank, and gives its number.
    fn advance(&mut self, rank: usize) -> u8 {
        let strand: u8 = self.unfinished[rank];
        self.remaining[usize::from(strand)] -= 1;
        if self.remaining[usize::from(strand)] == 0 {
            self.unfinished.remove(rank);
        }
        strand
    }
}

/// Turns `choices` into the next schedule in lexicographic order, and gives the length of the
/// prefix that the two share. The last schedule has no next.
pub(super) fn next_choices(choices: &mut [u8]) -> Option<usize> {
    let shared: usize = choices.windows(2).rposition(|pair| pair[0] < pair[1])?;
    let replacement: usize = choices.iter().rposition(|&strand| strand > choices[shared])?;
    choices.swap(shared, replacement);
    choices[shared + 1..].reverse();
    Some(shared)
}

/// The iterator of [`Space::schedules`].
#[derive(Clone, Debug)]
pub struct Schedules<'a> {
    space: &'a Space,
    next: Option<Vec<u8>>,
}

impl Iterator for Schedules<'_> {
    type Item = Schedule;

    fn next(&mut self) -> Option<Schedule> {
        let mut choices: Vec<u8> = self.next.take()?;
        let schedule: Schedule = self.space.lawful(choices.clone());
        self.next = next_choices(&mut choices).map(|_| choices);
        Some(schedule)
    }
}
