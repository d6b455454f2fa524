//! Why a property has its value in a state: the instance that decides it, and the values of its
//! sub-expressions. Every value comes from the kernel's own evaluator.

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Failure, Model, PropertyKind, PropertyValue, Value};
use murphy_formats::mph::{
    self, Arm, Expr, File, Form, Item, Loop, Name, Operator, Param, Pattern,
};

use super::inspect::inspect;
use super::replay::{Replay, StepFailure};
use crate::Error;
use crate::authoring::traverse::{bindings, children};
use crate::walk::show;

/// Each evaluation loads the model again, so an explanation stops after this many.
const MOST_EVALUATIONS: usize = 200;

/// Why a property is violated or reached at the end of a timeline.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The property's name.
    pub property: String,
    /// Its kind. `NoFailure` counts as an invariant.
    pub kind: PropertyKind,
    /// The place of the property, or of the statement that failed.
    pub at: usize,
    /// Its text, on one line.
    pub source: String,
    /// The place and the cause, if a step or the evaluation failed.
    pub failure: Option<Failure>,
    /// The values involved.
    pub values: Vec<Observation>,
}

impl Evaluation {
    /// Whether it is of a `reachable`, rather than of a violation.
    pub fn is_witness(&self) -> bool {
        self.kind == PropertyKind::Reachable
    }
}

/// An expression and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// The expression, as the model writes it.
    pub expression: String,
    /// Its value, as the model would write it.
    pub value: String,
}

/// Explains the named properties at the end of a replay.
pub fn explain(replay: &Replay, names: &[String]) -> Result<Vec<Evaluation>, Error> {
    if let Some(failure) = &replay.failure {
        return Ok(vec![failed_step(replay, failure)]);
    }
    let (model, source) = (replay.model, &replay.model.subject.source);
    let file: File = mph::parse(source).map_err(|error| Error::Invalid(error.locate(source)))?;
    let properties = file.items.iter().filter_map(|item| match item {
        Item::Property { kind, name, condition: body } if names.contains(&name.text) => {
            Some((*kind, name, body))
        }
        _ => None,
    });
    let mut evaluations: Vec<Evaluation> = Vec::new();
    for (kind, name, body) in properties {
        let position = model.properties.iter().position(|property| property.name == name.text);
        let failure =
            match position.map(|position| replay.end().holds(model, position)).transpose()? {
                Some(PropertyValue::Failed(failure)) => Some(failure),
                _ => None,
            };
        let mut probe =
            Probe { model, file: &file, cluster: replay.end(), evaluations: 0, values: Vec::new() };
        probe.descend(body, &Scope::new());
        evaluations.push(Evaluation {
            property: name.text.clone(),
            kind,
            at: name.at,
            source: excerpt(model, body.at, body.end),
            failure,
            values: probe.values,
        });
    }
    Ok(evaluations)
}

fn failed_step(
    replay: &Replay,
    StepFailure { cause: failure, part, state }: &StepFailure,
) -> Evaluation {
    let mut values: Vec<Observation> = Vec::new();
    for owner in replay.owners.iter().filter(|owner| owner.part == *part) {
        values.extend(owner.fields(state).map(|(name, value)| Observation {
            expression: owner.path(name),
            value: show::value(replay.model, value),
        }));
    }
    Evaluation {
        property: NO_FAILURE.into(),
        kind: PropertyKind::Invariant,
        at: failure.span.start,
        source: excerpt(replay.model, failure.span.start, failure.span.end),
        failure: Some(failure.clone()),
        values,
    }
}

/// A stretch of the source on one line, without its comments.
pub fn excerpt(model: &Model, at: usize, end: usize) -> String {
    let text: &str = model.subject.source.get(at..end).unwrap_or_default();
    let code = text.lines().map(|line| match line.split_once("//") {
        Some((code, _)) if code.matches('"').count() % 2 == 0 => code,
        _ => line,
    });
    code.flat_map(str::split_whitespace).collect::<Vec<&str>>().join(" ")
}

/// The names in scope, with their values. A later one shadows an earlier one.
type Scope = Vec<(String, Value)>;
type Clauses = [Loop];

struct Probe<'a> {
    model: &'a Model,
    file: &'a File,
    cluster: &'a Cluster,
    evaluations: usize,
    values: Vec<Observation>,
}

