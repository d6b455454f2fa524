//! `new`, `fmt`, and `list` on a model.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct New {}

#[derive(Args)]
pub(super) struct Fmt {}

pub(super) fn new(_arguments: &New) -> Result<u8, Error> {
    todo!()
}

pub(super) fn fmt(_arguments: &Fmt) -> Result<u8, Error> {
    todo!()
}

pub(super) fn list(_arguments: &super::List) -> Result<u8, Error> {
    todo!()
}
