//! SAT unrolling: the checker's own formula for a depth, given to the solver.

use murphy_checker::cells::moves::Moves;
use murphy_checker::cells::relation::{Constraint, Move, Named};
use murphy_checker::cells::system::System;
use murphy_checker::rules::unrolled::Unrolling;
use murphy_formats::argument::{Cell, Rule};
use murphy_formats::varint;

use super::{Context, Engine};
use crate::sat::{self, Effort, Solved};
use crate::search::abstraction::lazy_chart::LazyChart;
use crate::search::abstraction::path::{Hop, is_enabled};
use crate::search::abstraction::relaxation::Relaxation;
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth};

/// With `events` unlimited no unrolling proves safety, and past this depth none is tried.
const DEEPEST: u64 = 128;

pub struct Unrolled<'a> {
    context: Context<'a>,
    table: LazyChart<'a>,
    /// How many sweeps the chart has had, which is the depth that it covers.
    swept: u64,
    relaxation: Relaxation,
    system: System,
    /// The most copies of one message, and the most in flight, that the formula has values for.
    copies: u32,
    flight: u32,
    proved: Option<Absence>,
}

/// What a satisfying assignment shows.
enum Shown {
    /// A path to what is looked for.
    Path(Vec<Hop>),
    /// Only that a move leads from one of these states out of the values that the formula has.
    Escape(Vec<Vec<u32>>),
}

/// Where a path stands among the variables of an unrolling. The format fixes their order.
#[derive(Default)]
struct Layout {
    /// By depth and cell, the variable for its having the value 0. Those of its other values follow.
    values: Vec<Vec<i32>>,
    /// By step, the variable for taking the first move. Those of the other moves follow.
    taken: Vec<i32>,
    /// How many variables are placed.
    variables: usize,
}

impl Layout {
    fn new(
        formula: &Unrolling,
        sizes: &[u32],
        moves: usize,
        properties: usize,
        depth: u64,
    ) -> Self {
        // The last clause has a variable for each step box and each property box.
        let boxes =
            formula.clauses.iter().rev().skip(1).take_while(|&&literal| literal != 0).count();
        let mut layout = Self::default();
        layout.add_state(sizes);
        for step in 1..=depth {
            if step == depth {
                layout.variables += boxes - properties;
            }
            let taken = layout.add_one_of(moves);
            layout.taken.push(taken);
            layout.add_state(sizes);
            // Each cell has a variable for its being changed.
            layout.variables += sizes.len();
        }
        layout
    }

    fn add_state(&mut self, sizes: &[u32]) {
        let values = sizes.iter().map(|&size| self.add_one_of(size as usize)).collect();
        self.values.push(values);
    }

    /// The first variable of a choice among `count` things, each of which takes two.
    fn add_one_of(&mut self, count: usize) -> i32 {
        let first = self.variables + 1;
        self.variables += 2 * count;
        first as i32
    }
}

