//! The places at which a theory, rendered as Markdown, looks different from what is read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::commonmark::{self, Page};
use super::markdown::{self, Block};

/// The most doubts that are told of one source.
const MOST_DOUBTS: usize = 1_000;

/// A `muql` block on which Murphy and a Markdown renderer disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Doubt {
    /// The line, from 1, that opens the block.
    pub line: usize,
    /// How they disagree.
    pub kind: DoubtKind,
}

/// How Murphy and a renderer disagree. It is displayed as a sentence, with the remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DoubtKind {
    /// The block is shown, and not read.
    Skipped,
    /// The block is read, and not shown.
    Hidden,
    /// The block is both read and shown, but with different lines.
    EndsElsewhere,
    /// What is shown from this line on was not worked out.
    TooDeep,
}

/// The doubts about a normalised source, in the order of their lines.
pub fn doubts(source: &str) -> Vec<Doubt> {
    let read: Vec<Block> = markdown::blocks(source);
    let mut doubts: BTreeSet<Doubt> = BTreeSet::new();
    for has_footnotes in [false, true] {
        doubts.extend(compare(&read, commonmark::render(source, has_footnotes)));
    }
    doubts.into_iter().take(MOST_DOUBTS).collect()
}

fn compare(read: &[Block], page: Page) -> Vec<Doubt> {
    if let Some(line) = page.too_deep {
        return vec![Doubt { line, kind: DoubtKind::TooDeep }];
    }
    let mut shown: BTreeMap<usize, usize> =
        page.blocks.iter().map(|block| (block.opening_line, block.last_line)).collect();
    let mut doubts: Vec<Doubt> = Vec::new();
    for &Block { opening_line: line, last_line } in read {
        let is_commented_out = page.commented_out.binary_search(&line).is_ok();
        match shown.remove(&line).filter(|_| !is_commented_out) {
            None => doubts.push(Doubt { line, kind: DoubtKind::Hidden }),
            Some(last) if last == last_line => {}
            Some(_) => doubts.push(Doubt { line, kind: DoubtKind::EndsElsewhere }),
        }
    }
    doubts.extend(shown.into_keys().map(|line| Doubt { line, kind: DoubtKind::Skipped }));
    doubts
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.kind)
    }
}

impl fmt::Display for DoubtKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Skipped => {
                "Markdown shows a `muql` block that is not read (open it with just ```muql at \
                 the left margin and outside any other block)"
            }
            Self::Hidden => {
                "this `muql` block is read but Markdown does not show it as one (delete it or \
                 move it out of the comment or block around it)"
            }
            Self::EndsElsewhere => {
                "Markdown ends this `muql` block at another line than Murphy does (put both of \
                 its fences at the left margin)"
            }
            Self::TooDeep => "lists and quotes nest too deeply to tell what Markdown shows",
        })
    }
}
