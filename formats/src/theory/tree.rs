//! A theory as data.

use crate::define_id;

/// A truth value, in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    /// `f`, the only value that is not valid.
    False,
    /// `b`
    Both,
    /// `t`
    True,
}

impl Truth {
    /// The three values, in ascending order.
    pub const ALL: [Self; 3] = [Self::False, Self::Both, Self::True];

    /// How it is written.
    pub fn letter(self) -> &'static str {
        match self {
            Self::False => "f",
            Self::Both => "b",
            Self::True => "t",
        }
    }

    /// The value that is written so.
    pub fn from_letter(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|truth| truth.letter() == text)
    }
}

define_id! {
    /// A predicate, by its place among those that are declared.
    pub struct PredicateId;
}

define_id! {
    /// A value of a frame. The declared values are the first.
    pub struct ValueId;
}

define_id! {
    /// A variable, by the number of binders around its own.
    pub struct BinderLevel;
}

/// A theory. What it does not declare is empty, or 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Theory {
    /// The declared name.
    pub name: Option<String>,
    /// The points.
    pub points: Vec<String>,
    /// The values.
    pub values: Vec<String>,
    /// The number of stages.
    pub stages: usize,
    /// Whether the last stage is its own successor.
    pub stutter: bool,
    /// The sets that generate the quorums, each as ascending indices of points.
    pub quorums: Vec<Vec<usize>>,
    /// The predicates.
    pub predicates: Vec<Predicate>,
    /// The axioms.
    pub axioms: Vec<LabelledFormula>,
    /// The properties.
    pub properties: Vec<LabelledFormula>,
}

impl Theory {
    /// What a theory is called if it declares no name.
    pub const UNTITLED: &str = "Untitled theory";

    /// The property with this label.
    pub fn property(&self, label: &str) -> Option<&Formula> {
        let found = self.properties.iter().find(|property| property.label == label);
        found.map(|property| &property.formula)
    }

    /// The word that declares its kind of time.
    pub fn time(&self) -> &'static str {
        if self.stutter { "stutter" } else { "finite" }
    }
}

/// A declared predicate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predicate {
    /// Its name.
    pub name: String,
    /// How many values it takes.
    pub arity: usize,
}

/// An axiom or a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelledFormula {
    /// Its label, which no other axiom or property has.
    pub label: String,
    /// What it says. Every variable in it is bound.
    pub formula: Formula,
}

/// A formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `t`, `b` or `f`.
    Constant(Truth),
    /// `P(v, …)`
    Atom {
        /// The predicate.
        predicate: PredicateId,
        /// As many terms as its arity.
        arguments: Vec<Term>,
    },
    /// The variable of a fixed point.
    Variable(BinderLevel),
    /// `twined(k)`
    Twined(usize),
    /// `v = w`
    Equal {
        /// `v`
        left: Term,
        /// `w`
        right: Term,
    },
    /// An operator with one operand.
    Unary {
        /// The operator.
        operator: Unary,
        /// Its operand.
        operand: Box<Formula>,
    },
    /// An operator between operands, which are combined from the left.
    Chain {
        /// The operator.
        operator: Binary,
        /// At least one operand. An implication has exactly two.
        operands: Vec<Formula>,
    },
    /// A binder with its body.
    Bind {
        /// The binder.
        binder: Binder,
        /// What the source calls its variable. This is only for display.
        name: String,
        /// The formula in which the variable is bound.
        body: Box<Formula>,
    },
}

/// Something that stands for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// A declared value.
    Value(ValueId),
    /// The variable of a quantifier, or of `latest`.
    Variable(BinderLevel),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `¬`
    Not,
    /// `t` if the operand's value passes the test, and otherwise `f`.
    Is(TruthTest),
    /// The maximum over the contexts that a modality sees.
    Any(Modality),
    /// The minimum over them.
    All(Modality),
}

/// The truth values that an operator such as `TB` accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TruthTest {
    /// `T`
    True,
    /// `F`
    False,
    /// `B`
    Both,
    /// `TB`
    TrueOrBoth,
    /// `TF`
    TrueOrFalse,
    /// `FB`
    FalseOrBoth,
}

/// Which contexts are seen from a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modality {
    /// Each point of the current quorum.
    Member,
    /// Each quorum.
    Quorum,
    /// The stage before.
    Previous,
    /// The stage after.
    Next,
    /// Each earlier stage.
    Earlier,
    /// Each earlier stage and this one.
    SoFar,
    /// Each later stage.
    Later,
}

/// An operator between operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `∧`
    And,
    /// `⊕`
    Xor,
    /// `∨`
    Or,
    /// `→`
    WeakImplies,
    /// `⇀`
    StrongImplies,
    /// `≤`
    Below,
    /// `≡`
    Same,
}

/// What binds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    /// `∀`
    Forall,
    /// `∃`
    Exists,
    /// `∃⁰¹`
    Affine,
    /// `∃¹`
    Unique,
    /// `latest x = term.`
    Latest(Term),
    /// `μ`
    Least,
    /// `ν`
    Greatest,
}
