//! What a search has found so far, in a journal and on the status line.
//!
//! A record is a whole certificate, which the kernel verifies before it is used, or an engine's notes.
//! Either way a journal is trusted with nothing, since the checker verifies what comes of it.

use std::time::{Duration, Instant};

use murphy_checker::Limits;
use murphy_formats::codec;
use murphy_formats::container::{Container, SectionKind};
use murphy_formats::manifest::{Answer, Goal, Manifest, ModelQuestion, Question};
use murphy_formats::timeline::{Event, length};

use super::claim::{ClaimSearch, absence_draft, timeline_draft, whole_depth};
use super::herald::Herald;
use super::investigation::Resumed;
use crate::Error;
use crate::base::progress::Progress;
use crate::certify::{Draft, Journal};
use crate::search::{self, Absence, Depth, Findings, Observer};

/// A search that ends sooner than this is cheaper to repeat than to record, and its report comes
/// soon enough without any news before it.
const WORTH_KEEPING: Duration = Duration::from_millis(500);

/// Follows the search on one claim.
pub(super) struct Recorder<'a> {
    question: ModelQuestion,
    max_events: Option<u64>,
    journal: Option<Journal>,
    progress: &'a dyn Progress,
    herald: Option<Herald<'a>>,
    started: Instant,
    /// The length of the shortest timeline that the journal holds.
    shortest: Option<usize>,
    /// The greatest depth that it holds a proof of.
    deepest: Option<Depth>,
    resumed: Option<Resumed>,
}

/// What a record claims to hold.
enum Record {
    Timeline(Vec<Event>),
    Absence(Absence),
}

impl<'a> Recorder<'a> {
    pub fn new(
        claim: &ClaimSearch,
        journal: Option<Journal>,
        progress: &'a dyn Progress,
        herald: Option<Herald<'a>>,
    ) -> Self {
        Self {
            question: claim.question.clone(),
            max_events: claim.task.max_events,
            journal,
            progress,
            herald,
            started: Instant::now(),
            shortest: None,
            deepest: None,
            resumed: None,
        }
    }

    /// The best of the journal's records that are about this claim and that the kernel accepts.
    pub fn recover(&mut self, limits: &Limits) -> Findings {
        let mut findings = Findings::default();
        let Some(journal) = &self.journal else { return findings };
        // The latest records are the best, so most of the earlier ones need not be verified.
        for bytes in journal.records().iter().rev() {
            let is_accepted = || murphy_checker::verify(bytes, limits).is_ok();
            match self.read(bytes) {
                Some(Record::Timeline(events)) if self.is_shorter(&events) && is_accepted() => {
                    self.shortest = Some(events.len());
                    findings.timeline = Some(events);
                }
                Some(Record::Absence(absence)) if self.is_deeper(&absence) && is_accepted() => {
                    self.deepest = Some(absence.depth);
                    findings.absence = Some(absence);
                }
                _ => {}
            }
        }
        if self.shortest.is_some() || self.deepest.is_some() {
            let proved_depth: Option<u64> = self.whole_length(self.deepest);
            self.resumed = Some(Resumed { job: journal.job().into(), proved_depth });
        }
        findings
    }

    /// The journal's other records, which are the engines' notes.
    pub fn take_notes(&mut self) -> Vec<Vec<u8>> {
        let Some(journal) = &mut self.journal else { return Vec::new() };
        let mut notes: Vec<Vec<u8>> = journal.take_records();
        notes.retain(|record| search::is_note(record));
        if !notes.is_empty() {
            self.resumed.get_or_insert(Resumed { job: journal.job().into(), proved_depth: None });
        }
        notes
    }

    /// The job that was resumed, if one was.
    pub fn resumed(&self) -> Option<Resumed> {
        self.resumed.clone()
    }

    /// Records how the search ended, unless it was quick and complete.
    pub fn keep(&mut self, findings: &Findings) -> Result<(), Error> {
        if findings.stopped.is_none() && !self.is_worth_keeping() {
            return Ok(());
        }
        self.record_timeline(findings)?;
        match &findings.absence {
            Some(absence) => self.proved(absence),
            None => Ok(()),
        }
    }

