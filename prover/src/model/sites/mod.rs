//! The *sites* of a model: its handlers, timers and actions, each with its place in the source.

mod usage;

use murphy_checker::semantics::mph::{Compound, MessageKind, Model, Role, RoleId, Trigger, Value};
use murphy_formats::ids::PartId;
use murphy_formats::mph::{File, Item, Member, Name};

pub use usage::Usage;

/// What makes some of a role's code run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    Handler(MessageKind),
    Crash,
    Restart,
    /// The timer at this position in its role.
    Timer(u32),
    /// The action at this position in its role.
    Action(u32),
}

/// A role, and an entry to its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SiteId {
    pub role: RoleId,
    pub entry: Entry,
}

impl SiteId {
    /// The site that `trigger` runs at a node with these slots, if it runs one.
    pub fn run_by(model: &Model, node: PartId, slots: &[Value], trigger: &Trigger) -> Option<Self> {
        let entry: Entry = match trigger {
            Trigger::Deliver(message) => Entry::Handler(message.kind),
            Trigger::Restart => Entry::Restart,
            Trigger::Timer { position, .. } => {
                let (_, armed) = model.armed(node, slots, *position)?;
                let Value::Items(Compound::Timer(timer), _) = armed else { return None };
                Entry::Timer(timer.into())
            }
            Trigger::Act { action, .. } => Entry::Action(*action),
            Trigger::Crash => Entry::Crash,
            Trigger::Strand(_) => return None,
        };
        Some(Self { role: model.nodes[node].role, entry })
    }
}

/// A handler, timer or action.
pub struct Site {
    pub id: SiteId,
    /// The name of the message, timer or action, or `crash` or `restart`, where the site declares it.
    pub name: Name,
}

impl Site {
    /// Such as "the timer `Retry` of Client".
    pub fn describe(&self, model: &Model) -> String {
        let name: &str = &self.name.text;
        let role: &str = &model.roles[self.id.role].name;
        match self.id.entry {
            Entry::Handler(_) | Entry::Crash | Entry::Restart => {
                format!("the handler `on {name}` of {role}")
            }
            Entry::Timer(_) => format!("the timer `{name}` of {role}"),
            Entry::Action(_) => format!("the action `{name}` of {role}"),
        }
    }
}

/// What a model's source holds.
pub struct Sites {
    /// Every site, in the order of the source.
    pub all: Vec<Site>,
    /// What the code does.
    pub usage: Usage,
}

impl Sites {
    /// The sites of `model`, whose syntax tree is `file`.
    pub fn new(model: &Model, file: &File) -> Self {
        let mut all: Vec<Site> = Vec::new();
        for item in &file.items {
            let Item::Group(group) = item else { continue };
            let mut roles = model.roles.with_ids();
            let Some((id, role)) = roles.find(|(_, role)| role.name == group.name.text) else {
                continue;
            };
            for member in &group.members {
                if let Some((entry, name)) = entry_of(model, role, member) {
                    all.push(Site { id: SiteId { role: id, entry }, name: name.clone() });
                }
            }
        }
        Self { all, usage: Usage::of(file) }
    }

    /// The site with this id. A role need not have an `on crash` or an `on restart`.
    pub fn find(&self, id: SiteId) -> Option<&Site> {
        self.all.iter().find(|site| site.id == id)
    }
}

/// The entry and the name of a role's member, if it is a site. `on start` is none.
fn entry_of<'a>(model: &Model, role: &Role, member: &'a Member) -> Option<(Entry, &'a Name)> {
    match member {
        Member::On { name, .. } if name.text == "restart" => Some((Entry::Restart, name)),
        Member::On { name, .. } => {
            let mut messages = model.messages.with_ids();
            match messages.find(|(_, message)| message.name == name.text) {
                Some((kind, _)) => Some((Entry::Handler(kind), name)),
                None => (name.text == "crash").then_some((Entry::Crash, name)),
            }
        }
        Member::Timer { name, .. } => {
            let position =
                role.timers.iter().position(|timer| timer.signature.name == name.text)?;
            Some((Entry::Timer(position as u32), name))
        }
        Member::Action { name, .. } => {
            let position = role.actions.iter().position(|action| action.name == name.text)?;
            Some((Entry::Action(position as u32), name))
        }
        Member::Field { .. }
        | Member::Ensure { .. }
        | Member::Function(_)
        | Member::Step { .. } => None,
    }
}
