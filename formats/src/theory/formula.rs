//! From tokens to formulas. A macro is expanded by reading its tokens again, with its parameters
//! standing for the arguments. Variables are numbered by level, so nothing can be captured.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::spelling::{
    BINARY, BINDERS, COMPARISONS, CONSTANTS, IMPLICATION, PREFIX, UNARY, meaning,
};
use super::token::{Cursor, Kind, Parsed, Token};
use super::{Binder, Formula, MAX_NESTING, MAX_NODES, Term, Unary};
use crate::text::SourceError;

pub(super) enum Declared<'a> {
    /// Its index and arity.
    Predicate(usize, usize),
    /// Its parameters and body.
    Macro(Vec<&'a Token>, Cursor<'a>),
}

/// What a theory declares.
#[derive(Default)]
pub(super) struct Names<'a> {
    pub values: BTreeMap<String, usize>,
    declared: BTreeMap<&'a str, Declared<'a>>,
    visited: Cell<usize>,
}

impl<'a> Names<'a> {
    pub fn declare(&mut self, name: &'a Token, what: Declared<'a>) -> Parsed<()> {
        let earlier = self.declared.insert(&name.text, what);
        earlier.map_or(Ok(()), |_| name.misnamed("is already a predicate or macro"))
    }

    /// The formula that fills `cursor`. A macro's body is checked with any value for its `parameters`.
    pub fn formula(&self, cursor: Cursor, parameters: &[&Token]) -> Parsed<Formula> {
        let reader =
            Reader { names: self, cursor, scope: BTreeMap::new(), calls: Vec::new(), level: 0 };
        reader.body(parameters, vec![Term::Value(0); parameters.len()], 0)
    }
}

#[derive(Clone, Copy)]
enum Bound {
    Term(Term),
    FixedPoint(usize),
}

/// Reads one statement's formula, or one call's.
struct Reader<'a> {
    names: &'a Names<'a>,
    cursor: Cursor<'a>,
    scope: BTreeMap<&'a str, Bound>,
    /// The macros that are being expanded.
    calls: Vec<&'a str>,
    level: usize,
}

