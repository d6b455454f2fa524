//! The witness rule: a model is safe if a second circuit, the *witness*, follows each of its runs,
//! is safe by induction, and is bad whenever the model is. The five implications are those of
//! Certifaiger, by Froleyks, Yu, Biere and Heljanko.
//!
//! A *mapping* pairs signals of the witness with signals of the model. The first pair on an input
//! or a latch of the witness *defines* it: it has the value of the model's signal. Any other pair
//! is an *equation*, which has to be proved. So the model is never restricted. To substitute the
//! other way round would be unsound: a latch of the model that was mapped to a constant gate, or
//! to the same latch as another, would lose some of its states.
//!
//! Below, R says that latches are reset, F that they step from state s to state t, C that the
//! constraints hold, P that no property is true, and E that the equations hold. A prime marks the
//! witness. K is the model's latches that the mapping names, D the witness's latches that it
//! defines, and U its other latches. The parts in brackets are there only if there is an equation,
//! and K is then every latch of the model.
//!
//! | Name | Assumes | Concludes |
//! |---|---|---|
//! | reset | R(K), C, \[R′(U)\] | R′(D), C′, \[E\] |
//! | transition | F(K), C at s and t, C′ at s, \[F′(U), E and P′ at s\] | F′(D), C′ at t, \[E at t\] |
//! | safety | C, C′, P′, \[E\] | P |
//! | base | R′, C′ | P′ |
//! | inductive | F′, C′ at s and t, P′ at s | P′ at t |
//!
//! # Why it is sound
//!
//! Take any run of the model. Beside each of its states we build a state of the witness in which
//! the definitions, C′, E and P′ hold. Then *safety* gives P in every state, the last included.
//! Throughout, a defined input or latch has the value of its definition, and any other input is 0.
//!
//! - **The first state.** Give each latch in U the value of its reset, or 0 if it has none. A reset
//!   may read other latches, but the witness is *stratified*: no reset depends on itself through
//!   gates and other resets. So there is an order in which this can be done, and R′(U) holds. The
//!   run gives R and C, so *reset* gives the rest of R′, and C′ and E. Then *base* gives P′.
//! - **A later state.** Give each latch in U the value of its next-state signal, so that F′(U)
//!   holds. The run gives F and C, and the state before has C′, E and P′. So *transition* gives the
//!   rest of F′, and C′ and E. Then *inductive* gives P′.
//!
//! Without stratification, a latch that is reset to its own negation would make R′ false, and
//! *base* true of any witness. The model needs no such condition, since its run is given.
//!
//! # Example
//!
//! A model's latches a and b are reset to 0 and swap their values, and a is bad. That is not
//! inductive, since b may be 1. The same circuit with a and b both bad is a witness.

use murphy_formats::aiger::{Aig, Pair, Signal, sorted};
use murphy_formats::{Error, Result};

use super::Implication;
use crate::base::meter::{Meter, total};
use crate::semantics::aig::{GATES_IN_A_COMPARISON, Graph, Snapshot};

/// The variables of `aig`, each after those that give it its value in a first state.
///
/// # Errors
///
/// The circuit is not stratified.
pub fn reset_order(aig: &Aig) -> Result<Vec<usize>> {
    let needs = |variable: usize| match aig.gate(variable) {
        Some(operands) => operands.map(|operand| Some(operand.variable())),
        None => [aig.latch(variable).and_then(|latch| latch.reset).map(Signal::variable), None],
    };
    // Gates alone form no cycle, and come after the latches. So the least on a cycle is a latch.
    sorted(aig.variables(), needs).map_err(|variable| {
        let latch = variable.strict_sub(aig.first_latch());
        Error::Rejected(format!(
            "the witness is not stratified: the reset of its latch {latch} depends on itself"
        ))
    })
}

/// A mapping, sorted into definitions and equations.
pub struct Links {
    /// For each variable of the witness before its gates, the model's signal that defines it.
    pub definitions: Vec<Option<Signal>>,
    /// The other pairs.
    pub equations: Vec<Pair>,
}

impl Links {
    /// Those of a mapping, whose signals must exist.
    pub fn new(witness: &Aig, mapping: &[Pair]) -> Self {
        let mut definitions: Vec<Option<Signal>> = vec![None; witness.first_gate()];
        let mut equations: Vec<Pair> = Vec::new();
        for &pair in mapping {
            match definitions.get_mut(pair.witness.variable()) {
                Some(definition @ None) if pair.witness.variable() > 0 => {
                    *definition = Some(pair.model.signed_by(pair.witness));
                }
                _ => equations.push(pair),
            }
        }
        Self { definitions, equations }
    }

    /// Whether the mapping defines this input or latch of the witness.
    pub fn defines(&self, variable: usize) -> bool {
        self.definitions[variable].is_some()
    }

    /// Its value, if it is defined, where the model is in this state.
    fn defined(&self, variable: usize, model: &Snapshot) -> Option<Signal> {
        self.definitions[variable].map(|signal| model.value(signal))
    }

