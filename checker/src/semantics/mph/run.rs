//! Resolved code, and one run of it.
//!
//! Time and memory are charged before they are spent. A call or a turn of a loop costs the size of
//! its code. A value is weighed whenever it is compared or put inside another, so sharing cannot
//! hide a huge or deep one.

use super::*;

/// The deepest that code may nest, through calls and declarations too.
pub const DEEPEST_CODE: usize = 300;
/// The deepest value that may be put inside another.
const DEEPEST_VALUE: usize = 64;

/// The bytes of the source that some code stands for.
pub(super) type Span = (usize, usize);
pub type Closure<T> = Box<dyn Fn(&mut Run, &Span) -> Outcome<T>>;
/// Whether a loop goes on or, once it is over, whether it ran to its end.
pub type Going = Outcome<bool>;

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
    Items(Compound, Vec<Pattern>),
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
    /// Its scope at its end, where the locals are the names that its parameters and clauses bind.
    pub(super) scope: Scope,
    pub(super) params: Vec<Pattern>,
    /// An action's ranges and guard, or a property's leading generators.
    pub(super) clauses: Vec<Clause>,
    pub(super) body: Code,
    /// The bytes of the source that its body covers.
    pub span: Span,
}

/// What a property sees. It gives `None` for what is not known.
pub type World<'a> = &'a dyn Fn(Read) -> Option<Value>;

/// What a run is told. A step has its own part's state and no world; a property has only a world.
#[derive(Default)]
pub struct Given<'a> {
    pub world: Option<World<'a>>,
    pub now: u32,
    pub sender: PartId,
    /// The outcomes of each `choose` and `crashpoint`. Those past the end count as 0.
    pub choices: &'a [u32],
    /// Whether a crashpoint has only its first outcome, which is to go on.
    pub never_crashes: bool,
}

/// The innermost routine that is running.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub me: NodeId,
    /// Where the fields of `me` are.
    pub home: Home,
    /// Where its locals begin on the stack.
    pub base: usize,
    /// How deep the code that called it nests.
    depth: usize,
}

pub struct Run<'a> {
    pub model: &'a Model,
    pub state: Cow<'a, [Value]>,
    pub given: Given<'a>,
    /// What has been done so far, apart from writing the state.
    pub step: Step,
    /// The locals of every routine that is running.
    pub stack: Vec<Value>,
    pub frame: Frame,
    /// The model's work at which this run has had its share.
    allowance: u64,
}

impl<'a> Run<'a> {
    pub fn new(model: &'a Model, state: &'a [Value], given: Given<'a>) -> Self {
        let (state, step, stack) = (Cow::Borrowed(state), Step::default(), Vec::new());
        let allowance: u64 = model.meter.work().saturating_add(model.limits.steps);
        Self { model, state, given, step, stack, frame: Frame::default(), allowance }
    }

