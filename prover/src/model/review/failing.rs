//! Whether the evaluation of a property fails in some state.

use murphy_checker::Error;
use murphy_checker::semantics::mph::{Failure, Instance, PropertyValue, Read};

use super::explore::{Tree, Walker};
use super::space::{Hop, Space, State};

/// The chance of a fault at each event, for each walk in turn.
const FAULT_CHANCES: [f64; 3] = [0.0, 0.1, 0.5];
/// A walk that could go on for ever is begun again after so many events.
const LONGEST_WALK: u64 = 200;

/// A state in which the evaluation fails.
pub struct Failing {
    /// The way there from the start.
    pub path: Vec<Hop>,
    pub failure: Failure,
}

/// Looks for such a state within `depth` events: among the nearest, and then at random.
pub fn search(
    space: &mut Space,
    property: usize,
    depth: Option<u64>,
    work: u64,
) -> Option<Failing> {
    let depth: u64 = depth.unwrap_or(u64::MAX);
    space.table.ration.grant(work / 2);
    if let Ok(found) = nearest(space, property, depth) {
        return found;
    }
    space.table.ration.grant(work / 2);
    at_random(space, property, depth.min(LONGEST_WALK)).ok()
}

fn nearest(space: &mut Space, property: usize, depth: u64) -> Result<Option<Failing>, Error> {
    let mut tree = Tree::new(&space.starts);
    while let Some((id, visit)) = tree.pop() {
        if let Some(failure) = failure_in(space, &visit.state, property)? {
            return Ok(Some(Failing { path: tree.path(id), failure }));
        }
        if visit.depth < depth {
            let hops: Vec<Hop> = space.hops(&visit.state, u32::MAX)?;
            tree.expand(space, id, &hops)?;
        }
    }
    Ok(None)
}

/// Walks until it meets one, or the work runs out.
fn at_random(space: &mut Space, property: usize, depth: u64) -> Result<Failing, Error> {
    let mut walker = Walker::new();
    loop {
        for fault_chance in FAULT_CHANCES {
            let mut path: Vec<Hop> = vec![walker.start(space)];
            let mut state: State = space.end_of(&path);
            space.table.ration.charge(state.work())?;
            while path.len() as u64 <= depth
                && let Some(hop) = walker.wander(space, &mut state, fault_chance)?
            {
                path.push(hop);
                if let Some(failure) = failure_in(space, &state, property)? {
                    return Ok(Failing { path, failure });
                }
            }
        }
    }
}

fn failure_in(space: &mut Space, state: &State, property: usize) -> Result<Option<Failure>, Error> {
    space.table.ration.charge(state.work())?;
    let table = &space.table;
    let world = |read: Read| match read {
        Read::Slot { part, slot } => {
            // The monitors are the part after the last node.
            let local = state.nodes.get(part).copied().unwrap_or(state.monitors);
            table.locals[local].slots.get(slot as usize).cloned()
        }
        Read::Clock => Some(state.now.into()),
    };
    Ok(match table.model.evaluate(&Instance::whole(property), &world)? {
        PropertyValue::Failed(failure) => Some(failure),
        PropertyValue::True | PropertyValue::False | PropertyValue::Needs(_) => None,
    })
}
