//! Taking a certificate or package apart.
//!
//! Every name here is made of our own words and of hashes, never of text from the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use murphy_checker::claims::circuit::Inquiry;
use murphy_formats::container::SectionKind;
use murphy_formats::dimacs;
use murphy_formats::manifest::{Digest, Question};

use super::{Bundle, Draft};
use crate::Error;
use crate::base::files;
use crate::encode;

/// The distinct sources in `bundle`, by file name.
pub fn sources(bundle: &Bundle) -> Result<BTreeMap<String, Vec<u8>>, Error> {
    let mut sources: BTreeMap<String, Vec<u8>> = BTreeMap::new();
    for draft in &bundle.certificates {
        let (ending, text): (&str, Vec<u8>) = match &draft.question {
            Question::Model(question) => ("mph", question.subject.source.clone().into()),
            Question::Theory(question) => ("md", question.source.clone().into()),
            Question::Formula(hash) => ("cnf", formula(draft, *hash)?),
            Question::Circuit(question) => {
                let model = Inquiry::open(question, &draft.evidence())?.model;
                ("aag", encode::circuit::text(&model).into())
            }
        };
        let hash = draft.question.source_hash().to_string();
        sources.insert(format!("source-{hash:.16}.{ending}"), text);
    }
    Ok(sources)
}

/// Writes the sources, certificates and reports of `bundle` in `folder`, and gives their paths.
/// No file with other bytes is replaced.
pub fn into_folder(bundle: &Bundle, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut written: Vec<PathBuf> = Vec::new();
    let mut write = |name: &str, bytes: &[u8]| -> Result<(), Error> {
        // Two answers to one question can share a name, and a source may since have been edited.
        let path: PathBuf = files::free_name(&folder.join(name), |path| {
            let is_taken = path.symlink_metadata().is_ok_and(|there| there.is_file());
            !is_taken || std::fs::read(path).is_ok_and(|there| there == bytes)
        });
        // Renaming replaces a link that is in the way, where `files::write` would follow it out.
        let placed = files::stage(folder, bytes).and_then(|file| Ok(file.persist(&path)?));
        placed.map_err(|error| Error::io(&path, &error))?;
        written.push(path);
        Ok(())
    };
    for (name, source) in sources(bundle)? {
        write(&name, &source)?;
    }
    for draft in &bundle.certificates {
        write(&draft.claim().file_name(), &draft.to_bytes())?;
    }
    for report in &bundle.reports {
        let hash = Digest::of(report.as_bytes()).to_string();
        write(&format!("unverified-report-{hash:.16}.txt"), report.as_bytes())?;
    }
    files::flush_folder(folder).map_err(|error| Error::io(folder, &error))?;
    Ok(written)
}

/// The formula that has `hash`, in DIMACS.
fn formula(draft: &Draft, hash: Digest) -> Result<Vec<u8>, Error> {
    let mut sections = draft.sections.iter();
    let section =
        sections.find(|(kind, bytes)| *kind == SectionKind::Cnf && Digest::of(bytes) == hash);
    let missing = || Error::Invalid("the certificate lacks the formula that it is about".into());
    let cnf = dimacs::decode(&section.ok_or_else(missing)?.1)?;
    Ok(encode::dimacs(cnf.header.variables as usize, &cnf.literals))
}
