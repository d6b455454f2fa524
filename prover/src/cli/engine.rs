//! The values of `--engine`, which are those of the search's registry.
//!
//! `Engine` does not implement clap's `ValueEnum`, which would make clap a part of the library's API.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::search::Engine;

pub fn parser() -> impl TypedValueParser<Value = Engine> {
    let value = |engine: &Engine| {
        PossibleValue::new(engine.name()).aliases(engine.alias()).help(engine.help())
    };
    PossibleValuesParser::new(Engine::all().iter().map(value)).try_map(|name| name.parse())
}
