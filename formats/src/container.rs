//! The container of `.wcert` and `.wpk` files: a magic number, a format version, a manifest,
//! separately hashed sections, and a hash of all that.

use crate::manifest::{Digest, Manifest};
use crate::varint::{self, Reader};
use crate::{Error, Result, codec};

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

impl Kind {
    fn from_number(number: u64) -> Result<Self> {
        use Kind::*;
        [Timeline, Argument, Cnf, Lrat, Assignment, Valuation, Frames, Certificate, Report]
            .into_iter()
            .find(|&kind| kind as u64 == number)
            .ok_or_else(|| {
                Error::Rejected(format!("section kind {number} is unknown to this version"))
            })
    }
}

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
    /// The container's one encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = MAGIC.to_vec();
        varint::put(&mut bytes, VERSION);
        let manifest = codec::encode(&self.manifest);
        varint::put(&mut bytes, manifest.len() as u64);
        bytes.extend(manifest);
        for &(kind, content) in &self.sections {
            varint::put(&mut bytes, kind as u64);
            varint::put(&mut bytes, content.len() as u64);
            bytes.extend(content);
            bytes.extend(Digest::of(content).0);
        }
        bytes.extend(Digest::of(&bytes).0);
        bytes
    }

    /// Opens a container.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            return Err(Error::Rejected("not a Murphy file: the magic number is missing".into()));
        };
        let mut reader = Reader(rest);
        let version = reader.u64()?;
        if version != VERSION {
            return Err(Error::Rejected(format!(
                "the file has format version {version} and this program reads version {VERSION}; \
                 a later version needs a newer release of Murphy"
            )));
        }
        let hash = reader.0.split_off(reader.0.len().saturating_sub(32)..).unwrap_or_default();
        if hash != Digest::of(&bytes[..bytes.len() - hash.len()]).0 {
            return Err(Error::Rejected(
                "the file is damaged or truncated: its checksum is wrong".into(),
            ));
        }
        let manifest = codec::decode(reader.block()?, "manifest")?;
        let mut sections: Vec<Section> = Vec::new();
        while !reader.0.is_empty() {
            let (kind, content) = (Kind::from_number(reader.u64()?)?, reader.block()?);
            if reader.take(32)? != Digest::of(content).0 {
                return Err(Error::Rejected(format!(
                    "the hash of section {} is wrong",
                    sections.len()
                )));
            }
            sections.push((kind, content));
        }
        Ok(Self { manifest, sections })
    }
}
