//! A plain search of a small circuit's states, which shares no evaluator with the checker.

use std::collections::BTreeSet;

use murphy_formats::aiger::{Aig, Signal};
use murphy_formats::manifest::{Answer, CircuitQuestion};

/// The value of each variable of a circuit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Values(Vec<bool>);

impl Values {
    /// The state whose inputs and then latches have these values.
    pub fn new(aig: &Aig, given: impl IntoIterator<Item = bool>) -> Self {
        let mut values = Self([false].into_iter().chain(given).collect());
        assert_eq!(values.0.len(), aig.first_gate());
        for &[left, right] in &aig.gates {
            values.0.push(values.of(left) && values.of(right));
        }
        values
    }

    /// Every state.
    pub fn all(aig: &Aig) -> Vec<Self> {
        let width: usize = aig.first_gate() - 1;
        let state = |bits: u32| Self::new(aig, (0..width).map(|place| bits >> place & 1 == 1));
        (0..1 << width).map(state).collect()
    }

    pub fn of(&self, signal: Signal) -> bool {
        self.0[signal.0 as usize / 2] != (signal.0 % 2 == 1)
    }

    pub fn is_allowed(&self, aig: &Aig) -> bool {
        aig.constraints.iter().all(|&constraint| self.of(constraint))
    }

    pub fn is_good(&self, aig: &Aig) -> bool {
        !aig.properties().iter().any(|&bad| self.of(bad))
    }

    /// Whether the latches whose variables are `chosen` are reset.
    pub fn is_reset(&self, aig: &Aig, chosen: impl Fn(usize) -> bool) -> bool {
        let mut latches = aig.numbered_latches().filter(|&(own, _)| chosen(own));
        latches.all(|(own, latch)| latch.reset.is_none_or(|reset| self.0[own] == self.of(reset)))
    }

    /// Whether they step to their values in `next`.
    pub fn leads_to(&self, next: &Self, aig: &Aig, chosen: impl Fn(usize) -> bool) -> bool {
        let mut latches = aig.numbered_latches().filter(|&(own, _)| chosen(own));
        latches.all(|(own, latch)| next.0[own] == self.of(latch.next))
    }
}

/// The states in which runs end, grouped by the least length of such a run.
pub fn layers(aig: &Aig) -> Vec<Vec<Values>> {
    let mut unseen: BTreeSet<Values> = Values::all(aig).into_iter().collect();
    unseen.retain(|state| state.is_allowed(aig));
    let mut layers: Vec<Vec<Values>> = Vec::new();
    loop {
        let is_next = |state: &Values| match layers.last() {
            None => state.is_reset(aig, |_| true),
            Some(last) => last.iter().any(|before| before.leads_to(state, aig, |_| true)),
        };
        let layer: Vec<Values> = unseen.extract_if(.., is_next).collect();
        if layer.is_empty() {
            return layers;
        }
        layers.push(layer);
    }
}

/// The least length of a run that violates a property which is not left out.
pub fn shortest_violation(aig: &Aig, left_out: &[u32]) -> Option<u64> {
    let is_bad = |state: &Values| {
        (0..).zip(aig.properties()).any(|(at, &bad)| state.of(bad) && !left_out.contains(&at))
    };
    layers(aig).iter().position(|layer| layer.iter().any(is_bad)).map(|length| length as u64)
}

/// Whether the search shows that an answer is false.
pub fn refutes(aig: &Aig, question: &CircuitQuestion, answer: Answer) -> bool {
    let is_within = |length: &u64| question.events.is_none_or(|most| *length <= most);
    let shortest: Option<u64> = shortest_violation(aig, &question.left_out).filter(is_within);
    match answer {
        Answer::Safe => shortest.is_some(),
        Answer::NoneShorter(length) => shortest.is_some_and(|least| least < length),
        Answer::Counterexample(length) => {
            !is_within(&length) || shortest.is_none_or(|least| least > length)
        }
        _ => true,
    }
}
