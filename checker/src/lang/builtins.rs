//! Calls: of declared functions, of the built-in ones, and of the methods that change nothing.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::*;

/// A generator or, with no clauses, a collection.
pub struct Source {
    pub clauses: Vec<Clause>,
    pub item: Code,
    pub cost: usize,
}

impl Source {
    /// Visits the items until `visit` gives false, and says whether it never did.
    fn each(
        &self,
        run: &mut Run,
        mut visit: impl FnMut(&mut Run, Value) -> Outcome<bool>,
    ) -> Outcome<bool> {
        if !self.clauses.is_empty() {
            return run.generate(&self.clauses, self.cost, &mut |run| {
                run.eval(&self.item).and_then(|item| visit(run, item))
            });
        }
        let collection = run.eval(&self.item)?;
        run.charge(collection.length()?)?;
        (0..collection.length()?)
            .try_fold(true, |going, at| Ok(going && visit(run, collection.member(at))?))
    }

    fn fold<T>(
        &self,
        run: &mut Run,
        mut total: T,
        add: impl Fn(&mut Run, &mut T, Value) -> Outcome,
    ) -> Outcome<T> {
        self.each(run, |run, item| add(run, &mut total, item).map(|()| true))?;
        Ok(total)
    }

    fn collect(&self, run: &mut Run) -> Outcome<Vec<Value>> {
        self.fold(run, Vec::new(), |_, items, item| {
            items.push(item);
            Ok(())
        })
    }

    /// The item that stands to every other in this order, or equals it.
    fn extreme(&self, run: &mut Run, order: Ordering) -> Outcome<Value> {
        let best = self.fold(run, None, |run, best: &mut Option<Value>, item| {
            if best.as_ref().map_or(Ok(order), |best| run.order(&item, best))? == order {
                *best = Some(item);
            }
            Ok(())
        })?;
        present(best, "there is no item to take the least or greatest of")
    }

    fn map(&self, run: &mut Run) -> Outcome<Value> {
        let entries = self.fold(run, BTreeMap::new(), |run, entries, pair| {
            let [key, value] = pair.of_kind(Kind::Tuple)? else {
                halt!(Invalid, "expected a pair")
            };
            run.weigh_one(&pair)?;
            entries.insert(key.clone(), value.clone());
            Ok(())
        })?;
        run.set_of(entries.keys().cloned().collect())?;
        Ok(Value::new(Kind::Map, entries.into_iter().flat_map(<[Value; 2]>::from).collect()))
    }
}

fn present(value: Option<Value>, otherwise: &str) -> Outcome<Value> {
    value.ok_or_else(|| Stop::new(Cause::Failed, otherwise))
}

/// The built-in function with this name.
fn function(name: &str) -> Option<fn(&Source, &mut Run) -> Outcome<Value>> {
    Some(match name {
        "all" => |source, run| Ok(Value::Bool(source.each(run, |_, item| item.bool())?)),
        "any" => |source, run| Ok(Value::Bool(!source.each(run, |_, item| Ok(!item.bool()?))?)),
        "count" => |source, run| {
            source
                .fold(run, 0, |_, count, item| item.bool().map(|truth| *count += i64::from(truth)))
                .map(Value::Int)
        },
        "sum" => |source, run| {
            source.fold(run, Value::Int(0), |run, sum, item| {
                run.operate(Operator::Add, sum, &item).map(|more| *sum = more)
            })
        },
        "min" => |source, run| source.extreme(run, Ordering::Less),
        "max" => |source, run| source.extreme(run, Ordering::Greater),
        "seq" => |source, run| source.collect(run).and_then(|items| run.pack(Kind::Seq, items)),
        "set" => |source, run| source.collect(run).and_then(|items| run.set_of(items)),
        "map" => Source::map,
        "choose" => |source, run| {
            let mut items: Vec<Value> = source.collect(run)?;
            Ok(items.swap_remove(run.choose(items.len())?))
        },
        _ => return None,
    })
}

type Method = fn(&mut Run, &Value, &Value) -> Outcome<Value>;

