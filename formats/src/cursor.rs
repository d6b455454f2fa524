//! What the parsers of models and of theories share: tokens, and a place among them.

use nom::IResult;

use crate::text::SourceError;

/// What was read, or what is wrong and where.
pub type Parsed<T> = Result<T, SourceError>;

/// Splits something off the front of a text.
pub type Lexer = fn(&str) -> IResult<&str, &str>;

/// A word, a number, a string with its quotes, or a symbol.
#[derive(Clone, Copy, Debug, Default)]
pub struct Token<'a> {
    /// The byte offset in the source.
    pub at: usize,
    /// The text, which is empty only for the token that ends the source.
    pub text: &'a str,
}

impl Token<'_> {
    /// The byte offset just after it.
    pub fn end(&self) -> usize {
        self.at.strict_add(self.text.len())
    }
}

/// The first `token` in `source` from byte `from` on, after what is `blank`.
pub fn scan(source: &str, from: usize, blank: Lexer, token: Lexer) -> Parsed<Token<'_>> {
    let mut rest = &source[from..];
    if let Ok((after_blank, _)) = blank(rest) {
        rest = after_blank;
    }
    let at = source.len().strict_sub(rest.len());
    if let Ok((_, text)) = token(rest) {
        return Ok(Token { at, text });
    }
    match rest.chars().next() {
        None => Ok(Token { at, text: "" }),
        Some('"') => Err(SourceError::new(at, "this string does not end on its line")),
        Some(other) => Err(SourceError::new(at, format!("unexpected character {other:?}"))),
    }
}

/// A place in a list of tokens, after which empty tokens follow without end.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    /// The text that the tokens come from.
    pub source: &'a str,
    /// Where the first token of the list begins.
    pub start: usize,
    /// Where the last token that was taken ends.
    pub end: usize,
    /// The token that will be taken next.
    pub next: Token<'a>,
    later: &'a [Token<'a>],
}

impl<'a> Cursor<'a> {
    /// A cursor before the first of `tokens`.
    pub fn new(source: &'a str, tokens: &'a [Token<'a>]) -> Self {
        let mut later = tokens;
        let next = later.split_off_first().copied().unwrap_or_default();
        Self { source, start: next.at, end: 0, next, later }
    }

    /// The text of the token that comes after `skip` others.
    pub fn peek(&self, skip: usize) -> &'a str {
        let Some(position) = skip.checked_sub(1) else { return self.next.text };
        self.later.get(position).map_or("", |token| token.text)
    }

    /// Takes the next token, and gives its text.
    pub fn take(&mut self) -> &'a str {
        let taken = self.next;
        self.end = taken.end();
        let nothing_more = Token { at: self.end, text: "" };
        self.next = self.later.split_off_first().copied().unwrap_or(nothing_more);
        taken.text
    }

    /// Takes `text`, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        if is_next {
            self.take();
        }
        is_next
    }

    /// The error for finding the next token where `what` should be.
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let Token { at, text } = self.next;
        let found = if text.is_empty() { "nothing more".into() } else { format!("`{text:.40}`") };
        Err(SourceError::new(at, format!("expected {what}, found {found}")))
    }

    /// Takes `text`, which must be next.
    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Takes the next token if it `fits`; `what` names it in the error.
    pub fn take_if(&mut self, fits: bool, what: &str) -> Parsed<Token<'a>> {
        if !fits {
            return self.expected(what);
        }
        let token = self.next;
        self.take();
        Ok(token)
    }

    /// Whether the next token is a word that does not begin with a digit.
    pub fn at_word(&self) -> bool {
        self.peek(0).starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    /// Whether the next token begins with a digit.
    pub fn at_integer(&self) -> bool {
        self.peek(0).starts_with(|c: char| c.is_ascii_digit())
    }
}
