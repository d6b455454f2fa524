//! Reading users' text and writing files atomically.

use std::fs::{self, File};
use std::io::{self, Read as _, Write as _};
use std::path::{Path, PathBuf};

use murphy_formats::text::{self, SourceError};
use tempfile::NamedTempFile;

use crate::Error;

/// No source comes near this size, and a device may never end.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

const SAVE_AS_UTF_8: &str = "if the file is in UTF-16 or another encoding, save it as UTF-8";

/// Reads a source file in its normalised form. An error names the file, the place and the cause.
pub fn read_source(path: &Path) -> Result<String, Error> {
    let refuse = |why: &str| Err(Error::Invalid(format!("{}: {why}", path.display())));
    if path.is_dir() {
        return refuse("this is a folder, not a file");
    }
    let mut bytes: Vec<u8> = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::io(path, &error))?;
    if bytes.len() as u64 > MAX_SOURCE_BYTES {
        return refuse(&format!("a source may have at most {} MiB", MAX_SOURCE_BYTES >> 20));
    }
    if bytes.starts_with(murphy_formats::container::MAGIC) {
        return refuse("this is a certificate or package, not a source; try `murphy inspect`");
    }
    decode(&bytes).map_err(|why| Error::Invalid(format!("{}:{why}", path.display())))
}

/// The normalised text in `bytes`, or `line:column: cause`.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let source: String = match str::from_utf8(bytes) {
        Ok(decoded) => text::normalise(decoded),
        Err(error) => {
            let (valid, rest) = bytes.split_at(error.valid_up_to());
            let before: String = text::normalise(&String::from_utf8_lossy(valid));
            let cause = format!("the byte 0x{:02X} is not valid UTF-8; {SAVE_AS_UTF_8}", rest[0]);
            return Err(SourceError::new(before.len(), cause).locate(&before));
        }
    };
    let Err(mut error) = text::require_plain(&source) else { return Ok(source) };
    match source.as_bytes()[error.at] {
        0 => error.message = format!("a zero byte; {SAVE_AS_UTF_8}"),
        b'\r' => error.message += "; end lines with LF or CRLF",
        _ => {}
    }
    Err(error.locate(&source))
}

/// Writes `bytes` to `path`, making its folder if need be. The name holds either what it held
/// before or all of the bytes, however the process ends.
///
/// A link is followed and stays a link. A file that is replaced keeps its permissions. A device or a
/// pipe cannot be replaced, so it is simply written to.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let attempt = || -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        let target = follow_links(path)?;
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) || is_descriptor(&target) {
            return File::options().append(true).open(path)?.write_all(bytes);
        }
        let staged = stage(folder_of(&target), bytes)?;
        if let Some(existing) = existing {
            staged.as_file().set_permissions(existing.permissions())?;
        }
        staged.persist(target)?;
        Ok(())
    };
    attempt().map_err(|error| Error::io(path, &error))
}

/// Writes `bytes` in `folder` under a temporary name, which `murphy-check` ignores. The file is
/// removed when it is dropped, unless it was given its final name.
pub fn stage(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Opened in the ordinary way, so that the umask decides who may read it.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut staged =
        tempfile::Builder::new().prefix(".murphy-").suffix(".tmp").make_in(folder, create)?;
    staged.as_file_mut().write_all(bytes)?;
    Ok(staged)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether `path` names an open stream, as `/dev/stdout` does once its links are followed. The
/// stream may be a file that the shell opened, which must be added to rather than replaced.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || (path.starts_with("/proc") && folder_of(path).ends_with("fd"))
}

/// Where `path` leads. Nothing need be there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor(&path) => path = folder_of(&path).join(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt as _, symlink};

    use super::*;

    #[test]
    fn ordinary_spellings_mean_the_same() {
        assert_eq!(decode(b"\xef\xbb\xbfa\r\n\tb").unwrap(), "a\n\tb");
        assert_eq!(decode(b"").unwrap(), "");
    }

    #[test]
    fn other_bytes_are_refused_with_their_place_and_cause() {
        let cases: [(&[u8], &str); 6] = [
            (b"\xff\xfea\0b\0", "1:1: the byte 0xFF is not valid UTF-8; if the file is in UTF-16"),
            (b"\0a\0b", "1:1: a zero byte; if the file is in UTF-16"),
            (b"a line of some length\nab\0", "2:3: a zero byte"),
            (b"a\r\n\xc3\xa9 caf\xe9", "2:6: the byte 0xE9"),
            (b"a\nb\rc", "2:2: a carriage return"),
            ("a \u{202e}".as_bytes(), "1:3: a bidirectional control"),
        ];
        for (bytes, start) in cases {
            let error = decode(bytes).unwrap_err();
            assert!(error.starts_with(start), "{error}");
        }
    }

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
