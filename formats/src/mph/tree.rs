//! The syntax tree of a `.mph` file. Every `at` is a byte offset in the source.
//!
//! The parser knows no names: whether `f(x)` is a built-in, or `T` a role, is decided later.

#![expect(
    missing_docs,
    reason = "each item shows its syntax, written with the names of its fields"
)]

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;

use crate::manifest::Network;
use crate::text::Span;

/// A name, where it is written.
#[derive(Clone, Debug)]
pub struct Name {
    pub at: usize,
    pub text: String,
}

/// `protocol "title"; items`, or the same with `strands` or `library`.
#[derive(Clone, Debug)]
pub struct File {
    /// Whether the header says `strands`.
    pub strands: bool,
    /// Whether it says `library`.
    pub library: bool,
    pub title: String,
    pub items: Vec<Item>,
    pub visibility: Visibility,
}

/// Which of a source's files use which.
#[derive(Clone, Debug, Default)]
pub struct Visibility {
    /// For each file, itself and those that it uses, directly or not. A file goes by its start.
    pub(super) seen_by: BTreeMap<usize, BTreeSet<usize>>,
    /// Where the source ends.
    pub(super) end: usize,
}

impl Visibility {
    /// Whether the file that holds offset `from` is, or uses, the one that holds `to`. An override
    /// lies past the end of the source, and sees all of it.
    pub fn sees(&self, from: usize, to: usize) -> bool {
        let file_of = |at: usize| self.seen_by.range(..=at).next_back();
        match (file_of(from), file_of(to)) {
            (Some((_, seen)), Some((start, _))) if from < self.end => seen.contains(start),
            _ => true,
        }
    }

    /// Whether one file holds both offsets. An override counts as part of the model's own file.
    pub fn is_same_file(&self, one: usize, other: usize) -> bool {
        let file_of = |at: usize| {
            let file = self.seen_by.range(..=at).next_back().filter(|_| at < self.end);
            file.map_or(0, |(start, _)| *start)
        };
        file_of(one) == file_of(other)
    }
}

/// A declaration at top level.
#[derive(Clone, Debug)]
pub enum Item {
    /// `use "path";`, where `at` is the path's. The tree of a whole source has none left.
    Use { at: usize, path: String },
    /// `const name: declared = value;`
    Const { name: Name, declared: Option<Type>, value: Expr },
    /// `type name = aliased;`
    Type { name: Name, aliased: Type },
    /// `struct name { fields }`
    Struct { name: Name, fields: Vec<Param> },
    /// `enum name { variants }`
    Enum { name: Name, variants: Vec<Variant> },
    /// A top-level function.
    Function(Function),
    /// `kind name: condition;`
    Property { kind: PropertyKind, name: Name, condition: Expr },
    /// An `eventually`, a `stabilizes` or a `possible`.
    Progress(Progress),
    /// `message name(params);`
    Message { name: Name, params: Vec<Param> },
    /// A role, a monitor or a group of strands.
    Group(Group),
    /// `network fifo;` and the like.
    Network { at: usize, network: Network },
    /// `bounds { bounds }`
    Bounds { at: usize, bounds: Vec<Bound> },
    /// `shared field = initial;`
    Shared { field: Param, initial: Expr },
}

/// The keyword that declares a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    /// True in every reachable state.
    Invariant,
    /// True wherever the cluster has come to rest.
    Settled,
    /// True in some reachable state.
    Reachable,
}

/// `timely kind name(ranges): trigger ~> goal;`
#[derive(Clone, Debug)]
pub struct Progress {
    pub timely: bool,
    pub kind: ProgressKind,
    pub name: Name,
    pub ranges: Vec<NamedExpr>,
    pub trigger: Option<Expr>,
    pub goal: Expr,
}

/// The keyword that declares a progress property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgressKind {
    /// On each fair timeline, the goal is true at or after each state in which the trigger is.
    Eventually,
    /// On each fair timeline, the goal is true from some point on.
    Stabilizes,
    /// From each state in which the trigger is true, the goal can be reached with no fault.
    Possible,
}

