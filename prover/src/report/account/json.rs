//! The account of a stall, for programs.

use murphy_checker::semantics::mph::Fairness;
use serde_json::{Value, json};

use super::{Telling, hints};
use crate::model::timeline::account::{Account, Duty, Fate, Hindrance, Outlook};
use crate::report::json_values::{observed, scopes};

/// Adds the account's keys to the object of its claim.
pub fn add_json(json: &mut Value, telling: &Telling) {
    let Account { instance, ending, way_in, debt, survey, outlook, .. } = telling.account;
    json["instance"] = instance.as_str().into();
    json["ending"] = ending.word().into();
    json["loop"] = json!(telling.account.repeats().then_some(way_in));

    let trigger = debt.trigger.as_ref().map(|(source, values)| {
        json!({ "source": source, "values": observed(values), "scopes": scopes(values) })
    });
    json["owed"] = json!({
        "text": telling.debt(),
        "goal": debt.goal,
        "since": debt.since,
        "trigger": trigger,
        "evaluated": debt.shown,
    });
    let state = telling.state().into_iter();
    json["state"] = state.map(|(name, it)| json!({ "field": name, "value": it.text })).collect();
    json["obligations"] = survey.duties.iter().map(|it| duty(telling, it)).collect();
    json["way_out"] = match outlook {
        Outlook::InReach(events) => json!(events),
        Outlook::OutOfReach | Outlook::Unknown => Value::Null,
    };
    let hints = hints(telling).into_iter();
    json["hints"] = hints.map(|hint| json!({ "kind": hint.kind, "text": hint.text })).collect();
}

fn duty(telling: &Telling, duty: &Duty) -> Value {
    let (status, met_by): (&str, Option<usize>) = match duty.fate {
        Fate::Met(number) => ("met", Some(number)),
        Fate::Reset(number) => ("reset", Some(number)),
        Fate::Blocked(_) => ("not_enabled", None),
        Fate::Interrupted(..) => ("interrupted", None),
        Fate::Optional { .. } => ("optional", None),
        Fate::Starved(_) => ("starved", None),
        Fate::Futile(_) => ("futile", None),
    };
    json!({
        "event": duty.event,
        "fairness": match duty.fairness {
            None => "none",
            Some(Fairness::Weak) => "weak",
            Some(Fairness::Strong) => "strong",
        },
        "status": status,
        "met_by": met_by,
        "held_by": duty.fate.hindrances().iter().map(hindrance).collect::<Value>(),
        "text": telling.fate(&duty.fate),
    })
}

fn hindrance(hindrance: &Hindrance) -> &'static str {
    match hindrance {
        Hindrance::Down(_) => "down",
        Hindrance::CutOff => "partition",
        Hindrance::Queued => "queue",
        Hindrance::Budget(_) => "budget",
        Hindrance::Cap => "cap",
        Hindrance::NotDue => "deadline",
        Hindrance::DueTooLate(_) | Hindrance::ClockStopped => "clock",
        Hindrance::Statement(_) => "assume",
        Hindrance::HandlerGuard(_) | Hindrance::NotOffered(_) => "guard",
        Hindrance::Timely => "timely",
        Hindrance::Other(_) => "other",
    }
}
