//! Frames: the points, values, stages and quorums over which formulas are evaluated.

use std::collections::BTreeSet;
use std::fmt;

use murphy_formats::theory::{Modality, Theory};
use murphy_formats::{Result, codec, require};

use super::context::{Context, Shape};
use super::costs::Allowance;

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
    /// The frame that `theory` declares. Its quorums are the whole set of points, and every union
    /// of one or more declared sets.
    pub fn declared(theory: &Theory, allowance: &Allowance) -> Result<Self> {
        let points = theory.points.len();
        let values = theory.values.len();
        let stages = theory.stages;
        let is_complete = points > 0 && values > 0 && stages > 0 && !theory.quorums.is_empty();
        require!(is_complete, "the theory must declare `points`, `values`, `stages` and `quorums`");
        let quorums = in_order(union_closure(points, &theory.quorums, allowance)?);
        Ok(Self { points, values, stages, stutter: theory.stutter, quorums })
    }

    /// The frame as a `Frames` section holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        codec::encode(&(self.points, self.values, self.stages, &self.quorums))
    }

    /// The length of each axis of its contexts.
    pub fn shape(&self) -> Shape {
        Shape { stages: self.stages, points: self.points, quorums: self.quorums.len() }
    }

    /// The contexts that `modality` sees from a context, in ascending order.
    pub(super) fn seen(&self, modality: Modality, from: Context) -> Vec<Context> {
        let stages = match modality {
            Modality::Member => {
                let members = self.quorums[from.quorum].iter();
                return members.map(|&point| Context { point, ..from }).collect();
            }
            Modality::Quorum => {
                return (0..self.quorums.len()).map(|quorum| Context { quorum, ..from }).collect();
            }
            Modality::Previous => from.stage.saturating_sub(1)..from.stage,
            Modality::Earlier => 0..from.stage,
            Modality::SoFar => 0..from.stage.strict_add(1),
            Modality::Next => self.successor(from.stage).map_or(0..0, |n| n..n.strict_add(1)),
            Modality::Later => self.successor(from.stage).map_or(0..0, |next| next..self.stages),
        };
        stages.map(|stage| Context { stage, ..from }).collect()
    }

    fn successor(&self, stage: usize) -> Option<usize> {
        let next = stage.strict_add(1);
        if next < self.stages { Some(next) } else { self.stutter.then_some(stage) }
    }

    /// Whether every `count` quorums, not necessarily distinct, share a point.
    pub(super) fn is_twined(&self, count: usize, allowance: &Allowance) -> Result<bool> {
        // After n rounds, these are the intersections of up to n + 1 quorums.
        let mut intersections: BTreeSet<Vec<usize>> = self.quorums.iter().cloned().collect();
        // Each quorum that matters removes a point, so more than `points` of them add nothing.
        for _round in 1..count.min(self.points) {
            for set in intersections.clone() {
                allowance.intersect_quorums(self, set.len(), intersections.len())?;
                for quorum in &self.quorums {
                    let shared = set.iter().filter(|point| quorum.binary_search(point).is_ok());
                    intersections.insert(shared.copied().collect());
                }
                if intersections.contains(&Vec::new()) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The same frame, with its quorums in their order.
    pub(crate) fn sorted(self) -> Self {
        Self { quorums: in_order(self.quorums), ..self }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { points, values, stages, quorums, stutter: _ } = self;
        write!(f, "points = {points}, values = {values}, stages = {stages}, quorums = {quorums:?}")
    }
}

/// Quorums go by size, and then by their points.
fn in_order(mut quorums: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    quorums.sort_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b)));
    quorums
}

/// The whole set and every union of generators. The sets so far are closed under union, and stay
/// so if a generator is added along with its union with each of them.
fn union_closure(
    points: usize,
    generators: &[Vec<usize>],
    allowance: &Allowance,
) -> Result<Vec<Vec<usize>>> {
    let whole: Vec<usize> = (0..points).collect();
    let mut closure = BTreeSet::from([whole]);
    for generator in generators {
        if closure.contains(generator) {
            continue;
        }
        allowance.unite_quorums(closure.len(), points)?;
        for quorum in closure.clone() {
            let union: BTreeSet<usize> = quorum.iter().chain(generator).copied().collect();
            closure.insert(union.into_iter().collect());
        }
        closure.insert(generator.clone());
        Allowance::hold_declared_quorums(closure.len())?;
    }
    Ok(closure.into_iter().collect())
}
