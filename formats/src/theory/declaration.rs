//! From statements to a theory. Statements may come in any order, so they are read twice: first
//! for the names that they declare, and then for what uses those names.

use std::collections::{BTreeMap, BTreeSet};

use super::formula::{Declared, Macro, Vocabulary};
use super::name::{any_name, misnamed, names_in_parentheses, new_name};
use super::name::{number, require_end, spelled_name};
use super::tree::{LabelledFormula, Predicate, PredicateId, Theory, ValueId};
use crate::cursor::{Cursor, Parsed, Token};
use crate::ids::Id;
use crate::text::SourceError;

/// The theory, and the names that a replacement for one of its axioms may use.
pub(super) fn read_theory<'a>(statements: &[Cursor<'a>]) -> Parsed<(Theory, Vocabulary<'a>)> {
    let mut builder = TheoryBuilder::default();
    for &statement in statements {
        builder.declare(statement)?;
    }
    for &statement in statements {
        builder.define(statement)?;
    }
    Ok((builder.theory, builder.vocabulary))
}

#[derive(Default)]
struct TheoryBuilder<'a> {
    theory: Theory,
    vocabulary: Vocabulary<'a>,
    /// The keywords so far that may stand only once.
    keywords: BTreeSet<&'a str>,
    /// The labels of the axioms and properties so far.
    labels: BTreeSet<&'a str>,
}

impl<'a> TheoryBuilder<'a> {
    /// The first reading of a statement.
    fn declare(&mut self, mut cursor: Cursor<'a>) -> Parsed<()> {
        let keyword = cursor.next;
        match cursor.take() {
            "axiom" | "property" => Ok(()),
            "let" => self.declare_macro(cursor),
            "predicate" => self.declare_predicate(cursor),
            _ => self.declare_once(keyword, cursor),
        }
    }

    fn declare_macro(&mut self, mut cursor: Cursor<'a>) -> Parsed<()> {
        let name = self.undeclared_name(&mut cursor)?;
        let parameters = names_in_parentheses(&mut cursor, new_name)?;
        cursor.expect(":")?;
        let definition = Macro { parameters, body: cursor };
        self.vocabulary.declared.insert(name, Declared::Macro(definition));
        Ok(())
    }

    fn declare_predicate(&mut self, mut cursor: Cursor<'a>) -> Parsed<()> {
        let name = self.undeclared_name(&mut cursor)?;
        cursor.expect("/")?;
        let arity = number(&mut cursor, 0)?;
        let id = PredicateId::at(self.theory.predicates.len());
        self.vocabulary.declared.insert(name, Declared::Predicate { id, arity });
        self.theory.predicates.push(Predicate { name: name.into(), arity });
        require_end(&cursor)
    }

    fn undeclared_name(&self, cursor: &mut Cursor<'a>) -> Parsed<&'a str> {
        let name = new_name(cursor)?;
        if self.vocabulary.declared.contains_key(name.text) {
            return Err(misnamed(cursor, name, "is already a predicate or macro"));
        }
        Ok(name.text)
    }

    /// The theory's name, or a part of its frame.
    fn declare_once(&mut self, keyword: Token<'a>, mut cursor: Cursor<'a>) -> Parsed<()> {
        if !self.keywords.insert(keyword.text) {
            return Err(misnamed(&cursor, keyword, "is declared twice"));
        }
        let theory = &mut self.theory;
        match keyword.text {
            "theory" => theory.name = Some(name(&mut cursor)?),
            "stages" => theory.stages = number(&mut cursor, 1)?,
            "time" => theory.stutter = is_stutter(&mut cursor)?,
            "points" => theory.points = distinct_items(&mut cursor, name)?,
            "values" => {
                theory.values = distinct_items(&mut cursor, name)?;
                let ids = ValueId::below(theory.values.len());
                self.vocabulary.values = theory.values.iter().cloned().zip(ids).collect();
            }
            // The quorums name points, so they wait for the second reading.
            _ => return Ok(()),
        }
        require_end(&cursor)
    }

    /// The second reading of a statement.
    fn define(&mut self, mut cursor: Cursor<'a>) -> Parsed<()> {
        let keyword = cursor.next;
        match cursor.take() {
            "axiom" => {
                let axiom = self.labelled_formula(cursor)?;
                self.theory.axioms.push(axiom);
            }
            "property" => {
                let property = self.labelled_formula(cursor)?;
                self.theory.properties.push(property);
            }
            "let" => self.vocabulary.check_macro(cursor.peek(0))?,
            "quorums" => self.define_quorums(keyword, cursor)?,
            _ => {}
        }
        Ok(())
    }

    fn labelled_formula(&mut self, mut cursor: Cursor<'a>) -> Parsed<LabelledFormula> {
        let label = cursor.take_if(cursor.at_word(), "a label")?;
        if !self.labels.insert(label.text) {
            return Err(misnamed(&cursor, label, "is already a label"));
        }
        cursor.expect(":")?;
        let formula = self.vocabulary.read_formula(cursor)?;
        Ok(LabelledFormula { label: label.text.into(), formula })
    }

    fn define_quorums(&mut self, keyword: Token, mut cursor: Cursor) -> Parsed<()> {
        if self.theory.points.is_empty() {
            return Err(misnamed(&cursor, keyword, "needs a `points` declaration"));
        }
        let numbered = self.theory.points.iter().enumerate();
        let points = numbered.map(|(index, name)| (name.as_str(), index)).collect();
        self.theory.quorums = distinct_items(&mut cursor, |cursor| set_of_points(cursor, &points))?;
        require_end(&cursor)
    }
}

fn name(cursor: &mut Cursor) -> Parsed<String> {
    spelled_name(any_name(cursor)?)
}

fn is_stutter(cursor: &mut Cursor) -> Parsed<bool> {
    if cursor.eat("stutter") {
        Ok(true)
    } else if cursor.eat("finite") {
        Ok(false)
    } else {
        cursor.expected("one of `finite`, `stutter`")
    }
}

/// `{point, …}`, as ascending indices.
fn set_of_points(cursor: &mut Cursor, points: &BTreeMap<&str, usize>) -> Parsed<Vec<usize>> {
    cursor.expect("{")?;
    let mut members = distinct_items(cursor, |cursor| {
        let point = any_name(cursor)?;
        let index = points.get(spelled_name(point)?.as_str());
        index.copied().ok_or_else(|| misnamed(cursor, point, "is not a declared point"))
    })?;
    cursor.expect("}")?;
    members.sort_unstable();
    Ok(members)
}

/// One or more distinct items, with or without commas between them, up to a `}` or the end.
fn distinct_items<T: Clone + Ord>(
    cursor: &mut Cursor,
    read_item: impl Fn(&mut Cursor) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut items = Vec::new();
    let mut seen = BTreeSet::new();
    loop {
        let at = cursor.next.at;
        let item = read_item(cursor)?;
        if !seen.insert(item.clone()) {
            return Err(SourceError::new(at, "this is a duplicate of an earlier item in the list"));
        }
        items.push(item);
        if matches!(cursor.peek(0), "" | "}") {
            return Ok(items);
        }
        cursor.eat(",");
    }
}
