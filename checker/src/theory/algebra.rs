//! The two ways to compute with truth values: concretely in a valuation, and as a circuit over
//! every valuation at once. The whole logic is defined from the operations that both provide.

use murphy_formats::theory::Truth;

use super::meter::{Meter, within};
use crate::Error;
use crate::intern::Map;

/// Truth values, or things that stand for them.
pub trait Algebra {
    /// Two that are equal stand for the same truth value.
    type Value: Copy + Eq;

    /// A constant.
    fn constant(truth: Truth) -> Self::Value;
    /// The value of a cell.
    fn cell(&self, index: usize) -> Self::Value;
    /// `¬`
    fn not(value: Self::Value) -> Self::Value;
    /// `T`
    fn truly(value: Self::Value) -> Self::Value;
    /// The minimum; `t` for no values.
    fn meet(&mut self, values: &[Self::Value]) -> Self::Value;
    /// Stops if the algebra has grown too large.
    fn fits(&self, _meter: &Meter) -> Result<(), Error> {
        Ok(())
    }

    /// The maximum; `f` for no values.
    fn join(&mut self, values: &[Self::Value]) -> Self::Value {
        let negated: Vec<Self::Value> = values.iter().map(|&value| Self::not(value)).collect();
        Self::not(self.meet(&negated))
    }

    /// `≤`
    fn below(&mut self, left: Self::Value, right: Self::Value) -> Self::Value {
        let valid =
            self.join(&[Self::truly(Self::not(left)), Self::not(Self::truly(Self::not(right)))]);
        let truth = self.join(&[Self::not(Self::truly(left)), Self::truly(right)]);
        self.meet(&[valid, truth])
    }
}

/// The concrete evaluator's algebra: a truth value for each cell.
impl Algebra for &[Truth] {
    type Value = Truth;

    fn constant(truth: Truth) -> Truth {
        truth
    }

    fn cell(&self, index: usize) -> Truth {
        self[index]
    }

    fn not(value: Truth) -> Truth {
        [Truth::True, Truth::Both, Truth::False][value as usize]
    }

    fn truly(value: Truth) -> Truth {
        if value == Truth::True { Truth::True } else { Truth::False }
    }

    fn meet(&mut self, values: &[Truth]) -> Truth {
        values.iter().copied().min().unwrap_or(Truth::True)
    }
}

/// The literal that is always true.
const TRUE: i32 = 1;

/// The encoder's algebra. A value is two literals: "is valid" (`b` or `t`) and "is `t`".
///
/// Every gate is a new variable, defined by its clauses from earlier ones. So each valuation
/// extends to an assignment that satisfies them, in which each value's literals mean what they say.
#[derive(Clone)]
pub struct Circuit {
    /// DIMACS literals, with a 0 after each clause.
    pub clauses: Vec<i32>,
    /// The number of variables.
    pub variables: i32,
    gates: Map<Vec<i32>, i32>,
}

impl Circuit {
    /// A circuit with inputs for `cells` cells.
    pub(super) fn new(cells: usize) -> Self {
        let mut circuit = Self { clauses: vec![TRUE, 0], variables: TRUE, gates: Map::default() };
        for cell in 0..cells {
            let [valid, truth] = circuit.cell(cell);
            circuit.clauses.extend([valid, -truth, 0]);
            circuit.variables = truth;
        }
        circuit
    }

    /// A literal for the conjunction of `inputs`.
    fn and(&mut self, inputs: impl Iterator<Item = i32>) -> i32 {
        let mut inputs: Vec<i32> = inputs.filter(|&input| input != TRUE).collect();
        inputs.sort_unstable_by_key(|&input| (input.abs(), input));
        inputs.dedup();
        match inputs[..] {
            [] => TRUE,
            [only] => only,
            _ if inputs[0] == -TRUE || inputs.windows(2).any(|pair| pair[0] == -pair[1]) => -TRUE,
            _ => *self.gates.entry(inputs).or_insert_with_key(|inputs| {
                self.variables += 1;
                self.clauses.extend(inputs.iter().flat_map(|&input| [input, -self.variables, 0]));
                self.clauses.extend(inputs.iter().map(|&input| -input).chain([self.variables, 0]));
                self.variables
            }),
        }
    }
}

impl Algebra for Circuit {
    type Value = [i32; 2];

    fn constant(truth: Truth) -> [i32; 2] {
        [[-TRUE, -TRUE], [TRUE, -TRUE], [TRUE, TRUE]][truth as usize]
    }

    fn cell(&self, index: usize) -> [i32; 2] {
        [2 * index + 2, 2 * index + 3].map(|variable| variable as i32)
    }

    fn not([valid, truth]: [i32; 2]) -> [i32; 2] {
        [-truth, -valid]
    }

    fn truly([_, truth]: [i32; 2]) -> [i32; 2] {
        [truth, truth]
    }

    fn meet(&mut self, values: &[[i32; 2]]) -> [i32; 2] {
        [0, 1].map(|bit| self.and(values.iter().map(|value| value[bit])))
    }

    fn fits(&self, meter: &Meter) -> Result<(), Error> {
        within(self.variables as u64, meter.variables.min(1 << 30), "nodes in a circuit")?;
        within(self.clauses.len() as u64, meter.limits.items, "literals in a circuit")
    }
}
