//! Telling a model from a theory, a formula or a circuit.

use std::path::Path;

use murphy_formats::aiger;

use crate::base::files::Content;
use crate::base::input::peek_plain;

/// What a file holds, going by its name or, if that says nothing, by its content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Model,
    Theory,
    Formula,
    Circuit,
}

impl FileKind {
    pub(super) fn of(path: &Path) -> Self {
        match Content::of_name(path).or_else(|| Content::of_file(path)) {
            Some(Content::Theory) => Self::Theory,
            Some(Content::Formula) if is_circuit(path) => Self::Circuit,
            Some(Content::Formula) => Self::Formula,
            Some(Content::Circuit) => Self::Circuit,
            Some(Content::Model | Content::Proof | Content::Certificates) | None => Self::Model,
        }
    }
}

/// Whether a file is named as a circuit or, once it is decompressed, begins as one.
pub(super) fn is_circuit(path: &Path) -> bool {
    const START_BYTES: u64 = 64;
    Content::of_name(path) == Some(Content::Circuit)
        || peek_plain(path, START_BYTES).is_ok_and(|start| aiger::has_header(&start))
}
