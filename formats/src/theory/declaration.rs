//! From statements to a theory. Names are gathered first, so declarations come in any order.

use std::collections::{BTreeMap, BTreeSet};

use super::formula::{Declared, Names};
use super::token::{self, Cursor, Kind, Parsed, Token};
use super::{Theory, TheoryQuestion};
use crate::text::{SourceError, require_plain};
use crate::{Error, Result};

impl TheoryQuestion {
    /// The theory asked about, after the drops and replacements. `file` names the source in errors.
    pub fn theory(&self, file: &str) -> Result<Theory> {
        let in_source =
            |error: SourceError| Error::Rejected(format!("{file}:{}", error.locate(&self.source)));
        require_plain(&self.source).map_err(in_source)?;
        let statements = token::statements(&self.source).map_err(in_source)?;
        let (mut theory, names) = read(&statements).map_err(in_source)?;
        if !self.dropped.is_sorted_by(|a, b| a < b) || !self.replaced.is_sorted_by(|a, b| a.0 < b.0)
        {
            return Err(Error::Rejected("the dropped or replaced axioms are out of order".into()));
        }
        let find = |theory: &Theory, label: &str, verb: &str| {
            let found = theory.axioms.iter().position(|axiom| axiom.0 == label);
            found.ok_or_else(|| {
                Error::Rejected(format!("{file}: there is no axiom {label:?} to {verb}"))
            })
        };
        for label in &self.dropped {
            theory.axioms.remove(find(&theory, label, "drop")?);
        }
        for (label, text) in &self.replaced {
            let index: usize = find(&theory, label, "replace")?;
            let tokens = require_plain(text).and_then(|()| token::tokens(text, 0, 0));
            theory.axioms[index].1 =
                tokens.and_then(|tokens| names.formula(Cursor(&tokens), &[])).map_err(|error| {
                    Error::Rejected(format!("replacement of {label}:{}", error.locate(text)))
                })?;
        }
        Ok(theory)
    }
}

fn read(statements: &[Vec<Token>]) -> Parsed<(Theory, Names<'_>)> {
    let (mut theory, mut names) = (Theory::default(), Names::default());
    let mut seen: BTreeSet<&str> = BTreeSet::new();
    let mut labels: BTreeSet<&str> = BTreeSet::new();
    // What can be read only once every name is known.
    let mut deferred: Vec<(&Token, &Token, Vec<&Token>, Cursor)> = Vec::new();
    for statement in statements {
        let (keyword, mut cursor) = (&statement[0], Cursor(&statement[1..]));
        match keyword.bare() {
            "axiom" | "property" => {
                let label = cursor.take(&[Kind::Word], "a label")?;
                if !labels.insert(&label.text) {
                    return label.misnamed("is already a label");
                }
                cursor.expect(":")?;
                deferred.push((keyword, label, Vec::new(), cursor));
                continue;
            }
            "let" => {
                let (name, parameters) = (cursor.new_name()?, cursor.arguments(Cursor::new_name)?);
                cursor.expect(":")?;
                names.declare(name, Declared::Macro(parameters.clone(), cursor))?;
                deferred.push((keyword, name, parameters, cursor));
                continue;
            }
            "predicate" => {
                let name = cursor.new_name()?;
                cursor.expect("/")?;
                let arity: usize = cursor.number(0)?;
                names.declare(name, Declared::Predicate(theory.predicates.len(), arity))?;
                theory.predicates.push((name.text.clone(), arity));
            }
            once if !seen.insert(once) => return keyword.misnamed("is declared twice"),
            "theory" => theory.name = Some(cursor.item()?.text.clone()),
            "stages" => theory.stages = cursor.number(1)?,
            "time" if cursor.eat("finite") => {}
            "time" if cursor.eat("stutter") => theory.stutter = true,
            "time" => return cursor.expected("`finite` or `stutter`"),
            "points" => theory.points = list(&mut cursor, name)?,
            "values" => theory.values = list(&mut cursor, name)?,
            _ => {
                deferred.push((keyword, keyword, Vec::new(), cursor));
                continue;
            }
        }
        cursor.finish()?;
    }
    names.values = theory.values.iter().cloned().zip(0..).collect();
    for (keyword, name, parameters, mut cursor) in deferred {
        let labelled = || Ok((name.text.clone(), names.formula(cursor, &parameters)?));
        match keyword.bare() {
            "axiom" => theory.axioms.push(labelled()?),
            "property" => theory.properties.push(labelled()?),
            "let" => drop(labelled()?),
            _ if theory.points.is_empty() => {
                return keyword.misnamed("needs a `points` declaration");
            }
            _ => {
                let points = theory.points.iter().map(String::as_str).zip(0..).collect();
                theory.quorums = list(&mut cursor, |cursor| set(cursor, &points))?;
                cursor.finish()?;
            }
        }
    }
    Ok((theory, names))
}

fn name(cursor: &mut Cursor) -> Parsed<String> {
    Ok(cursor.item()?.text.clone())
}

/// `{point, …}`, as ascending indices.
fn set(cursor: &mut Cursor, points: &BTreeMap<&str, usize>) -> Parsed<Vec<usize>> {
    cursor.expect("{")?;
    let mut members: Vec<usize> = list(cursor, |cursor| {
        let point = cursor.item()?;
        points
            .get(&*point.text)
            .map_or_else(|| point.misnamed("is not a declared point"), |&index| Ok(index))
    })?;
    members.sort_unstable();
    cursor.expect("}").map(|()| members)
}

/// One or more distinct items, with or without commas between them.
fn list<T: Clone + Ord>(
    cursor: &mut Cursor,
    item: impl Fn(&mut Cursor) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let (mut items, mut seen): (Vec<T>, BTreeSet<T>) = (Vec::new(), BTreeSet::new());
    while items.is_empty() || cursor.eat(",") || !(cursor.0.len() == 1 || cursor.0[0].bare() == "}")
    {
        let (at, item) = (cursor.0[0].at, item(cursor)?);
        if !seen.insert(item.clone()) {
            return Err(SourceError::new(at, "this is a duplicate of an earlier item in the list"));
        }
        items.push(item);
    }
    Ok(items)
}
