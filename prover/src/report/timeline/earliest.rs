//! Retelling a timeline with the earliest messages, arguments and nodes that tell the same story.
//!
//! Which of many equally short timelines an engine finds is an accident. The one to show is the one
//! that a person would have written: the first request rather than the third, replica 1 before 4.

use murphy_checker::cells::Aim;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;

use super::account::Places;
use super::notation::Phrase;
use super::resolve::Resolver;
use super::story::{Scene, Story};
use super::written::name_of;
use crate::Error;

/// The most events that one attempt looks at, which is a few milliseconds of work.
const MOST_EVENTS: usize = 2_000;

/// The first timeline, in the order of ids and offers, whose events after the first `prefix` have
/// the kinds and names of the story's and which ends alike; if a short search finds it.
pub fn earliest(story: &Story, aim: &Aim, prefix: usize) -> Option<Vec<Event>> {
    let wanted = match story.wreck {
        Some(_) => None,
        None => Some(timeline_rule::met(story.model, aim, story.end()).ok()?),
    };
    // With the nodes free there are often too many ways to go astray.
    [false, true].into_iter().find_map(|keeps_nodes| {
        let mut attempt = Attempt {
            story,
            aim,
            wanted: &wanted,
            keeps_nodes,
            left: MOST_EVENTS,
            events: Vec::new(),
        };
        attempt.extend(story.state(prefix), &story.scenes[prefix..]).ok()?.then_some(attempt.events)
    })
}

struct Attempt<'a> {
    story: &'a Story<'a>,
    aim: &'a Aim,
    /// The properties to meet at the end, or none if the last step is to fail.
    wanted: &'a Option<Vec<usize>>,
    /// Whether each event stays at its node, rather than within its role.
    keeps_nodes: bool,
    left: usize,
    events: Vec<Event>,
}

impl Attempt<'_> {
    /// Adds an event like each of `scenes`, and says whether that could be done.
    fn extend(&mut self, cluster: &Cluster, scenes: &[Scene]) -> Result<bool, Error> {
        let (model, Some((scene, rest))) = (self.story.model, scenes.split_first()) else {
            return Ok(self.wanted.as_ref()
                == Some(&timeline_rule::met(self.story.model, self.aim, cluster)?));
        };
        if self.aim.safety && !timeline_rule::met(model, self.aim, cluster)?.is_empty() {
            return Ok(false);
        }
        for event in self.alike(cluster, scene)? {
            let mut next: Cluster = cluster.clone();
            self.events.push(event.clone());
            let succeeds: bool = match next.apply(model, &event)? {
                Applied::Done => self.extend(&next, rest)?,
                Applied::Failed(failure) => {
                    rest.is_empty()
                        && self
                            .story
                            .wreck
                            .as_ref()
                            .is_some_and(|wreck| wreck.failure.at == failure.at)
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

    /// The events that could stand for a scene's in this state, in order.
    fn alike(&mut self, cluster: &Cluster, scene: &Scene) -> Result<Vec<Event>, Error> {
        let model: &Model = self.story.model;
        let shape = |phrase: &Phrase| {
            let lane =
                |node: u32| if self.keeps_nodes { node } else { model.nodes[node as usize].role };
            (
                phrase.what.as_deref().map(|what| name_of(what).to_owned()),
                phrase.from.map(lane),
                phrase.at.map(lane),
            )
        };
        let resolver = Resolver {
            model,
            cluster,
            places: Places { source: &model.subject.source, file: None },
        };
        let any_choices =
            Phrase { crashing: scene.phrase.crashing, ..Phrase::bare(scene.phrase.kind) };
        let (outlines, wanted) = (resolver.outlines(scene.phrase.kind)?, shape(&scene.phrase));
        let (mut events, looked_at): (Vec<Event>, usize) = (Vec::new(), outlines.len());
        for (event, _) in outlines.into_iter().filter(|(_, outline)| shape(outline) == wanted) {
            resolver.complete(event, &any_choices, &mut events)?;
        }
        let left = self.left.checked_sub(1 + looked_at + 4 * events.len());
        self.left = left.ok_or_else(|| Error::Stopped("there are too many ways to try".into()))?;
        Ok(if scene.phrase.at.is_some() { events } else { vec![scene.event.clone()] })
    }
}
