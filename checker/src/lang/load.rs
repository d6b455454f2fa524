//! From a source and its overrides to a model: declarations, initial values and bounds.

use std::mem;

use murphy_formats::manifest::Subject;
use murphy_formats::mph::{self as syntax, Expr, File, Group, Item, Member, Name, Param, Pattern};
use murphy_formats::text::require_plain;

use super::names::*;
use super::run::{Routine, Run};
use super::stop::{Cause, Outcome, Stop, ensure, halt};
use super::*;
use crate::Error;
use crate::error::require;

impl Model {
    /// Reads a model, and refuses it unless it is well-formed.
    pub fn load(subject: &Subject, limits: &Limits) -> Result<Self, Error> {
        Self::load_then(subject, limits, |_| Ok(())).map(|(model, ())| model)
    }

    /// Loads a model, and resolves something more among its names.
    pub(super) fn load_then<T>(
        subject: &Subject,
        limits: &Limits,
        more: impl FnOnce(&mut Resolver) -> Outcome<T>,
    ) -> Result<(Self, T), Error> {
        for overrides in [&subject.constants, &subject.bounds] {
            require!(
                overrides.is_sorted_by(|a, b| a.0 < b.0),
                "overrides must ascend strictly by name"
            );
            for (name, text) in overrides {
                let plain = |text: &str| require_plain(text).is_ok() && !text.contains('\n');
                require!(
                    plain(name) && plain(text),
                    "the override of {name:?} is not one plain line"
                );
            }
        }
        let model = Self { subject: subject.clone(), limits: limits.clone(), ..Self::default() };
        let file = require_plain(&subject.source).and_then(|()| syntax::parse(&subject.source));
        let file: File = file.map_err(|error| Error::Rejected(error.locate(&subject.source)))?;
        let mut resolver = Resolver { model, ..Resolver::default() };
        let more = resolver.file(&file).and_then(|()| more(&mut resolver));
        let more: T = more.map_err(|stop| resolver.model.error(stop.open()))?;
        Ok((resolver.model, more))
    }
}

fn binders(params: &[Param]) -> Vec<Pattern> {
    params.iter().map(|(name, _)| Pattern::Bind(name.clone())).collect()
}

/// The namespace and the name that some syntax declares, if it declares one.
fn declared(syntax: Syntax<'_>) -> Option<(Space, &Name)> {
    Some(match syntax {
        Syntax::Item(item) => match item {
            Item::Const(name, ..) | Item::Type(name, _) | Item::Shared((name, _), _) => {
                (Space::Top, name)
            }
            Item::Struct(name, _) | Item::Enum(name, _) => (Space::Top, name),
            Item::Function(syntax::Function { name, .. }) | Item::Group(Group { name, .. }) => {
                (Space::Top, name)
            }
            Item::Property(_, name, _) => (Space::Property, name),
            Item::Message(name, _) => (Space::Message, name),
            Item::Network(..) | Item::Bounds(..) => return None,
        },
        Syntax::Member(role, member) => match member {
            Member::Field(_, (name, _), _) => (Space::Field(role), name),
            Member::On(name, ..) => (Space::Handler(role), name),
            Member::Timer { name, .. } => (Space::Timer(role), name),
            Member::Action { name, .. } | Member::Step(name, _) => (Space::Action(role), name),
            Member::Function(function) => (Space::Function(role), &function.name),
        },
    })
}

impl<'a> Resolver<'a> {
    fn file(&mut self, file: &'a File) -> Outcome {
        (self.model.title, self.model.strands) = (file.title.clone(), file.strands);
        let all: Vec<Syntax> = self.declare_all(file)?;
        for (name, _) in &self.model.subject.constants {
            let syntax =
                self.declarations.get(&(Space::Top, name.clone())).map(|found| found.syntax);
            ensure!(
                matches!(syntax, Some(Syntax::Item(Item::Const(..)))),
                Invalid,
                "there is no constant `{name}` to override"
            );
        }
        for syntax in all {
            let Some((space, name)) = declared(syntax) else { continue };
            let meaning: Meaning = self.meaning(space, name)?;
            self.define(syntax, name, meaning).map_err(|stop| stop.within(name.at, name.at))?;
        }
        self.lay_out()?;
        self.configure(file)
    }

