//! The account of a stall in words, which the text, the page and the diagrams share.

mod hints;
mod json;

use murphy_checker::semantics::mph::{Model, ProgressKind, Value};
use murphy_formats::text::Span;

use hints::hints;
pub use json::add_json;

use super::particulars::{Row, Table, observations, omitted, remark, value};
use super::places::Places;
use crate::base::words::counted;
use crate::model::Ending;
use crate::model::timeline::account::{Account, Duty, Fate, Hindrance, Outlook};
use crate::model::timeline::phrase::lane_name;
use crate::model::timeline::{Explanation, Replay, Shown, excerpt, shortened};
use crate::walk::event_word;

/// A person is shown so many duties,
const MOST_DUTIES: usize = 24;
/// and so many values of a state.
const MOST_VALUES: usize = 40;

/// An account, with all that it takes to word it.
#[derive(Clone, Copy)]
pub struct Telling<'a> {
    pub account: &'a Account<'a>,
    pub replay: &'a Replay<'a>,
    pub places: Places<'a>,
}

impl<'a> Telling<'a> {
    /// That of an explanation which has an account.
    pub fn of(explanation: &'a Explanation, places: Places<'a>) -> Option<Self> {
        Some(Self { account: explanation.account.as_ref()?, replay: &explanation.replay, places })
    }

    fn model(&self) -> &Model {
        self.replay.model
    }

    /// Such as `after event 3`.
    fn moment(&self, moment: usize) -> String {
        match moment {
            0 => "at the start".into(),
            number => format!("after {} {number}", event_word(self.model())),
        }
    }

    /// What follows the way in, in a few words. Nothing follows a failure.
    pub fn sequel(&self) -> Option<String> {
        let (first, last) = (self.account.way_in + 1, self.replay.events.len());
        match self.account.ending {
            Ending::Loop if first == last => Some(format!("event {last} repeats for ever")),
            Ending::Loop => Some(format!("events {first} to {last} repeat for ever")),
            Ending::Stop => Some("nothing more has to happen".into()),
            Ending::Trap => Some("from here the goal is out of reach".into()),
            Ending::Failure => None,
        }
    }

    /// What is owed, and since when.
    pub fn debt(&self) -> String {
        let Account { debt, ending, property, .. } = self.account;
        let goal: String = shortened(&debt.goal);
        if *ending == Ending::Failure {
            return format!("the evaluation fails {}", self.moment(debt.shown));
        }
        let Some(since) = debt.since else {
            return format!(
                "the goal `{goal}` is false {}, in every round",
                self.moment(debt.shown)
            );
        };
        let state: &str = if property.kind == ProgressKind::Stabilizes { "false" } else { "owed" };
        let mut sentence: String = match since {
            0 => format!("the goal `{goal}` is {state} from the start"),
            number => {
                format!("the goal `{goal}` is {state} since {} {number}", event_word(self.model()))
            }
        };
        if let Some((trigger, _)) = &debt.trigger {
            sentence += &format!(", when the trigger `{}` is true", shortened(trigger));
        }
        sentence
    }

    /// A duty's event, and what becomes of it.
    pub fn duty(&self, duty: &Duty) -> String {
        format!("{}: {}", shortened(&duty.event), self.fate(&duty.fate))
    }

    fn fate(&self, fate: &Fate) -> String {
        let reasons = || {
            let all: Vec<String> = fate.hindrances().iter().map(|it| self.hindrance(*it)).collect();
            all.join(", or ")
        };
        match fate {
            Fate::Met(number) => format!("it happens, as event {number}"),
            Fate::Reset(number) => {
                format!("it need not fire, since event {number} arms it again or cancels it")
            }
            Fate::Blocked(_) => format!("not enabled, since {}", reasons()),
            Fate::Interrupted(moment, _) => format!(
                "only weakly fair, and not enabled {}, since {}",
                self.moment(*moment),
                reasons()
            ),
            Fate::Optional { is_steady: true } => {
                "enabled throughout, but a plain action need never happen".into()
            }
            Fate::Optional { is_steady: false } => {
                "enabled off and on, but a plain action need never happen".into()
            }
            Fate::Starved(moment) => format!("enabled {}, but never happens", self.moment(*moment)),
            Fate::Futile(all) if all.is_empty() => "it can happen, but does not help".into(),
            Fate::Futile(_) => format!("it can happen, but not where {}", reasons()),
        }
    }

