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

use murphy_formats::{Error, Result, dimacs::Scanner, lrat::Step, reject, require, within};

use crate::Limits;
use crate::base::intern::{Fold, Map, Numbering};

/// Checks that `proof`, in canonical binary LRAT, refutes `clauses`: DIMACS literals with a 0 after
/// each clause. The clauses have the ids 1, 2, … in order.
pub fn refute(clauses: &[i32], proof: &[u8], limits: &Limits) -> Result {
    require!(clauses.last().is_none_or(|&last| last == 0), "the last clause has no closing 0");
    let variables: u32 = clauses.iter().map(|literal| literal.unsigned_abs()).max().unwrap_or(0);
    let mut kernel = Kernel::new(variables, limits);
    for clause in clauses.split_inclusive(|&literal| literal == 0) {
        kernel.premise(&clause[..clause.len() - 1]);
    }
    let mut scanner = Scanner::new(proof, true)?;
    require!(kernel.run(&mut scanner, &mut |_| ())?, "the proof never derives the empty clause");
    require!(scanner.peek()?.is_none(), "the proof goes on after the empty clause");
    Ok(())
}

/// Is shown each step once it is checked.
pub type Visit<'a> = &'a mut dyn FnMut(&Step);

/// Twice a variable's number in the kernel, plus one if it is negated.
type Literal = u32;

/// The most variables that keep their own numbers. Greater ones are numbered as they appear.
const MOST_DIRECT: u32 = 1 << 24;

/// The live clauses, and what is supposed about a model of them.
#[derive(Default)]
pub(crate) struct Kernel {
    clauses: Clauses,
    premises: u64,
    pub(crate) has_empty_premise: bool,
    direct: u32,
    indirect: Numbering<u32>,
    /// Whether each literal is known to be false, and a list of those that are.
    is_false: Vec<bool>,
    trail: Vec<Literal>,
    /// The places of the hints that are being followed.
    places: Vec<usize>,
    work_left: u64,
}

impl Kernel {
    /// A kernel without clauses. It is fastest on variables up to `variables`.
    pub fn new(variables: u32, limits: &Limits) -> Self {
        let direct: u32 = variables.min(MOST_DIRECT);
        let clauses = Clauses { buckets: vec![0], words: vec![0], ..Clauses::default() };
        let is_false: Vec<bool> = vec![false; 2 * direct as usize + 2];
        Self { clauses, direct, is_false, work_left: limits.work, ..Self::default() }
    }

    /// Adds the formula's next clause.
    pub fn premise(&mut self, clause: &[i32]) {
        self.premises += 1;
        self.has_empty_premise |= clause.is_empty();
        self.suppose_false(clause);
        self.clauses.insert(self.premises, &self.trail);
        self.backtrack(0);
    }

    /// Checks steps and visits each, until one adds the empty clause (true) or none is left (false).
    pub fn run(&mut self, proof: &mut Scanner, visit: Visit) -> Result<bool> {
        let (mut step, mut number): (Step, u64) = (Step::default(), 0);
        while !step.refutes() && proof.peek()?.is_some() {
            number += 1;
            // Places have 32 bits, and are not followed once one has overflowed.
            within(self.clauses.words.len(), u32::MAX.into(), "words in the live clauses")?;
            let checked = step.read(proof).and_then(|()| self.apply(&step));
            if let Err(Error::Rejected(reason)) = checked {
                let id = step.id.map(|id| format!(" (clause {id})")).unwrap_or_default();
                reject!("step {number}{id} of the proof{}: {reason}", proof.place());
            }
            checked.map(|()| visit(&step))?;
        }
        Ok(step.refutes())
    }

    fn apply(&mut self, step: &Step) -> Result {
        let Some(id) = step.id else {
            step.hints.iter().for_each(|&id| self.clauses.remove(id));
            return Ok(());
        };
        require!(id != 0 && self.clauses.find(id).1 == 0, "the id is 0 or still in use");
        let tautology: bool = self.suppose_false(&step.literals);
        let length: usize = self.trail.len();
        if !tautology && !self.propagate(step.hints_after(0))? {
            require!(length > 0, "the hints reach no conflict");
            self.check_candidates(step)?;
        }
        self.clauses.insert(id, &self.trail[..length]);
        self.backtrack(0);
        Ok(())
    }

    /// The RAT case. The clause's first literal is the first on the trail.
    fn check_candidates(&mut self, step: &Step) -> Result {
        let (pivot, shared): (Literal, usize) = (self.trail[0], self.trail.len());
        let groups: Map<u64, usize> = step.candidates.iter().map(|&(id, _)| id).zip(1..).collect();
        for place in self.clauses.holding(pivot ^ 1) {
            let (id, literals) = (self.clauses.id(place), self.clauses.literals(place).to_vec());
            charge(&mut self.work_left, literals.len())?;
            let mut refuted: bool = literals.contains(&pivot);
            for literal in literals.into_iter().filter(|&literal| literal != pivot ^ 1) {
                refuted |= self.falsify(literal);
            }
            let hints: &[u64] = groups.get(&id).map_or(&[], |&group| step.hints_after(group));
            refuted = refuted || self.propagate(hints)?;
            require!(refuted, "the hints reach no conflict, alone or for RAT candidate {id}");
            self.backtrack(shared);
        }
        Ok(())
    }

