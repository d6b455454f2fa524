//! `test`.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct Test {}

pub(super) fn test(_arguments: &Test) -> Result<u8, Error> {
    todo!()
}
