//! The target for AIGER.

#[path = "../../../src/circuit_search.rs"]
#[allow(dead_code, reason = "the seeded tests use more of it")]
mod search;

use murphy_checker::Error;
use murphy_checker::base::meter::Meter;
use murphy_checker::rules::aig::bounded::Unrolling;
use murphy_checker::rules::aig::witness::Induction;
use murphy_formats::aiger::{Aig, File, Pair, Signal};
use murphy_formats::manifest::{Answer, CircuitQuestion};

use super::Dice;

/// The states of the unrolling.
const STATES: u64 = 2;

fn is_small(aig: &Aig) -> bool {
    aig.first_gate() <= 8 && aig.gates.len() <= 500
}

/// A circuit that is read is the same once it is encoded and decoded. Its unrolling has a model just
/// if a short run is bad. It is also taken for its own witness, under a random mapping.
pub fn run(input: &[u8]) -> Result<(), Error> {
    let aig: Aig = File::read(input)?.aig;
    assert_eq!(Aig::decode(&aig.encode(), "circuit").as_ref(), Ok(&aig));

    let meter = Meter::new(&super::limits());
    let asked: Vec<usize> = (0..aig.properties().len()).collect();
    let Unrolling { graph, implication, .. } = Unrolling::new(&aig, &asked, STATES, &meter)?;
    let clauses: Vec<i32> = implication.clauses(&graph, &meter)?.literals;
    if is_small(&aig)
        && let Some(has_model) = super::formula::is_satisfiable(&clauses)
    {
        let is_bad = search::shortest_violation(&aig, &[]).is_some_and(|length| length < STATES);
        assert_eq!(has_model, is_bad, "the unrolling differs from the search");
    }

    let mut dice = Dice(input.len() as u64);
    let mut signal = || Signal(dice.below(2 * aig.variables()) as u32);
    let mapping = [(); 4].map(|()| Pair { witness: signal(), model: signal() });
    let Induction { graph, implications, .. } = Induction::new(&aig, &aig, &mapping, &meter)?;
    implications.iter().try_for_each(|implication| implication.clauses(&graph, &meter).map(drop))
}

/// An answer that was accepted about a small circuit must agree with a search.
pub fn challenge(question: &CircuitQuestion, answer: Answer, model: &[u8]) {
    let aig = Aig::decode(model, "model").expect("the checker accepted it");
    assert!(!(is_small(&aig) && search::refutes(&aig, question, answer)), "{answer} was accepted");
}
