//! Calls: of declared functions, of the built-in ones, and of the methods that change nothing.

use super::*;

/// A generator or, with no clauses, a collection.
pub struct Source {
    pub clauses: Vec<Clause>,
    pub item: Code,
    pub cost: usize,
}

pub struct CallSite {
    pub arguments: Vec<Code>,
    /// How deep it is in its routine.
    pub nesting: usize,
}

impl Source {
    /// Visits the items until `visit` gives false.
    fn all(&self, run: &mut Run, mut visit: impl FnMut(&mut Run, Value) -> Going) -> Going {
        if !self.clauses.is_empty() {
            let turn = &mut |run: &mut Run| run.eval(&self.item).and_then(|item| visit(run, item));
            return generate(run, &self.clauses, self.cost, turn);
        }
        let items: Value = run.eval(&self.item)?;
        run.charge(items.length()?)?;
        (0..items.length()?).try_fold(true, |going, at| Ok(going && visit(run, items.member(at))?))
    }

    /// Visits every item.
    pub fn each(&self, run: &mut Run, mut visit: impl FnMut(&Run, Value) -> Outcome) -> Outcome {
        self.all(run, |run, item| visit(run, item).map(|()| true)).map(drop)
    }

    fn collect(&self, run: &mut Run) -> Outcome<Vec<Value>> {
        let mut items: Vec<Value> = Vec::new();
        self.all(run, |_, item| {
            items.push(item);
            Ok(true)
        })?;
        Ok(items)
    }

    /// The first item that stands to every other in this order, or equals it.
    fn extreme(&self, run: &mut Run, order: Ordering) -> Outcome<Value> {
        let mut best: Option<Value> = None;
        self.each(run, |run, item| {
            let found: Ordering = best.as_ref().map_or(Ok(order), |best| run.order(&item, best))?;
            best = if found == order { Some(item) } else { best.take() };
            Ok(())
        })?;
        present(best.as_ref(), "there is no item to take the least or greatest of")
    }

    fn map(&self, run: &mut Run) -> Outcome<Value> {
        let mut entries = std::collections::BTreeMap::<Value, Value>::new();
        self.each(run, |run, pair| {
            let [key, item] = pair.of_kind(Compound::Tuple)? else {
                halt!(Invalid, "expected a pair")
            };
            run.weigh_one(&pair).map(|()| drop(entries.insert(key.clone(), item.clone())))
        })?;
        run.set_of(entries.keys().cloned().collect())?;
        Ok(Value::new(Compound::Map, entries.into_iter().flat_map(<[Value; 2]>::from).collect()))
    }
}

fn present(value: Option<&Value>, otherwise: &str) -> Outcome<Value> {
    value.cloned().ok_or_else(|| Stop::new(Cause::Failed, otherwise))
}

/// The built-in function with this name.
fn function(name: &str) -> Outcome<fn(&Source, &mut Run) -> Outcome<Value>> {
    Ok(match name {
        "all" => |source, run| Ok(Value::Bool(source.all(run, |_, item| item.bool())?)),
        "any" => |source, run| Ok(Value::Bool(!source.all(run, |_, item| Ok(!item.bool()?))?)),
        "count" => |source, run| {
            let mut count: i64 = 0;
            source.each(run, |_, item| item.bool().map(|truth| count += i64::from(truth)))?;
            Ok(Value::Int(count))
        },
        "sum" => |source, run| {
            let mut sum = Value::Int(0);
            let add = |run: &Run, item| run.operate(Operator::Add, &sum, &item).map(|it| sum = it);
            source.each(run, add).map(|()| sum)
        },
        "min" => |source, run| source.extreme(run, Ordering::Less),
        "max" => |source, run| source.extreme(run, Ordering::Greater),
        "seq" => |source, run| source.collect(run).and_then(|items| run.pack(Compound::Seq, items)),
        "set" => |source, run| source.collect(run).and_then(|items| run.set_of(items)),
        "map" => Source::map,
        "choose" => |source, run| {
            let mut items: Vec<Value> = source.collect(run)?;
            Ok(items.swap_remove(run.choose(items.len())?))
        },
        _ => halt!(Invalid, "there is no function `{name}`"),
    })
}

