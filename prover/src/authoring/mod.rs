//! Help in writing models: the static checker, the layout, starters, listings and expectations.

mod diagnostic;
pub mod expectation;
mod ghost;
pub mod layout;
mod listing;
mod typing;
pub(crate) mod walk;

use std::path::Path;

use murphy_checker::Limits;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Subject;
use murphy_formats::mph::{self, Expr, File, Item, Name};
use murphy_formats::text::SourceError;

pub use listing::listing;

use crate::Error;
use diagnostic::{Diagnostic, Sources, did_you_mean};

/// Loads the model that was read from `path`, and gives it with its warnings, ready to print.
///
/// Each error and warning begins with a line `file:line:column: message`. One [`Error::Invalid`]
/// holds all the errors that were found. A limit of the interpreter is an [`Error::Stopped`].
pub fn load(
    path: &Path,
    subject: &Subject,
    limits: &Limits,
) -> Result<(Model, Vec<String>), Error> {
    let warnings: Vec<String> = check(path, subject)?;
    match Model::load(subject, limits).map_err(Error::from) {
        Ok(model) => Ok((model, warnings)),
        Err(Error::Stopped(reason)) => Err(Error::Stopped(place(path, &subject.source, &reason))),
        Err(error) => Err(Error::Invalid(place(path, &subject.source, &error.to_string()))),
    }
}

/// The static part of [`load`], which evaluates nothing.
pub fn check(path: &Path, subject: &Subject) -> Result<Vec<String>, Error> {
    let mut file: File =
        mph::parse(&subject.source).map_err(|error| refusal(path, &subject.source, error))?;
    let mut sources = Sources::new(path.display(), &subject.source);
    let mut found: Vec<Diagnostic> = apply_overrides(&mut file, subject, &mut sources);
    found.extend(typing::check(&file));
    let is_valid: bool = found.iter().all(|diagnostic| diagnostic.warning);
    if is_valid {
        for item in &file.items {
            if let Item::Group(group) = item {
                found.extend(ghost::warnings(group));
            }
        }
    }
    found.retain(|diagnostic| diagnostic.warning == is_valid);
    // An override of the wrong type shows only where its constant is used.
    for diagnostic in found.iter_mut().filter(|diagnostic| diagnostic.help.is_none()) {
        let marked: Option<&str> = subject.source.get(diagnostic.span.clone());
        if let Some((name, value)) = subject.constants.iter().find(|it| Some(&*it.0) == marked) {
            diagnostic.help(format!("`{name}` is overridden with `{}`", value.escape_debug()));
        }
    }
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    found.dedup();
    let rendered: Vec<String> = sources.render_all(&found);
    if is_valid { Ok(rendered) } else { Err(Error::Invalid(rendered.join("\n"))) }
}

/// An error in `source`, with its file and an excerpt.
pub fn refusal(path: &Path, source: &str, error: SourceError) -> Error {
    Error::Invalid(Sources::new(path.display(), source).render(&error.into()))
}

/// Adds the file and an excerpt to one of the interpreter's `line:column: message` reasons.
pub fn place(path: &Path, source: &str, reason: &str) -> String {
    let located = || -> Option<SourceError> {
        let ((line, column), message) =
            reason.split_once(": ").and_then(|(at, why)| Some((at.split_once(':')?, why)))?;
        let (line, column): (usize, usize) = (line.parse().ok()?, column.parse().ok()?);
        let start: usize =
            source.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        let within = source[start..].chars().take(column.checked_sub(1)?).map(char::len_utf8);
        Some(SourceError::new(start + within.sum::<usize>(), message))
    };
    match located() {
        Some(error) => refusal(path, source, error).to_string(),
        None => format!("{}: {reason}", path.display()),
    }
}

/// Puts the overrides in `file`, with offsets that `sources` can find, and reports the bad ones.
fn apply_overrides(file: &mut File, subject: &Subject, sources: &mut Sources) -> Vec<Diagnostic> {
    let mut errors: Vec<Diagnostic> = Vec::new();
    for (text, value) in &subject.constants {
        let (name, value) = read_override("--set", text, value, sources);
        let constants = file.items.iter_mut().filter_map(|item| match item {
            Item::Const(constant, _, old) => Some((&*constant.text, old)),
            _ => None,
        });
        let mut constants: Vec<(&str, &mut Expr)> = constants.collect();
        match (constants.iter().position(|(constant, _)| constant == text), value) {
            (Some(position), Ok(value)) => *constants[position].1 = value,
            (Some(_), Err(error)) => errors.push(error.into()),
            (None, _) => {
                let known: Vec<&str> = constants.iter().map(|(constant, _)| *constant).collect();
                let hint: String = did_you_mean(text, known.iter().copied());
                let error = errors
                    .push_mut(Diagnostic::error(&name, format!("unknown constant `{text}`{hint}")));
                if typing::BOUNDS.contains(&&**text) {
                    error.help("that is a bound: use `--bound`");
                } else if !known.is_empty() {
                    error.help(format!("the constants are {}", known.join(", ")));
                }
            }
        }
    }
    for (name, text) in &subject.bounds {
        let (name, value) = read_override("--bound", name, text, sources);
        match value {
            _ if file.strands => errors.push(Diagnostic::error(&name, "strands have no bounds")),
            Ok(value) => replace_bound(file, name, (text != "unlimited").then_some(value)),
            Err(error) => errors.push(error.into()),
        }
    }
    errors
}

fn read_override(
    option: &str,
    name: &str,
    value: &str,
    sources: &mut Sources,
) -> (Name, Result<Expr, SourceError>) {
    let at: usize = sources.add(option, format!("{name}={value}"));
    // The padding makes every offset in the tree one that `sources` knows.
    let padded: String = " ".repeat(at + name.len() + 1) + value;
    (Name { at, text: name.into() }, mph::parse_expression(&padded))
}

fn replace_bound(file: &mut File, name: Name, value: Option<Expr>) {
    for item in &mut file.items {
        if let Item::Bounds(_, bounds) = item {
            match bounds.iter_mut().find(|(old, _)| old.text == name.text) {
                Some(old) => *old = (name, value),
                None => bounds.push((name, value)),
            }
            return;
        }
    }
    file.items.push(Item::Bounds(name.at, vec![(name, value)]));
}
