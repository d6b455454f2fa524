//! Reading names and numbers, which declarations and formulas both need.

use super::quoted::unescape;
use super::spelling::{KEYWORDS, signs_and_words};
use crate::cursor::{Cursor, Parsed, Token};
use crate::text::SourceError;

const QUOTES: [char; 2] = ['"', '\''];

/// The name that a token spells: its text, or what that stands for if it is quoted.
pub(super) fn spelled_name(token: Token) -> Parsed<String> {
    let refusal = |cause: &str| SourceError::new(token.at, cause);
    let is_digit = |c: char| c.is_ascii_digit();
    let text = token.text;
    if text.starts_with(is_digit) && !text.chars().all(is_digit) {
        return Err(refusal("a name that begins with a digit must be quoted"));
    }
    if !text.starts_with(QUOTES) {
        return Ok(text.into());
    }
    let (quote, rest) = text.split_at(1);
    let inside = rest.strip_suffix(quote).ok_or_else(|| refusal("this string is never closed"))?;
    if inside.is_empty() {
        return Err(refusal("a quoted name cannot be empty"));
    }
    unescape(inside).ok_or_else(|| refusal("this string has a bad escape"))
}

/// An error about `name`. It points at the name, or if that is on a later line of the statement
/// that `cursor` reads, at the statement's keyword.
pub(super) fn misnamed(cursor: &Cursor, name: Token, problem: &str) -> SourceError {
    let is_on_later_line = cursor.source[cursor.start..name.at].contains('\n');
    let at = if is_on_later_line { cursor.start } else { name.at };
    SourceError::new(at, format!("`{}` {problem}", name.text.trim_matches(QUOTES)))
}

/// Whether the name of a theory, point or value is next: a word, digits or a string.
pub(super) fn is_at_any_name(cursor: &Cursor) -> bool {
    cursor.at_word() || cursor.at_integer() || cursor.peek(0).starts_with(QUOTES)
}

/// Takes the name of a theory, point or value.
pub(super) fn any_name<'a>(cursor: &mut Cursor<'a>) -> Parsed<Token<'a>> {
    cursor.take_if(is_at_any_name(cursor), "a name")
}

/// Takes the name of a new predicate, macro or variable: a word that is not reserved.
pub(super) fn new_name<'a>(cursor: &mut Cursor<'a>) -> Parsed<Token<'a>> {
    let name = cursor.take_if(cursor.at_word(), "a name")?;
    if KEYWORDS.contains(&name.text) || signs_and_words().any(|word| word == name.text) {
        return Err(misnamed(cursor, name, "is reserved"));
    }
    Ok(name)
}

/// Takes `(name, …)` if it is next, and otherwise gives no names.
pub(super) fn names_in_parentheses<'a>(
    cursor: &mut Cursor<'a>,
    name: fn(&mut Cursor<'a>) -> Parsed<Token<'a>>,
) -> Parsed<Vec<Token<'a>>> {
    let mut names = Vec::new();
    if !cursor.eat("(") || cursor.eat(")") {
        return Ok(names);
    }
    loop {
        names.push(name(cursor)?);
        if cursor.eat(")") {
            return Ok(names);
        }
        if !cursor.eat(",") {
            return cursor.expected("one of `,`, `)`");
        }
    }
}

/// Takes a number that is at least `least`, and has 32 bits.
pub(super) fn number(cursor: &mut Cursor, least: u32) -> Parsed<usize> {
    let Some(number) = cursor.peek(0).parse::<u32>().ok().filter(|&number| number >= least) else {
        return cursor.expected(&format!("a number from {least} to {}", u32::MAX));
    };
    cursor.take();
    Ok(number as usize)
}

/// Requires that the statement has no more tokens.
pub(super) fn require_end(cursor: &Cursor) -> Parsed<()> {
    if cursor.peek(0).is_empty() { Ok(()) } else { cursor.expected("the end of the statement") }
}
