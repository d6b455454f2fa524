//! Splitting a file into its declarations, so that an error in one cannot swallow the next.
//!
//! No expression has two names in a row. So a keyword with a name after it begins a declaration,
//! whatever brackets are open. Only `fn` can stand both in a group and outside one.

use std::ops::Range;

use super::mending::{Mender, Setting};
use super::{HOLE, Word};
use crate::editor::vocabulary::{self, HEADERS};

/// The words of the whole file, mended.
pub fn mend_each<'t>(words: &[Word<'t>], mender: &mut Mender<'_, 't>) -> Vec<Word<'t>> {
    let header: &str = header(words);
    let opening: String = vocabulary::opening(header);
    let mut keywords: Vec<String> = vocabulary::keywords_after(&opening);
    keywords.retain(|keyword| keyword != "fn");
    let member_keywords: Vec<String> = vocabulary::member_keywords();
    let top_level = Setting { before: opening, stays_open: false, stand_in: Vec::new() };
    let first =
        Setting { before: String::new(), stays_open: false, stand_in: vec![header, "\"\"", ";"] };

    let starts = (0..words.len()).filter(|&at| begins_declaration(words, at, &keywords));
    let mut mended: Vec<Word> = Vec::new();
    for (number, stretch) in between(0, starts.collect(), words.len()).into_iter().enumerate() {
        let mut setting: &Setting = if number == 0 { &first } else { &top_level };
        // The guesses below are only for code that is broken already.
        if mender.accepts(stretch.clone(), setting) {
            mended.extend(&words[stretch]);
            continue;
        }
        let mut rest: Range<usize> = stretch.clone();
        if let Some(kind) = group_keyword(&words[stretch.clone()]).filter(|_| number > 0) {
            let (members, end) = members(words, stretch.clone(), &member_keywords);
            let pieces: Vec<Range<usize>> = between(stretch.start, members, end);
            for (number, piece) in pieces.iter().enumerate() {
                let stays_open: bool = number + 1 < pieces.len();
                let mut setting = Setting { stays_open, ..top_level.clone() };
                if number == 0 {
                    setting.stand_in.extend([kind, HOLE, "{"]);
                } else {
                    setting.before += &format!(" {kind} {HOLE} {{");
                }
                if !stays_open {
                    setting.stand_in.push("}");
                }
                mended.extend(mender.mend(piece.clone(), &setting));
            }
            rest.start = end;
        }
        for piece in between(rest.start, functions(words, rest.clone()), rest.end) {
            mended.extend(mender.mend(piece, setting));
            setting = &top_level;
        }
    }
    mended
}

/// The kind of file that this is, or is likely to become.
fn header(words: &[Word]) -> &'static str {
    let stated = HEADERS.into_iter().find(|it| words.first().is_some_and(|word| word.text == *it));
    let has_strand = || words.iter().any(|word| word.starts_line && word.text == "strand");
    stated.unwrap_or_else(|| if has_strand() { "strands" } else { "protocol" })
}

/// The ranges into which `cuts` divide `start..end`.
fn between(start: usize, cuts: Vec<usize>, end: usize) -> Vec<Range<usize>> {
    let edges: Vec<usize> = [vec![start], cuts, vec![end]].concat();
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn begins_declaration(words: &[Word], at: usize, keywords: &[impl AsRef<str>]) -> bool {
    let word: Word = words[at];
    let follows_end: bool = at > 0 && matches!(words[at - 1].text, ";" | "{" | "}");
    if !(word.starts_line || follows_end) || !keywords.iter().any(|it| it.as_ref() == word.text) {
        return false;
    }
    words.get(at + 1).is_some_and(|next| match word.text {
        "use" => next.text.starts_with('"'),
        "bounds" => next.text == "{",
        _ => !next.starts_line && vocabulary::is_name(next.text),
    })
}

fn group_keyword(declaration: &[Word]) -> Option<&'static str> {
    match declaration.first()?.text {
        "node" | "reliable" => Some("node"),
        "monitor" => Some("monitor"),
        "strand" => Some("strand"),
        _ => None,
    }
}

fn depth_after(word: &Word, depth: isize) -> isize {
    depth + isize::from(word.text == "{") - isize::from(word.text == "}")
}

/// Where each member of the group that begins `stretch` begins, and where the next function at top
/// level does.
fn members(words: &[Word], stretch: Range<usize>, keywords: &[String]) -> (Vec<usize>, usize) {
    let is_outdented = |word: &Word| word.starts_line && word.indent <= words[stretch.start].indent;
    let inside: Range<usize> = stretch.start + 1..stretch.end;
    let first_member = inside
        .clone()
        .find(|&at| words[at].text != "fn" && begins_declaration(words, at, keywords));
    let indents_members: bool = first_member.is_none_or(|at| !is_outdented(&words[at]));
    let mut members: Vec<usize> = Vec::new();
    let (mut depth, mut is_closed): (isize, bool) = (0, false);
    for at in inside {
        let word: &Word = &words[at];
        let has_left: bool = indents_members && is_outdented(word);
        if begins_declaration(words, at, keywords) {
            if word.text == "fn" && (has_left || (is_closed && depth <= 0)) {
                return (members, at);
            } else if !is_closed {
                members.push(at);
            }
        }
        depth = depth_after(word, depth);
        if word.text == "}" {
            is_closed |= has_left || (depth <= 0 && word.indent <= words[stretch.start].indent);
        }
    }
    (members, stretch.end)
}

/// Where each function at top level begins.
fn functions(words: &[Word], stretch: Range<usize>) -> Vec<usize> {
    let mut functions: Vec<usize> = Vec::new();
    let mut depth: isize = 0;
    for at in stretch.clone() {
        let is_outside: bool = depth <= 0 || words[at].indent <= words[stretch.start].indent;
        if is_outside && begins_declaration(words, at, &["fn"]) {
            functions.push(at);
            depth = 0;
        }
        depth = depth_after(&words[at], depth);
    }
    functions
}
