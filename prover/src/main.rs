//! The `murphy` binary.

mod pages;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: pages::HugePages = pages::HugePages;

fn main() -> ExitCode {
    murphy::cli::run().into()
}
