//! Explicit-state breadth-first search of the cell system.
//!
//! Where nothing depends on an empty network or on order, it leaves out drops and deliveries that
//! change nothing, and starts again with them if the `messages` cap turns out to matter.

use murphy_checker::cells::chart::LabelId;
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::Network;
use murphy_formats::argument::{MessageId, Rule};
use murphy_formats::ids::Id as _;

use super::{Checkpoints, Context, Prover};
use crate::base::threads::beside;
use crate::search::abstraction::{
    self, ChartMark, EntryKey, HeadSize, Hop, LazyChart, Path, Relaxation, numbered,
};
use crate::search::explicit::{Inspector, Obstacle, Seen, Space, State, export};
use crate::search::portfolio::handle::{Halt, TOO_LARGE};
use crate::search::task::LoadedTask;
use crate::search::{Absence, Depth, Tally};
use crate::walk::Goal;

/// The work is paid after so many states or successors.
const STRIDE: usize = 64;
/// The successors that are looked up together are as many as this part of the stored states, within
/// the two bounds. The race hears of new states only batch by batch.
const BATCH_SHARE: usize = 4;
const SMALLEST_BATCH: usize = 64;
const LARGEST_BATCH: usize = 1 << 19;
/// A smaller batch is not worth starting a thread for.
const SMALLEST_SHARED_BATCH: usize = 1 << 17;
/// The work of looking up one successor.
const SUCCESSOR_WORK: u64 = 4;
/// The work of finding what one move does to a network state.
const NETWORK_MOVE_WORK: u64 = 30;

pub fn run(context: Context) -> Result<(), Halt> {
    context.afford_clock()?;
    BreadthFirst::new(context, first_relaxation(context.task)).run(context.handle)
}

fn first_relaxation(task: &LoadedTask) -> Relaxation {
    if task.model.network == Network::Fifo || task.is_count() || task.needs_quiet() {
        return Relaxation::exact(task.model);
    }
    let mut relaxation = Relaxation::counting(task.model);
    relaxation.track_budgets(task.model);
    relaxation
}

struct BreadthFirst<'a> {
    context: Context<'a>,
    chart: LazyChart<'a>,
    relaxation: Relaxation,
    space: Space,
    inspector: Inspector,
    /// By depth, the states that are first reached there, ascending.
    layers: Vec<Vec<State>>,
    proved: Option<Proved>,
    head_size: HeadSize,
    /// Whether a limit has broken off an entry of the chart.
    is_chart_torn: bool,
    /// How many states have had their successors looked up.
    expanded: u64,
    /// The memory of the states, as of the last batch.
    state_bytes: usize,
    /// The moves on network states, and the interpreter's steps, that have been counted as work.
    paid_moves: u64,
    paid_steps: u64,
    checkpoints: Checkpoints,
}

/// A depth within which the goal is not reached, with how much was numbered when that was shown.
struct Proved {
    depth: Depth,
    chart: ChartMark,
    cells: usize,
    queues: usize,
}

/// What comes after the last layer.
enum Next {
    /// These states are new.
    Layer(Vec<State>),
    /// A step with this label fails in a state of the last layer.
    Failure { state: State, label: LabelId },
}

/// The successors of some states of the last layer.
#[derive(Default)]
struct Batch {
    successors: Vec<State>,
    /// How many states those are.
    parents: usize,
}

/// The search.
impl<'a> BreadthFirst<'a> {
    fn new(context: Context<'a>, relaxation: Relaxation) -> Self {
        let chart: LazyChart = context.empty_chart();
        let space =
            Space::new(&chart, relaxation.system(&chart), context.task.sought.is_violation());
        let mut first_layer: Vec<State> = space.starts.clone();
        first_layer.sort_unstable();
        first_layer.dedup();
        Self {
            context,
            space,
            chart,
            relaxation,
            inspector: Inspector::default(),
            layers: vec![first_layer],
            proved: None,
            head_size: HeadSize::default(),
            is_chart_torn: false,
            expanded: 0,
            state_bytes: 0,
            paid_moves: 0,
            paid_steps: context.task.model.meter.work(),
            checkpoints: Checkpoints::default(),
        }
    }

    fn depth(&self) -> usize {
        self.layers.len() - 1
    }

