//! What a rule must show for an absence argument to hold.

use murphy_formats::Result;

use super::chart::Chart;
use super::moves::Moves;
use super::relation::Named;
use super::sought::Sought;
use super::split;
use super::system::System;

/// To show: no path of at most `depth` moves from an initial state ends in a property box, and
/// no shorter one ends in a step box.
///
/// That is enough. Follow a timeline that is sought through the cell system. As long as the state
/// is in no step box, the next event is a move or may be left out (see [`moves`](super::moves) and
/// [`system`](super::system)). So the path either meets a step box with an event still to come, or
/// reaches the timeline's last state, which is in a property box (see [`split`]).
pub struct Problem<'a> {
    /// The chart, with all of the argument's entries run.
    pub chart: Chart<'a>,
    /// The cells that the argument tracks.
    pub system: System,
    /// What the claim looks for.
    pub sought: &'a Sought,
    /// The argument's split trees.
    pub splits: &'a [bool],
    /// The most moves in a path, unless that is any number.
    pub depth: Option<u64>,
}

impl Problem<'_> {
    /// The boxes that hold every state that is sought, each named by its property's position.
    pub fn property_boxes(&self) -> Result<Vec<Named<usize>>> {
        split::certified(&self.chart, &self.system, self.sought, self.splits)
    }

    /// The moves and the step boxes.
    pub fn moves(&self) -> Result<Moves> {
        Moves::within(&self.chart, &self.system, self.sought, self.depth)
    }
}
