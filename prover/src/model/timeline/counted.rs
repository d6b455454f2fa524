//! Which items a `count` counted.

use murphy_checker::semantics::mph::{Compound, Model, Value};
use murphy_formats::mph::{Expr, Form};

use super::evaluator::{Evaluator, Generator, Scope};
use super::excerpt::excerpt;
use super::observation::Counted;
use super::shown::Shown;

/// The most items that are named.
const MOST_NAMED: usize = 1_000;

/// The generator that `count(argument)` goes through, with or without brackets around it.
pub fn generator_of(argument: &Expr) -> Option<Generator<'_>> {
    match &*argument.form {
        Form::List(items) if items.len() == 1 => Generator::of(&items[0]),
        _ => Generator::of(argument),
    }
}

/// What `count(argument)` counts: for a generator the members that its loops take, and for a
/// collection an expression for each item that is true.
pub fn counted(
    model: &Model,
    evaluator: &mut Evaluator,
    argument: &Expr,
    scope: &Scope,
) -> Option<Counted> {
    if let Some(generator) = generator_of(argument) {
        let members: Value = evaluator.members_where_true(generator, scope)?;
        let named = members.items().iter().take(MOST_NAMED);
        let items: Vec<String> =
            named.map(|member| Shown::bounded(model, member).brief()).collect();
        return Some(Counted { items, total: members.items().len() });
    }
    let Value::Items(compound, truths) = evaluator.value(argument, scope)? else { return None };
    let text = |expr: &Expr| excerpt(model, expr.at, expr.end);
    let collection: String = text(argument);
    let name = |position: usize| match &*argument.form {
        // A set has no positions, and at most one item that is true.
        _ if compound == Compound::Set => "true".into(),
        Form::List(items) => text(&items[position]),
        Form::Binary(..) | Form::If { .. } | Form::Match { .. } | Form::Block { .. } => {
            format!("({collection})[{position}]")
        }
        _ => format!("{collection}[{position}]"),
    };
    let positions = (0..truths.len()).filter(|&position| truths[position] == Value::Bool(true));
    let total: usize = positions.clone().count();
    Some(Counted { items: positions.take(MOST_NAMED).map(name).collect(), total })
}
