//! Text to tokens.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{multispace1, one_of};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};

use super::LITERAL_LIMIT;
use super::item::HEADERS;
use crate::cursor::{Token, scan};
use crate::text::{SourceError, require_plain};

/// White space and comments.
fn blank(input: &str) -> IResult<&str, &str> {
    let comment = recognize((tag("//"), take_till(|c| c == '\n')));
    recognize(many0_count(alt((multispace1, comment)))).parse(input)
}

/// One token. A longer symbol is tried before any that it begins with.
fn token(input: &str) -> IResult<&str, &str> {
    let word_or_number = take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let string = recognize((tag("\""), take_till(|c| c == '"' || c == '\n'), tag("\"")));
    let arrow = alt((tag("==>"), tag("=>"), tag("->"), tag("~>")));
    let dots = alt((tag("..="), tag(".."), tag("::")));
    let logical = alt((tag("&&"), tag("||")));
    let with_equals = recognize((one_of("=!<>+-"), tag("=")));
    let single = recognize(one_of("()[]{}<>,;:.=!+-*/%&|"));
    alt((word_or_number, string, arrow, dots, logical, with_equals, single)).parse(input)
}

/// The tokens of a normalised source, and an empty one after them.
pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, SourceError> {
    require_plain(source)?;
    let mut tokens = Vec::new();
    let mut from = 0;
    loop {
        let next = scan(source, from, blank, token)?;
        let what = "bytes in a name, number or string";
        SourceError::within(next.at, next.text.len(), LITERAL_LIMIT, what)?;
        tokens.push(next);
        if next.text.is_empty() {
            return Ok(tokens);
        }
        from = next.end();
    }
}

/// The same for a text that starts at this offset.
pub fn tokens_at(text: &str, start: usize) -> Result<Vec<Token<'_>>, SourceError> {
    let moved = |error: SourceError| SourceError { at: error.at.strict_add(start), ..error };
    let mut tokens = tokens(text).map_err(moved)?;
    for token in &mut tokens {
        token.at = token.at.strict_add(start);
    }
    Ok(tokens)
}

/// Whether the first token of a text is that of a model's header.
pub fn begins_as_a_model(text: &str) -> bool {
    scan(text, 0, blank, token).is_ok_and(|first| HEADERS.contains(&first.text))
}
