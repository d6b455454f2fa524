//! Refuting a formula by unit propagation alone.
//!
//! CaDiCaL allocates and frees each clause by itself, and for a large and easy formula that is nearly
//! all of its time. A few flat tables cost far less, so little is lost where they find no conflict.

use murphy_formats::dimacs::greatest_variable;

use crate::encode::lrat::{Hint, Trace, Unused};

/// A refutation in one step, if unit propagation finds a conflict in `clauses`. Those are as for
/// [`solve`](super::solve). A clause that repeats its one open literal is not seen to be unit.
pub fn refute_by_propagation(clauses: &[i32]) -> Option<Vec<u8>> {
    let mut propagation = Propagation::new(clauses)?;
    let conflict: Position = propagation.find_conflict()?;
    let hints = propagation.causes(conflict).into_iter();
    let mut trace = Trace::new(propagation.open.len());
    trace.add(&[], hints.map(|clause| Hint { clause: clause.index() + 1, is_candidate: false }));
    trace.trimmed(Unused::Keep)
}

/// A clause's position in the formula, from 0.
#[derive(Clone, Copy, Default)]
struct Position(u32);

impl Position {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A literal's place in a table that has one entry for each.
fn slot(literal: i32) -> usize {
    2 * literal.unsigned_abs() as usize + usize::from(literal < 0)
}

/// A literal that is true, and the clause that made it so.
#[derive(Clone, Copy)]
struct Implied {
    literal: i32,
    reason: Position,
}

struct Propagation<'a> {
    literals: &'a [i32],
    /// Where each clause begins in `literals`, and where the last one ends.
    clause_starts: Vec<u32>,
    /// The clauses that hold each literal, end to end.
    holders: Vec<Position>,
    /// Where those of each literal begin, and where the last end.
    holder_starts: Vec<u32>,
    /// For each clause, how many of its literals have not been propagated as false.
    open: Vec<u32>,
    is_true: Vec<bool>,
    trail: Vec<Implied>,
}

impl<'a> Propagation<'a> {
    /// There is none for a formula that is too long for positions of 32 bits.
    fn new(literals: &'a [i32]) -> Option<Self> {
        u32::try_from(literals.len()).ok()?;
        let slots: usize = 2 * (greatest_variable(literals) as usize + 1);
        let mut clause_starts: Vec<u32> = vec![0];
        let mut holder_starts: Vec<u32> = vec![0; slots + 1];
        for (place, &literal) in literals.iter().enumerate() {
            match literal {
                0 => clause_starts.push(place as u32 + 1),
                _ => holder_starts[slot(literal)] += 1,
            }
        }
        // Each count becomes the end of its list, and filling the list moves it to the start.
        let mut total: u32 = 0;
        for entry in &mut holder_starts {
            total += *entry;
            *entry = total;
        }
        let mut holders: Vec<Position> = vec![Position::default(); total as usize];
        let mut clause = Position(0);
        for &literal in literals {
            if literal == 0 {
                clause.0 += 1;
                continue;
            }
            let start: &mut u32 = &mut holder_starts[slot(literal)];
            *start -= 1;
            holders[*start as usize] = clause;
        }
        let open: Vec<u32> = clause_starts.windows(2).map(|ends| ends[1] - ends[0] - 1).collect();
        let (is_true, trail) = (vec![false; slots], Vec::new());
        Some(Self { literals, clause_starts, holders, holder_starts, open, is_true, trail })
    }

