//! What the parsers of models and of theories share: tokens, and a place among them.

use nom::IResult;

use crate::text::SourceError;

pub type Parsed<T> = Result<T, SourceError>;

/// A part of a grammar.
pub type Rule<'a, T> = fn(&mut Cursor<'a>) -> Parsed<T>;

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

/// The first `token` in `source` from byte `from` on, after what is `blank`.
pub fn scan(source: &str, from: usize, blank: Lexer, token: Lexer) -> Parsed<Token<'_>> {
    let rest: &str = blank(&source[from..]).map_or(&source[from..], |(after, _)| after);
    let at: usize = source.len() - rest.len();
    match (token(rest), rest.chars().next()) {
        (Ok((_, text)), _) => Ok(Token { at, text }),
        (_, None) => Ok(Token { at, text: "" }),
        (_, Some('"')) => Err(SourceError::new(at, "this string does not end on its line")),
        (_, Some(other)) => Err(SourceError::new(at, format!("unexpected character {other:?}"))),
    }
}

/// Whether `text` is one of `words`, which have a space between each two.
pub fn is_among(text: &str, words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|word| word == text.as_bytes())
}

/// A place in a list of tokens, after which empty tokens follow without end.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    pub source: &'a str,
    /// Where the first token of the list begins, and where the last token taken ends.
    pub start: usize,
    pub end: usize,
    pub next: Token<'a>,
    later: &'a [Token<'a>],
    /// In a model, the depth in the tree of what is being read, and of its deepest part so far.
    pub depth: usize,
    pub deepest: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, mut later: &'a [Token<'a>]) -> Self {
        let next: Token = later.split_off_first().copied().unwrap_or_default();
        Self { source, start: next.at, next, later, ..Self::default() }
    }

    pub fn peek(&self, skip: usize) -> &'a str {
        if skip == 0 { self.next.text } else { self.later.get(skip - 1).map_or("", |it| it.text) }
    }

    pub fn take(&mut self) -> &'a str {
        let Token { at, text } = self.next;
        self.end = at + text.len();
        self.next = *self.later.split_off_first().unwrap_or(&Token { at: self.end, text: "" });
        text
    }

    /// Takes `text`, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        self.peek(0) == text && self.take() == text
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let Token { at, text } = self.next;
        let found = if text.is_empty() { "nothing more".into() } else { format!("`{text:.40}`") };
        Err(SourceError::new(at, format!("expected {what}, found {found}")))
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Takes the next token if it `fits`; `what` names it in the error.
    pub fn take_if(&mut self, fits: bool, what: &str) -> Parsed<Token<'a>> {
        let token: Token = self.next;
        if fits && self.eat(token.text) { Ok(token) } else { self.expected(what) }
    }

    /// Takes one of `words`.
    pub fn keyword(&mut self, words: &str) -> Parsed<&'a str> {
        if is_among(self.peek(0), words) {
            return Ok(self.take());
        }
        self.expected(&format!("one of `{}`", words.replace(' ', "`, `")))
    }

    /// `text`, then `rule`.
    pub fn after<T>(&mut self, text: &str, rule: Rule<'a, T>) -> Parsed<T> {
        self.expect(text).and_then(|()| rule(self))
    }

    /// `rule`, then `text`.
    pub fn before<T>(&mut self, rule: Rule<'a, T>, text: &str) -> Parsed<T> {
        rule(self).and_then(|parsed| self.expect(text).map(|()| parsed))
    }

    /// Whether the next token is a word that does not begin with a digit.
    pub fn at_word(&self) -> bool {
        self.peek(0).starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    pub fn at_integer(&self) -> bool {
        self.peek(0).starts_with(|c: char| c.is_ascii_digit())
    }
}
