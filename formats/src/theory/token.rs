//! From a source to its statements, each a list of tokens.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::character::complete::{char, none_of, satisfy};
use nom::combinator::{opt, recognize};
use nom::multi::many0_count;
use nom::{IResult, Parser};

use super::markdown::code_lines;
use super::name::spelled_name;
use super::spelling::{KEYWORDS, signs_and_words};
use super::{MAX_NAME, MAX_TOKENS};
use crate::cursor::{Cursor, Lexer, Parsed, Token, scan};
use crate::text::{SourceError, require_plain};

/// The statements that run on until a line begins with a keyword. The others end with their line.
const RUNNING_ON: [&str; 3] = ["let", "axiom", "property"];

/// The statements in the `muql` blocks of `source`. Each begins with a keyword.
pub(super) fn statements(source: &str) -> Parsed<Vec<Vec<Token<'_>>>> {
    require_plain(source)?;
    let mut statements: Vec<Vec<Token>> = Vec::new();
    let mut token_count: usize = 0;
    for bytes in code_lines(source)? {
        let awaits_label = statements.last().is_some_and(|last| is_before_label(last));
        let line = tokens(&source[..bytes.end], bytes.start, token_count, awaits_label)?;
        token_count = token_count.strict_add(line.len());
        let Some(first) = line.first() else { continue };
        if KEYWORDS.contains(&first.text) {
            statements.push(line);
        } else if let Some(statement) = statements.last_mut()
            && RUNNING_ON.contains(&statement[0].text)
        {
            statement.extend(line);
        } else {
            return Cursor::new(source, &line).expected("a declaration");
        }
    }
    Ok(statements)
}

/// The tokens of a text that holds one formula and nothing else.
pub(super) fn formula_tokens(text: &str) -> Parsed<Vec<Token<'_>>> {
    require_plain(text)?;
    tokens(text, 0, 0, false)
}

/// Whether a label comes next in a statement that begins with these tokens.
fn is_before_label(tokens: &[Token]) -> bool {
    matches!(tokens, [Token { text: "axiom" | "property", .. }])
}

/// The tokens of `source` from byte `from` on, which come after so many `earlier` ones. The first
/// is a label if the statement before them `awaits_label`.
fn tokens(
    source: &str,
    mut from: usize,
    earlier: usize,
    awaits_label: bool,
) -> Parsed<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    loop {
        let is_label_next = is_before_label(&tokens) || (awaits_label && tokens.is_empty());
        let lexer: Lexer = if is_label_next { label } else { token };
        let next = scan(source, from, blank, lexer)?;
        if next.text.is_empty() {
            return Ok(tokens);
        }
        if next.text == "=>" {
            return Err(SourceError::new(next.at, "`=>` is no operator: write `->` or `-\\`"));
        }
        tokens.push(next);
        SourceError::within(next.at, spelled_name(next)?.len(), MAX_NAME, "bytes in a name")?;
        SourceError::within(next.at, earlier.strict_add(tokens.len()), MAX_TOKENS, "tokens")?;
        from = next.at.strict_add(next.text.len());
    }
}

/// White space and comments.
fn blank(input: &str) -> IResult<&str, &str> {
    let comment = recognize((alt((tag("#"), tag("//"))), take_till(|c| c == '\n')));
    recognize(many0_count(alt((take_while1(char::is_whitespace), comment)))).parse(input)
}

/// A word, a string or a sign.
fn token(input: &str) -> IResult<&str, &str> {
    alt((take_while1(is_in_word), |rest| string('"', rest), |rest| string('\'', rest), sign))
        .parse(input)
}

/// A label is a word that may also hold `!`, `?` and `-`. Anything else is left to the parser.
fn label(input: &str) -> IResult<&str, &str> {
    let rest = take_while(|c| is_in_word(c) || "!?-".contains(c));
    alt((recognize((satisfy(is_in_word), rest)), token)).parse(input)
}

/// A string with its quotes. One that is never closed runs to the end of its line.
fn string(quote: char, input: &str) -> IResult<&str, &str> {
    let plain = satisfy(|c| c != quote && c != '\n');
    let escaped = (char('\\'), none_of("\n")).map(|(_, second)| second);
    recognize((char(quote), many0_count(alt((escaped, plain))), opt(char(quote)))).parse(input)
}

/// The longest sign that begins the input.
fn sign(input: &str) -> IResult<&str, &str> {
    let fitting = signs_and_words().filter(|sign| input.starts_with(sign));
    match fitting.max_by_key(|sign| sign.len()) {
        Some(sign) => tag(sign).parse(input),
        None => nom::combinator::fail().parse(input),
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
