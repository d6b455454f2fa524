//! Theories as text that loads again.

use murphy_formats::theory::Theory as Tree;
use pretty::{Arena, DocAllocator as _};

use super::print_formula::{Doc, FormulaPrinter};
use super::quote::quoted;
use super::{Countermodel, Theory};
use crate::Error;

/// How the file of a countermodel's frame begins.
pub(crate) const STANDALONE_TITLE: &str = "# A frame in which ";

const WIDTH: usize = 88;
/// How far the later lines of a statement are indented.
const INDENT: isize = 4;

/// How operators are spelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notation {
    /// `∀v. ∃ꟴ□echo(v) ⇀ ready(v)`
    #[default]
    Unicode,
    /// `forall v. quorum(echo(v)) -\ ready(v)`, with escapes in names where they are needed.
    Ascii,
}

/// What becomes of a list of names that is wider than the page.
#[derive(Clone, Copy)]
enum LongLists {
    /// In a file, a declaration must be on one line.
    Overflow,
    Wrap,
}

/// A file that loads as `tree`.
pub(super) fn markdown(name: &str, tree: &Tree, notation: Notation) -> String {
    format!("```muql\n{}```\n", statements(name, tree, notation, LongLists::Overflow))
}

/// What `murphy list` shows.
pub(crate) fn listing(theory: &Theory, notation: Notation) -> String {
    statements(theory.name(), &theory.tree, notation, LongLists::Wrap)
}

/// A file with `theory`'s formulas and `countermodel`'s frame.
pub(crate) fn standalone(theory: &Theory, countermodel: &Countermodel) -> Result<String, Error> {
    let named = &countermodel.valuation.frame;
    let fits = countermodel.valuation.predicates == theory.tree.predicates
        && named.values.starts_with(&theory.tree.values)
        && named.frame.stutter == theory.tree.stutter;
    if !fits {
        let problem = "the countermodel is for other predicates, values or time";
        return Err(Error::Invalid(problem.into()));
    }
    let tree = Tree {
        points: named.points.clone(),
        values: named.values.clone(),
        stages: named.frame.stages,
        quorums: named.frame.quorums.clone(),
        ..Tree::clone(&theory.tree)
    };
    Ok(format!(
        "{STANDALONE_TITLE}{} fails\n\n\
         Macros are expanded, and any drops and replacements are applied.\n\n{}",
        countermodel.property(),
        markdown(theory.name(), &tree, Notation::Unicode)
    ))
}

fn statements(name: &str, tree: &Tree, notation: Notation, long_lists: LongLists) -> String {
    let arena = Arena::new();
    let mut lines: Vec<Doc> = Vec::new();
    for (keyword, items) in declarations(name, tree, notation) {
        let gap = match long_lists {
            LongLists::Overflow => arena.space(),
            LongLists::Wrap => arena.softline(),
        };
        let list = arena.intersperse(items, gap).nest(INDENT);
        lines.push(arena.text(keyword).append(" ").append(list));
    }
    let mut printer = FormulaPrinter::new(&arena, tree, notation);
    for (keyword, group) in [("axiom", &tree.axioms), ("property", &tree.properties)] {
        if !group.is_empty() {
            lines.push(arena.nil());
        }
        for labelled in group {
            let head = arena.text(format!("{keyword} {}:", labelled.label));
            let body = arena.line().append(printer.formula(&labelled.formula)).nest(INDENT);
            lines.push(head.append(body).group());
        }
    }
    lines.into_iter().map(|line| format!("{}\n", line.pretty(WIDTH))).collect()
}

/// Each statement that has no formula, as its keyword and its items.
fn declarations(name: &str, tree: &Tree, notation: Notation) -> Vec<(&'static str, Vec<String>)> {
    let all_quoted = |names: &[String]| -> Vec<String> {
        names.iter().map(|name| quoted(name, notation)).collect()
    };
    let points = all_quoted(&tree.points);
    let set = |members: &Vec<usize>| {
        let names: Vec<&str> = members.iter().map(|&point| points[point].as_str()).collect();
        format!("{{{}}}", names.join(","))
    };
    let stages = if tree.stages == 0 { Vec::new() } else { vec![tree.stages.to_string()] };
    let mut declarations = vec![
        ("theory", vec![quoted(name, notation)]),
        ("points", points.clone()),
        ("values", all_quoted(&tree.values)),
        ("stages", stages),
        ("time", vec![tree.time().into()]),
        ("quorums", tree.quorums.iter().map(set).collect()),
    ];
    declarations.retain(|(_, items)| !items.is_empty());
    for predicate in &tree.predicates {
        declarations.push(("predicate", vec![format!("{}/{}", predicate.name, predicate.arity)]));
    }
    declarations
}
