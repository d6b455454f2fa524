//! Errors and warnings about a model as values, and how they are shown.

use std::fmt;
use std::ops::Range;

use ariadne::{Color, Config, Label, Report, ReportKind, Source};
use murphy_formats::text::{escape, require_plain};

/// A longer line would bury the message.
const LONGEST_EXCERPT: usize = 400;

/// An error or a warning, with its place.
///
/// It is displayed as a line `file:line:column: message`, and then an excerpt of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) is_warning: bool,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) excerpt: Option<Excerpt>,
}

/// The line that a diagnostic is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    text: String,
    /// How many characters to mark, from the diagnostic's column on.
    width: usize,
}

impl Excerpt {
    pub(crate) fn new(text: &str, width: usize) -> Option<Self> {
        // The characters that a source may not hold are those that must not reach a terminal.
        let is_fit: bool = text.len() <= LONGEST_EXCERPT && require_plain(text).is_ok();
        is_fit.then(|| Self { text: text.into(), width })
    }
}

impl Diagnostic {
    /// The file's name or, for an override, `--set` or `--bound`.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Whether the model can be used all the same.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, if there is advice.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// What `Display` gives, in a terminal's colours if they are asked for.
    #[doc(hidden)]
    pub fn render(&self, colour: bool) -> String {
        let Self { file, line, column, message, .. } = self;
        let severity: &str = if self.is_warning { "warning: " } else { "" };
        // A file's name and an override may hold any character.
        let heading: String = escape(&format!("{file}:{line}:{column}: {severity}{message}"));
        match (self.render_excerpt(colour), &self.help) {
            (Some(excerpt), _) => format!("{heading}\n{excerpt}"),
            (None, Some(help)) => format!("{heading}\n  {help}"),
            (None, None) => heading,
        }
    }

    fn render_excerpt(&self, colour: bool) -> Option<String> {
        let Excerpt { text, width } = self.excerpt.as_ref()?;
        // Empty lines before it give the line its number.
        let padding: String = "\n".repeat(self.line - 1);
        let start: usize = padding.len() + self.column - 1;
        let marked: Range<usize> = start..start + width;
        let label = Label::new(marked.clone())
            .with_message(self.help.as_deref().unwrap_or("here"))
            .with_color(if self.is_warning { Color::Yellow } else { Color::Red });
        let report = Report::build(ReportKind::Error, marked)
            .with_config(Config::new().with_color(colour))
            .with_label(label)
            .finish();
        // The space is what is marked when something is missing at the end of the line.
        let source = Source::from(format!("{padding}{text} "));
        let mut bytes: Vec<u8> = Vec::new();
        report.write(source, &mut bytes).ok()?;
        // The heading already says what the report's first lines would.
        let written: String = String::from_utf8(bytes).ok()?;
        Some(written.lines().skip(2).map(str::trim_end).collect::<Vec<&str>>().join("\n"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// The errors that keep a model from loading, or the warnings about one that loads, in the order
/// of the source. Only the first twenty are kept, since the rest are mostly their echoes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics {
    pub(crate) list: Vec<Diagnostic>,
    pub(crate) omitted: usize,
    pub(crate) is_limit: bool,
}

impl Diagnostics {
    /// Those that are kept.
    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.list
    }

    /// How many more there were.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// Whether loading stopped at one of the interpreter's limits, and not at a fault in the model.
    pub fn is_limit(&self) -> bool {
        self.is_limit
    }

    /// Each as text, and then a line for those that were omitted.
    #[doc(hidden)]
    pub fn render(&self, colour: bool) -> Vec<String> {
        let mut texts: Vec<String> = self.list.iter().map(|one| one.render(colour)).collect();
        if self.omitted > 0 {
            texts.push(format!("… and {} more", self.omitted));
        }
        texts
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false).join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
