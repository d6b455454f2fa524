//! Giving a certificate its final name, once the checker has accepted it.

use std::path::{Path, PathBuf};

use murphy_formats::manifest::{Answer, Claim};
use tempfile::TempPath;

use super::{Accepted, Bundle, Draft, checker_beside, process, read};
use crate::Error;
use crate::base::{allowance, files};

/// Where certificates go, and which checker judges them.
#[derive(Clone, Debug)]
pub struct Certifier {
    /// The output folder.
    pub out: PathBuf,
    /// The checker to run instead of the one beside this program or on the `PATH`.
    pub checker: Option<PathBuf>,
    /// The checker's limits and threads.
    pub limits: murphy_checker::Limits,
}

impl Certifier {
    /// Writes the drafts and has one checker process verify them together. Gives one result for
    /// each draft, in order. Unless all are accepted, none is left on disk.
    ///
    /// It has time of its own and ignores interrupts, so a stopped search can certify what it has.
    pub fn certify(&self, drafts: &[Draft]) -> Result<Vec<Accepted>, Error> {
        let (staged, mut accepted) = self.submit(drafts)?;
        for ((file, draft), accepted) in staged.into_iter().zip(drafts).zip(&mut accepted) {
            accepted.path = self.final_path(&draft.claim());
            file.persist(&accepted.path)
                .map_err(|error| Error::io(&accepted.path, &error.error))?;
        }
        Ok(accepted)
    }

    /// Has the checker verify `certificates`, which were [`read`] in order from a user's files.
    /// It writes nothing in the output folder, and a rejection is the files' fault, not Murphy's.
    pub fn verify(
        &self,
        origins: &[&Path],
        certificates: &[Draft],
    ) -> Result<Vec<Accepted>, Error> {
        self.confirm(&[], origins, certificates).map_err(|error| match error {
            Error::Refuted(why) => Error::Invalid(why),
            other => other,
        })
    }

    /// Has the checker verify a user's `certificates` against `demands`, which are options of
    /// `murphy-check`. It leaves nothing in the output folder.
    pub fn demand(
        &self,
        demands: &[String],
        certificates: &[Draft],
    ) -> Result<Vec<Accepted>, Error> {
        let staged: Vec<TempPath> = self.stage(certificates)?;
        let paths: Vec<&Path> = staged.iter().map(|path| &**path).collect();
        self.confirm(demands, &paths, certificates)
    }

    /// Writes an investigation's package, named after its first certificate, with its text report.
    pub fn package(&self, certificates: &[Accepted], report: &str) -> Result<PathBuf, Error> {
        let Some(first) = certificates.first() else {
            return Err(Error::Invalid("a package needs at least one certificate".into()));
        };
        let mut bundle = Bundle { certificates: Vec::new(), reports: vec![report.into()] };
        for certificate in certificates {
            bundle.certificates.extend(read(&certificate.path)?);
        }
        let path = first.path.with_extension("wpk");
        files::write(&path, &bundle.into_package())?;
        Ok(path)
    }

    fn confirm(
        &self,
        demands: &[String],
        files: &[&Path],
        drafts: &[Draft],
    ) -> Result<Vec<Accepted>, Error> {
        let program = self.checker.clone().or_else(checker_beside).unwrap_or("murphy-check".into());
        process::confirm(&program, &self.limits, demands, files, drafts)
    }

    /// Writes the drafts under temporary names.
    fn stage(&self, drafts: &[Draft]) -> Result<Vec<TempPath>, Error> {
        allowance::set_handing_in(true);
        let mut staged: Vec<TempPath> = Vec::new();
        for draft in drafts {
            let file = files::stage(&self.out, &draft.to_bytes());
            staged.push(file.map_err(|error| Error::io(&self.out, &error))?.into_temp_path());
        }
        Ok(staged)
    }

    /// Stages the drafts, and has the checker verify those files.
    fn submit(&self, drafts: &[Draft]) -> Result<(Vec<TempPath>, Vec<Accepted>), Error> {
        let staged: Vec<TempPath> = self.stage(drafts)?;
        let paths: Vec<&Path> = staged.iter().map(|path| &**path).collect();
        match self.confirm(&[], &paths, drafts) {
            Err(Error::Refuted(why)) => Err(Error::Refuted(format!(
                "{why}\nThis is a bug in Murphy or in the checker that it ran."
            ))),
            result => Ok((staged, result?)),
        }
    }

    /// The claim's usual name, unless that would replace a certificate that says more: a shorter
    /// counterexample, or a deeper proof. Then the name also has the claim's number.
    fn final_path(&self, claim: &Claim) -> PathBuf {
        let usual = self.out.join(claim.file_name());
        let Some(number) = claim.answer.number() else { return usual };
        let is_bound = matches!(claim.answer, Answer::NoneShorter(_) | Answer::NoEarlierFrame(_));
        let says_more = |there: &Draft| {
            let there = there.answer.number().unwrap_or(number);
            if is_bound { there > number } else { there < number }
        };
        if usual.is_file() && read(&usual).is_ok_and(|there| there.iter().any(says_more)) {
            self.out.join(claim.file_name().replace(".wcert", &format!("-{number}.wcert")))
        } else {
            usual
        }
    }
}

#[cfg(test)]
mod tests {
    use murphy_formats::manifest::{Digest, Question};

    use super::*;

    #[test]
    fn a_certificate_never_replaces_one_that_says_more() {
        let out = tempfile::tempdir().unwrap();
        let certifier =
            Certifier { out: out.path().into(), checker: None, limits: Default::default() };
        let question = Question::Formula(Digest([0; 32]));
        let draft = |answer| Draft { question: question.clone(), answer, sections: vec![] };
        let cases = [
            (Answer::Counterexample(7), Answer::Counterexample(5), Answer::Counterexample(9)),
            (Answer::NoneShorter(11), Answer::NoneShorter(12), Answer::NoneShorter(9)),
        ];
        for (there, more, less) in cases {
            let path = |answer| certifier.final_path(&draft(answer).claim());
            let usual = path(there);
            std::fs::write(&usual, draft(there).to_bytes()).unwrap();
            assert_eq!([path(there), path(more)], [usual.clone(), usual]);
            assert!(path(less).to_str().unwrap().ends_with("-9.wcert"));
        }
    }
}
