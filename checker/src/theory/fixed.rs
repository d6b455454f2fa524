//! Fixed points. `μX.P` is the meet of the tables k with P[X := k] ≤ k, and `νX.P` is
//! `¬μX.¬P[X := ¬X]`. Each of the three ways to compute that here is exact.

use std::collections::BTreeSet;

use murphy_formats::theory::Truth::{Both, False, True};
use murphy_formats::theory::{Binary, Binder, Formula, Modality, Unary};

use super::algebra::Algebra;
use super::frame::{Context, POINT, QUORUM, STAGE, contexts};
use super::meaning::{Binding, Interpreter, Meant, Table, axis};
use super::meter::within;
use crate::Error;

type Contexts = BTreeSet<Context>;

/// How a formula uses a variable, as a set of bits; 0 if it does not. Bit `1 << axis` says that
/// the variable is read at other places along that axis.
type Usage = u8;
const ANYWHERE: Usage = 1 << STAGE | 1 << POINT | 1 << QUORUM;
const POSITIVE: Usage = 8;
const NEGATIVE: Usage = 16;

impl<A: Algebra> Interpreter<'_, A> {
    /// The fixed point whose variable has `level`.
    pub(super) fn fixed_point(&mut self, greatest: bool, level: usize, body: &Formula) -> Meant<A> {
        let dual = |table: Table<A::Value>| if greatest { table.map(A::not) } else { table };
        let step = |this: &mut Self, table| this.under(Binding::Table(dual(table)), body).map(dual);
        let usage: Usage = self.usage(body, level, POSITIVE)?;
        if usage & NEGATIVE == 0 {
            return self.iterate(usage, step).map(dual);
        }
        if let Some(leader) = leader_test(body, level).filter(|_| !greatest)
            && self.usage(&leader, level, POSITIVE)? == 0
        {
            return self.no_other(&leader);
        }
        self.enumerate(level, body, step).map(dual)
    }

    /// For a monotone body, iterates from `f`. Contexts that differ along an axis on which X is not
    /// read are independent, and a rising chain of tables of K contexts has at most 2K steps.
    fn iterate(
        &mut self,
        usage: Usage,
        step: impl Fn(&mut Self, Table<A::Value>) -> Meant<A>,
    ) -> Meant<A> {
        let (mut table, mut round) = (Table::constant(A::constant(False)), 1);
        loop {
            let next = step(self, table.clone())?;
            let linked = (0..3).filter(|axis| usage >> axis & 1 == 1).map(|axis| next.shape[axis]);
            if next == table || round >= 2 * linked.product::<usize>() {
                return Ok(next);
            }
            (table, round) = (next, round + 1);
        }
    }

    /// `μX.¬◇(leader ∧ X)`. A pre-fixed k is least at p when it is `t` at every other point, and
    /// then k(p) ≥ ¬(others ∨ (leader(p) ∧ k(p))) if p is in the quorum, and k(p) ≥ ¬others if not.
    fn no_other(&mut self, leader: &Formula) -> Meant<A> {
        let unused = Binding::Table(Table::constant(A::constant(False)));
        let (frame, leader) = (self.frame, self.under(unused, leader)?);
        let shape: Context = [leader.shape[STAGE], frame.points, frame.quorums.len()];
        self.tabulate(shape, frame.points, |algebra, context| {
            let mut rivals: Vec<A::Value> = Vec::new();
            for member in frame.sight(Modality::Member, context) {
                let most = A::constant(if member == context { Both } else { True });
                rivals.push(algebra.meet(&[leader.at(member), most]));
            }
            A::not(algebra.join(&rivals))
        })
    }

    /// By the definition. If the body reads X only within a set D when evaluated in D, then the
    /// tables that are pre-fixed on D, and `t` elsewhere, are pre-fixed and give the meet on D.
    fn enumerate(
        &mut self,
        level: usize,
        body: &Formula,
        step: impl Fn(&mut Self, Table<A::Value>) -> Meant<A>,
    ) -> Meant<A> {
        let top = self.tabulate(self.frame.shape(), 1, |_, _| A::constant(True))?;
        let (mut result, mut settled) = (top.clone(), Contexts::new());
        for context in contexts(top.shape) {
            if settled.contains(&context) {
                continue;
            }
            let closed: Contexts = self.closure(context, level, body)?;
            let count: u64 = 3u64.saturating_pow(closed.len() as u32);
            within(count, self.meter.limits.items / 32, "candidates for a fixed point")?;
            let mut bounds: Vec<Vec<A::Value>> = vec![Vec::new(); closed.len()];
            for number in 0..count {
                let mut candidate = top.clone();
                for (place, &at) in closed.iter().enumerate() {
                    let digit = number / 3u64.pow(place as u32) % 3;
                    candidate.values[top.index(at)] =
                        A::constant([False, Both, True][digit as usize]);
                }
                self.meter.charge(top.values.len())?;
                let image = step(self, candidate.clone())?;
                let below: Vec<A::Value> = closed
                    .iter()
                    .map(|&at| self.algebra.below(image.at(at), candidate.at(at)))
                    .collect();
                let excluded: A::Value = A::not(self.algebra.meet(&below));
                for (bounds, &at) in bounds.iter_mut().zip(&closed) {
                    bounds.push(self.algebra.join(&[excluded, candidate.at(at)]));
                }
                self.algebra.fits(self.meter)?;
            }
            for (bounds, &at) in bounds.iter().zip(&closed) {
                result.values[top.index(at)] = self.algebra.meet(bounds);
            }
            settled.extend(closed);
        }
        Ok(result)
    }

    /// `start` with every context that is reached from it through reads of the variable.
    fn closure(&self, start: Context, level: usize, body: &Formula) -> Result<Contexts, Error> {
        let (mut closed, mut size): (Contexts, usize) = (BTreeSet::from([start]), 0);
        let most: u64 = self.meter.limits.mu_contexts;
        while size < closed.len() {
            size = closed.len();
            within(size as u64, most, "contexts in a nonmonotone fixed point")?;
            closed.extend(self.reads(body, level, &closed)?);
        }
        Ok(closed)
    }

    /// The contexts at which `formula`, evaluated at `from`, may read the variable.
    fn reads(&self, formula: &Formula, level: usize, from: &Contexts) -> Result<Contexts, Error> {
        let moved = |modality: Modality| -> Result<Contexts, Error> {
            self.meter.charge(from.len() * self.frame.shape()[axis(modality)])?;
            let mut seen: Contexts = BTreeSet::new();
            from.iter().for_each(|&context| seen.extend(self.frame.sight(modality, context)));
            Ok(seen)
        };
        self.meter.charge(from.len())?;
        match formula {
            _ if from.is_empty() || self.usage(formula, level, POSITIVE)? == 0 => {
                Ok(BTreeSet::new())
            }
            Formula::Bind(Binder::Least | Binder::Greatest, ..) => {
                Ok(contexts(self.frame.shape()).collect())
            }
            Formula::Bind(Binder::Latest(_), _, body) => {
                self.reads(body, level, &moved(Modality::Earlier)?)
            }
            Formula::Unary(Unary::Any(modality) | Unary::All(modality), operand) => {
                self.reads(operand, level, &moved(*modality)?)
            }
            Formula::Unary(_, inner) | Formula::Bind(_, _, inner) => self.reads(inner, level, from),
            Formula::Chain(_, operands) => {
                operands.iter().try_fold(BTreeSet::new(), |mut read, operand| {
                    read.extend(self.reads(operand, level, from)?);
                    Ok(read)
                })
            }
            _ => Ok(from.clone()),
        }
    }

    /// How `formula` uses the variable, if it stands where an occurrence would have usage `here`.
    fn usage(&self, formula: &Formula, level: usize, here: Usage) -> Result<Usage, Error> {
        self.meter.charge(1)?;
        let mixed: Usage = here | POSITIVE | NEGATIVE;
        let flipped: Usage = if here == mixed { here } else { here ^ POSITIVE ^ NEGATIVE };
        let (inner, there): (&Formula, Usage) = match formula {
            Formula::Variable(variable) if *variable == level => return Ok(here),
            Formula::Unary(Unary::Not | Unary::Is([False] | [False, Both]), inner) => {
                (inner, flipped)
            }
            Formula::Unary(Unary::Is([True] | [True, Both]), inner) => (inner, here),
            Formula::Unary(Unary::Any(modality) | Unary::All(modality), inner) => {
                (inner, here | 1 << axis(*modality))
            }
            Formula::Bind(Binder::Forall | Binder::Exists, _, inner) => (inner, here),
            Formula::Bind(Binder::Least | Binder::Greatest, _, inner) => (inner, here | ANYWHERE),
            Formula::Unary(_, inner) | Formula::Bind(_, _, inner) => (inner, mixed),
            Formula::Chain(operator, operands) => {
                return operands.iter().enumerate().try_fold(0, |usage, (index, operand)| {
                    let there: Usage = match operator {
                        Binary::Weak | Binary::Strong if index == 0 => flipped,
                        Binary::Weak | Binary::Strong | Binary::And | Binary::Or => here,
                        Binary::Xor | Binary::Below | Binary::Same => mixed,
                    };
                    Ok(usage | self.usage(operand, level, there)?)
                });
            }
            _ => return Ok(0),
        };
        self.usage(inner, level, there)
    }
}

/// A, if `body` is `¬◇(A ∧ X)` or `¬◇(X ∧ A)`.
fn leader_test(body: &Formula, level: usize) -> Option<Formula> {
    let Formula::Unary(Unary::Not, seen) = body else { return None };
    let Formula::Unary(Unary::Any(Modality::Member), both) = &**seen else { return None };
    let Formula::Chain(Binary::And, conjuncts) = &**both else { return None };
    let mut rest: Vec<Formula> = conjuncts.clone();
    rest.remove(conjuncts.iter().position(|conjunct| *conjunct == Formula::Variable(level))?);
    Some(Formula::Chain(Binary::And, rest))
}
