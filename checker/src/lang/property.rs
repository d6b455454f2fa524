//! Properties, whole or split into instances.
//!
//! An `invariant` or `settled` is true exactly when all its instances are. A `reachable` is true only
//! if one of its instances is; the converse fails where an earlier instance's evaluation fails.

use super::*;

pub struct Property {
    pub name: String,
    pub kind: PropertyKind,
    /// Its body is what stands inside the leading generators, and its names are those they bind.
    pub routine: Routine,
}

/// A property with values for the first names of its routine.
#[derive(Clone, Debug)]
pub struct Instance {
    pub property: usize,
    pub values: Vec<Value>,
    /// The number of leading clauses that those values have passed.
    clauses: usize,
}

/// Something that a property reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Read {
    Slot { part: u32, slot: u32 },
    Clock,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Truth {
    True,
    False,
    Failed(Failure),
    /// The world did not give this.
    Needs(Read),
}

impl Instance {
    /// A property that is not split.
    pub fn whole(property: usize) -> Self {
        Self { property, values: Vec::new(), clauses: 0 }
    }
}

impl Resolver<'_> {
    pub fn property(&mut self, kind: PropertyKind, name: String, mut body: &Expr) -> Outcome {
        let quantifier = if kind == PropertyKind::Reachable { "any" } else { "all" };
        let mut clauses: Vec<WrittenClause> = Vec::new();
        while let Form::Call(function, arguments) = &*body.form
            && function.text == quantifier
            && !self.is_callable(quantifier)
            && let [only] = &arguments[..]
            && let Form::Generator(item, loops, filter) = &*only.form
        {
            clauses.extend(names::clauses(loops, filter));
            body = item;
        }
        let routine =
            self.routine(Scope::new("a property", OBSERVES, None), &[], &clauses, body)?;
        self.model.properties.push(Property { name, kind, routine });
        Ok(())
    }
}

impl Model {
    /// A run that reads `world`, and has no state of its own.
    pub fn observer<'a>(&'a self, world: World<'a>) -> Run<'a> {
        let mut run = Run::new(self, &[], 0);
        run.world = Some(world);
        run
    }

    /// Splits the leading `all` (for a `reachable`, `any`) for as far as its clauses read no state.
    pub fn instances(&self, property: usize) -> Result<Vec<Instance>, Error> {
        let routine = &self.properties[property].routine;
        // An assignment to a bound name would carry over from one instance to the next.
        if routine.rebinds {
            return Ok(vec![Instance::whole(property)]);
        }
        let (mut run, mut found) = (self.observer(&|_| None), Vec::<Binding>::new());
        let expanded = run.open(routine).and_then(|()| run.expand(routine, 0, &mut found));
        expanded.map_err(|stop| self.error(stop.open()))?;
        let instance = |Binding { clauses, values, .. }| Instance { property, values, clauses };
        Ok(found.into_iter().map(instance).collect())
    }

    /// Evaluates an instance in a world, which gives `None` for what is not known.
    pub fn evaluate(&self, instance: &Instance, world: World) -> Result<Truth, Error> {
        let Property { kind, routine, .. } = &self.properties[instance.property];
        let (mut run, stops_at) = (self.observer(world), *kind == PropertyKind::Reachable);
        run.stack.clone_from(&instance.values);
        let finished = run.open(routine).and_then(|()| {
            let rest = &routine.clauses[instance.clauses..];
            run.generate(rest, routine.cost, &mut |run| Ok(run.test(&routine.body)? != stops_at))
        });
        match finished.map_err(|stop| stop.within(routine.span).open()) {
            Ok(finished) => Ok(if finished == stops_at { Truth::False } else { Truth::True }),
            Err((Cause::Failed, failure)) => Ok(Truth::Failed(failure)),
            Err((Cause::Needs(read), _)) => Ok(Truth::Needs(read)),
            Err(stop) => Err(self.error(stop)),
        }
    }
}
