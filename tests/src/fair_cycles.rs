//! A plain search for fair cycles on the cluster semantics: the reference for progress.
//!
//! It shares nothing with the checker's rules or the engine but the meaning of single events. It has
//! every partition and every advance of the clock, names obligations by text, pairs each state with
//! whether the goal is owed, and lets every state stutter. It panics on any error.

use std::collections::{BTreeSet, HashMap, VecDeque};

use murphy::walk::{self, Key, Kinds};
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{
    Compound, Fairness, Model, Progress, ProgressKind, TIMERS, Trigger, Truth, Value,
};
use murphy_checker::semantics::start::Starts;
use murphy_formats::timeline::{Event, split_start};

/// The name of each weak obligation begins with this.
const WEAK: &str = "weak ";

struct Edge {
    to: usize,
    is_fault: bool,
    is_timer: bool,
    is_delivery: bool,
    serves: Option<String>,
    meets: Vec<String>,
}

/// Every state of a model that follows a prefix, with its events.
pub struct FairCycles<'a> {
    model: &'a Model,
    /// For each way to begin, the states that it goes through, and the number of the last.
    beginnings: Vec<(Vec<Cluster>, usize)>,
    states: Vec<Cluster>,
    edges: Vec<Vec<Edge>>,
}

/// A state, and whether the goal is owed there.
type Node = (usize, bool);

impl<'a> FairCycles<'a> {
    /// Lists the states, unless there are more than `most` or a step fails.
    pub fn new(model: &'a Model, prefix: &[Event], most: usize) -> Option<Self> {
        let (mut states, mut beginnings) = (Vec::new(), Vec::new());
        let mut numbers: HashMap<Key, usize> = HashMap::new();
        for passed in ways_to_begin(model, prefix) {
            let last: &Cluster = &passed[passed.len() - 1];
            let number: usize = *numbers.entry(walk::key(model, last)).or_insert_with(|| {
                states.push(last.clone());
                states.len() - 1
            });
            beginnings.push((passed, number));
        }
        let (mut edges, mut fails): (Vec<Vec<Edge>>, bool) = (Vec::new(), false);
        while let Some(from) = states.get(edges.len()).cloned() {
            let mut own: Vec<Edge> = Vec::new();
            let walked = walk::successors(model, &from, Kinds::ALL, &mut |event, next| {
                let Ok(next) = next else {
                    fails = true;
                    return Ok(());
                };
                let to: usize = *numbers.entry(walk::key(model, next)).or_insert_with(|| {
                    states.push(next.clone());
                    states.len() - 1
                });
                own.push(edge(model, &from, &event, next, to));
                Ok(())
            });
            walked.unwrap();
            edges.push(own);
            if fails || states.len() > most {
                return None;
            }
        }
        Some(Self { model, beginnings, states, edges })
    }

    /// How many states there are.
    pub fn count(&self) -> usize {
        self.states.len()
    }

    /// The fewest events after the prefix that lead to a violation of some instance, if any do.
    pub fn nearest_violation(&self, property: &Progress) -> Option<usize> {
        (0..property.instances.len())
            .filter_map(|instance| self.violation(property, instance))
            .min()
    }

