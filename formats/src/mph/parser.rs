//! The steps that every production of the grammar is made of.

use std::mem;
use std::ops::{Deref, DerefMut};

use num_bigint::BigInt;

use super::NESTING_LIMIT;
use super::tree::{Expr, Form, Name};
use crate::cursor::{Cursor, Parsed, Token};
use crate::text::SourceError;

/// The words that are never names.
#[rustfmt::skip]
const RESERVED: [&str; 25] = [
    "let", "if", "else", "match", "for", "in", "is", "return", "send", "arm", "after",
    "cancel", "emit", "assert", "assume", "crashpoint", "fn", "true", "false", "self", "sender",
    "others", "now", "Some", "None",
];

/// A cursor that also measures the depth of the tree that is being built.
pub struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The depth of what is being read.
    depth: usize,
    /// The depth of its deepest part so far.
    deepest: usize,
}

/// A production of the grammar.
pub type Production<'a, T> = fn(&mut Parser<'a>) -> Parsed<T>;

impl<'a> Deref for Parser<'a> {
    type Target = Cursor<'a>;

    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

/// The depth of the tree.
impl<'a> Parser<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token<'a>]) -> Self {
        Self { cursor: Cursor::new(source, tokens), depth: 0, deepest: 0 }
    }

    /// Runs `production` one level down in the tree. Every recursion passes through here.
    pub fn nested<T>(&mut self, production: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let deepest_sibling = mem::replace(&mut self.deepest, depth);
        self.depth = depth.strict_add(1);
        self.sink()?;
        let parsed = production(self)?;
        self.depth = depth;
        self.deepest = self.deepest.max(deepest_sibling);
        Ok(parsed)
    }

    /// Notes that all that was read at this level is about to become the operand of something, as
    /// `a + b` does in `a + b + c`. The tree grows deeper then, though the parser does not recurse.
    pub fn sink(&mut self) -> Parsed<()> {
        self.deepest = self.deepest.strict_add(1);
        SourceError::within(self.next.at, self.deepest, NESTING_LIMIT, "nested or chained parts")
    }

    /// An expression that began `at` and ends here.
    pub fn finish(&self, at: usize, form: Form) -> Expr {
        Expr { at, end: self.end, form: Box::new(form) }
    }
}

/// Productions that are made of others.
impl<'a> Parser<'a> {
    /// `text`, and then `production`.
    pub fn following<T>(&mut self, text: &str, production: Production<'a, T>) -> Parsed<T> {
        self.expect(text)?;
        production(self)
    }

    /// `text` and then `production`, or else nothing.
    pub fn maybe<T>(&mut self, text: &str, production: Production<'a, T>) -> Parsed<Option<T>> {
        if self.eat(text) { production(self).map(Some) } else { Ok(None) }
    }

    /// `production`, unless `text` comes next.
    pub fn unless<T>(&mut self, text: &str, production: Production<'a, T>) -> Parsed<Option<T>> {
        if self.peek(0) == text { Ok(None) } else { production(self).map(Some) }
    }

    /// `open`, any number of `production` with commas between them, and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        production: Production<'a, T>,
        close: &str,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let first = self.unless(close, production)?;
        self.rest_of_list(first, production, close)
    }

    /// The rest of a list whose first item, if it has any, has been read. It may end in a comma.
    pub fn rest_of_list<T>(
        &mut self,
        first: Option<T>,
        production: Production<'a, T>,
        close: &str,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::from_iter(first);
        while self.eat(",") && self.peek(0) != close {
            items.push(production(self)?);
        }
        if !self.eat(close) {
            return self.expected(&format!("`,` or `{close}`"));
        }
        Ok(items)
    }

    /// A list in parentheses, which may be left out.
    pub fn arguments<T>(&mut self, production: Production<'a, T>) -> Parsed<Vec<T>> {
        if self.peek(0) == "(" { self.list("(", production, ")") } else { Ok(Vec::new()) }
    }

    /// The one argument of `Some`.
    pub fn sole_argument<T>(&mut self, production: Production<'a, T>) -> Parsed<T> {
        let argument = self.following("(", production)?;
        self.eat(",");
        self.expect(")")?;
        Ok(argument)
    }

    /// Items in parentheses. As in Rust, one item makes a tuple only if a comma follows it.
    pub fn parenthesised<T>(
        &mut self,
        production: Production<'a, T>,
        tuple: impl FnOnce(&Self, Vec<T>) -> T,
    ) -> Parsed<T> {
        let first = self.following("(", production)?;
        if self.eat(")") {
            return Ok(first);
        }
        let items = self.rest_of_list(Some(first), production, ")")?;
        Ok(tuple(self, items))
    }
}

/// Single tokens.
impl<'a> Parser<'a> {
    pub fn at_end(&self) -> bool {
        self.peek(0).is_empty()
    }

    /// Takes one of `words`.
    pub fn one_of(&mut self, words: &[&str]) -> Parsed<&'a str> {
        if !words.contains(&self.peek(0)) {
            return self.expected(&format!("one of `{}`", words.join("`, `")));
        }
        Ok(self.take())
    }

    pub fn at_name(&self) -> bool {
        let word = self.peek(0);
        self.at_word() && word != "_" && !RESERVED.contains(&word)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        let is_name = self.at_name();
        let Token { at, text } = self.take_if(is_name, "a name that is not reserved")?;
        Ok(Name { at, text: text.into() })
    }

    /// Decimal or `0x…`, with any number of `_`.
    pub fn integer(&mut self) -> Parsed<BigInt> {
        let text = self.peek(0);
        let (digits, radix) = match text.strip_prefix("0x") {
            Some(digits) => (digits, 16),
            None => (text, 10),
        };
        let value = BigInt::parse_bytes(digits.replace('_', "").as_bytes(), radix);
        let Some(value) = value.filter(|_| self.at_integer()) else {
            return self.expected("an integer");
        };
        self.take();
        Ok(value)
    }

    pub fn string(&mut self) -> Parsed<String> {
        let is_string = self.peek(0).starts_with('"');
        Ok(self.take_if(is_string, "a string")?.text.trim_matches('"').into())
    }
}
