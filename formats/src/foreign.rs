//! Naming a file that is not what it was given as, so that it is not mistaken for a wrong proof.
//!
//! These are guesses from the first bytes. Soundness does not rest on them: the checker asks only
//! about a file that it has already refused.

use std::collections::BTreeSet;
use std::fmt;

/// How much of a proof is looked at.
pub const SAMPLE_BYTES: usize = 1 << 20;

/// The ways in which a file may be compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its program")]
pub enum Compression {
    Gzip,
    Xz,
    Bzip2,
    Zstd,
    Lz4,
    Lzma,
    SevenZip,
    Zip,
}

impl Compression {
    /// The bytes in the longest magic number.
    pub const MAGIC_BYTES: u64 = 6;

    /// The one whose magic number begins `start`.
    pub fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [b'B', b'Z', b'h', ..] => Self::Bzip2,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0x04, 0x22, 0x4d, 0x18, ..] => Self::Lz4,
            [0x5d, 0, 0, ..] => Self::Lzma,
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::SevenZip,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            _ => return None,
        })
    }

    fn program(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Xz => "xz",
            Self::Bzip2 => "bzip2",
            Self::Zstd => "zstd",
            Self::Lz4 => "lz4",
            Self::Lzma => "lzma",
            Self::SevenZip => "7z",
            Self::Zip => "zip",
        }
    }
}

/// What a file holds, if that is not the DIMACS or LRAT that it was given as. It is displayed as the
/// end of a sentence about the file, which says what to do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Anything that is compressed.
    Compressed(Compression),
    /// Text in UTF-16.
    Utf16,
    /// A formula in DIMACS.
    Formula,
    /// A formula in the format of this name, which has more than clauses.
    Extended(&'static str),
    /// A circuit in AIGER.
    Circuit,
    /// What a solver prints: its answer, and perhaps an assignment.
    SolverOutput,
    /// A solver's comments, and then its proof in binary.
    Mixed,
    /// DRUP, DRAT or DPR.
    Drat,
    /// DSR, which is DPR in which a witness [may substitute](has_substitution).
    Dsr,
    /// LSR, which is the same with hints.
    Lsr,
    /// Either of those in dsr-trim's own binary form, where a step begins with a byte from 1 to 4.
    PackedSr,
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
        let rewrite = "have the solver write LRAT, DRAT or FRAT instead";
        let other = format!("Murphy does not read; {rewrite}");
        let substitutes = "whose substitutions Murphy does not read; check it with";
        match self {
            Self::Compressed(compression) => {
                let tool = compression.program();
                write!(f, "is compressed with {tool}; decompress it, or pipe it in as `-`")
            }
            Self::Utf16 => write!(f, "is in UTF-16; save it as UTF-8"),
            Self::Formula => write!(f, "is a DIMACS formula; give the solver's proof of it"),
            Self::Extended(name) => write!(
                f,
                "is {name}, which Murphy does not read; encode it as plain clauses in DIMACS, and \
                 have the solver refute those"
            ),
            Self::Circuit => write!(f, "is an AIGER circuit; use `murphy import MODEL WITNESS`"),
            Self::Mixed => write!(
                f,
                "is a solver's output with a binary proof in it; have the solver write the proof \
                 to a file of its own"
            ),
            Self::SolverOutput => write!(
                f,
                "is a solver's output; an unsatisfiable formula needs its DRAT or LRAT file, and \
                 `murphy import CNF PROOF` takes the assignment of a satisfiable one"
            ),
            Self::Drat => write!(f, "is DRAT or DPR, {import}"),
            Self::Dsr => write!(f, "is DSR, {substitutes} dsr-trim, or {rewrite}"),
            Self::Lsr => write!(f, "is LSR, {substitutes} lsr-check, or {rewrite}"),
            Self::PackedSr => write!(f, "is dsr-trim's binary DSR or LSR, which {other}"),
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
        match start {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(Self::Utf16),
            _ => Compression::of(start).map(Self::Compressed),
        }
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
        let substitutes = |list: &[u8]| {
            let numbers: Vec<&[u8]> = list[1..].split_inclusive(u8::is_ascii).collect();
            list[0] == b'a' && numbers.split_last().is_some_and(|(_, it)| has_substitution(it))
        };
        match sample.first()? {
            b'a' if is_circuit(sample) => Some(Self::Circuit),
            1..=4 if has_lists => Some(Self::PackedSr),
            b'i' | b'q' if has_lists => Some(Self::Lidrup),
            b'o' if has_lists => Some(Self::Frat),
            b'a' | b'd' if has_lists && all_begin_with(b"ad") => {
                Some(if lists().any(substitutes) { Self::Dsr } else { Self::Drat })
            }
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
        let is_binary = first[0].starts_with(['a', 'd']) && first.last() != Some(&"0");
        match first[..] {
            _ if is_binary && text.starts_with('c') && text.contains('\0') => {
                return Some(Self::Mixed);
            }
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
            let mut lemmas = lines.iter().filter_map(|words| words.strip_suffix(&["0"]));
            Some(if lemmas.any(has_substitution) { Self::Dsr } else { Self::Drat })
        } else {
            is_trace(&lines, premises, is_cut).then_some(Self::TraceCheck)
        }
    }
}

/// Whether a lemma's first literal occurs a third time, and pairs of literals follow. In DSR and LSR
/// each pair is a literal and the one that the witness puts in its place. The other formats see only
/// repeats there, so this names a proof only once it has failed in those.
pub fn has_substitution<T: PartialEq>(literals: &[T]) -> bool {
    let Some((first, rest)) = literals.split_first() else { return false };
    let last_part: &[T] = rest.splitn(3, |literal| literal == first).nth(2).unwrap_or_default();
    let (pairs, unpaired) = last_part.as_chunks::<2>();
    unpaired.is_empty() && pairs.iter().any(|[from, to]| from != to)
}

/// Whether the first line is a whole header of AIGER. A binary proof may begin with part of one.
fn is_circuit(sample: &[u8]) -> bool {
    let line: &[u8] = sample.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let line = String::from_utf8_lossy(line);
    let words: Vec<&str> = line.split_whitespace().collect();
    let ["aag" | "aig", counts @ ..] = &words[..] else { return false };
    counts.len() >= 5 && counts.iter().all(|count| count.parse::<u64>().is_ok())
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
