//! The files that are not open in the editor.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use murphy_checker::cli::place;

use crate::authoring::editor::Disk;
use crate::base::files;

/// The search for models looks at no more files and folders than this.
pub const MOST_ENTRIES: usize = 100_000;
/// These hold other programs' files, and very many.
const PASSED_OVER: [&str; 2] = ["target", "node_modules"];

pub struct Files;

impl Disk for Files {
    fn read(&self, path: &Path) -> Result<String, String> {
        // Opening a pipe could wait for ever.
        if !path.is_absolute() || !path.is_file() {
            return Err("there is no such file".into());
        }
        files::read_source(path).map_err(|error| error.to_string())
    }

    fn locate(&self, user: &Path, used: &str) -> Result<PathBuf, String> {
        if !user.is_absolute() {
            return Err("this text has no folder to start from; save it first".into());
        }
        match place::of_used_file(user, used) {
            Ok(file) => Ok(identity(&file)),
            // It may be open, and not saved yet.
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(identity(&user.with_file_name(used)))
            }
            Err(error) => Err(error.to_string()),
        }
    }
}

/// The one path of a file, whether or not it exists yet.
pub fn identity(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

/// The models in some folders.
pub struct Search {
    pub found: BTreeSet<PathBuf>,
    /// Whether it ended before `MOST_ENTRIES`.
    pub is_whole: bool,
}

/// Finds the models in `folders` alone, and those in `roots` at any depth. Hidden entries and links
/// to folders are passed over.
pub fn search(folders: BTreeSet<PathBuf>, roots: impl Iterator<Item = PathBuf>) -> Search {
    let mut search = Search { found: BTreeSet::new(), is_whole: true };
    let shallow = folders.into_iter().map(|folder| (folder, false));
    let mut waiting: VecDeque<(PathBuf, bool)> =
        shallow.chain(roots.map(|it| (it, true))).collect();
    let mut seen: usize = 0;
    while let Some((folder, descends)) = waiting.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            if seen > MOST_ENTRIES {
                return Search { is_whole: false, ..search };
            }
            let name: String = entry.file_name().to_string_lossy().to_lowercase();
            if name.starts_with('.') || PASSED_OVER.contains(&&*name) {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if descends {
                    waiting.push_back((entry.path(), true));
                }
            } else if name.ends_with(".mph") {
                search.found.insert(identity(&entry.path()));
            }
        }
    }
    search
}
