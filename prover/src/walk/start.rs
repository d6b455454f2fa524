//! Where a walk begins, without listing the initial states.

use murphy_checker::Error;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Opening;
use murphy_formats::timeline::Event;

use super::Goal;

/// Whether the model's timelines begin with the choices of its start.
pub fn chooses_at_start(model: &Model) -> Result<bool, Error> {
    Ok(!Opening::new(model, &[])?.options.is_empty())
}

/// The state at the end of `prefix`, unless the choices of the start are still to be made.
pub fn only_start(model: &Model, goal: &Goal, prefix: &[Event]) -> Result<Option<Cluster>, Error> {
    if prefix.is_empty() && chooses_at_start(model)? {
        return Ok(None);
    }
    Ok(timeline_rule::starts(model, &goal.sought(), prefix)?.pop().map(|start| start.state))
}
