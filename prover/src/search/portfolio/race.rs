//! Runs engines side by side, in rounds of counted work.
//!
//! In a round each engine gets its share of work, on as many threads as are allowed. What they
//! report is looked at only between rounds, in the engines' order. So the result depends on neither
//! the clock nor the number of threads, unless a limit stops the race.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use murphy_checker::base::lookout;

use super::handle::{Command, EngineHandle, EngineReport, Halt, SharedFlags, Signal};
use super::schedule::EngineConfig;
use crate::Error;
use crate::base::crew::{Crew, MemberId};
use crate::base::meter::MILLISECOND;
use crate::base::watch::{OUT_OF_MEMORY, Watch};
use crate::base::{allowance, memory};
use crate::search::{Absence, Depth, Findings, Observer, Settings, Task, engines};

/// How often the limits are looked at.
const TICK: Duration = Duration::from_millis(5);
/// A search that ends sooner than this is not worth a journal.
const JOURNAL_AFTER: Duration = Duration::from_millis(500);

/// The length of the round that begins at `clock`. It is long enough to pay for switching threads,
/// and short enough to waste little after a win.
fn round_length(clock: u64) -> u64 {
    (clock / 8).clamp(MILLISECOND / 2, 100 * MILLISECOND)
}

/// An engine as the race sees it.
struct Runner {
    config: EngineConfig,
    thread: Thread,
    /// All the work that it has been allowed so far.
    quota: u64,
    /// The depth whose proof it would give if told to conclude.
    proved: Option<Depth>,
    /// The memory that it last said it holds.
    bytes: u64,
}

enum Thread {
    /// It starts with the first command, so an engine that joins late costs nothing until then.
    NotStarted,
    Started(MemberId),
    Left,
}

impl Runner {
    fn new(config: EngineConfig) -> Self {
        Self { config, thread: Thread::NotStarted, quota: 0, proved: None, bytes: 0 }
    }

    fn has_left(&self) -> bool {
        matches!(self.thread, Thread::Left)
    }
}

/// Why a round is cut short.
enum Pressure {
    /// Memory is nearly used up, which ending one engine may mend.
    Memory,
    /// The whole race must stop.
    Stop(Error),
}

struct Race<'a> {
    task: &'a Task,
    settings: &'a Settings,
    observer: &'a mut dyn Observer,
    runners: Vec<Runner>,
    flags: Arc<SharedFlags>,
    crew: Crew<Command, Signal>,
    findings: Findings,
    /// The deepest proof that was sent for the journal.
    checkpoint: Option<Absence>,
    started: Instant,
    /// Why engines gave up.
    reasons: Vec<String>,
}

