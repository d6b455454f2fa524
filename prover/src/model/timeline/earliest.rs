//! Rewriting a timeline with the earliest messages, arguments and nodes that end in the same way.
//!
//! Which of many equally short timelines an engine finds is an accident. The one to show is the one
//! that a person would have written: the first request rather than the third, replica 1 before 4.

use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::Model;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::completion::complete;
use super::outline::outlines;
use super::phrase::{Phrase, name_of};
use super::replay::{Replay, ReplayedEvent};
use crate::Error;
use crate::walk::Goal;

/// The work of one attempt, in events looked at. It takes a few milliseconds.
const ALLOWANCE: usize = 2_000;
/// Running an event takes about as long as looking at this many.
const RUN_WORK: usize = 4;

/// The first timeline, in the order of ids and offers, whose events after the first `prefix` have
/// the kinds and names of the replay's and which ends alike; if a short search finds it.
pub fn earliest(replay: &Replay, goal: &Goal, prefix: usize) -> Option<Vec<Event>> {
    let model: &Model = replay.model;
    let ending: Ending = match &replay.failure {
        Some(failure) => Ending::FailsAt(failure.cause.span.start),
        None => Ending::Meets(met(model, goal, replay.end()).ok()?),
    };
    // With the nodes free there are often too many ways to go astray, so the second try fixes them.
    for keeps_nodes in [false, true] {
        let mut attempt = Attempt {
            model,
            goal,
            ending: &ending,
            keeps_nodes,
            left: ALLOWANCE,
            events: Vec::new(),
        };
        if attempt.extend(replay.state(prefix), &replay.events[prefix..]) == Ok(true) {
            return Some(attempt.events);
        }
    }
    None
}

/// The properties of `goal` that a state violates or reaches.
fn met(model: &Model, goal: &Goal, cluster: &Cluster) -> Result<Vec<usize>, Error> {
    Ok(timeline_rule::met(model, &goal.sought(), cluster)?)
}

/// How a timeline ends.
#[derive(PartialEq)]
enum Ending {
    /// In a state that meets these properties.
    Meets(Vec<usize>),
    /// With a step that fails at this place in the source.
    FailsAt(usize),
}

/// What an event must have in common with the one that it stands for.
#[derive(PartialEq)]
struct Shape<'a> {
    name: Option<&'a str>,
    /// Each of these is a node, or else only a role.
    from: Option<u32>,
    at: Option<u32>,
}

/// A depth-first search for a timeline like a given one.
struct Attempt<'a> {
    model: &'a Model,
    goal: &'a Goal,
    ending: &'a Ending,
    /// Whether each event stays at its node, rather than within its role.
    keeps_nodes: bool,
    /// What is left of the allowance.
    left: usize,
    events: Vec<Event>,
}

impl Attempt<'_> {
    /// Adds an event like each of `originals`, and says whether that could be done.
    fn extend(&mut self, cluster: &Cluster, originals: &[ReplayedEvent]) -> Result<bool, Error> {
        let Self { model, goal, .. } = *self;
        let Some((original, rest)) = originals.split_first() else {
            return Ok(*self.ending == Ending::Meets(met(model, goal, cluster)?));
        };
        // A timeline ends at its first violation.
        if goal.is_violation() && !met(model, goal, cluster)?.is_empty() {
            return Ok(false);
        }
        for event in self.alike(cluster, original)? {
            let mut next: Cluster = cluster.clone();
            let applied: Applied = next.apply(model, &event)?;
            self.events.push(event);
            let succeeds: bool = match applied {
                Applied::Done => self.extend(&next, rest)?,
                Applied::Failed(failure) => {
                    rest.is_empty() && *self.ending == Ending::FailsAt(failure.span.start)
                }
                Applied::Disabled(_) => false,
            };
            if succeeds {
                return Ok(true);
            }
            self.events.pop();
        }
        Ok(false)
    }

    /// The events that could stand for `original` in this state, in order.
    fn alike(&mut self, cluster: &Cluster, original: &ReplayedEvent) -> Result<Vec<Event>, Error> {
        let phrase: &Phrase = &original.phrase;
        let any_choices = Phrase { crashing: phrase.crashing, ..Phrase::bare(phrase.kind) };
        let outlines: Vec<(Event, Phrase)> = outlines(self.model, cluster, phrase.kind)?;
        let looked_at: usize = outlines.len();
        let mut events: Vec<Event> = Vec::new();
        for (event, outline) in outlines {
            if self.shape(&outline) == self.shape(phrase) {
                complete(self.model, cluster, event, &any_choices, &mut events)?;
            }
        }
        let left = self.left.checked_sub(1 + looked_at + RUN_WORK * events.len());
        self.left = left.ok_or_else(|| Error::Stopped("there are too many ways to try".into()))?;
        // An event of the whole cluster, such as a partition, stays as it is.
        Ok(if phrase.at.is_some() { events } else { vec![original.event.clone()] })
    }

    fn shape<'p>(&self, phrase: &'p Phrase) -> Shape<'p> {
        let place =
            |node: u32| if self.keeps_nodes { node } else { self.model.nodes[PartId(node)].role.0 };
        Shape {
            name: phrase.what.as_deref().map(name_of),
            from: phrase.from.map(place),
            at: phrase.at.map(place),
        }
    }
}
