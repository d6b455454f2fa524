//! What a source states, one thing at a time.

use std::fmt;

/// One thing that a source states, and that one certificate can establish.
///
/// Each logic lists all those of a source, and says which of them an answer establishes. Both are
/// matches without a wildcard, so a new kind of property or of answer does not compile until it has
/// its place here.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obligation {
    /// No step fails, and none of these `invariant` and `settled` properties is violated.
    Safe(Vec<String>),
    /// This `reachable` is true in some state.
    Reached(String),
    /// Some state is settled. Otherwise a `settled` property passes whatever it says.
    Settles,
    /// This progress property holds.
    Progresses(String),
    /// This progress property has an instance. It is stated only if there is none, and no verdict
    /// meets it.
    SomeInstance(String),
    /// This property of a theory holds, and so the axioms have a model.
    Holds(String),
    /// The axioms of a theory without properties have a model.
    Consistent,
    /// A formula has no satisfying assignment.
    Unsatisfiable,
    /// No run of a circuit violates any of its properties.
    NoBadState,
    /// A circuit has a property. One that has none is safe for nothing, and no verdict meets this.
    SomeProperty,
}

/// It completes the words "no certificate shows that".
impl fmt::Display for Obligation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Safe(names) if names.is_empty() => f.write_str("the model is safe"),
            Self::Safe(names) => write!(f, "the model is safe for {}", names.join(", ")),
            Self::Reached(name) => write!(f, "the `reachable` {name} is reached"),
            Self::Settles => {
                f.write_str("some state is settled, without which a `settled` is never tested")
            }
            Self::Progresses(name) => write!(f, "the progress property {name} holds"),
            Self::SomeInstance(name) => write!(f, "the progress property {name} has any instance"),
            Self::Holds(label) => write!(f, "the property {label} holds"),
            Self::Consistent => f.write_str("the axioms have a model"),
            Self::Unsatisfiable => f.write_str("the formula is unsatisfiable"),
            Self::SomeProperty => f.write_str("the circuit has any property to be safe for"),
            Self::NoBadState => f.write_str("the circuit is safe for all its properties"),
        }
    }
}
