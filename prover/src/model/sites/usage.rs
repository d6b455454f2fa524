//! What the statements of a model mention, whether or not they ever run.

use std::collections::BTreeSet;

use murphy_formats::mph::{Expr, File, Form, Item, Member};
use murphy_formats::text::Span;

use crate::authoring::traverse::children;

/// What the code that can run in a step or a property does.
#[derive(Default)]
pub struct Usage {
    /// The names of the messages that are sent.
    pub sent: BTreeSet<String>,
    /// The names of the messages that are emitted.
    pub emitted: BTreeSet<String>,
    /// Each `assume`, in the order of the source.
    pub assumes: Vec<Span>,
    /// Whether anything reads `now`.
    pub reads_now: bool,
    /// Whether a timer is armed with `after`.
    pub sets_deadlines: bool,
    armed: BTreeSet<TimerName>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TimerName {
    role: String,
    timer: String,
}

impl Usage {
    pub fn of(file: &File) -> Self {
        let mut usage = Self::default();
        for item in &file.items {
            match item {
                Item::Function(function) => usage.scan("", &function.body),
                Item::Property { condition, .. } => usage.scan("", condition),
                Item::Progress(progress) => {
                    for condition in progress.trigger.iter().chain([&progress.goal]) {
                        usage.scan("", condition);
                    }
                }
                Item::Group(group) => {
                    for code in group.members.iter().flat_map(code_of) {
                        usage.scan(&group.name.text, code);
                    }
                }
                _ => {}
            }
        }
        usage
    }

    /// Whether the named role arms the named timer.
    pub fn arms(&self, role: &str, timer: &str) -> bool {
        self.armed.contains(&TimerName { role: role.into(), timer: timer.into() })
    }

    /// Notes all that `code` does. Outside a role, `role` is empty.
    fn scan(&mut self, role: &str, code: &Expr) {
        match &*code.form {
            Form::Send { message, .. } => {
                self.sent.insert(message.text.clone());
            }
            Form::Emit { message, .. } => {
                self.emitted.insert(message.text.clone());
            }
            Form::Arm { timer, delay, .. } => {
                self.armed.insert(TimerName { role: role.into(), timer: timer.text.clone() });
                self.sets_deadlines |= delay.is_some();
            }
            Form::Name(name) => self.reads_now |= name == "now",
            Form::Assume(_) => self.assumes.push(code.span()),
            _ => {}
        }
        for child in children(code) {
            self.scan(role, child);
        }
    }
}

fn code_of(member: &Member) -> Vec<&Expr> {
    match member {
        Member::Field { initial, .. } => vec![initial],
        Member::On { guard, body, .. } => guard.iter().chain([body]).collect(),
        Member::Step { body, .. } | Member::Timer { body, .. } => vec![body],
        Member::Ensure { condition, .. } => vec![condition],
        Member::Function(function) => vec![&function.body],
        Member::Action { ranges, guard, body, .. } => {
            let ranges = ranges.iter().map(|range| &range.value);
            ranges.chain(guard).chain([body]).collect()
        }
    }
}
