//! Picking the sub-expressions that decide a property's value in a state.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Value};
use murphy_formats::mph::{Arm, Expr, File, Form, Function, Item, Operator, Pattern};

use super::evaluator::{Evaluator, Generator, Match, Scope};
use super::excerpt::excerpt;
use super::explain::Observation;
use crate::authoring::traverse::children;
use crate::walk::show;

/// The parts of `condition` that decide its value in `cluster`, with their values.
pub fn observe(
    model: &Model,
    file: &File,
    cluster: &Cluster,
    condition: &Expr,
) -> Vec<Observation> {
    let evaluator = Evaluator::new(model, cluster);
    let mut probe = Probe { model, file, evaluator, observations: Vec::new() };
    probe.descend(condition, &Scope::new());
    probe.observations
}

struct Probe<'a> {
    model: &'a Model,
    file: &'a File,
    evaluator: Evaluator<'a>,
    observations: Vec<Observation>,
}

/// Noting values.
impl Probe<'_> {
    /// Notes the value of an expression, unless its parts say as much, and then those of its parts.
    fn visit(&mut self, expr: &Expr, scope: &Scope) {
        if self.is_worth_noting(expr)
            && let Some(value) = self.evaluator.value(expr, scope)
        {
            self.note(self.text(expr), &value);
        }
        self.descend(expr, scope);
    }

    /// Notes the names in scope, and visits an expression there.
    fn enter(&mut self, expr: &Expr, scope: &Scope) {
        for (name, value) in scope {
            self.note(name.clone(), value);
        }
        self.visit(expr, scope);
    }

    fn is_worth_noting(&self, expr: &Expr) -> bool {
        match &*expr.form {
            Form::Name(name) => self.model.roles.iter().all(|role| role.name != *name),
            Form::Binary(Operator::And | Operator::Or | Operator::Implies, ..) => false,
            Form::Binary(Operator::Range | Operator::RangeInclusive, ..) => false,
            Form::Binary(..) | Form::Is(..) | Form::Field(..) | Form::Index { .. } => true,
            Form::Slice { .. } | Form::Call(..) | Form::Method { .. } => true,
            _ => false,
        }
    }

    fn note(&mut self, expression: String, value: &Value) {
        let observation = Observation { expression, value: show::value(self.model, value) };
        let is_literal: bool = observation.expression == observation.value;
        if !is_literal && !self.observations.contains(&observation) {
            self.observations.push(observation);
        }
    }

    fn text(&self, expr: &Expr) -> String {
        excerpt(self.model, expr.at, expr.end)
    }
}

/// Choosing the parts of each form.
impl<'a> Probe<'a> {
    /// Visits those parts of an expression that decide its value.
    fn descend(&mut self, expr: &Expr, scope: &Scope) {
        match &*expr.form {
            Form::Binary(Operator::And, left, right) => self.connective(false, left, right, scope),
            Form::Binary(Operator::Or, left, right) => self.connective(true, left, right, scope),
            Form::Binary(Operator::Implies, left, right) => {
                self.visit(left, scope);
                if self.evaluator.truth(left, scope) == Some(true) {
                    self.visit(right, scope);
                }
            }
            Form::Call(name, arguments) => self.call(&name.text, arguments, scope),
            Form::Generator { item, loops, filter } => {
                self.all_instances(Generator { item, loops, filter: filter.as_ref() }, scope);
            }
            Form::If { pattern, subject, then, otherwise } => {
                self.visit(subject, scope);
                let pattern: &Pattern = pattern.as_ref().unwrap_or(&Pattern::Bool(true));
                match (self.evaluator.matches(subject, pattern, None, scope), otherwise) {
                    (Match::Yes(inner), _) => self.enter(then, &inner),
                    (Match::No, Some(otherwise)) => self.visit(otherwise, scope),
                    (Match::No, None) | (Match::Unknown, _) => {}
                }
            }
            Form::Match { subject, arms } => self.arm_taken(subject, arms, scope),
            Form::Block { statements, value } => self.block(statements, value.as_ref(), scope),
            _ => {
                for child in children(expr) {
                    self.visit(child, scope);
                }
            }
        }
    }

