//! Names, scopes and effects.
//!
//! Declarations come in any order, so each is resolved when it is first needed; meeting one that is
//! still being resolved is a cycle. Code gathers the effects of all that it contains and calls, and
//! each kind of code allows only some.

use super::*;

pub const READS: u16 = 1;
pub const WRITES: u16 = 1 << 1;
pub const SENDS: u16 = 1 << 2;
pub const CHOOSES: u16 = 1 << 3;
pub const ASSUMES: u16 = 1 << 4;
pub const CRASHES: u16 = 1 << 5;
pub const CLOCK: u16 = 1 << 6;
pub const PEEKS: u16 = 1 << 7;
pub const RETURNS: u16 = 1 << 8;
/// What a property may do.
pub const OBSERVES: u16 = READS | CLOCK | PEEKS;

/// The effects, in the order of their bits.
const EFFECTS: [&str; 9] = [
    "use a field or a node's function",
    "change a field",
    "send, emit, arm or cancel",
    "choose",
    "assume",
    "have a crashpoint",
    "read the clock",
    "read another node or a monitor",
    "return",
];

/// The most roles, nodes, locals in scope, or names in one list.
const WIDEST: usize = 4096;

/// A namespace. Those with a number belong to that role.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Top,
    Message,
    Property,
    Field(RoleId),
    Function(RoleId),
    Timer(RoleId),
    Handler(RoleId),
    Action(RoleId),
}

#[derive(Clone, Copy)]
pub enum Syntax<'a> {
    Item(&'a Item),
    Member(RoleId, &'a Member),
}

#[derive(Clone)]
pub enum Meaning {
    /// Not resolved yet. It has this position among the declarations of its kind in its namespace.
    Waiting(usize),
    /// Being resolved.
    Entered,
    Constant(Value),
    Type(TypeId),
    Role(RoleId),
    Field(Slot),
    Function(usize),
    /// A message or a timer, with its number.
    Signature(usize, Signature),
    /// What code cannot name: a property, handler, action or step.
    Unnamed,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub number: usize,
    pub shared: bool,
    pub declared: TypeId,
}

#[derive(Clone, Copy)]
pub enum Variable {
    Local(usize),
    Field(Slot),
}

/// The routine that is being resolved.
#[derive(Default)]
pub struct Scope {
    /// What an error calls it.
    pub what: &'static str,
    pub allowed: u16,
    pub role: Option<RoleId>,
    pub has_sender: bool,
    pub locals: Vec<String>,
    pub most_locals: usize,
    /// The locals that are assigned to.
    pub assigned: Vec<usize>,
    pub cost: usize,
    pub effects: u16,
    /// The resolver's depth where the routine begins.
    pub depth: usize,
}

#[derive(Default)]
pub struct Resolver<'a> {
    pub model: Model,
    pub declarations: Map<(Space, String), (Syntax<'a>, Meaning)>,
    pub struct_fields: Set<&'a str>,
    pub scope: Scope,
    pub depth: usize,
    /// Where the body of some routine that reads the clock begins.
    pub clock_at: Option<usize>,
}

/// `for pattern in expr`, or without a pattern `if expr`.
pub type WrittenClause<'e> = (Option<syntax::Pattern>, &'e Expr);

/// A routine's parameters and clauses.
pub type Head<'e> = (&'e [syntax::Pattern], &'e [WrittenClause<'e>]);

/// The clauses and the item of a generator, if that is all there is in a list.
pub fn generator_in(list: &[Expr]) -> Option<(Vec<WrittenClause<'_>>, &Expr)> {
    let [only] = list else { return None };
    let Form::Generator(item, loops, filter) = &*only.form else { return None };
    let loops = loops.iter().map(|(pattern, collection)| (Some(pattern.clone()), collection));
    Some((loops.chain(filter.iter().map(|filter| (None, filter))).collect(), item))
}

pub fn require_arity(Name { at, text }: &Name, wanted: usize, given: usize) -> Outcome {
    ensure!(wanted == given, Invalid(*at), "`{text}` takes {wanted} values, not {given}");
    Ok(())
}

pub fn require_few(count: usize, what: &str) -> Outcome {
    ensure!(count <= WIDEST, Limit, "more than {WIDEST} {what}");
    Ok(())
}

/// Refuses a list of named things that is too long, or has a name twice.
pub fn require_distinct<T>(list: &[(Name, T)], what: &str) -> Outcome {
    let mut seen: Set<&str> = Set::default();
    for (Name { at, text }, _) in list {
        ensure!(seen.insert(text), Invalid(*at), "`{text}` is declared twice");
    }
    require_few(list.len(), what)
}

