//! Split trees: from the properties to the boxes that forbid a state.
//!
//! **Statement.** Every state that is sought, and whose parts' states are numbered, is in one of
//! the boxes, whatever the certificate says.
//!
//! **Why it is sound.** A property is split into instances, of which one is sought wherever the
//! property is. The roots of an instance's trees cover every such state (for a `settled`, every
//! state at rest). At each node of a tree the certificate says whether to evaluate the instance:
//!
//! - If not, the node's region is forbidden.
//! - If so, and the evaluation reads a slot or the clock that is not fixed yet, the region is split
//!   by every value that this has in it. The children cover the region.
//! - Otherwise the evaluation has read only what is fixed, so its result holds throughout the
//!   region, which is forbidden if that is what is sought.
//!
//! **Example.** For the invariant `!(A.leads && B.leads)`, the root needs `A.leads`, and is split
//! into the states of `A` where that is false and those where it is true. In the first the invariant
//! holds. The second is split by `B.leads`, which leaves one box: `A` leads and `B` leads.

mod region;
mod tree;

use murphy_formats::mph::PropertyKind;
use murphy_formats::{Result, reject, require};

pub use self::region::{Region, at_rest, forbid, rests};
use self::tree::Trees;
use super::chart::Chart;
use super::costs;
use super::relation::Named;
use super::sought::Sought;
use super::system::System;
use crate::base::meter::Meter;
use crate::semantics::mph::Instance;

/// Says whether to evaluate the next node of a tree, given its region.
pub type Guide<'a> = &'a mut dyn FnMut(&Region) -> Result<bool>;

/// The boxes of a certificate's split trees, which must use up `splits` exactly.
pub fn certified(
    chart: &Chart,
    system: &System,
    sought: &Sought,
    splits: &[bool],
) -> Result<Vec<Named<usize>>> {
    let mut unread = splits.iter();
    let boxes = boxes(chart, system, sought, &mut |_| match unread.next() {
        Some(&evaluate) => Ok(evaluate),
        None => reject!("the split trees are cut short after {} nodes", splits.len()),
    })?;
    require!(unread.len() == 0, "the split trees have nodes left over: {}", unread.len());
    Ok(boxes)
}

/// The boxes of the trees that `guide` chooses, each named by its property's position. There is a
/// tree for each property, instance and root, nested in that order.
pub fn boxes(
    chart: &Chart,
    system: &System,
    sought: &Sought,
    guide: Guide,
) -> Result<Vec<Named<usize>>> {
    let (model, meter) = (chart.model, Meter::new(&chart.model.limits));
    let mut boxes = Vec::new();
    for &property in &sought.properties {
        let is_settled = model.properties[property].kind == PropertyKind::Settled;
        let mut roots = if is_settled { at_rest(chart)? } else { vec![Region::new()] };
        model.meter.spend(costs::PROPERTY_WORK)?;
        // One instance of a `reachable` may be true where an earlier one fails, and so the whole
        // is not. The guide may therefore have it taken whole.
        let is_split = sought.is_violation() || guide(&Region::new())?;
        let instances =
            if is_split { model.instances(property)? } else { vec![Instance::whole(property)] };
        for instance in &instances {
            let leaves = Trees::new(chart, sought, instance, guide, &meter).leaves(&mut roots)?;
            for region in region::merge(leaves)? {
                let relations = forbid(system, &region, is_settled);
                model.meter.spend(if is_settled { system.cells.len() } else { 0 })?;
                meter.hold(costs::box_bytes(relations.len()))?;
                boxes.push(Named { name: property, relations });
            }
        }
    }
    Ok(boxes)
}