    /// `&&` or `||`. An operand with the `decisive` value settles it alone, so the other is left out.
    fn connective(&mut self, decisive: bool, left: &Expr, right: &Expr, scope: &Scope) {
        let left_decides_or_fails: bool = self.evaluator.truth(left, scope) != Some(!decisive);
        if left_decides_or_fails {
            self.visit(left, scope);
            return;
        }
        let right_decides: bool = self.evaluator.truth(right, scope) == Some(decisive);
        if !right_decides {
            self.visit(left, scope);
        }
        self.visit(right, scope);
    }

    fn arm_taken(&mut self, subject: &Expr, arms: &[Arm], scope: &Scope) {
        self.visit(subject, scope);
        for Arm { pattern, guard, body } in arms {
            match self.evaluator.matches(subject, pattern, guard.as_ref(), scope) {
                Match::Yes(inner) => {
                    self.enter(body, &inner);
                    return;
                }
                Match::No => {}
                Match::Unknown => return,
            }
        }
    }

    fn block(&mut self, statements: &[Expr], last: Option<&Expr>, scope: &Scope) {
        let mut scope: Scope = scope.clone();
        for statement in statements {
            // What any other statement does to the locals cannot be followed from here.
            let Form::Let { pattern, value, .. } = &*statement.form else { return };
            self.visit(value, &scope);
            let Match::Yes(inner) = self.evaluator.matches(value, pattern, None, &scope) else {
                return;
            };
            scope = inner;
        }
        if let Some(last) = last {
            self.visit(last, &scope);
        }
    }

    fn call(&mut self, name: &str, arguments: &[Expr], scope: &Scope) {
        let function: Option<&Function> = self.function(name);
        if function.is_none()
            && matches!(name, "all" | "any")
            && let [only] = arguments
            && let Some(generator) = Generator::of(only)
            && let Some(instance) = self.evaluator.first_instance(generator, name == "any", scope)
        {
            self.one_instance(generator, &instance);
            return;
        }
        for argument in arguments {
            self.visit(argument, scope);
        }
        if let Some(function) = function {
            self.body(function, arguments, scope);
        }
    }

    /// The top-level function with this name.
    fn function(&self, name: &str) -> Option<&'a Function> {
        self.file.items.iter().find_map(|item| match item {
            Item::Function(function) if function.name.text == name => Some(function),
            _ => None,
        })
    }

    fn body(&mut self, function: &Function, arguments: &[Expr], scope: &Scope) {
        let mut inner = Scope::new();
        for (param, argument) in function.params.iter().zip(arguments) {
            let Some(value) = self.evaluator.value(argument, scope) else { return };
            inner.push((param.name.text.clone(), value));
        }
        self.enter(&function.body, &inner);
    }

    /// Shows the instance that decides an `all` or an `any`.
    fn one_instance(&mut self, generator: Generator, instance: &Scope) {
        if let Some(filter) = generator.filter {
            self.enter(filter, instance);
        }
        self.enter(generator.item, instance);
        for each in generator.loops {
            self.visit(&each.collection, instance);
        }
    }

    /// Where no one instance decides, lists each field that a generator reads across them all.
    fn all_instances(&mut self, generator: Generator, scope: &Scope) {
        let Generator { item, loops, filter } = generator;
        let (Some(first), Some(last)) = (loops.first(), loops.last()) else { return };
        let before: &str = &self.model.subject.source[..first.collection.at];
        let loops_begin: usize = before.rfind("for").unwrap_or(before.len());
        let loops_text: String = excerpt(self.model, loops_begin, last.collection.end);

        for field in [item].into_iter().chain(filter).flat_map(fields_in) {
            let across = Generator { item: field, loops, filter: None };
            if let Some(value) = self.evaluator.value(field, scope) {
                self.note(self.text(field), &value);
            } else if let Some(values) = self.evaluator.value(&across.listed(), scope) {
                self.note(format!("[{} {loops_text}]", self.text(field)), &values);
            }
        }
        self.visit(&first.collection, scope);
    }
}

/// Each outermost `e.f` in an expression, in the order written.
fn fields_in(expr: &Expr) -> Vec<&Expr> {
    if matches!(&*expr.form, Form::Field(..)) {
        return vec![expr];
    }
    children(expr).into_iter().flat_map(fields_in).collect()
}
