//! Plain breadth-first search of the cell system, one state at a time.
//!
//! Where nothing depends on an empty network or on order, it leaves out drops and deliveries that
//! change nothing, and starts again with them if the `messages` cap turns out to matter.

use murphy_checker::cells::chart::LabelId;
use murphy_checker::cells::moves::Origin;
use murphy_checker::semantics::mph::Network;
use murphy_formats::argument::Rule;

use super::{Context, Engine};
use crate::search::abstraction::lazy_chart::LazyChart;
use crate::search::abstraction::relaxation::Relaxation;
use crate::search::abstraction::{path::Hop, realise};
use crate::search::explicit::{Inspector, Obstacle, Seen, Space, State, export};
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth, SECOND};

/// How many successors are looked up together.
const BATCH: usize = 64;

pub struct Breadth<'a> {
    context: Context<'a>,
    table: LazyChart<'a>,
    relaxation: Relaxation,
    space: Space,
    inspector: Inspector,
    /// By depth, the states that are first reached there, ascending.
    layers: Vec<Vec<State>>,
    /// The depth within which nothing is looked for.
    proved: Option<Depth>,
    /// The moves on surroundings and the interpreter's steps that have been paid for.
    paid: (u64, u64),
    /// The work after which a proof goes into the journal. Writing one costs a part of all so far.
    next_checkpoint: u64,
}

