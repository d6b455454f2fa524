//! Looking for the reasons why a pass tests less than it seems.
//!
//! A review is a small search of its own, with a fixed amount of counted work. So it gives the same
//! warnings on every run, and what it cannot decide in that work it leaves out or calls partial.
//! If the thread's lookout says stop, it ends with the warnings that it has.
//!
//! | Module | Holds |
//! |---|---|
//! | `table` | The steps of each node, which the checker's interpreter works out once |
//! | `space`, `explore` | The states within the bounds, and two ways to go through them |
//! | `sketch`, `outlook`, `pool` | Whether a state can come to rest, whatever the bounds |
//! | `cause` | What keeps it from that |
//! | `unrest` | The search for timelines on which the `settled` properties are not tested |
//! | `cutoff` | The search for a timeline that is longer than `events` |
//! | `failing` | The search for a state in which the evaluation of a `reachable` fails |
//! | `crashes` | The search for a crash that its own `on crash` prevents |
//! | `wording` | The warnings' sentences |

mod cause;
mod crashes;
mod cutoff;
mod explore;
mod failing;
mod outlook;
mod pool;
mod sketch;
mod space;
mod table;
mod unrest;
mod wording;

use murphy_checker::claims::scope::Topic;
use murphy_checker::rules::timeline as timeline_rule;

use murphy_checker::semantics::mph::{Budget, GroupKind, Model};
use murphy_checker::semantics::start::Start;
use murphy_formats::mph;
use murphy_formats::timeline::{Event, length};

use super::investigation::{Decided, Status};
use super::sites::{Entry, SiteId, Sites};
use super::timeline::Timeline;
use super::warning::Warning;
use crate::base::meter::MILLISECOND;
use crate::walk::Goal;
use cause::Cause;
use cutoff::Cutoff;
use space::{Hop, Space};
use unrest::Finding;
use wording::Wording;

/// The work that the searches on `settled` and on `events` may each always take.
const LEAST_WORK: u64 = 4 * MILLISECOND;
/// What each byte of the proof adds to that, which is a fraction of what finding and checking it took.
/// The search's own work is no measure, since a certificate must give the same warnings later.
const WORK_PER_PROOF_BYTE: u64 = 30;

/// The work of the search on each `reachable` that was not reached. It may have no proof to measure.
const WORK_PER_REACHABLE: u64 = 4 * LEAST_WORK;

/// A review of the timelines that begin with some events.
pub struct Review<'a> {
    pub model: &'a Model,
    pub prefix: &'a [Event],
    /// The size of the proof that is reviewed, or 0 if there is none.
    pub proof_bytes: usize,
}

