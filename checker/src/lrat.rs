//! The LRAT rule.
//!
//! A proof adds and deletes clauses. If the live clauses have a model before a step, they have one
//! after it. So a formula from which the empty clause is reached has none.
//!
//! Deleting keeps every model. To add a clause C, suppose that a model M of the live clauses
//! falsifies C. Each hint is a live clause with all but one literal false in M, so M makes that one
//! true. A hint with every literal false shows that there is no such M (RUP). Failing that, let p be
//! C's first literal. For every live clause D that holds ¬p and not p, suppose further that M
//! falsifies the rest of D, and refute that in the same way. Then M with p flipped satisfies each D,
//! every other live clause, and C (RAT).
//!
//! Memory follows the live clauses and the variables. Work is counted in literals visited.

use std::hash::BuildHasher;

use murphy_formats::dimacs::Scanner;
use murphy_formats::lrat::Step;

use crate::error::{reject, require};
use crate::intern::{Fold, Map, Numbering};
use crate::{Error, Limits};

/// Checks that `proof`, in canonical binary LRAT, refutes `clauses`: DIMACS literals with a 0 after
/// each clause. The clauses have the ids 1, 2, … in order.
pub fn refute(clauses: &[i32], proof: &[u8], limits: &Limits) -> Result<(), Error> {
    require!(clauses.last().is_none_or(|&last| last == 0), "the last clause has no closing 0");
    let variables: u32 = clauses.iter().map(|literal| literal.unsigned_abs()).max().unwrap_or(0);
    let mut kernel = Kernel::new(variables, limits);
    for clause in clauses.split_inclusive(|&literal| literal == 0) {
        kernel.premise(&clause[..clause.len() - 1]);
    }
    let mut scanner = Scanner::new(proof, true)?;
    require!(kernel.run(&mut scanner, |_| ())?, "the proof never derives the empty clause");
    require!(scanner.peek()?.is_none(), "the proof goes on after the empty clause");
    Ok(())
}

/// Twice a variable's number in the kernel, plus one if it is negated.
type Literal = u32;

/// The most variables that keep their own numbers. Greater ones are numbered as they appear.
const MOST_DIRECT: u32 = 1 << 24;

/// The live clauses, and what is supposed about a model of them.
pub struct Kernel {
    clauses: Clauses,
    premises: u64,
    direct: u32,
    indirect: Numbering<u32>,
    /// Whether each literal is known to be false, and a list of those that are.
    is_false: Vec<bool>,
    trail: Vec<Literal>,
    work: u64,
    most_work: u64,
}

impl Kernel {
    /// A kernel without clauses. It is fastest on variables up to `variables`.
    pub fn new(variables: u32, limits: &Limits) -> Self {
        let direct: u32 = variables.min(MOST_DIRECT);
        Self {
            clauses: Clauses { buckets: vec![0], words: vec![0], ..Clauses::default() },
            premises: 0,
            direct,
            indirect: Numbering::default(),
            is_false: vec![false; 2 * direct as usize + 2],
            trail: Vec::new(),
            work: 0,
            most_work: limits.work,
        }
    }

    /// Adds the formula's next clause.
    pub fn premise(&mut self, clause: &[i32]) {
        self.premises += 1;
        self.suppose_false(clause);
        self.clauses.insert(self.premises, &self.trail);
        self.backtrack(0);
    }

    /// Checks steps and visits each, until one adds the empty clause (true) or none is left (false).
    pub fn run(
        &mut self,
        proof: &mut Scanner,
        mut visit: impl FnMut(&Step),
    ) -> Result<bool, Error> {
        let (mut step, mut number): (Step, u64) = (Step::default(), 0);
        while step.id.is_none() || !step.literals.is_empty() {
            number += 1;
            match step.read(proof).map_err(Error::from).and_then(|more| self.apply(&step, more)) {
                Ok(true) => visit(&step),
                Err(Error::Rejected(reason)) => {
                    let line = (!proof.binary).then(|| format!(", line {}", proof.line));
                    let id = step.id.map(|id| format!(", clause {id}"));
                    let (line, id) = (line.unwrap_or_default(), id.unwrap_or_default());
                    reject!("the proof's step {number}{line}{id}: {reason}");
                }
                ended => return ended,
            }
        }
        Ok(true)
    }