    fn violation(&self, property: &Progress, instance: usize) -> Option<usize> {
        let truth = |state: &Cluster| {
            self.model.truth(property, instance, &|read| state.read(read)).unwrap().ok()
        };
        let owes = |truth: Option<Truth>, owed: bool| match (truth, property.kind) {
            (None, _) => false,
            (Some(it), ProgressKind::Eventually) => (owed || it.trigger) && !it.goal,
            (Some(it), ProgressKind::Stabilizes) => !it.goal,
            (Some(it), ProgressKind::Possible) => it.trigger && !it.goal,
        };
        let mut distances: HashMap<Node, usize> = HashMap::new();
        let mut queue: VecDeque<Node> = VecDeque::new();
        for (passed, start) in &self.beginnings {
            if passed.iter().any(|state| truth(state).is_none()) {
                return Some(0);
            }
            let node: Node = (*start, passed.iter().fold(false, |owed, it| owes(truth(it), owed)));
            distances.insert(node, 0);
            queue.push_back(node);
        }
        let truths: Vec<Option<Truth>> = self.states.iter().map(truth).collect();
        while let Some(node) = queue.pop_front() {
            for edge in &self.edges[node.0] {
                let next: Node = (edge.to, owes(truths[edge.to], node.1));
                if !distances.contains_key(&next) {
                    distances.insert(next, distances[&node] + 1);
                    queue.push_back(next);
                }
            }
        }
        let nearest = |is_bad: &dyn Fn(Node) -> bool| {
            distances.iter().filter(|(node, _)| is_bad(**node)).map(|(_, distance)| *distance).min()
        };
        if truths.contains(&None) {
            return nearest(&|(state, _)| truths[state].is_none());
        }
        let all = 0..self.states.len();
        let stuck: BTreeSet<usize> = match property.kind {
            ProgressKind::Eventually => {
                let owed = all.filter(|&state| distances.contains_key(&(state, true)));
                self.on_fair_cycles(owed.collect(), property.timely)
            }
            ProgressKind::Stabilizes => self.on_fair_cycles(all.collect(), property.timely),
            ProgressKind::Possible => {
                self.trapped(all.filter(|&it| !truths[it].unwrap().goal).collect())
            }
        };
        nearest(&|(state, owed)| owed && stuck.contains(&state))
    }

    /// Those of `states` that no events without a fault lead out of.
    fn trapped(&self, mut states: BTreeSet<usize>) -> BTreeSet<usize> {
        loop {
            let stays =
                |&state: &usize| self.lasting(state, false).all(|edge| states.contains(&edge.to));
            let kept: BTreeSet<usize> = states.iter().copied().filter(stays).collect();
            if kept == states {
                return kept;
            }
            states = kept;
        }
    }

    /// The events that may happen for ever.
    fn lasting(&self, state: usize, timely: bool) -> impl Iterator<Item = &Edge> {
        let faultless = self.edges[state].iter().filter(|edge| !edge.is_fault);
        let timers_wait: bool = timely && faultless.clone().any(|edge| edge.is_delivery);
        faultless.filter(move |edge| !(timers_wait && edge.is_timer))
    }

    fn enabled(&self, state: usize, timely: bool) -> BTreeSet<&str> {
        self.lasting(state, timely).filter_map(|edge| edge.serves.as_deref()).collect()
    }

    /// Those of `states` that lie on a fair cycle within them.
    fn on_fair_cycles(&self, states: BTreeSet<usize>, timely: bool) -> BTreeSet<usize> {
        let mut found: BTreeSet<usize> = BTreeSet::new();
        for component in self.components(&states, timely) {
            let inner = component.iter().flat_map(|&state| self.lasting(state, timely));
            let inner = inner.filter(|edge| component.contains(&edge.to));
            let met: BTreeSet<&str> =
                inner.flat_map(|edge| &edge.meets).map(String::as_str).collect();
            let is_everywhere = |name: &str| {
                component.iter().all(|&state| self.enabled(state, timely).contains(name))
            };
            let is_starved = |name: &&str| {
                !met.contains(name) && (!name.starts_with(WEAK) || is_everywhere(name))
            };
            let is_fair = |&state: &usize| !self.enabled(state, timely).iter().any(is_starved);
            let kept: BTreeSet<usize> = component.iter().copied().filter(is_fair).collect();
            found.extend(if kept == component { kept } else { self.on_fair_cycles(kept, timely) });
        }
        found
    }

    /// The strongly connected components, each as what one state both reaches and is reached from.
    fn components(&self, states: &BTreeSet<usize>, timely: bool) -> Vec<BTreeSet<usize>> {
        let (mut forwards, mut backwards) = (HashMap::new(), HashMap::new());
        for &from in states {
            for edge in self.lasting(from, timely) {
                forwards.entry(from).or_insert_with(Vec::new).push(edge.to);
                backwards.entry(edge.to).or_insert_with(Vec::new).push(from);
            }
        }
        let mut left: BTreeSet<usize> = states.clone();
        let mut components: Vec<BTreeSet<usize>> = Vec::new();
        while let Some(&pivot) = left.last() {
            let component = reach(pivot, &backwards, &reach(pivot, &forwards, &left));
            left.retain(|state| !component.contains(state));
            components.push(component);
        }
        components
    }
}

