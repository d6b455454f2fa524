//! Theories: their syntax, their meaning, their certificates and their commands.

mod commands;
mod forgeries;
mod frames;
mod markdown;
mod meaning;
mod syntax;

use murphy_formats::theory::{Theory, TheoryQuestion};

use crate::support::repository;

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
    std::fs::read_to_string(repository(&format!("corpus/{stem}.md"))).unwrap()
}