    /// Searches until its relaxation can tell no more.
    fn explore(&mut self) -> Result<(), Halt> {
        let Context { task, settings, .. } = self.context;
        let mut seen = Seen::new(&self.layers[0]);
        loop {
            let depth = self.depth() as u64;
            if let Some(state) = self.inspect_last_layer()? {
                return self.report_path(state, None);
            }
            if !task.is_count() {
                self.prove(Depth::UpTo(depth))?;
            }
            if task.max_events == Some(depth) {
                return if task.is_count() { self.report_counts() } else { Ok(()) };
            }
            let mut layer: Vec<State> = match self.advance(&mut seen)? {
                Next::Layer(layer) => layer,
                Next::Failure { state, label } => return self.report_path(state, Some(label)),
            };
            if layer.is_empty() {
                return self.report_closed();
            }
            // Each batch's states ascend already, and this sort only merges them.
            layer.sort();
            layer.shrink_to_fit();
            if self.passes_ignored_cap(&layer) {
                return Ok(());
            }
            self.layers.push(layer);
            let most: u64 = settings.limits.items;
            if seen.count() as u64 > most {
                return Err(Halt::GaveUp(format!("there are more than {most} states to list")));
            }
        }
    }

    fn passes_ignored_cap(&self, layer: &[State]) -> bool {
        let cap: Option<u32> = self.context.task.model.bounds.messages;
        self.space.system().lossless && cap.is_some_and(|cap| self.space.is_crowded(layer, cap))
    }

    /// A state of the last layer that meets the goal.
    fn inspect_last_layer(&mut self) -> Result<Option<State>, Halt> {
        let (task, depth) = (self.context.task, self.depth());
        let count: usize = self.layers[depth].len();
        for position in 0..count {
            let state: State = self.layers[depth][position];
            if self.inspector.meets_goal(task, &self.chart, &mut self.space, state)? {
                return Ok(Some(state));
            }
            if position % STRIDE == 0 {
                self.pay(STRIDE.min(count - position) as u64)?;
            }
        }
        Ok(None)
    }

    /// Goes through the last layer in batches. While one batch is listed, the one before it is looked
    /// up, by a second thread if there is one. Neither reads what the other writes.
    fn advance(&mut self, seen: &mut Seen) -> Result<Next, Halt> {
        let count: usize = self.layers[self.depth()].len();
        let (mut listed, mut coming) = (Batch::default(), Batch::default());
        let mut new: Vec<State> = Vec::new();
        let mut done: usize = 0;
        while done < count || listed.parents > 0 {
            let size: usize = (seen.count() / BATCH_SHARE).clamp(SMALLEST_BATCH, LARGEST_BATCH);
            let is_shared: bool = done < count && listed.successors.len() >= SMALLEST_SHARED_BATCH;
            let jobs: usize = if is_shared { self.context.settings.limits.jobs } else { 1 };
            let look_up = || seen.add(&listed.successors, &mut new);
            if let Some(failure) = beside(jobs, look_up, || self.list(done, size, &mut coming))? {
                return Ok(failure);
            }
            done += coming.parents;
            self.expanded += listed.parents as u64;
            self.state_bytes = seen.bytes() + size_of::<State>() * (seen.count() + 2 * size);
            let stored = seen.count() as u64;
            self.context.handle.tally(Tally { stored, waiting: stored - self.expanded });
            std::mem::swap(&mut listed, &mut coming);
        }
        Ok(Next::Layer(new))
    }

    /// Fills `batch` with about `size` successors of the last layer's states from position `first`
    /// on, unless a step fails.
    fn list(&mut self, first: usize, size: usize, batch: &mut Batch) -> Result<Option<Next>, Halt> {
        let depth: usize = self.depth();
        let Batch { successors, parents } = batch;
        successors.clear();
        *parents = 0;
        let mut paid: usize = 0;
        while successors.len() < size
            && let coming @ &[state, ..] = &self.layers[depth][first + *parents..]
        {
            self.space.prefetch(coming);
            if let Some(label) = self.expand(state, |_, successor| successors.push(successor))? {
                return Ok(Some(Next::Failure { state, label }));
            }
            *parents += 1;
            if successors.len() - paid >= STRIDE {
                self.pay(SUCCESSOR_WORK * (successors.len() - paid) as u64)?;
                paid = successors.len();
            }
        }
        self.pay(SUCCESSOR_WORK * (successors.len() - paid) as u64)?;
        Ok(None)
    }

