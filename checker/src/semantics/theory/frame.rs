//! Frames: the points, values, stages and quorums over which formulas are evaluated.

use super::*;

/// The most quorums that a declared frame may close to.
const MAX_QUORUMS: u64 = 4096;

/// A stage, a point and the index of a quorum. The point need not be in the quorum.
pub type Context = [usize; 3];

/// A finite frame. Nothing in it is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The number of points.
    pub points: usize,
    /// The number of values. The declared ones come first.
    pub values: usize,
    /// The number of stages.
    pub stages: usize,
    /// Whether the last stage is its own successor.
    pub stutter: bool,
    /// The quorums, as ascending points. They hold the whole set and are closed under union.
    pub quorums: Vec<Vec<usize>>,
}

impl Frame {
    /// The frame that `theory` declares.
    pub fn declared(theory: &Theory, meter: &Meter) -> Result<Self> {
        let (points, values, stages) = (theory.points.len(), theory.values.len(), theory.stages);
        let complete: bool = ![points, values, stages, theory.quorums.len()].contains(&0);
        require!(complete, "the theory must declare `points`, `values`, `stages` and `quorums`");
        let mut closure: BTreeSet<Vec<usize>> = BTreeSet::from([(0..points).collect()]);
        for generator in &theory.quorums {
            if closure.contains(generator) {
                continue;
            }
            meter.charge(closure.len() * points)?;
            within(closure.len() * points, meter.limits.items, "members of quorums")?;
            for quorum in closure.clone().iter().chain([generator]) {
                let union: BTreeSet<usize> = quorum.iter().chain(generator).copied().collect();
                closure.insert(union.into_iter().collect());
            }
            within(closure.len(), MAX_QUORUMS, "quorums in the union closure")?;
        }
        Ok(Self::new(theory, [points, values, stages], closure.into_iter().collect()))
    }

    /// A frame with `theory`'s time. Its quorums are put in order: by size, then by their points.
    pub(super) fn new(theory: &Theory, sizes: [usize; 3], mut quorums: Vec<Vec<usize>>) -> Self {
        let [points, values, stages] = sizes;
        quorums.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        Self { points, values, stages, stutter: theory.stutter, quorums }
    }

    /// The frame as a `Frames` section holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        codec::encode(&(self.points, self.values, self.stages, &self.quorums))
    }

    /// The length of each axis of a context.
    pub fn shape(&self) -> Context {
        [self.stages, self.points, self.quorums.len()]
    }

    /// The index of each predicate's first cell, and last the number of cells. Cells go by
    /// predicate, stage, point and arguments.
    pub fn cells(&self, theory: &Theory, meter: &Meter) -> Result<Vec<usize>> {
        let (mut starts, mut total): (Vec<usize>, usize) = (vec![0], 0);
        for &(_, arity) in &theory.predicates {
            let factors = [self.stages, self.points, self.values.saturating_pow(arity as u32)];
            total = total.saturating_add(factors.into_iter().fold(1, usize::saturating_mul));
            starts.push(total);
        }
        within(total, (meter.limits.items / 4).min(1 << 28), "cells")?;
        meter.charge(total).map(|()| starts)
    }

    /// The contexts that `modality` sees from `context`, in ascending order.
    pub(super) fn sight(&self, modality: Modality, context: Context) -> Vec<Context> {
        let [stage, point, quorum] = context;
        let next: usize = if self.stutter { (stage + 1).min(self.stages - 1) } else { stage + 1 };
        let (members, quorums) = (self.quorums[quorum].iter(), 0..self.quorums.len());
        let stages = match modality {
            Member => return members.map(|&member| [stage, member, quorum]).collect(),
            Quorum => return quorums.map(|other| [stage, point, other]).collect(),
            Previous => stage.saturating_sub(1)..stage,
            Next => next..self.stages.min(next + 1),
            Earlier => 0..stage,
            SoFar => 0..stage + 1,
            Later => next..self.stages,
        };
        stages.map(|other| [other, point, quorum]).collect()
    }

    /// Whether every `count` quorums, not necessarily distinct, share a point.
    pub(super) fn twined(&self, count: usize, meter: &Meter) -> Result<bool> {
        let mut shared: BTreeSet<Vec<usize>> = self.quorums.iter().cloned().collect();
        // Each quorum that matters removes a point, so more than `points` of them add nothing.
        for _ in 1..count.min(self.points) {
            for set in shared.clone() {
                meter.charge(self.quorums.len() * set.len())?;
                within(shared.len() * self.points, meter.limits.items, "shared points")?;
                for quorum in &self.quorums {
                    let common = set.iter().filter(|point| quorum.binary_search(point).is_ok());
                    shared.insert(common.copied().collect());
                }
                if shared.contains(&Vec::new()) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// The contexts within `shape`, in ascending order.
pub fn contexts([stages, points, quorums]: Context) -> impl Iterator<Item = Context> {
    let at = move |n: usize| [n / quorums / points, n / quorums % points, n % quorums];
    (0..stages * points * quorums).map(at)
}
