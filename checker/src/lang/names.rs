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
    Field(u32),
    Function(u32),
    Timer(u32),
    Handler(u32),
    Action(u32),
}

#[derive(Clone, Copy)]
pub enum Syntax<'a> {
    Item(&'a Item),
    Member(u32, &'a Member),
}

pub struct Declaration<'a> {
    pub syntax: Syntax<'a>,
    /// Its position among the declarations of its kind in its namespace.
    pub number: usize,
    pub entered: bool,
    pub meaning: Option<Meaning>,
}

#[derive(Clone)]
pub enum Meaning {
    Constant(Value),
    Type(TypeId),
    Role(u32),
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
    pub role: Option<u32>,
    pub has_sender: bool,
    pub locals: Vec<String>,
    most_locals: usize,
    /// The lowest local that is assigned to.
    pub assigned: usize,
    pub cost: usize,
    effects: u16,
    /// The resolver's depth where the routine begins.
    depth: usize,
}

impl Scope {
    pub fn new(what: &'static str, allowed: u16, role: Option<u32>) -> Self {
        Self { what, allowed, role, assigned: usize::MAX, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Resolver<'a> {
    pub model: Model,
    pub declarations: Map<(Space, String), Declaration<'a>>,
    pub struct_fields: Set<&'a str>,
    pub scope: Scope,
    pub depth: usize,
    /// Where the body of some routine that reads the clock begins.
    pub clock_at: Option<usize>,
}

/// `for pattern in expr`, or without a pattern `if expr`.
pub type WrittenClause<'e> = (Option<syntax::Pattern>, &'e Expr);

pub fn clauses<'e>(
    loops: &'e [(syntax::Pattern, Expr)],
    filter: &'e Option<Expr>,
) -> Vec<WrittenClause<'e>> {
    let loops = loops.iter().map(|(pattern, collection)| (Some(pattern.clone()), collection));
    loops.chain(filter.iter().map(|filter| (None, filter))).collect()
}

pub fn require_arity(name: &Name, wanted: usize, given: usize) -> Outcome {
    valid!(wanted == given, name.at, "`{}` takes {wanted} values, not {given}", name.text);
    Ok(())
}

