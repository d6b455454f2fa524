//! Values. Each has one representation, and sharing is invisible: a write copies first.

use super::*;

/// The derived order is the language's among values of one type.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// What a statement gives.
    #[default]
    Unit,
    Bool(bool),
    /// An integer below every `i64`.
    Below(Rc<BigInt>),
    Int(i64),
    /// An integer above every `i64`.
    Above(Rc<BigInt>),
    Node(NodeId),
    Items(Compound, Rc<Vec<Value>>),
}

/// A node or a strand: its number, its role and its position within the role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub number: u32,
    pub role: RoleId,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Compound {
    Tuple,
    /// `None` has no item, and `Some` has one.
    Option,
    Seq,
    /// The items ascend strictly.
    Set,
    /// Keys and values alternate, and the keys ascend strictly.
    Map,
    /// A struct or an enum, by its type and variant. Its items are always within their types.
    Record {
        of: TypeId,
        variant: u16,
    },
    /// The arguments of the role's timer with this number.
    Timer(u16),
}

impl Compound {
    /// Whether values of these kinds may be of one type, given whether they are equally long.
    pub(super) fn agrees(self, other: Self, equally_long: bool) -> bool {
        match (self, other) {
            (Self::Record { of: one, .. }, Self::Record { of: same, .. }) => one == same,
            (Self::Timer(_), Self::Timer(_)) => true,
            _ => self == other && (self != Self::Tuple || equally_long),
        }
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Int(number.into())
    }
}

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        match i64::try_from(&number) {
            Ok(small) => Self::Int(small),
            Err(_) if number.sign() == Sign::Minus => Self::Below(Rc::new(number)),
            Err(_) => Self::Above(Rc::new(number)),
        }
    }
}

impl Value {
    pub fn new(kind: Compound, items: Vec<Self>) -> Self {
        Self::Items(kind, Rc::new(items))
    }

    /// The items of a tuple, record or collection; anything else has none.
    pub fn items(&self) -> &[Self] {
        if let Self::Items(_, items) = self { items } else { &[] }
    }

    /// The kind of a value that has items. Anything else counts as a tuple with none.
    pub(super) fn kind(&self) -> Compound {
        if let Self::Items(kind, _) = self { *kind } else { Compound::Tuple }
    }

    pub(super) fn of_kind(&self, wanted: Compound) -> Outcome<&[Self]> {
        match self {
            Self::Items(kind, items) if *kind == wanted => Ok(items),
            _ => halt!(Invalid, "expected a {wanted:?}"),
        }
    }

    pub(super) fn bool(&self) -> Outcome<bool> {
        let Self::Bool(truth) = self else { halt!(Invalid, "expected a bool") };
        Ok(*truth)
    }

    pub(super) fn big(&self) -> Outcome<BigInt> {
        match self {
            Self::Int(small) => Ok(BigInt::from(*small)),
            Self::Below(big) | Self::Above(big) => Ok(BigInt::clone(big)),
            _ => halt!(Invalid, "expected an integer"),
        }
    }

    /// An integer for a message. Writing out a huge one would take quadratic time.
    pub(super) fn digits(&self) -> Outcome<String> {
        let number: BigInt = self.big()?;
        let bits: u64 = number.bits();
        Ok(if bits > 1024 { format!("a number of {bits} bits") } else { number.to_string() })
    }

    /// An integer, or the nearest `i64`.
    pub(super) fn clamped(&self) -> Outcome<i64> {
        match self {
            Self::Int(small) => Ok(*small),
            Self::Below(_) => Ok(i64::MIN),
            Self::Above(_) => Ok(i64::MAX),
            _ => halt!(Invalid, "expected an integer"),
        }
    }

    /// An integer that says how long a sequence is to be.
    pub(super) fn as_length(&self) -> Outcome<usize> {
        self.clamped()?.try_into().map_err(|_| Stop::new(Cause::Failed, "a length is negative"))
    }

    /// The number of items in a collection.
    pub(super) fn length(&self) -> Outcome<usize> {
        match self {
            Self::Items(Compound::Seq | Compound::Set, items) => Ok(items.len()),
            Self::Items(Compound::Map, items) => Ok(items.len() / 2),
            _ => halt!(Invalid, "expected a collection"),
        }
    }

    /// The item at a position below a collection's length.
    pub(super) fn member(&self, position: usize) -> Self {
        let Self::Items(Compound::Map, items) = self else { return self.items()[position].clone() };
        Self::new(Compound::Tuple, items[2 * position..][..2].to_vec())
    }

    /// The order of two values, which must be of one type as far as they are looked at.
    #[inline]
    pub(super) fn compare(&self, other: &Self) -> Outcome<Ordering> {
        let (Self::Int(left), Self::Int(right)) = (self, other) else { return self.slowly(other) };
        Ok(left.cmp(right))
    }

    /// The rest of [`Self::compare`], which is not worth inlining.
    fn slowly(&self, other: &Self) -> Outcome<Ordering> {
        use Value::{Above, Below, Bool, Int, Items, Node};
        Ok(match (self, other) {
            (Bool(left), Bool(right)) => left.cmp(right),
            (Node(left), Node(right)) => left.number.cmp(&right.number),
            (Below(_) | Int(_) | Above(_), Below(_) | Int(_) | Above(_)) => self.cmp(other),
            (Items(one, left), Items(two, right))
                if one.agrees(*two, left.len() == right.len()) =>
            {
                for (left, right) in left.iter().zip(right.iter()).take_while(|_| one == two) {
                    if let order @ (Ordering::Less | Ordering::Greater) = left.compare(right)? {
                        return Ok(order);
                    }
                }
                (one, left.len()).cmp(&(two, right.len()))
            }
            _ => halt!(Invalid, "values of different types are compared"),
        })
    }
}
