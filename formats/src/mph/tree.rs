//! The syntax tree of a `.mph` file. Every `at` is a byte offset in the source.
//!
//! The parser knows no names: whether `f(x)` is a built-in or `T` a role is decided later.

#![allow(missing_docs)]

use num_bigint::BigInt;

pub use crate::manifest::Network;

#[derive(Clone, Debug)]
pub struct Name {
    pub at: usize,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct File {
    /// Whether the header says `strands` rather than `protocol`.
    pub strands: bool,
    pub title: String,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    Invariant,
    Settled,
    Reachable,
}

pub type Param = (Name, Type);

#[derive(Clone, Debug)]
pub enum Item {
    Const(Name, Option<Type>, Expr),
    Type(Name, Type),
    Struct(Name, Vec<Param>),
    Enum(Name, Vec<(Name, Vec<Type>)>),
    Function(Function),
    Property(PropertyKind, Name, Expr),
    Message(Name, Vec<Param>),
    Group(Group),
    Network(usize, Network),
    /// A bound without an expression is `unlimited`.
    Bounds(usize, Vec<(Name, Option<Expr>)>),
    Shared(Param, Expr),
}

/// A role, a monitor or a strand.
#[derive(Clone, Debug)]
pub struct Group {
    pub kind: GroupKind,
    pub name: Name,
    pub count: Option<Expr>,
    pub repeat: Option<Expr>,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupKind {
    #[default]
    Node,
    ReliableNode,
    Monitor,
    Strand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Stable,
    Volatile,
    Ghost,
    Local,
}

/// The parser admits only the members that a group's kind may have. `On` is a message's handler,
/// or `on start` or `on restart`.
#[derive(Clone, Debug)]
pub enum Member {
    Field(Storage, Param, Expr),
    On(Name, Vec<Pattern>, Expr),
    Timer { idle: bool, name: Name, params: Vec<Param>, body: Expr },
    Action { name: Name, ranges: Vec<(Name, Expr)>, guard: Option<Expr>, body: Expr },
    Function(Function),
    Step(Name, Expr),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub enum Type {
    /// `bool`, `int`, `node` or a declared name.
    Named(Name),
    /// An expression whose operator is `..` or `..=`.
    Range(Box<Expr>),
    Int(Box<Expr>),
    UInt(Box<Expr>),
    Tuple(Vec<Type>),
    Array(Box<Type>, Box<Expr>),
    Option(Box<Type>),
    Seq(Box<Type>, Option<Box<Expr>>),
    Set(Box<Type>, Option<Box<Expr>>),
    Map(Box<Type>, Box<Type>, Option<Box<Expr>>),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Any,
    Bind(Name),
    Int(BigInt),
    Bool(bool),
    Tuple(Vec<Pattern>),
    Option(Option<Box<Pattern>>),
    Variant(Name, Name, Vec<Pattern>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Implies,
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Range,
    RangeInclusive,
    Union,
    Intersection,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// An expression or a statement, which covers the bytes `at..end`.
#[derive(Clone, Debug)]
pub struct Expr {
    pub at: usize,
    pub end: usize,
    pub form: Box<Form>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Int(BigInt),
    Bool(bool),
    /// A name, or `self`, `sender`, `others` or `now`.
    Name(String),
    Option(Option<Expr>),
    Tuple(Vec<Expr>),
    /// `[a, b]`. The parser reads `[generator]` as a list whose only item is a `Generator`.
    List(Vec<Expr>),
    Repeat(Expr, Expr),
    Variant(Name, Name, Vec<Expr>),
    Struct(Name, Vec<(Name, Expr)>),
    Not(Expr),
    Negate(Expr),
    Binary(Operator, Expr, Expr),
    Is(Expr, Pattern),
    /// `a.f`, or `a.0` with the digits as the name.
    Field(Expr, Name),
    Index(Expr, Expr),
    Slice(Expr, Option<Expr>, Option<Expr>),
    Call(Name, Vec<Expr>),
    Method(Expr, Name, Vec<Expr>),
    /// `item for p in c … [if filter]`; only ever the sole argument of a `Call` or item of a `List`.
    Generator(Expr, Vec<(Pattern, Expr)>, Option<Expr>),
    /// `if c`, or with a pattern `if let p = c`.
    If(Option<Pattern>, Expr, Expr, Option<Expr>),
    Match(Expr, Vec<(Pattern, Option<Expr>, Expr)>),
    /// Statements, and the expression that gives the block's value.
    Block(Vec<Expr>, Option<Expr>),
    Let(Pattern, Option<Type>, Expr),
    /// `place = value`, or `+=` or `-=` with `Add` or `Subtract`.
    Assign(Expr, Option<Operator>, Expr),
    For(Pattern, Expr, Expr),
    Return(Option<Expr>),
    Assert(Expr, Option<String>),
    Assume(Expr),
    Send(Name, Vec<Expr>, Expr),
    Arm(Name, Vec<Expr>, Option<Expr>),
    Cancel(Name, Vec<Expr>),
    Emit(Name, Vec<Expr>),
    Crashpoint,
}
