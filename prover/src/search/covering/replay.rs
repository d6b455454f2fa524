//! From an element to a path of single steps, or to the join that made it spurious.
//!
//! The moves that led to the element are taken again from the start, with no symmetry and no joins.
//! Each state in a node's set remembers the steps that led to it.

use std::collections::{BTreeMap, BTreeSet};

use murphy_checker::cells::chart::{Label, LabelId, NumberedStart, StateId, Transition};
use murphy_checker::cells::effects::Fault;
use murphy_checker::cells::moves::Origin;
use murphy_checker::rules::cover::counters::Counters;
use murphy_checker::semantics::mph::MessageKind;
use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};

use super::charter::{Charter, Source, Watched};
use super::group::{IDENTITY, Member};
use super::judge::{Hit, Judge};
use super::saturate::{MOST_GROWTH, is_local};
use super::store::{ElementId, Move, Next, Store};
use super::{Form, Stall};
use crate::search::abstraction::{Hop, Path};

/// Why a search thinks that it has found what it looks for.
#[derive(Clone, Copy)]
pub enum Alarm {
    /// This element has a state that is sought.
    Meets(ElementId),
    /// This move fails.
    Fails(Move),
}

pub enum Replayed {
    /// A path on a network that may deliver a message again and again, and in any order.
    Path(Path),
    /// A join supplied a message that the path lacks, which is of this kind if that is known.
    Spurious(Option<MessageKind>),
}

/// One step of a node.
#[derive(Clone, Copy)]
struct Taken {
    transition: Transition,
    /// Whether it changes a part, and so is needed whatever it sends.
    changes: bool,
    /// The node's step before it.
    previous: History,
}

/// The position of the last step that led to a state, unless that is the node's first.
type History = Option<usize>;

struct Replay<'a, 'm> {
    charter: &'a mut Charter<'m>,
    /// The position of the start that it sets out from.
    start: usize,
    /// Every step, in an order in which they can happen.
    log: Vec<Taken>,
    sets: Vec<BTreeMap<StateId, History>>,
    monitors: StateId,
    messages: BTreeSet<MessageId>,
    counters: Counters,
}

pub fn replay(
    charter: &mut Charter,
    store: &Store,
    judge: &mut Judge,
    alarm: Alarm,
) -> Result<Replayed, Stall> {
    let (last, failing) = match alarm {
        Alarm::Meets(element) => (element, None),
        Alarm::Fails(failing) => (failing.from, Some(failing)),
    };
    let parent = |origin: &super::store::Origin| Some(store.element(origin.by?.from).origin);
    let origins: Vec<_> = std::iter::successors(Some(store.element(last).origin), parent).collect();

    let chart = &charter.lazy;
    let start: usize = origins[origins.len() - 1].start;
    let NumberedStart { states, flight } = &chart.starts[start];
    let mut replay = Replay {
        start,
        log: Vec::new(),
        sets: chart.nodes().map(|node| BTreeMap::from([(states[node], None)])).collect(),
        monitors: states[chart.monitors()],
        messages: flight.iter().copied().collect(),
        counters: charter.steps.tracked.of(&chart.start),
        charter,
    };
    // What takes the kept element's nodes to those of the replay.
    let mut frame: Member = IDENTITY;
    for origin in origins.iter().rev() {
        if let Some(by) = origin.by
            && let Err(missing) = replay.follow(by, frame)?
        {
            return Ok(Replayed::Spurious(missing));
        }
        replay.saturate()?;
        if let Some(hit) = replay.judge(judge)? {
            return Ok(Replayed::Path(replay.path(&hit, None)));
        }
        let group = &replay.charter.steps.group;
        frame = group.then(group.inverse(origin.symmetry), frame);
    }
    match failing {
        Some(failing) => replay.fail(failing, frame),
        None => Ok(Replayed::Spurious(None)),
    }
}

/// A transition, with the state that it starts from.
type Edge = (StateId, Transition);

