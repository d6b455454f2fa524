//! Small certificates, honest and forged, each with what the checker must say of it. The README in
//! this folder describes the files.

// An overflow here can only fail a test, never make the checker accept.
#![allow(clippy::arithmetic_side_effects, clippy::disallowed_methods)]

mod assemble;
mod case;
mod folder;
mod large;
mod large_covers;
mod script;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use case::{Case, head};
use folder::Folder;
use script::Entry;

/// Names the line at fault when a case fails or cannot be assembled.
struct Place<'a> {
    file: &'a str,
    line: usize,
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("at checker/tests/golden/{}.txt:{}", self.file, self.line);
        }
    }
}

/// Runs the cases of one file, up to the first that ends otherwise than it says.
fn run(name: &str) {
    let path: PathBuf = Path::new("tests/golden").join(name).with_extension("txt");
    let mut entries: Vec<Entry> = script::parse(&std::fs::read_to_string(&path).unwrap());
    assert!(entries.iter().any(|entry| entry.key == "-->"), "{name}.txt has no case");
    let updating: bool = std::env::var_os("MURPHY_UPDATE").is_some();
    let (mut case, folder) = (Case::default(), LazyCell::new(|| Folder::new(name)));
    for Entry { line, key, value } in &mut entries {
        let _place = Place { file: name, line: *line };
        match key.as_str() {
            "#" => {}
            "" => case.0.retain(|key, _| key == "source"),
            "-->" => {
                let outcome: String = match head(case.get("ask")) {
                    ("run", arguments) => folder.run(arguments),
                    ("read", file) => folder.read(file),
                    _ => case.outcome(""),
                };
                let is_whole: bool = value.contains('\n');
                let found: &str = if is_whole { &outcome } else { outcome.lines().next().unwrap() };
                if updating && head(found).0 == head(value).0 {
                    *value = found.into();
                }
                assert_eq!(found, value);
            }
            "save" => folder.write(value, &assemble::certificate(&case)),
            "write" => folder.write(value, case.source().as_bytes()),
            "pack" => folder.pack(head(value).0, head(value).1),
            "link" => folder.link(head(value).0, head(value).1),
            "needs" => {
                let (limit, least) = value.split_once('=').unwrap();
                let least: u64 = if updating { case.least(limit) } else { least.parse().unwrap() };
                let is_least: bool = case.fits(limit, least) && !case.fits(limit, least - 1);
                assert!(is_least, "the case no longer needs {value}");
                *value = format!("{limit}={least}");
            }
            _ => case.set(key, value),
        }
    }
    if updating {
        std::fs::write(path, entries.iter().map(Entry::to_string).collect::<String>()).unwrap();
    }
}

macro_rules! files {
    ($($name:ident),*) => {
        $(#[test]
        fn $name() {
            run(stringify!($name));
        })*
    };
}

files!(
    circuits, formulas, theories, language, timelines, sets, unrolled, cover, list, commands, gate,
    shares, uses, steps
);
