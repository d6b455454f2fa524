//! Text to tokens.

use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{multispace1, one_of};
use nom::{IResult, Parser, branch::alt, combinator::recognize, multi::many0_count};

use super::*;

fn blank(input: &str) -> IResult<&str, &str> {
    let comment = recognize((tag("//"), take_till(|c| c == '\n')));
    recognize(many0_count(alt((multispace1, comment)))).parse(input)
}

fn token(input: &str) -> IResult<&str, &str> {
    alt((
        take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_'),
        recognize((tag("\""), take_till(|c| c == '"' || c == '\n'), tag("\""))),
        alt((tag("==>"), tag("..="), tag(".."), tag("::"), tag("=>"), tag("->"))),
        alt((tag("&&"), tag("||"), recognize((one_of("=!<>+-"), tag("="))))),
        recognize(one_of("()[]{}<>,;:.=!+-*/%&|")),
    ))
    .parse(input)
}

/// The tokens of a normalised source, and an empty one after them.
pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, SourceError> {
    require_plain(source)?;
    let mut tokens: Vec<Token> = vec![scan(source, 0, blank, token)?];
    while let Some(&Token { at, text }) = tokens.last().filter(|last| !last.text.is_empty()) {
        SourceError::within(at, text.len(), LITERAL_LIMIT, "bytes in a name, number or string")?;
        tokens.push(scan(source, at + text.len(), blank, token)?);
    }
    Ok(tokens)
}
