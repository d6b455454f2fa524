//! Running a timeline that a person gave: as lines, in a report or certificate, or as material.

use std::path::Path;

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Question;
use murphy_formats::text::escape;
use murphy_formats::timeline::Event;

use super::lines::{EventLine, event_lines};
use super::material::{looks_like_material, material};
use super::resolve::{Refusal, Resolver};
use super::start;
use super::written::{Written, parse};
use crate::Error;
use crate::base::files;
use crate::base::words::counted;
use crate::certify::{self, Bundle};
use crate::model::timeline::Replay;
use crate::model::timeline::phrase::start_line;
use crate::report::places::Places;
use crate::walk::sample::space_of;

/// A timeline that was run up to its end, or up to its first violation.
pub struct Reading<'m> {
    /// The events that were run.
    pub replay: Replay<'m>,
    /// The properties that its last state violates.
    pub violated: Vec<String>,
    /// The number of events that were given after the violation.
    pub unread: usize,
}

/// Runs timelines on a model.
pub struct Reader<'a> {
    /// The model.
    pub model: &'a Model,
    /// The invariants and `settled` properties whose violation ends a timeline.
    pub properties: &'a [usize],
    /// For naming places in the model.
    pub places: Places<'a>,
}

impl<'a> Reader<'a> {
    /// Runs the timeline in a file: lines of events, a text or JSON report, a certificate or a
    /// package, or for strands material.
    pub fn file(&self, path: &Path) -> Result<Reading<'a>, Error> {
        let origin: String = files::shown(path);
        let refuse = |why: &str| Error::Invalid(format!("{origin}: {}", escape(why)));
        if Bundle::is_at(path) {
            let lines =
                certified_lines(path, self.model)?.ok_or_else(|| refuse("it holds no timeline"))?;
            return self.lines(&lines, |_| format!("{origin}: "));
        }
        let text: String = files::read_source_or_json(path)?;
        if text.trim_start().starts_with('{') {
            let lines = reported_lines(&text)
                .ok_or_else(|| refuse("this is not a JSON report with a timeline"))?;
            return self.lines(&lines, |_| format!("{origin}: "));
        }
        if self.model.strands && looks_like_material(&text) {
            return self.material(&material(&text).map_err(|why| refuse(&why))?);
        }
        let found: Vec<EventLine> = event_lines(&text);
        let lines: Vec<String> = found.iter().map(|event| event.text.into()).collect();
        self.lines(&lines, |position| match found.get(position) {
            Some(EventLine { line, column, .. }) => format!("{origin}:{line}:{column}: "),
            None => format!("{origin}: "),
        })
    }

    /// The events of the timeline in a file, if a search can go on from its end.
    pub fn prefix(&self, path: &Path) -> Result<Vec<Event>, Error> {
        let Reading { replay, violated, unread } = self.file(path)?;
        let ends_in_failure: bool = replay.failure.is_some() && !replay.timeline().is_empty();
        if unread > 0 || ends_in_failure {
            return Err(Error::Invalid(format!(
                "{}: the timeline violates {} after {}, and nothing can follow that; \
                 `murphy replay` shows it",
                files::shown(path),
                violated.join(", "),
                counted(replay.events.len() as u64, "event")
            )));
        }
        Ok(replay.timeline())
    }

    /// Runs the schedule that some material stands for.
    pub fn material(&self, material: &[u8]) -> Result<Reading<'a>, Error> {
        self.choices(space_of(self.model)?.interpret(material).choices())
    }

    /// Runs the steps of the strands with these numbers.
    pub fn choices(&self, choices: &[u8]) -> Result<Reading<'a>, Error> {
        let lines: Vec<String> = choices.iter().map(|strand| format!("step {strand}")).collect();
        self.lines(&lines, |_| String::new())
    }

    /// `place` gives the start of an error about the line at a position.
    fn lines(
        &self,
        lines: &[String],
        place: impl Fn(usize) -> String,
    ) -> Result<Reading<'a>, Error> {
        let (written, skipped) = match lines.first().map(|line| parse(self.model, line)) {
            Some(Ok(Written::Start(choices))) => (choices, 1),
            Some(Err(why)) => {
                return Err(Error::Invalid(format!("{}event 1: {}", place(0), escape(&why))));
            }
            Some(Ok(_)) | None => (None, 0),
        };
        let choices = start::resolve(self.model, written, self.places)?
            .map_err(|why| Error::Invalid(format!("{}{}", place(0), escape(&why))))?;
        let (lines, place) = (&lines[skipped..], |position: usize| place(position + skipped));
        let mut replay = Replay::begin(self.model, &choices)?;
        let mut violated: Vec<String> = self.violated(&replay)?;
        for (position, line) in lines.iter().enumerate() {
            let refuse = |why: &str| {
                Error::Invalid(format!("{}event {}{why}", place(position), position + 1))
            };
            let written: Written =
                parse(self.model, line).map_err(|why| refuse(&format!(": {}", escape(&why))))?;
            // What follows a violation is not run, but its syntax must be right.
            if !violated.is_empty() {
                continue;
            }
            if self.model.bounds.events == Some(position as u64) {
                let why = format!(" is not enabled: the bound events={position} is used up");
                return Err(refuse(&why));
            }
            let resolver =
                Resolver { model: self.model, cluster: replay.end(), places: self.places };
            let event: Event = match resolver.resolve(written)? {
                Ok(event) => event,
                Err(refusal) => {
                    let why: String = explain(&resolver, refusal)?;
                    return Err(refuse(&format!(", `{}`, {why}", escape(line))));
                }
            };
            replay.push(&event)?.map_err(|reason| refuse(&format!(" is not enabled: {reason}")))?;
            violated = self.violated(&replay)?;
        }
        Ok(Reading { unread: lines.len() - replay.events.len(), replay, violated })
    }

    fn violated(&self, replay: &Replay) -> Result<Vec<String>, Error> {
        if replay.failure.is_some() {
            return Ok(vec![NO_FAILURE.into()]);
        }
        let violated: Vec<usize> = replay.end().violated(self.model, self.properties)?;
        Ok(violated
            .into_iter()
            .map(|property| self.model.properties[property].name.clone())
            .collect())
    }
}

