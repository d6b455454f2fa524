//! The `murphy` binary.

mod allocator;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: allocator::HugePages = allocator::HugePages;

fn main() -> ExitCode {
    // The solver takes options from these, and one input must give one certificate.
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"CADICAL") {
            // SAFETY: no other thread has been started.
            unsafe { std::env::remove_var(name) };
        }
    }
    murphy::cli::run().into()
}
