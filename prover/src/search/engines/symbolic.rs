//! What the decision-diagram engines share: a chart, a relaxation of it in some order, and its moves
//! and boxes as relations.

use murphy_checker::Error;
use murphy_checker::cells::chart::{StateId, StimulusId};
use murphy_checker::cells::moves::{Moves, Origin};
use murphy_checker::cells::relation::{Move, Named};
use murphy_checker::cells::system::System;
use murphy_checker::rules::sets::diagram::Diagram;
use murphy_formats::argument::{Argument, Cell, Rule};
use murphy_formats::ids::PartId;

use super::widening::Spent;
use super::{Context, demand};
use crate::search::abstraction::lazy_chart::{ENTRY_WORK, Header, LazyChart};
use crate::search::abstraction::path::{Hop, is_enabled};
use crate::search::abstraction::relaxation::{Relaxation, numbered};
use crate::search::diagrams::order::Order;
use crate::search::diagrams::{EMPTY, Images, Mode, NodeId, Relations, Store};
use crate::search::portfolio::handle::Halt;
use crate::search::problem::Boxes;
use crate::search::{Absence, Depth};

/// A chart that closes within this many entries is run whole; a larger one on demand.
const SMALL_CHART: u64 = 40_000;
/// No chart with more entries than this is run whole.
const LARGE_CHART: u64 = 3_000_000;
/// Split trees with at most this many nodes evaluate every leaf.
const SMALL_TREES: u64 = 30_000;

/// The end of a path: a state that is looked for, or one with the failing step that follows it.
pub type Ending = (Vec<u32>, Option<Hop>);

pub struct Symbolic<'a> {
    pub context: Context<'a>,
    pub table: LazyChart<'a>,
    /// While the chart is run on demand, the attempt at running all of it.
    unclosed: Option<LazyChart<'a>>,
    pub relaxation: Relaxation,
    /// The system, but for its queues' contents, which are in `images`.
    pub system: System,
    pub images: Images<'a>,
    /// The moves, and the boxes of steps.
    moves: Moves,
    /// The properties' boxes, if they do not depend on the set that they are tested against.
    exact_boxes: Option<Boxes>,
    order: Order,
    spent: Option<Spent>,
    large_trees: bool,
    /// The number of forks that the store has known.
    names: u32,
}

impl<'a> Symbolic<'a> {
    pub fn new(context: Context<'a>, order: Order) -> Result<Self, Halt> {
        let Context { problem, settings, lane } = context;
        let mut whole = context.table();
        let closed = whole.close(SMALL_CHART, lane)?;
        let sticky = Relaxation::sticky().system(&whole.chart);
        if closed && order == Order::Recipient && Order::are_alike(&whole.chart, &sticky) {
            // The lane with the other order does the very same.
            return Err(Halt::GaveUp(String::new()));
        }
        let relaxation = match problem.goal {
            None => Relaxation::exact(problem.model),
            Some(_) if closed => Relaxation::coarsest(),
            Some(_) => demand::relaxation(context)?,
        };
        let (table, unclosed) = if closed { (whole, None) } else { (context.table(), Some(whole)) };
        Ok(Self {
            context,
            system: relaxation.system(&table.chart),
            table,
            unclosed,
            relaxation,
            images: Images::new(lane, settings.store_bytes),
            moves: Moves::default(),
            exact_boxes: None,
            order,
            spent: None,
            large_trees: false,
            names: 0,
        })
    }

    /// Whether the chart has every entry.
    fn is_closed(&self) -> bool {
        self.unclosed.is_none()
    }

    /// Runs more of the whole chart, for up to a third of the lane's work so far. If that closes it,
    /// the search is better started again, with messages ignored; says whether it did.
    pub fn try_closing(&mut self) -> Result<bool, Halt> {
        let Context { problem, lane, .. } = self.context;
        let Some(whole) = self.unclosed.as_mut().filter(|_| problem.goal.is_some()) else {
            return Ok(false);
        };
        let closed = whole.close((lane.work() / 3 / ENTRY_WORK).min(LARGE_CHART), lane)?;
        if let Some(whole) = self.unclosed.take_if(|_| closed) {
            (self.table, self.relaxation) = (whole, Relaxation::coarsest());
        }
        Ok(closed)
    }

