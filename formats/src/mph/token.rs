//! Text to tokens.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{multispace1, one_of};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};

use super::LITERAL_LIMIT;
use crate::text::{SourceError, require_plain};

/// A word, a number, a string with its quotes, or a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// The byte offset in the source.
    pub at: usize,
    /// The text, which is empty only for the token that ends the source.
    pub text: &'a str,
}

fn blank(input: &str) -> IResult<&str, usize> {
    let comment = recognize((tag("//"), take_till(|c| c == '\n')));
    many0_count(alt((multispace1, comment))).parse(input)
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
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest: &str = source;
    loop {
        rest = blank(rest).map_or(rest, |(after, _)| after);
        let at: usize = source.len() - rest.len();
        let Ok((after, text)) = token(rest) else {
            tokens.push(Token { at, text: "" });
            return match rest.chars().next() {
                None => Ok(tokens),
                Some('"') => Err(SourceError::new(at, "this string does not end on its line")),
                Some(other) => Err(SourceError::new(at, format!("unexpected character {other:?}"))),
            };
        };
        if text.len() > LITERAL_LIMIT {
            return Err(SourceError::new(at, format!("this is over {LITERAL_LIMIT} bytes long")));
        }
        tokens.push(Token { at, text });
        rest = after;
    }
}
