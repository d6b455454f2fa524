//! The values that explain a condition, each in the scope that gives its names their meaning.

use super::shown::Shown;

/// The parts of a condition that decide it.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    /// Each with its value, in the order in which they were met.
    pub values: Vec<Observation>,
    /// The scopes inside the condition's own. Each is followed by those inside it.
    pub scopes: Vec<InnerScope>,
}

/// An expression and its value.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The position of its scope, unless that is the condition's own.
    pub scope: Option<usize>,
    /// The expression, as the model writes it.
    pub expression: String,
    /// Its value.
    pub value: Shown,
    /// For a `count`, what it counted.
    pub counted: Option<Counted>,
}

/// The items that a `count` counted.
#[derive(Clone, Debug)]
pub struct Counted {
    /// The first of them.
    pub items: Vec<String>,
    /// The number of them all.
    pub total: usize,
}

/// A call, a case that was counted, or a stretch in which a name has another value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InnerScope {
    /// Such as `in agree(x, y)`.
    pub heading: String,
    /// The position of the scope around it, unless that is the condition's own.
    pub parent: Option<usize>,
}

impl Observations {
    /// The values in one scope, without those in the scopes inside it.
    pub fn within(&self, scope: Option<usize>) -> impl Iterator<Item = &Observation> {
        self.values.iter().filter(move |observed| observed.scope == scope)
    }

    /// The number of scopes around the one at this position, the condition's own included.
    pub fn depth(&self, scope: usize) -> usize {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].parent).count()
    }
}

impl Observations {
    /// Adds a value that lies in no quantifier's scope and counts nothing.
    pub(super) fn note(&mut self, expression: String, value: Shown) {
        self.values.push(Observation { scope: None, expression, value, counted: None });
    }
}