/// The built-in method with this name and number of arguments, if it changes nothing.
fn method(name: &str, arguments: usize) -> Option<Binary<Value>> {
    fn half(run: &Run, map: &Value, kind: Compound, skip: usize) -> Outcome<Value> {
        let items = map.of_kind(Compound::Map)?.iter().skip(skip).step_by(2);
        run.charge(items.len()).map(|()| Value::new(kind, items.cloned().collect()))
    }
    Some(match (name, arguments) {
        ("len", 0) => |_, value, _| Ok(Value::Int(value.length()? as i64)),
        ("is_empty", 0) => |_, value, _| Ok(Value::Bool(value.length()? == 0)),
        ("first", 0) => {
            |_, it, _| present(it.of_kind(Compound::Seq)?.first(), "the sequence is empty")
        }
        ("last", 0) => {
            |_, it, _| present(it.of_kind(Compound::Seq)?.last(), "the sequence is empty")
        }
        ("get", 1) => |run, value, key| match run.find(value, key)? {
            Some(at) => Ok(Value::new(Compound::Option, vec![value.items()[at].clone()])),
            None => Ok(Value::Items(Compound::Option, run.model.no_items.clone())),
        },
        ("keys", 0) => |run, map, _| half(run, map, Compound::Set, 0),
        ("values", 0) => |run, map, _| half(run, map, Compound::Seq, 1),
        ("is_subset", 1) => |run, set, of| Ok(Value::Bool(run.select(set, of, false)?.is_empty())),
        ("unwrap", 0) => {
            |_, it, _| present(it.of_kind(Compound::Option)?.first(), "`unwrap` of `None`")
        }
        ("unwrap_or", 1) => {
            |_, it, or| Ok(it.of_kind(Compound::Option)?.first().unwrap_or(or).clone())
        }
        _ => return None,
    })
}

impl Resolver<'_> {
    /// The namespace of the current role's function with this name, if it has one.
    pub fn own(&self, name: &Name) -> Option<Space> {
        self.scope.role.map(Space::Function).filter(|own| self.declares(*own, &name.text))
    }

    fn call_site(&mut self, exprs: &[Expr]) -> Outcome<CallSite> {
        Ok(CallSite { nesting: self.depth - self.scope.depth, arguments: self.expressions(exprs)? })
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
        self.uses(function.routine.scope.effects | if own.is_some() { READS } else { 0 })?;
        let site: CallSite = self.call_site(arguments)?;
        closure(move |run| run.call(id, None, &site))
    }

    pub fn builtin(&mut self, name: &str, arguments: &[Expr]) -> Outcome<Code> {
        let function = function(name)?;
        self.uses(if name == "choose" { CHOOSES } else { 0 })?;
        let plain = |item: Code| Source { clauses: Vec::new(), item, cost: 0 };
        let source: Source = match (name, arguments) {
            _ if let Some((loops, item)) = generator_in(arguments) => {
                self.generator(&loops, item)?
            }
            (_, [collection]) => plain(self.expression(collection)?),
            ("set" | "map", []) | ("min" | "max", [_, _]) => {
                plain(self.list(Compound::Seq, arguments)?)
            }
            _ => halt!(Invalid, "`{name}` does not take {} arguments", arguments.len()),
        };
        closure(move |run| function(&source, run))
    }

    /// `receiver.name(arguments)`: a node's function if the receiver turns out to be a node.
    pub fn method(&mut self, receiver: &Expr, name: &Name, arguments: &[Expr]) -> Outcome<Code> {
        let (Name { at, text }, count) = (name.clone(), arguments.len());
        if self.is_self(receiver) && self.own(name).is_some() {
            return self.call(name, arguments);
        } else if let Some(edit) = editing_method(&text, count) {
            return self.edit(receiver, edit, arguments.first());
        }
        let builtin: Option<Binary<Value>> = method(&text, count);
        if builtin.is_none() {
            let mut known: bool = false;
            for role in self.model.roles.ids() {
                self.lookup(Space::Function(role), &text)?;
                known |= self.model.observer(role, &text, count).is_some();
            }
            ensure!(known, Invalid(at), "no method `{text}` fits here and changes nothing");
            self.uses(PEEKS)?;
        }
        let (receiver, site) = (self.receiver(receiver)?, self.call_site(arguments)?);
        closure(move |run| match (&run.eval(&receiver)?, builtin) {
            (Value::Node(node), _) => match run.model.observer(node.role, &text, count) {
                Some(id) if run.given.world.is_some() => run.call(id, Some(*node), &site),
                _ => halt!(Invalid, "`{text}` cannot be called on this node from here"),
            },
            (value, Some(builtin)) => {
                let argument = site.arguments.first().map_or(Ok(Value::Unit), |it| run.eval(it))?;
                builtin(run, value, &argument)
            }
            (_, None) => halt!(Invalid, "this value has no method `{text}`"),
        })
    }
}

impl Model {
    /// A role's function with this name, if a property may call it with so many arguments.
    fn observer(&self, role: RoleId, name: &str, arguments: usize) -> Option<usize> {
        let id: usize = *self.roles[role].functions.get(name)?;
        let Function { params, routine, .. } = &self.functions[id];
        (params.len() == arguments && routine.scope.effects & !OBSERVES == 0).then_some(id)
    }
}
