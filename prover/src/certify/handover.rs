//! Giving the checker certificates that its command line cannot name: those from a stream, and
//! those in very many files. It gets one temporary package of them all instead.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write as _;
use std::path::Path;

use tempfile::NamedTempFile;

use super::bundle::{Member, package_of};
use super::{Accepted, Draft};
use crate::Error;
use crate::base::files;

/// Half of the shortest command line that Linux allows.
const MOST_ARGUMENT_BYTES: usize = 1 << 16;

/// A file that was read.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// Its name.
    pub path: &'a Path,
    /// The number of certificates in it.
    pub certificates: usize,
}

/// Has `confirm` judge `drafts`, which are the certificates of all the `origins` in order. It is
/// given some files, with the claims that they hold.
pub(super) fn hand_over(
    origins: &[Origin],
    drafts: &[Draft],
    confirm: impl FnOnce(&[&Path], &[Draft]) -> Result<Vec<Accepted>, Error>,
) -> Result<Vec<Accepted>, Error> {
    let paths: Vec<&Path> = origins.iter().map(|origin| origin.path).collect();
    let argument_bytes: usize = paths.iter().map(|path| path.as_os_str().len() + 1).sum();
    if argument_bytes <= MOST_ARGUMENT_BYTES && !paths.iter().any(|path| files::is_stream(path)) {
        return confirm(&paths, drafts);
    }
    let package = TemporaryPackage::of(drafts)?;
    let sources = origins.iter().flat_map(|it| std::iter::repeat_n(it.path, it.certificates));
    let sources: Vec<&Path> = sources.collect();
    let claims: Vec<Draft> =
        package.copies.iter().map(|copies| without_evidence(&drafts[copies[0]])).collect();
    let verdicts = confirm(&[package.file.path()], &claims).map_err(|mut error| {
        let (Error::Invalid(why) | Error::Stopped(why) | Error::Refuted(why)) = &mut error;
        *why = package.with_original_names(why, drafts, &sources);
        error
    })?;
    let mut by_draft: BTreeMap<usize, Accepted> = BTreeMap::new();
    for (verdict, copies) in verdicts.iter().zip(&package.copies) {
        for &copy in copies {
            by_draft.insert(copy, Accepted { path: sources[copy].into(), ..verdict.clone() });
        }
    }
    Ok(by_draft.into_values().collect())
}

fn without_evidence(draft: &Draft) -> Draft {
    Draft { question: draft.question.clone(), answer: draft.answer, sections: Vec::new() }
}

/// A package of every distinct draft, even of several proofs of one answer.
struct TemporaryPackage {
    file: NamedTempFile,
    /// For each of its certificates, the positions of the drafts that have those bytes.
    copies: Vec<Vec<usize>>,
}

impl TemporaryPackage {
    fn of(drafts: &[Draft]) -> Result<Self, Error> {
        let mut distinct: BTreeMap<Member, Vec<usize>> = BTreeMap::new();
        for (position, draft) in drafts.iter().enumerate() {
            let (name, claim) = (draft.claim().file_name(), draft.question.id());
            let member = Member { name, bytes: draft.to_bytes(), claim };
            distinct.entry(member).or_default().push(position);
        }
        let (members, copies): (Vec<Member>, Vec<Vec<usize>>) = distinct.into_iter().unzip();
        let failed = |error| Error::io(&std::env::temp_dir(), &error);
        let mut file = NamedTempFile::with_prefix("murphy-").map_err(failed)?;
        file.write_all(&package_of(&members, &BTreeSet::new())).map_err(failed)?;
        Ok(Self { file, copies })
    }

    /// `text`, with each certificate of the package called by the file that it came from.
    fn with_original_names(&self, text: &str, drafts: &[Draft], sources: &[&Path]) -> String {
        // Several proofs of one answer share a name.
        let mut files_of: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for first in self.copies.iter().map(|copies| copies[0]) {
            let name: String = drafts[first].claim().file_name();
            files_of.entry(name).or_default().push(files::shown(sources[first]));
        }
        let original = |piece: &str| {
            let (name, rest) = piece.split_at(piece.find(':')?);
            Some(files_of.get(name)?.join(" or ") + rest)
        };
        let prefix: String = files::shown(self.file.path()) + "/";
        text.split(&prefix).map(|piece| original(piece).unwrap_or_else(|| piece.into())).collect()
    }
}
