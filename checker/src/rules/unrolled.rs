//! The `unrolled` rule.
//!
//! The checker writes a formula for "some path of k steps, each a move or idle, ends in a property's
//! box, or is in an uncharted or failure box one step before its end". Each cell is given a range
//! of values, and a move that would leave the range becomes a box like the uncharted ones. Any
//! timeline that is looked for gives such a path, padded with idle steps, and the path gives an
//! assignment that satisfies every clause. So a refutation shows that there is none within depth k.
//!
//! The evidence is a tree in preorder: a variable, followed by the trees for its being true and
//! false; or 0 and an LRAT refutation of the formula with a unit clause for each choice above.

use crate::cells::*;

/// The most choices above a leaf.
const MAX_CUBE: usize = 64;

/// A move or box with each relation written out, as ascending pairs.
type Table = Vec<(usize, Vec<(u32, u32)>)>;

/// The formula, and where to read a path from an assignment.
#[derive(Default)]
pub struct Unrolling {
    /// DIMACS literals, with a 0 after each clause.
    pub clauses: Vec<i32>,
    /// By depth and cell, the variable for its having the value 0. Those of its other values follow.
    pub values: Vec<Vec<i32>>,
    /// By step, the variable for taking the first move. Those of the other moves follow.
    pub taken: Vec<i32>,
    variables: i32,
}

/// Each leaf pays for loading the formula, and may do work in proportion to its share of the bytes.
pub(crate) fn check(case: Case) -> Result<()> {
    let (model, mut limits) = (case.chart.model, case.chart.model.limits.clone());
    let work_per_byte: u64 = limits.work / case.argument.bulk.len().max(1) as u64;
    each_leaf(case, &mut |clauses, proof| {
        spend(model, 2 * clauses.len())?;
        limits.work = work_per_byte * proof.len() as u64;
        crate::rules::lrat::refute(clauses, proof, &limits)
    })
}

/// Takes a leaf's clauses and its refutation.
pub type Visit<'a> = &'a mut dyn FnMut(&[i32], &[u8]) -> Result<()>;

/// Visits each leaf of the argument's tree.
pub fn each_leaf(Case { chart, system, aim, argument }: Case, visit: Visit) -> Result<()> {
    let (Rule::Unrolled(sizes), Some(depth)) = (&argument.head.rule, system.depth) else {
        reject!("an unrolling cannot cover every depth");
    };
    let boxes = split::certified(chart, system, aim, &argument.head.splits)?;
    let mut formula =
        Unrolling::new(chart, system, aim, &boxes, sizes, depth, &chart.model.limits)?;
    let mut tree = Reader(argument.bulk);
    formula.visit_tree(&mut tree, 0, visit)?;
    tree.finish()
}

impl Unrolling {
    /// The formula for `depth` steps, over values below `sizes`.
    pub fn new(
        chart: &Chart,
        system: &System,
        aim: &Aim,
        properties: &[Move],
        sizes: &[u32],
        depth: u64,
        limits: &Limits,
    ) -> Result<Self> {
        let (largest, mut system) = (sets::largest_values(chart, system), system.clone());
        let initial: Vec<u32> = system.initial(chart);
        require!(sizes.len() == initial.len(), "the unrolling needs one size for each cell");
        let fits = |cell: usize| initial[cell] < sizes[cell] && sizes[cell] - 1 <= largest[cell];
        require!((0..sizes.len()).all(fits), "a size is too small for the start, or too large");
        let (all, mut meter) = (Moves::charged(chart, &system, aim)?, Meter::new(limits));
        // A literal is an item, and each value takes 17 in a step.
        meter.borrow(sizes.iter().map(|&size| 17 * ITEM * size as usize).sum())?;
        let mut tabulate = |moves: Vec<&Move>| -> Result<Vec<Table>> {
            moves.iter().map(|each| tabulate(each, sizes, &mut system.queues, &mut meter)).collect()
        };
        let (properties, mut steps) =
            (tabulate(properties.iter().collect())?, tabulate(all.step_boxes())?);
        let mut moves: Vec<Table> = tabulate(all.moves.iter().map(|pair| &pair.1).collect())?;
        moves.iter_mut().try_for_each(|table| confine(table, sizes, &mut steps, &mut meter))?;

        let mut formula = Self::default();
        formula.add_state(sizes);
        for (cell, &value) in initial.iter().enumerate() {
            formula.add([formula.values[0][cell] + value as i32]);
        }
        let mut met: Vec<i32> = Vec::new();
        for step in 1..=depth {
            met.extend(
                steps.iter().take_while(|_| step == depth).map(|table| formula.add_box(table)),
            );
            formula.add_step(sizes, &moves);
            meter.borrow(ITEM * formula.clauses.len())?;
        }
        met.extend(properties.iter().map(|table| formula.add_box(table)));
        formula.add(met);
        Ok(formula)
    }

