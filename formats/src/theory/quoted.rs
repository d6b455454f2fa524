//! Quoted names, whose escapes are Python's, other than `\N{…}`.

/// An escape that has been read.
struct Unescaped<'a> {
    character: char,
    /// The text after it.
    rest: &'a str,
}

/// What the text between two quotes stands for, unless it has a bad escape.
pub(super) fn unescape(mut text: &str) -> Option<String> {
    let mut name = String::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        let Unescaped { character, rest } = read_escape(escape)?;
        name.push_str(plain);
        name.push(character);
        text = rest;
    }
    name.push_str(text);
    Some(name)
}

/// Reads what follows a backslash.
fn read_escape(text: &str) -> Option<Unescaped<'_>> {
    let mut characters = text.chars();
    let letter = characters.next()?;
    let rest = characters.as_str();
    let character = match letter {
        'x' => return read_code(rest, 2, 16),
        'u' => return read_code(rest, 4, 16),
        'U' => return read_code(rest, 8, 16),
        '0'..='7' => {
            let digits = text.chars().take(3).take_while(|digit| digit.is_digit(8)).count();
            return read_code(text, digits, 8);
        }
        'N' => return None,
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0b',
        'f' => '\x0c',
        'r' => '\r',
        '\\' | '\'' | '"' => letter,
        // As in Python, an unknown escape keeps its backslash.
        _ => return Some(Unescaped { character: '\\', rest: text }),
    };
    Some(Unescaped { character, rest })
}

/// Reads a character's code, which has exactly so many `digits`.
fn read_code(text: &str, digits: usize, radix: u32) -> Option<Unescaped<'_>> {
    let (code, rest) = text.split_at_checked(digits)?;
    if !code.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let character = char::from_u32(u32::from_str_radix(code, radix).ok()?)?;
    Some(Unescaped { character, rest })
}
