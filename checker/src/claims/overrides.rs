//! The constants, bounds and network that replace a model's own.

use std::collections::BTreeMap;

use murphy_formats::manifest::{Network, Subject};

/// What `--set`, `--bound` and `--network` say. Together with a source it is a *configuration*.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overrides {
    /// The expression of each constant that is replaced.
    pub constants: BTreeMap<String, String>,
    /// The expression of each bound that is replaced, or `unlimited`.
    pub bounds: BTreeMap<String, String>,
    /// The network, if it is replaced.
    pub network: Option<Network>,
}

impl Overrides {
    /// Those of a subject.
    pub fn of(subject: &Subject) -> Self {
        Self {
            constants: subject.constants.iter().cloned().collect(),
            bounds: subject.bounds.iter().cloned().collect(),
            network: subject.network,
        }
    }

    /// Whether nothing is replaced.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The normalised `source` with these overrides.
    pub fn applied_to(&self, source: &str) -> Subject {
        let Self { constants, bounds, network } = self.clone();
        Subject {
            source: source.into(),
            constants: constants.into_iter().collect(),
            bounds: bounds.into_iter().collect(),
            network,
        }
    }
}
