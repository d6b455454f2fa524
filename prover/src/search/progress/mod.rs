//! Deciding progress properties by listing every state, with nothing relaxed.
//!
//! One [`Graph`] serves all the properties. Each instance is then analysed by itself, and comes out
//! either ranked or violated. The graph may be huge or endless, so it is also analysed at a few
//! points on the way, where only a violation is final. Those points go by counted work.
//!
//! | Module | Holds |
//! |---|---|
//! | `graph`, `edges` | The breadth-first search, and the steps that it keeps |
//! | `instance` | What is asked of one instance, and what comes of it |
//! | `components`, `ranking` | Strongly connected components, nested into ranks or found fair |
//! | `distances` | The ranks of a `possible` |
//! | `paths`, `lasso` | A shortest way in, and a short fair loop |
//! | `events`, `listing` | From those to evidence |
//! | `growth` | Noticing that the network grows without end |
//! | `turns`, `rivals` | The searches with decision diagrams, which may prove a property first |

mod components;
mod distances;
mod edges;
mod events;
mod graph;
mod growth;
mod instance;
mod lasso;
mod listing;
mod pace;
mod paths;
mod ranking;
mod rivals;
mod turns;

use std::time::Instant;

use murphy_checker::cells::exact::Truths;
use murphy_checker::rules::progress::walk::Walk;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Progress, ProgressKind, Truth};
use murphy_formats::container::SectionKind;
use murphy_formats::timeline::{Event, Sequel, Stall, opening};

use self::graph::Graph;
pub use self::growth::ENDLESS_NETWORK;
use self::instance::{Analysis, Ending, Instance, Lasso, Ranking};
use self::listing::Order;
use self::pace::Pace;
use self::turns::Turns;
use super::{Effort, Efforts, Settings, Tally, Unit};
use crate::Error;
use crate::base::threads::in_parallel;
use crate::base::words::grouped;
use crate::base::{allowance, progress};

/// The name of this engine.
pub const ENGINE: &str = "ranks";

/// The work after which the graph is first analysed, and the factor by which that grows.
const FIRST_STAGE: u64 = 250_000;
const STAGE_GROWTH: u64 = 16;
/// A smaller graph is not worth a thread.
const FEWEST_TO_SHARE: usize = 50_000;

/// What the search has come by for one property. None of it is checked yet.
#[derive(Clone, Debug)]
pub enum Finding {
    /// A listing with ranks, or a narrowing.
    Proof(SectionKind, Vec<u8>),
    /// A violation.
    Violation(Violation),
    /// A limit came first.
    Open {
        /// Which limit.
        reason: String,
        /// How far the search got.
        efforts: Efforts,
    },
}

/// The evidence that a property is violated.
#[derive(Clone, Debug)]
pub struct Violation {
    /// The events after the prefix that lead to it.
    pub way_in: Vec<Event>,
    /// The instance, and what follows those events.
    pub stall: Stall,
    /// The bytes of a listing, if that is a trap.
    pub trap: Option<Vec<u8>>,
}

/// A finding for each of `properties`, about the timelines that begin with `prefix`. No step of those
/// may fail.
pub fn search(
    model: &Model,
    properties: &[&Progress],
    prefix: &[Event],
    settings: &Settings,
    status: &dyn progress::Progress,
) -> Result<Vec<Finding>, Error> {
    let mut search = Search {
        model,
        prefix,
        settings,
        status,
        findings: vec![None; properties.len()],
        tally: Tally::default(),
        work: 0,
    };
    let began = Instant::now();
    let reason: String = match settings.watch.during(|| search.run(properties)) {
        Ok(()) => String::new(),
        Err(Error::Stopped(reason)) => reason,
        Err(error) => return Err(error),
    };
    allowance::set_handing_in(true);
    settings.watch.tidy();
    let effort = Effort {
        engine: ENGINE,
        work: search.work,
        tally: search.tally,
        unit: Unit::State,
        is_shrinking: false,
        depth: None,
        gave_up: None,
    };
    let efforts = Efforts { engines: vec![effort], elapsed: began.elapsed() };
    let open = || Finding::Open { reason: reason.clone(), efforts: efforts.clone() };
    Ok(search.findings.into_iter().map(|finding| finding.unwrap_or_else(open)).collect())
}

