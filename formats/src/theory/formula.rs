//! From tokens to formulas. A macro is expanded by reading its tokens again, with its parameters
//! standing for the arguments. Variables are numbered by level, so nothing can be captured.

use std::cell::Cell;

use super::{token::spelled, *};

pub enum Declared<'a> {
    /// Its index and arity.
    Predicate(usize, usize),
    /// Its parameters and body.
    Macro(Vec<Token<'a>>, Cursor<'a>),
}

/// What a theory declares, and how many nodes have been read.
#[derive(Default)]
pub struct Names<'a> {
    pub values: BTreeMap<String, usize>,
    pub declared: BTreeMap<&'a str, Declared<'a>>,
    visited: Cell<usize>,
}

impl Names<'_> {
    /// The formula that fills `cursor`. A macro's body is checked with any value for its `parameters`.
    pub fn formula(&self, cursor: Cursor, parameters: &[Token]) -> Parsed<Formula> {
        let reader = Reader { names: self, cursor, scope: BTreeMap::new(), calls: &[], level: 0 };
        reader.body(parameters, vec![Term::Value(0); parameters.len()], 0)
    }
}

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
    calls: &'a [&'a str],
    level: usize,
}

impl<'a> Reader<'a> {
    fn body(mut self, parameters: &[Token<'a>], terms: Vec<Term>, depth: usize) -> Parsed<Formula> {
        for (&parameter, term) in parameters.iter().zip(terms) {
            self.bind(parameter, Bound::Term(term))?;
        }
        let formula: Formula = self.formula(0, depth)?;
        self.cursor.eat(";");
        self.cursor.end_statement().map(|()| formula)
    }

    fn bind(&mut self, name: Token<'a>, bound: Bound) -> Parsed<()> {
        let predicate = matches!(self.names.declared.get(name.text), Some(Declared::Predicate(..)));
        let value: bool = self.names.values.contains_key(name.text);
        if predicate || value || self.scope.insert(name.text, bound).is_some() {
            return self.cursor.misnamed(name, "shadows a variable, value or predicate");
        }
        Ok(())
    }

    /// Counts a node at byte `at`.
    fn visit(&self, at: usize) -> Parsed<()> {
        self.names.visited.update(|visited| visited + 1);
        SourceError::within(at, self.names.visited.get(), MAX_NODES, "nodes in macro expansion")
    }

    /// A formula whose operators are at least as strong as `weakest`.
    fn formula(&mut self, weakest: u8, depth: usize) -> Parsed<Formula> {
        let mut left: Formula = self.operand(depth + 1)?;
        let binary = |text: &str| meaning(&BINARY, text).filter(|found| found.1 >= weakest);
        while let Some((operator, strength)) = binary(self.cursor.peek(0)) {
            self.cursor.take();
            let to_left: bool = strength != IMPLICATION;
            let right: Formula = self.formula(strength + u8::from(to_left), depth + 1)?;
            match &mut left {
                Formula::Chain(same, all) if *same == operator && to_left => all.push(right),
                _ => left = Formula::Chain(operator, vec![left, right]),
            }
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Parsed<Formula> {
        let Token { at, text } = self.cursor.next;
        SourceError::within(at, depth, MAX_NESTING, "nested formulas and macros")?;
        self.visit(at)?;
        if self.cursor.at_any_name() && is_among(self.cursor.peek(1), "= == ≠ !=") {
            let (left, sign, right) = (self.term()?, self.cursor.take(), self.term()?);
            let negation: &[Unary] = if is_among(sign, "≠ !=") { &[Unary::Not] } else { &[] };
            Ok(apply(negation, Formula::Equal(left, right)))
        } else if let Some(operators) = meaning(&UNARY, text) {
            let is_prefix: bool = !self.cursor.at_word() || text == "not";
            self.cursor.take();
            let inner: usize = depth + operators.len() - 1;
            let operand = if is_prefix { self.formula(PREFIX, inner) } else { self.group(inner) };
            Ok(apply(operators, operand?))
        } else if let Some(&(_, truth)) = CONSTANTS.iter().find(|it| self.cursor.eat(it.0)) {
            Ok(Formula::Constant(truth))
        } else if meaning(&BINDERS, text).is_some() || text == "latest" {
            self.binding(depth)
        } else if self.cursor.eat("twined") {
            self.cursor.after("(", |it| it.before(|it| it.number(1), ")")).map(Formula::Twined)
        } else if text == "(" {
            self.group(depth)
        } else {
            self.named(depth)
        }
    }

    /// A formula in parentheses.
    fn group(&mut self, depth: usize) -> Parsed<Formula> {
        let formula: Formula = self.cursor.expect("(").and_then(|()| self.formula(0, depth))?;
        self.cursor.expect(")").map(|()| formula)
    }

    fn binding(&mut self, depth: usize) -> Parsed<Formula> {
        let (binder, name) = (meaning(&BINDERS, self.cursor.take()), self.cursor.new_name()?);
        let latest = || self.cursor.expect("=").and_then(|()| self.term()).map(Binder::Latest);
        let binder: Binder = binder.map_or_else(latest, Ok)?;
        self.cursor.expect(".")?;
        match binder {
            Binder::Least | Binder::Greatest => self.bind(name, Bound::FixedPoint(self.level))?,
            _ => self.bind(name, Bound::Term(Term::Variable(self.level)))?,
        }
        self.level += 1;
        let body: Formula = self.formula(0, depth)?;
        self.level -= 1;
        self.scope.remove(name.text);
        Ok(Formula::Bind(binder, name.text.into(), Box::new(body)))
    }

    /// A fixed point's variable, an atom or a macro call.
    fn named(&mut self, depth: usize) -> Parsed<Formula> {
        let name: Token = self.cursor.take_if(self.cursor.at_word(), "a formula")?;
        let arguments: Vec<Token> = self.cursor.names(Cursor::any_name)?;
        let terms = arguments.into_iter().map(|it| self.resolve(it)).collect::<Parsed<Vec<_>>>()?;
        let refuse = |problem: &str| self.cursor.misnamed(name, problem);
        let given: usize = terms.len();
        let misfit = |arity: usize| refuse(&format!("has arity {arity} but {given} arguments"));
        match (self.scope.get(name.text), self.names.declared.get(name.text)) {
            (Some(Bound::FixedPoint(_)), _) if given != 0 => misfit(0),
            (Some(&Bound::FixedPoint(level)), _) => Ok(Formula::Variable(level)),
            (_, Some(&Declared::Predicate(_, arity))) if given != arity => misfit(arity),
            (_, Some(&Declared::Predicate(index, _))) => Ok(Formula::Atom(index, terms)),
            (_, Some(_)) if self.calls.contains(&name.text) => refuse("is a recursive macro"),
            (_, Some(Declared::Macro(names, _))) if given != names.len() => misfit(names.len()),
            (_, Some(Declared::Macro(parameters, body))) => {
                let (scope, calls) = (BTreeMap::new(), &[self.calls, &[name.text]].concat());
                Reader { cursor: *body, scope, calls, ..*self }.body(parameters, terms, depth)
            }
            (_, None) => refuse("is an unknown predicate, macro or fixed-point variable"),
        }
    }

    fn term(&mut self) -> Parsed<Term> {
        self.cursor.any_name().and_then(|name| self.resolve(name))
    }

    fn resolve(&self, name: Token) -> Parsed<Term> {
        self.visit(name.at)?;
        match (self.scope.get(name.text), self.names.values.get(&spelled(name)?)) {
            (Some(&Bound::Term(term)), _) => Ok(term),
            (None, Some(&index)) => Ok(Term::Value(index)),
            _ => self.cursor.misnamed(name, "is an unknown value, neither declared nor quantified"),
        }
    }
}

fn apply(operators: &[Unary], operand: Formula) -> Formula {
    operators.iter().rfold(operand, |inner, &operator| Formula::Unary(operator, Box::new(inner)))
}
