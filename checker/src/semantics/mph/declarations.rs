//! What each declaration is called, and what it means to the code that names it.

use super::*;

/// A parameter, as the pattern that binds it.
pub fn binder(name: &Name) -> syntax::Pattern {
    syntax::Pattern::Bind(name.clone())
}

/// The namespace and the name that some syntax declares, if it declares one.
pub fn declared(syntax: Syntax<'_>) -> Option<(Space, &Name)> {
    Some(match syntax {
        Syntax::Item(item) => match item {
            Item::Const(name, ..) | Item::Shared((name, _), _) => (Space::Top, name),
            Item::Type(name, _) | Item::Struct(name, _) | Item::Enum(name, _) => (Space::Top, name),
            Item::Function(function) => (Space::Top, &function.name),
            Item::Group(group) => (Space::Top, &group.name),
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
    /// Enters every name, and lists the declarations in order, each group before its members.
    pub fn declare_all(&mut self, file: &'a syntax::File) -> Outcome<Vec<Syntax<'a>>> {
        let (mut all, mut counts) = (Vec::new(), Map::<_, usize>::default());
        for item in &file.items {
            let mut here: Vec<Syntax> = vec![Syntax::Item(item)];
            if let Item::Group(syntax::Group { name, kind, count, members, .. }) = item {
                let role = RoleId::at(self.model.roles.len());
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
                ensure!(!taken.contains(&&**text), Invalid(*at), "the name `{text}` is built in");
                let count: &mut usize = counts.entry((space, mem::discriminant(item))).or_default();
                let declaration = (syntax, Meaning::Waiting(mem::replace(count, *count + 1)));
                require_few(*count, "declarations of one kind")?;
                let earlier = self.declarations.insert((space, text.clone()), declaration);
                ensure!(earlier.is_none(), Invalid(*at), "`{text}` is declared twice");
                all.push(syntax);
            }
        }
        if file.strands {
            self.model.roles.push(Role { kind: GroupKind::ReliableNode, ..Role::default() });
            let id = NodeId { role: RoleId::at(self.model.roles.len() - 1), ..NodeId::default() };
            let node = self.model.node(id);
            self.model.nodes.push(node);
        }
        Ok(all)
    }

    /// What a declaration means to the code that names it.
    pub fn resolve(&mut self, syntax: Syntax<'a>, number: usize) -> Outcome<Meaning> {
        Ok(match syntax {
            Syntax::Item(Item::Const(name, declared, expr)) => {
                let declared: Option<TypeId> = self.optional_type(declared)?;
                let replaced = self.model.subject.constants.iter().find(|it| it.0 == name.text);
                Meaning::Constant(match &replaced.cloned() {
                    Some(new) => overriding(new, name.at, &mut |it| self.constant(it, declared))?,
                    None => self.constant(expr, declared)?,
                })
            }
            Syntax::Item(Item::Type(_, declared)) => Meaning::Type(self.resolve_type(declared)?),
            Syntax::Item(Item::Struct(name, fields)) => {
                let signature: Signature = self.signature(name, fields)?;
                Meaning::Type(self.add_type(Type::Struct(signature))?)
            }
            Syntax::Item(Item::Enum(name, written)) => {
                require_distinct(written, "variants")?;
                let mut variants: Vec<Signature> = Vec::new();
                for (Name { text, .. }, types) in written {
                    let (name, types) = (text.clone(), self.resolve_types(types)?);
                    variants.push(Signature { name, params: Vec::new(), types });
                }
                Meaning::Type(self.add_type(Type::Enum { name: name.text.clone(), variants })?)
            }
            Syntax::Item(Item::Function(function)) => self.function(function, None)?,
            Syntax::Member(role, Member::Function(own)) => self.function(own, Some(role))?,
            Syntax::Item(Item::Message(name, params))
            | Syntax::Member(_, Member::Timer { name, params, .. }) => {
                Meaning::Signature(number, self.signature(name, params)?)
            }
            Syntax::Item(Item::Shared((_, declared), _))
            | Syntax::Member(_, Member::Field(_, (_, declared), _)) => {
                let shared = matches!(syntax, Syntax::Item(_));
                Meaning::Field(Slot { number, shared, declared: self.resolve_type(declared)? })
            }
            Syntax::Item(Item::Group(group)) => self.number(group, RoleId::at(number))?,
            _ => Meaning::Unnamed,
        })
    }

    /// The scope for the code of a role's handlers, or of a top-level function.
    pub fn scope_of(&self, role: Option<RoleId>, more: u16) -> Scope {
        let (what, allowed) = match role.map(|role| self.model.roles[role].kind) {
            None => ("a top-level function", CHOOSES | CLOCK),
            Some(GroupKind::Monitor) => ("a monitor", WRITES | ASSUMES | CLOCK),
            Some(GroupKind::Strand) => ("a strand", WRITES),
            Some(_) => ("a node", WRITES | SENDS | CHOOSES | ASSUMES | CRASHES | CLOCK),
        };
        Scope { what, allowed: allowed | more | READS | RETURNS, role, ..Scope::default() }
    }

    fn function(&mut self, function: &syntax::Function, role: Option<RoleId>) -> Outcome<Meaning> {
        let params: Vec<TypeId> = self.signature(&function.name, &function.params)?.types;
        let result: Option<TypeId> = self.optional_type(&function.result)?;
        let binders = Vec::from_iter(function.params.iter().map(|(name, _)| binder(name)));
        let routine = self.routine(self.scope_of(role, PEEKS), (&binders, &[]), &function.body)?;
        let (id, name) = (self.model.functions.len(), function.name.text.clone());
        self.model.functions.push(Function { params, result, routine });
        role.map(|role| self.model.roles[role].functions.insert(name, id));
        Ok(Meaning::Function(id))
    }

    /// Numbers a group's nodes or strands, after those of the groups before it.
    fn number(&mut self, group: &syntax::Group, role: RoleId) -> Outcome<Meaning> {
        let mut first: usize = 0;
        if let Some(previous) = role.0.checked_sub(1).map(RoleId) {
            self.lookup(Space::Top, &self.model.roles[previous].name.clone())?;
            first = self.model.roles[previous].numbers.end as usize;
        }
        let single = u32::from(group.kind != GroupKind::Monitor);
        let end: usize = first + self.limit(group.count.as_ref())?.unwrap_or(single) as usize;
        require_few(end, "nodes or strands")?;
        self.model.roles[role].numbers = first as u32..end as u32;
        let mut members: Vec<Value> = self.model.members(role).map(Value::Node).collect();
        let one: Option<Value> = if group.count.is_none() { members.pop() } else { None };
        self.model.roles[role].value = one.unwrap_or(Value::new(Compound::Seq, members));
        Ok(Meaning::Role(role))
    }
}
