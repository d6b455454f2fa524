//! Expressions, statements and patterns.

use super::{Operator::*, *};

const STATEMENTS: &str = "let for return assert assume send arm cancel emit crashpoint";

const COMPARISON: u8 = 4;
const RANGE: u8 = 5;
pub const SUM: u8 = 8;
const UNARY: u8 = 10;

/// The binary operators, each row with how tightly it binds.
const OPERATORS: [(u8, &[(&str, Operator)]); 10] = [
    (1, &[("==>", Implies)]),
    (2, &[("||", Or)]),
    (3, &[("&&", And)]),
    (COMPARISON, &[("==", Equal), ("!=", NotEqual), ("in", In)]),
    (COMPARISON, &[("<", Less), ("<=", LessOrEqual), (">", Greater), (">=", GreaterOrEqual)]),
    (RANGE, &[("..", Range), ("..=", RangeInclusive)]),
    (6, &[("|", Union)]),
    (7, &[("&", Intersection)]),
    (SUM, &[("+", Add), ("-", Subtract)]),
    (9, &[("*", Multiply), ("/", Divide), ("%", Remainder)]),
];

/// How tightly a symbol binds, and its operator. `is` has none, for a pattern follows it.
fn operator(symbol: &str) -> Option<(u8, Option<Operator>)> {
    let find = |(level, row): (u8, &[(&str, Operator)])| {
        row.iter().find(|entry| entry.0 == symbol).map(|entry| (level, Some(entry.1)))
    };
    if symbol == "is" { Some((COMPARISON, None)) } else { OPERATORS.into_iter().find_map(find) }
}

/// Whether a statement ends in a block of its own, and so needs no `;` or `,`.
fn is_block_like(statement: &Expr) -> bool {
    matches!(*statement.form, Form::If(..) | Form::Match(..) | Form::For(..) | Form::Block(..))
}

