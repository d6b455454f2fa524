//! The blocks that hold other blocks, and the marks with which their lines begin. No line here has
//! a tab.

use crate::theory::markdown::MOST_INDENT;

/// From this indentation on, a line is code.
const CODE_INDENT: usize = 4;
const MOST_DIGITS: usize = 9;
const FEWEST_IN_A_RULE: usize = 3;

pub enum Container {
    Quote,
    /// An item of a list, or a footnote.
    Item {
        /// The indentation that its lines need.
        width: usize,
        /// Whether it has had only its marker, in which case a blank line ends it.
        is_empty: bool,
    },
}

impl Container {
    /// The container that `text` opens, and the rest of the text. Not every item `interrupts` a
    /// paragraph.
    pub fn opened_by(text: &str, interrupts: bool, has_footnotes: bool) -> Option<(Self, &str)> {
        if let Some(rest) = quoted(text) {
            return Some((Self::Quote, rest));
        }
        let start = unindented(text)?;
        if has_footnotes && let Some(rest) = after_footnote_label(start) {
            return Some((Self::Item { width: CODE_INDENT, is_empty: false }, rest));
        }
        let (may_interrupt, after) = after_list_marker(start)?;
        let is_empty = is_blank(after);
        let spaces = if is_empty { 1 } else { indentation(after) };
        if spaces == 0 || is_rule(start) || (interrupts && (is_empty || !may_interrupt)) {
            return None;
        }
        // More spaces than that begin code inside the item.
        let gap = if spaces > CODE_INDENT { 1 } else { spaces };
        let width = text.len().strict_sub(after.len()).strict_add(gap);
        Some((Self::Item { width, is_empty }, text.get(width..).unwrap_or_default()))
    }

    /// The rest of `text`, if it belongs to this container.
    pub fn continued_by<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        match self {
            Self::Quote => quoted(text),
            Self::Item { is_empty, .. } if is_blank(text) => (!*is_empty).then_some(""),
            Self::Item { width, is_empty } => {
                *is_empty = false;
                (indentation(text) >= *width).then(|| &text[*width..])
            }
        }
    }
}

fn quoted(text: &str) -> Option<&str> {
    let rest = unindented(text)?.strip_prefix('>')?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// Whether the list could begin in the middle of a paragraph, and what follows its marker.
fn after_list_marker(text: &str) -> Option<(bool, &str)> {
    if let Some(rest) = text.strip_prefix(['-', '+', '*']) {
        return Some((true, rest));
    }
    let (number, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let rest = rest.strip_prefix(['.', ')'])?;
    (1..=MOST_DIGITS).contains(&number.len()).then(|| (number.trim_start_matches('0') == "1", rest))
}

fn after_footnote_label(text: &str) -> Option<&str> {
    let (_label, rest) = text.strip_prefix("[^")?.split_once(']')?;
    Some(rest.strip_prefix(':')?.trim_start_matches(' '))
}

/// Whether `text` is a thematic break, such as `* * *`.
pub fn is_rule(text: &str) -> bool {
    ['-', '*', '_'].into_iter().any(|mark| {
        text.chars().all(|character| character == mark || character == ' ')
            && text.matches(mark).count() >= FEWEST_IN_A_RULE
    })
}

pub fn is_blank(text: &str) -> bool {
    indentation(text) == text.len()
}

/// `text` without its indentation, unless that is too deep for a block to begin.
pub fn unindented(text: &str) -> Option<&str> {
    let indent = indentation(text);
    (indent <= MOST_INDENT).then(|| &text[indent..])
}

fn indentation(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b' ').count()
}
