//! The file of `--json`, which holds this run's report or none, and takes no other file's place.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher as _, RandomState};
use std::io::{self, Read as _, Write as _};
use std::path::{Path, PathBuf};

use murphy_formats::container::MAGIC;

use super::place::{descriptor, is_stream, resolve};
use super::render::SCHEMA;

/// How much of a file is read to tell what it is.
const START_BYTES: u64 = 64;

/// Whether the word after `--json` is where to write. Any other word is a certificate to check.
pub fn is_destination(path: &Path) -> bool {
    // The link of a descriptor has the permissions with which it was opened.
    let is_output_stream = |resolved: PathBuf| {
        matches!(descriptor(&resolved), Some(1..))
            && resolved.symlink_metadata().is_ok_and(|link| !link.permissions().readonly())
    };
    matches!(path.to_str(), Some("-" | "/dev/null"))
        || path.to_string_lossy().ends_with(".json")
        || resolve(path).is_ok_and(is_output_stream)
}

/// Removes the earlier report that `--json` names, so that it cannot pass for this run's. The
/// arguments are taken as they came, since the run may fail on one of them.
pub fn discard_earlier(arguments: &[OsString]) -> io::Result<()> {
    let attached = arguments.iter().filter_map(|word| word.to_str()?.strip_prefix("--json="));
    let following = arguments.windows(2).filter(|pair| pair[0] == "--json").map(|pair| &pair[1]);
    let opening = format!("{{\"schema\": \"{SCHEMA}\"");
    for path in attached.map(Path::new).chain(following.map(Path::new)) {
        if start_of(path).starts_with(opening.as_bytes()) {
            fs::remove_file(resolve(path)?)?;
        }
    }
    Ok(())
}

/// Refuses to replace one of the `inputs`, or any file that is not JSON by its content or its name.
pub fn require_replaceable<'a>(
    path: &Path,
    mut inputs: impl Iterator<Item = &'a PathBuf>,
) -> io::Result<()> {
    let start: Vec<u8> = start_of(path);
    if start.is_empty() {
        return Ok(());
    }
    let target: PathBuf = path.canonicalize()?;
    if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        return Err(io::Error::other("--json would overwrite this file, which is an input"));
    }
    let is_named_so = target.to_string_lossy().ends_with(".json") && !start.starts_with(MAGIC);
    if !is_named_so && !start.starts_with(b"{") {
        return Err(io::Error::other("--json would overwrite this file, which is no report"));
    }
    Ok(())
}

/// The first bytes of the file at `path`. A stream gives none, nor does a file that cannot be read.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start: Vec<u8> = Vec::new();
    if resolve(path).is_ok_and(|resolved| !is_stream(&resolved)) {
        let _ = File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
    }
    start
}

/// Leaves at `path` either what was there or all of `text`, however the process ends. A link stays
/// a link, and a stream is added to.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    let target: PathBuf = resolve(path)?;
    if is_stream(&target) {
        return match File::options().append(true).open(path)?.write_all(text.as_bytes()) {
            // As on standard output, the exit code still gives the result.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        };
    }
    let random = RandomState::new().hash_one(0);
    let staged = target.with_file_name(format!(".murphy-{random:x}.tmp"));
    let written = File::create_new(&staged)?.write_all(text.as_bytes());
    let moved = written.and_then(|()| fs::rename(&staged, &target));
    if moved.is_err() {
        // The first error is the one to tell.
        let _ = fs::remove_file(&staged);
    }
    moved
}
