//! The difference between two states, as the smallest parts of fields that changed.
//!
//! A short value is shown whole. A long one is shown by what came and went, or else a timeline that
//! grows it would take quadratic room.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Compound, Model, Type, Value};

use super::state::Owner;
use crate::walk::show;

/// A value that is made of more plain values than this is long.
const MOST_IN_A_SHORT_VALUE: usize = 16;
/// How far the items of a long sequence are looked for, once some before them came or went.
const FURTHEST_SHIFT: usize = 8;

/// A field, or a part of one, that an event changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Such as `Replica[0].balance[1]`. In a long sequence it may be a slice such as `log[2..3]`,
    /// counted after the changes before it, and for a long set it is a test such as `7 in seen`.
    pub place: String,
    /// The old value, unless this is a new key of a map or a new last item of a long sequence.
    pub before: Option<String>,
    /// The new value, unless that key or item was removed.
    pub after: Option<String>,
}

/// The smallest parts of fields in which two states differ.
pub fn changes(model: &Model, owners: &[Owner], before: &Cluster, after: &Cluster) -> Vec<Change> {
    let mut comparison = Comparison { model, found: Vec::new() };
    for owner in owners {
        let old_fields = owner.fields(&before.parts[owner.part]);
        let new_fields = owner.fields(&after.parts[owner.part]);
        for ((name, old), (_, new)) in old_fields.zip(new_fields) {
            if old != new {
                comparison.values(owner.path(name), old, new);
            }
        }
    }
    comparison.found
}

struct Comparison<'m> {
    model: &'m Model,
    found: Vec<Change>,
}

impl Comparison<'_> {
    /// Compares two values that differ.
    fn values(&mut self, place: String, old: &Value, new: &Value) {
        let (&Value::Items(kind, _), &Value::Items(new_kind, _)) = (old, new) else {
            return self.whole(place, Some(old), Some(new));
        };
        let is_long: bool = is_long(old) || is_long(new);
        let (olds, news) = (old.items(), new.items());
        let model: &Model = self.model;
        match kind {
            _ if kind != new_kind => self.whole(place, Some(old), Some(new)),
            Compound::Map => self.maps(&place, olds, news),
            Compound::Seq if is_long => self.long_sequences(&place, olds, news),
            Compound::Set if is_long => self.long_sets(&place, olds, news),
            _ if olds.len() != news.len() => self.whole(place, Some(old), Some(new)),
            Compound::Seq => self.pairs(olds, news, |index| format!("{place}[{index}]")),
            Compound::Record { of, .. } if let Type::Struct(signature) = &model.types[of] => {
                self.pairs(olds, news, |index| format!("{place}.{}", signature.params[index]));
            }
            _ if !is_long => self.whole(place, Some(old), Some(new)),
            Compound::Option => self.pairs(olds, news, |_| format!("{place}.unwrap()")),
            _ => self.pairs(olds, news, |index| format!("{place}.{index}")),
        }
    }

    fn whole(&mut self, place: String, old: Option<&Value>, new: Option<&Value>) {
        let [before, after] = [old, new].map(|value| value.map(|it| show::value(self.model, it)));
        self.found.push(Change { place, before, after });
    }

    /// Compares the items at each index that both lists have.
    fn pairs(&mut self, old: &[Value], new: &[Value], place: impl Fn(usize) -> String) {
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            if old != new {
                self.values(place(index), old, new);
            }
        }
    }

    fn maps(&mut self, place: &str, old: &[Value], new: &[Value]) {
        let mut keys: Vec<&Value> = old.iter().chain(new).step_by(2).collect();
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            let (old, new) = (entry(old, key), entry(new, key));
            if old == new {
                continue;
            }
            let place = format!("{place}[{}]", show::value(self.model, key));
            match (old, new) {
                (Some(old), Some(new)) => self.values(place, old, new),
                _ => self.whole(place, old, new),
            }
        }
    }

    fn long_sets(&mut self, place: &str, old: &[Value], new: &[Value]) {
        for (own, other, was_in) in [(old, new, true), (new, old, false)] {
            for item in own.iter().filter(|item| other.binary_search(item).is_err()) {
                let place = format!("{} in {place}", show::value(self.model, item));
                self.whole(place, Some(&Value::Bool(was_in)), Some(&Value::Bool(!was_in)));
            }
        }
    }

    /// Between the items that both begin and end with, some come or go, some are compared in
    /// pairs, and then some more come or go.
    fn long_sequences(&mut self, place: &str, old: &[Value], new: &[Value]) {
        let start: usize = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[start..], &new[start..]);
        let from_the_end = old.iter().rev().zip(new.iter().rev());
        let same_end: usize = from_the_end.take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);

        let Shift { gone, come } = Shift::best(old, new);
        self.slice(place, start, &old[..gone], &new[..come]);
        let (old, new, start) = (&old[gone..], &new[come..], start + come);
        self.pairs(old, new, |index| format!("{place}[{}]", start + index));

        let paired: usize = old.len().min(new.len());
        let (old, new, start) = (&old[paired..], &new[paired..], start + paired);
        if same_end == 0 && old.len() + new.len() == 1 {
            self.whole(format!("{place}[{start}]"), old.first(), new.first());
        } else {
            self.slice(place, start, old, new);
        }
    }

    fn slice(&mut self, place: &str, start: usize, old: &[Value], new: &[Value]) {
        if old != new {
            let place = format!("{place}[{start}..{}]", start + old.len());
            let [old, new] = [old, new].map(|it| Value::Items(Compound::Seq, it.to_vec().into()));
            self.whole(place, Some(&old), Some(&new));
        }
    }
}

/// How many items have gone from the front of a list, or come there.
#[derive(Clone, Copy, Default)]
struct Shift {
    gone: usize,
    come: usize,
}

impl Shift {
    /// The one that leaves the fewest items to show.
    fn best(old: &[Value], new: &[Value]) -> Self {
        let items_to_show = |&Self { gone, come }: &Self| {
            let (old, new) = (&old[gone..], &new[come..]);
            let unequal: usize = old.iter().zip(new).filter(|(old, new)| old != new).count();
            gone + come + unequal + old.len().abs_diff(new.len())
        };
        let none = Self::default();
        // A few entries of an array have changed in their places, whatever their neighbours hold.
        if old.len() == new.len() && items_to_show(&none) <= FURTHEST_SHIFT {
            return none;
        }
        let removals = (0..=FURTHEST_SHIFT.min(old.len())).map(|gone| Self { gone, come: 0 });
        let insertions = (1..=FURTHEST_SHIFT.min(new.len())).map(|come| Self { gone: 0, come });
        removals.chain(insertions).min_by_key(items_to_show).unwrap_or(none)
    }
}

fn is_long(value: &Value) -> bool {
    fn plain_values(value: &Value) -> usize {
        let first_items = value.items().iter().take(MOST_IN_A_SHORT_VALUE + 1);
        first_items.map(plain_values).sum::<usize>().max(1)
    }
    plain_values(value) > MOST_IN_A_SHORT_VALUE
}

fn entry<'a>(map: &'a [Value], key: &Value) -> Option<&'a Value> {
    let (pairs, _) = map.as_chunks::<2>();
    pairs.binary_search_by(|pair| pair[0].cmp(key)).ok().map(|position| &pairs[position][1])
}
