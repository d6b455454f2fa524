//! Claims about circuits. The question has the hash of the first section, which is the model.
//!
//! | Answer | Bound | Later sections | Rule |
//! |---|---|---|---|
//! | `counterexample` n | none, or at least n | `Trace` | [`trace`] |
//! | `no-shorter-timeline` n | the same, and n is at least 1 | `Lrat` | [`bounded`](Unrolling), with n states |
//! | `safe` | n | `Lrat` | the same, with n + 1 states |
//! | `safe` | none | `Circuit`, `Mapping`, five of `Lrat` | [`witness`](Induction) |

use murphy_formats::aiger::{Aig, File, Pair};
use murphy_formats::container::{Section, SectionKind};
use murphy_formats::manifest::{Answer, CircuitQuestion, Digest};
use murphy_formats::{Error, Result, reject, require};

use crate::base::limits::Limits;
use crate::base::meter::Meter;
use crate::claims::obligation::Obligation;
use crate::claims::overrides::Overrides;
use crate::claims::scope::{Scope, Topic};
use crate::rules::aig::bounded::Unrolling;
use crate::rules::aig::witness::Induction;
use crate::rules::aig::{Implication, trace};
use crate::rules::lrat;
use crate::semantics::aig::Graph;

/// The name of a circuit's only bound, on the length of a run.
const EVENTS: &str = "events";
const UNLIMITED: &str = "unlimited";

/// Verifies an answer to a question about a circuit.
pub fn verify(
    question: &CircuitQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Scope> {
    let inquiry = Inquiry::open(question, sections)?;
    let is_within_bound = |length: u64| question.events.is_none_or(|most| length <= most);
    require!(answer.length().is_none_or(is_within_bound), "the length is over the `events` bound");

    let meter = Meter::new(limits);
    let mut scope = inquiry.scope();
    if let (Answer::Counterexample(length), &[(SectionKind::Trace, bits)]) =
        (answer, inquiry.evidence)
    {
        let violated = trace::violated(&inquiry.model, &inquiry.asked, length, bits, &meter)?;
        scope.add(Topic::Violated, inquiry.names(violated));
    } else {
        inquiry
            .refutations(answer, &meter, |clauses, proof| lrat::refute(clauses, proof, limits))?;
    }
    scope.established = (answer == Answer::Safe).then_some(Obligation::NoBadState);
    Ok(scope)
}

/// A question, with the model that it is about.
pub struct Inquiry<'a> {
    question: &'a CircuitQuestion,
    /// The model.
    pub model: Aig,
    /// The positions of the properties that are not left out.
    asked: Vec<usize>,
    /// The sections after the model.
    evidence: &'a [Section<'a>],
}