    fn hindrance(&self, hindrance: Hindrance) -> String {
        let model: &Model = self.model();
        let time: u32 = model.bounds.time;
        match hindrance {
            Hindrance::Down(node) => format!("{} is down", lane_name(model, node.0)),
            Hindrance::CutOff => "the partition is in its way".into(),
            Hindrance::Queued => "another message is ahead of it in its queue".into(),
            Hindrance::Budget(budget) => {
                let most: u32 = model.bounds.budgets[budget].unwrap_or_default();
                format!("the budget {}={most} is used up", budget.name())
            }
            Hindrance::Cap => format!("it would pass {}", self.cap()),
            Hindrance::NotDue => "it is not due yet".into(),
            Hindrance::DueTooLate(deadline) => {
                format!("it is due at {deadline}, past the clock's bound time={time}")
            }
            Hindrance::ClockStopped => format!("the clock is at its bound time={time}"),
            Hindrance::Statement(at) => format!("{} stops it", self.quoted(at)),
            Hindrance::HandlerGuard(at) => {
                format!("its handler's guard {} is false", self.quoted(at))
            }
            Hindrance::NotOffered(Some(at)) => {
                format!("its guard `{}` does not pass", self.code(at))
            }
            Hindrance::NotOffered(None) => "its ranges do not offer it".into(),
            Hindrance::Timely => "the property is `timely`, and a message can be delivered".into(),
            Hindrance::Other(reason) => reason.into(),
        }
    }

    fn cap(&self) -> String {
        format!("the cap messages={}", self.model().bounds.messages.unwrap_or_default())
    }

    fn code(&self, Span { start, end }: Span) -> String {
        shortened(excerpt(self.model(), start, end).trim_end_matches(';'))
    }

    fn quoted(&self, at: Span) -> String {
        format!("`{}` at {}", self.code(at), self.places.of(at.start))
    }

    /// What is owed, why nothing forces the goal, and what to try.
    pub fn tables(&self) -> Vec<Table> {
        let trigger = self.account.debt.trigger.iter().flat_map(|(_, values)| observations(values));
        let indented = trigger.map(|row| Row { depth: row.depth + 1, ..row });
        let debt: Vec<Row> = [remark(0, self.debt())].into_iter().chain(indented).collect();
        let (when, why) = match self.account.ending {
            Ending::Loop => ("what is owed", "why the loop is fair"),
            Ending::Stop => ("what is owed", "why nothing has to happen"),
            Ending::Trap => ("what is owed", "what can still happen without a fault"),
            Ending::Failure => return vec![Table { title: "when", rows: debt }],
        };
        let hints = hints(self).into_iter().map(|hint| remark(0, format!("- {}", hint.text)));
        let mut tables = vec![
            Table { title: when, rows: debt },
            Table { title: why, rows: self.duties() },
            Table { title: "what to try (unverified)", rows: hints.collect() },
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables
    }

    fn duties(&self) -> Vec<Row> {
        let Account { survey, ending, outlook, .. } = self.account;
        let shown = survey.duties.iter().take(MOST_DUTIES);
        let mut rows: Vec<Row> = shown.map(|duty| remark(0, self.duty(duty))).collect();
        if survey.duties.len() > MOST_DUTIES {
            rows.push(omitted(0, survey.duties.len() - MOST_DUTIES, "more line"));
        }
        if survey.states > 0 && survey.duties.is_empty() {
            let idle: &str = if self.model().strands {
                "every strand has finished"
            } else {
                "no message is in flight, no timer is armed, and no action is on offer"
            };
            rows.push(remark(0, idle.into()));
        }
        if *ending == Ending::Trap && *outlook != Outlook::OutOfReach {
            let states: String = counted(survey.states as u64, "state");
            rows.push(remark(0, format!("(as far as the nearest {states} show)")));
        }
        rows
    }

    /// Each field at the end of the way in, and which nodes are down there.
    pub fn state(&self) -> Vec<(String, Shown)> {
        let (model, state) = (self.model(), self.replay.state(self.account.way_in));
        let mut values: Vec<(String, Shown)> = Vec::new();
        for owner in &self.replay.owners {
            let slots = &state.parts[owner.part];
            if owner.is_node() && !Model::is_up(slots) {
                values.push((owner.path("up"), Shown::whole(model, &Value::Bool(false))));
            }
            let fields = owner.fields(slots);
            values.extend(fields.map(|(name, it)| (owner.path(name), Shown::whole(model, it))));
        }
        values
    }

    /// The same as a table, if the timeline ends there.
    pub fn state_table(&self) -> Option<Table> {
        let values: Vec<(String, Shown)> = self.state();
        if !matches!(self.account.ending, Ending::Stop | Ending::Trap) || values.is_empty() {
            return None;
        }
        let shown = values.iter().take(MOST_VALUES);
        let mut rows: Vec<Row> = shown.map(|(name, it)| value(0, name.clone(), it)).collect();
        if values.len() > MOST_VALUES {
            rows.push(omitted(0, values.len() - MOST_VALUES, "more field"));
        }
        Some(Table { title: "the last state", rows })
    }

    /// The debt, the duties and the hints, each as a sentence by itself.
    pub fn sentences(&self) -> Vec<String> {
        let duties = self.account.survey.duties.iter().take(MOST_DUTIES).map(|it| self.duty(it));
        let hints = hints(self).into_iter().map(|hint| format!("unverified: {}", hint.text));
        [self.debt()].into_iter().chain(duties).chain(hints).collect()
    }
}
