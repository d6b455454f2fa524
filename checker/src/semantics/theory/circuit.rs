//! Computing with truth values. The whole logic is defined from `not`, `truly` and `meet`.
//!
//! An operation on constants gives a constant and adds no gate. So the same operations evaluate a
//! formula if the cells are constants, and encode it if they are variables.

use super::*;

/// The literal that is always true.
const TRUE: i32 = 1;

/// A truth value as two literals: "is valid" (`b` or `t`) and "is `t`".
pub type Value = [i32; 2];

/// `f`
pub const F: Value = [-TRUE, -TRUE];
pub(super) const B: Value = [TRUE, -TRUE];
pub(super) const T: Value = [TRUE, TRUE];
/// The constants, in the order of [`Truth`].
pub const VALUES: [Value; 3] = [F, B, T];

/// The variables of a cell.
pub fn cell(index: usize) -> Value {
    [2 * index + 2, 2 * index + 3].map(|variable| variable as i32)
}

/// `¬`
pub fn not([valid, truth]: Value) -> Value {
    [-truth, -valid]
}

/// `T`
pub fn truly([_, truth]: Value) -> Value {
    [truth, truth]
}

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
    /// A circuit with inputs for `cells` cells. A cell that is `t` is valid.
    pub(super) fn new(cells: usize) -> Self {
        let inputs = (0..cells).map(cell).flat_map(|[valid, truth]| [valid, -truth, 0]);
        let clauses: Vec<i32> = [TRUE, 0].into_iter().chain(inputs).collect();
        Self { clauses, variables: TRUE + 2 * cells as i32, gates: Map::default() }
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

    /// The minimum; `t` for no values.
    pub(super) fn meet(&mut self, values: &[Value]) -> Value {
        [0, 1].map(|bit| self.and(values.iter().map(|value| value[bit])))
    }

    /// The maximum; `f` for no values.
    pub(super) fn join(&mut self, values: &[Value]) -> Value {
        not([0, 1].map(|bit| self.and(values.iter().map(|&value| not(value)[bit]))))
    }

    /// Each operator is the minimum or the maximum of two parts.
    pub(super) fn binary(&mut self, operator: Binary, p: Value, q: Value) -> Value {
        let parts: [Value; 2] = match operator {
            And | Or => [p, q],
            Weak => [not(p), q],
            Strong => [not(p), truly(q)],
            Xor => [self.meet(&[p, not(q)]), self.meet(&[not(p), q])],
            // If p is valid then so is q, and if p is `t` then so is q.
            Below => [0, 1].map(|bit| self.join(&[[-p[bit]; 2], [q[bit]; 2]])),
            Same => [self.binary(Below, p, q), self.binary(Below, q, p)],
        };
        if matches!(operator, And | Below | Same) { self.meet(&parts) } else { self.join(&parts) }
    }

    /// Stops if the circuit has grown too large.
    pub(super) fn fits(&self, meter: &Meter) -> Result {
        within(self.variables, meter.variables.min(1 << 30), "nodes in a circuit")?;
        within(self.clauses.len(), meter.limits.items, "literals in a circuit")
    }
}
