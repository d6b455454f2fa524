//! Frames and valuations with names for their points, values and cells.

use std::collections::HashSet;

use murphy_checker::semantics::theory::Frame;
use murphy_formats::theory::{Formula, Predicate, Theory as Tree, Truth};

use super::Notation;
use super::quote::quoted;

/// A frame with its names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NamedFrame {
    pub frame: Frame,
    pub points: Vec<String>,
    pub values: Vec<String>,
    /// If not, the frame's quorums are only the declared generators, and it is only to be shown.
    pub is_closed: bool,
}

impl NamedFrame {
    /// `frame` with the declared names; or, if a search generated it, with fresh ones.
    pub(super) fn new(tree: &Tree, frame: &Frame, is_generated: bool) -> Self {
        let (points, values) = if is_generated {
            let points = (0..frame.points).map(|index| format!("p{index}")).collect();
            (points, value_names(tree, frame.values))
        } else {
            (tree.points.clone(), tree.values.clone())
        };
        Self { frame: frame.clone(), points, values, is_closed: true }
    }

    /// The declarations alone, when the union closure could not be built.
    pub(super) fn unclosed(tree: &Tree) -> Self {
        let frame = Frame {
            points: tree.points.len(),
            values: tree.values.len(),
            stages: tree.stages,
            stutter: tree.stutter,
            quorums: tree.quorums.clone(),
        };
        Self { frame, points: tree.points.clone(), values: tree.values.clone(), is_closed: false }
    }

    /// The word that declares its kind of time.
    pub fn time(&self) -> &'static str {
        if self.frame.stutter { "stutter" } else { "finite" }
    }

    /// The names of the points in the quorum at `index`.
    pub fn quorum(&self, index: usize) -> Vec<&str> {
        self.frame.quorums[index].iter().map(|&point| self.points[point].as_str()).collect()
    }

    pub fn quorums(&self) -> Vec<Vec<&str>> {
        (0..self.frame.quorums.len()).map(|index| self.quorum(index)).collect()
    }
}

/// Names for `count` values: the declared ones or else `v0`, and then `value0`, `value1`, …. A name
/// that the theory uses is passed over, so that the frame can be declared in the theory.
fn value_names(tree: &Tree, count: usize) -> Vec<String> {
    let mut taken: HashSet<&str> = tree.values.iter().map(String::as_str).collect();
    taken.extend(tree.predicates.iter().map(|predicate| predicate.name.as_str()));
    for labelled in tree.axioms.iter().chain(&tree.properties) {
        collect_variables(&labelled.formula, &mut taken);
    }
    let fresh = |stem: &'static str| {
        let candidates = (0usize..).map(move |index| format!("{stem}{index}"));
        candidates.filter(|name| !taken.contains(name.as_str()))
    };
    let mut names = tree.values.clone();
    if names.is_empty() {
        names.extend(fresh("v").next());
    }
    names.extend(fresh("value").take(count - names.len()));
    names
}

fn collect_variables<'a>(formula: &'a Formula, names: &mut HashSet<&'a str>) {
    match formula {
        Formula::Bind { name, body, .. } => {
            names.insert(name);
            collect_variables(body, names);
        }
        Formula::Unary { operand, .. } => collect_variables(operand, names),
        Formula::Chain { operands, .. } => {
            for operand in operands {
                collect_variables(operand, names);
            }
        }
        Formula::Constant(_)
        | Formula::Atom { .. }
        | Formula::Variable(_)
        | Formula::Twined(_)
        | Formula::Equal { .. } => {}
    }
}

/// One cell, by name.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct NamedCell<'a> {
    pub predicate: &'a str,
    pub stage: usize,
    pub point: &'a str,
    pub arguments: Vec<&'a str>,
}

impl NamedCell<'_> {
    /// Its predicate with the arguments, such as `echo(red)`.
    pub fn atom(&self) -> String {
        if self.arguments.is_empty() {
            return self.predicate.into();
        }
        let arguments: Vec<String> =
            self.arguments.iter().map(|name| quoted(name, Notation::Unicode)).collect();
        format!("{}({})", self.predicate, arguments.join(", "))
    }
}

/// A truth value for each cell of a named frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NamedValuation {
    pub frame: NamedFrame,
    pub predicates: Vec<Predicate>,
    pub cells: Vec<Truth>,
}

impl NamedValuation {
    pub(super) fn new(tree: &Tree, frame: NamedFrame, cells: Vec<Truth>) -> Self {
        Self { frame, predicates: tree.predicates.clone(), cells }
    }

    /// Each cell with its value.
    pub fn entries(&self) -> impl Iterator<Item = (NamedCell<'_>, Truth)> {
        cell_names(&self.predicates, &self.frame).zip(self.cells.iter().copied())
    }
}

/// The name of each cell, in the order of a valuation. The checker must have counted the cells, so
/// that their number is known to fit.
pub(super) fn cell_names<'a>(
    predicates: &'a [Predicate],
    named: &'a NamedFrame,
) -> impl Iterator<Item = NamedCell<'a>> {
    let Frame { points, values, stages, .. } = named.frame;
    predicates.iter().flat_map(move |predicate| {
        let arity = predicate.arity as u32;
        let tuples = values.pow(arity);
        (0..stages * points * tuples).map(move |index| {
            let digits = (0..arity).rev().map(|place| index / values.pow(place) % values);
            NamedCell {
                predicate: &predicate.name,
                stage: index / tuples / points,
                point: &named.points[index / tuples % points],
                arguments: digits.map(|value| named.values[value].as_str()).collect(),
            }
        })
    })
}
