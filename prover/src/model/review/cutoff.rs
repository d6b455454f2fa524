//! Whether the bound `events` keeps anything from a proof.

use murphy_checker::Error;

use super::explore::{Tree, Walker};
use super::space::{Hop, Space, State};

/// The chance of a fault at each event, for each walk in turn. Faults can make a timeline longer.
const FAULT_CHANCES: [f64; 3] = [0.0, 0.1, 0.5];

/// What the bound does.
pub enum Cutoff {
    /// Longer timelines, if there are any, reach no other state and no failure.
    Harmless,
    /// A timeline was seen to go on past it.
    Seen,
    /// The work ran out first.
    Unknown,
}

/// Looks for what happens after `depth` events.
pub fn search(space: &mut Space, depth: u64, work: u64) -> Cutoff {
    space.table.ration.grant(work / 2);
    if let Ok(cutoff) = look_past_last_layer(space, depth) {
        return cutoff;
    }
    space.table.ration.grant(work / 2);
    walk_past(space, depth).unwrap_or(Cutoff::Unknown)
}

fn look_past_last_layer(space: &mut Space, depth: u64) -> Result<Cutoff, Error> {
    let mut tree = Tree::new(&space.starts);
    while let Some((id, visit)) = tree.pop() {
        let hops: Vec<Hop> = space.hops(&visit.state, u32::MAX)?;
        let leads_further: bool = tree.expand(space, id, &hops)?;
        if visit.depth == depth && (leads_further || hops.contains(&Hop::Fail)) {
            return Ok(Cutoff::Seen);
        }
    }
    Ok(Cutoff::Harmless)
}

/// Walks at random until a timeline has more than `depth` events, or the work runs out.
fn walk_past(space: &mut Space, depth: u64) -> Result<Cutoff, Error> {
    let mut walker = Walker::new();
    for fault_chance in FAULT_CHANCES.into_iter().cycle() {
        let mut state: State = space.end_of(&[walker.start(space)]);
        let mut length: u64 = 0;
        while walker.wander(space, &mut state, fault_chance)?.is_some() {
            length += 1;
            if length > depth {
                return Ok(Cutoff::Seen);
            }
        }
    }
    Ok(Cutoff::Unknown)
}