impl Probe<'_> {
    /// The value of an expression, unless it fails or has none by itself.
    fn evaluate(&mut self, expr: &Expr, scope: &Scope) -> Option<Value> {
        self.evaluations += 1;
        (self.evaluations <= MOST_EVALUATIONS).then_some(())?;
        inspect(self.model, self.cluster, expr, scope).ok()
    }

    fn truth(&mut self, expr: &Expr, scope: &Scope) -> Option<bool> {
        self.evaluate(expr, scope).map(|value| value == Value::Bool(true))
    }

    fn note(&mut self, expression: String, value: &Value) {
        let observation = Observation { expression, value: show::value(self.model, value) };
        if observation.expression != observation.value && !self.values.contains(&observation) {
            self.values.push(observation);
        }
    }

    fn text(&self, expr: &Expr) -> String {
        excerpt(self.model, expr.at, expr.end)
    }

    /// Notes the value of an expression, unless its parts say as much, and then those of its parts.
    fn visit(&mut self, expr: &Expr, scope: &Scope) {
        let is_told = match &*expr.form {
            Form::Name(name) => self.model.roles.iter().all(|role| role.name != *name),
            Form::Binary(Operator::And | Operator::Or | Operator::Implies, ..) => false,
            Form::Binary(Operator::Range | Operator::RangeInclusive, ..) => false,
            Form::Binary(..) | Form::Is(..) | Form::Field(..) | Form::Index { .. } => true,
            Form::Slice { .. } | Form::Call(..) | Form::Method { .. } => true,
            _ => false,
        };
        if is_told && let Some(value) = self.evaluate(expr, scope) {
            self.note(self.text(expr), &value);
        }
        self.descend(expr, scope);
    }

    /// Visits those parts of an expression that decide its value.
    fn descend(&mut self, expr: &Expr, scope: &Scope) {
        match &*expr.form {
            Form::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let decisive: bool = *operator == Operator::Or;
                let decides = |truth: Option<bool>| truth != Some(!decisive);
                if decides(self.truth(left, scope)) {
                    self.visit(left, scope);
                } else {
                    if self.truth(right, scope) != Some(decisive) {
                        self.visit(left, scope);
                    }
                    self.visit(right, scope);
                }
            }
            Form::Binary(Operator::Implies, left, right) => {
                self.visit(left, scope);
                if self.truth(left, scope) == Some(true) {
                    self.visit(right, scope);
                }
            }
            Form::Call(name, arguments) => self.call(name, arguments, scope),
            Form::Generator { item, loops: clauses, filter } => {
                self.survey(item, clauses, filter, scope)
            }
            Form::If { pattern, subject, then, otherwise } => {
                self.visit(subject, scope);
                let pattern = pattern.as_ref().unwrap_or(&Pattern::Bool(true));
                match self.matching(pattern, subject, None, scope) {
                    Some(Some(inner)) => self.enter(then, &inner),
                    Some(None) => otherwise.iter().for_each(|branch| self.visit(branch, scope)),
                    None => {}
                }
            }
            Form::Match { subject, arms } => {
                self.visit(subject, scope);
                for Arm { pattern, guard, body } in arms {
                    match self.matching(pattern, subject, guard.as_ref(), scope) {
                        Some(Some(inner)) => return self.enter(body, &inner),
                        Some(None) => {}
                        None => return,
                    }
                }
            }
            Form::Block { statements, value: last } => {
                let mut scope: Scope = scope.clone();
                for statement in statements {
                    // What any other statement does to the locals cannot be followed from here.
                    let Form::Let { pattern, value, .. } = &*statement.form else { return };
                    self.visit(value, &scope);
                    let Some(Some(inner)) = self.matching(pattern, value, None, &scope) else {
                        return;
                    };
                    scope = inner;
                }
                last.iter().for_each(|last| self.visit(last, &scope));
            }
            _ => children(expr).into_iter().for_each(|child| self.visit(child, scope)),
        }
    }

    /// Notes the names in scope, and visits an expression there.
    fn enter(&mut self, expr: &Expr, scope: &Scope) {
        scope.iter().for_each(|(name, value)| self.note(name.clone(), value));
        self.visit(expr, scope);
    }

    fn call(&mut self, name: &Name, arguments: &[Expr], scope: &Scope) {
        let function = self.file.items.iter().find_map(|item| match item {
            Item::Function(function) if function.name.text == name.text => Some(function),
            _ => None,
        });
        if let ([only], None, "all" | "any") = (arguments, function, name.text.as_str())
            && let Form::Generator { item, loops: clauses, filter } = &*only.form
            && let Some(inner) = self.deciding(name.text == "any", item, clauses, filter, scope)
        {
            filter.iter().chain([item]).for_each(|part| self.enter(part, &inner));
            return clauses
                .iter()
                .for_each(|Loop { collection, .. }| self.visit(collection, &inner));
        }
        arguments.iter().for_each(|argument| self.visit(argument, scope));
        let Some(function) = function else { return };
        let bound = function.params.iter().zip(arguments);
        let inner: Option<Scope> = bound
            .map(|(Param { name, .. }, argument)| {
                Some((name.text.clone(), self.evaluate(argument, scope)?))
            })
            .collect();
        inner.iter().for_each(|inner| self.enter(&function.body, inner));
    }

    /// The first instance of a generator whose item is `wanted`, or fails.
    fn deciding(
        &mut self,
        wanted: bool,
        item: &Expr,
        clauses: &Clauses,
        filter: &Option<Expr>,
        scope: &Scope,
    ) -> Option<Scope> {
        let mut test: Expr = if wanted { item.clone() } else { built(Form::Not(item.clone())) };
        if let Some(filter) = filter {
            test = built(Form::Binary(Operator::And, filter.clone(), test));
        }
        if let Some(found) = self.instances(clauses, Some(test.clone()), scope) {
            return found.into_iter().next();
        }
        let all: Vec<Scope> = self.instances(clauses, None, scope)?;
        let found = all.into_iter().find(|inner| self.truth(&test, inner) != Some(false));
        found.filter(|_| self.evaluations <= MOST_EVALUATIONS)
    }

    /// The scope in each way through some clauses that passes a filter.
    fn instances(
        &mut self,
        clauses: &Clauses,
        filter: Option<Expr>,
        scope: &Scope,
    ) -> Option<Vec<Scope>> {
        let names: Vec<&Name> =
            clauses.iter().flat_map(|Loop { pattern, .. }| bindings(pattern)).collect();
        let items = names.iter().map(|name| built(Form::Name(name.text.clone())));
        // A tuple has at least one item.
        let tuple = built(Form::Tuple(items.chain([built(Form::Bool(true))]).collect()));
        let found: Value = self.evaluate(&listed(tuple, clauses, filter), scope)?;
        let extended = |tuple: &Value| -> Scope {
            let own = names.iter().map(|name| name.text.clone()).zip(tuple.items().iter().cloned());
            scope.iter().cloned().chain(own).collect()
        };
        Some(found.items().iter().map(extended).collect())
    }

    /// The scope of an arm if the subject matches it, or nothing at all if that cannot be told.
    fn matching(
        &mut self,
        pattern: &Pattern,
        subject: &Expr,
        guard: Option<&Expr>,
        scope: &Scope,
    ) -> Option<Option<Scope>> {
        if !self.truth(&built(Form::Is(subject.clone(), pattern.clone())), scope)? {
            return Some(None);
        }
        let collection = built(Form::List(vec![subject.clone()]));
        let clause = Loop { pattern: pattern.clone(), collection };
        Some(self.instances(&[clause], guard.cloned(), scope)?.into_iter().next())
    }

    /// Where no one instance decides, lists each field that a generator reads across them all.
    fn survey(&mut self, item: &Expr, clauses: &Clauses, filter: &Option<Expr>, scope: &Scope) {
        let (Some(Loop { collection: first, .. }), Some(Loop { collection: last, .. })) =
            (clauses.first(), clauses.last())
        else {
            return;
        };
        let source: &str = &self.model.subject.source;
        let begins = source[..first.at].rfind("for").unwrap_or(first.at);
        let loops: String = excerpt(self.model, begins, last.end);
        let mut pending: Vec<&Expr> = filter.iter().chain([item]).collect();
        while let Some(expr) = pending.pop() {
            if !matches!(&*expr.form, Form::Field(..)) {
                pending.extend(children(expr).into_iter().rev());
            } else if let Some(value) = self.evaluate(expr, scope) {
                self.note(self.text(expr), &value);
            } else if let Some(values) = self.evaluate(&listed(expr.clone(), clauses, None), scope)
            {
                self.note(format!("[{} {loops}]", self.text(expr)), &values);
            }
        }
        self.visit(first, scope);
    }
}

fn built(form: Form) -> Expr {
    Expr { at: 0, end: 0, form: Box::new(form) }
}

fn listed(item: Expr, clauses: &Clauses, filter: Option<Expr>) -> Expr {
    built(Form::List(vec![built(Form::Generator { item, loops: clauses.to_vec(), filter })]))
}
