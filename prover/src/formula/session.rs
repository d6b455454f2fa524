//! From a formula to the checker's word on it. The library and the program both go through this.

use std::path::Path;

use murphy_checker::rules::lrat;
use murphy_formats::container::SectionKind;

use super::detect::Format;
use super::failure::Failure;
use super::options::Options;
use super::proof::{Proof, Setting};
use super::result::Report;
use super::solve::{Solution, solve};
use super::source::Formula;
use crate::Error;
use crate::base::files;
use crate::base::watch::Watch;
use crate::certify::{Accepted, Draft, Verifier};

/// One job on a formula.
pub(crate) struct Session {
    options: Options,
    verifier: Verifier,
    watch: Watch,
}

impl Session {
    /// The time limit starts now.
    pub fn new(options: &Options, verifier: Verifier) -> Self {
        let watch = Watch::new(options.timeout, options.memory);
        Self { options: options.clone(), verifier, watch }
    }

    /// Reads a formula within the job's limits.
    pub fn load(&self, path: &Path) -> Result<Formula, Error> {
        Formula::read(path, self.watch)
    }

    pub fn check(&self, formula: &Formula) -> Result<Report, Error> {
        inconclusive_if_stopped(self.solved(formula))
    }

    pub fn import(&self, formula: &Formula, proof: &Path) -> Result<Report, Error> {
        inconclusive_if_stopped(self.imported(formula, proof))
    }

    fn solved(&self, formula: &Formula) -> Result<Report, Error> {
        let Solution { draft, assignment } = solve(formula, self.watch)?;
        let mut report = Report::verified(self.verifier.certify_one(&draft)?)?;
        report.assignment = assignment;
        Ok(report)
    }

    fn imported(&self, formula: &Formula, path: &Path) -> Result<Report, Error> {
        let (limits, program) = (self.verifier.limits(), self.options.program.as_deref());
        let setting = Setting { formula, limits, program, watch: self.watch };
        let (accepted, kind) = match Proof::open(path, self.options.format, setting) {
            Ok(proof) => {
                let (draft, kind) = proof.into_draft(setting);
                (draft.and_then(|draft| self.certify(formula, &draft, kind.format)), Some(kind))
            }
            Err(failure) => (Err(failure), None),
        };
        let mut report = match accepted {
            Ok(accepted) => Report::verified(accepted)?,
            Err(Failure::BadProof(reason)) => Report::rejected(reason),
            Err(Failure::Unread(form)) => {
                return Err(Error::Invalid(format!("{}: the proof {form}", files::shown(path))));
            }
            Err(Failure::Other(error)) => return Err(error),
        };
        report.proof = kind;
        Ok(report)
    }

    /// drat-trim accepts some bad proofs, so a rejection of its output can be the proof's fault.
    /// Looking for that only once the checker has objected saves checking every good one twice.
    fn certify(&self, formula: &Formula, draft: &Draft, from: Format) -> Result<Accepted, Failure> {
        let result = self.verifier.certify_one(draft);
        if let (Format::Drat, Err(Error::Refuted(_))) = (from, &result)
            && let [_, (SectionKind::Lrat, proof)] = &draft.sections[..]
            && let Err(murphy_checker::Error::Rejected(fault)) =
                lrat::refute(&formula.clauses, proof, self.verifier.limits())
        {
            return Err(Failure::BadProof(format!("in drat-trim's LRAT, {fault}")));
        }
        Ok(result?)
    }
}

fn inconclusive_if_stopped(result: Result<Report, Error>) -> Result<Report, Error> {
    match result {
        Err(Error::Stopped(reason)) => Ok(Report::inconclusive(reason)),
        other => other,
    }
}