    /// For each equation, whether it holds.
    fn hold(&self, graph: &mut Graph, Both { model, witness }: &Both) -> Vec<Signal> {
        let holds = |pair: &Pair| graph.same(witness.value(pair.witness), model.value(pair.model));
        self.equations.iter().map(holds).collect()
    }
}

/// A state of the model, and one of the witness in which the definitions hold.
pub struct Both<'a> {
    /// The model's.
    pub model: Snapshot<'a>,
    /// The witness's.
    pub witness: Snapshot<'a>,
}

/// The states that the implications speak of. Each F that is assumed is built into them.
pub struct States<'a> {
    /// Any state s.
    pub now: Both<'a>,
    /// The state t of *transition*.
    pub then: Both<'a>,
    /// The state t of *inductive*.
    pub stepped: Snapshot<'a>,
}

/// All that there is to prove of a witness.
pub struct Induction<'a> {
    /// The functions that the other fields name.
    pub graph: Graph,
    /// The states.
    pub states: States<'a>,
    /// The implications, in the order of the table.
    pub implications: [Implication; 5],
}

impl<'a> Induction<'a> {
    /// Requires that the witness is stratified, and builds the implications.
    pub fn new(model: &'a Aig, witness: &'a Aig, mapping: &[Pair], meter: &Meter) -> Result<Self> {
        let mut graph = Graph::default();
        graph.allow(total([model.variables(), witness.variables()]), meter)?;
        reset_order(witness)?;
        let links = Links::new(witness, mapping);
        let has_equations: bool = !links.equations.is_empty();
        let mut is_in_k: Vec<bool> = vec![has_equations; model.variables()];
        for pair in mapping {
            is_in_k[pair.model.variable()] = true;
        }

        let states = States::new(&mut graph, (model, witness), &links, &is_in_k, meter)?;
        let States { now, then, stepped } = &states;
        // Each equation is compared in two states, and each latch in D once more than was paid for.
        graph.allow(mapping.len().saturating_mul(2 * GATES_IN_A_COMPARISON), meter)?;
        let r_k = graph.resets(&now.model, |latch| is_in_k[latch]);
        let r_d = graph.resets(&now.witness, |latch| links.defines(latch));
        let r_u = graph.resets(&now.witness, |latch| !links.defines(latch));
        let mut f_d: Vec<Signal> = Vec::new();
        for (variable, latch) in witness.numbered_latches().filter(|it| links.defines(it.0)) {
            let value = then.witness.value(Signal::of(variable));
            f_d.push(graph.same(value, now.witness.value(latch.next)));
        }
        let e_s = links.hold(&mut graph, now);
        let e_t = links.hold(&mut graph, then);

        let (c_s, c_t) = (now.model.constraints(), then.model.constraints());
        let (primed_c, primed_p) = (now.witness.constraints(), now.witness.safety());
        let (bracketed_r, bracketed_p): (&[Signal], &[Signal]) =
            if has_equations { (&r_u, &primed_p) } else { (&[], &[]) };
        let implications = [
            implication("reset", &[&r_k, &c_s, bracketed_r], &[&r_d, &primed_c, &e_s]),
            implication(
                "transition",
                &[&c_s, &c_t, &primed_c, &e_s, bracketed_p],
                &[&f_d, &then.witness.constraints(), &e_t],
            ),
            implication("safety", &[&c_s, &primed_c, &primed_p, &e_s], &[&now.model.safety()]),
            implication("base", &[&r_d, &r_u, &primed_c], &[&primed_p]),
            implication(
                "inductive",
                &[&primed_c, &stepped.constraints(), &primed_p],
                &[&stepped.safety()],
            ),
        ];
        Ok(Self { graph, states, implications })
    }
}

impl<'a> States<'a> {
    fn new(
        graph: &mut Graph,
        (model, witness): (&'a Aig, &'a Aig),
        links: &Links,
        is_in_k: &[bool],
        meter: &Meter,
    ) -> Result<Self> {
        let model_s = graph.snapshot(model, |_| None, meter)?;
        let witness_s = graph.snapshot(witness, |own| links.defined(own, &model_s), meter)?;

        let in_model_t = |own: usize| model_s.next(own).filter(|_| is_in_k[own]);
        let model_t = graph.snapshot(model, in_model_t, meter)?;
        let in_witness_t = |own: usize| {
            let stepped = witness_s.next(own).filter(|_| !links.equations.is_empty());
            links.defined(own, &model_t).or(stepped)
        };
        let witness_t = graph.snapshot(witness, in_witness_t, meter)?;

        let stepped = graph.snapshot(witness, |own| witness_s.next(own), meter)?;
        let now = Both { model: model_s, witness: witness_s };
        Ok(Self { now, then: Both { model: model_t, witness: witness_t }, stepped })
    }
}

fn implication(name: &'static str, assumed: &[&[Signal]], concluded: &[&[Signal]]) -> Implication {
    Implication { name, assumed: assumed.concat(), concluded: concluded.concat() }
}
