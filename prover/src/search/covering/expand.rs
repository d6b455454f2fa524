//! The successors of an element, in the order in which the checker reads their pointers.

use murphy_checker::cells::chart::{LabelId, StateId, Transition};
use murphy_checker::rules::cover::counters::Counters;
use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};

use super::charter::{Source, Watched};
use super::group::Member;
use super::saturate::{self, Draft};
use super::steps::{StateSet, Steps};
use super::store::{Candidate, ElementId, Held, Move, Next, Store};
use super::{Form, Joins, Stall};
use crate::encode::cover::Pointer;

/// Of the symmetries that give the least tuple, only this many are tried for a join.
const MOST_IMAGES: usize = 24;

pub enum Successor {
    /// An element covers it.
    Covered(Pointer),
    New(Candidate),
    /// The step or the monitors fail.
    Fails(Move),
    /// A thread could not take these transitions without adding to what the threads share.
    Deferred(Vec<Transition>),
}

/// The successors of one element.
#[derive(Default)]
pub struct Expansion {
    pub successors: Vec<Successor>,
    /// How many table entries were looked at, roughly.
    pub work: usize,
}

/// What one thread keeps between expansions. No result depends on it.
#[derive(Default)]
pub struct Scratch {
    /// For each message, an element that has it. It is right for the element that was last marked.
    held_by: Vec<Option<ElementId>>,
    transitions: Vec<Transition>,
    least: Vec<StateSet>,
    ties: Vec<Member>,
    question: Vec<u32>,
}

pub struct Expander<'a, S> {
    pub source: &'a mut S,
    pub store: &'a Store,
    pub joins: &'a Joins,
    pub scratch: &'a mut Scratch,
    pub found: Expansion,
}

