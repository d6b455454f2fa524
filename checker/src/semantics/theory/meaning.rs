//! What formulas mean. A formula's meaning is a table of its values at every context, built from
//! its operands' tables. In a valuation they are constants; without one, literals of a circuit.

use super::*;

/// A value for each context. An axis on which the values cannot depend has length 1.
#[derive(Clone, PartialEq, Eq)]
pub struct Table {
    pub(super) shape: Context,
    /// The values, in the order of their contexts.
    pub values: Vec<Value>,
}

impl Table {
    pub(super) fn constant(value: Value) -> Self {
        Self { shape: [1; 3], values: vec![value] }
    }

    pub(super) fn index(&self, context: Context) -> usize {
        let axes = context.into_iter().zip(self.shape);
        axes.fold(0, |index, (at, length)| index * length + at.min(length - 1))
    }

    /// The value at `context`.
    pub fn at(&self, context: Context) -> Value {
        self.values[self.index(context)]
    }

    pub(super) fn map(self, function: fn(Value) -> Value) -> Self {
        Self { shape: self.shape, values: self.values.into_iter().map(function).collect() }
    }
}

/// Computes the entry of a table at a context.
type Entry<'a> = dyn Fn(&mut Circuit, Context) -> Value + 'a;

/// Gives formulas their meaning in one frame.
pub struct Interpreter<'a> {
    /// The gates and clauses so far.
    pub circuit: Circuit,
    /// A truth value for each cell, if formulas are evaluated rather than encoded.
    pub valuation: Option<&'a [Truth]>,
    pub(super) theory: &'a Theory,
    pub(super) frame: &'a Frame,
    pub(super) meter: &'a Meter<'a>,
    pub(super) cells: Vec<usize>,
    /// What the variable of each level stands for: the value if it is a quantifier's, and the
    /// table if it is a fixed point's. The parser tells the two apart.
    pub(super) bindings: Vec<(usize, Table)>,
}

impl<'a> Interpreter<'a> {
    /// An interpreter that has yet to be given a valuation, or a circuit with the cells as inputs.
    pub fn new(theory: &'a Theory, frame: &'a Frame, meter: &'a Meter<'a>) -> Result<Self> {
        // Each level of nesting holds a few tables.
        let contexts: usize = frame.shape().into_iter().fold(1, usize::saturating_mul);
        within(contexts, meter.limits.items / 32, "contexts in a frame")?;
        let (circuit, cells) = (Circuit::new(0), frame.cells(theory, meter)?);
        Ok(Self { circuit, valuation: None, theory, frame, meter, cells, bindings: Vec::new() })
    }

    /// The meaning of `formula`.
    pub fn table(&mut self, formula: &Formula) -> Result<Table> {
        let crisp = |holds: bool| Table::constant(if holds { T } else { F });
        self.meter.charge(1)?;
        match formula {
            Formula::Constant(truth) => Ok(Table::constant(VALUES[*truth as usize])),
            Formula::Twined(count) => Ok(crisp(self.frame.twined(*count, self.meter)?)),
            Formula::Equal(left, right) => Ok(crisp(self.value(*left) == self.value(*right))),
            Formula::Atom(predicate, terms) => self.atom(self.cells[*predicate], terms),
            Formula::Variable(level) => {
                let (_, table) = &self.bindings[*level];
                self.meter.charge(table.values.len()).map(|()| table.clone())
            }
            Formula::Unary(operator, operand) => self.unary(*operator, operand),
            Formula::Chain(operator, operands) => {
                operands[1..].iter().try_fold(self.table(&operands[0])?, |left, operand| {
                    self.table(operand).and_then(|right| self.binary(*operator, &left, &right))
                })
            }
            Formula::Bind(binder @ (Least | Greatest), _, body) => self.fixed_point(*binder, body),
            Formula::Bind(Latest(term), _, body) => self.latest(self.value(*term), body),
            Formula::Bind(binder, _, body) => self.quantified(*binder, body),
        }
    }

    /// The meaning of a binder's `body`.
    pub(super) fn under(&mut self, value: usize, table: Table, body: &Formula) -> Result<Table> {
        self.bindings.push((value, table));
        let meaning: Result<Table> = self.table(body);
        self.bindings.pop();
        meaning
    }

