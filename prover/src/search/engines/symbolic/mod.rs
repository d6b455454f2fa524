//! Symbolic model checking: what the two engines that use decision diagrams share.
//!
//! That is a chart, a relaxation of it in some order of cells, and its moves as relations. A small
//! chart is run whole before the search. A larger one is run on [`demand`], as the sets grow.

mod demand;
mod distances;
mod endings;
mod widening;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::moves::Moves;
use murphy_checker::cells::relation::{Level, Move};
use murphy_checker::cells::system::{CellValues, System};
use murphy_checker::rules::sets::diagram::Diagram;
use murphy_formats::argument::{Argument, Cell, Rule};

use super::Context;
use crate::encode;
use crate::search::abstraction::{ENTRY_WORK, Header, LazyChart, Relaxation, numbered};
use crate::search::diagrams::{Images, Mode, Order, Relations, Store, Vertex};
use crate::search::portfolio::handle::Halt;
use crate::search::task::Boxes;
use crate::search::{Absence, Depth};
pub use distances::Distances;
pub use endings::Ending;
use widening::Spent;

/// A chart that closes within this many entries is run whole; a larger one on demand.
const SMALL_CHART: u64 = 40_000;
/// No chart with more entries than this is run whole.
const LARGE_CHART: u64 = 3_000_000;

/// The state of a search with decision diagrams.
pub struct Symbolic<'a> {
    pub context: Context<'a>,
    pub chart: LazyChart<'a>,
    /// While the chart is run on demand, the attempt at running all of it.
    whole_chart: Option<LazyChart<'a>>,
    pub relaxation: Relaxation,
    /// The system, but for its queues' contents, which are in `images`.
    pub system: System,
    pub images: Images<'a>,
    /// The moves, and the boxes of steps.
    moves: Moves,
    /// The goal's boxes, if they do not depend on the set that they are tested against.
    exact_boxes: Option<Boxes>,
    /// Whether the split trees have ever been too large for exact boxes.
    has_large_trees: bool,
    order: Order,
    spent: Option<Spent>,
    /// How many forks of relations the store has known.
    fork_names: u32,
}

/// Starting, and starting again.
impl<'a> Symbolic<'a> {
    pub fn new(context: Context<'a>, order: Order) -> Result<Self, Halt> {
        let Context { task, settings, handle } = context;
        context.afford_clock()?;
        let mut whole: LazyChart = context.empty_chart();
        let is_closed: bool = whole.close(SMALL_CHART, handle)?;
        if is_closed
            && order == Order::Recipient
            && Order::are_alike(&whole, &Relaxation::sticky().system(&whole))
        {
            return Err(Halt::Redundant);
        }
        let relaxation: Relaxation = if task.is_count() {
            Relaxation::exact(task.model)
        } else if is_closed {
            Relaxation::coarsest()
        } else {
            demand::relaxation(context)?
        };
        let (chart, whole_chart) =
            if is_closed { (whole, None) } else { (context.empty_chart(), Some(whole)) };
        Ok(Self {
            context,
            system: relaxation.system(&chart),
            chart,
            whole_chart,
            relaxation,
            images: Images::new(handle, settings.store_bytes),
            moves: Moves::default(),
            exact_boxes: None,
            has_large_trees: false,
            order,
            spent: None,
            fork_names: 0,
        })
    }

    /// Forgets every set, and keeps the one with only the initial states of the current relaxation.
    pub fn restart(&mut self) -> Result<Vertex, Halt> {
        if !self.is_chart_closed() {
            self.chart = self.context.empty_chart();
        }
        self.images.clear(self.relaxation.system(&self.chart).queues);
        self.rebuild()?;
        let initials: Vec<CellValues> = self.initials()?;
        let set: Vertex = self.images.store.set_of(&initials);
        self.images.kept.push(set);
        Ok(set)
    }

    /// Takes up the chart, the relaxation and the layers of an argument that the checker has accepted,
    /// if an engine with this order made it. Says whether one did.
    pub fn resume(&mut self, absence: &Absence) -> Result<bool, Halt> {
        let argument = Argument::parse(&absence.bytes)?;
        if argument.head.rule != Rule::Sets || argument.head.cells.contains(&Cell::Events) {
            return Ok(false);
        }
        let mut chart: LazyChart = self.context.empty_chart();
        for block in &argument.chart {
            chart.run_block(block.clone(), self.context.handle)?;
        }
        let recorded = System::new(&chart, &argument.head)?;
        let base =
            if self.is_chart_closed() { Relaxation::coarsest() } else { Relaxation::sticky() };
        let relaxation: Relaxation = base.covering(&chart, &recorded);
        let ours: System = self.order.arrange(&chart, relaxation.system(&chart));
        let is_other_chart: bool =
            self.is_chart_closed() && chart.entries() != self.chart.entries();
        if ours.cells.items() != recorded.cells.items() || is_other_chart {
            return Ok(false);
        }
        let diagram = Diagram::parse(argument.bulk, &recorded.largest_values(&chart))?;
        self.chart = chart;
        self.relaxation = relaxation;
        self.images.clear(recorded.queues);
        self.rebuild()?;
        self.images.kept = self.images.store.import(&diagram);
        Ok(true)
    }

    /// The state at each start.
    pub fn initials(&mut self) -> Result<Vec<CellValues>, Halt> {
        let mut initials = self.with_whole_system(|system, chart| system.initials(chart))?;
        if let Some(spent) = &self.spent {
            for (start, initial) in self.chart.starts.iter().zip(&mut initials) {
                spent.mark_initial(start, initial);
            }
        }
        Ok(initials)
    }

