//! Breadth-first search on the cluster semantics: the reference that the engines are compared with.
//! It panics on any error, since it is only given models that are known to be good.

use std::collections::HashSet;
use std::ops::Range;

use murphy::walk::{self, Key, Kinds};
use murphy_checker::base::intern::Fold;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Model, PropertyKind, PropertyValue};
use murphy_checker::semantics::start::Opening;
use murphy_formats::manifest::Subject;
use murphy_formats::timeline::{Choices, Event, length, opening};

/// The model with this source and no overrides.
pub fn load(source: &str) -> Model {
    let subject = Subject { source: source.into(), ..Subject::default() };
    Model::load(&subject, &Default::default()).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// The positions of a model's invariants and `settled` properties.
pub fn safety_properties(model: &Model) -> Vec<usize> {
    let all = 0..model.properties.len();
    all.filter(|&property| model.properties[property].kind != PropertyKind::Reachable).collect()
}

/// Each list of choices that a timeline may start with, and its state unless it fails. It tries them
/// one by one, and so shares nothing with the checker's way of listing them. There is none if the
/// model is rejected as it starts.
pub fn each_start(model: &Model) -> Option<Vec<(Choices, Option<Cluster>)>> {
    let (mut starts, mut choices) = (Vec::new(), Choices::new());
    loop {
        let Opening { applied, state, options } = Opening::new(model, &choices).ok()?;
        choices.resize(options.len(), 0);
        match applied {
            Applied::Done => starts.push((choices.clone(), Some(state))),
            Applied::Failed(_) => starts.push((choices.clone(), None)),
            Applied::Disabled(_) => {}
        }
        let Some(last) = (0..choices.len()).rfind(|&at| choices[at] + 1 < options[at]) else {
            return (!starts.is_empty()).then_some(starts);
        };
        choices.truncate(last + 1);
        choices[last] += 1;
    }
}

/// The model without its `ensure`s' conditions, so that no state remembers whether one was kept.
pub fn without_ensures(mut model: Model) -> Model {
    for role in model.roles.iter_mut() {
        role.ensures.clear();
    }
    model
}

/// A search that goes only as deep as it is asked to, and never beyond the `events` bound.
pub struct BruteForce<'a> {
    model: &'a Model,
    kinds: Kinds,
    seen: HashSet<Key, Fold>,
    states: Vec<Cluster>,
    /// For each state but the initial ones, the state and event that first led to it.
    parents: Vec<Option<(usize, Event)>>,
    /// For each initial state, the timeline of no events that begins there.
    openings: Vec<Vec<Event>>,
    layers: Vec<Range<usize>>,
    exhausted: bool,
    /// A shortest timeline that ends in a failed step, among the depths reached so far.
    failure: Option<Vec<Event>>,
}

impl<'a> BruteForce<'a> {
    /// A search with every kind of event.
    pub fn new(model: &'a Model) -> Self {
        Self::with_kinds(model, Kinds::ALL)
    }

    /// A search that leaves some kinds of event out.
    pub fn with_kinds(model: &'a Model, kinds: Kinds) -> Self {
        let mut search = Self {
            model,
            kinds,
            seen: HashSet::default(),
            states: Vec::new(),
            parents: Vec::new(),
            openings: Vec::new(),
            layers: Vec::new(),
            exhausted: false,
            failure: None,
        };
        for (choices, state) in each_start(model).unwrap() {
            match state {
                Some(state) if search.seen.insert(walk::key(model, &state)) => {
                    search.states.push(state);
                    search.parents.push(None);
                    search.openings.push(opening(&choices));
                }
                Some(_) => {}
                None => search.failure = Some(opening(&choices)),
            }
        }
        search.layers.push(0..search.states.len());
        search
    }

    /// The states whose shortest timelines have `depth` events.
    pub fn layer(&mut self, depth: usize) -> &[Cluster] {
        while self.layers.len() <= depth && !self.exhausted {
            self.deepen();
        }
        self.layers.get(depth).map_or(&[], |layer| &self.states[layer.clone()])
    }

    /// The number of states first reached at each depth.
    pub fn states_by_depth(&mut self) -> Vec<usize> {
        (0..).map(|depth| self.layer(depth).len()).take_while(|&count| count > 0).collect()
    }

    /// Every reachable state, nearest first.
    pub fn states(&mut self) -> &[Cluster] {
        self.layer(usize::MAX);
        &self.states
    }

    /// A shortest timeline that fails a step or violates one of the properties.
    pub fn shortest_violation(&mut self, properties: &[usize]) -> Option<Vec<Event>> {
        let model = self.model;
        self.shortest(true, |state| !state.violated(model, properties).unwrap().is_empty())
    }

    /// A shortest timeline to a state in which a `reachable` is true.
    pub fn shortest_witness(&mut self, property: usize) -> Option<Vec<Event>> {
        let model = self.model;
        self.shortest(false, |state| state.holds(model, property).unwrap() == PropertyValue::True)
    }

    /// A shortest timeline to a wanted state or, if `failures` count, to a failed step.
    pub fn shortest(
        &mut self,
        failures: bool,
        wanted: impl Fn(&Cluster) -> bool,
    ) -> Option<Vec<Event>> {
        for depth in 0.. {
            let is_empty: bool = self.layer(depth).is_empty();
            if failures
                && self.failure.as_ref().is_some_and(|failure| length(failure) == depth as u64)
            {
                return self.failure.clone();
            }
            if is_empty {
                break;
            }
            if let Some(found) = self.layers[depth].clone().find(|&at| wanted(&self.states[at])) {
                return Some(self.timeline(found));
            }
        }
        None
    }

    fn timeline(&self, mut state: usize) -> Vec<Event> {
        let mut events: Vec<Event> = Vec::new();
        while let Some((parent, event)) = &self.parents[state] {
            events.push(event.clone());
            state = *parent;
        }
        events.extend(self.openings[state].clone());
        events.reverse();
        events
    }

    fn deepen(&mut self) {
        let (model, last) = (self.model, self.layers[self.layers.len() - 1].clone());
        if last.is_empty()
            || model.bounds.events.is_some_and(|most| self.layers.len() as u64 > most)
        {
            self.exhausted = true;
            return;
        }
        for parent in last.clone() {
            let from: Cluster = self.states[parent].clone();
            let walked = walk::successors(model, &from, self.kinds, &mut |event, next| {
                match next {
                    Ok(next) if self.seen.insert(walk::key(model, next)) => {
                        self.states.push(next.clone());
                        self.parents.push(Some((parent, event)));
                    }
                    Err(_) if self.failure.is_none() => {
                        self.failure = Some([self.timeline(parent), vec![event]].concat());
                    }
                    _ => {}
                }
                Ok(())
            });
            walked.unwrap();
        }
        self.layers.push(last.end..self.states.len());
    }
}
