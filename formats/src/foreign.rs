//! Naming a file that is not what it was given as, so that it is not mistaken for a wrong proof.
//!
//! These are guesses from the first bytes. Soundness does not rest on them: the checker asks only
//! about a file that it has already refused.

use std::collections::BTreeSet;
use std::fmt;

/// How much of a proof is looked at.
pub const SAMPLE_BYTES: usize = 1 << 20;

/// What a file holds, if that is not LRAT. It is displayed as the end of a sentence about the file,
/// which says what to do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Anything, compressed with the program of this name.
    Compressed(&'static str),
    /// Text in UTF-16.
    Utf16,
    /// A formula in DIMACS.
    Formula,
    /// What a solver prints: its answer, and perhaps an assignment.
    SolverOutput,
    /// DRUP, DRAT or DPR.
    Drat,
    /// FRAT.
    Frat,
    /// VeriPB.
    VeriPb,
    /// TraceCheck.
    TraceCheck,
    /// LIDRUP, or IDRUP.
    Lidrup,
    /// Nothing that begins as a proof does.
    Unknown,
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let import = "which `murphy import CNF PROOF` reads; run that to make a certificate of it";
        let other = "Murphy does not read; have the solver write LRAT, DRAT or FRAT instead";
        match self {
            Self::Compressed(tool) => {
                write!(f, "is compressed with {tool}; decompress it, or pipe it in as `-`")
            }
            Self::Utf16 => write!(f, "is in UTF-16; save it as UTF-8"),
            Self::Formula => write!(f, "is a DIMACS formula; give the solver's proof of it"),
            Self::SolverOutput => write!(
                f,
                "is a solver's output; an unsatisfiable formula needs its DRAT or LRAT file, and \
                 `murphy import CNF PROOF` takes the assignment of a satisfiable one"
            ),
            Self::Drat => write!(f, "is DRAT or DPR, {import}"),
            Self::Frat => write!(f, "is FRAT, {import}"),
            Self::VeriPb => write!(f, "is VeriPB, which {other}"),
            Self::TraceCheck => write!(f, "is TraceCheck, which {other}"),
            Self::Lidrup => write!(f, "is LIDRUP or IDRUP, which {other}"),
            Self::Unknown => write!(f, "is in an unknown format, which {other}"),
        }
    }
}

impl Form {
    /// The compression or encoding of the file that begins with `start`, if it has one.
    pub fn of_wrapping(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0x1f, 0x8b, ..] => Self::Compressed("gzip"),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Compressed("xz"),
            [b'B', b'Z', b'h', ..] => Self::Compressed("bzip2"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self::Compressed("zstd")
            }
            [0x04, 0x22, 0x4d, 0x18, ..] => Self::Compressed("lz4"),
            [0x5d, 0, 0, ..] => Self::Compressed("lzma"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::Compressed("7z"),
            [b'P', b'K', 3, 4, ..] => Self::Compressed("zip"),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Self::Utf16,
            _ => return None,
        })
    }

    /// The form of a proof about so many clauses, from its first [`SAMPLE_BYTES`] or all that it
    /// has. There is none if it looks like LRAT, whether right or wrong.
    pub fn of_proof(sample: &[u8], premises: u64) -> Option<Self> {
        if let Some(wrapping) = Self::of_wrapping(sample) {
            return Some(wrapping);
        }
        // In binary, each list ends with the byte 0. Every list but LRAT's hints has a letter first.
        let lists = || sample.split_inclusive(|&byte| byte == 0);
        let all_begin_with = |letters: &[u8]| lists().all(|list| letters.contains(&list[0]));
        let has_lists = sample.contains(&0);
        match sample.first()? {
            b'i' | b'q' if has_lists => Some(Self::Lidrup),
            b'o' if has_lists => Some(Self::Frat),
            b'a' | b'd' if has_lists && all_begin_with(b"ad") => Some(Self::Drat),
            _ if all_begin_with(b"acdflort") && lists().skip(1).any(|list| list[0] == b'o') => {
                Some(Self::Frat)
            }
            b'a' | b'd' if has_lists => None,
            _ => Self::of_text(sample, premises),
        }
    }

    fn of_text(sample: &[u8], premises: u64) -> Option<Self> {
        let is_cut = sample.len() >= SAMPLE_BYTES;
        let text = String::from_utf8_lossy(sample);
        let text = text.trim_start_matches('\u{feff}');
        let whole = text.rsplit_once('\n').filter(|_| is_cut).map_or(text, |(whole, _)| whole);
        let lines = whole.split(['\n', '\r']).map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('c')).peekable();
        let first: Vec<&str> = lines.peek()?.split_whitespace().collect();
        match first[..] {
            ["p", "cnf", ..] => return Some(Self::Formula),
            ["p", "lidrup" | "idrup" | "icnf", ..] | ["i" | "q", ..] => return Some(Self::Lidrup),
            ["o", "proof", ..] => return Some(Self::Drat),
            ["o" | "a" | "t", ..] => return Some(Self::Frat),
            _ => {}
        }
        match first[0].as_bytes()[0] {
            b's' | b'S' | b'v' | b'U' => return Some(Self::SolverOutput),
            b'0'..=b'9' | b'-' | b'a' | b'd' => {}
            _ if text.contains("pseudo-Boolean proof") => return Some(Self::VeriPb),
            _ => return Some(Self::Unknown),
        }
        let uncommented = lines.filter_map(|line| line.split('c').next());
        let lines: Vec<Vec<&str>> =
            uncommented.map(|line| line.split_whitespace().collect()).collect();
        if lines.iter().any(|words| words.get(1) == Some(&"d")) {
            None
        } else if is_drat(&lines) {
            Some(Self::Drat)
        } else {
            is_trace(&lines, premises, is_cut).then_some(Self::TraceCheck)
        }
    }
}

/// Whether lists end, and only where their lines do. A line of LRAT has two.
fn is_drat(lines: &[Vec<&str>]) -> bool {
    let has_inner_zero = |words: &Vec<&str>| words.iter().rev().skip(1).any(|&word| word == "0");
    lines.iter().any(|words| words.last() == Some(&"0")) && !lines.iter().any(has_inner_zero)
}

/// TraceCheck is laid out as LRAT is, but restates each premise that it uses, with no hints. It may
/// also put a `*` for a clause.
fn is_trace(lines: &[Vec<&str>], premises: u64, is_cut: bool) -> bool {
    let restates_premise = |words: &Vec<&str>| {
        let is_premise = |id: &str| id.parse().is_ok_and(|id| (1..=premises).contains(&id));
        matches!(words[..], [id, literal, .., "0", "0"] if is_premise(id) && literal != "0")
    };
    let ids: BTreeSet<&str> = lines.iter().filter_map(|words| words.first().copied()).collect();
    let hints = lines.iter().flat_map(|words| words.iter().skip_while(|&&word| word != "0"));
    let hints: BTreeSet<&str> = hints.copied().filter(|&word| word != "0").collect();
    let uses_only_its_lines = is_cut || (!hints.is_empty() && hints.is_subset(&ids));
    lines.iter().any(|words| words.get(1) == Some(&"*"))
        || (lines.iter().any(restates_premise) && uses_only_its_lines)
}
