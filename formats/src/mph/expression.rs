//! Expressions. Operators are read by precedence climbing.

use super::parser::Parser;
use super::tree::{Expr, Form, Loop, Name, NamedExpr, Operator};
use crate::cursor::{Parsed, Token};
use crate::text::SourceError;

/// How tightly an operator binds, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Implication,
    Or,
    And,
    Comparison,
    Range,
    Union,
    Intersection,
    Sum,
    Product,
    Prefix,
}

impl Precedence {
    /// The loosest operators that may stand in the right operand of one that binds like this.
    /// Implication groups to the right, and the others to the left.
    fn of_right_operand(self) -> Self {
        match self {
            Self::Implication => Self::Implication,
            Self::Or => Self::And,
            Self::And => Self::Comparison,
            Self::Comparison => Self::Range,
            Self::Range => Self::Union,
            Self::Union => Self::Intersection,
            Self::Intersection => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Prefix => Self::Prefix,
        }
    }
}

/// The binary operator that a symbol stands for, and how tightly it binds.
fn operator(symbol: &str) -> Option<(Operator, Precedence)> {
    Some(match symbol {
        "==>" => (Operator::Implies, Precedence::Implication),
        "||" => (Operator::Or, Precedence::Or),
        "&&" => (Operator::And, Precedence::And),
        "==" => (Operator::Equal, Precedence::Comparison),
        "!=" => (Operator::NotEqual, Precedence::Comparison),
        "<" => (Operator::Less, Precedence::Comparison),
        "<=" => (Operator::LessOrEqual, Precedence::Comparison),
        ">" => (Operator::Greater, Precedence::Comparison),
        ">=" => (Operator::GreaterOrEqual, Precedence::Comparison),
        "in" => (Operator::In, Precedence::Comparison),
        ".." => (Operator::Range, Precedence::Range),
        "..=" => (Operator::RangeInclusive, Precedence::Range),
        "|" => (Operator::Union, Precedence::Union),
        "&" => (Operator::Intersection, Precedence::Intersection),
        "+" => (Operator::Add, Precedence::Sum),
        "-" => (Operator::Subtract, Precedence::Sum),
        "*" => (Operator::Multiply, Precedence::Product),
        "/" => (Operator::Divide, Precedence::Product),
        "%" => (Operator::Remainder, Precedence::Product),
        _ => return None,
    })
}

/// Operators and suffixes.
impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.operand(Precedence::Implication)
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub fn operand(&mut self, loosest: Precedence) -> Parsed<Expr> {
        self.nested(|this| {
            let at = this.next.at;
            let first = this.primary()?;
            this.continued(at, first, loosest)
        })
    }

    /// How tightly the next token binds, if it is a binary operator or `is`.
    pub fn next_precedence(&self) -> Option<Precedence> {
        match self.peek(0) {
            "is" => Some(Precedence::Comparison),
            symbol => operator(symbol).map(|(_, precedence)| precedence),
        }
    }

    /// The suffixes and operators that follow `left`, which began `at`.
    pub fn continued(&mut self, at: usize, mut left: Expr, loosest: Precedence) -> Parsed<Expr> {
        while matches!(self.peek(0), "." | "[") {
            self.sink()?;
            let form = match self.take() {
                "." => self.field_or_method(left)?,
                _ => self.index_or_slice(left)?,
            };
            left = self.finish(at, form);
        }
        while let Some(precedence) = self.next_precedence()
            && precedence >= loosest
        {
            self.sink()?;
            let form = match operator(self.take()) {
                Some((operator, _)) => {
                    Form::Binary(operator, left, self.operand(precedence.of_right_operand())?)
                }
                None => Form::Is(left, self.pattern()?),
            };
            left = self.finish(at, form);
            let is_chained = self.next_precedence().is_some_and(|next| next >= precedence);
            if is_chained && matches!(precedence, Precedence::Comparison | Precedence::Range) {
                return Err(SourceError::new(self.next.at, "comparisons and ranges do not chain"));
            }
        }
        Ok(left)
    }

    /// What follows `owner.`. A tuple's position has one spelling, so `a.01` is refused.
    fn field_or_method(&mut self, owner: Expr) -> Parsed<Form> {
        let Token { at, text } = self.next;
        let is_position = text.parse::<u32>().is_ok_and(|position| position.to_string() == text);
        let name = if is_position { Name { at, text: self.take().into() } } else { self.name()? };
        if self.peek(0) != "(" {
            return Ok(Form::Field(owner, name));
        }
        Ok(Form::Method { receiver: owner, name, arguments: self.arguments(Self::expression)? })
    }

    /// What follows `owner[`. It is read only as far as a `..` could come, until it is known whether
    /// one does.
    fn index_or_slice(&mut self, owner: Expr) -> Parsed<Form> {
        let slice_bound = |this: &mut Self| this.operand(Precedence::Range.of_right_operand());
        let at = self.next.at;
        let first = self.unless("..", slice_bound)?;
        let is_slice = self.eat("..");
        let form = match first {
            Some(first) if !is_slice => {
                let key = self.continued(at, first, Precedence::Implication)?;
                Form::Index { collection: owner, key }
            }
            from => Form::Slice { sequence: owner, from, to: self.unless("]", slice_bound)? },
        };
        self.expect("]")?;
        Ok(form)
    }
}