impl<'a> Cursor<'a> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.operand(0)
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub fn operand(&mut self, loosest: u8) -> Parsed<Expr> {
        self.nested(|this| {
            let (at, first) = (this.next.at, this.primary()?);
            this.continued(at, first, loosest)
        })
    }

    /// The suffixes and operators that follow `left`, which began `at`.
    fn continued(&mut self, at: usize, mut left: Expr, loosest: u8) -> Parsed<Expr> {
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
                Some(found @ Implies) => Form::Binary(found, left, self.operand(level)?),
                Some(found) => Form::Binary(found, left, self.operand(level + 1)?),
            };
            left = self.finish(at, form);
            let chained: bool = operator(self.peek(0)).is_some_and(|next| next.0 >= level);
            if chained && matches!(level, COMPARISON | RANGE) {
                return Err(SourceError::new(self.next.at, "comparisons and ranges do not chain"));
            }
        }
        Ok(left)
    }

    fn member_of(&mut self, owner: Expr) -> Parsed<Form> {
        let Token { at, text } = self.next;
        let is_index = text.parse::<u32>().is_ok_and(|n| n.to_string() == text) && self.eat(text);
        let name: Name = if is_index { Name { at, text: text.into() } } else { self.name()? };
        Ok(match self.peek(0) {
            "(" => Form::Method(owner, name, self.arguments(Self::expression)?),
            _ => Form::Field(owner, name),
        })
    }

    fn index(&mut self, owner: Expr) -> Parsed<Form> {
        let (at, end): (usize, Rule<Expr>) = (self.next.at, |this| this.operand(RANGE + 1));
        let form = match (self.unless("..", end)?, self.eat("..")) {
            (Some(first), false) => Form::Index(owner, self.continued(at, first, 0)?),
            (from, _) => Form::Slice(owner, from, self.unless("]", end)?),
        };
        self.expect("]").map(|()| form)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let at: usize = self.next.at;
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
            _ if self.eat("[") => match self.unless("]", Self::expression)? {
                Some(x) if self.eat(";") => Form::Repeat(x, self.before(Self::expression, "]")?),
                first => Form::List(self.items(first, "]")?),
            },
            _ if self.eat("(") => {
                return self.tuple(Self::expression, |this, all| this.finish(at, Form::Tuple(all)));
            }
            _ => return self.expected("an expression"),
        };
        Ok(self.finish(at, form))
    }

    /// The one argument of `Some`.
    fn only<T>(&mut self, rule: Rule<'a, T>) -> Parsed<T> {
        let argument: T = self.after("(", rule)?;
        self.eat(",");
        self.expect(")").map(|()| argument)
    }

    fn named(&mut self) -> Parsed<Form> {
        let (name, value): (Name, Rule<Expr>) = (self.name()?, Self::expression);
        let field: Rule<_> = |this| Ok((this.name()?, this.after(":", Self::expression)?));
        Ok(match self.peek(0) {
            _ if self.eat("::") => Form::Variant(name, self.name()?, self.arguments(value)?),
            "(" if self.peek(2) == ":" => Form::Struct(name, self.arguments(field)?),
            _ if self.eat("(") => {
                let first: Option<Expr> = self.unless(")", value)?;
                Form::Call(name, self.items(first, ")")?)
            }
            _ => Form::Name(name.text),
        })
    }

    /// The rest of a list, or of a generator, whose `first` expression has been read.
    fn items(&mut self, mut first: Option<Expr>, close: &str) -> Parsed<Vec<Expr>> {
        let Some(item) = first.take_if(|_| self.peek(0) == "for") else {
            return self.rest(Vec::from_iter(first), close, Self::expression);
        };
        let mut clauses: Vec<(Pattern, Expr)> = Vec::new();
        while self.eat("for") {
            clauses.push((self.pattern()?, self.after("in", Self::expression)?));
            self.sink()?;
        }
        let (at, filter) = (item.at, self.maybe("if", Self::expression)?);
        let generator: Expr = self.finish(at, Form::Generator(item, clauses, filter));
        self.eat(",");
        self.expect(close).map(|()| vec![generator])
    }

    pub fn pattern(&mut self) -> Parsed<Pattern> {
        self.nested(|this| match this.peek(0) {
            "true" | "false" => Ok(Pattern::Bool(this.take() == "true")),
            _ if this.at_integer() => this.integer().map(Pattern::Int),
            _ if this.eat("-") => Ok(Pattern::Int(-this.integer()?)),
            _ if this.eat("_") => Ok(Pattern::Any),
            _ if this.eat("None") => Ok(Pattern::Option(None)),
            _ if this.eat("Some") => Ok(Pattern::Option(Some(this.only(Self::pattern)?.into()))),
            _ if this.eat("(") => this.tuple(Self::pattern, |_, all| Pattern::Tuple(all)),
            _ if !this.at_name() => this.expected("a pattern"),
            _ if this.peek(1) != "::" => this.name().map(Pattern::Bind),
            _ => {
                let (owner, variant) = (this.name()?, this.after("::", Self::name)?);
                Ok(Pattern::Variant(owner, variant, this.arguments(Self::pattern)?))
            }
        })
    }

    pub fn block(&mut self) -> Parsed<Expr> {
        let (at, mut statements): (usize, Vec<Expr>) = (self.next.at, Vec::new());
        self.expect("{")?;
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
        let (at, value): (usize, Rule<Expr>) = (self.next.at, Self::expression);
        if !is_among(self.peek(0), STATEMENTS) {
            return self.assignment_or_expression();
        }
        let form = match self.take() {
            "let" => Form::Let(self.pattern()?, self.maybe(":", Self::type_)?, self.value()?),
            "for" => Form::For(self.pattern()?, self.after("in", value)?, self.block()?),
            "return" if matches!(self.peek(0), ";" | "," | "}") => Form::Return(None),
            "return" => Form::Return(Some(self.expression()?)),
            // In a match arm, a comma may as well end the arm.
            "assert" => match (self.expression()?, self.peek(1).starts_with('"')) {
                (condition, true) => Form::Assert(condition, self.maybe(",", Self::string)?),
                (condition, false) => Form::Assert(condition, None),
            },
            "assume" => Form::Assume(self.expression()?),
            "send" => Form::Send(self.name()?, self.arguments(value)?, self.after("to", value)?),
            "arm" => Form::Arm(self.name()?, self.arguments(value)?, self.maybe("after", value)?),
            "cancel" => Form::Cancel(self.name()?, self.arguments(value)?),
            "emit" => Form::Emit(self.name()?, self.arguments(value)?),
            _ => Form::Crashpoint,
        };
        Ok(self.finish(at, form))
    }

    fn assignment_or_expression(&mut self) -> Parsed<Expr> {
        let (at, opening, first) = (self.next.at, self.peek(0), self.primary()?);
        // As in Rust, whatever could begin a statement does so after `if`, `match` or a block.
        let goes_on = |next: &str| next == "." || (next != "-" && operator(next).is_some());
        if matches!(opening, "if" | "match" | "{") && !goes_on(self.peek(0)) {
            return Ok(first);
        }
        let left: Expr = self.continued(at, first, 0)?;
        let change: Option<Operator> = match self.peek(0) {
            "=" => None,
            "+=" => Some(Add),
            "-=" => Some(Subtract),
            _ => return Ok(left),
        };
        self.sink()?;
        self.take();
        self.expression().map(|value| self.finish(at, Form::Assign(left, change, value)))
    }

    /// What follows `if`.
    fn conditional(&mut self) -> Parsed<Form> {
        let pattern: Option<Pattern> = self.maybe("let", |this| this.before(Self::pattern, "="))?;
        let (condition, then) = (self.expression()?, self.nested(Self::block)?);
        let branch: Rule<Expr> = if self.peek(1) == "if" { Self::primary } else { Self::block };
        let otherwise: Option<Expr> = self.eat("else").then(|| self.nested(branch)).transpose()?;
        Ok(Form::If(pattern, condition, then, otherwise))
    }

    /// What follows the `{` of a `match`.
    fn arms(&mut self) -> Parsed<Vec<(Pattern, Option<Expr>, Expr)>> {
        let mut arms: Vec<(Pattern, Option<Expr>, Expr)> = Vec::new();
        while !self.eat("}") {
            let (pattern, guard) = (self.pattern()?, self.maybe("if", Self::expression)?);
            let mut body: Expr = self.after("=>", |this| this.nested(Self::statement))?;
            if self.eat(";") || matches!(*body.form, Form::Let(..)) {
                body = self.finish(body.at, Form::Block(vec![body], None));
            }
            if !self.eat(",") && !is_block_like(&body) && self.peek(0) != "}" {
                return self.expected("`,` or `}`");
            }
            arms.push((pattern, guard, body));
        }
        Ok(arms)
    }
}
