//! Per-node closure: every state that a node can reach if any message can arrive at any time.
//!
//! If no combination of those states meets the goal and none of their steps fails, their product is
//! a proof at every depth and for every budget: a diagram of width one.

use murphy_checker::cells::system::System;
use murphy_formats::argument::{Cell, Rule};

use super::{Context, Prover};
use crate::encode;
use crate::search::abstraction::{LazyChart, Relaxation, numbered};
use crate::search::census::Census;
use crate::search::diagrams::{Store, Vertex};
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth};

/// Most models have no such proof, and a small part of the chart shows it. So the chart is tested at
/// this many entries, and again each time that it has grown by the factor.
const FIRST_ENTRIES: u64 = 64;
const GROWTH: u64 = 4;
/// The split trees may have this many more nodes than the chart has entries.
const SPARE_SPLITS: u64 = 100_000;

pub fn run(context: Context) -> Result<(), Halt> {
    let Context { task, settings, handle } = context;
    let census = Census::new(context.empty_chart(), task, settings, handle);
    Closure { context, census, proof: None }.run(handle)
}

struct Closure<'a> {
    context: Context<'a>,
    census: Census<'a>,
    proof: Option<Absence>,
}

/// The system that tracks only the parts.
fn system_of(chart: &LazyChart) -> System {
    let cells = numbered(chart.parts.ids().map(Cell::Part));
    System { cells, ..Relaxation::coarsest().system(chart) }
}

/// Split trees which show that no combination of the states so far meets the goal. They evaluate
/// every node, so they do not depend on how the states are numbered.
fn require_safe(Context { task, handle, .. }: Context, census: &Census) -> Result<Vec<bool>, Halt> {
    let chart: &LazyChart = &census.chart;
    let has_failure: bool = task.sought.is_violation() && census.has_failure();
    match task.exact_boxes(chart, &system_of(chart), chart.entries() + SPARE_SPLITS, handle)? {
        Some(boxes) if boxes.boxes.is_empty() && !has_failure => Ok(boxes.splits),
        _ => Err(Halt::GaveUp(
            "the nodes are not safe one by one, whatever messages they get".into(),
        )),
    }
}

impl Prover for Closure<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let context: Context = self.context;
        let mut next_test: u64 = FIRST_ENTRIES;
        self.census.complete(&mut |census| {
            if census.chart.entries() > next_test {
                next_test = GROWTH * census.chart.entries();
                require_safe(context, census)?;
            }
            Ok(())
        })?;
        let splits: Vec<bool> = require_safe(context, &self.census)?;

        let chart: &mut LazyChart = &mut self.census.chart;
        let (system, mut store) = (system_of(chart), Store::new(0));
        let product: Vertex = store.product(&system.largest_values(chart));
        let header = chart.header(Depth::Every, Rule::Sets, &system, splits);
        self.proof = Some(chart.absence(&header, &encode::diagram(&store, &[product])));
        context.handle.proved(Depth::Every, || None)
    }

    fn proof(&mut self) -> Option<Absence> {
        self.proof.take()
    }
}
