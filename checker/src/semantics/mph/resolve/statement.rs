//! Control flow, assignment, and the statements by which a step acts on the cluster.

use murphy_formats::ids::Id;
use murphy_formats::mph::{self as syntax, Expr, Form, Name, Operator};
use murphy_formats::text::Span;

use super::names::Namespace;
use super::routine::WrittenQualifier;
use super::{Resolved, Resolver};
use crate::semantics::mph::code::{Code, LocalOrField, Pattern};
use crate::semantics::mph::costs;
use crate::semantics::mph::effects::Effects;
use crate::semantics::mph::evaluate::{Change, Edit, Operation, PathStep};
use crate::semantics::mph::model::MessageKind;
use crate::semantics::mph::step::Emission;
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::value::{Compound, Value};

/// An arm of a `match`.
struct MatchArm {
    pattern: Pattern,
    guard: Code,
    body: Code,
}

/// Control flow.
impl Resolver<'_> {
    pub(super) fn block(
        &mut self,
        span: Span,
        statements: &[Expr],
        value: Option<&Expr>,
    ) -> Resolved<Code> {
        self.scoped(|this| {
            if let ([], Some(only)) = (statements, value) {
                return this.expression(only);
            }
            let statements = this.expressions(statements)?;
            let value = this.or_unit(value)?;
            Ok(Code::value(span, move |run| {
                for statement in &statements {
                    run.eval(statement)?;
                }
                run.eval(&value)
            }))
        })
    }

    /// `if` or, with a pattern, `if let`. The pattern's names are in scope only in the first branch.
    pub(super) fn conditional(
        &mut self,
        span: Span,
        pattern: Option<&syntax::Pattern>,
        subject: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
    ) -> Resolved<Code> {
        let (condition, then) = self.scoped(|this| {
            let condition = match pattern {
                Some(pattern) => this.match_test(subject, pattern)?,
                None => this.expression(subject)?,
            };
            Ok((condition, this.expression(then)?))
        })?;
        let otherwise = self.or_unit(otherwise)?;
        Ok(Code::value(span, move |run| {
            if run.test(&condition)? { run.eval(&then) } else { run.eval(&otherwise) }
        }))
    }

    pub(super) fn match_arms(
        &mut self,
        span: Span,
        subject: &Expr,
        written: &[syntax::Arm],
    ) -> Resolved<Code> {
        let subject = self.expression(subject)?;
        let mut arms = Vec::new();
        for arm in written {
            arms.push(self.scoped(|this| this.match_arm(arm))?);
        }
        Ok(Code::value(span, move |run| {
            let value = run.eval(&subject)?;
            for arm in &arms {
                if run.matches(&arm.pattern, &value)? && run.test(&arm.guard)? {
                    return run.eval(&arm.body);
                }
            }
            Err(Stop::failed("no arm matches"))
        }))
    }

    fn match_arm(&mut self, arm: &syntax::Arm) -> Resolved<MatchArm> {
        let pattern = self.pattern(&arm.pattern)?;
        let guard = self.optional(arm.guard.as_ref())?.unwrap_or(Code::Constant(Value::Bool(true)));
        let body = self.expression(&arm.body)?;
        Ok(MatchArm { pattern, guard, body })
    }

    /// A loop is a generator whose item is its body, and whose items are thrown away.
    pub(super) fn for_loop(
        &mut self,
        span: Span,
        pattern: &syntax::Pattern,
        collection: &Expr,
        body: &Expr,
    ) -> Resolved<Code> {
        let turns = self.generator(&[WrittenQualifier::For(pattern.clone(), collection)], body)?;
        Ok(Code::statement(span, move |run| run.visit_all(&turns, |_, _| Ok(()))))
    }

    pub(super) fn return_value(&mut self, span: Span, value: Option<&Expr>) -> Resolved<Code> {
        self.uses(Effects::RETURNS)?;
        let value = self.or_unit(value)?;
        Ok(Code::value(span, move |run| {
            run.push(&value)?;
            Err(Stop::Return)
        }))
    }

    pub(super) fn assert(
        &mut self,
        span: Span,
        condition: &Expr,
        message: Option<&str>,
    ) -> Resolved<Code> {
        let message = message.unwrap_or("an assertion is false").to_owned();
        let condition = self.expression(condition)?;
        Ok(Code::statement(span, move |run| {
            if run.test(&condition)? { Ok(()) } else { Err(Stop::failed(&message)) }
        }))
    }

    pub(super) fn assume(&mut self, span: Span, condition: &Expr) -> Resolved<Code> {
        self.uses(Effects::ASSUMES)?;
        let condition = self.expression(condition)?;
        Ok(Code::statement(span, move |run| {
            if run.test(&condition)? { Ok(()) } else { Err(Stop::disabled()) }
        }))
    }
}

