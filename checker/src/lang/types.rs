//! Declared types, and the check of a value against one. A value of the wrong shape is a type
//! error; one of the right shape but outside a range, capacity or role is a failure.

use std::ops::RangeInclusive;

use num_bigint::BigInt;

use super::*;

/// A position in [`Model::types`](super::Model::types).
pub type TypeId = u16;

#[derive(Clone, Debug)]
pub enum Type {
    Bool,
    /// With its least and greatest values, unless it is `int`.
    Int(Option<(Value, Value)>),
    /// With its role, unless it is `node`.
    Node(Option<u32>),
    Option(TypeId),
    Tuple(Vec<TypeId>),
    /// With the type of its items (for a map, of its keys and values) and its possible lengths.
    Collection(Kind, Vec<TypeId>, RangeInclusive<usize>),
    Struct(Signature),
    Enum(String, Vec<Signature>),
}

/// A message, timer, struct or variant. A variant's parameters have no names.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    pub params: Vec<String>,
    pub types: Vec<TypeId>,
}

const WIDEST_INTEGER: usize = 1 << 14;

impl Resolver<'_> {
    pub fn add_type(&mut self, declared: Type) -> Outcome<TypeId> {
        let Ok(id) = TypeId::try_from(self.model.types.len()) else {
            halt!(Limit, "too many types")
        };
        self.model.types.push(declared);
        Ok(id)
    }

    pub fn signature(
        &mut self,
        name: &syntax::Name,
        params: &[syntax::Param],
    ) -> Outcome<Signature> {
        let mut signature = Signature { name: name.text.clone(), params: vec![], types: vec![] };
        for (syntax::Name { at, text }, declared) in params {
            valid!(!signature.params.contains(text), *at, "`{text}` is declared twice");
            Self::require_few(signature.params.len(), "parameters or fields")?;
            signature.params.push(text.clone());
            signature.types.push(self.resolve_type(declared)?);
        }
        Ok(signature)
    }

    pub fn resolve_types(&mut self, types: &[syntax::Type]) -> Outcome<Vec<TypeId>> {
        types.iter().map(|declared| self.resolve_type(declared)).collect()
    }

    pub fn resolve_type(&mut self, written: &syntax::Type) -> Outcome<TypeId> {
        self.descend()?;
        let resolved = match written {
            syntax::Type::Named(name) if name.text == "bool" => Type::Bool,
            syntax::Type::Named(name) if name.text == "int" => Type::Int(None),
            syntax::Type::Named(name) if name.text == "node" => Type::Node(None),
            syntax::Type::Named(name) => match self.meaning(Space::Top, name)? {
                Meaning::Type(id) => {
                    self.depth -= 1;
                    return Ok(id);
                }
                Meaning::Role(role) if self.kind(role) != GroupKind::Monitor => {
                    Type::Node(Some(role))
                }
                _ => invalid!(name.at, "`{}` is not a type", name.text),
            },
            syntax::Type::Range(range) => {
                let Form::Binary(operator, low, high) = &*range.form else {
                    halt!(Invalid, "expected a range")
                };
                let (low, high) = (self.integer(low)?, self.integer(high)?);
                Type::Int(Some((
                    low.into(),
                    (high - u8::from(*operator == Operator::Range)).into(),
                )))
            }
            syntax::Type::Int(width) | syntax::Type::UInt(width) => {
                let bits: usize = self.size(width)?;
                let signed = matches!(written, syntax::Type::Int(_));
                ensure!(bits <= WIDEST_INTEGER, Limit, "more than {WIDEST_INTEGER} bits");
                valid!(bits > 0 || !signed, width.at, "an `Int` needs at least one bit");
                let end: BigInt = BigInt::from(1) << (bits - usize::from(signed));
                let low = if signed { -&end } else { BigInt::ZERO };
                Type::Int(Some((low.into(), (end - 1_u8).into())))
            }
            syntax::Type::Option(inner) => Type::Option(self.resolve_type(inner)?),
            syntax::Type::Tuple(items) => Type::Tuple(self.resolve_types(items)?),
            syntax::Type::Array(item, length) => {
                let length = self.size(length)?;
                Type::Collection(Kind::Seq, vec![self.resolve_type(item)?], length..=length)
            }
            syntax::Type::Seq(item, most) => self.collection(Kind::Seq, &[item], most)?,
            syntax::Type::Set(item, most) => self.collection(Kind::Set, &[item], most)?,
            syntax::Type::Map(key, item, most) => self.collection(Kind::Map, &[key, item], most)?,
        };
        self.depth -= 1;
        self.add_type(resolved)
    }

    fn collection(
        &mut self,
        kind: Kind,
        items: &[&syntax::Type],
        most: &Option<Box<Expr>>,
    ) -> Outcome<Type> {
        let items = items.iter().map(|item| self.resolve_type(item)).collect::<Outcome<_>>()?;
        let most: usize = most.as_ref().map_or(Ok(usize::MAX), |most| self.size(most))?;
        Ok(Type::Collection(kind, items, 0..=most))
    }

    fn integer(&mut self, expr: &Expr) -> Outcome<BigInt> {
        self.constant(expr, None)?.big().map_err(|stop| stop.within((expr.at, expr.end)))
    }

    /// The value of a count, capacity or bound.
    pub fn size<T: TryFrom<BigInt>>(&mut self, expr: &Expr) -> Outcome<T> {
        let Ok(size) = T::try_from(self.integer(expr)?) else {
            invalid!(expr.at, "this number is negative or too large")
        };
        Ok(size)
    }
}

