//! Declared types, and the check of a value against one. A value of the wrong shape is a type
//! error; one of the right shape but outside a range, capacity or role is a failure.

use super::{syntax::Type as Written, *};

/// A position in [`Model::types`](super::Model::types).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u16);

impl Id for TypeId {
    fn at(position: usize) -> Self {
        Self(u16::try_from(position).expect("a model with more types is refused"))
    }

    fn index(self) -> usize {
        self.0.into()
    }
}

/// Something that was looked up, with the types of its items.
pub type Typed<T> = Outcome<(T, Vec<TypeId>)>;

pub enum Type {
    Bool,
    /// With its least and greatest values, unless it is `int`.
    Int(Option<(Value, Value)>),
    /// With its role, unless it is `node`.
    Node(Option<RoleId>),
    /// A tuple, option or collection, with its items' types, which repeat, and its lengths.
    Items(Compound, Vec<TypeId>, std::ops::RangeInclusive<usize>),
    Struct(Signature),
    Enum {
        name: String,
        variants: Vec<Signature>,
    },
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
        self.model.types.push(declared);
        (self.model.types.len() - 1)
            .try_into()
            .map(TypeId)
            .or_else(|_| halt!(Limit, "too many types"))
    }

    pub fn signature(&mut self, name: &Name, params: &[syntax::Param]) -> Outcome<Signature> {
        require_distinct(params, "parameters or fields")?;
        let types = params.iter().map(|(_, it)| self.resolve_type(it)).collect::<Outcome<_>>()?;
        let params: Vec<String> = params.iter().map(|(name, _)| name.text.clone()).collect();
        Ok(Signature { name: name.text.clone(), params, types })
    }

    pub fn resolve_types(&mut self, all: &[Written]) -> Outcome<Vec<TypeId>> {
        all.iter().map(|written| self.resolve_type(written)).collect()
    }

    pub fn optional_type(&mut self, written: &Option<Written>) -> Outcome<Option<TypeId>> {
        written.as_ref().map(|written| self.resolve_type(written)).transpose()
    }

    pub fn resolve_type(&mut self, written: &Written) -> Outcome<TypeId> {
        self.scoped(|this| this.descend().and_then(|()| this.type_form(written)))
    }

    fn type_form(&mut self, written: &Written) -> Outcome<TypeId> {
        let resolved: Type = match written {
            Written::Named(name) if name.text == "bool" => Type::Bool,
            Written::Named(name) if name.text == "int" => Type::Int(None),
            Written::Named(name) if name.text == "node" => Type::Node(None),
            Written::Named(name) => match self.meaning(Space::Top, name)? {
                Meaning::Type(id) => return Ok(id),
                Meaning::Role(role) if !self.model.is_monitor(role) => Type::Node(Some(role)),
                _ => halt!(Invalid(name.at), "`{}` is not a type", name.text),
            },
            Written::Range(range) => {
                let Form::Binary(dots, low, end) = &*range.form else { halt!(Invalid, "no range") };
                let (low, end) = (self.integer(low)?, self.integer(end)?);
                Type::Int(Some((low.into(), (end - u8::from(*dots == Operator::Range)).into())))
            }
            Written::Int(width) | Written::UInt(width) => {
                let bits: usize = self.size(width)?;
                let signed = matches!(written, Written::Int(_));
                ensure!(bits <= WIDEST_INTEGER, Limit, "more than {WIDEST_INTEGER} bits");
                ensure!(bits > 0 || !signed, Invalid(width.at), "an `Int` needs at least one bit");
                let end: BigInt = BigInt::from(1) << (bits - usize::from(signed));
                let low = if signed { -&end } else { BigInt::ZERO };
                Type::Int(Some((low.into(), (end - 1_u8).into())))
            }
            Written::Tuple(all) => {
                Type::Items(Compound::Tuple, self.resolve_types(all)?, 0..=all.len())
            }
            Written::Array(item, length) => {
                let length: usize = self.size(length)?;
                Type::Items(Compound::Seq, vec![self.resolve_type(item)?], length..=length)
            }
            Written::Option(item) => self.collection(Compound::Option, &[item], None)?,
            Written::Seq(item, most) => self.collection(Compound::Seq, &[item], most.as_deref())?,
            Written::Set(item, most) => self.collection(Compound::Set, &[item], most.as_deref())?,
            Written::Map(key, to, most) => {
                self.collection(Compound::Map, &[key, to], most.as_deref())?
            }
        };
        self.add_type(resolved)
    }

    fn collection(
        &mut self,
        kind: Compound,
        items: &[&Written],
        most: Option<&Expr>,
    ) -> Outcome<Type> {
        let items = items.iter().map(|item| self.resolve_type(item)).collect::<Outcome<_>>()?;
        Ok(Type::Items(kind, items, 0..=self.limit(most)?.unwrap_or(usize::MAX)))
    }

    fn integer(&mut self, expr: &Expr) -> Outcome<BigInt> {
        self.constant(expr, None)?.big().map_err(|stop| stop.within((expr.at, expr.end)))
    }

    /// The value of a count, capacity or bound.
    pub fn size<T: TryFrom<BigInt>>(&mut self, expr: &Expr) -> Outcome<T> {
        let size = T::try_from(self.integer(expr)?);
        size.or_else(|_| halt!(Invalid(expr.at), "this number is negative or too large"))
    }

    /// The same, if one is stated.
    pub fn limit<T: TryFrom<BigInt>>(&mut self, expr: Option<&Expr>) -> Outcome<Option<T>> {
        expr.map(|expr| self.size(expr)).transpose()
    }
}

impl Run<'_> {
    pub fn check(&self, value: &Value, declared: TypeId) -> Outcome {
        match (&self.model.types[declared], value) {
            (Type::Bool, Value::Bool(_)) | (Type::Node(None), Value::Node(_)) => {}
            (Type::Int(None), Value::Below(_) | Value::Int(_) | Value::Above(_)) => {}
            (Type::Int(Some((low, high))), Value::Below(_) | Value::Int(_) | Value::Above(_)) => {
                if value.compare(low)?.is_lt() || value.compare(high)?.is_gt() {
                    let (value, low, high) = (value.digits()?, low.digits()?, high.digits()?);
                    halt!(Failed, "{value} is outside {low}..={high}");
                }
            }
            (Type::Node(Some(role)), Value::Node(node)) => {
                let name = &self.model.roles[*role].name;
                ensure!(node.role == *role, Failed, "the node is not a `{name}`");
            }
            (_, Value::Items(Compound::Record { of: id, .. }, _)) if *id == declared => {}
            (Type::Items(kind, types, lengths), Value::Items(other, items))
                if kind.agrees(*other, types.len() == items.len()) =>
            {
                self.check_all(items, types)?;
                let length: usize =
                    if *kind == Compound::Map { items.len() / 2 } else { items.len() };
                let most: usize = *lengths.end();
                ensure!(lengths.contains(&length), Failed, "{length} items in a type of {most}");
            }
            _ => halt!(Invalid, "a value is not of its declared type"),
        }
        Ok(())
    }

    /// Checks a value against its type, if it has one.
    pub fn check_any(&self, value: &Value, declared: Option<TypeId>) -> Outcome {
        declared.map_or(Ok(()), |declared| self.check(value, declared))
    }

    /// Checks the values against the types, which repeat.
    pub fn check_all(&self, values: &[Value], types: &[TypeId]) -> Outcome {
        self.charge(values.len())?;
        values.iter().zip(types.iter().cycle()).try_for_each(|(value, id)| self.check(value, *id))
    }
}
