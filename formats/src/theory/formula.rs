//! From tokens to formulas, by precedence climbing.
//!
//! A macro is expanded by reading its tokens again, with its parameters standing for the arguments
//! and no other variable in sight. Variables are numbered by level, so nothing can be captured.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::name::{any_name, is_at_any_name, misnamed, names_in_parentheses, new_name};
use super::name::{number, require_end, spelled_name};
use super::spelling::{BINARY, BINDERS, EQUAL, Strength, UNARY, UNEQUAL, meaning};
use super::tree::{Binary, Binder, BinderLevel, Formula, PredicateId, Term, Truth, Unary, ValueId};
use super::{MAX_NESTING, MAX_NODES, MAX_NODES_IN_ALL};
use crate::cursor::{Cursor, Parsed, Token};
use crate::text::SourceError;

/// What a declared name stands for.
pub(super) enum Declared<'a> {
    Predicate { id: PredicateId, arity: usize },
    Macro(Macro<'a>),
}

pub(super) struct Macro<'a> {
    pub(super) parameters: Vec<Token<'a>>,
    pub(super) body: Cursor<'a>,
}

/// The names that a theory's formulas may use.
#[derive(Default)]
pub(super) struct Vocabulary<'a> {
    pub(super) values: BTreeMap<String, ValueId>,
    pub(super) declared: BTreeMap<&'a str, Declared<'a>>,
    /// Macros can make a short source expand to any size, so what they expand to is counted.
    nodes_in_statement: Cell<usize>,
    nodes_in_theory: Cell<usize>,
}

impl Vocabulary<'_> {
    /// The formula that fills the rest of a statement.
    pub(super) fn read_formula(&self, cursor: Cursor) -> Parsed<Formula> {
        self.nodes_in_statement.set(0);
        FormulaParser::new(self, cursor).whole(0)
    }

    /// Requires that a macro's body is a formula, even if nothing calls it.
    pub(super) fn check_macro(&self, name: &str) -> Parsed<()> {
        if let Some(Declared::Macro(Macro { parameters, body })) = self.declared.get(name) {
            self.nodes_in_statement.set(0);
            let mut parser = FormulaParser::new(self, *body);
            // The formula is thrown away, so any term will do for a parameter.
            for &parameter in parameters {
                parser.bind(parameter, BoundName::Term(Term::Value(ValueId(0))))?;
            }
            parser.whole(0)?;
        }
        Ok(())
    }
}

/// What a variable or a macro's parameter stands for.
#[derive(Clone, Copy)]
enum BoundName {
    Term(Term),
    FixedPoint(BinderLevel),
}

/// Reads one statement's formula, or one macro's body. Its methods take the `depth` of nesting at
/// which they read.
struct FormulaParser<'a> {
    vocabulary: &'a Vocabulary<'a>,
    cursor: Cursor<'a>,
    bound: BTreeMap<&'a str, BoundName>,
    /// The macros that are being expanded.
    calls: Vec<&'a str>,
    /// The level that the next binder's variable would have.
    next_level: BinderLevel,
}

impl<'a> FormulaParser<'a> {
    fn new(vocabulary: &'a Vocabulary<'a>, cursor: Cursor<'a>) -> Self {
        let next_level = BinderLevel(0);
        Self { vocabulary, cursor, bound: BTreeMap::new(), calls: Vec::new(), next_level }
    }

    /// A formula, perhaps a `;`, and nothing more.
    fn whole(mut self, depth: usize) -> Parsed<Formula> {
        let formula = self.formula(depth)?;
        self.cursor.eat(";");
        require_end(&self.cursor)?;
        Ok(formula)
    }

    /// The longest formula that is next.
    fn formula(&mut self, depth: usize) -> Parsed<Formula> {
        self.formula_as_tight_as(Strength::Same, depth)
    }

