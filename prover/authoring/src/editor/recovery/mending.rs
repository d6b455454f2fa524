//! Making one declaration parse.
//!
//! Where the parser stops, a few small edits are tried. After each, whatever the parser asks for is
//! inserted until it goes on. The edit with which it gets furthest is kept.

use std::ops::Range;

use murphy_formats::mph;

use super::{HOLE, Repair, Word};
use crate::editor::vocabulary::asked_for;

/// The tokens that all trials in a file may read, beside `PASSES` times its own. After that a
/// broken declaration is left out whole.
const EFFORT: usize = 50_000;
const PASSES: usize = 16;
const MOST_INSERTIONS_IN_A_ROW: usize = 32;

/// Where a piece stands.
#[derive(Clone)]
pub struct Setting {
    /// The text that brings the parser there.
    pub before: String,
    /// Whether the piece must leave the parser in a group, before its next member.
    pub stays_open: bool,
    /// What takes the place of a piece that cannot be mended.
    pub stand_in: Vec<&'static str>,
}

/// The word at which the parser stops, which may be one past the last.
struct Failure {
    position: usize,
    message: String,
}

impl Failure {
    fn asks_for_member(&self) -> bool {
        self.message.starts_with("expected one of") && asked_for(&self.message).contains(&"}")
    }

    fn asks_for_item(&self) -> bool {
        asked_for(&self.message).iter().any(|keyword| matches!(*keyword, "const" | "protocol"))
    }
}

/// Drops some words, and may put one in their place.
struct Edit {
    dropped: Range<usize>,
    inserted: Option<&'static str>,
}

/// A piece after an edit.
struct Trial<'t> {
    words: Vec<Word<'t>>,
    failure: Option<Failure>,
    /// The bytes of the original, from the word before the edit to the last that it dropped.
    touched: Range<usize>,
}

impl Trial<'_> {
    /// How many words the parser did not get past, counting the end as one.
    fn unread(&self) -> usize {
        self.failure.as_ref().map_or(0, |failure| self.words.len() + 1 - failure.position)
    }
}

pub struct Mender<'m, 't> {
    original: &'m str,
    words: &'m [Word<'t>],
    repair: &'m mut Repair,
    /// How much of the repair's damage is from tokens. That part is in order.
    illegible_lines: usize,
    effort_left: usize,
}

impl<'m, 't> Mender<'m, 't> {
    pub fn new(original: &'m str, words: &'m [Word<'t>], repair: &'m mut Repair) -> Self {
        let (illegible_lines, effort_left) = (repair.damage.len(), EFFORT + PASSES * words.len());
        Self { original, words, repair, illegible_lines, effort_left }
    }

    pub fn accepts(&self, piece: Range<usize>, setting: &Setting) -> bool {
        parse(&self.words[piece], setting).is_none()
    }

    /// The words of `piece`, changed so that they parse. Its errors are reported.
    pub fn mend(&mut self, piece: Range<usize>, setting: &Setting) -> Vec<Word<'t>> {
        let words: Vec<Word> = self.words[piece.clone()].to_vec();
        let start: usize = words.first().map_or(0, |first| first.at);
        let extent: Range<usize> = start..words.last().map_or(start, Word::end);
        let mut trial = Trial { failure: parse(&words, setting), words, touched: start..start };
        let mut damaged_to: Option<usize> = None;
        while let Some(failure) = &trial.failure {
            // What goes wrong on a line that has been mended, or then at the end, is an echo.
            let failed: Option<&Word> = trial.words.get(failure.position);
            let is_echo: bool = damaged_to.is_some_and(|end| failed.is_none_or(|it| it.at <= end));
            if !is_echo {
                self.report(&trial.words, failure, self.words.get(piece.end));
            }
            trial = self.best_edit(&trial, failure, setting).unwrap_or_else(|| {
                let words = setting.stand_in.iter().map(|text| inserted(text, extent.end));
                Trial { words: words.collect(), failure: None, touched: extent.clone() }
            });
            let lines: Range<usize> = self.whole_lines(&trial.touched, &extent);
            damaged_to = Some(lines.end);
            self.repair.damage.push(lines);
        }
        trial.words
    }

