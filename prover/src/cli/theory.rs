//! The commands on theories.

use clap::Args;

use crate::Error;

#[derive(Args)]
pub(super) struct CheckTheory {}

#[derive(Args)]
pub(super) struct ReplayTheory {}

#[derive(Args)]
pub(super) struct ListTheory {}

#[derive(Args)]
pub(super) struct Search {}

#[derive(Args)]
pub(super) struct Demo {}

pub(super) fn check(_arguments: &super::Check) -> Result<u8, Error> {
    todo!()
}

pub(super) fn replay(_arguments: &super::Replay) -> Result<u8, Error> {
    todo!()
}

pub(super) fn list(_arguments: &super::List) -> Result<u8, Error> {
    todo!()
}

pub(super) fn search(_arguments: &Search) -> Result<u8, Error> {
    todo!()
}

pub(super) fn demo(_arguments: &Demo) -> Result<u8, Error> {
    todo!()
}
