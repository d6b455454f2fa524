//! Resolved code, and one run of it.
//!
//! Time and memory are charged before they are spent. A call or a turn of a loop costs the size of
//! its code. A value is weighed whenever it is compared or put inside another, so sharing cannot
//! hide a huge or deep one.

use std::borrow::Cow;

use super::*;

/// The deepest that code may nest, through calls and declarations too.
pub const DEEPEST_CODE: usize = 300;
/// The deepest value that may be put inside another.
const DEEPEST_VALUE: usize = 64;

/// The bytes of the source that some code stands for.
pub type Span = (usize, usize);
pub type Closure<T> = Box<dyn Fn(&mut Run, &Span) -> Outcome<T>>;

/// An expression or statement, ready to run.
pub enum Code {
    Constant(Value),
    Local(usize),
    Value(Closure<Value>, Span),
    /// Conditions are common, and quicker without a value around them.
    Test(Closure<bool>, Span),
}

/// Gives a stop the place of the code that it passes first.
pub fn placed<T>(body: impl Fn(&mut Run) -> Outcome<T> + 'static) -> Closure<T> {
    Box::new(move |run, span| body(run).map_err(|stop| stop.within(*span)))
}

pub fn closure(body: impl Fn(&mut Run) -> Outcome<Value> + 'static) -> Outcome<Code> {
    Ok(Code::Value(placed(body), Span::default()))
}

pub fn test(body: impl Fn(&mut Run) -> Outcome<bool> + 'static) -> Outcome<Code> {
    Ok(Code::Test(placed(body), Span::default()))
}

pub enum Pattern {
    Any,
    Bind(usize),
    Equal(Value),
    Some(Box<Pattern>),
    Items(Kind, Vec<Pattern>),
}

/// `for pattern in code`, or without a pattern `if code`.
pub struct Clause {
    pub pattern: Option<Pattern>,
    pub code: Code,
    /// The number of locals in scope before it.
    pub locals: usize,
}

/// Code with locals of its own: a function, handler, timer, action, step, property or constant.
pub struct Routine {
    /// The names that its parameters and clauses bind, which are its first locals.
    pub names: Vec<String>,
    /// The bytes of the source that its body covers.
    pub span: Span,
    pub(super) params: Vec<Pattern>,
    /// An action's ranges and guard, or a property's leading generators.
    pub(super) clauses: Vec<Clause>,
    pub(super) body: Code,
    pub(super) locals: usize,
    pub(super) cost: usize,
    pub(super) effects: u16,
    /// Whether it may assign to one of `names`.
    pub(super) rebinds: bool,
}

/// The values that a routine's first `clauses` clauses bind, and the failure of the next, if any.
#[derive(Clone, Debug)]
pub struct Binding {
    pub clauses: usize,
    pub values: Vec<Value>,
    pub failure: Option<Failure>,
}

pub type World<'a> = &'a dyn Fn(Read) -> Option<Value>;

/// A step is given its own part's state and no world. A property is given only a world.
pub struct Run<'a> {
    pub model: &'a Model,
    pub state: Cow<'a, [Value]>,
    pub world: Option<World<'a>>,
    pub me: NodeId,
    /// Where the fields of `me` are.
    pub home: (u32, usize),
    pub sender: u32,
    pub now: u32,
    /// What has been done so far, apart from writing the state.
    pub step: Step,
    pub choices: &'a [u32],

    pub may_crash: bool,
    /// The locals of every routine that is running; the innermost's start at `frame`.
    pub stack: Vec<Value>,
    pub frame: usize,
    pub returned: Value,
    depth: usize,
    /// The model's work at which this run has had its share.
    allowance: u64,
}

impl<'a> Run<'a> {
    #[inline]
    pub fn new(model: &'a Model, state: &'a [Value], now: u32) -> Self {
        Self {
            model,
            state: Cow::Borrowed(state),
            world: None,
            me: NodeId::default(),
            home: (0, 0),
            sender: 0,
            now,
            step: Step::default(),
            choices: &[],

            may_crash: true,
            stack: model.spare_stack.take(),
            frame: 0,
            returned: Value::Unit,
            depth: 0,
            allowance: model.work.get().saturating_add(model.limits.steps),
        }
    }

