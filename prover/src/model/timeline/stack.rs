//! The call stack of a failure.
//!
//! The code that failed is run again, and the checker's interpreter lists each routine that the
//! failure leaves, with the values of its locals. The source gives those their names.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Given, Model, Source, Trigger, Unwound, Value};
use murphy_formats::mph::{Expr, File, Form};

use super::evaluator::Scope;
use super::excerpt::excerpt;
use super::replay::Replay;
use super::routine::{FrameKind, Located, Routine};
use super::shown::Shown;
use crate::Error;
use crate::walk::show;

/// A routine that was running when something failed.
#[derive(Clone, Debug)]
pub struct Frame {
    /// What sort of code it is.
    pub kind: FrameKind,
    /// The name that its declaration has.
    pub name: String,
    /// The node, strand or monitor whose code it is, unless it stands at top level.
    pub node: Option<String>,
    /// The place of what failed in it, or of the call that it was in.
    pub at: usize,
    /// The text there, on one line. It is empty if a parameter does not match its pattern.
    pub source: String,
    /// Its arguments at that moment. A handler's include the `sender`.
    pub arguments: Vec<Variable>,
    /// The other locals that are in scope there.
    pub locals: Vec<Variable>,
}

/// An argument or a local.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: Shown,
    /// Whether a later one has taken its name.
    pub is_shadowed: bool,
}

/// The routines that one failure left, innermost first.
pub struct Unwinding<'a> {
    model: &'a Model,
    file: &'a File,
    left: Vec<Unwound>,
    /// The node whose message the outermost handles, if it handles one.
    sender: Option<Value>,
    /// That message, if a monitor handles it. No line of the timeline shows it then.
    emitted: Option<Shown>,
}

impl<'a> Unwinding<'a> {
    /// That of a property's condition, whose evaluation fails.
    pub fn of_condition<T>(
        model: &'a Model,
        file: &'a File,
        evaluate: impl FnOnce() -> Result<T, murphy_checker::Error>,
    ) -> Result<Self, Error> {
        let mut stacks = record(model, file, evaluate)?;
        let left: Vec<Unwound> = stacks.pop().unwrap_or_default();
        Ok(Self { model, file, left, sender: None, emitted: None })
    }

    /// That of the failed step with which a replay ends.
    pub fn of_step(replay: &Replay<'a>, file: &'a File) -> Result<Self, Error> {
        let model: &Model = replay.model;
        let left: Vec<Unwound> = left_by_step(replay, file)?.unwrap_or_default();
        let (sender, emitted) = match replay.failure.as_ref().and_then(|it| it.emitted.as_ref()) {
            Some((sender, emission)) => {
                (Some(*sender), Some(Shown::message(model, emission.kind, &emission.payload)))
            }
            None => {
                let from: Option<u32> = replay.events.last().and_then(|last| last.phrase.from);
                (from.and_then(|number| model.node_numbered(number)), None)
            }
        };
        let sender: Option<Value> = sender.map(|node| Value::Node(model.nodes[node].id));
        Ok(Self { model, file, left, sender, emitted })
    }

    /// The call stack, innermost first.
    pub fn frames(&self) -> Vec<Frame> {
        self.left.iter().filter_map(|unwound| self.frame(unwound)).collect()
    }

    /// If what failed is an `assert`, its condition and the scope that it was tested in.
    pub fn assertion(&self) -> Option<(&'a Expr, Scope)> {
        let innermost: &Unwound = self.left.first()?;
        let routine = Routine::around(self.file, innermost.body)?;
        let Located { expr, names, .. } = routine.locate(innermost.at?);
        let Form::Assert { condition, .. } = &*expr.form else { return None };
        let mut scope = Scope { me: routine.is_member.then_some(innermost.me), names: Vec::new() };
        if self.has_sender(&routine) {
            scope.names.extend(self.sender.clone().map(|sender| ("sender".into(), sender)));
        }
        let names = names.iter().map(|name| name.text.clone());
        scope.names.extend(names.zip(innermost.locals.iter().cloned()));
        Some((condition, scope))
    }

