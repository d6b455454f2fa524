//! Every model in `corpus` does what its comments expect.

use crate::support::{Sandbox, repository};

fn models() -> Vec<String> {
    let entries = std::fs::read_dir(repository("corpus")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.filter(|name| name.ends_with(".mph")).collect();
    names.sort();
    assert!(!names.is_empty());
    names
}

/// One at a time, so that a model without expectations is an error.
#[test]
fn every_model_meets_its_expectations() {
    for name in models() {
        Sandbox::new().run(&format!("murphy test corpus/{name}")).exits(0);
    }
}

#[test]
fn every_model_is_laid_out_and_loads_without_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.run("murphy fmt --check corpus").exits(0);
    for name in models() {
        assert_eq!(sandbox.run(&format!("murphy list corpus/{name}")).exits(0).stderr, "");
    }
}
