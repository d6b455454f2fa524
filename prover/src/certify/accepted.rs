//! What the checker said of a certificate that it accepted.

use std::path::PathBuf;

use murphy_checker::claims::scope::Topic;
use murphy_formats::manifest::Answer;

/// A certificate that the checker has accepted.
#[derive(Clone, Debug)]
pub struct Accepted {
    /// Where it is. For one that is only in memory, this is its usual file name.
    pub path: PathBuf,
    /// Its bytes, unless it is in a file.
    pub bytes: Option<Vec<u8>>,
    /// Its claim id, in hexadecimal.
    pub claim: String,
    /// The answer that the checker confirmed.
    pub answer: Answer,
    /// Whether the checker derived that the counterexample or countermodel is minimal.
    pub minimal: bool,
    /// What the checker says that the answer is about.
    pub facts: Facts,
}

impl Accepted {
    /// The file name and the bytes, if the certificate is in memory.
    pub fn in_memory(&self) -> Option<(&str, &[u8])> {
        Some((self.path.to_str()?, self.bytes.as_deref()?))
    }
}

/// The checker's labelled lists, such as the bounds or the violated properties, in its order.
///
/// The labels are text, because a newer checker may know topics that this program does not.
#[derive(Clone, Debug, Default)]
pub struct Facts(Vec<(String, Vec<String>)>);

impl Facts {
    /// Adds a list.
    pub fn add(&mut self, label: &str, items: Vec<String>) {
        self.0.push((label.into(), items));
    }

    /// The list on a topic. It is empty if there is none.
    pub fn on(&self, topic: Topic) -> &[String] {
        self.iter().find(|(label, _)| *label == topic.label()).map_or(&[], |(_, items)| items)
    }

    /// Each label with its list.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.0.iter().map(|(label, items)| (label.as_str(), items.as_slice()))
    }
}