impl<'a> Reader<'a> {
    fn body(mut self, parameters: &[&'a Token], terms: Vec<Term>, depth: usize) -> Parsed<Formula> {
        for (parameter, term) in parameters.iter().zip(terms) {
            self.bind(parameter, Bound::Term(term))?;
        }
        let formula = self.formula(0, depth)?;
        self.cursor.eat(";");
        self.cursor.finish().map(|()| formula)
    }

    fn bind(&mut self, name: &'a Token, bound: Bound) -> Parsed<()> {
        let predicate =
            matches!(self.names.declared.get(&*name.text), Some(Declared::Predicate(..)));
        let value = self.names.values.contains_key(&name.text);
        if predicate || value || self.scope.insert(&name.text, bound).is_some() {
            return name.misnamed("shadows a variable, value or predicate");
        }
        Ok(())
    }

    /// Counts a node at `token`, which is nested `depth` deep.
    fn visit(&self, token: &Token, depth: usize) -> Parsed<()> {
        self.names.visited.update(|visited| visited + 1);
        let message: String = if depth > MAX_NESTING {
            format!("the nesting of formulas and macros exceeds the limit of {MAX_NESTING}")
        } else if self.names.visited.get() > MAX_NODES {
            format!("macro expansion exceeds the limit of {MAX_NODES} nodes")
        } else {
            return Ok(());
        };
        Err(SourceError::new(token.at, message))
    }

    /// A formula whose operators are at least as strong as `weakest`.
    fn formula(&mut self, weakest: u8, depth: usize) -> Parsed<Formula> {
        let mut left = self.operand(depth + 1)?;
        while let Some((operator, strength)) = meaning(&BINARY, self.cursor.0[0].bare())
            && strength >= weakest
        {
            self.cursor.0 = &self.cursor.0[1..];
            let right = self.formula(strength + u8::from(strength != IMPLICATION), depth + 1)?;
            match &mut left {
                Formula::Chain(same, operands) if *same == operator && strength != IMPLICATION => {
                    operands.push(right);
                }
                _ => left = Formula::Chain(operator, vec![left, right]),
            }
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Parsed<Formula> {
        let start: Cursor = self.cursor;
        self.visit(&start.0[0], depth)?;
        let token =
            self.cursor.take(&[Kind::Word, Kind::Number, Kind::Quoted, Kind::Sign], "a formula")?;
        if let Some(equal) = meaning(&COMPARISONS, self.cursor.0[0].bare())
            && token.kind != Kind::Sign
        {
            self.cursor.0 = &self.cursor.0[1..];
            let other = self.cursor.item()?;
            let formula = Formula::Equal(self.term(token)?, self.term(other)?);
            return Ok(apply(if equal { &[] } else { &[Unary::Not] }, formula));
        }
        if let Some(operators) = meaning(&UNARY, token.bare()) {
            if token.kind == Kind::Sign || token.text == "not" {
                return Ok(apply(operators, self.formula(PREFIX, depth)?));
            }
            self.cursor.expect("(")?;
            let operand = self.formula(0, depth + operators.len() - 1)?;
            return self.cursor.expect(")").map(|()| apply(operators, operand));
        }
        if let Some(&(_, truth)) = CONSTANTS.iter().find(|constant| constant.0 == token.bare()) {
            return Ok(Formula::Constant(truth));
        }
        let binder: Option<Binder> = meaning(&BINDERS, token.bare());
        let formula = match token.bare() {
            word if binder.is_some() || word == "latest" => return self.binding(binder, depth),
            "(" => self.formula(0, depth)?,
            "twined" => {
                self.cursor.expect("(")?;
                Formula::Twined(self.cursor.number(1)?)
            }
            _ if token.kind == Kind::Word => return self.named(token, depth),
            _ => return start.expected("a formula"),
        };
        self.cursor.expect(")").map(|()| formula)
    }

    /// What follows `binder`, or `latest` if there is none.
    fn binding(&mut self, binder: Option<Binder>, depth: usize) -> Parsed<Formula> {
        let name = self.cursor.new_name()?;
        let binder = match binder {
            Some(binder) => binder,
            None => {
                let term = self.cursor.expect("=").and_then(|()| self.cursor.item())?;
                Binder::Latest(self.term(term)?)
            }
        };
        self.cursor.expect(".")?;
        match binder {
            Binder::Least | Binder::Greatest => self.bind(name, Bound::FixedPoint(self.level))?,
            _ => self.bind(name, Bound::Term(Term::Variable(self.level)))?,
        }
        self.level += 1;
        let body = self.formula(0, depth)?;
        self.level -= 1;
        self.scope.remove(&*name.text);
        Ok(Formula::Bind(binder, name.text.clone(), Box::new(body)))
    }

    /// A fixed point's variable, an atom or a macro call.
    fn named(&mut self, name: &'a Token, depth: usize) -> Parsed<Formula> {
        let arguments: Vec<&Token> = self.cursor.arguments(Cursor::item)?;
        let terms = arguments.iter().map(|term| self.term(term)).collect::<Parsed<Vec<Term>>>()?;
        let takes = |arity: usize| match terms.len() {
            given if given == arity => Ok(()),
            given => name.misnamed(&format!("has arity {arity} but is given {given} arguments")),
        };
        match (self.scope.get(&*name.text), self.names.declared.get(&*name.text)) {
            (Some(&Bound::FixedPoint(level)), _) => takes(0).map(|()| Formula::Variable(level)),
            (_, Some(&Declared::Predicate(index, arity))) => {
                takes(arity).map(|()| Formula::Atom(index, terms))
            }
            (_, Some(_)) if self.calls.contains(&&*name.text) => {
                name.misnamed("is a recursive macro")
            }
            (_, Some(Declared::Macro(parameters, body))) => {
                takes(parameters.len())?;
                let calls: Vec<&str> = [&self.calls[..], &[&name.text]].concat();
                Reader { cursor: *body, scope: BTreeMap::new(), calls, ..*self }
                    .body(parameters, terms, depth)
            }
            (_, None) => name.misnamed("is an unknown predicate, macro or fixed-point variable"),
        }
    }

    fn term(&self, token: &Token) -> Parsed<Term> {
        self.visit(token, 0)?;
        match (self.scope.get(token.bare()), self.names.values.get(&token.text)) {
            (Some(&Bound::Term(term)), _) => Ok(term),
            (None, Some(&index)) => Ok(Term::Value(index)),
            _ => token.misnamed("is an unknown value: it is neither declared nor quantified"),
        }
    }
}

fn apply(operators: &[Unary], operand: Formula) -> Formula {
    operators.iter().rfold(operand, |inner, &operator| Formula::Unary(operator, Box::new(inner)))
}
