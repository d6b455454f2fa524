//! Bounded model checking: the checker's own formula for a depth, given to the SAT solver.
//!
//! The formula has a fixed number of values for each cell, and a move that would leave them is in a
//! box like one that fails. So an assignment may show a path to the goal, or only that a range is
//! too small.

mod layout;

use std::rc::Rc;

use murphy_checker::cells::moves::Moves;
use murphy_checker::cells::relation::{Constraint, Move, StateBox};
use murphy_checker::cells::system::{CellValues, System};
use murphy_checker::rules::unrolled::Unrolling;
use murphy_checker::semantics::mph::Budget;
use murphy_formats::argument::{Cell, Rule};

use super::{Context, Prover};
use crate::encode;
use crate::sat::{self, Effort, Solved};
use crate::search::abstraction::{self, Hop, LazyChart, Path, Relaxation, is_enabled};
use crate::search::portfolio::handle::Halt;
use crate::search::task::Boxes;
use crate::search::{Absence, Depth};
use layout::Layout;

/// With `events` unlimited no unrolling proves safety, and past this depth none is tried.
const DEEPEST: u64 = 128;
/// The most nodes of the split trees.
const MOST_SPLITS: u64 = 1 << 20;
/// The most messages in flight that the first formula has values for.
const FIRST_FLIGHT: u32 = 8;

// A formula's size is guessed in items: one for each entry of the chart, and some for each value.
const ITEMS_PER_VALUE: u64 = 8;
const ITEM_WORK: u64 = 20;
const ITEM_BYTES: usize = 200;
/// What the solver holds for each literal.
const LITERAL_BYTES: usize = 60;
/// The proof grows by a byte in about this much work.
const WORK_PER_PROOF_BYTE: usize = 8;

pub fn run(context: Context) -> Result<(), Halt> {
    context.afford_clock()?;
    let chart: LazyChart = context.empty_chart();
    let relaxation = Relaxation::counting(context.task.model);
    let mut unrolled = Unrolled {
        context,
        system: relaxation.system(&chart),
        chart,
        charted: Depth::UpTo(0),
        relaxation,
        most_copies: 1,
        most_in_flight: FIRST_FLIGHT,
        proof: None,
    };
    unrolled.run(context.handle)
}

struct Unrolled<'a> {
    context: Context<'a>,
    chart: LazyChart<'a>,
    /// The depth that the chart covers. Each sweep adds one.
    charted: Depth,
    relaxation: Relaxation,
    system: System,
    /// The most copies of one message, and the most in flight, that the formula has values for.
    most_copies: u32,
    most_in_flight: u32,
    proof: Option<Absence>,
}

/// What a satisfying assignment shows.
enum Shown {
    /// A path to the goal.
    Path(Path),
    /// Only that a move leads from one of these states out of the values that the formula has.
    Escape(Vec<CellValues>),
}

/// Asking the solver.
impl Unrolled<'_> {
    /// Proves `depth` and says so, or else learns from why it cannot.
    fn attempt(&mut self, depth: u64) -> Result<bool, Halt> {
        let Context { task, handle, .. } = self.context;
        self.chart_to(depth)?;
        let queues = std::mem::take(&mut self.system.queues);
        self.system = System { queues, ..self.relaxation.system(&self.chart) };
        let initials: Vec<CellValues> = self.system.initials(&self.chart)?;
        let Some(Boxes { boxes, splits }) =
            task.exact_boxes(&self.chart, &self.system, MOST_SPLITS, handle)?
        else {
            return Err(Halt::GaveUp("the properties have too many cases to unroll".into()));
        };
        let sizes: Vec<u32> = self.sizes(&initials);
        let formula: Unrolling = self.unroll(&boxes, &sizes, depth)?;
        match self.solve(&formula)? {
            Solved::Unsatisfiable(proof) => {
                let depth = Depth::UpTo(depth);
                let header =
                    self.chart.header(depth, Rule::Unrolled { sizes }, &self.system, splits);
                self.proof = Some(self.chart.absence(&header, &encode::whole_refutation(&proof)));
                handle.proved(depth, || self.proof.clone())?;
                Ok(true)
            }
            Solved::Satisfiable(assignment) => {
                let moves = Moves::new(&self.chart, &self.system, &task.sought);
                let layout = Layout::new(
                    &formula,
                    &sizes,
                    initials.len(),
                    moves.moves.len(),
                    boxes.len(),
                    depth,
                );
                match self.read(&layout, &assignment, &initials, &moves, &boxes) {
                    Shown::Path(path) => self.report_or_refine(&path)?,
                    Shown::Escape(states) => self.widen_ranges(&states, &moves)?,
                }
                Ok(false)
            }
            Solved::OutOfDecisions => Err(Halt::GaveUp("the solver ran out of decisions".into())),
        }
    }

    fn chart_to(&mut self, depth: u64) -> Result<(), Halt> {
        let handle = self.context.handle;
        while self.charted < Depth::UpTo(depth) {
            let is_closed: bool = self.chart.sweep(u64::MAX, handle)?;
            self.charted = if is_closed { Depth::Every } else { Depth::UpTo(self.charted.next()) };
            handle.holds(self.chart.bytes());
        }
        Ok(())
    }

    /// How many values the formula gives each cell.
    fn sizes(&self, initials: &[CellValues]) -> Vec<u32> {
        let bounds = &self.context.task.model.bounds;
        let numbered: CellValues = self.system.largest_values(&self.chart);
        let size = |level| {
            let largest: u32 = match self.system.cells[level] {
                Cell::Copies(_) => self.most_copies,
                Cell::Flight => self.most_in_flight.min(bounds.messages.unwrap_or(u32::MAX)),
                Cell::Budget(position) => {
                    bounds.budgets[Budget::ALL[usize::from(position)]].unwrap_or(0)
                }
                Cell::Clock => bounds.time,
                Cell::Part(_) | Cell::Seen(_) | Cell::Queue { .. } | Cell::Cut | Cell::Events => {
                    numbered[level]
                }
            };
            initials.iter().map(|initial| initial[level]).fold(largest, u32::max).saturating_add(1)
        };
        numbered.ids().map(size).collect()
    }

    fn unroll(&self, boxes: &[StateBox], sizes: &[u32], depth: u64) -> Result<Unrolling, Halt> {
        let Context { task, handle, settings } = self.context;
        // Building the formula cannot be paused, so it is paid for first.
        let values: u64 = sizes.iter().copied().map(u64::from).sum();
        let items: u64 = depth * (self.chart.entries() + ITEMS_PER_VALUE * values);
        handle.holds(self.chart.bytes() + ITEM_BYTES * items as usize);
        handle.spend(ITEM_WORK * items)?;
        let Self { chart, system, .. } = self;
        Ok(Unrolling::new(chart, system, &task.sought, boxes, sizes, depth, &settings.limits)?)
    }

    fn solve(&self, formula: &Unrolling) -> Result<Solved, Halt> {
        let handle = Rc::clone(self.context.handle);
        let mut bytes: usize = self.chart.bytes() + LITERAL_BYTES * formula.clauses.len();
        let poll = move |work: u64| {
            bytes += work as usize / WORK_PER_PROOF_BYTE;
            handle.holds(bytes);
            handle.poll(work)
        };
        let solved = sat::solve(&formula.clauses, &mut Effort::default(), poll);
        solved.map_err(|error| self.context.handle.cause(error))
    }
}