/// Why a line is no event, with the events that could stand in its place.
fn explain(resolver: &Resolver, refusal: Refusal) -> Result<String, Error> {
    let (why, events): (String, Vec<String>) = match refusal {
        Refusal::Ambiguous(events) => {
            ("is ambiguous\nIt could be:".into(), resolver.list(&events)?)
        }
        Refusal::Disabled(reason) => {
            let enabled: Vec<String> = resolver.enabled()?;
            let heading =
                if enabled.is_empty() { "No event is enabled." } else { "Enabled events:" };
            (format!("is not enabled: {}\n{heading}", escape(&reason)), enabled)
        }
    };
    let list: String = events.iter().map(|event| format!("\n  {event}")).collect();
    Ok(why + &list)
}

/// The first timeline in a certificate or package. It is put in words, so that it carries over to
/// an edited model, where the same numbers could mean other events.
fn certified_lines(path: &Path, like: &Model) -> Result<Option<Vec<String>>, Error> {
    for draft in certify::read(path)? {
        if let (Question::Model(question), Some(events)) = (&draft.question, draft.timeline()?) {
            let model = Model::load(&question.subject, &like.limits)?;
            let replay = Replay::of(&model, &events)?;
            let events = replay.events.iter().map(|it| it.phrase.display(&model).to_string());
            return Ok(Some(start_line(&replay.choices).into_iter().chain(events).collect()));
        }
    }
    Ok(None)
}

fn reported_lines(text: &str) -> Option<Vec<String>> {
    let report: serde_json::Value = serde_json::from_str(text).ok()?;
    let all = report.get("start").into_iter().chain(report["timeline"].as_array()?);
    all.map(|event| event["text"].as_str().map(String::from)).collect()
}
