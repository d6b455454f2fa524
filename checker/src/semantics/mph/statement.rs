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
                let (test, yes) = self.scoped(|this| {
                    Ok((this.condition(subject, pattern.as_ref())?, this.expression(then)?))
                })?;
                let no: Code = self.optional(otherwise.as_ref(), Value::Unit)?;
                closure(move |run| if run.test(&test)? { run.eval(&yes) } else { run.eval(&no) })
            }
            Form::Match(subject, arms) => {
                let subject = self.expression(subject)?;
                let arms = arms.iter().map(|(pattern, guard, body)| {
                    self.scoped(|this| {
                        let pattern = this.pattern(pattern)?;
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
                self.optional_type(declared)?;
                let (value, pattern) = (self.expression(value)?, self.pattern(pattern)?);
                action(move |run| run.eval(&value).and_then(|value| run.bind(&pattern, &value)))
            }
            Form::Assign(place, how, value) => self.edit(place, Edit::Assign(*how), Some(value)),
            Form::For(pattern, collection, body) => {
                let turns = self.generator(&[(Some(pattern.clone()), collection)], body)?;
                action(move |run| turns.each(run, |_, _| Ok(())))
            }
            Form::Return(value) => {
                self.uses(RETURNS)?;
                let value: Code = self.optional(value.as_ref(), Value::Unit)?;
                closure(move |run| run.push(&value).and(Err(Stop::Return)))
            }
            Form::Assert(condition, text) => {
                let text: String = text.clone().unwrap_or("an assertion is false".into());
                let holds: Code = self.expression(condition)?;
                action(move |run| if run.test(&holds)? { Ok(()) } else { halt!(Failed, "{text}") })
            }
            Form::Assume(condition) => {
                let holds: Code = self.uses(ASSUMES).and_then(|()| self.expression(condition))?;
                action(move |run| if run.test(&holds)? { Ok(()) } else { halt!(Disabled, "") })
            }
            Form::Crashpoint => self.uses(CRASHES).and(action(|run| {
                let may_crash: bool = run.model.role(run.frame.me).kind == GroupKind::Node;
                if may_crash && run.choose(2 - usize::from(run.given.never_crashes))? == 1 {
                    run.crash();
                    halt!(Crashed, "");
                }
                Ok(())
            })),
            Form::Send(name, arguments, recipients) => {
                let (kind, payload) = self.signal(false, name, arguments)?;
                let recipients: Code = self.expression(recipients)?;
                action(move |run| match (&run.eval(&payload)?, run.eval(&recipients)?) {
                    (sent, Value::Items(Compound::Seq | Compound::Set, all)) => {
                        run.send(MessageKind(kind), sent, &all)
                    }
                    (sent, one) => run.send(MessageKind(kind), sent, &[one]),
                })
            }
            Form::Emit(name, arguments) => {
                let (kind, payload) = self.signal(false, name, arguments)?;
                let emission = move |payload: Value| Emission { kind: MessageKind(kind), payload };
                action(move |run| run.eval(&payload).map(|it| run.step.emits.push(emission(it))))
            }
            Form::Arm(name, arguments, delay) => {
                let timed: bool = delay.is_some();
                self.uses(if timed { CLOCK } else { 0 })?;
                let (_, timer) = self.signal(true, name, arguments)?;
                let delay: Code = self.optional(delay.as_ref(), Value::Int(0))?;
                action(move |run| {
                    let (timer, delay) = (run.eval(&timer)?, run.eval(&delay)?);
                    let start = if timed { run.read(Read::Clock)? } else { Value::Int(0) };
                    let deadline = run.operate(Operator::Add, &start, &delay)?;
                    run.set_timer(&timer, &[timer.clone(), deadline])
                })
            }
            Form::Cancel(name, arguments) => {
                let (_, timer) = self.signal(true, name, arguments)?;
                action(move |run| run.eval(&timer).and_then(|timer| run.set_timer(&timer, &[])))
            }
            _ => halt!(Invalid, "a generator stands only in `[ ]` or in a built-in function"),
        }
    }

    /// The number of a timer or message, and the code that builds its arguments.
    fn signal(&mut self, is_timer: bool, name: &Name, arguments: &[Expr]) -> Outcome<(u32, Code)> {
        self.uses(SENDS)?;
        let space = self.scope.role.filter(|_| is_timer).map_or(Space::Message, Space::Timer);
        let (number, types) = self.declared_signal(space, name, arguments.len())?;
        let kind = if is_timer { Compound::Timer(number as u16) } else { Compound::Tuple };
        Ok((number, self.construct(kind, types, arguments.iter().enumerate().collect())?))
    }

    /// The number and the types of a message or timer that is written with `count` arguments.
    pub fn declared_signal(&mut self, space: Space, name: &Name, count: usize) -> Typed<u32> {
        let Meaning::Signature(number, Signature { types, .. }) = self.meaning(space, name)? else {
            unreachable!("the namespace holds nothing else")
        };
        require_arity(name, types.len(), count).map(|()| (number as u32, types))
    }
}

impl Run<'_> {
    fn send(&mut self, kind: MessageKind, payload: &Value, recipients: &[Value]) -> Outcome {
        self.charge(recipients.len())?;
        for recipient in recipients {
            let Value::Node(node) = recipient else { halt!(Invalid, "expected a node") };
            let (role, sent) = (self.model.role(*node), &self.model.messages[kind]);
            let handled: bool = role.handlers.contains_key(&kind.0);
            ensure!(handled, Failed, "`{}` has no handler for `{}`", role.name, sent.name);
            // Each message is later hashed or compared by itself.
            self.weigh_one(payload)?;
            let (sender, recipient) = (PartId(self.frame.me.number), PartId(node.number));
            self.step.sends.push(Message { kind, sender, recipient, payload: payload.clone() });
        }
        Ok(())
    }

    /// Arms a timer, given itself and its deadline as the `entry`, or with none cancels it.
    pub fn set_timer(&mut self, timer: &Value, entry: &[Value]) -> Outcome {
        let mut timers: Value = mem::take(&mut self.state.to_mut()[TIMERS]);
        let outcome = self.replace(&mut timers, Compound::Map, timer, entry);
        self.state.to_mut()[TIMERS] = timers;
        outcome
    }
}
