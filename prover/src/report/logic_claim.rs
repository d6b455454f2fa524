//! One claim about a theory, a formula or a circuit, in the words that every report uses.

use murphy_checker::Limits;
use murphy_checker::claims::scope::Topic;
use murphy_formats::manifest::{Answer, Question};
use murphy_formats::text::escape;

use super::outcome::Outcome;
use crate::Error;
use crate::certify::{Accepted, Draft};
use crate::theory::{self, Countermodel};

/// A claim about a theory, a formula or a circuit, which the checker has accepted.
pub struct LogicClaim {
    /// What the checker said.
    pub accepted: Accepted,
    /// The countermodel, if that is the answer.
    pub countermodel: Option<Countermodel>,
}

impl LogicClaim {
    pub fn new(draft: &Draft, accepted: Accepted, limits: &Limits) -> Result<Self, Error> {
        let countermodel = match (&draft.question, draft.answer) {
            (Question::Theory(question), answer @ Answer::Countermodel(_)) => {
                Some(theory::countermodel(question, answer, &draft.evidence(), limits)?)
            }
            _ => None,
        };
        Ok(Self { accepted, countermodel })
    }

    /// One of the checker's lists, on one line.
    pub fn fact(&self, topic: Topic) -> String {
        escape(&self.accepted.facts.on(topic).join(", "))
    }

    /// The theory's name, or else the start of the claim id.
    pub fn title(&self) -> String {
        match self.fact(Topic::Theory) {
            name if name.is_empty() => format!("Claim {:.16}", self.accepted.claim),
            name => name,
        }
    }

    /// The claim and its scope, as labelled lines.
    pub fn heading(&self) -> Vec<(String, String)> {
        let mut lines = vec![("Claim".into(), self.accepted.claim.clone())];
        for (label, items) in self.accepted.facts.iter().filter(|(_, items)| !items.is_empty()) {
            lines.push((capitalised(escape(&label.replace('_', " "))), escape(&items.join(", "))));
        }
        lines
    }

    /// The result, as a headline.
    pub fn headline(&self) -> String {
        let word: String = self.word().to_uppercase();
        match self.accepted.answer {
            _ if self.outcome() == Outcome::Inconclusive => word,
            Answer::Holds => "VERIFIED: HOLDS IN SCOPE".into(),
            _ if self.accepted.minimal => format!("VERIFIED MINIMAL {word}"),
            _ => format!("VERIFIED {word}"),
        }
    }

    /// What the result means, in a sentence.
    pub fn meaning(&self) -> String {
        capitalised(format!("{}.", self.accepted.answer.meaning()))
    }

    /// The result, as one word for programs.
    pub fn word(&self) -> &'static str {
        let is_partial: bool = self.outcome() == Outcome::Inconclusive;
        if is_partial { "inconclusive" } else { self.accepted.answer.word() }
    }

    pub fn outcome(&self) -> Outcome {
        self.accepted.answer.into()
    }
}

fn capitalised(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
