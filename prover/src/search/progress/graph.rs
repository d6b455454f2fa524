//! The breadth-first search that lists the exact states, and keeps every step between them.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::base::meter::Meter;
use murphy_checker::base::slices::{BATCH, SliceNumbering};
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::exact::{Cause, Mechanics, NetworkState, Obstacle, Stepper};
use murphy_checker::rules::progress::listing::{empty_chart, parts_of};
use murphy_checker::rules::progress::walk::Walk;
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::EntryBlock;
use murphy_formats::within;

use super::edges::{Edge, Edges};
use super::pace::Pace;
use crate::Error;
use crate::search::Tally;
use crate::search::abstraction::absorb;

/// So many successors wait to be numbered together, which lets their lookups overlap.
const MOST_WAITING: usize = 4 * BATCH;
/// The status line is offered the number of states once in so many.
const STATES_PER_UPDATE: usize = 1 << 14;

/// The states that have been met, and the chart that gives their numbers a meaning.
pub struct Graph<'m> {
    pub chart: Chart<'m>,
    /// The chart's entries, in the order in which they were run.
    pub blocks: Vec<EntryBlock>,
    pub mechanics: Mechanics,
    pub networks: SliceNumbering<u32, u32>,
    /// Each state, as the number of its network state and then its parts.
    pub states: SliceNumbering<u32, u32>,
    pub edges: Edges,
    stepper: Stepper,
    /// Where the events that run no code lead from each network state that has been entered, one such
    /// state after another. Most are entered in many layers, and this saves looking those up again.
    sequels: Vec<u32>,
    /// Where those of each network state begin.
    first_sequels: IdVec<u32, Option<u32>>,
    /// The targets of the last edges, which have no numbers yet, one after another.
    waiting: Vec<u32>,
    /// The parts of the state that is being expanded.
    parts: Vec<u32>,
    /// Holds the states to what the checker could keep of them.
    memory: Meter,
}

impl<'m> Graph<'m> {
    /// The graph that has only the ends of `starts`. Without `has_faults`, no fault is a step.
    pub fn new(model: &'m Model, starts: &[Walk], has_faults: bool) -> Result<Self, Error> {
        let chart = empty_chart(model, starts);
        let mut graph = Self {
            mechanics: Mechanics::new(&chart, has_faults)?,
            chart,
            blocks: Vec::new(),
            networks: SliceNumbering::default(),
            states: SliceNumbering::default(),
            edges: Edges::default(),
            stepper: Stepper::new(model.nodes.len(), Meter::new(&model.limits)),
            sequels: Vec::new(),
            first_sequels: IdVec::default(),
            waiting: Vec::new(),
            parts: Vec::new(),
            memory: Meter::new(&model.limits),
        };
        for Walk { cluster, .. } in starts {
            let network = graph.mechanics.state_of(&graph.chart, cluster);
            let (network, parts) =
                network.zip(parts_of(&graph.chart, cluster)).expect("a chart numbers its starts");
            let state = [&[graph.networks.number(&network)][..], &parts].concat();
            graph.edges.starts.push(graph.states.number(&state));
        }
        graph.edges.spans.resize(graph.states.len(), 0..0);
        Ok(graph)
    }

    /// Whether every state has been expanded.
    pub fn is_whole(&self) -> bool {
        self.edges.expanded == self.states.len()
    }

    /// The counted work so far.
    pub fn work(&self) -> u64 {
        self.stepper.meter.work()
    }

    pub fn tally(&self) -> Tally {
        let stored = self.states.len() as u64;
        Tally { stored, waiting: stored - self.edges.expanded as u64 }
    }

    #[inline]
    pub fn network(&self, state: u32) -> &NetworkState {
        &self.networks[self.states[state][0]]
    }

    #[inline]
    pub fn parts(&self, state: u32) -> &[u32] {
        &self.states[state][1..]
    }

    #[inline]
    pub fn now(&self, state: u32) -> u32 {
        Mechanics::now(self.network(state))
    }

