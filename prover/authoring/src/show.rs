//! Values, messages and timers as a model would write them.

use murphy_checker::semantics::mph::{Compound, Message, MessageKind, Model, Type, Value};
use murphy_formats::ids::PartId;

/// An expression that gives the value.
pub fn value(model: &Model, shown: &Value) -> String {
    match shown {
        Value::Unit => "()".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Below(number) | Value::Above(number) => number.to_string(),
        Value::Node(node) => {
            let role = &model.roles[node.role];
            if role.indexed { format!("{}[{}]", role.name, node.index) } else { role.name.clone() }
        }
        Value::Items(kind, items) => compound(model, *kind, items),
    }
}

fn compound(model: &Model, kind: Compound, items: &[Value]) -> String {
    match kind {
        Compound::Tuple if items.len() == 1 => format!("({},)", list(model, items)),
        Compound::Tuple | Compound::Timer(_) => format!("({})", list(model, items)),
        Compound::Option => call(model, if items.is_empty() { "None" } else { "Some" }, items),
        Compound::Seq => format!("[{}]", list(model, items)),
        Compound::Set if items.is_empty() => "set()".into(),
        Compound::Set => format!("set([{}])", list(model, items)),
        Compound::Map if items.is_empty() => "map()".into(),
        Compound::Map => {
            let pairs = items.chunks(2).map(|pair| compound(model, Compound::Tuple, pair));
            format!("map([{}])", pairs.collect::<Vec<String>>().join(", "))
        }
        Compound::Record { of: id, variant } => match &model.types[id] {
            Type::Enum { name, variants } => {
                call(model, &format!("{name}::{}", variants[usize::from(variant)].name), items)
            }
            Type::Struct(signature) => {
                let fields = signature.params.iter().zip(items);
                let fields = fields.map(|(name, item)| format!("{name}: {}", value(model, item)));
                format!("{}({})", signature.name, fields.collect::<Vec<String>>().join(", "))
            }
            _ => unreachable!("a record is a struct or an enum"),
        },
    }
}

fn list(model: &Model, items: &[Value]) -> String {
    items.iter().map(|item| value(model, item)).collect::<Vec<String>>().join(", ")
}

/// `Name(a, b)`, or `Name` alone with no arguments: a message, timer, action or variant.
pub fn call(model: &Model, name: &str, arguments: &[Value]) -> String {
    if arguments.is_empty() { name.into() } else { format!("{name}({})", list(model, arguments)) }
}

/// The name of a kind of message.
pub fn message_name(model: &Model, kind: MessageKind) -> &str {
    &model.messages[kind].name
}

/// A message's name and payload, without its sender and recipient.
pub fn message(model: &Model, message: &Message) -> String {
    call(model, message_name(model, message.kind), message.payload.items())
}

/// The armed timer at a position among those of a node in this state.
pub fn timer(model: &Model, node: PartId, state: &[Value], position: u32) -> Option<String> {
    let (timer, armed) = model.armed(node, state, position)?;
    Some(call(model, &timer.signature.name, armed.items()))
}
