//! Growing a successor by all that need not branch.
//!
//! A step that keeps every part and every counter, and only sends, is taken at once: a larger set of
//! messages can do all that a smaller one can. With products, a node's set is also closed under its
//! steps that send nothing new, so that collecting votes costs a sum and not a product.

use murphy_checker::cells::chart::{LabelId, StateId, StimulusId, Transition};
use murphy_checker::rules::cover::counters::Counters;
use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};

use super::Stall;
use super::charter::{Charter, Source, Watched};
use super::steps::{StateSet, Steps};
use crate::search::explicit::Rows;

/// A closure may be infinite, so one stops after this many new states. The properties are judged on
/// it, and the rest comes as successors.
pub const MOST_GROWTH: usize = 4096;

/// The remembered closures are forgotten when they take more memory than this.
const MEMO_BYTES: usize = 256 << 20;

/// An element that is being made.
#[derive(Clone)]
pub struct Draft {
    pub tuple: Vec<StateSet>,
    /// Ascending.
    pub messages: Vec<MessageId>,
    pub counters: Counters,
    /// The nodes that may have steps which need not branch.
    pub stale: Vec<PartId>,
}

impl Draft {
    /// Makes this a copy of `from`, with other `counters`.
    #[inline]
    pub fn restart(&mut self, from: &Self, counters: Counters) {
        self.tuple.clone_from(&from.tuple);
        self.messages.clone_from(&from.messages);
        self.counters = counters;
        self.stale.clear();
    }

    /// Adds a message.
    #[inline]
    pub fn send(&mut self, steps: &Steps, message: MessageId) {
        if let Err(position) = self.messages.binary_search(&message) {
            self.messages.insert(position, message);
            self.stale.push(steps.envelopes[message].recipient);
        }
    }

    fn next_stale(&mut self) -> Option<PartId> {
        let node: PartId = self.stale.pop()?;
        self.stale.retain(|&other| other != node);
        Some(node)
    }

    fn has_all(&self, messages: &[MessageId]) -> bool {
        messages.iter().all(|message| self.messages.binary_search(message).is_ok())
    }

    /// Puts in `stimuli` all that `node` can react to.
    fn list_stimuli(&self, steps: &Steps, node: PartId, stimuli: &mut Vec<StimulusId>) {
        let envelopes = self.messages.iter().map(|&message| &steps.envelopes[message]);
        stimuli.clear();
        stimuli.push(StimulusId::OWN_MOVES);
        stimuli.extend(envelopes.filter(|one| one.recipient == node).map(|one| one.stimulus));
    }

    fn monitors(&self) -> StateId {
        StateId(self.tuple[self.tuple.len() - 1])
    }
}

/// Whether a step with `label` can happen, and keeps these `counters` and the `monitors`' state.
#[inline]
pub fn is_local<'m>(
    source: &mut impl Source<'m>,
    label: LabelId,
    counters: Counters,
    monitors: StateId,
) -> Result<bool, Stall> {
    let steps: &Steps = source.steps();
    let is_free = steps.tracked.after(&steps.labels[label], counters) == Some(counters);
    Ok(is_free
        && !steps.labels[label].fails
        && source.watch(label, monitors)? == Watched::Next(monitors))
}

/// Saturates a draft of single states, and gives the work.
pub fn states<'m>(source: &mut impl Source<'m>, draft: &mut Draft) -> Result<usize, Stall> {
    let mut stimuli: Vec<StimulusId> = Vec::with_capacity(draft.messages.len() + 1);
    let mut work: usize = 0;
    while let Some(node) = draft.next_stale() {
        let state = StateId(draft.tuple[node.index()]);
        draft.list_stimuli(source.steps(), node, &mut stimuli);
        work += draft.messages.len() + 3 * stimuli.len();
        for &stimulus in &stimuli {
            for position in source.entry(node, state, stimulus)? {
                let Transition { label, next } = source.steps().transitions[position];
                if next == state && is_local(source, label, draft.counters, draft.monitors())? {
                    for &sent in &source.steps().labels[label].sends {
                        draft.send(source.steps(), sent);
                    }
                }
            }
        }
    }
    Ok(work)
}

/// The closures so far. One depends only on the node's own set, the messages to it and from it, the
/// monitors and the clock, so many successors share it.
#[derive(Default)]
pub struct Closures {
    questions: Rows<u32, u32>,
    sets: Vec<StateSet>,
    sends: Rows<u32, MessageId>,
    /// By state, the number of the last question in whose closure it was met.
    met_in: Vec<u32>,
    /// By label, what its steps are to the last question that met it.
    kinds: Vec<(u32, StepKind)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StepKind {
    /// It is local, and sends nothing new.
    Quiet,
    /// It is local, and sends something new.
    Sending,
    Other,
}

const NO_QUESTION: u32 = u32::MAX;

impl Closures {
    /// Roughly how much memory they hold.
    pub fn bytes(&self) -> usize {
        self.questions.bytes() + self.sends.bytes()
    }

