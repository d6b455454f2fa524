//! Control flow, and the statements by which a step acts on the cluster.

use super::*;

/// Code that gives nothing.
fn action(body: impl Fn(&mut Run) -> Outcome + 'static) -> Outcome<Code> {
    closure(move |run| body(run).map(|()| Value::Unit))
}

impl Resolver<'_> {
    pub fn statement(&mut self, form: &Form) -> Outcome<Code> {
        match form {
            Form::Block(statements, last) => self.scoped(|this| {
                if let ([], Some(only)) = (&statements[..], last) {
                    return this.expression(only);
                }
                let statements: Vec<Code> = this.expressions(statements)?;
                let last: Code = this.optional(last.as_ref(), Value::Unit)?;
                closure(move |run| {
                    statements.iter().try_for_each(|statement| run.eval(statement).map(drop))?;
                    run.eval(&last)
                })
            }),
            Form::If(pattern, subject, then, otherwise) => {
                let (condition, then) = self.scoped(|this| {
                    let condition = this.condition(subject, pattern.as_ref())?;
                    Ok((condition, this.expression(then)?))
                })?;
                let otherwise = self.optional(otherwise.as_ref(), Value::Unit)?;
                closure(move |run| {
                    let taken: &Code = if run.test(&condition)? { &then } else { &otherwise };
                    run.eval(taken)
                })
            }
            Form::Match(subject, arms) => {
                let subject = self.expression(subject)?;
                let arms = arms.iter().map(|(pattern, guard, body)| {
                    self.scoped(|this| {
                        let pattern = this.pattern(pattern, this.scope.locals.len())?;
                        let guard = this.optional(guard.as_ref(), Value::Bool(true))?;
                        Ok((pattern, guard, this.expression(body)?))
                    })
                });
                let arms: Vec<(Pattern, Code, Code)> = arms.collect::<Outcome<_>>()?;
                closure(move |run| {
                    let value = run.eval(&subject)?;
                    for (pattern, guard, body) in &arms {
                        if run.matches(pattern, &value)? && run.test(guard)? {
                            return run.eval(body);
                        }
                    }
                    halt!(Failed, "no arm matches")
                })
            }
            // A local has no range or capacity, so its type is left to the static checker.
            Form::Let(pattern, declared, value) => {
                declared.as_ref().map(|declared| self.resolve_type(declared)).transpose()?;
                let (value, pattern) =
                    (self.expression(value)?, self.pattern(pattern, self.scope.locals.len())?);
                action(move |run| run.eval(&value).and_then(|value| run.bind(&pattern, &value)))
            }
            Form::Assign(place, operator, value) => {
                self.edit(place, operator.map_or(Edit::Assign, Edit::Update), Some(value))
            }
            Form::For(pattern, collection, body) => {
                let each = self.generator(&[(Some(pattern.clone()), collection)], body)?;
                action(move |run| {
                    run.generate(&each.clauses, each.cost, &mut |run| {
                        run.eval(&each.item).map(|_| true)
                    })
                    .map(drop)
                })
            }
            Form::Return(value) => {
                let value =
                    self.uses(RETURNS).and_then(|()| self.optional(value.as_ref(), Value::Unit))?;
                closure(move |run| {
                    run.returned = run.eval(&value)?;
                    Err(Stop::Return)
                })
            }
            Form::Assert(condition, text) => self.demand(
                condition,
                Cause::Failed,
                text.as_deref().unwrap_or("an assertion is false"),
            ),
            Form::Assume(condition) => {
                self.uses(ASSUMES).and_then(|()| self.demand(condition, Cause::Disabled, ""))
            }
            Form::Crashpoint => self.uses(CRASHES).and(action(|run| {
                if run.model.roles[run.me.role as usize].kind == GroupKind::Node {
                    ensure!(run.choose(1 + usize::from(run.may_crash))? == 0, Crashed, "");
                }
                Ok(())
            })),
            Form::Send(name, arguments, recipients) => {
                let (kind, payload) = self.signal(false, name, arguments)?;
                let recipients = self.expression(recipients)?;
                action(move |run| match (run.eval(&payload)?, run.eval(&recipients)?) {
                    (payload, Value::Items(Kind::Seq | Kind::Set, all)) => {
                        run.send(kind, &payload, &all)
                    }
                    (payload, one) => run.send(kind, &payload, &[one]),
                })
            }
            Form::Emit(name, arguments) => {
                let (kind, payload) = self.signal(false, name, arguments)?;
                action(move |run| {
                    run.eval(&payload)
                        .map(|payload| run.step.emits.push(Emission { kind, payload }))
                })
            }
            Form::Arm(name, arguments, delay) => {
                self.uses(if delay.is_some() { CLOCK } else { 0 })?;
                let (_, timer) = self.signal(true, name, arguments)?;
                let (timed, delay) =
                    (delay.is_some(), self.optional(delay.as_ref(), Value::Int(0))?);
                action(move |run| {
                    let (timer, delay) = (run.eval(&timer)?, run.eval(&delay)?);
                    let start = if timed { run.read(Read::Clock)? } else { Value::Int(0) };
                    let deadline = run.operate(Operator::Add, &start, &delay)?;
                    run.change_timers(|run, timers| run.put(timers, timer, deadline))
                })
            }
            Form::Cancel(name, arguments) => {
                let (_, timer) = self.signal(true, name, arguments)?;
                action(move |run| run.eval(&timer).and_then(|timer| run.disarm(timer)))
            }
            _ => halt!(
                Invalid,
                "a generator stands only in `[ ]` or as a built-in function's argument"
            ),
        }
    }

    fn demand(&mut self, condition: &Expr, otherwise: Cause, text: &str) -> Outcome<Code> {
        let (condition, text) = (self.expression(condition)?, text.to_owned());
        action(
            move |run| {
                if run.test(&condition)? { Ok(()) } else { Err(Stop::new(otherwise, &text)) }
            },
        )
    }

    /// The number of a timer or message, and the code that builds its arguments.
    fn signal(&mut self, is_timer: bool, name: &Name, arguments: &[Expr]) -> Outcome<(u32, Code)> {
        self.uses(SENDS)?;
        let space: Space =
            self.scope.role.filter(|_| is_timer).map_or(Space::Message, Space::Timer);
        let (number, signature) = self.signature_of(space, name, arguments.len())?;
        let kind = if is_timer { Kind::Timer(number as u16) } else { Kind::Tuple };
        Ok((number, self.construct(kind, &signature.types, arguments.iter().enumerate())?))
    }

    pub fn signature_of(
        &mut self,
        space: Space,
        name: &Name,
        arguments: usize,
    ) -> Outcome<(u32, Signature)> {
        let Meaning::Signature(number, signature) = self.meaning(space, name)? else {
            unreachable!("the namespace holds nothing else")
        };
        require_arity(name, signature.types.len(), arguments)?;
        Ok((number as u32, signature))
    }
}

impl Run<'_> {
    fn send(&mut self, kind: u32, payload: &Value, recipients: &[Value]) -> Outcome {
        self.charge(recipients.len())?;
        for recipient in recipients {
            let Value::Node(node) = recipient else { halt!(Invalid, "expected a node") };
            let (role, name) =
                (&self.model.roles[node.role as usize], self.model.message_name(kind));
            let handled: bool = role.handlers.contains_key(&kind);
            ensure!(handled, Failed, "`{}` has no handler for `{name}`", role.name);
            // Each message is later hashed or compared by itself.
            self.weigh_one(payload)?;
            let (sender, recipient) = (self.me.number, node.number);
            self.step.sends.push(Message { kind, sender, recipient, payload: payload.clone() });
        }
        Ok(())
    }

    fn change_timers(&mut self, change: impl FnOnce(&mut Self, &mut Value) -> Outcome) -> Outcome {
        let mut timers = mem::take(&mut self.state.to_mut()[TIMERS]);
        let outcome = change(self, &mut timers);
        self.state.to_mut()[TIMERS] = timers;
        outcome
    }

    pub fn disarm(&mut self, timer: Value) -> Outcome {
        self.change_timers(|run, timers| run.edit(timers, Edit::Remove, timer))
    }
}
