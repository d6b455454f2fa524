//! Expressions. Each form becomes a closure, in which operands are evaluated from left to right.

use std::cmp::Ordering;

use murphy_formats::mph::{self as syntax, Expr, Form, Name, NamedExpr, Operator};
use murphy_formats::text::Span;

use super::names::{Meaning, Namespace, require_arity};
use super::routine::generator_in;
use super::{Resolved, Resolver};
use crate::semantics::mph::code::{Code, LocalOrField};
use crate::semantics::mph::costs;
use crate::semantics::mph::effects::Effects;
use crate::semantics::mph::evaluate::Operation;
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::types::Type;
use crate::semantics::mph::value::{Compound, NodeId, TypeId, Value};

impl Resolver<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Resolved<Code> {
        self.add_cost(costs::EXPRESSION);
        self.nested(|this| this.form(expr)).map_err(|stop| stop.within(expr.span()))
    }

    pub(super) fn expressions(&mut self, exprs: &[Expr]) -> Resolved<Vec<Code>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn optional(&mut self, expr: Option<&Expr>) -> Resolved<Option<Code>> {
        expr.map(|expr| self.expression(expr)).transpose()
    }

    /// An expression that may be left out, and then gives nothing.
    pub(super) fn or_unit(&mut self, expr: Option<&Expr>) -> Resolved<Code> {
        Ok(self.optional(expr)?.unwrap_or(Code::Constant(Value::Unit)))
    }

    /// Every form of the language, with the function that says what it means.
    fn form(&mut self, expr: &Expr) -> Resolved<Code> {
        let span = expr.span();
        if let Some(variable) = self.local_or_field(expr)? {
            return self.variable(span, variable);
        }
        match &*expr.form {
            Form::Int(number) => Ok(Code::Constant(number.clone().into())),
            Form::Bool(truth) => Ok(Code::Constant(Value::Bool(*truth))),
            Form::Name(name) => self.name(span, name),
            Form::Field(owner, name) => self.field(span, owner, name),
            Form::Index { collection, key } => self.index(span, collection, key),
            Form::Slice { sequence, from, to } => {
                self.slice(span, sequence, from.as_ref(), to.as_ref())
            }

            Form::Option(item) => self.list(span, Compound::Option, item.as_slice()),
            Form::Tuple(items) => self.list(span, Compound::Tuple, items),
            Form::List(items) if generator_in(items).is_some() => self.builtin(span, "seq", items),
            Form::List(items) => self.list(span, Compound::Seq, items),
            Form::Repeat { item, length } => self.repeat(span, item, length),
            Form::Struct { name, fields } => self.structure(span, name, fields),
            Form::Variant { of, variant, items } => {
                let (compound, types) = self.variant(of, variant, items.len())?;
                self.construct(span, compound, types, items.iter().enumerate())
            }
            Form::Generator { .. } => {
                Err(Stop::invalid("a generator stands only in `[ ]` or in a built-in function"))
            }

            Form::Not(operand) => {
                let operand = self.expression(operand)?;
                Ok(Code::test(span, move |run| Ok(!run.test(&operand)?)))
            }
            Form::Negate(operand) => {
                let zero = Code::Constant(Value::Int(0));
                Ok(operation(span, Operation::Subtract, zero, self.expression(operand)?))
            }
            Form::Binary(operator, left, right) => self.binary(span, *operator, left, right),
            Form::Is(subject, pattern) => self.scoped(|this| this.match_test(subject, pattern)),
            Form::Call(name, arguments) => self.call(span, name, arguments),
            Form::Method { receiver, name, arguments } => {
                self.method(span, receiver, name, arguments)
            }

            Form::Block { statements, value } => self.block(span, statements, value.as_ref()),
            Form::If { pattern, subject, then, otherwise } => {
                self.conditional(span, pattern.as_ref(), subject, then, otherwise.as_ref())
            }
            Form::Match { subject, arms } => self.match_arms(span, subject, arms),
            Form::For { pattern, collection, body } => {
                self.for_loop(span, pattern, collection, body)
            }
            Form::Let { pattern, declared, value } => {
                self.let_binding(span, pattern, declared.as_ref(), value)
            }
            Form::Assign { place, operator, value } => self.assign(span, place, *operator, value),
            Form::Return(value) => self.return_value(span, value.as_ref()),
            Form::Assert { condition, message } => self.assert(span, condition, message.as_deref()),
            Form::Assume(condition) => self.assume(span, condition),
            Form::Send { message, arguments, recipients } => {
                self.send(span, message, arguments, recipients)
            }
            Form::Emit { message, arguments } => self.emit(span, message, arguments),
            Form::Arm { timer, arguments, delay } => {
                self.arm(span, timer, arguments, delay.as_ref())
            }
            Form::Cancel { timer, arguments } => self.cancel(span, timer, arguments),
            Form::Crashpoint => self.crashpoint(span),
        }
    }
}

