//! Adding each declaration to the model.
//!
//! Declarations come here in the order of the source. So each is pushed at the position that the
//! table of names gave it, which is the number by which code already refers to it.

use std::ops::RangeInclusive;

use murphy_formats::ids::Id;
use murphy_formats::mph::{
    self as syntax, Expr, Fairness, Form, Group, GroupKind, Item, Member, Name, NamedExpr,
    PropertyKind, Storage,
};
use murphy_formats::text::Span;

use super::names::{Declared, Meaning, Namespace, require_distinct};
use super::routine::{Environment, WrittenQualifier, binders, generator_in};
use super::{Resolved, Resolver};
use crate::semantics::mph::code::Code;
use crate::semantics::mph::model::{
    Action, Constant, FIELDS, Field, MessageKind, Model, Node, Property, STRANDS_PART, Timer,
};
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::value::{Compound, NodeId, RoleId, Value};

/// How many strands a strands file may have.
const STRANDS: RangeInclusive<usize> = 2..=256;

impl Resolver<'_> {
    pub(super) fn define(&mut self, syntax: Declared) -> Resolved {
        let Some((namespace, name)) = syntax.name() else { return Ok(()) };
        let meaning = self.meaning(namespace, name)?;
        let defined = match syntax {
            Declared::Item(item) => self.define_item(item, name.text.clone(), meaning),
            Declared::Member(role, member) => self.define_member(role, member, name, meaning),
        };
        defined.map_err(|stop| stop.at(name.at))
    }

    fn define_item(&mut self, item: &Item, name: String, meaning: Meaning) -> Resolved {
        match (item, meaning) {
            (Item::Const { .. }, Meaning::Constant(value)) => {
                self.model.constants.push(Constant { name, value });
            }
            (Item::Message { .. }, Meaning::Signal { signature, .. }) => {
                self.model.messages.push(signature);
            }
            (Item::Property { kind, condition, .. }, _) => self.property(name, *kind, condition)?,
            (Item::Progress(progress), _) => self.progress(progress)?,
            (Item::Group(group), Meaning::Role(role)) => self.group(role, group)?,
            (Item::Shared { initial, .. }, Meaning::Field(own)) => {
                let field = Field { name, storage: Storage::Stable, declared: own.declared };
                self.shared_field(field, initial)?;
            }
            // Resolving a type or a function has added it already.
            (_, Meaning::Type(_) | Meaning::Function(_)) => {}
            _ => unreachable!("an item has the meaning that `resolve_item` gives it"),
        }
        Ok(())
    }

    fn define_member(
        &mut self,
        role: RoleId,
        member: &Member,
        name: &Name,
        meaning: Meaning,
    ) -> Resolved {
        let environment = Environment::step_of(role, self.model.roles[role].kind);
        match (member, meaning) {
            (Member::Field { storage, initial, .. }, Meaning::Field(own)) => {
                let field =
                    Field { name: name.text.clone(), storage: *storage, declared: own.declared };
                self.field_of_role(role, field, initial)?;
            }
            (Member::On { patterns, guard, body, .. }, _) => {
                self.handler(role, environment, name, patterns, guard.as_ref(), body)?;
            }
            (Member::Ensure { condition, .. }, _) => self.ensure(role, name, condition)?,
            (Member::Timer { idle, params, body, .. }, Meaning::Signal { signature, .. }) => {
                let routine = self.routine(environment, &binders(params), body)?;
                self.model.roles[role].timers.push(Timer { signature, idle: *idle, routine });
            }
            (Member::Action { fairness, ranges, guard, body, .. }, _) => {
                require_distinct(ranges.iter().map(|range| &range.name), "arguments")?;
                let qualifiers = qualifiers_of_action(ranges, guard.as_ref());
                let routine = self.qualified_routine(environment, &[], &qualifiers, body)?;
                let action = Action { name: name.text.clone(), fairness: *fairness, routine };
                self.model.roles[role].actions.push(action);
            }
            (Member::Step { body, .. }, _) => {
                let routine = self.routine(environment, &[], body)?;
                let step =
                    Action { name: name.text.clone(), fairness: Some(Fairness::Weak), routine };
                self.model.roles[role].actions.push(step);
            }
            (Member::Function(_), _) => {}
            _ => unreachable!("a member has the meaning that `resolve_member` gives it"),
        }
        Ok(())
    }

    /// The generators of the leading `all`s (for a `reachable`, `any`s) become qualifiers of the
    /// routine, so that the property can be split into instances.
    fn property(&mut self, name: String, kind: PropertyKind, condition: &Expr) -> Resolved {
        let quantifier = match kind {
            PropertyKind::Invariant | PropertyKind::Settled => "all",
            PropertyKind::Reachable => "any",
        };
        let is_built_in = !self.is_callable(quantifier);
        let mut qualifiers = Vec::new();
        let mut body = condition;
        while let Form::Call(function, arguments) = &*body.form
            && function.text == quantifier
            && is_built_in
            && let Some((more, item)) = generator_in(arguments)
        {
            qualifiers.extend(more);
            body = item;
        }
        let routine = self.qualified_routine(Environment::property(), &[], &qualifiers, body)?;
        self.model.properties.push(Property { name, kind, ensured_by: None, routine });
        Ok(())
    }

    /// Adds a group's nodes or strands. Their fields follow, as its members are defined.
    fn group(&mut self, role: RoleId, group: &Group) -> Resolved {
        if group.kind == GroupKind::Strand {
            self.model.roles[role].length = self.length_of_strand(group)?;
        }
        for id in self.model.members(role) {
            let node = self.node_without_fields(id);
            self.nodes_or_strands().push(node);
        }
        Ok(())
    }

    fn length_of_strand(&mut self, group: &Group) -> Resolved<u32> {
        let steps = group.members.iter().filter(|member| matches!(member, Member::Step { .. }));
        let repeats: u32 = self.optional_size(group.repeat.as_ref())?.unwrap_or(1);
        match repeats.checked_mul(steps.count() as u32) {
            None => Err(Stop::limit("too many steps")),
            Some(0) => Err(Stop::invalid("a strand may not be empty")),
            Some(length) => Ok(length),
        }
    }

    /// A strand that has taken no step, or a node that is up and has no timer armed.
    pub(super) fn node_without_fields(&self, id: NodeId) -> Node {
        let initial = if self.model.role(id).kind == GroupKind::Strand {
            vec![Value::Int(0)]
        } else {
            vec![Value::Bool(true), Value::new(Compound::Map, Vec::new())]
        };
        Node { role: id.role, id, initial }
    }

    fn nodes_or_strands(&mut self) -> &mut Vec<Node> {
        if self.model.strands { &mut self.model.strand_list } else { &mut self.model.nodes }
    }

    fn shared_field(&mut self, field: Field, initial: &Expr) -> Resolved {
        let value = self.constant(initial, Some(field.declared))?;
        let node = &mut self.model.nodes[STRANDS_PART];
        node.initial.push(value);
        self.model.roles[node.role].fields.push(field);
        Ok(())
    }

    /// The initial value is worked out for each node, since it may depend on `self`.
    fn field_of_role(&mut self, role: RoleId, field: Field, initial: &Expr) -> Resolved {
        if self.top_level(&field.name).is_some() {
            return Err(Stop::invalid(format!("`{}` is a top-level name", field.name)));
        }
        let routine = self.routine(Environment::initial_value(role), &[], initial)?;
        if self.model.is_monitor(role) {
            let value = self.evaluate(&routine, NodeId::of_monitor(role), Some(field.declared))?;
            self.model.monitors.push(value);
        }
        for id in self.model.members(role) {
            let value = self.evaluate(&routine, id, Some(field.declared))?;
            self.nodes_or_strands()[id.number as usize].initial.push(value);
        }
        self.model.roles[role].fields.push(field);
        Ok(())
    }

    fn handler(
        &mut self,
        role: RoleId,
        environment: Environment,
        name: &Name,
        patterns: &[syntax::Pattern],
        guard: Option<&Expr>,
        body: &Expr,
    ) -> Resolved {
        let may_be_crash = !self.model.is_monitor(role) && patterns.is_empty();
        match name.text.as_str() {
            "start" => {
                let routine = self.routine(environment.on_start(), patterns, body)?;
                self.model.roles[role].on_start = Some(routine);
            }
            "restart" => {
                let routine = self.routine(environment, patterns, body)?;
                self.model.roles[role].on_restart = Some(routine);
            }
            // A file must not turn the `on crash` of another into a handler that no crash runs.
            "crash" if may_be_crash && self.is_from_another_file(Namespace::Messages, name) => {
                return Err(Stop::invalid("`on crash` is hidden by a message of another file"));
            }
            // A message may have this name, and then this is its handler.
            "crash" if may_be_crash && !self.declares(Namespace::Messages, "crash") => {
                if let Some(guard) = guard {
                    return Err(Stop::invalid("`on crash` has no guard").at(guard.at));
                }
                let routine = self.routine(environment.on_crash(), patterns, body)?;
                self.model.roles[role].on_crash = Some(routine);
            }
            _ => {
                let (position, _) = self.signal(Namespace::Messages, name, patterns.len())?;
                let kind = MessageKind::at(position);
                let condition = Vec::from_iter(guard.map(WrittenQualifier::If));
                let mut routine =
                    self.qualified_routine(environment.with_sender(), patterns, &condition, body)?;
                if let (Some(guard), Some(condition)) = (guard, routine.qualifiers.pop()) {
                    routine.body = guarded(guard.span(), condition.code, routine.body);
                    self.model.guards.insert(guard.span());
                }
                self.model.roles[role].handlers.insert(kind, routine);
            }
        }
        Ok(())
    }

    /// Places the monitors' fields one after another, and likewise the strands' slots after the
    /// shared fields.
    pub(super) fn lay_out(&mut self) -> Resolved {
        let Model { strands, nodes, strand_list, roles, .. } = &mut self.model;
        // A file has monitors or strands, and never both.
        let mut next_slot = if *strands { nodes[STRANDS_PART].initial.len() } else { 0 };
        for role in roles.iter_mut() {
            match role.kind {
                GroupKind::Node | GroupKind::ReliableNode => role.first_slot = FIELDS,
                GroupKind::Monitor => {
                    role.first_slot = next_slot;
                    next_slot = next_slot.strict_add(role.fields.len());
                }
                GroupKind::Strand => {
                    // A strand's counter of steps comes before its first local.
                    role.first_slot = next_slot.strict_add(1);
                    let slots = role.slots_per_strand().strict_mul(role.numbers.len());
                    next_slot = next_slot.strict_add(slots);
                }
            }
        }
        for node in nodes.iter_mut() {
            node.initial.extend(roles[node.role].ensures.iter().map(|_| Value::Bool(true)));
        }
        for strand in strand_list.iter() {
            nodes[STRANDS_PART].initial.extend_from_slice(&strand.initial);
        }
        if *strands && !STRANDS.contains(&strand_list.len()) {
            let (fewest, most) = STRANDS.into_inner();
            return Err(Stop::invalid(format!("there must be {fewest} to {most} strands")));
        }
        Ok(())
    }
}

/// A handler's `body`, whose delivery is disabled while the guard at `span` is false.
fn guarded(span: Span, guard: Code, body: Code) -> Code {
    Code::value(
        span,
        move |run| if run.test(&guard)? { run.eval(&body) } else { Err(Stop::disabled()) },
    )
}

/// `action A(a in c, …) when g` goes through its arguments as `for a in c … if g` does.
pub(super) fn qualifiers_of_action<'e>(
    ranges: &'e [NamedExpr],
    guard: Option<&'e Expr>,
) -> Vec<WrittenQualifier<'e>> {
    let loops = ranges.iter().map(|range| {
        WrittenQualifier::For(syntax::Pattern::Bind(range.name.clone()), &range.value)
    });
    loops.chain(guard.map(WrittenQualifier::If)).collect()
}