    /// Makes `id` the one whose code runs, and gives its role.
    pub fn act_as(&mut self, id: NodeId) -> &'a Role {
        (self.frame.me, self.frame.home) = (id, self.model.locate(id));
        self.model.role(id)
    }

    pub fn charge(&self, steps: usize) -> Outcome {
        let work: u64 = self.model.meter.work().saturating_add(steps as u64);
        ensure!(work <= self.allowance, Limit, "more than {} steps", self.model.limits.steps);
        self.model.meter.count(steps);
        Ok(())
    }

    /// Charges for everything in values that lie `depth` deep.
    pub fn weigh(&self, values: &[Value], depth: usize) -> Outcome {
        let shallow: bool = depth < DEEPEST_VALUE || values.is_empty();
        ensure!(shallow, Limit, "a value nests more than {DEEPEST_VALUE} deep");
        self.charge(values.len())?;
        values.iter().try_for_each(|value| match value {
            Value::Below(big) | Value::Above(big) => self.charge(big.bits() as usize / 64),
            Value::Items(_, items) => self.weigh(items, depth + 1),
            _ => Ok(()),
        })
    }

    pub fn weigh_one(&self, value: &Value) -> Outcome {
        let small = matches!(value, Value::Int(_) | Value::Bool(_) | Value::Node(_));
        if small { Ok(()) } else { self.weigh(std::slice::from_ref(value), 0) }
    }

    pub fn pack(&self, kind: Compound, items: Vec<Value>) -> Outcome<Value> {
        self.weigh(&items, 0).map(|()| Value::new(kind, items))
    }

    #[inline(always)]
    pub fn eval(&mut self, code: &Code) -> Outcome<Value> {
        match code {
            Code::Constant(value) => Ok(value.clone()),
            Code::Local(local) => Ok(self.stack[self.frame.base + local].clone()),
            Code::Value(body, span) => body(self, span),
            Code::Test(body, span) => body(self, span).map(Value::Bool),
        }
    }

    #[inline]
    pub fn test(&mut self, code: &Code) -> Outcome<bool> {
        if let Code::Test(body, span) = code { body(self, span) } else { self.eval(code)?.bool() }
    }

    /// Evaluates code onto the stack.
    #[inline(always)]
    pub fn push(&mut self, code: &Code) -> Outcome {
        self.eval(code).map(|value| self.stack.push(value))
    }

    #[inline(always)]
    pub fn read(&mut self, read: Read) -> Outcome<Value> {
        self.step.read_clock |= read == Read::Clock;
        match (self.given.world, read) {
            (Some(world), _) => world(read).ok_or_else(|| Stop::new(Cause::Needs(read), "")),
            (None, Read::Slot { slot, .. }) => Ok(self.state[slot as usize].clone()),
            (None, Read::Clock) => Ok(self.given.now.into()),
        }
    }

    /// The schedule's next choice among `options` outcomes.
    pub fn choose(&mut self, options: usize) -> Outcome<usize> {
        let choice = *self.given.choices.get(self.step.options.len()).unwrap_or(&0) as usize;
        ensure!(choice < options, Disabled, "");
        self.step.options.push(u32::try_from(options).unwrap_or(u32::MAX));
        Ok(choice)
    }

    /// Whether the value matches. If not, some of the pattern's names may still have been bound.
    pub fn matches(&mut self, pattern: &Pattern, value: &Value) -> Outcome<bool> {
        match (pattern, value) {
            (Pattern::Any, _) => {}
            (Pattern::Bind(local), _) => self.stack[self.frame.base + local] = value.clone(),
            (Pattern::Equal(literal), _) => return Ok(literal.compare(value)?.is_eq()),
            (Pattern::Items(kind, patterns), Value::Items(other, items))
                if kind.agrees(*other, patterns.len() == items.len()) =>
            {
                let alike: bool = kind == other && patterns.len() == items.len();
                let mut pairs = patterns.iter().zip(items.iter());
                return pairs.try_fold(alike, |all, pair| Ok(all && self.matches(pair.0, pair.1)?));
            }
            _ => halt!(Invalid, "a pattern is matched against a value of another type"),
        }
        Ok(true)
    }

    #[inline(always)]
    pub fn bind(&mut self, pattern: &Pattern, value: &Value) -> Outcome {
        match pattern {
            // The usual case is worth saving a call.
            Pattern::Bind(local) => self.stack[self.frame.base + local] = value.clone(),
            _ if self.matches(pattern, value)? => {}
            _ => halt!(Failed, "a value does not match its pattern"),
        }
        Ok(())
    }

    /// Makes room for a routine's locals, after any that are already in its frame.
    #[inline(always)]
    pub fn open(&mut self, routine: &Routine) -> Outcome {
        self.stack.resize_with(self.frame.base + routine.scope.most_locals, Value::default);
        self.charge(routine.scope.cost)
    }

    /// Runs a routine's body in the current frame.
    pub fn perform(&mut self, routine: &Routine, arguments: &[Value]) -> Outcome<Value> {
        let mut params = routine.params.iter().zip(arguments);
        let bound = self.open(routine).and_then(|()| params.try_for_each(|(p, v)| self.bind(p, v)));
        bound.and_then(|()| self.eval(&routine.body)).or_else(|stop| match stop {
            Stop::Return => Ok(self.stack.pop().unwrap_or_default()),
            Stop::Halt(_) => Err(stop.within(routine.span)),
        })
    }

    /// Calls a function of `callee`, or else of the node whose code runs.
    pub fn call(&mut self, id: usize, callee: Option<NodeId>, site: &CallSite) -> Outcome<Value> {
        let Function { params, result, routine } = &self.model.functions[id];
        let (caller, base, depth) = (self.frame, self.stack.len(), self.frame.depth + site.nesting);
        ensure!(depth <= DEEPEST_CODE, Limit, "calls nest too deeply");
        site.arguments.iter().try_for_each(|argument| self.push(argument))?;
        self.check_all(&self.stack[base..], params)?;
        self.frame = Frame { base, depth, ..caller };
        callee.map(|callee| self.act_as(callee));
        let outcome = self.perform(routine, &[]);
        self.frame = caller;
        self.stack.truncate(base);
        let (value, Some(result)) = (outcome?, *result) else { return Ok(Value::Unit) };
        self.check(&value, result).map(|()| value)
    }
}

/// Calls `visit` for each way through the clauses, at `cost` a turn, until it gives false.
pub fn generate<V>(run: &mut Run, clauses: &[Clause], cost: usize, visit: &mut V) -> Going
where
    V: FnMut(&mut Run) -> Going,
{
    let Some((clause, rest)) = clauses.split_first() else { return visit(run) };
    let value = run.eval(&clause.code)?;
    let Some(pattern) = &clause.pattern else {
        return Ok(!value.bool()? || generate(run, rest, cost, visit)?);
    };
    for position in 0..value.length()? {
        run.charge(cost)?;
        run.bind(pattern, &value.member(position))?;
        if !generate(run, rest, cost, visit)? {
            return Ok(false);
        }
    }
    Ok(true)
}
