//! Typed numbers, so that the number of one kind of thing cannot stand where another is meant.

/// The number of a thing within its table. Tables are numbered from 0, and have 32 bits.
pub trait Id: Copy + Eq + Ord + std::hash::Hash {
    /// The id of the thing at a position.
    ///
    /// # Panics
    ///
    /// If the position needs more than 32 bits. The limits keep every table smaller than that.
    fn at(position: usize) -> Self;

    /// The thing's position in its table.
    fn index(self) -> usize;

    /// The id after this one.
    #[inline]
    fn next(self) -> Self {
        Self::at(self.index().strict_add(1))
    }

    /// The id before this one, which must not be the first.
    #[inline]
    fn previous(self) -> Self {
        Self::at(self.index().strict_sub(1))
    }

    /// The ids of a table of `count` things, in order.
    fn below(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..count).map(Self::at)
    }
}

/// A plain number, for a table whose numbers mean nothing outside one function or type.
impl Id for u32 {
    #[inline]
    fn at(position: usize) -> Self {
        Self::try_from(position).expect("the limits keep tables within 32 bits")
    }

    #[inline]
    fn index(self) -> usize {
        self as usize
    }
}

/// Defines a type that implements [`Id`], and is displayed as its number.
#[macro_export]
macro_rules! define_id {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);

        impl $crate::ids::Id for $name {
            #[inline]
            fn at(position: usize) -> Self {
                Self(<u32 as $crate::ids::Id>::at(position))
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

define_id! {
    /// A part of a cluster: a node by its number or, after the last node, all the monitors together.
    #[derive(bincode::Encode, bincode::Decode)]
    pub struct PartId;
}