    /// `span`, widened to the ends of its lines but not beyond `extent`.
    fn whole_lines(&self, span: &Range<usize>, extent: &Range<usize>) -> Range<usize> {
        let start = self.original[extent.start..span.start].rfind('\n').map_or(0, |it| it + 1);
        let end = self.original[span.end..extent.end].find('\n');
        extent.start + start..end.map_or(extent.end, |it| span.end + it)
    }

    fn report(&mut self, words: &[Word], failure: &Failure, after_piece: Option<&Word>) {
        let illegible: &[Range<usize>] = &self.repair.damage[..self.illegible_lines];
        let is_illegible = |word: &Word| {
            let line = illegible.get(illegible.partition_point(|line| line.end <= word.at));
            line.is_some_and(|line| line.contains(&word.at))
        };
        let is_all_illegible: bool = self.words.is_empty() && !illegible.is_empty();
        if is_all_illegible
            || words.iter().skip(failure.position.saturating_sub(1)).take(2).any(is_illegible)
        {
            return;
        }
        let found: Option<&Word> = words.get(failure.position).or(after_piece);
        let mut message: String = failure.message.clone();
        if failure.position == words.len() {
            if missing(words, failure) == Some("}") {
                message = "expected `}`, found nothing more".into();
            }
            if let Some(found) = found {
                message = message.replace("nothing more", &format!("`{}`", found.text));
            }
        }
        let at: usize = found.map_or_else(|| words.last().map_or(0, Word::end), |it| it.at);
        // One hint needs the file's header, but reading that far for every error would be slow.
        let context = words.first().filter(|_| !self.repair.errors.is_empty());
        self.repair.report(self.original, context.map_or(0, |first| first.at), at, message);
    }