    fn apply(&mut self, step: &Step, more: bool) -> Result<bool, Error> {
        let Some(id) = step.id else {
            step.hints.iter().for_each(|&id| self.clauses.remove(id));
            return Ok(more);
        };
        require!(id != 0 && self.clauses.find(id).is_none(), "the id is 0 or still in use");
        let tautology: bool = self.suppose_false(&step.literals);
        let length: usize = self.trail.len();
        if !tautology && !self.propagate(step.hints_after(0))? {
            require!(length > 0, "the hints reach no conflict");
            self.check_candidates(step)?;
        }
        self.clauses.insert(id, &self.trail[..length]);
        self.backtrack(0);
        Ok(true)
    }

    /// The RAT case. The clause's first literal is the first on the trail.
    fn check_candidates(&mut self, step: &Step) -> Result<(), Error> {
        let (pivot, shared): (Literal, usize) = (self.trail[0], self.trail.len());
        let groups: Map<u64, usize> =
            step.candidates.iter().map(|group| group.0).zip(1..).collect();
        for place in self.clauses.holding(pivot ^ 1) {
            let (id, literals) = (self.clauses.id(place), self.clauses.literals(place).to_vec());
            self.charge(literals.len())?;
            let mut refuted: bool = literals.contains(&pivot);
            for literal in literals.into_iter().filter(|&literal| literal != pivot ^ 1) {
                refuted |= self.falsify(literal);
            }
            let hints: &[u64] = groups.get(&id).map_or(&[], |&group| step.hints_after(group));
            require!(
                refuted || self.propagate(hints)?,
                "the hints reach no conflict, nor do they for the RAT candidate {id}"
            );
            self.backtrack(shared);
        }
        Ok(())
    }

    /// Makes each hint's one open literal true, and says whether a hint had none.
    fn propagate(&mut self, hints: &[u64]) -> Result<bool, Error> {
        for &hint in hints {
            let Some(place) = self.clauses.find(hint) else {
                reject!("hint {hint} is deleted or was never added");
            };
            let literals: &[Literal] = self.clauses.literals(place);
            // Without a branch on each literal, this loop is what makes checking fast.
            let (mut open, mut unit): (usize, Literal) = (0, 0);
            for &literal in literals {
                let is_open: bool = !self.is_false[literal as usize];
                open += usize::from(is_open);
                unit |= literal * u32::from(is_open);
            }
            self.charge(literals.len())?;
            if open == 0 {
                return Ok(true);
            }
            require!(open == 1, "hint {hint} is not unit: {open} of its literals are not false");
            self.falsify(unit ^ 1);
        }
        Ok(false)
    }

    /// Puts a clause's distinct literals on the trail, and says whether it is a tautology.
    fn suppose_false(&mut self, clause: &[i32]) -> bool {
        let mut tautology = false;
        for &literal in clause {
            let mut variable: u32 = literal.unsigned_abs();
            if variable > self.direct {
                variable = self.direct + 1 + self.indirect.number(variable);
                self.is_false.resize(self.is_false.len().max(2 * variable as usize + 2), false);
            }
            tautology |= self.falsify(2 * variable + u32::from(literal < 0));
        }
        tautology
    }

    /// Makes a literal false, and says whether it was true.
    #[inline]
    fn falsify(&mut self, literal: Literal) -> bool {
        if !std::mem::replace(&mut self.is_false[literal as usize], true) {
            self.trail.push(literal);
        }
        self.is_false[literal as usize ^ 1]
    }

    fn backtrack(&mut self, length: usize) {
        self.trail.drain(length..).for_each(|literal| self.is_false[literal as usize] = false);
    }

    #[inline]
    fn charge(&mut self, literals: usize) -> Result<(), Error> {
        self.work += literals as u64;
        if self.work > self.most_work {
            return Err(Error::Limit("the LRAT proof exceeds the limit on work".into()));
        }
        Ok(())
    }
}

