//! Retelling a timeline with the earliest messages, arguments and nodes that end in the same way.
//!
//! Which of many equally short timelines an engine finds is an accident. The one to show is the one
//! that a person would have written: the first request rather than the third, replica 1 before 4.

use murphy_checker::cells::sought::Sought;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::Model;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::outline::{complete, outlines};
use super::phrase::{Phrase, name_of};
use super::replay::{Replay, ReplayedEvent};
use crate::Error;

/// The most events that one attempt looks at, which is a few milliseconds of work.
const MOST_EVENTS: usize = 2_000;

/// The first timeline, in the order of ids and offers, whose events after the first `prefix` have
/// the kinds and names of the replay's and which ends alike; if a short search finds it.
pub fn earliest(replay: &Replay, aim: &Sought, prefix: usize) -> Option<Vec<Event>> {
    let wanted = match replay.failure {
        Some(_) => None,
        None => Some(timeline_rule::met(replay.model, aim, replay.end()).ok()?),
    };
    // With the nodes free there are often too many ways to go astray.
    [false, true].into_iter().find_map(|keeps_nodes| {
        let mut attempt = Attempt {
            replay,
            aim,
            wanted: &wanted,
            keeps_nodes,
            left: MOST_EVENTS,
            events: Vec::new(),
        };
        attempt
            .extend(replay.state(prefix), &replay.events[prefix..])
            .ok()?
            .then_some(attempt.events)
    })
}

struct Attempt<'a> {
    replay: &'a Replay<'a>,
    aim: &'a Sought,
    /// The properties to meet at the end, or none if the last step is to fail.
    wanted: &'a Option<Vec<usize>>,
    /// Whether each event stays at its node, rather than within its role.
    keeps_nodes: bool,
    left: usize,
    events: Vec<Event>,
}

impl Attempt<'_> {
    /// Adds an event like each of `events`, and says whether that could be done.
    fn extend(&mut self, cluster: &Cluster, events: &[ReplayedEvent]) -> Result<bool, Error> {
        let (model, Some((replayed, rest))) = (self.replay.model, events.split_first()) else {
            return Ok(self.wanted.as_ref()
                == Some(&timeline_rule::met(self.replay.model, self.aim, cluster)?));
        };
        if self.aim.is_violation() && !timeline_rule::met(model, self.aim, cluster)?.is_empty() {
            return Ok(false);
        }
        for event in self.alike(cluster, replayed)? {
            let mut next: Cluster = cluster.clone();
            self.events.push(event.clone());
            let succeeds: bool = match next.apply(model, &event)? {
                Applied::Done => self.extend(&next, rest)?,
                Applied::Failed(failure) => {
                    rest.is_empty()
                        && self
                            .replay
                            .failure
                            .as_ref()
                            .is_some_and(|wanted| wanted.cause.span.start == failure.span.start)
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

    /// The events that could stand for a replayed's in this state, in order.
    fn alike(&mut self, cluster: &Cluster, replayed: &ReplayedEvent) -> Result<Vec<Event>, Error> {
        let model: &Model = self.replay.model;
        let shape = |phrase: &Phrase| {
            let lane =
                |node: u32| if self.keeps_nodes { node } else { model.nodes[PartId(node)].role.0 };
            (
                phrase.what.as_deref().map(|what| name_of(what).to_owned()),
                phrase.from.map(lane),
                phrase.at.map(lane),
            )
        };
        let any_choices =
            Phrase { crashing: replayed.phrase.crashing, ..Phrase::bare(replayed.phrase.kind) };
        let (outlines, wanted) =
            (outlines(model, cluster, replayed.phrase.kind)?, shape(&replayed.phrase));
        let (mut events, looked_at): (Vec<Event>, usize) = (Vec::new(), outlines.len());
        for (event, _) in outlines.into_iter().filter(|(_, outline)| shape(outline) == wanted) {
            complete(model, cluster, event, &any_choices, &mut events)?;
        }
        let left = self.left.checked_sub(1 + looked_at + 4 * events.len());
        self.left = left.ok_or_else(|| Error::Stopped("there are too many ways to try".into()))?;
        Ok(if replayed.phrase.at.is_some() { events } else { vec![replayed.event.clone()] })
    }
}
