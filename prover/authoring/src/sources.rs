//! From offsets to files, lines and columns.

use std::path::{Path, PathBuf};

use murphy_formats::mph;
use murphy_formats::text::{SourceError, line_and_column};

use crate::diagnostic::{Diagnostic, Diagnostics, Excerpt};
use crate::hints::hint;
use crate::problem::Problem;

/// More than this many at once are mostly echoes of the first.
const MOST_KEPT: usize = 20;

/// Where the file with this `name` in a source is, for the model in the file `model`.
pub fn path_of(model: &Path, name: Option<&str>) -> PathBuf {
    name.map_or_else(|| model.into(), |name| model.with_file_name(name))
}

/// A model's files and overrides, laid end to end so that one offset finds a byte of any.
pub struct Sources {
    texts: Vec<Text>,
}

struct Text {
    first_offset: usize,
    name: String,
    content: String,
}

impl Sources {
    /// The files in the `source` of the model at `path`.
    pub fn new(path: &Path, source: &str) -> Self {
        let texts = mph::files(source).into_iter().map(|file| Text {
            first_offset: file.start,
            name: path_of(path, file.name).display().to_string(),
            content: file.text.into(),
        });
        Self { texts: texts.collect() }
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

    fn text_at(&self, offset: usize) -> &Text {
        &self.texts[self.texts.partition_point(|text| text.first_offset <= offset) - 1]
    }

    /// The message, with the place of what the problem clashes with if another file has that.
    fn message(&self, problem: &Problem) -> String {
        let at: usize = problem.rival.unwrap_or(problem.span.start);
        let Text { first_offset, name, content } = self.text_at(at);
        if *first_offset == self.text_at(problem.span.start).first_offset {
            return problem.message.clone();
        }
        let (line, column) = line_and_column(content, at - first_offset);
        format!("{}; the other is at {name}:{line}:{column}", problem.message)
    }

    fn place(&self, problem: &Problem) -> Diagnostic {
        let Text { first_offset, name, content } = self.text_at(problem.span.start);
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
            message: self.message(problem),
            help: problem.help.clone().or_else(|| syntax_hint(problem, content, at)),
            excerpt: Excerpt::new(whole_line, width),
        }
    }
}

/// Only the errors of the parser and the loader have empty spans.
fn syntax_hint(problem: &Problem, text: &str, at: usize) -> Option<String> {
    if problem.span.is_empty() { hint(text, at, &problem.message) } else { None }
}