    /// Makes `id` the one whose code runs.
    pub fn act_as(&mut self, id: NodeId) {
        (self.me, self.home) = (id, self.model.locate(id));
    }

    #[inline]
    pub fn charge(&mut self, steps: usize) -> Outcome {
        let work: u64 = self.model.work.get().saturating_add(steps as u64);
        ensure!(work <= self.allowance, Limit, "more than {} steps", self.model.limits.steps);
        self.model.work.set(work);
        Ok(())
    }

    /// Charges for everything in values that lie `depth` deep.
    pub fn weigh(&mut self, values: &[Value], depth: usize) -> Outcome {
        ensure!(depth < DEEPEST_VALUE, Limit, "a value nests more than {DEEPEST_VALUE} deep");
        self.charge(values.len())?;
        values.iter().try_for_each(|value| match value {
            Value::Below(big) | Value::Above(big) => self.charge(big.bits() as usize / 64),
            Value::Option(Some(inner)) => self.weigh(std::slice::from_ref(inner), depth + 1),
            Value::Items(_, items) => self.weigh(items, depth + 1),
            _ => Ok(()),
        })
    }

    #[inline]
    pub fn weigh_one(&mut self, value: &Value) -> Outcome {
        match value {
            Value::Int(_) | Value::Bool(_) | Value::Node(_) => Ok(()),
            _ => self.weigh(std::slice::from_ref(value), 0),
        }
    }

    pub fn pack(&mut self, kind: Kind, items: Vec<Value>) -> Outcome<Value> {
        self.weigh(&items, 0)?;
        Ok(Value::new(kind, items))
    }

    #[inline(always)]
    pub fn eval(&mut self, code: &Code) -> Outcome<Value> {
        match code {
            Code::Constant(value) => Ok(value.clone()),
            Code::Local(local) => Ok(self.stack[self.frame + local].clone()),
            Code::Value(body, span) => body(self, span),
            Code::Test(body, span) => body(self, span).map(Value::Bool),
        }
    }

    #[inline]
    pub fn test(&mut self, code: &Code) -> Outcome<bool> {
        match code {
            Code::Test(body, span) => body(self, span),
            _ => self.eval(code)?.bool(),
        }
    }

    #[inline]
    pub fn read(&mut self, read: Read) -> Outcome<Value> {
        match (self.world, read) {
            (Some(world), _) => world(read).ok_or_else(|| Stop::new(Cause::Needs(read), "")),
            (None, Read::Slot { slot, .. }) => Ok(self.state[slot as usize].clone()),
            (None, Read::Clock) => {
                self.step.read_clock = true;
                Ok(self.now.into())
            }
        }
    }

    /// The schedule's next choice among `options` outcomes.
    pub fn choose(&mut self, options: usize) -> Outcome<usize> {
        let choice = self.choices.get(self.step.options.len()).map_or(0, |choice| *choice as usize);
        ensure!(choice < options, Disabled, "");
        self.step.options.push(u32::try_from(options).unwrap_or(u32::MAX));
        Ok(choice)
    }

    /// Whether the value matches. If not, some of the pattern's names may still have been bound.
    pub fn matches(&mut self, pattern: &Pattern, value: &Value) -> Outcome<bool> {
        match (pattern, value) {
            (Pattern::Any, _) => {}
            (Pattern::Bind(local), _) => self.stack[self.frame + local] = value.clone(),
            (Pattern::Equal(literal), _) => return Ok(literal.compare(value)?.is_eq()),
            (Pattern::Some(inner), Value::Option(value)) => {
                return value.as_ref().map_or(Ok(false), |value| self.matches(inner, value));
            }
            (Pattern::Items(kind, patterns), Value::Items(same, items))
                if kind == same && patterns.len() == items.len() =>
            {
                for (pattern, item) in patterns.iter().zip(items.iter()) {
                    if !self.matches(pattern, item)? {
                        return Ok(false);
                    }
                }
            }
            (Pattern::Items(Kind::Record(one, _), _), Value::Items(Kind::Record(same, _), _))
                if one == same =>
            {
                return Ok(false);
            }
            _ => halt!(Invalid, "a pattern is matched against a value of another type"),
        }
        Ok(true)
    }

