//! Types.
//!
//! A range's bounds are expressions, so a type that begins `N`, `(` or `[` may turn out to be one,
//! as in `N..M` or `(N + 1) * 2..M`. A look at what follows that beginning decides.

use super::expression::Precedence;
use super::parser::Parser;
use super::tree::{Expr, Form, Operator, Type};
use crate::cursor::{Parsed, Token};

impl Parser<'_> {
    pub fn type_(&mut self) -> Parsed<Type> {
        self.nested(|this| {
            if this.peek(1) == "<" {
                return this.generic_type();
            }
            if this.at_integer() || this.continues_as_a_sum() {
                return this.range_type();
            }
            match this.peek(0) {
                "(" => this.parenthesised(Self::type_, |_, items| Type::Tuple(items)),
                "[" => this.array_type(),
                "-" | "if" | "match" => this.range_type(),
                _ if this.at_name() => this.name().map(Type::Named),
                _ => this.expected("a type"),
            }
        })
    }

    /// Whether what follows the next word or bracketed group can only go on with an expression.
    /// A token is scanned once for each bracket around it, which the nesting limit bounds.
    fn continues_as_a_sum(&self) -> bool {
        let mut open: usize = 0;
        let mut scanned: usize = 0;
        loop {
            match self.peek(scanned) {
                "(" | "[" | "{" => open = open.strict_add(1),
                ")" | "]" | "}" => open = open.saturating_sub(1),
                "" => return false,
                _ => {}
            }
            scanned = scanned.strict_add(1);
            if open == 0 {
                let next = self.peek(scanned);
                return matches!(
                    next,
                    ".." | "..=" | "." | "(" | "[" | "+" | "-" | "*" | "/" | "%"
                );
            }
        }
    }

    /// A bound, width or capacity. It stops before `..` and `>`, which bind more loosely than a sum.
    fn size(&mut self) -> Parsed<Expr> {
        self.operand(Precedence::Sum)
    }

    fn inner_type(&mut self) -> Parsed<Box<Type>> {
        self.type_().map(Box::new)
    }

    fn range_type(&mut self) -> Parsed<Type> {
        let at = self.next.at;
        let low = self.size()?;
        let is_inclusive = self.one_of(&["..", "..="])? == "..=";
        let dots = if is_inclusive { Operator::RangeInclusive } else { Operator::Range };
        let high = self.size()?;
        Ok(Type::Range(Box::new(self.finish(at, Form::Binary(dots, low, high)))))
    }

    fn array_type(&mut self) -> Parsed<Type> {
        let item = self.following("[", Self::inner_type)?;
        let length = self.following(";", Self::expression)?;
        self.expect("]")?;
        Ok(Type::Array { item, length: Box::new(length) })
    }

    /// A type with arguments in angle brackets.
    fn generic_type(&mut self) -> Parsed<Type> {
        let name = self.one_of(&["Int", "UInt", "Option", "Seq", "Set", "Map"])?;
        self.expect("<")?;
        let generic = match name {
            "Int" => Type::Int(Box::new(self.size()?)),
            "UInt" => Type::UInt(Box::new(self.size()?)),
            "Option" => Type::Option(self.inner_type()?),
            "Seq" => Type::Seq { item: self.inner_type()?, capacity: self.capacity()? },
            "Set" => Type::Set { item: self.inner_type()?, capacity: self.capacity()? },
            _ => Type::Map {
                key: self.inner_type()?,
                value: self.following(",", Self::inner_type)?,
                capacity: self.capacity()?,
            },
        };
        self.eat(",");
        self.closing_angle()?;
        Ok(generic)
    }

    fn capacity(&mut self) -> Parsed<Option<Box<Expr>>> {
        if self.eat(",") && !self.peek(0).starts_with('>') {
            return Ok(Some(Box::new(self.size()?)));
        }
        Ok(None)
    }

    /// In `Set<T>= set()` the closing bracket has run into the next symbol, and is split off it.
    fn closing_angle(&mut self) -> Parsed<()> {
        if self.peek(0) != ">=" {
            return self.expect(">");
        }
        let after_angle = self.next.at.strict_add(1);
        self.end = after_angle;
        self.next = Token { at: after_angle, text: "=" };
        Ok(())
    }
}
