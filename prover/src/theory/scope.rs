//! Frames and valuations with names for their points, values and cells.

use std::collections::{HashMap, HashSet};
use std::fmt;

use murphy_checker::semantics::theory::Frame;
use murphy_formats::theory::spelling::CONSTANTS;
use murphy_formats::theory::{Formula, Theory as Tree, Truth};
use serde_json::{Value, json};

use super::Notation;
use super::print::item;

/// How far any result goes.
pub(super) const CLAIM: &str =
    "A finite result: it says nothing about larger frames or unbounded time.";
/// A longer list of quorums is cut short in text.
const MAX_QUORUMS_SHOWN: usize = 32;

pub(super) fn time(stutter: bool) -> &'static str {
    if stutter { "stutter" } else { "finite" }
}

pub(super) fn letter(truth: Truth) -> &'static str {
    CONSTANTS[truth as usize].0
}

fn shown(name: &str) -> String {
    item(name, Notation::Unicode)
}

/// A frame with its names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Scope {
    pub frame: Frame,
    pub points: Vec<String>,
    pub values: Vec<String>,
    /// If not, the frame's quorums are only the declared generators, and it is only to be shown.
    closed: bool,
}

impl Scope {
    /// `frame` with the declared names; or, if a search `generated` it, with fresh ones.
    pub fn new(tree: &Tree, frame: &Frame, generated: bool) -> Self {
        let (mut points, mut values) = (tree.points.clone(), tree.values.clone());
        if generated {
            points = (0..frame.points).map(|index| format!("p{index}")).collect();
            let mut taken: HashSet<&str> = tree.values.iter().map(String::as_str).collect();
            taken.extend(tree.predicates.iter().map(|(name, _)| name.as_str()));
            tree.axioms
                .iter()
                .chain(&tree.properties)
                .for_each(|(_, formula)| bound_names(formula, &mut taken));
            let fresh = |stem: &'static str| {
                (0usize..)
                    .map(move |index| format!("{stem}{index}"))
                    .filter(|name| !taken.contains(&**name))
            };
            values.extend(fresh("v").take(usize::from(tree.values.is_empty())));
            values.extend(fresh("value").take(frame.values - values.len()));
        }
        Self { frame: frame.clone(), points, values, closed: true }
    }

    /// The declarations alone, when the union closure could not be built.
    pub fn unclosed(tree: &Tree) -> Self {
        let Tree { stages, stutter, .. } = *tree;
        let (points, values, quorums) =
            (tree.points.len(), tree.values.len(), tree.quorums.clone());
        Self {
            closed: false,
            ..Self::new(tree, &Frame { points, values, stages, stutter, quorums }, false)
        }
    }

    /// The names of the points in the quorum at `index`.
    pub fn quorum(&self, index: usize) -> Vec<&str> {
        self.frame.quorums[index].iter().map(|&point| self.points[point].as_str()).collect()
    }

    pub fn quorums(&self) -> Vec<Vec<&str>> {
        (0..self.frame.quorums.len()).map(|index| self.quorum(index)).collect()
    }

    /// `{a,b}`
    pub fn set(&self, index: usize) -> String {
        format!(
            "{{{}}}",
            self.quorum(index).into_iter().map(shown).collect::<Vec<String>>().join(",")
        )
    }

    pub fn json(&self) -> Value {
        json!({
            "points": self.points,
            (if self.closed { "quorums" } else { "quorum_generators" }): self.quorums(),
            "stages": self.frame.stages,
            "time": time(self.frame.stutter),
            "values": self.values,
            "claim": CLAIM,
        })
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |names: &[String]| {
            names.iter().map(|name| shown(name)).collect::<Vec<String>>().join(" ")
        };
        let (points, values, time) =
            (list(&self.points), list(&self.values), time(self.frame.stutter));
        writeln!(
            f,
            "Scope: points {points}; values {values}; stages {}; time {time}",
            self.frame.stages
        )?;
        f.write_str(if self.closed { "Quorums:" } else { "Quorum generators:" })?;
        let count: usize = self.frame.quorums.len();
        (0..count.min(MAX_QUORUMS_SHOWN))
            .try_for_each(|index| write!(f, " {}", self.set(index)))?;
        if count > MAX_QUORUMS_SHOWN {
            write!(f, " and {} more", count - MAX_QUORUMS_SHOWN)
        } else {
            Ok(())
        }
    }
}