/// Names, and looking inside values.
impl Resolver<'_> {
    fn variable(&mut self, span: Span, variable: LocalOrField) -> Resolved<Code> {
        match variable {
            LocalOrField::Local(local) => Ok(Code::Local(local)),
            LocalOrField::Field(field) => {
                self.uses(Effects::READS)?;
                Ok(Code::value(span, move |run| run.own_field(field)))
            }
        }
    }

    /// A name that is no local or field.
    fn name(&mut self, span: Span, name: &str) -> Resolved<Code> {
        let has_self = self.environment.role.is_some_and(|role| !self.model.is_monitor(role));
        Ok(match name {
            "self" if has_self => Code::value(span, |run| Ok(Value::Node(run.activation.me))),
            "others" if has_self => Code::value(span, |run| {
                let me = run.activation.me;
                let others = run.model.members(me.role).filter(|member| *member != me);
                run.pack(Compound::Seq, others.map(Value::Node).collect())
            }),
            "sender" if self.environment.has_sender => {
                Code::value(span, |run| Ok(Value::Node(run.model.nodes[run.given.sender].id)))
            }
            "now" => {
                self.uses(Effects::READS_CLOCK)?;
                Code::value(span, |run| run.now())
            }
            _ => match self.lookup(Namespace::Top, name)? {
                Some(Meaning::Constant(value)) => Code::Constant(value),
                Some(Meaning::Role(role)) if !self.model.is_monitor(role) => {
                    Code::Constant(self.model.roles[role].value.clone())
                }
                _ => return Err(Stop::invalid(format!("there is no value `{name}` here"))),
            },
        })
    }

    /// What stands before a dot. That is the only place for a monitor's name.
    pub(super) fn receiver(&mut self, expr: &Expr) -> Resolved<Code> {
        if let Form::Name(name) = &*expr.form
            && self.local_named(name).is_none()
            && let Some(Meaning::Role(role)) = self.lookup(Namespace::Top, name)?
            && self.model.is_monitor(role)
        {
            self.uses(Effects::READS_OTHERS)?;
            return Ok(Code::Constant(Value::Node(NodeId::of_monitor(role))));
        }
        self.expression(expr)
    }

    /// Types are not known here, so a name that some struct has is taken to be a struct's field. If
    /// its owner turns out to be a node, the execution refuses it outside a property.
    fn field(&mut self, span: Span, owner: &Expr, name: &Name) -> Resolved<Code> {
        if self.environment.is_ensure && name.text == "up" && self.role_if_self(owner).is_some() {
            return Ok(Code::test(span, |run| Ok(run.state.is_up())));
        }
        let owner = self.receiver(owner)?;
        let Name { at, text } = name.clone();
        let is_position = text.parse::<usize>().is_ok();
        let may_be_pure = text == "index" || is_position || self.struct_fields.contains(&*text);
        if !may_be_pure {
            let has_it = |role| self.declares(Namespace::Fields(role), &text);
            if text != "up" && !self.model.roles.ids().any(has_it) {
                return Err(Stop::invalid(format!("nothing has a field `{text}`")).at(at));
            }
            self.uses(Effects::READS_OTHERS)?;
        }
        Ok(Code::value(span, move |run| {
            let owner = run.eval(&owner)?;
            run.field(&owner, &text)
        }))
    }

    fn index(&mut self, span: Span, collection: &Expr, key: &Expr) -> Resolved<Code> {
        let collection = self.expression(collection)?;
        let key = self.expression(key)?;
        Ok(Code::value(span, move |run| {
            let collection = run.eval(&collection)?;
            let key = run.eval(&key)?;
            Ok(collection.items()[run.position(&collection, &key)?].clone())
        }))
    }

    fn slice(
        &mut self,
        span: Span,
        sequence: &Expr,
        from: Option<&Expr>,
        to: Option<&Expr>,
    ) -> Resolved<Code> {
        let sequence = self.expression(sequence)?;
        let from = self.optional(from)?;
        let to = self.optional(to)?;
        Ok(Code::value(span, move |run| {
            let sequence = run.eval(&sequence)?;
            let from = match &from {
                Some(from) => run.eval(from)?.clamped()?,
                None => 0,
            };
            let items = sequence.items_of(Compound::Seq)?;
            let to = match &to {
                Some(to) => run.eval(to)?.clamped()?,
                None => items.len() as i64,
            };
            run.slice(items, from, to)
        }))
    }
}

