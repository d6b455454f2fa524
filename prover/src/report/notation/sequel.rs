//! The line that says how a written timeline goes on for ever, and whether it can.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::fairness::Conduct;
use murphy_checker::semantics::mph::{Budget, Fairness, Message, Model};
use murphy_formats::text::escape;

use crate::Error;
use crate::model::Ending;
use crate::model::timeline::account::{Duty, Fate, Survey};
use crate::model::timeline::phrase::lane_name;
use crate::model::timeline::{Replay, changes, state};
use crate::report::narration;
use crate::walk::{self, show};

/// The most differences or obligations that an error lists.
const MOST_LISTED: usize = 12;

/// The ending that a line stands for, if it is such a word.
pub(super) fn marked(line: &str) -> Option<Ending> {
    let word: &str = line.trim_end_matches(':').trim_end();
    [Ending::Loop, Ending::Stop, Ending::Trap]
        .into_iter()
        .find(|it| it.word().eq_ignore_ascii_case(word))
}

/// How a written timeline says that it goes on.
pub struct Sequel {
    /// A loop, a stop or a trap.
    pub ending: Ending,
    /// The number of events before that line.
    pub way_in: usize,
    /// The start of an error about that line.
    pub place: String,
    /// The same for each event after it.
    pub(super) places: Vec<String>,
}

impl Sequel {
    /// Refuses a loop that has a fault or does not return to its state.
    pub fn require_closed(&self, replay: &Replay) -> Result<(), Error> {
        let model: &Model = replay.model;
        for (position, replayed) in replay.events.iter().enumerate().skip(self.way_in) {
            if Conduct::of(model, replay.state(position), &replayed.event)?.is_fault {
                return Err(Error::Invalid(format!(
                    "{}event {}, `{}`, is a fault, and a fair timeline has only finitely many; \
                     move it before the line `loop`",
                    self.places[position - self.way_in],
                    position + 1,
                    escape(&replayed.phrase.display(model).to_string())
                )));
            }
        }
        let (first, last): (&Cluster, &Cluster) = (replay.state(self.way_in), replay.end());
        if walk::key(model, first) == walk::key(model, last) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{}the loop does not return to the state in which it began\nOne round changes:{}",
            self.place,
            listed(differences(replay, first, last))
        )))
    }

    /// Why a closed loop, or a stop, is not fair, unless it is.
    pub fn unfairness(&self, replay: &Replay, timely: bool) -> Result<Option<Error>, Error> {
        let survey = Survey::of_loop(replay, self.way_in, timely)?;
        if let Some(number) = survey.hasty_timer.filter(|_| timely) {
            return Ok(Some(Error::Invalid(format!(
                "{}event {number} fires a timer while a message can be delivered, which a loop \
                 may not do if the property is `timely`",
                self.places[number - 1 - self.way_in]
            ))));
        }
        let starved: Vec<String> = survey.duties.iter().filter_map(starved).collect();
        let what: &str = if self.way_in == replay.events.len() {
            "the timeline cannot stop here\nThese must still happen:"
        } else {
            "the loop is not fair\nThese never happen in it:"
        };
        Ok((!starved.is_empty())
            .then(|| Error::Invalid(format!("{}{what}{}", self.place, listed(starved)))))
    }
}

fn starved(Duty { event, fairness, fate, .. }: &Duty) -> Option<String> {
    let when: String = match *fate {
        Fate::Starved(_) if *fairness == Some(Fairness::Weak) => "throughout".into(),
        Fate::Starved(0) => "at the start".into(),
        Fate::Starved(number) => format!("after event {number}"),
        _ => return None,
    };
    Some(format!("{event}, which is enabled {when}"))
}

fn listed(mut lines: Vec<String>) -> String {
    if lines.len() > MOST_LISTED {
        let others: usize = lines.split_off(MOST_LISTED).len();
        lines.push(format!("and {others} more"));
    }
    lines.iter().map(|line| format!("\n  {}", escape(line))).collect()
}

/// How two states differ, message ids aside.
fn differences(replay: &Replay, first: &Cluster, last: &Cluster) -> Vec<String> {
    let model: &Model = replay.model;
    let changed = changes(model, &replay.owners, first, last);
    let mut lines: Vec<String> = changed.iter().map(narration::change).collect();
    let mut compare = |what: String, of: &dyn Fn(&Cluster) -> String| {
        if of(first) != of(last) {
            lines.push(format!("{what}: {} -> {}", of(first), of(last)));
        }
    };
    for node in model.nodes.ids().filter(|_| !model.strands) {
        let name: String = lane_name(model, node.0);
        compare(format!("{name}.up"), &|it| Model::is_up(&it.parts[node]).to_string());
        compare(format!("the timers of {name}"), &|it| {
            let armed = state::timers(model, node, &it.parts[node]);
            let names = armed.iter().map(|timer| narration::timer(model, timer));
            format!("[{}]", Vec::from_iter(names).join("; "))
        });
    }
    let mut messages: Vec<&Message> =
        first.flight.iter().chain(&last.flight).map(|it| &it.message).collect();
    messages.sort_unstable();
    messages.dedup();
    for message in messages {
        let (from, to) =
            (lane_name(model, message.sender.0), lane_name(model, message.recipient.0));
        let what =
            format!("copies in flight of {} from {from} to {to}", show::message(model, message));
        compare(what, &|it| {
            it.flight.iter().filter(|it| it.message == *message).count().to_string()
        });
    }
    compare("partitioned".into(), &|it| it.partition.is_some().to_string());
    compare("now".into(), &|it| it.now.to_string());
    for budget in Budget::ALL {
        compare(format!("{} used", budget.name()), &|it| it.used[budget].to_string());
    }
    if lines.is_empty() {
        let hidden: &str =
            if model.strands { "how far the strands have come" } else { "the order of a queue" };
        lines.push(hidden.into());
    }
    lines
}
