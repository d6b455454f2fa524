//! What a file holds, going by its name or by its first bytes.

use std::fmt;
use std::path::Path;

use murphy_formats::aiger;
use murphy_formats::container::MAGIC;
use murphy_formats::foreign::Compression;

use super::reading::{MAX_SOURCE_BYTES, peek};

/// Enough of nearly any file to tell what it is.
const START_BYTES: u64 = 1 << 16;

/// The kinds of file that Murphy takes as input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A protocol, a set of strands or a library.
    Model,
    /// Markdown with `muql` blocks.
    Theory,
    /// DIMACS, or anything compressed.
    Formula,
    /// AIGER.
    Circuit,
    /// Another solver's proof.
    Proof,
    /// A certificate or a package.
    Certificates,
}

impl Content {
    /// What the ending of the name says.
    pub fn of_name(path: &Path) -> Option<Self> {
        let name: String = path.file_name()?.to_string_lossy().to_lowercase();
        match name.rsplit_once('.')?.1 {
            "mph" => Some(Self::Model),
            "md" | "markdown" => Some(Self::Theory),
            "cnf" | "dimacs" | "gz" | "xz" | "bz2" | "zst" => Some(Self::Formula),
            "aig" | "aag" => Some(Self::Circuit),
            "drat" | "lrat" | "frat" | "dpr" | "lpr" | "dsr" | "lsr" => Some(Self::Proof),
            "wcert" | "wpk" => Some(Self::Certificates),
            _ => None,
        }
    }

    /// What the bytes say. A pipe can still be read from its start afterwards.
    pub fn of_file(path: &Path) -> Option<Self> {
        let start: Vec<u8> = peek(path, START_BYTES).ok()?;
        let is_whole: bool = (start.len() as u64) < START_BYTES;
        match Self::of_start(&start) {
            // A theory's first block may come after any amount of prose.
            None if !is_whole => Self::of_start(&peek(path, MAX_SOURCE_BYTES).ok()?),
            content => content,
        }
    }

    fn of_start(start: &[u8]) -> Option<Self> {
        if start.starts_with(MAGIC) {
            return Some(Self::Certificates);
        }
        if Compression::of(start).is_some() {
            return Some(Self::Formula);
        }
        if aiger::has_header(start) {
            return Some(Self::Circuit);
        }
        let text = String::from_utf8_lossy(start);
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let first_line_of_code = |comment: &str| {
            lines.clone().find(|line| !line.is_empty() && !line.starts_with(comment))
        };
        if lines.clone().any(is_muql_fence) {
            Some(Self::Theory)
        } else if first_line_of_code("//").is_some_and(is_model_header) {
            Some(Self::Model)
        } else if first_line_of_code("c").is_some_and(is_dimacs_header) {
            Some(Self::Formula)
        } else {
            None
        }
    }
}

fn is_muql_fence(line: &str) -> bool {
    line.starts_with(['`', '~']) && line.ends_with("muql")
}

fn is_model_header(line: &str) -> bool {
    let before_title: &str = line.split(['"', '/']).next().unwrap_or_default();
    matches!(before_title.trim_end(), "protocol" | "strands" | "library")
}

fn is_dimacs_header(line: &str) -> bool {
    line.strip_prefix('p').is_some_and(|rest| rest.trim_start().starts_with("cnf"))
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model => "a model",
            Self::Theory => "a theory",
            Self::Formula => "a formula",
            Self::Circuit => "a circuit",
            Self::Proof => "a proof",
            Self::Certificates => "a certificate or package",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Content::{self, Certificates, Formula, Model, Theory};

    #[test]
    fn the_first_bytes_tell_what_a_file_holds() {
        let cases: [(&[u8], Option<Content>); 10] = [
            (b"\xef\xbb\xbf// why\r\n\r\n protocol\"P\";", Some(Model)),
            (b"strands // a title follows\n\"S\";", Some(Model)),
            (b"protocol \"notes\"\n\n~~~ muql\r\n", Some(Theory)),
            (b"c why\n\np  cnf 1 1\n", Some(Formula)),
            (b"\x1f\x8b\x08", Some(Formula)),
            (b"\x89MURPHY\n\x01", Some(Certificates)),
            (b"protocols are hard\n", None),
            (b"```mermaid\nsequenceDiagram\n```\n", None),
            (b"act write at Store\n", None),
            (b"", None),
        ];
        for (start, content) in cases {
            assert_eq!(Content::of_start(start), content, "{}", start.escape_ascii());
        }
    }
}
