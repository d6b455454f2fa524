//! A model of the axioms in which a property is `f`.

use std::collections::BTreeSet;
use std::fmt;

use murphy_checker::semantics::theory::{self as kernel, Context, Frame, Interpreter, Meter};
use murphy_checker::{Error as Rejection, Limits};
use murphy_formats::container::{Kind, Section};
use murphy_formats::manifest::Answer;
use murphy_formats::text::escape;
use murphy_formats::theory::{self as syntax, Theory as Tree, TheoryQuestion};
use serde_json::{Map, Value, json};

use super::Notation;
use super::print::item;
use super::scope::{Scope, Valuation, letter};
use super::source::UNTITLED;
use crate::Error;

pub(super) const SCHEMA: &str = "muql-countermodel-v1";

/// A truth value. `Both` and `True` are valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Truth {
    /// `f`
    False,
    /// `b`
    Both,
    /// `t`
    True,
}

/// A frame and a valuation in which every axiom is valid and a property is `f` at some context. It
/// is displayed as text with tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Countermodel {
    theory: String,
    property: String,
    pub(super) valuation: Valuation,
    failure: Context,
    /// The values that each axiom takes.
    axiom_values: Vec<(String, BTreeSet<syntax::Truth>)>,
}

impl Countermodel {
    /// Evaluates the axioms and the property, which must be `f` at `failure`, or else somewhere.
    pub(super) fn new(
        name: &str,
        tree: &Tree,
        property: &str,
        valuation: Valuation,
        failure: Option<Context>,
        meter: &Meter,
    ) -> Result<Self, Rejection> {
        let refuse =
            |why: &str| Rejection::Rejected(format!("the property `{}` {why}", escape(property)));
        let declared = tree.properties.iter().find(|(label, _)| label == property);
        let (_, formula) = declared.ok_or_else(|| refuse("is unknown"))?;
        let frame: &Frame = &valuation.scope.frame;
        let mut evaluator = Interpreter::new(tree, frame, meter)?.model(&valuation.cells)?;
        let table = evaluator.table(formula)?;
        let mut candidates =
            kernel::contexts(frame.shape()).filter(|&at| failure.is_none_or(|given| given == at));
        let failure = candidates.find(|&context| table.at(context) == kernel::F);
        let failure: Context =
            failure.ok_or_else(|| refuse("is not f at the failure's context"))?;
        let mut axiom_values: Vec<(String, BTreeSet<syntax::Truth>)> = Vec::new();
        for (label, axiom) in &tree.axioms {
            let values: Vec<kernel::Value> = evaluator.table(axiom)?.values;
            let truths =
                [syntax::Truth::False, syntax::Truth::Both, syntax::Truth::True].into_iter();
            let seen = truths.filter(|&truth| values.contains(&kernel::VALUES[truth as usize]));
            axiom_values.push((label.clone(), seen.collect()));
        }
        Ok(Self {
            theory: name.into(),
            property: property.into(),
            valuation,
            failure,
            axiom_values,
        })
    }

    /// The label of the property that fails.
    pub fn property(&self) -> &str {
        &self.property
    }

    /// The points of the frame.
    pub fn points(&self) -> &[String] {
        &self.valuation.scope.points
    }

    /// The values of the frame.
    pub fn values(&self) -> &[String] {
        &self.valuation.scope.values
    }

    /// The number of stages.
    pub fn stages(&self) -> usize {
        self.valuation.scope.frame.stages
    }

    /// Every quorum of the frame, as its points.
    pub fn quorums(&self) -> Vec<Vec<&str>> {
        self.valuation.scope.quorums()
    }

    /// A stage, a point and a quorum at which the property is `f`.
    pub fn failure(&self) -> (usize, &str, Vec<&str>) {
        let [stage, point, quorum] = self.failure;
        (stage, &self.points()[point], self.valuation.scope.quorum(quorum))
    }

    /// The value of `predicate(arguments)` at a stage and a point, if there is such a cell.
    pub fn truth(
        &self,
        predicate: &str,
        stage: usize,
        point: &str,
        arguments: &[&str],
    ) -> Option<Truth> {
        let index: usize = self.valuation.names().position(|cell| {
            (cell.predicate, cell.stage, cell.point) == (predicate, stage, point)
                && cell.arguments == arguments
        })?;
        Some([Truth::False, Truth::Both, Truth::True][self.valuation.cells[index] as usize])
    }

    /// The countermodel as `muql-countermodel-v1`, which [`replay`](super::replay) reads.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.json())
    }

    pub(crate) fn json(&self) -> Value {
        let (stage, point, quorum) = self.failure();
        let values = |(label, seen): &(String, BTreeSet<syntax::Truth>)| {
            (label.clone(), seen.iter().map(|&truth| letter(truth)).collect())
        };
        json!({
            "schema": SCHEMA,
            "theory": self.theory,
            "scope": self.valuation.scope.json(),
            "property": self.property,
            "failure": {"time": stage, "point": point, "quorum": quorum, "value": "f"},
            "valuation": self.valuation.json(),
            "axiom_values": self.axiom_values.iter().map(values).collect::<Map<String, Value>>(),
            "replayed": true,
        })
    }

    /// The failure's context, in words.
    pub(crate) fn place(&self) -> String {
        let [stage, point, quorum] = self.failure;
        let point: String = item(&self.points()[point], Notation::Unicode);
        format!("stage {stage}, point {point}, quorum {}", self.valuation.scope.set(quorum))
    }
}

impl fmt::Display for Countermodel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Countermodel to {} in {}", self.property, escape(&self.theory))?;
        writeln!(f, "{}", self.valuation.scope)?;
        writeln!(f, "{} is f at {}\n\n{}", self.property, self.place(), self.valuation)?;
        for (label, seen) in &self.axiom_values {
            let seen: Vec<&str> = seen.iter().map(|&truth| letter(truth)).collect();
            writeln!(f, "axiom {label}: {}", seen.join(", "))?;
        }
        Ok(())
    }
}

/// The countermodel in a certificate. It is evaluated, but the certificate is not verified.
pub fn countermodel(
    question: &TheoryQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Countermodel, Error> {
    let (Answer::Countermodel(position), Some(property), [_, (Kind::Valuation, valuation)]) =
        (answer, &question.property, sections)
    else {
        return Err(Error::Invalid("the certificate holds no countermodel".into()));
    };
    let (tree, meter) = (question.theory("source")?, Meter::new(limits));
    let (mut found, mut passed): (Option<Frame>, u64) = (None, 0);
    kernel::each_frame(&tree, question.class, &meter, &mut |frame| {
        found = Some(frame).filter(|_| passed == position);
        passed += 1;
        // A true certificate lists every frame up to its own, so its size bounds the work.
        Ok(found.is_none() && passed < sections[0].1.len() as u64)
    })?;
    let frame: Frame =
        found.ok_or_else(|| Error::Invalid(format!("there is no frame {position}")))?;
    let (_, cells) = kernel::read_valuation(valuation)?;
    let valuation =
        Valuation::new(&tree, Scope::new(&tree, &frame, question.class.is_some()), &cells);
    let name: &str = tree.name.as_deref().unwrap_or(UNTITLED);
    Ok(Countermodel::new(name, &tree, property, valuation, None, &meter)?)
}
