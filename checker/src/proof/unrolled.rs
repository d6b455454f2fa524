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

use murphy_formats::argument::{Argument, Rule};
use murphy_formats::varint::Reader;

use super::chart::Chart;
use super::moves::{Moves, Origin};
use super::system::{Move, System};
use super::{Aim, sets, split, within};
use crate::error::{reject, require};
use crate::{Error, Limits, lrat};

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
    /// What each move stands for.
    pub origins: Vec<Origin>,
    variables: i32,
}

/// Checks `argument` for `depth` moves.
pub fn check(
    chart: &Chart,
    system: &System,
    aim: &Aim,
    argument: &Argument,
    depth: Option<u64>,
    limits: &Limits,
) -> Result<(), Error> {
    each_leaf(chart, system, aim, argument, depth, limits, &mut |clauses, proof| {
        lrat::refute(clauses, proof, limits)
    })
}

/// Takes a leaf's clauses and its refutation.
pub type Visit<'a> = &'a mut dyn FnMut(&[i32], &[u8]) -> Result<(), Error>;

/// Visits each leaf of the argument's tree.
pub fn each_leaf(
    chart: &Chart,
    system: &System,
    aim: &Aim,
    argument: &Argument,
    depth: Option<u64>,
    limits: &Limits,
    visit: Visit,
) -> Result<(), Error> {
    let (Rule::Unrolled(sizes), Some(depth)) = (&argument.head.rule, depth) else {
        reject!("an unrolling cannot cover every depth");
    };
    let properties = split::certified(chart, system, aim, &argument.head.splits)?;
    let mut unrolling = Unrolling::new(chart, system, aim, &properties, sizes, depth, limits)?;
    let mut tree = Reader(argument.bulk);
    unrolling.visit_tree(&mut tree, 0, visit)?;
    Ok(tree.finish()?)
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
    ) -> Result<Self, Error> {
        let (largest, mut system) = (sets::largest_values(chart, system), system.clone());
        let initial: Vec<u32> = system.initial(chart);
        require!(sizes.len() == initial.len(), "the unrolling needs one size for each cell");
        let fits = |cell: usize| initial[cell] < sizes[cell] && sizes[cell] - 1 <= largest[cell];
        require!(
            (0..sizes.len()).all(fits),
            "a size is too small for the initial state, or too large"
        );
        let all = Moves::new(chart, &system, aim);
        let (max_items, mut items) = (limits.items.min(1 << 28), 0usize);
        within(sizes.iter().map(|&size| size as usize).sum(), max_items, "values to unroll")?;
        let mut tabulate = |relations: &Move| -> Result<Table, Error> {
            let (mut table, mut next) = (Table::new(), Vec::new());
            for (cell, relation) in relations {
                let mut pairs: Vec<(u32, u32)> = Vec::new();
                for value in 0..sizes[*cell as usize] {
                    relation.image(value, &mut system.queues, &mut next)?;
                    pairs.extend(next.drain(..).map(|next| (value, next)));
                }
                items += pairs.len() + sizes[*cell as usize] as usize / 64;
                within(items, max_items, "pairs to unroll")?;
                pairs.sort_unstable();
                table.push((*cell as usize, pairs));
            }
            Ok(table)
        };
        let properties: Vec<Table> =
            properties.iter().map(&mut tabulate).collect::<Result<_, _>>()?;
        let mut steps: Vec<Table> =
            all.step_boxes().into_iter().map(&mut tabulate).collect::<Result<_, _>>()?;
        let mut moves: Vec<Table> =
            all.moves.iter().map(|pair| tabulate(&pair.1)).collect::<Result<_, _>>()?;
        moves.iter_mut().for_each(|table| confine(table, sizes, &mut steps));

        let mut formula =
            Self { origins: all.moves.iter().map(|pair| pair.0).collect(), ..Self::default() };
        formula.add_state(sizes);
        for (cell, &value) in initial.iter().enumerate() {
            formula.add([formula.values[0][cell] + value as i32]);
        }
        let mut met: Vec<i32> = Vec::new();
        for step in 1..=depth {
            if step == depth {
                met.extend(steps.iter().map(|table| formula.add_box(table)));
            }
            formula.add_step(sizes, &moves);
            within(formula.clauses.len() / 8, max_items, "items in the unrolled formula")?;
        }
        met.extend(properties.iter().map(|table| formula.add_box(table)));
        formula.add(met);
        Ok(formula)
    }

    fn visit_tree(&mut self, tree: &mut Reader, choices: usize, visit: Visit) -> Result<(), Error> {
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
            for (cell, pairs) in
                table.iter().filter(|(_, pairs)| pairs.iter().any(|pair| pair.0 != pair.1))
            {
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

/// Takes from a move the pairs that leave their cell's range, and adds boxes that forbid them.
fn confine(table: &mut Table, sizes: &[u32], boxes: &mut Vec<Table>) {
    for index in 0..table.len() {
        let size = sizes[table[index].0];
        let leaving: Vec<(u32, u32)> =
            table[index].1.extract_if(.., |pair| pair.1 >= size).collect();
        if !leaving.is_empty() {
            let mut escape: Table = table.clone();
            escape[index].1 = leaving;
            boxes.push(escape);
        }
    }
}