    /// A table whose entries each take about `steps`.
    pub(super) fn fill(&mut self, shape: Context, steps: usize, entry: &Entry) -> Result<Table> {
        let mut values: Vec<Value> = Vec::new();
        for context in contexts(shape) {
            values.push(entry(&mut self.circuit, context));
            self.meter.charge(steps)?;
            self.circuit.fits(self.meter)?;
        }
        Ok(Table { shape, values })
    }

    fn value(&self, term: Term) -> usize {
        match term {
            Term::Value(value) => value,
            Term::Variable(level) => self.bindings[level].0,
        }
    }

    /// An atom of the predicate whose first cell is `start`.
    fn atom(&mut self, start: usize, terms: &[Term]) -> Result<Table> {
        let (&Frame { points, values, stages, .. }, valuation) = (self.frame, self.valuation);
        let arguments: Vec<usize> = terms.iter().map(|&term| self.value(term)).collect();
        self.fill([stages, points, 1], 1 + terms.len(), &|_, [stage, point, _]| {
            let offset = arguments.iter().fold(stage * points + point, |at, it| at * values + it);
            valuation.map_or(cell(start + offset), |cells| VALUES[cells[start + offset] as usize])
        })
    }

    fn unary(&mut self, operator: Unary, operand: &Formula) -> Result<Table> {
        let (frame, operand): (&Frame, Table) = (self.frame, self.table(operand)?);
        let [stages, points, quorums] = operand.shape;
        let (shape, steps): (Context, usize) = match operator {
            Not | Is(_) => (operand.shape, 1),
            Any(Member) | All(Member) => ([stages, 1, frame.quorums.len()], frame.points),
            Any(Quorum) | All(Quorum) => ([stages, points, 1], frame.quorums.len()),
            Any(_) | All(_) => ([frame.stages, points, quorums], frame.stages),
        };
        self.fill(shape, steps, &|circuit, context| {
            let sight = |modality: Modality| frame.sight(modality, context).into_iter();
            let seen = |modality| Vec::from_iter(sight(modality).map(|there| operand.at(there)));
            let [is_true, is_false] = [operand.at(context), not(operand.at(context))].map(truly);
            match operator {
                Any(modality) => circuit.join(&seen(modality)),
                All(modality) => circuit.meet(&seen(modality)),
                Not => not(operand.at(context)),
                Is([True]) => is_true,
                Is([False]) => is_false,
                Is([True, Both]) => not(is_false),
                Is([False, Both]) => not(is_true),
                Is([True, False]) => circuit.join(&[is_true, is_false]),
                Is(_) => not(circuit.join(&[is_true, is_false])),
            }
        })
    }

    fn binary(&mut self, operator: Binary, left: &Table, right: &Table) -> Result<Table> {
        let shape: Context = std::array::from_fn(|axis| left.shape[axis].max(right.shape[axis]));
        self.fill(shape, 4, &|circuit, at| circuit.binary(operator, left.at(at), right.at(at)))
    }

    fn quantified(&mut self, binder: Binder, body: &Formula) -> Result<Table> {
        let mut so_far: Table = self.under(0, Table::constant(F), body)?;
        // The maximum of P(v) ∧ P(w) over distinct v and w.
        let mut two = Table::constant(F);
        for value in 1..self.frame.values {
            let instance: Table = self.under(value, Table::constant(F), body)?;
            if matches!(binder, Affine | Unique) {
                let again: Table = self.binary(And, &so_far, &instance)?;
                two = self.binary(Or, &two, &again)?;
            }
            so_far = self.binary(if binder == Forall { And } else { Or }, &so_far, &instance)?;
        }
        match binder {
            Affine => Ok(two.map(not)),
            Unique => self.binary(And, &so_far, &two.map(not)),
            _ => Ok(so_far),
        }
    }

    /// Whether `body` was true of `wanted` at the last earlier stage where it was true of anything.
    fn latest(&mut self, wanted: usize, body: &Formula) -> Result<Table> {
        let (mut any, mut hit) = (Table::constant(F), Table::constant(F));
        for value in 0..self.frame.values {
            let instance: Table = self.under(value, Table::constant(F), body)?.map(truly);
            any = self.binary(Or, &any, &instance)?;
            hit = if value == wanted { instance } else { hit };
        }
        let (frame, [_, points, quorums]) = (self.frame, any.shape);
        self.fill([frame.stages, points, quorums], 4 * frame.stages, &|circuit, context| {
            frame.sight(Earlier, context).into_iter().fold(F, |before, then| {
                let kept: Value = circuit.meet(&[before, not(any.at(then))]);
                circuit.join(&[kept, hit.at(then)])
            })
        })
    }
}