impl Replay<'_, '_> {
    /// The transitions from a node's set that are the image of `label`, or what is to blame for there
    /// being none.
    fn edges(
        &mut self,
        label: LabelId,
        frame: Member,
    ) -> Result<Result<Vec<Edge>, Option<MessageKind>>, Stall> {
        let image: Label = self.charter.steps.label_image(label, frame);
        if let Some(message) = image.takes.filter(|message| !self.messages.contains(message)) {
            return Ok(Err(Some(self.charter.steps.envelopes[message].kind)));
        }
        let states: Vec<StateId> = self.sets[image.part.index()].keys().copied().collect();
        let mut edges: Vec<Edge> = Vec::new();
        for state in states {
            self.add_edges(image.part, state, image.takes, &mut edges)?;
        }
        edges.retain(|(_, step)| self.charter.steps.label_image(step.label, IDENTITY) == image);
        Ok(if edges.is_empty() { Err(None) } else { Ok(edges) })
    }

    fn add_edges(
        &mut self,
        node: PartId,
        state: StateId,
        takes: Option<MessageId>,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Stall> {
        self.charter.handle.spend(2)?;
        let positions = self.charter.entry(node, state, self.charter.steps.stimulus(takes))?;
        edges.extend(self.charter.steps.transitions[positions].iter().map(|&step| (state, step)));
        Ok(())
    }

    /// Takes the image of a move.
    fn follow(
        &mut self,
        by: Move,
        frame: Member,
    ) -> Result<Result<(), Option<MessageKind>>, Stall> {
        let mut edges: Vec<Edge> = match self.edges(by.label, frame)? {
            Ok(edges) => edges,
            Err(missing) => return Ok(Err(missing)),
        };
        let steps = &self.charter.steps;
        let node: PartId = steps.labels[by.label].part;
        let set = &self.sets[steps.group.image(frame, node).index()];
        edges.retain(|(_, step)| match by.next {
            Next::State(next) => step.next == steps.state_image(node, next, frame),
            Next::All => true,
            Next::Leaving => !set.contains_key(&step.next),
        });
        Ok(if self.take(&edges)? { Ok(()) } else { Err(None) })
    }

    /// Takes `edges`, whose labels mean the same, as one move. Says whether that can be done.
    fn take(&mut self, edges: &[Edge]) -> Result<bool, Stall> {
        let Some(&(_, Transition { label, .. })) = edges.first() else { return Ok(false) };
        let Watched::Next(monitors) = self.charter.watch(label, self.monitors)? else {
            return Ok(false);
        };
        let label: &Label = &self.charter.steps.labels[label];
        let Some(counters) = self.charter.steps.tracked.after(label, self.counters) else {
            return Ok(false);
        };
        let before = std::mem::take(&mut self.sets[label.part.index()]);
        for &(state, transition) in edges {
            let changes: bool = transition.next != state || monitors != self.monitors;
            self.sets[label.part.index()].entry(transition.next).or_insert_with(|| {
                self.log.push(Taken { transition, changes, previous: before[&state] });
                Some(self.log.len() - 1)
            });
        }
        self.messages.extend(&label.sends);
        (self.monitors, self.counters) = (monitors, counters);
        Ok(true)
    }

    /// Does what [`saturate`](super::saturate) does to a draft.
    fn saturate(&mut self) -> Result<(), Stall> {
        let mut stale: BTreeSet<PartId> = self.charter.steps.nodes().collect();
        while let Some(node) = stale.pop_first() {
            let mut sending: Vec<Edge> = self.close(node)?;
            let set: Vec<StateId> = self.sets[node.index()].keys().copied().collect();
            sending.retain(|(_, step)| set.binary_search(&step.next).is_ok());
            sending.sort_by_key(|(state, step)| (step.label, step.next, step.next != *state));
            sending.dedup_by_key(|(_, step)| *step);
            for edges in sending.chunk_by(|(_, one), (_, other)| one.label == other.label) {
                if edges.len() == set.len() && self.take(edges)? {
                    let steps = &self.charter.steps;
                    let sends = steps.labels[edges[0].1.label].sends.iter();
                    stale.extend(sends.map(|&sent| steps.envelopes[sent].recipient).chain([node]));
                }
            }
        }
        Ok(())
    }

    /// With products, closes a node's set. Gives its local transitions that send something new.
    fn close(&mut self, node: PartId) -> Result<Vec<Edge>, Stall> {
        let is_to_node =
            |&message: &MessageId| self.charter.steps.envelopes[message].recipient == node;
        let inbox = self.messages.iter().copied().filter(is_to_node).map(Some);
        let stimuli: Vec<Option<MessageId>> = [None].into_iter().chain(inbox).collect();
        let mut states: Vec<StateId> = self.sets[node.index()].keys().copied().collect();
        let most: usize = states.len() + MOST_GROWTH;
        let mut sending: Vec<Edge> = Vec::new();
        let mut done: usize = 0;
        while done < states.len() && states.len() < most {
            let mut edges: Vec<Edge> = Vec::new();
            for &takes in &stimuli {
                self.add_edges(node, states[done], takes, &mut edges)?;
            }
            for (state, transition) in edges {
                if !is_local(self.charter, transition.label, self.counters, self.monitors)? {
                    continue;
                }
                let (steps, set) = (&self.charter.steps, &mut self.sets[node.index()]);
                if !steps.labels[transition.label]
                    .sends
                    .iter()
                    .all(|sent| self.messages.contains(sent))
                {
                    sending.push((state, transition));
                } else if steps.form == Form::Products && !set.contains_key(&transition.next) {
                    self.log.push(Taken { transition, changes: true, previous: set[&state] });
                    set.insert(transition.next, Some(self.log.len() - 1));
                    states.push(transition.next);
                }
            }
            done += 1;
        }
        Ok(sending)
    }

    /// Each part's states, with those first that were reached earliest.
    fn states(&self) -> Vec<Vec<StateId>> {
        let earliest_first = |set: &BTreeMap<StateId, History>| {
            let mut states: Vec<StateId> = set.keys().copied().collect();
            states.sort_by_key(|state| set[state]);
            states
        };
        self.sets.iter().map(earliest_first).chain([vec![self.monitors]]).collect()
    }

    fn judge(&self, judge: &mut Judge) -> Result<Option<Hit>, Stall> {
        let states: Vec<Vec<StateId>> = self.states();
        let states: Vec<&[StateId]> = states.iter().map(Vec::as_slice).collect();
        Ok(judge.find(&self.charter.lazy, states, self.counters.clock)?)
    }

    /// Ends the replay with the image of a move that fails.
    fn fail(&mut self, failing: Move, frame: Member) -> Result<Replayed, Stall> {
        let (state, transition): Edge = match self.edges(failing.label, frame)? {
            Ok(edges) => edges[0],
            Err(missing) => return Ok(Replayed::Spurious(missing)),
        };
        let mut states: Vec<StateId> = self.states().iter().map(|states| states[0]).collect();
        states[self.charter.steps.labels[transition.label].part.index()] = state;
        Ok(Replayed::Path(self.path(&Hit { states, clock: 0 }, Some(transition))))
    }

    /// The steps that lead to `hit` and are needed there, and then the `last`.
    fn path(&self, hit: &Hit, last: Option<Transition>) -> Path {
        let labels = &self.charter.steps.labels;
        let mut positions: Vec<usize> = Vec::new();
        for (set, state) in self.sets.iter().zip(&hit.states) {
            positions.extend(std::iter::successors(set[state], |&at| self.log[at].previous));
        }
        positions.sort_unstable();

        let mut steps: Vec<Transition> = Vec::from_iter(last);
        let mut awaited: BTreeSet<MessageId> =
            last.and_then(|step| labels[step.label].takes).into_iter().collect();
        for &position in positions.iter().rev() {
            let Taken { transition, changes, .. } = self.log[position];
            let label: &Label = &labels[transition.label];
            if changes || label.sends.iter().any(|sent| awaited.contains(sent)) {
                // An earlier sender stays too, since the message may have to arrive twice.
                awaited.extend(label.takes);
                steps.push(transition);
            }
        }

        let mut hops: Vec<Hop> = Vec::new();
        let mut now: u32 = self.charter.lazy.start.now;
        let mut wait_until = |time: u32, hops: &mut Vec<Hop>| {
            if time > now {
                hops.push(Hop {
                    origin: Origin::Fault(Fault::Advance(time - now)),
                    next: None,
                    copy: 0,
                });
                now = time;
            }
        };
        if self.charter.lazy.start.partition.is_some() {
            hops.push(Hop { origin: Origin::Fault(Fault::Heal), next: None, copy: 0 });
        }
        for Transition { label, next } in steps.into_iter().rev() {
            wait_until(labels[label].clock.map_or(0, |span| span.first), &mut hops);
            hops.push(Hop { origin: Origin::Step(label), next: Some(next), copy: 0 });
        }
        wait_until(hit.clock, &mut hops);
        Path { start: self.start, hops }
    }
}
