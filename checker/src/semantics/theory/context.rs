//! The places at which a formula has a value.

use murphy_formats::theory::Modality;

/// A stage, a point and a current quorum, which need not hold the point. Contexts are ordered by
/// these fields, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Context {
    /// The stage, from 0.
    pub stage: usize,
    /// The point, from 0.
    pub point: usize,
    /// The index of the quorum in its frame.
    pub quorum: usize,
}

/// One of the three fields of a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Stages,
    Points,
    Quorums,
}

impl Axis {
    /// The axis along which `modality` looks. It leaves the other two as they are.
    pub(super) fn of(modality: Modality) -> Self {
        match modality {
            Modality::Member => Self::Points,
            Modality::Quorum => Self::Quorums,
            Modality::Previous
            | Modality::Next
            | Modality::Earlier
            | Modality::SoFar
            | Modality::Later => Self::Stages,
        }
    }
}

/// A length for each axis. None is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of stages.
    pub stages: usize,
    /// The number of points.
    pub points: usize,
    /// The number of quorums.
    pub quorums: usize,
}

impl Shape {
    /// The shape of something that is the same at every context.
    pub(super) const CONSTANT: Self = Self { stages: 1, points: 1, quorums: 1 };

    pub(super) fn length(self, axis: Axis) -> usize {
        match axis {
            Axis::Stages => self.stages,
            Axis::Points => self.points,
            Axis::Quorums => self.quorums,
        }
    }

    /// The number of contexts, or `usize::MAX` if there are more.
    pub(super) fn size(self) -> usize {
        self.stages.saturating_mul(self.points).saturating_mul(self.quorums)
    }

    /// The greater length on each axis.
    pub(super) fn covering(self, other: Self) -> Self {
        Self {
            stages: self.stages.max(other.stages),
            points: self.points.max(other.points),
            quorums: self.quorums.max(other.quorums),
        }
    }

    /// The contexts, in ascending order.
    pub fn contexts(self) -> impl Iterator<Item = Context> {
        std::iter::successors(Some(Context::default()), move |&context| self.after(context))
    }

    #[inline]
    fn after(self, Context { stage, point, quorum }: Context) -> Option<Context> {
        let step = |index: usize, length: usize| index.checked_add(1).filter(|&next| next < length);
        if let Some(quorum) = step(quorum, self.quorums) {
            return Some(Context { stage, point, quorum });
        }
        if let Some(point) = step(point, self.points) {
            return Some(Context { stage, point, quorum: 0 });
        }
        step(stage, self.stages).map(|stage| Context { stage, point: 0, quorum: 0 })
    }

    /// The position of `context` among the contexts. An axis of length 1 is read at 0.
    #[inline]
    pub(super) fn position(self, context: Context) -> usize {
        let descend = |outer: usize, index: usize, length: usize| {
            if length == 1 { outer } else { outer.strict_mul(length).strict_add(index) }
        };
        let of_stage = descend(0, context.stage, self.stages);
        let of_point = descend(of_stage, context.point, self.points);
        descend(of_point, context.quorum, self.quorums)
    }
}
