//! Loading a model, with the static checks first.

use std::collections::BTreeSet;
use std::path::Path;

use murphy_checker::Limits;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Subject;
use murphy_formats::mph::{self, File, Item, Ungathered};
use murphy_formats::text::SourceError;

use crate::listing::library_listing;
use crate::problem::Problem;
use crate::sources::Sources;
use crate::{Diagnostics, ghost, overrides, typing};

/// The source of the model at `path`, whose own file has this normalised `text`. `read` gives the
/// text at a path from the model's folder, or else the reason that it cannot.
pub fn gather<E: Into<mph::Unread>>(
    path: &Path,
    text: &str,
    read: impl FnMut(&str) -> Result<String, E>,
) -> Result<String, Diagnostics> {
    mph::gather(text, read).map_err(|Ungathered { source, error }| Diagnostics {
        is_limit: error.is_limit,
        ..refusal(path, &source, error)
    })
}

/// Loads the model that was read from `path`, and gives it with its warnings.
pub fn load(
    path: &Path,
    subject: &Subject,
    limits: &Limits,
) -> Result<(Model, Diagnostics), Diagnostics> {
    // A library may name what only its users declare, so its errors would be beside the point.
    if let Some(at) = library_header(&subject.source) {
        let message = "this is a library, which is no model by itself; give a model that uses it";
        return Err(refusal(path, &subject.source, SourceError::new(at, message)));
    }
    let warnings: Diagnostics = check(path, subject)?;
    let model = Model::load_located(subject, limits).map_err(|error| Diagnostics {
        is_limit: error.is_limit,
        ..refusal(path, &subject.source, error)
    })?;
    Ok((model, warnings))
}

/// Where the word `library` stands, if that begins the source.
pub fn library_header(source: &str) -> Option<usize> {
    let tokens = mph::tokens(mph::files(source)[0].text).ok()?;
    tokens.first().filter(|first| first.text == "library").map(|first| first.at)
}

/// The static part of [`load`], which evaluates nothing. It gives the warnings, or else the errors.
pub fn check(path: &Path, subject: &Subject) -> Result<Diagnostics, Diagnostics> {
    check_excusing(path, subject, |_| false)
}

/// Checks a library by itself, and gives its listing with its warnings. A name that it does not
/// declare is no error, since its users may declare it.
pub fn list_library(path: &Path, subject: &Subject) -> Result<(String, Diagnostics), Diagnostics> {
    let source: &str = &subject.source;
    let file: File = mph::parse(source).map_err(|error| refusal(path, source, error))?;
    let mut needed: BTreeSet<String> = BTreeSet::new();
    let warnings: Diagnostics = check_excusing(path, subject, |problem| {
        needed.extend(problem.undeclared().map(String::from));
        problem.undeclared().is_some()
    })?;
    Ok((library_listing(source, &file, Vec::from_iter(needed)), warnings))
}

fn check_excusing(
    path: &Path,
    subject: &Subject,
    mut is_excused: impl FnMut(&Problem) -> bool,
) -> Result<Diagnostics, Diagnostics> {
    let mut sources = Sources::new(path, &subject.source);
    let mut file: File = mph::parse(&subject.source).map_err(|error| sources.refuse(error))?;
    let mut problems: Vec<Problem> = overrides::apply(&mut file, subject, &mut sources);
    problems.extend(typing::check(&file));
    problems.retain(|problem| !is_excused(problem));
    let is_valid: bool = problems.iter().all(|problem| problem.warning);
    if is_valid {
        for item in &file.items {
            if let Item::Group(group) = item {
                problems.extend(ghost::warnings(group));
            }
        }
    } else {
        problems.retain(|problem| !problem.warning);
    }
    for problem in &mut problems {
        blame_override(problem, subject);
    }
    problems.sort_by_key(|problem| problem.span.start);
    problems.dedup();
    let diagnostics: Diagnostics = sources.place_all(&problems);
    if is_valid { Ok(diagnostics) } else { Err(diagnostics) }
}

/// An override of the wrong type shows only where its constant is used, so say that it is one.
fn blame_override(problem: &mut Problem, subject: &Subject) {
    let marked: Option<&str> = subject.source.get(problem.span.clone());
    let replaced = subject.constants.iter().find(|(name, _)| Some(name.as_str()) == marked);
    if let (None, Some((name, value))) = (&problem.help, replaced) {
        problem.help(format!("`{name}` is overridden with `{}`", value.escape_debug()));
    }
}

/// An error in the `source` that was read from `path`, with its place.
pub fn refusal(path: &Path, source: &str, error: SourceError) -> Diagnostics {
    Sources::new(path, source).refuse(error)
}
