//! Routines: what each kind of code may do, and which locals are in scope.

use std::mem;

use murphy_formats::ids::Id;
use murphy_formats::mph::{self as syntax, Expr, Form, GroupKind, Name, Param};

use super::names::{Meaning, Namespace};
use super::{Resolved, Resolver, require_few};
use crate::semantics::mph::code::{Iterable, LocalId, LocalOrField, Qualifier, Routine};
use crate::semantics::mph::effects::Effects;
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::value::RoleId;

/// What is known about the routine that is being resolved.
#[derive(Default)]
pub struct Environment {
    /// What an error calls it.
    what: &'static str,
    allowed: Effects,
    /// The role whose fields and functions it sees.
    pub(super) role: Option<RoleId>,
    pub(super) has_sender: bool,
    /// Whether the locals that are being bound may have the names of fields.
    pub(super) may_hide_fields: bool,
    /// Whether it has `old(…)` and `self.up`.
    pub(super) is_ensure: bool,
    /// The resolver's depth where it begins.
    pub(super) depth: usize,
    /// The locals that are in scope. A later one shadows an earlier one of the same name.
    locals: Vec<String>,
    most_locals: usize,
    /// The locals that it assigns to.
    pub(super) assigned: Vec<LocalId>,
    /// What it does, so far.
    effects: Effects,
    /// Its size so far, which is the price of running it.
    cost: usize,
}

/// What each kind of code may do.
impl Environment {
    /// A property may look at anything, and change nothing.
    pub fn property() -> Self {
        Self { what: "a property", allowed: Effects::OBSERVES, ..Self::default() }
    }

    /// The same, with the names that a handler of a role has in scope. Only reports use it.
    pub fn property_in(role: RoleId) -> Self {
        Self { role: Some(role), has_sender: true, ..Self::property() }
    }

    pub(super) fn constant() -> Self {
        Self { what: "a constant", allowed: Effects::NONE, ..Self::default() }
    }

    pub(super) fn initial_value(role: RoleId) -> Self {
        Self { what: "an initial value", role: Some(role), ..Self::constant() }
    }

    /// A handler, timer, action or step.
    pub(super) fn step_of(role: RoleId, kind: GroupKind) -> Self {
        let basic = Effects::READS | Effects::WRITES | Effects::RETURNS;
        let watching = basic | Effects::ASSUMES | Effects::READS_CLOCK;
        let acting =
            watching | Effects::SENDS | Effects::SETS_TIMERS | Effects::CHOOSES | Effects::CRASHES;
        let (what, allowed) = match kind {
            GroupKind::Strand => ("a strand", basic),
            GroupKind::Monitor => ("a monitor", watching),
            GroupKind::Node | GroupKind::ReliableNode => ("a node", acting),
        };
        Self { what, allowed, role: Some(role), ..Self::default() }
    }

    /// A step that handles a message.
    pub(super) fn with_sender(self) -> Self {
        Self { has_sender: true, ..self }
    }

    /// `on start` may choose among initial states, but no event is there to disable or to cut short.
    pub(super) fn on_start(self) -> Self {
        let refused = Effects::ASSUMES | Effects::CRASHES;
        Self { what: "`on start`", allowed: self.allowed.without(refused), ..self }
    }

    /// A node that crashes only tells others of it.
    pub(super) fn on_crash(self) -> Self {
        let allowed = Effects::READS | Effects::READS_CLOCK | Effects::SENDS | Effects::RETURNS;
        Self { what: "`on crash`", allowed, ..self }
    }

    pub(super) fn ensure(role: RoleId) -> Self {
        let allowed = Effects::READS | Effects::READS_CLOCK;
        Self { what: "an `ensure`", allowed, role: Some(role), is_ensure: true, ..Self::default() }
    }

    /// A role's function may also read other nodes, though then only a property can call it.
    pub(super) fn function_of(role: RoleId, kind: GroupKind) -> Self {
        let step = Self::step_of(role, kind);
        Self { allowed: step.allowed | Effects::READS_OTHERS, ..step }
    }

    pub(super) fn top_level_function() -> Self {
        let allowed = Effects::OBSERVES | Effects::CHOOSES | Effects::RETURNS;
        Self { what: "a top-level function", allowed, ..Self::default() }
    }
}

