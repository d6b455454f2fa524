//! The call stack and the values under a violated property, as the text and the page both lay them
//! out. What is too long or too deep to read is cut here.

use super::places::Places;
use crate::base::words::{counted, grouped};
use crate::model::timeline::{
    Counted, Evaluation, Frame, FrameKind, Observations, Shown, Variable, shortened,
};

/// Of a deep call stack, so many of the innermost frames are shown.
const INNER_FRAMES: usize = 8;
/// And so many of the outermost.
const OUTER_FRAMES: usize = 3;
/// The most arguments of one frame, and the most locals.
const MOST_VARIABLES: usize = 20;
/// The most items that a `count` is said to have counted.
const MOST_COUNTED: usize = 12;
/// Scopes that are deeper than this are indented no further.
const DEEPEST: usize = 8;

/// Some lines under a title.
pub struct Table {
    pub title: &'static str,
    pub rows: Vec<Row>,
}

/// One line, and how far it is indented.
pub struct Row {
    pub depth: usize,
    pub content: Content,
}

pub enum Content {
    /// It opens a frame or a scope.
    Heading(String),
    /// A name or an expression, with its value.
    Value { label: String, value: String },
    /// Any other words.
    Remark(String),
}

/// The tables of an evaluation that have any rows.
pub fn tables(evaluation: &Evaluation, places: Places) -> Vec<Table> {
    let mut tables = vec![
        Table { title: "because", rows: observations(&evaluation.assertion) },
        Table { title: "call stack, innermost first", rows: stack(&evaluation.stack, places) },
        Table { title: "where", rows: observations(&evaluation.values) },
    ];
    tables.retain(|table| !table.rows.is_empty());
    tables
}

fn heading(depth: usize, text: String) -> Row {
    Row { depth, content: Content::Heading(text) }
}

pub(super) fn remark(depth: usize, text: String) -> Row {
    Row { depth, content: Content::Remark(text) }
}

pub(super) fn value(depth: usize, label: String, value: &Shown) -> Row {
    Row { depth, content: Content::Value { label, value: grouped(&value.brief()) } }
}

pub(super) fn omitted(depth: usize, count: usize, unit: &str) -> Row {
    remark(depth, format!("… {}, which `--json` has", counted(count as u64, unit)))
}

fn stack(frames: &[Frame], places: Places) -> Vec<Row> {
    let rows_of = |frames: &[Frame]| -> Vec<Row> {
        frames.iter().flat_map(|each| frame(each, places)).collect()
    };
    // A line that stands for one frame would save nothing.
    if frames.len() <= INNER_FRAMES + 1 + OUTER_FRAMES {
        return rows_of(frames);
    }
    let (inner, rest) = frames.split_at(INNER_FRAMES);
    let (middle, outer) = rest.split_at(rest.len() - OUTER_FRAMES);
    let mut rows: Vec<Row> = rows_of(inner);
    rows.push(omitted(0, middle.len(), "more call"));
    rows.extend(rows_of(outer));
    rows
}

fn frame(frame: &Frame, places: Places) -> Vec<Row> {
    let Frame { kind, name, node, at, source, arguments, locals } = frame;
    let mut title: String = match kind {
        FrameKind::Function => format!("fn {name}"),
        FrameKind::Handler => format!("on {name}"),
        FrameKind::Range => format!("a range of {name}"),
        FrameKind::Guard => format!("the guard of {name}"),
        FrameKind::Timer | FrameKind::Action | FrameKind::Step | FrameKind::Property => {
            format!("{} {name}", kind.word())
        }
    };
    if let Some(node) = node {
        title += &format!(" in {node}");
    }
    title += &format!(", at {}", places.of(*at));
    if !source.is_empty() {
        title += &format!(": {}", shortened(source));
    }

    let mut rows: Vec<Row> = vec![heading(0, title)];
    rows.extend(arguments.iter().take(MOST_VARIABLES).map(variable));
    if arguments.len() > MOST_VARIABLES {
        rows.push(omitted(1, arguments.len() - MOST_VARIABLES, "more argument"));
    }
    // The latest locals are the nearest to the failure.
    let (earlier, latest) = locals.split_at(locals.len().saturating_sub(MOST_VARIABLES));
    if !earlier.is_empty() {
        rows.push(omitted(1, earlier.len(), "earlier local"));
    }
    rows.extend(latest.iter().map(variable));
    rows
}

fn variable(Variable { name, value: shown, is_shadowed }: &Variable) -> Row {
    value(1, if *is_shadowed { format!("{name} (shadowed)") } else { name.clone() }, shown)
}

pub(super) fn observations(all: &Observations) -> Vec<Row> {
    let mut rows: Vec<Row> = in_scope(all, None, 0);
    for (position, scope) in all.scopes.iter().enumerate() {
        let depth: usize = all.depth(position).min(DEEPEST);
        rows.push(heading(depth - 1, shortened(&scope.heading)));
        rows.extend(in_scope(all, Some(position), depth));
    }
    rows
}

fn in_scope(all: &Observations, scope: Option<usize>, depth: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for observed in all.within(scope) {
        rows.push(value(depth, observed.expression.clone(), &observed.value));
        rows.extend(observed.counted.as_ref().map(|items| remark(depth + 1, count(items))));
    }
    rows
}

fn count(Counted { items, total }: &Counted) -> String {
    let named: &[String] = &items[..items.len().min(MOST_COUNTED)];
    match total - named.len() {
        _ if named.is_empty() => "it counted nothing".into(),
        0 => format!("it counted {}", named.join(", ")),
        more => format!("it counted {} and {} more", named.join(", "), grouped(&more.to_string())),
    }
}