impl<'m, S: Source<'m>> Expander<'_, S> {
    /// The one successor that `start` is.
    pub fn start(mut self, mut start: Draft) -> Result<Expansion, Stall> {
        start.stale = self.source.steps().nodes().collect();
        self.add(&mut start, None)?;
        Ok(self.found)
    }

    pub fn expand(mut self, id: ElementId) -> Result<Expansion, Stall> {
        let from: Draft = self.draft_of(id);
        let mut draft: Draft = from.clone();
        for node in self.source.steps().nodes() {
            self.follow(id, &from, &mut draft, node, None)?;
        }
        for &message in &from.messages {
            let recipient: PartId = self.source.steps().envelopes[message].recipient;
            self.follow(id, &from, &mut draft, recipient, Some(message))?;
        }
        Ok(self.found)
    }

    /// Completes a thread's `expansion` of an element with the successors that it deferred.
    pub fn complete(mut self, id: ElementId, expansion: Expansion) -> Result<Expansion, Stall> {
        if !expansion.successors.iter().any(|one| matches!(one, Successor::Deferred(_))) {
            return Ok(expansion);
        }
        let from: Draft = self.draft_of(id);
        let mut draft: Draft = from.clone();
        self.found.work = expansion.work;
        for successor in expansion.successors {
            match successor {
                Successor::Deferred(steps) => self.take(id, &from, &mut draft, &steps)?,
                known => self.found.successors.push(known),
            }
        }
        Ok(self.found)
    }

    fn draft_of(&self, id: ElementId) -> Draft {
        let element = self.store.element(id);
        Draft {
            tuple: self.store.tuples[element.tuple].to_vec(),
            messages: element.messages.iter().map(|held| held.message()).collect(),
            counters: element.counters,
            stale: Vec::new(),
        }
    }

    /// Follows each move of a node on one stimulus. `draft` is room for a successor.
    fn follow(
        &mut self,
        id: ElementId,
        from: &Draft,
        draft: &mut Draft,
        node: PartId,
        takes: Option<MessageId>,
    ) -> Result<(), Stall> {
        let (set, stimulus) = (from.tuple[node.index()], self.source.steps().stimulus(takes));
        let size: usize = self.source.steps().states(node, set).len();
        self.found.work += size;
        self.scratch.transitions.clear();
        for position in 0..size {
            let state: StateId = self.source.steps().states(node, set)[position];
            let positions = self.source.entry(node, state, stimulus)?;
            if !positions.is_empty() {
                self.scratch.transitions.extend(&self.source.steps().transitions[positions]);
            }
        }
        if self.scratch.transitions.is_empty() {
            return Ok(());
        }
        let mut transitions: Vec<Transition> = std::mem::take(&mut self.scratch.transitions);
        if size > 1 {
            self.found.work += 4 * transitions.len();
            transitions.sort_unstable_by_key(|transition| (transition.label, transition.next));
            transitions.dedup();
        }
        let shares_label = self.source.steps().form == Form::Products;
        for steps in transitions.chunk_by(|one, other| shares_label && one.label == other.label) {
            match self.take(id, from, draft, steps) {
                Err(Stall::Uncharted) => {
                    self.found.successors.push(Successor::Deferred(steps.into()))
                }
                taken => taken?,
            }
        }
        self.scratch.transitions = transitions;
        Ok(())
    }

    /// Takes `transitions`, which have one label, as one move.
    fn take(
        &mut self,
        id: ElementId,
        from: &Draft,
        draft: &mut Draft,
        transitions: &[Transition],
    ) -> Result<(), Stall> {
        let (label_id, steps): (LabelId, &Steps) = (transitions[0].label, self.source.steps());
        let (node, monitors) = (steps.labels[label_id].part, steps.monitors().index());
        let Some(counters) = steps.tracked.after(&steps.labels[label_id], from.counters) else {
            return Ok(());
        };
        let watched: StateId = match self.source.watch(label_id, StateId(from.tuple[monitors]))? {
            Watched::Next(next) if !self.source.steps().labels[label_id].fails => next,
            Watched::Disabled => return Ok(()),
            Watched::Next(_) | Watched::Fails => {
                let failing = Move { from: id, label: label_id, next: Next::All };
                self.found.successors.push(Successor::Fails(failing));
                return Ok(());
            }
        };

        let steps: &Steps = self.source.steps();
        let sends: &[MessageId] = &steps.labels[label_id].sends;
        let own: &[StateId] = steps.states(node, from.tuple[node.index()]);
        let changes_only_node = watched.0 == from.tuple[monitors]
            && sends.iter().all(|sent| from.messages.binary_search(sent).is_ok());
        let is_uncovered = |next: &StateId| !changes_only_node || own.binary_search(next).is_err();
        let mut uncovered =
            transitions.iter().map(|step| step.next).filter(is_uncovered).peekable();
        self.found.work += 2 + sends.len() + transitions.len();
        let Some(&first) = uncovered.peek() else { return Ok(()) };

        draft.restart(from, counters);
        draft.stale.push(node);
        if watched.0 != from.tuple[monitors] {
            draft.tuple[monitors] = watched.0;
            draft.stale.extend(steps.nodes());
        }
        for &sent in sends {
            draft.send(steps, sent);
        }
        let next: Next = match steps.form {
            Form::States => {
                draft.tuple[node.index()] = first.0;
                Next::State(first)
            }
            Form::Products => {
                let states: Vec<StateId> = uncovered.collect();
                draft.tuple[node.index()] = self.source.set(node, &states)?;
                if changes_only_node { Next::Leaving } else { Next::All }
            }
        };
        self.add(draft, Some(Move { from: id, label: label_id, next }))
    }

    /// Adds a successor: a pointer if an element covers `draft`, and otherwise a candidate.
    fn add(&mut self, draft: &mut Draft, by: Option<Move>) -> Result<(), Stall> {
        // With single states saturating keeps the tuple, so it can wait until it is known to be needed.
        if self.source.steps().form == Form::Products {
            self.found.work += saturate::products(self.source, draft, &mut self.scratch.question)?;
        }
        self.find_least_tuple(&draft.tuple);
        if let Some(pointer) = self.find_cover(&draft.messages, &draft.counters) {
            self.found.successors.push(Successor::Covered(pointer));
            return Ok(());
        }
        self.found.work += saturate::states(self.source, draft)?;
        let mut held: Vec<Held> = Vec::with_capacity(draft.messages.len());
        for &message in &draft.messages {
            held.push(Held::new(message, self.is_active(&draft.tuple, message)?));
        }
        let steps: &Steps = self.source.steps();
        let mut images: Vec<(Member, Vec<Held>)> = Vec::new();
        for &member in self.scratch.ties.iter().take(MOST_IMAGES) {
            let rename =
                |one: &Held| Held::new(steps.message_image(one.message(), member), one.is_active());
            let mut image: Vec<Held> = held.iter().map(rename).collect();
            image.sort_unstable();
            self.found.work += 4 * image.len();
            if images.iter().all(|(_, other)| *other != image) {
                images.push((member, image));
            }
        }
        let tuple: Vec<StateSet> = self.scratch.least.clone();
        let candidate = Candidate { tuple, counters: draft.counters, images, by };
        self.found.successors.push(Successor::New(candidate));
        Ok(())
    }

    /// Leaves in the scratch the least image of `tuple`, and the members that give it.
    fn find_least_tuple(&mut self, tuple: &[StateSet]) {
        let (steps, Scratch { least, ties, .. }) = (self.source.steps(), &mut *self.scratch);
        least.clear();
        ties.clear();
        ties.extend(steps.group.members());
        for part in steps.parts.ids() {
            self.found.work += ties.len();
            let sources: &[PartId] = steps.group.sources(part);
            let mut best = StateSet::MAX;
            let mut tied: usize = 0;
            for position in 0..ties.len() {
                let member: Member = ties[position];
                let source: PartId = sources[member as usize];
                let image: StateSet = steps.set_image(source, tuple[source.index()], member);
                if image < best {
                    (best, tied) = (image, 0);
                }
                if image == best {
                    ties[tied] = member;
                    tied += 1;
                }
            }
            ties.truncate(tied);
            least.push(best);
        }
    }

    /// An element with the least tuple that has an image of `messages`.
    fn find_cover(&mut self, messages: &[MessageId], counters: &Counters) -> Option<Pointer> {
        let (steps, Scratch { least, ties, held_by, .. }) =
            (self.source.steps(), &mut *self.scratch);
        self.found.work += 30 + messages.len();
        held_by.resize(steps.envelopes.len(), None);
        for &id in self.store.kept(self.store.tuples.find(least)?).iter().rev() {
            let element = self.store.element(id);
            self.found.work += 10;
            if element.messages.len() < messages.len() || !element.counters.is_at_most(counters) {
                continue;
            }
            self.found.work += 2 * messages.len() + ties.len();
            for held in &element.messages {
                held_by[held.message().index()] = Some(id);
            }
            for &member in ties.iter() {
                let is_held = |&one| held_by[steps.message_image(one, member).index()] == Some(id);
                // The newest messages are the likeliest to be missing.
                if messages.iter().rev().all(is_held) {
                    return Some(Pointer { element: id, symmetry: member });
                }
            }
        }
        None
    }

    /// Whether a join must keep apart the elements that have `message` and those that lack it.
    fn is_active(&mut self, tuple: &[StateSet], message: MessageId) -> Result<bool, Stall> {
        let envelope = self.source.steps().envelopes[message];
        if !self.joins.allows(envelope.kind) {
            return Ok(true);
        }
        let (node, watching) = (envelope.recipient, StateId(tuple[tuple.len() - 1]));
        let set: StateSet = tuple[node.index()];
        for position in 0..self.source.steps().states(node, set).len() {
            self.found.work += 2;
            let state: StateId = self.source.steps().states(node, set)[position];
            if !self.source.steps().parts[node].is_up[state] {
                return Ok(true);
            }
            for position in self.source.entry(node, state, envelope.stimulus)? {
                let Transition { label, next } = self.source.steps().transitions[position];
                let changes_monitors = match self.source.watch(label, watching)? {
                    Watched::Next(watched) => watched != watching,
                    Watched::Disabled | Watched::Fails => false,
                };
                if next != state || changes_monitors {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
