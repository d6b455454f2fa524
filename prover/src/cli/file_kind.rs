//! Telling a model from a theory or a formula.

use std::path::Path;

use super::theory;

/// What a file holds, going by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Model,
    Theory,
    Formula,
}

impl FileKind {
    pub(super) fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let endings: Vec<&str> = name.rsplit('.').collect();
        match endings[..] {
            ["md" | "markdown", _, ..] => Self::Theory,
            ["cnf" | "dimacs", _, ..] | ["gz" | "xz" | "bz2" | "zst", _, ..] => Self::Formula,
            _ if theory::is_literate(path) => Self::Theory,
            _ => Self::Model,
        }
    }
}
