//! Picking the sub-expressions that decide a property's value in a state.

use std::mem;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{GroupKind, Model, NodeId, Value};
use murphy_formats::mph::{Arm, Expr, File, Form, Operator, Pattern};

use super::callee::{Callee, is_declared};
use super::counted::{counted, generator_of};
use super::evaluator::{Evaluator, Generator, Match, Scope};
use super::excerpt::excerpt;
use super::observation::{InnerScope, Observation, Observations};
use super::shown::Shown;
use crate::authoring::traverse::{bindings, children, is_self};

/// Of the cases that a `count` counted, so many are explained.
const MOST_CASES: usize = 3;

/// The parts of `condition` that decide its value in `cluster`, with their values.
pub fn observe(
    model: &Model,
    file: &File,
    cluster: &Cluster,
    condition: &Expr,
    scope: &Scope,
) -> Observations {
    let mut probe = Probe {
        model,
        file,
        evaluator: Evaluator::new(model, cluster),
        found: Observations::default(),
        current: None,
        meanings: scope.names.clone(),
    };
    probe.descend(condition, scope);
    probe.found
}

struct Probe<'a> {
    model: &'a Model,
    file: &'a File,
    evaluator: Evaluator<'a>,
    found: Observations,
    /// The scope that values are noted in.
    current: Option<usize>,
    /// Every name that has been bound there, with its value.
    meanings: Vec<(String, Value)>,
}

