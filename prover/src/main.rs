//! The `murphy` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    murphy::cli::run().into()
}