fn bound_names<'a>(formula: &'a Formula, names: &mut HashSet<&'a str>) {
    match formula {
        Formula::Bind(_, name, body) => {
            names.insert(name);
            bound_names(body, names);
        }
        Formula::Unary(_, operand) => bound_names(operand, names),
        Formula::Chain(_, operands) => {
            operands.iter().for_each(|operand| bound_names(operand, names))
        }
        _ => {}
    }
}

/// One cell, by name.
pub(super) struct Cell<'a> {
    pub predicate: &'a str,
    pub stage: usize,
    pub point: &'a str,
    pub arguments: Vec<&'a str>,
}

impl fmt::Display for Cell<'_> {
    /// The atom, such as `echo(red)`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<String> = self.arguments.iter().map(|name| shown(name)).collect();
        f.write_str(self.predicate)?;
        if arguments.is_empty() { Ok(()) } else { write!(f, "({})", arguments.join(", ")) }
    }
}

/// A truth value for each cell of a scope. It is displayed as a table for each stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Valuation {
    pub scope: Scope,
    pub predicates: Vec<(String, usize)>,
    pub cells: Vec<Truth>,
}

impl Valuation {
    pub fn new(tree: &Tree, scope: Scope, cells: &[Truth]) -> Self {
        Self { scope, predicates: tree.predicates.clone(), cells: cells.into() }
    }

    /// The name of each cell, in the order of `cells`.
    pub fn names(&self) -> impl Iterator<Item = Cell<'_>> {
        let Frame { points, values, stages, .. } = self.scope.frame;
        self.predicates.iter().flat_map(move |(predicate, arity)| {
            let tuples: usize = values.pow(*arity as u32);
            (0..stages * points * tuples).map(move |index| {
                let digits =
                    (0..*arity as u32).rev().map(|place| index / values.pow(place) % values);
                Cell {
                    predicate,
                    stage: index / tuples / points,
                    point: &self.scope.points[index / tuples % points],
                    arguments: digits.map(|value| self.scope.values[value].as_str()).collect(),
                }
            })
        })
    }

    pub fn json(&self) -> Value {
        let cell = |(cell, &truth): (Cell, &Truth)| {
            let Cell { predicate, stage, point, arguments } = cell;
            json!({"predicate": predicate, "time": stage, "point": point, "args": arguments, "value": letter(truth)})
        };
        self.names().zip(&self.cells).map(cell).collect()
    }
}

impl fmt::Display for Valuation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points: Vec<String> = self.scope.points.iter().map(|name| shown(name)).collect();
        // For each stage, each atom with its value at each point.
        let mut tables: Vec<Vec<(String, Vec<&str>)>> = vec![Vec::new(); self.scope.frame.stages];
        let mut rows: HashMap<(usize, String), usize> = HashMap::new();
        for (cell, &truth) in self.names().zip(&self.cells) {
            let table = &mut tables[cell.stage];
            let row: usize =
                *rows.entry((cell.stage, cell.to_string())).or_insert_with_key(|(_, atom)| {
                    table.push((atom.clone(), Vec::new()));
                    table.len() - 1
                });
            table[row].1.push(letter(truth));
        }
        for (stage, table) in tables.into_iter().enumerate().filter(|(_, table)| !table.is_empty())
        {
            let heading = (format!("stage {stage}"), points.iter().map(String::as_str).collect());
            let rows: Vec<(String, Vec<&str>)> = std::iter::once(heading).chain(table).collect();
            let width: usize = rows.iter().map(|(atom, _)| atom.chars().count()).max().unwrap_or(0);
            if stage > 0 {
                writeln!(f)?;
            }
            for (atom, entries) in rows {
                let mut line: String = pad(&atom, width);
                for (entry, point) in entries.into_iter().zip(&points) {
                    line = line + "  " + &pad(entry, point.chars().count());
                }
                writeln!(f, "  {}", line.trim_end())?;
            }
        }
        Ok(())
    }
}

/// Unlike a width in a format string, this takes any length.
fn pad(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width - text.chars().count())
}
