//! What formulas mean. A formula's table is built from the tables of its operands.
//!
//! Operands are built from left to right, and entries in ascending order of their contexts. That
//! order numbers the gates, so it is part of the certificate format.

use murphy_formats::ids::Id;
use murphy_formats::theory::{Binary, Binder, BinderLevel, Formula, Modality, PredicateId};
use murphy_formats::theory::{Term, Truth, Unary, ValueId};
use murphy_formats::{Result, require};

use super::circuit::{Circuit, TruthBits};
use super::context::{Axis, Context, Shape};
use super::costs;
use super::framed::FramedTheory;
use super::table::TruthTable;
use crate::base::id_vec::IdVec;

/// What a variable stands for. The parser lets a variable appear only where its kind belongs.
pub(super) enum BoundTo {
    /// For a quantifier's or `latest`'s variable.
    Value(ValueId),
    /// For a fixed point's variable.
    Table(TruthTable),
}

/// Gives formulas their meaning in one frame.
pub struct TheoryInterpreter<'a> {
    pub(super) framed: &'a FramedTheory<'a>,
    pub(super) circuit: Circuit,
    /// A truth value for each cell, if formulas are evaluated and not encoded.
    valuation: Option<&'a [Truth]>,
    /// The variables of the binders around the formula in hand.
    pub(super) bound: IdVec<BinderLevel, BoundTo>,
}

impl<'a> TheoryInterpreter<'a> {
    /// An interpreter whose tables hold constants: the values of formulas in `valuation`.
    pub fn evaluator(framed: &'a FramedTheory<'a>, valuation: &'a [Truth]) -> Result<Self> {
        let cells = framed.cell_count();
        require!(valuation.len() == cells, "the valuation must have {cells} cells");
        let circuit = Circuit::with_cells(0);
        Ok(Self { framed, circuit, valuation: Some(valuation), bound: IdVec::default() })
    }

    /// An interpreter whose tables hold literals of `circuit`, which has an input for each cell.
    pub fn encoder(framed: &'a FramedTheory<'a>, circuit: Circuit) -> Self {
        Self { framed, circuit, valuation: None, bound: IdVec::default() }
    }

    /// The circuit so far, to which a rule may add clauses of its own.
    pub(crate) fn circuit(&mut self) -> &mut Circuit {
        &mut self.circuit
    }

    /// The circuit, with every gate that the tables so far have needed.
    pub fn into_circuit(self) -> Circuit {
        self.circuit
    }

    /// The meaning of `formula`.
    pub fn table(&mut self, formula: &Formula) -> Result<TruthTable> {
        let allowance = self.framed.allowance;
        allowance.visit_formula()?;
        match formula {
            Formula::Constant(truth) => Ok(TruthTable::constant((*truth).into())),
            Formula::Twined(count) => Ok(crisp(self.framed.frame.is_twined(*count, allowance)?)),
            Formula::Equal { left, right } => Ok(crisp(self.value(*left) == self.value(*right))),
            Formula::Atom { predicate, arguments } => self.atom(*predicate, arguments),
            Formula::Variable(level) => self.variable(*level),
            Formula::Unary { operator, operand } => self.unary(*operator, operand),
            Formula::Chain { operator, operands } => self.chain(*operator, operands),
            Formula::Bind { binder, body, .. } => match *binder {
                Binder::Forall => self.over_values(Binary::And, body),
                Binder::Exists => self.over_values(Binary::Or, body),
                Binder::Affine => Ok(!self.count_instances(body)?.two),
                Binder::Unique => {
                    let AtLeast { one, two } = self.count_instances(body)?;
                    self.binary(Binary::And, &one, &!two)
                }
                Binder::Latest(term) => self.latest(self.value(term), body),
                Binder::Least => self.least_fixed_point(body),
                Binder::Greatest => self.greatest_fixed_point(body),
            },
        }
    }

    /// The meaning of a binder's `body`, with its variable bound.
    pub(super) fn table_with(&mut self, variable: BoundTo, body: &Formula) -> Result<TruthTable> {
        self.bound.add(variable);
        let table = self.table(body);
        self.bound.pop();
        table
    }

    /// A table with `entry`'s value at each context of `shape`.
    pub(super) fn tabulate(
        &mut self,
        shape: Shape,
        price: costs::EntryPrice,
        entry: impl Fn(&mut Circuit, Context) -> TruthBits,
    ) -> Result<TruthTable> {
        let allowance = self.framed.allowance;
        let mut entries = Vec::new();
        for context in shape.contexts() {
            entries.push(entry(&mut self.circuit, context));
            allowance.compute_entry(price)?;
            self.circuit.require_within(allowance)?;
        }
        Ok(TruthTable { shape, entries })
    }

    fn value(&self, term: Term) -> ValueId {
        match term {
            Term::Value(value) => value,
            Term::Variable(level) => match self.bound[level] {
                BoundTo::Value(value) => value,
                BoundTo::Table(_) => unreachable!("a fixed point's variable is no term"),
            },
        }
    }

    fn variable(&self, level: BinderLevel) -> Result<TruthTable> {
        let BoundTo::Table(table) = &self.bound[level] else {
            unreachable!("a quantified variable is no formula");
        };
        self.framed.allowance.copy_table(table)?;
        Ok(table.clone())
    }

