//! What is true of a question, by search on the cluster semantics. It uses none of the proof rules.

use std::collections::HashSet;

use murphy::walk::{self, Key, Kinds};
use murphy_checker::base::intern::Fold;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Model, PropertyKind, PropertyValue};
use murphy_formats::manifest::{Answer, Goal, ModelQuestion};
use murphy_formats::timeline::{self, Event, split_start};

use crate::brute_force::each_start;

/// What a search found. Lengths include the prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The question makes no sense, or no timeline begins with its prefix.
    Invalid,
    /// The shortest timeline that is looked for has this length.
    Shortest(u64),
    /// No timeline within the bounds is looked for.
    Never,
    /// None shorter than this is, and the search went no further.
    NoneBelow(u64),
}

impl Fact {
    /// Whether an answer to a question with this goal is false. That a timeline of some length
    /// exists takes more to confirm: see [`is_witness`].
    pub fn refutes(self, goal: &Goal, answer: Answer) -> bool {
        match (goal, answer, self) {
            (_, _, Self::Invalid) => true,
            (Goal::Safety(_), Answer::Safe, _) | (Goal::Reach(_), Answer::Unreachable, _) => {
                matches!(self, Self::Shortest(_))
            }
            (Goal::Safety(_), Answer::NoneShorter(length), _) => {
                matches!(self, Self::Shortest(shortest) if shortest < length)
            }
            (Goal::Safety(_), Answer::Counterexample(length), _)
            | (Goal::Reach(_), Answer::Reachable(length), _)
            | (Goal::Settled, Answer::Settles(length), _) => match self {
                Self::Shortest(least) | Self::NoneBelow(least) => length < least,
                _ => true,
            },
            _ => true,
        }
    }
}

/// A question with its model loaded.
pub struct Loaded {
    /// The model.
    pub model: Model,
    /// The positions of the goal's properties.
    pub properties: Vec<usize>,
    /// Whether the goal is safety.
    pub safety: bool,
}

impl Loaded {
    /// Loads `question`, unless its model or one of its properties does not exist.
    pub fn new(question: &ModelQuestion) -> Option<Self> {
        let model = Model::load(&question.subject, &Default::default()).ok()?;
        let (names, safety) = match &question.goal {
            Goal::Safety(names) => (names.as_slice(), true),
            Goal::Reach(name) => (std::slice::from_ref(name), false),
            Goal::Settled => (&[][..], false),
            Goal::Progress(_) => return None,
        };
        let position = |name: &String| {
            model.properties.iter().position(|property| {
                property.name == *name && (property.kind != PropertyKind::Reachable) == safety
            })
        };
        let properties: Vec<usize> = names.iter().map(position).collect::<Option<_>>()?;
        Some(Self { model, properties, safety })
    }

    /// Whether `state` is looked for. `None` stands for the end of a failed step.
    pub fn is_met(&self, state: Option<&Cluster>) -> bool {
        match state {
            None => self.safety,
            Some(state) if self.safety => {
                !state.violated(&self.model, &self.properties).unwrap().is_empty()
            }
            Some(state) if self.properties.is_empty() => state.is_settled(&self.model).unwrap(),
            Some(state) => {
                state.holds(&self.model, self.properties[0]).unwrap() == PropertyValue::True
            }
        }
    }

    /// Where `events` end, if they are a timeline: in a state, or in a failed step.
    pub fn follow(&self, timeline: &[Event]) -> Option<Option<Cluster>> {
        let (choices, events) = split_start(timeline);
        if self.model.bounds.events.is_some_and(|most| events.len() as u64 > most) {
            return None;
        }
        let mut state: Option<Cluster> = Cluster::chosen(&self.model, choices).ok()?.ok();
        for event in events {
            if self.safety && self.is_met(state.as_ref()) {
                return None;
            }
            match state.as_mut()?.apply(&self.model, event).ok()? {
                Applied::Done => {}
                Applied::Failed(_) => state = None,
                Applied::Disabled(_) => return None,
            }
        }
        Some(state)
    }
}

/// The states that are first reached at each depth from some starts.
pub struct Layers<'a> {
    model: &'a Model,
    kinds: Kinds,
    seen: HashSet<Key, Fold>,
    /// The states at the current depth.
    pub states: Vec<Cluster>,
    /// Whether a step that led to this depth failed.
    pub failed: bool,
}

impl<'a> Layers<'a> {
    /// The layer of depth 0.
    pub fn new(model: &'a Model, mut states: Vec<Cluster>, kinds: Kinds) -> Self {
        let mut seen: HashSet<Key, Fold> = HashSet::default();
        states.retain(|state| seen.insert(walk::key(model, state)));
        Self { model, kinds, seen, states, failed: false }
    }

    /// Goes on to the next depth.
    pub fn deepen(&mut self) {
        self.failed = false;
        for state in std::mem::take(&mut self.states) {
            let walked = walk::successors(self.model, &state, self.kinds, &mut |_, next| {
                match next {
                    Ok(next) if self.seen.insert(walk::key(self.model, next)) => {
                        self.states.push(next.clone());
                    }
                    Ok(_) => {}
                    Err(_) => self.failed = true,
                }
                Ok(())
            });
            walked.unwrap();
        }
    }
}

/// Searches for the answer to `question`, and gives up once it has seen `most` states.
pub fn decide(question: &ModelQuestion, most: usize) -> Fact {
    let Some(loaded) = Loaded::new(question) else { return Fact::Invalid };
    let mut length: u64 = timeline::length(&question.after);
    let starts: Option<Vec<Option<Cluster>>> = if question.after.is_empty() {
        each_start(&loaded.model).map(|all| all.into_iter().map(|(_, state)| state).collect())
    } else {
        loaded.follow(&question.after).map(|end| vec![end])
    };
    let Some(starts) = starts else { return Fact::Invalid };
    let failed: bool = starts.contains(&None);
    let mut layers = Layers::new(&loaded.model, starts.into_iter().flatten().collect(), Kinds::ALL);
    layers.failed = failed;
    loop {
        let mut ends = layers.states.iter().map(Some).chain(layers.failed.then_some(None));
        if ends.any(|end| loaded.is_met(end)) {
            return Fact::Shortest(length);
        }
        if layers.states.is_empty() || loaded.model.bounds.events == Some(length) {
            return Fact::Never;
        }
        length += 1;
        if layers.seen.len() > most {
            return Fact::NoneBelow(length);
        }
        layers.deepen();
    }
}

/// Whether the prefix of `question`, and then `events`, end in what it looks for.
pub fn is_witness(question: &ModelQuestion, events: &[Event]) -> bool {
    let Some(loaded) = Loaded::new(question) else { return false };
    let end = loaded.follow(&[&question.after, events].concat());
    end.is_some_and(|end| loaded.is_met(end.as_ref()))
}
