//! How the body of a fixed point uses its variable, X. This looks at the formula alone, and errs
//! only by finding more use than there is, which makes a fixed point slower but never wrong.

use std::collections::BTreeSet;

use murphy_formats::Result;
use murphy_formats::theory::{Binary, Binder, BinderLevel, Formula, Modality, TruthTest, Unary};

use super::context::{Axis, Context, Shape};
use super::framed::FramedTheory;

/// How a formula's value can depend on X. The default is not at all.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// Whether raising X may raise it.
    may_rise: bool,
    /// Whether raising X may lower it.
    may_fall: bool,
    /// Whether it may read X at other stages, at other points, and at other quorums.
    links_stages: bool,
    links_points: bool,
    links_quorums: bool,
}

impl Usage {
    pub(super) fn occurs(self) -> bool {
        self.may_rise || self.may_fall
    }

    pub(super) fn is_monotone(self) -> bool {
        !self.may_fall
    }

    /// `shape`, with length 1 on each axis that is not linked.
    pub(super) fn linked_part(self, shape: Shape) -> Shape {
        Shape {
            stages: if self.links_stages { shape.stages } else { 1 },
            points: if self.links_points { shape.points } else { 1 },
            quorums: if self.links_quorums { shape.quorums } else { 1 },
        }
    }

    /// Under an operator that reverses the order.
    fn reversed(self) -> Self {
        Self { may_rise: self.may_fall, may_fall: self.may_rise, ..self }
    }

    /// Under an operator that neither keeps the order nor reverses it.
    fn mixed(self) -> Self {
        Self { may_rise: self.occurs(), may_fall: self.occurs(), ..self }
    }

    /// Under an operator that looks along `axis`.
    fn along(self, axis: Axis) -> Self {
        match axis {
            _ if !self.occurs() => self,
            Axis::Stages => Self { links_stages: true, ..self },
            Axis::Points => Self { links_points: true, ..self },
            Axis::Quorums => Self { links_quorums: true, ..self },
        }
    }

    /// In two operands together.
    fn and(self, other: Self) -> Self {
        Self {
            may_rise: self.may_rise || other.may_rise,
            may_fall: self.may_fall || other.may_fall,
            links_stages: self.links_stages || other.links_stages,
            links_points: self.links_points || other.links_points,
            links_quorums: self.links_quorums || other.links_quorums,
        }
    }

    fn under_unary(self, operator: Unary) -> Self {
        match operator {
            Unary::Is(TruthTest::True | TruthTest::TrueOrBoth) => self,
            Unary::Not | Unary::Is(TruthTest::False | TruthTest::FalseOrBoth) => self.reversed(),
            Unary::Is(TruthTest::Both | TruthTest::TrueOrFalse) => self.mixed(),
            Unary::Any(modality) | Unary::All(modality) => self.along(Axis::of(modality)),
        }
    }

    fn under_binary(self, operator: Binary, is_first_operand: bool) -> Self {
        match operator {
            Binary::WeakImplies | Binary::StrongImplies if is_first_operand => self.reversed(),
            Binary::WeakImplies | Binary::StrongImplies | Binary::And | Binary::Or => self,
            Binary::Xor | Binary::Below | Binary::Same => self.mixed(),
        }
    }

    fn under_binder(self, binder: Binder) -> Self {
        match binder {
            Binder::Forall | Binder::Exists => self,
            Binder::Affine | Binder::Unique => self.mixed(),
            Binder::Latest(_) => self.mixed().along(Axis::Stages),
            // Raising an inner body leaves fewer pre-fixed tables, so their meet can only rise,
            // whether or not that body is monotone in its own variable. `ν` is the dual.
            Binder::Least | Binder::Greatest => {
                self.along(Axis::Stages).along(Axis::Points).along(Axis::Quorums)
            }
        }
    }
}

/// X, in one frame.
#[derive(Clone, Copy)]
pub(super) struct FixedVariable<'a> {
    pub(super) level: BinderLevel,
    pub(super) framed: &'a FramedTheory<'a>,
}

impl FixedVariable<'_> {
    /// How `formula` uses X.
    pub(super) fn usage_in(self, formula: &Formula) -> Result<Usage> {
        self.framed.allowance.visit_formula()?;
        Ok(match formula {
            Formula::Variable(level) => {
                Usage { may_rise: *level == self.level, ..Usage::default() }
            }
            Formula::Constant(_)
            | Formula::Atom { .. }
            | Formula::Twined(_)
            | Formula::Equal { .. } => Usage::default(),
            Formula::Unary { operator, operand } => self.usage_in(operand)?.under_unary(*operator),
            Formula::Bind { binder, body, .. } => self.usage_in(body)?.under_binder(*binder),
            Formula::Chain { operator, operands } => {
                let mut usage = Usage::default();
                for (index, operand) in operands.iter().enumerate() {
                    usage = usage.and(self.usage_in(operand)?.under_binary(*operator, index == 0));
                }
                usage
            }
        })
    }

    /// The least set that holds `start`, and every context at which `body`, evaluated within the
    /// set, may read X.
    pub(super) fn domain_around(self, start: Context, body: &Formula) -> Result<BTreeSet<Context>> {
        let mut domain = BTreeSet::from([start]);
        loop {
            self.framed.allowance.hold_domain(domain.len())?;
            let before = domain.clone();
            self.collect_reads(body, &before, &mut domain)?;
            if domain.len() == before.len() {
                return Ok(domain);
            }
        }
    }

    /// Adds to `reads` the contexts at which `formula`, evaluated at those of `from`, may read X.
    fn collect_reads(
        self,
        formula: &Formula,
        from: &BTreeSet<Context>,
        reads: &mut BTreeSet<Context>,
    ) -> Result {
        self.framed.allowance.follow_reads(from.len())?;
        if from.is_empty() || !self.usage_in(formula)?.occurs() {
            return Ok(());
        }
        match formula {
            Formula::Variable(_) => reads.extend(from),
            Formula::Constant(_)
            | Formula::Atom { .. }
            | Formula::Twined(_)
            | Formula::Equal { .. } => {}
            Formula::Unary { operator, operand } => match *operator {
                Unary::Not | Unary::Is(_) => self.collect_reads(operand, from, reads)?,
                Unary::Any(modality) | Unary::All(modality) => {
                    self.collect_reads(operand, &self.seen(modality, from)?, reads)?;
                }
            },
            Formula::Chain { operands, .. } => {
                for operand in operands {
                    self.collect_reads(operand, from, reads)?;
                }
            }
            Formula::Bind { binder, body, .. } => match binder {
                Binder::Forall | Binder::Exists | Binder::Affine | Binder::Unique => {
                    self.collect_reads(body, from, reads)?;
                }
                Binder::Latest(_) => {
                    self.collect_reads(body, &self.seen(Modality::Earlier, from)?, reads)?;
                }
                // Whether a table is pre-fixed depends on the inner body at every context.
                Binder::Least | Binder::Greatest => {
                    reads.extend(self.framed.frame.shape().contexts());
                }
            },
        }
        Ok(())
    }

    /// The contexts that `modality` sees from any of `from`.
    fn seen(self, modality: Modality, from: &BTreeSet<Context>) -> Result<BTreeSet<Context>> {
        let frame = self.framed.frame;
        self.framed.allowance.look_along(frame, Axis::of(modality), from.len())?;
        let mut seen = BTreeSet::new();
        for &context in from {
            seen.extend(frame.seen(modality, context));
        }
        Ok(seen)
    }
}
