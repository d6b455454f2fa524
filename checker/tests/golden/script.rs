//! The lines of a file of cases.

use std::fmt;

/// A keyword with its value, which goes on in the lines that begin with `|`. A comment has the
/// keyword `#`, and a blank line the empty one.
#[derive(Clone)]
pub struct Entry {
    pub line: usize,
    pub key: String,
    pub value: String,
}

pub fn parse(text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        let (key, value) = content.split_once(' ').unwrap_or((content, ""));
        match entries.last_mut() {
            Some(entry) if key == "|" => entry.value.extend(["\n", value]),
            _ => entries.push(Entry { line, key: key.into(), value: value.into() }),
        }
    }
    entries
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = [self.key.as_str()].into_iter().chain(std::iter::repeat("|"));
        for (key, line) in keys.zip(self.value.split('\n')) {
            writeln!(f, "{key}{}{line}", if line.is_empty() { "" } else { " " })?;
        }
        Ok(())
    }
}
