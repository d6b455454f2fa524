//! The ways in which code stops before it has a value.

use murphy_formats::Error;
use murphy_formats::text::{SourceError, Span};

use super::evaluate::Read;
use super::value::{NodeId, Value};

/// Why a step or a property failed, and where. This is behaviour of the model, and not an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The innermost statement or expression that failed.
    pub span: Span,
    /// The cause, for a person.
    pub message: String,
}

/// A routine that a failure has left, for a report's call stack.
pub struct Unwound {
    /// Where its body is.
    pub body: Span,
    /// The call or the code in it that failed. A parameter that does not match has no place.
    pub at: Option<Span>,
    /// The node, strand or monitor whose code ran last.
    pub me: NodeId,
    /// Its locals, by their ids. Those that are not in scope there have no meaning.
    pub locals: Vec<Value>,
}

/// A value, or why there is none.
pub type Evaluated<T = ()> = Result<T, Stop>;

/// Why code gave no value. It is one word wide, so an `Evaluated<Value>` is no larger than a value.
pub enum Stop {
    /// A `return`, whose value is on top of the stack. It travels only as far as its routine.
    Return,
    /// Something that ends the whole execution.
    Halt(Box<Halt>),
}

/// What ended an execution.
pub struct Halt {
    /// Which kind of ending it is.
    pub cause: Cause,
    /// The innermost code that it has passed through on its way out, once there is some.
    pub span: Option<Span>,
    /// The cause, for a person. It is empty where there is nothing to add.
    pub message: String,
}

/// The kinds of ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// One of the language's failures, such as a false `assert` or a bad index.
    Failed,
    /// An `assume` is false or a choice is impossible, so the event is not enabled.
    Disabled,
    /// The node crashed at a crashpoint.
    Crashed,
    /// A property read something that its world does not know.
    Needs(Read),
    /// A type, scope or purity error, which makes the model invalid.
    Invalid,
    /// One of the limits was reached, which says nothing about the model.
    Limit,
}

impl Stop {
    /// A halt that has no place yet.
    #[cold]
    pub(crate) fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self::Halt(Box::new(Halt { cause, span: None, message: message.into() }))
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(Cause::Failed, message)
    }

    pub(crate) fn disabled() -> Self {
        Self::new(Cause::Disabled, "")
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Cause::Invalid, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(Cause::Limit, message)
    }

    /// The limit that a lookout has given.
    #[cold]
    pub(crate) fn from_outside(error: Error) -> Self {
        Self::limit(if let Error::Limit(reason) = error { reason } else { error.to_string() })
    }

    /// Gives the stop a place, unless something further in already has.
    #[cold]
    pub(crate) fn within(mut self, span: Span) -> Self {
        if let Self::Halt(halt) = &mut self {
            halt.span.get_or_insert(span);
        }
        self
    }

    /// The same for a byte offset.
    pub(crate) fn at(self, offset: usize) -> Self {
        self.within(Span::point(offset))
    }

    /// The halt that has come out of a whole routine.
    pub(crate) fn into_halt(self) -> Halt {
        match self {
            Self::Halt(halt) => *halt,
            Self::Return => unreachable!("a `return` ends at its routine"),
        }
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::failed(failure.message).within(failure.span)
    }
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self { span: halt.span.unwrap_or_default(), message: halt.message }
    }
}

/// An error about the model as a whole points at the start of the source.
impl From<Halt> for SourceError {
    fn from(halt: Halt) -> Self {
        let at = halt.span.unwrap_or_default().start;
        Self { at, message: halt.message, is_limit: halt.cause == Cause::Limit }
    }
}

impl From<Stop> for SourceError {
    fn from(stop: Stop) -> Self {
        stop.into_halt().into()
    }
}
