//! Expressions and patterns.

use super::cursor::{Cursor, Parsed};
use super::{Expr, Form, Name, Operator, Pattern};

const COMPARISON: u8 = 4;
const RANGE: u8 = 5;
pub const SUM: u8 = 8;
const UNARY: u8 = 10;

/// How tightly a symbol binds, and its operator. `is` has none, for a pattern follows it.
pub fn operator(symbol: &str) -> Option<(u8, Option<Operator>)> {
    let (level, operator) = match symbol {
        "is" => return Some((COMPARISON, None)),
        "==>" => (1, Operator::Implies),
        "||" => (2, Operator::Or),
        "&&" => (3, Operator::And),
        "==" => (COMPARISON, Operator::Equal),
        "!=" => (COMPARISON, Operator::NotEqual),
        "<" => (COMPARISON, Operator::Less),
        "<=" => (COMPARISON, Operator::LessOrEqual),
        ">" => (COMPARISON, Operator::Greater),
        ">=" => (COMPARISON, Operator::GreaterOrEqual),
        "in" => (COMPARISON, Operator::In),
        ".." => (RANGE, Operator::Range),
        "..=" => (RANGE, Operator::RangeInclusive),
        "|" => (6, Operator::Union),
        "&" => (7, Operator::Intersection),
        "+" => (SUM, Operator::Add),
        "-" => (SUM, Operator::Subtract),
        "*" => (9, Operator::Multiply),
        "/" => (9, Operator::Divide),
        "%" => (9, Operator::Remainder),
        _ => return None,
    };
    Some((level, Some(operator)))
}

