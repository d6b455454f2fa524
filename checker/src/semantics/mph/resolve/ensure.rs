//! An `ensure`: its condition, the forms that only it has, and the invariant that stands for it.

use murphy_formats::mph::{Expr, Name, PropertyKind};
use murphy_formats::text::Span;

use super::names::require_arity;
use super::routine::Environment;
use super::{Resolved, Resolver};
use crate::semantics::mph::code::{Code, LocalId, Pattern, Qualifier, Routine};
use crate::semantics::mph::costs;
use crate::semantics::mph::effects::Effects;
use crate::semantics::mph::model::{Ensure, Property};
use crate::semantics::mph::value::{Compound, RoleId, Value};

impl Resolver<'_> {
    pub(super) fn ensure(&mut self, role: RoleId, name: &Name, condition: &Expr) -> Resolved {
        let routine = self.routine(Environment::ensure(role), &[], condition)?;
        self.model.meter.count(costs::ensure(self.model.roles[role].numbers.len()));
        self.require_small_constants()?;
        let invariant =
            self.all_have_kept(role, self.model.roles[role].ensures.len(), routine.span);
        let property = self.model.properties.len();
        self.model.roles[role].ensures.push(Ensure { property, routine });
        self.model.properties.push(Property {
            name: name.text.clone(),
            kind: PropertyKind::Invariant,
            ensured_by: Some(role),
            routine: invariant,
        });
        Ok(())
    }

    /// `all(n.slot for n in role)`, for the slot of the role's `ensure` at `position`.
    fn all_have_kept(&self, role: RoleId, position: usize, span: Span) -> Routine {
        let nodes = Value::new(Compound::Seq, self.model.members(role).map(Value::Node).collect());
        let each_node = Qualifier {
            pattern: Some(Pattern::Bind(LocalId(0))),
            code: Code::Constant(nodes),
            locals_before: 0,
        };
        let body = Code::value(span, move |run| {
            let Value::Node(node) = run.eval(&Code::Local(LocalId(0)))? else {
                unreachable!("a role's members are nodes")
            };
            run.slot_of_node(node.part(), run.model.roles[role].slot_of_ensure(position))
        });
        Routine {
            params: Vec::new(),
            qualifiers: vec![each_node],
            body,
            span,
            bound_names: 1,
            assigns_bound_name: false,
            most_locals: 1,
            effects: Effects::READS_OTHERS,
            cost: costs::EXPRESSION,
        }
    }

    /// `old(argument)`, in an `ensure`.
    pub(super) fn old(&mut self, span: Span, name: &Name, arguments: &[Expr]) -> Resolved<Code> {
        require_arity(name, 1, arguments.len())?;
        let argument = self.expression(&arguments[0])?;
        Ok(Code::value(span, move |run| run.old(&argument)))
    }
}
