//! What each declaration is called, and what it means to the code that names it.

use super::*;

pub fn binders(params: &[syntax::Param]) -> Vec<syntax::Pattern> {
    params.iter().map(|(name, _)| syntax::Pattern::Bind(name.clone())).collect()
}

/// The namespace and the name that some syntax declares, if it declares one.
pub fn declared(syntax: Syntax<'_>) -> Option<(Space, &Name)> {
    Some(match syntax {
        Syntax::Item(item) => match item {
            Item::Const(name, ..) | Item::Type(name, _) | Item::Shared((name, _), _) => {
                (Space::Top, name)
            }
            Item::Struct(name, _) | Item::Enum(name, _) => (Space::Top, name),
            Item::Function(syntax::Function { name, .. })
            | Item::Group(syntax::Group { name, .. }) => (Space::Top, name),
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
                valid!(!taken.contains(&text.as_str()), *at, "the name `{text}` is built in");
                let count: &mut usize = counts.entry((space, mem::discriminant(item))).or_default();
                let declaration =
                    Declaration { syntax, number: *count, entered: false, meaning: None };
                *count += 1;
                Self::require_few(*count, "declarations of one kind")?;
                let earlier = self.declarations.insert((space, text.clone()), declaration);
                valid!(earlier.is_none(), *at, "`{text}` is declared twice");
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
                let overrides = &self.model.subject.constants;
                let replaced = overrides.iter().find(|(constant, _)| *constant == name.text);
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
                    let is_new: bool = variants.iter().all(|other| other.name != *text);
                    valid!(is_new, *at, "`{text}` is declared twice");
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
    pub fn scope_of(&self, role: Option<u32>, more: u16) -> Scope {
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
        let (scope, binders) = (self.scope_of(role, PEEKS), binders(&function.params));
        let routine = self.routine(scope, &binders, &[], &function.body)?;
        self.model.functions.push(Function { params, result, routine });
        Ok(Meaning::Function(self.model.functions.len() - 1))
    }

    /// Numbers a group's nodes or strands, after those of the groups before it.
    fn number(&mut self, group: &syntax::Group, role: u32) -> Outcome<Meaning> {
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
}