    /// Expands layer after layer, until there is none or so much `work` is done in all. It tells
    /// `report` the number of states now and then.
    pub fn explore(&mut self, work: u64, pace: &Pace, report: &dyn Fn(usize)) -> Result<(), Error> {
        let mut layer: Vec<(u32, u32)> = Vec::new();
        while !self.is_whole() && self.work() < work {
            let (first, end) = (self.edges.expanded, self.states.len());
            // The stepper is quickest on states that share their network state.
            layer.clear();
            layer.extend((first as u32..end as u32).map(|state| (self.states[state][0], state)));
            layer.sort_unstable();
            for group in layer.chunk_by(|one, next| one.0 == next.0) {
                self.enter(group[0].0)?;
                for &(_, state) in group {
                    self.expand(state)?;
                    pace.spend(1 + self.edges.spans[state as usize].len())?;
                    if (state as usize).is_multiple_of(STATES_PER_UPDATE) {
                        report(self.states.len());
                    }
                }
            }
            self.number_waiting()?;
            self.edges.spans.resize(self.states.len(), 0..0);
            self.edges.expanded = end;
        }
        Ok(())
    }

    fn enter(&mut self, network: u32) -> Result<(), Error> {
        let Self { mechanics, networks, stepper, sequels, first_sequels, memory, .. } = self;
        let row: Vec<u32> = networks[network].to_vec();
        let first: &mut Option<u32> = first_sequels.grow_to(network);
        if let Some(first) = *first {
            let mut known = sequels[first as usize..].iter().copied();
            let mut recall =
                |_, _: &NetworkState| Ok(known.next().expect("the events are the same"));
            return Ok(stepper.enter(mechanics, &row, &mut recall)?);
        }
        *first = Some(sequels.len() as u32);
        memory.hold(size_of_val(&*row))?;
        Ok(stepper.enter(mechanics, &row, &mut |_, next| {
            let number: u32 = networks.number(next);
            sequels.push(number);
            Ok(number)
        })?)
    }

    /// Adds the edges of a state whose network state has been entered.
    fn expand(&mut self, state: u32) -> Result<(), Error> {
        self.states[state][1..].clone_into(&mut self.parts);
        let (first, waited) = (self.edges.all.len(), self.waiting.len());
        while let Some(obstacle) = self.add_edges()? {
            let Obstacle::Lacks { part, state, stimulus } = obstacle else {
                return Err(Error::Stopped("a step fails, so progress has no meaning".into()));
            };
            self.edges.all.truncate(first);
            self.waiting.truncate(waited);
            self.run(EntryBlock {
                part,
                states: state.0..state.0 + 1,
                stimuli: stimulus.0..stimulus.0 + 1,
            })?;
        }
        within(self.edges.all.len(), u32::MAX.into(), "steps between the states to list")?;
        Edge::mark_hasty(&mut self.edges.all[first..], &self.chart.labels);
        self.edges.spans[state as usize] = first as u32..self.edges.all.len() as u32;
        if self.waiting.len() >= MOST_WAITING * (self.parts.len() + 1) {
            self.number_waiting()?;
        }
        Ok(())
    }

    #[inline]
    fn add_edges(&mut self) -> Result<Option<Obstacle>, Error> {
        let Self { chart, mechanics, networks, edges, stepper, waiting, parts, .. } = self;
        let mut number = |_, next: &NetworkState| Ok(networks.number(next));
        let mut add = |cause: Cause, network: u32, parts: &[u32]| {
            edges.all.push(Edge::new(cause, &chart.labels, 0));
            waiting.push(network);
            waiting.extend_from_slice(parts);
            Ok(())
        };
        Ok(stepper.each(mechanics, chart.view(), parts, &mut number, &mut add)?)
    }

    fn run(&mut self, block: EntryBlock) -> Result<(), Error> {
        self.chart.run(&block)?;
        self.mechanics.catch_up(&self.chart);
        if !self.blocks.last_mut().is_some_and(|last| absorb(last, &block)) {
            self.blocks.push(block);
        }
        Ok(())
    }

    /// Gives the last edges their targets.
    fn number_waiting(&mut self) -> Result<(), Error> {
        let (width, known) = (self.chart.parts.len() + 1, self.states.len());
        let first: usize = self.edges.all.len() - self.waiting.len() / width;
        let batches =
            self.waiting.chunks(BATCH * width).zip(self.edges.all[first..].chunks_mut(BATCH));
        for (targets, edges) in batches {
            self.states.prepare(targets.chunks_exact(width));
            for (target, edge) in targets.chunks_exact(width).zip(edges) {
                edge.to = self.states.number(target);
            }
        }
        self.waiting.clear();
        Ok(self.memory.hold((self.states.len() - known) * width * size_of::<u32>())?)
    }
}
