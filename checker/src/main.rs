//! The `murphy-check` binary.

#![forbid(unsafe_code)]

use std::process::ExitCode;

fn main() -> ExitCode {
    murphy_checker::cli::run(std::env::args_os().skip(1).collect()).into()
}
