//! Finding and reading the files to check.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use murphy_formats::foreign::Form;
use murphy_formats::{Error, Result};

use super::process::Timed;
use crate::base::limits::Limits;
use crate::base::lookout;

/// `path` itself, or if it is a folder, every `.wcert` and `.wpk` under it, in order of name. Each
/// comes with the reason that it cannot be checked, if there is one. The list is never empty.
pub fn find(path: &Path) -> Vec<(PathBuf, Result)> {
    if !path.is_dir() {
        return vec![(path.into(), Ok(()))];
    }
    let mut found: Vec<(PathBuf, Result)> = Vec::new();
    let mut search =
        FolderSearch { waiting: BTreeSet::from([path.into()]), entered: BTreeSet::new() };
    while let Some(next) = search.waiting.pop_first() {
        if next.is_dir() {
            if let Err(error) = search.enter(&next) {
                found.push((next, Err(error.into())));
            }
        } else if has_our_extension(&next) {
            // Opening a pipe that merely lies in a folder could wait for ever.
            let usable =
                if next.is_file() { Ok(()) } else { unreadable("it is not a regular file") };
            found.push((next, usable));
        }
    }
    if found.is_empty() {
        found.push((path.into(), unreadable("it holds no certificate")));
    }
    found
}

struct FolderSearch {
    waiting: BTreeSet<PathBuf>,
    /// A link can lead back to a folder that was already entered.
    entered: BTreeSet<PathBuf>,
}

impl FolderSearch {
    fn enter(&mut self, folder: &Path) -> io::Result<()> {
        let is_new = self.entered.insert(folder.canonicalize()?);
        if is_new {
            for entry in fs::read_dir(folder)? {
                self.waiting.insert(entry?.path());
            }
        }
        Ok(())
    }
}

fn has_our_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("wcert") || extension.eq_ignore_ascii_case("wpk")
}

fn unreadable(why: &str) -> Result {
    Err(Error::Unreadable(why.into()))
}

pub(super) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A file, or standard input for `-`.
pub(super) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The bytes of a file, if the limit allows that many.
pub(super) fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    if !is_standard_input(path) {
        limits.allow_file(fs::metadata(path)?.len())?;
    }
    // A pipe has no length, so one byte more than the limit is asked for.
    let mut bytes: Vec<u8> = Vec::new();
    let mut file = Timed(open(path)?).take(limits.file_bytes.saturating_add(1));
    let read = file.read_to_end(&mut bytes);
    lookout::ask()?;
    read?;
    limits.allow_file(bytes.len())?;
    if let Some(form) = Form::of_wrapping(&bytes) {
        return Err(Error::Unreadable(format!("the file {form}")));
    }
    Ok(bytes)
}
