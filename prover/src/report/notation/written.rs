//! The syntax of one written event.

use murphy_checker::semantics::mph::Model;

use crate::model::timeline::phrase::{Phrase, lane_names, name_of, verb};
use crate::walk::EventKind;

/// The kind of event that begins with `word`.
pub fn kind_of(word: &str) -> Option<EventKind> {
    match word.to_ascii_lowercase().as_str() {
        "timer" | "firetimer" => Some(EventKind::FireTimer),
        "advancetime" => Some(EventKind::AdvanceTime),
        "action" => Some(EventKind::Act),
        "start" => Some(EventKind::Start),
        word => EventKind::ALL.into_iter().find(|&kind| verb(kind) == word),
    }
}

/// What a line says.
pub enum Written {
    /// An event, of which any part may be left out.
    Phrase(Phrase),
    /// A partition's two sides, as the kernel orders them.
    Partition(Vec<u32>, Vec<u32>),
    /// So many ticks.
    Advance(u32),
    /// The start's choices, which may be left out.
    Start(Option<Vec<u32>>),
}

/// Reads one event, or says what is wrong with it.
pub fn parse(model: &Model, line: &str) -> Result<Written, String> {
    let words: Vec<&str> = split(line, char::is_whitespace)?;
    let first: &str = words.first().copied().unwrap_or_default();
    let Some(kind) = kind_of(first) else {
        let verbs: String = EventKind::ALL.map(verb).join(", ");
        return Err(format!("`{first}` is no event; an event begins with one of {verbs}"));
    };
    match (kind, &words[1..]) {
        (EventKind::Step, _) if !model.strands => Err("only a strand takes a `step`".into()),
        (_, _) if model.strands && kind != EventKind::Step => {
            Err("strands have no event but `step`".into())
        }
        (EventKind::Partition, [first, word, second])
            if ["from", "|"].contains(&&*word.to_lowercase()) =>
        {
            partition(model, first, second)
        }
        (EventKind::Partition, _) => Err("expected `partition {A, B} from {C}`".into()),
        (EventKind::AdvanceTime, ["time", "by", ticks] | ["time" | "by", ticks] | [ticks])
            if let Ok(ticks) = ticks.parse() =>
        {
            Ok(Written::Advance(ticks))
        }
        (EventKind::AdvanceTime, _) => Err("expected `advance time by TICKS`".into()),
        (EventKind::Start, []) => Ok(Written::Start(None)),
        (EventKind::Start, ["choosing", list]) => choices(list).map(Some).map(Written::Start),
        (EventKind::Start, _) => Err("expected `start choosing [0, 1]`".into()),
        (EventKind::Heal, [extra, ..]) => Err(format!("`{extra}` is not expected after `heal`")),
        (_, rest) => phrase(model, kind, rest).map(Written::Phrase),
    }
}

fn phrase(model: &Model, kind: EventKind, mut words: &[&str]) -> Result<Phrase, String> {
    let mut phrase = Phrase::bare(kind);
    let carries = matches!(kind, EventKind::Deliver | EventKind::Drop | EventKind::Duplicate);
    if let [first, rest @ ..] = words
        && carries
        && let Ok(id) = first.strip_prefix('#').unwrap_or(first).parse()
    {
        (phrase.id, words) = (Some(id), rest);
    }
    // A name may be any word, so the first is a keyword only if what follows suits that.
    let opens_clause = match words {
        ["from" | "to" | "->" | "at" | "on", next, ..] => lane(model, next).is_ok(),
        ["choosing", next, ..] => next.starts_with('['),
        ["crashing"] => true,
        _ => false,
    };
    if let ([first, rest @ ..], false) = (words, opens_clause) {
        words = rest;
        let is_placed: bool = matches!(rest.first(), Some(&("at" | "on")));
        match (kind, first.split_once('.')) {
            (EventKind::Crash | EventKind::Restart, _) => phrase.at = Some(lane(model, first)?),
            (EventKind::Step, None) if !is_placed && let Ok(strand) = lane(model, first) => {
                phrase.at = Some(strand)
            }
            (EventKind::Step, None) if first.starts_with(|c: char| c.is_ascii_digit()) => {
                phrase.at = Some(lane(model, first)?);
            }
            (_, Some((owner, what))) if !owner.contains('(') => {
                (phrase.at, phrase.what) = (Some(lane(model, owner)?), Some(what.into()));
            }
            _ => phrase.what = Some((*first).into()),
        }
    }
    loop {
        words = match words {
            [] => return Ok(phrase),
            ["from", name, rest @ ..] if carries && phrase.from.is_none() => {
                phrase.from = Some(lane(model, name)?);
                rest
            }
            ["to" | "->" | "at" | "on", name, rest @ ..] if phrase.at.is_none() => {
                phrase.at = Some(lane(model, name)?);
                rest
            }
            ["choosing", list, rest @ ..] if phrase.choosing.is_none() => {
                phrase.choosing = Some(choices(list)?);
                rest
            }
            ["crashing", rest @ ..] => {
                phrase.crashing = true;
                rest
            }
            [word, ..] => return Err(format!("`{word}` is not expected here")),
        };
    }
}

