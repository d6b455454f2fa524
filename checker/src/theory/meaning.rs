//! What formulas mean. A formula's meaning is a table of its values at every context, built from
//! its operands' tables in any [`Algebra`]: that gives both the evaluator and the encoder.

use murphy_formats::theory::{Binary, Binder, Formula, Modality, Term, Theory, Truth, Unary};

use super::algebra::Algebra;
use super::frame::{Context, Frame, POINT, QUORUM, STAGE, contexts};
use super::meter::{Meter, within};
use crate::Error;

/// A value for each context. An axis on which the values cannot depend has length 1.
#[derive(Clone, PartialEq, Eq)]
pub struct Table<V> {
    pub(super) shape: Context,
    /// The values, in the order of their contexts.
    pub values: Vec<V>,
}

impl<V: Copy> Table<V> {
    pub(super) fn constant(value: V) -> Self {
        Self { shape: [1; 3], values: vec![value] }
    }

    pub(super) fn index(&self, context: Context) -> usize {
        context
            .iter()
            .zip(self.shape)
            .fold(0, |index, (&at, length)| index * length + at.min(length - 1))
    }

    /// The value at `context`.
    pub fn at(&self, context: Context) -> V {
        self.values[self.index(context)]
    }

    pub(super) fn map(self, function: impl Fn(V) -> V) -> Self {
        Self { shape: self.shape, values: self.values.into_iter().map(function).collect() }
    }
}

/// What a variable stands for.
#[derive(Clone)]
pub(super) enum Binding<V> {
    Value(usize),
    Table(Table<V>),
}

pub(super) type Meant<A> = Result<Table<<A as Algebra>::Value>, Error>;

/// Gives formulas their meaning in one frame.
pub struct Interpreter<'a, A: Algebra> {
    /// The valuation or the circuit.
    pub algebra: A,
    pub(super) frame: &'a Frame,
    pub(super) meter: &'a Meter<'a>,
    cells: Vec<usize>,
    /// By level.
    bindings: Vec<Binding<A::Value>>,
}

impl<'a, A: Algebra> Interpreter<'a, A> {
    /// An interpreter in the algebra that `algebra` gives for the number of cells.
    pub fn new(
        theory: &Theory,
        frame: &'a Frame,
        meter: &'a Meter<'a>,
        algebra: impl FnOnce(usize) -> Result<A, Error>,
    ) -> Result<Self, Error> {
        // Each level of nesting holds a few tables.
        let contexts = frame.shape().into_iter().fold(1, usize::saturating_mul);
        within(contexts as u64, meter.limits.items / 32, "contexts in a frame")?;
        let cells: Vec<usize> = frame.cells(theory, meter)?;
        let algebra: A = algebra(cells[theory.predicates.len()])?;
        algebra.fits(meter).map(|()| Self { algebra, frame, meter, cells, bindings: Vec::new() })
    }

    /// The meaning of `formula`.
    pub fn table(&mut self, formula: &Formula) -> Meant<A> {
        let crisp = |holds: bool| {
            Table::constant(A::constant(if holds { Truth::True } else { Truth::False }))
        };
        self.meter.charge(1)?;
        match formula {
            Formula::Constant(truth) => Ok(Table::constant(A::constant(*truth))),
            Formula::Twined(count) => Ok(crisp(self.frame.twined(*count, self.meter)?)),
            Formula::Equal(left, right) => Ok(crisp(self.value(*left) == self.value(*right))),
            Formula::Atom(predicate, terms) => self.atom(*predicate, terms),
            Formula::Variable(level) => match &self.bindings[*level] {
                Binding::Table(table) => {
                    self.meter.charge(table.values.len()).map(|()| table.clone())
                }
                Binding::Value(_) => {
                    unreachable!("the parser tells the two kinds of variable apart")
                }
            },
            Formula::Unary(operator, operand) => {
                let operand = self.table(operand)?;
                self.unary(*operator, &operand)
            }
            Formula::Chain(operator, operands) => {
                let mut left = self.table(&operands[0])?;
                for operand in &operands[1..] {
                    let right = self.table(operand)?;
                    left = self.binary(*operator, &left, &right)?;
                }
                Ok(left)
            }
            Formula::Bind(binder @ (Binder::Least | Binder::Greatest), _, body) => {
                self.fixed_point(*binder == Binder::Greatest, self.bindings.len(), body)
            }
            Formula::Bind(Binder::Latest(term), _, body) => self.latest(self.value(*term), body),
            Formula::Bind(binder, _, body) => self.quantified(*binder, body),
        }
    }

    /// The meaning of a binder's `body`.
    pub(super) fn under(&mut self, binding: Binding<A::Value>, body: &Formula) -> Meant<A> {
        self.bindings.push(binding);
        let table = self.table(body);
        self.bindings.pop();
        table
    }

    /// A table whose entries each take about `steps`.
    pub(super) fn tabulate(
        &mut self,
        shape: Context,
        steps: usize,
        entry: impl Fn(&mut A, Context) -> A::Value,
    ) -> Meant<A> {
        let mut values: Vec<A::Value> = Vec::new();
        for context in contexts(shape) {
            values.push(entry(&mut self.algebra, context));
            self.meter.charge(steps)?;
            self.algebra.fits(self.meter)?;
        }
        Ok(Table { shape, values })
    }

