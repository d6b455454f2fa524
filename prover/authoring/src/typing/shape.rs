//! Types as the static checker sees them.
//!
//! Ranges, widths, lengths and capacities are checked as a model runs, where breaking one fails a
//! step. So here every range is `int`, an array is a sequence, and all nodes are of one type.

use std::fmt;
use std::rc::Rc;

/// A shape with more parts than this becomes unknown, which bounds the time and depth of a join.
const MOST_PARTS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape<'a> {
    /// The items of `[]`, or the result of an error. It fits everything.
    Unknown,
    /// Of code that never ends normally, such as `return`. It fits everything too.
    Never,
    /// Of code that gives no value.
    Nothing,
    Bool,
    Int,
    /// The role, where it is known, only serves to find fields.
    Node(Option<&'a str>),
    /// A struct or an enum.
    Declared(&'a str),
    /// A type parameter of a generic function.
    Parameter(&'a str),
    Compound(Kind, Rc<[Shape<'a>]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tuple,
    Option,
    Seq,
    Set,
    Map,
}

impl Kind {
    pub fn of<'a>(self, parts: impl IntoIterator<Item = Shape<'a>>) -> Shape<'a> {
        let shape = Shape::Compound(self, parts.into_iter().collect());
        if shape.size() > MOST_PARTS { Shape::Unknown } else { shape }
    }
}

impl<'a> Shape<'a> {
    fn size(&self) -> usize {
        1 + self.parts().map_or(0, |(_, parts)| parts.iter().map(Self::size).sum())
    }

    pub fn parts(&self) -> Option<(Kind, &[Self])> {
        if let Self::Compound(kind, parts) = self { Some((*kind, parts)) } else { None }
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Unknown | Self::Never)
    }

    /// What a loop over this yields, if it is a collection.
    pub fn item(&self) -> Option<Self> {
        match self.parts() {
            Some((Kind::Seq | Kind::Set, [item])) => Some(item.clone()),
            Some((Kind::Map, pair)) => Some(Kind::Tuple.of(pair.iter().cloned())),
            _ => self.is_open().then_some(Self::Unknown),
        }
    }

    /// The shape of a value that may be of either, if they fit each other.
    pub fn join(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Self::Never, known) | (known, Self::Never) => Some(known.clone()),
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known.clone()),
            (Self::Node(_), Self::Node(_)) => Some(Self::Node(None)),
            (Self::Compound(kind, ours), Self::Compound(other, theirs))
                if kind == other && ours.len() == theirs.len() =>
            {
                let parts = ours.iter().zip(theirs.iter()).map(|(ours, theirs)| ours.join(theirs));
                Some(kind.of(parts.collect::<Option<Vec<Self>>>()?))
            }
            _ => None,
        }
    }

    /// As a model would write it.
    pub fn written(&self) -> String {
        match self {
            Self::Unknown | Self::Never => "_".into(),
            Self::Nothing => "()".into(),
            Self::Bool => "bool".into(),
            Self::Int => "int".into(),
            Self::Node(role) => role.unwrap_or("node").into(),
            Self::Declared(name) | Self::Parameter(name) => (*name).into(),
            Self::Compound(kind, parts) => {
                let inner = parts.iter().map(Self::written).collect::<Vec<String>>().join(", ");
                match kind {
                    Kind::Tuple if parts.len() == 1 => format!("({inner},)"),
                    Kind::Tuple => format!("({inner})"),
                    _ => format!("{kind:?}<{inner}>"),
                }
            }
        }
    }
}

impl fmt::Display for Shape<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("no value"),
            _ => write!(f, "`{}`", self.written()),
        }
    }
}
