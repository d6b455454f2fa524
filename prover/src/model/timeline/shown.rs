//! Values as text of a bounded length.

use murphy_checker::semantics::mph::{Compound, MessageKind, Model, Value};

use crate::base::words::counted;
use crate::walk::show;

/// A person is shown so many characters of a value or a statement.
const BRIEF: usize = 200;
/// A program is given so many of a value, of which a call stack may have thousands.
const AMPLE: usize = 10_000;

/// A value, as the model would write it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    /// Its text, for a program.
    pub text: String,
    /// Whether that is only the beginning.
    pub is_cut: bool,
    /// The number of its items, if it is a collection.
    length: Option<usize>,
}

impl Shown {
    /// The value, however long.
    pub fn whole(model: &Model, value: &Value) -> Self {
        Self { text: show::value(model, value), is_cut: false, length: length(value) }
    }

    /// The value, or its beginning if it is very long.
    pub fn bounded(model: &Model, value: &Value) -> Self {
        // Each value takes at least a character, so those that are pruned stand after the cut.
        let mut room: usize = AMPLE + 1;
        Self::cut(show::value(model, &pruned(value, &mut room)), length(value))
    }

    /// A message with its arguments.
    pub fn message(model: &Model, kind: MessageKind, payload: &Value) -> Self {
        let text: String = show::call(model, show::message_name(model, kind), payload.items());
        Self::cut(text, None)
    }

    fn cut(mut text: String, length: Option<usize>) -> Self {
        let is_cut: bool = text.len() > AMPLE;
        text.truncate(text.floor_char_boundary(AMPLE));
        Self { text, is_cut, length }
    }

    /// Its text for a person. A long one ends with its size.
    pub fn brief(&self) -> String {
        if self.text.len() <= BRIEF {
            return self.text.clone();
        }
        let start: &str = &self.text[..self.text.floor_char_boundary(BRIEF)];
        // A number that is cut short would pass for a smaller one.
        let start: &str = start.rfind(", ").map_or(start, |comma| &start[..comma + ", ".len()]);
        match self.length {
            Some(length) => format!("{start}… ({})", counted(length as u64, "item")),
            None => format!("{start}…"),
        }
    }
}

/// Some source for a person: all of it, or its beginning.
pub fn shortened(source: &str) -> String {
    if source.len() <= BRIEF {
        return source.into();
    }
    format!("{}…", &source[..source.floor_char_boundary(BRIEF)])
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::Items(Compound::Seq | Compound::Set, items) => Some(items.len()),
        Value::Items(Compound::Map, items) => Some(items.len() / 2),
        _ => None,
    }
}

/// The value with only the first `room` of the values in it, at any depth.
fn pruned(value: &Value, room: &mut usize) -> Value {
    *room = room.saturating_sub(1);
    let Value::Items(compound, items) = value else { return value.clone() };
    let mut kept: Vec<Value> = Vec::new();
    for item in items.iter() {
        if *room == 0 {
            break;
        }
        kept.push(pruned(item, room));
    }
    Value::Items(*compound, kept.into())
}
