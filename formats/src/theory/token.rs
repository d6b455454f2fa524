//! From Markdown to statements, each a list of tokens, and a cursor over one.

use super::spelling::{self, KEYWORDS};
use super::{MAX_NAME, MAX_TOKENS};
use crate::text::SourceError;

pub(super) type Parsed<T> = Result<T, SourceError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    Quoted,
    Sign,
    End,
}

#[derive(Clone)]
pub(super) struct Token {
    pub kind: Kind,
    pub text: String,
    pub at: usize,
    /// Where an error about this name points: always on its declaration's first line.
    anchor: usize,
}

impl Token {
    /// The text, unless it was quoted and so spells no operator.
    pub fn bare(&self) -> &str {
        if self.kind == Kind::Quoted { "" } else { &self.text }
    }

    pub fn misnamed<T>(&self, problem: &str) -> Parsed<T> {
        Err(SourceError::new(self.anchor, format!("`{}` {problem}", self.text.escape_debug())))
    }
}

/// The statements in the `muql` blocks of `source`. Each begins with a keyword and ends with `End`.
pub(super) fn statements(source: &str) -> Parsed<Vec<Vec<Token>>> {
    let mut statements: Vec<Vec<Token>> = Vec::new();
    let mut count: usize = 0;
    for (at, line) in code_lines(source)? {
        let tokens = tokens(line, at, count)?;
        count += tokens.len() - 1;
        match statements.last_mut() {
            _ if tokens[0].kind == Kind::End => {}
            _ if KEYWORDS.contains(&tokens[0].bare()) => statements.push(tokens),
            Some(last) if matches!(last[0].bare(), "let" | "axiom" | "property") => {
                let anchor: usize = last[0].at;
                last.pop();
                last.extend(tokens.into_iter().map(|token| Token { anchor, ..token }));
            }
            _ => return Cursor(&tokens).expected("a declaration"),
        }
    }
    Ok(statements)
}

/// The lines inside `muql` fences, with their offsets.
fn code_lines(source: &str) -> Parsed<Vec<(usize, &str)>> {
    let mut lines: Vec<(usize, &str)> = Vec::new();
    let mut open: Option<&str> = None;
    let mut last_block: Option<usize> = None;
    let (mut at, mut executable): (usize, bool) = (0, false);
    for line in source.split('\n') {
        let text = line.trim_start_matches(' ');
        let info = text.trim_start_matches(if text.starts_with('~') { '~' } else { '`' });
        let fence = &text[..text.len() - info.len()];
        let is_fence = fence.len() >= 3 && line.len() - text.len() <= 3;
        match open {
            None if is_fence => {
                (open, executable) = (Some(fence), info.trim() == "muql");
                last_block = if executable { Some(at) } else { last_block };
            }
            Some(opening) if is_fence && fence.starts_with(opening) && info.trim().is_empty() => {
                (open, executable) = (None, false);
            }
            _ if executable => lines.push((at, line)),
            _ => {}
        }
        at += line.len() + 1;
    }
    match last_block {
        None => Err(SourceError::new(0, "there is no fenced `muql` block")),
        Some(at) if executable => Err(SourceError::new(at, "this `muql` block is never closed")),
        Some(_) => Ok(lines),
    }
}

/// The tokens of `text`, which stands at `offset` after `earlier` tokens, and then `End`.
pub(super) fn tokens(text: &str, offset: usize, earlier: usize) -> Parsed<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest: &str = text;
    loop {
        rest = rest.trim_start();
        let at: usize = offset + text.len() - rest.len();
        if rest.starts_with('#') || rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, next)| next);
            continue;
        }
        let label = matches!(&tokens[..], [first] if matches!(first.bare(), "axiom" | "property"));
        let (kind, text) = token(&mut rest, label).map_err(|cause| SourceError::new(at, cause))?;
        if text.len() > MAX_NAME || earlier + tokens.len() > MAX_TOKENS {
            let limits = format!("the limit is {MAX_NAME} bytes a name and {MAX_TOKENS} tokens");
            return Err(SourceError::new(at, limits));
        }
        tokens.push(Token { kind, text, at, anchor: at });
        if kind == Kind::End {
            return Ok(tokens);
        }
    }
}

