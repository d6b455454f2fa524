//! Small certificates, honest and forged, each with what the checker must say of it. The README in
//! this folder describes the files.

mod case;
mod folder;
mod large;
mod script;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use case::{Case, head};
use folder::Folder;
use script::Entry;

/// Runs the cases of one file, up to the first that ends otherwise than it says.
fn run(name: &str) {
    let path: PathBuf = Path::new("tests/golden").join(name).with_extension("txt");
    let mut entries: Vec<Entry> = script::parse(&std::fs::read_to_string(&path).unwrap());
    let updating: bool = std::env::var_os("MURPHY_UPDATE").is_some();
    let (mut case, folder) = (Case::default(), LazyCell::new(|| Folder::new(name)));
    for Entry { line, key, value } in &mut entries {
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
                assert_eq!(found, value, "{name}.txt:{line}");
            }
            "save" => folder.write(value, &case.certificate()),
            "write" => folder.write(value, case.source().as_bytes()),
            "pack" => folder.pack(head(value).0, head(value).1),
            "link" => folder.link(head(value).0, head(value).1),
            "needs" => {
                let (limit, least) = value.split_once('=').unwrap();
                let least: u64 = if updating { case.least(limit) } else { least.parse().unwrap() };
                let is_least: bool = case.fits(limit, least) && !case.fits(limit, least - 1);
                assert!(is_least, "{name}.txt:{line}: the case no longer needs {value}");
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

files!(formulas, theories, language, timelines, sets, unrolled, commands, shares);
