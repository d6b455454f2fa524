//! `sample`.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct Sample {}

pub(super) fn sample(_arguments: &Sample) -> Result<u8, Error> {
    todo!()
}
