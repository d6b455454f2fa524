//! Numbers in sentences.

/// Such as `1 event` or `7 events`.
pub fn counted(count: u64, unit: &str) -> String {
    format!("{} {unit}{}", grouped(&count.to_string()), if count == 1 { "" } else { "s" })
}

/// An integer with its thousands separated. Any other value stays as it is, since commas there
/// separate items.
pub fn grouped(value: &str) -> String {
    let digits: &str = value.strip_prefix('-').unwrap_or(value);
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return value.into();
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{}{}", &value[..value.len() - digits.len()], Vec::from_iter(groups).join(","))
}
