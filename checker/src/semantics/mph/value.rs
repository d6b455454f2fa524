//! Values. Each has one representation, and sharing is invisible, because a write copies first.

use std::cmp::Ordering;
use std::rc::Rc;

use murphy_formats::define_id;
use murphy_formats::ids::{Id, PartId};
use num_bigint::{BigInt, Sign};

use super::stop::{Evaluated, Stop};
use crate::base::meter::{ITEM_BYTES, total};

/// A value of the language. Among values of one type, the derived order is the language's.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// What a statement gives.
    #[default]
    Unit,
    /// `false` or `true`.
    Bool(bool),
    /// An integer below every `i64`.
    Below(Rc<BigInt>),
    /// An integer that fits an `i64`.
    Int(i64),
    /// An integer above every `i64`.
    Above(Rc<BigInt>),
    /// A node or a strand.
    Node(NodeId),
    /// A value that is made of others.
    Items(Compound, Rc<Vec<Value>>),
}

// The interpreter's speed depends on this: a value, or the reason for having none, is two words.
const _: () = assert!(size_of::<Evaluated<Value>>() <= 16);

/// The ways in which a value is made of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Compound {
    /// A tuple, or the arguments of a message.
    Tuple,
    /// `None` has no item, and `Some` has one.
    Option,
    /// A sequence or an array.
    Seq,
    /// A set. Its items ascend strictly.
    Set,
    /// A map. Keys and values alternate, and the keys ascend strictly.
    Map,
    /// A struct or an enum. Its items are always within their declared types.
    Record {
        /// The struct or enum.
        of: TypeId,
        /// The position of the variant, which is 0 for a struct.
        variant: u16,
    },
    /// The arguments of the timer at this position among its role's.
    Timer(u16),
}

/// A node or a strand, as a value. For a monitor, only the role has a meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    /// Its position among all the nodes, or all the strands.
    pub number: u32,
    /// Its role.
    pub role: RoleId,
    /// Its position within the role.
    pub index: u32,
}

define_id! {
    /// A role, a monitor or a group of strands, by the order of their declarations.
    pub struct RoleId;
}

/// One of a model's types. It has only 16 bits, so that it fits inside a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u16);

impl TypeId {
    /// The most types in a model.
    pub(super) const COUNT: usize = 1 << u16::BITS;
}

impl Id for TypeId {
    fn at(position: usize) -> Self {
        Self(u16::try_from(position).expect("a model with more types is refused"))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.into()
    }
}

impl NodeId {
    /// What stands for a monitor, before a dot and while its code runs.
    pub fn of_monitor(role: RoleId) -> Self {
        Self { role, ..Self::default() }
    }

    /// The part that a node is. A strand or a monitor is not a part of its own.
    pub fn part(self) -> PartId {
        PartId(self.number)
    }
}

impl Compound {
    /// Whether values of these two forms may be of one type, given whether they are equally long.
    pub(super) fn agrees(self, other: Self, equally_long: bool) -> bool {
        match (self, other) {
            (Self::Record { of, .. }, Self::Record { of: other, .. }) => of == other,
            (Self::Timer(_), Self::Timer(_)) => true,
            (Self::Tuple, Self::Tuple) => equally_long,
            _ => self == other,
        }
    }

