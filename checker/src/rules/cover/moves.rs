//! What a node does from a whole set of states on one stimulus. Many elements share a set, so each
//! answer is worked out once.

use std::rc::Rc;

use murphy_formats::Result;
use murphy_formats::ids::PartId;

use super::costs;
use super::elements::{Elements, SetId};
use super::symmetry::as_set;
use crate::base::id_vec::IdVec;
use crate::base::meter::Meter;
use crate::cells::chart::{Chart, LabelId, StateId, StimulusId};

/// The steps with one label from a set of states.
pub struct SetMove {
    pub label: LabelId,
    /// Their next states, ascending.
    pub next: Vec<StateId>,
    /// Those of the next states that are outside the set.
    pub leaving: Vec<StateId>,
}

/// The answers so far about one set.
type Row = IdVec<StimulusId, Option<Rc<[SetMove]>>>;

/// The answers so far, by node and set.
pub struct SetMoves<'a> {
    chart: &'a Chart<'a>,
    elements: &'a Elements,
    known: IdVec<PartId, IdVec<SetId, Row>>,
    /// Most answers have no move, and all of those share this one.
    none: Rc<[SetMove]>,
}

impl<'a> SetMoves<'a> {
    pub fn new(chart: &'a Chart, elements: &'a Elements) -> Self {
        Self { chart, elements, known: IdVec::default(), none: Rc::new([]) }
    }

    /// The moves by ascending label, unless the chart lacks the entry of a state in the set.
    ///
    /// A move that stays within the set, and neither sends, emits nor fails, is left out. It leads
    /// from any element into that element.
    #[inline]
    pub fn of(
        &mut self,
        node: PartId,
        set: SetId,
        stimulus: StimulusId,
        meter: &Meter,
    ) -> Result<Option<Rc<[SetMove]>>> {
        let row = self.known.grow_to(node).grow_to(set);
        if let Some(Some(moves)) = row.get(stimulus) {
            return Ok(Some(moves.clone()));
        }
        let states = &self.elements.sets[node][set];
        let Some(moves) = work_out(self.chart, node, states, stimulus, meter)? else {
            return Ok(None);
        };
        meter.hold(costs::set_moves_bytes(&moves, stimulus, row.len()))?;
        let moves: Rc<[SetMove]> = if moves.is_empty() { self.none.clone() } else { moves.into() };
        *row.grow_to(stimulus) = Some(moves.clone());
        Ok(Some(moves))
    }
}

fn work_out(
    chart: &Chart,
    node: PartId,
    states: &[StateId],
    stimulus: StimulusId,
    meter: &Meter,
) -> Result<Option<Vec<SetMove>>> {
    let is_outside = |next: &StateId| states.binary_search(next).is_err();
    let mut steps: Vec<(LabelId, StateId)> = Vec::new();
    for &state in states {
        let Some(transitions) = chart.entry(node, state, stimulus) else { return Ok(None) };
        meter.spend(costs::comparison_work(transitions))?;
        steps.extend(transitions.iter().map(|step| (step.label, step.next)));
    }
    let mut moves = Vec::new();
    for steps in as_set(steps.into_iter()).chunk_by(|(one, _), (other, _)| one == other) {
        let (id, _) = steps[0];
        let next: Vec<StateId> = steps.iter().map(|&(_, next)| next).collect();
        let leaving: Vec<StateId> = next.iter().copied().filter(is_outside).collect();
        let label = &chart.labels[id];
        if !leaving.is_empty() || !label.sends.is_empty() || label.emits.is_some() || label.fails {
            moves.push(SetMove { label: id, next, leaving });
        }
    }
    Ok(Some(moves))
}
