//! `lsp`: the language server, on the standard streams.

use std::io;

use clap::Args;

use crate::Error;
use crate::lsp::{self, Parting};
use crate::report::outcome::Outcome;

#[derive(Args)]
#[command(after_help = "An editor starts this, and speaks the Language Server Protocol with it.")]
pub(super) struct Lsp {
    /// Use standard input and output, as it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
}

pub(super) fn lsp() -> Result<Outcome, Error> {
    // The protocol asks for these exit codes.
    Ok(match lsp::serve(io::stdin(), io::stdout().lock())? {
        Parting::Orderly => Outcome::Success,
        Parting::Abrupt => Outcome::Violated,
    })
}
