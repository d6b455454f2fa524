//! Claims about theories.
//!
//! A *model* is a valuation in which no axiom is `f` at any context, and a *countermodel* is one in
//! which the property is `f` somewhere. The checker evaluates the one model that an answer needs.
//! For every frame in which the answer says that there is none, it builds clauses that each model,
//! or each countermodel, would satisfy, and checks their refutation. It lists the frames itself.

mod algebra;
mod class;
mod fixed;
mod frame;
mod meaning;
mod meter;

use murphy_formats::container::{Kind, Section};
use murphy_formats::manifest::Answer;
use murphy_formats::theory::{Class, Formula, Theory, TheoryQuestion, Truth};
use murphy_formats::varint::Reader;

pub use algebra::{Algebra, Circuit};
pub use class::each_frame;
pub use frame::{Context, Frame, contexts};
pub use meaning::{Interpreter, Table};
pub use meter::Meter;

use crate::verdict::Scope;
use crate::{Error, Limits, lrat};
use murphy_formats::{reject, require};

/// Clauses that every model in `frame` satisfies: each axiom is valid at each context.
pub fn encode_axioms(theory: &Theory, frame: &Frame, meter: &Meter) -> Result<Circuit, Error> {
    let mut encoder = Interpreter::new(theory, frame, meter, |cells| Ok(Circuit::new(cells)))?;
    for (_, axiom) in &theory.axioms {
        let table = encoder.table(axiom)?;
        encoder.algebra.clauses.extend(table.values.iter().flat_map(|&[valid, _]| [valid, 0]));
        encoder.algebra.fits(meter)?;
    }
    Ok(encoder.algebra)
}

/// The clauses of `axioms`, with more that every countermodel satisfies: `property` is `f` somewhere.
pub fn encode_failure(
    theory: &Theory,
    frame: &Frame,
    meter: &Meter,
    axioms: Circuit,
    property: &Formula,
) -> Result<Circuit, Error> {
    let mut encoder = Interpreter::new(theory, frame, meter, |_| Ok(axioms))?;
    let mut failures: Vec<i32> =
        encoder.table(property)?.values.iter().map(|&[valid, _]| -valid).collect();
    failures.sort_unstable();
    failures.dedup();
    encoder.algebra.clauses.extend(failures.into_iter().chain([0]));
    Ok(encoder.algebra)
}

/// An evaluator for `valuation`, which must be a model.
pub fn model<'a>(
    theory: &Theory,
    frame: &'a Frame,
    meter: &'a Meter<'a>,
    valuation: &'a [Truth],
) -> Result<Interpreter<'a, &'a [Truth]>, Error> {
    let mut evaluator = Interpreter::new(theory, frame, meter, |cells| {
        require!(valuation.len() == cells, "the valuation must have {cells} cells");
        Ok(valuation)
    })?;
    for (label, axiom) in &theory.axioms {
        let valid: bool = !evaluator.table(axiom)?.values.contains(&Truth::False);
        require!(valid, "the axiom {label} is not valid in the valuation");
    }
    Ok(evaluator)
}

/// A `Valuation` section: the position of its frame, and a truth value for each cell.
pub fn read_valuation(section: &[u8]) -> Result<(u64, Vec<Truth>), Error> {
    let mut reader = Reader(section);
    let position: u64 = reader.u64()?;
    require!(reader.0.iter().all(|&byte| byte < 3), "a cell of the valuation is no truth value");
    let truth = |&byte: &u8| [Truth::False, Truth::Both, Truth::True][usize::from(byte)];
    Ok((position, reader.0.iter().map(truth).collect()))
}

