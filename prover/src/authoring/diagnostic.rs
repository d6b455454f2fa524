//! Errors and warnings about a model, and how they are shown.

use std::io::IsTerminal as _;
use std::ops::Range;

use ariadne::{Color, Config, Label, Report, ReportKind, Source};
use murphy_formats::mph::{Expr, Name};
use murphy_formats::text::{SourceError, line_and_column};

/// More than this many at once are mostly echoes of the first.
const MOST_SHOWN: usize = 20;

/// A longer line would bury the message.
const LONGEST_EXCERPT: usize = 400;

/// Something that covers bytes of a source.
pub trait Spanned {
    /// The bytes covered.
    fn span(&self) -> Range<usize>;
}

impl Spanned for Name {
    fn span(&self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }
}

impl Spanned for Expr {
    fn span(&self) -> Range<usize> {
        self.at..self.end
    }
}

impl Spanned for Range<usize> {
    fn span(&self) -> Range<usize> {
        self.clone()
    }
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Where it is. An empty span stands for the word that begins there.
    pub span: Range<usize>,
    /// Whether the model can be used all the same.
    pub warning: bool,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error.
    pub fn error(place: &impl Spanned, message: impl Into<String>) -> Self {
        Self { span: place.span(), warning: false, message: message.into(), help: None }
    }

    /// A warning.
    pub fn warning(place: &impl Spanned, message: impl Into<String>) -> Self {
        Self { warning: true, ..Self::error(place, message) }
    }

    /// Adds what to do about it.
    pub fn help(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }
}

impl From<SourceError> for Diagnostic {
    fn from(error: SourceError) -> Self {
        Self::error(&(error.at..error.at), error.message)
    }
}

/// `; did you mean …?` if one of the `known` names is close to `wrong`, and otherwise nothing.
pub fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let lower: String = wrong.to_lowercase();
    let allowed: usize = (wrong.len() / 3).clamp(usize::from(wrong.len() > 1), 4);
    known
        .into_iter()
        .filter(|name| *name != wrong && name.len().abs_diff(wrong.len()) <= allowed)
        .filter(|name| name.len() < 100)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}

/// A file and the overrides that go with it, laid end to end so that one offset finds a byte of any.
pub struct Sources {
    /// Each text's first offset, name and content.
    texts: Vec<(usize, String, String)>,
}

impl Sources {
    /// Just a file.
    pub fn new(name: impl ToString, text: &str) -> Self {
        Self { texts: vec![(0, name.to_string(), text.into())] }
    }

    /// Adds the argument of the option `name`, and gives its first offset.
    pub fn add(&mut self, name: &str, text: String) -> usize {
        let first: usize = self.texts.last().map_or(0, |(at, _, last)| at + last.len() + 1);
        self.texts.push((first, name.into(), text));
        first
    }

    /// The first few of `diagnostics`, each rendered, and a line for the rest.
    pub fn render_all(&self, diagnostics: &[Diagnostic]) -> Vec<String> {
        let shown = diagnostics.iter().take(MOST_SHOWN).map(|one| self.render(one));
        let left: usize = diagnostics.len().saturating_sub(MOST_SHOWN);
        shown.chain((left > 0).then(|| format!("… and {left} more"))).collect()
    }

    /// `file:line:column: message`, then an excerpt, in colour if standard error wants that.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let begun: usize = self.texts.partition_point(|text| text.0 <= diagnostic.span.start);
        let (first, name, text) = &self.texts[begun - 1];
        let mut at: usize = text.floor_char_boundary(diagnostic.span.start - first);
        if at == text.len() {
            // Past the last newline there is no line to show.
            at = text.trim_end().len();
        }
        let (line, column) = line_and_column(text, at);
        let severity: &str = if diagnostic.warning { "warning: " } else { "" };
        let heading = format!("{name}:{line}:{column}: {severity}{}", diagnostic.message);

        let whole: &str = text.split('\n').nth(line - 1).unwrap_or_default();
        let rest: &str = text[at..].split('\n').next().unwrap_or_default();
        let bytes: usize = match diagnostic.span.len() {
            0 => rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()),
            bytes => bytes,
        };
        let width: usize = rest[..rest.floor_char_boundary(bytes)].chars().count().max(1);
        match excerpt(name, line, whole, column - 1..column - 1 + width, diagnostic) {
            Some(excerpt) => format!("{heading}\n{excerpt}"),
            None => diagnostic.help.iter().fold(heading, |all, help| format!("{all}\n  {help}")),
        }
    }
}

/// The `text` of one `line`, with these `columns` marked.
fn excerpt(
    name: &str,
    line: usize,
    text: &str,
    columns: Range<usize>,
    diagnostic: &Diagnostic,
) -> Option<String> {
    // The characters that a source may not hold are those that must not reach a terminal.
    if text.len() > LONGEST_EXCERPT || murphy_formats::text::require_plain(text).is_err() {
        return None;
    }
    let colour: bool = std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb");
    // Empty lines before it give the line its number.
    let columns: Range<usize> = columns.start + line - 1..columns.end + line - 1;
    let label = Label::new((name, columns.clone()))
        .with_message(diagnostic.help.as_deref().unwrap_or("here"))
        .with_color(if diagnostic.warning { Color::Yellow } else { Color::Red });
    let report = Report::build(ReportKind::Error, (name, columns))
        .with_config(Config::new().with_color(colour))
        .with_label(label)
        .finish();
    // The space is what is marked when something is missing at the end of the line.
    let source = Source::from(format!("{}{text} ", "\n".repeat(line - 1)));
    let mut bytes: Vec<u8> = Vec::new();
    report.write((name, source), &mut bytes).ok()?;
    // The heading already says what the report's first lines would.
    let written: String = String::from_utf8(bytes).ok()?;
    Some(written.lines().skip(2).map(str::trim_end).collect::<Vec<&str>>().join("\n"))
}
