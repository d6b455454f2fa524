//! Fixed points. `μX.P` is the meet of the tables k with P[X := k] ≤ k, and `νX.P` is
//! `¬μX.¬P[X := ¬X]`. Each of the three ways to compute that here is exact.
//!
//! X is not yet bound in any of these functions, so its level is the number of bindings.

use super::*;

type Contexts = BTreeSet<Context>;

/// The function whose least pre-fixed point is wanted.
type Step<'a> = dyn Fn(&mut Interpreter, Table) -> Result<Table> + 'a;

/// How a formula uses X, as a set of bits; 0 if it does not. Bit `1 << axis` says that X is read
/// at other places along that axis.
type Usage = u8;
const ANYWHERE: Usage = 0b111;
const POSITIVE: Usage = 8;
const NEGATIVE: Usage = 16;

impl Interpreter<'_> {
    /// `μX.body` or `νX.body`.
    pub(super) fn fixed_point(&mut self, binder: Binder, body: &Formula) -> Result<Table> {
        let dual = |table: Table| if binder == Greatest { table.map(not) } else { table };
        let step: &Step = &|this, table| this.under(0, dual(table), body).map(dual);
        let usage: Usage = self.usage(body, POSITIVE)?;
        match leader_test(body, self.bindings.len()).filter(|_| binder == Least) {
            _ if usage & NEGATIVE == 0 => self.iterate(usage, step).map(dual),
            Some(leader) if self.usage(&leader, POSITIVE)? == 0 => self.no_other(&leader),
            _ => self.enumerate(body, step).map(dual),
        }
    }

    /// For a monotone body, iterates from `f`. Contexts that differ along an axis on which X is not
    /// read are independent, and a rising chain of tables of K contexts has at most 2K steps.
    fn iterate(&mut self, usage: Usage, step: &Step) -> Result<Table> {
        let (mut table, mut round): (Table, usize) = (Table::constant(F), 1);
        loop {
            let next: Table = step(self, table.clone())?;
            let linked = (0..3).filter(|axis| usage >> axis & 1 == 1).map(|axis| next.shape[axis]);
            if next == table || round >= 2 * linked.product::<usize>() {
                return Ok(next);
            }
            (table, round) = (next, round + 1);
        }
    }

    /// `μX.¬◇(leader ∧ X)`. A pre-fixed k is least at p when it is `t` at every other point, and
    /// then k(p) ≥ ¬(others ∨ (leader(p) ∧ k(p))) if p is in the quorum, and k(p) ≥ ¬others if not.
    fn no_other(&mut self, leader: &Formula) -> Result<Table> {
        let (frame, leader) = (self.frame, self.under(0, Table::constant(F), leader)?);
        let ([stages, ..], [_, points, quorums]) = (leader.shape, frame.shape());
        self.fill([stages, points, quorums], points, &|circuit, context| {
            let rival = |at| circuit.meet(&[leader.at(at), if at == context { B } else { T }]);
            let rivals: Vec<Value> = frame.sight(Member, context).into_iter().map(rival).collect();
            not(circuit.join(&rivals))
        })
    }

    /// By the definition. If the body reads X only within a set D when evaluated in D, then the
    /// tables that are pre-fixed on D, and `t` elsewhere, are pre-fixed and give the meet on D.
    fn enumerate(&mut self, body: &Formula, step: &Step) -> Result<Table> {
        let top: Table = self.fill(self.frame.shape(), 1, &|_, _| T)?;
        let (mut result, mut settled) = (top.clone(), Contexts::new());
        for context in contexts(top.shape) {
            if settled.contains(&context) {
                continue;
            }
            let closed: Contexts = self.closure(context, body)?;
            let count: usize = 3usize.saturating_pow(closed.len() as u32);
            within(count, self.meter.limits.items / 32, "candidates for a fixed point")?;
            let mut bounds: Vec<Vec<Value>> = vec![Vec::new(); closed.len()];
            for number in 0..count {
                let mut candidate: Table = top.clone();
                for (place, &at) in (0..).zip(&closed) {
                    candidate.values[top.index(at)] = VALUES[number / 3usize.pow(place) % 3];
                }
                self.meter.charge(top.values.len())?;
                let image: Table = step(self, candidate.clone())?;
                let below = |&at| self.circuit.binary(Below, image.at(at), candidate.at(at));
                let below: Vec<Value> = closed.iter().map(below).collect();
                let excluded: Value = not(self.circuit.meet(&below));
                for (bounds, &at) in bounds.iter_mut().zip(&closed) {
                    bounds.push(self.circuit.join(&[excluded, candidate.at(at)]));
                }
                self.circuit.fits(self.meter)?;
            }
            for (bounds, at) in bounds.iter().zip(closed) {
                result.values[top.index(at)] = self.circuit.meet(bounds);
                settled.insert(at);
            }
        }
        Ok(result)
    }

    /// `start` with every context that is reached from it through reads of X.
    fn closure(&self, start: Context, body: &Formula) -> Result<Contexts> {
        let (mut closed, mut size): (Contexts, usize) = (BTreeSet::from([start]), 0);
        while size < closed.len() {
            size = closed.len();
            within(size, self.meter.limits.mu_contexts, "contexts in a nonmonotone fixed point")?;
            self.reads(body, &closed.clone(), &mut closed)?;
        }
        Ok(closed)
    }

    /// Adds to `read` the contexts at which `formula`, evaluated at `from`, may read X.
    fn reads(&self, formula: &Formula, from: &Contexts, read: &mut Contexts) -> Result {
        let moved = |modality: Modality| -> Result<Contexts> {
            self.meter.charge(from.len() * self.frame.shape()[axis(modality)])?;
            let mut seen = Contexts::new();
            from.iter().for_each(|&context| seen.extend(self.frame.sight(modality, context)));
            Ok(seen)
        };
        self.meter.charge(from.len())?;
        match formula {
            _ if from.is_empty() || self.usage(formula, POSITIVE)? == 0 => {}
            Formula::Bind(Least | Greatest, ..) => read.extend(contexts(self.frame.shape())),
            Formula::Bind(Latest(_), _, body) => self.reads(body, &moved(Earlier)?, read)?,
            Formula::Unary(Any(way) | All(way), inner) => self.reads(inner, &moved(*way)?, read)?,
            Formula::Unary(_, inner) | Formula::Bind(.., inner) => self.reads(inner, from, read)?,
            Formula::Chain(_, all) => all.iter().try_for_each(|it| self.reads(it, from, read))?,
            _ => read.extend(from),
        }
        Ok(())
    }

    /// How `formula` uses X, if it stands where an occurrence would have usage `here`.
    fn usage(&self, formula: &Formula, here: Usage) -> Result<Usage> {
        self.meter.charge(1)?;
        let mixed: Usage = here | POSITIVE | NEGATIVE;
        let flipped: Usage = if here == mixed { here } else { here ^ POSITIVE ^ NEGATIVE };
        match formula {
            Formula::Variable(level) if *level == self.bindings.len() => Ok(here),
            Formula::Unary(Not | Is([False] | [False, Both]), inner) => self.usage(inner, flipped),
            Formula::Unary(Is([True] | [True, Both]), inner) => self.usage(inner, here),
            Formula::Unary(Any(way) | All(way), inner) => self.usage(inner, here | 1 << axis(*way)),
            Formula::Bind(Forall | Exists, _, inner) => self.usage(inner, here),
            Formula::Bind(Least | Greatest, _, inner) => self.usage(inner, here | ANYWHERE),
            Formula::Unary(_, inner) | Formula::Bind(.., inner) => self.usage(inner, mixed),
            Formula::Chain(Weak | Strong, pair) => {
                Ok(self.usage(&pair[0], flipped)? | self.usage(&pair[1], here)?)
            }
            Formula::Chain(operator, operands) => {
                let there: Usage = if matches!(operator, And | Or) { here } else { mixed };
                operands.iter().try_fold(0, |usage, it| Ok(usage | self.usage(it, there)?))
            }
            _ => Ok(0),
        }
    }
}

/// The axis of a context along which `modality` looks.
fn axis(modality: Modality) -> usize {
    match modality {
        Member => 1,
        Quorum => 2,
        _ => 0,
    }
}

/// A, if `body` is `¬◇(A ∧ X)` or `¬◇(X ∧ A)`.
fn leader_test(body: &Formula, level: usize) -> Option<Formula> {
    let Formula::Unary(Not, seen) = body else { return None };
    let Formula::Unary(Any(Member), both) = &**seen else { return None };
    let Formula::Chain(And, conjuncts) = &**both else { return None };
    let mut rest: Vec<Formula> = conjuncts.clone();
    rest.remove(conjuncts.iter().position(|conjunct| *conjunct == Formula::Variable(level))?);
    Some(Formula::Chain(And, rest))
}
