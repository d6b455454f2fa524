//! The ways in which code stops before it has a value.

use super::*;

/// A failed step or property: the bytes of the statement or expression that failed, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub at: usize,
    pub end: usize,
    pub message: String,
}

pub type Outcome<T = ()> = Result<T, Stop>;

/// It is one word wide, so that an `Outcome<Value>` is no larger than a value.
pub enum Stop {
    /// A `return`, whose value is in the run.
    Return,
    Halt(Box<Halt>),
}

pub struct Halt {
    pub cause: Cause,
    pub span: Option<Span>,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Failed,
    Disabled,
    Crashed,
    Needs(Read),
    /// A type, scope or purity error.
    Invalid,
    Limit,
}

impl Stop {
    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self::Halt(Box::new(Halt { cause, span: None, message: message.into() }))
    }

    /// Gives the stop a place, unless something further in already has.
    #[cold]
    pub fn within(mut self, span: Span) -> Self {
        if let Self::Halt(halt) = &mut self {
            halt.span.get_or_insert(span);
        }
        self
    }

    /// The cause, with the place and the message.
    pub fn open(self) -> (Cause, Failure) {
        let Self::Halt(halt) = self else { unreachable!("a `return` ends at its routine") };
        let (at, end) = halt.span.unwrap_or_default();
        (halt.cause, Failure { at, end, message: halt.message })
    }
}

impl From<SourceError> for Stop {
    fn from(error: SourceError) -> Self {
        let cause: Cause = if error.is_limit { Cause::Limit } else { Cause::Invalid };
        Self::new(cause, error.message).within((error.at, error.at))
    }
}

impl Model {
    /// The error for a stop that is no part of the model's behaviour.
    pub fn error(&self, (cause, failure): (Cause, Failure)) -> Error {
        let text = SourceError::new(failure.at, failure.message).locate(&self.subject.source);
        if cause == Cause::Limit { Error::Limit(text) } else { Error::Rejected(text) }
    }
}

/// Stops with a cause and a formatted message.
macro_rules! halt {
    ($cause:ident, $($message:tt)*) => {
        return Err(Stop::new(Cause::$cause, format!($($message)*)))
    };
}

/// Refuses the model, at a byte offset.
macro_rules! invalid {
    ($at:expr, $($message:tt)*) => {
        return Err(SourceError::new($at, format!($($message)*)).into())
    };
}

/// Refuses the model unless the condition holds.
macro_rules! valid {
    ($condition:expr, $($invalid:tt)*) => {
        if !$condition {
            invalid!($($invalid)*);
        }
    };
}

/// Halts unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($halt:tt)*) => {
        if !$condition {
            halt!($($halt)*);
        }
    };
}

pub(super) use {ensure, halt, invalid, valid};