    /// Answers the newest question, which is about `node` in `draft`, and gives the work.
    fn close(
        &mut self,
        charter: &mut Charter,
        draft: &Draft,
        node: PartId,
    ) -> Result<usize, Stall> {
        let question = self.sets.len() as u32;
        let mut stimuli: Vec<StimulusId> = Vec::new();
        draft.list_stimuli(&charter.steps, node, &mut stimuli);
        let mut states: Vec<StateId> = charter.steps.states(node, draft.tuple[node.index()]).into();
        for &state in &states {
            self.meet(state, question);
        }
        let most: usize = states.len() + MOST_GROWTH;
        let mut sending: Vec<Transition> = Vec::new();
        let mut done: usize = 0;
        while done < states.len() && states.len() < most {
            for &stimulus in &stimuli {
                for position in charter.entry(node, states[done], stimulus)? {
                    let transition: Transition = charter.steps.transitions[position];
                    match self.kind(charter, draft, transition.label, question)? {
                        StepKind::Quiet if self.meet(transition.next, question) => {
                            states.push(transition.next);
                        }
                        StepKind::Sending => sending.push(transition),
                        StepKind::Quiet | StepKind::Other => {}
                    }
                }
            }
            done += 1;
        }
        states.sort_unstable();

        // A move that leads from the set onto the whole set only adds its messages.
        let mut sends: Vec<MessageId> = Vec::new();
        sending.retain(|step| self.met_in.get(step.next.index()) == Some(&question));
        sending.sort_unstable_by_key(|step| (step.label, step.next));
        sending.dedup();
        for steps in sending.chunk_by(|one, other| one.label == other.label) {
            if steps.len() == states.len() {
                sends.extend(&charter.steps.labels[steps[0].label].sends);
            }
        }
        self.sets.push(charter.number_set(node, &states)?);
        self.sends.push(&sends);
        Ok(states.len() * (4 + 2 * stimuli.len()))
    }

    /// Notes that `state` is in the closure, and says whether that is new.
    #[inline]
    fn meet(&mut self, state: StateId, question: u32) -> bool {
        if self.met_in.len() <= state.index() {
            self.met_in.resize(state.index() + 1, NO_QUESTION);
        }
        std::mem::replace(&mut self.met_in[state.index()], question) != question
    }

    #[inline]
    fn kind(
        &mut self,
        charter: &mut Charter,
        draft: &Draft,
        label: LabelId,
        question: u32,
    ) -> Result<StepKind, Stall> {
        if let Some(&(asked, kind)) = self.kinds.get(label.index())
            && asked == question
        {
            return Ok(kind);
        }
        let kind = if !is_local(charter, label, draft.counters, draft.monitors())? {
            StepKind::Other
        } else if draft.has_all(&charter.steps.labels[label].sends) {
            StepKind::Quiet
        } else {
            StepKind::Sending
        };
        self.kinds.resize(charter.steps.labels.len(), (NO_QUESTION, StepKind::Other));
        self.kinds[label.index()] = (question, kind);
        Ok(kind)
    }
}

/// Saturates a draft of products, and gives the work. `question` is room for a key of the closures.
pub fn products<'m>(
    source: &mut impl Source<'m>,
    draft: &mut Draft,
    question: &mut Vec<u32>,
) -> Result<usize, Stall> {
    let mut work: usize = 0;
    while let Some(node) = draft.next_stale() {
        let concerns_node = |message: &&MessageId| {
            let envelope = &source.steps().envelopes[**message];
            envelope.sender == node || envelope.recipient == node
        };
        question.clear();
        question.extend([
            node.0,
            draft.tuple[node.index()],
            draft.monitors().0,
            draft.counters.clock,
        ]);
        question.extend(draft.messages.iter().filter(concerns_node).map(|message| message.0));
        work += 30 + 2 * draft.messages.len();
        let number: u32 = match source.closures().questions.find(question) {
            Some(number) => number,
            None => {
                let charter: &mut Charter = source.charter()?;
                let mut known: Closures = std::mem::take(&mut charter.closures);
                if known.bytes() > MEMO_BYTES {
                    known = Closures::default();
                }
                let number: u32 = known.questions.number(question);
                work += known.close(charter, draft, node)?;
                charter.closures = known;
                number
            }
        };
        draft.tuple[node.index()] = source.closures().sets[number as usize];
        for &sent in &source.closures().sends[number] {
            draft.send(source.steps(), sent);
            draft.stale.push(node);
        }
    }
    Ok(work)
}