/// Locals and places.
impl Resolver<'_> {
    /// A declared type must be well-formed, but the value is not checked against it: a local has no
    /// range or capacity.
    pub(super) fn let_binding(
        &mut self,
        span: Span,
        pattern: &syntax::Pattern,
        declared: Option<&syntax::Type>,
        value: &Expr,
    ) -> Resolved<Code> {
        self.optional_type(declared)?;
        let value = self.expression(value)?;
        let pattern = self.pattern(pattern)?;
        Ok(Code::statement(span, move |run| {
            let value = run.eval(&value)?;
            run.bind(&pattern, &value)
        }))
    }

    pub(super) fn assign(
        &mut self,
        span: Span,
        place: &Expr,
        operator: Option<Operator>,
        value: &Expr,
    ) -> Resolved<Code> {
        let edit = match operator {
            None => Edit::Assign,
            Some(Operator::Add) => Edit::Update(Operation::Add),
            Some(Operator::Subtract) => Edit::Update(Operation::Subtract),
            Some(other) => unreachable!("the parser makes no assignment with {other:?}"),
        };
        self.change(span, place, edit, Some(value))
    }

    /// An assignment, or a call of a method that changes its receiver.
    pub(super) fn change(
        &mut self,
        span: Span,
        place: &Expr,
        edit: Edit,
        operand: Option<&Expr>,
    ) -> Resolved<Code> {
        let (root, path) = self.place(place)?;
        self.add_cost(costs::path(path.len()));
        match root {
            LocalOrField::Local(local) => self.environment.assigned.push(local),
            LocalOrField::Field(_) => self.uses(Effects::WRITES)?,
        }
        let change = Change { root, path, edit, operand: self.or_unit(operand)? };
        Ok(Code::statement(span, move |run| run.change(&change)))
    }

    /// The local or field that a place is in, and the way from there to the place.
    fn place(&mut self, place: &Expr) -> Resolved<(LocalOrField, Vec<PathStep>)> {
        self.nested(|this| {
            if let Some(root) = this.local_or_field(place)? {
                return Ok((root, Vec::new()));
            }
            let (owner, step) = if let Form::Index { collection, key } = &*place.form {
                (collection, PathStep::Index(this.expression(key)?))
            } else if let Form::Field(owner, name) = &*place.form {
                (owner, PathStep::Field(name.text.clone()))
            } else {
                let message = "this is not a local or a field that may be changed";
                return Err(Stop::invalid(message).at(place.at));
            };
            let (root, mut path) = this.place(owner)?;
            path.push(step);
            Ok((root, path))
        })
    }
}

/// Messages, timers and crashes.
impl Resolver<'_> {
    pub(super) fn send(
        &mut self,
        span: Span,
        message: &Name,
        arguments: &[Expr],
        recipients: &Expr,
    ) -> Resolved<Code> {
        let (kind, payload) = self.payload(span, message, arguments)?;
        let recipients = self.expression(recipients)?;
        Ok(Code::statement(span, move |run| {
            let payload = run.eval(&payload)?;
            let recipients = run.eval(&recipients)?;
            run.send(kind, &payload, &recipients)
        }))
    }

    pub(super) fn emit(
        &mut self,
        span: Span,
        message: &Name,
        arguments: &[Expr],
    ) -> Resolved<Code> {
        let (kind, payload) = self.payload(span, message, arguments)?;
        Ok(Code::statement(span, move |run| {
            let payload = run.eval(&payload)?;
            run.step.emits.push(Emission { kind, payload });
            Ok(())
        }))
    }

    /// The deadline is `now + delay`. Without a delay it is 0, and the clock is not read.
    pub(super) fn arm(
        &mut self,
        span: Span,
        timer: &Name,
        arguments: &[Expr],
        delay: Option<&Expr>,
    ) -> Resolved<Code> {
        if delay.is_some() {
            self.uses(Effects::READS_CLOCK)?;
        }
        let timer = self.timer(span, timer, arguments)?;
        let delay = self.optional(delay)?;
        Ok(Code::statement(span, move |run| {
            let timer = run.eval(&timer)?;
            let Some(delay) = &delay else { return run.arm(&timer, Value::Int(0)) };
            let delay = run.eval(delay)?;
            let now = run.now()?;
            let deadline = run.operate(Operation::Add, &now, &delay)?;
            run.arm(&timer, deadline)
        }))
    }

    pub(super) fn cancel(
        &mut self,
        span: Span,
        timer: &Name,
        arguments: &[Expr],
    ) -> Resolved<Code> {
        let timer = self.timer(span, timer, arguments)?;
        Ok(Code::statement(span, move |run| {
            let timer = run.eval(&timer)?;
            run.cancel(&timer)
        }))
    }

    pub(super) fn crashpoint(&mut self, span: Span) -> Resolved<Code> {
        self.uses(Effects::CRASHES)?;
        Ok(Code::statement(span, |run| run.crashpoint()))
    }

    /// The kind of a message, and the code that builds the tuple of its arguments.
    fn payload(
        &mut self,
        span: Span,
        name: &Name,
        arguments: &[Expr],
    ) -> Resolved<(MessageKind, Code)> {
        self.uses(Effects::SENDS)?;
        let (position, types) = self.signal(Namespace::Messages, name, arguments.len())?;
        let payload = self.construct(span, Compound::Tuple, types, arguments.iter().enumerate())?;
        Ok((MessageKind::at(position), payload))
    }

    /// The code that builds a timer of the current role, as a value.
    fn timer(&mut self, span: Span, name: &Name, arguments: &[Expr]) -> Resolved<Code> {
        self.uses(Effects::SENDS | Effects::SETS_TIMERS)?;
        let role = self.environment.role.expect("only a role's code may arm or cancel");
        let (position, types) = self.signal(Namespace::Timers(role), name, arguments.len())?;
        let compound = Compound::Timer(u16::try_from(position).expect("a role has few timers"));
        self.construct(span, compound, types, arguments.iter().enumerate())
    }
}
