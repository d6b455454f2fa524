//! The built-in functions, and the built-in methods that change nothing.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::{Execution, Operation, continue_if};
use crate::semantics::mph::code::Iterable;
use crate::semantics::mph::costs;
use crate::semantics::mph::stop::{Evaluated, Stop};
use crate::semantics::mph::value::{Compound, Value};

const NO_EXTREME: &str = "there is no item to take the least or greatest of";

type BuiltinFunction = fn(&mut Execution, &Iterable) -> Evaluated<Value>;

/// It is given the receiver, and the argument or else [`Value::Unit`].
type BuiltinMethod = fn(&Execution, &Value, &Value) -> Evaluated<Value>;

/// The built-in function with this name, unless that is `choose`.
pub(crate) fn builtin_function(name: &str) -> Option<BuiltinFunction> {
    Some(match name {
        "all" => all,
        "any" => any,
        "count" => count,
        "sum" => sum,
        "min" => |run, items| extreme(run, items, Ordering::Less),
        "max" => |run, items| extreme(run, items, Ordering::Greater),
        "seq" => seq,
        "set" => set,
        "map" => map,
        "subsets" => subsets,
        "min_by" => |run, keys| extreme_by(run, keys, Ordering::Less),
        "max_by" => |run, keys| extreme_by(run, keys, Ordering::Greater),
        _ => return None,
    })
}

fn all(run: &mut Execution, items: &Iterable) -> Evaluated<Value> {
    let flow = run.visit_until(items, |_, item| Ok(continue_if(item.bool()?)))?;
    Ok(Value::Bool(flow.is_continue()))
}

fn any(run: &mut Execution, items: &Iterable) -> Evaluated<Value> {
    let flow = run.visit_until(items, |_, item| Ok(continue_if(!item.bool()?)))?;
    Ok(Value::Bool(flow.is_break()))
}

fn count(run: &mut Execution, items: &Iterable) -> Evaluated<Value> {
    let mut count: i64 = 0;
    run.visit_all(items, |_, item| {
        count = count.strict_add(item.bool()?.into());
        Ok(())
    })?;
    Ok(Value::Int(count))
}

fn sum(run: &mut Execution, items: &Iterable) -> Evaluated<Value> {
    let mut sum = Value::Int(0);
    run.visit_all(items, |run, item| {
        sum = run.operate(Operation::Add, &sum, &item)?;
        Ok(())
    })?;
    Ok(sum)
}

/// The least item if `wanted` is `Less`, and the greatest if it is `Greater`.
fn extreme(run: &mut Execution, items: &Iterable, wanted: Ordering) -> Evaluated<Value> {
    let mut best: Option<Value> = None;
    run.visit_all(items, |run, item| {
        let is_better = match &best {
            Some(best) => run.order(&item, best)? == wanted,
            None => true,
        };
        if is_better {
            best = Some(item);
        }
        Ok(())
    })?;
    best.ok_or_else(|| Stop::failed(NO_EXTREME))
}

/// For `key for pattern in collection`, the first item of the collection with the `wanted` key.
fn extreme_by(run: &mut Execution, keys: &Iterable, wanted: Ordering) -> Evaluated<Value> {
    let Iterable::Generator { qualifiers, item: key, cost_per_turn } = keys else {
        unreachable!("the resolver requires a generator")
    };
    let (clause, filter) = qualifiers.split_first().expect("a generator has a clause");
    let pattern = clause.pattern.as_ref().expect("a generator begins with `for`");
    let collection = run.eval(&clause.code)?;
    let mut best: Option<(Value, usize)> = None;
    for position in 0..collection.length()? {
        run.charge(*cost_per_turn)?;
        run.bind(pattern, &collection.member(position))?;
        let _: ControlFlow<()> = run.generate(filter, *cost_per_turn, &mut |run| {
            let key = run.eval(key)?;
            let is_better = match &best {
                Some((best_key, _)) => run.order(&key, best_key)? == wanted,
                None => true,
            };
            if is_better {
                best = Some((key, position));
            }
            Ok(ControlFlow::Continue(()))
        })?;
    }
    let (_, position) = best.ok_or_else(|| Stop::failed(NO_EXTREME))?;
    Ok(collection.member(position))
}

pub(super) fn collect(run: &mut Execution, items: &Iterable) -> Evaluated<Vec<Value>> {
    let mut collected = Vec::new();
    run.visit_all(items, |_, item| {
        collected.push(item);
        Ok(())
    })?;
    Ok(collected)
}

