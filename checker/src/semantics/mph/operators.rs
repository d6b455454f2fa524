//! The binary operators, and looking inside values.

use super::{Operator::Range, Operator::*, *};

/// What is done with two operands, once they are evaluated.
pub type Binary<T> = fn(&Run, &Value, &Value) -> Outcome<T>;

impl Resolver<'_> {
    pub fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Outcome<Code> {
        let (left, form) = (self.expression(left)?, &*right.form);
        let (In, Form::Binary(dots @ (Range | RangeInclusive), low, high)) = (operator, form)
        else {
            return operation(operator, left, self.expression(right)?);
        };
        // Membership of a range is decided without building it.
        let (low, high, dots) = (self.expression(low)?, self.expression(high)?, *dots);
        test(move |run| {
            let all @ [item, low, high] = &[run.eval(&left)?, run.eval(&low)?, run.eval(&high)?];
            all.iter().try_for_each(|value| value.clamped().and(run.weigh_one(value)))?;
            Ok(low <= item && (item < high || dots == RangeInclusive && item == high))
        })
    }
}

pub fn operation(operator: Operator, left: Code, right: Code) -> Outcome<Code> {
    let accepted: fn(Ordering) -> bool = match operator {
        And => return test(move |run| Ok(run.test(&left)? && run.test(&right)?)),
        Or => return test(move |run| Ok(run.test(&left)? || run.test(&right)?)),
        Implies => return test(move |run| Ok(!run.test(&left)? || run.test(&right)?)),
        In => return test(move |run| run.with(&left, &right, |run, a, b| run.is_in(a, b))),
        Equal => Ordering::is_eq,
        NotEqual => Ordering::is_ne,
        Less => Ordering::is_lt,
        LessOrEqual => Ordering::is_le,
        Greater => Ordering::is_gt,
        GreaterOrEqual => Ordering::is_ge,
        _ => return closure(move |run| run.apply(operator, &left, &right)),
    };
    test(move |run| run.with(&left, &right, |run, a, b| run.order(a, b)).map(accepted))
}

