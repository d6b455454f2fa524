//! Expressions and statements.

use murphy_formats::mph::{Arm, Expr, Form, Loop, Operator};
use pretty::DocAllocator as _;

use super::printer::{Document, Gap, INDENT, Printer};

/// Whether a chain of the two operators breaks as one.
fn is_same_level(one: Operator, other: Operator) -> bool {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    one == other
        || matches!((one, other), (Add | Subtract, Add | Subtract))
        || matches!((one, other), (Multiply | Divide | Remainder, Multiply | Divide | Remainder))
}

impl<'a> Printer<'a> {
    pub fn expression(&mut self, expression: &Expr) -> Document<'a> {
        // The tree has no parentheses: they are what comes before an expression's own first token.
        if self.at() < expression.at {
            return self.token() + self.expression(expression) + self.token();
        }
        match &*expression.form {
            Form::Int(_) | Form::Bool(_) | Form::Name(_) | Form::Crashpoint => self.token(),
            Form::Option(inner) => self.named(inner.as_slice()),
            Form::Tuple(parts) => self.tuple(|this, at| this.expression(&parts[at])),
            Form::List(items) => self.items(items),
            Form::Repeat { item, length } => {
                let item: Document = self.token() + self.expression(item);
                item + self.prefix() + self.expression(length) + self.token()
            }
            Form::Variant { items: payload, .. } => {
                self.token() + self.token() + self.named(payload)
            }
            Form::Struct { fields, .. } => {
                self.token()
                    + self.list(|this, at| {
                        this.token() + this.prefix() + this.expression(&fields[at].value)
                    })
            }
            Form::Not(operand) | Form::Negate(operand) => self.token() + self.expression(operand),
            Form::Binary(Operator::Range | Operator::RangeInclusive, low, high) => {
                self.expression(low) + self.token() + self.expression(high)
            }
            Form::Binary(Operator::Implies, premise, conclusion) => {
                let premise: Document = self.expression(premise) + self.word();
                (premise + (self.gap(Gap::Line) + self.expression(conclusion)).nest(INDENT)).group()
            }
            Form::Binary(operator, ..) => self.chain(*operator, expression).group(),
            Form::Is(subject, _) => self.expression(subject) + self.infix() + self.pattern(),
            Form::Field(owner, _) => self.expression(owner) + self.token() + self.token(),
            Form::Index { collection: owner, key: index } => {
                self.expression(owner) + self.token() + self.expression(index) + self.token()
            }
            Form::Slice { sequence: owner, from, to } => {
                let owner: Document = self.expression(owner) + self.token();
                let from: Document = owner + from.as_ref().map(|from| self.expression(from));
                from + self.token() + to.as_ref().map(|to| self.expression(to)) + self.token()
            }
            Form::Call(_, arguments) => self.named(arguments),
            Form::Method { receiver: owner, arguments: given, .. } => {
                self.expression(owner) + self.token() + self.named(given)
            }
            Form::Generator { .. } => unreachable!("a generator stands only in a list"),
            Form::If { .. } => self.conditional(expression).group(),
            Form::Match { subject, arms } => {
                let head: Document =
                    self.prefix() + self.expression(subject) + self.gap(Gap::Space);
                head + self.brackets(|this, first| this.arms(first, arms)).group()
            }
            Form::Block { .. } => self.block(expression).group(),
            _ => self.statement(expression),
        }
    }

    fn statement(&mut self, statement: &Expr) -> Document<'a> {
        match &*statement.form {
            Form::Let { declared: type_, value, .. } => {
                let head: Document = self.prefix() + self.pattern();
                head + type_.as_ref().map(|type_| self.annotation(type_)) + self.value(value)
            }
            Form::Assign { place, value, .. } => self.expression(place) + self.value(value),
            Form::For { collection, body, .. } => {
                let head: Document = self.prefix() + self.pattern() + self.value(collection);
                head + self.gap(Gap::Space) + self.expression(body)
            }
            Form::Return(None) => self.token(),
            Form::Return(Some(value))
            | Form::Assume(value)
            | Form::Assert { condition: value, message: None } => {
                self.prefix() + self.expression(value)
            }
            Form::Assert { condition, message: Some(_) } => {
                let head: Document = self.prefix() + self.expression(condition) + self.token();
                (head + (self.gap(Gap::Line) + self.token()).nest(INDENT)).group()
            }
            Form::Send { arguments, recipients: to, .. } => {
                self.prefix() + self.named(arguments) + self.value(to)
            }
            Form::Arm { arguments, delay, .. } => {
                self.prefix() + self.named(arguments) + delay.as_ref().map(|it| self.value(it))
            }
            Form::Cancel { arguments: given, .. } | Form::Emit { arguments: given, .. } => {
                self.prefix() + self.named(given)
            }
            _ => unreachable!("every other form is an expression"),
        }
    }

    /// A name, and its arguments if parentheses follow it.
    fn named(&mut self, arguments: &[Expr]) -> Document<'a> {
        let name: Document = self.token();
        name + (self.peek() == "(").then(|| self.items(arguments))
    }

    fn items(&mut self, items: &[Expr]) -> Document<'a> {
        let Some(Form::Generator { item, loops: clauses, filter }) =
            items.first().map(|only| &*only.form)
        else {
            return self.list(|this, at| this.expression(&items[at]));
        };
        let open: Document = self.token() + self.gap(Gap::Tight);
        let value: Document = self.expression(item);
        let before: Document = self.gap(Gap::Line);
        let mut rest: Document = self.arena.nil();
        for (position, Loop { collection, .. }) in clauses.iter().enumerate() {
            rest += (position > 0).then(|| self.gap(Gap::Line));
            rest += self.prefix() + self.pattern() + self.value(collection);
        }
        if let Some(filter) = filter {
            rest += self.gap(Gap::Line) + self.prefix() + self.expression(filter);
        }
        self.skip(",");
        let rest: Document = before + rest.group();
        let whole: Document = match *item.form {
            // The clauses follow the closing brace.
            Form::Match { .. } | Form::If { .. } | Form::Block { .. } => {
                value + rest.nest(INDENT).group()
            }
            _ => (value + rest).nest(INDENT).group(),
        };
        open + whole + self.token()
    }

    fn chain(&mut self, level: Operator, expression: &Expr) -> Document<'a> {
        match &*expression.form {
            Form::Binary(operator, left, right)
                if is_same_level(level, *operator) && self.at() == expression.at =>
            {
                let left: Document = self.chain(level, left);
                left + (self.gap(Gap::Line) + self.prefix() + self.expression(right)).nest(INDENT)
            }
            _ => self.expression(expression),
        }
    }

    /// An `if` and its `else` branches, whose blocks break together.
    fn conditional(&mut self, branch: &Expr) -> Document<'a> {
        let Form::If { pattern, subject: condition, then, otherwise } = &*branch.form else {
            return self.block(branch);
        };
        let head: Document = self.prefix()
            + pattern.as_ref().map(|_| self.prefix() + self.pattern() + self.infix())
            + (self.expression(condition) + self.gap(Gap::Line)).group();
        head + self.block(then) + otherwise.as_ref().map(|it| self.infix() + self.conditional(it))
    }

    /// The caller makes the group.
    pub fn block(&mut self, block: &Expr) -> Document<'a> {
        let Form::Block { statements, value: last } = &*block.form else {
            unreachable!("this is a block")
        };
        self.brackets(|this, mut gap| {
            let mut all: Document = this.arena.nil();
            while this.skip(";") {}
            for statement in statements.iter().chain(last) {
                all += this.gap(std::mem::replace(&mut gap, Gap::Statement));
                all += this.expression(statement) + this.semicolon();
                while this.skip(";") {}
            }
            all
        })
    }

    fn arms(&mut self, mut gap: Gap, arms: &[Arm]) -> Document<'a> {
        let mut all: Document = self.arena.nil();
        for Arm { guard, body, .. } in arms {
            all += self.gap(std::mem::replace(&mut gap, Gap::Item)) + self.pattern();
            all = all + guard.as_ref().map(|guard| self.value(guard)) + self.infix();
            // The parser makes a block of a statement that ends in `;`.
            let body: &Expr = match &*body.form {
                Form::Block { statements: only, value: None }
                    if only.first().is_some_and(|it| it.at == body.at) =>
                {
                    &only[0]
                }
                _ => body,
            };
            let is_block: bool = self.peek() == "{" && matches!(*body.form, Form::Block { .. });
            all += self.expression(body);
            let needs_comma: bool = !is_block && self.peek() != ";";
            all += self.semicolon();
            self.skip(",");
            all += match (needs_comma, self.peek()) {
                (false, _) => self.arena.nil(),
                (true, "}") => self.text(",").flat_alt(self.arena.nil()),
                (true, _) => self.text(","),
            };
        }
        all
    }
}
