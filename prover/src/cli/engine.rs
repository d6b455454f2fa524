//! The values of `--engine`, which are those of the search's registry.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::search::Engine;

impl ValueEnum for Engine {
    fn value_variants<'a>() -> &'a [Self] {
        Self::all()
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).aliases(self.alias()).help(self.help()))
    }
}
