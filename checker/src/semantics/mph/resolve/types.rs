//! From a type as it is written to a [`Type`].

use murphy_formats::mph::{Expr, Form, Name, Operator, Type as Written};
use num_bigint::BigInt;

use super::names::{Meaning, Namespace};
use super::{Resolved, Resolver};
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::types::Type;
use crate::semantics::mph::value::{Compound, TypeId};

/// The most bits in `Int<N>` and `UInt<N>`.
const MOST_BITS: usize = 1 << 14;

/// The integers from `least` up to `end`, which is left out.
fn range_before(least: BigInt, end: BigInt) -> Type {
    Type::Range { least: least.into(), greatest: (end - 1_u8).into() }
}

fn times_two_to_the(factor: i8, exponent: usize) -> BigInt {
    BigInt::from(factor) << exponent
}

impl Resolver<'_> {
    pub(super) fn add_type(&mut self, resolved: Type) -> Resolved<TypeId> {
        if self.model.types.len() >= TypeId::COUNT {
            return Err(Stop::limit("too many types"));
        }
        Ok(self.model.types.add(resolved))
    }

    pub(super) fn resolve_type(&mut self, written: &Written) -> Resolved<TypeId> {
        self.nested(|this| this.type_form(written))
    }

    pub(super) fn optional_type(&mut self, written: Option<&Written>) -> Resolved<Option<TypeId>> {
        written.map(|written| self.resolve_type(written)).transpose()
    }

    pub(super) fn resolve_types<'w>(
        &mut self,
        all: impl IntoIterator<Item = &'w Written>,
    ) -> Resolved<Vec<TypeId>> {
        all.into_iter().map(|written| self.resolve_type(written)).collect()
    }

    fn type_form(&mut self, written: &Written) -> Resolved<TypeId> {
        let resolved = match written {
            Written::Named(name) => return self.named_type(name),
            Written::Range(range) => self.range_type(range)?,
            Written::UInt(width) => {
                range_before(BigInt::ZERO, times_two_to_the(1, self.width(width)?))
            }
            Written::Int(width) => {
                let Some(bits) = self.width(width)?.checked_sub(1) else {
                    return Err(Stop::invalid("an `Int` needs at least one bit").at(width.at));
                };
                range_before(times_two_to_the(-1, bits), times_two_to_the(1, bits))
            }
            // A tuple of another length has the wrong shape, so it never gets as far as `lengths`.
            Written::Tuple(items) => {
                let types = self.resolve_types(items)?;
                Type::Items { compound: Compound::Tuple, types, lengths: 0..=items.len() }
            }
            Written::Array { item, length } => {
                let length = self.size(length)?;
                let types = vec![self.resolve_type(item)?];
                Type::Items { compound: Compound::Seq, types, lengths: length..=length }
            }
            Written::Option(item) => self.collection_type(Compound::Option, &[item], None)?,
            Written::Seq { item, capacity } => {
                self.collection_type(Compound::Seq, &[item], capacity.as_deref())?
            }
            Written::Set { item, capacity } => {
                self.collection_type(Compound::Set, &[item], capacity.as_deref())?
            }
            Written::Map { key, value, capacity } => {
                self.collection_type(Compound::Map, &[key, value], capacity.as_deref())?
            }
        };
        self.add_type(resolved)
    }

    fn named_type(&mut self, name: &Name) -> Resolved<TypeId> {
        let resolved = match name.text.as_str() {
            "bool" => Type::Bool,
            "int" => Type::Int,
            "node" => Type::Node,
            text if self.type_params.contains(text) => Type::Any,
            text => match self.meaning(Namespace::Top, name)? {
                Meaning::Type(declared) => return Ok(declared),
                Meaning::Role(role) if !self.model.is_monitor(role) => Type::Role(role),
                _ => return Err(Stop::invalid(format!("`{text}` is not a type")).at(name.at)),
            },
        };
        self.add_type(resolved)
    }

    fn range_type(&mut self, range: &Expr) -> Resolved<Type> {
        let Form::Binary(dots, low, high) = &*range.form else {
            unreachable!("the parser makes a range's type of `..` or `..=`")
        };
        let low = self.integer(low)?;
        let high = self.integer(high)?;
        if *dots == Operator::RangeInclusive {
            return Ok(Type::Range { least: low.into(), greatest: high.into() });
        }
        Ok(range_before(low, high))
    }

    fn width(&mut self, width: &Expr) -> Resolved<usize> {
        let bits = self.size(width)?;
        if bits > MOST_BITS {
            return Err(Stop::limit(format!("more than {MOST_BITS} bits")));
        }
        Ok(bits)
    }

    fn collection_type(
        &mut self,
        compound: Compound,
        items: &[&Written],
        capacity: Option<&Expr>,
    ) -> Resolved<Type> {
        let types = self.resolve_types(items.iter().copied())?;
        let capacity = self.optional_size(capacity)?.unwrap_or(usize::MAX);
        Ok(Type::Items { compound, types, lengths: 0..=capacity })
    }
}