fn reach(
    from: usize,
    next: &HashMap<usize, Vec<usize>>,
    within: &BTreeSet<usize>,
) -> BTreeSet<usize> {
    let (mut reached, mut waiting) = (BTreeSet::from([from]), vec![from]);
    while let Some(state) = waiting.pop() {
        let targets = next.get(&state).into_iter().flatten().copied();
        waiting
            .extend(targets.filter(|&target| within.contains(&target) && reached.insert(target)));
    }
    reached
}

/// The states that the prefix goes through or, without one, each initial state by itself.
fn ways_to_begin(model: &Model, prefix: &[Event]) -> Vec<Vec<Cluster>> {
    if prefix.is_empty() {
        return Starts::of(model).unwrap().states.into_iter().map(|it| vec![it.state]).collect();
    }
    let (choices, events) = split_start(prefix);
    let mut passed: Vec<Cluster> = vec![Cluster::chosen(model, choices).unwrap().unwrap()];
    for event in events {
        let mut next: Cluster = passed[passed.len() - 1].clone();
        next.apply(model, event).unwrap();
        passed.push(next);
    }
    vec![passed]
}

fn edge(model: &Model, from: &Cluster, event: &Event, next: &Cluster, to: usize) -> Edge {
    let mut edge = Edge {
        to,
        is_fault: matches!(
            event,
            Event::Drop { .. } | Event::Duplicate { .. } | Event::Partition { .. }
        ),
        is_timer: matches!(event, Event::FireTimer { .. }),
        is_delivery: matches!(event, Event::Deliver { .. }),
        serves: match event {
            Event::Heal => Some("heal".into()),
            Event::AdvanceTime { .. } => Some("advance".into()),
            _ => None,
        },
        meets: Vec::new(),
    };
    if let Ok((node, trigger)) = from.trigger(model, event).unwrap() {
        let timer = |timer: &Value| format!("timer {node} {timer:?}");
        let armed: &[Value] = from.parts[node][TIMERS].items();
        edge.is_fault = !Model::is_up(&next.parts[node]);
        edge.serves = match &trigger {
            Trigger::Crash => None,
            Trigger::Deliver(message) => Some(format!("{message:?}")),
            Trigger::Restart => Some(format!("restart {node}")),
            Trigger::Timer { position, .. } => Some(timer(&armed[2 * *position as usize])),
            Trigger::Strand(strand) => Some(format!("{WEAK}strand {strand}")),
            Trigger::Act { action, arguments, .. } => {
                let fairness = model.role(model.nodes[node].id).actions[*action as usize].fairness;
                let strength = fairness.map(|it| if it == Fairness::Weak { WEAK } else { "" });
                strength.map(|strength| format!("{strength}action {node} {action} {arguments:?}"))
            }
        };
        // No code can read a deadline, so with one that none sets, the step shows what it arms again.
        let untouched = Value::Int(-99);
        let marked = armed.chunks(2).flat_map(|entry| [entry[0].clone(), untouched.clone()]);
        let mut slots: Vec<Value> = from.parts[node].to_vec();
        slots[TIMERS] = Value::new(Compound::Map, marked.collect());
        let mut probe: Cluster = from.clone();
        probe.parts[node] = slots.clone().into();
        let after: Vec<Value> = walk::step(model, &probe, node, &trigger, event.choices())
            .unwrap()
            .state
            .unwrap_or(slots);
        let after: Vec<&[Value]> = after[TIMERS].items().chunks(2).collect();
        let is_untouched = |name: &Value| after.contains(&&[name.clone(), untouched.clone()][..]);
        let names = armed.chunks(2).chain(after.iter().copied()).map(|entry| &entry[0]);
        edge.meets = names.filter(|name| !is_untouched(name)).map(timer).collect();
    }
    edge.meets.extend(edge.serves.clone());
    edge
}
