//! From offsets to files, lines and columns.

use std::path::Path;

use murphy_formats::text::{SourceError, line_and_column};

use crate::diagnostic::{Diagnostic, Diagnostics, Excerpt};
use crate::problem::Problem;

/// More than this many at once are mostly echoes of the first.
const MOST_KEPT: usize = 20;

/// A file and the overrides that go with it, laid end to end so that one offset finds a byte of any.
pub struct Sources {
    texts: Vec<Text>,
}

struct Text {
    first_offset: usize,
    name: String,
    content: String,
}

impl Sources {
    /// Just a file.
    pub fn new(path: &Path, content: &str) -> Self {
        let name: String = path.display().to_string();
        Self { texts: vec![Text { first_offset: 0, name, content: content.into() }] }
    }

    /// Adds the argument of the option `name`, and gives its first offset.
    pub fn add(&mut self, name: &str, content: String) -> usize {
        let after = |last: &Text| last.first_offset + last.content.len() + 1;
        let first_offset: usize = self.texts.last().map_or(0, after);
        self.texts.push(Text { first_offset, name: name.into(), content });
        first_offset
    }

    /// The first few of `problems`, each with its place.
    pub fn place_all(&self, problems: &[Problem]) -> Diagnostics {
        Diagnostics {
            list: problems.iter().take(MOST_KEPT).map(|problem| self.place(problem)).collect(),
            omitted: problems.len().saturating_sub(MOST_KEPT),
            is_limit: false,
        }
    }

    /// One error of the parser or the loader.
    pub fn refuse(&self, error: SourceError) -> Diagnostics {
        self.place_all(&[error.into()])
    }

    fn place(&self, problem: &Problem) -> Diagnostic {
        let begun = self.texts.partition_point(|text| text.first_offset <= problem.span.start);
        let Text { first_offset, name, content } = &self.texts[begun - 1];
        let mut at: usize = content.floor_char_boundary(problem.span.start - first_offset);
        if at == content.len() {
            // Past the last newline there is no line to show.
            at = content.trim_end().len();
        }
        let (line, column) = line_and_column(content, at);
        let whole_line: &str = content.split('\n').nth(line - 1).unwrap_or_default();
        let rest: &str = content[at..].split('\n').next().unwrap_or_default();
        let bytes: usize = match problem.span.len() {
            0 => rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()),
            bytes => bytes,
        };
        let width: usize = rest[..rest.floor_char_boundary(bytes)].chars().count().max(1);
        Diagnostic {
            file: name.clone(),
            line,
            column,
            is_warning: problem.warning,
            message: problem.message.clone(),
            help: problem.help.clone(),
            excerpt: Excerpt::new(whole_line, width),
        }
    }
}
