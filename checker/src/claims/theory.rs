//! Claims about theories. Each answer is established by the [`frames`] rule.
//!
//! | Answer | Property | Valuation | Refuted frames |
//! |---|---|---|---|
//! | `consistent` | no | a model | none |
//! | `countermodel` n | yes | a countermodel in frame n | none |
//! | `inconsistent` | no | none | all |
//! | `holds` | yes | a model, so that it does not hold for want of one | all |
//! | `no-earlier-frame` n | yes, in a class | none | those before n, which is at least 1 |

use murphy_formats::container::Section;
use murphy_formats::manifest::Answer;
use murphy_formats::theory::{Class, Formula, Theory, TheoryQuestion, doubts};
use murphy_formats::{Result, reject, require};

use crate::base::limits::Limits;
use crate::claims::obligation::Obligation;
use crate::claims::scope::{Scope, Topic};
use crate::rules::frames::{self, FrameEvidence};
use crate::semantics::theory::Allowance;

/// Verifies an answer to a question about a theory.
pub fn verify(
    question: &TheoryQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Scope> {
    let theory = question.theory("source")?;
    let property = asked_property(question, &theory)?;
    let allowance = Allowance::new(limits);
    let (mut evidence, valuation) =
        FrameEvidence::open(&theory, question.class, sections, &allowance)?;
    match (answer, property, &valuation) {
        (Answer::Consistent, None, Some(model)) => {
            frames::require_witness(&mut evidence, model, None)?;
        }
        (Answer::Countermodel(position), Some(_), Some(witness))
            if witness.position == position =>
        {
            frames::require_witness(&mut evidence, witness, property)?;
        }
        (Answer::Inconsistent, None, None) => {
            frames::require_none(&mut evidence, None, None, None, limits)?;
        }
        (Answer::Holds, Some(_), Some(model)) => {
            frames::require_none(&mut evidence, property, None, Some(model), limits)?;
        }
        (Answer::NoEarlierFrame(end @ 1..), Some(_), None) if question.class.is_some() => {
            frames::require_none(&mut evidence, property, Some(end), None, limits)?;
        }
        _ => reject!("the answer does not fit the question or the valuation"),
    }
    require!(evidence.is_used_up(), "there are unused frames or sections");
    Ok(scope(question, answer, &theory, &evidence))
}

/// The property that `question` asks about, if it names one.
pub fn asked_property<'a>(
    question: &TheoryQuestion,
    theory: &'a Theory,
) -> Result<Option<&'a Formula>> {
    let Some(label) = &question.property else { return Ok(None) };
    let Some(property) = theory.property(label) else { reject!("the theory has no such property") };
    Ok(Some(property))
}

fn scope(
    question: &TheoryQuestion,
    answer: Answer,
    theory: &Theory,
    evidence: &FrameEvidence,
) -> Scope {
    let labels = theory.properties.iter().map(|property| &property.label);
    let other_properties = labels.filter(|&label| Some(label) != question.property.as_ref());
    let replaced = question.replaced.iter().map(|(label, formula)| format!("{label} = {formula}"));

    let mut scope = Scope::new(!question.dropped.is_empty() || !question.replaced.is_empty());
    scope.add_one(Topic::Theory, theory.name.as_deref().unwrap_or(Theory::UNTITLED));
    scope.add(Topic::Property, &question.property);
    scope.add(Topic::OtherProperties, other_properties);
    scope.add(Topic::Dropped, &question.dropped);
    scope.add(Topic::Replaced, replaced);
    scope.add_one(Topic::Time, theory.time());
    if let Some(class) = question.class {
        scope.add_one(Topic::Class, describe(class));
        // The listing ends with the frame of the witness.
        if matches!(answer, Answer::Consistent | Answer::Countermodel(_)) {
            scope.add(Topic::Frame, evidence.last_frame());
        }
    } else {
        scope.add(Topic::DeclaredFrame, evidence.last_frame());
    }
    scope.add_one(Topic::Frames, evidence.frames_listed());
    let doubts = doubts(&question.source);
    if !doubts.is_empty() {
        scope.add(Topic::Markdown, doubts);
    }
    scope.stated = stated(theory);
    scope.established = established(question, answer, theory);
    scope
}

/// All that the theory states. Every field is named, so that a new kind of statement does not
/// compile until it is weighed here.
fn stated(theory: &Theory) -> Vec<Obligation> {
    let Theory {
        properties,
        name: _,
        points: _,
        values: _,
        stages: _,
        stutter: _,
        quorums: _,
        predicates: _,
        axioms: _,
    } = theory;
    if properties.is_empty() {
        return vec![Obligation::Consistent];
    }
    properties.iter().map(|property| Obligation::Holds(property.label.clone())).collect()
}

/// What an accepted answer establishes of that.
fn established(question: &TheoryQuestion, answer: Answer, theory: &Theory) -> Option<Obligation> {
    // A search ignores the frame that the source declares, and need not visit it.
    let declares_frame =
        !theory.points.is_empty() || !theory.quorums.is_empty() || theory.stages > 0;
    if question.class.is_some() && declares_frame {
        return None;
    }
    match &question.property {
        Some(label) => (answer == Answer::Holds).then(|| Obligation::Holds(label.clone())),
        None => (answer == Answer::Consistent).then_some(Obligation::Consistent),
    }
}

fn describe(Class { points, values, stages, quorums }: Class) -> String {
    format!("points <= {points}, values <= {values}, stages <= {stages}, quorums <= {quorums}")
}
