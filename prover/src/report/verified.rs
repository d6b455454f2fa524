//! What a certificate or package establishes, once the checker has verified it. Nothing here searches.

use std::path::Path;

use murphy_checker::semantics::mph::Model;
use murphy_formats::codec;
use murphy_formats::container::{Kind, Section};
use murphy_formats::manifest::{Answer, Question};
use murphy_formats::text::escape;
use murphy_formats::timeline::Event;
use serde_json::{Value, json};

use crate::Error;
use crate::certify::{self, Accepted, Certifier, Draft};
use crate::model::Decided;
use crate::report::Places;
use crate::report::case::Case;
use crate::report::investigation::SCHEMA;
use crate::theory::{self, Countermodel};

/// The claims of a file that the checker has accepted.
#[derive(Default)]
pub struct Verified {
    models: Vec<(Model, Decided)>,
    /// The claims about theories and formulas.
    pub statements: Vec<Statement>,
}

/// A claim about a theory or a formula.
pub struct Statement {
    /// What the checker said.
    pub accepted: Accepted,
    /// The answer.
    pub answer: Answer,
    /// The countermodel, if that is the answer.
    pub countermodel: Option<Countermodel>,
}

impl Verified {
    /// Has the checker verify the file. Keeps the claims whose ids begin with `claim`.
    pub fn open(path: &Path, claim: &str, certifier: &Certifier) -> Result<Self, Error> {
        let drafts: Vec<Draft> = certify::read(path)?;
        let accepted: Vec<Accepted> = certifier.verify(path, &drafts)?;
        let mut certificates: Vec<(Draft, Accepted)> = drafts.into_iter().zip(accepted).collect();
        certificates.retain(|(_, accepted)| accepted.claim.starts_with(claim));
        if certificates.is_empty() {
            return Err(Error::Invalid(escape(&format!(
                "{}: no claim's id begins with {claim}",
                path.display()
            ))));
        }
        certificates.sort_by_key(|(draft, _)| rank(draft.answer));
        let mut verified = Self::default();
        for (draft, accepted) in certificates {
            verified.add(draft, accepted, certifier)?;
        }
        Ok(verified)
    }

    /// The first certificate on a claim gives its result, and the others add to it.
    fn add(
        &mut self,
        draft: Draft,
        accepted: Accepted,
        certifier: &Certifier,
    ) -> Result<(), Error> {
        let Question::Model(question) = &draft.question else {
            let is_partial: bool = matches!(draft.answer, Answer::NoEarlierFrame(_));
            if !is_partial
                || self.statements.iter().all(|known| known.accepted.claim != accepted.claim)
            {
                self.statements.push(Statement::new(&draft, accepted, certifier)?);
            }
            return Ok(());
        };
        let known = self.models.iter().position(|(_, decided)| decided.question == *question);
        if known.is_none() {
            let (question, timeline) = (question.clone(), timeline_of(&draft)?);
            let model = Model::load(&question.subject, &certifier.limits)?;
            self.models.push((
                model,
                Decided {
                    question,
                    timeline,
                    proved_depth: None,
                    stopped: None,
                    accepted: Vec::new(),
                },
            ));
        }
        let position: usize = known.unwrap_or(self.models.len() - 1);
        let decided: &mut Decided = &mut self.models[position].1;
        if let Answer::NoneShorter(length) = draft.answer {
            decided.proved_depth = decided.proved_depth.max(length.checked_sub(1));
        }
        decided.accepted.push(accepted);
        Ok(())
    }

    /// The claims about models, with their timelines replayed.
    pub fn cases(&self) -> Result<Vec<Case<'_>>, Error> {
        self.models.iter().map(|(model, decided)| Case::replayed(model, decided)).collect()
    }
}

/// What went wrong comes first, and a short timeline before a long one.
fn rank(answer: Answer) -> (u8, u64) {
    match answer {
        Answer::Counterexample(length) | Answer::Countermodel(length) => (0, length),
        Answer::Unreachable | Answer::Inconsistent | Answer::Satisfiable => (1, 0),
        Answer::Safe | Answer::Holds | Answer::Unsatisfiable => (2, 0),
        Answer::NoneShorter(length) | Answer::NoEarlierFrame(length) => (3, u64::MAX - length),
        Answer::Reachable(length) => (4, length),
        Answer::Consistent => (4, 0),
    }
}

/// The whole timeline in a certificate about a model, if it holds one.
pub fn timeline_of(draft: &Draft) -> Result<Option<Vec<Event>>, Error> {
    let (Question::Model(question), [(Kind::Timeline, bytes)]) =
        (&draft.question, &draft.sections[..])
    else {
        return Ok(None);
    };
    let events: Vec<Event> = codec::decode(bytes, "timeline")?;
    Ok(Some([&question.after[..], &events].concat()))
}