/// Learning from an assignment.
impl Unrolled<'_> {
    /// The path in an assignment, as far as its first state in a box of the goal or of a failure.
    fn read(
        &self,
        layout: &Layout,
        assignment: &[bool],
        initials: &[CellValues],
        moves: &Moves,
        boxes: &[StateBox],
    ) -> Shown {
        let states: Vec<CellValues> = layout.states(assignment);
        let taken: Vec<Option<usize>> = layout.moves(assignment);
        let mut queues = self.system.queues.clone();
        let mut path: Vec<Hop> = Vec::new();
        for (depth, state) in states.iter().enumerate() {
            let mut is_in = |relations: &StateBox| is_enabled(relations, state, &mut queues);
            if boxes.iter().any(&mut is_in) {
                return Shown::Path(Path::from_among(initials, &states[0], path));
            }
            let Some(next) = states.get(depth + 1) else { break };
            if let Some(failure) = moves.failures.iter().find(|named| is_in(&named.relations)) {
                path.push(Hop::failing(failure.name));
                return Shown::Path(Path::from_among(initials, &states[0], path));
            }
            if let Some(position) = taken[depth] {
                let origin = moves.moves[position].name;
                path.push(Hop::between(
                    &self.chart,
                    &self.system.cells,
                    &queues,
                    origin,
                    state,
                    next,
                ));
            }
        }
        Shown::Escape(states)
    }

    /// A timeline that had to be mended is longer than its path, so the same depth would show that
    /// path again unless the relaxation is refined.
    fn report_or_refine(&mut self, path: &Path) -> Result<(), Halt> {
        let Context { task, handle, .. } = self.context;
        let length: Option<usize> = abstraction::report(task, &self.chart, path, handle)?;
        if length.is_none_or(|length| length > path.hops.len()) {
            abstraction::refine(task, &self.chart, path, &mut self.relaxation)?;
        }
        Ok(())
    }

    /// Makes room for every value that one move leads to from `states`.
    fn widen_ranges(&mut self, states: &[CellValues], moves: &Moves) -> Result<(), Halt> {
        for state in states {
            for named in &moves.moves {
                // This numbers the contents of queues that the move leads to, which widens their range.
                if is_enabled(&named.relations, state, &mut self.system.queues) {
                    self.widen_counts(state, &named.relations)?;
                }
            }
        }
        Ok(())
    }

    fn widen_counts(&mut self, state: &CellValues, enabled: &Move) -> Result<(), Halt> {
        for Constraint { level, relation } in enabled {
            let mut next: Vec<u32> = Vec::new();
            relation.image(state[*level], &mut self.system.queues, &mut next)?;
            match self.system.cells[*level] {
                Cell::Copies(_) => self.most_copies = self.most_copies.max(next[0]),
                Cell::Flight if next[0] > self.most_in_flight => self.most_in_flight = 2 * next[0],
                _ => {}
            }
        }
        Ok(())
    }
}

impl Prover for Unrolled<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let Context { handle, settings, .. } = self.context;
        let mut depth: u64 = settings.resume.as_ref().map_or(0, |absence| absence.depth.next());
        loop {
            match handle.needed() {
                Depth::UpTo(needed) => depth = depth.min(needed),
                Depth::Every if depth > DEEPEST => {
                    let reason = "an unrolling proves safety only within a bound on `events`";
                    return Err(Halt::GaveUp(reason.into()));
                }
                Depth::Every => {}
            }
            // Each proof covers all lesser depths, so the depths can grow geometrically.
            if self.attempt(depth)? {
                depth += 1 + depth / 4;
            }
        }
    }

    fn proof(&mut self) -> Option<Absence> {
        self.proof.take()
    }
}