    /// Counts `work`, and what has been done on network states and by the interpreter.
    fn pay(&mut self, work: u64) -> Result<(), Halt> {
        let Context { task, handle, .. } = self.context;
        handle.holds(self.state_bytes + self.space.bytes() + self.chart.bytes());
        let moves: u64 = self.space.network_moves() - self.paid_moves;
        let steps: u64 = task.model.work_since(self.paid_steps);
        self.paid_moves += moves;
        self.paid_steps += steps;
        handle.spend(work + NETWORK_MOVE_WORK * moves + steps)
    }

    /// Visits a state's successors, charting what it lacks; or gives the label of a step that fails.
    /// A successor may be visited more than once.
    #[inline]
    fn expand(
        &mut self,
        state: State,
        mut visit: impl FnMut(Origin, State),
    ) -> Result<Option<LabelId>, Halt> {
        loop {
            match self.space.expand(&self.chart, state, &mut visit)? {
                None => return Ok(None),
                Some(Obstacle::Failure(label)) => return Ok(Some(label)),
                Some(Obstacle::Uncharted(entry)) => self.chart_entry(entry)?,
            }
        }
    }

    fn chart_entry(&mut self, entry: EntryKey) -> Result<(), Halt> {
        let known: usize = self.chart.messages.len();
        let steps_before: u64 = self.chart.model.meter.work();
        // A halt may come after the entry has run, and the proof that follows needs the new cells.
        let charted = self.chart.ensure(entry, self.context.handle);
        // The chart has paid for its own steps.
        self.paid_steps += self.chart.model.work_since(steps_before);
        self.is_chart_torn |= matches!(charted, Err(Halt::GaveUp(_)));
        for message in (known..self.chart.messages.len()).map(MessageId::at) {
            if let Some(cell) = self.relaxation.cell_of(&self.chart, message) {
                self.space.track(cell);
            }
        }
        charted
    }
}

