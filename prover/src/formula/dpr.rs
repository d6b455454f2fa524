//! Importing DPR, which is DRAT in which a lemma's repeated first literal begins its witness.

use murphy_checker::base::intern::Map;
use murphy_formats::foreign::Form;
use murphy_formats::lrat::Dialect;

use super::diagnose::distinct;
use super::drat::{Normalised, read_step};
use super::elaborate::{ClauseIndex, Outline, Task};
use super::failure::Failure;
use super::source::{Formula, Refutation};
use crate::base::watch::Watch;
use crate::sat;

/// Gives a DPR proof with all its hints, which the kernel has not seen yet.
pub fn import(formula: &Formula, proof: &Normalised, watch: Watch) -> Result<Refutation, Failure> {
    let outline: Outline = read(proof, watch)?;
    let renaming = &proof.renaming;
    let task = Task { formula, outline: &outline, renaming, dialect: Dialect::Lpr, watch };
    match task.elaborate() {
        Err(Failure::BadProof(_)) if proof.has_substitution => {
            Err(Failure::Unread(Form::Dsr.to_string()))
        }
        result => result,
    }
}

fn read(proof: &Normalised, watch: Watch) -> Result<Outline, Failure> {
    let mut outline = Outline::default();
    outline.empty_step = proof.empty_step;
    // A deletion names a clause by its literals, and removes one of its copies.
    let mut live: Map<Vec<i32>, Vec<ClauseIndex>> = Map::default();
    for (clause, id) in sat::split(&proof.clauses).zip(1..) {
        watch.check()?;
        live.entry(distinct(clause)).or_default().push(outline.premise(id, clause));
    }
    let mut steps = proof.steps()?;
    let mut literals: Vec<i32> = Vec::new();
    let mut number: u64 = 0;
    while steps.peek()?.is_some() {
        watch.check()?;
        number += 1;
        let is_deletion: bool = read_step(&mut steps, &mut literals)?;
        if !is_deletion {
            let clause: Vec<i32> = distinct(Dialect::Lpr.split(&literals).0);
            live.entry(clause).or_default().push(outline.add(number, &literals, &[]));
            continue;
        }
        // A deleted premise may repeat its first literal, and a deleted lemma may keep its witness.
        let spellings = [Dialect::Lrat, Dialect::Lpr].map(|it| distinct(it.split(&literals).0));
        if let Some(clause) = spellings.iter().find(|&clause| live.contains_key(clause))
            && let Some(mut copies) = live.remove(clause)
        {
            copies.pop().into_iter().for_each(|copy| outline.delete(copy));
            if !copies.is_empty() {
                live.insert(clause.clone(), copies);
            }
        }
    }
    Ok(outline)
}