/// Takes the first token off `rest`.
fn token(rest: &mut &str, label: bool) -> Result<(Kind, String), String> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || (label && "!?-".contains(c));
    let word: &str = &rest[..rest.find(|c| !in_word(c)).unwrap_or(rest.len())];
    let (kind, text) = match rest.chars().next() {
        None => (Kind::End, ""),
        Some(quote @ ('"' | '\'')) => return Ok((Kind::Quoted, unquote(rest, quote)?)),
        Some('A'..='Z' | 'a'..='z' | '_') => (Kind::Word, word),
        Some('0'..='9') if word.bytes().all(|byte| byte.is_ascii_digit()) => (Kind::Number, word),
        Some('0'..='9') => return Err("a name that begins with a digit must be quoted".into()),
        Some('=') if rest.starts_with("=>") => {
            return Err(
                "`=>` is no operator: write `->` for weak or `-\\` for strong implication".into()
            );
        }
        Some(first) => {
            let signs = spelling::all().filter(|sign| rest.starts_with(sign));
            let longest = signs.max_by_key(|sign| sign.len());
            (Kind::Sign, longest.ok_or_else(|| format!("unexpected character {first:?}"))?)
        }
    };
    *rest = &rest[text.len()..];
    Ok((kind, text.into()))
}

/// Takes a string with Python's escapes off `rest`.
fn unquote(rest: &mut &str, quote: char) -> Result<String, String> {
    let mut text = String::new();
    let mut characters = rest[1..].chars();
    loop {
        match characters.next() {
            None | Some('\n') => return Err("this string is never closed".into()),
            Some('\\') => text.push(escape(&mut characters).ok_or("this string has a bad escape")?),
            Some(character) if character != quote => text.push(character),
            Some(_) if text.is_empty() => return Err("a quoted name cannot be empty".into()),
            Some(_) => break,
        }
    }
    *rest = characters.as_str();
    Ok(text)
}

/// What follows a backslash. As in Python, an unknown escape keeps its backslash.
fn escape(characters: &mut std::str::Chars) -> Option<char> {
    let rest: &str = characters.as_str();
    let hexadecimal = |length: usize| {
        let digits = rest.get(1..=length).filter(|digits| !digits.starts_with('+'))?;
        Some((u32::from_str_radix(digits, 16).ok()?, length + 1))
    };
    let octal: usize = rest.chars().take(3).take_while(|digit| digit.is_digit(8)).count();
    let (code, length): (u32, usize) = match rest.chars().next()? {
        'x' => hexadecimal(2)?,
        'u' => hexadecimal(4)?,
        'U' => hexadecimal(8)?,
        'N' => return None,
        '0'..='7' => (u32::from_str_radix(&rest[..octal], 8).ok()?, octal),
        letter => match "abtnvfr\\'\"".find(letter) {
            Some(index) => (b"\x07\x08\t\n\x0b\x0c\r\\'\""[index].into(), 1),
            None => ('\\'.into(), 0),
        },
    };
    *characters = rest[length..].chars();
    char::from_u32(code)
}

/// The tokens that are still to be read. `End` is never taken, so there is always one.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [Token]);

impl<'a> Cursor<'a> {
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found: String = match self.0[0].kind {
            Kind::End => "the end of the statement".into(),
            _ => format!("`{}`", self.0[0].text.escape_debug()),
        };
        Err(SourceError::new(self.0[0].at, format!("expected {what}, found {found}")))
    }

    /// Takes a token of one of these kinds; `what` names it in the error.
    pub fn take(&mut self, kinds: &[Kind], what: &str) -> Parsed<&'a Token> {
        if !kinds.contains(&self.0[0].kind) {
            return self.expected(what);
        }
        Ok(self.0.split_off_first().expect("the token was just seen"))
    }

    /// Takes the word or sign `text`, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        self.0[0].bare() == text && self.0.split_off_first().is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Takes the name of a theory, point or value.
    pub fn item(&mut self) -> Parsed<&'a Token> {
        self.take(&[Kind::Word, Kind::Number, Kind::Quoted], "a name")
    }

    /// Takes the name of a new predicate, macro or variable.
    pub fn new_name(&mut self) -> Parsed<&'a Token> {
        let name = self.take(&[Kind::Word], "a name")?;
        if spelling::all().any(|word| word == name.text) {
            name.misnamed("is reserved")
        } else {
            Ok(name)
        }
    }

    pub fn number(&mut self, least: usize) -> Parsed<usize> {
        match self.0[0].bare().parse::<u32>() {
            Ok(number) if number as usize >= least => self.item().map(|_| number as usize),
            _ => self.expected(&format!("a number from {least} to {}", u32::MAX)),
        }
    }

    /// Takes `(item, …)`, if it is next.
    pub fn arguments(
        &mut self,
        item: fn(&mut Self) -> Parsed<&'a Token>,
    ) -> Parsed<Vec<&'a Token>> {
        let mut items: Vec<&Token> = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                if !items.is_empty() && !self.eat(",") {
                    return self.expected("`,` or `)`");
                }
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    pub fn finish(self) -> Parsed<()> {
        if self.0.len() == 1 { Ok(()) } else { self.expected("the end of the statement") }
    }
}
