//! The `states` rule: a plain list of states, for sets too irregular to check well as a diagram.
//!
//! The list starts with the initial state, and gives each later one as a successor of an earlier
//! one, its parent, at one more than its depth. Parents ascend, so depths do. If every successor of
//! a state is listed by the time that state's own children are, then each state reached in i moves
//! is listed at depth i or less. So if no listed state is one that is looked for, and none before
//! the last depth has a failing or uncharted step, no timeline within that depth is one either.
//!
//! For each state before the last depth, the bytes hold its children and then a 0. A child is one
//! more than the number of successors that come between it and the child before.

use std::rc::Rc;

use murphy_formats::argument::Argument;
use murphy_formats::varint::Reader;

use super::chart::Chart;
use super::successors::{Obstacle, Successors};
use super::system::System;
use super::{Aim, within};
use crate::error::{reject, require};
use crate::intern::Numbering;
use crate::{Error, Limits};

/// Checks `argument` for `depth` moves, or with none for every depth.
pub fn check(
    chart: &Chart,
    system: System,
    aim: &Aim,
    argument: &Argument,
    depth: Option<u64>,
    limits: &Limits,
) -> Result<(), Error> {
    require!(argument.head.splits.is_empty(), "a list of states needs no split tree");
    let mut successors = Successors::new(chart, system)?;
    let mut list: Numbering<Rc<[u8]>> = Numbering::default();
    list.number(successors.initial(chart).into());
    let mut children = Reader(argument.bulk);
    let (mut reached, mut layer_end, mut position) = (0u64, 1usize, 0usize);
    while let Some(state) = list.items().get(position).cloned() {
        if position == layer_end {
            (reached, layer_end) = (reached + 1, list.items().len());
        }
        position += 1;
        successors.load(&state)?;
        require!(
            !successors.is_looked_for(chart, aim)?,
            "a listed state is one that is looked for"
        );
        if depth == Some(reached) {
            continue;
        }
        match successors.expand(chart, aim)? {
            Some(Obstacle::Failure(_)) => reject!("a listed state has a failing step"),
            Some(Obstacle::Uncharted(..)) => reject!("a listed state has an uncharted step"),
            None => {}
        }
        let mut until_child = children.u64()?;
        for (_, next) in successors.found() {
            if until_child == 1 {
                let count = list.items().len();
                require!(list.number(next.into()) as usize == count, "a state is listed twice");
                until_child = children.u64()?;
            } else {
                require!(list.find(next).is_some(), "a move leads to a state that is not listed");
                until_child = until_child.saturating_sub(1);
            }
        }
        require!(until_child == 0, "a listed state is no successor of its parent");
        within(list.items().len(), limits.items, "listed states")?;
    }
    Ok(children.finish()?)
}
