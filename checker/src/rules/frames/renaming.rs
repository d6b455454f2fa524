//! The standard form of a family, which tells whether two families differ only in the names of
//! their points.
//!
//! A renaming picks the points one by one, and gives them the new names from the highest down. The
//! standard form is the least of the sorted families that certain renamings give.
//!
//! Soundness needs only that the standard form is *some* renaming of the family, which it is, as
//! each point is picked exactly once. Two families with one standard form are then renamings of
//! each other, so no family is passed over wrongly.
//!
//! The order of a class also needs the converse, so that no family is listed twice. The renamings
//! that are tried pick next a point whose *profile*, the sizes of the members that hold it, is
//! least. That does not depend on the old names, so two renamings of one family have the same
//! results to choose from.

use murphy_formats::Result;

use super::costs;
use super::families::PointSet;
use crate::semantics::theory::Allowance;

/// The standard form of a family on the points of `whole`. Its members must go by size.
pub(super) fn standard_form(
    family: &[PointSet],
    whole: PointSet,
    allowance: &Allowance,
) -> Result<Vec<PointSet>> {
    least_completion(family, whole, vec![PointSet(0); family.len()], allowance)
}

/// The least result of picking the points that are `left`. `renamed` has the part of each member
/// that has been picked so far.
fn least_completion(
    family: &[PointSet],
    left: PointSet,
    mut renamed: Vec<PointSet>,
    allowance: &Allowance,
) -> Result<Vec<PointSet>> {
    costs::compare_points(allowance, family.len(), left.size() as usize)?;
    let holders = |point: usize| family.iter().filter(move |member| member.contains(point));
    let profile = |point: usize| holders(point).map(|member| member.size());
    let Some(first) = left.points().min_by(|&a, &b| profile(a).cmp(profile(b))) else {
        renamed.sort_unstable();
        return Ok(renamed);
    };
    let mut completions = Vec::new();
    for point in left.points().filter(|&point| profile(point).eq(profile(first))) {
        // Points that are in the same members give the same results, so only the first is tried.
        let mut earlier = left.points().take_while(|&other| other < point);
        if earlier.any(|other| holders(other).eq(holders(point))) {
            continue;
        }
        let pick = |(part, member): (&PointSet, &PointSet)| {
            PointSet(part.0 << 1 | u64::from(member.contains(point)))
        };
        let longer = renamed.iter().zip(family).map(pick).collect();
        completions.push(least_completion(family, left.without(point), longer, allowance)?);
    }
    Ok(completions.into_iter().min().expect("the first point with the least profile is tried"))
}