/// Reporting.
impl BreadthFirst<'_> {
    fn prove(&mut self, depth: Depth) -> Result<(), Halt> {
        let handle = self.context.handle;
        if !self.head_size.admits(self.space.system()) {
            // A counterexample needs no head, so the search for one is still worth going on with.
            let is_last: bool = depth >= handle.needed();
            return if is_last { Err(Halt::GaveUp(TOO_LARGE.into())) } else { Ok(()) };
        }
        self.proved = Some(self.as_of_now(depth));
        let is_checkpoint_due: bool = self.checkpoints.is_due(handle.work());
        handle.proved(depth, || if is_checkpoint_due { self.proof() } else { None })
    }

    fn as_of_now(&self, depth: Depth) -> Proved {
        let System { cells, queues, .. } = self.space.system();
        Proved { depth, chart: self.chart.mark(), cells: cells.len(), queues: queues.len() }
    }

    /// The system without what was numbered after `proved`.
    fn system_as_of(&self, proved: &Proved) -> System {
        let now: &System = self.space.system();
        let cells = numbered(now.cells.items()[..proved.cells].iter().copied());
        let mut system = System { cells, lossless: now.lossless, ..System::default() };
        for contents in &now.queues.items()[..proved.queues] {
            system.queues.number(contents.clone());
        }
        system
    }

    fn report_counts(&self) -> Result<(), Halt> {
        self.context.handle.counted(self.layers.iter().map(|layer| layer.len().into()).collect())
    }

    /// Reports what follows from the layers holding every state.
    fn report_closed(&mut self) -> Result<(), Halt> {
        if self.context.task.is_count() {
            return self.report_counts();
        }
        for &property in &self.context.settings.witnesses {
            self.report_witness(property)?;
        }
        self.prove(Depth::Every)
    }

    /// Reports a path to `state`, which is in the last layer, and then the step that fails there.
    fn report_path(&mut self, state: State, failure: Option<LabelId>) -> Result<(), Halt> {
        let Context { task, handle, .. } = self.context;
        let mut path: Path = self.path_to(state, self.depth())?;
        path.hops.extend(failure.map(|label| Hop::failing(Origin::Step(label))));
        abstraction::report(task, &self.chart, &path, handle)?;
        Ok(())
    }

    /// Reports a witness of a `reachable` that will be asked next, if the layers hold one. If it
    /// cannot be evaluated, its own search says so.
    fn report_witness(&mut self, property: usize) -> Result<(), Halt> {
        let task: LoadedTask = self.context.task.with_goal(Goal::Witness(property));
        let Some((state, depth)) = self.first_that_meets(&task)? else { return Ok(()) };
        let path: Path = self.path_to(state, depth)?;
        if let Ok(Some(timeline)) = abstraction::realise(&task, &self.chart, &path) {
            self.context.handle.witnessed(property, timeline);
        }
        Ok(())
    }

    /// The first state that meets the goal of `task`, with its depth, unless an evaluation ends in an
    /// error before that.
    fn first_that_meets(&mut self, task: &LoadedTask) -> Result<Option<(State, usize)>, Halt> {
        let mut inspector = Inspector::default();
        for (depth, layer) in self.layers.iter().enumerate() {
            for &state in layer {
                match inspector.meets_goal(task, &self.chart, &mut self.space, state) {
                    Ok(false) => {}
                    Ok(true) => return Ok(Some((state, depth))),
                    Err(_) => return Ok(None),
                }
            }
            self.context.handle.spend(layer.len() as u64)?;
        }
        Ok(None)
    }

    /// A path to `state`, which is in the layer at `depth`.
    fn path_to(&mut self, mut state: State, depth: usize) -> Result<Path, Halt> {
        let mut path: Vec<Hop> = Vec::new();
        for depth in (0..depth).rev() {
            let (parent, origin) = self.parent(state, depth)?;
            let (before, after) = (self.space.values(parent), self.space.values(state));
            let system = self.space.system();
            path.push(Hop::between(
                &self.chart,
                &system.cells,
                &system.queues,
                origin,
                &before,
                &after,
            ));
            state = parent;
        }
        path.reverse();
        Ok(Path::from_among(&self.space.starts, &state, path))
    }

    /// A state at `depth` that leads to `state`, with the move. Searching for it again spares the
    /// memory of a pointer from every state to its parent.
    fn parent(&mut self, state: State, depth: usize) -> Result<(State, Origin), Halt> {
        for position in 0..self.layers[depth].len() {
            let candidate: State = self.layers[depth][position];
            if !self.space.are_close(candidate, state) {
                continue;
            }
            let mut found: Option<Origin> = None;
            self.expand(candidate, |origin, successor| {
                if successor == state && found.is_none() {
                    found = Some(origin);
                }
            })?;
            if let Some(origin) = found {
                return Ok((candidate, origin));
            }
        }
        unreachable!("each state of a layer is a successor of one in the layer before")
    }
}

impl Prover for BreadthFirst<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        self.explore()?;
        let exact = Relaxation::exact(self.context.task.model);
        if self.relaxation != exact {
            self.context.handle.hand_over(self.proof());
            *self = Self::new(self.context, exact);
            self.explore()?;
        }
        Ok(())
    }

    fn proof(&mut self) -> Option<Absence> {
        let (task, mut proved) = (self.context.task, self.proved.as_ref()?);
        let depth: Depth = proved.depth;
        // Later states may tell apart the times at which all rest, and so change the split trees' roots.
        let with_whole_chart: Proved;
        if task.needs_quiet() && task.model.bounds.time > 0 {
            if self.is_chart_torn {
                return None;
            }
            with_whole_chart = Proved { queues: proved.queues, ..self.as_of_now(depth) };
            proved = &with_whole_chart;
        }
        let layers: &[Vec<State>] = match depth {
            Depth::UpTo(depth) => &self.layers[..=depth as usize],
            Depth::Every => &self.layers,
        };
        let searched: System = self.system_as_of(proved);
        let (is_closed, jobs) = (depth == Depth::Every, self.context.settings.limits.jobs);
        let (system, bulk) = export(&self.chart, &self.space, &searched, layers, is_closed, jobs);
        // When this runs may depend on the clock, so it must not count as the search's work.
        let steps_before: u64 = task.model.meter.work();
        let splits = self.inspector.splits(task, &self.chart, &proved.chart, &system);
        self.paid_steps += task.model.work_since(steps_before);
        let header = self.chart.snapshot(depth, Rule::Sets, &system, splits.ok()?);
        Some(self.chart.absence_at(&proved.chart, header, &bulk))
    }
}
