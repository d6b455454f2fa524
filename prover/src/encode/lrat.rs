//! A proof as it was found, and the trimmed, renumbered LRAT that goes into a certificate.

use murphy_formats::{dimacs, varint};

use super::clauses::split;

/// A clause's position: the premises from 1, and then the lemmas.
pub type ClauseId = usize;

/// The last use of a clause that no lemma of the trimmed proof names.
const NEVER: ClauseId = 0;

/// An earlier clause from which a lemma follows.
#[derive(Clone, Copy, Debug)]
pub struct Hint {
    /// The clause.
    pub clause: ClauseId,
    /// Whether it is named as a candidate of a RAT step, which LRAT writes as a negative hint.
    pub is_candidate: bool,
}

/// What to do with the premises that no step uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unused {
    /// Leave them, which is shorter.
    Keep,
    /// Delete them first, since they might be candidates of a RAT step.
    Delete,
}

/// The lemmas of a proof with their hints, and no deletions.
pub struct Trace {
    premises: usize,
    /// For each lemma, its binary clause and then its hints. A hint is stored as the distance back
    /// to its clause, which is mostly a shorter number than the id.
    bytes: Vec<u8>,
    /// Where each lemma begins in `bytes`.
    starts: Vec<usize>,
    refuted: bool,
}

impl Trace {
    /// An empty proof about a formula with so many clauses.
    pub fn new(premises: usize) -> Self {
        Self { premises, bytes: Vec::new(), starts: Vec::new(), refuted: false }
    }

    /// The proof of a formula that holds the empty clause, if it does.
    pub fn trivial(clauses: &[i32]) -> Option<Vec<u8>> {
        let empty: usize = split(clauses).position(<[i32]>::is_empty)?;
        let mut trace = Self::new(split(clauses).count());
        trace.add(&[], [Hint { clause: empty + 1, is_candidate: false }]);
        trace.trimmed(Unused::Keep)
    }

    /// Whether the empty clause has been added. Later lemmas are ignored.
    pub fn is_refuted(&self) -> bool {
        self.refuted
    }

    /// Adds a lemma, and gives its id.
    pub fn add(&mut self, literals: &[i32], hints: impl IntoIterator<Item = Hint>) -> ClauseId {
        let id: ClauseId = self.last() + 1;
        if !self.refuted {
            self.refuted = literals.is_empty();
            self.starts.push(self.bytes.len());
            dimacs::put_clause(&mut self.bytes, literals);
            for hint in hints {
                put_signed(&mut self.bytes, id - hint.clause, hint.is_candidate);
            }
        }
        id
    }

    /// The lemmas that the empty clause needs, in binary LRAT with consecutive ids, each deleted
    /// after its last use. It is `None` if there is no empty clause.
    pub fn trimmed(&self, unused: Unused) -> Option<Vec<u8>> {
        if !self.refuted {
            return None;
        }
        let mut last_use: Vec<ClauseId> = self.last_uses();
        let mut dead: Vec<ClauseId> = match unused {
            Unused::Keep => Vec::new(),
            Unused::Delete => (1..=self.premises).filter(|&id| last_use[id] == NEVER).collect(),
        };
        let mut renamed: Vec<ClauseId> = (0..=self.last()).collect();
        let mut latest: ClauseId = self.premises;
        let mut proof: Vec<u8> = Vec::new();
        for id in self.premises + 1..=self.last() {
            if last_use[id] == NEVER {
                continue;
            }
            put_deletion(&mut proof, &dead);
            dead.clear();
            latest += 1;
            renamed[id] = latest;

            let (clause, hints) = self.lemma(id);
            proof.push(b'a');
            put_signed(&mut proof, latest, false);
            proof.extend(clause);
            for hint in hints {
                put_signed(&mut proof, renamed[hint.clause], hint.is_candidate);
                if last_use[hint.clause] == id {
                    // A lemma may name a clause twice, and it must be deleted once.
                    last_use[hint.clause] = NEVER;
                    dead.push(renamed[hint.clause]);
                }
            }
            proof.push(0);
        }
        Some(proof)
    }

    fn last(&self) -> ClauseId {
        self.premises + self.starts.len()
    }

    /// For each clause, the last lemma that names it among those that the last lemma needs.
    fn last_uses(&self) -> Vec<ClauseId> {
        let last: ClauseId = self.last();
        let mut last_use: Vec<ClauseId> = vec![NEVER; last + 1];
        last_use[last] = last;
        for id in (self.premises + 1..=last).rev() {
            if last_use[id] != NEVER {
                let (_, hints) = self.lemma(id);
                for hint in hints {
                    last_use[hint.clause] = last_use[hint.clause].max(id);
                }
            }
        }
        last_use
    }

    /// A lemma's binary clause with its closing 0, and its hints.
    fn lemma(&self, id: ClauseId) -> (&[u8], impl Iterator<Item = Hint>) {
        let index: usize = id - self.premises - 1;
        let end: usize = self.starts.get(index + 1).copied().unwrap_or(self.bytes.len());
        let bytes: &[u8] = &self.bytes[self.starts[index]..end];
        let (clause, hints) =
            bytes.split_at(bytes.iter().take_while(|&&byte| byte != 0).count() + 1);
        let mut reader = varint::Reader(hints);
        let hints = std::iter::from_fn(move || {
            if reader.is_empty() {
                return None;
            }
            let code: u64 = reader.u64().ok()?;
            Some(Hint { clause: id - (code >> 1) as usize, is_candidate: code & 1 == 1 })
        });
        (clause, hints)
    }
}

/// Binary LRAT keeps a number's sign in its lowest bit.
#[inline]
fn put_signed(bytes: &mut Vec<u8>, magnitude: usize, is_negative: bool) {
    varint::put(bytes, 2 * magnitude as u64 + u64::from(is_negative));
}

fn put_deletion(proof: &mut Vec<u8>, ids: &[ClauseId]) {
    if ids.is_empty() {
        return;
    }
    proof.push(b'd');
    for &id in ids {
        put_signed(proof, id, false);
    }
    proof.push(0);
}
