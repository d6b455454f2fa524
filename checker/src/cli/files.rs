//! Finding and reading the files to check.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use crate::{Error, Limits};

/// `path` itself, or if it is a folder, every `.wcert` and `.wpk` under it, in order of name. Each
/// comes with the reason that it cannot be checked, if there is one.
pub fn find(path: &Path) -> Vec<(PathBuf, Result<(), Error>)> {
    let mut found: Vec<(PathBuf, Result<(), Error>)> = Vec::new();
    let mut entered: BTreeSet<PathBuf> = BTreeSet::new();
    let mut waiting: BTreeSet<PathBuf> = BTreeSet::from([path.into()]);
    while let Some(next) = waiting.pop_first() {
        let ending = next.extension().unwrap_or_default().to_ascii_lowercase();
        let mut enter = || -> io::Result<()> {
            // A link can lead back to a folder that was already entered.
            if entered.insert(next.canonicalize()?) {
                for entry in fs::read_dir(&next)? {
                    waiting.insert(entry?.path());
                }
            }
            Ok(())
        };
        if next.is_dir() {
            found.extend(enter().err().map(|error| (next, Err(error.into()))));
        } else if next == path || (ending == "wcert" || ending == "wpk") && next.is_file() {
            found.push((next, Ok(())));
        } else if ending == "wcert" || ending == "wpk" {
            found.push((next, Err(Error::Unreadable("it is not a regular file".into()))));
        }
    }
    if found.is_empty() {
        found.push((path.into(), Err(Error::Unreadable("it holds no certificate".into()))));
    }
    found
}

/// The bytes of a file that is within the limit on size. It may be a pipe, which has no length.
pub(super) fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>, Error> {
    let mut bytes: Vec<u8> = Vec::new();
    limits.admit_file(fs::metadata(path)?.len())?;
    File::open(path)?.take(limits.file_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    limits.admit_file(bytes.len() as u64)?;
    Ok(bytes)
}