fn choices(list: &str) -> Result<Vec<u32>, String> {
    let choices: Option<Vec<u32>> =
        items(list)?.into_iter().map(|item| item.parse().ok()).collect();
    choices.ok_or_else(|| "expected `choosing [0, 1]`, with a position for each choice".into())
}

fn partition(model: &Model, first: &str, second: &str) -> Result<Written, String> {
    let side = |text: &str| -> Result<Vec<u32>, String> {
        let mut nodes: Vec<u32> =
            items(text)?.into_iter().map(|name| lane(model, name)).collect::<Result<_, _>>()?;
        nodes.sort_unstable();
        nodes.dedup();
        if nodes.is_empty() { Err("a side of a partition needs a node".into()) } else { Ok(nodes) }
    };
    let (first, second) = (side(first)?, side(second)?);
    Ok(if first < second {
        Written::Partition(first, second)
    } else {
        Written::Partition(second, first)
    })
}

/// The node or strand with this name or number.
fn lane(model: &Model, name: &str) -> Result<u32, String> {
    let all: Vec<String> = lane_names(model);
    let named = all.iter().position(|lane| *lane == squeezed(name));
    let numbered = name.parse::<usize>().ok().filter(|&number| number < all.len());
    named.or(numbered).map(|number| number as u32).ok_or_else(|| {
        let names: Vec<&str> = all.iter().map(String::as_str).collect();
        let what: &str = if model.strands { "strand" } else { "node" };
        format!("there is no {what} `{name}`; there are {}", names.join(", "))
    })
}

/// The items of a list in braces or brackets, or the one item that stands alone.
fn items(list: &str) -> Result<Vec<&str>, String> {
    let inner = list.strip_prefix(['{', '[']).and_then(|rest| rest.strip_suffix(['}', ']']));
    split(inner.unwrap_or(list), |c| c == ',')
}

/// The pieces of `text` between separators that stand outside all brackets.
fn split(text: &str, is_separator: impl Fn(char) -> bool) -> Result<Vec<&str>, String> {
    let (mut pieces, mut start, mut depth): (Vec<&str>, usize, usize) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => {
                depth =
                    depth.checked_sub(1).ok_or_else(|| format!("`{character}` closes nothing"))?
            }
            _ if depth == 0 && is_separator(character) => {
                pieces.push(text[start..at].trim());
                start = at + character.len_utf8();
            }
            _ => {}
        }
    }
    pieces.push(text[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    if depth == 0 { Ok(pieces) } else { Err("a bracket is not closed".into()) }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Whether what a person wrote describes a printed call. All the arguments may be left out, and
/// any may be `_`.
pub fn describes(written: &str, printed: &str) -> bool {
    let arguments = |call: &str| -> Option<Vec<String>> {
        let inner: &str = call.split_once('(')?.1;
        let pieces: Vec<&str> =
            split(inner.strip_suffix(')').unwrap_or(inner), |c| c == ',').unwrap_or(vec![inner]);
        Some(pieces.into_iter().map(squeezed).collect())
    };
    let same = |(written, printed): (&String, &String)| {
        let is_number: bool = printed.parse::<num_bigint::BigInt>().is_ok();
        written == "_" || written == printed || is_number && written.replace('_', "") == *printed
    };
    name_of(written) == name_of(printed)
        && arguments(written).is_none_or(|written| {
            let printed: Vec<String> = arguments(printed).unwrap_or_default();
            written.len() == printed.len() && written.iter().zip(&printed).all(same)
        })
}
