//! One file, as it stands in an editor or on disk.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use murphy_formats::mph::{self, File, Item};

use super::outline::{self, Declaration};
use super::recovery::{Repair, token_spans};
use super::vocabulary::is_word_character;
use crate::layout;
use crate::problem::Problem;

/// A longer text would hold up every answer while it is typed in.
const MOST_BYTES: usize = 1 << 20;

/// A file's normalised text, and what can be known of it without other files.
pub struct Document {
    path: PathBuf,
    text: String,
    pub(super) repair: Repair,
    /// The tree of the repaired text.
    pub(super) tree: Rc<File>,
    pub(super) uses: Vec<Use>,
    outline: OnceCell<Vec<Declaration>>,
    tokens: OnceCell<Vec<Range<usize>>>,
}

/// A `use`, with the span of its string.
pub(super) struct Use {
    pub span: Range<usize>,
    pub path: String,
}

/// Some bytes of a document's text.
#[derive(Clone)]
pub struct Location {
    /// The document.
    pub document: Rc<Document>,
    /// The bytes.
    pub span: Range<usize>,
}

/// A text that parses, with its tree.
fn read(text: &str) -> (Repair, File) {
    let give_up = |error: Problem| {
        let repair = Repair::hopeless(error);
        let tree: File = mph::parse_file(&repair.text).expect("a header alone is a file");
        (repair, tree)
    };
    if text.len() > MOST_BYTES {
        let message = format!("the editor reads no file of more than {} MiB", MOST_BYTES >> 20);
        return give_up(Problem::warning(&(0..0), message));
    }
    // What `murphy inspect --source` prints holds its used files itself.
    let holds_files: bool = mph::files(text).len() > 1;
    match if holds_files { mph::parse(text) } else { mph::parse_file(text) } {
        Ok(tree) => (Repair::needless(text), tree),
        Err(error) => {
            let repair = Repair::of(text);
            match mph::parse_file(&repair.text) {
                Ok(tree) if !repair.errors.is_empty() => (repair, tree),
                _ => give_up(error.into()),
            }
        }
    }
}

impl Document {
    pub(super) fn new(path: &Path, text: String) -> Rc<Self> {
        let (repair, tree) = read(&text);
        let mut uses: Vec<Use> = Vec::new();
        for item in &tree.items {
            if let Item::Use { at, path } = item {
                let span = repair.to_original(*at)..repair.to_original(at + path.len() + 2);
                uses.push(Use { span, path: path.clone() });
            }
        }
        let (outline, tokens) = (OnceCell::new(), OnceCell::new());
        Rc::new(Self { path: path.into(), text, repair, tree: tree.into(), uses, outline, tokens })
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text, without a byte-order mark and with CRLF as LF.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its declarations in the order of the text, each before those that it holds.
    pub fn outline(&self) -> &[Declaration] {
        self.outline.get_or_init(|| outline::of(self))
    }

    /// The text in the standard layout, unless it has a syntax error.
    pub fn formatted(&self) -> Option<String> {
        if self.repair.errors.is_empty() { layout::format(&self.text).ok() } else { None }
    }

    /// The keyword that it begins with, or should.
    pub(super) fn header(&self) -> &'static str {
        match (self.tree.strands, self.tree.library) {
            (true, _) => "strands",
            (_, true) => "library",
            _ => "protocol",
        }
    }

    /// The declaration whose name begins at this offset.
    pub(super) fn declaration_at(&self, at: usize) -> Option<&Declaration> {
        let outline: &[Declaration] = self.outline();
        let first: usize = outline.partition_point(|it| it.name_span.start < at);
        let mut here = outline[first..].iter().take_while(|it| it.name_span.start == at);
        here.find(|it| !it.name.is_empty())
    }

    /// The declarations around an offset, the outermost first.
    pub(super) fn declarations_around(&self, at: usize) -> impl Iterator<Item = &Declaration> {
        self.outline().iter().filter(move |it| it.span.start <= at && at < it.span.end)
    }

    /// The spans of the tokens that were written, whether or not they could be parsed.
    pub(super) fn tokens(&self) -> &[Range<usize>] {
        self.tokens.get_or_init(|| token_spans(&self.repair.legible))
    }

    /// The word that holds an offset, or ends there. It may be empty.
    pub(super) fn word_at(&self, at: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(at));
        let start: usize = before.trim_end_matches(is_word_character).len();
        start..self.text.len() - after.trim_start_matches(is_word_character).len()
    }

    /// The bytes of the text that some bytes of the repaired text stand for. An inserted token has
    /// none.
    pub(super) fn original(&self, span: &Range<usize>) -> Range<usize> {
        let place = |at: usize| self.text.floor_char_boundary(self.repair.to_original(at));
        place(span.start)..place(span.end)
    }

    /// `file:line`, for a message.
    pub(super) fn place(&self, at: usize) -> String {
        let (line, _) = murphy_formats::text::line_and_column(&self.text, at);
        format!("{}:{line}", self.path.file_name().unwrap_or_default().display())
    }
}
