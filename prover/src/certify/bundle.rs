//! Reading certificates and packages, and laying out a package.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read as _;
use std::path::Path;

use murphy_formats::container::{Container, MAGIC, Section, SectionKind};
use murphy_formats::manifest::{Digest, Manifest, SEMANTICS};
use murphy_formats::{package, text};

use super::Draft;
use crate::Error;
use crate::base::files;
use crate::encode::seal;

/// The certificates in a `.wcert` or a `.wpk`. Only their hashes are checked: before showing what
/// one claims, pass them to [`Certifier::verify`](super::Certifier::verify).
pub fn read(path: &Path) -> Result<Vec<Draft>, Error> {
    Bundle::read(path).map(|bundle| bundle.certificates)
}

/// The bytes of a certificate or package. Anything else may be huge or endless, so of that this
/// gives only the start, which is enough to refuse it.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || -> std::io::Result<Vec<u8>> {
        let mut file = files::open(path)?;
        let mut bytes: Vec<u8> = Vec::new();
        file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == MAGIC {
            // A length that is known saves growing the vector by halves.
            let length: u64 = path.metadata().map_or(0, |about| about.len());
            bytes.try_reserve_exact(usize::try_from(length).unwrap_or(0))?;
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    read().map_err(|error| Error::io(path, &error))
}

/// What a certificate or package holds. Nothing in it is verified.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    /// The certificates.
    pub certificates: Vec<Draft>,
    /// The reports, which nothing ever verifies.
    pub reports: Vec<String>,
}

impl Bundle {
    /// Whether the file or pipe at `path` starts as a certificate or package does.
    pub fn is_at(path: &Path) -> bool {
        files::peek(path, MAGIC.len() as u64).is_ok_and(|start| start == MAGIC)
    }

    /// Reads a `.wcert` or a `.wpk`. It holds at least one certificate.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes: Vec<u8> = read_bytes(path)?;
        let refuse =
            |why: &str| Error::Invalid(format!("{}: {}", files::shown(path), text::escape(why)));
        let package::Contents { certificates, reports } =
            package::open(&bytes).map_err(|error| refuse(&error.to_string()))?;
        let mut bundle = Self::default();
        for package::Certificate { claim, sections, .. } in certificates {
            if claim.semantics != SEMANTICS {
                return Err(refuse(&format!("semantics version {} is unknown", claim.semantics)));
            }
            let sections = sections.into_iter().map(|(kind, bytes)| (kind, bytes.into())).collect();
            bundle.certificates.push(Draft {
                question: claim.question,
                answer: claim.answer,
                sections,
            });
        }
        bundle.reports.extend(reports.into_iter().flatten().map(String::from));
        Ok(bundle)
    }

    /// Takes in all that `other` holds.
    pub fn absorb(&mut self, other: Self) {
        self.certificates.extend(other.certificates);
        self.reports.extend(other.reports);
    }

    /// The bytes of a package. They do not depend on the order of the contents, or on repeats. Of
    /// several proofs of one answer to one question, the smallest is kept.
    pub fn into_package(self) -> Vec<u8> {
        let mut members: Vec<Member> = smallest_proofs(self.certificates);
        members.sort();
        let reports: BTreeSet<String> = self
            .reports
            .iter()
            .filter(|report| !report.is_empty())
            .map(|report| plain(report))
            .collect();

        package_of(&members, &reports)
    }
}

/// The bytes of a package of these members, which must strictly ascend.
pub(super) fn package_of(members: &[Member], reports: &BTreeSet<String>) -> Vec<u8> {
    let index = members.iter().map(|member| (member.name.clone(), member.claim)).collect();
    let mut sections: Vec<Section> = Vec::new();
    sections.extend(members.iter().map(|member| (SectionKind::Certificate, &member.bytes[..])));
    sections.extend(reports.iter().map(|report| (SectionKind::Report, report.as_bytes())));
    seal(&Container { manifest: Manifest::Package(index), sections })
}

/// A certificate in a package. Members are in the order of these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Member {
    pub name: String,
    pub bytes: Vec<u8>,
    pub claim: Digest,
}

/// One certificate for each answer to each question: the shortest, and of those the least.
fn smallest_proofs(drafts: Vec<Draft>) -> Vec<Member> {
    let mut smallest: BTreeMap<(String, Digest, Option<u64>), Vec<u8>> = BTreeMap::new();
    for draft in drafts {
        let answered = (draft.claim().file_name(), draft.question.id(), draft.answer.number());
        let bytes: Vec<u8> = draft.to_bytes();
        if smallest.get(&answered).is_none_or(|kept| (bytes.len(), &bytes) < (kept.len(), kept)) {
            smallest.insert(answered, bytes);
        }
    }
    smallest.into_iter().map(|((name, claim, _), bytes)| Member { name, bytes, claim }).collect()
}

/// `report` without the characters that a package refuses.
fn plain(report: &str) -> String {
    let is_plain =
        |character: char| text::require_plain(character.encode_utf8(&mut [0; 4])).is_ok();
    report.chars().map(|c| if is_plain(c) { c } else { char::REPLACEMENT_CHARACTER }).collect()
}
