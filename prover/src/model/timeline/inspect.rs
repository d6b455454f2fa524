//! The value of any expression in a state, from the checker's own interpreter.

use std::collections::BTreeMap;

use murphy_checker::Error;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{
    Environment, Execution, Given, Model, NodeId, Read, Resolver, Value,
};
use murphy_formats::mph::{self, Expr, Name, Pattern};

/// The value of an expression as a property would see it, with some names bound; a failure is an
/// error. It loads the model again, so it is for reports only.
pub fn inspect(
    model: &Model,
    cluster: &Cluster,
    expr: &Expr,
    bindings: &[(String, Value)],
) -> Result<Value, Error> {
    inspect_as(model, cluster, None, expr, bindings)
}

/// The same as code of the node, strand or monitor `me`, if there is one.
pub(super) fn inspect_as(
    model: &Model,
    cluster: &Cluster,
    me: Option<NodeId>,
    expr: &Expr,
    bindings: &[(String, Value)],
) -> Result<Value, Error> {
    let bindings: BTreeMap<String, Value> = bindings.iter().cloned().collect();
    let bind = |text: &String| Pattern::Bind(Name { at: expr.at, text: text.clone() });
    let params: Vec<Pattern> = bindings.keys().map(bind).collect();
    let source: &str = &model.subject.source;
    let file = mph::parse(source).map_err(|error| mph::placed(&error, source))?;
    let mut resolver = Resolver::load(&model.subject, &file, &model.limits)
        .map_err(|error| mph::placed(&error, source))?;
    let environment = me.map_or_else(Environment::property, |me| Environment::property_in(me.role));
    let value = resolver.routine(environment, &params, expr).and_then(|routine| {
        let world = |read: Read| cluster.read(read);
        let given = Given { world: Some(&world), ..Given::default() };
        let values: Vec<Value> = bindings.into_values().collect();
        let mut run = Execution::new(&resolver.model, &[], given);
        if let Some(me) = me {
            run.act_as(me);
        }
        run.perform(&routine, &values)
    });
    value.map_err(|stop| model.error(stop))
}
