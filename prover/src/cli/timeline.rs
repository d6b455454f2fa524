//! `replay` and `report`.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct ReplayTimeline {}

#[derive(Args)]
pub(super) struct Report {}

pub(super) fn replay(_arguments: &super::Replay) -> Result<u8, Error> {
    todo!()
}

pub(super) fn report(_arguments: &Report) -> Result<u8, Error> {
    todo!()
}
