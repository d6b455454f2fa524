//! The operators that compute a value. Arithmetic is exact: it is done on `i64`s where the result
//! fits one, and on integers of any size otherwise.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use super::Execution;
use crate::semantics::mph::costs;
use crate::semantics::mph::stop::{Evaluated, Stop};
use crate::semantics::mph::value::{Compound, Value};

/// A binary operator that gives an integer or a collection.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    /// `+`, which also joins sequences.
    Add,
    /// `-`, which also subtracts sets.
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Range,
    RangeInclusive,
    Union,
    Intersection,
}

/// The longest range that is built once, when its model is loaded.
const LONGEST_CONSTANT_RANGE: i64 = 32;

impl Operation {
    /// The result for two small integers, where that is small enough to keep with the code.
    pub fn on_constants(self, left: i64, right: i64) -> Option<Value> {
        let end = match self {
            Self::Range => right,
            Self::RangeInclusive => right.checked_add(1)?,
            _ => return self.on_small(left, right).map(Value::Int),
        };
        let is_short = end.checked_sub(left)? <= LONGEST_CONSTANT_RANGE;
        is_short.then(|| Value::new(Compound::Seq, (left..end).map(Value::Int).collect()))
    }

    /// The result for two small integers, where that is a small integer and quick to find.
    #[inline]
    fn on_small(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            // Euclidean division rounds down only if the divisor is positive.
            Self::Divide | Self::Remainder if right <= 0 => None,
            Self::Divide => Some(left.div_euclid(right)),
            Self::Remainder => Some(left.rem_euclid(right)),
            Self::Range | Self::RangeInclusive | Self::Union | Self::Intersection => None,
        }
    }
}

/// The quotient, rounded down.
fn floor_divide(left: &BigInt, right: &BigInt) -> Evaluated<BigInt> {
    if right.sign() == Sign::NoSign {
        return Err(Stop::failed("division by zero"));
    }
    // `/` rounds towards zero, which is upwards if there is a remainder and the signs differ.
    let remainder = left % right;
    let rounded_up = remainder.sign() != Sign::NoSign && remainder.sign() != right.sign();
    Ok(left / right - u8::from(rounded_up))
}

impl Execution<'_> {
    /// The order of two values. Comparing stops within the smaller, so weighing one is enough.
    pub(crate) fn order(&self, left: &Value, right: &Value) -> Evaluated<Ordering> {
        self.weigh(right)?;
        left.compare(right)
    }

    /// `item in low..high`, or `item in low..=high`, without building the range.
    pub(crate) fn is_in_range(
        &self,
        item: &Value,
        low: &Value,
        high: &Value,
        inclusive: bool,
    ) -> Evaluated<bool> {
        for value in [item, low, high] {
            if !value.is_integer() {
                return Err(Stop::invalid("expected an integer"));
            }
            self.weigh(value)?;
        }
        let below_high = if inclusive { item <= high } else { item < high };
        Ok(low <= item && below_high)
    }

    #[inline]
    pub(crate) fn operate(
        &self,
        operation: Operation,
        left: &Value,
        right: &Value,
    ) -> Evaluated<Value> {
        if let (Value::Int(left), Value::Int(right)) = (left, right)
            && let Some(small) = operation.on_small(*left, *right)
        {
            return Ok(Value::Int(small));
        }
        self.operate_on_any(operation, left, right)
    }

    fn operate_on_any(
        &self,
        operation: Operation,
        left: &Value,
        right: &Value,
    ) -> Evaluated<Value> {
        let has_items = matches!(left, Value::Items(..));
        let joined = |compound| -> Evaluated<Vec<Value>> {
            Ok([left.items_of(compound)?, right.items_of(compound)?].concat())
        };
        let integers = || self.integers(left, right);
        match operation {
            Operation::Add if has_items => self.pack(Compound::Seq, joined(Compound::Seq)?),
            Operation::Subtract if has_items => self.difference(left, right),
            Operation::Union => self.set_of(joined(Compound::Set)?),
            Operation::Intersection => self.intersection(left, right),
            Operation::Add => integers().map(|(left, right)| Value::from(left + right)),
            Operation::Subtract => integers().map(|(left, right)| Value::from(left - right)),
            Operation::Multiply => integers().map(|(left, right)| Value::from(left * right)),
            Operation::Divide => {
                let (left, right) = integers()?;
                Ok(Value::from(floor_divide(&left, &right)?))
            }
            Operation::Remainder => {
                let (left, right) = integers()?;
                let quotient = floor_divide(&left, &right)?;
                Ok(Value::from(left - quotient * right))
            }
            Operation::Range => {
                let (first, end) = integers()?;
                self.range(&first, end - &first)
            }
            Operation::RangeInclusive => {
                let (first, last) = integers()?;
                self.range(&first, last - &first + 1_u8)
            }
        }
    }

    /// Two operands that must be integers, charged for one operation.
    fn integers(&self, left: &Value, right: &Value) -> Evaluated<(BigInt, BigInt)> {
        let (left, right) = (left.integer()?, right.integer()?);
        self.charge(costs::arithmetic(&left, &right))?;
        Ok((left, right))
    }

    /// The sequence of `length` integers from `first` on. It is empty if that is negative.
    fn range(&self, first: &BigInt, length: BigInt) -> Evaluated<Value> {
        let length = Value::from(length).clamped()?.max(0) as usize;
        self.charge(costs::range(first, length))?;
        if let Ok(first) = i64::try_from(first)
            && let Some(end) = first.checked_add(length as i64)
        {
            return Ok(Value::new(Compound::Seq, (first..end).map(Value::Int).collect()));
        }
        let items = (0..length).map(|offset| Value::from(first + offset));
        Ok(Value::new(Compound::Seq, items.collect()))
    }
}