    /// The length of a value of this form that has so many items.
    pub(super) fn length(self, items: usize) -> usize {
        if self == Self::Map { items / 2 } else { items }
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

/// Looking inside a value. To ask for what it is not is a type error.
impl Value {
    /// A value made of these items, which the caller has put in the order that its form requires.
    pub fn new(compound: Compound, items: Vec<Self>) -> Self {
        Self::Items(compound, Rc::new(items))
    }

    /// The items of a tuple, record or collection. Anything else has none.
    pub fn items(&self) -> &[Self] {
        if let Self::Items(_, items) = self { items } else { &[] }
    }

    /// The items in it at any depth, with itself. The interpreter has bounded their number and depth.
    pub fn weight(&self) -> usize {
        let inside = match self {
            Self::Below(big) | Self::Above(big) => big.bits() as usize / (8 * ITEM_BYTES),
            _ => total(self.items().iter().map(Self::weight)),
        };
        inside.saturating_add(1)
    }

    /// The items of a map, as keys with their values.
    pub(super) fn entries(&self) -> &[[Self; 2]] {
        self.items().as_chunks().0
    }

    /// The form of a value that has items. Anything else counts as a tuple with none.
    pub(super) fn compound(&self) -> Compound {
        if let Self::Items(compound, _) = self { *compound } else { Compound::Tuple }
    }

    /// The items of a value that must have this form.
    pub(super) fn items_of(&self, wanted: Compound) -> Evaluated<&[Self]> {
        match self {
            Self::Items(compound, items) if *compound == wanted => Ok(items),
            _ => Err(Stop::invalid(format!("expected a {wanted:?}"))),
        }
    }

    pub(super) fn bool(&self) -> Evaluated<bool> {
        match self {
            Self::Bool(truth) => Ok(*truth),
            _ => Err(Stop::invalid("expected a bool")),
        }
    }

    pub(super) fn is_integer(&self) -> bool {
        matches!(self, Self::Below(_) | Self::Int(_) | Self::Above(_))
    }

    pub(super) fn integer(&self) -> Evaluated<BigInt> {
        match self {
            Self::Int(small) => Ok(BigInt::from(*small)),
            Self::Below(big) | Self::Above(big) => Ok(BigInt::clone(big)),
            _ => Err(Stop::invalid("expected an integer")),
        }
    }

    /// An integer, or the nearest `i64`. That is exact enough to compare with any length.
    pub(super) fn clamped(&self) -> Evaluated<i64> {
        match self {
            Self::Int(small) => Ok(*small),
            Self::Below(_) => Ok(i64::MIN),
            Self::Above(_) => Ok(i64::MAX),
            _ => Err(Stop::invalid("expected an integer")),
        }
    }

    /// An integer that says how long a sequence is to be.
    pub(super) fn as_length(&self) -> Evaluated<usize> {
        usize::try_from(self.clamped()?).map_err(|_| Stop::failed("a length is negative"))
    }

    /// An integer as a message shows it.
    pub(super) fn digits(&self) -> Evaluated<String> {
        /// Writing a number in decimal takes quadratic time.
        const MOST_BITS_SHOWN: u64 = 1024;
        let number = self.integer()?;
        if number.bits() > MOST_BITS_SHOWN {
            return Ok(format!("a number of {} bits", number.bits()));
        }
        Ok(number.to_string())
    }

    /// The number of members in a collection.
    pub(super) fn length(&self) -> Evaluated<usize> {
        match self {
            Self::Items(Compound::Seq | Compound::Set, items) => Ok(items.len()),
            Self::Items(Compound::Map, _) => Ok(self.entries().len()),
            _ => Err(Stop::invalid("expected a collection")),
        }
    }

    /// The member at a position below a collection's length. A map's is a `(key, value)` pair.
    pub(super) fn member(&self, position: usize) -> Self {
        if let Self::Items(Compound::Map, _) = self {
            return Self::new(Compound::Tuple, self.entries()[position].to_vec());
        }
        self.items()[position].clone()
    }
}

/// The order of values.
impl Value {
    /// The order of two values, which must be of one type as far as they are looked at.
    #[inline]
    pub(super) fn compare(&self, other: &Self) -> Evaluated<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Ok(left.cmp(right)),
            _ => self.compare_any(other),
        }
    }

    /// The rest of [`Self::compare`], which is not worth inlining.
    fn compare_any(&self, other: &Self) -> Evaluated<Ordering> {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => Ok(left.cmp(right)),
            (Self::Node(left), Self::Node(right)) => Ok(left.number.cmp(&right.number)),
            (Self::Items(left_form, left), Self::Items(right_form, right))
                if left_form.agrees(*right_form, left.len() == right.len()) =>
            {
                // Two variants of an enum, or two timers, are ordered as they were declared.
                if left_form != right_form {
                    return Ok(left_form.cmp(right_form));
                }
                for (left, right) in left.iter().zip(right.iter()) {
                    let order = left.compare(right)?;
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
                Ok(left.len().cmp(&right.len()))
            }
            _ if self.is_integer() && other.is_integer() => Ok(self.cmp(other)),
            _ => Err(Stop::invalid("values of different types are compared")),
        }
    }
}