    /// A crashpoint runs `on crash` within the handling of a message that is not its own.
    fn has_sender(&self, routine: &Routine) -> bool {
        let name: &str = &routine.name.text;
        routine.kind == FrameKind::Handler
            && (name != "crash" || self.model.messages.iter().any(|message| message.name == name))
    }

    fn frame(&self, unwound: &Unwound) -> Option<Frame> {
        let model: &Model = self.model;
        let routine = Routine::around(self.file, unwound.body)?;
        let mut frame = Frame {
            kind: routine.kind,
            name: routine.name.text.clone(),
            node: routine.is_member.then(|| show::value(model, &Value::Node(unwound.me))),
            at: routine.name.at,
            source: String::new(),
            arguments: Vec::new(),
            locals: Vec::new(),
        };
        if let Some(span) = unwound.at {
            let located: Located = routine.locate(span);
            frame.kind = located.kind;
            frame.at = span.start;
            frame.source = excerpt(model, span.start, span.end);
            frame.arguments = self.variables(&located, &unwound.locals);
            frame.locals = frame.arguments.split_off(located.arguments.min(frame.arguments.len()));
        }
        if self.has_sender(&routine) {
            let sender = self.sender.as_ref().map(|sender| Shown::bounded(model, sender));
            for (name, value) in [("sender", sender), ("message", self.emitted.clone())] {
                let variable = |value| Variable { name: name.into(), value, is_shadowed: false };
                frame.arguments.extend(value.map(variable));
            }
        }
        Some(frame)
    }

    fn variables(&self, Located { names, .. }: &Located, values: &[Value]) -> Vec<Variable> {
        let mut variables: Vec<Variable> = Vec::new();
        for (position, (name, value)) in names.iter().zip(values).enumerate() {
            variables.push(Variable {
                name: name.text.clone(),
                value: Shown::bounded(self.model, value),
                is_shadowed: names[position + 1..].iter().any(|later| later.text == name.text),
            });
        }
        variables
    }
}

/// The routines that are left when the last step of a replay is taken again.
fn left_by_step(replay: &Replay, file: &File) -> Result<Option<Vec<Unwound>>, Error> {
    let model: &Model = replay.model;
    let Some(last) = replay.events.last() else {
        return Ok(record(model, file, || Cluster::chosen(model, &replay.choices))?.pop());
    };
    let before: &Cluster = replay.state(replay.events.len() - 1);
    if let Ok((node, trigger)) = before.trigger(model, &last.event)?
        && let Trigger::Act { action, arguments, failure: Some(_), .. } = trigger
    {
        // The guard failed when the action was offered, and may have done so for other arguments.
        let given = Given { now: before.now, ..Given::default() };
        let offer =
            || model.triggers_from([Source::Action(action)], node, &before.parts[node], given);
        let has_arguments = |left: &Vec<Unwound>| {
            left.last().is_some_and(|outermost| outermost.locals.starts_with(&arguments))
        };
        return Ok(record(model, file, offer)?.into_iter().find(has_arguments));
    }
    // The guards of other actions may fail on the way, but nothing runs after the step has failed.
    Ok(record(model, file, || before.clone().apply(model, &last.event))?.pop())
}

/// The routines that each failure leaves during `run`.
fn record<T>(
    model: &Model,
    file: &File,
    run: impl FnOnce() -> Result<T, murphy_checker::Error>,
) -> Result<Vec<Vec<Unwound>>, Error> {
    model.unwound.replace(Some(Vec::new()));
    let result = run();
    let all: Vec<Unwound> = model.unwound.take().unwrap_or_default();
    result?;

    let mut stacks: Vec<Vec<Unwound>> = Vec::new();
    let mut stack: Vec<Unwound> = Vec::new();
    for unwound in all {
        let routine = Routine::around(file, unwound.body);
        stack.push(unwound);
        // Only a function has a caller.
        if routine.is_none_or(|routine| routine.kind != FrameKind::Function) {
            stacks.push(std::mem::take(&mut stack));
        }
    }
    Ok(stacks)
}
