//! Finding and reading the files to check, and writing a report.

use std::hash::{BuildHasher as _, RandomState};

use super::*;

/// `path` itself, or if it is a folder, every `.wcert` and `.wpk` under it, in order of name. Each
/// comes with the reason that it cannot be checked, if there is one.
pub fn find(path: &Path) -> Vec<(PathBuf, Result)> {
    let mut found: Vec<(PathBuf, Result)> = Vec::new();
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

/// The bytes of a file, if there are at most `most`. It may be a pipe, which has no length.
pub(super) fn read(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes: Vec<u8> = Vec::new();
    within(fs::metadata(path)?.len(), most, FILE_BYTES)?;
    File::open(path)?.take(most.saturating_add(1)).read_to_end(&mut bytes)?;
    within(bytes.len(), most, FILE_BYTES).map(|()| bytes)
}

/// Leaves at `path` either what was there or all of `text`, however the process ends. A link, a
/// device or a pipe must stay what it is, so it is simply written to.
pub(super) fn write(path: &Path, text: &str) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|there| !there.is_file()) {
        return fs::write(path, text);
    }
    let staged = path.with_file_name(format!(".murphy-{:x}.tmp", RandomState::new().hash_one(0)));
    let written = File::create_new(&staged)?.write_all(text.as_bytes());
    written.and_then(|()| fs::rename(&staged, path)).inspect_err(|_| drop(fs::remove_file(&staged)))
}
