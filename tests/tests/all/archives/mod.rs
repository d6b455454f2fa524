//! Certificates as files: writing, gathering and shipping them.

mod certifying;
mod complete;
mod expectations;
mod gate;
mod packages;

use std::fs;

use crate::support::Sandbox;

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
