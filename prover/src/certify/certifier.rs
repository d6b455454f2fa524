//! Giving a certificate its final name, once the checker has accepted it.

use std::io;
use std::path::{Path, PathBuf};

use murphy_formats::manifest::Claim;
use murphy_formats::package;
use tempfile::{NamedTempFile, TempPath};

use super::handover;
use super::strength::implies;
use super::{Accepted, Answers, Bundle, Draft, Origin, checker_beside, process, read, read_bytes};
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
    /// each draft, in order. Unless all are accepted, none is left. Otherwise all are on the disk.
    ///
    /// It has time of its own and ignores interrupts, so a stopped search can certify what it has.
    pub fn certify(&self, drafts: &[Draft]) -> Result<Vec<Accepted>, Error> {
        let (staged, mut accepted) = self.submit(drafts)?;
        let _lock = files::lock(&self.out);
        for ((file, draft), accepted) in staged.into_iter().zip(drafts).zip(&mut accepted) {
            accepted.path = self.final_path(&draft.claim());
            file.persist(&accepted.path)
                .map_err(|error| Error::io(&accepted.path, &error.error))?;
        }
        files::flush_folder(&self.out).map_err(|error| Error::io(&self.out, &error))?;
        Ok(accepted)
    }

    /// Has the checker verify `certificates`, which were [`read`] in order from a user's files.
    /// It writes nothing in the output folder, and a rejection is the files' fault, not Murphy's.
    pub fn verify(
        &self,
        origins: &[Origin],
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
        let staged: Vec<TempPath> = self.stage(certificates, files::scratch)?;
        self.confirm(demands, &origins(&staged), certificates)
    }

    /// Writes an investigation's package, named after its first certificate, with its text report.
    /// If that would replace a package that proves something more, the name also has a hash.
    pub fn package(&self, certificates: &[Accepted], report: &str) -> Result<PathBuf, Error> {
        let Some(first) = certificates.first() else {
            return Err(Error::Invalid("a package needs at least one certificate".into()));
        };
        let mut bundle = Bundle { certificates: Vec::new(), reports: vec![report.into()] };
        for certificate in certificates {
            bundle.certificates.extend(read(&certificate.path)?);
        }
        let answers = Answers::of(&bundle.certificates);
        let mut path = first.path.with_extension("wpk");
        let _lock = files::lock(&self.out);
        if !answers.cover(&answers_at(&path)) {
            let stem = first.path.file_stem().unwrap_or_default().display();
            path.set_file_name(format!("{stem}-{:.16}.wpk", answers.digest().to_string()));
        }
        files::write(&path, &bundle.into_package())?;
        Ok(path)
    }

    fn confirm(
        &self,
        demands: &[String],
        origins: &[Origin],
        drafts: &[Draft],
    ) -> Result<Vec<Accepted>, Error> {
        let program = self.checker.clone().or_else(checker_beside).unwrap_or("murphy-check".into());
        handover::hand_over(origins, drafts, |files, drafts| {
            process::confirm(&program, &self.limits, demands, files, drafts)
        })
    }

    /// Has `write` put the drafts in the output folder under temporary names.
    fn stage(
        &self,
        drafts: &[Draft],
        write: fn(&Path, &[u8]) -> io::Result<NamedTempFile>,
    ) -> Result<Vec<TempPath>, Error> {
        allowance::set_handing_in(true);
        let mut staged: Vec<TempPath> = Vec::new();
        for draft in drafts {
            let file = write(&self.out, &draft.to_bytes());
            staged.push(file.map_err(|error| Error::io(&self.out, &error))?.into_temp_path());
        }
        Ok(staged)
    }

    /// Stages the drafts, and has the checker verify those files.
    fn submit(&self, drafts: &[Draft]) -> Result<(Vec<TempPath>, Vec<Accepted>), Error> {
        let staged: Vec<TempPath> = self.stage(drafts, files::stage)?;
        match self.confirm(&[], &origins(&staged), drafts) {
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
        let says_more = |there: &Draft| !implies(claim.answer, there.answer);
        if usual.is_file() && read(&usual).is_ok_and(|there| there.iter().any(says_more)) {
            self.out.join(claim.file_name().replace(".wcert", &format!("-{number}.wcert")))
        } else {
            usual
        }
    }
}

fn origins(staged: &[TempPath]) -> Vec<Origin<'_>> {
    staged.iter().map(|path| Origin { path, certificates: 1 }).collect()
}

/// What the file at `path` claims, which is nothing if it is absent or damaged.
fn answers_at(path: &Path) -> Answers {
    let bytes = if path.is_file() { read_bytes(path).unwrap_or_default() } else { Vec::new() };
    package::open(&bytes).map(|contents| Answers::in_contents(&contents)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use murphy_formats::manifest::{Answer, Digest, Question};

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