impl Resolver<'_> {
    pub fn require_few(count: usize, what: &str) -> Outcome {
        ensure!(count <= WIDEST, Limit, "more than {WIDEST} {what}");
        Ok(())
    }

    /// Goes one level deeper. The caller comes back up, unless there is an error.
    pub fn descend(&mut self) -> Outcome {
        self.depth += 1;
        ensure!(self.depth <= DEEPEST_CODE, Limit, "code nests more than {DEEPEST_CODE} deep");
        Ok(())
    }

    /// How deep in its routine the current code is.
    pub fn nesting(&self) -> usize {
        self.depth - self.scope.depth
    }

    pub fn kind(&self, role: u32) -> GroupKind {
        self.model.roles[role as usize].kind
    }

    pub fn uses(&mut self, effects: u16) -> Outcome {
        if let Some(effect) = EFFECTS.get((effects & !self.scope.allowed).trailing_zeros() as usize)
        {
            halt!(Invalid, "{} may not {effect}", self.scope.what);
        }
        self.scope.effects |= effects & !RETURNS;
        Ok(())
    }

    pub fn declares(&self, space: Space, name: &str) -> bool {
        self.declarations.contains_key(&(space, name.to_owned()))
    }

    /// The top-level declaration of a name, without resolving it.
    pub fn item(&self, name: &str) -> Option<&Item> {
        let declaration = self.declarations.get(&(Space::Top, name.to_owned()))?;
        if let Syntax::Item(item) = declaration.syntax { Some(item) } else { None }
    }

    /// Whether `name(…)` means something declared at top level.
    pub fn is_callable(&self, name: &str) -> bool {
        matches!(self.item(name), Some(Item::Function(_) | Item::Struct(..)))
    }

    pub fn lookup(&mut self, space: Space, name: &str) -> Outcome<Option<Meaning>> {
        let key = (space, name.to_owned());
        let Some(declaration) = self.declarations.get_mut(&key) else { return Ok(None) };
        if declaration.meaning.is_some() {
            return Ok(declaration.meaning.clone());
        }
        ensure!(
            !mem::replace(&mut declaration.entered, true),
            Invalid,
            "`{name}` depends on itself"
        );
        let (syntax, number) = (declaration.syntax, declaration.number);
        self.descend()?;
        let meaning: Meaning = self.resolve(syntax, number)?;
        self.depth -= 1;
        self.declarations.entry(key).and_modify(|done| done.meaning = Some(meaning.clone()));
        Ok(Some(meaning))
    }

    pub fn meaning(&mut self, space: Space, Name { at, text }: &Name) -> Outcome<Meaning> {
        let meaning = self.lookup(space, text).map_err(|stop| stop.within((*at, *at)))?;
        let Some(meaning) = meaning else { invalid!(*at, "`{text}` is not declared") };
        Ok(meaning)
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
        let own =
            self.scope.role.map(Space::Field).filter(|own| !bare || self.declares(*own, name));
        let Some(Meaning::Field(slot)) = self.lookup(own.unwrap_or(Space::Top), name)? else {
            return Ok(None);
        };
        Ok(Some(Variable::Field(slot)))
    }

    pub fn is_self(&self, expr: &Expr) -> bool {
        self.scope.role.is_some() && matches!(&*expr.form, Form::Name(name) if name == "self")
    }

    /// Brings a local into scope. Those from `first` on are bound along with it.
    pub fn bind(&mut self, Name { at, text }: &Name, first: usize) -> Outcome<usize> {
        let is_field = self.scope.role.is_some_and(|role| self.declares(Space::Field(role), text));
        valid!(!is_field, *at, "`{text}` is already the name of a field");
        valid!(self.item(text).is_none(), *at, "`{text}` is a top-level name");
        valid!(!self.scope.locals[first..].contains(text), *at, "`{text}` is bound twice");
        self.scope.locals.push(text.clone());
        self.scope.most_locals = self.scope.most_locals.max(self.scope.locals.len());
        Self::require_few(self.scope.locals.len(), "locals")?;
        Ok(self.scope.locals.len() - 1)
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
        let pattern = pattern.as_ref().map(|pattern| self.pattern(pattern, locals)).transpose()?;
        Ok(Clause { pattern, code, locals })
    }

    pub fn generator(&mut self, clauses: &[WrittenClause], item: &Expr) -> Outcome<Source> {
        let before: usize = self.scope.cost;
        self.scoped(|this| {
            let clauses =
                clauses.iter().map(|clause| this.clause(clause)).collect::<Outcome<_>>()?;
            Ok(Source { clauses, item: this.expression(item)?, cost: this.scope.cost - before })
        })
    }

    /// Resolves a body in a scope of its own. Its clauses may only observe.
    pub fn routine(
        &mut self,
        scope: Scope,
        params: &[syntax::Pattern],
        clauses: &[WrittenClause],
        body: &Expr,
    ) -> Outcome<Routine> {
        let (what, allowed, depth) = (scope.what, scope.allowed, self.depth);
        let outer =
            mem::replace(&mut self.scope, Scope { depth, allowed: allowed & OBSERVES, ..scope });
        let params: Vec<Pattern> = self.patterns(params, 0)?;
        if allowed != OBSERVES {
            self.scope.what = "a guard or range";
        }
        let clauses = clauses.iter().map(|clause| self.clause(clause)).collect::<Outcome<_>>()?;
        (self.scope.what, self.scope.allowed) = (what, allowed);
        let (span, body) = ((body.at, body.end), self.expression(body)?);
        self.depth = depth;
        let Scope { locals: names, most_locals: locals, assigned, cost, effects, .. } =
            mem::replace(&mut self.scope, outer);
        self.clock_at = self.clock_at.or((effects & CLOCK != 0).then_some(span.0));
        let rebinds: bool = assigned < names.len();
        Ok(Routine { names, span, params, clauses, body, locals, cost, effects, rebinds })
    }
}
