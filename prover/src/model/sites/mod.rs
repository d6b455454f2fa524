//! The handlers, timers and actions of a model, and which of them its source alone rules out.

use std::collections::BTreeSet;

use murphy_checker::semantics::mph::{Budget, GroupKind, Model, Role, RoleId};
use murphy_formats::mph::{Expr, File, Form, Group, Item, Member, NamedExpr};

use crate::authoring::traverse::children;

/// What makes some of a role's code run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    /// The message with this number.
    Handler(u32),
    Restart,
    Timer(u32),
    Action(u32),
}

/// A role's number, and an entry to its code.
pub type SiteId = (u32, Entry);

pub struct Site {
    pub id: SiteId,
    /// Such as "the timer `Retry`".
    pub name: String,
    pub at: usize,
    /// Why it can never run, if the source and the bounds show that.
    pub obstacle: Option<&'static str>,
}

#[derive(Default)]
pub struct Sites {
    pub all: Vec<Site>,
    /// The bytes of each `assume`.
    pub assumes: Vec<(usize, usize)>,
    /// Whether any statement sends a message.
    pub sends: bool,
    pub reads_clock: bool,
}

/// The names that some statement sends, emits or, in a role, arms.
#[derive(Default)]
struct Raised<'a> {
    sent: BTreeSet<&'a str>,
    emitted: BTreeSet<&'a str>,
    armed: BTreeSet<(&'a str, &'a str)>,
}

impl Sites {
    pub fn new(model: &Model, file: &File) -> Self {
        let (mut sites, mut raised) = (Self::default(), Raised::default());
        for (role, code) in file.items.iter().flat_map(code_of) {
            sites.scan(role, code, &mut raised);
        }
        sites.sends = !raised.sent.is_empty();
        for item in &file.items {
            if let Item::Group(group) = item
                && let Some(number) =
                    model.roles.iter().position(|role| role.name == group.name.text)
            {
                let own = group
                    .members
                    .iter()
                    .filter_map(|member| site(model, number, group, member, &raised));
                sites.all.extend(own);
            }
        }
        sites
    }

    fn scan<'a>(&mut self, role: &'a str, code: &'a Expr, raised: &mut Raised<'a>) {
        match &*code.form {
            Form::Send { message: name, .. } => drop(raised.sent.insert(&name.text)),
            Form::Emit { message: name, .. } => drop(raised.emitted.insert(&name.text)),
            Form::Arm { timer: name, delay, .. } => {
                raised.armed.insert((role, &name.text));
                self.reads_clock |= delay.is_some();
            }
            Form::Name(name) => self.reads_clock |= name == "now",
            Form::Assume(_) => self.assumes.push((code.at, code.end)),
            _ => {}
        }
        children(code).into_iter().for_each(|child| self.scan(role, child, raised));
    }
}

/// The code in an item that can run in a step or a property, with the name of its role.
fn code_of(item: &Item) -> Vec<(&str, &Expr)> {
    let group: &Group = match item {
        Item::Function(function) => return vec![("", &function.body)],
        Item::Property { condition: body, .. } => return vec![("", body)],
        Item::Group(group) => group,
        _ => return Vec::new(),
    };
    let code = group.members.iter().flat_map(|member| match member {
        Member::Field { initial: body, .. }
        | Member::On { body, .. }
        | Member::Step { body, .. }
        | Member::Timer { body, .. } => vec![body],
        Member::Function(function) => vec![&function.body],
        Member::Action { ranges, guard, body, .. } => ranges
            .iter()
            .map(|NamedExpr { value: range, .. }| range)
            .chain(guard)
            .chain([body])
            .collect(),
    });
    code.map(|code| (group.name.text.as_str(), code)).collect()
}

fn site(
    model: &Model,
    number: usize,
    group: &Group,
    member: &Member,
    raised: &Raised,
) -> Option<Site> {
    let role: &Role = &model.roles[RoleId(number as u32)];
    let is_zero = |budget: Budget| model.bounds.budgets[budget] == Some(0);
    let first = |obstacles: &[(bool, &'static str)]| {
        obstacles.iter().find(|obstacle| obstacle.0).map(|obstacle| obstacle.1)
    };
    let (entry, name, what, obstacle) = match member {
        Member::On { name, .. } if name.text == "restart" => {
            let obstacles = [
                (group.kind == GroupKind::ReliableNode, "the node is reliable"),
                (is_zero(Budget::Crashes), "crashes=0"),
                (is_zero(Budget::Restarts), "restarts=0"),
            ];
            (Entry::Restart, name, "the handler `on ", first(&obstacles))
        }
        Member::On { name, .. } => {
            let kind = model.messages.iter().position(|message| message.name == name.text)?;
            let (names, why) = match group.kind {
                GroupKind::Monitor => (&raised.emitted, "nothing emits that message"),
                _ => (&raised.sent, "nothing sends that message"),
            };
            (
                Entry::Handler(kind as u32),
                name,
                "the handler `on ",
                first(&[(!names.contains(&*name.text), why)]),
            )
        }
        Member::Timer { name, .. } => {
            let timer = role.timers.iter().position(|timer| timer.signature.name == name.text)?;
            let is_armed: bool = raised.armed.contains(&(&*role.name, &*name.text));
            (
                Entry::Timer(timer as u32),
                name,
                "the timer `",
                first(&[(!is_armed, "nothing arms it"), (is_zero(Budget::Timers), "timers=0")]),
            )
        }
        Member::Action { name, .. } => {
            let action = role.actions.iter().position(|action| action.name == name.text)?;
            (Entry::Action(action as u32), name, "the action `", None)
        }
        _ => return None,
    };
    Some(Site {
        id: (number as u32, entry),
        name: format!("{what}{}`", name.text),
        at: name.at,
        obstacle,
    })
}
