//! Writing files whole, and flushing them to the disk.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

use murphy_checker::cli::place;
use tempfile::NamedTempFile;

use crate::Error;

const LOCK_ATTEMPTS: u32 = 200;
const LOCK_PAUSE: Duration = Duration::from_millis(10);

/// Writes `bytes` to `path`, making its folder if need be. The name holds either what it held
/// before or all of the bytes, however the process ends. On return they are on the disk.
///
/// A link is followed and stays a link. A file that is replaced keeps its permissions. A stream
/// cannot be replaced, so it is simply written to.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_after(path, bytes, || Ok(()))
}

/// The same, but the file that is there now lives on as `kept`.
pub fn write_and_keep(path: &Path, bytes: &[u8], kept: &Path) -> Result<(), Error> {
    write_after(path, bytes, || {
        stage(folder_of(kept), &fs::read(path)?)?.persist(kept)?;
        flush_folder(folder_of(kept))
    })
}

/// Runs `last_step` once the bytes are on the disk, just before they take the file's place.
fn write_after(
    path: &Path,
    bytes: &[u8],
    last_step: impl FnOnce() -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || -> io::Result<()> {
        let target: PathBuf = place::resolve(path)?;
        if place::is_stream(&target) {
            return File::options().append(true).open(path)?.write_all(bytes);
        }
        let folder: &Path = folder_of(&target);
        let staged = stage(folder, bytes)?;
        if let Ok(existing) = fs::metadata(&target) {
            staged.as_file().set_permissions(existing.permissions())?;
        }
        last_step()?;
        staged.persist(&target)?;
        flush_folder(folder)
    };
    match attempt() {
        // A reader that has gone away is no error, as on standard output.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::io(path, &error)),
        _ => Ok(()),
    }
}

/// Writes `bytes` to the disk in `folder`, under a temporary name that `murphy-check` ignores. The
/// file is removed when it is dropped, unless it was given its final name.
pub fn stage(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|each| is_missing(each)).collect();
    fs::create_dir_all(folder)?;
    for made in missing {
        flush_folder(folder_of(made))?;
    }
    let staged = write_temporary(folder, bytes)?;
    flush(staged.as_file())?;
    Ok(staged)
}

/// The same for a file that is only read and thrown away, and so need not reach the disk.
pub fn scratch(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    write_temporary(folder, bytes)
}

fn write_temporary(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Opened in the ordinary way, so that the umask decides who may read it.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut staged =
        tempfile::Builder::new().prefix(".murphy-").suffix(".tmp").make_in(folder, create)?;
    staged.as_file_mut().write_all(bytes)?;
    Ok(staged)
}

/// Makes the names in `folder` outlast a power cut, if the system lets a folder be opened.
pub fn flush_folder(folder: &Path) -> io::Result<()> {
    File::open(folder).map_or(Ok(()), |folder| flush(&folder))
}

fn flush(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| match error.kind() {
        // Some file systems have nothing to flush, and say so with an error.
        ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    })
}

/// Fails unless a file can be written in `folder`, once that is made. It leaves nothing behind.
pub fn require_writable(folder: &Path) -> io::Result<()> {
    let existing: Option<&Path> = folder.ancestors().find(|each| !is_missing(each));
    let existing = existing.filter(|path| !path.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !fs::metadata(existing)?.is_dir() {
        return Err(io::Error::other("a file is in the way"));
    }
    write_temporary(existing, b"\n").map(drop)
}

fn is_missing(path: &Path) -> bool {
    !path.as_os_str().is_empty()
        && path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes other runs wait, while the result lives, before they choose a name in `folder`. Each gives
/// up soon, since the holder may be the very script that started it.
pub fn lock(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    for _ in 0..LOCK_ATTEMPTS {
        match folder.try_lock() {
            Ok(()) => return Some(folder),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
            Err(TryLockError::Error(_)) => break,
        }
    }
    None
}

/// The first of `name.x`, `name-copy1.x`, `name-copy2.x` and so on that `is_usable`.
pub fn free_name(usual: &Path, is_usable: impl Fn(&Path) -> bool) -> PathBuf {
    let mut path: PathBuf = usual.into();
    let mut copies: u64 = 0;
    while !is_usable(&path) {
        copies += 1;
        let mut name: OsString = usual.file_stem().unwrap_or_default().into();
        name.push(format!("-copy{copies}."));
        name.push(usual.extension().unwrap_or_default());
        path.set_file_name(name);
    }
    path
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt as _, symlink};

    use super::*;

    #[test]
    fn writing_keeps_links_and_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let mode = |name: &str| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
        fs::write(path("ordinary"), "").unwrap();
        symlink("deep/file", path("link")).unwrap();
        write(&path("link"), b"one").unwrap();
        assert_eq!(mode("deep/file"), mode("ordinary"));

        fs::set_permissions(path("deep/file"), fs::Permissions::from_mode(0o750)).unwrap();
        write(&path("link"), b"two").unwrap();
        assert!(path("link").is_symlink());
        assert_eq!((fs::read(path("deep/file")).unwrap(), mode("link")), (b"two".into(), 0o750));
        assert_eq!(fs::read_dir(path("deep")).unwrap().count(), 1);

        symlink("loop", path("loop")).unwrap();
        assert!(write(&path("loop"), b"").is_err());
        assert!(write(&path("deep"), b"").is_err());
    }
}
