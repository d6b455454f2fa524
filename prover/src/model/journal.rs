//! What a search has found so far, in a journal and on the status line.
//!
//! Each record is a whole certificate, so going on from a journal trusts it with nothing: the
//! kernel verifies a record before it is used, and the checker does again before any verdict.

use std::time::{Duration, Instant};

use murphy_checker::Limits;
use murphy_formats::codec;
use murphy_formats::container::{Container, Kind};
use murphy_formats::manifest::{Answer, Goal, Manifest, ModelQuestion, Question};
use murphy_formats::timeline::Event;

use super::investigate::{absence_draft, timeline_draft};
use crate::Error;
use crate::certify::{Draft, Journal};
use crate::cli::progress::Progress;
use crate::search::{Absence, Depth, Findings, Observer, Task};

/// A search that ends sooner than this is cheaper to repeat than to record.
const WORTH_KEEPING: Duration = Duration::from_millis(500);

/// Follows the search on one claim.
pub struct Recorder {
    question: ModelQuestion,
    max_events: Option<u64>,
    journal: Option<Journal>,
    progress: Progress,
    started: Instant,
    /// The length of the shortest timeline, and the deepest depth, that the journal holds.
    shortest: Option<usize>,
    deepest: Option<Depth>,
    resumed: Option<Option<u64>>,
}

impl Recorder {
    pub fn new(
        question: &ModelQuestion,
        task: &Task,
        journal: Option<Journal>,
        progress: &Progress,
    ) -> Self {
        let (question, progress, started) = (question.clone(), progress.clone(), Instant::now());
        Self {
            question,
            max_events: task.max_events,
            journal,
            progress,
            started,
            shortest: None,
            deepest: None,
            resumed: None,
        }
    }

    /// The best of the journal's records that are about this claim and that the kernel accepts.
    pub fn recover(&mut self, limits: &Limits) -> Findings {
        let mut findings = Findings::default();
        for record in self.journal.iter().flat_map(Journal::records).rev() {
            let mut better = findings.clone();
            let Some((timeline, absence)) = self.read(record) else { continue };
            let deeper = absence.as_ref().map(|new| new.depth)
                > findings.absence.as_ref().map(|old| old.depth);
            if (better.add(timeline, absence) || deeper)
                && murphy_checker::verify(record, limits).is_ok()
            {
                findings = better;
            }
        }
        self.shortest = findings.timeline.as_ref().map(Vec::len);
        self.deepest = findings.absence.as_ref().map(|absence| absence.depth);
        if self.shortest.is_some() || self.deepest.is_some() {
            let prefix = self.question.after.len() as u64;
            self.resumed = Some(self.deepest.and_then(|depth| match depth {
                Depth::UpTo(depth) => Some(prefix + depth),
                Depth::Every => None,
            }));
        }
        findings
    }

    /// What a record claims to hold, if it is about this claim.
    fn read(&self, record: &[u8]) -> Option<(Option<Vec<Event>>, Option<Absence>)> {
        let Container { manifest: Manifest::Certificate(claim), sections } =
            Container::parse(record).ok()?
        else {
            return None;
        };
        matches!(&claim.question, Question::Model(question) if *question == self.question)
            .then_some(())?;
        let depth = match claim.answer {
            Answer::NoneShorter(length) => {
                Depth::UpTo(length.checked_sub(1 + self.question.after.len() as u64)?)
            }
            _ => self.max_events.map_or(Depth::Every, Depth::UpTo),
        };
        match sections[..] {
            [(Kind::Timeline, bytes)] => Some((Some(codec::decode(bytes, "timeline").ok()?), None)),
            [(Kind::Argument, bytes)] => {
                Some((None, Some(Absence { depth, bytes: bytes.to_vec() })))
            }
            _ => None,
        }
    }

    /// The job that was resumed, with the length up to which it had proved absence.
    pub fn resumed(&self) -> Option<(String, Option<u64>)> {
        Some((self.journal.as_ref()?.job().into(), self.resumed?))
    }

    /// Records how the search ended, unless it was quick and complete.
    pub fn keep(&mut self, findings: &Findings) -> Result<(), Error> {
        if findings.stopped.is_some() || self.started.elapsed() > WORTH_KEEPING {
            findings.timeline.iter().try_for_each(|timeline| self.record_timeline(timeline))?;
            findings.absence.iter().try_for_each(|absence| self.proved(absence))?;
        }
        Ok(())
    }

    /// Removes the journal, once every claim is answered.
    pub fn finish(self) {
        self.journal.into_iter().for_each(Journal::finish);
    }

    fn record_timeline(&mut self, timeline: &[Event]) -> Result<(), Error> {
        if self.shortest.is_some_and(|shortest| shortest <= timeline.len()) {
            return Ok(());
        }
        self.shortest = Some(timeline.len());
        self.append(Some(timeline_draft(&self.question, timeline)))
    }

    fn append(&mut self, draft: Option<Draft>) -> Result<(), Error> {
        match (&mut self.journal, draft) {
            (Some(journal), Some(draft)) => journal.append(&draft.to_bytes()),
            _ => Ok(()),
        }
    }
}

impl Observer for Recorder {
    fn proved(&mut self, absence: &Absence) -> Result<(), Error> {
        if self.deepest >= Some(absence.depth) {
            return Ok(());
        }
        self.deepest = Some(absence.depth);
        self.append(absence_draft(&self.question, self.max_events, absence))
    }

    fn progress(&mut self, findings: &Findings, depth: Option<Depth>) -> Result<(), Error> {
        self.progress.update(|| {
            let mut status = match &self.question.goal {
                Goal::Safety(_) => "searching".to_owned(),
                Goal::Reach(name) => format!("looking for {name}"),
            };
            let prefix = self.question.after.len();
            if let Some(Depth::UpTo(depth)) = depth {
                status += &format!(": nothing seen within {} events", prefix as u64 + depth);
            }
            let known = findings
                .timeline
                .as_ref()
                .map(|events| format!("; a candidate has {}", prefix + events.len()));
            status + &known.unwrap_or_default()
        });
        let worth = self.started.elapsed() > WORTH_KEEPING;
        findings
            .timeline
            .iter()
            .filter(|_| worth)
            .try_for_each(|timeline| self.record_timeline(timeline))
    }
}
