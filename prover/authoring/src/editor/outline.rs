//! A file's declarations, with their extents.
//!
//! The tree places only names and expressions. So a declaration is taken to begin at the keywords
//! before its name, and to end before whatever follows it.

use std::ops::Range;

use murphy_formats::mph::{self, Expr, Function, Item, Member, Name, Param, Token};

use super::document::Document;
use super::recovery::HOLE;
use super::vocabulary::is_word;
use crate::expectation::is_expectation;

/// A longer signature is cut short.
const LONGEST_SIGNATURE: usize = 400;

/// What a declaration declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the language's own terms")]
pub enum Kind {
    Constant,
    Alias,
    Struct,
    Enum,
    Variant,
    Function,
    Property,
    Message,
    /// One of a message's.
    Parameter,
    Group,
    Field,
    Handler,
    Timer,
    Action,
    Step,
}

/// A declaration, with offsets in its document's text.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// What it declares.
    pub kind: Kind,
    /// Its name, which is empty if none has been typed yet.
    pub name: String,
    /// Where the name stands.
    pub name_span: Range<usize>,
    /// All of it.
    pub span: Range<usize>,
    /// The position in the outline of the declaration that holds it.
    pub owner: Option<usize>,
    /// Where its body or its members begin.
    head_end: usize,
}

impl Declaration {
    /// Its text on one line, without comments, a body or members.
    pub fn signature(&self, document: &Document) -> String {
        let head: &str = &document.text()[self.span.start..self.head_end];
        let code = head.lines().map(|line| line.split("//").next().unwrap_or_default());
        let words = code.flat_map(str::split_whitespace).take(LONGEST_SIGNATURE);
        let line: String = words.collect::<Vec<&str>>().join(" ");
        let line: &str = line.trim_end_matches(';');
        match line.floor_char_boundary(LONGEST_SIGNATURE) {
            end if end < line.len() => format!("{} …", &line[..end]),
            _ => line.into(),
        }
    }

    /// The comments just above it, and the one after it on its last line.
    pub(super) fn comments<'d>(&self, document: &'d Document) -> Vec<&'d str> {
        let is_comment = |line: &&str| line.starts_with("//") && !is_expectation(line);
        let mut above = document.text()[..self.span.start].rsplit('\n').map(str::trim);
        let mut comments: Vec<&str> = Vec::new();
        if above.next() == Some("") {
            comments.extend(above.take_while(is_comment));
            comments.reverse();
        }
        let after = document.text()[self.span.end..].split('\n').next();
        comments.extend(after.map(|it| it.trim_start_matches(',').trim()).filter(is_comment));
        comments
    }
}

/// A declaration as the tree has it.
struct Node<'a> {
    kind: Kind,
    name: &'a Name,
    body: Option<&'a Expr>,
    children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    fn new(kind: Kind, name: &'a Name) -> Self {
        Self { kind, name, body: None, children: Vec::new() }
    }

    fn with_body(kind: Kind, name: &'a Name, body: &'a Expr) -> Self {
        Self { body: Some(body), ..Self::new(kind, name) }
    }

    fn holding(kind: Kind, name: &'a Name, children: impl Iterator<Item = Self>) -> Self {
        Self { children: children.collect(), ..Self::new(kind, name) }
    }

    /// The node of an item, or else where an item without a name begins.
    fn of_item(item: &'a Item) -> Result<Self, usize> {
        let each = |kind: Kind, params: &'a [Param]| {
            params.iter().map(move |param| Self::new(kind, &param.name))
        };
        Ok(match item {
            Item::Use { at, .. } | Item::Network { at, .. } | Item::Bounds { at, .. } => {
                return Err(*at);
            }
            Item::Const { name, .. } => Self::new(Kind::Constant, name),
            Item::Type { name, .. } => Self::new(Kind::Alias, name),
            Item::Struct { name, fields } => {
                Self::holding(Kind::Struct, name, each(Kind::Field, fields))
            }
            Item::Enum { name, variants } => {
                let variants = variants.iter().map(|it| Self::new(Kind::Variant, &it.name));
                Self::holding(Kind::Enum, name, variants)
            }
            Item::Function(Function { name, body, .. }) => {
                Self::with_body(Kind::Function, name, body)
            }
            Item::Property { name, .. } => Self::new(Kind::Property, name),
            Item::Progress(progress) => Self::new(Kind::Property, &progress.name),
            Item::Message { name, params } => {
                Self::holding(Kind::Message, name, each(Kind::Parameter, params))
            }
            Item::Group(group) => {
                Self::holding(Kind::Group, &group.name, group.members.iter().map(Self::of_member))
            }
            Item::Shared { field, .. } => Self::new(Kind::Field, &field.name),
        })
    }

    fn of_member(member: &'a Member) -> Self {
        match member {
            Member::Field { field, .. } => Self::new(Kind::Field, &field.name),
            Member::Ensure { name, .. } => Self::new(Kind::Property, name),
            Member::On { name, body, .. } => Self::with_body(Kind::Handler, name, body),
            Member::Timer { name, body, .. } => Self::with_body(Kind::Timer, name, body),
            Member::Action { name, body, .. } => Self::with_body(Kind::Action, name, body),
            Member::Step { name, body } => Self::with_body(Kind::Step, name, body),
            Member::Function(Function { name, body, .. }) => {
                Self::with_body(Kind::Function, name, body)
            }
        }
    }
}

