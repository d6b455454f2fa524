//! A model of the axioms in which a property is `f`.

use murphy_checker::rules::frames::require_model;
use murphy_checker::semantics::theory::{
    Allowance, Context, FramedTheory, TheoryInterpreter, TruthBits,
};
use murphy_formats::reject;
use murphy_formats::text::escape;
use murphy_formats::theory::{self as syntax, Theory as Tree};

use super::named::{NamedCell, NamedValuation};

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
    /// The theory's name.
    pub(crate) theory: String,
    property: String,
    pub(crate) valuation: NamedValuation,
    pub(crate) failure: Context,
    pub(crate) axiom_values: Vec<AxiomValues>,
}

/// The values that an axiom takes, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AxiomValues {
    pub label: String,
    values: Vec<syntax::Truth>,
}

impl AxiomValues {
    pub fn letters(&self) -> Vec<&'static str> {
        self.values.iter().map(|truth| truth.letter()).collect()
    }
}

impl Countermodel {
    /// What its JSON calls itself.
    pub(crate) const SCHEMA: &str = "muql-countermodel-v1";

    /// Evaluates the axioms and the property, which must be `f` at `failure`, or else somewhere.
    pub(super) fn new(
        name: &str,
        tree: &Tree,
        property: &str,
        valuation: NamedValuation,
        failure: Option<Context>,
        allowance: &Allowance,
    ) -> Result<Self, murphy_checker::Error> {
        let Some(formula) = tree.property(property) else {
            reject!("the property `{}` is unknown", escape(property));
        };
        let framed = FramedTheory::new(tree, &valuation.frame.frame, allowance)?;
        require_model(&framed, &valuation.cells)?;
        let mut evaluator = TheoryInterpreter::evaluator(&framed, &valuation.cells)?;
        let table = evaluator.table(formula)?;
        let fails_at = |context: &Context| table.at(*context) == TruthBits::F;
        let failure = match failure {
            Some(given) => Some(given).filter(fails_at),
            None => framed.frame.shape().contexts().find(fails_at),
        };
        let Some(failure) = failure else {
            reject!("the property `{}` is not f at the failure's context", escape(property));
        };
        let mut axiom_values = Vec::new();
        for axiom in &tree.axioms {
            let table = evaluator.table(&axiom.formula)?;
            let mut values = syntax::Truth::ALL.to_vec();
            values.retain(|&truth| table.entries().contains(&truth.into()));
            axiom_values.push(AxiomValues { label: axiom.label.clone(), values });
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
        &self.valuation.frame.points
    }

    /// The values of the frame.
    pub fn values(&self) -> &[String] {
        &self.valuation.frame.values
    }

    /// The number of stages.
    pub fn stages(&self) -> usize {
        self.valuation.frame.frame.stages
    }

    /// Every quorum of the frame, as its points.
    pub fn quorums(&self) -> Vec<Vec<&str>> {
        self.valuation.frame.quorums()
    }

    /// A stage, a point and a quorum at which the property is `f`.
    pub fn failure(&self) -> (usize, &str, Vec<&str>) {
        let Context { stage, point, quorum } = self.failure;
        (stage, &self.points()[point], self.valuation.frame.quorum(quorum))
    }

    /// The value of `predicate(arguments)` at a stage and a point, if there is such a cell.
    pub fn truth(
        &self,
        predicate: &str,
        stage: usize,
        point: &str,
        arguments: &[&str],
    ) -> Option<Truth> {
        let wanted = NamedCell { predicate, stage, point, arguments: arguments.to_vec() };
        let (_, truth) = self.valuation.entries().find(|(cell, _)| *cell == wanted)?;
        Some(match truth {
            syntax::Truth::False => Truth::False,
            syntax::Truth::Both => Truth::Both,
            syntax::Truth::True => Truth::True,
        })
    }
}
