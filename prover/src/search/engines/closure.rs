//! Per-node closure: every state that a node can reach if any message can arrive at any time.
//!
//! If no combination of those states is looked for and none of their steps fails, their product is
//! a proof at every depth and for every budget: a diagram of width one.

use murphy_formats::argument::Rule;
use murphy_formats::ids::PartId;

use super::{Context, Engine};
use crate::search::abstraction::lazy_chart::LazyChart;
use crate::search::abstraction::relaxation::{Relaxation, numbered};
use crate::search::diagrams::Store;
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth};
use murphy_formats::argument::Cell;

pub struct Closure<'a> {
    context: Context<'a>,
    table: LazyChart<'a>,
    proof: Option<Absence>,
}

impl<'a> Closure<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let table = context.table();
        Self { context, table, proof: None }
    }
}

impl Engine for Closure<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let Context { problem, lane, .. } = self.context;
        // Most models have no such proof, and a small part of the chart shows it.
        let mut most: u64 = 64;
        loop {
            let closed = self.table.close(most, lane)?;
            let chart = &self.table.chart;
            let mut system = Relaxation::coarsest().system(chart);
            system.cells = numbered(chart.parts.ids().map(Cell::Part));
            let fails =
                problem.aim.is_violation() && chart.labels.items().iter().any(|label| label.fails);
            let boxes =
                problem.exact_boxes(chart, &system, self.table.entries() + 100_000, lane)?;
            let Some(boxes) = boxes.filter(|boxes| boxes.boxes.is_empty() && !fails) else {
                return Err(Halt::GaveUp(
                    "the nodes are not safe one by one, whatever messages they get".into(),
                ));
            };
            if closed {
                let largest: Vec<u32> = (0..=chart.monitors().0)
                    .map(|part| chart.state_count(PartId(part)) - 1)
                    .collect();
                let mut store = Store::new(0);
                let product = store.product(&largest);
                let header = self.table.header(Depth::Every, Rule::Sets, &system, boxes.splits);
                self.proof = Some(self.table.absence(&header, &store.export(&[product])));
                return lane.proved(Depth::Every, || None);
            }
            most *= 4;
        }
    }

    fn proof(&mut self) -> Option<Absence> {
        self.proof.take()
    }
}
