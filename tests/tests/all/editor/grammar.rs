//! The TextMate grammar has the parser's keywords, and no others.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::repository;

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_') && text != "_"
}

#[test]
fn the_grammar_has_the_keywords_of_the_language() {
    // These are names to the parser, and get their meaning later.
    let mut parsed: BTreeSet<String> = ["bool", "int", "crash"].map(String::from).into();
    for module in ["item", "statement", "expression", "pattern", "types", "parser"] {
        let source: String = read(&format!("formats/src/mph/{module}.rs")).replace("'\"'", "");
        parsed.extend(source.split('"').filter(|it| is_word(it)).map(String::from));
    }
    let grammar: Value =
        serde_json::from_str(&read("editors/vscode/syntaxes/murphy.tmLanguage.json")).unwrap();
    let mut coloured: BTreeSet<String> = BTreeSet::new();
    for rule in grammar["patterns"].as_array().unwrap() {
        let groups = rule["match"].as_str().unwrap_or_default().split(['(', ')', '|']);
        coloured.extend(groups.filter(|it| is_word(it)).map(String::from));
    }
    assert!(parsed.len() > 60, "{parsed:?}");
    assert_eq!(coloured, parsed);
}
