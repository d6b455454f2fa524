//! Conditions 2 and 4: every start is covered, and so is all that an element leads to.
//!
//! The checker does not look for the element that holds a result. The evidence gives a *pointer*,
//! which names an element and a symmetry, wherever the element itself does not hold the result.

use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};
use murphy_formats::varint::Reader;
use murphy_formats::{Result, reject, require};

use super::costs;
use super::counters::{Counters, Tracked};
use super::elements::{Element, ElementId, Elements, SetId};
use super::moves::{SetMove, SetMoves};
use super::symmetry::{Group, Symmetry, SymmetryId};
use crate::base::id_vec::IdVec;
use crate::base::intern::Set;
use crate::base::meter::Meter;
use crate::cells::chart::{Chart, StateId, StimulusId};
use crate::cells::describe;
use crate::cells::moves::{Gap, Origin};
use crate::cells::problem::Problem;

/// A pointer that has been read: `target` is said to hold the image of a result under `symmetry`.
#[derive(Clone, Copy)]
struct Pointer<'a> {
    target_id: ElementId,
    target: Element<'a>,
    symmetry_id: SymmetryId,
    symmetry: &'a Symmetry,
}

/// The results of a move from an element, but for the next state of the node that moves.
struct Results<'a> {
    from: Element<'a>,
    node: PartId,
    sends: &'a [MessageId],
    /// The monitors' next states, unless the move shows them nothing.
    monitors: Option<Vec<StateId>>,
    counters: Counters,
}

/// That the image of a set under a symmetry lies within another set.
#[derive(PartialEq, Eq, Hash)]
struct Inclusion {
    part: PartId,
    set: SetId,
    symmetry: SymmetryId,
    within: SetId,
}

pub(super) struct Closure<'a> {
    chart: &'a Chart<'a>,
    /// Whether a step that fails is sought. Otherwise it only leads nowhere.
    seeks_failure: bool,
    tracked: &'a Tracked,
    group: &'a Group,
    elements: &'a Elements,
    pointers: Reader<'a>,
    meter: &'a Meter,
    moves: SetMoves<'a>,
    /// The stimulus that each message is to its recipient.
    stimuli: IdVec<MessageId, StimulusId>,
    /// For each message, an element that has it. It is right for the last target, since reading a
    /// pointer writes that target's number for each of its messages.
    held_by: IdVec<MessageId, Option<ElementId>>,
    /// Some inclusions that were found to be true.
    inclusions: Set<Inclusion>,
}

impl<'a> Closure<'a> {
    pub fn new(
        problem: &'a Problem,
        tracked: &'a Tracked,
        group: &'a Group,
        elements: &'a Elements,
        pointers: Reader<'a>,
        meter: &'a Meter,
    ) -> Self {
        let chart = &problem.chart;
        Self {
            chart,
            seeks_failure: problem.sought.is_violation(),
            tracked,
            group,
            elements,
            pointers,
            meter,
            moves: SetMoves::new(chart, elements),
            stimuli: chart.messages.ids().map(|message| chart.stimulus(message)).collect(),
            held_by: chart.messages.ids().map(|_| None).collect(),
            inclusions: Set::default(),
        }
    }

    /// Requires that the first pointers cover the starts, one each.
    pub fn require_starts_covered(&mut self) -> Result {
        let chart = self.chart;
        for (position, start) in chart.starts.iter().enumerate() {
            let pointer = self.next_pointer()?;
            let is_covered =
                start.states.with_ids().all(|(part, &state)| self.has_state(pointer, part, state))
                    && start.flight.iter().all(|&message| self.has_message(pointer, message))
                    && pointer.target.counters.is_at_most(&self.tracked.of(&chart.start));
            let target = pointer.target_id;
            require!(
                is_covered,
                "element {target} does not hold {}",
                describe::start(chart, position)
            );
        }
        Ok(())
    }

    /// Requires condition 4 of one element: of each node's own moves, and then of each message.
    pub fn require_steps_covered(&mut self, id: ElementId) -> Result {
        let (chart, element) = (self.chart, self.elements.get(id));
        self.meter.spend(costs::element_work(chart.parts.len(), element.messages.len()))?;
        let own_moves = chart.nodes().map(|node| (node, None));
        let deliveries =
            element.messages.iter().map(|&taken| (chart.messages[taken].recipient, Some(taken)));
        for (node, takes) in own_moves.chain(deliveries) {
            let stimulus = takes.map_or(StimulusId::OWN_MOVES, |taken| self.stimuli[taken]);
            let Some(moves) = self.moves.of(node, element.set(node), stimulus, self.meter)? else {
                let gap = describe::gap(chart, Gap::Node { node, takes });
                reject!("element {id} has a state in which the chart lacks {gap}");
            };
            for one in moves.iter() {
                self.require_move_covered(id, one)?;
            }
        }
        Ok(())
    }

    /// Refuses pointers that are left over.
    pub fn finish(self) -> Result {
        require!(self.pointers.is_empty(), "the cover has pointers left over");
        Ok(())
    }

    fn require_move_covered(&mut self, id: ElementId, one: &SetMove) -> Result {
        let Some(results) = self.results(id, one)? else { return Ok(()) };
        let uncovered = if self.holds_own_results(&results) { &one.leaving } else { &one.next };
        if uncovered.is_empty() {
            return Ok(());
        }
        let mut uncovered: Vec<StateId> = uncovered.clone();
        while !uncovered.is_empty() {
            let (pointer, before) = (self.next_pointer()?, uncovered.len());
            self.meter.spend(costs::lookups_work(before))?;
            uncovered.retain(|&next| !self.has_state(pointer, results.node, next));
            if uncovered.len() == before || !self.holds_results(pointer, &results)? {
                let step = describe::origin(self.chart, Origin::Step(one.label));
                let target = pointer.target_id;
                reject!("{step} leads from element {id} to a state that element {target} lacks");
            }
        }
        Ok(())
    }

