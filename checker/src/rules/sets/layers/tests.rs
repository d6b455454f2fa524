//! The sweep, the walk and the sieve, compared with going through lists of states.

#![expect(clippy::arithmetic_side_effects, reason = "the numbers are tiny")]

use std::collections::BTreeSet;

use super::Layers;
use crate::Limits;
use crate::cells::relation::{Constraint, Level, Move, Pair, Queues, Relation};
use crate::rules::sets::diagram::Diagram;

/// Each of the three cells is 0 or 1.
type State = [u32; 3];
type States = BTreeSet<State>;

/// The states whose numbers are the positions of the ones in `bits`.
fn states(bits: u8) -> States {
    let members = (0..8).filter(|number| bits >> number & 1 == 1);
    members.map(|number: u32| [number >> 2, number >> 1 & 1, number & 1]).collect()
}

/// Every move that has one of a few relations, or none, on each cell. They fill several batches, and
/// many end alike though the sieve treats them differently.
fn all_moves() -> Vec<Move> {
    let relations = [
        Relation::Pairs(vec![Pair { value: 0, next: 1 }]),
        Relation::Add { least: 1, most: i64::MAX, amount: -1 },
        Relation::Mark { least: 1 },
        Relation::must_be(0),
    ];
    let mut moves = vec![Move::new()];
    for level in (0..3).map(Level) {
        for shorter in moves.clone() {
            for relation in relations.iter().cloned() {
                moves.push([shorter.clone(), vec![Constraint { level, relation }]].concat());
            }
        }
    }
    moves
}

fn successor(relations: &Move, mut state: State) -> Option<State> {
    for Constraint { level, relation } in relations {
        let (cell, mut next) = (&mut state[level.0 as usize], Vec::new());
        relation.image(*cell, &mut Queues::default(), &mut next).unwrap();
        *cell = *next.first()?;
    }
    Some(state)
}

fn escapes(relations: &Move, from: &States, into: &States) -> bool {
    from.iter().filter_map(|&state| successor(relations, state)).any(|next| !into.contains(&next))
}

#[derive(Default)]
struct Encoder {
    bytes: Vec<u8>,
    /// The set of each finished vertex, with 0 in the cells before its level.
    finished: Vec<States>,
}

impl Encoder {
    fn reference(&mut self, set: States, earliest: usize) {
        let Some(level) = (0..3).find(|&level| set.iter().any(|state| state[level] != 0)) else {
            return self.bytes.push(1);
        };
        if let Some(age) = self.finished.iter().rev().position(|other| *other == set) {
            return self.bytes.push(age as u8 + 2);
        }
        let values: BTreeSet<u32> = set.iter().map(|state| state[level]).collect();
        self.bytes.extend([0, (level - earliest) as u8, values.len() as u8 - 1]);
        let mut least = 0;
        for value in values {
            self.bytes.push((value - least) as u8);
            let mut child: Vec<State> = set.iter().copied().collect();
            child.retain(|state| state[level] == value);
            child.iter_mut().for_each(|state| state[level] = 0);
            self.reference(child.into_iter().collect(), level + 1);
            least = value + 1;
        }
        self.finished.push(set);
    }
}

/// The position of the move that is reported to lead from `from` out of `into`.
fn reported(from: &States, into: &States, moves: &[&Move], threads: usize) -> Option<usize> {
    let mut encoder = Encoder::default();
    encoder.reference(from.clone(), 0);
    encoder.reference(into.clone(), 0);
    let diagram = Diagram::parse(&encoder.bytes, &vec![1; 3].into()).unwrap();
    let (queues, limits) = (&Queues::default(), &Limits::default());
    let layers = Layers { diagram, queues, limits, is_inductive: false, events: None, threads };
    layers.any_leads_out_of_next(moves).unwrap().map(|escape| escape.position)
}

fn pairs_of_sets() -> impl Iterator<Item = (States, States)> {
    let of = |from: u8| [from, from | from.rotate_left(3), !(1 << (from % 8))].map(|to| (from, to));
    (1..=u8::MAX).flat_map(of).map(|(from, into)| (states(from), states(into)))
}

#[test]
fn the_first_move_that_escapes_is_named_at_any_number_of_threads() {
    let moves = all_moves();
    let mut sorted: Vec<&Move> = moves.iter().collect();
    sorted.sort_by_key(|relations| relations.first().map_or(Level(0), |first| first.level));
    for (from, into) in pairs_of_sets() {
        let expected = sorted.iter().position(|relations| escapes(relations, &from, &into));
        for threads in [1, 3] {
            assert_eq!(reported(&from, &into, &sorted, threads), expected, "{from:?} to {into:?}");
        }
    }
}

#[test]
fn what_harmless_moves_leave_in_the_memo_hides_no_escape() {
    let moves = all_moves();
    let mut found = 0;
    for (from, into) in pairs_of_sets() {
        let (harmful, harmless): (Vec<&Move>, Vec<&Move>) =
            moves.iter().partition(|relations| escapes(relations, &from, &into));
        assert_eq!(reported(&from, &into, &harmless, 1), None, "{from:?} to {into:?}");
        for &relations in harmful.iter().rev().step_by(7) {
            let asked = [harmless.as_slice(), &[relations]].concat();
            assert_eq!(reported(&from, &into, &asked, 1), Some(harmless.len()), "{relations:?}");
            found += 1;
        }
    }
    assert!(found > 500, "only {found} escapes were tried");
}
