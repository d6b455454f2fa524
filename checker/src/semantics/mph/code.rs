//! Code that is ready to run: what `resolve` makes and `evaluate` runs.

use murphy_formats::define_id;
use murphy_formats::text::Span;

use super::effects::Effects;
use super::evaluate::Execution;
use super::stop::Evaluated;
use super::value::{Compound, TypeId, Value};

/// The deepest that code may nest, through calls and declarations too. It protects the stack.
pub const DEEPEST_CODE: usize = 300;

define_id! {
    /// A local, by its position among those that are in scope in its routine.
    pub struct LocalId;
}

type Closure<T> = Box<dyn Fn(&mut Execution) -> Evaluated<T>>;

/// An expression or a statement. The last variant could stand for all, and the others are quicker.
pub enum Code {
    /// A value that is known already.
    Constant(Value),
    /// The value of a local.
    Local(LocalId),
    /// Code that gives a bool.
    Test(Closure<bool>),
    /// Code that gives any value.
    Value(Closure<Value>),
}

impl Code {
    /// Code that gives a value. If it stops, and no code inside it is to blame, it does so at `span`.
    pub fn value(span: Span, body: impl Fn(&mut Execution) -> Evaluated<Value> + 'static) -> Self {
        Self::Value(Box::new(move |run| body(run).map_err(|stop| stop.within(span))))
    }

    /// The same for code that gives a bool.
    pub fn test(span: Span, body: impl Fn(&mut Execution) -> Evaluated<bool> + 'static) -> Self {
        Self::Test(Box::new(move |run| body(run).map_err(|stop| stop.within(span))))
    }

    /// The same for code that gives nothing.
    pub fn statement(span: Span, body: impl Fn(&mut Execution) -> Evaluated + 'static) -> Self {
        Self::value(span, move |run| body(run).map(|()| Value::Unit))
    }
}

/// A pattern, with its names resolved.
pub enum Pattern {
    /// `_`.
    Any,
    /// A name.
    Bind(LocalId),
    /// An integer or a bool.
    Equal(Value),
    /// A tuple, an option or a variant, with a pattern for each item.
    Items(Compound, Vec<Pattern>),
}

/// A clause of a generator: `for pattern in code` or, without a pattern, `if code`.
pub struct Qualifier {
    pub pattern: Option<Pattern>,
    pub code: Code,
    /// The number of locals that are in scope before it.
    pub locals_before: usize,
}

/// What a built-in function or a `for` statement goes through.
pub enum Iterable {
    /// The members of a collection.
    Collection(Code),
    /// The value of `item` for each way through the qualifiers.
    Generator { qualifiers: Vec<Qualifier>, item: Code, cost_per_turn: usize },
}

/// The arguments of a call.
pub struct CallSite {
    pub arguments: Vec<Code>,
    /// How deeply the call is nested within its own routine.
    pub nesting: usize,
}

/// A field that code names without a dot, or as `self.f`.
#[derive(Clone, Copy)]
pub struct OwnField {
    /// Its position among its role's fields, or among the shared ones.
    pub position: usize,
    /// Whether it is a shared field of a strands file.
    pub shared: bool,
    pub declared: TypeId,
}

/// Something that holds a value, and can be changed.
#[derive(Clone, Copy)]
pub enum LocalOrField {
    Local(LocalId),
    Field(OwnField),
}

/// Code with locals of its own: a function, handler, timer, action, step, property or constant.
pub struct Routine {
    /// A pattern for each argument.
    pub(super) params: Vec<Pattern>,
    /// An action's ranges and guard, or a property's leading generators.
    pub(super) qualifiers: Vec<Qualifier>,
    pub(super) body: Code,
    /// Where its body is.
    pub(super) span: Span,
    /// The number of names that its parameters and qualifiers bind. They are its first locals.
    pub(super) bound_names: usize,
    /// Whether it assigns to one of those.
    pub(super) assigns_bound_name: bool,
    /// The most locals that are ever in scope at once.
    pub(super) most_locals: usize,
    pub(super) effects: Effects,
    /// The price of running it once.
    pub(super) cost: usize,
}
