//! A place in the tokens, and the steps that every rule is made of.

use num_bigint::BigInt;

use super::{Expr, Form, NESTING_LIMIT, Name, Token, tokens};
use crate::text::SourceError;

/// The words that are never names, with a space between each two.
const RESERVED: &str = "let if else match for in is return send to arm after cancel emit assert \
    assume crashpoint fn true false self sender others now Some None _";

pub type Parsed<T> = Result<T, SourceError>;

pub type Rule<'a, T> = fn(&mut Cursor<'a>) -> Parsed<T>;

#[derive(Default)]
pub struct Cursor<'a> {
    /// The tokens not yet taken, the next one last. The token that ends the source always stays.
    ahead: Vec<Token<'a>>,
    /// Where the last token taken ends.
    end: usize,
    /// The depth in the tree of what is being read, and of its deepest part so far.
    depth: usize,
    deepest: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Parsed<Self> {
        Ok(Self { ahead: tokens(source)?.into_iter().rev().collect(), ..Self::default() })
    }

    pub fn peek(&self, skip: usize) -> &'a str {
        self.ahead.iter().nth_back(skip).map_or("", |token| token.text)
    }

    pub fn at(&self) -> usize {
        self.ahead.last().map_or(self.end, |token| token.at)
    }

    pub fn take(&mut self) -> &'a str {
        let text: &str = self.peek(0);
        self.end = self.at() + text.len();
        self.ahead.pop_if(|token| !token.text.is_empty());
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek(0) == text && self.take() == text
    }

    pub fn refuse<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(SourceError::new(self.at(), message))
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.peek(0) {
            "" => self.refuse(format!("expected {what}, found the end of the text")),
            found => self.refuse(format!("expected {what}, found `{found:.40}`")),
        }
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        // In `Set<T>= set()` the closing bracket has run into the next symbol.
        if text == ">" && self.eat(">=") {
            self.end -= 1;
            self.ahead.push(Token { at: self.end, text: "=" });
            return Ok(());
        }
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// `text`, then `rule`.
    pub fn after<T>(&mut self, text: &str, rule: Rule<'a, T>) -> Parsed<T> {
        self.expect(text)?;
        rule(self)
    }

    /// `rule`, if `text` comes first.
    pub fn maybe<T>(&mut self, text: &str, rule: Rule<'a, T>) -> Parsed<Option<T>> {
        self.eat(text).then(|| rule(self)).transpose()
    }

    /// `rule`, then `text`.
    pub fn before<T>(&mut self, rule: Rule<'a, T>, text: &str) -> Parsed<T> {
        rule(self).and_then(|parsed| self.expect(text).map(|()| parsed))
    }

    /// `rule`, unless `text` comes next.
    pub fn unless<T>(&mut self, text: &str, rule: Rule<'a, T>) -> Parsed<Option<T>> {
        (self.peek(0) != text).then(|| rule(self)).transpose()
    }

    /// Any number of `rule`, with commas, and then `close`.
    pub fn list<T>(&mut self, close: &str, rule: Rule<'a, T>) -> Parsed<Vec<T>> {
        let first: Option<T> = self.unless(close, rule)?;
        self.rest(Vec::from_iter(first), close, rule)
    }

    /// The rest of a list whose first item, if it has any, is in `all`.
    pub fn rest<T>(&mut self, mut all: Vec<T>, close: &str, rule: Rule<'a, T>) -> Parsed<Vec<T>> {
        while self.eat(",") {
            let Some(item) = self.unless(close, rule)? else { break };
            all.push(item);
        }
        if self.eat(close) { Ok(all) } else { self.expected(&format!("`,` or `{close}`")) }
    }

    /// A list in parentheses, which may be left out.
    pub fn arguments<T>(&mut self, rule: Rule<'a, T>) -> Parsed<Vec<T>> {
        if self.eat("(") { self.list(")", rule) } else { Ok(Vec::new()) }
    }

    /// What follows `(`. As in Rust, one item makes a tuple only if a comma follows it.
    pub fn tuple<T>(&mut self, rule: Rule<'a, T>, of: impl Fn(&Self, Vec<T>) -> T) -> Parsed<T> {
        let first: T = rule(self)?;
        if self.eat(")") {
            return Ok(first);
        }
        self.rest(vec![first], ")", rule).map(|items| of(self, items))
    }

    /// Runs `rule` one level down in the tree. Every recursion passes through here.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let around: usize = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        self.sink()?;
        let parsed: T = rule(self)?;
        self.depth -= 1;
        self.deepest = self.deepest.max(around);
        Ok(parsed)
    }

    /// Notes that all that was read at this level is about to become the operand of something.
    pub fn sink(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > NESTING_LIMIT {
            return self.refuse(format!("this nests or chains more than {NESTING_LIMIT} deep"));
        }
        Ok(())
    }

    /// An expression that began `at` and ends here.
    pub fn finish(&self, at: usize, form: Form) -> Expr {
        Expr { at, end: self.end, form: Box::new(form) }
    }

    pub fn at_name(&self) -> bool {
        self.peek(0).starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && !RESERVED.split(' ').any(|word| word == self.peek(0))
    }

    pub fn at_integer(&self) -> bool {
        self.peek(0).starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn word(&mut self) -> Name {
        Name { at: self.at(), text: self.take().into() }
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if self.at_name() { Ok(self.word()) } else { self.expected("a name that is not reserved") }
    }

    pub fn integer(&mut self) -> Parsed<BigInt> {
        let text: &str = self.peek(0);
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        match BigInt::parse_bytes(digits.replace('_', "").as_bytes(), radix) {
            Some(value) if self.at_integer() && self.eat(text) => Ok(value),
            _ => self.expected("an integer"),
        }
    }

    pub fn string(&mut self) -> Parsed<String> {
        let found: bool = self.peek(0).starts_with('"');
        if found { Ok(self.take().trim_matches('"').into()) } else { self.expected("a string") }
    }
}
