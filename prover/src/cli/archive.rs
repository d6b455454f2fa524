//! `pack` and `inspect`.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct Pack {}

#[derive(Args)]
pub(super) struct Inspect {}

pub(super) fn pack(_arguments: &Pack) -> Result<u8, Error> {
    todo!()
}

pub(super) fn inspect(_arguments: &Inspect) -> Result<u8, Error> {
    todo!()
}
