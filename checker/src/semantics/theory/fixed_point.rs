//! Fixed points.
//!
//! A table k is *pre-fixed* for a function F if F(k) ≤ k at every context. `μX. P` is the meet of
//! all the tables that are pre-fixed for k ↦ P[X := k]. That exists for any body, monotone or not.
//! `νX. P` is `¬μX. ¬P[X := ¬X]`, since `¬` reverses the order.
//!
//! There are three ways to compute the meet, and each function below says why its way is exact.
//! The choice among them, and the number of rounds, depend on the formula and on literals and never
//! on what a variable of the circuit stands for. So each is exact in every valuation at once.

use std::collections::BTreeSet;

use murphy_formats::Result;
use murphy_formats::ids::Id;
use murphy_formats::theory::{Binary, BinderLevel, Formula, Modality, Truth, Unary};

use super::circuit::TruthBits;
use super::context::{Context, Shape};
use super::costs;
use super::interpreter::{BoundTo, TheoryInterpreter};
use super::table::TruthTable;
use super::usage::{FixedVariable, Usage};

/// The function F whose pre-fixed tables are wanted.
#[derive(Clone, Copy)]
enum Transformer<'a> {
    /// k ↦ P[X := k]
    Body(&'a Formula),
    /// k ↦ ¬P[X := ¬k], which is monotone if P is, and reads X where P does.
    Dual(&'a Formula),
}

impl<'a> TheoryInterpreter<'a> {
    /// `μX. body`
    pub(super) fn least_fixed_point(&mut self, body: &Formula) -> Result<TruthTable> {
        let x = self.next_variable();
        let usage = x.usage_in(body)?;
        if usage.is_monotone() {
            return self.iterate(Transformer::Body(body), usage);
        }
        if let Some(leader) = leader_test(body, x.level)
            && !x.usage_in(&leader)?.occurs()
        {
            return self.no_other_leader(&leader);
        }
        self.enumerate(Transformer::Body(body))
    }

    /// `νX. body`
    pub(super) fn greatest_fixed_point(&mut self, body: &Formula) -> Result<TruthTable> {
        let usage = self.next_variable().usage_in(body)?;
        let dual = Transformer::Dual(body);
        let least =
            if usage.is_monotone() { self.iterate(dual, usage)? } else { self.enumerate(dual)? };
        Ok(!least)
    }

    /// X, the variable of the binder whose body is about to be entered.
    fn next_variable(&self) -> FixedVariable<'a> {
        FixedVariable { level: BinderLevel::at(self.bound.len()), framed: self.framed }
    }

    /// F(k)
    fn apply(&mut self, function: Transformer, k: TruthTable) -> Result<TruthTable> {
        match function {
            Transformer::Body(body) => self.table_with(BoundTo::Table(k), body),
            Transformer::Dual(body) => Ok(!self.table_with(BoundTo::Table(!k), body)?),
        }
    }

    /// For a monotone F, applies it to `f` again and again.
    ///
    /// The tables rise, and stay below every pre-fixed table. So once one repeats, it is the least
    /// pre-fixed table. Equal literals show a repeat, but in a circuit a repeat need not show, so
    /// the rounds are also counted.
    ///
    /// Call an axis *linked* if F may read X elsewhere along it. Contexts that differ on another
    /// axis do not affect each other, so the table falls into independent groups of K entries, where
    /// K is the product of its linked lengths. An entry can rise only twice, from `f` to `b` to `t`,
    /// and a group that stands still for a round does so for ever. So 2K rounds are enough.
    ///
    /// K is known after the first round. On each axis, an operator's length is a constant or the
    /// greatest of its operands', so the shape does not change again.
    fn iterate(&mut self, function: Transformer, usage: Usage) -> Result<TruthTable> {
        let mut table = TruthTable::constant(TruthBits::F);
        let mut rounds: usize = 0;
        loop {
            let next = self.apply(function, table.clone())?;
            rounds = rounds.strict_add(1);
            let enough = usage.linked_part(next.shape).size().strict_mul(2);
            if next == table || rounds >= enough {
                return Ok(next);
            }
            table = next;
        }
    }

    /// `μX. ¬◇(leader ∧ X)`, where `leader` does not mention X.
    ///
    /// Take a context with point p. Raising a pre-fixed k at other contexts only lowers the body,
    /// so k stays pre-fixed, and its least value here is found with `t` everywhere else. Let R be
    /// the maximum of `leader` over the quorum's other points. One condition remains:
    ///
    /// - If p is not in the quorum, it is k(p) ≥ ¬R, and the least value is ¬R.
    /// - If it is, k(p) ≥ ¬(R ∨ (leader(p) ∧ k(p))). So `f` will do only if R is `t`. Otherwise `b`
    ///   will do if R or leader(p) is valid, and `t` always does. That is ¬(R ∨ (leader(p) ∧ b)).
    fn no_other_leader(&mut self, leader: &Formula) -> Result<TruthTable> {
        let frame = self.framed.frame;
        // X is never read, but the levels of the binders inside count it.
        let unread = BoundTo::Table(TruthTable::constant(TruthBits::F));
        let leader = self.table_with(unread, leader)?;
        let shape = Shape { stages: leader.shape.stages, ..frame.shape() };
        self.tabulate(shape, costs::no_other_leader(frame), |circuit, context| {
            let mut rivals = Vec::new();
            for member in frame.seen(Modality::Member, context) {
                let k = if member == context { TruthBits::B } else { TruthBits::T };
                rivals.push(circuit.meet(&[leader.at(member), k]));
            }
            !circuit.join(&rivals)
        })
    }

    /// For any F, follows the definition on one small *domain* of contexts at a time.
    ///
    /// A domain D is a set within which F, at the contexts of D, reads X. A table that is pre-fixed
    /// on D and `t` elsewhere is pre-fixed everywhere, as nothing is above `t`. And any pre-fixed
    /// table can be raised to such a one without changing it, or F of it, on D. So on D, the meet of
    /// those tables is the meet of all. Domains may overlap, and then agree.
    fn enumerate(&mut self, function: Transformer) -> Result<TruthTable> {
        let (Transformer::Body(body) | Transformer::Dual(body)) = function;
        let top = self.tabulate(self.framed.frame.shape(), costs::SIMPLE, |_, _| TruthBits::T)?;
        let mut result = top.clone();
        let mut settled: BTreeSet<Context> = BTreeSet::new();
        for context in top.shape.contexts() {
            if settled.contains(&context) {
                continue;
            }
            let domain = self.next_variable().domain_around(context, body)?;
            let upper_bounds = self.upper_bounds(function, &domain, &top)?;
            for (&there, bounds) in domain.iter().zip(&upper_bounds) {
                result.set(there, self.circuit.meet(bounds));
            }
            settled.extend(domain);
        }
        Ok(result)
    }

    /// For each context of `domain`, one value for each table that is `t` outside the domain: the
    /// table's own value there if it is pre-fixed, and otherwise `t`, which changes no meet.
    fn upper_bounds(
        &mut self,
        function: Transformer,
        domain: &BTreeSet<Context>,
        top: &TruthTable,
    ) -> Result<Vec<Vec<TruthBits>>> {
        let allowance = self.framed.allowance;
        let exponent = u32::try_from(domain.len()).unwrap_or(u32::MAX);
        let candidates = Truth::ALL.len().saturating_pow(exponent);
        allowance.hold_candidates(candidates)?;
        let mut upper_bounds = vec![Vec::new(); domain.len()];
        for number in 0..candidates {
            let candidate = candidate(number, domain, top);
            allowance.copy_table(top)?;
            let image = self.apply(function, candidate.clone())?;
            let is_below =
                |&there: &Context| self.circuit.below(image.at(there), candidate.at(there));
            let conditions: Vec<TruthBits> = domain.iter().map(is_below).collect();
            let is_pre_fixed = self.circuit.meet(&conditions);
            for (&there, bounds) in domain.iter().zip(&mut upper_bounds) {
                bounds.push(self.circuit.join(&[!is_pre_fixed, candidate.at(there)]));
            }
            self.circuit.require_within(allowance)?;
        }
        Ok(upper_bounds)
    }
}

/// `top`, but with the ternary digits of `number` at the contexts of `domain`, the lowest first.
fn candidate(mut number: usize, domain: &BTreeSet<Context>, top: &TruthTable) -> TruthTable {
    let mut table = top.clone();
    for &context in domain {
        table.set(context, Truth::ALL[number % 3].into());
        number /= 3;
    }
    table
}

/// If `body` is `¬◇(… ∧ X ∧ …)`, the conjunction of the conjuncts other than the first X.
fn leader_test(body: &Formula, x: BinderLevel) -> Option<Formula> {
    let Formula::Unary { operator: Unary::Not, operand: negated } = body else { return None };
    let Formula::Unary { operator: Unary::Any(Modality::Member), operand } = &**negated else {
        return None;
    };
    let Formula::Chain { operator: Binary::And, operands } = &**operand else { return None };
    let position = operands.iter().position(|conjunct| *conjunct == Formula::Variable(x))?;
    let mut others = operands.clone();
    others.remove(position);
    Some(Formula::Chain { operator: Binary::And, operands: others })
}
