//! Which progress properties a written timeline violates.

use murphy_checker::rules::progress::ending_bounds;
use murphy_checker::semantics::mph::{Progress, ProgressKind};
use murphy_formats::timeline::Event;

use crate::Error;
use crate::certify::Verifier;
use crate::model::timeline::Replay;
use crate::model::{Decided, Ending, Session};
use crate::report::notation::Sequel;

/// A claim for each selected property that the timeline violates, which the checker has accepted.
///
/// # Errors
///
/// If the timeline cannot go on as it says: its loop is open, has a fault, or is fair for none of them.
pub(super) fn violations(
    session: &Session,
    replay: &Replay,
    sequel: Option<&Sequel>,
    verifier: &Verifier,
) -> Result<Vec<Decided>, Error> {
    if sequel.is_none() && !ending_bounds(&session.model).is_empty() {
        return Ok(Vec::new());
    }
    let whole: Vec<Event> = replay.timeline();
    let mut failures: Vec<Decided> = Vec::new();
    let mut others: Vec<&Progress> = Vec::new();
    for property in session.progress_properties()? {
        match session.confirm_failure(property, &whole, verifier)? {
            Some(failure) => failures.push(failure),
            None => others.push(property),
        }
    }
    let Some(sequel) = sequel else { return Ok(failures) };
    match stalls(session, others, replay, sequel, verifier) {
        Ok(found) => Ok(found.into_iter().chain(failures).collect()),
        // A failure is a violation whatever follows it.
        Err(Error::Invalid(_)) if !failures.is_empty() => Ok(failures),
        Err(error) => Err(error),
    }
}

/// The claims on those of the `selected` properties that the timeline's sequel violates.
fn stalls(
    session: &Session,
    selected: Vec<&Progress>,
    replay: &Replay,
    sequel: &Sequel,
    verifier: &Verifier,
) -> Result<Vec<Decided>, Error> {
    let whole: Vec<Event> = replay.timeline();
    let mut found: Vec<Decided> = Vec::new();
    let is_trap: bool = sequel.ending == Ending::Trap;
    let mut fitting: Vec<&Progress> = selected;
    fitting.retain(|property| (property.kind == ProgressKind::Possible) == is_trap);
    if fitting.is_empty() {
        let why: &str = if is_trap {
            "a trap can violate only a `possible`, and none is selected"
        } else {
            "a loop or a stop can violate only an `eventually` or a `stabilizes`, and none is \
             selected; for a `possible`, end the timeline with `trap`"
        };
        return Err(Error::Invalid(format!("{}{why}", sequel.place)));
    }
    if is_trap {
        for property in fitting {
            found.extend(session.confirm_trap(property, &whole, verifier)?);
        }
        return Ok(found);
    }

    sequel.require_closed(replay)?;
    let (way_in, repeated) = whole.split_at(whole.len() - (replay.events.len() - sequel.way_in));
    let mut objections: Vec<Error> = Vec::new();
    for property in &fitting {
        match sequel.unfairness(replay, property.timely)? {
            Some(objection) => objections.push(objection),
            None => found.extend(session.confirm_loop(property, way_in, repeated, verifier)?),
        }
    }
    if objections.len() == fitting.len() { Err(objections.remove(0)) } else { Ok(found) }
}