    fn clause(&self, clause: Position) -> &'a [i32] {
        let [start, end] = [0, 1].map(|next| self.clause_starts[clause.index() + next] as usize);
        &self.literals[start..end - 1]
    }

    /// A clause whose literals have all become false.
    fn find_conflict(&mut self) -> Option<Position> {
        for clause in (0..self.open.len() as u32).map(Position) {
            if self.open[clause.index()] <= 1 && !self.satisfy(clause) {
                return Some(clause);
            }
        }
        let mut propagated: usize = 0;
        while let Some(&Implied { literal, .. }) = self.trail.get(propagated) {
            propagated += 1;
            let falsified: usize = slot(-literal);
            for place in self.holder_starts[falsified]..self.holder_starts[falsified + 1] {
                let clause: Position = self.holders[place as usize];
                self.open[clause.index()] -= 1;
                if self.open[clause.index()] == 1 && !self.satisfy(clause) {
                    return Some(clause);
                }
            }
        }
        None
    }

    /// Makes true the only literal of a clause that may not be false, and says whether it could.
    fn satisfy(&mut self, clause: Position) -> bool {
        let is_not_false = |&&literal: &&i32| !self.is_true[slot(-literal)];
        let Some(&literal) = self.clause(clause).iter().find(is_not_false) else { return false };
        if !self.is_true[slot(literal)] {
            self.is_true[slot(literal)] = true;
            self.trail.push(Implied { literal, reason: clause });
        }
        true
    }

    /// The clauses that led to a conflict, in the order in which they became unit, and then its own.
    fn causes(&self, conflict: Position) -> Vec<Position> {
        let mut is_needed: Vec<bool> = vec![false; self.is_true.len()];
        let mut causes: Vec<Position> = Vec::new();
        let mut earlier = self.trail.iter().rev();
        let mut next: Option<Position> = Some(conflict);
        while let Some(clause) = next {
            causes.push(clause);
            for &literal in self.clause(clause) {
                is_needed[slot(-literal)] = true;
            }
            next = earlier.find(|it| is_needed[slot(it.literal)]).map(|it| it.reason);
        }
        causes.reverse();
        causes
    }
}

#[cfg(test)]
mod tests {
    use murphy_checker::Limits;
    use murphy_checker::rules::lrat;
    use rand::seq::index::sample;
    use rand::{Rng as _, SeedableRng as _};
    use rand_chacha::ChaCha8Rng;

    use super::refute_by_propagation;
    use crate::sat::split;

    /// Unit propagation by its definition.
    fn has_conflict(clauses: &[i32]) -> bool {
        let mut units: Vec<i32> = Vec::new();
        for clause in split(clauses).flat_map(|_| split(clauses)) {
            let open: Vec<&i32> = clause.iter().filter(|&&it| !units.contains(&-it)).collect();
            match open[..] {
                [] => return true,
                [&unit] => units.push(unit),
                _ => {}
            }
        }
        false
    }

    #[test]
    fn every_conflict_is_found_and_the_checker_follows_it() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut refuted: usize = 0;
        for _ in 0..1000 {
            let mut clauses: Vec<i32> = Vec::new();
            for _ in 0..random.random_range(0..40) {
                let length: usize = [1, 2, 2, 2, 2, 3, 3, 4][random.random_range(0..8)];
                for variable in sample(&mut random, 10, length) {
                    clauses.push((variable as i32 + 1) * if random.random() { 1 } else { -1 });
                }
                clauses.push(0);
            }
            let proof: Option<Vec<u8>> = refute_by_propagation(&clauses);
            assert_eq!(proof.is_some(), has_conflict(&clauses), "{clauses:?}");
            if let Some(proof) = proof {
                lrat::refute(&clauses, &proof, &Limits::default()).unwrap();
                refuted += 1;
            }
        }
        assert!((200..800).contains(&refuted), "{refuted}");
    }

    #[test]
    fn empty_clauses_and_repeats_give_right_proofs() {
        let cases: [&[i32]; 3] =
            [&[1, 0, 0], &[1, 0, -1, -1, 0], &[1, 0, -1, 2, -1, 0, 1, -1, 0, -2, 3, 0, -2, -3, 0]];
        for clauses in cases {
            let proof: Vec<u8> = refute_by_propagation(clauses).unwrap();
            lrat::refute(clauses, &proof, &Limits::default()).unwrap();
        }
    }
}