impl Run<'_> {
    /// Evaluates two operands, and hands them on.
    #[inline(always)]
    pub fn with<T>(&mut self, left: &Code, right: &Code, then: Binary<T>) -> Outcome<T> {
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        then(self, &left, &right)
    }

    fn apply(&mut self, operator: Operator, left: &Code, right: &Code) -> Outcome<Value> {
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        self.operate(operator, &left, &right)
    }

    pub fn order(&self, left: &Value, right: &Value) -> Outcome<Ordering> {
        self.weigh_one(right).and_then(|()| left.compare(right))
    }

    /// An operator that gives an integer or a collection.
    pub fn operate(&self, operator: Operator, left: &Value, right: &Value) -> Outcome<Value> {
        let small: Option<i64> = match (operator, left, right) {
            (Add, Value::Int(left), Value::Int(right)) => left.checked_add(*right),
            (Subtract, Value::Int(left), Value::Int(right)) => left.checked_sub(*right),
            (Multiply, Value::Int(left), Value::Int(right)) => left.checked_mul(*right),
            (Divide, Value::Int(left), Value::Int(right @ 1..)) => Some(left.div_euclid(*right)),
            (Remainder, Value::Int(left), Value::Int(right @ 1..)) => Some(left.rem_euclid(*right)),
            _ => None,
        };
        let joined = |kind: Compound| Ok([left.of_kind(kind)?, right.of_kind(kind)?].concat());
        match (operator, left) {
            _ if let Some(small) = small => Ok(Value::Int(small)),
            (Add, Value::Items(..)) => self.pack(Compound::Seq, joined(Compound::Seq)?),
            (Union, _) => self.set_of(joined(Compound::Set)?),
            (Intersection, _) => Ok(Value::new(Compound::Set, self.select(left, right, true)?)),
            (Subtract, Value::Items(..)) => {
                Ok(Value::new(Compound::Set, self.select(left, right, false)?))
            }
            _ => self.arithmetic(operator, left.big()?, right.big()?),
        }
    }

    fn arithmetic(&self, operator: Operator, left: BigInt, right: BigInt) -> Outcome<Value> {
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
                let items = (0..length).map(|step| (&left + step).into());
                return Ok(Value::new(Compound::Seq, items.collect()));
            }
        }))
    }

    pub fn set_of(&self, mut items: Vec<Value>) -> Outcome<Value> {
        self.weigh(&items, 0)?;
        items.sort();
        items.dedup();
        items.windows(2).try_for_each(|pair| pair[0].compare(&pair[1]).map(drop))?;
        Ok(Value::new(Compound::Set, items))
    }

    /// The items of one set that are, or are not, in another.
    pub fn select(&self, set: &Value, other: &Value, inside: bool) -> Outcome<Vec<Value>> {
        let (items, _, mut kept) =
            (set.of_kind(Compound::Set)?, other.of_kind(Compound::Set)?, Vec::new());
        for item in items {
            kept.extend((self.is_in(item, other)? == inside).then(|| item.clone()));
        }
        self.charge(items.len()).map(|()| kept)
    }

    fn is_in(&self, wanted: &Value, collection: &Value) -> Outcome<bool> {
        let Value::Items(Compound::Seq, items) = collection else {
            return Ok(!self.search(collection, wanted)?.is_empty());
        };
        self.weigh(items, 0)?;
        items.iter().try_fold(false, |found, item| Ok(found || item.compare(wanted)?.is_eq()))
    }

    /// Where a set's item or a map's entry is among the flat items. If it is absent, that is the
    /// empty range where it would go.
    pub fn search(&self, collection: &Value, key: &Value) -> Outcome<super::Range<usize>> {
        let Value::Items(kind @ (Compound::Set | Compound::Map), items) = collection else {
            halt!(Invalid, "expected a Set or a Map")
        };
        let width: usize = 1 + usize::from(*kind == Compound::Map);
        self.weigh_one(key)?;
        let (mut low, mut high) = (0, items.len() / width);
        while low < high {
            let middle: usize = low.midpoint(high);
            match items[width * middle].compare(key)? {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(width * middle..width * (middle + 1)),
                Ordering::Greater => high = middle,
            }
        }
        Ok(width * low..width * low)
    }

    /// Where `collection[key]` is among the flat items of a sequence or map, if anywhere.
    pub fn find(&self, collection: &Value, key: &Value) -> Outcome<Option<usize>> {
        match collection {
            Value::Items(Compound::Map, _) => Ok(self.search(collection, key)?.next_back()),
            Value::Items(Compound::Seq, all) => {
                Ok(key.clamped()?.try_into().ok().filter(|at| *at < all.len()))
            }
            _ => halt!(Invalid, "expected a Seq or a Map"),
        }
    }

    /// The same, failing if it is nowhere.
    pub fn index(&self, all: &Value, key: &Value) -> Outcome<usize> {
        match self.find(all, key)? {
            Some(position) => Ok(position),
            None if all.kind() == Compound::Map => halt!(Failed, "the key is not in the map"),
            None => halt!(Failed, "no index {} among {} items", key.digits()?, all.length()?),
        }
    }

    /// The position of a struct's or tuple's field.
    pub fn field_position(&self, value: &Value, name: &str) -> Outcome<usize> {
        let position: Option<usize> = match value {
            Value::Items(Compound::Tuple, items) => {
                name.parse().ok().filter(|at| *at < items.len())
            }
            Value::Items(Compound::Record { of: id, .. }, _) => match &self.model.types[*id] {
                Type::Struct(signature) => signature.params.iter().position(|field| field == name),
                _ => None,
            },
            _ => None,
        };
        position.map_or_else(|| halt!(Invalid, "this value has no field `{name}`"), Ok)
    }

    /// `value.name`.
    pub fn field(&mut self, value: &Value, name: &str) -> Outcome<Value> {
        let Value::Node(node) = value else {
            return Ok(value.items()[self.field_position(value, name)?].clone());
        };
        let role: &Role = self.model.role(*node);
        if name == "index" && role.kind != GroupKind::Monitor {
            return Ok(node.index.into());
        }
        ensure!(self.given.world.is_some(), Invalid, "only a property may read another node");
        let Home { part, first_slot: first } = self.model.locate(*node);
        let is_node = matches!(role.kind, GroupKind::Node | GroupKind::ReliableNode);
        let slot: usize = match role.fields.iter().position(|field| field.name == name) {
            Some(position) => first + position,
            None if name == "up" && is_node => UP,
            None => halt!(Invalid, "`{}` has no field `{name}`", role.name),
        };
        self.read(Read::Slot { part, slot: slot as u32 })
    }
}