fn seq(run: &mut Execution, items: &Iterable) -> Evaluated<Value> {
    let items = collect(run, items)?;
    run.pack(Compound::Seq, items)
}

fn set(run: &mut Execution, items: &Iterable) -> Evaluated<Value> {
    let items = collect(run, items)?;
    run.set_of(items)
}

/// The set of all the subsets. It is paid for before any is built.
fn subsets(run: &mut Execution, items: &Iterable) -> Evaluated<Value> {
    let whole = set(run, items)?;
    let cost = costs::subsets(whole.items().len());
    run.charge(cost.ok_or_else(|| Stop::limit("too many subsets"))?)?;
    let mut subsets = vec![Value::new(Compound::Set, Vec::new())];
    // The subsets that begin with a lesser item come after the empty one, and before all the others.
    for least in whole.items().iter().rev() {
        let extend = |rest: &Value| {
            Value::new(Compound::Set, [std::slice::from_ref(least), rest.items()].concat())
        };
        let extended: Vec<Value> = subsets.iter().map(extend).collect();
        subsets.splice(1..1, extended);
    }
    run.pack(Compound::Set, subsets)
}

/// The last pair for a key wins.
fn map(run: &mut Execution, pairs: &Iterable) -> Evaluated<Value> {
    let mut entries: BTreeMap<Value, Value> = BTreeMap::new();
    run.visit_all(pairs, |run, pair| {
        let [key, value] = pair.items_of(Compound::Tuple)? else {
            return Err(Stop::invalid("expected a pair"));
        };
        run.weigh(&pair)?;
        run.weigh_comparisons(std::slice::from_ref(key), entries.len())?;
        entries.insert(key.clone(), value.clone());
        Ok(())
    })?;
    // The keys must be of one type, as a set's items must.
    run.set_of(entries.keys().cloned().collect())?;
    let items = entries.into_iter().flat_map(|(key, value)| [key, value]);
    Ok(Value::new(Compound::Map, items.collect()))
}

/// The built-in method with this name and number of arguments, if it changes nothing.
pub(crate) fn builtin_method(name: &str, arity: usize) -> Option<BuiltinMethod> {
    const EMPTY: &str = "the sequence is empty";
    Some(match (name, arity) {
        ("len", 0) => |_, collection, _| Ok(Value::Int(collection.length()? as i64)),
        ("is_empty", 0) => |_, collection, _| Ok(Value::Bool(collection.length()? == 0)),
        ("first", 0) => |_, seq, _| or_fail(seq.items_of(Compound::Seq)?.first(), EMPTY),
        ("last", 0) => |_, seq, _| or_fail(seq.items_of(Compound::Seq)?.last(), EMPTY),
        ("get", 1) => get,
        ("keys", 0) => |run, map, _| column(run, map, Compound::Set, |[key, _]| key),
        ("values", 0) => |run, map, _| column(run, map, Compound::Seq, |[_, value]| value),
        ("is_subset", 1) => |run, set, other| run.is_subset(set, other).map(Value::Bool),
        ("unwrap", 0) => |_, option, _| or_fail(content(option)?, "`unwrap` of `None`"),
        ("unwrap_or", 1) => |_, option, default| Ok(content(option)?.unwrap_or(default).clone()),
        _ => return None,
    })
}

fn or_fail(item: Option<&Value>, message: &str) -> Evaluated<Value> {
    item.cloned().ok_or_else(|| Stop::failed(message))
}

/// What an option holds.
fn content(option: &Value) -> Evaluated<Option<&Value>> {
    Ok(option.items_of(Compound::Option)?.first())
}

fn get(run: &Execution, collection: &Value, key: &Value) -> Evaluated<Value> {
    Ok(match run.find(collection, key)? {
        Some(position) => Value::new(Compound::Option, vec![collection.items()[position].clone()]),
        None => Value::Items(Compound::Option, run.model.no_items.clone()),
    })
}

/// The keys or the values of a map, in the order of the keys.
fn column(
    run: &Execution,
    map: &Value,
    compound: Compound,
    pick: impl Fn(&[Value; 2]) -> &Value,
) -> Evaluated<Value> {
    map.items_of(Compound::Map)?;
    let entries = map.entries();
    run.charge(costs::items(entries.len()))?;
    Ok(Value::new(compound, entries.iter().map(pick).cloned().collect()))
}
