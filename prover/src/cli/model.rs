//! `check` and `count` on a model.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct CheckModel {}

#[derive(Args)]
pub(super) struct Count {}

pub(super) fn check(_arguments: &super::Check) -> Result<u8, Error> {
    todo!()
}

pub(super) fn count(_arguments: &Count) -> Result<u8, Error> {
    todo!()
}
