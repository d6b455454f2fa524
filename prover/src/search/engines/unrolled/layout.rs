//! Where a path stands among the variables of the checker's unrolling. The format fixes their order.

use murphy_checker::cells::system::CellValues;
use murphy_checker::rules::unrolled::Unrolling;

/// Consecutive variables of which at most one is true.
#[derive(Clone, Copy)]
struct OneOf {
    first: usize,
    count: usize,
}

impl OneOf {
    fn chosen(self, assignment: &[bool]) -> Option<usize> {
        assignment.iter().skip(self.first).take(self.count).position(|&value| value)
    }
}

/// The variables of a path.
#[derive(Default)]
pub struct Layout {
    /// By depth and cell, which value it has.
    states: Vec<Vec<OneOf>>,
    /// By step, which move is taken.
    steps: Vec<OneOf>,
    /// How many variables are placed.
    variables: usize,
}

impl Layout {
    /// The layout of a `formula` for `depth` steps, over so many starts, moves and boxes of the goal.
    pub fn new(
        formula: &Unrolling,
        sizes: &[u32],
        starts: usize,
        moves: usize,
        goal_boxes: usize,
        depth: u64,
    ) -> Self {
        // The last clause has a variable for each box of a step and each box of the goal.
        let last_clause = formula.clauses.iter().rev().skip(1).take_while(|&&literal| literal != 0);
        let step_boxes: usize = last_clause.count() - goal_boxes;
        let mut layout = Self::default();
        layout.add_state(sizes);
        if starts > 1 {
            layout.variables += starts;
        }
        for step in 1..=depth {
            if step == depth {
                layout.variables += step_boxes;
            }
            let taken: OneOf = layout.add_one_of(moves);
            layout.steps.push(taken);
            layout.add_state(sizes);
            // Each cell has a variable for its being changed.
            layout.variables += sizes.len();
        }
        layout
    }

    /// The state at each depth.
    pub fn states(&self, assignment: &[bool]) -> Vec<CellValues> {
        let value = |cell: &OneOf| cell.chosen(assignment).unwrap_or(0) as u32;
        self.states.iter().map(|cells| cells.iter().map(value).collect()).collect()
    }

    /// For each step, the position of the move that is taken, if any is.
    pub fn moves(&self, assignment: &[bool]) -> Vec<Option<usize>> {
        self.steps.iter().map(|step| step.chosen(assignment)).collect()
    }

    fn add_state(&mut self, sizes: &[u32]) {
        let cells: Vec<OneOf> = sizes.iter().map(|&size| self.add_one_of(size as usize)).collect();
        self.states.push(cells);
    }

    /// As many helper variables follow, for the sequential encoding of "at most one".
    fn add_one_of(&mut self, count: usize) -> OneOf {
        let first: usize = self.variables + 1;
        self.variables += 2 * count;
        OneOf { first, count }
    }
}
