//! What can become of a state if no further fault happens, whatever the bounds.
//!
//! A correct protocol is often stuck within its bounds, for example with a retry that is due when
//! `timers` is used up. So whether a state can come to rest is asked of a *sketch* of it, in which:
//!
//! - there are no budgets, no cap on messages, no partition and no monitors;
//! - an armed timer may fire at any time;
//! - [`MANY`] equal messages in a row stand for any greater number too, so that a node which resends
//!   for ever has few sketches.
//!
//! All of that only adds behaviour. If no sketch at rest can be reached, no settled state can.

use murphy_checker::Error;
use murphy_checker::base::id_vec::IdVec;
use murphy_formats::ids::PartId;

use super::space::State;
use super::table::{Ending, LocalId, MessageId, Step, StepId, Stimulus, Table};

/// Equal messages are counted up to this many.
const MANY: usize = 3;
/// The work of making and looking up a sketch, apart from its nodes and messages.
const SKETCH_WORK: u64 = 20;

/// The nodes and the messages of a state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Sketch {
    pub nodes: IdVec<PartId, LocalId>,
    pub flight: Vec<MessageId>,
}

impl Sketch {
    pub fn of(state: &State) -> Self {
        let mut sketch = Self { nodes: state.nodes.clone(), flight: state.flight.clone() };
        sketch.forget_counts();
        sketch
    }

    /// The work of making and looking up a sketch of this size.
    pub fn work(&self) -> u64 {
        SKETCH_WORK + (self.nodes.len() + self.flight.len()) as u64 / 2
    }

    /// Shortens each row of more than [`MANY`] equal messages.
    fn forget_counts(&mut self) {
        let mut previous: Option<MessageId> = None;
        let mut in_a_row: usize = 0;
        self.flight.retain(|&message| {
            in_a_row = if previous == Some(message) { in_a_row + 1 } else { 1 };
            previous = Some(message);
            in_a_row <= MANY
        });
    }
}

/// The steps between sketches.
pub struct Sketcher<'t, 'm> {
    pub table: &'t mut Table<'m>,
    /// Whether the model's source reads `now`. If not, the clock only sets deadlines.
    pub reads_now: bool,
}

impl Sketcher<'_, '_> {
    /// The steps without a crash that a node has by itself, or on a message, the blocked ones too.
    /// There is no answer if one depends on the time, or fails, as it may well do beyond the bounds
    /// for which the model's types were chosen.
    pub fn steps_of(
        &mut self,
        local: LocalId,
        message: Option<MessageId>,
    ) -> Result<Option<Vec<StepId>>, Error> {
        let entry = self.table.entry(Stimulus { local, message, now: 0 })?;
        let steps = &self.table.steps;
        let fails: bool = entry.steps().any(|id| matches!(steps[id].ending, Ending::Fails));
        if fails || (self.reads_now && entry.reads_clock) {
            return Ok(None);
        }
        let found: Vec<StepId> = entry.steps().filter(|&id| !steps[id].crashes).collect();
        self.table.ration.charge(3 + found.len() as u64)?;
        Ok(Some(found))
    }

    /// The same for a whole sketch, with the deliveries first.
    pub fn steps(&mut self, sketch: &Sketch) -> Result<Option<Vec<StepId>>, Error> {
        let mut stimuli: Vec<(LocalId, Option<MessageId>)> = Vec::new();
        for (position, &message) in sketch.flight.iter().enumerate() {
            if self.table.is_head(&sketch.flight, position) {
                stimuli.push((sketch.nodes[self.table.messages[message].recipient], Some(message)));
            }
        }
        stimuli.extend(sketch.nodes.iter().map(|&local| (local, None)));
        let mut all: Vec<StepId> = Vec::new();
        for (local, message) in stimuli {
            let Some(steps) = self.steps_of(local, message)? else { return Ok(None) };
            all.extend(steps);
        }
        Ok(Some(all))
    }

    /// Whether any of these steps keeps the cluster from being at rest.
    pub fn any_is_pending(&self, steps: &[StepId]) -> bool {
        steps.iter().any(|&id| self.table.steps[id].is_pending())
    }

    /// The sketches to which some of the [`steps`](Self::steps) of `sketch` lead.
    pub fn successors(&mut self, sketch: &Sketch, steps: &[StepId]) -> Result<Vec<Sketch>, Error> {
        let mut successors: Vec<Sketch> = Vec::new();
        for &id in steps {
            self.table.ration.charge(sketch.work())?;
            let step: &Step = &self.table.steps[id];
            let Ending::In(local) = step.ending else { continue };
            let mut next: Sketch = sketch.clone();
            next.nodes[step.node] = local;
            if let Some(message) = step.takes() {
                // If there were many, there may be as many left.
                let first_row = next.flight.iter().skip_while(|&&other| other != message);
                if first_row.take_while(|&&other| other == message).count() == MANY {
                    successors.push(self.with_sends(next.clone(), step));
                }
                self.table.take(&mut next.flight, message);
            }
            successors.push(self.with_sends(next, step));
        }
        Ok(successors)
    }

    fn with_sends(&self, mut sketch: Sketch, step: &Step) -> Sketch {
        for &message in &step.sends {
            self.table.send(&mut sketch.flight, message);
        }
        sketch.forget_counts();
        sketch
    }
}
