//! Tokens from any text. No token spans lines, so each line is mended by itself.

use murphy_formats::mph;

use super::{MOST_ERRORS, Repair, Word};

/// A line with more faults than this is not code, and each would cost another pass over it.
const MOST_FAULTS_IN_A_LINE: usize = 8;

/// `original` with spaces for whatever is no token. The first fault of each line is reported.
pub fn legible(original: &str, repair: &mut Repair) -> String {
    let mut legible = String::with_capacity(original.len());
    for line in original.split_inclusive('\n') {
        let start: usize = legible.len();
        let code: &str = line.trim_end_matches('\n');
        if let Err(error) = mph::tokens(code) {
            if repair.errors.len() < MOST_ERRORS {
                repair.report(original, start, start + error.at, error.message);
            }
            repair.damage.push(start..start + code.len());
            legible += &blanked(code);
            legible += &line[code.len()..];
        } else {
            legible += line;
        }
    }
    legible
}

fn blanked(line: &str) -> String {
    let mut line: String = line.into();
    for _ in 0..MOST_FAULTS_IN_A_LINE {
        let Err(error) = mph::tokens(&line) else { return line };
        let rest: &str = &line[error.at..];
        let length: usize = match rest.chars().next() {
            Some(stray) if stray != '"' && !error.is_limit => stray.len_utf8(),
            _ => rest.len(),
        };
        line.replace_range(error.at..error.at + length, &" ".repeat(length));
    }
    " ".repeat(line.len())
}

/// The tokens of a text, if it is legible.
pub fn words(legible: &str) -> Option<Vec<Word<'_>>> {
    let mut words: Vec<Word> = Vec::new();
    let (mut end, mut indent): (usize, usize) = (0, 0);
    for token in mph::tokens(legible).ok()? {
        let last_break: Option<usize> = legible[end..token.at].rfind('\n');
        if let Some(last_break) = last_break {
            indent = token.at - (end + last_break + 1);
        }
        end = token.end();
        if !token.text.is_empty() {
            let starts_line: bool = last_break.is_some() || words.is_empty();
            let (text, at) = (token.text, token.at);
            words.push(Word { text, at, is_inserted: false, starts_line, indent });
        }
    }
    Some(words)
}
