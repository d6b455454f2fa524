//! Finding which step of a DRAT proof drat-trim objects to. It leaves the deletions that it ignores
//! out of its count, and for one kind of fault gives no position at all.

use murphy_checker::base::intern::Map;
use murphy_formats::dimacs::Scanner;

use super::drat::read_step;
use super::renaming::Renaming;
use crate::sat;

/// The most literals of a clause that a message shows.
const SHOWN: usize = 12;

/// A clause as a message shows it.
pub fn show(clause: &[i32]) -> String {
    let shown: String = clause.iter().take(SHOWN).map(|literal| format!("{literal} ")).collect();
    format!("`{shown}{}0`", if clause.len() > SHOWN { "... " } else { "" })
}

/// Names the bad lemma of a normalised proof; see `Conversion::BadLemma` for `position`.
pub fn bad_lemma(
    clauses: &[i32],
    mut proof: Scanner,
    position: Option<u64>,
    renaming: &Renaming,
) -> murphy_formats::Result<String> {
    let mut propagation = Propagation::default();
    sat::split(clauses).for_each(|clause| propagation.add(clause));
    let mut literals: Vec<i32> = Vec::new();
    // The step's number as the file has it, and as drat-trim counts.
    let mut number: u64 = 0;
    let mut counted: u64 = 0;
    while proof.peek()?.is_some() {
        number += 1;
        if read_step(&mut proof, &mut literals)? {
            if propagation.delete(&literals) {
                counted += 1;
            }
            continue;
        }
        counted += 1;
        let is_falsified = || literals.iter().all(|&literal| propagation.is_true(-literal));
        if position.map_or_else(is_falsified, |position| position == counted) {
            let lemma: Vec<i32> = literals.iter().map(|&dense| renaming.original(dense)).collect();
            let lemma: String = show(&lemma);
            return Ok(format!(
                "step {number} of the proof: the lemma {lemma} follows neither by unit propagation \
                 nor by RAT"
            ));
        }
        propagation.add(&literals);
    }
    Ok("a lemma follows neither by unit propagation nor by RAT".into())
}

/// The live clauses, and the literals that unit propagation has made true at any time.
#[derive(Default)]
struct Propagation {
    /// Each clause's distinct literals, or none once it is deleted.
    clauses: Vec<Vec<i32>>,
    /// The live clauses that have these very literals.
    copies: Map<Vec<i32>, Vec<usize>>,
    /// The clauses that hold a literal, until it is made false.
    holding: Map<i32, Vec<usize>>,
    values: Map<i32, bool>,
}

/// A clause in the one form that all its spellings share.
pub fn distinct(clause: &[i32]) -> Vec<i32> {
    let mut literals: Vec<i32> = clause.to_vec();
    literals.sort_unstable();
    literals.dedup();
    literals
}

impl Propagation {
    fn is_true(&self, literal: i32) -> bool {
        self.values.get(&literal.abs()) == Some(&(literal > 0))
    }

    fn add(&mut self, clause: &[i32]) {
        let index: usize = self.clauses.len();
        let literals: Vec<i32> = distinct(clause);
        for &literal in &literals {
            self.holding.entry(literal).or_default().push(index);
        }
        self.copies.entry(literals.clone()).or_default().push(index);
        self.clauses.push(literals);
        let mut pending: Vec<usize> = vec![index];
        while let Some(index) = pending.pop() {
            let mut open = self.clauses[index].iter().filter(|&&literal| !self.is_true(-literal));
            if let (Some(&unit), None) = (open.next(), open.next()) {
                self.values.insert(unit.abs(), unit > 0);
                pending.extend(self.holding.remove(&-unit).unwrap_or_default());
            }
        }
    }

    /// Deletes a clause, unless it is a unit or is not there, and says whether it did.
    fn delete(&mut self, clause: &[i32]) -> bool {
        let literals: Vec<i32> = distinct(clause);
        let copies = self.copies.get_mut(&literals).filter(|_| literals.len() > 1);
        let Some(index) = copies.and_then(Vec::pop) else { return false };
        self.clauses[index] = Vec::new();
        true
    }
}
