//! Blocks, statements and branches.

use super::cursor::{Cursor, Parsed};
use super::expression::operator;
use super::{Expr, Form, Operator, Pattern};

/// Whether a statement ends in a block of its own, and so needs no `;` or `,`.
fn is_block_like(statement: &Expr) -> bool {
    matches!(*statement.form, Form::If(..) | Form::Match(..) | Form::For(..) | Form::Block(..))
}

impl Cursor<'_> {
    pub fn block(&mut self) -> Parsed<Expr> {
        let at: usize = self.at();
        self.expect("{")?;
        let mut statements: Vec<Expr> = Vec::new();
        while !self.eat("}") {
            if self.eat(";") {
                continue;
            }
            let statement: Expr = self.nested(Self::statement)?;
            if !matches!(*statement.form, Form::Let(..)) && self.eat("}") {
                return Ok(self.finish(at, Form::Block(statements, Some(statement))));
            } else if !is_block_like(&statement) {
                self.expect(";")?;
            }
            statements.push(statement);
        }
        Ok(self.finish(at, Form::Block(statements, None)))
    }

    /// A statement without its `;`.
    fn statement(&mut self) -> Parsed<Expr> {
        let at: usize = self.at();
        let value: fn(&mut Self) -> Parsed<Expr> = Self::expression;
        let form = if self.eat("let") {
            Form::Let(self.pattern()?, self.maybe(":", Self::type_)?, self.after("=", value)?)
        } else if self.eat("for") {
            Form::For(self.pattern()?, self.after("in", value)?, self.block()?)
        } else if self.eat("return") {
            let bare: bool = matches!(self.peek(0), ";" | "," | "}");
            Form::Return((!bare).then(|| self.expression()).transpose()?)
        } else if self.eat("assert") {
            // In a match arm, a comma may as well end the arm.
            let (condition, text) = (self.expression()?, self.peek(1).starts_with('"'));
            Form::Assert(condition, if text { self.maybe(",", Self::string)? } else { None })
        } else if self.eat("assume") {
            Form::Assume(self.expression()?)
        } else if self.eat("send") {
            Form::Send(self.name()?, self.arguments(value)?, self.after("to", value)?)
        } else if self.eat("arm") {
            Form::Arm(self.name()?, self.arguments(value)?, self.maybe("after", value)?)
        } else if self.eat("cancel") {
            Form::Cancel(self.name()?, self.arguments(value)?)
        } else if self.eat("emit") {
            Form::Emit(self.name()?, self.arguments(value)?)
        } else if self.eat("crashpoint") {
            Form::Crashpoint
        } else {
            return self.assignment_or_expression();
        };
        Ok(self.finish(at, form))
    }

    fn assignment_or_expression(&mut self) -> Parsed<Expr> {
        let (at, opening, first) = (self.at(), self.peek(0), self.primary()?);
        // As in Rust, whatever could begin a statement does so after `if`, `match` or a block.
        let goes_on = |next: &str| next == "." || (next != "-" && operator(next).is_some());
        if matches!(opening, "if" | "match" | "{") && !goes_on(self.peek(0)) {
            return Ok(first);
        }
        let left: Expr = self.continued(at, first, 0)?;
        let change: Option<Operator> = match self.peek(0) {
            "=" => None,
            "+=" => Some(Operator::Add),
            "-=" => Some(Operator::Subtract),
            _ => return Ok(left),
        };
        self.sink()?;
        self.take();
        self.expression().map(|value| self.finish(at, Form::Assign(left, change, value)))
    }

    /// What follows `if`.
    pub fn conditional(&mut self) -> Parsed<Form> {
        let pattern: Option<Pattern> = self.maybe("let", Self::pattern)?;
        if pattern.is_some() {
            self.expect("=")?;
        }
        let (condition, then) = (self.expression()?, self.nested(Self::block)?);
        let otherwise: Option<Expr> = self.maybe("else", |this| {
            this.nested(if this.peek(0) == "if" { Self::primary } else { Self::block })
        })?;
        Ok(Form::If(pattern, condition, then, otherwise))
    }

    /// What follows the `{` of a `match`.
    pub fn arms(&mut self) -> Parsed<Vec<(Pattern, Option<Expr>, Expr)>> {
        let mut arms: Vec<(Pattern, Option<Expr>, Expr)> = Vec::new();
        while !self.eat("}") {
            let (pattern, guard) = (self.pattern()?, self.maybe("if", Self::expression)?);
            let mut body: Expr = self.after("=>", |this| this.nested(Self::statement))?;
            if self.eat(";") || matches!(*body.form, Form::Let(..)) {
                body = self.finish(body.at, Form::Block(vec![body], None));
            }
            if !self.eat(",") && !is_block_like(&body) {
                self.separator("}")?;
            }
            arms.push((pattern, guard, body));
        }
        Ok(arms)
    }
}