/// Outlines one file of a repaired text.
struct Outliner<'a> {
    document: &'a Document,
    /// Where the file starts in that text.
    start: usize,
    tokens: Vec<Token<'a>>,
    outline: &'a mut Vec<Declaration>,
}

pub fn of(document: &Document) -> Vec<Declaration> {
    let mut outline: Vec<Declaration> = Vec::new();
    let files = mph::files(&document.repair.text);
    for file in &files {
        let own_tree = (files.len() > 1).then(|| mph::parse_file(file.text).ok()).flatten();
        let items: &[Item] = &own_tree.as_ref().unwrap_or(&document.tree).items;
        let tokens: Vec<Token> = mph::tokens(file.text).unwrap_or_default();
        let mut outliner = Outliner { document, start: file.start, tokens, outline: &mut outline };
        let nodes: Vec<Result<Node, usize>> = items.iter().map(Node::of_item).collect();
        for (position, node) in nodes.iter().enumerate() {
            let end: usize = match nodes.get(position + 1) {
                Some(Ok(next)) => outliner.first_token(next.name.at),
                Some(Err(at)) => outliner.first_token(*at),
                None => outliner.tokens.len().saturating_sub(1),
            };
            if let Ok(node) = node {
                outliner.add(node, end, None);
            }
        }
    }
    outline
}

impl Outliner<'_> {
    fn token_at(&self, at: usize) -> usize {
        self.tokens.partition_point(|token| token.at < at)
    }

    /// The position of the first of the keywords that lead up to offset `at`.
    fn first_token(&self, at: usize) -> usize {
        let before: &[Token] = &self.tokens[..self.token_at(at)];
        before.iter().rposition(|token| !is_word(token.text)).map_or(0, |last| last + 1)
    }

    fn original(&self, span: Range<usize>) -> Range<usize> {
        self.document.original(&(self.start + span.start..self.start + span.end))
    }

    /// Adds a declaration that ends before the token at position `end`.
    fn add(&mut self, node: &Node, end: usize, owner: Option<usize>) {
        let first: usize = self.first_token(node.name.at);
        let last: usize = if self.tokens[end - 1].text == "," { end - 2 } else { end - 1 };
        let whole: Range<usize> = self.tokens[first].at..self.tokens[last].end();
        // The members stand between brackets, and a message has a `;` after those.
        let closer: usize = if node.kind == Kind::Message { last - 1 } else { last };
        let starts = node.children.iter().map(|child| self.first_token(child.name.at));
        let edges: Vec<usize> = starts.chain([closer]).collect();
        let head_end: usize = match node.body {
            Some(body) => body.at,
            None if node.kind == Kind::Group => self.tokens[edges[0] - 1].at,
            None => whole.end,
        };
        let name_span = self.original(node.name.at..node.name.at + node.name.text.len());
        let is_missing: bool = name_span.is_empty() && node.name.text == HOLE;
        let position: usize = self.outline.len();
        self.outline.push(Declaration {
            kind: node.kind,
            name: if is_missing { String::new() } else { node.name.text.clone() },
            name_span,
            head_end: self.original(whole.start..head_end).end,
            span: self.original(whole),
            owner,
        });
        for (child, &end) in node.children.iter().zip(&edges[1..]) {
            self.add(child, end, Some(position));
        }
    }
}
