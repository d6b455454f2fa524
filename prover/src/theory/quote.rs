//! Writing the name of a theory, point or value so that it reads back as itself.

use murphy_formats::theory::spelling::KEYWORDS;

use super::Notation;

/// `name`, quoted unless it can stand bare anywhere.
pub(crate) fn quoted(name: &str, notation: Notation) -> String {
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !name.starts_with(|first: char| first.is_ascii_digit());
    // A keyword at the start of a wrapped line would begin a statement.
    if is_number || (is_word && !KEYWORDS.contains(&name)) {
        return name.into();
    }
    let inside: String = name.chars().map(|character| escaped(character, notation)).collect();
    format!("\"{inside}\"")
}

fn escaped(character: char, notation: Notation) -> String {
    let is_visible = character.escape_debug().len() == 1;
    match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.into(),
        _ if notation == Notation::Unicode && is_visible => character.into(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    }
}