/// The words before a clause's literals: the two halves of its id (0 once it is deleted), the
/// length, and the two halves of the place of the next clause in its bucket.
const HEAD: usize = 5;

/// A hash table of clauses that lie end to end in one vector. A clause's place is where it starts;
/// the place 0 means none. Neighbouring ids share cache lines, which a general table would scatter.
#[derive(Default)]
struct Clauses {
    words: Vec<u32>,
    buckets: Vec<usize>,
    hasher: Fold,
    live: usize,
    dead_words: usize,
    /// The places of the clauses that hold each literal. Only RAT steps need it, so they build it.
    index: Option<Map<Literal, Vec<usize>>>,
}

impl Clauses {
    #[inline]
    fn pair(&self, place: usize) -> u64 {
        u64::from(self.words[place]) | u64::from(self.words[place + 1]) << 32
    }

    #[inline]
    fn id(&self, place: usize) -> u64 {
        self.pair(place)
    }

    #[inline]
    fn literals(&self, place: usize) -> &[Literal] {
        &self.words[place + HEAD..][..self.words[place + 2] as usize]
    }

    /// Ids that differ only in their low bits never collide, and the others only by chance.
    #[inline]
    fn bucket(&self, id: u64) -> usize {
        let high: u64 = id >> self.buckets.len().trailing_zeros();
        (id ^ self.hasher.hash_one(high)) as usize & (self.buckets.len() - 1)
    }

    #[inline]
    fn find(&self, id: u64) -> Option<usize> {
        let mut place: usize = self.buckets[self.bucket(id)];
        while place != 0 && self.id(place) != id {
            place = self.pair(place + 3) as usize;
        }
        (place != 0 && id != 0).then_some(place)
    }

    fn insert(&mut self, id: u64, literals: &[Literal]) {
        if self.live >= self.buckets.len() || self.dead_words > self.words.len() / 4 {
            self.compact();
        }
        let place: usize = self.words.len();
        self.words.extend([id as u32, (id >> 32) as u32, literals.len() as u32, 0, 0]);
        self.words.extend(literals);
        self.live += 1;
        self.link(place);
    }

    /// Enters a clause in its bucket, and in the index if there is one.
    fn link(&mut self, place: usize) {
        let bucket: usize = self.bucket(self.id(place));
        let next = std::mem::replace(&mut self.buckets[bucket], place) as u64;
        self.words[place + 3..place + HEAD].copy_from_slice(&[next as u32, (next >> 32) as u32]);
        if let Some(index) = &mut self.index {
            for &literal in &self.words[place + HEAD..][..self.words[place + 2] as usize] {
                index.entry(literal).or_default().push(place);
            }
        }
    }

    /// Deletes a clause, if it is live.
    fn remove(&mut self, id: u64) {
        if let Some(place) = self.find(id) {
            self.words[place..place + 2].fill(0);
            self.live -= 1;
            self.dead_words += HEAD + self.literals(place).len();
        }
    }

    /// Closes the gaps and enters every clause afresh. The additions or deletions that call for it
    /// also pay for it, and for building the index again.
    fn compact(&mut self) {
        self.index = None;
        self.relink();
    }

    fn relink(&mut self) {
        self.buckets.clear();
        self.buckets.resize((self.live * 3 / 2 + 1).next_power_of_two(), 0);
        let (mut from, mut to): (usize, usize) = (1, 1);
        while from < self.words.len() {
            let size: usize = HEAD + self.literals(from).len();
            if self.id(from) != 0 {
                self.words.copy_within(from..from + size, to);
                self.link(to);
                to += size;
            }
            from += size;
        }
        self.words.truncate(to);
        self.dead_words = 0;
    }

    /// The places of the live clauses that hold `literal`.
    fn holding(&mut self, literal: Literal) -> Vec<usize> {
        if self.index.is_none() {
            self.index = Some(Map::default());
            self.relink();
        }
        let places = self.index.get_or_insert_default().entry(literal).or_default();
        places.retain(|&place| self.words[place..place + 2] != [0, 0]);
        places.clone()
    }
}
