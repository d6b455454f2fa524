//! Theories: their syntax, their meaning, their certificates and their commands.

mod support;

#[path = "theories/commands.rs"]
mod commands;
#[path = "theories/forgeries.rs"]
mod forgeries;
#[path = "theories/frames.rs"]
mod frames;
#[path = "theories/meaning.rs"]
mod meaning;
#[path = "theories/syntax.rs"]
mod syntax;

use murphy_formats::theory::{Theory, TheoryQuestion};

/// Markdown with `code` as its one block, which begins on line 2.
fn fenced(code: &str) -> String {
    format!("```muql\n{code}\n```\n")
}

fn read(markdown: &str) -> Result<Theory, String> {
    let question = TheoryQuestion { source: markdown.into(), ..Default::default() };
    question.theory("file").map_err(|error| error.to_string())
}

#[track_caller]
fn tree(code: &str) -> Theory {
    read(&fenced(code)).unwrap_or_else(|error| panic!("{error}\n{code}"))
}

fn corpus(stem: &str) -> String {
    std::fs::read_to_string(support::repository(&format!("corpus/{stem}.md"))).unwrap()
}
