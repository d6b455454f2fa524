//! Properties, whole or split into instances.
//!
//! An `invariant` or `settled` is true exactly when all its instances are. A `reachable` is true only
//! if one of its instances is; the converse fails where an earlier instance's evaluation fails.

use super::*;

pub struct Property {
    pub name: String,
    pub kind: PropertyKind,
    /// Its body is what stands inside the leading generators, which are its clauses.
    pub routine: Routine,
}

/// A property or an action, with values for the first names that its clauses bind.
#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// The number of the property. It is 0 for an action.
    pub of: usize,
    pub values: Vec<Value>,
    /// The number of leading clauses that those values have passed.
    clauses: usize,
    /// What stopped the next clause, if there is one.
    pub(super) failure: Option<Failure>,
}

/// Something that a property reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Read {
    Slot { part: PartId, slot: u32 },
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
    pub fn whole(of: usize) -> Self {
        Self { of, ..Self::default() }
    }
}

impl Resolver<'_> {
    pub fn property(&mut self, kind: PropertyKind, name: String, mut body: &Expr) -> Outcome {
        let quantifier = if kind == PropertyKind::Reachable { "any" } else { "all" };
        let mut clauses: Vec<WrittenClause> = Vec::new();
        while let Form::Call(function, arguments) = &*body.form
            && function.text == quantifier
            && !self.is_callable(quantifier)
            && let Some((more, item)) = generator_in(arguments)
        {
            clauses.extend(more);
            body = item;
        }
        let scope = Scope { what: "a property", allowed: OBSERVES, ..Scope::default() };
        let routine = self.routine(scope, (&[], &clauses), body)?;
        self.model.properties.push(Property { name, kind, routine });
        Ok(())
    }
}

impl Run<'_> {
    /// Lists the ways through a routine's clauses after the first `done`. A clause that fails, or
    /// needs what the world does not give, stands as one instance for all that lies beyond it.
    pub fn expand(&mut self, routine: &Routine, done: usize, found: &mut Vec<Instance>) -> Outcome {
        let (mut locals, mut failure) = (routine.scope.locals.len(), None);
        if let Some(next @ [clause]) = routine.clauses.get(done..=done) {
            let before: usize = found.len();
            let rest = &mut |run: &mut Run| run.expand(routine, done + 1, found).map(|()| true);
            let outcome = generate(self, next, routine.scope.cost, rest);
            match outcome.map_err(|stop| stop.within(routine.span)) {
                Err(Stop::Halt(halt)) if matches!(halt.cause, Cause::Failed | Cause::Needs(_)) => {
                    found.truncate(before);
                    self.charge(halt.message.len() / 16)?;
                    (locals, failure) = (clause.locals, Some(halt.failure()));
                }
                outcome => return outcome.map(drop),
            }
        }
        let values: Vec<Value> = self.stack[..locals].to_vec();
        found.push(Instance { of: 0, values, clauses: done, failure });
        Ok(())
    }
}

impl Model {
    /// Splits the leading `all` (for a `reachable`, `any`) for as far as its clauses read no state.
    pub fn instances(&self, of: usize) -> Result<Vec<Instance>> {
        let (routine, mut found) = (&self.properties[of].routine, Vec::<Instance>::new());
        // An assignment to a bound name would carry over from one instance to the next.
        if routine.scope.assigned.iter().any(|local| *local < routine.scope.locals.len()) {
            return Ok(vec![Instance::whole(of)]);
        }
        let mut run = Run::new(self, &[], Given { world: Some(&|_| None), ..Given::default() });
        let expanded = run.open(routine).and_then(|()| run.expand(routine, 0, &mut found));
        expanded.map_err(|stop| self.error(stop.open()))?;
        Ok(found.into_iter().map(|instance| Instance { of, ..instance }).collect())
    }

    /// Evaluates an instance in a world.
    pub fn evaluate(&self, instance: &Instance, world: World) -> Result<Truth> {
        let Property { kind, routine, .. } = &self.properties[instance.of];
        let mut run = Run::new(self, &[], Given { world: Some(world), ..Given::default() });
        run.stack.extend_from_slice(&instance.values);
        let (rest, cost) = (&routine.clauses[instance.clauses..], routine.scope.cost);
        let stops_at: bool = *kind == PropertyKind::Reachable;
        let visit = &mut |run: &mut Run| Ok(run.test(&routine.body)? != stops_at);
        let ended = run.open(routine).and_then(|()| generate(&mut run, rest, cost, visit));
        match ended.map_err(|stop| stop.within(routine.span).open()) {
            Ok(finished) => Ok(if finished == stops_at { Truth::False } else { Truth::True }),
            Err(Halt { cause: Cause::Needs(read), .. }) => Ok(Truth::Needs(read)),
            Err(failure) if failure.cause == Cause::Failed => Ok(Truth::Failed(failure.failure())),
            Err(failure) => Err(self.error(failure)),
        }
    }
}
