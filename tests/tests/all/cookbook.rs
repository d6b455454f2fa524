//! The cookbook's recipes, and the libraries that they share.

use crate::support::{Sandbox, repository};

fn files_in(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(repository(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let paths: Vec<String> = names.map(|name| format!("{folder}/{name}")).collect();
    assert!(!paths.is_empty());
    paths
}

#[test]
fn every_recipe_shows_a_bug_and_a_repair_that_does_something() {
    for path in files_in("corpus/cookbook") {
        let sandbox = Sandbox::new();
        let tested = sandbox.run(&format!("murphy test {path} --out proofs --json -")).exits(0);
        let report = tested.json();
        let results = report["results"].as_array().unwrap();
        assert!(results.iter().all(|it| it["warnings"].as_array().unwrap().is_empty()), "{report}");
        sandbox.run(&format!("murphy gate {path} proofs")).exits(0);
        assert_eq!(sandbox.run(&format!("murphy list {path}")).exits(0).stderr, "");

        let text: String = std::fs::read_to_string(repository(&path)).unwrap();
        assert!(text.contains("\n// expect: safe\n") && text.contains("\nreachable "), "{path}");
        assert!(text.contains(": a counterexample") || text.contains(": violated"), "{path}");
    }
}

#[test]
fn every_library_loads_alone_and_its_opening_comment_names_what_it_needs() {
    let sandbox = Sandbox::new();
    let mut needs = 0;
    for path in files_in("corpus/lib") {
        let listed = sandbox.run(&format!("murphy list {path}")).exits(0);
        assert_eq!(listed.stderr, "");
        let text: String = std::fs::read_to_string(repository(&path)).unwrap();
        let (comment, _) = text.split_once("\nlibrary ").unwrap();
        for name in listed.stdout.split('`').skip(1).step_by(2) {
            assert!(comment.contains(name), "{path} needs `{name}`");
            needs += 1;
        }
    }
    assert!(needs > 0);
}

#[test]
fn the_libraries_agree_with_their_definitions() {
    let cases = repository("tests/cases/cookbook");
    Sandbox::new().shell(&format!("murphy test '{}'", cases.display())).exits(0).says("4 met");
}