    pub fn bind(&mut self, pattern: &Pattern, value: &Value) -> Outcome {
        ensure!(self.matches(pattern, value)?, Failed, "a value does not match its pattern");
        Ok(())
    }

    /// Makes room for a routine's locals, after any that are already in its frame.
    pub fn open(&mut self, routine: &Routine) -> Outcome {
        self.stack.resize_with(self.frame + routine.locals, Value::default);
        self.charge(routine.cost)
    }

    /// Runs a routine's body in the current frame.
    pub fn perform(&mut self, routine: &Routine, arguments: &[Value]) -> Outcome<Value> {
        let outcome = self.open(routine).and_then(|()| {
            for (param, value) in routine.params.iter().zip(arguments) {
                self.bind(param, value)?;
            }
            self.eval(&routine.body)
        });
        outcome.or_else(|stop| match stop {
            Stop::Return => Ok(mem::take(&mut self.returned)),
            Stop::Halt(_) => Err(stop.within(routine.span)),
        })
    }

    /// Calls a function of `callee` from code that is `nesting` deep in its routine.
    pub(super) fn call(
        &mut self,
        function: &Function,
        callee: Option<NodeId>,
        arguments: &[Code],
        nesting: usize,
    ) -> Outcome<Value> {
        ensure!(self.depth + nesting <= DEEPEST_CODE, Limit, "calls nest too deeply");
        let frame: usize = self.stack.len();
        for argument in arguments {
            let value = self.eval(argument)?;
            self.stack.push(value);
        }
        let stack: Vec<Value> = mem::take(&mut self.stack);
        let checked = self.check_all(&stack[frame..], &function.params);
        self.stack = stack;
        checked?;
        let caller = (self.frame, self.depth, self.me, self.home);
        (self.frame, self.depth) = (frame, self.depth + nesting);
        callee.into_iter().for_each(|callee| self.act_as(callee));
        let outcome = self.perform(&function.routine, &[]);
        (self.frame, self.depth, self.me, self.home) = caller;
        self.stack.truncate(frame);
        let (value, Some(result)) = (outcome?, function.result) else { return Ok(Value::Unit) };
        self.check(&value, result)?;
        Ok(value)
    }

    /// Calls `visit` for each way through one clause until it gives false, and says if it never did.
    fn each(
        &mut self,
        clause: &Clause,
        cost: usize,
        mut visit: impl FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let value = self.eval(&clause.code)?;
        let Some(pattern) = &clause.pattern else { return Ok(!value.bool()? || visit(self)?) };
        for position in 0..value.length()? {
            self.charge(cost)?;
            self.bind(pattern, &value.member(position))?;
            if !visit(self)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The same, for each way through all the clauses.
    pub fn generate(
        &mut self,
        clauses: &[Clause],
        cost: usize,
        visit: &mut impl FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let Some((first, rest)) = clauses.split_first() else { return visit(self) };
        self.each(first, cost, |run| run.generate(rest, cost, visit))
    }

    /// Lists the ways through a routine's clauses after the first `done`. A clause that fails, or
    /// needs what the world does not give, stands as one binding for all that lies beyond it.
    pub fn expand(&mut self, routine: &Routine, done: usize, found: &mut Vec<Binding>) -> Outcome {
        let (mut locals, mut failure) = (routine.names.len(), None);
        if let Some(clause) = routine.clauses.get(done) {
            let before: usize = found.len();
            let rest = |run: &mut Self| run.expand(routine, done + 1, found).map(|()| true);
            match self.each(clause, routine.cost, rest).map_err(|stop| stop.within(routine.span)) {
                Err(Stop::Halt(halt)) if matches!(halt.cause, Cause::Failed | Cause::Needs(_)) => {
                    found.truncate(before);
                    self.charge(halt.message.len() / 16)?;
                    (locals, failure) = (clause.locals, Some(Stop::Halt(halt).open().1));
                }
                outcome => return outcome.map(drop),
            }
        }
        found.push(Binding { clauses: done, values: self.stack[..locals].to_vec(), failure });
        Ok(())
    }
}
