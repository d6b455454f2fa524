//! Taking a certificate or package apart.
//!
//! Every name here is made of our own words and of hashes, never of text from the file. The one
//! exception is the files that a model uses, which are written inside a new folder of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write as _;
use std::path::{Path, PathBuf};

use murphy_authoring::path_of;
use murphy_checker::claims::circuit::Inquiry;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Digest, Question};
use murphy_formats::{dimacs, mph};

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
            !is_taken || fs::read(path).is_ok_and(|there| there == bytes)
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
    let sources = bundle.certificates.iter().filter_map(|draft| match &draft.question {
        Question::Model(question) => Some(question.subject.source.as_str()),
        _ => None,
    });
    for source in sources.collect::<BTreeSet<&str>>() {
        // Parsing shows that every name is a relative path in its normal form.
        if mph::files(source).len() > 1 && mph::parse(source).is_ok() {
            written.extend(separate_files(source, folder)?);
        }
    }
    files::flush_folder(folder).map_err(|error| Error::io(folder, &error))?;
    Ok(written)
}

/// Writes each file of a model's valid `source` by itself, in a new folder inside `folder`.
fn separate_files(source: &str, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let name = format!("source-{:.16}.files", Digest::of(source.as_bytes()).to_string());
    let new: PathBuf =
        files::free_name(&folder.join(name), |path| path.symlink_metadata().is_err());
    fs::create_dir(&new).map_err(|error| Error::io(&new, &error))?;
    let model: PathBuf = make_room(&new, source)?;
    let mut written: Vec<PathBuf> = Vec::new();
    for file in mph::files(source) {
        let path: PathBuf = path_of(&model, file.name);
        fs::create_dir_all(path.parent().unwrap_or(&new))
            .and_then(|()| File::create_new(&path)?.write_all(file.text.as_bytes()))
            .map_err(|error| Error::io(&path, &error))?;
        written.push(path);
    }
    Ok(written)
}

/// A path for a model, so deep in `folder` that the paths of the files that it uses stay inside.
/// Its names are made of the source's hash, and so are none of theirs.
pub fn make_room(folder: &Path, source: &str) -> Result<PathBuf, Error> {
    let name = format!("source-{:.16}", Digest::of(source.as_bytes()).to_string());
    let climbs = |name: &str| name.split('/').take_while(|part| *part == "..").count();
    let depth = mph::files(source).iter().filter_map(|file| file.name.map(climbs)).max();
    let mut inner: PathBuf = folder.into();
    inner.extend(std::iter::repeat_n(&name, depth.unwrap_or(0)));
    fs::create_dir_all(&inner).map_err(|error| Error::io(&inner, &error))?;
    Ok(inner.join(name + ".mph"))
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
