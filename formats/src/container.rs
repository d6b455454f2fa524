//! The container of `.wcert` and `.wpk` files: a magic number, a format version, a manifest,
//! separately hashed sections, and a hash of all that.

use crate::{Result, codec, manifest::Digest, manifest::Manifest, reject, require, varint::Reader};
use Kind::*;

/// The first bytes of every container. A transfer in text mode changes them.
pub const MAGIC: &[u8; 8] = b"\x89MURPHY\n";
/// The format version that is written, and the newest that is read.
pub const VERSION: u64 = 1;

/// What a section holds. Numbers are only ever added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
}

const KINDS: [Kind; 9] =
    [Timeline, Argument, Cnf, Lrat, Assignment, Valuation, Frames, Certificate, Report];

/// One piece of evidence.
pub type Section<'a> = (Kind, &'a [u8]);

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
        require!(bytes.starts_with(MAGIC), "not a Murphy file: the magic number is missing");
        let mut reader = Reader(&bytes[MAGIC.len()..]);
        let version: u64 = reader.u64()?;
        require!(version == VERSION, "format version {version} is wrong or needs a newer release");
        let stated = reader.0.split_off(reader.0.len().saturating_sub(32)..).unwrap_or_default();
        let checksum = Digest::of(&bytes[..bytes.len() - stated.len()]);
        require!(stated == checksum.0, "the file is damaged or truncated: its checksum is wrong");
        let manifest: Manifest = codec::decode(reader.block()?, "manifest")?;
        let mut sections: Vec<Section> = Vec::new();
        while !reader.0.is_empty() {
            let number: u64 = reader.u64()?;
            let kind = KINDS.into_iter().find(|&kind| kind as u64 == number);
            let Some(kind) = kind else { reject!("section kind {number} is unknown") };
            let (content, hash) = (reader.block()?, reader.take(32)?);
            require!(hash == Digest::of(content).0, "section {} has a wrong hash", sections.len());
            sections.push((kind, content));
        }
        Ok(Self { manifest, sections })
    }
}
