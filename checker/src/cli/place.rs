//! Where a path leads, however it is spelled.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use murphy_formats::text::normal_path;

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// `path` from the root, without links or `..`. Nothing need be there yet. The link of an open
/// [`descriptor`] is not followed.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut unresolved: PathBuf = std::path::absolute(path)?;
    'links: for _ in 0..MOST_LINKS {
        let mut resolved = PathBuf::new();
        let mut components = unresolved.components();
        while let Some(component) = components.next() {
            if component == Component::ParentDir {
                resolved.pop();
                continue;
            }
            resolved.push(component);
            if let (None, Ok(target)) = (descriptor(&resolved), fs::read_link(&resolved)) {
                resolved.pop();
                unresolved = resolved.join(target).join(components.as_path());
                continue 'links;
            }
        }
        return Ok(resolved);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// The number of the open stream that a resolved path names, as `/dev/stdout` names 1.
pub fn descriptor(resolved: &Path) -> Option<u32> {
    let folder: &Path = resolved.parent()?;
    if folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd")) {
        resolved.file_name()?.to_str()?.parse().ok()
    } else {
        None
    }
}

/// Whether a resolved path names a pipe, a device or an open stream, none of which can be read
/// twice or replaced. An open stream may be a file to which the shell is adding.
pub fn is_stream(resolved: &Path) -> bool {
    descriptor(resolved).is_some()
        || resolved.metadata().is_ok_and(|there| !there.is_file() && !there.is_dir())
}

/// The file at the path `used` from the folder of `model`. Both programs find used files here.
///
/// A source names a file without the `..` in its path. After a link to a folder, that name would
/// be another file's.
pub fn of_used_file(model: &Path, used: &str) -> io::Result<PathBuf> {
    let file: PathBuf = model.with_file_name(used);
    // Opening a pipe could wait for ever.
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = |file: &Path| resolve(&file.with_file_name("."));
    if folder(&file)? != folder(&model.with_file_name(normal_path(used)))? {
        return Err(io::Error::other("its path leaves a symbolic link by `..`"));
    }
    Ok(file)
}
