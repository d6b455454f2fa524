//! The bounds within which a model's timelines stay.

use std::ops::{Index, IndexMut};

/// The bounds in force. `None` is `unlimited`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The most events in a timeline.
    pub events: Option<u64>,
    /// The most messages in flight.
    pub messages: Option<u32>,
    /// The latest time on the clock.
    pub time: u32,
    /// The most events that use each budget.
    pub budgets: PerBudget<Option<u32>>,
}

/// The bounds of a model that states none: no faults and no clock, and all else unlimited.
impl Default for Bounds {
    fn default() -> Self {
        let mut budgets = PerBudget([Some(0); Budget::ALL.len()]);
        budgets[Budget::Timers] = None;
        budgets[Budget::Heals] = None;
        Self { events: None, messages: None, time: 0, budgets }
    }
}

impl Bounds {
    /// Whether a timeline may use this budget at all.
    pub fn allows(&self, budget: Budget) -> bool {
        self.budgets[budget] != Some(0)
    }

    /// The budgets that a report lists: all but `heals`, and that too if it is limited.
    pub fn listed_budgets(&self) -> impl Iterator<Item = Budget> {
        let is_listed =
            |&budget: &Budget| budget != Budget::Heals || self.budgets[budget].is_some();
        Budget::ALL.into_iter().filter(is_listed)
    }

    /// Whether a timeline can have a partition for which no healing is left.
    pub fn allow_lasting_partition(&self) -> bool {
        let Some(heals) = self.budgets[Budget::Heals] else { return false };
        self.budgets[Budget::Partitions].is_none_or(|partitions| partitions > heals)
    }
}

/// A kind of event of which a timeline may hold only so many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Budget {
    /// Crashes, both between steps and at a crashpoint.
    Crashes,
    /// Restarts.
    Restarts,
    /// Dropped messages.
    Drops,
    /// Duplicated messages.
    Duplicates,
    /// Partitions.
    Partitions,
    /// Firings of timers.
    Timers,
    /// Healings of partitions.
    Heals,
}

impl Budget {
    /// Every budget, in the order in which certificates number them.
    pub const ALL: [Self; 7] = [
        Self::Crashes,
        Self::Restarts,
        Self::Drops,
        Self::Duplicates,
        Self::Partitions,
        Self::Timers,
        Self::Heals,
    ];

    /// Its name in `bounds`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crashes => "crashes",
            Self::Restarts => "restarts",
            Self::Drops => "drops",
            Self::Duplicates => "duplicates",
            Self::Partitions => "partitions",
            Self::Timers => "timers",
            Self::Heals => "heals",
        }
    }
}

/// One `T` for each [`Budget`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PerBudget<T>([T; Budget::ALL.len()]);

impl<T> PerBudget<T> {
    /// The items, in the order of [`Budget::ALL`].
    pub fn values(self) -> [T; Budget::ALL.len()] {
        self.0
    }
}

impl<T> Index<Budget> for PerBudget<T> {
    type Output = T;

    fn index(&self, budget: Budget) -> &T {
        &self.0[budget as usize]
    }
}

impl<T> IndexMut<Budget> for PerBudget<T> {
    fn index_mut(&mut self, budget: Budget) -> &mut T {
        &mut self.0[budget as usize]
    }
}
