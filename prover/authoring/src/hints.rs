//! What to write in place of syntax that comes from another language.

use murphy_formats::mph;

pub const SET_OR_MAP: &str =
    "braces make a block; a set is `set([1, 2])`, and a map is `map([(key, value)])`";
const MUTABLE: &str = "leave `mut` out: every local can be changed";
const WHILE: &str = "all code must end, so there is only `for`; \
    loop over a range with `for i in 0..n`, or repeat an `action` with a `when` guard";
const PRIME: &str =
    "there are no primed variables: write `x = e;`, and after that `x` is the new value";
const LIBRARY: &str = "a library holds no nodes, strands, `network` or `bounds`; \
    begin the file with `protocol` or `strands` instead, which can be used too";

/// Advice on the syntax error with this `message`, at offset `at` of a file's `text`.
pub fn hint(text: &str, at: usize, message: &str) -> Option<String> {
    if !message.starts_with("unexpected character") && !message.contains(", found ") {
        return None;
    }
    let (before, rest) = text.split_at(at);
    let rest: &str = rest.trim_start();
    let tokens = mph::tokens(before).ok()?;
    let before: Vec<&str> = tokens.iter().map(|it| it.text).filter(|it| !it.is_empty()).collect();
    let word: &str = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    let hint: &str = match (before.as_slice(), rest.chars().next()?) {
        ([.., last], '\'') if is_name(last) || matches!(*last, ")" | "]") => PRIME,
        ([.., "mut"], _) if !word.is_empty() => MUTABLE,
        ([.., "let", "mut"], '(') => MUTABLE,
        _ if matches!(last_statement(&before), ["while" | "loop", ..]) => WHILE,
        ([.., name], '{') if is_name(name) && opens_fields(rest) => return Some(structure(name)),
        // In a condition, the brace was taken to open the block.
        ([.., name, "{", field], ':') if is_type_name(name) && is_name(field) => {
            return Some(structure(name));
        }
        (_, ',' | ':') if is_in_braces_of_a_value(&before) => SET_OR_MAP,
        _ if word == "for" && is_in_braces_of_a_value(&before) => SET_OR_MAP,
        (["library", .., ";" | "}"], _) if is_only_for_models(word) => LIBRARY,
        _ => return None,
    };
    Some(hint.into())
}

fn structure(name: &str) -> String {
    format!("a struct is built with parentheses: `{name}(field: value)`")
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn is_type_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_uppercase())
}

fn is_only_for_models(word: &str) -> bool {
    matches!(word, "node" | "reliable" | "network" | "bounds" | "shared" | "strand")
}

/// Whether `rest` begins as `{ field:`, or as `{ field,` or `{ field }` do for short.
fn opens_fields(rest: &str) -> bool {
    let inside: &str = rest[1..].trim_start();
    let after: &str = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    is_name(inside) && after.trim_start().starts_with([':', ',', '}'])
}

/// The tokens of the statement that is being read.
fn last_statement<'t>(before: &'t [&'t str]) -> &'t [&'t str] {
    before.rsplit(|token| matches!(*token, ";" | "{" | "}" | "=>")).next().unwrap_or_default()
}

/// Whether the innermost open bracket is a brace that holds no statement, where a value is due.
fn is_in_braces_of_a_value(before: &[&str]) -> bool {
    let mut closed: usize = 0;
    for (position, token) in before.iter().enumerate().rev() {
        match (*token, closed) {
            (")" | "]" | "}", _) => closed += 1,
            ("(" | "[" | "{", 1..) => closed -= 1,
            ("(" | "[" | ";" | "=>", 0) => return false,
            ("{", 0) => {
                // Any other word, or a closing bracket, ends the head of a declaration or a statement.
                return before[..position].last().is_some_and(|&last| {
                    let is_word: bool = last.starts_with(|c: char| c.is_ascii_alphanumeric());
                    matches!(last, "in" | "to" | "return" | "assert" | "assume")
                        || !(is_word || matches!(last, ")" | "]" | ">"))
                });
            }
            _ => {}
        }
    }
    false
}
