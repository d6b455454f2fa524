//! Per-node closure: every state that a node can reach if any message can arrive at any time.
//!
//! If no combination of those states meets the goal and none of their steps fails, their product is
//! a proof at every depth and for every budget: a diagram of width one.

use murphy_checker::cells::system::System;
use murphy_formats::argument::{Cell, Rule};

use super::{Context, Prover};
use crate::encode;
use crate::search::abstraction::{LazyChart, Relaxation, numbered};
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
    Closure { context, chart: context.empty_chart(), proof: None }.run(context.handle)
}

struct Closure<'a> {
    context: Context<'a>,
    chart: LazyChart<'a>,
    proof: Option<Absence>,
}

impl Closure<'_> {
    /// The system that tracks only the parts.
    fn system(&self) -> System {
        let cells = numbered(self.chart.parts.ids().map(Cell::Part));
        System { cells, ..Relaxation::coarsest().system(&self.chart) }
    }

    /// Split trees which show that no combination of the charted states meets the goal.
    fn require_safe(&self, system: &System) -> Result<Vec<bool>, Halt> {
        let Context { task, handle, .. } = self.context;
        let mut labels = self.chart.labels.items().iter();
        let has_failure: bool = task.sought.is_violation() && labels.any(|label| label.fails);
        match task.exact_boxes(&self.chart, system, self.chart.entries() + SPARE_SPLITS, handle)? {
            Some(boxes) if boxes.boxes.is_empty() && !has_failure => Ok(boxes.splits),
            _ => Err(Halt::GaveUp(
                "the nodes are not safe one by one, whatever messages they get".into(),
            )),
        }
    }

    fn prove(&mut self, system: &System, splits: Vec<bool>) -> Result<(), Halt> {
        let mut store = Store::new(0);
        let product: Vertex = store.product(&system.largest_values(&self.chart));
        let header = self.chart.header(Depth::Every, Rule::Sets, system, splits);
        self.proof = Some(self.chart.absence(&header, &encode::diagram(&store, &[product])));
        self.context.handle.proved(Depth::Every, || None)
    }
}

impl Prover for Closure<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let mut most: u64 = FIRST_ENTRIES;
        loop {
            let is_closed: bool = self.chart.close(most, self.context.handle)?;
            self.context.handle.tally_chart(self.chart.state_total(), is_closed);
            let system: System = self.system();
            let splits: Vec<bool> = self.require_safe(&system)?;
            if is_closed {
                return self.prove(&system, splits);
            }
            most *= GROWTH;
        }
    }

    fn proof(&mut self) -> Option<Absence> {
        self.proof.take()
    }
}
