//! The prover is in layers: each uses only those before it, and only `cli` prints or exits.
//!
//! The sources are read as tokens, so a comment or a string cannot be mistaken for code, and a path
//! counts wherever it stands: in a `use`, in an expression, or among a macro's arguments.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The top-level modules, from the lowest. Those on one line may not use each other.
const LAYERS: [&[&str]; 10] = [
    &["base"],
    &["encode"],
    &["sat"],
    &["walk"],
    &["certify"],
    &["search"],
    &["quantum"],
    &["model", "theory", "formula", "circuit"],
    &["report", "lsp"],
    &["cli"],
];
/// What the crate's root re-exports from `base` and from other crates, which any layer may use.
const REEXPORTS: [&str; 3] = ["Error", "authoring", "strands"];
/// The files of the program, which are outside the library.
const PROGRAM: [&str; 2] = ["main", "allocator"];
/// Macros and functions that print or end the process.
const TERMINAL: [&str; 9] =
    ["print", "println", "eprint", "eprintln", "dbg", "stdout", "stderr", "exit", "abort"];

/// A module, or anything else in the crate, by the names that lead to it from the root.
type Names = Vec<String>;

/// What one file does that the rules are about.
#[derive(Default)]
struct Uses {
    /// Each path into this crate.
    paths: Vec<Names>,
    /// Each use of the terminal.
    terminal: Vec<String>,
    /// Each construct that would let code be where its file's name does not say.
    disguises: Vec<&'static str>,
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == mark)
}

/// The tokens after a leading `::`, if there is one.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    (is_mark(tokens.first(), ':') && is_mark(tokens.get(1), ':')).then(|| &tokens[2..])
}

