//! From statements to a theory. Names are gathered first, so declarations come in any order.

use super::formula::{Declared::*, Names};
use super::{token::spelled, *};
use crate::{Error, reject, require};

impl TheoryQuestion {
    /// The theory asked about, after the drops and replacements. `file` names the source in errors.
    pub fn theory(&self, file: &str) -> Result<Theory, Error> {
        let Self { source, dropped, replaced, .. } = self;
        let in_source = |error: SourceError| error.to_error(&format!("{file}:"), source);
        let statements: Vec<Vec<Token>> = token::statements(source).map_err(in_source)?;
        let cursors: Vec<Cursor> = statements.iter().map(|it| Cursor::new(source, it)).collect();
        let (mut theory, names) = declare(&cursors).map_err(in_source)?;
        define(&cursors, &mut theory, &names).map_err(in_source)?;
        require!(dropped.is_sorted_by(|a, b| a < b), "the dropped axioms are out of order");
        require!(replaced.is_sorted_by(|a, b| a.0 < b.0), "the replaced axioms are out of order");
        let find = |theory: &Theory, label: &str, verb: &str| -> Result<usize, Error> {
            let found: Option<usize> = theory.axioms.iter().position(|axiom| axiom.0 == label);
            found.map_or_else(|| reject!("{file}: there is no axiom {label:?} to {verb}"), Ok)
        };
        for label in dropped {
            theory.axioms.remove(find(&theory, label, "drop")?);
        }
        for (label, text) in replaced {
            let index: usize = find(&theory, label, "replace")?;
            let in_text = |it: SourceError| it.to_error(&format!("replacement of {label}:"), text);
            let tokens = require_plain(text).and_then(|()| token::tokens(text, 0, 0));
            let formula = tokens.and_then(|tokens| names.formula(Cursor::new(text, &tokens), &[]));
            theory.axioms[index].1 = formula.map_err(in_text)?;
        }
        Ok(theory)
    }
}

/// Reads what does not depend on other statements.
fn declare<'a>(statements: &[Cursor<'a>]) -> Parsed<(Theory, Names<'a>)> {
    let (mut theory, mut names) = (Theory::default(), Names::default());
    let mut seen: BTreeSet<&str> = BTreeSet::new();
    let name = |cursor: &mut Cursor| spelled(cursor.any_name()?);
    for mut cursor in statements.iter().copied() {
        let keyword: Token = cursor.next;
        match cursor.take() {
            "axiom" | "property" => continue,
            "let" | "predicate" if names.declared.contains_key(cursor.peek(0)) => {
                return cursor.misnamed(cursor.next, "is already a predicate or macro");
            }
            "let" => {
                let (name, parameters) = (cursor.new_name()?, cursor.names(Cursor::new_name)?);
                cursor.expect(":")?;
                names.declared.insert(name.text, Macro(parameters, cursor));
                continue;
            }
            "predicate" => {
                let (name, arity) = (cursor.before(Cursor::new_name, "/")?, cursor.number(0)?);
                names.declared.insert(name.text, Predicate(theory.predicates.len(), arity));
                theory.predicates.push((name.text.into(), arity));
            }
            once if !seen.insert(once) => return cursor.misnamed(keyword, "is declared twice"),
            "theory" => theory.name = Some(name(&mut cursor)?),
            "stages" => theory.stages = cursor.number(1)?,
            "time" => theory.stutter = cursor.keyword("finite stutter")? == "stutter",
            "points" => theory.points = list(&mut cursor, &name)?,
            "values" => theory.values = list(&mut cursor, &name)?,
            _ => continue,
        }
        cursor.end_statement()?;
    }
    names.values = theory.values.iter().cloned().zip(0..).collect();
    Ok((theory, names))
}

/// Reads the formulas and the quorums, now that every name is known.
fn define(statements: &[Cursor], theory: &mut Theory, names: &Names) -> Parsed<()> {
    let mut labels: BTreeSet<&str> = BTreeSet::new();
    for mut cursor in statements.iter().copied() {
        let keyword: Token = cursor.next;
        match cursor.take() {
            kind @ ("axiom" | "property") => {
                let label: Token = cursor.take_if(cursor.at_word(), "a label")?;
                if !labels.insert(label.text) {
                    return cursor.misnamed(label, "is already a label");
                }
                cursor.expect(":")?;
                let all = if kind == "axiom" { &mut theory.axioms } else { &mut theory.properties };
                all.push((label.text.into(), names.formula(cursor, &[])?));
            }
            "let" if let Macro(parameters, body) = &names.declared[cursor.peek(0)] => {
                names.formula(*body, parameters)?;
            }
            "quorums" if theory.points.is_empty() => {
                return cursor.misnamed(keyword, "needs a `points` declaration");
            }
            "quorums" => {
                let points = theory.points.iter().cloned().zip(0..).collect();
                theory.quorums = list(&mut cursor, &|cursor| set(cursor, &points))?;
                cursor.end_statement()?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// `{point, …}`, as ascending indices.
fn set(cursor: &mut Cursor, points: &BTreeMap<String, usize>) -> Parsed<Vec<usize>> {
    cursor.expect("{")?;
    let mut members: Vec<usize> = list(cursor, &|cursor| {
        let point: Token = cursor.any_name()?;
        let index: Option<usize> = points.get(&spelled(point)?).copied();
        index.map_or_else(|| cursor.misnamed(point, "is not a declared point"), Ok)
    })?;
    members.sort_unstable();
    cursor.expect("}").map(|()| members)
}

type Item<'a, T> = dyn Fn(&mut Cursor) -> Parsed<T> + 'a;

/// One or more distinct items, with or without commas between them.
fn list<T: Clone + Ord>(cursor: &mut Cursor, item: &Item<T>) -> Parsed<Vec<T>> {
    let (mut items, mut seen): (Vec<T>, BTreeSet<T>) = (Vec::new(), BTreeSet::new());
    while items.is_empty() || cursor.eat(",") || !matches!(cursor.peek(0), "" | "}") {
        let (at, item): (usize, T) = (cursor.next.at, item(cursor)?);
        if !seen.insert(item.clone()) {
            return Err(SourceError::new(at, "this is a duplicate of an earlier item in the list"));
        }
        items.push(item);
    }
    Ok(items)
}
