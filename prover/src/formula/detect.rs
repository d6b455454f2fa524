//! Telling a proof's format from its first bytes. A wrong guess can only get a good proof refused.

use murphy_formats::dimacs::Scanner;
use murphy_formats::foreign::{Form, SAMPLE_BYTES};
use murphy_formats::lrat::{ClauseId, ProofLine};
use rustc_hash::FxHashMap;

/// What a proof file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// DRAT or DRUP, in text or binary.
    Drat,
    /// LRAT, in text or binary.
    Lrat,
    /// A solver's `v` lines.
    Assignment,
    /// FRAT, in text or binary.
    Frat,
    /// DPR, which is DRAT with witnesses, in text or binary.
    Dpr,
    /// LPR, which is LRAT with witnesses, in text or binary.
    Lpr,
}

impl Format {
    /// Whether a file of this form can be in this format. It has no form if it looks like LRAT.
    pub(super) fn suits(self, form: Option<Form>) -> bool {
        match self {
            Self::Drat | Self::Dpr => matches!(form, None | Some(Form::Drat)),
            Self::Lrat | Self::Lpr => form.is_none(),
            Self::Assignment => matches!(form, None | Some(Form::SolverOutput | Form::Drat)),
            Self::Frat => form == Some(Form::Frat),
        }
    }
}

/// A binary proof begins with a letter, and ends each step with a byte that text never holds. Its
/// other bytes may all look like text.
pub fn is_binary(sample: &[u8], form: Option<Form>) -> bool {
    match sample {
        _ if form == Some(Form::Frat) => sample.contains(&0),
        [b'a', ..] => true,
        // A first deletion that fills the sample has bytes of every kind.
        [b'd', second, ..] => sample.contains(&0) || !second.is_ascii_whitespace(),
        _ => false,
    }
}

/// The format of the proof that begins with `sample`, of a formula with so many clauses, unless its
/// form is one that is not read. A witness may come anywhere, so DPR and LPR are found only later.
pub fn format(sample: &[u8], form: Option<Form>, premises: u64) -> Result<Format, Form> {
    match form {
        Some(Form::SolverOutput) => Ok(Format::Assignment),
        Some(Form::Frat) => Ok(Format::Frat),
        Some(Form::Drat) | None => Ok(drat_or_lrat(sample, is_binary(sample, form), premises)),
        Some(other) => Err(other),
    }
}

fn drat_or_lrat(sample: &[u8], binary: bool, premises: u64) -> Format {
    // The layout recognises LRAT that is wrong, which must be refused as LRAT, not retried as DRAT.
    let laid_out = if binary { has_binary_hints(sample) } else { has_lrat_line(sample, premises) };
    if laid_out || reads_as_lrat(sample, binary, premises) == Ok(true) {
        Format::Lrat
    } else {
        Format::Drat
    }
}

/// Whether the first addition goes on after its first 0 with something that cannot begin a step.
fn has_binary_hints(sample: &[u8]) -> bool {
    let mut runs = sample.split_inclusive(|&byte| byte == 0).skip_while(|run| run[0] == b'd');
    let endless_deletion: bool = sample.len() == SAMPLE_BYTES && !sample.contains(&0);
    endless_deletion || runs.nth(1).is_some_and(|run| !matches!(run[0], b'a' | b'd'))
}

/// Whether the first line is an id followed by `d`, or by two lists.
fn has_lrat_line(sample: &[u8], premises: u64) -> bool {
    let text = String::from_utf8_lossy(sample);
    let lines = text.trim_start_matches('\u{feff}').lines();
    let mut lines =
        lines.filter_map(|line| line.split('c').next().filter(|l| !l.trim().is_empty()));
    let words: Vec<&str> = lines.next().unwrap_or_default().split_whitespace().collect();
    let Some(Ok(id)) = words.first().map(|word| word.parse::<u64>()) else { return false };
    let two_lists: bool = words[1..].iter().filter(|&&word| word == "0").count() == 2;
    // A whole DRAT proof on one line can have two lists too.
    words.get(1) == Some(&"d") || (two_lists && (id > premises || lines.next().is_some()))
}

/// Whether the sample is LRAT in which every new id is free and every hint is live.
fn reads_as_lrat(sample: &[u8], binary: bool, premises: u64) -> murphy_formats::Result<bool> {
    let is_cut: bool = sample.len() == SAMPLE_BYTES;
    let end = sample.iter().rposition(|&byte| byte == if binary { 0 } else { b'\n' });
    let sample: &[u8] = end.filter(|_| is_cut).map_or(sample, |end| &sample[..=end]);
    let (mut scanner, mut step) = (Scanner::new(sample, binary)?, ProofLine::default());
    let mut changed: FxHashMap<u64, bool> = FxHashMap::default();
    let mut hinted = false;
    while scanner.peek()?.is_some() {
        if step.read(&mut scanner).is_err() {
            return Ok(hinted && is_cut && scanner.peek()?.is_none());
        }
        let is_live = |id: u64| changed.get(&id).copied().unwrap_or(id <= premises);
        let Some(ClauseId(id)) = step.id else {
            changed.extend(step.hints.iter().map(|id| (id.0, false)));
            continue;
        };
        let mut hints =
            step.hints.iter().chain(step.candidates.iter().map(|candidate| &candidate.id));
        if is_live(id) || !hints.all(|id| is_live(id.0)) {
            return Ok(false);
        }
        hinted |= !step.hints.is_empty();
        changed.insert(id, true);
    }
    Ok(hinted)
}