    /// Removes the journal, once every claim is answered.
    pub fn finish(self) {
        if let Some(journal) = self.journal {
            journal.finish();
        }
    }

    /// What `bytes` claim to hold, if they are a certificate about this claim.
    fn read(&self, bytes: &[u8]) -> Option<Record> {
        let Container { manifest, sections } = Container::parse(bytes).ok()?;
        let Manifest::Certificate(claim) = manifest else { return None };
        if !matches!(&claim.question, Question::Model(question) if *question == self.question) {
            return None;
        }
        match sections[..] {
            [(SectionKind::Timeline, bytes)] => {
                codec::decode(bytes, "timeline").ok().map(Record::Timeline)
            }
            [(SectionKind::Argument, bytes)] => {
                let depth: Depth = self.depth_of(claim.answer)?;
                Some(Record::Absence(Absence { depth, bytes: bytes.to_vec() }))
            }
            _ => None,
        }
    }

    /// The depth after the prefix that an argument for `answer` covers.
    fn depth_of(&self, answer: Answer) -> Option<Depth> {
        match answer {
            Answer::NoneShorter(length) => length.checked_sub(self.prefix() + 1).map(Depth::UpTo),
            _ => Some(whole_depth(self.max_events)),
        }
    }

    fn prefix(&self) -> u64 {
        length(&self.question.after)
    }

    /// A finite depth as a length of timelines, which includes the prefix.
    fn whole_length(&self, depth: Option<Depth>) -> Option<u64> {
        match depth? {
            Depth::UpTo(depth) => Some(self.prefix() + depth),
            Depth::Every => None,
        }
    }

    fn is_shorter(&self, timeline: &[Event]) -> bool {
        self.shortest.is_none_or(|shortest| timeline.len() < shortest)
    }

    fn is_deeper(&self, absence: &Absence) -> bool {
        Some(absence.depth) > self.deepest
    }

    fn is_worth_keeping(&self) -> bool {
        self.started.elapsed() > WORTH_KEEPING
    }

    fn record_timeline(&mut self, findings: &Findings) -> Result<(), Error> {
        match &findings.timeline {
            Some(timeline) if self.is_shorter(timeline) => {
                self.shortest = Some(timeline.len());
                self.append(&timeline_draft(&self.question, timeline))
            }
            _ => Ok(()),
        }
    }

    fn append(&mut self, draft: &Draft) -> Result<(), Error> {
        match &mut self.journal {
            Some(journal) => journal.append(&draft.to_bytes()),
            None => Ok(()),
        }
    }

    fn status_line(&self, findings: &Findings, depth: Option<Depth>) -> String {
        let mut line: String = match &self.question.goal {
            Goal::Safety(_) => "searching".into(),
            Goal::Reach(name) => format!("looking for {name}"),
            Goal::Settled => "looking for a settled state".into(),
            Goal::Progress(name) => format!("deciding {name}"),
        };
        if let Some(length) = self.whole_length(depth) {
            line += &format!(": nothing seen within {length} events");
        }
        if let Some(events) = &findings.timeline {
            line += &format!("; a candidate has {}", self.prefix() + self::length(events));
        }
        line
    }
}

impl Observer for Recorder<'_> {
    fn proved(&mut self, absence: &Absence) -> Result<(), Error> {
        if !self.is_deeper(absence) {
            return Ok(());
        }
        self.deepest = Some(absence.depth);
        match absence_draft(&self.question, self.max_events, absence) {
            Some(draft) => self.append(&draft),
            None => Ok(()),
        }
    }

    fn noted(&mut self, record: &[u8]) -> Result<(), Error> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(record))
    }

    fn progress(&mut self, findings: &Findings, depth: Option<Depth>) -> Result<(), Error> {
        self.progress.update(|| self.status_line(findings, depth));
        if self.is_worth_keeping() {
            self.record_timeline(findings)?;
            if let (Some(herald), Some(events)) = (&mut self.herald, &findings.timeline) {
                herald.offer(&self.question, events);
            }
        }
        Ok(())
    }
}
