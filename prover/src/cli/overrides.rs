//! The options that change a model without editing it.

use std::path::Path;

use clap::{Args, ValueEnum};
use murphy_checker::claims;

use crate::Error;
use crate::model::{Model, Network};

/// Replacements for a model's constants, bounds and network.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Models")]
pub struct Overrides {
    /// Replace a constant's expression
    #[arg(long, value_name = "NAME=EXPR", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Replace a bound with a number or `unlimited`
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub bound: Vec<(String, String)>,
    /// Replace the network
    #[arg(long, value_name = "KIND")]
    network: Option<NetworkName>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum NetworkName {
    Unordered,
    Fifo,
    Persistent,
}

impl Overrides {
    /// Whether there is any.
    pub fn any(&self) -> bool {
        !self.set.is_empty() || !self.bound.is_empty() || self.network.is_some()
    }

    /// The bound on the steps of a circuit's run, which is all that they may give for a circuit.
    pub fn events(&self) -> Result<Option<u64>, Error> {
        if !self.set.is_empty() || self.network.is_some() {
            return Err(Error::Invalid("--set and --network are for models, not circuits".into()));
        }
        let bounds = self.bound.iter().cloned().collect();
        Ok(claims::circuit::events(&claims::overrides::Overrides { bounds, ..Default::default() })?)
    }

    /// The model in `path` with these overrides.
    pub fn model(&self, path: &Path) -> Result<Model, Error> {
        let mut model = Model::load(path)?;
        for (constant, expression) in &self.set {
            model.set(constant, expression);
        }
        for (bound, value) in &self.bound {
            model.bound(bound, value);
        }
        if let Some(name) = self.network {
            model.network(match name {
                NetworkName::Unordered => Network::Unordered,
                NetworkName::Fifo => Network::Fifo,
                NetworkName::Persistent => Network::Persistent,
            });
        }
        Ok(model)
    }
}

pub(super) fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}
