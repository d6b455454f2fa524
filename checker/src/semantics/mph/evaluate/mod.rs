//! Running resolved code.
//!
//! An [`Execution`] is one run: of a step, a property or a constant. This file has its stack, its
//! routines and its patterns. The others add to it what each form of the language needs.

mod actions;
mod builtins;
mod check;
mod choose;
mod collections;
mod edit;
mod fields;
mod generate;
mod operators;
mod slots;
mod weigh;

use murphy_formats::ids::{Id, PartId};

pub(super) use self::builtins::{builtin_function, builtin_method};
pub(super) use self::choose::Candidates;
pub(super) use self::edit::{Change, Edit, PathStep, editing_method};
pub use self::fields::{Read, World};
pub(super) use self::generate::continue_if;
pub(super) use self::operators::Operation;
pub use self::slots::Accesses;
use self::slots::Slots;
use super::code::{CallSite, Code, DEEPEST_CODE, LocalId, Pattern, Routine};
use super::model::{FunctionId, Home, Model, Role};
use super::step::Step;
use super::stop::{Cause, Evaluated, Stop, Unwound};
use super::value::{NodeId, Value};

/// What an execution is told. A step has its own part's slots and no world. A property has only a
/// world.
#[derive(Clone, Copy, Default)]
pub struct Given<'a> {
    /// The whole cluster, as a property sees it.
    pub world: Option<World<'a>>,
    /// The clock, as a step sees it.
    pub now: u32,
    /// The node that sent or emitted the message that is handled.
    pub sender: PartId,
    /// The outcome of each `choose` and `crashpoint`. Those past the end count as 0.
    pub choices: &'a [u32],
    /// Whether a crashpoint has only its first outcome, which is to go on.
    pub never_crashes: bool,
    /// Whether to note the timers that are fired, armed or cancelled.
    pub notes_timers: bool,
    /// Where to note which slots are read and written.
    pub accesses: Option<&'a Accesses>,
}

/// The innermost routine that is running.
#[derive(Clone, Copy, Default)]
pub(crate) struct Activation {
    /// The node, strand or monitor whose code it is.
    pub me: NodeId,
    /// Where the fields of `me` are.
    pub home: Home,
    /// Where its locals begin on the stack.
    base: usize,
    /// How deeply the calls that led to it are nested, all told.
    depth: usize,
}

/// One run of some code.
pub struct Execution<'a> {
    pub(crate) model: &'a Model,
    /// The slots of the part that takes the step.
    pub(crate) state: Slots<'a>,
    /// What earlier runs of the same step have listed for their choices.
    pub(super) candidates: Option<&'a Candidates>,
    pub(crate) given: Given<'a>,
    /// What has been done so far, apart from writing the slots.
    pub(crate) step: Step,
    /// The locals of every routine that is running.
    pub(crate) stack: Vec<Value>,
    pub(crate) activation: Activation,
    /// The reading of the model's meter at which this execution has had all its steps.
    allowance: u64,
}

/// Expressions and locals.
impl<'a> Execution<'a> {
    /// An execution that has done nothing yet.
    pub fn new(model: &'a Model, state: &'a [Value], given: Given<'a>) -> Self {
        Self {
            model,
            state: Slots::new(state, given.accesses),
            candidates: None,
            given,
            step: Step::default(),
            stack: Vec::new(),
            activation: Activation::default(),
            allowance: model.meter.work().saturating_add(model.limits.steps),
        }
    }

    /// Makes `id` the one whose code runs, and gives its role.
    pub fn act_as(&mut self, id: NodeId) -> &'a Role {
        self.activation.me = id;
        self.activation.home = self.model.locate(id);
        self.model.role(id)
    }

    #[inline(always)]
    pub(crate) fn eval(&mut self, code: &Code) -> Evaluated<Value> {
        match code {
            Code::Constant(value) => Ok(value.clone()),
            Code::Local(local) => Ok(self.local(*local).clone()),
            Code::Test(body) => body(self).map(Value::Bool),
            Code::Value(body) => body(self),
        }
    }

    /// Evaluates code that must give a bool.
    #[inline]
    pub(crate) fn test(&mut self, code: &Code) -> Evaluated<bool> {
        if let Code::Test(body) = code { body(self) } else { self.eval(code)?.bool() }
    }

    /// Evaluates code onto the stack.
    #[inline(always)]
    pub(crate) fn push(&mut self, code: &Code) -> Evaluated {
        let value = self.eval(code)?;
        self.stack.push(value);
        Ok(())
    }

    #[inline(always)]
    fn local(&mut self, local: LocalId) -> &mut Value {
        &mut self.stack[self.activation.base.strict_add(local.index())]
    }
}

