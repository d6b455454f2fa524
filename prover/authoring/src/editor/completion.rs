//! What can be typed at a place.
//!
//! The word there is replaced by a name that nothing has, and the draft is analysed. The static
//! checker then says what it would have accepted in place of that name. Where the name does not get
//! that far, the tokens before it decide.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Component, Path};
use std::rc::Rc;

use murphy_formats::mph::{GroupKind, Item};

use super::analysis::Analysis;
use super::document::Document;
use super::outline::{Declaration, Kind};
use super::vocabulary::{self, CONNECTIVES, EVENTS, HEADERS, STATEMENTS, TYPES, VALUES};
use super::workspace::{Drafts, Workspace};
use crate::expectation::passages;
use crate::typing::{BOUNDS, Offer, Slot};

const CURSOR: &str = "__cursor";

/// What sort of thing is offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Offered {
    Declared(Kind),
    Variable,
    BuiltIn,
    Type,
    Keyword,
    File,
}

/// Something that can be typed.
#[derive(Clone, Debug)]
pub struct Completion {
    /// The text.
    pub label: String,
    /// What it is.
    pub offered: Offered,
    /// Its type or its signature.
    pub detail: Option<String>,
}

/// The completions so far, the likeliest first.
struct List<'a> {
    analysis: &'a Analysis,
    completions: Vec<Completion>,
}

impl List<'_> {
    fn words(&mut self, offered: Offered, words: impl IntoIterator<Item = impl Into<String>>) {
        let plain = |word| Completion { label: Into::into(word), offered, detail: None };
        self.completions.extend(words.into_iter().map(plain));
    }

    /// Offers the declaration whose name begins at an offset of the source.
    fn declared(&mut self, at: usize) {
        if let Some((document, declaration)) = self.analysis.declaration(at) {
            let offered = Offered::Declared(declaration.kind);
            let detail: Option<String> = Some(declaration.signature(document));
            self.completions.push(Completion { label: declaration.name.clone(), offered, detail });
        }
    }

    /// Offers the declarations of a kind. If an `owner` is named, only those that it holds.
    fn all(&mut self, kind: Kind, owner: Option<&str>) {
        let analysis: &Analysis = self.analysis;
        for (at, declaration) in analysis.declarations().filter(|(_, it)| it.kind == kind) {
            let holder = declaration.owner.zip(analysis.declaration(at));
            let holder = holder.map(|(owner, (document, _))| &*document.outline()[owner].name);
            if owner.is_none() || owner == holder {
                self.declared(at);
            }
        }
    }

    fn offer(&mut self, offer: Offer) {
        let (label, offered, detail) = match offer {
            Offer::Declared(at) => return self.declared(at),
            Offer::Variable { name, type_ } => (name, Offered::Variable, Some(type_)),
            Offer::Method { name, signature } => (name.into(), Offered::BuiltIn, Some(signature)),
            Offer::Function(name) => {
                (name.into(), Offered::BuiltIn, vocabulary::description(name).map(String::from))
            }
            Offer::TypeParameter(name) => (name, Offered::Type, None),
        };
        self.completions.push(Completion { label, offered, detail });
    }

    /// The first of each label, but for the name that stands in at the cursor.
    fn finish(mut self) -> Vec<Completion> {
        let mut seen: BTreeSet<String> = BTreeSet::from([CURSOR.into()]);
        self.completions.retain(|completion| seen.insert(completion.label.clone()));
        self.completions
    }
}

impl Workspace {
    /// The bytes that a completion at an offset replaces, and the completions.
    pub fn complete(&mut self, path: &Path, at: usize) -> (Range<usize>, Vec<Completion>) {
        let Some((document, analysis)) = self.in_context(path) else { return (at..at, Vec::new()) };
        let text: &str = document.text();
        let at: usize = text.floor_char_boundary(at);
        let word: Range<usize> = document.word_at(at);
        let line: &str = text[..at].rsplit('\n').next().unwrap_or_default();
        let mut list = List { analysis: &analysis, completions: Vec::new() };
        // Outside a comment, every second piece is in a string.
        let pieces: Vec<&str> = line.split('"').collect();
        if pieces.iter().step_by(2).any(|code| code.contains("//")) {
            let expectations = passages(&document.repair.legible);
            let end_of_comment: usize = at - line.len() + line.trim_end().len();
            let holds = |(start, it): &(usize, String)| {
                (*start..=start + it.len()).contains(&end_of_comment)
            };
            if expectations.iter().any(holds) {
                list.all(Kind::Constant, None);
                list.all(Kind::Property, None);
            }
        } else if pieces.len().is_multiple_of(2) {
            if let [.., code, typed] = pieces[..]
                && code.trim_end().ends_with("use")
            {
                let others = self.paths().into_iter().filter(|other| other != path);
                list.words(Offered::File, others.filter_map(|other| path_between(path, &other)));
                return (at - typed.len()..at, list.finish());
            }
        } else if word.is_empty() || vocabulary::is_word(&text[word.clone()]) {
            let draft =
                Document::new(path, [&text[..word.start], CURSOR, &text[word.end..]].concat());
            let drafts = Drafts::from([(path.into(), draft.clone())]);
            let analysis: Analysis = self.draft_analysis(analysis.root(), &drafts);
            return (word.start..at, in_code(&draft, &analysis, word.start));
        }
        (word.start..at, list.finish())
    }
}

