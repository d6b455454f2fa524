//! The certificates in a file, be it one `.wcert` or a `.wpk` of several.
//!
//! A package is a container whose sections are whole certificates and then reports. Its index must
//! give each certificate's own name and claim id, so it can neither mislead nor name a path. It has
//! one encoding: certificates ascend by name and then by bytes, and reports ascend.

use crate::container::{Container, Section, SectionKind};
use crate::manifest::{Claim, Digest, Manifest};
use crate::{Result, reject, require, text};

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

/// What a file holds.
#[derive(Clone, Debug)]
pub struct Contents<'a> {
    /// The certificates, of which there is at least one.
    pub certificates: Vec<Certificate<'a>>,
    /// The reports, if the file is a package. Nothing verifies them.
    pub reports: Option<Vec<&'a str>>,
}

/// Opens a certificate or a package.
pub fn open(bytes: &[u8]) -> Result<Contents<'_>> {
    let Container { manifest, sections } = Container::parse(bytes)?;
    match manifest {
        Manifest::Certificate(claim) => {
            let certificate = Certificate { claim: *claim, sections, bytes };
            Ok(Contents { certificates: vec![certificate], reports: None })
        }
        Manifest::Package(index) => open_package(&index, sections),
    }
}

fn open_package<'a>(
    index: &[(String, Digest)],
    sections: Vec<Section<'a>>,
) -> Result<Contents<'a>> {
    let mut certificates: Vec<Certificate> = Vec::new();
    let mut reports: Vec<&str> = Vec::new();
    for (kind, bytes) in sections {
        if kind == SectionKind::Certificate && reports.is_empty() {
            certificates.push(open_member(bytes)?);
        } else if kind == SectionKind::Report {
            reports.push(open_report(bytes)?);
        } else {
            reject!("a package holds only certificates and then reports");
        }
    }

    let true_index: Vec<(String, Digest)> = certificates
        .iter()
        .map(|each| (each.claim.file_name(), each.claim.question.id()))
        .collect();
    require!(
        !index.is_empty() && index == true_index,
        "the package's index is empty or does not match its certificates"
    );

    let names = index.iter().map(|(name, _)| name);
    let contents = certificates.iter().map(|each| each.bytes);
    require!(
        strictly_ascends(names.zip(contents)) && strictly_ascends(reports.iter()),
        "the package repeats a section or is not in its canonical order"
    );
    Ok(Contents { certificates, reports: Some(reports) })
}

fn open_member(bytes: &[u8]) -> Result<Certificate<'_>> {
    let Container { manifest, sections } = Container::parse(bytes)?;
    match manifest {
        Manifest::Certificate(claim) => Ok(Certificate { claim: *claim, sections, bytes }),
        Manifest::Package(_) => reject!("it holds a package"),
    }
}

fn open_report(bytes: &[u8]) -> Result<&str> {
    match str::from_utf8(bytes) {
        Ok(report) if text::require_plain(report).is_ok() => Ok(report),
        _ => reject!("a report is not in plain text"),
    }
}

fn strictly_ascends<T: Ord>(items: impl Iterator<Item = T>) -> bool {
    items.is_sorted_by(|earlier, later| earlier < later)
}
