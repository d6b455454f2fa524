//! `oracle`.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct Oracle {}

pub(super) fn oracle(_arguments: &Oracle) -> Result<u8, Error> {
    todo!()
}