impl<'a> Breadth<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let problem = context.problem;
        let mut relaxation = Relaxation::exact(problem.model);
        if problem.model.network != Network::Fifo
            && problem.goal.is_some()
            && !problem.needs_quiet()
        {
            relaxation = Relaxation::counting(problem.model);
            relaxation.track_budgets(problem.model);
        }
        Self::with(context, relaxation)
    }

    fn with(context: Context<'a>, relaxation: Relaxation) -> Self {
        let table = context.table();
        Self {
            context,
            space: Space::new(
                &table.chart,
                relaxation.system(&table.chart),
                context.problem.aim.is_violation(),
            ),
            table,
            relaxation,
            inspector: Inspector::default(),
            layers: vec![vec![State::INITIAL]],
            proved: None,
            paid: (0, context.problem.model.meter.work()),
            next_checkpoint: 2 * SECOND,
        }
    }

    /// Searches until it has to start again without a relaxation.
    fn explore(&mut self) -> Result<(), Halt> {
        let Context { problem, lane, settings } = self.context;
        let mut seen = Seen::new(State::INITIAL);
        for depth in 0.. {
            if let Some(state) = self.inspect(&seen)? {
                return self.conclude(state, None);
            }
            if problem.goal.is_some() {
                self.prove(Depth::UpTo(depth))?;
            }
            let mut next: Vec<State> = Vec::new();
            if problem.max_events != Some(depth)
                && let Some((state, label)) = self.advance(&mut seen, &mut next)?
            {
                return self.conclude(state, Some(label));
            }
            match problem.goal {
                _ if !next.is_empty() => {}
                None => {
                    return lane
                        .counted(self.layers.iter().map(|layer| layer.len().into()).collect());
                }
                Some(_) if problem.max_events == Some(depth) => break,
                Some(_) => return self.find_witnesses().and_then(|()| self.prove(Depth::Every)),
            }
            next.sort_unstable();
            next.shrink_to_fit();
            let cap = problem.model.bounds.messages.filter(|_| self.space.system().lossless);
            if cap.is_some_and(|cap| self.space.is_crowded(&next, cap)) {
                break;
            }
            self.layers.push(next);
            let most: u64 = settings.limits.items;
            if seen.count() as u64 > most {
                return Err(Halt::GaveUp(format!("there are more than {most} states to list")));
            }
        }
        Ok(())
    }

    /// A state of the last layer that is looked for.
    fn inspect(&mut self, seen: &Seen) -> Result<Option<State>, Halt> {
        let (problem, last) = (self.context.problem, self.layers.len() - 1);
        for position in 0..self.layers[last].len() {
            let state: State = self.layers[last][position];
            if self.inspector.is_looked_for(problem, &self.table.chart, &mut self.space, state)? {
                return Ok(Some(state));
            }
            if position % BATCH == 0 {
                self.pay(BATCH.min(self.layers[last].len() - position) as u64, seen)?;
            }
        }
        Ok(None)
    }

    /// Puts the last layer's new successors in `next`, or gives a state with a step that fails.
    fn advance(
        &mut self,
        seen: &mut Seen,
        next: &mut Vec<State>,
    ) -> Result<Option<(State, u32)>, Halt> {
        let (mut batch, last): (Vec<State>, usize) = (Vec::new(), self.layers.len() - 1);
        for position in 0..self.layers[last].len() {
            let state: State = self.layers[last][position];
            self.space.expect(&self.layers[last][position..]);
            let visit = |_: Origin, successor: State| {
                seen.expect(successor);
                batch.push(successor);
            };
            if let Some(label) = self.expand(state, visit)? {
                return Ok(Some((state, label)));
            }
            if batch.len() >= BATCH || position + 1 == self.layers[last].len() {
                seen.add(&batch, next);
                self.pay(4 * batch.len() as u64, seen)?;
                batch.clear();
            }
        }
        Ok(None)
    }

    /// Counts `work`, and that of the surroundings and the interpreter.
    fn pay(&mut self, work: u64, seen: &Seen) -> Result<(), Halt> {
        let Context { problem, lane, .. } = self.context;
        lane.holds(seen.bytes() + 8 * seen.count() + self.space.bytes() + self.table.bytes());
        let now: (u64, u64) = (self.space.applied(), problem.model.meter.work());
        let before = std::mem::replace(&mut self.paid, now);
        lane.spend(work + 30 * (now.0 - before.0) + (now.1 - before.1))
    }

    /// Visits a state's successors, charting what it lacks; or gives the label of a step that fails.
    /// A successor may be visited more than once.
    #[inline]
    fn expand(
        &mut self,
        state: State,
        mut visit: impl FnMut(Origin, State),
    ) -> Result<Option<u32>, Halt> {
        loop {
            match self.space.expand(&self.table.chart, state, &mut visit)? {
                None => return Ok(None),
                Some(Obstacle::Failure(label)) => return Ok(Some(label)),
                Some(Obstacle::Uncharted(part, own, stimulus)) => {
                    self.chart(part, own, stimulus)?
                }
            }
        }
    }

    fn chart(&mut self, part: u32, state: u32, stimulus: u32) -> Result<(), Halt> {
        let known = self.table.chart.messages.items().len() as u32;
        let charted = self.table.ensure(part, state, stimulus..stimulus + 1, self.context.lane);
        for message in known..self.table.chart.messages.items().len() as u32 {
            let cell = self.relaxation.cell_of(&self.table.chart, message);
            cell.into_iter().for_each(|cell| self.space.track(cell));
        }
        charted
    }

    fn prove(&mut self, depth: Depth) -> Result<(), Halt> {
        let lane = self.context.lane;
        self.proved = Some(depth);
        let is_due: bool = lane.work() >= self.next_checkpoint;
        if is_due {
            self.next_checkpoint = 3 * lane.work();
        }
        lane.proved(depth, || is_due.then(|| self.proof())?)
    }

    /// Reports a path to `state`, which is in the last layer, and then the step that fails there.
    fn conclude(&mut self, state: State, failure: Option<u32>) -> Result<(), Halt> {
        let mut path: Vec<Hop> = self.path_to(state, self.layers.len() - 1)?;
        path.extend(failure.map(|label| Hop { origin: Origin::Step(LabelId(label)), next: None }));
        self.context.problem.report(&self.table.chart, &path, self.context.lane).map(drop)
    }

    /// Reports a witness of each `reachable` that will be asked next, if the layers hold one.
    fn find_witnesses(&mut self) -> Result<(), Halt> {
        for &property in &self.context.settings.witnesses {
            let (problem, mut inspector) =
                (self.context.problem.witness(property), Inspector::default());
            let mut found: Option<(State, usize)> = None;
            'layers: for (depth, layer) in self.layers.iter().enumerate() {
                for &state in layer {
                    // If a `reachable` cannot be evaluated, its own search says so.
                    match inspector.is_looked_for(
                        &problem,
                        &self.table.chart,
                        &mut self.space,
                        state,
                    ) {
                        Ok(false) => continue,
                        met => found = met.is_ok().then_some((state, depth)),
                    }
                    break 'layers;
                }
                self.context.lane.spend(layer.len() as u64)?;
            }
            let Some((state, depth)) = found else { continue };
            let path: Vec<Hop> = self.path_to(state, depth)?;
            if let Ok(Some(timeline)) = realise(&problem, &self.table.chart, &path) {
                self.context.lane.witnessed(property, timeline);
            }
        }
        Ok(())
    }

    /// A path to `state`, which is in the layer at `depth`.
    fn path_to(&mut self, mut state: State, depth: usize) -> Result<Vec<Hop>, Halt> {
        let mut path: Vec<Hop> = Vec::new();
        for depth in (0..depth).rev() {
            let (origin, parent) = self.parent(state, depth)?;
            let (system, chart) = (self.space.system(), &self.table.chart);
            let values: [&[u32]; 2] = [&self.space.values(parent), &self.space.values(state)];
            path.push(Hop::between(chart, &system.cells, &system.queues, origin, values));
            state = parent;
        }
        path.reverse();
        Ok(path)
    }

    /// A state at `depth` that leads to `state`, with the move.
    fn parent(&mut self, state: State, depth: usize) -> Result<(Origin, State), Halt> {
        for position in 0..self.layers[depth].len() {
            let (parent, mut found): (State, Option<Origin>) = (self.layers[depth][position], None);
            if self.space.are_close(parent, state) {
                self.expand(parent, |origin, next| {
                    found = found.or((next == state).then_some(origin))
                })?;
            }
            if let Some(origin) = found {
                return Ok((origin, parent));
            }
        }
        unreachable!("each state of a layer is a successor of one in the layer before")
    }
}

impl Engine for Breadth<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let exact = Relaxation::exact(self.context.problem.model);
        self.explore()?;
        if self.relaxation != exact {
            self.context.lane.bank(self.proof());
            *self = Self::with(self.context, exact);
            self.explore()?;
        }
        Ok(())
    }

    fn proof(&mut self) -> Option<Absence> {
        let (problem, chart, depth) = (self.context.problem, &self.table.chart, self.proved?);
        let count = usize::try_from(depth.next()).unwrap_or(usize::MAX).min(self.layers.len());
        let (system, bulk) =
            export(chart, &self.space, &self.layers[..count], depth == Depth::Every);
        // When this runs may depend on the clock, so it must not count as the search's work.
        let work: u64 = problem.model.meter.work();
        let splits = self.inspector.splits(problem, chart, &system);
        self.paid.1 += problem.model.work_since(work);
        Some(
            self.table
                .absence(&self.table.snapshot(depth, Rule::Sets, &system, splits.ok()?), &bulk),
        )
    }
}
