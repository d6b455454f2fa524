//! Reading users' files, telling what they hold, and writing files whole.

mod content;
mod reading;
mod writing;

use std::path::Path;

use murphy_checker::cli::place;
use murphy_formats::text::escape;

pub use content::Content;
pub use reading::{InPieces, open, peek, read_model, read_source, read_source_or_json, read_used};
pub use writing::{
    flush_folder, free_name, lock, require_writable, scratch, stage, write, write_and_keep,
};

/// A path as a message shows it, so that it can neither begin a line nor reach the terminal.
pub fn shown(path: &Path) -> String {
    escape(&path.to_string_lossy())
}

/// Whether `path` is `-`, a pipe, a device or an open stream such as `/dev/stdin`.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || place::resolve(path).is_ok_and(|resolved| place::is_stream(&resolved))
}

/// Whether `path` is `-`, or another name for the standard stream with this number.
pub fn is_standard_stream(path: &Path, number: u32) -> bool {
    path == Path::new("-")
        || place::resolve(path).is_ok_and(|resolved| place::descriptor(&resolved) == Some(number))
}