impl Cursor<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.operand(0)
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub fn operand(&mut self, loosest: u8) -> Parsed<Expr> {
        self.nested(|this| {
            let (at, first) = (this.at(), this.primary()?);
            this.continued(at, first, loosest)
        })
    }

    /// The suffixes and operators that follow `left`, which began `at`.
    pub fn continued(&mut self, at: usize, mut left: Expr, loosest: u8) -> Parsed<Expr> {
        while matches!(self.peek(0), "." | "[") {
            self.sink()?;
            let form = if self.take() == "." { self.member_of(left)? } else { self.index(left)? };
            left = self.finish(at, form);
        }
        while let Some((level, found)) = operator(self.peek(0)).filter(|next| next.0 >= loosest) {
            self.sink()?;
            self.take();
            let form = match found {
                None => Form::Is(left, self.pattern()?),
                Some(found @ Operator::Implies) => Form::Binary(found, left, self.operand(level)?),
                Some(found) => Form::Binary(found, left, self.operand(level + 1)?),
            };
            left = self.finish(at, form);
            let chained: bool = operator(self.peek(0)).is_some_and(|next| next.0 >= level);
            if chained && matches!(level, COMPARISON | RANGE) {
                return self.refuse("comparisons and ranges do not chain; add parentheses");
            }
        }
        Ok(left)
    }

    fn member_of(&mut self, owner: Expr) -> Parsed<Form> {
        if self.peek(0).parse::<u32>().is_ok_and(|number| number.to_string() == self.peek(0)) {
            return Ok(Form::Field(owner, Name { at: self.at(), text: self.take().into() }));
        }
        let name: Name = self.name()?;
        Ok(match self.peek(0) {
            "(" => Form::Method(owner, name, self.arguments(Self::expression)?),
            _ => Form::Field(owner, name),
        })
    }

    fn index(&mut self, owner: Expr) -> Parsed<Form> {
        let at: usize = self.at();
        let from = (self.peek(0) != "..").then(|| self.operand(RANGE + 1)).transpose()?;
        let form = match (self.eat(".."), from) {
            (false, _) if self.peek(0) == "..=" => {
                return self.expected("`..`, as in `a[i..j + 1]`");
            }
            (false, Some(first)) => {
                self.sink()?;
                Form::Index(owner, self.continued(at, first, 0)?)
            }
            (_, from) if self.peek(0) == "]" => Form::Slice(owner, from, None),
            (_, from) => Form::Slice(owner, from, Some(self.operand(RANGE + 1)?)),
        };
        self.expect("]").map(|()| form)
    }

    pub fn primary(&mut self) -> Parsed<Expr> {
        let at: usize = self.at();
        let form = match self.peek(0) {
            "{" => return self.block(),
            "true" | "false" => Form::Bool(self.take() == "true"),
            "self" | "sender" | "others" | "now" => Form::Name(self.take().into()),
            _ if self.at_integer() => Form::Int(self.integer()?),
            _ if self.at_name() => self.named()?,
            _ if self.eat("!") => Form::Not(self.operand(UNARY)?),
            _ if self.eat("-") => Form::Negate(self.operand(UNARY)?),
            _ if self.eat("None") => Form::Option(None),
            _ if self.eat("Some") => Form::Option(Some(self.only(Self::expression)?)),
            _ if self.eat("if") => self.conditional()?,
            _ if self.eat("match") => Form::Match(self.expression()?, self.after("{", Self::arms)?),
            _ if self.eat("[") => self.sequence()?,
            _ if self.eat("(") => {
                return self.tuple(Self::expression, |this, all| this.finish(at, Form::Tuple(all)));
            }
            _ => return self.expected("an expression"),
        };
        Ok(self.finish(at, form))
    }

    /// The one argument of `Some`.
    fn only<T>(&mut self, rule: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let argument: T = self.after("(", rule)?;
        self.eat(",");
        self.expect(")").map(|()| argument)
    }

    fn named(&mut self) -> Parsed<Form> {
        let name: Name = self.name()?;
        if self.eat("::") {
            return Ok(Form::Variant(name, self.name()?, self.arguments(Self::expression)?));
        }
        if !self.eat("(") {
            return Ok(Form::Name(name.text));
        }
        if self.peek(1) == ":" {
            let field = |this: &mut Self| Ok((this.name()?, this.after(":", Self::expression)?));
            return Ok(Form::Struct(name, self.list(")", field)?));
        }
        let first = (self.peek(0) != ")").then(|| self.expression()).transpose()?;
        Ok(Form::Call(name, self.items(first, ")")?))
    }

    fn sequence(&mut self) -> Parsed<Form> {
        match (self.peek(0) != "]").then(|| self.expression()).transpose()? {
            Some(item) if self.eat(";") => {
                let length: Expr = self.expression()?;
                self.expect("]").map(|()| Form::Repeat(item, length))
            }
            first => Ok(Form::List(self.items(first, "]")?)),
        }
    }

    /// The rest of a list, or of a generator, whose `first` expression has been read.
    fn items(&mut self, first: Option<Expr>, close: &str) -> Parsed<Vec<Expr>> {
        let mut clauses: Vec<(Pattern, Expr)> = Vec::new();
        while self.eat("for") {
            clauses.push((self.pattern()?, self.after("in", Self::expression)?));
            self.sink()?;
        }
        match first {
            Some(item) if !clauses.is_empty() => {
                let (at, filter) = (item.at, self.maybe("if", Self::expression)?);
                let generator: Expr = self.finish(at, Form::Generator(item, clauses, filter));
                self.eat(",");
                self.expect(close).map(|()| vec![generator])
            }
            _ => {
                self.separator(close)?;
                Ok(first.into_iter().chain(self.list(close, Self::expression)?).collect())
            }
        }
    }

    pub fn pattern(&mut self) -> Parsed<Pattern> {
        self.nested(|this| {
            Ok(match this.peek(0) {
                "true" | "false" => Pattern::Bool(this.take() == "true"),
                _ if this.at_integer() => Pattern::Int(this.integer()?),
                _ if this.eat("-") => Pattern::Int(-this.integer()?),
                _ if this.eat("_") => Pattern::Any,
                _ if this.eat("None") => Pattern::Option(None),
                _ if this.eat("Some") => Pattern::Option(Some(this.only(Self::pattern)?.into())),
                _ if this.eat("(") => this.tuple(Self::pattern, |_, all| Pattern::Tuple(all))?,
                _ if !this.at_name() => return this.expected("a pattern"),
                _ if this.peek(1) != "::" => Pattern::Bind(this.name()?),
                _ => {
                    let (owner, variant) = (this.name()?, this.after("::", Self::name)?);
                    Pattern::Variant(owner, variant, this.arguments(Self::pattern)?)
                }
            })
        })
    }
}
