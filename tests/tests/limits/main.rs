//! Both programs keep to their limits on time and memory, and to those of their process.
//!
//! These tests are a small program of their own, since a child's peak memory includes its parent's.

#[path = "../support/mod.rs"]
mod support;

mod checker;
mod process;
mod prover;

use std::time::Duration;

use crate::support::{Sandbox, repository};

/// A sandbox whose folder `cases` holds inputs that ask for a great deal.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(repository("tests/cases/limits"), sandbox.path("cases")).unwrap();
    sandbox
}

/// Writes the script `script`, which runs `body`.
fn write_script(sandbox: &Sandbox, body: &str) {
    // A file that this process had open for writing could be busy when another thread forks.
    sandbox.write("script.txt", format!("#!/bin/sh\n{body}\n"));
    sandbox.shell("cp script.txt script; chmod +x script").exits(0);
}

/// Waits for something that must happen, however busy the machine is.
#[track_caller]
fn eventually<T>(mut happened: impl FnMut() -> Option<T>) -> T {
    for _ in 0..6_000 {
        if let Some(result) = happened() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it did not happen within a minute");
}