    fn visit_tree(&mut self, tree: &mut Reader, choices: usize, visit: Visit) -> Result<()> {
        let variable = tree.u32()?;
        if variable == 0 {
            return visit(&self.clauses, tree.block()?);
        }
        require!(variable <= self.variables as u32, "the tree names an unknown variable");
        require!(choices < MAX_CUBE, "the tree is more than {MAX_CUBE} deep");
        for literal in [variable as i32, -(variable as i32)] {
            self.add([literal]);
            self.visit_tree(tree, choices + 1, visit)?;
            self.clauses.truncate(self.clauses.len() - 2);
        }
        Ok(())
    }

    fn add(&mut self, clause: impl IntoIterator<Item = i32>) {
        self.clauses.extend(clause.into_iter().chain([0]));
    }

    /// The first of `count` new variables.
    fn fresh(&mut self, count: i32) -> i32 {
        self.variables += count;
        self.variables - count + 1
    }

    /// The first of `count` new variables of which at most one is true. Each has a second variable,
    /// which is true if it or one before it is.
    fn at_most_one(&mut self, count: i32) -> i32 {
        let (first, so_far) = (self.fresh(count), self.fresh(count));
        for position in 1..count {
            self.add([-(first + position - 1), so_far + position]);
            self.add([-(so_far + position - 1), so_far + position]);
            self.add([-(so_far + position), -(first + position)]);
        }
        first
    }

    fn add_state(&mut self, sizes: &[u32]) {
        let values: Vec<i32> = sizes.iter().map(|&size| self.at_most_one(size as i32)).collect();
        self.values.push(values);
    }

    /// Says that if `condition` is true, `table` is enabled at `depth`.
    fn add_guards(&mut self, condition: i32, table: &Table, depth: usize) {
        for (cell, pairs) in table {
            let zero = self.values[depth][*cell];
            let values = pairs.chunk_by(|a, b| a.0 == b.0).map(|from| zero + from[0].0 as i32);
            self.add([-condition].into_iter().chain(values));
        }
    }

    /// A new variable that is true only if the last state is in the box.
    fn add_box(&mut self, table: &Table) -> i32 {
        let met = self.fresh(1);
        self.add_guards(met, table, self.values.len() - 1);
        met
    }

    /// Adds a state that follows from the last by one of `moves`, or by none.
    fn add_step(&mut self, sizes: &[u32], moves: &[Table]) {
        let depth = self.values.len() - 1;
        let first = self.at_most_one(moves.len() as i32);
        self.taken.push(first);
        self.add_state(sizes);
        let (before, after) = (self.values[depth].clone(), self.values[depth + 1].clone());
        let mut changers: Vec<Vec<i32>> = vec![Vec::new(); sizes.len()];
        for (taken, table) in (first..).zip(moves) {
            self.add_guards(taken, table, depth);
            for (cell, pairs) in table.iter().filter(|row| row.1.iter().any(|to| to.0 != to.1)) {
                changers[*cell].push(taken);
                for from in pairs.chunk_by(|a, b| a.0 == b.0) {
                    let next = from.iter().map(|pair| after[*cell] + pair.1 as i32);
                    self.add([-taken, -(before[*cell] + from[0].0 as i32)].into_iter().chain(next));
                }
            }
        }
        for (cell, changers) in changers.into_iter().enumerate() {
            let changed = self.fresh(1);
            self.add([-changed].into_iter().chain(changers));
            for value in 0..sizes[cell] as i32 {
                self.add([changed, -(before[cell] + value), after[cell] + value]);
                self.add([changed, before[cell] + value, -(after[cell] + value)]);
            }
        }
    }
}

/// Writes out each relation for the values below its cell's size.
fn tabulate(of: &Move, sizes: &[u32], queues: &mut Queues, meter: &mut Meter) -> Result<Table> {
    let (mut table, mut next) = (Table::new(), Vec::new());
    for (cell, relation) in of {
        let mut pairs: Vec<(u32, u32)> = Vec::new();
        for value in 0..sizes[*cell as usize] {
            meter.image(relation, value, queues, &mut next)?;
            pairs.extend(next.drain(..).map(|next| (value, next)));
        }
        meter.hold(ITEM * (2 + pairs.len()))?;
        pairs.sort_unstable();
        table.push((*cell as usize, pairs));
    }
    Ok(table)
}

/// Takes from a move the pairs that leave their cell's range, and adds boxes that forbid them.
fn confine(of: &mut Table, sizes: &[u32], boxes: &mut Vec<Table>, meter: &mut Meter) -> Result<()> {
    for index in 0..of.len() {
        let size = sizes[of[index].0];
        let leaving: Vec<(u32, u32)> = of[index].1.extract_if(.., |pair| pair.1 >= size).collect();
        if !leaving.is_empty() {
            let mut escape: Table = of.clone();
            escape[index].1 = leaving;
            meter.hold(escape.iter().map(|(_, pairs)| ITEM * (2 + pairs.len())).sum())?;
            boxes.push(escape);
        }
    }
    Ok(())
}
