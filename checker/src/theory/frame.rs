//! Frames: the points, values, stages and quorums over which formulas are evaluated.

use std::collections::BTreeSet;
use std::ops::Range;

use murphy_formats::codec;
use murphy_formats::theory::{Modality, Theory};

use super::meter::{Meter, within};
use crate::Error;
use murphy_formats::require;

/// The most quorums that a declared frame may close to.
const MAX_QUORUMS: u64 = 4096;

/// A stage, a point and the index of a quorum. The point need not be in the quorum.
pub type Context = [usize; 3];
/// The axes of a context.
pub(super) const STAGE: usize = 0;
pub(super) const POINT: usize = 1;
pub(super) const QUORUM: usize = 2;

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
    pub fn declared(theory: &Theory, meter: &Meter) -> Result<Self, Error> {
        let (points, values, stages) = (theory.points.len(), theory.values.len(), theory.stages);
        let complete: bool = ![points, values, stages, theory.quorums.len()].contains(&0);
        require!(complete, "the theory must declare `points`, `values`, `stages` and `quorums`");
        let mut closure: BTreeSet<Vec<usize>> = BTreeSet::from([(0..points).collect()]);
        for generator in &theory.quorums {
            if closure.contains(generator) {
                continue;
            }
            meter.charge(closure.len() * points)?;
            within((closure.len() * points) as u64, meter.limits.items, "members of quorums")?;
            for quorum in closure.clone().iter().chain([generator]) {
                let union: BTreeSet<usize> = quorum.iter().chain(generator).copied().collect();
                closure.insert(union.into_iter().collect());
            }
            within(closure.len() as u64, MAX_QUORUMS, "quorums in the union closure")?;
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
    pub fn cells(&self, theory: &Theory, meter: &Meter) -> Result<Vec<usize>, Error> {
        let mut starts: Vec<usize> = vec![0];
        let mut total: usize = 0;
        for &(_, arity) in &theory.predicates {
            let arguments: usize = self.values.saturating_pow(arity as u32);
            total = total
                .saturating_add(arguments.saturating_mul(self.stages).saturating_mul(self.points));
            starts.push(total);
        }
        within(total as u64, (meter.limits.items / 4).min(1 << 28), "cells")?;
        meter.charge(total).map(|()| starts)
    }

    /// The contexts that `modality` sees from `context`, in ascending order.
    pub(super) fn sight(&self, modality: Modality, context: Context) -> Vec<Context> {
        let [stage, point, quorum] = context;
        let next: usize = if self.stutter { (stage + 1).min(self.stages - 1) } else { stage + 1 };
        let stages: Range<usize> = match modality {
            Modality::Member => {
                return self.quorums[quorum]
                    .iter()
                    .map(|&member| [stage, member, quorum])
                    .collect();
            }
            Modality::Quorum => {
                return (0..self.quorums.len()).map(|other| [stage, point, other]).collect();
            }
            Modality::Previous => stage.saturating_sub(1)..stage,
            Modality::Next => next..self.stages.min(next + 1),
            Modality::Earlier => 0..stage,
            Modality::SoFar => 0..stage + 1,
            Modality::Later => next..self.stages,
        };
        stages.map(|other| [other, point, quorum]).collect()
    }

    /// Whether every `count` quorums, not necessarily distinct, share a point.
    pub(super) fn twined(&self, count: usize, meter: &Meter) -> Result<bool, Error> {
        let mut shared: BTreeSet<Vec<usize>> = self.quorums.iter().cloned().collect();
        // Each quorum that matters removes a point, so more than `points` of them add nothing.
        for _ in 1..count.min(self.points) {
            for set in shared.clone() {
                meter.charge(self.quorums.len() * set.len())?;
                within((shared.len() * self.points) as u64, meter.limits.items, "shared points")?;
                for quorum in &self.quorums {
                    let mut rest: Vec<usize> = set.clone();
                    rest.retain(|point| quorum.binary_search(point).is_ok());
                    if rest.is_empty() {
                        return Ok(false);
                    }
                    shared.insert(rest);
                }
            }
        }
        Ok(true)
    }
}

/// The contexts within `shape`, in ascending order.
pub fn contexts([stages, points, quorums]: Context) -> impl Iterator<Item = Context> {
    let count: usize = stages * points * quorums;
    (0..count)
        .map(move |index| [index / quorums / points, index / quorums % points, index % quorums])
}
