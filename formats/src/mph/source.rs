//! A model's source as one text, however many files it has.
//!
//! The model's own file comes first. Each file that it uses follows, after a [`heading`]. No valid
//! file has a line that begins with `#`, so there is one way to take a source apart. One hash then
//! covers every file, and one offset finds a byte of any.

use std::fmt;

use crate::Error;
use crate::text::{SourceError, line_and_column};

const HEADING: &str = "\n#file ";

/// One of the files in a source.
#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    /// Its path from the model's folder. The model's own file has none.
    pub name: Option<&'a str>,
    /// The offset of its first byte in the source.
    pub start: usize,
    /// Its text.
    pub text: &'a str,
}

/// What stands before the text of the used file with this name.
pub fn heading(name: &str) -> String {
    format!("{HEADING}{name}\n")
}

/// The files in a source. The first is the model's own, and is always there.
pub fn files(source: &str) -> Vec<SourceFile<'_>> {
    let mut pieces = source.split(HEADING);
    let own = pieces.next().unwrap_or_default();
    let mut files = vec![SourceFile { name: None, start: 0, text: own }];
    let mut end = own.len();
    for piece in pieces {
        let (name, text) = piece.split_once('\n').unwrap_or((piece, ""));
        end = end.strict_add(HEADING.len()).strict_add(piece.len());
        files.push(SourceFile { name: Some(name), start: end.strict_sub(text.len()), text });
    }
    files
}

/// Where a byte of a source is. It is shown as `line:column`, after `file:` in a used file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The name of the used file, unless it is in the model's own.
    pub file: Option<String>,
    /// The line in that file, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

impl Place {
    /// The place of byte offset `at`.
    pub fn of(source: &str, at: usize) -> Self {
        let file = files(source).into_iter().rfind(|file| file.start <= at);
        let SourceFile { name, start, text } = file.expect("the first file starts at 0");
        let (line, column) = line_and_column(text, at.strict_sub(start));
        Self { file: name.map(String::from), line, column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}:")?;
        }
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// A limit or a rejection, which gives the place of `error` in `source`.
pub fn placed(error: &SourceError, source: &str) -> Error {
    let reason = format!("{}: {}", Place::of(source, error.at), error.message);
    if error.is_limit { Error::Limit(reason) } else { Error::Rejected(reason) }
}
