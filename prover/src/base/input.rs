//! Reading a file that may be compressed.

use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use murphy_formats::foreign::Compression;

use crate::Error;
use crate::base::files;
use crate::base::watch::Watch;

/// How many bytes are read between two looks at the watch.
const WATCH_BYTES: usize = 1 << 18;
/// bzip2 gives no byte before it has read a whole block, which is smaller than this.
const LARGEST_BLOCK: u64 = 1 << 20;

/// A file's plain content. It remembers why reading failed, so that a damaged archive, a time-out
/// or an interrupt is not mistaken for a wrong proof.
pub struct Input {
    path: PathBuf,
    ahead: Cursor<Vec<u8>>,
    rest: Box<dyn Read>,
    watch: Watch,
    unwatched: usize,
    failure: Option<Error>,
}

impl Input {
    /// Opens a file, or standard input for `-`. Compression is told by its magic number.
    pub fn open(path: &Path, watch: Watch) -> Result<Self, Error> {
        let rest = decompress(path).map_err(|error| Error::io(path, &error))?;
        let ahead: Cursor<Vec<u8>> = Cursor::default();
        Ok(Self { path: path.into(), ahead, rest, watch, unwatched: 0, failure: None })
    }

    /// The first bytes, which are then read again.
    pub fn look_ahead(&mut self, bytes: usize) -> Result<&[u8], Error> {
        let read = self.rest.by_ref().take(bytes as u64).read_to_end(self.ahead.get_mut());
        read.map_err(|error| Error::io(&self.path, &error))?;
        Ok(self.ahead.get_ref())
    }

    /// Fails if any read did.
    pub fn finish(self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)
    }

    fn read_watched(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        if self.unwatched >= WATCH_BYTES {
            self.unwatched = 0;
            self.watch.check()?;
        }
        loop {
            match (&mut self.ahead).chain(&mut self.rest).read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => self.watch.check()?,
                Err(error) => return Err(Error::io(&self.path, &error)),
                Ok(count) => {
                    self.unwatched += count;
                    return Ok(count);
                }
            }
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_watched(buffer)
            .map_err(|error| io::Error::other(self.failure.insert(error).clone()))
    }
}

fn decompress(path: &Path) -> io::Result<Box<dyn Read>> {
    let magic: Vec<u8> = files::peek(path, Compression::MAGIC_BYTES)?;
    decoder(&magic, files::open(path)?)
}

/// At most so many of the first bytes of a file's plain content, which can then still be opened.
pub fn peek_plain(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let start: Vec<u8> = files::peek(path, bytes.max(Compression::MAGIC_BYTES))?;
    if Compression::of(&start).is_none() {
        return Ok(start);
    }
    let block = Cursor::new(files::peek(path, LARGEST_BLOCK)?);
    let mut plain: Vec<u8> = Vec::new();
    decoder(&start, block)?.take(bytes).read_to_end(&mut plain)?;
    Ok(plain)
}

/// The plain content of `file`, which begins with `magic`.
fn decoder(magic: &[u8], file: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    let file = BufReader::with_capacity(1 << 16, file);
    // Parallel compressors write several streams end to end, which all of these decoders follow.
    Ok(match Compression::of(magic) {
        Some(Compression::Gzip) => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        Some(Compression::Xz) => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(file)),
        Some(Compression::Bzip2) => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
        Some(Compression::Zstd) => {
            let mut decoder = zstd::Decoder::with_buffer(file)?;
            // Large proofs are often packed with `zstd --long`.
            decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
            Box::new(decoder)
        }
        // The reader of the content names these.
        Some(Compression::Lz4 | Compression::Lzma | Compression::SevenZip | Compression::Zip)
        | None => Box::new(file),
    })
}