impl Run<'_> {
    pub fn check(&mut self, value: &Value, declared: TypeId) -> Outcome {
        match (&self.model.types[usize::from(declared)], value) {
            (Type::Int(range), Value::Below(_) | Value::Int(_) | Value::Above(_)) => {
                if let Some((low, high)) = range
                    && (value.compare(low)?.is_lt() || value.compare(high)?.is_gt())
                {
                    halt!(
                        Failed,
                        "{} is outside {}..={}",
                        value.digits()?,
                        low.digits()?,
                        high.digits()?
                    );
                }
            }
            (Type::Bool, Value::Bool(_)) | (Type::Option(_), Value::Option(None)) => {}
            (Type::Node(None), Value::Node(_)) => {}
            (Type::Node(Some(role)), Value::Node(node)) => {
                let name = &self.model.roles[*role as usize].name;
                ensure!(node.role == *role, Failed, "the node is not a `{name}`");
            }
            (Type::Option(inner), Value::Option(Some(value))) => self.check(value, *inner)?,
            (_, Value::Items(Kind::Record(id, _), _)) if *id == declared => {}
            (Type::Tuple(types), Value::Items(Kind::Tuple, items))
                if types.len() == items.len() =>
            {
                self.check_all(items, types)?;
            }
            (Type::Collection(kind, types, lengths), Value::Items(same, items)) if kind == same => {
                self.check_all(items, types)?;
                let (length, most) = (value.length()?, lengths.end());
                ensure!(lengths.contains(&length), Failed, "{length} items in a type of {most}");
            }
            _ => halt!(Invalid, "a value is not of its declared type"),
        }
        Ok(())
    }

    /// Checks a value against its type, if it has one.
    pub fn check_any(&mut self, value: &Value, declared: Option<TypeId>) -> Outcome {
        declared.map_or(Ok(()), |declared| self.check(value, declared))
    }

    /// Checks the values against the types, which repeat.
    pub fn check_all(&mut self, values: &[Value], types: &[TypeId]) -> Outcome {
        self.charge(values.len())?;
        values.iter().zip(types.iter().cycle()).try_for_each(|(value, id)| self.check(value, *id))
    }
}