    /// Forgets every set, and keeps the one with only the initial state of the current relaxation.
    pub fn restart(&mut self) -> Result<NodeId, Halt> {
        if !self.is_closed() {
            self.table = self.context.table();
        }
        self.images.clear(self.relaxation.system(&self.table.chart).queues);
        self.rebuild()?;
        let initial = self.initial();
        self.images.kept.push(self.images.store.singleton(&initial));
        Ok(self.images.kept[0])
    }

    /// Takes up the chart, the relaxation and the layers of an argument that the kernel has accepted,
    /// if an engine with this order made it. Says whether one did.
    pub fn resume(&mut self, absence: &Absence) -> Result<bool, Halt> {
        let lane = self.context.lane;
        let argument = Argument::parse(&absence.bytes)?;
        if argument.head.rule != Rule::Sets || argument.head.cells.contains(&Cell::Events) {
            return Ok(false);
        }
        let mut table = self.context.table();
        argument.chart.iter().try_for_each(|run| table.run(run.clone(), lane))?;
        let recorded = System::new(&table.chart, &argument.head)?;
        let base = if self.is_closed() { Relaxation::coarsest() } else { Relaxation::sticky() };
        let relaxation = base.covering(&table.chart, &recorded);
        let mut system = relaxation.system(&table.chart);
        self.order.arrange(&table.chart, &mut system);
        if system.cells.items() != recorded.cells.items()
            || (self.is_closed() && table.entries() != self.table.entries())
        {
            return Ok(false);
        }
        let diagram = Diagram::parse(argument.bulk, &recorded.largest_values(&table.chart))?;
        (self.table, self.relaxation) = (table, relaxation);
        self.images.clear(recorded.queues);
        self.rebuild()?;
        self.images.kept = self.images.store.import(&diagram);
        Ok(true)
    }

    pub fn initial(&mut self) -> Vec<u32> {
        std::mem::swap(&mut self.system.queues, &mut self.images.queues);
        let mut initial: Vec<u32> = self.system.initial(&self.table.chart).to_vec();
        std::mem::swap(&mut self.system.queues, &mut self.images.queues);
        self.spent.iter().for_each(|spent| spent.mark_initial(&mut initial));
        initial
    }

    /// Makes the system and the moves those of the chart as it is now.
    fn rebuild(&mut self) -> Result<(), Halt> {
        let (chart, Context { problem, lane, .. }) = (&self.table.chart, self.context);
        let mut system = self.relaxation.system(chart);
        self.order.arrange(chart, &mut system);
        let old = std::mem::replace(&mut self.system, system);
        self.images.reset(self.system.cells.items().len());
        if old.cells.items() != self.system.cells.items() && !self.images.kept.is_empty() {
            let levels: Vec<Option<u32>> = old
                .cells
                .items()
                .iter()
                .map(|cell| self.system.cells.find(cell).map(|level| level.0))
                .collect();
            self.images.collect(|level| levels[level as usize].unwrap_or(level));
        }
        self.moves = Moves::new(chart, &self.system, &problem.aim);
        let widens = self.is_closed() && problem.goal.is_some();
        self.spent = widens
            .then(|| Spent::new(chart, &self.system, self.order))
            .filter(|spent| !spent.is_empty());
        if let Some(spent) = &self.spent {
            self.moves.moves =
                spent.widen(chart, &self.system, std::mem::take(&mut self.moves.moves));
        }
        self.exact_boxes = None;
        self.images.other_bytes =
            2 * self.table.bytes() + self.unclosed.as_ref().map_or(0, LazyChart::bytes);
        let cells: u64 = (0..=chart.monitors().0)
            .map(|part| {
                u64::from(chart.state_count(PartId(part)) * chart.stimulus_count(PartId(part)))
            })
            .sum();
        lane.spend(cells / 2 + 4 * self.table.entries() + 150 * self.moves.moves.len() as u64)
    }

