//! JSON as text.

use std::fmt::Write as _;

use murphy_formats::text::require_plain;

/// `value`, indented and with a last line feed. A character that is not plain text, which can only
/// be in a string, is written as an escape.
pub fn pretty(value: &serde_json::Value) -> String {
    let text: String = format!("{value:#}\n");
    let mut escaped = String::with_capacity(text.len());
    let mut rest: &str = &text;
    while let Err(fault) = require_plain(rest) {
        let (plain, later) = rest.split_at(fault.at);
        let mut characters = later.chars();
        let code: u32 = characters.next().map_or(0, u32::from);
        write!(escaped, "{plain}\\u{code:04x}").expect("writing to a string cannot fail");
        rest = characters.as_str();
    }
    escaped + rest
}
