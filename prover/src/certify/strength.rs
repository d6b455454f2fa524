//! Whether some certificates prove all that others do, going by their claims alone.

use std::collections::{BTreeMap, BTreeSet};

use murphy_formats::codec;
use murphy_formats::manifest::{Answer, Claim, Digest};
use murphy_formats::package;

use super::Draft;

/// Whether `one` says all that `other` does, as answers to the same question.
pub(super) fn implies(one: Answer, other: Answer) -> bool {
    match (one, other) {
        (Answer::Safe | Answer::Unreachable, Answer::NoneShorter(_))
        | (Answer::Holds, Answer::NoEarlierFrame(_)) => true,
        _ if one.kind() != other.kind() => false,
        (Answer::NoneShorter(_) | Answer::NoEarlierFrame(_), _) => one.number() >= other.number(),
        // The others that have a number are witnesses, of which the earliest says most.
        _ => one.number() <= other.number(),
    }
}

/// The answers that some certificates give, by claim id.
#[derive(Clone, Debug, Default)]
pub struct Answers(BTreeMap<Digest, BTreeSet<Answer>>);

impl Answers {
    /// Those of some drafts.
    pub fn of(drafts: &[Draft]) -> Self {
        let mut answers = Self::default();
        for draft in drafts {
            answers.add(&draft.claim());
        }
        answers
    }

    /// Those in a certificate or package.
    pub fn in_contents(contents: &package::Contents) -> Self {
        let mut answers = Self::default();
        for certificate in &contents.certificates {
            answers.add(&certificate.claim);
        }
        answers
    }

    fn add(&mut self, claim: &Claim) {
        self.0.entry(claim.question.id()).or_default().insert(claim.answer);
    }

    /// Whether these say all that `other` does.
    pub fn cover(&self, other: &Self) -> bool {
        other.0.iter().all(|(id, theirs)| {
            let Some(ours) = self.0.get(id) else { return false };
            theirs.iter().all(|&their| ours.iter().any(|&our| implies(our, their)))
        })
    }

    /// A hash that only the same answers share.
    pub(super) fn digest(&self) -> Digest {
        let pairs = self.0.iter().flat_map(|(id, own)| own.iter().map(|answer| (*id, *answer)));
        Digest::of(&codec::encode(&pairs.collect::<Vec<(Digest, Answer)>>()))
    }
}
