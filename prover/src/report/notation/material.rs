//! A schedule of strands that is written as bytes: its material, or its choices.

const FORMS: &str = "material is a list of bytes such as [255, 0, 91], \
    or pairs of hexadecimal digits such as 0xff005b";

/// Whether `text` has only the characters of material, which no written event does.
pub fn looks_like_material(text: &str) -> bool {
    let fits = |c: char| c.is_ascii_hexdigit() || c.is_whitespace() || "x[],".contains(c);
    !text.trim().is_empty() && text.chars().all(fits)
}

/// Bytes that are written as a list such as `[255, 0, 91]` or `255,0,91`, or else in hexadecimal.
pub fn material(text: &str) -> Result<Vec<u8>, String> {
    let text: &str = text.trim();
    if text.contains(['[', ',']) {
        return numbers(text);
    }
    // Such as `10 20`, which could as well be two decimal bytes.
    let is_ambiguous: bool = text.contains(char::is_whitespace)
        && text.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
    if is_ambiguous {
        return Err(FORMS.into());
    }
    let digits: String = text.strip_prefix("0x").unwrap_or(text).split_whitespace().collect();
    let bytes: Option<Vec<u8>> = digits.as_bytes().chunks(2).map(hexadecimal_byte).collect();
    bytes.ok_or_else(|| FORMS.into())
}

fn hexadecimal_byte(digits: &[u8]) -> Option<u8> {
    let &[high, low] = digits else { return None };
    u8::try_from(char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?).ok()
}

/// A list of numbers below 256, with or without brackets and commas.
pub fn numbers(text: &str) -> Result<Vec<u8>, String> {
    let text: &str = text.trim();
    let inner: &str =
        text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let items =
        inner.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty());
    let number = |item: &str| {
        let parsed =
            item.strip_prefix("0x").map_or_else(|| item.parse(), |hex| u8::from_str_radix(hex, 16));
        parsed.map_err(|_| format!("`{item}` is not a number from 0 to 255"))
    };
    items.map(number).collect()
}
