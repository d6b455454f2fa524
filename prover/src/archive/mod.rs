//! Certificates on disk: writing them, having them checked, packages and journals.

use std::path::PathBuf;

use murphy_formats::container::{Container, Kind};
use murphy_formats::manifest::{Answer, Claim, Manifest, Question, SEMANTICS};

use crate::Error;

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
    /// The certificate's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let claim =
            Claim { semantics: SEMANTICS, question: self.question.clone(), answer: self.answer };
        let sections =
            self.sections.iter().map(|(kind, bytes)| (*kind, bytes.as_slice())).collect();
        Container { manifest: Manifest::Certificate(Box::new(claim)), sections }.to_bytes()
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

/// Where certificates go, and which checker judges them.
#[derive(Clone, Debug)]
pub struct Notary {
    /// The output folder.
    pub out: PathBuf,
    /// The checker to run instead of the one beside this program.
    pub checker: Option<PathBuf>,
    /// The checker's limits and threads.
    pub limits: murphy_checker::Limits,
}

impl Notary {
    /// Writes the drafts and has one checker process verify them together. Gives one result for
    /// each draft, in order.
    pub fn certify(&self, _drafts: &[Draft]) -> Result<Vec<Accepted>, Error> {
        todo!()
    }

    /// Writes an investigation's package, named after its first certificate, with its text report.
    pub fn package(&self, _certificates: &[Accepted], _report: &str) -> Result<PathBuf, Error> {
        todo!()
    }
}
