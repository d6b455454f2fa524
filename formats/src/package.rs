//! The certificates in a file, be it one `.wcert` or a `.wpk` of several.

use crate::container::{Container, Kind, Section};
use crate::{Result, manifest::Claim, manifest::Manifest, reject, require, text};

/// A certificate whose hashes are right. Nothing that it claims is verified yet.
#[derive(Clone, Debug)]
pub struct Certificate<'a> {
    /// What it claims.
    pub claim: Claim,
    /// The evidence.
    pub sections: Vec<Section<'a>>,
    /// The whole of it.
    pub bytes: &'a [u8],
}

/// The certificates in `bytes`, of which there is at least one, and the reports if it is a package.
///
/// A package's index must give each certificate's own name and claim id, so it can neither mislead
/// nor name a path. Certificates ascend by name and then bytes, and reports follow, ascending.
pub fn open(bytes: &[u8]) -> Result<(Vec<Certificate<'_>>, Option<Vec<&str>>)> {
    let Container { manifest, sections } = Container::parse(bytes)?;
    let index = match manifest {
        Manifest::Package(index) => index,
        Manifest::Certificate(claim) => {
            return Ok((vec![Certificate { claim: *claim, sections, bytes }], None));
        }
    };
    let (mut certificates, mut reports): (Vec<Certificate>, Vec<&str>) = Default::default();
    for (kind, bytes) in sections {
        if kind == Kind::Certificate && reports.is_empty() {
            let Container { manifest, sections } = Container::parse(bytes)?;
            let Manifest::Certificate(claim) = manifest else { reject!("it holds a package") };
            certificates.push(Certificate { claim: *claim, sections, bytes });
        } else {
            require!(kind == Kind::Report, "a package holds only certificates and then reports");
            let plain = str::from_utf8(bytes).ok().filter(|it| text::require_plain(it).is_ok());
            let Some(report) = plain else { reject!("a report is not in plain text") };
            reports.push(report);
        }
    }
    let entries = certificates.iter().map(|it| (it.claim.file_name(), it.claim.question.id()));
    let is_indexed: bool = !index.is_empty() && entries.eq(index.iter().cloned());
    require!(is_indexed, "the package's index is empty or does not match its certificates");
    let order = index.iter().zip(&certificates).map(|((name, _), each)| (name, each.bytes));
    let ascends: bool = order.is_sorted_by(|a, b| a < b) && reports.is_sorted_by(|a, b| a < b);
    require!(ascends, "the package repeats a section or is not in its canonical order");
    Ok((certificates, Some(reports)))
}
