//! Sequences, sets and maps: building them, and looking inside them.
//!
//! Positions here are among a value's flat items, in which a map's keys and values alternate.

use std::cmp::Ordering;
use std::ops::Range;

use super::Execution;
use crate::semantics::mph::costs;
use crate::semantics::mph::stop::{Evaluated, Stop};
use crate::semantics::mph::value::{Compound, Value};

/// Sets.
impl Execution<'_> {
    /// The set of some items, which may come in any order and more than once.
    pub(super) fn set_of(&self, mut items: Vec<Value>) -> Evaluated<Value> {
        self.weigh_all(&items)?;
        // Sorting merges the runs that are in order already.
        let runs = items.chunk_by(|left, right| left <= right).count();
        self.weigh_comparisons(&items, runs)?;
        items.sort();
        items.dedup();
        // Sorting accepts any values. Comparing the neighbours refuses those of different types.
        for pair in items.windows(2) {
            pair[0].compare(&pair[1])?;
        }
        Ok(Value::new(Compound::Set, items))
    }

    pub(super) fn intersection(&self, set: &Value, other: &Value) -> Evaluated<Value> {
        Ok(Value::new(Compound::Set, self.select(set, other, true)?))
    }

    pub(super) fn difference(&self, set: &Value, other: &Value) -> Evaluated<Value> {
        Ok(Value::new(Compound::Set, self.select(set, other, false)?))
    }

    pub(super) fn is_subset(&self, set: &Value, other: &Value) -> Evaluated<bool> {
        Ok(self.select(set, other, false)?.is_empty())
    }

    /// The items of one set that are `inside` another, or else those that are not.
    fn select(&self, set: &Value, other: &Value, inside: bool) -> Evaluated<Vec<Value>> {
        let items = set.items_of(Compound::Set)?;
        other.items_of(Compound::Set)?;
        let mut kept = Vec::new();
        for item in items {
            if self.is_in(item, other)? == inside {
                kept.push(item.clone());
            }
        }
        self.charge(costs::items(items.len()))?;
        Ok(kept)
    }
}

/// Looking things up.
impl Execution<'_> {
    /// `wanted in collection`. For a map it looks at the keys.
    pub(crate) fn is_in(&self, wanted: &Value, collection: &Value) -> Evaluated<bool> {
        let Value::Items(Compound::Seq, items) = collection else {
            return Ok(!self.search(collection, wanted)?.is_empty());
        };
        self.weigh_all(items)?;
        for item in items.iter() {
            if item.compare(wanted)?.is_eq() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The positions of a set's item, or of a map's key and its value. If the key is absent, that
    /// is the empty range where it would go.
    #[expect(clippy::arithmetic_side_effects, reason = "no result exceeds the number of items")]
    pub(super) fn search(&self, collection: &Value, key: &Value) -> Evaluated<Range<usize>> {
        let (items, width, length) = match collection {
            Value::Items(Compound::Set, items) => (items, 1, items.len()),
            Value::Items(Compound::Map, items) => (items, 2, items.len() / 2),
            _ => return Err(Stop::invalid("expected a Set or a Map")),
        };
        self.weigh(key)?;
        self.weigh_comparisons(std::slice::from_ref(key), length)?;
        let (mut low, mut high) = (0, length);
        while low < high {
            let middle = usize::midpoint(low, high);
            let position = width * middle;
            match items[position].compare(key)? {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(position..position + width),
                Ordering::Greater => high = middle,
            }
        }
        Ok(width * low..width * low)
    }

    /// The position of `collection[key]` in a sequence or map, if there is such an item.
    pub(super) fn find(&self, collection: &Value, key: &Value) -> Evaluated<Option<usize>> {
        match collection {
            // The value is the last of an entry's two positions.
            Value::Items(Compound::Map, _) => Ok(self.search(collection, key)?.next_back()),
            Value::Items(Compound::Seq, items) => {
                let index = usize::try_from(key.clamped()?).ok();
                Ok(index.filter(|index| *index < items.len()))
            }
            _ => Err(Stop::invalid("expected a Seq or a Map")),
        }
    }

    /// The same, failing if there is none.
    pub(crate) fn position(&self, collection: &Value, key: &Value) -> Evaluated<usize> {
        if let Some(position) = self.find(collection, key)? {
            return Ok(position);
        }
        if collection.compound() == Compound::Map {
            return Err(Stop::failed("the key is not in the map"));
        }
        let message = format!("no index {} among {} items", key.digits()?, collection.length()?);
        Err(Stop::failed(message))
    }
}

/// Sequences.
impl Execution<'_> {
    /// `[item; length]`.
    pub(crate) fn repeat(&self, item: Value, length: usize) -> Evaluated<Value> {
        self.charge(costs::items(length))?;
        self.pack(Compound::Seq, vec![item; length])
    }

    /// `items[from..to]`.
    pub(crate) fn slice(&self, items: &[Value], from: i64, to: i64) -> Evaluated<Value> {
        let length = items.len() as i64;
        if !(0 <= from && from <= to && to <= length) {
            return Err(Stop::failed(format!("no slice {from}..{to} of {length}")));
        }
        self.pack(Compound::Seq, items[from as usize..to as usize].to_vec())
    }
}
