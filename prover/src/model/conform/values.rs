//! From JSON to the model's values.

use std::collections::BTreeMap;

use murphy_checker::semantics::mph::{Compound, Model, Signature, Type, TypeId, Value};
use murphy_formats::ids::PartId;
use murphy_formats::text::escape;
use num_bigint::BigInt;
use serde_json::{Map, Value as Json};

use crate::walk::show;

/// A longer number would not fit in one token of the generated source.
const MOST_DIGITS: usize = 1000;
/// A message shows this many characters of a value.
const MOST_SHOWN: usize = 60;

/// A value, or the reason why some JSON is none.
pub type Converted<T = Value> = Result<T, String>;

pub struct Values<'a> {
    pub model: &'a Model,
    /// Every name for a node.
    pub nodes: &'a BTreeMap<String, PartId>,
    /// How often each key was met that names no field.
    pub other_keys: &'a mut BTreeMap<String, u64>,
}

/// Some JSON as a message shows it.
pub fn shown(json: &Json) -> String {
    let text: String = json.to_string();
    let start: String = text.chars().take(MOST_SHOWN).collect();
    format!("{}{}", escape(&start), if start.len() < text.len() { "…" } else { "" })
}

/// Counts one more `key`.
pub fn tally(counts: &mut BTreeMap<String, u64>, key: &str) {
    match counts.get_mut(key) {
        Some(count) => *count += 1,
        None => drop(counts.insert(key.into(), 1)),
    }
}

