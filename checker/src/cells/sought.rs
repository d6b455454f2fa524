//! What a question about a model looks for.

use murphy_formats::manifest::Goal;
use murphy_formats::mph::PropertyKind;
use murphy_formats::{Result, reject};

use crate::semantics::mph::{Model, PropertyValue};

/// The things that a timeline can end in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// A failed step, or a state that violates an `invariant` or a `settled` property.
    Violation,
    /// A state in which a `reachable` is true.
    Witness,
    /// A settled state. No property is sought, so only a timeline may be its evidence.
    Settled,
}

/// A question's [`Goal`], with the names of its properties resolved.
#[derive(Clone, Debug)]
pub struct Sought {
    /// What the timeline ends in.
    pub finding: Finding,
    /// The positions of the properties in the model, ascending. Any one of them will do.
    pub properties: Vec<usize>,
}

impl Sought {
    /// Resolves `goal`, whose properties must exist, be of its kind and stand in declared order.
    pub fn new(model: &Model, goal: &Goal) -> Result<Self> {
        let (finding, names) = match goal {
            Goal::Safety(names) => (Finding::Violation, names.as_slice()),
            Goal::Reach(name) => (Finding::Witness, std::slice::from_ref(name)),
            Goal::Settled => return Ok(Self::settled()),
            Goal::Progress(name) => reject!("no single state decides the property {name}"),
        };
        let mut later = model.properties.iter().enumerate();
        let mut properties = Vec::new();
        for name in names {
            let found = later.find(|(_, property)| {
                property.name == *name && Finding::of(property.kind) == finding
            });
            let Some((position, _)) = found else {
                reject!("the property {name} is unknown, out of order or of the wrong kind");
            };
            properties.push(position);
        }
        Ok(Self { finding, properties })
    }

    /// A failed step, or a violation of one of `properties`.
    pub fn violation(properties: Vec<usize>) -> Self {
        Self { finding: Finding::Violation, properties }
    }

    /// A state in which one of `properties` is true.
    pub fn witness(properties: Vec<usize>) -> Self {
        Self { finding: Finding::Witness, properties }
    }

    /// A settled state.
    pub fn settled() -> Self {
        Self { finding: Finding::Settled, properties: Vec::new() }
    }

    /// Whether a violation is sought, and so a failed step too.
    pub fn is_violation(&self) -> bool {
        self.finding == Finding::Violation
    }

    /// Whether a property that evaluates to `truth` is what is sought. An evaluation that fails is
    /// a violation, and is no witness.
    pub fn is_met_by(&self, truth: &PropertyValue) -> bool {
        let is_true = matches!(truth, PropertyValue::True);
        match self.finding {
            Finding::Violation => !is_true,
            Finding::Witness | Finding::Settled => is_true,
        }
    }
}

impl Finding {
    /// What is looked for in a property of this kind.
    pub fn of(kind: PropertyKind) -> Self {
        match kind {
            PropertyKind::Invariant | PropertyKind::Settled => Self::Violation,
            PropertyKind::Reachable => Self::Witness,
        }
    }
}