    /// Charts what the states of `set`, which is kept, can use. Says whether the moves changed.
    pub fn chart_for(&mut self, set: NodeId) -> Result<bool, Halt> {
        let before = self.table.entries();
        if !self.is_closed() {
            let Images { store, queues, .. } = &mut self.images;
            demand::chart(&mut self.table, &self.system, queues, store, set, self.context.lane)?;
        }
        if self.table.entries() > before {
            self.rebuild()?;
        }
        Ok(self.table.entries() > before)
    }

    /// `moves` as one relation.
    pub fn relations<'m>(
        &mut self,
        moves: impl IntoIterator<Item = &'m Move>,
        mode: Mode,
    ) -> Result<Relations, Halt> {
        let relations = Relations::new(moves, mode, &mut self.names);
        self.context.lane.spend(relations.size())?;
        Ok(relations)
    }

    /// The moves as one relation; if `idle`, with one that does nothing.
    pub fn forward(&mut self, idle: bool) -> Result<Relations, Halt> {
        let (moves, nothing) = (std::mem::take(&mut self.moves.moves), Move::new());
        let relations = self.relations(
            moves.iter().map(|pair| &pair.relations).chain(idle.then_some(&nothing)),
            Mode::Forward,
        );
        self.moves.moves = moves;
        relations
    }

    /// The states of `set`, which is kept, that are in one of `boxes`.
    pub fn within(&mut self, set: NodeId, boxes: &[Move]) -> Result<NodeId, Halt> {
        let mut relations = self.relations(boxes, Mode::Guard)?;
        self.images.image(set, &mut relations)
    }

    /// The properties' boxes. Those states of `set` that are in one are looked for.
    pub fn boxes(&mut self, set: NodeId) -> Result<Boxes, Halt> {
        let (chart, system, Context { problem, lane, .. }) =
            (&self.table.chart, &self.system, self.context);
        if self.exact_boxes.is_none() && !self.large_trees {
            self.exact_boxes = problem.exact_boxes(chart, system, SMALL_TREES, lane)?;
            self.large_trees = self.exact_boxes.is_none();
        }
        if let Some(boxes) = &self.exact_boxes {
            return Ok(boxes.clone());
        }
        // Only what the set meets is evaluated.
        let unread: Vec<bool> = system
            .cells
            .items()
            .iter()
            .map(|cell| !matches!(cell, Cell::Part(_) | Cell::Clock))
            .collect();
        let (store, mut halt) = (&mut self.images.store, None);
        let parts = store.zero(set, &unread, false);
        let boxes = problem.boxes(chart, system, &mut |region| {
            let mut wanted: Vec<(u32, &[u32])> = region
                .iter()
                .filter_map(|(cell, values)| Some((system.cells.find(cell)?.0, &values[..])))
                .collect();
            wanted.sort_unstable();
            let meets = store.meets(parts, &wanted);
            halt = lane.spend(60 + store.take_work()).err();
            if halt.is_some() { Err(Error::Limit(String::new())) } else { Ok(meets) }
        });
        halt.map_or_else(|| Ok(boxes?), Err)
    }

    /// A state of `set` that is likely to be few moves from the initial one, by `distances`.
    pub fn nearest(&mut self, set: NodeId, distances: &[Vec<u32>]) -> Vec<u32> {
        let cells = self.system.cells.items();
        self.images.store.lightest(set, cells.len(), |level, value| {
            weight(cells[level as usize], value, distances)
        })
    }

    /// The boxes of the failing steps.
    pub fn failure_boxes(&self) -> Vec<Move> {
        self.moves.failures.iter().map(|pair| pair.relations.clone()).collect()
    }

    /// The step that fails in `state`, if one does.
    pub fn failing_step(&mut self, state: &[u32]) -> Option<Hop> {
        let failure = self
            .moves
            .failures
            .iter()
            .find(|pair| is_enabled(&pair.relations, state, &mut self.images.queues));
        failure.map(|&Named { name: origin, .. }| Hop { origin, next: None })
    }

    /// A state of `set`, which is kept, in which a step fails.
    pub fn failure(&mut self, set: NodeId) -> Result<Option<Ending>, Halt> {
        let failing = self.within(set, &self.failure_boxes())?;
        if failing == EMPTY {
            return Ok(None);
        }
        let state = self.nearest(failing, &self.distances());
        let step = self.failing_step(&state);
        Ok(Some((state, step)))
    }

    /// A state of `set`, which is kept, that is in one of `boxes`.
    pub fn violation(&mut self, set: NodeId, boxes: &Boxes) -> Result<Option<Ending>, Halt> {
        let met = self.within(set, &boxes.boxes)?;
        Ok((met != EMPTY).then(|| (self.nearest(met, &self.distances()), None)))
    }

    /// For each part and state, the fewest steps of that part that lead to it.
    pub fn distances(&self) -> Vec<Vec<u32>> {
        let chart = &self.table.chart;
        let of_part = |part: u32| {
            let mut distances: Vec<u32> = vec![u32::MAX; chart.state_count(PartId(part)) as usize];
            let mut queue = std::collections::VecDeque::from([(0u32, 0u32)]);
            while let Some((state, distance)) = queue.pop_front() {
                if distances[state as usize] == u32::MAX {
                    distances[state as usize] = distance;
                    let outcomes = (0..chart.stimulus_count(PartId(part))).filter_map(|stimulus| {
                        chart.entry(PartId(part), StateId(state), StimulusId(stimulus))
                    });
                    queue.extend(outcomes.flatten().map(|outcome| (outcome.next.0, distance + 1)));
                }
            }
            distances
        };
        (0..=chart.monitors().0).map(of_part).collect()
    }

    /// A guess at how far `state` is from the initial one.
    pub fn weigh(&self, state: &[u32], distances: &[Vec<u32>]) -> u64 {
        self.system
            .cells
            .items()
            .iter()
            .zip(state)
            .map(|(&cell, &value)| weight(cell, value, distances))
            .sum()
    }

    /// States of `set` from which one move leads to `state`, each with that move.
    pub fn predecessors(
        &mut self,
        state: &[u32],
        set: NodeId,
    ) -> Result<Vec<(Origin, Vec<u32>)>, Halt> {
        let mut found: Vec<(Origin, Vec<u32>)> = Vec::new();
        let Images { store, queues, .. } = &mut self.images;
        for Named { name: origin, relations } in &self.moves.moves {
            let states = store.predecessors(set, state, relations, queues).into_iter();
            found.extend(states.filter(|other| other != state).map(|other| (*origin, other)));
        }
        self.context.lane.spend(store.take_work())?;
        Ok(found)
    }

    pub fn hop(&self, origin: Origin, before: &[u32], after: &[u32]) -> Hop {
        Hop::between(
            &self.table.chart,
            &self.system.cells,
            &self.images.queues,
            origin,
            [before, after],
        )
    }

    /// The header of an argument about the sets as they are now.
    pub fn header(&mut self, depth: Depth, splits: Vec<bool>) -> Header {
        std::mem::swap(&mut self.system.queues, &mut self.images.queues);
        let header = self.table.header(depth, Rule::Sets, &self.system, splits);
        std::mem::swap(&mut self.system.queues, &mut self.images.queues);
        header
    }

    /// The argument with this header and these layers.
    pub fn absence(&self, header: &Header, layers: &[NodeId]) -> Absence {
        // When this runs may depend on the clock, so it must leave the search's own store as it is.
        let mut store = Store::new(self.context.settings.store_bytes / 4);
        let then = numbered(header.head.cells.iter().copied());
        let levels: Vec<u32> = self
            .system
            .cells
            .items()
            .iter()
            .map(|cell| then.find(cell).map_or(0, |level| level.0))
            .collect();
        let mut layers = store.copy(&self.images.store, layers, &levels);
        if let Some(spent) = &self.spent {
            let marked = spent.marked(levels.len());
            layers.iter_mut().for_each(|layer| *layer = store.zero(*layer, &marked, true));
        }
        self.table.absence(header, &store.export(&layers))
    }
}

fn weight(cell: Cell, value: u32, distances: &[Vec<u32>]) -> u64 {
    match cell {
        Cell::Part(part) => 8 * u64::from(distances[part.0 as usize][value as usize]),
        Cell::Budget(_) => 8 * u64::from(value),
        Cell::Queue { .. } => value.min(1).into(),
        _ => value.into(),
    }
}
