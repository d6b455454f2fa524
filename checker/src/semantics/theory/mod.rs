//! Claims about theories.
//!
//! A *model* is a valuation in which no axiom is `f` at any context, and a *countermodel* is one in
//! which the property is `f` somewhere. The checker evaluates the one model that an answer needs.
//! For every frame in which the answer says that there is none, it builds clauses that each model,
//! or each countermodel, would satisfy, and checks their refutation. It lists the frames itself.

mod circuit;
mod class;
mod fixed;
mod frame;
mod meaning;
mod meter;

use std::{cell::Cell, collections::BTreeSet};

use murphy_formats::container::{Kind, Section};
use murphy_formats::theory::{Binary::*, Binder::*, Modality::*, Truth::*, Unary::*, *};
use murphy_formats::{Result, codec, manifest::Answer, reject, require, varint::Reader, within};

pub use {circuit::*, class::*, frame::*, meaning::*, meter::Meter};

use crate::base::intern::Map;
use crate::claims::scope::{Scope, Topic};
use crate::{Error, Limits};

impl<'a> Interpreter<'a> {
    /// An encoder with clauses that every model satisfies: each axiom is valid at each context.
    pub fn encode_axioms(mut self) -> Result<Self> {
        self.circuit = Circuit::new(self.cells[self.theory.predicates.len()]);
        self.circuit.fits(self.meter)?;
        for (_, axiom) in &self.theory.axioms {
            let table: Table = self.table(axiom)?;
            self.circuit.clauses.extend(table.values.iter().flat_map(|&[valid, _]| [valid, 0]));
            self.circuit.fits(self.meter)?;
        }
        Ok(self)
    }

    /// The clauses so far, and more that every countermodel satisfies: `property` is `f` somewhere.
    pub fn encode_failure(mut self, property: &Formula) -> Result<Circuit> {
        let failures = self.table(property)?.values.into_iter().map(|[valid, _]| -valid);
        self.circuit.clauses.extend(BTreeSet::from_iter(failures).into_iter().chain([0]));
        Ok(self.circuit)
    }

    /// An evaluator for `valuation`, which must be a model.
    pub fn model(mut self, valuation: &'a [Truth]) -> Result<Self> {
        let cells: usize = self.cells[self.theory.predicates.len()];
        require!(valuation.len() == cells, "the valuation must have {cells} cells");
        self.valuation = Some(valuation);
        for (label, axiom) in &self.theory.axioms {
            let valid: bool = !self.table(axiom)?.values.contains(&F);
            require!(valid, "the axiom {label} is not valid in the valuation");
        }
        Ok(self)
    }
}

/// A `Valuation` section: the position of its frame, and a truth value for each cell.
pub fn read_valuation(section: &[u8]) -> Result<(u64, Vec<Truth>)> {
    let mut reader = Reader(section);
    let position: u64 = reader.u64()?;
    require!(reader.0.iter().all(|&byte| byte < 3), "a cell of the valuation is no truth value");
    let truth = |&byte: &u8| [False, Both, True][usize::from(byte)];
    Ok((position, reader.0.iter().map(truth).collect()))
}