    /// Lends the queues' contents to the system for the time of a call.
    fn with_whole_system<R>(
        &mut self,
        call: impl FnOnce(&mut System, &mut LazyChart<'a>) -> R,
    ) -> R {
        std::mem::swap(&mut self.system.queues, &mut self.images.queues);
        let result: R = call(&mut self.system, &mut self.chart);
        std::mem::swap(&mut self.system.queues, &mut self.images.queues);
        result
    }
}

/// The chart and its moves.
impl Symbolic<'_> {
    fn is_chart_closed(&self) -> bool {
        self.whole_chart.is_none()
    }

    /// Runs more of the whole chart, for up to a third of the engine's work so far. If that closes it,
    /// the search is better started again, with messages ignored; says whether it did.
    pub fn try_closing(&mut self) -> Result<bool, Halt> {
        let Context { task, handle, .. } = self.context;
        let Some(whole) = &mut self.whole_chart else { return Ok(false) };
        let affordable: u64 = (handle.work() / 3 / ENTRY_WORK).min(LARGE_CHART);
        if task.is_count() || !whole.close(affordable, handle)? {
            return Ok(false);
        }
        std::mem::swap(&mut self.chart, whole);
        self.whole_chart = None;
        self.relaxation = Relaxation::coarsest();
        Ok(true)
    }

    /// Charts what the states of `set`, which is kept, can use. Says whether the moves changed.
    pub fn chart_for(&mut self, set: Vertex) -> Result<bool, Halt> {
        if self.is_chart_closed() {
            return Ok(false);
        }
        let before: u64 = self.chart.entries();
        demand::chart(&mut self.chart, &self.system, &mut self.images, set, self.context.handle)?;
        let has_grown: bool = self.chart.entries() > before;
        if has_grown {
            self.rebuild()?;
        }
        Ok(has_grown)
    }

    /// Makes the system and the moves those of the chart as it is now.
    fn rebuild(&mut self) -> Result<(), Halt> {
        let Context { task, handle, .. } = self.context;
        self.replace_system(self.order.arrange(&self.chart, self.relaxation.system(&self.chart)));
        self.moves = Moves::new(&self.chart, &self.system, &task.sought);
        self.exact_boxes = None;
        // Widening adds states, which a count must not.
        self.spent = if self.is_chart_closed() && !task.is_count() {
            Spent::find(&self.chart, &self.system, self.order)
        } else {
            None
        };
        if let Some(spent) = &self.spent {
            let moves = std::mem::take(&mut self.moves.moves);
            self.moves.moves = spent.widen(&self.chart, &self.system, moves);
        }
        // The moves and their relations take about as much as the chart.
        self.images.other_bytes =
            2 * self.chart.bytes() + self.whole_chart.as_ref().map_or(0, LazyChart::bytes);
        handle.tally_chart(self.chart.state_total(), self.is_chart_closed());
        handle.spend(self.rebuilding_work())
    }

    /// Moves the kept sets to the levels of a system that has all the cells of the old one.
    fn replace_system(&mut self, system: System) {
        let old: System = std::mem::replace(&mut self.system, system);
        self.images.reset(self.system.cells.len());
        if old.cells.items() != self.system.cells.items() && !self.images.kept.is_empty() {
            let levels: IdVec<Level, Option<Level>> =
                old.cells.items().iter().map(|cell| self.system.cells.find(cell)).collect();
            self.images.collect(|level| levels[level].unwrap_or(level));
        }
    }

    /// Every possible entry is looked at, each that has been run is read, and each move is built.
    fn rebuilding_work(&self) -> u64 {
        let chart: &LazyChart = &self.chart;
        let possible =
            |part| u64::from(chart.state_count(part)) * u64::from(chart.stimulus_count(part));
        let possible_entries: u64 = chart.parts.ids().map(possible).sum();
        possible_entries / 2 + 4 * chart.entries() + 150 * self.moves.moves.len() as u64
    }

    /// The moves as one relation.
    pub fn forward(&mut self) -> Result<Relations, Halt> {
        self.forward_with(None)
    }

    /// The same, with a move that does nothing, so that a set's image holds the set.
    pub fn forward_or_stay(&mut self) -> Result<Relations, Halt> {
        self.forward_with(Some(&Move::new()))
    }

    fn forward_with(&mut self, extra: Option<&Move>) -> Result<Relations, Halt> {
        let moves = self.moves.moves.iter().map(|named| &named.relations).chain(extra);
        let relations = Relations::new(moves, Mode::Forward, &mut self.fork_names);
        self.context.handle.spend(relations.building_work())?;
        Ok(relations)
    }
}

/// Arguments.
impl Symbolic<'_> {
    /// The header of an argument about the sets as they are now.
    pub fn header(&mut self, depth: Depth, splits: Vec<bool>) -> Header {
        self.with_whole_system(|system, chart| chart.header(depth, Rule::Sets, system, splits))
    }

    /// The argument with this header and these layers.
    pub fn absence(&self, header: &Header, layers: &[Vertex]) -> Absence {
        // When this runs may depend on the clock, so it must leave the search's own store as it is.
        let mut store = Store::new(self.context.settings.store_bytes / 4);
        // A cell that came after the header is tested by none of its layers, so any level will do.
        let cells_then = numbered(header.head.cells.iter().copied());
        let level_then = |cell: &Cell| cells_then.find(cell).unwrap_or(Level(0));
        let levels: IdVec<Level, Level> =
            self.system.cells.items().iter().map(level_then).collect();
        let mut layers: Vec<Vertex> = store.copy(&self.images.store, layers, &levels);
        if let Some(spent) = &self.spent {
            let marked: IdVec<Level, bool> = spent.marked(levels.len());
            for layer in &mut layers {
                *layer = store.also_with_zeros(*layer, &marked);
            }
        }
        self.chart.absence(header, &encode::diagram(&store, &layers))
    }
}
