//! A theory as data.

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
    /// The predicates with their arities.
    pub predicates: Vec<(String, usize)>,
    /// The axioms with their labels.
    pub axioms: Vec<(String, Formula)>,
    /// The properties with their labels.
    pub properties: Vec<(String, Formula)>,
}

/// A formula. A variable is given by its *level*: the number of binders around its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `t`, `b` or `f`.
    Constant(Truth),
    /// A predicate, by its index, with its arguments.
    Atom(usize, Vec<Term>),
    /// The variable of a fixed point.
    Variable(usize),
    /// `twined(k)`
    Twined(usize),
    /// `v = w`
    Equal(Term, Term),
    /// An operator with its operand.
    Unary(Unary, Box<Formula>),
    /// Operands, combined from the left. An implication has exactly two.
    Chain(Binary, Vec<Formula>),
    /// A binder, the name of its variable, and its body.
    Bind(Binder, String, Box<Formula>),
}

/// Something that stands for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// A declared value, by its index.
    Value(usize),
    /// A quantified variable, by its level.
    Variable(usize),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `¬`
    Not,
    /// `T`, `TB` and the like: whether the operand's value is one of these.
    Is(&'static [Truth]),
    /// The maximum over the contexts that a modality sees.
    Any(Modality),
    /// The minimum over them.
    All(Modality),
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
    Weak,
    /// `⇀`
    Strong,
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
