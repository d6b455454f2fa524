//! The container of `.wcert` and `.wpk` files.
//!
//! ```text
//! file    = magic, version, block(manifest), section*, SHA-256 of all that
//! section = kind, block(content), SHA-256 of the content
//! block   = length, that many bytes
//! ```
//!
//! The version, a kind and a length are [varints](crate::varint). The hashes find damage. They do
//! not show who wrote a file, and nothing relies on that.

use crate::manifest::{Digest, Manifest};
use crate::varint::Reader;
use crate::{Result, codec, reject, require};

/// The first bytes of every container. A transfer in text mode changes them.
pub const MAGIC: &[u8; 8] = b"\x89MURPHY\n";
/// The format version that is written, and the newest that is read.
pub const VERSION: u64 = 1;

/// What a section holds. Numbers are only ever added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// A list of events.
    Timeline = 1,
    /// An absence argument about a model.
    Argument = 2,
    /// A formula's clauses.
    Cnf = 3,
    /// An LRAT refutation.
    Lrat = 4,
    /// An assignment that satisfies a formula.
    Assignment = 5,
    /// A valuation of a theory's predicates.
    Valuation = 6,
    /// Frames of a theory's search class.
    Frames = 7,
    /// A whole certificate, in a package.
    Certificate = 8,
    /// Text that nothing verifies, in a package.
    Report = 9,
    /// A circuit in binary AIGER.
    Circuit = 10,
    /// Pairs of signals of a witness circuit and of its model.
    Mapping = 11,
    /// The bits of a circuit's run.
    Trace = 12,
    /// An LPR refutation.
    Lpr = 13,
    /// How a timeline goes on to violate a progress property.
    Stall = 14,
    /// A closed set of exact states, perhaps with ranks.
    Listing = 15,
    /// A closed set in a diagram, with steps that leave no room in it for a violation of progress.
    Narrowing = 16,
}

impl SectionKind {
    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 16] = [
        Self::Timeline,
        Self::Argument,
        Self::Cnf,
        Self::Lrat,
        Self::Assignment,
        Self::Valuation,
        Self::Frames,
        Self::Certificate,
        Self::Report,
        Self::Circuit,
        Self::Mapping,
        Self::Trace,
        Self::Lpr,
        Self::Stall,
        Self::Listing,
        Self::Narrowing,
    ];

    fn numbered(number: u64) -> Result<Self> {
        match Self::ALL.into_iter().find(|&kind| kind as u64 == number) {
            Some(kind) => Ok(kind),
            None => reject!("section kind {number} is unknown"),
        }
    }
}

/// One piece of evidence: its kind and its content.
pub type Section<'a> = (SectionKind, &'a [u8]);

/// A container whose hashes are right. Nothing that it claims is verified yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container<'a> {
    /// The claim, or a package's index.
    pub manifest: Manifest,
    /// The evidence.
    pub sections: Vec<Section<'a>>,
}

impl<'a> Container<'a> {
    /// Opens a container, which must be in its one encoding.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        // The version is read before the checksum is tested, as a later one may have another.
        after_header(bytes)?;
        let mut reader = after_header(without_checksum(bytes)?)?;
        let manifest: Manifest = codec::decode(reader.block()?, "manifest")?;
        let mut sections: Vec<Section> = Vec::new();
        while !reader.is_empty() {
            let kind = SectionKind::numbered(reader.u64()?)?;
            let content = reader.block()?;
            let hash = reader.take(Digest::BYTES as u64)?;
            require!(hash == Digest::of(content).0, "section {} has a wrong hash", sections.len());
            sections.push((kind, content));
        }
        Ok(Self { manifest, sections })
    }
}

/// What follows the magic number and the version, which must be ours.
fn after_header(bytes: &[u8]) -> Result<Reader<'_>> {
    let Some(rest) = bytes.strip_prefix(MAGIC) else {
        reject!("not a Murphy file: the magic number is missing");
    };
    let mut reader = Reader(rest);
    let version = reader.u64()?;
    require!(version == VERSION, "format version {version} is wrong or needs a newer release");
    Ok(reader)
}

/// The bytes before the last hash, which must be theirs.
fn without_checksum(bytes: &[u8]) -> Result<&[u8]> {
    match bytes.split_last_chunk() {
        Some((body, &checksum)) if Digest(checksum) == Digest::of(body) => Ok(body),
        _ => reject!("the file is damaged or truncated: its checksum is wrong"),
    }
}