    /// Makes each hint's one open literal true, and says whether a hint had none.
    fn propagate(&mut self, hints: &[u64]) -> Result<bool> {
        // Looking all of them up first lets the cache misses overlap.
        self.places.clear();
        self.places.extend(hints.iter().map(|&hint| self.clauses.find(hint).1));
        for (index, hint) in hints.iter().enumerate() {
            let place: usize = self.places[index];
            require!(place != 0, "hint {hint} is deleted or was never added");
            let literals: &[Literal] = self.clauses.literals(place);
            // Without a branch on each literal, this loop is what makes checking fast.
            let (mut open, mut unit): (u64, Literal) = (0, 0);
            for &literal in literals {
                let is_open: bool = !self.is_false[literal as usize];
                open = open.wrapping_add(is_open.into());
                unit = if is_open { literal } else { unit };
            }
            charge(&mut self.work_left, literals.len())?;
            if open == 0 {
                return Ok(true);
            }
            require!(open == 1, "hint {hint} is not unit: several of its literals are not false");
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
    fn falsify(&mut self, literal: Literal) -> bool {
        if !std::mem::replace(&mut self.is_false[literal as usize], true) {
            self.trail.push(literal);
        }
        self.is_false[literal as usize ^ 1]
    }

    fn backtrack(&mut self, length: usize) {
        self.trail.drain(length..).for_each(|literal| self.is_false[literal as usize] = false);
    }
}

fn charge(work_left: &mut u64, literals: usize) -> Result {
    let exceeded = || Error::Limit("the LRAT proof exceeds --max-work".into());
    work_left.checked_sub(literals as u64).map(|left| *work_left = left).ok_or_else(exceeded)
}

/// The words before a clause's literals: two for its id (0 once it is deleted), the place of the
/// next clause in its bucket, and its length.
const NEXT: usize = 2;
const HEAD: usize = 4;

/// A hash table of clauses that lie end to end in one vector. A clause's place is where it starts;
/// the place 0 means none. Neighbouring ids share cache lines, which a general table would scatter.
#[derive(Default)]
struct Clauses {
    words: Vec<u32>,
    buckets: Vec<u32>,
    hasher: Fold,
    live: usize,
    dead_words: usize,
    /// The places of the clauses that hold each literal. Only RAT steps need it, so they build it.
    index: Option<Map<Literal, Vec<u32>>>,
}

impl Clauses {
    fn id(&self, place: usize) -> u64 {
        u64::from(self.words[place + 1]) << 32 | u64::from(self.words[place])
    }

    fn literals(&self, place: usize) -> &[Literal] {
        &self.words[place + HEAD..][..self.words[place + HEAD - 1] as usize]
    }

    /// Ids that differ only in their low bits never collide, and the others only by chance.
    fn bucket(&self, id: u64) -> usize {
        let high: u64 = id >> self.buckets.len().trailing_zeros();
        (id ^ self.hasher.hash_one(high)) as usize & (self.buckets.len() - 1)
    }

    /// The place of the clause before `id` in its bucket, and that of `id` if it is live.
    #[inline(always)]
    fn find(&self, id: u64) -> (usize, usize) {
        let (mut before, mut place): (usize, usize) = (0, self.buckets[self.bucket(id)] as usize);
        while place != 0 && self.id(place) != id {
            (before, place) = (place, self.words[place + NEXT] as usize);
        }
        (before, place)
    }

    fn insert(&mut self, id: u64, literals: &[Literal]) {
        // The additions or deletions that call for this also pay for it, and for a new index.
        if 2 * self.live >= self.buckets.len() || self.dead_words > self.words.len() / 3 {
            self.compact(None);
        }
        let place: usize = self.words.len();
        self.words.extend([id as u32, (id >> 32) as u32, 0, literals.len() as u32]);
        self.words.extend(literals);
        self.live += 1;
        self.link(place);
    }

    /// Enters a clause in its bucket, and in the index if there is one.
    fn link(&mut self, place: usize) {
        let bucket: usize = self.bucket(self.id(place));
        self.words[place + NEXT] = std::mem::replace(&mut self.buckets[bucket], place as u32);
        if let Some(index) = &mut self.index {
            let literals = &self.words[place + HEAD..][..self.words[place + HEAD - 1] as usize];
            literals.iter().for_each(|&key| index.entry(key).or_default().push(place as u32));
        }
    }

    /// Deletes a clause, if it is live.
    fn remove(&mut self, id: u64) {
        let (before, place @ 1..) = self.find(id) else { return };
        let (bucket, next): (usize, u32) = (self.bucket(id), self.words[place + NEXT]);
        match before {
            0 => self.buckets[bucket] = next,
            _ => self.words[before + NEXT] = next,
        }
        self.words[place..place + 2].fill(0);
        self.live -= 1;
        self.dead_words += HEAD + self.literals(place).len();
    }

    /// Closes the gaps, and enters every clause in new buckets and in `index`.
    fn compact(&mut self, index: Option<Map<Literal, Vec<u32>>>) {
        (self.index, self.dead_words) = (index, 0);
        self.buckets.clear();
        self.buckets.resize((self.live * 5 / 2 + 1).next_power_of_two(), 0);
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
    }

    /// The places of the live clauses that hold `literal`.
    fn holding(&mut self, literal: Literal) -> Vec<usize> {
        if self.index.is_none() {
            self.compact(Some(Map::default()));
        }
        let places = self.index.get_or_insert_default().entry(literal).or_default();
        places.retain(|&place| self.words[place as usize..][..2] != [0, 0]);
        places.iter().map(|&place| place as usize).collect()
    }
}
