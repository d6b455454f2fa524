//! The ways in which code stops before it has a value.

use super::*;

/// Why code stopped, with the bytes of the statement or expression at which it did. Until it has a
/// place, `end` is 0. That of a failed step or property has the cause [`Cause::Failed`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Halt {
    pub cause: Cause,
    pub at: usize,
    pub end: usize,
    pub message: String,
}

/// Why a step or a property failed, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub span: murphy_formats::text::Span,
    pub message: String,
}

impl Halt {
    pub fn span(&self) -> murphy_formats::text::Span {
        murphy_formats::text::Span { start: self.at, end: self.end }
    }

    pub fn failure(self) -> Failure {
        Failure { span: self.span(), message: self.message }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Failed,
    Disabled,
    Crashed,
    Needs(Read),
    /// A type, scope or purity error.
    Invalid,
    Limit,
}

pub type Outcome<T = ()> = Result<T, Stop>;

/// It is one word wide, so that an `Outcome<Value>` is no larger than a value.
pub enum Stop {
    /// A `return`, whose value is on top of the run's stack.
    Return,
    Halt(Box<Halt>),
}

impl Stop {
    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self::Halt(Box::new(Halt { cause, at: 0, end: 0, message: message.into() }))
    }

    /// Gives the stop a place, unless something further in already has.
    #[cold]
    pub fn within(self, (at, end): Span) -> Self {
        match self {
            Self::Halt(halt) if halt.end == 0 => Self::Halt(Box::new(Halt { at, end, ..*halt })),
            placed => placed,
        }
    }

    pub fn open(self) -> Halt {
        let Self::Halt(halt) = self else { unreachable!("a `return` ends at its routine") };
        *halt
    }
}

impl Model {
    /// The error for a stop that is no part of the model's behaviour.
    pub fn error(&self, Halt { cause, at, message, .. }: Halt) -> Error {
        let text = SourceError::new(at, message).locate(&self.subject.source);
        if cause == Cause::Limit { Error::Limit(text) } else { Error::Rejected(text) }
    }
}

/// Stops with a cause and a formatted message. `Invalid(at)` places it at a byte offset.
macro_rules! halt {
    ($cause:ident $(($at:expr))?, $($message:tt)*) => {
        return Err(Stop::new(Cause::$cause, format!($($message)*))$(.within(($at, $at)))?)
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

pub(super) use {ensure, halt};
