//! The table of declared names.
//!
//! A declaration is resolved when its name is first looked up. To meet one that is still being
//! resolved is a cycle, which is refused. So there is no recursion, and every step ends.

use std::mem;

use murphy_formats::ids::Id;
use murphy_formats::mph::{File, Group, GroupKind, Item, Member, Name};

use super::{Resolved, Resolver, require_few};
use crate::base::intern::{Map, Set};
use crate::semantics::mph::code::OwnField;
use crate::semantics::mph::model::{FunctionId, Role};
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::types::Signature;
use crate::semantics::mph::value::{NodeId, RoleId, TypeId, Value};

/// Two declarations may have one name only if they are in different namespaces.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    /// Constants, types, functions, roles, monitors and shared fields.
    Top,
    Messages,
    Properties,
    Fields(RoleId),
    Functions(RoleId),
    Timers(RoleId),
    Handlers(RoleId),
    Actions(RoleId),
}

/// The syntax of a declaration.
#[derive(Clone, Copy)]
pub(super) enum Declared<'a> {
    Item(&'a Item),
    Member(RoleId, &'a Member),
}

/// An entry in the table.
pub(super) struct Declaration<'a> {
    syntax: Declared<'a>,
    /// Its position among the declarations of its kind in its namespace.
    position: usize,
    progress: Progress,
}

enum Progress {
    Waiting,
    Begun,
    Done(Meaning),
}

/// What a name means to the code that uses it.
#[derive(Clone)]
pub(super) enum Meaning {
    Constant(Value),
    Type(TypeId),
    Role(RoleId),
    Field(OwnField),
    Function(FunctionId),
    /// A message or a timer, with its position among the messages or among its role's timers.
    Signal {
        position: usize,
        signature: Signature,
    },
    /// A property, handler, action or step, which code cannot name.
    Nothing,
}

impl<'a> Declared<'a> {
    /// The name that it declares, with its namespace. `network` and `bounds` declare none.
    pub(super) fn name(self) -> Option<(Namespace, &'a Name)> {
        Some(match self {
            Self::Item(item) => match item {
                Item::Const { name, .. }
                | Item::Type { name, .. }
                | Item::Struct { name, .. }
                | Item::Enum { name, .. } => (Namespace::Top, name),
                Item::Shared { field, .. } => (Namespace::Top, &field.name),
                Item::Function(function) => (Namespace::Top, &function.name),
                Item::Group(group) => (Namespace::Top, &group.name),
                Item::Property { name, .. } => (Namespace::Properties, name),
                Item::Progress(progress) => (Namespace::Properties, &progress.name),
                Item::Message { name, .. } => (Namespace::Messages, name),
                Item::Network { .. } | Item::Bounds { .. } | Item::Use { .. } => return None,
            },
            Self::Member(role, member) => match member {
                Member::Field { field, .. } => (Namespace::Fields(role), &field.name),
                Member::On { name, .. } => (Namespace::Handlers(role), name),
                Member::Ensure { name, .. } => (Namespace::Properties, name),
                Member::Timer { name, .. } => (Namespace::Timers(role), name),
                Member::Action { name, .. } | Member::Step { name, .. } => {
                    (Namespace::Actions(role), name)
                }
                Member::Function(function) => (Namespace::Functions(role), &function.name),
            },
        })
    }

    /// The names that it may not take, because they mean something already.
    fn built_in_names(self) -> &'static [&'static str] {
        match self {
            Self::Item(Item::Shared { .. }) | Self::Member(_, Member::Field { .. }) => {
                &["up", "index"]
            }
            Self::Item(Item::Property { .. } | Item::Progress(_))
            | Self::Member(_, Member::Ensure { .. }) => &["NoFailure"],
            Self::Item(Item::Message { .. }) => &["start", "restart"],
            Self::Item(
                Item::Type { .. } | Item::Struct { .. } | Item::Enum { .. } | Item::Group(_),
            ) => &["bool", "int", "node"],
            Self::Item(
                Item::Const { .. }
                | Item::Function(_)
                | Item::Network { .. }
                | Item::Bounds { .. }
                | Item::Use { .. },
            )
            | Self::Member(..) => &[],
        }
    }
}

