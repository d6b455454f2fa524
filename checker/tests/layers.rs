//! The checker's layers stay in order, and only `cli` touches the world outside.
//!
//! These tests read the source, so that an auditor can rely on both facts without searching it.

use std::fs;
use std::path::{Path, PathBuf};

/// Each layer may use those before it.
const LAYERS: [&str; 8] =
    ["base", "semantics", "cells", "rules", "claims", "verdict", "demands", "cli"];

/// What the crate's root re-exports from below every layer but `base`.
const FROM_BELOW: [&str; 2] = ["Limits", "Error"];

const MODULES_OF_THE_OUTSIDE: [&str; 6] = ["env", "fs", "net", "os", "process", "time"];
/// A time-out is stated in the first file and kept by the second. It can only cause a limit.
const WITH_A_CLOCK: [&str; 2] = ["src/base/limits.rs", "src/base/lookout.rs"];
const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];
const PRINTING_MACROS: [&str; 5] = ["print", "println", "eprint", "eprintln", "dbg"];

/// The Rust files under a folder, but for the unit tests.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
            found.push(path);
        }
    }
    found
}

/// The words and the signs of some code, without its comment lines and its test module.
fn tokens(code: &str) -> Vec<&str> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match rest.find(|c| !is_in_word(c)) {
                Some(0) if rest.starts_with("::") => 2,
                Some(0) => first.len_utf8(),
                Some(end) => end,
                None => rest.len(),
            };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// The names that paths take from `root`: `a` and `b` for both `root::a::x` and `root::{b::{y, z}}`.
fn names_under<'a>(root: &str, mut tokens: &[&'a str]) -> Vec<&'a str> {
    let mut names = Vec::new();
    while let [first, rest @ ..] = tokens {
        match rest {
            ["::", "{", group @ ..] if *first == root => names.extend(heads_of_group(group)),
            ["::", name, ..] if *first == root => names.push(*name),
            _ => {}
        }
        tokens = rest;
    }
    names
}

/// The first name of each path in a group, given the tokens after its opening brace.
fn heads_of_group<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let mut heads = Vec::new();
    let mut inner_groups: usize = 0;
    let mut is_at_head = true;
    for &token in tokens {
        match token {
            "}" if inner_groups == 0 => break,
            "}" => inner_groups = inner_groups.strict_sub(1),
            "{" => inner_groups = inner_groups.strict_add(1),
            name if is_at_head => heads.push(name),
            _ => {}
        }
        is_at_head = token == "," && inner_groups == 0;
    }
    heads
}

/// What code in `layer`, `depth` modules below the crate's root, uses but may not.
fn uses_from_above<'a>(layer: &str, depth: usize, code: &'a str) -> Vec<&'a str> {
    let tokens = tokens(code);
    let below: Vec<&str> = LAYERS.into_iter().take_while(|&other| other != layer).collect();
    let mut wrong = names_under("crate", &tokens);
    wrong.retain(|name| *name != layer && !below.contains(name) && !FROM_BELOW.contains(name));

    // A path that climbs to the root by `super` would hide which layer it enters.
    let climb = ["super", "::"].repeat(depth);
    if tokens.windows(climb.len()).any(|window| window == climb) {
        wrong.push("super");
    }
    wrong
}

fn uses_of_the_outside(code: &str) -> Vec<&str> {
    let tokens = tokens(code);
    let mut uses = names_under("std", &tokens);
    uses.retain(|name| MODULES_OF_THE_OUTSIDE.contains(name));
    for pair in tokens.windows(2) {
        if STREAMS.contains(&pair[0]) || (PRINTING_MACROS.contains(&pair[0]) && pair[1] == "!") {
            uses.push(pair[0]);
        }
    }
    uses
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let mut faults = Vec::new();
    for path in sources(Path::new("src")) {
        if path == Path::new("src/lib.rs") || path == Path::new("src/main.rs") {
            continue;
        }
        let module = path.strip_prefix("src").unwrap().with_extension("");
        let names: Vec<&str> =
            module.iter().flat_map(|it| it.to_str()).filter(|&it| it != "mod").collect();
        assert!(LAYERS.contains(&names[0]), "{} is in no layer", path.display());
        for name in uses_from_above(names[0], names.len(), &fs::read_to_string(&path).unwrap()) {
            faults.push(format!("{} uses {name}", path.display()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_program_does_input_and_output() {
    let mut files = [sources(Path::new("src")), sources(Path::new("../formats/src"))].concat();
    files.retain(|path| {
        let code = fs::read_to_string(path).unwrap();
        let may_name_time = WITH_A_CLOCK.iter().any(|file| path == Path::new(file));
        uses_of_the_outside(&code).iter().any(|&name| !(may_name_time && name == "time"))
    });
    let (program, library): (Vec<PathBuf>, Vec<PathBuf>) = files
        .into_iter()
        .partition(|path| path.starts_with("src/cli") || path == Path::new("src/main.rs"));
    assert!(library.is_empty(), "{library:#?}");
    assert!(program.contains(&"src/cli/files.rs".into()));
}

#[test]
fn these_tests_see_each_form_of_path() {
    let code = "// crate::cli\nuse crate::{base::{a, cli}, claims::b, Limits};\nfn f() { crate::Verdict::g() }";
    assert_eq!(uses_from_above("rules", 2, code), ["claims", "Verdict"]);
    assert_eq!(uses_from_above("rules", 2, "use super::super::cli;"), ["super"]);
    assert!(uses_from_above("rules", 3, "use super::super::lrat;").is_empty());

    let code =
        "use std::{fmt, fs::File, io};\nfn f() { println!(); io::stderr(); std::env::args(); }";
    assert_eq!(uses_of_the_outside(code), ["fs", "env", "println", "stderr"]);
}
