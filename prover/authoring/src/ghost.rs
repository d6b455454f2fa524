//! Warns where a ghost field's value flows further than ghost fields, assertions and properties.
//!
//! A value is *haunted* if it depends on a ghost field, and so is code that runs only when a haunted
//! condition holds. Each body is walked until no more of its locals become haunted.

use std::collections::{BTreeMap, BTreeSet};

use murphy_formats::mph::{
    Arm, Expr, Form, Function, Group, GroupKind, Loop, Member, Name, NamedExpr, Param,
};
use murphy_formats::mph::{Operator, Pattern, Storage};

use super::problem::Problem;
use super::traverse::{CHANGING, begins_with_self, bindings, children, is_self, root};

/// This is only advice, so on a huge model it stops rather than take long or recurse deeply.
const MOST_STEPS: usize = 1_000_000;
const DEEPEST_CALL: usize = 32;

/// The ghost field that something depends on, if any.
type Haunt<'a> = Option<&'a str>;

#[derive(Default)]
struct Flow<'a> {
    fields: BTreeMap<&'a str, Storage>,
    functions: BTreeMap<&'a str, &'a Function>,
    /// What a function gives, for how its arguments and its call are haunted.
    results: BTreeMap<(&'a str, Vec<Haunt<'a>>, Haunt<'a>), Haunt<'a>>,
    body: Body<'a>,
    steps: usize,
    depth: usize,
    warnings: Vec<Problem>,
}

#[derive(Default)]
struct Body<'a> {
    scope: Vec<&'a Name>,
    /// The haunted locals, by where they are bound.
    haunted: BTreeMap<usize, &'a str>,
    /// Set once a haunted condition has guarded a `return`, and so all that follows it.
    escaped: Haunt<'a>,
    result: Haunt<'a>,
}

/// The warnings for one well-typed group.
pub fn warnings(group: &Group) -> Vec<Problem> {
    let mut flow = Flow::default();
    for member in &group.members {
        match member {
            Member::Field { storage, field: Param { name, .. }, .. } => {
                _ = flow.fields.insert(&name.text, *storage)
            }
            Member::Function(function) => _ = flow.functions.insert(&function.name.text, function),
            _ => {}
        }
    }
    if group.kind == GroupKind::Monitor || !flow.fields.values().any(|s| *s == Storage::Ghost) {
        return Vec::new();
    }
    for member in &group.members {
        match member {
            Member::On { patterns, guard, body, .. } => {
                if let Some(guard) = guard {
                    let haunt: Haunt =
                        flow.run(patterns.iter().flat_map(bindings).collect(), &[], guard, None);
                    flow.sink(guard, haunt, "when this message can be handled");
                }
                flow.run(patterns.iter().flat_map(bindings).collect(), &[], body, None);
            }
            Member::Timer { params, body, .. } => {
                flow.run(params.iter().map(|Param { name, .. }| name).collect(), &[], body, None);
            }
            Member::Action { ranges, guard, body, .. } => {
                for condition in
                    ranges.iter().map(|NamedExpr { value: range, .. }| range).chain(guard)
                {
                    let haunt: Haunt = flow.run(Vec::new(), &[], condition, None);
                    flow.sink(condition, haunt, "when this action can run");
                }
                flow.run(
                    ranges.iter().map(|NamedExpr { name, .. }| name).collect(),
                    &[],
                    body,
                    None,
                );
            }
            _ => {}
        }
    }
    let mut seen: BTreeSet<usize> = BTreeSet::new();
    flow.warnings.retain(|warning| seen.insert(warning.span.start));
    flow.warnings
}

impl<'a> Flow<'a> {
    fn sink(&mut self, place: &Expr, haunt: Haunt, what: &str) {
        if let Some(ghost) = haunt {
            let mut warning =
                Problem::warning(place, format!("the ghost field `{ghost}` affects {what}"));
            warning.help("a real node cannot know this; if it can, make the field `stable`");
            self.warnings.push(warning);
        }
    }

    fn run(
        &mut self,
        scope: Vec<&'a Name>,
        arguments: &[Haunt<'a>],
        code: &'a Expr,
        guard: Haunt<'a>,
    ) -> Haunt<'a> {
        let haunted = scope.iter().zip(arguments).filter_map(|(name, of)| Some((name.at, (*of)?)));
        let body = Body { haunted: haunted.collect(), scope, ..Body::default() };
        let caller: Body = std::mem::replace(&mut self.body, body);
        self.depth += 1;
        let result: Haunt = loop {
            let known: usize = self.body.haunted.len();
            let value: Haunt = self.walk(code, guard);
            let escaped: Haunt = self.body.escaped.take();
            if self.body.haunted.len() == known {
                break value.or(self.body.result).or(escaped);
            }
        };
        self.depth -= 1;
        self.body = caller;
        result
    }

    fn bind(&mut self, pattern: &'a Pattern, haunt: Haunt<'a>) {
        for name in bindings(pattern) {
            self.body.scope.push(name);
            self.body.haunted.extend(haunt.map(|ghost| (name.at, ghost)));
        }
    }

