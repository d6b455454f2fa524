//! From Markdown to statements, each a list of tokens.

use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::character::complete::{char, none_of, satisfy};
use nom::combinator::{opt, recognize};
use nom::{IResult, Parser, branch::alt, multi::many0_count};

use super::*;

/// The statements in the `muql` blocks of `source`. Each begins with a keyword.
pub fn statements(source: &str) -> Parsed<Vec<Vec<Token<'_>>>> {
    let (mut statements, mut count): (Vec<Vec<Token>>, usize) = (Vec::new(), 0);
    for (start, end) in code_lines(source)? {
        let line: Vec<Token> = tokens(&source[..end], start, count)?;
        count += line.len();
        match statements.last_mut() {
            _ if line.is_empty() => {}
            _ if is_among(line[0].text, KEYWORDS) => statements.push(line),
            Some(last) if is_among(last[0].text, "let axiom property") => last.extend(line),
            _ => return Cursor::new(source, &line).expected("a declaration"),
        }
    }
    Ok(statements)
}

/// Where each line inside a `muql` fence starts and ends.
fn code_lines(source: &str) -> Parsed<Vec<(usize, usize)>> {
    require_plain(source)?;
    let (mut lines, mut at, mut found): (Vec<(usize, usize)>, usize, bool) = Default::default();
    // The fence that is open, where it stands, and its info string.
    let mut open: Option<(&str, usize, &str)> = None;
    for line in source.split('\n') {
        let text: &str = line.trim_start_matches(' ');
        let info: &str = text.trim_start_matches(if text.starts_with('~') { '~' } else { '`' });
        let fence: &str = &text[..text.len() - info.len()];
        let is_fence: bool = fence.len() >= 3 && line.len() - text.len() <= 3;
        let may_close: bool = is_fence && info.trim().is_empty();
        match open {
            None if is_fence => open = Some((fence, at, info.trim())),
            Some((opening, ..)) if may_close && fence.starts_with(opening) => open = None,
            Some((.., "muql")) => lines.push((at, at + line.len())),
            _ => {}
        }
        found |= matches!(open, Some((.., "muql")));
        at += line.len() + 1;
    }
    match open {
        Some((_, at, "muql")) => Err(SourceError::new(at, "this `muql` block is never closed")),
        _ if found => Ok(lines),
        _ => Err(SourceError::new(0, "there is no fenced `muql` block")),
    }
}

/// The tokens of `source` from byte `from` on, which come after `earlier` ones.
pub fn tokens(source: &str, mut from: usize, earlier: usize) -> Parsed<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    loop {
        let is_label: bool = matches!(tokens[..], [Token { text: "axiom" | "property", .. }]);
        let lexer: Lexer = if is_label { label } else { token };
        let next @ Token { at, text } = scan(source, from, blank, lexer)?;
        match text {
            "" => return Ok(tokens),
            "=>" => return Err(SourceError::new(at, "`=>` is no operator: write `->` or `-\\`")),
            _ => tokens.push(next),
        }
        SourceError::within(at, spelled(next)?.len(), MAX_NAME, "bytes in a name")?;
        SourceError::within(at, earlier + tokens.len(), MAX_TOKENS, "tokens")?;
        from = at + text.len();
    }
}

fn blank(input: &str) -> IResult<&str, &str> {
    let comment = recognize((alt((tag("#"), tag("//"))), take_till(|c| c == '\n')));
    recognize(many0_count(alt((take_while1(char::is_whitespace), comment)))).parse(input)
}

fn in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// A word, a string, or the longest sign. A string that is never closed runs to the line's end.
fn token(input: &str) -> IResult<&str, &str> {
    let string = |quote: char| {
        let plain = satisfy(move |c| c != quote && c != '\n');
        let escaped = (char('\\'), none_of("\n")).map(|(_, second)| second);
        recognize((char(quote), many0_count(alt((escaped, plain))), opt(char(quote))))
    };
    // Of two signs that begin the input, the longer is the greater. If none does, `(` fails too.
    let sign = tag(all().filter(|sign| input.starts_with(sign)).max().unwrap_or("("));
    alt((take_while1(in_word), string('"'), string('\''), sign)).parse(input)
}

fn label(input: &str) -> IResult<&str, &str> {
    let rest = take_while(|c| in_word(c) || "!?-".contains(c));
    alt((recognize((satisfy(in_word), rest)), token)).parse(input)
}

/// The name that a token spells: its text, or if that is quoted, what Python would make of it.
pub fn spelled(Token { at, text }: Token) -> Parsed<String> {
    let refusal = |cause: &str| SourceError::new(at, cause);
    let is_digit = |c: char| c.is_ascii_digit();
    if text.starts_with(is_digit) && !text.chars().all(is_digit) {
        return Err(refusal("a name that begins with a digit must be quoted"));
    }
    let Some(inside) = text.strip_prefix(['"', '\'']) else { return Ok(text.into()) };
    let closed: Option<&str> = inside.strip_suffix(&text[..1]);
    let mut rest: &str = closed.ok_or_else(|| refusal("this string is never closed"))?;
    let mut name = String::new();
    while let Some((plain, after)) = rest.split_once('\\') {
        let (code, used) = escape(after).ok_or_else(|| refusal("this string has a bad escape"))?;
        name.extend(plain.chars().chain([code]));
        rest = &after[used..];
    }
    if text.len() > 2 { Ok(name + rest) } else { Err(refusal("a quoted name cannot be empty")) }
}

/// What a backslash before `rest` stands for, and how many bytes of `rest` belong to it. As in
/// Python, an unknown escape keeps its backslash.
fn escape(rest: &str) -> Option<(char, usize)> {
    let named = |index: usize| (char::from(b"\x07\x08\t\n\x0b\x0c\r\\'\""[index]), 1);
    let (start, end, radix): (usize, usize, u32) = match rest.chars().next()? {
        'x' => (1, 3, 16),
        'u' => (1, 5, 16),
        'U' => (1, 9, 16),
        '0'..='7' => (0, rest.chars().take(3).take_while(|digit| digit.is_digit(8)).count(), 8),
        'N' => return None,
        letter => return Some("abtnvfr\\'\"".find(letter).map_or(('\\', 0), named)),
    };
    let digits: &str = rest.get(start..end).filter(|digits| !digits.starts_with('+'))?;
    Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, end))
}