/// The built-in method with this name and number of arguments, if it changes nothing.
fn method(name: &str, arguments: usize) -> Option<Method> {
    fn option(value: &Value) -> Outcome<Option<Value>> {
        let Value::Option(inner) = value else { halt!(Invalid, "expected an Option") };
        Ok(inner.as_deref().cloned())
    }
    fn half(run: &mut Run, map: &Value, kind: Kind, skip: usize) -> Outcome<Value> {
        run.charge(map.length()?)?;
        Ok(Value::new(
            kind,
            map.of_kind(Kind::Map)?.iter().skip(skip).step_by(2).cloned().collect(),
        ))
    }
    const EMPTY: &str = "the sequence is empty";
    Some(match (name, arguments) {
        ("len", 0) => |_, value, _| Ok(Value::Int(value.length()? as i64)),
        ("is_empty", 0) => |_, value, _| Ok(Value::Bool(value.length()? == 0)),
        ("first", 0) => |_, value, _| present(value.of_kind(Kind::Seq)?.first().cloned(), EMPTY),
        ("last", 0) => |_, value, _| present(value.of_kind(Kind::Seq)?.last().cloned(), EMPTY),
        ("get", 1) => |run, value, key| {
            Ok(Value::Option(run.find(value, key)?.map(|at| Rc::new(value.items()[at].clone()))))
        },
        ("keys", 0) => |run, map, _| half(run, map, Kind::Set, 0),
        ("values", 0) => |run, map, _| half(run, map, Kind::Seq, 1),
        ("is_subset", 1) => {
            |run, set, of| Ok(Value::Bool(run.select(set, of, false)?.length()? == 0))
        }
        ("unwrap", 0) => |_, value, _| present(option(value)?, "`unwrap` of `None`"),
        ("unwrap_or", 1) => |_, value, other| Ok(option(value)?.unwrap_or_else(|| other.clone())),
        _ => return None,
    })
}

impl Resolver<'_> {
    /// The namespace of the current role's function with this name, if it has one.
    pub fn own(&self, name: &Name) -> Option<Space> {
        self.scope.role.map(Space::Function).filter(|own| self.declares(*own, &name.text))
    }

    /// `name(arguments)`. A declared function hides a built-in one.
    pub fn call(&mut self, name: &Name, arguments: &[Expr]) -> Outcome<Code> {
        let own: Option<Space> = self.own(name);
        if own.is_none() && !self.is_callable(&name.text) {
            return self.builtin(&name.text, arguments);
        }
        let Meaning::Function(id) = self.meaning(own.unwrap_or(Space::Top), name)? else {
            ensure!(arguments.is_empty(), Invalid, "the fields of a struct are given by name");
            return self.structure(name, &[]);
        };
        let function = &self.model.functions[id];
        require_arity(name, function.params.len(), arguments.len())?;
        self.uses(function.routine.effects | if own.is_some() { READS } else { 0 })?;
        let (arguments, nesting) = (self.expressions(arguments)?, self.nesting());
        closure(move |run| run.call(&run.model.functions[id], None, &arguments, nesting))
    }

    pub fn builtin(&mut self, name: &str, arguments: &[Expr]) -> Outcome<Code> {
        let Some(function) = function(name) else {
            halt!(Invalid, "there is no function `{name}`")
        };
        self.uses(if name == "choose" { CHOOSES } else { 0 })?;
        let item: Code = match (name, arguments) {
            (_, [only]) if let Form::Generator(item, loops, filter) = &*only.form => {
                let source = self.generator(&clauses(loops, filter), item)?;
                return closure(move |run| function(&source, run));
            }
            (_, [collection]) => self.expression(collection)?,
            ("set" | "map", []) | ("min" | "max", [_, _]) => {
                self.construct(Kind::Seq, &[], arguments.iter().enumerate())?
            }
            _ => halt!(Invalid, "`{name}` does not take {} arguments", arguments.len()),
        };
        let source = Source { clauses: Vec::new(), item, cost: 0 };
        closure(move |run| function(&source, run))
    }

    /// `receiver.name(arguments)`: a node's function if the receiver turns out to be a node.
    pub fn method(&mut self, receiver: &Expr, name: &Name, arguments: &[Expr]) -> Outcome<Code> {
        let builtin: Option<Method> = method(&name.text, arguments.len());
        let Name { at, text } = name.clone();
        if builtin.is_none() {
            let mut callable = false;
            for role in 0..self.model.roles.len() as u32 {
                if let Some(Meaning::Function(id)) = self.lookup(Space::Function(role), &text)? {
                    callable |= self.model.functions[id].observes(arguments.len());
                }
            }
            valid!(callable, at, "no method `{text}` takes these arguments and changes nothing");
            self.uses(PEEKS)?;
        }
        let (receiver, arguments) = (self.receiver(receiver)?, self.expressions(arguments)?);
        let nesting: usize = self.nesting();
        closure(move |run| match (&run.eval(&receiver)?, builtin) {
            (Value::Node(node), _) => {
                let id = run.model.roles[node.role as usize].functions.get(&text);
                let function = id.map(|id| &run.model.functions[*id]);
                match function.filter(|function| function.observes(arguments.len())) {
                    Some(function) if run.world.is_some() => {
                        run.call(function, Some(*node), &arguments, nesting)
                    }
                    _ => halt!(Invalid, "`{text}` cannot be called on this node from here"),
                }
            }
            (value, Some(builtin)) => {
                let argument = arguments.first().map_or(Ok(Value::Unit), |code| run.eval(code))?;
                builtin(run, value, &argument)
            }
            (_, None) => halt!(Invalid, "this value has no method `{text}`"),
        })
    }
}

impl Function {
    /// Whether a property may call it with so many arguments.
    fn observes(&self, arguments: usize) -> bool {
        self.params.len() == arguments && self.routine.effects & !OBSERVES == 0
    }
}