    fn ghost(&self, field: &'a str) -> Haunt<'a> {
        (self.fields.get(field) == Some(&Storage::Ghost)).then_some(field)
    }

    fn local(&mut self, name: &str) -> Option<usize> {
        self.steps += self.body.scope.len() / 16;
        self.body.scope.iter().rfind(|local| local.text == name).map(|local| local.at)
    }

    fn store(&mut self, statement: &Expr, place: &Expr, haunt: Haunt<'a>) {
        let name: &str = root(place).unwrap_or_default();
        match self.local(name).filter(|_| !begins_with_self(place)) {
            Some(local) => self.body.haunted.extend(haunt.map(|ghost| (local, ghost))),
            None if self.fields.get(name) == Some(&Storage::Ghost) => {}
            None => self.sink(statement, haunt, &format!("the field `{name}`")),
        }
    }

    /// How the value of `code` is haunted, when whether it runs is haunted by `guard`.
    fn walk(&mut self, code: &'a Expr, guard: Haunt<'a>) -> Haunt<'a> {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.depth > DEEPEST_CALL {
            return None;
        }
        let guard: Haunt = guard.or(self.body.escaped);
        let locals: usize = self.body.scope.len();
        let haunt: Haunt = match &*code.form {
            Form::Name(name) => match self.local(name) {
                Some(local) => self.body.haunted.get(&local).copied(),
                None => self.ghost(name),
            },
            Form::Field(owner, field) if is_self(owner) => self.ghost(&field.text),
            Form::Let { pattern, value, .. } => {
                let haunt: Haunt = self.walk(value, guard);
                self.bind(pattern, haunt);
                return None;
            }
            Form::Block { statements, value: last } => {
                statements.iter().for_each(|statement| _ = self.walk(statement, guard));
                last.as_ref().and_then(|last| self.walk(last, guard))
            }
            Form::Binary(Operator::And | Operator::Or | Operator::Implies, left, right) => {
                let left: Haunt = self.walk(left, guard);
                self.walk(right, guard.or(left)).or(left)
            }
            Form::If { pattern, subject: condition, then, otherwise } => {
                let condition: Haunt = self.walk(condition, guard);
                pattern.iter().for_each(|pattern| self.bind(pattern, condition));
                let then: Haunt = self.walk(then, guard.or(condition));
                self.body.scope.truncate(locals);
                let other = otherwise.as_ref().and_then(|e| self.walk(e, guard.or(condition)));
                condition.or(then).or(other)
            }
            Form::Match { subject, arms } => {
                let (mut chosen, mut value): (Haunt, Haunt) = (self.walk(subject, guard), None);
                for Arm { pattern, guard: condition, body } in arms {
                    self.bind(pattern, chosen);
                    chosen =
                        condition.as_ref().and_then(|c| self.walk(c, guard.or(chosen))).or(chosen);
                    value = self.walk(body, guard.or(chosen)).or(value);
                    self.body.scope.truncate(locals);
                }
                chosen.or(value)
            }
            Form::For { pattern, collection, body } => {
                let collection: Haunt = self.walk(collection, guard);
                self.bind(pattern, collection);
                self.walk(body, guard.or(collection));
                None
            }
            Form::Generator { item, loops: clauses, filter } => {
                let mut haunt: Haunt = None;
                for Loop { pattern, collection } in clauses {
                    haunt = self.walk(collection, guard.or(haunt)).or(haunt);
                    self.bind(pattern, haunt);
                }
                let rest = filter.iter().chain([item]);
                rest.fold(haunt, |haunt, part| self.walk(part, guard.or(haunt)).or(haunt))
            }
            _ => self.operation(code, guard),
        };
        self.body.scope.truncate(locals);
        haunt
    }

    /// Like [`Self::walk`], for the forms that evaluate all their parts and bind nothing.
    fn operation(&mut self, code: &'a Expr, guard: Haunt<'a>) -> Haunt<'a> {
        let parts: Vec<Haunt> = children(code).into_iter().map(|e| self.walk(e, guard)).collect();
        let value: Haunt = parts.iter().find_map(|part| *part);
        let either: Haunt = value.or(guard);
        match &*code.form {
            Form::Assign { place, .. } => self.store(code, place, either),
            Form::Method { receiver: owner, name, .. } if is_self(owner) => {
                return self.call(self.functions.get(&*name.text)?, parts[1..].to_vec(), guard);
            }
            Form::Method { receiver: place, name, .. } if CHANGING.contains(&&*name.text) => {
                self.store(code, place, either);
            }
            Form::Return(_) => {
                self.body.escaped = guard;
                self.body.result = self.body.result.or(either);
            }
            Form::Send { .. } => self.sink(code, either, "what is sent"),
            Form::Arm { .. } | Form::Cancel { .. } => self.sink(code, either, "a timer"),
            Form::Crashpoint => self.sink(code, either, "where the node can crash"),
            Form::Assume(_) => self.sink(code, either, "whether this step can run"),
            // What is emitted reaches only monitors, whose fields are all ghosts.
            Form::Assert { .. } | Form::Emit { .. } => {}
            Form::Call(name, _) if self.functions.contains_key(&*name.text) => {
                return self.call(self.functions[&*name.text], parts, guard);
            }
            Form::Call(name, _) if name.text == "choose" => {
                self.sink(code, value, "what can be chosen");
                return value;
            }
            _ => return value,
        }
        None
    }

    fn call(&mut self, callee: &'a Function, given: Vec<Haunt<'a>>, guard: Haunt<'a>) -> Haunt<'a> {
        let key = (&*callee.name.text, given, guard);
        if let Some(result) = self.results.get(&key) {
            return *result;
        }
        let params: Vec<&Name> = callee.params.iter().map(|Param { name, .. }| name).collect();
        let result: Haunt = self.run(params, &key.1, &callee.body, guard);
        self.results.insert(key, result);
        result
    }
}
