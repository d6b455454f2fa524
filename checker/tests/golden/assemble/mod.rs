//! From the settings of a case to the bytes of a certificate.
//!
//! These writers follow the specification of the format. They use none of the prover's or the
//! checker's encoders, so a change to an encoding breaks the cases instead of changing with them.
//! They check nothing that the checker should: a forged case must reach it as it was written.

mod argument;
mod bytes;
mod circuit;
mod claim;
mod cover;
mod diagram;
mod list;
mod sections;
mod text;
mod timeline;

use murphy_formats::manifest::Digest;

use crate::case::Case;
use bytes::Bytes;
use sections::{Section, SectionKind};

const MAGIC: &[u8] = b"\x89MURPHY\n";
const FORMAT_VERSION: u64 = 1;

/// The alternatives of a manifest.
const CERTIFICATE: u64 = 0;
const PACKAGE: u64 = 1;

pub use claim::{class, overrides};

pub fn certificate(case: &Case) -> Vec<u8> {
    let sections = sections::evidence(case);
    let mut manifest = Bytes::default();
    manifest.integer(CERTIFICATE);
    claim::write(&mut manifest, case, &sections);
    container(&manifest, &sections)
}

/// A certificate, with what a package's manifest says of it.
pub struct Member {
    pub name: String,
    pub claim_id: Digest,
    pub certificate: Vec<u8>,
}

/// A package of these certificates and one report.
pub fn package(members: &[Member], report: &str) -> Vec<u8> {
    let mut manifest = Bytes::default();
    manifest.integer(PACKAGE);
    manifest.list(members, |manifest, member| {
        manifest.string(&member.name);
        manifest.raw(&member.claim_id.0);
    });
    let certificates = members.iter().map(|member| Section {
        kind: SectionKind::Certificate,
        content: Bytes(member.certificate.clone()),
    });
    let report = Section { kind: SectionKind::Report, content: Bytes(report.into()) };
    container(&manifest, &certificates.chain([report]).collect::<Vec<_>>())
}

fn container(manifest: &Bytes, sections: &[Section]) -> Vec<u8> {
    let mut file = Bytes(MAGIC.into());
    file.varint(FORMAT_VERSION);
    file.block(manifest);
    for section in sections {
        file.varint(section.kind as u64);
        file.block(&section.content);
        file.raw(&section.content.hash());
    }
    file.raw(&file.hash());
    file.0
}