    /// Enters every name, and lists the declarations in order, each group before its members.
    fn declare_all(&mut self, file: &'a File) -> Outcome<Vec<Syntax<'a>>> {
        let (mut all, mut counts) = (Vec::new(), Map::<_, usize>::default());
        for item in &file.items {
            let mut here: Vec<Syntax> = vec![Syntax::Item(item)];
            if let Item::Group(Group { name, kind, count, members, .. }) = item {
                let role = self.model.roles.len() as u32;
                here.extend(members.iter().map(|member| Syntax::Member(role, member)));
                let (name, kind, indexed) = (name.text.clone(), *kind, count.is_some());
                self.model.roles.push(Role { name, kind, indexed, ..Role::default() });
            } else if let Item::Struct(_, fields) = item {
                self.struct_fields.extend(fields.iter().map(|(name, _)| name.text.as_str()));
            }
            for syntax in here {
                let Some((space, Name { at, text })) = declared(syntax) else { continue };
                let taken: &[&str] = match (space, item) {
                    (Space::Field(_), _) | (_, Item::Shared(..)) => &["up", "index"],
                    (Space::Property, _) => &["NoFailure"],
                    (Space::Message, _) => &["start", "restart"],
                    (Space::Top, Item::Const(..) | Item::Function(_)) => &[],
                    (Space::Top, _) => &["bool", "int", "node"],
                    _ => &[],
                };
                ensure!(
                    !taken.contains(&text.as_str()),
                    at * at,
                    Invalid,
                    "the name `{text}` is built in"
                );
                let count: &mut usize = counts.entry((space, mem::discriminant(item))).or_default();
                let declaration =
                    Declaration { syntax, number: *count, entered: false, meaning: None };
                *count += 1;
                Self::require_few(*count, "declarations of one kind")?;
                let earlier = self.declarations.insert((space, text.clone()), declaration);
                ensure!(earlier.is_none(), at * at, Invalid, "`{text}` is declared twice");
                all.push(syntax);
            }
        }
        if file.strands {
            self.model.roles.push(Role { kind: GroupKind::ReliableNode, ..Role::default() });
            let id = NodeId { role: self.model.roles.len() as u32 - 1, ..NodeId::default() };
            self.model.nodes.push(self.node(id));
        }
        Ok(all)
    }

    /// What a declaration means to the code that names it.
    pub fn resolve(&mut self, syntax: Syntax<'a>, number: usize) -> Outcome<Meaning> {
        Ok(match syntax {
            Syntax::Item(Item::Const(name, declared, expr)) => {
                let declared =
                    declared.as_ref().map(|declared| self.resolve_type(declared)).transpose()?;
                let replaced = self
                    .model
                    .subject
                    .constants
                    .iter()
                    .find(|(constant, _)| *constant == name.text);
                Meaning::Constant(match replaced.cloned() {
                    Some(replaced) => self.overriding(&replaced, name.at, |this, expr| {
                        this.constant(expr, declared)
                    })?,
                    None => self.constant(expr, declared)?,
                })
            }
            Syntax::Item(Item::Type(_, declared)) => Meaning::Type(self.resolve_type(declared)?),
            Syntax::Item(Item::Struct(name, fields)) => {
                let signature: Signature = self.signature(name, fields)?;
                Meaning::Type(self.add_type(Type::Struct(signature))?)
            }
            Syntax::Item(Item::Enum(name, written)) => {
                Self::require_few(written.len(), "variants")?;
                let mut variants: Vec<Signature> = Vec::new();
                for (Name { at, text }, types) in written {
                    ensure!(
                        variants.iter().all(|other| other.name != *text),
                        at * at,
                        Invalid,
                        "`{text}` is declared twice"
                    );
                    let (name, types) = (text.clone(), self.resolve_types(types)?);
                    variants.push(Signature { name, params: Vec::new(), types });
                }
                Meaning::Type(self.add_type(Type::Enum(name.text.clone(), variants))?)
            }
            Syntax::Item(Item::Function(function)) => self.function(function, None)?,
            Syntax::Member(role, Member::Function(function)) => {
                self.function(function, Some(role))?
            }
            Syntax::Item(Item::Message(name, params))
            | Syntax::Member(_, Member::Timer { name, params, .. }) => {
                Meaning::Signature(number, self.signature(name, params)?)
            }
            Syntax::Item(Item::Shared((_, declared), _))
            | Syntax::Member(_, Member::Field(_, (_, declared), _)) => {
                let shared = matches!(syntax, Syntax::Item(_));
                Meaning::Field(Slot { number, shared, declared: self.resolve_type(declared)? })
            }
            Syntax::Item(Item::Group(group)) => self.number(group, number as u32)?,
            _ => Meaning::Unnamed,
        })
    }

    /// The scope for the code of a role's handlers, or of a top-level function.
    fn scope_of(&self, role: Option<u32>, more: u16) -> Scope {
        let (what, allowed) = match role.map(|role| self.kind(role)) {
            None => ("a top-level function", CHOOSES | CLOCK),
            Some(GroupKind::Monitor) => ("a monitor", WRITES | ASSUMES | CLOCK),
            Some(GroupKind::Strand) => ("a strand", WRITES),
            Some(_) => ("a node", WRITES | SENDS | CHOOSES | ASSUMES | CRASHES | CLOCK),
        };
        Scope::new(what, allowed | more | READS | RETURNS, role)
    }

    fn function(&mut self, function: &syntax::Function, role: Option<u32>) -> Outcome<Meaning> {
        let params: Vec<TypeId> = self.signature(&function.name, &function.params)?.types;
        let result =
            function.result.as_ref().map(|result| self.resolve_type(result)).transpose()?;
        let routine = self.routine(
            self.scope_of(role, PEEKS),
            &binders(&function.params),
            &[],
            &function.body,
        )?;
        self.model.functions.push(Function { params, result, routine });
        Ok(Meaning::Function(self.model.functions.len() - 1))
    }

    /// Numbers a group's nodes or strands, after those of the groups before it.
    fn number(&mut self, group: &Group, role: u32) -> Outcome<Meaning> {
        let mut first: usize = 0;
        if let Some(previous) = (role as usize).checked_sub(1) {
            self.lookup(Space::Top, &self.model.roles[previous].name.clone())?;
            first = self.model.roles[previous].numbers.end as usize;
        }
        let single = u32::from(group.kind != GroupKind::Monitor);
        let end =
            first + group.count.as_ref().map_or(Ok(single), |count| self.size(count))? as usize;
        Self::require_few(end, "nodes or strands")?;
        self.model.roles[role as usize].numbers = first as u32..end as u32;
        let mut members: Vec<Value> = self.model.members(role).map(Value::Node).collect();
        self.model.roles[role as usize].value = match group.count {
            Some(_) => Value::new(Kind::Seq, members),
            None => members.pop().unwrap_or_default(),
        };
        Ok(Meaning::Role(role))
    }

    fn node(&self, id: NodeId) -> Node {
        let role = &self.model.roles[id.role as usize];
        let name =
            if role.indexed { format!("{}[{}]", role.name, id.index) } else { role.name.clone() };
        let initial: Vec<Value> = match role.kind {
            GroupKind::Strand => vec![Value::Int(0)],
            _ => vec![Value::Bool(true), Value::new(Kind::Map, Vec::new())],
        };
        Node { name, role: id.role, reliable: role.kind != GroupKind::Node, id, initial }
    }

    /// Adds a declaration to the model. They come here in the order of the source.
    fn define(&mut self, syntax: Syntax, name: &Name, meaning: Meaning) -> Outcome {
        let text: String = name.text.clone();
        match (syntax, meaning) {
            (_, Meaning::Constant(value)) => self.model.constants.push((text, value)),
            (Syntax::Item(_), Meaning::Signature(_, message)) => self.model.messages.push(message),
            (Syntax::Item(Item::Property(kind, _, expr)), _) => self.property(*kind, text, expr)?,
            (Syntax::Item(Item::Group(group)), Meaning::Role(role)) => {
                let members: Vec<Node> = self.model.members(role).map(|id| self.node(id)).collect();
                if group.kind == GroupKind::Strand {
                    let steps =
                        group.members.iter().filter(|member| matches!(member, Member::Step(..)));
                    let repeats: u32 =
                        group.repeat.as_ref().map_or(Ok(1), |repeat| self.size(repeat))?;
                    let Some(length) = repeats.checked_mul(steps.count() as u32) else {
                        halt!(Limit, "too many steps")
                    };
                    ensure!(length > 0, Invalid, "a strand may not be empty");
                    self.model.roles[role as usize].length = length;
                }
                self.model.actors().extend(members);
            }
            (Syntax::Item(Item::Shared(_, initial)), Meaning::Field(Slot { declared, .. })) => {
                let value: Value = self.constant(initial, Some(declared))?;
                self.model.nodes[0].initial.push(value);
                let shared = &mut self.model.roles[self.model.nodes[0].role as usize];
                shared.fields.push(Field { name: text, storage: Storage::Stable, declared });
            }
            (Syntax::Member(role, member), meaning) => {
                self.define_member(role, member, text, meaning)?
            }
            _ => {}
        }
        Ok(())
    }

    fn define_member(
        &mut self,
        role: u32,
        member: &Member,
        name: String,
        meaning: Meaning,
    ) -> Outcome {
        let (mut scope, index) = (self.scope_of(Some(role), 0), role as usize);
        match (member, meaning) {
            (Member::Field(storage, _, initial), Meaning::Field(Slot { declared, .. })) => {
                ensure!(
                    !self.declares(Space::Top, &name),
                    Invalid,
                    "`{name}` is already a top-level name"
                );
                let routine =
                    self.routine(Scope::new("an initial value", 0, Some(role)), &[], &[], initial)?;
                if self.kind(role) == GroupKind::Monitor {
                    let value: Value =
                        self.evaluate(&routine, NodeId::default(), Some(declared))?;
                    self.model.monitors.push(value);
                }
                for id in self.model.members(role) {
                    let value: Value = self.evaluate(&routine, id, Some(declared))?;
                    self.model.actors()[id.number as usize].initial.push(value);
                }
                self.model.roles[index].fields.push(Field { name, storage: *storage, declared });
            }
            (Member::On(_, params, body), _) if name == "start" || name == "restart" => {
                ensure!(
                    self.kind(role) != GroupKind::Monitor,
                    Invalid,
                    "a monitor has no `on {name}`"
                );
                ensure!(params.is_empty(), Invalid, "`on {name}` has no parameters");
                if name == "start" {
                    let scope = Scope::new(
                        "`on start`",
                        READS | WRITES | SENDS | CLOCK | RETURNS,
                        Some(role),
                    );
                    self.model.roles[index].start = Some(self.routine(scope, &[], &[], body)?);
                } else {
                    self.model.roles[index].restart = Some(self.routine(scope, &[], &[], body)?);
                }
            }
            (Member::On(message, params, body), _) => {
                let (kind, _) = self.signature_of(Space::Message, message, params.len())?;
                scope.has_sender = true;
                let routine = self.routine(scope, params, &[], body)?;
                self.model.roles[index].handlers.insert(kind, routine);
            }
            (Member::Timer { idle, params, body, .. }, Meaning::Signature(_, signature)) => {
                let routine = self.routine(scope, &binders(params), &[], body)?;
                self.model.roles[index].timers.push(Timer { signature, idle: *idle, routine });
            }
            (Member::Action { ranges, guard, body, .. }, _) => {
                let ranges =
                    ranges.iter().map(|(name, range)| (Pattern::Bind(name.clone()), range.clone()));
                let routine =
                    self.routine(scope, &[], &clauses(&ranges.collect::<Vec<_>>(), guard), body)?;
                let distinct = routine.names.iter().collect::<crate::intern::Set<_>>().len();
                ensure!(
                    distinct == routine.names.len(),
                    Invalid,
                    "an argument of `{name}` is declared twice"
                );
                self.model.roles[index].actions.push((name, routine));
            }
            (Member::Step(_, body), _) => {
                let routine = self.routine(scope, &[], &[], body)?;
                self.model.roles[index].actions.push((name, routine));
            }
            (_, Meaning::Function(id)) => drop(self.model.roles[index].functions.insert(name, id)),
            _ => {}
        }
        Ok(())
    }

    /// Places the monitors one after another, and likewise the strands after the shared fields.
    fn lay_out(&mut self) -> Outcome {
        let model = &mut self.model;
        let mut next: usize = if model.strands { model.nodes[0].initial.len() } else { 0 };
        for role in &mut model.roles {
            (role.offset, next) = match role.kind {
                GroupKind::Monitor => (next, next + role.fields.len()),
                GroupKind::Strand => {
                    (next + 1, next + role.numbers.len() * (role.fields.len() + 1))
                }
                _ => (FIELDS, next),
            };
        }
        let count: usize = model.strand_list.len();
        ensure!(
            !model.strands || (2..=256).contains(&count),
            Invalid,
            "there must be 2 to 256 strands, not {count}"
        );
        for strand in &model.strand_list {
            model.nodes[0].initial.extend_from_slice(&strand.initial);
        }
        Ok(())
    }

    pub fn constant(&mut self, expr: &Expr, declared: Option<TypeId>) -> Outcome<Value> {
        let routine = self.routine(Scope::new("a constant", 0, None), &[], &[], expr)?;
        self.evaluate(&routine, NodeId::default(), declared)
    }

    fn evaluate(&self, routine: &Routine, me: NodeId, declared: Option<TypeId>) -> Outcome<Value> {
        let mut run = Run::new(&self.model, &[], 0);
        run.me = me;
        let value: Value = run.perform(routine, &[])?;
        let checked = declared.map_or(Ok(()), |declared| run.check(&value, declared));
        checked
            .and(self.model.require_modest(0))
            .map_err(|stop| stop.within(routine.span.0, routine.span.1))?;
        Ok(value)
    }
}

impl Model {
    /// The strands of a strands file, or the nodes of a protocol.
    fn actors(&mut self) -> &mut Vec<Node> {
        if self.strands { &mut self.strand_list } else { &mut self.nodes }
    }
}
