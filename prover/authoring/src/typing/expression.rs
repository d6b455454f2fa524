//! The shapes of expressions.

use murphy_formats::mph::{Arm, Expr, Form, Loop, Operator, Pattern};

use super::Checker;
use super::shape::{Kind, Shape};
use crate::hints::SET_OR_MAP;
use crate::traverse::is_self;

/// What will become of an expression's value.
#[derive(Clone, Copy)]
pub enum Want<'w, 'a> {
    /// It is thrown away, so one branch may give a value and another none.
    Ignored,
    /// It must fit this shape, which may be unknown.
    Fits(&'w Shape<'a>),
}

impl<'a> Checker<'a> {
    /// The shape of an expression that must give a value.
    pub(super) fn value(&mut self, expression: &'a Expr) -> Shape<'a> {
        match self.expect(expression, &Shape::Unknown) {
            Shape::Nothing => self.fail(expression, "expected a value, but this gives none"),
            shape => shape,
        }
    }

    pub(super) fn expect(&mut self, expression: &'a Expr, shape: &Shape<'a>) -> Shape<'a> {
        self.check(expression, Want::Fits(shape))
    }

    /// The shape of `expression`. What is wanted is passed into branches, where an error is best shown.
    pub(super) fn check(&mut self, expression: &'a Expr, want: Want<'_, 'a>) -> Shape<'a> {
        match &*expression.form {
            Form::Block { statements, value: last } => self.scoped(|this| {
                let shapes = statements.iter().map(|statement| this.ignore(statement));
                let diverges: bool = shapes.filter(|shape| *shape == Shape::Never).count() > 0;
                let shape: Shape = match last {
                    Some(last) if statements.is_empty() => this.sole_value(last, want),
                    Some(last) => this.check(last, want),
                    None if diverges => Shape::Never,
                    None => this.fit(expression, Shape::Nothing, want),
                };
                if diverges { Shape::Never } else { shape }
            }),
            Form::If { pattern, subject: condition, then, otherwise } => {
                let first: Shape = self.scoped(|this| {
                    match pattern {
                        Some(pattern) => this.matched(pattern, condition),
                        None => _ = this.expect(condition, &Shape::Bool),
                    }
                    this.check(then, if otherwise.is_some() { want } else { Want::Ignored })
                });
                match otherwise {
                    Some(otherwise) => self.branch(&first, otherwise, want),
                    None => self.fit(expression, Shape::Nothing, want),
                }
            }
            Form::Match { subject, arms } => {
                let shape: Shape = self.value(subject);
                arms.iter().fold(Shape::Never, |earlier, Arm { pattern, guard, body }| {
                    self.scoped(|this| {
                        this.pattern(pattern, &shape, subject);
                        guard.iter().for_each(|guard| _ = this.expect(guard, &Shape::Bool));
                        this.branch(&earlier, body, want)
                    })
                })
            }
            _ => {
                let shape: Shape = self.infer(expression);
                self.note_shape(expression, &shape);
                self.fit(expression, shape, want)
            }
        }
    }

    /// The one expression in a block, which may have been meant as the one item of a set.
    fn sole_value(&mut self, only: &'a Expr, want: Want<'_, 'a>) -> Shape<'a> {
        let earlier: usize = self.diagnostics.len();
        let shape: Shape = self.check(only, want);
        if let Want::Fits(Shape::Compound(Kind::Set, _)) = want
            && let [error] = &mut self.diagnostics[earlier..]
            && error.message.starts_with("expected `Set<")
        {
            error.help.get_or_insert(SET_OR_MAP.into());
        }
        shape
    }

    fn ignore(&mut self, statement: &'a Expr) -> Shape<'a> {
        if let Form::Binary(Operator::Equal, ..) = *statement.form {
            let warning = self.error(statement, "this comparison has no effect");
            warning.warning = true;
            warning.help("assign with `=`, or check with `assert`");
        }
        self.check(statement, Want::Ignored)
    }

    fn fit(&mut self, expression: &Expr, found: Shape<'a>, want: Want<'_, 'a>) -> Shape<'a> {
        let Want::Fits(wanted) = want else { return found };
        if wanted.join(&found).is_some() {
            return found;
        }
        let holds = |option: &Shape, item: &Shape| matches!(option.parts(), Some((Kind::Option, [inner])) if inner.join(item).is_some());
        let help: Option<&str> = match (&*expression.form, wanted.parts()) {
            (Form::If { .. }, _) => Some("without `else`, an `if` gives no value"),
            (Form::Block { statements, .. }, Some((Kind::Set | Kind::Map, _)))
                if statements.is_empty() =>
            {
                Some(SET_OR_MAP)
            }
            (Form::Block { .. }, _) => {
                Some("a block gives its last expression, if no `;` follows that")
            }
            (Form::List(_), Some((Kind::Set, _))) => Some("a set is `set()` or `set([…])`"),
            (Form::List(_), Some((Kind::Map, _))) => Some("a map is `map()` or `map([…])`"),
            (Form::Binary(Operator::RangeInclusive, ..), None) => Some("a slice is `a[i..j + 1]`"),
            _ if holds(wanted, &found) => Some("wrap it in `Some(…)`"),
            _ if holds(&found, wanted) => Some("unwrap it, or use `if let`"),
            _ => None,
        };
        self.error(expression, format!("expected {wanted}, found {found}")).help =
            help.map(String::from);
        Shape::Unknown
    }

    /// The shape of a choice between the `earlier` branches and the `next`.
    fn branch(&mut self, earlier: &Shape<'a>, next: &'a Expr, want: Want<'_, 'a>) -> Shape<'a> {
        let shape: Shape = self.check(next, want);
        match earlier.join(&shape) {
            Some(joined) => joined,
            None if matches!(want, Want::Ignored)
                && [earlier, &shape].contains(&&Shape::Nothing) =>
            {
                Shape::Nothing
            }
            None => self.fail(next, format!("this branch gives {shape}, an earlier one {earlier}")),
        }
    }

    /// The shape that `known` and the value of `expression` must have in common.
    pub(super) fn like(&mut self, known: &Shape<'a>, expression: &'a Expr) -> Shape<'a> {
        let shape =
            if known.is_open() { self.value(expression) } else { self.expect(expression, known) };
        known.join(&shape).unwrap_or(Shape::Unknown)
    }

    pub(super) fn matched(&mut self, pattern: &'a Pattern, subject: &'a Expr) {
        let shape: Shape = self.value(subject);
        self.pattern(pattern, &shape, subject);
    }

    /// What a loop over a collection or a generator yields.
    pub(super) fn item_of(&mut self, collection: &'a Expr) -> Shape<'a> {
        let shape: Shape = self.value(collection);
        shape.item().unwrap_or_else(|| {
            self.fail(collection, format!("expected a collection, found {shape}"))
        })
    }

    fn infer(&mut self, expression: &'a Expr) -> Shape<'a> {
        match &*expression.form {
            Form::Int(_) => Shape::Int,
            Form::Bool(_) => Shape::Bool,
            Form::Name(name) => self.name(name, expression),
            Form::Option(None) => Kind::Option.of([Shape::Unknown]),
            Form::Option(Some(inner)) => Kind::Option.of([self.value(inner)]),
            Form::Tuple(parts) => Kind::Tuple.of(parts.iter().map(|part| self.value(part))),
            Form::List(items) => match &items[..] {
                [only] if matches!(*only.form, Form::Generator { .. }) => self.infer(only),
                _ => {
                    Kind::Seq.of([items.iter().fold(Shape::Unknown, |all, it| self.like(&all, it))])
                }
            },
            Form::Repeat { item, length } => {
                self.expect(length, &Shape::Int);
                Kind::Seq.of([self.value(item)])
            }
            Form::Generator { item, loops: clauses, filter } => self.scoped(|this| {
                for Loop { pattern, collection } in clauses {
                    let shape: Shape = this.item_of(collection);
                    this.pattern(pattern, &shape, collection);
                }
                filter.iter().for_each(|filter| _ = this.expect(filter, &Shape::Bool));
                Kind::Seq.of([this.value(item)])
            }),
            Form::Variant { of: owner, variant: name, items: arguments } => {
                let (shape, payload) = self.variant(owner, name);
                self.arguments(name, payload, arguments);
                shape
            }
            Form::Struct { name, fields } => self.construct(name, fields),
            Form::Not(operand) => self.like(&Shape::Bool, operand),
            Form::Negate(operand) => self.like(&Shape::Int, operand),
            Form::Binary(operator, left, right) => {
                let shape: Shape = self.value(left);
                self.binary(*operator, left, &shape, right)
            }
            Form::Is(subject, pattern) => {
                self.scoped(|this| this.matched(pattern, subject));
                Shape::Bool
            }
            Form::Field(owner, name) if is_self(owner) && self.is_field(&name.text) => {
                self.note_own_field(name);
                self.field_or_global(&name.text, expression)
            }
            Form::Field(owner, name) if is_self(owner) && name.text == "up" && self.in_ensure() => {
                self.note_built_in(name);
                Shape::Bool
            }
            Form::Field(owner, name) => {
                let shape: Shape = self.owner(owner);
                self.field_of(&shape, name)
            }
            Form::Index { collection: owner, key: index } => self.index(owner, index).1,
            Form::Slice { sequence: owner, from, to } => {
                from.iter().chain(to).for_each(|end| _ = self.expect(end, &Shape::Int));
                self.like(&Kind::Seq.of([Shape::Unknown]), owner)
            }
            Form::Call(name, arguments) => self.call(name, arguments),
            Form::Method { receiver: owner, name, arguments }
                if is_self(owner)
                    && self.own().is_some_and(|own| own.functions.contains_key(&*name.text)) =>
            {
                self.call(name, arguments)
            }
            Form::Method { receiver: owner, name, arguments } => {
                self.method(owner, name, arguments)
            }
            _ => self.statement(expression),
        }
    }

    /// The shapes of `index` and of `owner[index]`.
    pub(super) fn index(&mut self, owner: &'a Expr, index: &'a Expr) -> (Shape<'a>, Shape<'a>) {
        let shape: Shape = self.value(owner);
        let (key, item): (Shape, Shape) = match shape.parts() {
            Some((Kind::Seq, [item])) => (Shape::Int, item.clone()),
            Some((Kind::Map, [key, value])) => (key.clone(), value.clone()),
            _ if shape.is_open() => (Shape::Unknown, Shape::Unknown),
            _ => {
                let message: String = format!("expected a sequence or a map, found {shape}");
                (Shape::Unknown, self.fail(owner, message))
            }
        };
        (self.like(&key, index), item)
    }

    /// The shape of `left operator right`, given the `shape` of `left`.
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &Expr,
        shape: &Shape<'a>,
        right: &'a Expr,
    ) -> Shape<'a> {
        use Operator::*;
        let (sequence, set) = (Kind::Seq.of([Shape::Unknown]), Kind::Set.of([Shape::Unknown]));
        let allowed: Vec<Shape> = match operator {
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                self.like(shape, right);
                return Shape::Bool;
            }
            In => {
                let collection: Shape = self.value(right);
                let item: Shape = match collection.parts() {
                    Some((Kind::Seq | Kind::Set | Kind::Map, [item, ..])) => item.clone(),
                    _ if collection.is_open() => Shape::Unknown,
                    _ => self.fail(right, format!("expected a collection, found {collection}")),
                };
                self.fit(left, shape.clone(), Want::Fits(&item));
                return Shape::Bool;
            }
            Implies | Or | And => vec![Shape::Bool],
            Range | RangeInclusive | Multiply | Divide | Remainder => vec![Shape::Int],
            Union | Intersection => vec![set],
            Add => vec![Shape::Int, sequence],
            Subtract => vec![Shape::Int, set],
        };
        let both: Shape = match allowed.iter().find_map(|one| one.join(shape)) {
            // An unknown operand does not say which of two meanings the operator has.
            Some(known) => self.like(if allowed.len() == 1 { &known } else { shape }, right),
            None => {
                self.value(right);
                let allowed: Vec<String> = allowed.iter().map(Shape::to_string).collect();
                self.fail(left, format!("expected {}, found {shape}", allowed.join(" or ")))
            }
        };
        if matches!(operator, Range | RangeInclusive) { Kind::Seq.of([Shape::Int]) } else { both }
    }
}