/// The completions for the word that begins at an offset of `draft`.
fn in_code(draft: &Rc<Document>, analysis: &Analysis, at: usize) -> Vec<Completion> {
    let tokens: &[Range<usize>] = draft.tokens();
    let before = tokens[..tokens.partition_point(|token| token.start < at)].iter();
    let before: Vec<&str> = before.map(|token| &draft.text()[token.clone()]).collect();
    let around: Vec<&Declaration> = draft.declarations_around(at).collect();
    let group: Option<&Declaration> = around.first().copied().filter(|it| it.kind == Kind::Group);
    let group_kind: Option<GroupKind> = draft.tree.items.iter().find_map(|item| match item {
        Item::Group(it) if it.name.text == group?.name => Some(it.kind),
        _ => None,
    });
    let mut list = List { analysis, completions: Vec::new() };
    match before[..] {
        [] | [";"] => list.words(Offered::Keyword, HEADERS),
        [.., "send" | "emit"] => list.all(Kind::Message, None),
        [.., "arm" | "cancel"] => list.all(Kind::Timer, Some(group.map_or("", |it| &it.name))),
        // There `self` is no value, so it has no type to ask.
        [.., "self", "."] if group_kind == Some(GroupKind::Monitor) => {
            list.all(Kind::Field, group.map(|it| &*it.name));
            list.all(Kind::Function, group.map(|it| &*it.name));
        }
        [.., "on"] if group.is_some() => {
            list.all(Kind::Message, None);
            if group_kind != Some(GroupKind::Monitor) {
                list.words(Offered::Keyword, EVENTS);
            }
        }
        _ => {
            match innermost_bracket(&before) {
                [.., "on", message, "("] => list.all(Kind::Parameter, Some(message)),
                [.., "bounds", "{"] if matches!(before[..], [.., "{" | ","]) => {
                    list.words(Offered::Keyword, BOUNDS);
                    return list.finish();
                }
                [.., "bounds", "{"] => list.words(Offered::Keyword, ["unlimited"]),
                [.., name, "("] if matches!(before[..], [.., "("]) => {
                    let mut all = analysis.declarations();
                    if all.any(|(_, it)| it.kind == Kind::Struct && it.name == *name) {
                        list.all(Kind::Field, Some(name));
                        return list.finish();
                    }
                }
                _ => {}
            }
            let focus = analysis.offset(draft.path(), at).map(|at| analysis.focus(at));
            let (slot, offers) = focus.map_or((None, Vec::new()), |it| (it.slot, it.offers));
            offers.into_iter().for_each(|offer| list.offer(offer));
            let is_in_list = |it: &&Declaration| matches!(it.kind, Kind::Struct | Kind::Enum);
            if slot.is_some() || !around.iter().any(is_in_list) {
                keywords(&mut list, slot, &before, &place(draft, group_kind));
            }
        }
    }
    list.finish()
}

/// A text that brings the parser to where a declaration would begin in `draft`, or in such a group.
fn place(draft: &Document, group: Option<GroupKind>) -> String {
    let opener: &str = match group {
        None => "",
        Some(GroupKind::Node | GroupKind::ReliableNode) => " node N {",
        Some(GroupKind::Monitor) => " monitor M {",
        Some(GroupKind::Strand) => " strand S {",
    };
    vocabulary::opening(draft.header()) + opener
}

fn keywords(list: &mut List, slot: Option<Slot>, before: &[&str], place: &str) {
    let declarations: Vec<String> = vocabulary::keywords_after(place);
    let begins_declaration = |word: &str| declarations.iter().any(|it| it == word);
    match (slot, before) {
        (Some(Slot::Member), _) | (None, [.., "." | "::"]) => {}
        (Some(Slot::Type), _) => list.words(Offered::Type, TYPES),
        (Some(Slot::Pattern), [.., "let" | "for"]) => {}
        (Some(Slot::Pattern), _) => {
            list.all(Kind::Enum, None);
            list.words(Offered::Keyword, ["Some", "None", "true", "false"]);
        }
        (Some(Slot::Value), [.., ";" | "{" | "}" | "=>"]) => {
            list.words(Offered::Keyword, VALUES);
            list.words(Offered::Keyword, STATEMENTS);
        }
        (Some(Slot::Value), [.., last]) => {
            // The word may be the beginning of one that goes on with what came before.
            if matches!(*last, ")" | "]") || last.ends_with(vocabulary::is_word_character) {
                list.words(Offered::Keyword, CONNECTIVES);
            }
            list.words(Offered::Keyword, VALUES);
        }
        (None, [.., ";" | "{" | "}"]) => list.words(Offered::Keyword, &declarations),
        // Some keywords ask for another, and the rest for a new name.
        (None, [.., last]) if begins_declaration(last) => {
            list.words(Offered::Keyword, vocabulary::keywords_after(&format!("{place} {last}")));
        }
        (_, [.., "(" | "," | "<"]) => {}
        _ => list.words(Offered::Keyword, CONNECTIVES),
    }
}

/// The tokens up to the last bracket that is still open.
fn innermost_bracket<'a>(before: &'a [&'a str]) -> &'a [&'a str] {
    let mut closed: usize = 0;
    for (position, token) in before.iter().enumerate().rev() {
        match (*token, closed) {
            (")" | "]" | "}", _) => closed += 1,
            ("(" | "[" | "{", 0) => return &before[..=position],
            ("(" | "[" | "{", _) => closed -= 1,
            _ => {}
        }
    }
    &[]
}

/// How a `use` in the file `user` names the file `used`.
fn path_between(user: &Path, used: &Path) -> Option<String> {
    let folder: Vec<Component> = user.parent()?.components().collect();
    let target: Vec<Component> = used.components().collect();
    let shared: usize = folder.iter().zip(&target).take_while(|(a, b)| a == b).count();
    let mut parts: Vec<&str> = vec![".."; folder.len() - shared];
    for part in &target[shared..] {
        parts.push(part.as_os_str().to_str()?);
    }
    (shared > 0).then(|| parts.join("/"))
}
