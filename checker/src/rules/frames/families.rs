//! Listing the families of quorums on some points, up to a renaming of the points.
//!
//! A *family* is a set of nonempty sets of points that holds the whole set and is closed under
//! union. To *extend* one by a set is to add that set, and its union with each member. The listing
//! starts from the whole set alone, and extends each family that it lists by every set.
//!
//! # Why no family is missed
//!
//! By induction on the number of members. The only family with one member is the first. Take a
//! family F with more, and a member m that has no other member inside it. It is not the whole set,
//! and it is no union of other members, so F without m is a smaller family. Some renaming of that
//! is listed, and extending it by the renamed m gives a renaming of F. The extension is passed over
//! only if it has too many members, or the same standard form as a family that was found before.
//! That family is then a renaming of F as well (see `renaming`), and whatever is found is listed.
//!
//! # Example
//!
//! On the points 0 and 1, the first family is {01}. Extending it by {0} gives {0, 01}. Extending it
//! by {1} gives a renaming of that, which is passed over. The third and last is {0, 1, 01}.

use std::collections::BTreeSet;

use murphy_formats::{Result, within};

use super::costs;
use super::renaming::standard_form;
use crate::semantics::theory::Allowance;

/// A set of points as a bit mask, in which point i is worth 2^i. Sets are ordered as numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PointSet(pub(super) u64);

impl PointSet {
    const MOST_POINTS: u64 = 63;

    /// The points below `count`.
    fn whole(count: usize) -> Result<Self> {
        within(count, Self::MOST_POINTS, "points in a search")?;
        Ok(Self(!u64::MAX.strict_shl(count as u32)))
    }

    #[inline]
    pub(super) fn contains(self, point: usize) -> bool {
        self.0.strict_shr(point as u32) & 1 == 1
    }

    #[inline]
    pub(super) fn size(self) -> u32 {
        self.0.count_ones()
    }

    /// The points, in ascending order.
    pub(super) fn points(self) -> impl Iterator<Item = usize> {
        let end = u64::BITS.strict_sub(self.0.leading_zeros()) as usize;
        (0..end).filter(move |&point| self.contains(point))
    }

    pub(super) fn without(self, point: usize) -> Self {
        Self(self.0 & !1u64.strict_shl(point as u32))
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A family that is not listed yet. The least is listed next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WaitingFamily {
    size: usize,
    members: Vec<PointSet>,
}

/// The families on some points, found as they are asked for. A family's members go by size, and
/// then by mask.
pub(super) struct Families {
    whole: PointSet,
    most_members: usize,
    listed: Vec<Vec<PointSet>>,
    waiting: BTreeSet<WaitingFamily>,
    /// The standard form of each extension that is waiting or listed.
    found: BTreeSet<Vec<PointSet>>,
}

impl Families {
    pub(super) fn new(points: usize, most_members: usize) -> Result<Self> {
        let whole = PointSet::whole(points)?;
        let waiting = BTreeSet::from([WaitingFamily { size: 1, members: vec![whole] }]);
        Ok(Self { whole, most_members, listed: Vec::new(), waiting, found: BTreeSet::new() })
    }

    /// The family at `index`, if there are so many.
    pub(super) fn get(
        &mut self,
        index: usize,
        allowance: &Allowance,
    ) -> Result<Option<&[PointSet]>> {
        while self.listed.len() <= index
            && let Some(WaitingFamily { size, members }) = self.waiting.pop_first()
        {
            if size < self.most_members {
                self.find_extensions(&members, allowance)?;
            }
            costs::hold_families(allowance, self.found.len(), size)?;
            self.listed.push(members);
        }
        Ok(self.listed.get(index).map(Vec::as_slice))
    }

    /// Sets each extension of `family` waiting that is new and not too large.
    fn find_extensions(&mut self, family: &[PointSet], allowance: &Allowance) -> Result {
        for set in (1..self.whole.0).map(PointSet) {
            costs::extend_family(allowance, family.len())?;
            let members = extended(family, set);
            let size = members.len();
            if size == family.len() || size > self.most_members {
                continue;
            }
            let is_new = self.found.insert(standard_form(&members, self.whole, allowance)?);
            if is_new {
                self.waiting.insert(WaitingFamily { size, members });
            }
        }
        Ok(())
    }
}

/// The least family that holds `set` and the members of `family`.
fn extended(family: &[PointSet], set: PointSet) -> Vec<PointSet> {
    let with_unions = family.iter().flat_map(|&member| [member, member.union(set)]);
    let mut members: Vec<PointSet> = with_unions.chain([set]).collect();
    members.sort_by_key(|&member| (member.size(), member));
    members.dedup();
    members
}