impl Statement {
    fn new(draft: &Draft, accepted: Accepted, certifier: &Certifier) -> Result<Self, Error> {
        let mut countermodel: Option<Countermodel> = None;
        if let (Question::Theory(question), Answer::Countermodel(_)) =
            (&draft.question, draft.answer)
        {
            let sections: Vec<Section> =
                draft.sections.iter().map(|(kind, bytes)| (*kind, &bytes[..])).collect();
            countermodel =
                Some(theory::countermodel(question, draft.answer, &sections, &certifier.limits)?);
        }
        Ok(Self { accepted, answer: draft.answer, countermodel })
    }

    /// The claim and its scope, as labelled lines.
    pub fn heading(&self) -> Vec<(String, String)> {
        let facts = self.accepted.facts.iter().filter(|(_, items)| !items.is_empty());
        let facts = facts.map(|(label, items)| {
            let mut label: String = escape(&label.replace('_', " "));
            label.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
            (label, escape(&items.join(", ")))
        });
        [("Claim".into(), self.accepted.claim.clone())].into_iter().chain(facts).collect()
    }

    /// The result as a headline, and what it means.
    pub fn result(&self) -> (String, String) {
        let (word, number, meaning) = self.answer.parts();
        let headline: String = match self.answer {
            Answer::NoEarlierFrame(_) => "INCONCLUSIVE".into(),
            Answer::Holds => "VERIFIED: HOLDS IN SCOPE".into(),
            _ if self.accepted.minimal => format!("VERIFIED MINIMAL {}", word.to_uppercase()),
            _ => format!("VERIFIED {}", word.to_uppercase()),
        };
        let mut meaning: String = meaning + ".";
        meaning[..1].make_ascii_uppercase();
        (headline, meaning)
    }

    /// The result, as one word for programs.
    pub fn verdict(&self) -> &'static str {
        if let Answer::NoEarlierFrame(_) = self.answer {
            "inconclusive"
        } else {
            self.answer.parts().0
        }
    }

    fn text(&self) -> String {
        let heading =
            self.heading().into_iter().map(|(label, text)| format!("{:11} {text}\n", label + ":"));
        let (headline, meaning) = self.result();
        let tables = self.countermodel.as_ref().map(|countermodel| format!("\n{countermodel}"));
        format!(
            "{}\nRESULT: {headline}\n  {meaning}\n{}",
            String::from_iter(heading),
            tables.unwrap_or_default()
        )
    }

    fn json(&self) -> Value {
        json!({
            "verdict": self.verdict(),
            "claim": self.accepted.claim,
            "minimal": self.accepted.minimal,
            "facts": self.accepted.facts.iter().cloned().collect::<Value>(),
            "countermodel": self.countermodel.as_ref().map(Countermodel::json),
        })
    }
}

/// The exit code that goes with a verdict.
pub fn exit_code(verdict: &str) -> u8 {
    match verdict {
        "counterexample" | "unreachable" | "countermodel" | "satisfiable" => 1,
        "inconsistent" => 2,
        "inconclusive" => 3,
        _ => 0,
    }
}

/// Claims to be shown together.
#[derive(Clone, Copy)]
pub struct ReportInput<'a> {
    /// Those about models.
    pub cases: &'a [Case<'a>],
    /// The others.
    pub statements: &'a [Statement],
    /// The model's file, unless the source came from a certificate.
    pub file: Option<&'a str>,
}

impl<'a> ReportInput<'a> {
    /// Names places in the source of a case's model.
    pub fn places(&self, case: &'a Case) -> Places<'a> {
        Places { source: &case.model.subject.source, file: self.file }
    }

    /// The position and the exit code of the gravest claim.
    fn gravest(&self) -> (usize, u8) {
        let verdicts = self
            .cases
            .iter()
            .map(|case| case.verdict)
            .chain(self.statements.iter().map(Statement::verdict));
        let gravity = |(_, code): &(usize, u8)| [2, 1, 3, 0].iter().position(|grave| grave == code);
        verdicts.map(exit_code).enumerate().min_by_key(gravity).unwrap_or_default()
    }

    /// The exit code of the gravest claim.
    pub fn exit_code(&self) -> u8 {
        self.gravest().1
    }

    /// One claim after another.
    pub fn text(&self) -> String {
        let cases = self.cases.iter().map(|case| case.text(self.places(case)));
        let texts: Vec<String> = cases.chain(self.statements.iter().map(Statement::text)).collect();
        texts.join(&format!("\n{}\n\n", "-".repeat(76)))
    }

    /// The report of the gravest claim, with every claim's under `claims`.
    pub fn json(&self, certificates: &[String]) -> Value {
        let cases = self.cases.iter().map(|case| case.json(self.places(case)));
        let claims: Vec<Value> = cases.chain(self.statements.iter().map(Statement::json)).collect();
        let mut report: Value = claims.get(self.gravest().0).cloned().unwrap_or_default();
        report["schema"] = SCHEMA.into();
        report["certificates"] = certificates.into();
        report["claims"] = claims.into();
        report
    }
}
