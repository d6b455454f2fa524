//! Declared types. An alias leaves no trace: it has the id of the type that it names.

use std::ops::RangeInclusive;

use super::value::{Compound, RoleId, TypeId, Value};

/// A type, with its sizes worked out.
pub enum Type {
    /// A type parameter of a generic function. Every value is of it.
    Any,
    /// `bool`.
    Bool,
    /// `int`.
    Int,
    /// A range, `Int<N>` or `UInt<N>`.
    Range {
        /// The least integer in it.
        least: Value,
        /// The greatest.
        greatest: Value,
    },
    /// `node`.
    Node,
    /// The nodes or strands of one role.
    Role(RoleId),
    /// A tuple, option, array or collection.
    Items {
        /// Its form.
        compound: Compound,
        /// The types of its items, repeated as needed. A map has those of a key and a value.
        types: Vec<TypeId>,
        /// The lengths that it may have.
        lengths: RangeInclusive<usize>,
    },
    /// A struct.
    Struct(Signature),
    /// An enum.
    Enum {
        /// Its name.
        name: String,
        /// Its variants, as declared.
        variants: Vec<Signature>,
    },
}

/// A message, timer, struct or variant, with what it holds.
#[derive(Clone, Debug)]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// The names of its items. A variant's items have none.
    pub params: Vec<String>,
    /// The types of its items.
    pub types: Vec<TypeId>,
}
