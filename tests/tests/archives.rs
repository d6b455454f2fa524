//! Certificates as files: writing, gathering and shipping them.

#[path = "archives/certifying.rs"]
mod certifying;
#[path = "support/formulas.rs"]
mod formulas;
#[path = "archives/gate.rs"]
mod gate;
#[path = "archives/packages.rs"]
mod packages;
mod support;

use std::fs;

use support::Sandbox;

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
