//! Certifaiger's conditions on a witness circuit, read plainly and tried on every state. They apply
//! to a mapping that is one to one between inputs and latches.

use murphy::circuit::{Failure, State};
use murphy_formats::aiger::{Aig, Signal};
use murphy_tests::circuit_search::Values;

use super::random::Witness;

/// A state of the model and one of the witness.
type Joint = (Values, Values);

pub struct Definition<'a> {
    pub model: &'a Aig,
    pub witness: &'a Witness,
}

impl Definition<'_> {
    /// The first obligation that fails.
    pub fn first_failure(&self) -> Option<&'static str> {
        if !is_stratified(&self.witness.aig) {
            return Some("stratification");
        }
        let own: Vec<Values> = Values::all(&self.witness.aig);
        let mut joint: Vec<Joint> = Vec::new();
        for model in Values::all(self.model) {
            joint.extend(own.iter().map(|witness| (model.clone(), witness.clone())));
        }
        joint.retain(|state| self.agrees(state));
        let fails =
            |name: &&str| joint.iter().any(|s| joint.iter().any(|t| !self.holds(name, s, t)));
        ["reset", "transition", "safety", "base", "inductive"].into_iter().find(fails)
    }

    /// Whether the assignment of a failure makes its obligation false.
    pub fn confirms(&self, failure: &Failure) -> bool {
        let values = |circuit: &str, aig: &Aig, step: u64| {
            let is_it = |state: &&State| state.circuit == circuit && state.step == step;
            match failure.assignment().iter().find(is_it) {
                Some(state) => Values::new(aig, [&state.inputs[..], &state.latches].concat()),
                // The obligation does not read this state.
                None => Values::all(aig).swap_remove(0),
            }
        };
        let [s, t] = [0, 1].map(|step| {
            (values("model", self.model, step), values("witness", &self.witness.aig, step))
        });
        let joint_states: &[&Joint] = match failure.obligation() {
            "stratification" => return true,
            "reset" | "safety" => &[&s],
            "transition" => &[&s, &t],
            _ => &[],
        };
        joint_states.iter().all(|state| self.agrees(state))
            && !self.holds(failure.obligation(), &s, &t)
    }

    fn agrees(&self, (model, witness): &Joint) -> bool {
        self.witness.mapping.iter().all(|pair| model.of(pair.model) == witness.of(pair.witness))
    }

    fn holds(&self, obligation: &str, (ms, ws): &Joint, (mt, wt): &Joint) -> bool {
        let (m, w, pairs) = (self.model, &self.witness.aig, &self.witness.mapping);
        let in_k = |latch: usize| pairs.iter().any(|pair| pair.model.variable() == latch);
        let in_primed_k = |latch: usize| pairs.iter().any(|pair| pair.witness.variable() == latch);
        let (premise, conclusion) = match obligation {
            "reset" => (
                ms.is_reset(m, in_k) && ms.is_allowed(m),
                ws.is_reset(w, in_primed_k) && ws.is_allowed(w),
            ),
            "transition" => (
                ms.leads_to(mt, m, in_k)
                    && ms.is_allowed(m)
                    && mt.is_allowed(m)
                    && ws.is_allowed(w),
                ws.leads_to(wt, w, in_primed_k) && wt.is_allowed(w),
            ),
            "safety" => (ms.is_allowed(m) && ws.is_allowed(w) && ws.is_good(w), ms.is_good(m)),
            "base" => (ws.is_reset(w, |_| true) && ws.is_allowed(w), ws.is_good(w)),
            "inductive" => (
                ws.leads_to(wt, w, |_| true)
                    && ws.is_allowed(w)
                    && wt.is_allowed(w)
                    && ws.is_good(w),
                wt.is_good(w),
            ),
            other => panic!("`{other}` is no obligation of a witness circuit"),
        };
        !premise || conclusion
    }
}

/// Whether every variable gets its first value, if each waits for those that it reads.
fn is_stratified(aig: &Aig) -> bool {
    let mut is_known: Vec<bool> = vec![false; aig.variables()];
    for _ in 0..=aig.latches.len() + 1 {
        for variable in 0..aig.variables() {
            let reset: Option<Signal> = aig.latch(variable).and_then(|latch| latch.reset);
            let mut read = aig.gate(variable).into_iter().flatten().chain(reset);
            is_known[variable] = read.all(|signal| is_known[signal.variable()]);
        }
    }
    !is_known.contains(&false)
}
