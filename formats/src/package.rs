//! The certificates in a file, be it one `.wcert` or a `.wpk` of several.

use crate::container::{Container, Kind, Section};
use crate::manifest::{Claim, Manifest};
use crate::{Error, Result, text};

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
    let refuse = |reason: &str| Err(Error::Rejected(format!("the package {reason}")));
    let Container { manifest, sections } = Container::parse(bytes)?;
    let index = match manifest {
        Manifest::Package(index) => index,
        Manifest::Certificate(claim) => {
            return Ok((vec![Certificate { claim: *claim, sections, bytes }], None));
        }
    };
    let mut certificates: Vec<Certificate> = Vec::new();
    let mut reports: Vec<&str> = Vec::new();
    for (kind, bytes) in sections {
        if kind == Kind::Certificate && reports.is_empty() {
            let Container { manifest, sections } = Container::parse(bytes)?;
            let Manifest::Certificate(claim) = manifest else { return refuse("holds a package") };
            certificates.push(Certificate { claim: *claim, sections, bytes });
        } else if let (Kind::Report, Ok(report)) = (kind, str::from_utf8(bytes))
            && text::require_plain(report).is_ok()
        {
            reports.push(report);
        } else {
            return refuse("must hold only certificates, and then reports in plain text");
        }
    }
    let entries =
        certificates.iter().map(|each| (each.claim.file_name(), each.claim.question.id()));
    if index.is_empty() || !entries.eq(index.iter().cloned()) {
        return refuse("has an index that is empty or does not match its certificates");
    }
    let order = index.iter().zip(&certificates).map(|((name, _), each)| (name, each.bytes));
    if !order.is_sorted_by(|a, b| a < b) || !reports.is_sorted_by(|a, b| a < b) {
        return refuse("repeats a section or is not in its canonical order");
    }
    Ok((certificates, Some(reports)))
}
