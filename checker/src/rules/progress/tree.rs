//! A tree of ranks, and why no fair timeline can stay among the states that it holds.
//!
//! Nothing here depends on how the states are written down. A step is *calm* unless it is a fault or,
//! for a `timely` property, a timer that fires while a delivery is enabled. A fair timeline takes only
//! calm steps in the end, and an obligation is enabled where one of its events is a calm step.
//!
//! Each ranked state is *held* by one rank, and is *within* that rank and its ancestors. A step is
//! within a rank if both its ends are.
//!
//! **Statement.** Suppose that no calm step leads from within a rank to within a later sibling, and
//! that each rank keeps the promise of its [`Kind`]. Then a fair timeline that in the end visits only
//! ranked states, in the end visits only those of one `Attained` rank.
//!
//! **Why it is sound.** The states that it visits again and again are finitely many, and the calm
//! steps that it takes again and again lead from each of them to each. Take the lowest rank that they
//! are all within; there is one, since no step leads back to a later root. That rank holds one of them
//! itself, or else the steps would lead from a child to a later one. If it is `Passing`, the timeline
//! takes no more steps, though an obligation is enabled. If it `Starves` an obligation, that is enabled
//! again and again but is met only finitely often. For a weak one, the rank has no children, so the
//! obligation is enabled from some point on. Neither is fair, so the rank is `Attained`.
//!
//! **Example.** A lock is free, and then taken and released by others for ever, while `Take` is strong.
//! One rank starves `Take`, and holds the free state. Its one child is `Passing`, and holds the taken
//! state. Were `Take` weak, the rank could have no child, and there would be no proof.

use murphy_formats::ids::Id;
use murphy_formats::varint::Reader;
use murphy_formats::{Result, define_id, reject, require};

use super::costs;
use crate::base::id_vec::IdVec;
use crate::base::meter::Meter;
use crate::cells::chart::{Chart, LabelId, ObligationId};
use crate::cells::exact::{Cause, Labels};

define_id! {
    /// The number of a rank, in preorder.
    pub struct RankId;
}

/// What a rank promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// Some obligation is enabled in each state that it holds, and no calm step is within it.
    Passing,
    /// The goal is true in each state that it holds.
    Attained,
    /// The obligation is enabled in each state that it holds, and no calm step within it meets that.
    /// Only this kind has children, and only if the obligation is strong.
    Starves(ObligationId),
}

/// How a [`Kind`] is written. A greater number starves the obligation of a label.
#[expect(missing_docs, reason = "each is named for its kind")]
pub mod code {
    pub const PASSING: u32 = 0;
    pub const ATTAINED: u32 = 1;
    pub const STARVES_HEALING: u32 = 2;
    pub const STARVES_CLOCK: u32 = 3;
    pub const STARVES_FIRST_LABEL: u32 = 4;
}

struct Rank {
    kind: Kind,
    parent: Option<RankId>,
    /// The last of its descendants, or itself.
    last: RankId,
}

/// The ranks of one instance. The roots are siblings.
pub struct Tree(IdVec<RankId, Rank>);

impl Tree {
    /// Reads how many ranks there are, and then the depth and the kind of each.
    pub(super) fn read(chart: &Chart, reader: &mut Reader, meter: &Meter) -> Result<Self> {
        let mut ranks: IdVec<RankId, Rank> = IdVec::default();
        let mut ancestors: Vec<RankId> = Vec::new();
        for id in (0..reader.u32()?).map(RankId) {
            meter.hold(costs::RANK_BYTES)?;
            let depth = reader.u32()?.index();
            require!(depth <= ancestors.len(), "rank {id} skips a level");
            ancestors.truncate(depth);
            let parent = ancestors.last().copied();
            let may_have_children = |parent: RankId| match ranks[parent].kind {
                Kind::Starves(obligation) => !chart.obligations[obligation].is_weak(chart.model),
                Kind::Passing | Kind::Attained => false,
            };
            require!(
                parent.is_none_or(may_have_children),
                "the parent of rank {id} starves no strong obligation"
            );
            ranks.push(Rank { kind: read_kind(chart, reader, id)?, parent, last: id });
            ancestors.push(id);
        }
        for id in ranks.ids().rev() {
            if let Some(parent) = ranks[id].parent {
                ranks[parent].last = ranks[parent].last.max(ranks[id].last);
            }
        }
        Ok(Self(ranks))
    }

    /// The kind of a rank, if it exists.
    #[inline]
    pub fn kind(&self, rank: RankId) -> Option<Kind> {
        self.0.get(rank).map(|rank| rank.kind)
    }

    /// Checks a calm step from a state that `from` holds to one that `to` holds. The error completes
    /// a sentence about the step.
    #[inline]
    pub fn allows(
        &self,
        labels: &Labels,
        cause: Cause,
        from: RankId,
        to: RankId,
        meter: &Meter,
    ) -> Result<(), &'static str> {
        // In preorder, all that comes after a rank's descendants is within a later sibling of it or of
        // an ancestor.
        if to > self.0[from].last {
            return Err("raises the rank");
        }
        let mut around = Some(from);
        while let Some(id) = around {
            meter.count(1);
            let Rank { kind, parent, last } = self.0[id];
            if (id..=last).contains(&to) {
                match kind {
                    Kind::Passing => return Err("stays within a passing rank"),
                    Kind::Starves(starved) if cause.meets(labels, starved) => {
                        return Err("meets the obligation that its rank starves");
                    }
                    Kind::Starves(_) | Kind::Attained => {}
                }
            }
            around = parent;
        }
        Ok(())
    }
}

fn read_kind(chart: &Chart, reader: &mut Reader, rank: RankId) -> Result<Kind> {
    Ok(match reader.u32()? {
        code::PASSING => Kind::Passing,
        code::ATTAINED => Kind::Attained,
        code::STARVES_HEALING => Kind::Starves(ObligationId::HEAL),
        code::STARVES_CLOCK => Kind::Starves(ObligationId::ADVANCE),
        code => {
            let label = LabelId(code.strict_sub(code::STARVES_FIRST_LABEL));
            match chart.labels.items().get(label.index()).and_then(|label| label.serves) {
                Some(obligation) => Kind::Starves(obligation),
                None => reject!("rank {rank} names label {label}, which serves no obligation"),
            }
        }
    })
}
