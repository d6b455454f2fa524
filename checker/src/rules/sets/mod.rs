//! The `sets` rule: an inductive invariant, given as decision diagrams.
//!
//! **Statement.** For depth k the evidence is the *layers* S0 … Sk, which are sets of states. If
//!
//! 1. S0 holds every initial state,
//! 2. no layer meets a property box,
//! 3. no layer before the last meets a step box, and
//! 4. every move leads from each layer before the last into the next,
//!
//! then the [`Problem`] is settled. For every depth, the evidence is a single layer, which is its
//! own next layer and so must satisfy all four.
//!
//! **Why it is sound.** By 1 and 4, and induction on i, Si holds every state that is reached in i
//! moves. So by 2 and 3 no path meets a box where it may not.
//!
//! **Example.** Two nodes pass a token, so a state is (`A` has it, `B` has it, copies in flight). The
//! single layer {(1, 0, 0), (0, 0, 1), (0, 1, 0)} holds the initial state, sending and receiving
//! lead from it into itself, and it misses the box in which both nodes have the token.
//!
//! # Counting events
//!
//! An argument for depth k that tracks `Events` also has a single layer S. Moves and step boxes are
//! enabled only while `Events` is below k, so S covers that depth and no more. Condition 4 is then
//! weakened: a move may lead to a state that S holds only with *fewer* events.
//!
//! That is sound because fewer events disable nothing. A move or a step box asks only that `Events`
//! be below k, and a property box does not read it. So by induction S holds each state that is
//! reached in i ≤ k moves, with some count of at most i, and that copy is in every box that matters.
//!
//! `Events` may stand at any level. The checker tries only one way to lower the count, though: the
//! nearest edge at or below it. So a set that gives each state once, with its depth, is sure to pass
//! only if `Events` is the last cell. Elsewhere a true argument may be rejected.

mod costs;
pub mod diagram;
mod layers;
mod sieve;
mod sweep;
mod walk;

use murphy_formats::{Result, reject, require};

use self::layers::{Escape, Layers};
use crate::cells::describe;
use crate::cells::problem::Problem;
use crate::cells::relation::StateBox;

/// Checks that the diagram in `bulk` settles `problem`.
pub(crate) fn check(problem: &Problem, bulk: &[u8]) -> Result {
    let chart = &problem.chart;
    let layers = Layers::parse(problem, bulk)?;

    for (position, initial) in problem.system.clone().initials(chart)?.iter().enumerate() {
        require!(
            layers.first_contains(initial),
            "layer 0 lacks {}",
            describe::start(chart, position)
        );
    }

    let properties = problem.property_boxes()?;
    let boxes: Vec<&StateBox> = properties.iter().map(|named| &named.relations).collect();
    if let Some(Escape { layer, position }) = layers.any_meets(&boxes)? {
        let property = &chart.model.properties[properties[position].name].name;
        reject!("layer {layer} meets a box of the property {property}");
    }

    let moves = problem.moves()?;
    if let Some(Escape { layer, position }) = layers.any_before_last_meets(&moves.step_boxes())? {
        reject!("layer {layer} has a state in which {}", moves.describe_step_box(chart, position));
    }
    if let Some(Escape { layer, position }) = layers.any_leads_out_of_next(&moves.relations())? {
        let (event, next) =
            (describe::origin(chart, moves.moves[position].name), layers.next(layer));
        reject!("{event} leads from layer {layer} to a state that layer {next} lacks");
    }
    Ok(())
}