impl Resolver<'_> {
    /// Goes one level deeper. The caller comes back up, unless there is an error.
    pub fn descend(&mut self) -> Outcome {
        self.depth += 1;
        ensure!(self.depth <= DEEPEST_CODE, Limit, "code nests more than {DEEPEST_CODE} deep");
        Ok(())
    }

    pub fn uses(&mut self, effects: u16) -> Outcome {
        let (what, refused) = (self.scope.what, effects & !self.scope.allowed);
        let first = refused.trailing_zeros() as usize;
        ensure!(refused == 0, Invalid, "{what} may not {}", EFFECTS[first]);
        self.scope.effects |= effects & !RETURNS;
        Ok(())
    }

    pub fn declares(&self, space: Space, name: &str) -> bool {
        self.declarations.contains_key(&(space, name.to_owned()))
    }

    /// The top-level declaration of a name, without resolving it.
    pub fn item(&self, name: &str) -> Option<&Item> {
        let (syntax, _) = self.declarations.get(&(Space::Top, name.to_owned()))?;
        if let Syntax::Item(item) = syntax { Some(item) } else { None }
    }

    /// Whether `name(…)` means something declared at top level.
    pub fn is_callable(&self, name: &str) -> bool {
        matches!(self.item(name), Some(Item::Function(_) | Item::Struct(..)))
    }

    pub fn lookup(&mut self, space: Space, name: &str) -> Outcome<Option<Meaning>> {
        let key = (space, name.to_owned());
        let Some((syntax, known)) = self.declarations.get_mut(&key) else { return Ok(None) };
        ensure!(!matches!(known, Meaning::Entered), Invalid, "`{name}` depends on itself");
        let Meaning::Waiting(number) = *known else { return Ok(Some(known.clone())) };
        let syntax: Syntax = *syntax;
        *known = Meaning::Entered;
        self.descend()?;
        let meaning: Meaning = self.resolve(syntax, number)?;
        self.depth -= 1;
        self.declarations.insert(key, (syntax, meaning.clone()));
        Ok(Some(meaning))
    }

    pub fn meaning(&mut self, space: Space, Name { at, text }: &Name) -> Outcome<Meaning> {
        let meaning = self.lookup(space, text).map_err(|stop| stop.within((*at, *at)))?;
        meaning.map_or_else(|| halt!(Invalid(*at), "`{text}` is not declared"), Ok)
    }

    /// The local or field that `expr` names, if it names one. `self.f` is the field `f`.
    pub fn variable(&mut self, expr: &Expr) -> Outcome<Option<Variable>> {
        let (name, bare) = match &*expr.form {
            Form::Name(name) => (name, true),
            Form::Field(owner, name) if self.is_self(owner) => (&name.text, false),
            _ => return Ok(None),
        };
        if bare && let Some(local) = self.scope.locals.iter().rposition(|local| local == name) {
            return Ok(Some(Variable::Local(local)));
        }
        let own = self.scope.role.map(Space::Field).filter(|it| !bare || self.declares(*it, name));
        let meaning: Option<Meaning> = self.lookup(own.unwrap_or(Space::Top), name)?;
        Ok(if let Some(Meaning::Field(it)) = meaning { Some(Variable::Field(it)) } else { None })
    }

    pub fn is_self(&self, expr: &Expr) -> bool {
        self.scope.role.is_some() && matches!(&*expr.form, Form::Name(name) if name == "self")
    }

    /// Brings a local into scope. Those from `first` on are bound along with it.
    pub fn bind(&mut self, Name { at, text }: &Name, first: usize) -> Outcome<usize> {
        let is_field = self.scope.role.is_some_and(|role| self.declares(Space::Field(role), text));
        ensure!(!is_field, Invalid(*at), "`{text}` is already the name of a field");
        ensure!(self.item(text).is_none(), Invalid(*at), "`{text}` is a top-level name");
        let Scope { locals, most_locals, .. } = &mut self.scope;
        ensure!(!locals[first..].contains(text), Invalid(*at), "`{text}` is bound twice");
        locals.push(text.clone());
        *most_locals = locals.len().max(*most_locals);
        require_few(locals.len(), "locals").map(|()| locals.len() - 1)
    }

    /// Resolves with `inner`, and then forgets the locals that it bound.
    pub fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (locals, depth) = (self.scope.locals.len(), self.depth);
        let resolved = inner(self)?;
        self.scope.locals.truncate(locals);
        self.depth = depth;
        Ok(resolved)
    }

    fn clause(&mut self, (pattern, expr): &WrittenClause) -> Outcome<Clause> {
        self.descend()?;
        let (locals, code) = (self.scope.locals.len(), self.expression(expr)?);
        let pattern = pattern.as_ref().map(|pattern| self.pattern(pattern)).transpose()?;
        Ok(Clause { pattern, code, locals })
    }

    pub fn generator(&mut self, clauses: &[WrittenClause], item: &Expr) -> Outcome<Source> {
        let before: usize = self.scope.cost;
        self.scoped(|this| {
            let clauses = clauses.iter().map(|it| this.clause(it)).collect::<Outcome<_>>()?;
            Ok(Source { clauses, item: this.expression(item)?, cost: this.scope.cost - before })
        })
    }

    /// Resolves a body in a scope of its own. Its clauses may only observe.
    pub fn routine(&mut self, scope: Scope, head: Head, body: &Expr) -> Outcome<Routine> {
        let (what, allowed, depth) = (scope.what, scope.allowed, self.depth);
        let inner = Scope { depth, allowed: allowed & OBSERVES, ..scope };
        let outer: Scope = mem::replace(&mut self.scope, inner);
        self.scope.what = if allowed == OBSERVES { what } else { "a guard or range" };
        let params = head.0.iter().map(|it| self.subpattern(it, 0)).collect::<Outcome<_>>()?;
        let clauses = head.1.iter().map(|clause| self.clause(clause)).collect::<Outcome<_>>()?;
        (self.scope.what, self.scope.allowed) = (what, allowed);
        let (span, body) = ((body.at, body.end), self.expression(body)?);
        self.depth = depth;
        let scope: Scope = mem::replace(&mut self.scope, outer);
        self.clock_at = self.clock_at.or((scope.effects & CLOCK != 0).then_some(span.0));
        Ok(Routine { scope, params, clauses, body, span })
    }
}