pub(crate) fn verify(
    question: &TheoryQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Scope, Error> {
    // The refutations share one limit, in proportion to their bytes.
    let bytes: usize = sections.iter().map(|(_, section)| section.len()).sum();
    let work_per_byte: u64 = limits.work / bytes.max(1) as u64;
    verify_with(question, answer, sections, limits, |clauses, proof| {
        let work: u64 = work_per_byte * proof.len() as u64;
        lrat::refute(clauses, proof, &Limits { work, ..limits.clone() })
    })
}

/// Verifies a claim, but leaves it to `refute` to check each refutation against its clauses.
pub fn verify_with(
    question: &TheoryQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
    mut refute: impl FnMut(&[i32], &[u8]) -> Result<(), Error>,
) -> Result<Scope, Error> {
    let (theory, meter) = (question.theory("source")?, Meter::new(limits));
    let asked = theory.properties.iter().find(|each| Some(&each.0) == question.property.as_ref());
    let property: Option<&Formula> = asked.map(|(_, formula)| formula);
    require!(property.is_some() == question.property.is_some(), "the theory has no such property");
    let [(Kind::Frames, frames), rest @ ..] = sections else { reject!("frames must come first") };
    let (witness, mut proofs) = match rest {
        [(Kind::Valuation, valuation), proofs @ ..] => (Some(read_valuation(valuation)?), proofs),
        proofs => (None, proofs),
    };
    // The number of frames that the answer speaks of, unless it is all, and whether each is refuted.
    let (count, refuted): (Option<u64>, bool) = match (answer, property, &witness) {
        (Answer::Holds, Some(_), Some(_)) | (Answer::Inconsistent, None, None) => (None, true),
        (Answer::NoEarlierFrame(at @ 1..), Some(_), None) if question.class.is_some() => {
            (Some(at), true)
        }
        (Answer::Consistent, None, Some((at, _))) => (Some(at.saturating_add(1)), false),
        (Answer::Countermodel(claimed), Some(_), Some((at, _))) if claimed == *at => {
            (Some(at.saturating_add(1)), false)
        }
        _ => reject!("the answer does not fit the question or the valuation"),
    };
    let mut scope: Scope = scope(question, &theory);
    let (mut frames, mut position): (Reader, u64) = (Reader(frames), 0);
    each_frame(&theory, question.class, &meter, |frame| {
        let listed: bool = frames.block().is_ok_and(|listed| listed == frame.to_bytes());
        require!(listed, "frame {position} is missing or out of place: {}", describe(&frame));
        let witnessed = witness.as_ref().filter(|(at, _)| *at == position);
        if let Some((_, valuation)) = witnessed {
            let mut evaluator = model(&theory, &frame, &meter, valuation)?;
            if let Some(property) = property.filter(|_| !refuted) {
                let fails: bool = evaluator.table(property)?.values.contains(&Truth::False);
                require!(fails, "the property is valid in the valuation, which is no countermodel");
            }
        }
        if question.class.is_none() || (witnessed.is_some() && !refuted) {
            scope.facts.push((question.class.map_or("scope", |_| "frame"), vec![describe(&frame)]));
        }
        if refuted {
            let axioms: Circuit = encode_axioms(&theory, &frame, &meter)?;
            let circuit: Circuit = match (frames.u64()?, property) {
                (0, _) => axioms,
                (1, Some(property)) => encode_failure(&theory, &frame, &meter, axioms, property)?,
                _ => reject!("frame {position} does not say which clauses are refuted"),
            };
            let Some((Kind::Lrat, proof)) = proofs.split_off_first() else {
                reject!("frame {position} has no refutation");
            };
            refute(&circuit.clauses, proof).map_err(|error| match error {
                Error::Rejected(reason) => Error::Rejected(format!("frame {position}: {reason}")),
                limit => limit,
            })?;
        }
        position += 1;
        Ok(count != Some(position))
    })?;
    let reached: bool =
        count.is_none_or(|count| count == position) && witness.is_none_or(|(at, _)| at < position);
    require!(reached, "the position is beyond the {position} frames asked about");
    require!(frames.0.is_empty() && proofs.is_empty(), "there are unused frames or sections");
    scope.facts.push(("frames", vec![position.to_string()]));
    Ok(scope)
}

fn scope(question: &TheoryQuestion, theory: &Theory) -> Scope {
    let labels = theory.properties.iter().map(|(label, _)| label.clone());
    let others = labels.filter(|label| Some(label) != question.property.as_ref());
    let replaced = question.replaced.iter().map(|(label, formula)| format!("{label} = {formula}"));
    let mut facts: Vec<(&str, Vec<String>)> = vec![
        ("theory", vec![theory.name.clone().unwrap_or_else(|| "Untitled theory".into())]),
        ("property", question.property.iter().cloned().collect()),
        ("other_properties", others.collect()),
        ("dropped", question.dropped.clone()),
        ("replaced", replaced.collect()),
        ("time", vec![if theory.stutter { "stutter" } else { "finite" }.into()]),
    ];
    if let Some(Class { points, values, stages, quorums }) = question.class {
        let class = format!(
            "points <= {points}, values <= {values}, stages <= {stages}, quorums <= {quorums}"
        );
        facts.push(("class", vec![class]));
    }
    Scope { altered: !question.dropped.is_empty() || !question.replaced.is_empty(), facts }
}

fn describe(Frame { points, values, stages, quorums, .. }: &Frame) -> String {
    format!("points = {points}, values = {values}, stages = {stages}, quorums = {quorums:?}")
}
