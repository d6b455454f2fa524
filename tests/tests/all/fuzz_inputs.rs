//! The fuzz targets, on the inputs that are kept in `tests/cases/fuzz` and on honest ones.

#[path = "../../fuzz/src/targets/mod.rs"]
mod targets;

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use murphy_checker::Error;

use crate::support::{Sandbox, repository};

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Runs a target on the checker's size of stack.
fn run(target: &str, input: Vec<u8>) -> Result<(), Error> {
    let (_, body) = targets::TARGETS.into_iter().find(|each| each.0 == target).unwrap();
    thread::Builder::new()
        .stack_size(256 << 20)
        .spawn(move || body(&input))
        .unwrap()
        .join()
        .unwrap()
}

/// A kept input's name begins with what must come of it, unless it is accepted.
#[test]
fn kept_inputs_end_as_their_names_say() {
    let folders = files(&repository("tests/cases/fuzz"));
    let folders: Vec<&PathBuf> = folders.iter().filter(|folder| folder.is_dir()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        for file in files(folder) {
            let name = file.file_name().unwrap().to_str().unwrap();
            println!("{}", file.display());
            match run(folder.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap()) {
                Ok(()) => assert!(!name.starts_with("rejected-") && !name.starts_with("limit-")),
                Err(Error::Limit(reason)) => assert!(name.starts_with("limit-"), "{reason}"),
                Err(error) => assert!(name.starts_with("rejected-"), "{error}"),
            }
        }
    }
}

/// A target that refused everything would never find a fault.
#[test]
fn every_target_accepts_an_honest_input() {
    let read = |path: &str| fs::read(repository(path)).unwrap();
    let cnf = read("tests/cases/clausal/ok_rat_extension.cnf");
    let proof = read("tests/cases/clausal/ok_rat_extension.lrat");
    assert_eq!(run("lrat", [&cnf[..], b"@", &proof].concat()), Ok(()));
    let [pigeons, lpr] =
        ["cnf", "lpr"].map(|end| read(&format!("tests/cases/proof-formats/pigeons.{end}")));
    assert_eq!(run("lrat", [&pigeons[..], b"@", &lpr].concat()), Ok(()));
    assert_eq!(run("dimacs", cnf), Ok(()));
    assert_eq!(run("aiger", read("corpus/circuits/ring.aag")), Ok(()));
    let is_about_a_circuit = |file: &PathBuf| file.to_string_lossy().contains("/circuit-");
    let archived = files(&repository("certificates")).into_iter().filter(is_about_a_circuit);
    assert_eq!(archived.map(|file| run("checker", fs::read(file).unwrap()).unwrap()).count(), 5);
    assert_eq!(run("model", read("corpus/two_phase.mph")), Ok(()));
    assert_eq!(run("theory", read("corpus/fixedpoints.md")), Ok(()));
    assert_eq!(run("theory", read("corpus/choices.md")), Ok(()));

    let sandbox = Sandbox::new();
    sandbox.write("events.mph", read("tests/cases/fuzz/model/events.mph"));
    sandbox.run("murphy check events.mph --engine bfs --out out").exits(1);
    let mut certificates = files(&sandbox.path("out"));
    certificates.retain(|file| file.extension().is_some_and(|extension| extension == "wcert"));
    assert_eq!(certificates.len(), 4);
    for certificate in certificates {
        assert_eq!(run("container", fs::read(&certificate).unwrap()), Ok(()));
        assert_eq!(run("checker", fs::read(&certificate).unwrap()), Ok(()));
    }
}
