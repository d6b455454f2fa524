//! Where a Markdown renderer finds `muql` blocks.
//!
//! This follows the block structure of CommonMark 0.31. It decides nothing about what a theory means:
//! it is only compared with what [`markdown`](super::markdown) reads.

mod container;
mod html;

use self::container::{Container, is_blank, is_rule, unindented};
use self::html::HtmlEnd;
use super::markdown::{Block, Fence, LANGUAGE};

/// Each line is matched against every open container, so their number must be small.
const MOST_CONTAINERS: usize = 32;
const TAB_STOP: usize = 4;
const DEEPEST_HEADING: usize = 6;

/// What a page shows of a source.
#[derive(Default)]
pub struct Page {
    /// The blocks that a reader would take for `muql`.
    pub blocks: Vec<Block>,
    /// The opening lines of those among them that are inside a comment which raw HTML left open.
    pub commented_out: Vec<usize>,
    /// The line at which the containers nest too deeply to go on, if they do.
    pub too_deep: Option<usize>,
}

/// The block that the last line belongs to, as far as the next line cares.
#[derive(Default)]
enum Leaf {
    /// One that takes no more lines, or indented code.
    #[default]
    Closed,
    Paragraph,
    Fenced {
        marks: String,
        is_muql: bool,
    },
    Html(HtmlEnd),
}

#[derive(Default)]
struct Renderer {
    has_footnotes: bool,
    containers: Vec<Container>,
    leaf: Leaf,
    is_in_comment: bool,
    page: Page,
}

/// The page of `source`, with or without the footnotes that many renderers add to CommonMark.
pub fn render(source: &str, has_footnotes: bool) -> Page {
    let mut renderer = Renderer { has_footnotes, ..Renderer::default() };
    for (number, line) in (1..).zip(source.lines()) {
        renderer.take(number, &without_tabs(line));
        if renderer.page.too_deep.is_some() {
            break;
        }
    }
    renderer.page
}

impl Renderer {
    fn take(&mut self, number: usize, mut text: &str) {
        let mut continued: usize = 0;
        for container in &mut self.containers {
            let Some(rest) = container.continued_by(text) else { break };
            text = rest;
            continued = continued.strict_add(1);
        }
        let is_inside_all = continued == self.containers.len();
        if is_inside_all && self.continue_verbatim(number, text) {
            return;
        }

        // Text that follows a paragraph goes on with it even if it lacks the containers' marks.
        let mut follows_paragraph = matches!(self.leaf, Leaf::Paragraph);
        while let Some((container, rest)) =
            Container::opened_by(text, follows_paragraph && is_inside_all, self.has_footnotes)
        {
            if continued == MOST_CONTAINERS {
                self.page.too_deep = Some(number);
                return;
            }
            self.containers.truncate(continued);
            self.containers.push(container);
            continued = self.containers.len();
            follows_paragraph = false;
            text = rest;
        }
        self.leaf = leaf_of(text, follows_paragraph, is_inside_all);
        if !(follows_paragraph && matches!(self.leaf, Leaf::Paragraph)) {
            self.containers.truncate(continued);
        }
        match self.leaf {
            Leaf::Fenced { is_muql: true, .. } => self.open_block(number),
            Leaf::Html(end) => self.take_html(number, text, end),
            Leaf::Fenced { .. } | Leaf::Paragraph | Leaf::Closed => {}
        }
    }

    /// Gives the line to an open block that takes lines as they are, and says whether there is one.
    fn continue_verbatim(&mut self, number: usize, text: &str) -> bool {
        match &self.leaf {
            Leaf::Fenced { marks, is_muql } => {
                let closes = |fence: Fence| fence.marks.starts_with(marks) && is_blank(fence.rest);
                if Fence::on(text).is_some_and(closes) {
                    self.leaf = Leaf::Closed;
                } else if *is_muql && let Some(block) = self.page.blocks.last_mut() {
                    block.last_line = number;
                }
            }
            Leaf::Html(end) => self.take_html(number, text, *end),
            Leaf::Paragraph | Leaf::Closed => return false,
        }
        true
    }

    fn take_html(&mut self, number: usize, text: &str, end: HtmlEnd) {
        self.is_in_comment = html::ends_in_comment(text, self.is_in_comment);
        if html::opens_code(text) {
            self.open_block(number);
        }
        if end.is_on(text) {
            self.leaf = Leaf::Closed;
        }
    }

    fn open_block(&mut self, number: usize) {
        self.page.blocks.push(Block { opening_line: number, last_line: number });
        if self.is_in_comment {
            self.page.commented_out.push(number);
        }
    }
}

/// The block that `text` begins, or the paragraph that it goes on with.
fn leaf_of(text: &str, follows_paragraph: bool, is_inside_all: bool) -> Leaf {
    if is_blank(text) {
        return Leaf::Closed;
    }
    let Some(start) = unindented(text) else {
        return if follows_paragraph { Leaf::Paragraph } else { Leaf::Closed };
    };
    if let Some(Fence { marks, rest }) = Fence::on(start)
        && !(marks.starts_with('`') && rest.contains('`'))
    {
        return Leaf::Fenced { marks: marks.into(), is_muql: looks_like_muql(rest) };
    }
    if let Some(end) = HtmlEnd::of_block_opened_by(start, follows_paragraph) {
        return Leaf::Html(end);
    }
    let is_run_of = |mark: char| is_blank(start.trim_start_matches(mark));
    let is_underline = follows_paragraph && is_inside_all && (is_run_of('=') || is_run_of('-'));
    if is_underline || is_rule(start) || is_heading(start) { Leaf::Closed } else { Leaf::Paragraph }
}

fn is_heading(text: &str) -> bool {
    let marks = text.split(' ').next().unwrap_or_default();
    (1..=DEEPEST_HEADING).contains(&marks.len()) && marks.bytes().all(|mark| mark == b'#')
}

/// Renderers differ in how they find the language, as in `MUQL`, `muql,ignore` or `{.muql}`, so all
/// their ways count. A character reference could spell anything.
fn looks_like_muql(info: &str) -> bool {
    let is_in_word = |character: char| character.is_alphanumeric() || "&-_".contains(character);
    let word = info.split(|character| !is_in_word(character)).find(|word| !word.is_empty());
    word.is_some_and(|word| word.eq_ignore_ascii_case(LANGUAGE) || word.contains('&'))
}

/// A tab stands for the spaces up to the next stop. Only those among a line's leading marks matter,
/// where a byte is a column.
fn without_tabs(line: &str) -> String {
    let mut expanded = String::new();
    for character in line.chars() {
        expanded.push(if character == '\t' { ' ' } else { character });
        while character == '\t' && !expanded.len().is_multiple_of(TAB_STOP) {
            expanded.push(' ');
        }
    }
    expanded
}