/// A clause of a generator, as it is written.
pub(super) enum WrittenQualifier<'e> {
    /// `for pattern in collection`.
    For(syntax::Pattern, &'e Expr),
    /// `if condition`.
    If(&'e Expr),
}

/// The qualifiers and the item of a generator, if that is all there is in a list.
pub(super) fn generator_in(list: &[Expr]) -> Option<(Vec<WrittenQualifier<'_>>, &Expr)> {
    let [only] = list else { return None };
    let Form::Generator { item, loops, filter } = &*only.form else { return None };
    let loops = loops.iter().map(|it| WrittenQualifier::For(it.pattern.clone(), &it.collection));
    let filter = filter.iter().map(WrittenQualifier::If);
    Some((loops.chain(filter).collect(), item))
}

/// Parameters, as the patterns that bind them.
pub(super) fn binders(params: &[Param]) -> Vec<syntax::Pattern> {
    params.iter().map(|param| syntax::Pattern::Bind(param.name.clone())).collect()
}

/// Routines and generators.
impl Resolver<'_> {
    /// Resolves a body in an environment of its own, with a pattern for each argument.
    pub fn routine(
        &mut self,
        environment: Environment,
        params: &[syntax::Pattern],
        body: &Expr,
    ) -> Resolved<Routine> {
        self.qualified_routine(environment, params, &[], body)
    }

    /// The same, with qualifiers before the body. They may only observe, whatever the body may do.
    pub(super) fn qualified_routine(
        &mut self,
        environment: Environment,
        params: &[syntax::Pattern],
        qualifiers: &[WrittenQualifier],
        body: &Expr,
    ) -> Resolved<Routine> {
        let Environment { what, allowed, .. } = environment;
        let depth = self.depth;
        let outer = mem::replace(&mut self.environment, Environment { depth, ..environment });

        if allowed != Effects::OBSERVES {
            self.environment.what = "a guard or range";
            self.environment.allowed = allowed.among(Effects::OBSERVES);
        }
        let params = self.patterns_together(params)?;
        let qualifiers = self.qualifiers(qualifiers)?;

        self.environment.what = what;
        self.environment.allowed = allowed;
        let code = self.expression(body)?;

        self.depth = depth;
        let inner = mem::replace(&mut self.environment, outer);
        if inner.effects.contains(Effects::READS_CLOCK) {
            self.clock_reader.get_or_insert(body.at);
        }
        // The body's own locals have gone out of scope again.
        let bound_names = inner.locals.len();
        Ok(Routine {
            params,
            qualifiers,
            body: code,
            span: body.span(),
            bound_names,
            assigns_bound_name: inner.assigned.iter().any(|local| local.index() < bound_names),
            most_locals: inner.most_locals,
            effects: inner.effects,
            cost: inner.cost,
        })
    }

    /// Each qualifier is nested in the one before. Their names stay in scope, and the caller
    /// restores the depth.
    fn qualifiers(&mut self, written: &[WrittenQualifier]) -> Resolved<Vec<Qualifier>> {
        let mut qualifiers = Vec::new();
        for qualifier in written {
            self.descend()?;
            let locals_before = self.locals_in_scope();
            let (code, pattern) = match qualifier {
                WrittenQualifier::For(pattern, collection) => {
                    let collection = self.expression(collection)?;
                    (collection, Some(self.pattern(pattern)?))
                }
                WrittenQualifier::If(condition) => (self.expression(condition)?, None),
            };
            qualifiers.push(Qualifier { pattern, code, locals_before });
        }
        Ok(qualifiers)
    }

    pub(super) fn generator(
        &mut self,
        qualifiers: &[WrittenQualifier],
        item: &Expr,
    ) -> Resolved<Iterable> {
        let cost_before = self.environment.cost;
        self.scoped(|this| {
            let qualifiers = this.qualifiers(qualifiers)?;
            let item = this.expression(item)?;
            let cost_per_turn = this.environment.cost.strict_sub(cost_before);
            Ok(Iterable::Generator { qualifiers, item, cost_per_turn })
        })
    }

    /// Resolves a piece of code, and says whether it only observes and assigns to no local.
    pub(super) fn with_purity<T>(
        &mut self,
        resolve: impl FnOnce(&mut Self) -> Resolved<T>,
    ) -> Resolved<(T, bool)> {
        let earlier_effects = mem::take(&mut self.environment.effects);
        let earlier_assignments = self.environment.assigned.len();
        let resolved = resolve(self)?;
        let Environment { effects, assigned, .. } = &mut self.environment;
        let is_pure = Effects::OBSERVES.contains(*effects) && assigned.len() == earlier_assignments;
        *effects = *effects | earlier_effects;
        Ok((resolved, is_pure))
    }

    /// Notes that the routine has these effects, and refuses any that it may not have.
    pub(super) fn uses(&mut self, effects: Effects) -> Resolved {
        let environment = &mut self.environment;
        if let Some(refused) = effects.without(environment.allowed).describe_first() {
            return Err(Stop::invalid(format!("{} may not {refused}", environment.what)));
        }
        // A `return` ends at its own routine, so it is no effect on a caller.
        environment.effects = environment.effects | effects.without(Effects::RETURNS);
        Ok(())
    }

    /// Adds to the size of the routine.
    pub(super) fn add_cost(&mut self, cost: usize) {
        self.environment.cost = self.environment.cost.strict_add(cost);
    }
}