/// Filling the table.
impl<'a> Resolver<'a> {
    /// Enters every name, and lists the declarations in order, each group before its members.
    pub(super) fn declare_all(&mut self, file: &'a File) -> Resolved<Vec<Declared<'a>>> {
        let mut in_order = Vec::new();
        let mut counts: Map<_, usize> = Map::default();
        for item in &file.items {
            let mut here = vec![Declared::Item(item)];
            if let Item::Group(group) = item {
                let role = self.add_role(group);
                here.extend(group.members.iter().map(|member| Declared::Member(role, member)));
            }
            if let Item::Struct { fields, .. } = item {
                self.struct_fields.extend(fields.iter().map(|field| field.name.text.as_str()));
            }
            for syntax in here {
                let Some((namespace, name)) = syntax.name() else { continue };
                let count = counts.entry((namespace, mem::discriminant(item))).or_default();
                let position = *count;
                *count = position.strict_add(1);
                self.declare(namespace, name, syntax, position)?;
                in_order.push(syntax);
            }
        }
        if file.strands {
            self.add_node_of_strands();
        }
        Ok(in_order)
    }

    fn declare(
        &mut self,
        namespace: Namespace,
        name: &Name,
        syntax: Declared<'a>,
        position: usize,
    ) -> Resolved {
        let Name { at, text } = name;
        if syntax.built_in_names().contains(&text.as_str()) {
            return Err(Stop::invalid(format!("the name `{text}` is built in")).at(*at));
        }
        require_few(position.strict_add(1), "declarations of one kind")?;
        let declaration = Declaration { syntax, position, progress: Progress::Waiting };
        if self.declarations.insert((namespace, text.clone()), declaration).is_some() {
            return Err(declared_twice(name));
        }
        Ok(())
    }

    fn add_role(&mut self, group: &Group) -> RoleId {
        self.model.roles.add(Role {
            name: group.name.text.clone(),
            kind: group.kind,
            indexed: group.count.is_some(),
            ..Role::default()
        })
    }

    /// Adds the one node of a strands file, with a role of its own for the shared fields.
    fn add_node_of_strands(&mut self) {
        let role = RoleId::at(self.model.roles.len());
        self.model.roles.push(Role { kind: GroupKind::ReliableNode, ..Role::default() });
        let node = self.node_without_fields(NodeId { number: 0, role, index: 0 });
        self.model.nodes.push(node);
    }
}

/// Using the table.
impl Resolver<'_> {
    pub(super) fn declares(&self, namespace: Namespace, name: &str) -> bool {
        self.declarations.contains_key(&(namespace, name.to_owned()))
    }

    /// The top-level declaration of a name, without resolving it.
    pub(super) fn top_level(&self, name: &str) -> Option<&Item> {
        match self.declarations.get(&(Namespace::Top, name.to_owned()))?.syntax {
            Declared::Item(item) => Some(item),
            Declared::Member(..) => None,
        }
    }

    /// Whether a name is declared at top level, in its own file or in one that this uses.
    pub(super) fn sees_top_level(&self, name: &Name) -> bool {
        let declared = self.top_level(&name.text).and_then(|item| Declared::Item(item).name());
        declared.is_some_and(|(_, declared)| self.visibility.sees(name.at, declared.at))
    }

    /// Whether a name is declared, and in another file than the one that it stands in.
    pub(super) fn is_from_another_file(&self, namespace: Namespace, name: &Name) -> bool {
        let declaration = self.declarations.get(&(namespace, name.text.clone()));
        let declared = declaration.and_then(|declaration| declaration.syntax.name());
        declared.is_some_and(|(_, declared)| !self.visibility.is_same_file(name.at, declared.at))
    }

    /// Whether `name(…)` means something that is declared at top level.
    pub(super) fn is_callable(&self, name: &str) -> bool {
        matches!(self.top_level(name), Some(Item::Function(_) | Item::Struct { .. }))
    }

    /// What a name means, if it is declared.
    pub(super) fn lookup(&mut self, namespace: Namespace, name: &str) -> Resolved<Option<Meaning>> {
        let key = (namespace, name.to_owned());
        let Some(declaration) = self.declarations.get_mut(&key) else { return Ok(None) };
        match &declaration.progress {
            Progress::Done(meaning) => return Ok(Some(meaning.clone())),
            Progress::Begun => return Err(Stop::invalid(format!("`{name}` depends on itself"))),
            Progress::Waiting => declaration.progress = Progress::Begun,
        }
        let Declaration { syntax, position, .. } = *declaration;
        let meaning = self.nested(|this| this.resolve(syntax, position))?;
        let progress = Progress::Done(meaning.clone());
        self.declarations.insert(key, Declaration { syntax, position, progress });
        Ok(Some(meaning))
    }

    /// What a name means. It must be declared.
    pub(super) fn meaning(&mut self, namespace: Namespace, name: &Name) -> Resolved<Meaning> {
        let Name { at, text } = name;
        let meaning = self.lookup(namespace, text).map_err(|stop| stop.at(*at))?;
        meaning.ok_or_else(|| Stop::invalid(format!("`{text}` is not declared")).at(*at))
    }

    /// The position and the types of a message or timer that is written with so many arguments.
    pub(super) fn signal(
        &mut self,
        namespace: Namespace,
        name: &Name,
        arity: usize,
    ) -> Resolved<(usize, Vec<TypeId>)> {
        let Meaning::Signal { position, signature } = self.meaning(namespace, name)? else {
            unreachable!("the namespaces of messages and timers hold nothing else")
        };
        require_arity(name, signature.types.len(), arity)?;
        Ok((position, signature.types))
    }
}

pub(super) fn require_arity(name: &Name, wanted: usize, given: usize) -> Resolved {
    if wanted != given {
        let message = format!("`{}` takes {wanted} values, not {given}", name.text);
        return Err(Stop::invalid(message).at(name.at));
    }
    Ok(())
}

/// Refuses a list of names that has one twice, or is too long.
pub(super) fn require_distinct<'n>(names: impl Iterator<Item = &'n Name>, what: &str) -> Resolved {
    let mut seen: Set<&str> = Set::default();
    for name in names {
        if !seen.insert(&name.text) {
            return Err(declared_twice(name));
        }
    }
    require_few(seen.len(), what)
}

fn declared_twice(name: &Name) -> Stop {
    Stop::invalid(format!("`{}` is declared twice", name.text)).at(name.at)
}
