//! The binary operators, and looking inside values.

use std::cmp::Ordering;

use murphy_formats::mph::Operator::{Range, *};
use num_bigint::{BigInt, Sign};

use super::*;

impl Resolver<'_> {
    pub fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Outcome<Code> {
        let left: Code = self.expression(left)?;
        // Membership of a range is decided without building it.
        if let (In, Form::Binary(dots @ (Range | RangeInclusive), low, high)) =
            (operator, &*right.form)
        {
            let (low, high) = (self.expression(low)?, self.expression(high)?);
            let inclusive: bool = *dots == RangeInclusive;
            return test(move |run| {
                let all = [run.eval(&left)?, run.eval(&low)?, run.eval(&high)?];
                all.iter().try_for_each(|value| value.clamped().and(run.weigh_one(value)))?;
                let [item, low, high] = all;
                Ok(low <= item && (item < high || inclusive && item == high))
            });
        }
        let right: Code = self.expression(right)?;
        let accepted: fn(Ordering) -> bool = match operator {
            And => return test(move |run| Ok(run.test(&left)? && run.test(&right)?)),
            Or => return test(move |run| Ok(run.test(&left)? || run.test(&right)?)),
            Implies => return test(move |run| Ok(!run.test(&left)? || run.test(&right)?)),
            In => return test(move |run| run.with(&left, &right, Run::is_in)),
            Equal => Ordering::is_eq,
            NotEqual => Ordering::is_ne,
            Less => Ordering::is_lt,
            LessOrEqual => Ordering::is_le,
            Greater => Ordering::is_gt,
            GreaterOrEqual => Ordering::is_ge,
            _ => return closure(move |run| run.apply(operator, &left, &right)),
        };
        test(move |run| run.with(&left, &right, Run::order).map(accepted))
    }
}

impl Run<'_> {
    /// Evaluates two operands, and hands them on.
    #[inline]
    pub fn with<T>(
        &mut self,
        left: &Code,
        right: &Code,
        then: impl Fn(&mut Self, &Value, &Value) -> Outcome<T>,
    ) -> Outcome<T> {
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        then(self, &left, &right)
    }

    pub fn apply(&mut self, operator: Operator, left: &Code, right: &Code) -> Outcome<Value> {
        self.with(left, right, |run, left, right| run.operate(operator, left, right))
    }

    #[inline]
    pub fn order(&mut self, left: &Value, right: &Value) -> Outcome<Ordering> {
        self.weigh_one(right)?;
        left.compare(right)
    }

    /// An operator that gives an integer or a collection.
    pub fn operate(&mut self, operator: Operator, left: &Value, right: &Value) -> Outcome<Value> {
        if let (Value::Int(left), Value::Int(right)) = (left, right) {
            let small: Option<i64> = match operator {
                Add => left.checked_add(*right),
                Subtract => left.checked_sub(*right),
                Multiply => left.checked_mul(*right),
                Divide if *right > 0 => Some(left.div_euclid(*right)),
                Remainder if *right > 0 => Some(left.rem_euclid(*right)),
                _ => None,
            };
            if let Some(small) = small {
                return Ok(Value::Int(small));
            }
        }
        match (operator, left) {
            (Add, Value::Items(Kind::Seq, items)) => {
                self.pack(Kind::Seq, [items, right.of_kind(Kind::Seq)?].concat())
            }
            (Union, _) => {
                self.set_of([left.of_kind(Kind::Set)?, right.of_kind(Kind::Set)?].concat())
            }
            (Intersection, _) => self.select(left, right, true),
            (Subtract, Value::Items(..)) => self.select(left, right, false),
            _ => self.arithmetic(operator, left.big()?, right.big()?),
        }
    }

    fn arithmetic(&mut self, operator: Operator, left: BigInt, right: BigInt) -> Outcome<Value> {
        let words = |number: &BigInt| 1 + number.bits() as usize / 64;
        self.charge(words(&left).saturating_mul(words(&right)))?;
        Ok(Value::from(match operator {
            Add => left + right,
            Subtract => left - right,
            Multiply => left * right,
            Divide | Remainder => {
                ensure!(right != BigInt::ZERO, Failed, "division by zero");
                let inexact = ![Sign::NoSign, right.sign()].contains(&(&left % &right).sign());
                let floor: BigInt = &left / &right - u8::from(inexact);
                if operator == Divide { floor } else { left - floor * right }
            }
            // A range.
            _ => {
                let length: BigInt = right - &left + u8::from(operator == RangeInclusive);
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
            if self.is_in(item, other)? == inside {
                kept.push(item.clone());
            }
        }
        self.charge(set.items().len())?;
        Ok(Value::new(Kind::Set, kept))
    }

    fn is_in(&mut self, wanted: &Value, collection: &Value) -> Outcome<bool> {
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
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(Ok(width * middle)),
                Ordering::Greater => high = middle,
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
                halt!(Failed, "no index {} among {} items", key.digits()?, collection.length()?)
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
