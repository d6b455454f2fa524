//! The seeded stream of schedules.
//!
//! People record seeds, so the stream must never change. It rests only on SHA-256 and the raw
//! output of ChaCha8, and not on `rand`'s distributions, which differ between its releases.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use sha2::{Digest, Sha256};

use super::space::Progress;
use super::{Schedule, Space};

/// The endless iterator of [`Space::samples`].
#[derive(Clone, Debug)]
pub struct Samples<'a> {
    space: &'a Space,
    key: [u8; 32],
    index: u64,
}

impl Space {
    /// An endless stream of schedules, fixed by the lengths, `population` and `seed`. Draws are
    /// independent, so a schedule can recur. Skipping with `nth` costs nothing.
    ///
    /// Draws at even indices are uniform over the space. Those almost never let one strand run far
    /// ahead, so draws at odd indices run strands in bursts.
    pub fn samples(&self, population: &str, seed: u64) -> Samples<'_> {
        let hash = Sha256::new()
            .chain_update(b"murphy strand samples 1\0")
            .chain_update(seed.to_le_bytes())
            .chain_update(population);
        Samples { space: self, key: hash.finalize().into(), index: 0 }
    }
}

impl Iterator for Samples<'_> {
    type Item = Schedule;

    fn next(&mut self) -> Option<Schedule> {
        let mut random = ChaCha8Rng::from_seed(self.key);
        random.set_stream(self.index);
        let draw = if self.index.is_multiple_of(2) { uniform } else { in_bursts };
        self.index = self.index.wrapping_add(1);
        Some(draw(self.space, &mut random))
    }

    fn nth(&mut self, skipped: usize) -> Option<Schedule> {
        self.index = self.index.wrapping_add(skipped as u64);
        self.next()
    }
}

/// Picking a strand in proportion to its commands left makes every schedule equally likely.
fn uniform(space: &Space, random: &mut ChaCha8Rng) -> Schedule {
    let mut steps_left: usize = space.steps();
    space.build(|progress: &Progress| {
        let mut ticket: usize = below(random, steps_left);
        steps_left -= 1;
        let mut rank: usize = 0;
        while let Some(rest) =
            ticket.checked_sub(progress.remaining[usize::from(progress.unfinished[rank])])
        {
            (ticket, rank) = (rest, rank + 1);
        }
        rank
    })
}

/// The mean burst is a power of two up to the number of steps, drawn once for the schedule.
fn in_bursts(space: &Space, random: &mut ChaCha8Rng) -> Schedule {
    let mean_burst: usize = 1 << below(random, space.steps().ilog2() as usize + 1);
    let mut running: Option<u8> = None;
    space.build(|progress: &Progress| {
        let rank: usize = running
            .and_then(|strand| progress.unfinished.binary_search(&strand).ok())
            .filter(|_| below(random, mean_burst) != 0)
            .unwrap_or_else(|| below(random, progress.unfinished.len()));
        running = Some(progress.unfinished[rank]);
        rank
    })
}

/// A number below `bound`. Bounds fit in 32 bits, so the bias is under one part in 2^32.
fn below(random: &mut ChaCha8Rng, bound: usize) -> usize {
    ((u128::from(random.next_u64()) * bound as u128) >> 64) as usize
}
