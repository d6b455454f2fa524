//! The steps that the rules for declarations and formulas are made of.

use super::*;

impl<'a> Cursor<'a> {
    /// An error about `name`. It points at the name, or if that is on a later line of its
    /// statement, at the statement's keyword.
    pub fn misnamed<T>(&self, name: Token, problem: &str) -> Parsed<T> {
        let is_later: bool = self.source[self.start..name.at].contains('\n');
        let message: String = format!("`{}` {problem}", name.text.trim_matches(['"', '\'']));
        Err(SourceError::new(if is_later { self.start } else { name.at }, message))
    }

    /// Whether the name of a theory, point or value is next.
    pub fn at_any_name(&self) -> bool {
        self.at_word() || self.at_integer() || self.peek(0).starts_with(['"', '\''])
    }

    pub fn any_name(&mut self) -> Parsed<Token<'a>> {
        self.take_if(self.at_any_name(), "a name")
    }

    /// The name of a new predicate, macro or variable.
    pub fn new_name(&mut self) -> Parsed<Token<'a>> {
        let name: Token = self.take_if(self.at_word(), "a name")?;
        let is_reserved: bool = all().chain(KEYWORDS.split(' ')).any(|word| word == name.text);
        if is_reserved { self.misnamed(name, "is reserved") } else { Ok(name) }
    }

    pub fn number(&mut self, least: u32) -> Parsed<usize> {
        match self.peek(0).parse::<u32>() {
            Ok(number) if number >= least => self.any_name().map(|_| number as usize),
            _ => self.expected(&format!("a number from {least} to {}", u32::MAX)),
        }
    }

    /// `(name, …)`, if it is next.
    pub fn names(&mut self, name: Rule<'a, Token<'a>>) -> Parsed<Vec<Token<'a>>> {
        let mut names: Vec<Token> = Vec::new();
        if self.eat("(") && !self.eat(")") {
            while names.is_empty() || self.keyword(", )")? == "," {
                names.push(name(self)?);
            }
        }
        Ok(names)
    }

    pub fn end_statement(&self) -> Parsed<()> {
        if self.peek(0).is_empty() { Ok(()) } else { self.expected("the end of the statement") }
    }
}
