//! `import`, `export`, and `check` on a formula.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct Import {}

#[derive(Args)]
pub(super) struct Export {}

pub(super) fn import(_arguments: &Import) -> Result<u8, Error> {
    todo!()
}

pub(super) fn export(_arguments: &Export) -> Result<u8, Error> {
    todo!()
}

pub(super) fn check(_arguments: &super::Check) -> Result<u8, Error> {
    todo!()
}