    /// What a move makes of an element, unless it is not enabled there or leads to no state.
    fn results(&self, id: ElementId, one: &SetMove) -> Result<Option<Results<'a>>> {
        let (chart, from) = (self.chart, self.elements.get(id));
        let label = &chart.labels[one.label];
        self.meter.spend(costs::lookups_work(label.sends.len()))?;
        let Some(counters) = self.tracked.after(label, from.counters) else { return Ok(None) };
        let mut fails = label.fails;
        let mut monitors: Option<Vec<StateId>> = None;
        if let Some(emission) = label.emits {
            let next = monitors.insert(Vec::new());
            let states = self.elements.states(from, chart.monitors());
            self.meter.spend(costs::lookups_work(states.len()))?;
            for &state in states {
                let Some(transitions) = chart.entry(chart.monitors(), state, emission.into())
                else {
                    let gap = describe::gap(chart, Gap::Monitors { after: one.label });
                    reject!("element {id} has a state in which the chart lacks {gap}");
                };
                for transition in transitions {
                    if chart.labels[transition.label].fails {
                        fails = true;
                    } else {
                        next.push(transition.next);
                    }
                }
            }
        }
        if fails && self.seeks_failure {
            let step = describe::origin(chart, Origin::Step(one.label));
            reject!("element {id} has a state in which {step} fails");
        }
        if label.fails || monitors.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        Ok(Some(Results { from, node: label.part, sends: &label.sends, monitors, counters }))
    }

    /// Whether the element that `results` come from holds them. No step lowers a counter.
    fn holds_own_results(&self, results: &Results) -> bool {
        let monitors = self.elements.states(results.from, self.chart.monitors());
        results.sends.iter().all(|sent| results.from.messages.binary_search(sent).is_ok())
            && results.monitors.iter().flatten().all(|next| monitors.binary_search(next).is_ok())
    }

    /// Whether the target of the last `pointer` holds the image of `results`.
    fn holds_results(&mut self, pointer: Pointer, results: &Results) -> Result<bool> {
        let from = results.from;
        self.meter.spend(costs::element_work(self.chart.parts.len(), from.messages.len()))?;
        self.meter.spend(costs::lookups_work(results.sends.len()))?;
        for part in self.chart.parts.ids().filter(|&part| part != results.node) {
            let is_held = match &results.monitors {
                Some(next) if part == self.chart.monitors() => {
                    self.has_states(pointer, part, next)?
                }
                _ => self.has_set(pointer, part, from.set(part))?,
            };
            if !is_held {
                return Ok(false);
            }
        }
        let has_all = |list: &[MessageId]| list.iter().all(|&one| self.has_message(pointer, one));
        Ok(has_all(from.messages)
            && has_all(results.sends)
            && pointer.target.counters.is_at_most(&results.counters))
    }

    fn next_pointer(&mut self) -> Result<Pointer<'a>> {
        require!(!self.pointers.is_empty(), "the cover has too few pointers");
        let target_id = ElementId(self.pointers.u32()?);
        let has_choice = self.group.members.len() > 1;
        let symmetry_id = SymmetryId(if has_choice { self.pointers.u32()? } else { 0 });
        let Some(symmetry) = self.group.members.get(symmetry_id) else {
            reject!("a pointer names symmetry {symmetry_id}, which does not exist");
        };
        let exists = target_id.index() < self.elements.len();
        require!(exists, "a pointer names element {target_id}, which does not exist");
        let target = self.elements.get(target_id);
        self.meter.spend(costs::element_work(0, target.messages.len()))?;
        for &message in target.messages {
            self.held_by[message] = Some(target_id);
        }
        Ok(Pointer { target_id, target, symmetry_id, symmetry })
    }

    /// Whether the target of the last `pointer` has the image of `message`.
    #[inline]
    fn has_message(&self, pointer: Pointer, message: MessageId) -> bool {
        self.held_by[pointer.symmetry.messages[message]] == Some(pointer.target_id)
    }

    /// Whether the target has the image of a state of `part`.
    #[inline]
    fn has_state(&self, pointer: Pointer, part: PartId, state: StateId) -> bool {
        let Pointer { target, symmetry, .. } = pointer;
        let held = self.elements.states(target, symmetry.parts[part]);
        held.binary_search(&symmetry.states[part][state]).is_ok()
    }

    fn has_states(&self, pointer: Pointer, part: PartId, states: &[StateId]) -> Result<bool> {
        self.meter.spend(costs::lookups_work(states.len()))?;
        Ok(states.iter().all(|&state| self.has_state(pointer, part, state)))
    }

    /// The same for a set. A large one is compared with each other set only once.
    fn has_set(&mut self, pointer: Pointer, part: PartId, set: SetId) -> Result<bool> {
        let states = &self.elements.sets[part][set];
        if states.len() <= costs::SMALL_SET {
            return self.has_states(pointer, part, states);
        }
        let within = pointer.target.set(pointer.symmetry.parts[part]);
        let inclusion = Inclusion { part, set, symmetry: pointer.symmetry_id, within };
        if self.inclusions.contains(&inclusion) {
            return Ok(true);
        }
        let is_included = self.has_states(pointer, part, states)?;
        if is_included {
            self.meter.hold(costs::INCLUSION_BYTES)?;
            self.inclusions.insert(inclusion);
        }
        Ok(is_included)
    }
}