struct Search<'a> {
    model: &'a Model,
    prefix: &'a [Event],
    settings: &'a Settings,
    status: &'a dyn progress::Progress,
    findings: Vec<Option<Finding>>,
    tally: Tally,
    work: u64,
}

impl Search<'_> {
    /// Fills in every finding, unless it is stopped.
    fn run(&mut self, properties: &[&Progress]) -> Result<(), Error> {
        self.settings.watch.check()?;
        allowance::set_handing_in(false);
        let mut turns = Turns::new(self.model, properties, self.prefix, self.settings);
        let listed = self.list(properties, &mut turns);
        if matches!(&listed, Err(Error::Stopped(reason)) if reason != ENDLESS_NETWORK) {
            self.status.set("deciding progress with decision diagrams");
            turns.go_on_alone(&mut self.findings)?;
        }
        listed
    }

    /// Lists the states, and gives the diagrams their `turns`, until every finding is filled in.
    fn list(&mut self, properties: &[&Progress], turns: &mut Turns) -> Result<(), Error> {
        let Self { model, prefix, settings, status, .. } = *self;
        let walks = properties.iter().map(|property| Walk::starts(model, property, prefix));
        let starts: Vec<Vec<Walk>> = walks.collect::<Result<_, _>>()?;
        let Some(first) = starts.first() else { return Ok(()) };
        let mut graph = Graph::new(model, first, true)?;
        let pace = Pace::new(settings.watch);
        let mut stage: u64 = FIRST_STAGE;
        loop {
            let until: u64 = turns.take(graph.work(), stage, &mut self.findings)?;
            if self.findings.iter().all(Option::is_some) {
                return Ok(());
            }
            let explored = graph.explore(until, &pace, &|states| {
                status.update(|| {
                    format!("deciding progress: {} states", grouped(&states.to_string()))
                });
            });
            (self.tally, self.work) = (graph.tally(), graph.work());
            explored?;
            if !graph.is_whole() && graph.work() < stage {
                continue;
            }
            let mut order: Option<Order> = None;
            for (position, property) in properties.iter().enumerate() {
                if self.findings[position].is_none() {
                    status.set(&format!("deciding {}", property.name));
                    self.findings[position] =
                        self.decide(&graph, property, &starts[position], &mut order)?;
                }
            }
            if self.findings.iter().all(Option::is_some) {
                return Ok(());
            }
            // An endless network is still searched for a while, since it may have a violation.
            if stage > FIRST_STAGE && growth::is_endless(&graph, &pace)? {
                return Err(Error::Stopped(ENDLESS_NETWORK.into()));
            }
            stage = stage.max(graph.work()).saturating_mul(STAGE_GROWTH);
        }
    }

    /// The finding on one property, if the graph is whole or has a violation.
    fn decide(
        &self,
        graph: &Graph,
        property: &Progress,
        starts: &[Walk],
        order: &mut Option<Order>,
    ) -> Result<Option<Finding>, Error> {
        let pace = Pace::new(self.settings.watch);
        let mut rankings: Vec<Ranking> = Vec::new();
        let mut nearest: Option<(usize, Lasso)> = None;
        for (instance, analysis) in
            self.analyse(graph, property, starts, &pace)?.into_iter().enumerate()
        {
            match analysis {
                Analysis::Ranked(ranking) => rankings.push(ranking),
                Analysis::Violated(lasso) => {
                    if nearest.as_ref().is_none_or(|(_, known)| lasso.size() < known.size()) {
                        nearest = Some((instance, lasso));
                    }
                }
            }
        }
        if let Some((instance, lasso)) = nearest {
            let violation = self.violation(graph, property, starts, instance, &lasso)?;
            return Ok(Some(Finding::Violation(violation)));
        }
        if !graph.is_whole() {
            return Ok(None);
        }
        let order: &Order = order.get_or_insert_with(|| Order::of(graph));
        let has_trees: bool = property.kind != ProgressKind::Possible;
        let listing: Vec<u8> = order.listing(graph, &rankings, has_trees, &pace)?;
        Ok(Some(Finding::Proof(SectionKind::Listing, listing)))
    }

    /// Analyses each instance. Only this thread can run the model's code, so it evaluates a few
    /// instances at a time, and then shares them out.
    fn analyse(
        &self,
        graph: &Graph,
        property: &Progress,
        starts: &[Walk],
        pace: &Pace,
    ) -> Result<Vec<Analysis>, Error> {
        let Settings { limits, watch, .. } = self.settings;
        let jobs: usize = if graph.edges.states() < FEWEST_TO_SHARE { 1 } else { limits.jobs };
        let obligations = graph.chart.obligations.items().iter();
        let is_weak: Vec<bool> = obligations.map(|it| it.is_weak(self.model)).collect();
        let mut truths = Truths::new(&graph.chart, property);
        let mut analyses: Vec<Analysis> = Vec::new();
        let all: Vec<usize> = (0..property.instances.len()).collect();
        for batch in all.chunks(jobs) {
            let mut instances: Vec<Instance> = Vec::new();
            for &instance in batch {
                instances.push(Instance {
                    edges: &graph.edges,
                    labels: &graph.chart.labels,
                    is_weak: &is_weak,
                    kind: property.kind,
                    timely: property.timely,
                    truths: evaluate(graph, &mut truths, instance, pace)?,
                    standings: starts.iter().map(|start| start.standings[instance]).collect(),
                });
            }
            let analyse = |position: usize| instances[position].analyse(&Pace::new(*watch));
            for analysis in in_parallel(instances.len(), jobs, analyse) {
                analyses.push(analysis?);
            }
        }
        Ok(analyses)
    }

    fn violation(
        &self,
        graph: &Graph,
        property: &Progress,
        starts: &[Walk],
        instance: usize,
        lasso: &Lasso,
    ) -> Result<Violation, Error> {
        let pace = Pace::new(self.settings.watch);
        let start: &Walk = &starts[lasso.way_in.start];
        let mut cluster: Cluster = start.cluster.clone();
        let mut way_in: Vec<Event> = opening(&start.choices);
        way_in.extend(events::follow(graph, &mut cluster, &lasso.way_in.hops, &pace)?);
        let mut trap: Option<Vec<u8>> = None;
        let sequel: Sequel = match &lasso.ending {
            Ending::Failure => Sequel::Failure,
            Ending::Loop(hops) => Sequel::Loop(events::follow(graph, &mut cluster, hops, &pace)?),
            Ending::Trap => {
                let end = Walk::of(self.model, property, &[self.prefix, &way_in].concat())?;
                let mut calm = Graph::new(self.model, &[end], false)?;
                calm.explore(u64::MAX, &pace, &|_| {})?;
                trap = Some(Order::of(&calm).listing(&calm, &[], false, &pace)?);
                Sequel::Trap
            }
        };
        Ok(Violation { way_in, stall: Stall { instance: instance as u32, sequel }, trap })
    }
}

/// The truth of one instance in each state.
fn evaluate(
    graph: &Graph,
    truths: &mut Truths,
    instance: usize,
    pace: &Pace,
) -> Result<Vec<Option<Truth>>, Error> {
    let mut all: Vec<Option<Truth>> = Vec::with_capacity(graph.edges.states());
    let has_clock: bool = graph.chart.model.bounds.time > 0;
    for state in 0..graph.edges.states() as u32 {
        pace.spend(1)?;
        let now: u32 = if has_clock { graph.now(state) } else { 0 };
        all.push(truths.get(instance, graph.parts(state), now)?);
    }
    Ok(all)
}
