//! What each declaration means to the code that names it.

use std::mem;

use murphy_formats::ids::Id;
use murphy_formats::mph::{self as syntax, Expr, Group, GroupKind, Item, Member, Name, Param};

use super::names::{Declared, Meaning, Namespace, require_distinct};
use super::routine::{Environment, binders};
use super::{Resolved, Resolver, require_few};
use crate::semantics::mph::code::OwnField;
use crate::semantics::mph::model::Function;
use crate::semantics::mph::types::{Signature, Type};
use crate::semantics::mph::value::{Compound, RoleId, Value};

impl Resolver<'_> {
    /// Resolves the declaration that is at `position` among those of its kind in its namespace.
    pub(super) fn resolve(&mut self, syntax: Declared, position: usize) -> Resolved<Meaning> {
        // The generic function that needs this declaration keeps its type parameters to itself.
        let outer = mem::take(&mut self.type_params);
        let meaning = match syntax {
            Declared::Item(item) => self.resolve_item(item, position),
            Declared::Member(role, member) => self.resolve_member(role, member, position),
        };
        self.type_params = outer;
        meaning
    }

    fn resolve_item(&mut self, item: &Item, position: usize) -> Resolved<Meaning> {
        Ok(match item {
            Item::Const { name, declared, value } => {
                Meaning::Constant(self.declared_constant(name, declared.as_ref(), value)?)
            }
            Item::Type { aliased, .. } => Meaning::Type(self.resolve_type(aliased)?),
            Item::Struct { name, fields } => {
                let signature = self.signature(name, fields)?;
                Meaning::Type(self.add_type(Type::Struct(signature))?)
            }
            Item::Enum { name, variants } => {
                let variants = self.variants(variants)?;
                Meaning::Type(self.add_type(Type::Enum { name: name.text.clone(), variants })?)
            }
            Item::Function(function) => self.function(function, None)?,
            Item::Message { name, params } => {
                Meaning::Signal { position, signature: self.signature(name, params)? }
            }
            Item::Group(group) => self.number_members(group, RoleId::at(position))?,
            Item::Shared { field, .. } => {
                let declared = self.resolve_type(&field.declared)?;
                Meaning::Field(OwnField { position, shared: true, declared })
            }
            Item::Property { .. }
            | Item::Progress(_)
            | Item::Network { .. }
            | Item::Bounds { .. }
            | Item::Use { .. } => Meaning::Nothing,
        })
    }

    fn resolve_member(
        &mut self,
        role: RoleId,
        member: &Member,
        position: usize,
    ) -> Resolved<Meaning> {
        Ok(match member {
            Member::Field { field, .. } => {
                let declared = self.resolve_type(&field.declared)?;
                Meaning::Field(OwnField { position, shared: false, declared })
            }
            Member::Timer { name, params, .. } => {
                Meaning::Signal { position, signature: self.signature(name, params)? }
            }
            Member::Function(function) => self.function(function, Some(role))?,
            Member::On { .. }
            | Member::Ensure { .. }
            | Member::Action { .. }
            | Member::Step { .. } => Meaning::Nothing,
        })
    }

    /// The value of a `const`. If it is overridden, its own expression is never resolved.
    fn declared_constant(
        &mut self,
        name: &Name,
        declared: Option<&syntax::Type>,
        value: &Expr,
    ) -> Resolved<Value> {
        let declared = self.optional_type(declared)?;
        let mut overrides = self.model.subject.constants.iter();
        let Some((_, text)) = overrides.find(|(other, _)| *other == name.text).cloned() else {
            return self.constant(value, declared);
        };
        self.with_override(&name.text, &text, |this, value| this.constant(value, declared))
            .map_err(|stop| stop.at(name.at))
    }

    fn signature(&mut self, name: &Name, params: &[Param]) -> Resolved<Signature> {
        require_distinct(params.iter().map(|param| &param.name), "parameters or fields")?;
        Ok(Signature {
            name: name.text.clone(),
            params: params.iter().map(|param| param.name.text.clone()).collect(),
            types: self.resolve_types(params.iter().map(|param| &param.declared))?,
        })
    }

    fn variants(&mut self, written: &[syntax::Variant]) -> Resolved<Vec<Signature>> {
        require_distinct(written.iter().map(|variant| &variant.name), "variants")?;
        let mut variants = Vec::new();
        for variant in written {
            let types = self.resolve_types(&variant.types)?;
            variants.push(Signature { name: variant.name.text.clone(), params: Vec::new(), types });
        }
        Ok(variants)
    }

    fn function(&mut self, written: &syntax::Function, role: Option<RoleId>) -> Resolved<Meaning> {
        require_distinct(written.type_params.iter(), "type parameters")?;
        self.type_params = written.type_params.iter().map(|name| name.text.clone()).collect();
        let params = self.signature(&written.name, &written.params)?.types;
        let result = self.optional_type(written.result.as_ref())?;
        let environment = match role {
            Some(role) => Environment::function_of(role, self.model.roles[role].kind),
            None => Environment::top_level_function(),
        };
        let routine = self.routine(environment, &binders(&written.params), &written.body)?;
        let id = self.model.functions.add(Function { params, result, routine });
        if let Some(role) = role {
            self.model.roles[role].functions.insert(written.name.text.clone(), id);
        }
        Ok(Meaning::Function(id))
    }

    /// Numbers a group's nodes or strands, after those of the groups before it.
    fn number_members(&mut self, group: &Group, role: RoleId) -> Resolved<Meaning> {
        let first = self.members_before(role)?;
        let count: u32 = match &group.count {
            Some(count) => self.size(count)?,
            None if group.kind == GroupKind::Monitor => 0,
            None => 1,
        };
        let end = first.saturating_add(count);
        require_few(end as usize, "nodes or strands")?;
        self.model.roles[role].numbers = first..end;

        // Without a count, a role's name is its one node.
        let members: Vec<Value> = self.model.members(role).map(Value::Node).collect();
        let role_entry = &mut self.model.roles[role];
        role_entry.value = match members.as_slice() {
            [only] if !role_entry.indexed => only.clone(),
            _ => Value::new(Compound::Seq, members),
        };
        Ok(Meaning::Role(role))
    }

    /// The number of nodes or strands in the groups that are declared before this one.
    fn members_before(&mut self, role: RoleId) -> Resolved<u32> {
        let Some(previous) = role.index().checked_sub(1).map(RoleId::at) else { return Ok(0) };
        // Looking its name up makes sure that it has been numbered.
        let name = self.model.roles[previous].name.clone();
        self.lookup(Namespace::Top, &name)?;
        Ok(self.model.roles[previous].numbers.end)
    }
}