    fn value(&self, term: Term) -> usize {
        match term {
            Term::Value(value) => value,
            Term::Variable(level) => match self.bindings[level] {
                Binding::Value(value) => value,
                Binding::Table(_) => {
                    unreachable!("the parser tells the two kinds of variable apart")
                }
            },
        }
    }

    fn atom(&mut self, predicate: usize, terms: &[Term]) -> Meant<A> {
        let Frame { points, values, stages, .. } = *self.frame;
        let arguments: Vec<usize> = terms.iter().map(|&term| self.value(term)).collect();
        let start: usize = self.cells[predicate];
        self.tabulate([stages, points, 1], 1 + terms.len(), |algebra, [stage, point, _]| {
            let offset =
                arguments.iter().fold(stage * points + point, |at, value| at * values + value);
            algebra.cell(start + offset)
        })
    }

    fn unary(&mut self, operator: Unary, operand: &Table<A::Value>) -> Meant<A> {
        let (frame, mut shape, mut steps): (&Frame, Context, usize) =
            (self.frame, operand.shape, 1);
        if let Unary::Any(modality) | Unary::All(modality) = operator {
            steps = frame.shape()[axis(modality)];
            match axis(modality) {
                POINT => (shape[POINT], shape[QUORUM]) = (1, frame.quorums.len()),
                QUORUM => shape[QUORUM] = 1,
                _ => shape[STAGE] = frame.stages,
            }
        }
        self.tabulate(shape, steps, |algebra, context| {
            let value: A::Value = operand.at(context);
            let seen = |modality: Modality| -> Vec<A::Value> {
                frame.sight(modality, context).into_iter().map(|seen| operand.at(seen)).collect()
            };
            let [is_true, is_false] = [value, A::not(value)].map(A::truly);
            match operator {
                Unary::Any(modality) => algebra.join(&seen(modality)),
                Unary::All(modality) => algebra.meet(&seen(modality)),
                Unary::Not => A::not(value),
                Unary::Is([Truth::True]) => is_true,
                Unary::Is([Truth::False]) => is_false,
                Unary::Is([Truth::True, Truth::Both]) => A::not(is_false),
                Unary::Is([Truth::False, Truth::Both]) => A::not(is_true),
                Unary::Is([Truth::True, Truth::False]) => algebra.join(&[is_true, is_false]),
                Unary::Is(_) => A::not(algebra.join(&[is_true, is_false])),
            }
        })
    }

    fn binary(
        &mut self,
        operator: Binary,
        left: &Table<A::Value>,
        right: &Table<A::Value>,
    ) -> Meant<A> {
        let shape: Context = std::array::from_fn(|axis| left.shape[axis].max(right.shape[axis]));
        self.tabulate(shape, 4, |algebra, context| {
            let (p, q) = (left.at(context), right.at(context));
            match operator {
                Binary::And => algebra.meet(&[p, q]),
                Binary::Or => algebra.join(&[p, q]),
                Binary::Weak => algebra.join(&[A::not(p), q]),
                Binary::Strong => algebra.join(&[A::not(p), A::truly(q)]),
                Binary::Below => algebra.below(p, q),
                Binary::Xor => {
                    let cases = [algebra.meet(&[p, A::not(q)]), algebra.meet(&[A::not(p), q])];
                    algebra.join(&cases)
                }
                Binary::Same => {
                    let both_ways = [algebra.below(p, q), algebra.below(q, p)];
                    algebra.meet(&both_ways)
                }
            }
        })
    }

    fn quantified(&mut self, binder: Binder, body: &Formula) -> Meant<A> {
        let operator = if binder == Binder::Forall { Binary::And } else { Binary::Or };
        let mut so_far = self.under(Binding::Value(0), body)?;
        // The maximum of P(v) ∧ P(w) over distinct v and w.
        let mut two = Table::constant(A::constant(Truth::False));
        for value in 1..self.frame.values {
            let instance = self.under(Binding::Value(value), body)?;
            if matches!(binder, Binder::Affine | Binder::Unique) {
                let again = self.binary(Binary::And, &so_far, &instance)?;
                two = self.binary(Binary::Or, &two, &again)?;
            }
            so_far = self.binary(operator, &so_far, &instance)?;
        }
        match binder {
            Binder::Affine => Ok(two.map(A::not)),
            Binder::Unique => self.binary(Binary::And, &so_far, &two.map(A::not)),
            _ => Ok(so_far),
        }
    }

    /// Whether `body` was true of `wanted` at the last earlier stage where it was true of anything.
    fn latest(&mut self, wanted: usize, body: &Formula) -> Meant<A> {
        let mut any = Table::constant(A::constant(Truth::False));
        let mut hit = any.clone();
        for value in 0..self.frame.values {
            let instance = self.under(Binding::Value(value), body)?.map(A::truly);
            any = self.binary(Binary::Or, &any, &instance)?;
            if value == wanted {
                hit = instance;
            }
        }
        let (frame, [_, points, quorums]) = (self.frame, any.shape);
        self.tabulate([frame.stages, points, quorums], 4 * frame.stages, |algebra, context| {
            let earlier = frame.sight(Modality::Earlier, context).into_iter();
            earlier.fold(A::constant(Truth::False), |before, then| {
                let kept = algebra.meet(&[before, A::not(any.at(then))]);
                algebra.join(&[kept, hit.at(then)])
            })
        })
    }
}

/// The axis along which `modality` looks.
pub(super) fn axis(modality: Modality) -> usize {
    match modality {
        Modality::Member => POINT,
        Modality::Quorum => QUORUM,
        _ => STAGE,
    }
}
