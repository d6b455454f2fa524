//! Patterns. Resolving one brings its names into scope.

use murphy_formats::mph::Pattern as Written;

use super::{Resolved, Resolver};
use crate::semantics::mph::code::Pattern;
use crate::semantics::mph::costs;
use crate::semantics::mph::value::{Compound, Value};

impl Resolver<'_> {
    pub(super) fn pattern(&mut self, pattern: &Written) -> Resolved<Pattern> {
        self.subpattern(pattern, self.locals_in_scope())
    }

    /// A routine's parameters, among which no name may be bound twice. Those of a message's handler
    /// may take the names of fields.
    pub(super) fn patterns_together(&mut self, patterns: &[Written]) -> Resolved<Vec<Pattern>> {
        self.environment.may_hide_fields = self.environment.has_sender;
        let patterns = self.subpatterns(patterns, self.locals_in_scope());
        self.environment.may_hide_fields = false;
        patterns
    }

    fn subpatterns(&mut self, patterns: &[Written], first_local: usize) -> Resolved<Vec<Pattern>> {
        patterns.iter().map(|pattern| self.subpattern(pattern, first_local)).collect()
    }

    /// A part of a pattern whose names are the locals from `first_local` on.
    fn subpattern(&mut self, pattern: &Written, first_local: usize) -> Resolved<Pattern> {
        self.add_cost(costs::PATTERN);
        Ok(match pattern {
            Written::Any => Pattern::Any,
            Written::Bind(name) => Pattern::Bind(self.bind(name, first_local)?),
            Written::Int(number) => Pattern::Equal(number.clone().into()),
            Written::Bool(truth) => Pattern::Equal(Value::Bool(*truth)),
            Written::Option(None) => Pattern::Items(Compound::Option, Vec::new()),
            Written::Option(Some(item)) => {
                Pattern::Items(Compound::Option, vec![self.subpattern(item, first_local)?])
            }
            Written::Tuple(items) => {
                Pattern::Items(Compound::Tuple, self.subpatterns(items, first_local)?)
            }
            Written::Variant { of, variant, items } => {
                let (compound, _) = self.variant(of, variant, items.len())?;
                Pattern::Items(compound, self.subpatterns(items, first_local)?)
            }
        })
    }
}
