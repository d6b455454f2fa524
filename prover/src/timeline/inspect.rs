//! The value of any expression in a state, from the checker's own interpreter.

use std::collections::BTreeMap;

use murphy_checker::Error;
use murphy_checker::cluster::Cluster;
use murphy_checker::lang::{Model, OBSERVES, Scope, Value};
use murphy_formats::mph::{Expr, Name, Pattern};

/// The value of an expression as a property would see it, with some names bound; a failure is an
/// error. It loads the model again, so it is for reports only.
pub fn inspect(
    model: &Model,
    cluster: &Cluster,
    expr: &Expr,
    bindings: &[(String, Value)],
) -> Result<Value, Error> {
    let bindings: BTreeMap<String, Value> = bindings.iter().cloned().collect();
    let bind = |text: &String| Pattern::Bind(Name { at: expr.at, text: text.clone() });
    let params: Vec<Pattern> = bindings.keys().map(bind).collect();
    let (model, routine) = Model::load_then(&model.subject, &model.limits, |resolver| {
        resolver.routine(Scope::new("a property", OBSERVES, None), &params, &[], expr)
    })?;
    let values: Vec<Value> = bindings.into_values().collect();
    let value = model.observer(&|read| cluster.read(read)).perform(&routine, &values);
    value.map_err(|stop| model.error(stop.open()))
}
