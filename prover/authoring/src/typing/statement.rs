//! Statements, and the places that they change.

use murphy_formats::mph::{Expr, Form, GroupKind, Name, Operator, Param};

use super::effects::Effect;
use super::expression::Want;
use super::shape::{Kind, Shape};
use super::{Checker, Global};
use crate::traverse::{begins_with_self, root};

impl<'a> Checker<'a> {
    pub(super) fn statement(&mut self, statement: &'a Expr) -> Shape<'a> {
        match &*statement.form {
            Form::Let { pattern, declared: None, value } => self.matched(pattern, value),
            Form::Let { pattern, declared: Some(type_), value } => {
                let shape: Shape = self.type_(type_);
                self.like(&shape, value);
                self.pattern(pattern, &shape, value);
            }
            Form::Assign { place, operator, value } => self.assign(place, *operator, value),
            Form::For { pattern, collection, body } => self.scoped(|this| {
                let item: Shape = this.item_of(collection);
                this.pattern(pattern, &item, collection);
                this.check(body, Want::Ignored);
            }),
            Form::Return(value) => {
                match (self.frame.result.clone(), value) {
                    (None, _) => _ = self.error(statement, "there is nothing to return from here"),
                    (Some(result), Some(value)) => _ = self.expect(value, &result),
                    (Some(Shape::Nothing), None) => {}
                    (Some(result), None) => {
                        _ = self.error(statement, format!("this must return {result}"))
                    }
                }
                return Shape::Never;
            }
            Form::Assert { condition, .. } | Form::Assume(condition) => {
                if let Form::Assume(_) = *statement.form {
                    self.effect(Effect::Assume, statement);
                }
                self.expect(condition, &Shape::Bool);
                if let Form::Bool(false) = *condition.form {
                    return Shape::Never;
                }
            }
            Form::Crashpoint => self.effect(Effect::Crashpoint, statement),
            Form::Send { message: name, arguments, recipients: to } => {
                self.post("send", statement, name, arguments);
                let shape: Shape = self.value(to);
                if shape.item().as_ref().unwrap_or(&shape).join(&Shape::Node(None)).is_none() {
                    self.error(
                        to,
                        format!("expected a node or a collection of nodes, found {shape}"),
                    );
                }
            }
            Form::Emit { message: name, arguments } => {
                self.post("emit", statement, name, arguments)
            }
            Form::Cancel { timer: name, arguments } => {
                self.timer("cancel", statement, name, arguments)
            }
            Form::Arm { timer: name, arguments, delay } => {
                self.timer("arm", statement, name, arguments);
                if let Some(delay) = delay {
                    self.clock(delay);
                    self.expect(delay, &Shape::Int);
                }
            }
            _ => unreachable!("every other form is an expression"),
        }
        Shape::Nothing
    }

    /// Whether a statement that only a node has may stand here.
    fn in_node(&mut self, keyword: &str, statement: &Expr) -> bool {
        let kind: Option<GroupKind> = self.frame.group.map(|group| group.kind);
        let allowed: bool = matches!(kind, Some(GroupKind::Node | GroupKind::ReliableNode));
        if allowed {
            let is_post: bool = matches!(keyword, "send" | "emit");
            self.effect(if is_post { Effect::Send } else { Effect::Change }, statement);
        } else {
            self.error(statement, format!("only a node's own code can `{keyword}`"));
        }
        allowed
    }

    fn post(&mut self, keyword: &str, statement: &Expr, name: &Name, arguments: &'a [Expr]) {
        let params = self.in_node(keyword, statement).then(|| self.message(name)).flatten();
        self.arguments(name, params, arguments);
    }

    fn timer(&mut self, keyword: &str, statement: &Expr, name: &Name, arguments: &'a [Expr]) {
        self.note_timer(name);
        let params: Option<&[Param]> =
            self.own().and_then(|it| it.timers.get(&*name.text).copied());
        if self.in_node(keyword, statement) && params.is_none() {
            let known = self.own().into_iter().flat_map(|own| own.timers.keys().copied());
            let message: String = self.unknown("this role has no timer", &name.text, known);
            self.error(name, message);
        }
        let params: Option<Vec<Shape>> = params.map(|params| self.shapes_of(params));
        self.arguments(name, params, arguments);
    }

    fn assign(&mut self, place: &'a Expr, operator: Option<Operator>, value: &'a Expr) {
        let (key, old): (Shape, Shape) = match &*place.form {
            Form::Index { collection: owner, key: index } => self.index(owner, index),
            _ => (Shape::Unknown, self.value(place)),
        };
        self.change(place);
        let new: Shape = match operator {
            Some(operator) => self.binary(operator, place, &old, value),
            None => self.like(&old, value),
        };
        match &*place.form {
            Form::Index { collection: owner, .. } => {
                self.refine(owner, &Kind::Seq.of([new.clone()]));
                self.refine(owner, &Kind::Map.of([key, new]));
            }
            _ => self.refine(place, &new),
        }
    }

    /// Learns more of a local's shape, as of `set()` at its first `insert`.
    pub(super) fn refine(&mut self, place: &Expr, shape: &Shape<'a>) {
        if let Form::Name(name) = &*place.form
            && let Some(known) = self.local(name).filter(|known| !known.is_open())
            && let Some(refined) = known.join(shape)
        {
            *known = refined;
        }
    }

    /// Checks that `place`, whose shape has been checked, can be changed here.
    pub(super) fn change(&mut self, place: &Expr) {
        let Some(name) = root(place) else {
            self.error(place, "only a variable, or a part of one, can be changed");
            return;
        };
        let global: Option<Global> = self.global(name);
        if let Some(local) = self.local(name).filter(|_| !begins_with_self(place)) {
            if matches!(local, Shape::Node(_)) && !matches!(*place.form, Form::Name(_)) {
                self.error(place, format!("`{name}` only names a node, and cannot change it"));
            } else if self.is_field(name) {
                let warning =
                    self.error(place, format!("this changes the argument `{name}`, not the field"));
                warning.warning = true;
                warning.help(format!("the field is `self.{name}`"));
            }
        } else if self.is_field(name) || matches!(global, Some(Global::Shared(_))) {
            self.effect(Effect::Change, place);
        } else if global.is_some() || matches!(name, "self" | "sender" | "others" | "now" | "index")
        {
            self.error(place, format!("`{name}` cannot be changed"));
        }
    }
}