impl Values<'_> {
    pub fn node(&self, json: &Json) -> Converted<PartId> {
        let name: String = json.as_str().map_or_else(|| json.to_string(), String::from);
        self.nodes.get(&name).copied().ok_or_else(|| {
            let first = self.model.nodes.first().map(|node| Value::Node(node.id));
            let example: String = first.map(|it| show::value(self.model, &it)).unwrap_or_default();
            format!(
                "{} is no node of the model; --node 'NAME={example}' gives a node another name",
                shown(json)
            )
        })
    }

    pub fn value(&mut self, json: &Json, declared: TypeId) -> Converted {
        let model: &Model = self.model;
        match &model.types[declared] {
            Type::Any => unreachable!("only a function has type parameters"),
            Type::Bool => match (json.as_bool(), json.as_str()) {
                (Some(truth), _) => Ok(Value::Bool(truth)),
                (_, Some(word @ ("true" | "false"))) => Ok(Value::Bool(word == "true")),
                _ => Err(expected("true or false", json)),
            },
            Type::Int => integer(json),
            Type::Range { least, greatest } => {
                let value: Value = integer(json)?;
                if (least..=greatest).contains(&&value) {
                    return Ok(value);
                }
                let [least, greatest] = [least, greatest].map(|end| show::value(model, end));
                Err(format!("{} is outside {least}..={greatest}", shown(json)))
            }
            Type::Node => Ok(Value::Node(model.nodes[self.node(json)?].id)),
            Type::Role(role) => {
                let node = &model.nodes[self.node(json)?];
                if node.role != *role {
                    return Err(format!("{} is not a `{}`", shown(json), model.roles[*role].name));
                }
                Ok(Value::Node(node.id))
            }
            Type::Items { compound: Compound::Option, types, .. } => self.option(json, types[0]),
            Type::Items { compound, types, lengths } => {
                let (items, length) = self.items(json, *compound, types)?;
                if !lengths.contains(&length) {
                    let most: usize = *lengths.end();
                    return Err(format!("{} has {length} items, in a type of {most}", shown(json)));
                }
                Ok(Value::new(*compound, items))
            }
            Type::Struct(signature) => {
                let object = json.as_object().ok_or_else(|| expected("an object", json))?;
                let fields: Vec<Value> = self.fields(object, signature)?;
                Ok(Value::new(Compound::Record { of: declared, variant: 0 }, fields))
            }
            Type::Enum { name, variants } => self.variant(json, declared, name, variants),
        }
    }

    /// `{"Some": x}` is there for an option within an option.
    fn option(&mut self, json: &Json, inner: TypeId) -> Converted {
        let items: Vec<Value> = match only_entry(json) {
            Some(("Some", item)) => vec![self.value(item, inner)?],
            _ if json.is_null() => Vec::new(),
            _ => vec![self.value(json, inner)?],
        };
        Ok(Value::new(Compound::Option, items))
    }

    /// The items of a tuple or a collection, in the order of its form, and its length.
    fn items(
        &mut self,
        json: &Json,
        compound: Compound,
        types: &[TypeId],
    ) -> Converted<(Vec<Value>, usize)> {
        // Each member is one value or, for a map, a key and a value.
        let mut members: Vec<Vec<Value>> = Vec::new();
        match (compound, json) {
            (Compound::Tuple, _) => return Ok((self.tuple(json, types)?, types.len())),
            (Compound::Map, Json::Object(entries)) => {
                for (key, value) in entries {
                    let key: Value = self.value(&key.as_str().into(), types[0])?;
                    members.push(vec![key, self.value(value, types[1])?]);
                }
            }
            (Compound::Map, Json::Array(pairs)) => {
                for pair in pairs {
                    members.push(self.tuple(pair, types)?);
                }
            }
            (Compound::Map, _) => return Err(expected("an object or an array of pairs", json)),
            (_, Json::Array(items)) => {
                for item in items {
                    members.push(vec![self.value(item, types[0])?]);
                }
            }
            _ => return Err(expected("an array", json)),
        }
        if compound != Compound::Seq {
            members.sort();
            if let Some(pair) = members.windows(2).find(|pair| pair[0][0] == pair[1][0]) {
                let repeated: String = show::value(self.model, &pair[0][0]);
                return Err(format!("{} holds {repeated} twice", shown(json)));
            }
        }
        Ok((members.concat(), members.len()))
    }

    fn tuple(&mut self, json: &Json, types: &[TypeId]) -> Converted<Vec<Value>> {
        let Some(items) = json.as_array().filter(|items| items.len() == types.len()) else {
            return Err(expected(&format!("an array of {}", types.len()), json));
        };
        items.iter().zip(types).map(|(item, &declared)| self.value(item, declared)).collect()
    }

    fn fields(&mut self, object: &Map<String, Json>, of: &Signature) -> Converted<Vec<Value>> {
        for key in object.keys().filter(|key| !of.params.contains(key)) {
            tally(self.other_keys, key);
        }
        let field = |(name, &declared): (&String, &TypeId)| match object.get(name) {
            Some(json) => self.value(json, declared).map_err(|why| format!("`{name}`: {why}")),
            None => Err(format!("the field `{name}` of `{}` is missing", of.name)),
        };
        of.params.iter().zip(&of.types).map(field).collect()
    }

    fn variant(
        &mut self,
        json: &Json,
        of: TypeId,
        name: &str,
        variants: &[Signature],
    ) -> Converted {
        let (tag, content) = match only_entry(json) {
            Some((tag, content)) => (tag, Some(content)),
            None => (json.as_str().unwrap_or_default(), None),
        };
        let tag: &str = tag.strip_prefix(name).and_then(|it| it.strip_prefix("::")).unwrap_or(tag);
        let Some((position, variant)) = (0..).zip(variants).find(|(_, it)| it.name == tag) else {
            let names: Vec<&str> = variants.iter().map(|variant| variant.name.as_str()).collect();
            return Err(expected(&format!("a variant of `{name}` ({})", names.join(", ")), json));
        };
        let items: Vec<Value> = match (content, &variant.types[..]) {
            (None, []) => Vec::new(),
            (None, _) => return Err(format!("`{tag}` holds a value, so write {{\"{tag}\": …}}")),
            (Some(content), &[only]) => vec![self.value(content, only)?],
            (Some(content), types) => self.tuple(content, types)?,
        };
        Ok(Value::new(Compound::Record { of, variant: position }, items))
    }
}

fn expected(what: &str, json: &Json) -> String {
    format!("expected {what}, and found {}", shown(json))
}

fn only_entry(json: &Json) -> Option<(&str, &Json)> {
    let (key, value) = json.as_object().filter(|object| object.len() == 1)?.iter().next()?;
    Some((key, value))
}

/// A number, or a string of digits, which is how JSON carries a map's key or a large number.
fn integer(json: &Json) -> Converted {
    if let Some(small) = json.as_i64() {
        return Ok(Value::Int(small));
    }
    let text: String = json.as_str().map_or_else(|| json.to_string(), String::from);
    let digits: &str = text.strip_prefix('-').unwrap_or(&text);
    let is_plain: bool =
        digits.len() <= MOST_DIGITS && digits.bytes().all(|it| it.is_ascii_digit());
    match is_plain.then(|| text.parse::<BigInt>()) {
        Some(Ok(number)) => Ok(number.into()),
        _ if json.is_number() => {
            Err(expected("an integer", json) + "; write one beyond 64 bits as a string")
        }
        _ => Err(expected("an integer", json)),
    }
}