impl ProgressKind {
    /// The keyword.
    pub fn name(self) -> &'static str {
        match self {
            Self::Eventually => "eventually",
            Self::Stabilizes => "stabilizes",
            Self::Possible => "possible",
        }
    }
}

/// What the word before `action` promises of a fair timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fairness {
    /// `fair`: if the action is enabled from some point on, it happens again and again.
    Weak,
    /// `strong`: the same, if it is only enabled again and again.
    Strong,
}

/// `name: declared`, as a parameter or a field.
#[derive(Clone, Debug)]
pub struct Param {
    pub name: Name,
    pub declared: Type,
}

/// `name(types)`, in an enum.
#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Name,
    pub types: Vec<Type>,
}

/// `name: limit`, or without a limit `name: unlimited`.
#[derive(Clone, Debug)]
pub struct Bound {
    pub name: Name,
    pub limit: Option<Expr>,
}

/// `name: value` in a struct that is built, or `name in value` in an action or a property.
#[derive(Clone, Debug)]
pub struct NamedExpr {
    pub name: Name,
    pub value: Expr,
}

/// `fn name<type_params>(params) -> result body`
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub type_params: Vec<Name>,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    pub body: Expr,
}

/// `kind name[count] repeat n { members }`. A monitor has no count, and only a strand repeats.
#[derive(Clone, Debug)]
pub struct Group {
    pub kind: GroupKind,
    pub name: Name,
    pub count: Option<Expr>,
    pub repeat: Option<Expr>,
    pub members: Vec<Member>,
}

/// The keywords that declare a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupKind {
    /// A role whose nodes may crash.
    #[default]
    Node,
    /// A role whose nodes never do.
    ReliableNode,
    /// An observer of what nodes emit.
    Monitor,
    /// Threads over shared fields.
    Strand,
}

/// A declaration in a group. The parser admits only those that the group's kind may have.
#[derive(Clone, Debug)]
pub enum Member {
    /// `storage field = initial;`
    Field { storage: Storage, field: Param, initial: Expr },
    /// `on name(patterns) when guard body`, where the name is a message's, or `start`, `restart` or
    /// `crash`. The last is a message's if one is declared so.
    On { name: Name, patterns: Vec<Pattern>, guard: Option<Expr>, body: Expr },
    /// `ensure name: condition;`
    Ensure { name: Name, condition: Expr },
    /// `idle timer name(params) body`
    Timer { idle: bool, name: Name, params: Vec<Param>, body: Expr },
    /// `fairness action name(ranges) when guard body`
    Action {
        fairness: Option<Fairness>,
        name: Name,
        ranges: Vec<NamedExpr>,
        guard: Option<Expr>,
        body: Expr,
    },
    /// A function of the group.
    Function(Function),
    /// `step name body`
    Step { name: Name, body: Expr },
}

/// The keyword that declares a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// It survives a crash.
    Stable,
    /// A crash resets it.
    Volatile,
    /// It survives a crash, and is there only for assertions and properties.
    Ghost,
    /// It belongs to a strand.
    Local,
}

/// A type.
#[derive(Clone, Debug)]
pub enum Type {
    /// `bool`, `int`, `node` or a declared name.
    Named(Name),
    /// An expression whose operator is `..` or `..=`.
    Range(Box<Expr>),
    /// `Int<bits>`
    Int(Box<Expr>),
    /// `UInt<bits>`
    UInt(Box<Expr>),
    /// `(T, U)`
    Tuple(Vec<Type>),
    /// `[item; length]`
    Array { item: Box<Type>, length: Box<Expr> },
    /// `Option<T>`
    Option(Box<Type>),
    /// `Seq<item, capacity>`
    Seq { item: Box<Type>, capacity: Option<Box<Expr>> },
    /// `Set<item, capacity>`
    Set { item: Box<Type>, capacity: Option<Box<Expr>> },
    /// `Map<key, value, capacity>`
    Map { key: Box<Type>, value: Box<Type>, capacity: Option<Box<Expr>> },
}

