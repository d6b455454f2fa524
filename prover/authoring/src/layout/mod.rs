//! The standard layout of a model.
//!
//! The printer walks the tree and the tokens together: the tree says where lines may break, and the
//! tokens give the text, so literals and parentheses stay as they were written. Comments live in the
//! gaps between tokens. A block or list that its author began on a new line stays broken.

mod expression;
mod item;
mod printer;
#[cfg(test)]
mod tests;

use std::fmt::{self, Write};

use murphy_formats::mph::{self, File, SourceFile, Token};
use murphy_formats::text::SourceError;
use pretty::Arena;

use printer::Printer;

const WIDTH: usize = 100;

/// The normalised `source`, laid out. It has the same tree and the same comments, or this fails.
pub fn format(source: &str) -> Result<String, SourceError> {
    let mut laid_out = String::new();
    for SourceFile { name, start, text } in mph::files(source) {
        laid_out.extend(name.map(mph::heading));
        laid_out += &format_file(text).map_err(|it| SourceError { at: start + it.at, ..it })?;
    }
    Ok(laid_out)
}

fn format_file(source: &str) -> Result<String, SourceError> {
    let file: File = mph::parse_file(source)?;
    let arena: Arena = Arena::new();
    let tokens: Vec<Token> = mph::tokens(source)?;
    let document = Printer::new(&arena, source, tokens.clone()).file(&file);
    let rendered: String = document.pretty(WIDTH).to_string();
    let text: String = rendered.trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    // The parser sees only tokens, so the trees need comparing only if a separator has come or gone.
    let has_same_tokens: bool = mph::tokens(&text)
        .is_ok_and(|new| new.iter().map(|it| it.text).eq(tokens.iter().map(|it| it.text)));
    let is_kept: bool = if has_same_tokens {
        comments(&text).iter().map(|it| it.text).eq(comments(source).iter().map(|it| it.text))
    } else {
        meaning(&text).ok() == Some(meaning_of(&file, &tokens, source))
    };
    if !is_kept {
        let message = "laying this file out would change it, which is a bug in Murphy";
        return Err(SourceError::new(0, message));
    }
    Ok(text)
}

/// All that a layout must keep: the tree without its offsets, the strings and the comments.
pub fn meaning(source: &str) -> Result<(String, Vec<&str>), SourceError> {
    Ok(meaning_of(&mph::parse_file(source)?, &mph::tokens(source)?, source))
}

fn meaning_of<'s>(file: &File, tokens: &[Token<'s>], source: &'s str) -> (String, Vec<&'s str>) {
    let mut tree = WithoutOffsets(String::new());
    write!(tree, "{file:?}").expect("a string takes any text");
    let strings = tokens.iter().copied().filter(|token| token.text.starts_with('"'));
    (tree.0, strings.chain(comments(source)).map(|token| token.text).collect())
}

/// Takes the debugging form of a tree, in which each number is written by itself.
struct WithoutOffsets(String);

impl Write for WithoutOffsets {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let is_offset: bool = piece.as_bytes().first().is_some_and(u8::is_ascii_digit)
            && (self.0.ends_with(" at: ") || self.0.ends_with(" end: "));
        if !is_offset {
            self.0.push_str(piece);
        }
        Ok(())
    }
}

/// Each comment, from its `//` to its last visible character.
pub fn comments(source: &str) -> Vec<Token<'_>> {
    let mut comments: Vec<Token> = Vec::new();
    let mut at: usize = 0;
    for line in source.split_inclusive('\n') {
        // No string spans lines or has an escape, so every second piece of a line is outside them.
        let mut start: usize = 0;
        for (number, piece) in line.split('"').enumerate() {
            if let Some(slashes) = piece.find("//").filter(|_| number % 2 == 0) {
                let text: &str = line[start + slashes..].trim_end();
                comments.push(Token { at: at + start + slashes, text });
                break;
            }
            start += piece.len() + 1;
        }
        at += line.len();
    }
    comments
}