    fn best_edit(
        &mut self,
        earlier: &Trial<'t>,
        failure: &Failure,
        setting: &Setting,
    ) -> Option<Trial<'t>> {
        let mut best: Option<Trial> = None;
        for edit in edits(&earlier.words, failure) {
            let to_beat: usize = best.as_ref().unwrap_or(earlier).unread();
            if to_beat > 0
                && let Some(trial) = self.apply(&earlier.words, &edit, setting)
                && trial.unread() < to_beat
            {
                best = Some(trial);
            }
        }
        let all_the_rest = Edit { dropped: failure.position..earlier.words.len(), inserted: None };
        best.or_else(|| self.apply(&earlier.words, &all_the_rest, setting))
    }

    /// Makes an edit, and inserts what the parser needs to get past it.
    fn apply(&mut self, words: &[Word<'t>], edit: &Edit, setting: &Setting) -> Option<Trial<'t>> {
        let Range { start, end } = edit.dropped;
        let first: usize = words.get(start.saturating_sub(1))?.at;
        let at: usize = words[..end].last().map_or(first, Word::end);
        let mut words: Vec<Word> = words.to_vec();
        words.splice(start..end, edit.inserted.map(|text| inserted(text, at)));
        for position in start..start + MOST_INSERTIONS_IN_A_ROW {
            self.effort_left = self.effort_left.checked_sub(words.len() + 1)?;
            match parse(&words, setting) {
                Some(failure) if failure.position < position => return None,
                Some(failure) if failure.position == position => {
                    words.insert(position, inserted(missing(&words, &failure)?, at));
                }
                failure => return Some(Trial { words, failure, touched: first..at }),
            }
        }
        None
    }
}

fn inserted(text: &'static str, at: usize) -> Word<'static> {
    Word { text, at, is_inserted: true, starts_line: false, indent: 0 }
}

/// What stops the parser in `words`, if anything does.
fn parse(words: &[Word], setting: &Setting) -> Option<Failure> {
    let mut text: String = setting.before.clone();
    let mut ends: Vec<usize> = Vec::with_capacity(words.len());
    for word in words {
        text.extend([" ", word.text]);
        ends.push(text.len());
    }
    let failure: Option<Failure> = mph::parse_file(&text).err().map(|error| Failure {
        position: ends.partition_point(|&end| end <= error.at),
        message: error.message,
    });
    if !setting.stays_open {
        return failure;
    }
    match failure {
        Some(failure) if failure.position == words.len() && failure.asks_for_member() => None,
        Some(failure) if !failure.asks_for_item() => Some(failure),
        // The parser is at top level, so the last brace that it read has ended the group.
        _ => {
            let read: &[Word] = &words[..failure.map_or(words.len(), |it| it.position)];
            let position: usize = read.iter().rposition(|word| word.text == "}").unwrap_or(0);
            let message: String = "this `}` ends the group, but more members follow".into();
            Some(Failure { position, message })
        }
    }
}

/// The edits to try, the likeliest first.
fn edits(words: &[Word], failure: &Failure) -> Vec<Edit> {
    let at: usize = failure.position;
    let edit = |dropped: Range<usize>, inserted: Option<&'static str>| Edit { dropped, inserted };
    if at == words.len() {
        return vec![edit(at..at, None)];
    }
    // What does not begin as a declaration is not mended word by word.
    if failure.asks_for_item() || failure.asks_for_member() {
        let is_left_over: bool = matches!(words[at].text, ";" | "," | "}");
        return if is_left_over { vec![edit(at..at + 1, None)] } else { Vec::new() };
    }
    let next = |is_end: fn(&Word) -> bool| {
        (at + 1..words.len()).find(|&later| is_end(&words[later])).unwrap_or(words.len())
    };
    let mut edits: Vec<Edit> = Vec::new();
    // While a line is being typed, the parser often stops only in the next one.
    if let Some(line) = (1..=at).rfind(|&earlier| words[earlier].starts_line) {
        edits.push(edit(line..line, Some(";")));
    }
    edits.extend([
        edit(at..at, None),
        edit(at..at, Some(",")),
        edit(at..at, Some("{")),
        edit(at..at + 1, None),
        edit(at.saturating_sub(1)..at, None),
        edit(at..next(|word| word.starts_line || matches!(word.text, ";" | "{" | "}")), None),
        edit(at..next(|word| word.text == ";"), None),
        edit(at..next(|word| word.starts_line), Some(";")),
    ]);
    edits
}

/// The word to insert where the parser has stopped, if one would help.
fn missing(words: &[Word], failure: &Failure) -> Option<&'static str> {
    /// Those that a parser's error can ask for. Of two, as in "`,` or `)`", the closing one is first.
    #[rustfmt::skip]
    const WORDS: [&str; 20] = [
        ")", "]", "}", ">", ";", "{", "(", ":", "=", "=>", "..", "in", "to", "node", "timer",
        "action", "unordered", "eventually", "<", ",",
    ];
    let is_at_end: bool = failure.position == words.len();
    let previous: Option<&Word> = words[..failure.position].last();
    let wanted: &str = failure.message.strip_prefix("expected ")?;
    let asks_for_statement: bool = wanted.starts_with("an expression")
        && previous.is_some_and(|word| matches!(word.text, ";" | "{" | "}"));
    if asks_for_statement || failure.asks_for_member() {
        let is_empty_block: bool = previous.is_some_and(|it| it.is_inserted && it.text == "{");
        return (is_at_end || is_empty_block).then_some("}");
    }
    let asked: Vec<&str> = asked_for(wanted);
    if failure.asks_for_item() {
        None
    } else if wanted.starts_with("a string") {
        Some("\"\"")
    } else if wanted.starts_with("an integer") {
        Some("0")
    } else if asked.is_empty() {
        Some(HOLE)
    } else {
        WORDS.into_iter().find(|word| asked.contains(word))
    }
}
