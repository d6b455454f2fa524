//! Between URIs and paths.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt as _, OsStringExt as _};
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;

const IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What some clients leave as it is, though a URI may not hold it.
#[rustfmt::skip]
const NEVER_BARE: &AsciiSet = &CONTROLS
    .add(b' ').add(b'"').add(b'<').add(b'>').add(b'[').add(b']').add(b'\\').add(b'^').add(b'`')
    .add(b'{').add(b'|').add(b'}');

/// Escapes what must be escaped in the URI of the document that `params` are about.
pub fn mend(params: &mut Value) {
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri") {
        *uri = percent_encode(uri.as_bytes(), NEVER_BARE).to_string();
    }
}

/// The path that a URI names, if it names a file.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest: &str = uri.strip_prefix("file:")?;
    let path: &str = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    path.starts_with('/').then(|| OsString::from_vec(percent_decode_str(path).collect()).into())
}

pub fn of_path(path: &Path) -> Uri {
    let uri = format!("file://{}", percent_encode(path.as_os_str().as_bytes(), IN_A_PATH));
    uri.parse().expect("all that a URI may not hold is escaped")
}
