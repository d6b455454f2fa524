//! Tokens, the gaps between them, and brackets.

use murphy_formats::mph::Token;
use pretty::{Arena, BuildDoc, Doc, DocAllocator, DocBuilder};

pub const INDENT: isize = 4;

pub type Document<'a> = DocBuilder<'a, Arena<'a>>;

/// What stands between two tokens when no comment does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Tight,
    Space,
    /// Nothing, or a new line if the group is broken.
    Soft,
    /// A space, or a new line if the group is broken.
    Line,
    /// Like `Line`, but an empty line is kept.
    Item,
    /// A new line, and an empty line is kept.
    Statement,
}

pub struct Printer<'a> {
    pub arena: &'a Arena<'a>,
    source: &'a str,
    /// The tokens not yet printed, the next one last.
    ahead: Vec<Token<'a>>,
    /// Up to where the source has been printed. Separators that were skipped may lie beyond it.
    printed: usize,
}

impl<'a> Printer<'a> {
    pub fn new(arena: &'a Arena<'a>, source: &'a str, mut tokens: Vec<Token<'a>>) -> Self {
        tokens.reverse();
        Self { arena, source, ahead: tokens, printed: 0 }
    }

    pub fn peek(&self) -> &'a str {
        self.ahead.last().map_or("", |token| token.text)
    }

    pub fn at(&self) -> usize {
        self.ahead.last().map_or(self.source.len(), |token| token.at)
    }

    /// Passes over a separator without printing it, so that a comment before it comes after it.
    pub fn skip(&mut self, separator: &str) -> bool {
        self.ahead.pop_if(|token| token.text == separator).is_some()
    }

    pub fn text(&self, text: &'a str) -> Document<'a> {
        self.arena.text(text)
    }

    pub fn semicolon(&mut self) -> Document<'a> {
        let text: &str = if self.skip(";") { ";" } else { "" };
        self.text(text)
    }

    pub fn token(&mut self) -> Document<'a> {
        let before: Document = self.gap(Gap::Tight);
        let text: &str = self.ahead.pop().map_or("", |token| token.text);
        self.printed += text.len();
        before + self.text(text)
    }

    /// The next token, after a space.
    pub fn word(&mut self) -> Document<'a> {
        self.gap(Gap::Space) + self.token()
    }

    /// The next token, between spaces.
    pub fn infix(&mut self) -> Document<'a> {
        self.word() + self.gap(Gap::Space)
    }

    /// The next token, before a space.
    pub fn prefix(&mut self) -> Document<'a> {
        self.token() + self.gap(Gap::Space)
    }

    /// Parts the `>` that closes a type from an `=` that it has run into.
    pub fn split_angle(&mut self) {
        if let Some(Token { at, .. }) = self.ahead.pop_if(|token| token.text == ">=") {
            self.ahead.extend([Token { at: at + 1, text: "=" }, Token { at, text: ">" }]);
        }
    }

    /// The comments before the next token, if any, and whether an empty line comes just before it.
    fn comments(&mut self, keep_first_blank: bool) -> (Option<Document<'a>>, bool) {
        let gap: &str = &self.source[self.printed..self.at()];
        self.printed = self.at();
        let (mut comments, mut blank): (Option<Document>, bool) = (None, false);
        for (number, line) in gap.split_inclusive('\n').enumerate() {
            let Some(start) = line.find("//") else {
                blank |= number > 0 && line.ends_with('\n') && line.trim().is_empty();
                continue;
            };
            let keep: bool = std::mem::take(&mut blank) && (keep_first_blank || comments.is_some());
            let before: Document = if number == 0 { self.text(" ") } else { self.new_line(keep) };
            // A comment takes no width, so that a long one does not break the code before it.
            let text = self.arena.alloc(Doc::BorrowedText(line[start..].trim_end()));
            let comment = DocBuilder(self.arena, BuildDoc::Doc(Doc::RenderLen(0, text)));
            comments = Some(comments.unwrap_or(self.arena.nil()) + before + comment);
        }
        (comments, blank)
    }

    fn new_line(&self, blank: bool) -> Document<'a> {
        self.arena.hardline() + blank.then(|| self.arena.hardline())
    }

    pub fn gap(&mut self, gap: Gap) -> Document<'a> {
        let keeps: bool = matches!(gap, Gap::Item | Gap::Statement);
        match (self.comments(keeps), gap) {
            ((Some(comments), _), Gap::Tight | Gap::Space) => {
                (comments + self.arena.hardline()).nest(INDENT)
            }
            ((Some(comments), blank), _) => comments + self.new_line(blank),
            ((None, blank), _) if gap == Gap::Statement || (blank && keeps) => self.new_line(blank),
            (_, Gap::Tight) => self.arena.nil(),
            (_, Gap::Space) => self.text(" "),
            (_, Gap::Soft) => self.arena.line_(),
            _ => self.arena.line(),
        }
    }

    /// A pair of brackets around `inside`, which is told the gap to begin with if it has anything.
    /// The caller makes the group.
    pub fn brackets(
        &mut self,
        inside: impl FnOnce(&mut Self, Gap) -> Document<'a>,
    ) -> Document<'a> {
        let gap: Gap = if self.peek() == "{" { Gap::Line } else { Gap::Soft };
        let open: Document = self.token();
        let (start, broken) = (self.printed, self.source[self.printed..self.at()].contains('\n'));
        let inside: Document = inside(self, gap);
        let is_empty: bool = self.printed == start;
        let (comments, _) = self.comments(!is_empty);
        let end: Document = match (&comments, gap) {
            (None, _) if is_empty => self.arena.nil(),
            (None, _) if !broken => self.gap(gap),
            _ => self.arena.hardline(),
        };
        open + (inside + comments).nest(INDENT) + end + self.token()
    }

    /// A list with commas, in brackets. `item` is given each position in turn.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self, usize) -> Document<'a>) -> Document<'a> {
        self.commas(false, &mut item)
    }

    /// Like [`Self::list`], where the comma after a sole item tells a tuple from parentheses.
    pub fn tuple(
        &mut self,
        mut item: impl FnMut(&mut Self, usize) -> Document<'a>,
    ) -> Document<'a> {
        self.commas(true, &mut item)
    }

    fn commas(
        &mut self,
        is_tuple: bool,
        item: &mut dyn FnMut(&mut Self, usize) -> Document<'a>,
    ) -> Document<'a> {
        let closed = |this: &mut Self| {
            this.split_angle();
            matches!(this.peek(), ")" | "]" | "}" | ">" | "")
        };
        let list: Document = self.brackets(|this, first| {
            let (mut list, mut position): (Document, usize) = (this.arena.nil(), 0);
            while !closed(this) {
                list += this.gap(if position == 0 { first } else { Gap::Item });
                list += item(this, position);
                list += match (this.skip(","), closed(this)) {
                    (comma, true) if is_tuple && position == 0 => {
                        this.text(if comma { "," } else { "" })
                    }
                    (_, true) => this.text(",").flat_alt(this.arena.nil()),
                    (_, false) => this.text(","),
                };
                position += 1;
            }
            list
        });
        list.group()
    }

    /// A list in parentheses, which may be left out.
    pub fn arguments(
        &mut self,
        item: impl FnMut(&mut Self, usize) -> Document<'a>,
    ) -> Document<'a> {
        if self.peek() == "(" { self.list(item) } else { self.arena.nil() }
    }
}