    fn atom(&mut self, predicate: PredicateId, terms: &[Term]) -> Result<TruthTable> {
        let framed = self.framed;
        let valuation = self.valuation;
        let arguments: Vec<ValueId> = terms.iter().map(|&term| self.value(term)).collect();
        let shape = Shape { quorums: 1, ..framed.frame.shape() };
        self.tabulate(shape, costs::atom(terms.len()), |_, context| {
            let cell = framed.cell(predicate, &arguments, context);
            match valuation {
                Some(valuation) => valuation[cell.index()].into(),
                None => TruthBits::of_cell(cell),
            }
        })
    }

    fn unary(&mut self, operator: Unary, operand: &Formula) -> Result<TruthTable> {
        let operand = self.table(operand)?;
        match operator {
            Unary::Not => self.tabulate(operand.shape, costs::SIMPLE, |_, at| !operand.at(at)),
            Unary::Is(test) => self.tabulate(operand.shape, costs::SIMPLE, |circuit, context| {
                circuit.test(test, operand.at(context))
            }),
            Unary::Any(modality) => self.modal(modality, &operand, Circuit::join),
            Unary::All(modality) => self.modal(modality, &operand, Circuit::meet),
        }
    }

    /// At each context, `combine` of the operand's values at the contexts that `modality` sees.
    fn modal(
        &mut self,
        modality: Modality,
        operand: &TruthTable,
        combine: impl Fn(&mut Circuit, &[TruthBits]) -> TruthBits,
    ) -> Result<TruthTable> {
        let frame = self.framed.frame;
        let axis = Axis::of(modality);
        let shape = match axis {
            // Which points are seen depends on the current quorum, and not on the point.
            Axis::Points => Shape { points: 1, quorums: frame.quorums.len(), ..operand.shape },
            // Every context sees all the quorums.
            Axis::Quorums => Shape { quorums: 1, ..operand.shape },
            Axis::Stages => Shape { stages: frame.stages, ..operand.shape },
        };
        self.tabulate(shape, costs::modal(frame, axis), |circuit, context| {
            let seen = frame.seen(modality, context).into_iter();
            let values: Vec<TruthBits> = seen.map(|there| operand.at(there)).collect();
            combine(circuit, &values)
        })
    }

    fn chain(&mut self, operator: Binary, operands: &[Formula]) -> Result<TruthTable> {
        let mut so_far = self.table(&operands[0])?;
        for operand in &operands[1..] {
            let next = self.table(operand)?;
            so_far = self.binary(operator, &so_far, &next)?;
        }
        Ok(so_far)
    }

    fn binary(&mut self, operator: Binary, p: &TruthTable, q: &TruthTable) -> Result<TruthTable> {
        self.tabulate(p.shape.covering(q.shape), costs::BINARY, |circuit, context| {
            circuit.binary(operator, p.at(context), q.at(context))
        })
    }

    /// The meaning of `body`, with its variable standing for `value`.
    fn instance(&mut self, value: ValueId, body: &Formula) -> Result<TruthTable> {
        self.table_with(BoundTo::Value(value), body)
    }

    /// The instances of `body`, with `operator` between them. A frame has at least one value.
    fn over_values(&mut self, operator: Binary, body: &Formula) -> Result<TruthTable> {
        let mut so_far = self.instance(ValueId(0), body)?;
        for value in ValueId::below(self.framed.frame.values).skip(1) {
            let instance = self.instance(value, body)?;
            so_far = self.binary(operator, &so_far, &instance)?;
        }
        Ok(so_far)
    }

    fn count_instances(&mut self, body: &Formula) -> Result<AtLeast> {
        let mut one = self.instance(ValueId(0), body)?;
        let mut two = crisp(false);
        for value in ValueId::below(self.framed.frame.values).skip(1) {
            let instance = self.instance(value, body)?;
            // `∧` distributes over `∨`, so this pairs the instance with each one before it.
            let with_earlier = self.binary(Binary::And, &one, &instance)?;
            two = self.binary(Binary::Or, &two, &with_earlier)?;
            one = self.binary(Binary::Or, &one, &instance)?;
        }
        Ok(AtLeast { one, two })
    }

    /// Whether `body` was `t` of `wanted` at the last earlier stage where it was `t` of any value.
    fn latest(&mut self, wanted: ValueId, body: &Formula) -> Result<TruthTable> {
        let frame = self.framed.frame;
        let mut of_any = crisp(false);
        let mut of_wanted = crisp(false);
        for value in ValueId::below(frame.values) {
            let instance = self.instance(value, body)?.map(TruthBits::truly);
            of_any = self.binary(Binary::Or, &of_any, &instance)?;
            if value == wanted {
                of_wanted = instance;
            }
        }
        let shape = Shape { stages: frame.stages, ..of_any.shape };
        self.tabulate(shape, costs::latest(frame), |circuit, context| {
            // A stage at which any value holds overwrites the answer of those before it.
            let mut answer = TruthBits::F;
            for then in frame.seen(Modality::Earlier, context) {
                let kept = circuit.meet(&[answer, !of_any.at(then)]);
                answer = circuit.join(&[kept, of_wanted.at(then)]);
            }
            answer
        })
    }
}

/// How far a body P holds of one value, and of two.
struct AtLeast {
    /// The maximum of P(v).
    one: TruthTable,
    /// The maximum of P(v) ∧ P(w) over distinct v and w.
    two: TruthTable,
}

/// `t` everywhere, or `f` everywhere.
fn crisp(holds: bool) -> TruthTable {
    TruthTable::constant(if holds { TruthBits::T } else { TruthBits::F })
}
