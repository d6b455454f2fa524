//! Running a timeline that a person gave: as lines, in a report or certificate, or as material.

use std::path::Path;

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::{Goal, Question};
use murphy_formats::text::escape;
use murphy_formats::timeline::{self, Event};
use serde_json::Value as Json;

use super::lines::{EventLine, event_lines};
use super::material::{looks_like_material, material};
use super::resolve::{Refusal, Resolver};
use super::sequel::{Sequel, marked};
use super::start;
use super::written::{Written, parse};
use crate::Error;
use crate::base::files;
use crate::base::words::counted;
use crate::certify::{self, Bundle, Draft};
use crate::model::Ending;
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
    /// How it says that it goes on for ever, if it does.
    pub sequel: Option<Sequel>,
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
    /// Of several timelines it takes the first that is about a `wanted` property, or else the first.
    pub fn file(&self, path: &Path, wanted: &[String]) -> Result<Reading<'a>, Error> {
        let origin: String = files::shown(path);
        let refuse = |why: &str| Error::Invalid(format!("{origin}: {}", escape(why)));
        if Bundle::is_at(path) {
            let lines = certified_lines(path, self.model, wanted)?
                .ok_or_else(|| refuse("it holds no timeline"))?;
            return self.lines(&lines, |_| format!("{origin}: "));
        }
        let text: String = files::read_source_or_json(path)?;
        if text.trim_start().starts_with('{') {
            let lines = reported_lines(&text, wanted)
                .ok_or_else(|| refuse("this is not a JSON report with a timeline"))?;
            return self.lines(&lines, |_| format!("{origin}: "));
        }
        if self.model.strands && looks_like_material(&text) {
            return self.material(&material(&text).map_err(|why| refuse(&why))?);
        }
        let found: Vec<EventLine> = event_lines(&text, wanted);
        let lines: Vec<String> = found.iter().map(|event| event.text.into()).collect();
        self.lines(&lines, |position| match found.get(position) {
            Some(EventLine { line, column, .. }) => format!("{origin}:{line}:{column}: "),
            None => format!("{origin}: "),
        })
    }

    /// The events of the timeline in a file, if a search can go on from its end.
    pub fn prefix(&self, path: &Path) -> Result<Vec<Event>, Error> {
        let Reading { replay, violated, unread, .. } = self.file(path, &[])?;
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
        let mut markers = (0..lines.len()).filter_map(|at| Some((at, marked(&lines[at])?)));
        let Some((at, ending)) = markers.next() else { return self.events(lines, place) };
        let (before, after) = (&lines[..at], &lines[at + 1..]);
        if let Some((second, _)) = markers.next() {
            let why: &str = "a timeline has only one line `loop`, `stop` or `trap`";
            return Err(Error::Invalid(format!("{}{why}", place(second))));
        }
        if ending != Ending::Loop && !after.is_empty() {
            let why =
                format!("no event can follow `{}`; only `loop` has events after it", ending.word());
            return Err(Error::Invalid(format!("{}{why}", place(at + 1))));
        }
        let skipping = |position: usize| place(position + usize::from(position >= at));
        let reading: Reading = self.events(&[before, after].concat(), skipping)?;
        let Some(way_in) = (reading.replay.events.len() + reading.unread).checked_sub(after.len())
        else {
            return Err(Error::Invalid(format!(
                "{}`start` must stand before `loop`",
                place(at + 1)
            )));
        };
        let places: Vec<String> = (at + 1..lines.len()).map(&place).collect();
        Ok(Reading { sequel: Some(Sequel { ending, way_in, place: place(at), places }), ..reading })
    }

    /// The same for lines that are all events, but for a start.
    fn events(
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
        Ok(Reading { unread: lines.len() - replay.events.len(), replay, violated, sequel: None })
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

/// A timeline in a certificate or package. It is put in words, so that it carries over to an edited
/// model, where the same numbers could mean other events.
fn certified_lines(
    path: &Path,
    like: &Model,
    wanted: &[String],
) -> Result<Option<Vec<String>>, Error> {
    let mut drafts: Vec<Draft> = certify::read(path)?;
    drafts.sort_by_key(|draft| {
        let Question::Model(question) = &draft.question else { return (true, true) };
        match &question.goal {
            Goal::Progress(name) => (!wanted.contains(name), false),
            Goal::Safety(names) => (!names.iter().any(|name| wanted.contains(name)), false),
            // A witness is of less interest than anything that went wrong.
            Goal::Reach(name) => (!wanted.contains(name), true),
            Goal::Settled => (true, true),
        }
    });
    for draft in drafts {
        let (Question::Model(question), Some(mut events)) = (&draft.question, draft.timeline()?)
        else {
            continue;
        };
        let sequel: Option<timeline::Sequel> = draft.stall()?.map(|stall| stall.sequel);
        let way_in: usize = events.len();
        if let Some(timeline::Sequel::Loop(repeated)) = &sequel {
            events.extend_from_slice(repeated);
        }
        let model = Model::load(&question.subject, &like.limits)?;
        let replay = Replay::of(&model, &events)?;
        let events = replay.events.iter().map(|it| it.phrase.display(&model).to_string());
        let mut lines: Vec<String> =
            start_line(&replay.choices).into_iter().chain(events).collect();
        if let Some(ending) = sequel.as_ref().map(Ending::of).filter(|it| *it != Ending::Failure) {
            lines.insert(way_in, ending.word().into());
        }
        return Ok(Some(lines));
    }
    Ok(None)
}

fn reported_lines(text: &str, wanted: &[String]) -> Option<Vec<String>> {
    let report: Json = serde_json::from_str(text).ok()?;
    let others =
        ["progress", "claims"].into_iter().filter_map(|key| report[key].as_array()).flatten();
    let claims = [&report].into_iter().chain(others).filter(|claim| claim["timeline"].is_array());
    let is_wanted = |claim: &Json| {
        let mut names =
            claim["properties"].as_array().into_iter().flatten().chain([&claim["property"]]);
        names.any(|name| wanted.iter().any(|it| name == it))
    };
    let claim: &Json = claims.min_by_key(|claim| !is_wanted(claim))?;

    let text_of = |event: &Json| event["text"].as_str().map(String::from);
    let mut lines: Vec<String> =
        claim["timeline"].as_array()?.iter().map(text_of).collect::<Option<_>>()?;
    if let Some(ending) = claim["ending"].as_str().filter(|word| marked(word).is_some()) {
        let way_in: usize = claim["loop"].as_u64().map_or(lines.len(), |at| at as usize);
        if way_in > lines.len() {
            return None;
        }
        lines.insert(way_in, ending.into());
    }
    if let Some(start) = claim.get("start") {
        lines.insert(0, text_of(start)?);
    }
    Some(lines)
}
