//! Tarjan's strongly connected components of some states under their calm steps, without recursion.

use super::instance::Instance;
use super::pace::Pace;
use crate::Error;

/// A state's mark is one of these, or its position on the stack counted from `FIRST_OPEN`, or the
/// level of its finished component counted from `FIRST_FINISHED`.
const OUTSIDE: u32 = 0;
const UNVISITED: u32 = 1;
const FIRST_OPEN: u32 = 2;
const FIRST_FINISHED: u32 = 1 << 31;

/// A component that has just been found.
pub struct Component<'a> {
    pub states: &'a [u32],
    /// It is greater than that of each other component that a calm step from here leads to.
    pub level: u32,
    marks: &'a [u32],
}

impl Component<'_> {
    /// Whether it has the target of one of its own calm steps.
    #[inline]
    pub fn has(&self, target: u32) -> bool {
        (FIRST_OPEN..FIRST_FINISHED).contains(&self.marks[target as usize])
    }
}

/// A state whose steps are being followed.
struct Frame {
    state: u32,
    /// How many of them have been.
    followed: u32,
    /// The least mark of an open state that it is known to reach.
    lowest: u32,
    /// The least level that its component can have.
    level: u32,
}

/// The memory of the search, which one set of states after another can use.
pub struct Components {
    marks: Vec<u32>,
    stack: Vec<u32>,
    frames: Vec<Frame>,
}

impl Components {
    pub fn new(states: usize) -> Self {
        Self { marks: vec![OUTSIDE; states], stack: Vec::new(), frames: Vec::new() }
    }

    /// Visits the components of `states`, leaving out the steps to all others.
    pub fn each(
        &mut self,
        instance: &Instance,
        states: &[u32],
        pace: &Pace,
        visit: &mut impl FnMut(Component),
    ) -> Result<(), Error> {
        for &state in states {
            self.marks[state as usize] = UNVISITED;
        }
        // Most steps lead to later states, so from the back the search stays shallow and local.
        for &root in states.iter().rev() {
            if self.marks[root as usize] == UNVISITED {
                self.open(root);
            }
            while let Some(frame) = self.frames.last_mut() {
                if let Some(unvisited) = follow(instance, frame, &self.marks) {
                    self.open(unvisited);
                } else {
                    pace.spend(1 + frame.followed as usize)?;
                    self.close(visit);
                }
            }
        }
        for &state in states {
            self.marks[state as usize] = OUTSIDE;
        }
        Ok(())
    }

    #[inline]
    fn open(&mut self, state: u32) {
        let mark: u32 = FIRST_OPEN + self.stack.len() as u32;
        self.marks[state as usize] = mark;
        self.stack.push(state);
        self.frames.push(Frame { state, followed: 0, lowest: mark, level: 0 });
    }

    /// Leaves the last frame, all of whose steps have been followed.
    #[inline]
    fn close(&mut self, visit: &mut impl FnMut(Component)) {
        let Frame { state, lowest, mut level, .. } = self.frames.pop().expect("there is a frame");
        if lowest == self.marks[state as usize] {
            let first = (lowest - FIRST_OPEN) as usize;
            visit(Component { states: &self.stack[first..], level, marks: &self.marks });
            for member in self.stack.drain(first..) {
                self.marks[member as usize] = FIRST_FINISHED + level;
            }
            level += 1;
        }
        if let Some(parent) = self.frames.last_mut() {
            parent.lowest = parent.lowest.min(lowest);
            parent.level = parent.level.max(level);
        }
    }
}

/// Follows the steps of a frame as far as the next that leads to an unvisited state, and gives that.
#[inline]
fn follow(instance: &Instance, frame: &mut Frame, marks: &[u32]) -> Option<u32> {
    for edge in &instance.edges.of(frame.state)[frame.followed as usize..] {
        frame.followed += 1;
        if !edge.is_calm(instance.timely) {
            continue;
        }
        match marks[edge.to as usize] {
            OUTSIDE => {}
            UNVISITED => return Some(edge.to),
            finished @ FIRST_FINISHED.. => {
                frame.level = frame.level.max(finished - FIRST_FINISHED + 1)
            }
            open => frame.lowest = frame.lowest.min(open),
        }
    }
    None
}