/// Verifies a claim. `refute` checks each refutation against its clauses.
pub fn verify(
    question: &TheoryQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
    mut refute: impl FnMut(&[i32], &[u8], &Limits) -> Result,
) -> Result<Scope> {
    // The refutations share one limit, in proportion to their bytes.
    let bytes: usize = sections.iter().map(|(_, section)| section.len()).sum();
    let work_per_byte: u64 = limits.work / bytes.max(1) as u64;
    let (theory, meter) = (question.theory("source")?, Meter::new(limits));
    let asked = theory.properties.iter().find(|each| Some(&each.0) == question.property.as_ref());
    let property: Option<&Formula> = asked.map(|(_, formula)| formula);
    require!(property.is_some() == question.property.is_some(), "the theory has no such property");
    let [(Kind::Frames, frames), rest @ ..] = sections else { reject!("frames must come first") };
    let (witness, mut proofs) = match rest {
        [(Kind::Valuation, valuation), proofs @ ..] => (Some(read_valuation(valuation)?), proofs),
        proofs => (None, proofs),
    };
    let (in_class, witness_at) = (question.class.is_some(), witness.as_ref().map(|(at, _)| *at));
    // The last frame that the answer speaks of, unless it speaks of all, and whether each is refuted.
    let (last, refuted): (Option<u64>, bool) = match (answer, property, witness_at) {
        (Answer::Holds, Some(_), Some(_)) | (Answer::Inconsistent, None, None) => (None, true),
        (Answer::NoEarlierFrame(at @ 1..), Some(_), None) if in_class => (Some(at - 1), true),
        (Answer::Consistent, None, Some(at)) => (Some(at), false),
        (Answer::Countermodel(claimed), Some(_), Some(at)) if claimed == at => (Some(at), false),
        _ => reject!("the answer does not fit the question or the valuation"),
    };
    let mut scope: Scope = scope(question, &theory);
    let (mut frames, mut position): (Reader, u64) = (Reader(frames), 0);
    each_frame(&theory, question.class, &meter, &mut |frame| {
        let listed: bool = frames.block().is_ok_and(|listed| listed == frame.to_bytes());
        require!(listed, "frame {position} is missing or out of place: {}", describe(&frame));
        if let Some((_, valuation)) = witness.as_ref().filter(|(at, _)| *at == position) {
            let mut evaluator = Interpreter::new(&theory, &frame, &meter)?.model(valuation)?;
            if let Some(property) = property.filter(|_| !refuted) {
                let fails: bool = evaluator.table(property)?.values.contains(&F);
                require!(fails, "the property is valid in the valuation, which is no countermodel");
            }
        }
        if !in_class || (witness_at == Some(position) && !refuted) {
            scope.add_one(
                if in_class { Topic::Frame } else { Topic::DeclaredFrame },
                describe(&frame),
            );
        }
        if refuted {
            let encoder = Interpreter::new(&theory, &frame, &meter)?.encode_axioms()?;
            let circuit: Circuit = match (frames.u64()?, property) {
                (0, _) => encoder.circuit,
                (1, Some(property)) => encoder.encode_failure(property)?,
                _ => reject!("frame {position} does not say which clauses are refuted"),
            };
            let Some((Kind::Lrat, proof)) = proofs.split_off_first() else {
                reject!("frame {position} has no refutation");
            };
            let share = Limits { work: work_per_byte * proof.len() as u64, ..limits.clone() };
            refute(&circuit.clauses, proof, &share).map_err(|error| match error {
                Error::Rejected(reason) => Error::Rejected(format!("frame {position}: {reason}")),
                limit => limit,
            })?;
        }
        position += 1;
        Ok(last.is_none_or(|last| position <= last))
    })?;
    let reached: bool = last.into_iter().chain(witness_at).all(|at| at < position);
    require!(reached, "the position is beyond the {position} frames asked about");
    require!(frames.0.is_empty() && proofs.is_empty(), "there are unused frames or sections");
    scope.add_one(Topic::Frames, position);
    Ok(scope)
}

fn scope(question: &TheoryQuestion, theory: &Theory) -> Scope {
    let labels = theory.properties.iter().map(|(label, _)| label.clone());
    let others = labels.filter(|label| Some(label) != question.property.as_ref());
    let replaced = question.replaced.iter().map(|(label, formula)| format!("{label} = {formula}"));
    let mut scope = Scope::new(!question.dropped.is_empty() || !question.replaced.is_empty());
    scope.add_one(Topic::Theory, theory.name.as_deref().unwrap_or("Untitled theory"));
    scope.add(Topic::Property, &question.property);
    scope.add(Topic::OtherProperties, others);
    scope.add(Topic::Dropped, &question.dropped);
    scope.add(Topic::Replaced, replaced);
    scope.add_one(Topic::Time, if theory.stutter { "stutter" } else { "finite" });
    if let Some(Class { points, values, stages, quorums }) = question.class {
        let sizes: String = format!("points <= {points}, values <= {values}, stages <= {stages}");
        scope.add_one(Topic::Class, format!("{sizes}, quorums <= {quorums}"));
    }
    scope
}

fn describe(Frame { points, values, stages, quorums, .. }: &Frame) -> String {
    format!("points = {points}, values = {values}, stages = {stages}, quorums = {quorums:?}")
}
