//! Small random formulas and proofs, and a plain reading of the LRAT and LPR rules to judge them by.

use std::collections::{BTreeMap, BTreeSet};

use murphy_formats::foreign::has_substitution;
use murphy_formats::lrat::Dialect;
use murphy_formats::{dimacs, varint};
use rand::Rng;
use rand::seq::{IndexedMutRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;

/// Formulas use the first `VARIABLES`; proofs may use two more.
pub const VARIABLES: i32 = 5;

pub type Live = BTreeMap<i64, Vec<i32>>;

#[derive(Clone, Debug)]
pub enum Step {
    Add(i64, Vec<i32>, Vec<i64>),
    Delete(i64),
}

pub fn literal(random: &mut ChaCha8Rng, variables: i32) -> i32 {
    random.random_range(1..=variables) * if random.random() { 1 } else { -1 }
}

/// Repeated literals and tautologies occur.
pub fn formula(random: &mut ChaCha8Rng) -> Live {
    let count = random.random_range(6..40);
    let mut clause = || {
        let mut clause: Vec<i32> = (0..3).map(|_| literal(random, VARIABLES)).collect();
        while clause[0].abs() == clause[1].abs() {
            clause[1] = literal(random, VARIABLES);
        }
        clause
    };
    (1..=count).map(|id| (id, clause())).collect()
}

pub fn flat(formula: &Live) -> Vec<i32> {
    formula.values().flat_map(|clause| clause.iter().copied().chain([0])).collect()
}

pub fn is_satisfiable(live: &Live) -> bool {
    let holds = |bits: u32, literal: i32| (bits >> (literal.abs() - 1) & 1 == 1) == (literal > 0);
    (0..1 << (VARIABLES + 2))
        .any(|bits| live.values().all(|clause| clause.iter().any(|&literal| holds(bits, literal))))
}

fn open(clause: &[i32], falsified: &BTreeSet<i32>) -> BTreeSet<i32> {
    clause.iter().copied().filter(|literal| !falsified.contains(literal)).collect()
}

fn clashes(falsified: &BTreeSet<i32>) -> bool {
    falsified.iter().any(|literal| falsified.contains(&-literal))
}

/// Whether the hints reach a conflict, or `None` if one is wrong.
fn follow(live: &Live, falsified: &mut BTreeSet<i32>, hints: &[i64]) -> Option<bool> {
    for hint in hints.iter().take_while(|&&hint| hint > 0) {
        match Vec::from_iter(open(live.get(hint)?, falsified))[..] {
            [] => return Some(true),
            [unit] => falsified.insert(-unit),
            _ => return None,
        };
    }
    Some(false)
}

/// The clause and the witness that an addition's literals stand for.
pub fn parts(literals: &[i32], dialect: Dialect) -> (&[i32], &[i32]) {
    let repeat = literals.iter().skip(1).position(|literal| *literal == literals[0]);
    match repeat {
        Some(repeat) if dialect == Dialect::Lpr => literals.split_at(repeat + 1),
        _ => (literals, &literals[..literals.len().min(1)]),
    }
}

/// Each candidate that needs hints, with the literals that are then false. There is no list if the
/// witness is no assignment that satisfies the clause.
fn candidates(
    live: &Live,
    witness: &[i32],
    falsified: &BTreeSet<i32>,
) -> Option<Vec<(i64, BTreeSet<i32>)>> {
    if witness.is_empty() || clashes(&witness.iter().copied().collect()) {
        return None;
    }
    let holding = live.iter().filter(|(_, clause)| {
        witness.iter().any(|literal| clause.contains(&-literal))
            && !witness.iter().any(|literal| clause.contains(literal))
    });
    let extended = holding.map(|(&id, clause)| {
        let rest = clause.iter().filter(|&other| !witness.contains(&-other));
        (id, rest.chain(falsified).copied().collect())
    });
    Some(extended.filter(|(_, falsified)| !clashes(falsified)).collect())
}

/// Applies a step, and says whether it is valid.
pub fn apply(live: &mut Live, step: &Step, dialect: Dialect) -> bool {
    let (id, (clause, witness), hints) = match step {
        Step::Add(id, literals, hints) => (id, parts(literals, dialect), hints),
        Step::Delete(id) => {
            live.remove(id);
            return true;
        }
    };
    let mut falsified: BTreeSet<i32> = clause.iter().copied().collect();
    let valid = clashes(&falsified)
        || follow(live, &mut falsified, hints).is_some_and(|conflict| {
            let refuted = |(id, mut falsified): (i64, BTreeSet<i32>)| {
                let start = hints.iter().rposition(|&hint| hint == -id);
                start.and_then(|start| follow(live, &mut falsified, &hints[start + 1..]))
                    == Some(true)
            };
            conflict
                || candidates(live, witness, &falsified)
                    .is_some_and(|all| all.into_iter().all(refuted))
        });
    valid && live.insert(*id, clause.to_vec()).is_none()
}

/// Appends the hints of unit propagation, and says whether it ends in a conflict.
fn propagate(live: &Live, falsified: &mut BTreeSet<i32>, hints: &mut Vec<i64>) -> bool {
    loop {
        let mut opened = live.iter().map(|(&id, clause)| (id, open(clause, falsified)));
        let useful = opened.find(|(_, open)| {
            open.len() < 2 && open.iter().all(|unit| !falsified.contains(&-unit))
        });
        let Some((id, open)) = useful else { return false };
        hints.push(id);
        let Some(unit) = open.first() else { return true };
        falsified.insert(-unit);
    }
}

fn justify(live: &Live, literals: &[i32], dialect: Dialect) -> Option<Vec<i64>> {
    let (clause, witness) = parts(literals, dialect);
    let (mut falsified, mut hints) = (clause.iter().copied().collect(), Vec::new());
    if clashes(&falsified) || propagate(live, &mut falsified, &mut hints) {
        return Some(hints);
    }
    for (id, mut falsified) in candidates(live, witness, &falsified)? {
        hints.push(-id);
        propagate(live, &mut falsified, &mut hints).then_some(())?;
    }
    Some(hints)
}

fn is_wanted(clause: &[i32], hints: &[i64]) -> bool {
    hints.iter().any(|&hint| hint < 0) || (clause.len() > 1 && clause[0].abs() > VARIABLES)
}

/// Valid steps with sparse and reused ids, which may end in the empty clause. Clauses that unit
/// propagation might rest on are never deleted, since checkers of DRAT differ on that.
pub fn proof(random: &mut ChaCha8Rng, formula: &Live, dialect: Dialect) -> Vec<Step> {
    let (mut live, mut steps) = (formula.clone(), Vec::new());
    for round in 0..200 {
        let mut falsified = BTreeSet::new();
        let length = if propagate(&live, &mut falsified, &mut Vec::new()) {
            0
        } else {
            random.random_range(1..4)
        };
        let mut clause: Vec<i32> = (0..length).map(|_| literal(random, VARIABLES + 2)).collect();
        if dialect == Dialect::Lpr && length > 0 && random.random_ratio(3, 4) {
            clause.push(clause[0]);
            clause.extend((0..random.random_range(1..4)).map(|_| literal(random, VARIABLES)));
        }
        let id = random.random_range(1..64) << [0, 0, 20, 56][random.random_range(0..4)];
        let spare = live.iter().filter(|(_, clause)| open(clause, &falsified).len() > 1);
        let step = match (spare.choose(random), justify(&live, &clause, dialect)) {
            (Some((&id, _)), _) if length > 0 && random.random_ratio(1, 40) => Step::Delete(id),
            // Early steps have candidates, or else name the new variables.
            (_, Some(hints)) if round < 120 && length > 0 && !is_wanted(&clause, &hints) => {
                continue;
            }
            (_, Some(hints)) if !live.contains_key(&id) => Step::Add(id, clause, hints),
            _ => continue,
        };
        assert!(apply(&mut live, &step, dialect));
        steps.push(step);
        if refutes(&steps) {
            break;
        }
    }
    steps
}

/// Makes one small change to a proof, which is then most likely wrong.
pub fn forge(random: &mut ChaCha8Rng, steps: &mut Vec<Step>) {
    let position = random.random_range(0..steps.len());
    let other = random.random_range(1..40);
    let Step::Add(id, clause, hints) = &mut steps[position] else {
        steps.remove(position);
        return;
    };
    match random.random_range(0..9) {
        0 => *id = other,
        1 => drop(clause.pop()),
        2 => clause.reverse(),
        3 => clause.choose_mut(random).into_iter().for_each(|literal| *literal *= -1),
        4 => hints.choose_mut(random).into_iter().for_each(|hint| *hint = other),
        5 => hints.choose_mut(random).into_iter().for_each(|hint| *hint *= -1),
        6 => hints.truncate(hints.iter().rposition(|&hint| hint < 0).unwrap_or(0)),
        7 if !hints.is_empty() => drop(hints.remove(random.random_range(0..hints.len()))),
        _ => steps.insert(position, Step::Delete(other)),
    }
}

pub fn refutes(steps: &[Step]) -> bool {
    matches!(steps.last(), Some(Step::Add(_, clause, _)) if clause.is_empty())
}

pub fn binary(steps: &[Step]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let put = |bytes: &mut Vec<u8>, id: i64| {
        varint::put(bytes, 2 * id.unsigned_abs() + u64::from(id < 0))
    };
    for step in steps {
        match step {
            Step::Add(id, clause, hints) => {
                bytes.push(b'a');
                put(&mut bytes, *id);
                dimacs::put_clause(&mut bytes, clause);
                hints.iter().for_each(|&hint| put(&mut bytes, hint));
            }
            Step::Delete(id) => {
                bytes.push(b'd');
                put(&mut bytes, *id);
            }
        }
        bytes.push(0);
    }
    bytes
}

/// Whether some lemma repeats its literals in the way that DSR and LSR write a substitution.
pub fn seems_to_substitute(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step, Step::Add(_, literals, _) if has_substitution(literals)))
}