/// Building values.
impl Resolver<'_> {
    /// A value that has no declared type, from its items.
    pub(super) fn list(&mut self, span: Span, form: Compound, items: &[Expr]) -> Resolved<Code> {
        self.construct(span, form, Vec::new(), items.iter().enumerate())
    }

    /// A value whose items are checked against any `types`. They are given in the order of their
    /// evaluation, each with its position in the value.
    pub(super) fn construct<'e>(
        &mut self,
        span: Span,
        compound: Compound,
        types: Vec<TypeId>,
        written: impl IntoIterator<Item = (usize, &'e Expr)>,
    ) -> Resolved<Code> {
        let mut items = Vec::new();
        for (position, item) in written {
            items.push((position, self.expression(item)?));
        }
        // Without types, the items are in order and there is nothing to check.
        if types.is_empty()
            && let Some(values) = items.iter().map(|(_, item)| flat_constant(item)).collect()
        {
            return Ok(Code::Constant(Value::new(compound, values)));
        }
        Ok(Code::value(span, move |run| {
            let mut values: Vec<Value> = items.iter().map(|_| Value::Unit).collect();
            for (position, item) in &items {
                values[*position] = run.eval(item)?;
            }
            run.check_all(&values, &types)?;
            run.pack(compound, values)
        }))
    }

    fn repeat(&mut self, span: Span, item: &Expr, length: &Expr) -> Resolved<Code> {
        let item = self.expression(item)?;
        let length = self.expression(length)?;
        Ok(Code::value(span, move |run| {
            let item = run.eval(&item)?;
            let length = run.eval(&length)?.as_length()?;
            run.repeat(item, length)
        }))
    }

    /// `Name(field: value, …)`. The fields may come in any order, and are evaluated as written.
    pub(super) fn structure(
        &mut self,
        span: Span,
        name: &Name,
        fields: &[NamedExpr],
    ) -> Resolved<Code> {
        let of = self.resolve_type(&syntax::Type::Named(name.clone()))?;
        let Type::Struct(signature) = &self.model.types[of] else {
            return Err(Stop::invalid(format!("`{}` is not a struct", name.text)));
        };
        require_arity(name, signature.params.len(), fields.len())?;
        let mut items: Vec<(usize, &Expr)> = Vec::new();
        for NamedExpr { name: Name { at, text }, value } in fields {
            let position = signature.params.iter().position(|field| field == text);
            let is_new = |position: &usize| items.iter().all(|(earlier, _)| earlier != position);
            let Some(position) = position.filter(is_new) else {
                let message = format!("the field `{text}` is unknown or given twice");
                return Err(Stop::invalid(message).at(*at));
            };
            items.push((position, value));
        }
        let types = signature.types.clone();
        self.construct(span, Compound::Record { of, variant: 0 }, types, items)
    }

    /// The form and the items' types of `name::variant`, which is written with so many items.
    pub(super) fn variant(
        &mut self,
        name: &Name,
        variant: &Name,
        arity: usize,
    ) -> Resolved<(Compound, Vec<TypeId>)> {
        let of = self.resolve_type(&syntax::Type::Named(name.clone()))?;
        let Type::Enum { variants, .. } = &self.model.types[of] else {
            return Err(Stop::invalid(format!("`{}` is not an enum", name.text)).at(name.at));
        };
        let Some(position) = variants.iter().position(|it| it.name == variant.text) else {
            let message = format!("`{}` has no variant `{}`", name.text, variant.text);
            return Err(Stop::invalid(message).at(variant.at));
        };
        let types = variants[position].types.clone();
        require_arity(variant, types.len(), arity)?;
        let variant = u16::try_from(position).expect("an enum has few variants");
        Ok((Compound::Record { of, variant }, types))
    }
}

