//! How a step acts on the cluster: by sending, by its timers, by choosing and by crashing.

use murphy_formats::mph::{GroupKind, Storage};

use super::Execution;
use crate::semantics::mph::costs;
use crate::semantics::mph::model::{MessageKind, TIMERS, UP};
use crate::semantics::mph::step::Message;
use crate::semantics::mph::stop::{Cause, Evaluated, Stop};
use crate::semantics::mph::value::{Compound, Value};

impl Execution<'_> {
    /// Sends a message to a node, or once to each node of a sequence or set.
    pub(crate) fn send(&mut self, kind: MessageKind, payload: &Value, to: &Value) -> Evaluated {
        let recipients = match to {
            Value::Items(Compound::Seq | Compound::Set, all) => all.as_slice(),
            one => std::slice::from_ref(one),
        };
        self.charge(costs::items(recipients.len()))?;
        for recipient in recipients {
            let Value::Node(recipient) = recipient else {
                return Err(Stop::invalid("expected a node"));
            };
            let role = self.model.role(*recipient);
            if !role.handlers.contains_key(&kind) {
                let name = &self.model.messages[kind].name;
                return Err(Stop::failed(format!("`{}` has no handler for `{name}`", role.name)));
            }
            // Each message is later hashed or compared by itself.
            self.weigh(payload)?;
            self.step.sends.push(Message {
                kind,
                sender: self.activation.me.part(),
                recipient: recipient.part(),
                payload: payload.clone(),
            });
        }
        Ok(())
    }

    /// Arms a timer, or moves its deadline if it is armed.
    pub(crate) fn arm(&mut self, timer: &Value, deadline: Value) -> Evaluated {
        self.replace_timer(timer, &[timer.clone(), deadline])
    }

    /// Disarms a timer, if it is armed.
    pub(crate) fn cancel(&mut self, timer: &Value) -> Evaluated {
        self.replace_timer(timer, &[])
    }

    fn replace_timer(&mut self, timer: &Value, entry: &[Value]) -> Evaluated {
        if self.given.notes_timers {
            // Each is later hashed or compared by itself.
            self.weigh(timer)?;
            self.step.timers.push(timer.clone());
        }
        let mut timers = self.state.take(TIMERS);
        let replaced = self.replace(&mut timers, Compound::Map, timer, entry);
        self.state.set(TIMERS, timers);
        replaced
    }

    /// The event's next choice among so many outcomes. With none, the step is not enabled.
    pub(super) fn choose(&mut self, outcomes: usize) -> Evaluated<usize> {
        let made = self.step.options.len();
        let choice = self.given.choices.get(made).map_or(0, |choice| *choice as usize);
        if choice >= outcomes {
            return Err(Stop::disabled());
        }
        self.step.options.push(u32::try_from(outcomes).unwrap_or(u32::MAX));
        Ok(choice)
    }

    /// `crashpoint`: a choice between going on and crashing. On a reliable node it is no choice.
    /// A crash only stops the code here. The step then takes the node down.
    pub(crate) fn crashpoint(&mut self) -> Evaluated {
        const GO_ON: usize = 0;
        if self.model.role(self.activation.me).kind != GroupKind::Node {
            return Ok(());
        }
        let outcomes = if self.given.never_crashes { 1 } else { 2 };
        if self.choose(outcomes)? == GO_ON {
            return Ok(());
        }
        Err(Stop::new(Cause::Crashed, ""))
    }

    /// Takes the node down, cancels its timers and resets its volatile fields.
    pub(crate) fn crash(&mut self) {
        let node = &self.model.nodes[self.activation.me.part()];
        self.state.set(UP, Value::Bool(false));
        self.state.set(TIMERS, node.initial[TIMERS].clone());
        for (position, field) in self.model.role(node.id).fields.iter().enumerate() {
            if field.storage == Storage::Volatile {
                let slot = self.activation.home.slot(position);
                self.state.set(slot, node.initial[slot].clone());
            }
        }
    }
}
