//! The formula of an unrolling. The order of its variables and clauses is part of the certificate
//! format.
//!
//! For soundness it is enough that a path satisfies each clause, under the meaning that is given
//! here for each variable.

use murphy_formats::dimacs::Literal;
use murphy_formats::{Result, require};

use super::costs;
use super::table::{Table, Tabulator};
use crate::Limits;
use crate::base::id_vec::IdVec;
use crate::base::meter::Meter;
use crate::cells::chart::Chart;
use crate::cells::moves::Moves;
use crate::cells::relation::{Level, StateBox};
use crate::cells::sought::Sought;
use crate::cells::system::{CellValues, System};

/// Consecutive variables, one for each of some alternatives that are numbered from 0.
#[derive(Clone, Copy)]
struct Alternatives {
    first: i32,
}

impl Alternatives {
    fn is(self, alternative: u32) -> Literal {
        Literal(self.first.strict_add_unsigned(alternative))
    }
}

/// The variables of one state of the path: for each cell, which value it has.
type State = IdVec<Level, Alternatives>;

/// A formula in conjunctive normal form.
#[derive(Default)]
pub struct Unrolling {
    /// DIMACS literals, with a 0 after each clause.
    pub clauses: Vec<i32>,
    /// The number of variables. They are numbered from 1.
    pub(super) variables: i32,
}

impl Unrolling {
    /// The formula for `depth` steps, over values below `sizes`.
    pub fn new(
        chart: &Chart,
        system: &System,
        sought: &Sought,
        property_boxes: &[StateBox],
        sizes: &[u32],
        depth: u64,
        limits: &Limits,
    ) -> Result<Self> {
        let (sizes, largest) = (CellValues::from(sizes.to_vec()), system.largest_values(chart));
        let mut system = system.clone();
        let initials = system.initials(chart)?;
        for initial in &initials {
            require_fitting(&sizes, initial, &largest)?;
        }
        let all = Moves::within(chart, &system, sought, Some(depth))?;
        let meter = Meter::new(limits);
        meter.borrow(costs::step_bytes(&sizes))?;

        let mut tabulator = Tabulator { sizes: &sizes, queues: system.queues, meter: &meter };
        let property_boxes = tabulator.tables(property_boxes)?;
        let mut step_boxes = tabulator.tables(all.step_boxes())?;
        let mut moves = tabulator.tables(all.relations())?;
        for table in &mut moves {
            tabulator.confine(table, &mut step_boxes)?;
        }

        let mut formula = Self::default();
        let mut state = formula.add_state(&sizes);
        meter.borrow(costs::start_bytes(initials.len(), sizes.len()))?;
        formula.add_start(&state, &initials);
        let mut in_a_box: Vec<Literal> = Vec::new();
        for step in 1..=depth {
            if step == depth {
                in_a_box.extend(step_boxes.iter().map(|table| formula.add_box(table, &state)));
            }
            state = formula.add_step(&state, &moves, &sizes);
            meter.borrow(costs::clauses_bytes(formula.clauses.len()))?;
        }
        in_a_box.extend(property_boxes.iter().map(|table| formula.add_box(table, &state)));
        formula.add(in_a_box);
        Ok(formula)
    }

    /// Says that `state` is one of `initials`. Where there are several, each has a variable.
    fn add_start(&mut self, state: &State, initials: &[CellValues]) {
        if let [only] = initials {
            for (level, &value) in only.with_ids() {
                self.add([state[level].is(value)]);
            }
            return;
        }
        let count = initials.len() as u32;
        let chosen = self.new_variables(count);
        self.add((0..count).map(|number| chosen.is(number)));
        for (initial, number) in initials.iter().zip(0..count) {
            for (level, &value) in initial.with_ids() {
                self.add([!chosen.is(number), state[level].is(value)]);
            }
        }
    }

    /// Adds a state that follows from `before` by one of `moves`, or by none.
    fn add_step(&mut self, before: &State, moves: &[Table], sizes: &CellValues) -> State {
        let count = moves.len() as u32;
        let chosen = self.at_most_one(count);
        let after = self.add_state(sizes);

        // A move that is taken is enabled, and gives each cell that it changes a next value.
        let mut changers: IdVec<Level, Vec<Literal>> = vec![Vec::new(); sizes.len()].into();
        for (table, number) in moves.iter().zip(0..count) {
            let taken = chosen.is(number);
            self.add_guards(taken, table, before);
            for row in table.iter().filter(|row| row.changes_cell()) {
                changers[row.level].push(taken);
                for pairs in row.by_value() {
                    let had_value = before[row.level].is(pairs[0].value);
                    let has_next = pairs.iter().map(|pair| after[row.level].is(pair.next));
                    self.add([!taken, !had_value].into_iter().chain(has_next));
                }
            }
        }

        // A cell keeps its value unless the move that is taken changes it.
        for (level, changers) in changers.with_ids() {
            let changed = self.new_variable();
            self.add([!changed].into_iter().chain(changers.iter().copied()));
            for value in 0..sizes[level] {
                let (had_value, has_value) = (before[level].is(value), after[level].is(value));
                self.add([changed, !had_value, has_value]);
                self.add([changed, had_value, !has_value]);
            }
        }
        after
    }

    /// Adds a state, in which each cell has at most one value.
    fn add_state(&mut self, sizes: &CellValues) -> State {
        sizes.iter().map(|&size| self.at_most_one(size)).collect()
    }

    /// A new variable that is true only if `state` is in the box.
    fn add_box(&mut self, table: &Table, state: &State) -> Literal {
        let is_inside = self.new_variable();
        self.add_guards(is_inside, table, state);
        is_inside
    }

    /// Says that if `condition` is true, each cell of `table` has a value in `state` that it admits.
    fn add_guards(&mut self, condition: Literal, table: &Table, state: &State) {
        for row in table {
            let admitted = row.by_value().map(|pairs| state[row.level].is(pairs[0].value));
            self.add([!condition].into_iter().chain(admitted));
        }
    }

    /// New variables of which at most one is true, in the sequential encoding. Each has a second
    /// variable, which says that an earlier one is true.
    fn at_most_one(&mut self, count: u32) -> Alternatives {
        let chosen = self.new_variables(count);
        let chosen_before = self.new_variables(count);
        for (previous, this) in (0..count).zip(1..count) {
            self.add([!chosen.is(previous), chosen_before.is(this)]);
            self.add([!chosen_before.is(previous), chosen_before.is(this)]);
            self.add([!chosen_before.is(this), !chosen.is(this)]);
        }
        chosen
    }

    fn new_variable(&mut self) -> Literal {
        self.new_variables(1).is(0)
    }

    fn new_variables(&mut self, count: u32) -> Alternatives {
        let first = self.variables.strict_add(1);
        self.variables = self.variables.strict_add_unsigned(count);
        Alternatives { first }
    }

    fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.clauses.extend(clause.into_iter().map(|literal| literal.0).chain([0]));
    }
}

/// Requires that each cell's range has its initial value, and no value that means nothing.
fn require_fitting(sizes: &CellValues, initial: &CellValues, largest: &CellValues) -> Result {
    let (given, cells) = (sizes.len(), initial.len());
    require!(given == cells, "the unrolling has {given} sizes for {cells} cells");
    for (level, &size) in sizes.with_ids() {
        require!(initial[level] < size, "the size at level {level} is too small for the start");
        require!(size.strict_sub(1) <= largest[level], "the size at level {level} is too large");
    }
    Ok(())
}
