//! A proof as it was found, and the trimmed, renumbered LRAT that goes into a certificate.

use murphy_formats::{dimacs, varint};

/// A clause's position: the premises from 1, and then the lemmas.
pub type ClauseId = usize;

/// The lemmas of a proof with their hints, and no deletions.
pub struct Trace {
    premises: usize,
    /// For each lemma, its binary clause, and then a varint for each hint: twice the distance back
    /// to that clause, plus one if it is a RAT candidate.
    bytes: Vec<u8>,
    starts: Vec<usize>,
    refuted: bool,
}

/// What to do with the premises that no step uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unused {
    /// Leave them, which is shorter.
    Keep,
    /// Delete them first, since they might be candidates of a RAT step.
    Delete,
}

impl Trace {
    /// An empty proof about a formula with so many clauses.
    pub fn new(premises: usize) -> Self {
        Self { premises, bytes: Vec::new(), starts: Vec::new(), refuted: false }
    }

    /// The proof of a formula that holds the empty clause, if it does.
    pub fn trivial(clauses: &[i32]) -> Option<Vec<u8>> {
        let empty: usize = super::split(clauses).position(<[i32]>::is_empty)?;
        let mut trace = Self::new(super::split(clauses).count());
        trace.add(&[], [(empty + 1, false)]);
        trace.trimmed(Unused::Keep)
    }

    /// Whether the empty clause has been added. Later lemmas are ignored.
    pub fn is_refuted(&self) -> bool {
        self.refuted
    }

    /// Adds a lemma. Each hint is an earlier clause, and whether it is named as a RAT candidate.
    pub fn add(
        &mut self,
        literals: &[i32],
        hints: impl IntoIterator<Item = (ClauseId, bool)>,
    ) -> ClauseId {
        let id: ClauseId = self.premises + self.starts.len() + 1;
        if !self.refuted {
            self.refuted = literals.is_empty();
            self.starts.push(self.bytes.len());
            dimacs::put_clause(&mut self.bytes, literals);
            for (hint, candidate) in hints {
                varint::put(&mut self.bytes, 2 * (id - hint) as u64 + u64::from(candidate));
            }
        }
        id
    }

    /// A lemma's binary clause, and its hints.
    fn lemma(&self, id: ClauseId) -> (&[u8], impl Iterator<Item = (ClauseId, bool)>) {
        let index: usize = id - self.premises - 1;
        let end: usize = self.starts.get(index + 1).copied().unwrap_or(self.bytes.len());
        let bytes: &[u8] = &self.bytes[self.starts[index]..end];
        let length: usize = bytes.iter().take_while(|&&byte| byte != 0).count() + 1;
        let mut hints = varint::Reader(&bytes[length..]);
        let codes = std::iter::from_fn(move || (!hints.0.is_empty()).then(|| hints.u64().ok())?);
        (&bytes[..length], codes.map(move |code| (id - (code >> 1) as usize, code & 1 == 1)))
    }

    /// The lemmas that the empty clause needs, in binary LRAT with consecutive ids, each deleted
    /// after its last use. It is `None` if there is no empty clause.
    pub fn trimmed(&self, unused: Unused) -> Option<Vec<u8>> {
        let last: ClauseId = self.refuted.then_some(self.premises + self.starts.len())?;
        let mut last_use: Vec<ClauseId> = vec![0; last + 1];
        last_use[last] = last;
        for id in (self.premises + 1..=last).rev() {
            if last_use[id] != 0 {
                self.lemma(id).1.for_each(|(hint, _)| last_use[hint] = last_use[hint].max(id));
            }
        }
        let mut proof: Vec<u8> = Vec::new();
        let mut dead: Vec<ClauseId> = Vec::new();
        if unused == Unused::Delete {
            dead.extend((1..=self.premises).filter(|&id| last_use[id] == 0));
        }
        let mut renamed: Vec<ClauseId> = (0..=last).collect();
        let mut next: ClauseId = self.premises;
        for id in self.premises + 1..=last {
            if last_use[id] == 0 {
                continue;
            }
            if !dead.is_empty() {
                proof.push(b'd');
                dead.drain(..).for_each(|id| varint::put(&mut proof, 2 * id as u64));
                proof.push(0);
            }
            next += 1;
            renamed[id] = next;
            let (clause, hints) = self.lemma(id);
            proof.push(b'a');
            varint::put(&mut proof, 2 * next as u64);
            proof.extend(clause);
            for (hint, candidate) in hints {
                varint::put(&mut proof, 2 * renamed[hint] as u64 + u64::from(candidate));
                if last_use[hint] == id {
                    last_use[hint] = 0;
                    dead.push(renamed[hint]);
                }
            }
            proof.push(0);
        }
        Some(proof)
    }
}
