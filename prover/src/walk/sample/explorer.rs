//! Random walks that go on from where earlier ones saw something rare.
//!
//! A deep bug needs several unlikely things in a row, so a walk from the start seldom meets it. But
//! each of those things leaves some node in an unusual state. So the shortest timeline to each state
//! of a node is kept, and walks begin at those that have been seen least.

use std::hash::BuildHasher as _;
use std::rc::Rc;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::random::MIX_WORK;
use super::{Advance, Proposal, RandomWalks, Source, Trail};
use crate::Error;

/// These two bound the memory. Past the first, a new landmark takes the place of a common one.
const MOST_LANDMARKS: usize = 1 << 15;
const LONGEST_KEPT: usize = 96;
const WALK_LENGTH: usize = 16;
/// One walk in so many begins at the start.
const FRESH_ONE_IN: u32 = 16;
/// A walk begins at the rarest of so many landmarks. With more, a few dead ends take all the walks.
const CANDIDATES: usize = 4;
/// The work of hashing one slot.
const SLOT_WORK: u64 = 1;

/// A state of one node and of the monitors, with the shortest known timeline to it.
struct Landmark {
    key: u64,
    /// The timeline is the first `length` of these, which several landmarks share.
    events: Rc<[Event]>,
    length: usize,
    /// How often a walk has come to it, or begun at it.
    visits: u64,
}

/// An endless, seeded source of walks.
pub struct Explorer {
    walks: RandomWalks,
    random: ChaCha8Rng,
    landmarks: Vec<Landmark>,
    positions: FxHashMap<u64, usize>,
    /// The hash of each part's state at the end of the trail.
    hashes: Vec<u64>,
}

impl Source for Explorer {
    fn propose(&mut self, trail: &mut Trail) -> Result<Proposal, Error> {
        if self.random.random_ratio(1, FRESH_ONE_IN) || self.landmarks.is_empty() {
            trail.rewind(0);
        } else {
            let position: usize = self.draw_by(|visits| visits);
            let landmark: &mut Landmark = &mut self.landmarks[position];
            landmark.visits += 1;
            trail.replay(&landmark.events[..landmark.length])?;
        }
        self.walks.draw_mix(trail.model);
        trail.charge(MIX_WORK)?;
        self.changes(trail.model, trail.cluster());

        let mut met: Vec<(u64, usize)> = Vec::new();
        for _ in 0..WALK_LENGTH {
            match self.walks.step(trail)? {
                Advance::Taken => {}
                Advance::Refused => break,
                Advance::Hit(events) => return Ok(Proposal::Candidate(events)),
            }
            let keys: Vec<u64> = self.changes(trail.model, trail.cluster());
            met.extend(keys.into_iter().map(|key| (key, trail.events().len())));
            let slots: usize = trail.cluster().parts.iter().map(|part| part.len()).sum();
            trail.charge(SLOT_WORK * slots as u64)?;
        }
        self.note(&met, trail.events());
        Ok(Proposal::Miss)
    }
}

impl Explorer {
    /// The walks of a seed.
    pub fn new(seed: u64) -> Self {
        Self {
            walks: RandomWalks::new(seed),
            random: ChaCha8Rng::seed_from_u64(!seed),
            landmarks: Vec::new(),
            positions: FxHashMap::default(),
            hashes: Vec::new(),
        }
    }

    /// The landmark with the least `rank` of its visits, among a few that are drawn at random.
    fn draw_by(&mut self, rank: fn(u64) -> u64) -> usize {
        let count = self.landmarks.len() as u32;
        let drawn = (0..CANDIDATES).map(|_| self.random.random_range(0..count) as usize);
        drawn.min_by_key(|&position| rank(self.landmarks[position].visits)).unwrap_or(0)
    }

    /// The key of each node whose state has changed since the last call. Nodes of one role share
    /// their keys.
    fn changes(&mut self, model: &Model, cluster: &Cluster) -> Vec<u64> {
        let hashes: Vec<u64> =
            cluster.parts.iter().map(|part| FxBuildHasher.hash_one(part)).collect();
        let before: Vec<u64> = std::mem::replace(&mut self.hashes, hashes);
        let of_monitors: u64 = self.hashes.last().copied().unwrap_or(0);
        let mut keys: Vec<u64> = Vec::new();
        for ((node, hash), old) in model.nodes.iter().zip(&self.hashes).zip(&before) {
            if hash != old {
                keys.push(FxBuildHasher.hash_one((node.role, hash, of_monitors)));
            }
        }
        keys
    }

    /// Counts the visits of a walk, which `met` each key after so many of its `events`.
    fn note(&mut self, met: &[(u64, usize)], events: &[Event]) {
        let mut shared: Option<Rc<[Event]>> = None;
        let kept: &[Event] = &events[..events.len().min(LONGEST_KEPT)];
        for &(key, length) in met.iter().filter(|(_, length)| *length <= LONGEST_KEPT) {
            let mut share = || Rc::clone(shared.get_or_insert_with(|| kept.into()));
            if let Some(&position) = self.positions.get(&key) {
                let known: &mut Landmark = &mut self.landmarks[position];
                known.visits += 1;
                if length < known.length {
                    known.events = share();
                    known.length = length;
                }
            } else {
                self.add(Landmark { key, events: share(), length, visits: 1 });
            }
        }
    }

    fn add(&mut self, landmark: Landmark) {
        if self.landmarks.len() < MOST_LANDMARKS {
            self.positions.insert(landmark.key, self.landmarks.len());
            self.landmarks.push(landmark);
        } else {
            let position: usize = self.draw_by(|visits| u64::MAX - visits);
            self.positions.remove(&self.landmarks[position].key);
            self.positions.insert(landmark.key, position);
            self.landmarks[position] = landmark;
        }
    }
}
