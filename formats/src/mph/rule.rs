//! The steps that every rule is made of.

use num_bigint::BigInt;

use super::*;

/// The words that are never names, with a space between each two.
const RESERVED: &str = "let if else match for in is return send to arm after cancel emit assert \
    assume crashpoint fn true false self sender others now Some None _";

impl<'a> Cursor<'a> {
    /// `rule`, if `text` comes first.
    pub fn maybe<T>(&mut self, text: &str, rule: Rule<'a, T>) -> Parsed<Option<T>> {
        self.eat(text).then(|| rule(self)).transpose()
    }

    /// `rule`, unless `text` comes next.
    pub fn unless<T>(&mut self, text: &str, rule: Rule<'a, T>) -> Parsed<Option<T>> {
        (self.peek(0) != text).then(|| rule(self)).transpose()
    }

    /// `open`, any number of `rule` with commas, and `close`.
    pub fn list<T>(&mut self, open: &str, rule: Rule<'a, T>, close: &str) -> Parsed<Vec<T>> {
        let first: Option<T> = self.expect(open).and_then(|()| self.unless(close, rule))?;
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
        if self.peek(0) == "(" { self.list("(", rule, ")") } else { Ok(Vec::new()) }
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
        SourceError::within(self.next.at, self.deepest, NESTING_LIMIT, "nested or chained parts")
    }

    /// An expression that began `at` and ends here.
    pub fn finish(&self, at: usize, form: Form) -> Expr {
        Expr { at, end: self.end, form: Box::new(form) }
    }

    pub fn at_name(&self) -> bool {
        self.at_word() && !is_among(self.peek(0), RESERVED)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        let Token { at, text } = self.take_if(self.at_name(), "a name that is not reserved")?;
        Ok(Name { at, text: text.into() })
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
        Ok(self.take_if(self.peek(0).starts_with('"'), "a string")?.text.trim_matches('"').into())
    }
}
