//! Finding the one enabled event that a written line means, or saying why there is none.

use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Budget, End, Failure, Model, Role, Step};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::written::{Written, describes};
use crate::Error;
use crate::model::timeline::completion::complete;
use crate::model::timeline::outline::outlines;
use crate::model::timeline::phrase::{Phrase, lane_name, lanes, name_of};
use crate::model::timeline::step_of;
use crate::report::places::Places;
use crate::walk::{self, EventKind, Key, Kinds, Offer, Offers};

/// The most events that an error lists.
const MOST_LISTED: usize = 40;
const ACTION_NOT_OFFERED: &str =
    "its guard is false, or its arguments are not among those that it ranges over";
const STEP_NOT_NEXT: &str = "the strand has finished, or that is not its next step";

/// Why a line is no event here.
pub enum Refusal {
    /// What it means is not enabled, for this reason.
    Disabled(String),
    /// It could mean any of these, which differ in their effect.
    Ambiguous(Vec<Event>),
}

/// A state in which lines are resolved.
pub struct Resolver<'a> {
    /// The model.
    pub model: &'a Model,
    /// The state.
    pub cluster: &'a Cluster,
    /// For naming an `assume`.
    pub places: Places<'a>,
}

impl Resolver<'_> {
    /// The event that a line means.
    pub fn resolve(&self, written: Written) -> Result<Result<Event, Refusal>, Error> {
        let candidates = match written {
            Written::Partition(first, second) => Ok(vec![Event::Partition { first, second }]),
            Written::Advance(ticks) => Ok(vec![Event::AdvanceTime { ticks }]),
            Written::Start(_) => Err("`start` may stand only before the first event".into()),
            Written::Phrase(phrase) => self.candidates(&phrase)?,
        };
        let candidates: Vec<Event> = match candidates {
            Ok(candidates) => candidates,
            Err(reason) => return Ok(Err(Refusal::Disabled(reason))),
        };
        // Events that lead to one state, or fail in one way, are as good as the same.
        let mut effects: rustc_hash::FxHashSet<Result<Key, (usize, String)>> = Default::default();
        let mut enabled: Vec<Event> = Vec::new();
        let mut reason: Option<String> = None;
        for event in candidates {
            let mut after: Cluster = self.cluster.clone();
            let effect = match after.apply(self.model, &event)? {
                Applied::Done => Ok(walk::key(self.model, &after)),
                Applied::Failed(Failure { span, message }) => Err((span.start, message)),
                Applied::Disabled(why) => {
                    reason = reason.or(Some(self.elaborate(&event, why.reason)?));
                    continue;
                }
            };
            if effects.insert(effect) {
                enabled.push(event);
            }
        }
        Ok(match enabled.len() {
            0 => Err(Refusal::Disabled(reason.unwrap_or_default())),
            1 => Ok(enabled.remove(0)),
            _ => Err(Refusal::Ambiguous(enabled)),
        })
    }

    /// Every event that fits the phrase, enabled or not; or why none does.
    fn candidates(&self, wanted: &Phrase) -> Result<Result<Vec<Event>, String>, Error> {
        let mut outlines: Vec<(Event, Phrase)> = outlines(self.model, self.cluster, wanted.kind)?;
        outlines.retain(|(_, outline)| {
            wanted.from.is_none_or(|_| wanted.from == outline.from)
                && wanted.at.is_none_or(|_| wanted.at == outline.at)
                && wanted
                    .what
                    .as_ref()
                    .is_none_or(|what| describes(what, outline.what.as_deref().unwrap_or_default()))
        });
        // Adding or removing a line shifts the later ids, so a description outranks an id.
        if wanted.id.is_some()
            && (wanted.what.is_none()
                || outlines.iter().any(|(_, outline)| outline.id == wanted.id))
        {
            outlines.retain(|(_, outline)| outline.id == wanted.id);
        }
        if outlines.is_empty() {
            return Ok(Err(self.absence(wanted)));
        }
        let mut events: Vec<Event> = Vec::new();
        for (event, _) in outlines {
            complete(self.model, self.cluster, event, wanted, &mut events)?;
        }
        let unfit: &str = match (wanted.crashing, &wanted.choosing) {
            (true, _) => "it does not end at a crashpoint",
            (false, _) => "it makes no choices",
        };
        Ok(if events.is_empty() { Err(unfit.into()) } else { Ok(events) })
    }

    /// Why nothing fits a phrase.
    fn absence(&self, wanted: &Phrase) -> String {
        let Self { model, cluster, .. } = *self;
        let name: Option<&str> = wanted.what.as_deref().map(name_of);
        let roles: Vec<&Role> = match wanted.at {
            Some(at) => vec![&model.roles[lanes(model)[at as usize].role]],
            None => model.roles.iter().collect(),
        };
        let timers = roles.iter().flat_map(|role| &role.timers).map(|timer| &timer.signature.name);
        let actions = roles.iter().flat_map(|role| &role.actions).map(|action| &action.name);
        let messages = model.messages.iter().map(|message| &message.name);
        let (what, declared, otherwise): (&str, Vec<&String>, &str) = match wanted.kind {
            EventKind::FireTimer => ("timer", timers.collect(), "no such timer is armed"),
            EventKind::Act => ("action", actions.collect(), ACTION_NOT_OFFERED),
            EventKind::Step => ("step", actions.collect(), STEP_NOT_NEXT),
            _ => ("message", messages.collect(), "no such message is in flight"),
        };
        let is_own: bool = matches!(wanted.kind, EventKind::FireTimer | EventKind::Act);
        match (name, wanted.at) {
            (Some(name), _) if declared.iter().all(|known| *known != name) => {
                format!("there is no {what} named `{name}` here")
            }
            (_, Some(node)) if is_own && !Model::is_up(&cluster.parts[PartId(node)]) => {
                format!("{} is down", lane_name(model, node))
            }
            _ => otherwise.into(),
        }
    }

    /// The kernel's reason, with the bound or the statement behind it.
    fn elaborate(&self, event: &Event, reason: &str) -> Result<String, Error> {
        let Self { model, cluster, places } = *self;
        let spent = |budget: &Budget| !cluster.has_left(model, *budget);
        let bound =
            |budget: Budget| format!("{reason} ({}={})", budget.name(), cluster.used[budget]);
        if let Some(budget) = Cluster::budget(event).filter(spent) {
            return Ok(bound(budget));
        }
        let Some((node, step)) = step_of(model, cluster, event)? else { return Ok(reason.into()) };
        if step.is_crashed() && spent(&Budget::Crashes) {
            return Ok(bound(Budget::Crashes));
        }
        let watched: Step =
            model.monitor(&cluster.parts[model.monitor_part()], node, &step.emits, cluster.now)?;
        let stop = [step, watched]
            .into_iter()
            .find_map(|step| if let End::Disabled { at } = step.end { at } else { None });
        Ok(stop.map_or(reason.into(), |at| format!("{reason}, at {}", places.of(at.start))))
    }

    /// Some events, as lines to paste.
    pub fn list(&self, events: &[Event]) -> Result<Vec<String>, Error> {
        let shown = events.iter().take(MOST_LISTED).map(|event| {
            Ok(Phrase::of(self.model, self.cluster, event)?.display(self.model).to_string())
        });
        let mut lines: Vec<String> = shown.collect::<Result<_, Error>>()?;
        if events.len() > MOST_LISTED {
            lines.push(format!("and {} more", events.len() - MOST_LISTED));
        }
        Ok(lines)
    }

    /// The enabled events. Those that come in great numbers are given by their pattern.
    pub fn enabled(&self) -> Result<Vec<String>, Error> {
        let Self { model, cluster, .. } = *self;
        let kinds = Kinds::NO_PARTITIONS.without(EventKind::AdvanceTime);
        let mut events: Vec<Event> = walk::enabled_of(model, cluster, kinds)?;
        events.sort_by_key(|event| matches!(event, Event::Drop { .. } | Event::Duplicate { .. }));
        let mut lines: Vec<String> = self.list(&events)?;
        for family in [EventKind::AdvanceTime, EventKind::Partition] {
            Offers::default().each(model, cluster, Kinds::only(family), |offer| {
                lines.push(match offer {
                    Offer::Advance { most } => format!("advance time by TICKS, from 1 to {most}"),
                    _ => "partition {NODES} from {NODES}".into(),
                });
                Ok(())
            })?;
        }
        Ok(lines)
    }
}