impl Uses {
    /// Notes all that `code`, which stands in `module`, uses.
    fn scan(&mut self, code: TokenStream, module: &[String]) {
        let tokens: Vec<TokenTree> = code.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let before = |steps: usize| at.checked_sub(steps).map(|position| &tokens[position]);
            match token {
                // The group of a `use` was followed with its path.
                TokenTree::Group(group)
                    if group.delimiter() == Delimiter::Brace && is_mark(before(1), ':') =>
                {
                    self.scan_terminal_only(group.stream());
                }
                TokenTree::Group(_) if is_word(before(1), "pub") => {}
                TokenTree::Group(group) => {
                    let mut inner: Names = module.to_vec();
                    if is_word(before(2), "mod") {
                        inner.push(tokens[at - 1].to_string());
                    }
                    if is_mark(before(1), '#') && group.stream().to_string().starts_with("path") {
                        self.disguises.push("#[path]");
                    }
                    self.scan(group.stream(), &inner);
                }
                TokenTree::Ident(ident) => {
                    let word: String = ident.to_string();
                    let is_first: bool = !(is_mark(before(1), ':') && is_mark(before(2), ':'));
                    let goes_on: bool = after_separator(&tokens[at + 1..]).is_some();
                    match word.as_str() {
                        "crate" | "super" if is_first => {
                            self.follow(&tokens[at..], module.to_vec())
                        }
                        "self" if is_first && goes_on => {
                            self.follow(&tokens[at..], module.to_vec())
                        }
                        "include" if is_mark(tokens.get(at + 1), '!') => {
                            self.disguises.push("include!");
                        }
                        // After a dot it is a field or a method, as of a child process.
                        _ if is_mark(before(1), '.') => {}
                        _ if TERMINAL.contains(&word.as_str()) && prints(&tokens, at) => {
                            self.terminal.push(word);
                        }
                        _ => {}
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }

    /// Notes what the group of a `use` such as `std::io::{Write, stdout}` brings in.
    fn scan_terminal_only(&mut self, group: TokenStream) {
        for token in group {
            match token {
                TokenTree::Group(inner) => self.scan_terminal_only(inner.stream()),
                TokenTree::Ident(ident) => {
                    let is_function =
                        ["stdout", "stderr", "exit", "abort"].iter().any(|it| ident == it);
                    if is_function {
                        self.terminal.push(ident.to_string());
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }

    /// Notes where the path that begins `tokens` leads from `names`, along each branch of a group.
    fn follow(&mut self, tokens: &[TokenTree], mut names: Names) {
        match tokens.first() {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                for branch in inner.split(|token| is_mark(Some(token), ',')) {
                    if !branch.is_empty() {
                        self.follow(branch, names.clone());
                    }
                }
            }
            Some(TokenTree::Ident(ident)) => {
                match ident.to_string().trim_start_matches("r#") {
                    "crate" => names.clear(),
                    "super" => drop(names.pop()),
                    "self" => {}
                    name => names.push(name.into()),
                }
                match after_separator(&tokens[1..]) {
                    Some(rest) => self.follow(rest, names),
                    None => self.paths.push(names),
                }
            }
            _ => self.paths.push(names),
        }
    }
}

/// Whether the word at `at`, which is one of [`TERMINAL`], is not a name of the crate's own.
fn prints(tokens: &[TokenTree], at: usize) -> bool {
    let is_macro: bool = is_mark(tokens.get(at + 1), '!');
    let is_imported: bool = at >= 3
        && is_mark(tokens.get(at - 1), ':')
        && ["std", "io", "process", "libc"].iter().any(|from| is_word(tokens.get(at - 3), from));
    is_macro || is_imported
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The module in a file such as `report/html/mod.rs`. The crate's root has no names.
fn module_of(file: &str) -> Names {
    let mut names: Names = file.trim_end_matches(".rs").split('/').map(String::from).collect();
    if matches!(names[names.len() - 1].as_str(), "mod" | "lib") {
        names.pop();
    }
    names
}

/// Every way in which some files, given by their names and texts, break the rules.
fn faults(files: &[(String, String)]) -> Vec<String> {
    let mut faults: Vec<String> = Vec::new();
    let mut within_report: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (file, text) in files {
        let module: Names = module_of(file);
        let Some(top) = module.first() else { continue };
        if PROGRAM.contains(&top.as_str()) {
            continue;
        }
        let Some(own) = layer(top) else {
            faults.push(format!("{file}: `{top}` is in no layer"));
            continue;
        };
        let mut uses = Uses::default();
        uses.scan(text.parse().expect("the file is Rust"), &module);
        for path in &uses.paths {
            match path.first().map(String::as_str) {
                None => faults.push(format!("{file}: takes in the whole crate")),
                Some(used) if used == top || REEXPORTS.contains(&used) => {}
                Some(used) if layer(used).is_some_and(|layer| layer < own) => {}
                Some(used) => faults.push(format!("{file}: `{top}` may not use `{used}`")),
            }
            if let ([a, user, ..], [b, used, ..]) = (&module[..], &path[..])
                && (a == "report" && b == "report" && user != used)
            {
                within_report.entry(user.clone()).or_default().insert(used.clone());
            }
        }
        faults.extend(uses.disguises.iter().map(|what| format!("{file}: uses `{what}`")));
        if top != "cli" {
            faults.extend(uses.terminal.iter().map(|word| format!("{file}: uses `{word}`")));
        }
    }
    let cycle: Vec<String> = on_or_above_a_cycle(within_report);
    if !cycle.is_empty() {
        faults.push(format!("a cycle in `report`, among {}", cycle.join(", ")));
    }
    faults
}

/// What is left of a graph once every module that uses nothing that is left has been taken away.
fn on_or_above_a_cycle(mut graph: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let left: Vec<String> = graph.keys().cloned().collect();
        graph.retain(|_, used| used.iter().any(|module| left.contains(module)));
        if graph.len() == left.len() {
            return left;
        }
    }
}

fn read_sources(root: &Path, folder: &Path, files: &mut Vec<(String, String)>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            read_sources(root, &path, files);
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let name: String = path.strip_prefix(root).unwrap().to_str().unwrap().into();
            files.push((name, std::fs::read_to_string(&path).unwrap()));
        }
    }
}

#[test]
fn the_prover_keeps_to_its_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../prover/src");
    let mut files: Vec<(String, String)> = Vec::new();
    read_sources(&root, &root, &mut files);
    for module in LAYERS.concat() {
        let is_in_it =
            |(file, _): &(String, String)| module_of(file).first().is_some_and(|top| top == module);
        assert!(files.iter().any(is_in_it), "there is no module `{module}`");
    }
    let faults: Vec<String> = faults(&files);
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn faults_of(files: &[(&str, &str)]) -> Vec<String> {
    faults(&Vec::from_iter(files.iter().map(|(file, text)| (file.to_string(), text.to_string()))))
}

#[test]
fn every_way_to_reach_upwards_is_caught() {
    let ways = [
        "use crate::cli::output;",
        "use crate::{Error, cli};",
        "use crate::{base::{files, watch}, cli::{self as terminal}};",
        "use super::super::cli;",
        "use self::super::super::r#cli;",
        "pub(crate) use crate::cli::*;",
        "fn f() { crate::cli::run(); }",
        "fn f(x: crate::cli::Job) {}",
        r#"fn f() { format!("{}", crate::cli::NAME); }"#,
        "macro_rules! m { () => { $crate::cli::run() } }",
        "mod tests { use super::super::super::cli; }",
    ];
    for code in ways {
        let expected = ["walk/events.rs: `walk` may not use `cli`"];
        assert_eq!(faults_of(&[("walk/events.rs", code)]), expected, "{code}");
    }
}

#[test]
fn every_other_rule_can_fail() {
    let cases = [
        ("walk/mod.rs", "use super::search;", "`walk` may not use `search`"),
        ("model/mod.rs", "use crate::theory;", "`model` may not use `theory`"),
        ("helpers/mod.rs", "", "`helpers` is in no layer"),
        ("sat/mod.rs", "use crate::*;", "takes in the whole crate"),
        ("sat/mod.rs", "use crate as root;", "takes in the whole crate"),
        ("sat/mod.rs", r#"#[path = "../cli/output.rs"] mod output;"#, "uses `#[path]`"),
        ("sat/mod.rs", r#"include!("../cli/output.rs");"#, "uses `include!`"),
        ("sat/mod.rs", r#"fn f() { eprintln!("hello"); }"#, "uses `eprintln`"),
        ("sat/mod.rs", "fn f() { std::process::exit(1) }", "uses `exit`"),
        ("sat/mod.rs", "use std::io::{Write, stdout};", "uses `stdout`"),
    ];
    for (file, code, fault) in cases {
        assert_eq!(faults_of(&[(file, code)]), [format!("{file}: {fault}")], "{code}");
    }
    let cycle = [
        ("report/text.rs", "use super::html;"),
        ("report/html/claim.rs", "use crate::report::text;"),
    ];
    assert_eq!(faults_of(&cycle), ["a cycle in `report`, among html, text"]);
}

#[test]
fn what_only_looks_like_a_fault_passes() {
    let code = r#"
        use crate::{Error, base::files};
        use super::print::listing;
        // crate::cli::run(); println!();
        pub(crate) fn f(&self, child: Output) -> &str { child.stdout; "crate::cli" }
        mod tests { use super::*; }
    "#;
    let files = [("theory/mod.rs", ""), ("theory/listing.rs", code), ("cli/mod.rs", "println!();")];
    assert_eq!(faults_of(&files), [""; 0]);
}