/// Patterns.
impl Execution<'_> {
    /// Whether the value matches. If not, some of the pattern's names may still have been bound.
    pub(crate) fn matches(&mut self, pattern: &Pattern, value: &Value) -> Evaluated<bool> {
        match pattern {
            Pattern::Any => Ok(true),
            Pattern::Bind(local) => {
                *self.local(*local) = value.clone();
                Ok(true)
            }
            Pattern::Equal(literal) => Ok(literal.compare(value)?.is_eq()),
            Pattern::Items(wanted, patterns) => match value {
                Value::Items(compound, items)
                    if wanted.agrees(*compound, patterns.len() == items.len()) =>
                {
                    if wanted != compound || patterns.len() != items.len() {
                        return Ok(false);
                    }
                    for (pattern, item) in patterns.iter().zip(items.iter()) {
                        if !self.matches(pattern, item)? {
                            return Ok(false);
                        }
                    }
                    Ok(true)
                }
                _ => Err(Stop::invalid("a pattern is matched against a value of another type")),
            },
        }
    }

    /// Binds a pattern's names, and fails unless the value matches.
    #[inline(always)]
    pub(crate) fn bind(&mut self, pattern: &Pattern, value: &Value) -> Evaluated {
        // A plain name is the usual case, and worth saving a call.
        if let Pattern::Bind(local) = pattern {
            *self.local(*local) = value.clone();
        } else if !self.matches(pattern, value)? {
            return Err(Stop::failed("a value does not match its pattern"));
        }
        Ok(())
    }
}

/// Routines.
impl Execution<'_> {
    /// Makes room for a routine's locals, of which the first may be on the stack already.
    #[inline(always)]
    pub(crate) fn open(&mut self, routine: &Routine) -> Evaluated {
        let top = self.activation.base.strict_add(routine.most_locals);
        self.stack.resize_with(top, Value::default);
        self.charge(routine.cost)
    }

    /// Runs a routine in the current activation, to its end or to a `return`.
    pub fn perform(&mut self, routine: &Routine, arguments: &[Value]) -> Evaluated<Value> {
        match self.enter(routine, arguments) {
            Ok(value) => Ok(value),
            Err(Stop::Return) => Ok(self.stack.pop().unwrap_or_default()),
            Err(halt @ Stop::Halt(_)) => Err(self.leave(routine, halt)),
        }
    }

    /// Gives a place to a stop that ends a routine or, if a report has asked, lists the routine.
    #[cold]
    pub(crate) fn leave(&self, routine: &Routine, mut stop: Stop) -> Stop {
        if let Some(unwound) = &mut *self.model.unwound.borrow_mut()
            && let Stop::Halt(halt) = &mut stop
            && halt.cause == Cause::Failed
        {
            // Without a place, the failure takes that of the call on its way out.
            let at = halt.span.take();
            let locals = self.stack[self.activation.base..].to_vec();
            unwound.push(Unwound { body: routine.span, at, me: self.activation.me, locals });
            return stop;
        }
        stop.within(routine.span)
    }

    #[inline(always)]
    fn enter(&mut self, routine: &Routine, arguments: &[Value]) -> Evaluated<Value> {
        self.open(routine)?;
        for (param, argument) in routine.params.iter().zip(arguments) {
            self.bind(param, argument)?;
        }
        self.eval(&routine.body)
    }

    /// Calls a function, as code of `callee` or else of the node whose code runs.
    pub(crate) fn call(
        &mut self,
        function: FunctionId,
        callee: Option<NodeId>,
        site: &CallSite,
    ) -> Evaluated<Value> {
        let function = &self.model.functions[function];
        let caller = self.activation;
        let depth = caller.depth.strict_add(site.nesting);
        if depth > DEEPEST_CODE {
            return Err(Stop::limit("calls nest too deeply"));
        }

        // The arguments are evaluated straight into the function's first locals.
        let base = self.stack.len();
        for argument in &site.arguments {
            self.push(argument)?;
        }
        self.check_all(&self.stack[base..], &function.params)?;

        self.activation = Activation { base, depth, ..caller };
        if let Some(callee) = callee {
            self.act_as(callee);
        }
        let returned = self.perform(&function.routine, &[]);
        self.activation = caller;
        self.stack.truncate(base);

        let value = returned?;
        let Some(declared) = function.result else { return Ok(Value::Unit) };
        self.check(&value, declared)?;
        Ok(value)
    }
}
