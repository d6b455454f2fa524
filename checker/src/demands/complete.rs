//! `--complete`: all that the source states is established.
//!
//! Each verdict's scope lists all that its source states, which the checker has read from that source.
//! Verdicts with the same overrides have the same list, and an override can only change whether a
//! property has an instance. So one wanted verdict is enough to know what is owed, and to withhold a
//! certificate only leaves an obligation open.

use std::collections::BTreeSet;

use murphy_formats::manifest::AnswerKind;

use super::Reason;
use crate::claims::obligation::Obligation;
use crate::claims::scope::Topic;
use crate::verdict::Verdict;

/// Refuses a verdict that is a failure, or is about other frames than the source declares. A partial
/// proof or a model of the axioms takes nothing from the others, so it may stay.
pub fn require_useful(verdict: &Verdict) -> Result<(), Reason> {
    let is_harmless = matches!(
        verdict.answer(),
        AnswerKind::NoneShorter | AnswerKind::NoEarlierFrame | AnswerKind::Consistent
    );
    if verdict.scope().established.is_none() && !is_harmless {
        return Err(Reason::EstablishesNothing);
    }
    Ok(())
}

/// What the source states and none of the `wanted` verdicts establishes, and each place at which a
/// reader could take it to state something else. Both lists of verdicts are about the source.
pub fn missing(about_source: &[&Verdict], wanted: &[&Verdict]) -> Vec<Reason> {
    let scopes = || about_source.iter().map(|verdict| verdict.scope());
    let stated: BTreeSet<&Obligation> = scopes().flat_map(|scope| &scope.stated).collect();
    let established: BTreeSet<&Obligation> =
        wanted.iter().flat_map(|verdict| &verdict.scope().established).collect();
    let mut missing: Vec<Reason> = Vec::new();
    for obligation in stated.difference(&established) {
        missing.push(Reason::NotEstablished { statement: obligation.to_string() });
    }
    let mut doubts = scopes().map(|scope| scope.items(Topic::Markdown));
    for doubt in doubts.find(|doubts| !doubts.is_empty()).unwrap_or_default() {
        missing.push(Reason::DoubtfulMarkdown { doubt: doubt.clone() });
    }
    missing
}