impl<'a> Inquiry<'a> {
    /// Reads the model, which must be the one that is asked about.
    pub fn open(question: &'a CircuitQuestion, sections: &'a [Section<'a>]) -> Result<Self> {
        let [(SectionKind::Circuit, section), evidence @ ..] = sections else {
            reject!("a circuit's certificate begins with the circuit");
        };
        let is_asked_about = Digest::of(section) == question.circuit;
        require!(is_asked_about, "the circuit is not the one that is asked about");
        let model = Aig::decode(section, "model")?;

        let (left_out, count) = (&question.left_out, model.properties().len());
        require!(
            left_out.is_sorted_by(|earlier, later| earlier < later)
                && left_out.last().is_none_or(|&last| (last as usize) < count),
            "the properties that are left out must exist, and ascend strictly"
        );
        let is_asked = |&position: &usize| left_out.binary_search(&(position as u32)).is_err();
        Ok(Self { question, model, asked: (0..count).filter(is_asked).collect(), evidence })
    }

    /// Gives `refute` each formula that `answer` needs to be unsatisfiable, with the proof of that.
    pub fn refutations(
        &self,
        answer: Answer,
        meter: &Meter,
        mut refute: impl FnMut(&[i32], &[u8]) -> Result,
    ) -> Result {
        let mut prove = |graph: &Graph, implications: &[Implication], proofs: &[Section]| {
            require!(
                proofs.len() == implications.len()
                    && proofs.iter().all(|(kind, _)| *kind == SectionKind::Lrat),
                "the evidence must end with one refutation for each obligation"
            );
            for (implication, (_, proof)) in implications.iter().zip(proofs) {
                let literals: Vec<i32> = implication.clauses(graph, meter)?.literals;
                refute(&literals, proof).map_err(|error| locate(error, implication))?;
            }
            Ok(())
        };
        let states: u64 = match (answer, self.question.events, self.evidence) {
            (Answer::NoneShorter(length @ 1..), _, _) => length,
            // The meter ends an unrolling long before the sum could fall short.
            (Answer::Safe, Some(length), _) => length.saturating_add(1),
            (
                Answer::Safe,
                None,
                [(SectionKind::Circuit, witness), (SectionKind::Mapping, mapping), proofs @ ..],
            ) => {
                let witness = Aig::decode(witness, "witness")?;
                let mapping = Pair::decode_all(mapping, &witness, &self.model)?;
                let induction = Induction::new(&self.model, &witness, &mapping, meter)?;
                return prove(&induction.graph, &induction.implications, proofs);
            }
            _ => reject!("the answer does not fit the question or the evidence"),
        };
        let Unrolling { graph, implication, .. } =
            Unrolling::new(&self.model, &self.asked, states, meter)?;
        prove(&graph, &[implication], self.evidence)
    }

    fn names(&self, positions: impl IntoIterator<Item = usize>) -> Vec<String> {
        positions.into_iter().map(|position| self.model.property_name(position)).collect()
    }

    fn scope(&self) -> Scope {
        let CircuitQuestion { circuit: _, events, left_out } = self.question;
        let Aig { inputs, latches, constraints, gates, .. } = &self.model;
        let sizes = [
            format!("inputs={inputs}"),
            format!("latches={}", latches.len()),
            format!("gates={}", gates.len()),
            format!("constraints={}", constraints.len()),
        ];
        let mut scope = Scope::new(!left_out.is_empty());
        // A circuit states no bound, so the gate must see one as an override.
        scope.overrides.bounds.extend(events.map(|most| (EVENTS.into(), most.to_string())));
        scope.add(Topic::Circuit, sizes);
        scope.add_one(Topic::Bounds, describe(*events));
        scope.add(Topic::Properties, self.names(self.asked.iter().copied()));
        scope.add(Topic::LeftOut, self.names(left_out.iter().map(|&position| position as usize)));
        scope.stated = vec![Obligation::NoBadState];
        if self.model.properties().is_empty() {
            scope.stated.push(Obligation::SomeProperty);
        }
        scope
    }
}

fn locate(error: Error, implication: &Implication) -> Error {
    let Error::Rejected(reason) = error else { return error };
    Error::Rejected(format!("the obligation `{}`: {reason}", implication.name))
}

fn describe(events: Option<u64>) -> String {
    format!("{EVENTS}={}", events.map_or(UNLIMITED.into(), |most| most.to_string()))
}

/// The bound on the length of a run that some overrides give, which may give nothing else.
pub fn events(Overrides { constants, bounds, network }: &Overrides) -> Result<Option<u64>> {
    require!(
        constants.is_empty() && network.is_none() && bounds.keys().all(|name| name == EVENTS),
        "a circuit has no constants and no network, and its only bound is `{EVENTS}`"
    );
    let Some(text) = bounds.get(EVENTS).filter(|&text| text != UNLIMITED) else { return Ok(None) };
    let Ok(most) = text.parse() else { reject!("the bound `{EVENTS}` must be a number of steps") };
    Ok(Some(most))
}

/// How the bound that is `found` differs from the one that is `demanded`.
pub(crate) fn differences(found: &Overrides, demanded: &Overrides) -> Result<Vec<String>> {
    let (found, demanded) = (events(found)?, events(demanded)?);
    let difference = format!("bound {} in place of {}", describe(found), describe(demanded));
    Ok(Vec::from_iter((found != demanded).then_some(difference)))
}

/// The hash by which a question names the circuit in an AIGER file.
pub(crate) fn hash(file: &[u8]) -> Result<Digest> {
    Ok(Digest::of(&File::read(file)?.aig.encode()))
}