/// Races the engines until `findings` settle the task, all have left, or a limit is reached.
pub fn run(
    task: &Task,
    configs: Vec<EngineConfig>,
    findings: Findings,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Findings, Error> {
    let mut race = Race {
        task,
        settings,
        observer,
        runners: configs.into_iter().map(Runner::new).collect(),
        flags: Arc::default(),
        crew: Crew::new(settings.limits.jobs, settings.watch),
        findings,
        checkpoint: None,
        started: Instant::now(),
        reasons: Vec::new(),
    };
    match race.run_rounds() {
        Ok(()) => {}
        Err(Error::Stopped(reason)) => race.salvage(reason)?,
        Err(error) => return Err(error),
    }
    Ok(race.findings)
}

/// The rounds.
impl Race<'_> {
    fn run_rounds(&mut self) -> Result<(), Error> {
        while let Some(needed) = self.findings.still_needed(self.task) {
            let winner = self.runners.iter().position(|runner| runner.proved >= Some(needed));
            if let Some(position) = winner {
                self.conclude(position)?;
                if self.findings.settle(self.task) {
                    break;
                }
            }
            self.require_reason_to_go_on()?;
            let start: u64 = self.findings.clock;
            let end: u64 = start + round_length(start);
            self.run_round(start..end, needed)?;
            self.findings.clock = end;
            let deepest = self.runners.iter().filter_map(|runner| runner.proved).max();
            self.observer.progress(&self.findings, deepest)?;
        }
        Ok(())
    }

    fn require_reason_to_go_on(&self) -> Result<(), Error> {
        let is_timeline_known: bool = self.findings.timeline.is_some();
        let mut present = self.runners.iter().filter(|runner| !runner.has_left());
        if !present.any(|runner| runner.config.is_awaited(is_timeline_known)) {
            return Err(Error::Stopped(self.reasons.join("; ")));
        }
        if self.settings.patience.is_some_and(|patience| self.findings.clock > patience) {
            return Err(Error::Stopped("the work limit was reached".into()));
        }
        Ok(())
    }

    fn run_round(&mut self, clock: Range<u64>, needed: Depth) -> Result<(), Error> {
        let is_timeline_known: bool = self.findings.timeline.is_some();
        let mut waiting: Vec<usize> = self.share_out(&clock, is_timeline_known);
        let mut reports: Vec<(usize, EngineReport)> = Vec::new();
        let mut running: usize = 0;
        let mut pressure: Option<Pressure> = self.pressure();
        while running > 0 || (pressure.is_none() && !waiting.is_empty()) {
            if running < self.settings.limits.jobs
                && pressure.is_none()
                && let Some(position) = waiting.pop()
            {
                let quota: u64 = self.runners[position].quota;
                self.command(position, Command::Run { quota, needed, is_timeline_known })?;
                running += 1;
            } else if let Some(report) = self.listen()? {
                reports.push(report);
                running -= 1;
            } else if pressure.is_none() {
                pressure = self.pressure();
                self.flags.alarm.store(pressure.is_some(), Ordering::Relaxed);
            }
        }
        self.flags.alarm.store(false, Ordering::Relaxed);
        // Until the next round begins, whatever takes time is done for the sake of the result.
        allowance::set_handing_in(true);

        reports.sort_by_key(|&(position, _)| position);
        for (position, report) in reports {
            self.take_up(position, report)?;
        }
        if self.findings.settle(self.task) {
            return Ok(());
        }
        match pressure {
            Some(Pressure::Memory) => self.evict(),
            Some(Pressure::Stop(error)) => Err(error),
            None => Ok(()),
        }
    }

    /// Raises each engine's quota by its share of a round. Gives the positions of those that have a
    /// share, with the largest last: starting that one first makes the threads end together.
    fn share_out(&mut self, clock: &Range<u64>, is_timeline_known: bool) -> Vec<usize> {
        let mut shares: Vec<(u64, usize)> = Vec::new();
        for (position, runner) in self.runners.iter_mut().enumerate() {
            let share: u64 = runner.config.share(clock, is_timeline_known);
            if share > 0 && !runner.has_left() {
                runner.quota += share;
                shares.push((share, position));
            }
        }
        shares.sort_unstable();
        shares.into_iter().map(|(_, position)| position).collect()
    }
}

/// The limits.
impl Race<'_> {
    fn pressure(&self) -> Option<Pressure> {
        let watch: Watch = self.settings.watch;
        if let Err(error) = (Watch { memory: None, ..watch }).check() {
            return Some(Pressure::Stop(error));
        }
        let limit: u64 = watch.memory?;
        // Room is kept for the largest engine's tables to double, and for writing out a proof.
        let growth: u64 = self.runners.iter().map(|runner| runner.bytes).max().unwrap_or(0) / 2;
        (memory::resident_bytes() + growth > limit - limit / 8).then_some(Pressure::Memory)
    }

    /// Ends the engine that holds the most memory, so that the others can go on.
    fn evict(&mut self) -> Result<(), Error> {
        let reason = String::from(OUT_OF_MEMORY);
        let runners = self.runners.iter().enumerate();
        let started = runners.filter(|(_, runner)| matches!(runner.thread, Thread::Started(_)));
        let Some((largest, _)) = started.max_by_key(|(_, runner)| runner.bytes) else {
            return Err(Error::Stopped(reason));
        };
        self.reasons = vec![reason];
        self.conclude(largest)?;
        Ok(())
    }

    /// Keeps the deepest proof there is, after a stop.
    fn salvage(&mut self, reason: String) -> Result<(), Error> {
        self.findings.add(None, self.checkpoint.take());
        let deepest = self.runners.iter().enumerate().max_by_key(|(_, runner)| runner.proved);
        if let Some((position, runner)) = deepest
            && runner.proved > self.findings.proved()
        {
            self.conclude(position)?;
        }
        self.findings.stopped = (!self.findings.settle(self.task)).then_some(reason);
        Ok(())
    }
}