    /// Operands, with operators between them that bind at least as tightly as `loosest`.
    fn formula_as_tight_as(&mut self, loosest: Strength, depth: usize) -> Parsed<Formula> {
        let inner = depth.strict_add(1);
        let mut left = self.operand(inner)?;
        while let Some(operator) = meaning(BINARY, self.cursor.peek(0))
            && Strength::of(operator) >= loosest
        {
            self.cursor.take();
            let strength = Strength::of(operator);
            left = if strength == Strength::Implication {
                let right = self.formula_as_tight_as(strength, inner)?;
                Formula::Chain { operator, operands: vec![left, right] }
            } else {
                let right = self.formula_as_tight_as(strength.tighter(), inner)?;
                chain(left, operator, right)
            };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Parsed<Formula> {
        let Token { at, text } = self.cursor.next;
        SourceError::within(at, depth, MAX_NESTING, "nested formulas and macros")?;
        self.count_node(at)?;
        let after = self.cursor.peek(1);
        // This comes first, since a value may have the name of an operator or a constant.
        if is_at_any_name(&self.cursor) && (EQUAL.contains(&after) || UNEQUAL.contains(&after)) {
            self.comparison()
        } else if let Some(operators) = meaning(UNARY, text) {
            self.unary(operators, depth)
        } else if let Some(truth) = Truth::from_letter(text) {
            self.cursor.take();
            Ok(Formula::Constant(truth))
        } else if meaning(BINDERS, text).is_some() || text == "latest" {
            self.binding(depth)
        } else if text == "twined" {
            self.twined()
        } else if text == "(" {
            self.in_parentheses(depth)
        } else {
            self.named(depth)
        }
    }

    fn comparison(&mut self) -> Parsed<Formula> {
        let left = self.term()?;
        let sign = self.cursor.take();
        let right = self.term()?;
        let equal = Formula::Equal { left, right };
        Ok(if UNEQUAL.contains(&sign) { apply(Unary::Not, equal) } else { equal })
    }

    /// A sign, or `not`, stands before its operand. Any other word needs parentheses.
    fn unary(&mut self, operators: &[Unary], depth: usize) -> Parsed<Formula> {
        let is_prefix = !self.cursor.at_word() || self.cursor.peek(0) == "not";
        self.cursor.take();
        // A spelling that stands for several operators nests as deeply as they would.
        let depth = depth.strict_add(operators.len()).strict_sub(1);
        let operand = if is_prefix {
            self.formula_as_tight_as(Strength::Prefix, depth)?
        } else {
            self.in_parentheses(depth)?
        };
        Ok(operators.iter().rfold(operand, |inner, &operator| apply(operator, inner)))
    }

    fn twined(&mut self) -> Parsed<Formula> {
        self.cursor.expect("twined")?;
        self.cursor.expect("(")?;
        let count = number(&mut self.cursor, 1)?;
        self.cursor.expect(")")?;
        Ok(Formula::Twined(count))
    }

    fn in_parentheses(&mut self, depth: usize) -> Parsed<Formula> {
        self.cursor.expect("(")?;
        let formula = self.formula(depth)?;
        self.cursor.expect(")")?;
        Ok(formula)
    }

    /// `∀v. BODY` and the like, or `latest x = v. BODY`.
    fn binding(&mut self, depth: usize) -> Parsed<Formula> {
        let sign = self.cursor.take();
        let name = new_name(&mut self.cursor)?;
        let binder = match meaning(BINDERS, sign) {
            Some(binder) => binder,
            None => {
                self.cursor.expect("=")?;
                Binder::Latest(self.term()?)
            }
        };
        self.cursor.expect(".")?;

        let level = self.next_level;
        let variable = match binder {
            Binder::Least | Binder::Greatest => BoundName::FixedPoint(level),
            Binder::Forall
            | Binder::Exists
            | Binder::Affine
            | Binder::Unique
            | Binder::Latest(_) => BoundName::Term(Term::Variable(level)),
        };
        self.bind(name, variable)?;
        self.next_level = BinderLevel(level.0.strict_add(1));
        let body = self.formula(depth)?;
        self.next_level = level;
        self.bound.remove(name.text);
        Ok(Formula::Bind { binder, name: name.text.into(), body: Box::new(body) })
    }

    /// A fixed point's variable, an atom or a macro call.
    fn named(&mut self, depth: usize) -> Parsed<Formula> {
        let name = self.cursor.take_if(self.cursor.at_word(), "a formula")?;
        let mut arguments = Vec::new();
        for argument in names_in_parentheses(&mut self.cursor, any_name)? {
            arguments.push(self.resolve(argument)?);
        }
        if let Some(&BoundName::FixedPoint(level)) = self.bound.get(name.text) {
            self.require_arity(name, 0, &arguments)?;
            return Ok(Formula::Variable(level));
        }
        match self.vocabulary.declared.get(name.text) {
            Some(&Declared::Predicate { id, arity }) => {
                self.require_arity(name, arity, &arguments)?;
                Ok(Formula::Atom { predicate: id, arguments })
            }
            Some(Declared::Macro(definition)) => self.expand(name, definition, arguments, depth),
            None => {
                Err(self.misnamed(name, "is an unknown predicate, macro or fixed-point variable"))
            }
        }
    }

    fn expand(
        &self,
        name: Token<'a>,
        definition: &Macro<'a>,
        arguments: Vec<Term>,
        depth: usize,
    ) -> Parsed<Formula> {
        if self.calls.contains(&name.text) {
            return Err(self.misnamed(name, "is a recursive macro"));
        }
        self.require_arity(name, definition.parameters.len(), &arguments)?;
        let mut parser = Self {
            calls: [&self.calls[..], &[name.text]].concat(),
            next_level: self.next_level,
            ..Self::new(self.vocabulary, definition.body)
        };
        for (&parameter, argument) in definition.parameters.iter().zip(arguments) {
            parser.bind(parameter, BoundName::Term(argument))?;
        }
        parser.whole(depth)
    }

    fn term(&mut self) -> Parsed<Term> {
        let name = any_name(&mut self.cursor)?;
        self.resolve(name)
    }

    /// The term that `name` stands for. Only a value's name can be quoted.
    fn resolve(&self, name: Token) -> Parsed<Term> {
        self.count_node(name.at)?;
        match (self.bound.get(name.text), self.vocabulary.values.get(&spelled_name(name)?)) {
            (Some(&BoundName::Term(term)), _) => Ok(term),
            (None, Some(&value)) => Ok(Term::Value(value)),
            (Some(BoundName::FixedPoint(_)), _) | (None, None) => {
                Err(self.misnamed(name, "is an unknown value, neither declared nor quantified"))
            }
        }
    }

    fn bind(&mut self, name: Token<'a>, meaning: BoundName) -> Parsed<()> {
        let Vocabulary { values, declared, .. } = self.vocabulary;
        let is_predicate = matches!(declared.get(name.text), Some(Declared::Predicate { .. }));
        if is_predicate || values.contains_key(name.text) || self.bound.contains_key(name.text) {
            return Err(self.misnamed(name, "shadows a variable, value or predicate"));
        }
        self.bound.insert(name.text, meaning);
        Ok(())
    }

    fn require_arity(&self, name: Token, arity: usize, arguments: &[Term]) -> Parsed<()> {
        let given = arguments.len();
        if given != arity {
            return Err(self.misnamed(name, &format!("has arity {arity} but {given} arguments")));
        }
        Ok(())
    }

    /// Counts an operand or a term at byte `at`.
    fn count_node(&self, at: usize) -> Parsed<()> {
        let Vocabulary { nodes_in_statement, nodes_in_theory, .. } = self.vocabulary;
        nodes_in_statement.update(|count| count.strict_add(1));
        nodes_in_theory.update(|count| count.strict_add(1));
        SourceError::within(at, nodes_in_statement.get(), MAX_NODES, "nodes in macro expansion")?;
        SourceError::within(at, nodes_in_theory.get(), MAX_NODES_IN_ALL, "nodes in all formulas")
    }

    fn misnamed(&self, name: Token, problem: &str) -> SourceError {
        misnamed(&self.cursor, name, problem)
    }
}

fn apply(operator: Unary, operand: Formula) -> Formula {
    Formula::Unary { operator, operand: Box::new(operand) }
}

/// `left`, an operator that groups to the left, and `right`. A long chain stays one flat list, so
/// that it does not count as nesting.
fn chain(left: Formula, operator: Binary, right: Formula) -> Formula {
    let mut operands = match left {
        Formula::Chain { operator: same, operands } if same == operator => operands,
        other => vec![other],
    };
    operands.push(right);
    Formula::Chain { operator, operands }
}
