//! Finding keys that an object has twice, of which `serde_json` silently keeps the last.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// The keys of an object that it repeats, or whose values hold an object that repeats one.
#[derive(Default)]
pub struct Repeated(pub BTreeSet<String>);

impl<'de> Deserialize<'de> for Repeated {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// Defines the methods for values that hold no keys.
macro_rules! keyless {
    ($($method:ident($($value:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $value)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for Repeated {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    keyless!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(within)) = items.next_element()? {
            self.0.extend(within);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen: BTreeSet<String> = BTreeSet::new();
        while let Some((key, Self(within))) = entries.next_entry::<String, Self>()? {
            if !seen.insert(key.clone()) || !within.is_empty() {
                self.0.insert(key);
            }
        }
        Ok(self)
    }
}
