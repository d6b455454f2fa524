//! What a pass finds wrong with a model, placed by bytes.

use std::ops::Range;

use murphy_formats::mph::{Expr, Name};
use murphy_formats::text::SourceError;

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
pub struct Problem {
    /// Where it is. An empty span stands for the word that begins there.
    pub span: Range<usize>,
    /// Whether the model can be used all the same.
    pub warning: bool,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The offset of what it clashes with.
    pub rival: Option<usize>,
}

impl Problem {
    /// An error.
    pub fn error(place: &impl Spanned, message: impl Into<String>) -> Self {
        Self {
            span: place.span(),
            warning: false,
            message: message.into(),
            help: None,
            rival: None,
        }
    }

    /// A warning.
    pub fn warning(place: &impl Spanned, message: impl Into<String>) -> Self {
        Self { warning: true, ..Self::error(place, message) }
    }

    /// If the cause is a name that nothing declares, its kind and the name, as in "type `Term`".
    pub fn undeclared(&self) -> Option<&str> {
        self.message.strip_prefix("unknown ")?.split(';').next()
    }

    /// Adds what to do about it.
    pub fn help(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }
}

impl From<SourceError> for Problem {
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
