//! What the models need for Stateright's symmetry reduction, which stores a state under the
//! fingerprint of a representative. As in Stateright's own examples, that is the state with its
//! interchangeable nodes sorted. Ties may leave an orbit several representatives, which costs
//! states and never hides one.

use std::collections::HashSet;
use std::hash::Hash;
use std::ops::Range;

use stateright::Model;

/// A message has three bits for a node.
pub const MOST_NODES: usize = 8;

pub trait Symmetric: Model {
    /// Stateright takes a plain function, which cannot see the model.
    fn representative(&self) -> fn(&Self::State) -> Self::State;
}

/// The new number of each node.
pub struct Renaming([u8; MOST_NODES]);

impl Renaming {
    /// Puts the nodes of `group` in the order of their keys, or gives `None` if they are in it.
    pub fn sorting(group: Range<u8>, keys: &[u64; MOST_NODES]) -> Option<Self> {
        let places: Range<usize> = group.start.into()..group.end.into();
        if keys[places.clone()].is_sorted() {
            return None;
        }
        let mut order: [u8; MOST_NODES] = std::array::from_fn(|node| node as u8);
        order[places].sort_by_key(|&node| keys[usize::from(node)]);
        let mut numbers = [0; MOST_NODES];
        for (number, node) in (0..).zip(order) {
            numbers[usize::from(node)] = number;
        }
        Some(Self(numbers))
    }

    pub fn node(&self, node: u8) -> u8 {
        self.0[usize::from(node)]
    }

    /// Renames a mask of nodes.
    pub fn set(&self, set: u8) -> u8 {
        (0..)
            .zip(self.0)
            .fold(0, |renamed, (node, new): (u8, u8)| renamed | (set >> node & 1) << new)
    }

    /// Moves the items of an array whose first belongs to the node `first`.
    pub fn items<T: Copy, const N: usize>(&self, items: &mut [T; N], first: u8) {
        for (&new, item) in self.0[first.into()..].iter().zip(*items) {
            items[usize::from(new - first)] = item;
        }
    }
}

/// Spreads a number's bits, so that a sum of the results stands for a multiset.
pub fn mix(number: u64) -> u64 {
    let product: u64 = (number ^ number >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

/// Up to eight small fields as one number.
pub fn pack<const N: usize>(fields: [u8; N]) -> u64 {
    fields.iter().fold(0, |packed, &field| packed << 8 | u64::from(field))
}

/// Visits every state, and panics unless its representative is reachable too and has as many
/// successors. Gives the number of states.
pub fn audit<M: Symmetric<State: Clone + Eq + Hash>>(model: &M) -> usize {
    let mut waiting: Vec<M::State> = model.init_states();
    let mut reached: HashSet<M::State> = waiting.iter().cloned().collect();
    while let Some(state) = waiting.pop() {
        for next in model.next_states(&state) {
            if reached.insert(next.clone()) {
                waiting.push(next);
            }
        }
    }
    let representative = model.representative();
    for state in &reached {
        let image: M::State = representative(state);
        assert!(reached.contains(&image), "a representative is not reachable");
        assert_eq!(model.next_states(&image).len(), model.next_states(state).len());
    }
    reached.len()
}
