//! Blocks, statements, and the expressions that hold them.

use super::expression::Precedence;
use super::parser::{Parser, Production};
use super::tree::{Arm, Expr, Form, Operator};
use crate::cursor::Parsed;

/// Whether a statement ends in a block of its own, and so needs no `;` or `,` after it.
fn is_block_like(statement: &Expr) -> bool {
    matches!(
        *statement.form,
        Form::If { .. } | Form::Match { .. } | Form::For { .. } | Form::Block { .. }
    )
}

fn is_let(statement: &Expr) -> bool {
    matches!(*statement.form, Form::Let { .. })
}

/// Blocks, `if` and `match`.
impl<'a> Parser<'a> {
    /// A block. Its last statement is its value, unless a `;` follows that.
    pub fn block(&mut self) -> Parsed<Expr> {
        let at = self.next.at;
        let mut statements = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat(";") {
                continue;
            }
            let statement = self.nested(Self::statement)?;
            if !is_let(&statement) && self.eat("}") {
                return Ok(self.finish(at, Form::Block { statements, value: Some(statement) }));
            }
            if !is_block_like(&statement) {
                self.expect(";")?;
            }
            statements.push(statement);
        }
        Ok(self.finish(at, Form::Block { statements, value: None }))
    }

    /// What follows `if`.
    pub fn conditional(&mut self) -> Parsed<Form> {
        let pattern = self.maybe("let", Self::pattern)?;
        if pattern.is_some() {
            self.expect("=")?;
        }
        let subject = self.expression()?;
        let then = self.nested(Self::block)?;
        let otherwise = self.maybe("else", |this| {
            if this.peek(0) == "if" { this.nested(Self::primary) } else { this.nested(Self::block) }
        })?;
        Ok(Form::If { pattern, subject, then, otherwise })
    }

    /// What follows `match`.
    pub fn match_arms(&mut self) -> Parsed<Form> {
        let subject = self.expression()?;
        let mut arms = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            let arm = self.match_arm()?;
            let is_separated = self.eat(",") || is_block_like(&arm.body);
            if !is_separated && self.peek(0) != "}" {
                return self.expected("`,` or `}`");
            }
            arms.push(arm);
        }
        Ok(Form::Match { subject, arms })
    }

    fn match_arm(&mut self) -> Parsed<Arm> {
        let pattern = self.pattern()?;
        let guard = self.maybe("if", Self::expression)?;
        self.expect("=>")?;
        let mut body = self.nested(Self::statement)?;
        // A statement that gives no value stands as a block of its own.
        if self.eat(";") || is_let(&body) {
            body = self.finish(body.at, Form::Block { statements: vec![body], value: None });
        }
        Ok(Arm { pattern, guard, body })
    }

    /// A statement, without its `;`.
    fn statement(&mut self) -> Parsed<Expr> {
        let at = self.next.at;
        let after_keyword: Production<'a, Form> = match self.peek(0) {
            "let" => Self::let_binding,
            "for" => Self::for_loop,
            "return" => Self::return_value,
            "assert" => Self::assert,
            "assume" => |this| this.expression().map(Form::Assume),
            "send" => Self::send,
            "arm" => Self::arm,
            "cancel" => Self::cancel,
            "emit" => Self::emit,
            "crashpoint" => |_| Ok(Form::Crashpoint),
            _ => return self.assignment_or_expression(),
        };
        self.take();
        let form = after_keyword(self)?;
        Ok(self.finish(at, form))
    }

    fn assignment_or_expression(&mut self) -> Parsed<Expr> {
        let at = self.next.at;
        let ends_in_block = matches!(self.peek(0), "if" | "match" | "{");
        let first = self.primary()?;
        // As in Rust, whatever could begin a statement after such a block does so, as `-1` can.
        let goes_on = match self.peek(0) {
            "." => true,
            "-" => false,
            _ => self.next_precedence().is_some(),
        };
        if ends_in_block && !goes_on {
            return Ok(first);
        }
        let left = self.continued(at, first, Precedence::Implication)?;
        let operator = match self.peek(0) {
            "=" => None,
            "+=" => Some(Operator::Add),
            "-=" => Some(Operator::Subtract),
            _ => return Ok(left),
        };
        self.sink()?;
        self.take();
        let value = self.expression()?;
        Ok(self.finish(at, Form::Assign { place: left, operator, value }))
    }
}

/// What follows the keyword of each statement.
impl Parser<'_> {
    fn let_binding(&mut self) -> Parsed<Form> {
        let pattern = self.pattern()?;
        let declared = self.maybe(":", Self::type_)?;
        Ok(Form::Let { pattern, declared, value: self.following("=", Self::expression)? })
    }

    fn for_loop(&mut self) -> Parsed<Form> {
        let pattern = self.pattern()?;
        let collection = self.following("in", Self::expression)?;
        Ok(Form::For { pattern, collection, body: self.block()? })
    }

    fn return_value(&mut self) -> Parsed<Form> {
        if matches!(self.peek(0), ";" | "," | "}") {
            return Ok(Form::Return(None));
        }
        Ok(Form::Return(Some(self.expression()?)))
    }

    fn assert(&mut self) -> Parsed<Form> {
        let condition = self.expression()?;
        // In a `match`, a comma with no string after it ends the arm.
        let has_message = self.peek(1).starts_with('"');
        let message = if has_message { self.maybe(",", Self::string)? } else { None };
        Ok(Form::Assert { condition, message })
    }

    fn send(&mut self) -> Parsed<Form> {
        let message = self.name()?;
        let arguments = self.arguments(Self::expression)?;
        Ok(Form::Send { message, arguments, recipients: self.following("to", Self::expression)? })
    }

    fn arm(&mut self) -> Parsed<Form> {
        let timer = self.name()?;
        let arguments = self.arguments(Self::expression)?;
        Ok(Form::Arm { timer, arguments, delay: self.maybe("after", Self::expression)? })
    }

    fn cancel(&mut self) -> Parsed<Form> {
        Ok(Form::Cancel { timer: self.name()?, arguments: self.arguments(Self::expression)? })
    }

    fn emit(&mut self) -> Parsed<Form> {
        Ok(Form::Emit { message: self.name()?, arguments: self.arguments(Self::expression)? })
    }
}
