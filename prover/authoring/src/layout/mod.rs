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
    let document = Printer::new(&arena, source, mph::tokens(source)?).file(&file);
    let rendered: String = document.pretty(WIDTH).to_string();
    let text: String = rendered.trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    if meaning(&text).ok() != Some(meaning(source)?) {
        let message = "laying this file out would change it, which is a bug in Murphy";
        return Err(SourceError::new(0, message));
    }
    Ok(text)
}

/// All that a layout must keep: the tree without its offsets, the strings and the comments.
pub fn meaning(source: &str) -> Result<(String, Vec<&str>), SourceError> {
    let mut tree: String = String::new();
    for piece in format!("{:?}", mph::parse_file(source)?).split_inclusive([' ', '(']) {
        let is_offset = [" at: ", " end: "].iter().any(|it| tree.ends_with(it));
        tree += piece.trim_start_matches(|c: char| is_offset && c.is_ascii_digit());
    }
    let strings = mph::tokens(source)?.into_iter().filter(|token| token.text.starts_with('"'));
    Ok((tree, strings.chain(comments(source)).map(|token| token.text).collect()))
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
