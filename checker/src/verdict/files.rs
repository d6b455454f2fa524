//! Verifying the certificates in several files together. The caller has read the files.

use std::fmt;

use murphy_formats::package::{self, Certificate, Contents};
use murphy_formats::{Error, Result};

use super::{Verdict, mark_minimal, sharing};
use crate::base::limits::Limits;
use crate::base::{lookout, threads};

/// Verifies the bytes of a certificate or a package, and gives a verdict for each certificate.
///
/// ```
/// use murphy_checker::{AnswerKind, Error, Limits, verify};
///
/// # let bytes = std::fs::read("../certificates/rat.unsatisfiable-b68415d8770110fe.wcert")?;
/// // `bytes` are those of a .wcert file.
/// let verdicts = verify(&bytes, &Limits::default())?;
/// assert_eq!(verdicts[0].answer(), AnswerKind::Unsatisfiable);
///
/// let truncated = verify(&bytes[..40], &Limits::default());
/// assert!(matches!(truncated, Err(Error::Rejected(_))));
/// # Ok::<(), Error>(())
/// ```
///
/// The work is done on a thread with a stack of its own, so any thread may call this.
///
/// # Errors
///
/// The first certificate that is not accepted gives the error. Its text may come from the file.
pub fn verify(bytes: &[u8], limits: &Limits) -> Result<Vec<Verdict>, Error> {
    verify_files(&[bytes], limits).map_err(|failure| failure.error)
}

/// Verifies the bytes of several certificates or packages together, as `murphy-check` does, and
/// gives a verdict for each certificate, in order.
///
/// They share [`Limits::total_work`], and one file can show that another's counterexample is minimal.
///
/// ```
/// use murphy_checker::{Limits, verify, verify_files};
///
/// # let read = |name| std::fs::read(format!("../certificates/unrolled.{name}-13fb42c24e7926ad.wcert"));
/// # let (counterexample, none_shorter) = (read("counterexample")?, read("no-shorter-timeline")?);
/// let limits = Limits::default();
/// assert!(!verify(&counterexample, &limits)?[0].is_minimal());
///
/// let verdicts = verify_files(&[&counterexample, &none_shorter], &limits)?;
/// assert!(verdicts[0].is_minimal());
/// assert_eq!(verdicts[0].length(), Some(3));
///
/// let damaged = verify_files(&[&counterexample, &none_shorter[1..]], &limits);
/// assert_eq!(damaged.unwrap_err().position, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// The first certificate that is not accepted gives the error, with the position of its file.
pub fn verify_files(
    files: &[impl AsRef<[u8]>],
    limits: &Limits,
) -> Result<Vec<Verdict>, FileError> {
    let files: Vec<Result<&[u8]>> = files.iter().map(|bytes| Ok(bytes.as_ref())).collect();
    let mut verdicts: Vec<Verdict> = Vec::new();
    for (position, entries) in verify_each(&files, limits).into_iter().enumerate() {
        for entry in entries {
            verdicts.push(entry.result.map_err(|error| FileError { position, error })?);
        }
    }
    mark_minimal(&mut verdicts);
    Ok(verdicts)
}

/// Why [`verify_files`] gives no verdicts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileError {
    /// The position of the file among those given, from 0.
    pub position: usize,
    /// Why it is not accepted. Its text may come from the file.
    pub error: Error,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the file at position {}: {}", self.position, self.error)
    }
}

impl std::error::Error for FileError {}

/// The result on one certificate, or on a file that cannot be opened.
pub(crate) struct Entry {
    /// The certificate's place in its package, if it is in one.
    pub member: Option<Member>,
    pub result: Result<Verdict>,
}

/// A certificate's place in a package.
pub(crate) struct Member {
    pub name: String,
    /// The number of reports in the package.
    pub reports: usize,
}

impl Entry {
    fn unopened(error: &Error) -> Self {
        Self { member: None, result: Err(error.clone()) }
    }
}

/// The entries of each file, which are never none. A file is given as its bytes, or as the reason
/// that there are none. One that fails hides no other. No verdict is marked as minimal yet.
pub(crate) fn verify_each(files: &[Result<&[u8]>], limits: &Limits) -> Vec<Vec<Entry>> {
    // One worker runs every stage, so that the stages start no threads of their own at one job.
    let check = || threads::run(|| Ok(open_and_verify(files, limits)));
    match lookout::during(limits.timeout.map(lookout::after).or_else(lookout::current), check) {
        Ok(entries) => entries,
        Err(error) => files.iter().map(|_| vec![Entry::unopened(&error)]).collect(),
    }
}

fn open_and_verify(files: &[Result<&[u8]>], limits: &Limits) -> Vec<Vec<Entry>> {
    let opened: Vec<Result<Contents>> = threads::map(files, limits.jobs, |file| {
        let bytes = file.clone()?;
        limits.allow_file(bytes.len())?;
        lookout::ask()?;
        package::open(bytes)
    });
    let certificates = opened.iter().flatten().flat_map(|contents| &contents.certificates);
    let results = sharing::verify_each(certificates.collect(), limits);

    let entries = opened.iter().map(|contents| match contents {
        Ok(contents) => entries_of(contents, &results),
        Err(error) => vec![Entry::unopened(error)],
    });
    entries.collect()
}

fn entries_of(contents: &Contents, results: &sharing::Results) -> Vec<Entry> {
    let entry = |certificate: &Certificate| {
        let member = contents
            .reports
            .as_ref()
            .map(|reports| Member { name: certificate.claim.file_name(), reports: reports.len() });
        Entry { member, result: results[certificate.bytes].clone() }
    };
    contents.certificates.iter().map(entry).collect()
}
