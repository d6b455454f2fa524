//! Putting overrides into a syntax tree, so that they are type-checked where they will stand.

use murphy_formats::manifest::Subject;
use murphy_formats::mph::{self, Bound, Expr, File, Item, Name};
use murphy_formats::text::SourceError;

use crate::problem::{Problem, did_you_mean};
use crate::sources::Sources;
use crate::typing;

/// Puts the overrides in `file`, with offsets that `sources` can find, and reports the bad ones.
pub fn apply(file: &mut File, subject: &Subject, sources: &mut Sources) -> Vec<Problem> {
    let mut errors: Vec<Problem> = Vec::new();
    for (text, value) in &subject.constants {
        let (name, value) = read_override("--set", text, value, sources);
        let constants = file.items.iter_mut().filter_map(|item| match item {
            Item::Const { name: constant, value: old, .. } => Some((&*constant.text, old)),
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
                    .push_mut(Problem::error(&name, format!("unknown constant `{text}`{hint}")));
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
            _ if file.strands => errors.push(Problem::error(&name, "strands have no bounds")),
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
    (Name { at, text: name.into() }, mph::parse_expression_at(value, at + name.len() + 1))
}

fn replace_bound(file: &mut File, name: Name, value: Option<Expr>) {
    for item in &mut file.items {
        if let Item::Bounds { bounds, .. } = item {
            match bounds.iter_mut().find(|Bound { name: old, .. }| old.text == name.text) {
                Some(old) => *old = Bound { name, limit: value },
                None => bounds.push(Bound { name, limit: value }),
            }
            return;
        }
    }
    file.items.push(Item::Bounds { at: name.at, bounds: vec![Bound { name, limit: value }] });
}
