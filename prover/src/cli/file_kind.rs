//! Telling a model from a theory or a formula.

use std::path::Path;

use crate::base::files::Content;

/// What a file holds, going by its name or, if that says nothing, by its content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Model,
    Theory,
    Formula,
}

impl FileKind {
    pub(super) fn of(path: &Path) -> Self {
        match Content::of_name(path).or_else(|| Content::of_file(path)) {
            Some(Content::Theory) => Self::Theory,
            Some(Content::Formula) => Self::Formula,
            Some(Content::Model | Content::Proof | Content::Certificates) | None => Self::Model,
        }
    }
}
