//! Certificates on disk: writing them, having them checked, packages and journals.

mod bundle;
mod certifier;
pub mod extract;
mod journal;
mod verifier;

use std::path::PathBuf;

use murphy_formats::container::{Container, Kind};
use murphy_formats::manifest::{Answer, Claim, Manifest, Question, SEMANTICS};

use crate::encode::seal;
pub use bundle::{Bundle, read};
pub use certifier::Certifier;
pub use journal::Journal;
pub use verifier::checker_beside;

/// A claim with its evidence, which nothing has checked yet.
#[derive(Clone, Debug)]
pub struct Draft {
    /// What is asked.
    pub question: Question,
    /// What the evidence is to establish.
    pub answer: Answer,
    /// The evidence.
    pub sections: Vec<(Kind, Vec<u8>)>,
}

impl Draft {
    /// What is claimed.
    pub fn claim(&self) -> Claim {
        Claim { semantics: SEMANTICS, question: self.question.clone(), answer: self.answer }
    }

    /// The certificate's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let sections =
            self.sections.iter().map(|(kind, bytes)| (*kind, bytes.as_slice())).collect();
        seal(&Container { manifest: Manifest::Certificate(Box::new(self.claim())), sections })
    }
}

/// A certificate on disk that the checker has accepted.
#[derive(Clone, Debug)]
pub struct Accepted {
    /// Where it is.
    pub path: PathBuf,
    /// Its claim id, in hexadecimal.
    pub claim: String,
    /// The checker's word for the result, such as `safe` or `counterexample`.
    pub verdict: String,
    /// Whether the checker derived that the counterexample or countermodel is minimal.
    pub minimal: bool,
    /// The checker's labelled lists, such as `bounds` or `violated`.
    pub facts: Vec<(String, Vec<String>)>,
}