impl<'a> Unrolled<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let problem = context.problem;
        let table = context.table();
        let relaxation = Relaxation::counting(problem.model);
        let system = relaxation.system(&table.chart);
        Self { context, table, swept: 0, relaxation, system, copies: 1, flight: 8, proved: None }
    }

    /// Proves `depth` and says so, or else learns from why it cannot.
    fn attempt(&mut self, depth: u64) -> Result<bool, Halt> {
        let Context { problem, lane, settings } = self.context;
        while self.swept < depth {
            self.swept = if self.table.sweep(u64::MAX, lane)? { u64::MAX } else { self.swept + 1 };
            lane.holds(self.table.bytes());
        }
        let chart = &self.table.chart;
        self.system =
            System { queues: self.system.queues.clone(), ..self.relaxation.system(chart) };
        let initial: Vec<u32> = self.system.initial(chart).to_vec();
        let Some(boxes) = problem.exact_boxes(chart, &self.system, 1 << 20, lane)? else {
            return Err(Halt::GaveUp("the properties have too many cases to unroll".into()));
        };
        let sizes: Vec<u32> = self.sizes(&initial);
        // Building the formula cannot be paused, so it is paid for first.
        let items = depth
            * (self.table.entries() + 8 * sizes.iter().map(|&size| u64::from(size)).sum::<u64>());
        lane.holds(self.table.bytes() + 200 * items as usize);
        lane.spend(20 * items)?;
        let formula = Unrolling::new(
            chart,
            &self.system,
            &problem.aim,
            &boxes.boxes,
            &sizes,
            depth,
            &settings.limits,
        )?;
        let (poller, mut bytes) = (lane.clone(), self.table.bytes() + 60 * formula.clauses.len());
        let poll = move |work: u64| {
            // The proof grows with the work.
            bytes += work as usize / 8;
            poller.holds(bytes);
            poller.poll(work)
        };
        match sat::solve(&formula.clauses, &mut Effort::default(), poll)
            .map_err(|error| lane.cause(error))?
        {
            Solved::Unsatisfiable(proof) => {
                let mut bulk: Vec<u8> = vec![0];
                varint::put(&mut bulk, proof.len() as u64);
                bulk.extend(proof);
                let header = self.table.header(
                    Depth::UpTo(depth),
                    Rule::Unrolled { sizes },
                    &self.system,
                    boxes.splits,
                );
                self.proved = Some(self.table.absence(&header, &bulk));
                lane.proved(header.depth, || self.proved.clone()).map(|()| true)
            }
            Solved::Satisfiable(values) => {
                let shown = self.read(&formula, &values, &sizes, &boxes.boxes, depth)?;
                self.learn(shown).map(|()| false)
            }
            Solved::OutOfDecisions => Err(Halt::GaveUp("the solver ran out of decisions".into())),
        }
    }

    fn sizes(&self, initial: &[u32]) -> Vec<u32> {
        let bounds = &self.context.problem.model.bounds;
        let cells = self
            .system
            .cells
            .items()
            .iter()
            .zip(self.system.largest_values(&self.table.chart).to_vec());
        let largest = cells.map(|(cell, largest)| match cell {
            Cell::Copies(_) => self.copies,
            Cell::Flight => self.flight.min(bounds.messages.unwrap_or(u32::MAX)),
            Cell::Budget(budget) => bounds.budgets.values()[usize::from(*budget)].unwrap_or(0),
            Cell::Clock => bounds.time,
            _ => largest,
        });
        largest
            .zip(initial)
            .map(|(largest, &initial)| largest.max(initial).saturating_add(1))
            .collect()
    }

    /// The path in an assignment, as far as its first state in a property's or a failure's box.
    fn read(
        &mut self,
        formula: &Unrolling,
        values: &[bool],
        sizes: &[u32],
        boxes: &[Move],
        depth: u64,
    ) -> Result<Shown, Halt> {
        let chosen = |first: i32, count: usize| {
            values.iter().skip(first as usize).take(count).position(|&value| value)
        };
        let state = |zeros: &Vec<i32>| -> Vec<u32> {
            zeros
                .iter()
                .zip(sizes)
                .map(|(&zero, &size)| chosen(zero, size as usize).unwrap_or(0) as u32)
                .collect()
        };

        let (chart, mut queues) = (&self.table.chart, self.system.queues.clone());
        let Moves { moves, failures, .. } =
            Moves::new(chart, &self.system, &self.context.problem.aim);
        let layout = Layout::new(formula, sizes, moves.len(), boxes.len(), depth);
        let states: Vec<Vec<u32>> = layout.values.iter().map(state).collect();
        let mut path: Vec<Hop> = Vec::new();
        for (depth, state) in states.iter().enumerate() {
            let mut is_in = |relations: &Move| is_enabled(relations, state, &mut queues);
            if boxes.iter().any(&mut is_in) {
                return Ok(Shown::Path(path));
            }
            let Some(&first) = layout.taken.get(depth) else { break };
            if let Some(&Named { name: origin, .. }) =
                failures.iter().find(|failure| is_in(&failure.relations))
            {
                path.push(Hop { origin, next: None });
                return Ok(Shown::Path(path));
            }
            let origin = chosen(first, moves.len()).map(|taken| moves[taken].name);
            path.extend(origin.map(|origin| {
                Hop::between(
                    chart,
                    &self.system.cells,
                    &queues,
                    origin,
                    [state, &states[depth + 1]],
                )
            }));
        }
        Ok(Shown::Escape(states))
    }

    /// Reports a path or refines by it, or widens the ranges.
    fn learn(&mut self, shown: Shown) -> Result<(), Halt> {
        let (chart, Context { problem, lane, .. }) = (&self.table.chart, self.context);
        match shown {
            Shown::Path(path) => {
                if problem.report(chart, &path, lane)?.is_none_or(|length| length > path.len()) {
                    problem.refine(chart, &path, &mut self.relaxation)?;
                }
            }
            Shown::Escape(states) => {
                let moves = Moves::new(chart, &self.system, &problem.aim).moves;
                let System { cells, queues, .. } = &mut self.system;
                for (state, Named { relations, .. }) in
                    states.iter().flat_map(|state| moves.iter().map(move |pair| (state, pair)))
                {
                    // Asking whether a move is enabled numbers the queues' contents that it leads to.
                    if is_enabled(relations, state, queues) {
                        for Constraint { level, relation } in relations {
                            let mut next: Vec<u32> = Vec::new();
                            relation.image(state[level.0 as usize], queues, &mut next)?;
                            match cells[*level] {
                                Cell::Copies(_) => self.copies = self.copies.max(next[0]),
                                Cell::Flight if next[0] > self.flight => self.flight = 2 * next[0],
                                _ => {}
                            }
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

impl Engine for Unrolled<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let Context { lane, settings, .. } = self.context;
        let mut depth: u64 = settings.resume.as_ref().map_or(0, |absence| absence.depth.next());
        loop {
            match lane.needed() {
                Depth::UpTo(needed) => depth = depth.min(needed),
                Depth::Every if depth > DEEPEST => {
                    return Err(Halt::GaveUp(
                        "an unrolling proves safety only within a bound on `events`".into(),
                    ));
                }
                Depth::Every => {}
            }
            if self.attempt(depth)? {
                depth += 1 + depth / 4;
            }
        }
    }

    fn proof(&mut self) -> Option<Absence> {
        self.proved.take()
    }
}
