//! Questions about the parts of a property in one state.
//!
//! Each question is put as an expression, which the checker's own interpreter evaluates. So an
//! explanation cannot disagree with the verdict.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, NodeId, Value};
use murphy_formats::mph::{Expr, Form, Loop, Name, Operator, Pattern};

use super::inspect::inspect_as;
use crate::authoring::traverse::{bindings, children};

/// Each evaluation loads the model again, so an explanation stops after this many.
const MOST_EVALUATIONS: usize = 400;

/// What the names in an expression mean.
#[derive(Clone, Default)]
pub struct Scope {
    /// The node, strand or monitor whose code it is, unless it stands at top level.
    pub me: Option<NodeId>,
    /// The locals, with their values. A later one shadows an earlier one.
    pub names: Vec<(String, Value)>,
}

/// The parts of `item for … if filter`.
#[derive(Clone, Copy)]
pub struct Generator<'a> {
    pub item: &'a Expr,
    pub loops: &'a [Loop],
    pub filter: Option<&'a Expr>,
}

impl<'a> Generator<'a> {
    /// The parts of `expr`, if it is a generator.
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let Form::Generator { item, loops, filter } = &*expr.form else { return None };
        Some(Self { item, loops, filter: filter.as_ref() })
    }

    /// The condition that an instance passes the filter, and that its item is `wanted`.
    fn test(self, wanted: bool) -> Expr {
        let item: Expr = self.item.clone();
        let test: Expr = if wanted { item } else { built(Form::Not(item)) };
        match self.filter {
            Some(filter) => built(Form::Binary(Operator::And, filter.clone(), test)),
            None => test,
        }
    }

    /// The expression `[item for … if filter]`.
    pub fn listed(self) -> Expr {
        let generator = Form::Generator {
            item: self.item.clone(),
            loops: self.loops.to_vec(),
            filter: self.filter.cloned(),
        };
        built(Form::List(vec![built(generator)]))
    }
}

/// Whether a value matches a pattern.
pub enum Match {
    /// It does, which gives this scope.
    Yes(Scope),
    No,
    /// An evaluation failed, or there have been too many.
    Unknown,
}

/// Evaluates expressions in one state.
pub struct Evaluator<'a> {
    model: &'a Model,
    cluster: &'a Cluster,
    evaluations: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(model: &'a Model, cluster: &'a Cluster) -> Self {
        Self { model, cluster, evaluations: 0 }
    }

    fn is_spent(&self) -> bool {
        self.evaluations > MOST_EVALUATIONS
    }

    /// The value of an expression, unless it fails or has none by itself.
    pub fn value(&mut self, expr: &Expr, scope: &Scope) -> Option<Value> {
        self.evaluations += 1;
        if self.is_spent() {
            return None;
        }
        inspect_as(self.model, self.cluster, scope.me, expr, &scope.names).ok()
    }

    /// The same for a condition.
    pub fn truth(&mut self, expr: &Expr, scope: &Scope) -> Option<bool> {
        self.value(expr, scope).map(|value| value == Value::Bool(true))
    }

    /// The scope of the first instance of a generator whose item is `wanted`, or fails.
    pub fn first_instance(
        &mut self,
        generator: Generator,
        wanted: bool,
        scope: &Scope,
    ) -> Option<Scope> {
        let test: Expr = generator.test(wanted);
        if let Some(passing) = self.instances(generator.loops, Some(&test), scope) {
            return passing.into_iter().next();
        }
        // The test fails in some instance, so they are tried one by one.
        let all: Vec<Scope> = self.instances(generator.loops, None, scope)?;
        let first = all.into_iter().find(|instance| self.truth(&test, instance) != Some(false));
        if self.is_spent() { None } else { first }
    }

    /// The scope of each instance of a generator whose item is true.
    pub fn instances_where_true(&mut self, generator: Generator, scope: &Scope) -> Vec<Scope> {
        self.instances(generator.loops, Some(&generator.test(true)), scope).unwrap_or_default()
    }

    /// For each of those, the member that its loop takes or, with several loops, a tuple of them.
    pub fn members_where_true(&mut self, generator: Generator, scope: &Scope) -> Option<Value> {
        let mut loops: Vec<Loop> = Vec::new();
        let mut members: Vec<Expr> = Vec::new();
        for Loop { pattern, collection } in generator.loops {
            // A pattern may drop parts of a member, so it is first given a name that no source has.
            let name = Name { at: 0, text: format!("#{}", members.len()) };
            let member: Expr = built(Form::Name(name.text.clone()));
            loops.push(Loop { pattern: Pattern::Bind(name), collection: collection.clone() });
            let only: Expr = built(Form::List(vec![member.clone()]));
            loops.push(Loop { pattern: pattern.clone(), collection: only });
            members.push(member);
        }
        let item = if members.len() == 1 { members.remove(0) } else { built(Form::Tuple(members)) };
        let test: Expr = generator.test(true);
        self.value(&Generator { item: &item, loops: &loops, filter: Some(&test) }.listed(), scope)
    }

    /// Whether `subject` matches `pattern`, and then passes the `guard`.
    pub fn matches(
        &mut self,
        subject: &Expr,
        pattern: &Pattern,
        guard: Option<&Expr>,
        scope: &Scope,
    ) -> Match {
        match self.truth(&built(Form::Is(subject.clone(), pattern.clone())), scope) {
            None => return Match::Unknown,
            Some(false) => return Match::No,
            Some(true) => {}
        }
        // A loop over the one value binds the pattern's names.
        let collection: Expr = built(Form::List(vec![subject.clone()]));
        let binding = Loop { pattern: pattern.clone(), collection };
        match self.instances(&[binding], guard, scope) {
            None => Match::Unknown,
            Some(passing) => passing.into_iter().next().map_or(Match::No, Match::Yes),
        }
    }

    /// The scope in each way through some loops that passes a filter.
    fn instances(
        &mut self,
        loops: &[Loop],
        filter: Option<&Expr>,
        scope: &Scope,
    ) -> Option<Vec<Scope>> {
        let names: Vec<&Name> = loops.iter().flat_map(|each| bindings(&each.pattern)).collect();
        let mut parts: Vec<Expr> =
            names.iter().map(|name| built(Form::Name(name.text.clone()))).collect();
        // A tuple has at least one item.
        parts.push(built(Form::Bool(true)));
        let generator = Generator { item: &built(Form::Tuple(parts)), loops, filter };
        let tuples: Value = self.value(&generator.listed(), scope)?;

        let mut instances: Vec<Scope> = Vec::new();
        for tuple in tuples.items() {
            let mut instance: Scope = scope.clone();
            for (name, value) in names.iter().zip(tuple.items()) {
                instance.names.push((name.text.clone(), value.clone()));
            }
            instances.push(instance);
        }
        Some(instances)
    }
}

/// An expression that the source does not have. It stands in the same file as its parts, since the
/// file decides which names its locals may take.
fn built(form: Form) -> Expr {
    let expr = Expr { at: 0, end: 0, form: Box::new(form) };
    let at: usize = children(&expr).iter().map(|part| part.at).max().unwrap_or(0);
    Expr { at, end: at, ..expr }
}
