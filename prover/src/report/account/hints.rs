//! What might end a stall: a bound or a statement that holds something back, or more fairness.

use murphy_checker::semantics::mph::{Budget, Network};
use rustc_hash::FxHashSet;

use super::Telling;
use crate::base::words::counted;
use crate::model::Ending;
use crate::model::timeline::account::{Account, Duty, Fate, Hindrance, Outlook};
use crate::model::timeline::shortened;

/// So many events of a way to the goal are named.
const MOST_EVENTS: usize = 4;

/// One thing to try.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Hint {
    /// Its kind, for programs.
    pub kind: &'static str,
    pub text: String,
}

/// What holds something back comes first, since the stall may be no fault of the protocol's.
pub fn hints(telling: &Telling) -> Vec<Hint> {
    let Account { survey, outlook, barriers, debt, way_in, .. } = telling.account;
    let mut hints: Vec<Hint> = Vec::new();
    for duty in &survey.duties {
        hints.extend(duty.fate.hindrances().iter().filter_map(|it| held_back(telling, *it)));
    }
    hints.extend(barriers.iter().filter_map(|it| held_back(telling, *it)));
    let time: u32 = telling.model().bounds.time;
    let is_read: bool = survey.reads_stopped_clock
        || (debt.reads_clock
            && (telling.replay.state(*way_in).now == time || !telling.account.repeats()));
    if is_read && hints.iter().all(|hint| hint.kind != "clock") {
        let text = format!(
            "the model reads `now`, which stops at the clock's bound time={time}. If it waits for \
             a later time, raise `time`"
        );
        hints.push(Hint { kind: "clock", text });
    }
    if telling.account.repeats() {
        if *outlook != Outlook::OutOfReach {
            hints.extend(survey.duties.iter().filter_map(|duty| fairer(telling, duty)));
            hints.extend(timely(telling));
        }
        hints.extend(prospect(telling));
    }
    let mut seen: FxHashSet<Hint> = FxHashSet::default();
    hints.retain(|hint| seen.insert(hint.clone()));
    hints
}

fn held_back(telling: &Telling, hindrance: Hindrance) -> Option<Hint> {
    let reason = || telling.hindrance(hindrance);
    let (kind, text): (&str, String) = match hindrance {
        Hindrance::Budget(Budget::Restarts) => (
            "budget",
            format!(
                "{}, so a node stays down. If it is meant to come back, raise `restarts`",
                reason()
            ),
        ),
        Hindrance::Budget(Budget::Heals) => (
            "budget",
            format!("{}, so the partition lasts. If it is meant to end, raise `heals`", reason()),
        ),
        Hindrance::Cap => (
            "cap",
            format!(
                "{} holds an event back. Raise `messages` to see whether the stall is only the cap's",
                telling.cap()
            ),
        ),
        Hindrance::DueTooLate(_) => (
            "clock",
            format!(
                "the clock's bound time={} holds a timer back. Raise `time`, or arm the timer with \
                 no delay, so that it can always fire",
                telling.model().bounds.time
            ),
        ),
        Hindrance::Statement(at) => (
            "assume",
            format!(
                "{} holds an event back. If it only keeps the model finite, let the goal excuse \
                 the states in which it does",
                telling.quoted(at)
            ),
        ),
        Hindrance::HandlerGuard(at) => (
            "guard",
            format!(
                "the guard {} holds a message back. If that is no longer needed, let the handler \
                 take it and do nothing",
                telling.quoted(at)
            ),
        ),
        Hindrance::Budget(_) | Hindrance::Down(_) | Hindrance::CutOff | Hindrance::Queued => {
            return None;
        }
        Hindrance::NotDue | Hindrance::ClockStopped | Hindrance::NotOffered(_) => return None,
        Hindrance::Timely | Hindrance::Other(_) => return None,
    };
    Some(Hint { kind, text })
}

/// The keyword that would make the timeline unfair to an action. One that only stays within the
/// loop would just become a part of it.
fn fairer(telling: &Telling, duty: &Duty) -> Option<Hint> {
    let (role, name) = duty.action.as_ref().filter(|_| duty.leads_out)?;
    let kind: &str = match duty.fate {
        Fate::Optional { is_steady: true } => "fair",
        Fate::Optional { is_steady: false } | Fate::Interrupted(..) => "strong",
        Fate::Met(_) | Fate::Reset(_) | Fate::Blocked(_) | Fate::Starved(_) | Fate::Futile(_) => {
            return None;
        }
    };
    let text = format!(
        "if the action `{}` of {role} must happen in the end, write `{kind} action {}` at {}, which \
         rules this timeline out",
        name.text,
        name.text,
        telling.places.of(name.at)
    );
    Some(Hint { kind, text })
}

fn timely(telling: &Telling) -> Option<Hint> {
    let Account { survey, property, .. } = telling.account;
    let number: usize =
        survey.hasty_timer.filter(|_| telling.model().network != Network::Persistent)?;
    let text = format!(
        "event {number} fires a timer while a message can be delivered. If the network is in the \
         end faster than the timers, write `timely {} {}`, which rules this loop out",
        property.kind.name(),
        property.name
    );
    Some(Hint { kind: "timely", text })
}

fn prospect(telling: &Telling) -> Option<Hint> {
    match &telling.account.outlook {
        Outlook::OutOfReach => {
            let text = "within the bounds, no events without a fault lead on to the goal, so more \
                 fairness cannot help";
            Some(Hint { kind: "out_of_reach", text: text.into() })
        }
        Outlook::InReach(events) if telling.account.ending == Ending::Loop => {
            let mut named: Vec<String> =
                events.iter().take(MOST_EVENTS).map(|it| format!("`{}`", shortened(it))).collect();
            if events.len() > MOST_EVENTS {
                named.push(counted((events.len() - MOST_EVENTS) as u64, "more event"));
            }
            let text = format!(
                "the goal stays in reach, by {}. If it takes luck to get there, claim `possible` \
                 instead",
                named.join(", then ")
            );
            Some(Hint { kind: "possible", text })
        }
        Outlook::InReach(_) | Outlook::Unknown => None,
    }
}
