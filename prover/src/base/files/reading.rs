//! Reading users' files, any of which may be a pipe.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use murphy_checker::cli::place;
use murphy_formats::mph::Unread;
use murphy_formats::text::{self, SourceError};

use super::{is_standard_stream, is_stream, shown};
use crate::Error;
use crate::base::threads::on_big_stack;

/// No source comes near this size, and a device may never end.
pub(super) const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// The JSON of a countermodel names every cell, so it can be far larger than any source.
const MAX_JSON_BYTES: u64 = 2 << 30;

const SAVE_AS_UTF_8: &str = "if the file is in UTF-16 or another encoding, save it as UTF-8";

type Stream = Box<dyn Read + Send>;

/// The streams that were looked into, each with the bytes that were taken put back in front.
static PEEKED: Mutex<BTreeMap<PathBuf, Stream>> = Mutex::new(BTreeMap::new());

fn peeked() -> MutexGuard<'static, BTreeMap<PathBuf, Stream>> {
    PEEKED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file that is read a little at a time. No signal interrupts one read, however much memory it
/// fills, so the limits could not be kept during a large one.
pub struct InPieces<R>(pub R);

impl<R: Read> Read for InPieces<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const PIECE_BYTES: usize = 1 << 20;
        let length: usize = buffer.len().min(PIECE_BYTES);
        self.0.read(&mut buffer[..length])
    }
}

/// Opens a file or a stream, or for `-` standard input.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    if let Some(stream) = peeked().remove(path) {
        return Ok(stream);
    }
    // Standard input may be a socket, which cannot be opened by its name.
    if is_standard_stream(path, 0) {
        return Ok(Box::new(InPieces(io::stdin())));
    }
    Ok(Box::new(InPieces(File::open(path)?)))
}

/// At most so many of the first bytes. The next [`open`] gives them again, even from a pipe.
pub fn peek(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let mut rest: Stream = open(path)?;
    let mut start: Vec<u8> = Vec::new();
    rest.by_ref().take(bytes).read_to_end(&mut start)?;
    if is_stream(path) {
        // A terminal that is read past its end waits for more.
        if (start.len() as u64) < bytes {
            rest = Box::new(io::empty());
        }
        peeked().insert(path.into(), Box::new(Cursor::new(start.clone()).chain(rest)));
    }
    Ok(start)
}

/// Reads a source file in its normalised form. An error names the file, the place and the cause.
pub fn read_source(path: &Path) -> Result<String, Error> {
    let bytes: Vec<u8> = read_bytes(path, MAX_SOURCE_BYTES)?;
    decode(&bytes).map_err(|why| Error::Invalid(format!("{}:{why}", shown(path))))
}

/// The source of the model at `path`, with the files that it uses.
pub fn read_model(path: &Path) -> Result<String, Error> {
    let text: String = read_source(path)?;
    Ok(on_big_stack(|| murphy_authoring::gather(path, &text, |used| read_used(path, used)))?)
}

/// The text at the path `used` from the folder of `model`, or the reason that it cannot be read.
pub fn read_used(model: &Path, used: &str) -> Result<String, Unread> {
    let file: PathBuf = place::of_used_file(model, used).map_err(|error| {
        let reason: String = Error::io(&model.with_file_name(used), &error).to_string();
        Unread { reason, ..error.into() }
    })?;
    read_source(&file).map_err(|error| error.to_string().into())
}

/// As [`read_source`], for a file that may be a JSON object, whose strings may hold any character.
pub fn read_source_or_json(path: &Path) -> Result<String, Error> {
    let start: Vec<u8> = peek(path, 1 << 10).unwrap_or_default();
    if !text::normalise(&String::from_utf8_lossy(&start)).trim_start().starts_with('{') {
        return read_source(path);
    }
    let bytes: Vec<u8> = read_bytes(path, MAX_JSON_BYTES)?;
    decode_any(&bytes).map_err(|why| Error::Invalid(format!("{}:{why}", shown(path))))
}

fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>, Error> {
    let refuse = |why: &str| Err(Error::Invalid(format!("{}: {why}", shown(path))));
    if path.is_dir() {
        return refuse("this is a folder, not a file");
    }
    let mut bytes: Vec<u8> = Vec::new();
    open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::io(path, &error))?;
    if bytes.len() as u64 > most {
        return refuse(&format!("a source may have at most {} MiB", most >> 20));
    }
    if bytes.starts_with(murphy_formats::container::MAGIC) {
        return refuse("this is a certificate or package, not a source; try `murphy inspect`");
    }
    Ok(bytes)
}

/// The normalised text in `bytes`, or `line:column: cause`.
fn decode_any(bytes: &[u8]) -> Result<String, String> {
    str::from_utf8(bytes).map(text::normalise).map_err(|error| {
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        let before: String = text::normalise(&String::from_utf8_lossy(valid));
        let cause = format!("the byte 0x{:02X} is not valid UTF-8; {SAVE_AS_UTF_8}", rest[0]);
        SourceError::new(before.len(), cause).locate(&before)
    })
}

/// The same for text that must be plain.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let source: String = decode_any(bytes)?;
    let Err(mut error) = text::require_plain(&source) else { return Ok(source) };
    match source.as_bytes()[error.at] {
        0 => error.message = format!("a zero byte; {SAVE_AS_UTF_8}"),
        b'\r' => error.message += "; end lines with LF or CRLF",
        _ => {}
    }
    Err(error.locate(&source))
}

#[cfg(test)]
mod tests {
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
}
