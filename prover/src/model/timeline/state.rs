//! A cluster's state as named fields.

use murphy_checker::semantics::mph::{GroupKind, Home, Model, NodeId, Role, RoleId, TIMERS, Value};
use murphy_formats::ids::PartId;

use crate::walk::show;

/// A node, a strand, a monitor, or the shared fields of a strands file.
pub struct Owner<'m> {
    /// What a property calls it. The shared fields have no owner's name.
    pub name: Option<String>,
    /// Its declaration.
    pub role: &'m Role,
    /// The part of a cluster that holds its fields.
    pub part: PartId,
    /// The slot of its first field.
    pub first: usize,
}

impl Owner<'_> {
    /// Whether it is a protocol's node, which has timers and may be down.
    pub fn is_node(&self) -> bool {
        self.name.is_some() && matches!(self.role.kind, GroupKind::Node | GroupKind::ReliableNode)
    }

    /// Each field's name and value, in the state of its part.
    pub fn fields<'a>(&'a self, state: &'a [Value]) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.role.fields.iter().map(|field| field.name.as_str()).zip(&state[self.first..])
    }

    /// How a property would name one of its fields.
    pub fn path(&self, field: &str) -> String {
        self.name.as_ref().map_or(field.into(), |name| format!("{name}.{field}"))
    }
}

/// Everything that has fields: the nodes or the shared fields, then the strands and monitors.
pub fn owners(model: &Model) -> Vec<Owner<'_>> {
    let owner = |name: Option<String>, id: NodeId| {
        let Home { part, first_slot: first } = model.locate(id);
        Owner { name, role: &model.roles[id.role], part, first }
    };
    let name = |id: NodeId| show::value(model, &Value::Node(id));
    let nodes =
        model.nodes.iter().map(|node| owner((!model.strands).then(|| name(node.id)), node.id));
    let strands = model.strand_list.iter().map(|strand| owner(Some(name(strand.id)), strand.id));
    let monitors = (0..).zip(&model.roles).filter(|(_, role)| role.kind == GroupKind::Monitor);
    let monitors = monitors.map(|(role, monitor)| {
        owner(Some(monitor.name.clone()), NodeId { role: RoleId(role), ..NodeId::default() })
    });
    nodes.chain(strands).chain(monitors).collect()
}

/// A timer that is armed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArmedTimer {
    /// Its name and arguments.
    pub name: String,
    /// When it is due. One that was armed with no delay has 0.
    pub deadline: Value,
}

/// The timers that are armed at a node in this state.
pub fn timers(model: &Model, node: PartId, state: &[Value]) -> Vec<ArmedTimer> {
    let (pairs, _) = state[TIMERS].items().as_chunks::<2>();
    let armed = |(position, [_, deadline]): (u32, &[Value; 2])| {
        let name: String = show::timer(model, node, state, position)?;
        Some(ArmedTimer { name, deadline: deadline.clone() })
    };
    (0..).zip(pairs).filter_map(armed).collect()
}