impl Review<'_> {
    /// Adds the warnings on the `claims`, which share the model and the prefix.
    pub fn of_claims<'c>(
        &self,
        claims: impl IntoIterator<Item = &'c Decided>,
        warnings: &mut Vec<Warning>,
    ) {
        let mut relies_on_events: bool = false;
        for claim in claims {
            let status: Status = claim.status();
            match (status, Goal::from_stored(self.model, &claim.question.goal)) {
                (Status::Safe, Ok(goal)) => {
                    self.of_settled(&goal, warnings);
                    let mut lifted =
                        claim.accepted.iter().flat_map(|it| it.facts.on(Topic::AnyValue));
                    warnings.extend(self.crash_prevented(!lifted.any(|bound| bound == "messages")));
                }
                (Status::Unreachable | Status::Inconclusive, Ok(Goal::Witness(property))) => {
                    warnings.extend(self.reachable_fails(property));
                }
                (Status::Holds, _) => warnings.extend(self.never_triggered(claim)),
                _ => {}
            }
            if matches!(status, Status::Safe | Status::Unreachable) {
                let mut lifted = claim.accepted.iter().flat_map(|it| it.facts.on(Topic::AnyValue));
                relies_on_events |= !lifted.any(|bound| bound == "events");
            }
        }
        if relies_on_events {
            warnings.extend(self.events_cut_off());
        }
    }

    /// Adds the warnings on the `settled` properties of `goal`, if it has any.
    pub fn of_settled(&self, goal: &Goal, warnings: &mut Vec<Warning>) {
        let model: &Model = self.model;
        // Strands always run to their end.
        if model.strands || !goal.has_settled_property(model) {
            return;
        }
        let (Ok(file), Some(starts)) = (mph::parse(&model.subject.source), self.starts()) else {
            return;
        };
        let sites = Sites::new(model, &file);
        let wording = Wording { model, file: &file };
        let mut space = Space::new(model, &starts);
        let scarce_restarts: Option<u32> = scarce_restarts(model);
        if let Some(restarts) = scarce_restarts {
            // The crashes beyond these have a warning of their own, and nothing settles after them.
            space.budgets[Budget::Crashes] = Some(restarts);
        }
        let unrest = unrest::search(&mut space, sites.usage.reads_now, self.depth(), self.work());

        if unrest.nothing_settles && !warnings.contains(&Warning::NothingSettles) {
            warnings.push(Warning::NothingSettles);
        }
        let nothing_settles: bool = warnings.contains(&Warning::NothingSettles);
        warnings.extend(scarce_restarts.map(|restarts| wording.crash_without_restart(restarts)));
        for finding in &unrest.findings {
            // No one handler is to blame for messages that go round, so naming one would add nothing.
            if nothing_settles && is_loop_of_messages(finding) {
                continue;
            }
            if let Some(site) = sites.find(finding.cause.site())
                && let Some(timeline) = self.timeline(&space, &finding.path)
            {
                warnings.push(wording.unrest(finding, site, timeline));
            }
        }
    }

    /// The checker has said which instances those are, so this needs no search.
    fn never_triggered(&self, claim: &Decided) -> Option<Warning> {
        let property = claim.property(self.model)?;
        let instances: Vec<String> = claim.never_triggered(self.model);
        if instances.is_empty() && !property.instances.is_empty() {
            return None;
        }
        let file = mph::parse(&self.model.subject.source).ok()?;
        let wording = Wording { model: self.model, file: &file };
        Some(wording.never_triggered(&property.name, instances, !self.prefix.is_empty()))
    }

    fn reachable_fails(&self, property: usize) -> Option<Warning> {
        let starts: Vec<Start> = self.starts()?;
        let mut space = Space::new(self.model, &starts);
        let found = failing::search(&mut space, property, self.depth(), WORK_PER_REACHABLE)?;
        let timeline: Timeline = self.timeline(&space, &found.path)?;
        let file = mph::parse(&self.model.subject.source).ok()?;
        let wording = Wording { model: self.model, file: &file };
        Some(wording.reachable_fails(property, &found.failure, timeline))
    }

    fn events_cut_off(&self) -> Option<Warning> {
        let events: u64 = self.model.bounds.events?;
        let starts: Vec<Start> = self.starts()?;
        let is_certain: bool = match cutoff::search(
            &mut Space::new(self.model, &starts),
            self.depth()?,
            self.work(),
        ) {
            Cutoff::Harmless => return None,
            Cutoff::Seen => true,
            Cutoff::Unknown => false,
        };
        let file = mph::parse(&self.model.subject.source).ok()?;
        Some(Wording { model: self.model, file: &file }.events_cut_off(events, is_certain))
    }

    /// `relies_on_cap` says that the proof does not hold at any value of `messages`.
    fn crash_prevented(&self, relies_on_cap: bool) -> Option<Warning> {
        let model: &Model = self.model;
        let is_capped: bool = relies_on_cap && model.bounds.messages.is_some();
        let is_watched: bool = model.roles.iter().any(|role| role.kind == GroupKind::Monitor);
        if !model.bounds.allows(Budget::Crashes) || !(is_capped || is_watched) {
            return None;
        }
        let file = mph::parse(&model.subject.source).ok()?;
        let sites = Sites::new(model, &file);
        if sites.all.iter().all(|site| site.id.entry != Entry::Crash) {
            return None;
        }
        let starts: Vec<Start> = self.starts()?;
        let mut space = Space::new(model, &starts);
        let depth: u64 = self.depth().unwrap_or(u64::MAX);
        let found = crashes::Search { space: &mut space, depth, is_capped }.run(self.work())?;
        let site =
            sites.find(SiteId { role: model.nodes[found.node].role, entry: Entry::Crash })?;
        let timeline: Timeline = self.timeline(&space, &found.path)?;
        Some(Wording { model, file: &file }.crash_prevented(&found, site, timeline))
    }

    /// The state at the end of the prefix or, without one, every initial state.
    fn starts(&self) -> Option<Vec<Start>> {
        let nothing = Goal::Violation(Vec::new()).sought();
        timeline_rule::starts(self.model, &nothing, self.prefix).ok()
    }

    /// The most events after the prefix.
    fn depth(&self) -> Option<u64> {
        self.model.bounds.events.map(|events| events.saturating_sub(length(self.prefix)))
    }

    fn work(&self) -> u64 {
        LEAST_WORK + WORK_PER_PROOF_BYTE * self.proof_bytes as u64
    }

    /// The whole timeline of a path, as the checker's semantics replays it.
    fn timeline(&self, space: &Space, path: &[Hop]) -> Option<Timeline> {
        let events: Vec<Event> = space.events(path)?;
        Timeline::of(self.model, &[self.prefix, &events].concat()).ok()
    }
}

/// The bound on restarts, if more crashes than that can happen.
fn scarce_restarts(model: &Model) -> Option<u32> {
    let restarts: u32 = model.bounds.budgets[Budget::Restarts]?;
    let has_more_crashes: bool =
        model.bounds.budgets[Budget::Crashes].is_none_or(|crashes| crashes > restarts);
    let can_crash: bool =
        model.nodes.iter().any(|node| model.role(node.id).kind == GroupKind::Node);
    (has_more_crashes && can_crash).then_some(restarts)
}

fn is_loop_of_messages(finding: &Finding) -> bool {
    matches!(finding.cause, Cause::Runs(site) if matches!(site.entry, Entry::Handler(_)))
}