/// What operators and suffixes apply to.
impl Parser<'_> {
    pub fn primary(&mut self) -> Parsed<Expr> {
        let at = self.next.at;
        let form = match self.peek(0) {
            "{" => return self.block(),
            "(" => {
                let tuple = |this: &Self, items| this.finish(at, Form::Tuple(items));
                return self.parenthesised(Self::expression, tuple);
            }
            "[" => self.following("[", Self::bracketed)?,
            "if" => self.following("if", Self::conditional)?,
            "match" => self.following("match", Self::match_arms)?,
            "!" => Form::Not(self.following("!", |this| this.operand(Precedence::Prefix))?),
            "-" => Form::Negate(self.following("-", |this| this.operand(Precedence::Prefix))?),
            "true" | "false" => Form::Bool(self.take() == "true"),
            "self" | "sender" | "others" | "now" => Form::Name(self.take().into()),
            "None" => {
                self.take();
                Form::Option(None)
            }
            "Some" => {
                self.take();
                Form::Option(Some(self.sole_argument(Self::expression)?))
            }
            _ if self.at_integer() => Form::Int(self.integer()?),
            _ if self.at_name() => self.named()?,
            _ => return self.expected("an expression"),
        };
        Ok(self.finish(at, form))
    }

    /// What follows `[`: a list, a generator, or an item and how often it is repeated.
    fn bracketed(&mut self) -> Parsed<Form> {
        match self.unless("]", Self::expression)? {
            Some(item) if self.peek(0) == ";" => {
                let length = self.following(";", Self::expression)?;
                self.expect("]")?;
                Ok(Form::Repeat { item, length })
            }
            first => self.list_or_generator(first, "]").map(Form::List),
        }
    }

    /// A name by itself, or a variant, struct or call that begins with it.
    fn named(&mut self) -> Parsed<Form> {
        let name = self.name()?;
        if let Some(variant) = self.maybe("::", Self::name)? {
            let items = self.arguments(Self::expression)?;
            return Ok(Form::Variant { of: name, variant, items });
        }
        if self.peek(0) == "(" && self.peek(2) == ":" {
            return Ok(Form::Struct { name, fields: self.arguments(Self::field_value)? });
        }
        if self.eat("(") {
            let first = self.unless(")", Self::expression)?;
            return Ok(Form::Call(name, self.list_or_generator(first, ")")?));
        }
        Ok(Form::Name(name.text))
    }

    fn field_value(&mut self) -> Parsed<NamedExpr> {
        Ok(NamedExpr { name: self.name()?, value: self.following(":", Self::expression)? })
    }

    /// The rest of a list or a generator, whose `first` expression, if any, has been read.
    fn list_or_generator(&mut self, first: Option<Expr>, close: &str) -> Parsed<Vec<Expr>> {
        match first {
            Some(item) if self.peek(0) == "for" => {
                let generator = self.generator(item)?;
                self.eat(",");
                self.expect(close)?;
                Ok(vec![generator])
            }
            first => self.rest_of_list(first, Self::expression, close),
        }
    }

    fn generator(&mut self, item: Expr) -> Parsed<Expr> {
        let mut loops = Vec::new();
        while self.eat("for") {
            let pattern = self.pattern()?;
            let collection = self.following("in", Self::expression)?;
            loops.push(Loop { pattern, collection });
            self.sink()?;
        }
        let filter = self.maybe("if", Self::expression)?;
        Ok(self.finish(item.at, Form::Generator { item, loops, filter }))
    }
}