/// Talking to the engines.
impl Race<'_> {
    /// Makes an engine give its proof and leave.
    fn conclude(&mut self, position: usize) -> Result<(), Error> {
        self.command(position, Command::Conclude)?;
        while !self.runners[position].has_left() {
            if let Some((sender, report)) = self.listen()? {
                self.take_up(sender, report)?;
            }
        }
        Ok(())
    }

    fn command(&mut self, position: usize, command: Command) -> Result<(), Error> {
        if matches!(self.runners[position].thread, Thread::NotStarted) {
            self.runners[position].thread = Thread::Started(self.start(position)?);
        }
        if let Thread::Started(member) = self.runners[position].thread {
            allowance::set_handing_in(matches!(command, Command::Conclude));
            self.crew.tell(member, command);
        }
        Ok(())
    }

    fn start(&mut self, position: usize) -> Result<MemberId, Error> {
        let flags = Arc::clone(&self.flags);
        let config = self.runners[position].config;
        let (task, settings) = (self.task.clone(), self.settings.clone());
        let body = move |link| {
            let handle = EngineHandle::new(position, flags, link);
            let lookout = handle.lookout(settings.watch);
            lookout::during(Some(lookout), || engines::run(config, &task, &settings, handle));
        };
        // SAFETY: the link is in the handle, which an engine shares only with its own tables.
        unsafe { self.crew.start(body) }
    }

    /// The next report with its engine's position, or none if a tick or a checkpoint comes first.
    fn listen(&mut self) -> Result<Option<(usize, EngineReport)>, Error> {
        if self.settings.journal && self.started.elapsed() > JOURNAL_AFTER {
            let kept = [&self.checkpoint, &self.findings.absence].into_iter().flatten();
            let from: u64 = kept.map(|absence| absence.depth.next()).max().unwrap_or(0);
            self.flags.checkpoint_from.store(from, Ordering::Relaxed);
        }
        let Some(signal) = self.crew.listen(TICK) else { return Ok(None) };
        match signal {
            Signal::Report { position, report } => Ok(Some((position, report))),
            Signal::Checkpoint(absence) => {
                if self.checkpoint.as_ref().is_none_or(|kept| absence.depth > kept.depth) {
                    self.observer.proved(&absence)?;
                    self.checkpoint = Some(absence);
                }
                Ok(None)
            }
        }
    }

    fn take_up(&mut self, position: usize, report: EngineReport) -> Result<(), Error> {
        let runner = &mut self.runners[position];
        runner.proved = report.proved;
        runner.bytes = report.bytes;
        if let Some(halt) = report.left {
            runner.thread = Thread::Left;
            runner.bytes = 0;
            self.note_departure(halt)?;
        }
        self.findings.add(report.timeline, report.absence);
        self.findings.witnesses.extend(report.witnesses);
        if self.findings.counts.is_none() {
            self.findings.counts = report.counts;
        }
        Ok(())
    }

    fn note_departure(&mut self, halt: Halt) -> Result<(), Error> {
        match halt {
            Halt::Invalid(reason) => return Err(Error::Invalid(reason)),
            Halt::GaveUp(reason) => {
                if !self.reasons.contains(&reason) {
                    self.reasons.push(reason);
                }
            }
            Halt::Conclude
            | Halt::Quit
            | Halt::TimelineKnown
            | Halt::Overflow
            | Halt::Redundant => {}
        }
        Ok(())
    }
}
