//! The operators that evaluate both sides, and looking inside values.

use murphy_formats::mph::Operator;
use num_bigint::{BigInt, Sign};

use super::run::Run;
use super::stop::{Cause, Outcome, Stop, ensure, halt};
use super::{GroupKind, Kind, Read, Type, UP, Value};

impl Run<'_> {
    #[inline]
    pub fn operate(&mut self, operator: Operator, left: &Value, right: &Value) -> Outcome<Value> {
        let mut order = || self.weigh_one(right).and_then(|()| left.compare(right));
        Ok(Value::Bool(match operator {
            Operator::Equal => order()?.is_eq(),
            Operator::NotEqual => order()?.is_ne(),
            Operator::Less => order()?.is_lt(),
            Operator::LessOrEqual => order()?.is_le(),
            Operator::Greater => order()?.is_gt(),
            Operator::GreaterOrEqual => order()?.is_ge(),
            Operator::In => self.contains(right, left)?,
            _ => return self.combine(operator, left, right),
        }))
    }

    fn combine(&mut self, operator: Operator, left: &Value, right: &Value) -> Outcome<Value> {
        if let (Value::Int(left), Value::Int(right)) = (left, right) {
            let small: Option<i64> = match operator {
                Operator::Add => left.checked_add(*right),
                Operator::Subtract => left.checked_sub(*right),
                Operator::Multiply => left.checked_mul(*right),
                Operator::Divide if *right > 0 => Some(left.div_euclid(*right)),
                Operator::Remainder if *right > 0 => Some(left.rem_euclid(*right)),
                _ => None,
            };
            if let Some(small) = small {
                return Ok(Value::Int(small));
            }
        }
        match (operator, left) {
            (Operator::Add, Value::Items(Kind::Seq, items)) => {
                self.pack(Kind::Seq, [items, right.of_kind(Kind::Seq)?].concat())
            }
            (Operator::Union, _) => {
                self.set_of([left.of_kind(Kind::Set)?, right.of_kind(Kind::Set)?].concat())
            }
            (Operator::Intersection, _) => self.select(left, right, true),
            (Operator::Subtract, Value::Items(..)) => self.select(left, right, false),
            _ => self.arithmetic(operator, left.big()?, right.big()?),
        }
    }

    fn arithmetic(&mut self, operator: Operator, left: BigInt, right: BigInt) -> Outcome<Value> {
        let words = |number: &BigInt| 1 + number.bits() as usize / 64;
        self.charge(words(&left).saturating_mul(words(&right)))?;
        Ok(Value::from(match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide | Operator::Remainder => {
                ensure!(right != BigInt::ZERO, Failed, "division by zero");
                let inexact = ![Sign::NoSign, right.sign()].contains(&(&left % &right).sign());
                let floor: BigInt = &left / &right - u8::from(inexact);
                if operator == Operator::Divide { floor } else { left - floor * right }
            }
            // A range.
            _ => {
                let length: BigInt = right - &left + u8::from(operator == Operator::RangeInclusive);
                let length: usize = Value::from(length).clamped()?.max(0) as usize;
                self.charge(length.saturating_mul(words(&left)))?;
                return Ok(Value::new(
                    Kind::Seq,
                    (0..length).map(|step| (&left + step).into()).collect(),
                ));
            }
        }))
    }

    pub fn set_of(&mut self, mut items: Vec<Value>) -> Outcome<Value> {
        self.weigh(&items, 0)?;
        items.sort();
        items.dedup();
        items.windows(2).try_for_each(|pair| pair[0].compare(&pair[1]).map(drop))?;
        Ok(Value::new(Kind::Set, items))
    }

    /// The items of one set that are, or are not, in another.
    pub fn select(&mut self, set: &Value, other: &Value, inside: bool) -> Outcome<Value> {
        other.of_kind(Kind::Set)?;
        let mut kept: Vec<Value> = Vec::new();
        for item in set.of_kind(Kind::Set)? {
            if self.contains(other, item)? == inside {
                kept.push(item.clone());
            }
        }
        self.charge(set.items().len())?;
        Ok(Value::new(Kind::Set, kept))
    }

    fn contains(&mut self, collection: &Value, wanted: &Value) -> Outcome<bool> {
        let Value::Items(Kind::Seq, items) = collection else {
            return Ok(self.search(collection, wanted)?.is_ok());
        };
        self.weigh(items, 0)?;
        items.iter().try_fold(false, |found, item| Ok(found || item.compare(wanted)?.is_eq()))
    }

    /// Where a set's item or a map's key is among the flat items, or else where it would go.
    pub fn search(&mut self, collection: &Value, key: &Value) -> Outcome<Result<usize, usize>> {
        let (width, items) = match collection {
            Value::Items(Kind::Set, items) => (1, items),
            Value::Items(Kind::Map, items) => (2, items),
            _ => halt!(Invalid, "expected a Set or a Map"),
        };
        self.weigh_one(key)?;
        let (mut low, mut high) = (0, collection.length()?);
        while low < high {
            let middle: usize = low.midpoint(high);
            match items[width * middle].compare(key)? {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Ok(Ok(width * middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Ok(Err(width * low))
    }

    /// Where `collection[key]` is among the flat items of a sequence or map, if anywhere.
    pub fn find(&mut self, collection: &Value, key: &Value) -> Outcome<Option<usize>> {
        match collection {
            Value::Items(Kind::Map, _) => Ok(self.search(collection, key)?.ok().map(|at| at + 1)),
            Value::Items(Kind::Seq, items) => {
                Ok(usize::try_from(key.clamped()?).ok().filter(|at| *at < items.len()))
            }
            _ => halt!(Invalid, "expected a Seq or a Map"),
        }
    }

    /// The same, failing if it is nowhere.
    pub fn index(&mut self, collection: &Value, key: &Value) -> Outcome<usize> {
        match (self.find(collection, key)?, collection) {
            (Some(position), _) => Ok(position),
            (None, Value::Items(Kind::Map, _)) => halt!(Failed, "the key is not in the map"),
            (None, _) => {
                halt!(Failed, "no index {} among {} items", key.big()?, collection.length()?)
            }
        }
    }

    /// The position of a struct's or tuple's field.
    pub fn field_position(&self, value: &Value, name: &str) -> Outcome<usize> {
        let position: Option<usize> = match value {
            Value::Items(Kind::Tuple, items) => name.parse().ok().filter(|at| *at < items.len()),
            Value::Items(Kind::Record(id, _), _) => match &self.model.types[usize::from(*id)] {
                Type::Struct(signature) => signature.params.iter().position(|field| field == name),
                _ => None,
            },
            _ => None,
        };
        position
            .ok_or_else(|| Stop::new(Cause::Invalid, format!("this value has no field `{name}`")))
    }

    /// `value.name`.
    pub fn field(&mut self, value: &Value, name: &str) -> Outcome<Value> {
        let Value::Node(node) = value else {
            return Ok(value.items()[self.field_position(value, name)?].clone());
        };
        let role = &self.model.roles[node.role as usize];
        if name == "index" && role.kind != GroupKind::Monitor {
            return Ok(node.index.into());
        }
        ensure!(self.world.is_some(), Invalid, "only a property may read another node");
        let (part, first) = self.model.locate(*node);
        let slot: usize = match role.fields.iter().position(|field| field.name == name) {
            Some(position) => first + position,
            None if name == "up"
                && matches!(role.kind, GroupKind::Node | GroupKind::ReliableNode) =>
            {
                UP
            }
            None => halt!(Invalid, "`{}` has no field `{name}`", role.name),
        };
        self.read(Read::Slot { part, slot: slot as u32 })
    }
}
