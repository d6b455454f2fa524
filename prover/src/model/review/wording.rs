//! The sentences of the warnings. Each says what is wrong, and then what to change.

use murphy_checker::semantics::mph::{Budget, Failure, Model};
use murphy_formats::mph::{File, Item, Place};
use murphy_formats::text::Span;

use super::cause::Cause;
use super::crashes::Prevented;
use super::unrest::Finding;
use crate::base::words::counted;
use crate::model::sites::{Entry, Site};
use crate::model::timeline::phrase::lane_name;
use crate::model::timeline::{Timeline, excerpt};
use crate::model::warning::{Warning, WarningDetail};
use crate::walk::event_word;

/// The most instances that a warning names.
const MOST_NAMED: usize = 8;
/// What tests the timelines that never come to rest.
const USE_PROGRESS: &str = "An `eventually` property tests those timelines too";

/// Words warnings about a model, whose syntax tree is `file`.
pub struct Wording<'a> {
    pub model: &'a Model,
    pub file: &'a File,
}

impl Wording<'_> {
    pub fn crash_without_restart(&self, restarts: u32) -> Warning {
        let crashes: Option<u32> = self.model.bounds.budgets[Budget::Crashes];
        let crashes: String = crashes.map_or("unlimited".into(), |most| most.to_string());
        let untested: String = match restarts {
            0 => "any crash".into(),
            _ => format!("crash number {}", u64::from(restarts) + 1),
        };
        let message = format!(
            "with crashes={crashes} and restarts={restarts} a node that crashes may never be \
             restarted. A cluster with a node down is not settled, so the `settled` properties are \
             not tested after {untested}. Raise `restarts` to {crashes}. {USE_PROGRESS}"
        );
        let at: Option<usize> = self.bound("restarts").or(self.bound("crashes"));
        Warning::CrashWithoutRestart(self.detail(message, at, None))
    }

    pub fn events_cut_off(&self, events: u64, is_certain: bool) -> Warning {
        let finding: &str = if is_certain {
            "cut timelines off"
        } else {
            "may have cut timelines off (a partial search could not tell)"
        };
        let message = format!(
            "the bound events={events} {finding}, and the result says nothing about longer ones. \
             Raise `events`, or make it `unlimited`"
        );
        Warning::EventsCutOff(self.detail(message, self.bound("events"), None))
    }

    /// The warning for a `reachable` whose evaluation fails at the end of `timeline`.
    pub fn reachable_fails(
        &self,
        property: usize,
        failure: &Failure,
        timeline: Timeline,
    ) -> Warning {
        let when: String = match timeline.events().len() {
            0 => "in the initial state,".into(),
            length => {
                format!("after a timeline of {},", counted(length as u64, event_word(self.model)))
            }
        };
        let Failure { span, message: cause } = failure;
        let message = format!(
            "{when} the evaluation of the `reachable` {} fails at `{}`: {cause}. It counts as not \
             reached in such a state, even if a later case would make it true. Guard the \
             expression, so that it is false where it now fails",
            self.model.properties[property].name,
            excerpt(self.model, span.start, span.end).trim_end_matches(';')
        );
        Warning::ReachableFails(self.detail(message, Some(span.start), Some(timeline)))
    }

    /// The warning for a progress property whose trigger is never true for these `instances`, or
    /// that has none at all.
    pub fn never_triggered(
        &self,
        name: &str,
        mut instances: Vec<String>,
        has_prefix: bool,
    ) -> Warning {
        let declared = self.file.items.iter().find_map(|item| match item {
            Item::Progress(progress) if progress.name.text == name => Some(progress),
            _ => None,
        });
        if instances.is_empty() {
            let message = format!(
                "{name} has no instance, since a range of its parameters is empty, so it holds for \
                 nothing"
            );
            return Warning::NeverTriggered(self.detail(
                message,
                declared.map(|it| it.name.at),
                None,
            ));
        }
        if instances.len() > MOST_NAMED {
            let others: usize = instances.split_off(MOST_NAMED).len();
            instances.push(format!("and {others} more"));
        }
        let scope: &str =
            if has_prefix { "on or after the given timeline" } else { "within the bounds" };
        let message = format!(
            "the trigger is never true for {} {scope}, so there the property holds whatever its \
             goal says. Mend the trigger, or let the model make it true",
            instances.join(", ")
        );
        let at: Option<usize> = declared.and_then(|it| it.trigger.as_ref()).map(|it| it.at);
        Warning::NeverTriggered(self.detail(message, at, None))
    }

    /// The warning for a finding, whose cause is at `site`.
    pub fn unrest(&self, finding: &Finding, site: &Site, timeline: Timeline) -> Warning {
        match finding.cause {
            Cause::Runs(_) => self.never_settles(site, finding.is_partial, timeline),
            Cause::Waits(_, at) if self.model.is_guard(at) => self.held_back(site, at, timeline),
            Cause::Waits(_, at) => self.waits(site, at, timeline),
        }
    }

    fn never_settles(&self, site: &Site, is_partial: bool, timeline: Timeline) -> Warning {
        let when: String = after(&timeline);
        let finding: &str = if is_partial {
            "no settled state can be reached within the bounds without a further fault, and a \
             partial search beyond them found none"
        } else {
            "no settled state can be reached without a further fault"
        };
        let remedy: &str = match site.id.entry {
            Entry::Timer(_) => "If the timer is only background work, declare it `idle`",
            Entry::Action(_) => {
                "If the action is only background work, remove it or make it an `idle timer`"
            }
            Entry::Handler(_) | Entry::Crash | Entry::Restart => {
                "If the messages are only background work, send them from an `idle timer`"
            }
        };
        let message = format!(
            "{when} {finding}: {} keeps running. The `settled` properties are not tested from \
             there on, so a livelock or a deadlock passes. {remedy}; otherwise mend the protocol. \
             {USE_PROGRESS}",
            site.describe(self.model)
        );
        Warning::NeverSettles(self.detail(message, Some(site.name.at), Some(timeline)))
    }

    fn waits(&self, site: &Site, at: Span, timeline: Timeline) -> Warning {
        let when: String = after(&timeline);
        let statement: String = excerpt(self.model, at.start, at.end);
        let remedy: &str = match site.id.entry {
            Entry::Action(_) => "Put the condition in the action's `when` guard",
            Entry::Handler(_) | Entry::Crash | Entry::Restart | Entry::Timer(_) => {
                "Test the condition with `if`, so that the step can end without effect"
            }
        };
        let message = format!(
            "{when} {} is left waiting at `{}`. A cluster that waits at an `assume` or an empty \
             `choose` is not settled, so the `settled` properties are not tested there, and a \
             deadlock passes. {remedy}. {USE_PROGRESS}",
            site.describe(self.model),
            statement.trim_end_matches(';')
        );
        Warning::WaitsWithoutGuard(self.detail(message, Some(at.start), Some(timeline)))
    }

    fn held_back(&self, site: &Site, guard: Span, timeline: Timeline) -> Warning {
        let message = format!(
            "{} a message is left waiting at the guard `{}` of {}. A cluster with a message in \
             flight is not settled, so the `settled` properties are not tested there, and a deadlock \
             passes. If the message is no longer needed, let the handler take it and do nothing; \
             otherwise mend the protocol. {USE_PROGRESS}",
            after(&timeline),
            excerpt(self.model, guard.start, guard.end),
            site.describe(self.model)
        );
        Warning::HeldBack(self.detail(message, Some(guard.start), Some(timeline)))
    }

    /// `site` is the `on crash` of the node that cannot crash.
    pub fn crash_prevented(&self, found: &Prevented, site: &Site, timeline: Timeline) -> Warning {
        let (cause, remedy): (String, &str) = match found.assume {
            Some(at) => {
                let statement: String = excerpt(self.model, at.start, at.end);
                let statement: &str = statement.trim_end_matches(';');
                let cause = format!("a monitor's `{statement}` refuses what its `on crash` emits");
                (cause, "If that is not meant, let the monitor accept it")
            }
            None => ("what its `on crash` sends would pass the cap".into(), "Raise `messages`"),
        };
        let message = format!(
            "{} {} cannot crash, since {cause}. The result says nothing about a crash there. {remedy}",
            after(&timeline),
            lane_name(self.model, found.node.0)
        );
        Warning::CrashPrevented(self.detail(message, Some(site.name.at), Some(timeline)))
    }

    /// Where the source states the named bound, unless it does not or an override replaces it.
    fn bound(&self, name: &str) -> Option<usize> {
        if self.model.subject.bounds.iter().any(|(replaced, _)| replaced == name) {
            return None;
        }
        self.file.items.iter().find_map(|item| {
            let Item::Bounds { bounds, .. } = item else { return None };
            bounds.iter().find(|bound| bound.name.text == name).map(|bound| bound.name.at)
        })
    }

    fn detail(
        &self,
        message: String,
        at: Option<usize>,
        timeline: Option<Timeline>,
    ) -> WarningDetail {
        let place = at.map(|at| Place::of(&self.model.subject.source, at));
        WarningDetail { message, place, timeline }
    }
}

fn after(timeline: &Timeline) -> String {
    match timeline.events().len() {
        0 => "from the initial state on,".into(),
        length => format!("after a timeline of {},", counted(length as u64, "event")),
    }
}