/// A pattern.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// `_`
    Any,
    /// A name, which always binds.
    Bind(Name),
    /// An integer, which may be negative.
    Int(BigInt),
    /// `true` or `false`.
    Bool(bool),
    /// `(p, q)`
    Tuple(Vec<Pattern>),
    /// `None` or `Some(p)`.
    Option(Option<Box<Pattern>>),
    /// `of::variant(items)`
    Variant { of: Name, variant: Name, items: Vec<Pattern> },
}

/// A binary operator. They are listed from the loosest binding to the tightest.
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

impl Expr {
    /// The bytes that it covers.
    pub fn span(&self) -> Span {
        Span { start: self.at, end: self.end }
    }
}

/// What an expression or a statement is.
#[derive(Clone, Debug)]
pub enum Form {
    /// An integer without a sign.
    Int(BigInt),
    /// `true` or `false`.
    Bool(bool),
    /// A name, or `self`, `sender`, `others` or `now`.
    Name(String),
    /// `None` or `Some(x)`.
    Option(Option<Expr>),
    /// `(a, b)`
    Tuple(Vec<Expr>),
    /// `[a, b]`. A generator in brackets is a list whose only item is a `Generator`.
    List(Vec<Expr>),
    /// `[item; length]`
    Repeat { item: Expr, length: Expr },
    /// `of::variant(items)`
    Variant { of: Name, variant: Name, items: Vec<Expr> },
    /// `name(fields)`, with at least one field.
    Struct { name: Name, fields: Vec<NamedExpr> },
    /// `!a`
    Not(Expr),
    /// `-a`
    Negate(Expr),
    /// An operator, with its left and right operands.
    Binary(Operator, Expr, Expr),
    /// `a is p`
    Is(Expr, Pattern),
    /// `a.f`, or `a.0` with the digits as the name.
    Field(Expr, Name),
    /// `collection[key]`
    Index { collection: Expr, key: Expr },
    /// `sequence[from..to]`
    Slice { sequence: Expr, from: Option<Expr>, to: Option<Expr> },
    /// `f(a, b)`
    Call(Name, Vec<Expr>),
    /// `receiver.name(arguments)`
    Method { receiver: Expr, name: Name, arguments: Vec<Expr> },
    /// `item loops if filter`. It is only ever the sole argument of a `Call` or item of a `List`.
    Generator { item: Expr, loops: Vec<Loop>, filter: Option<Expr> },
    /// `if subject then else otherwise`, or with a pattern `if let pattern = subject …`.
    If { pattern: Option<Pattern>, subject: Expr, then: Expr, otherwise: Option<Expr> },
    /// `match subject { arms }`
    Match { subject: Expr, arms: Vec<Arm> },
    /// `{ statements value }`
    Block { statements: Vec<Expr>, value: Option<Expr> },
    /// `let pattern: declared = value`
    Let { pattern: Pattern, declared: Option<Type>, value: Expr },
    /// `place = value`, or `+=` or `-=` with the operator `Add` or `Subtract`.
    Assign { place: Expr, operator: Option<Operator>, value: Expr },
    /// `for pattern in collection body`
    For { pattern: Pattern, collection: Expr, body: Expr },
    /// `return` or `return a`.
    Return(Option<Expr>),
    /// `assert condition, "message"`
    Assert { condition: Expr, message: Option<String> },
    /// `assume c`
    Assume(Expr),
    /// `send message(arguments) to recipients`
    Send { message: Name, arguments: Vec<Expr>, recipients: Expr },
    /// `arm timer(arguments) after delay`
    Arm { timer: Name, arguments: Vec<Expr>, delay: Option<Expr> },
    /// `cancel timer(arguments)`
    Cancel { timer: Name, arguments: Vec<Expr> },
    /// `emit message(arguments)`
    Emit { message: Name, arguments: Vec<Expr> },
    /// `crashpoint`
    Crashpoint,
}

/// `for pattern in collection`, in a generator.
#[derive(Clone, Debug)]
pub struct Loop {
    pub pattern: Pattern,
    pub collection: Expr,
}

/// `pattern if guard => body`, in a `match`.
#[derive(Clone, Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}
