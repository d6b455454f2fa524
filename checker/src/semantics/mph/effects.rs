//! What code may do besides giving a value.
//!
//! Code has the effects of all that it contains and calls, and each kind of code is allowed only
//! some. That is how a guard or a property is known to change nothing, before it ever runs.

use std::ops::BitOr;

/// A set of effects.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Effects(u16);

impl Effects {
    pub const NONE: Self = Self(0);
    pub const READS: Self = Self(1);
    pub const WRITES: Self = Self(1 << 1);
    pub const SENDS: Self = Self(1 << 2);
    pub const CHOOSES: Self = Self(1 << 3);
    pub const ASSUMES: Self = Self(1 << 4);
    pub const CRASHES: Self = Self(1 << 5);
    pub const READS_CLOCK: Self = Self(1 << 6);
    pub const READS_OTHERS: Self = Self(1 << 7);
    pub const RETURNS: Self = Self(1 << 8);
    /// It comes with `SENDS`.
    pub const SETS_TIMERS: Self = Self(1 << 9);

    /// All that a property may do.
    pub const OBSERVES: Self = Self(Self::READS.0 | Self::READS_CLOCK.0 | Self::READS_OTHERS.0);

    /// Each effect, with the words that follow "may not" in an error.
    const WORDS: [(Self, &str); 10] = [
        (Self::READS, "use a field or a node's function"),
        (Self::WRITES, "change a field"),
        (Self::SENDS, "send, emit, arm or cancel"),
        (Self::SETS_TIMERS, "arm or cancel"),
        (Self::CHOOSES, "choose"),
        (Self::ASSUMES, "assume"),
        (Self::CRASHES, "have a crashpoint"),
        (Self::READS_CLOCK, "read the clock"),
        (Self::READS_OTHERS, "read another node or a monitor"),
        (Self::RETURNS, "return"),
    ];

    /// Whether every effect of `other` is one of these.
    pub fn contains(self, other: Self) -> bool {
        other.without(self) == Self::NONE
    }

    /// These effects, less those of `other`.
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Those of these effects that `other` has too.
    pub fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The words for the first of these effects, unless there are none.
    pub fn describe_first(self) -> Option<&'static str> {
        let (_, words) = Self::WORDS.into_iter().find(|(effect, _)| self.contains(*effect))?;
        Some(words)
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