/// The value of a constant with nothing inside it. Putting those together needs no weighing.
fn flat_constant(code: &Code) -> Option<Value> {
    let Code::Constant(value) = code else { return None };
    value.items().is_empty().then(|| value.clone())
}

/// Operators.
impl Resolver<'_> {
    /// Whether a value matches a pattern, whose names come into scope.
    pub(super) fn match_test(
        &mut self,
        subject: &Expr,
        pattern: &syntax::Pattern,
    ) -> Resolved<Code> {
        let code = self.expression(subject)?;
        let pattern = self.pattern(pattern)?;
        Ok(Code::test(subject.span(), move |run| {
            let value = run.eval(&code)?;
            run.matches(&pattern, &value)
        }))
    }

    fn binary(
        &mut self,
        span: Span,
        operator: Operator,
        left: &Expr,
        right: &Expr,
    ) -> Resolved<Code> {
        let left = self.expression(left)?;
        if operator == Operator::In
            && let Form::Binary(dots, low, high) = &*right.form
            && matches!(dots, Operator::Range | Operator::RangeInclusive)
        {
            let inclusive = *dots == Operator::RangeInclusive;
            let low = self.expression(low)?;
            let high = self.expression(high)?;
            return Ok(Code::test(span, move |run| {
                let item = run.eval(&left)?;
                let low = run.eval(&low)?;
                let high = run.eval(&high)?;
                run.is_in_range(&item, &low, &high, inclusive)
            }));
        }
        Ok(apply(span, operator, left, self.expression(right)?))
    }
}

fn apply(span: Span, operator: Operator, left: Code, right: Code) -> Code {
    match operator {
        // These three skip the right operand when the left one decides.
        Operator::Implies => {
            Code::test(span, move |run| Ok(!run.test(&left)? || run.test(&right)?))
        }
        Operator::Or => Code::test(span, move |run| Ok(run.test(&left)? || run.test(&right)?)),
        Operator::And => Code::test(span, move |run| Ok(run.test(&left)? && run.test(&right)?)),

        Operator::Equal => comparison(span, Ordering::is_eq, left, right),
        Operator::NotEqual => comparison(span, Ordering::is_ne, left, right),
        Operator::Less => comparison(span, Ordering::is_lt, left, right),
        Operator::LessOrEqual => comparison(span, Ordering::is_le, left, right),
        Operator::Greater => comparison(span, Ordering::is_gt, left, right),
        Operator::GreaterOrEqual => comparison(span, Ordering::is_ge, left, right),
        Operator::In => Code::test(span, move |run| {
            let wanted = run.eval(&left)?;
            let collection = run.eval(&right)?;
            run.is_in(&wanted, &collection)
        }),

        Operator::Range => operation(span, Operation::Range, left, right),
        Operator::RangeInclusive => operation(span, Operation::RangeInclusive, left, right),
        Operator::Union => operation(span, Operation::Union, left, right),
        Operator::Intersection => operation(span, Operation::Intersection, left, right),
        Operator::Add => operation(span, Operation::Add, left, right),
        Operator::Subtract => operation(span, Operation::Subtract, left, right),
        Operator::Multiply => operation(span, Operation::Multiply, left, right),
        Operator::Divide => operation(span, Operation::Divide, left, right),
        Operator::Remainder => operation(span, Operation::Remainder, left, right),
    }
}

fn comparison(
    span: Span,
    accepts: impl Fn(Ordering) -> bool + 'static,
    left: Code,
    right: Code,
) -> Code {
    Code::test(span, move |run| {
        let left = run.eval(&left)?;
        let right = run.eval(&right)?;
        Ok(accepts(run.order(&left, &right)?))
    })
}

fn operation(span: Span, operation: Operation, left: Code, right: Code) -> Code {
    if let (Code::Constant(Value::Int(left)), Code::Constant(Value::Int(right))) = (&left, &right)
        && let Some(value) = operation.on_constants(*left, *right)
    {
        return Code::Constant(value);
    }
    Code::value(span, move |run| {
        let left = run.eval(&left)?;
        let right = run.eval(&right)?;
        run.operate(operation, &left, &right)
    })
}