/// Keeping scopes apart, so that an expression has one value in each.
impl Probe<'_> {
    /// Has `visit` note its values in a scope of their own.
    fn apart(&mut self, heading: String, scope: &Scope, visit: impl FnOnce(&mut Self)) {
        let position: usize = self.found.scopes.len();
        let noted: usize = self.found.values.len();
        self.found.scopes.push(InnerScope { heading, parent: self.current });
        let outer: Option<usize> = self.current.replace(position);
        let meanings = mem::replace(&mut self.meanings, scope.names.clone());
        visit(self);
        self.current = outer;
        self.meanings = meanings;
        if self.found.values.len() == noted {
            self.found.scopes.truncate(position);
        }
    }

    /// Runs `visit` where `inner` has added names to `outer`. If one of them has had another value
    /// in the current scope, that takes a new one.
    fn binding(&mut self, outer: &Scope, inner: &Scope, visit: impl FnOnce(&mut Self)) {
        let added: &[(String, Value)] = &inner.names[outer.names.len()..];
        let clashes = |(name, value): &&(String, Value)| {
            self.meanings.iter().any(|(known, earlier)| known == name && earlier != value)
        };
        if let Some((name, _)) = added.iter().find(clashes) {
            self.apart(format!("with another {name}"), inner, visit);
        } else {
            self.meanings.extend_from_slice(added);
            visit(self);
        }
    }

    /// The same, with the added names noted first.
    fn enter(&mut self, outer: &Scope, inner: &Scope, visit: impl FnOnce(&mut Self)) {
        self.binding(outer, inner, |this| {
            this.note_names(&inner.names[outer.names.len()..]);
            visit(this);
        });
    }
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

    fn note_names(&mut self, names: &[(String, Value)]) {
        for (name, value) in names {
            self.note(name.clone(), value);
        }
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
        let value = Shown::whole(self.model, value);
        let is_literal: bool = expression == value.text;
        let is_same = |known: &Observation| known.expression == expression && known.value == value;
        if !is_literal && !self.found.within(self.current).any(is_same) {
            let scope: Option<usize> = self.current;
            self.found.values.push(Observation { scope, expression, value, counted: None });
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
            Form::Call(name, arguments) => self.call(expr, &name.text, arguments, scope),
            Form::Method { receiver, name, arguments } => {
                self.visit_all(children(expr), scope);
                if let Some(callee) = self.method(receiver, &name.text, scope) {
                    self.body(expr, callee, arguments, scope);
                }
            }
            Form::Generator { item, loops, filter } => {
                self.all_instances(Generator { item, loops, filter: filter.as_ref() }, scope);
            }
            Form::If { pattern, subject, then, otherwise } => {
                self.visit(subject, scope);
                let pattern: &Pattern = pattern.as_ref().unwrap_or(&Pattern::Bool(true));
                match (self.evaluator.matches(subject, pattern, None, scope), otherwise) {
                    (Match::Yes(inner), _) => {
                        self.enter(scope, &inner, |this| this.visit(then, &inner))
                    }
                    (Match::No, Some(otherwise)) => self.visit(otherwise, scope),
                    (Match::No, None) | (Match::Unknown, _) => {}
                }
            }
            Form::Match { subject, arms } => self.arm_taken(subject, arms, scope),
            Form::Block { statements, value } => self.block(statements, value.as_ref(), scope),
            _ => self.visit_all(children(expr), scope),
        }
    }

    fn visit_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, scope: &Scope) {
        for expr in exprs {
            self.visit(expr, scope);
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
                    self.enter(scope, &inner, |this| this.visit(body, &inner));
                    return;
                }
                Match::No => {}
                Match::Unknown => return,
            }
        }
    }

    fn block(&mut self, statements: &[Expr], last: Option<&Expr>, scope: &Scope) {
        let Some((first, rest)) = statements.split_first() else {
            return self.visit_all(last, scope);
        };
        // What any other statement does to the locals cannot be followed from here.
        let Form::Let { pattern, value, .. } = &*first.form else { return };
        self.visit(value, scope);
        if let Match::Yes(inner) = self.evaluator.matches(value, pattern, None, scope) {
            self.binding(scope, &inner, |this| this.block(rest, last, &inner));
        }
    }

    fn call(&mut self, call: &Expr, name: &str, arguments: &[Expr], scope: &Scope) {
        if let Some(callee) = Callee::named(self.model, self.file, name, scope.me) {
            self.visit_all(arguments, scope);
            self.body(call, callee, arguments, scope);
        } else if matches!(name, "all" | "any")
            && let [only] = arguments
            && let Some(generator) = Generator::of(only)
            && let Some(instance) = self.evaluator.first_instance(generator, name == "any", scope)
        {
            self.one_instance(generator, scope, &instance);
        } else {
            self.visit_all(arguments, scope);
            if let ("count", [only]) = (name, arguments) {
                self.count(call, only, scope);
            }
        }
    }

    /// What `receiver.name(…)` calls, unless it is built in.
    fn method(&mut self, receiver: &Expr, name: &str, scope: &Scope) -> Option<Callee<'a>> {
        if !is_declared(self.file, name) {
            return None;
        }
        // A monitor is no value, by its name or as `self`.
        let text: String = self.text(receiver);
        let mut roles = self.model.roles.with_ids();
        let monitor = roles.find(|(_, role)| role.kind == GroupKind::Monitor && role.name == text);
        let me: NodeId = match monitor {
            Some((role, _)) => NodeId::of_monitor(role),
            None if is_self(receiver) => scope.me?,
            None => {
                let Value::Node(node) = self.evaluator.value(receiver, scope)? else { return None };
                node
            }
        };
        Callee::member(self.model, self.file, name, me)
    }

    /// Explains a call in a scope of its own, unless the current scope has had the same call.
    fn body(&mut self, call: &Expr, callee: Callee, arguments: &[Expr], scope: &Scope) {
        let heading = format!("in {}", self.text(call));
        let is_same = |known: &InnerScope| known.parent == self.current && known.heading == heading;
        if self.found.scopes.iter().any(is_same) {
            return;
        }
        let mut inner = Scope { me: callee.me, names: Vec::new() };
        for (param, argument) in callee.function.params.iter().zip(arguments) {
            let Some(value) = self.evaluator.value(argument, scope) else { return };
            inner.names.push((param.name.text.clone(), value));
        }
        self.apart(heading, &inner, |this| {
            this.note_names(&inner.names);
            this.visit(&callee.function.body, &inner);
        });
    }

    /// Says what a `count` counted and, if that takes a call or a further `count`, why.
    fn count(&mut self, call: &Expr, argument: &Expr, scope: &Scope) {
        let text: String = self.text(call);
        let is_new_count = |known: &Observation| {
            known.scope == self.current && known.expression == text && known.counted.is_none()
        };
        let Some(position) = self.found.values.iter().position(is_new_count) else { return };
        self.found.values[position].counted =
            counted(self.model, &mut self.evaluator, argument, scope);

        let Some(generator) = generator_of(argument) else { return };
        let parts = || generator.filter.into_iter().chain([generator.item]);
        if !parts().any(|part| has_call_or_count(self.file, part)) {
            return;
        }
        let instances: Vec<Scope> = self.evaluator.instances_where_true(generator, scope);
        for (number, instance) in (1..=MOST_CASES).zip(&instances) {
            let heading =
                format!("in case {number} of the {} that {text} counted", instances.len());
            self.apart(heading, instance, |this| {
                this.note_names(&instance.names[scope.names.len()..]);
                this.visit_all(parts(), instance);
            });
        }
    }

    /// Shows the instance that decides an `all` or an `any`.
    fn one_instance(&mut self, generator: Generator, outer: &Scope, instance: &Scope) {
        let Some(first) = generator.loops.first() else { return };
        self.enter(outer, instance, |this| {
            this.visit_all(generator.filter.into_iter().chain([generator.item]), instance);
            // A collection sees only the names of the loops before it.
            let mut seen: usize = outer.names.len();
            for (earlier, each) in generator.loops.iter().zip(&generator.loops[1..]) {
                seen += bindings(&earlier.pattern).len();
                let scope = Scope { me: outer.me, names: instance.names[..seen].to_vec() };
                this.visit(&each.collection, &scope);
            }
        });
        self.visit(&first.collection, outer);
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

fn has_call_or_count(file: &File, expr: &Expr) -> bool {
    if let Form::Call(name, _) | Form::Method { name, .. } = &*expr.form
        && (name.text == "count" || is_declared(file, &name.text))
    {
        return true;
    }
    children(expr).into_iter().any(|child| has_call_or_count(file, child))
}

/// Each outermost `e.f` in an expression, in the order written.
fn fields_in(expr: &Expr) -> Vec<&Expr> {
    if matches!(&*expr.form, Form::Field(..)) {
        return vec![expr];
    }
    children(expr).into_iter().flat_map(fields_in).collect()
}