/// Locals.
impl Resolver<'_> {
    pub(super) fn locals_in_scope(&self) -> usize {
        self.environment.locals.len()
    }

    /// Brings a local into scope. It may shadow only those before `first_of_group`, as the others
    /// are bound along with it.
    pub(super) fn bind(&mut self, name: &Name, first_of_group: usize) -> Resolved<LocalId> {
        let Name { at, text } = name;
        let refuse = |why: &str| Err(Stop::invalid(format!("`{text}` is {why}")).at(*at));
        if self.role_of_field(text).is_some() && !self.environment.may_hide_fields {
            return refuse("already the name of a field");
        }
        if self.sees_top_level(name) {
            return refuse("a top-level name");
        }
        let Environment { locals, most_locals, .. } = &mut self.environment;
        if locals[first_of_group..].contains(text) {
            return refuse("bound twice");
        }
        let local = LocalId::at(locals.len());
        locals.push(text.clone());
        *most_locals = locals.len().max(*most_locals);
        require_few(locals.len(), "locals")?;
        Ok(local)
    }

    /// Resolves with `inner`, and then forgets the locals that it bound.
    pub(super) fn scoped<T>(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Resolved<T>,
    ) -> Resolved<T> {
        let locals = self.locals_in_scope();
        let depth = self.depth;
        let resolved = inner(self)?;
        self.environment.locals.truncate(locals);
        self.depth = depth;
        Ok(resolved)
    }

    /// The local or field that an expression names, if it names one. `self.f` is the field `f`.
    pub(super) fn local_or_field(&mut self, expr: &Expr) -> Resolved<Option<LocalOrField>> {
        let meaning = if let Form::Name(name) = &*expr.form {
            if let Some(local) = self.local_named(name) {
                return Ok(Some(LocalOrField::Local(local)));
            }
            // A shared field is declared at top level.
            let namespace = self.role_of_field(name).map_or(Namespace::Top, Namespace::Fields);
            self.lookup(namespace, name)?
        } else if let Form::Field(owner, name) = &*expr.form
            && let Some(role) = self.role_if_self(owner)
        {
            self.lookup(Namespace::Fields(role), &name.text)?
        } else {
            None
        };
        let Some(Meaning::Field(field)) = meaning else { return Ok(None) };
        Ok(Some(LocalOrField::Field(field)))
    }

    pub(super) fn local_named(&self, name: &str) -> Option<LocalId> {
        self.environment.locals.iter().rposition(|local| local == name).map(LocalId::at)
    }

    /// The routine's role, if it has a field with this name.
    fn role_of_field(&self, name: &str) -> Option<RoleId> {
        self.environment.role.filter(|role| self.declares(Namespace::Fields(*role), name))
    }

    /// The routine's role, if the expression is `self`.
    pub(super) fn role_if_self(&self, expr: &Expr) -> Option<RoleId> {
        let is_self = matches!(&*expr.form, Form::Name(name) if name == "self");
        self.environment.role.filter(|_| is_self)
    }
}
