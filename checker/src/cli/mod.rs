//! The `murphy-check` program.

use std::ffi::OsString;

/// Runs the program on its arguments, without its own name, and gives the exit code.
pub fn run(_arguments: Vec<OsString>) -> u8 {
    todo!()
}
