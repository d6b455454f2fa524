//! Runs engines side by side, in rounds of counted work.
//!
//! In a round each engine gets its share of work, on as many threads as are allowed. What they
//! report is looked at only between rounds, in the engines' order. So the result depends on neither
//! the clock nor the number of threads, unless a limit stops the race.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use murphy_checker::base::lookout;

use super::handle::{Command, EngineHandle, EngineReport, Halt, SharedFlags, Signal, TOO_LARGE};
use super::outlook::Outlook;
use super::schedule::{self, EngineConfig, Round, SHORTEST_TURN, Standing};
use crate::Error;
use crate::base::crew::{Crew, MemberId};
use crate::base::meter::MILLISECOND;
use crate::base::watch::{OUT_OF_MEMORY, Watch};
use crate::base::{allowance, memory};
use crate::search::{Absence, Depth, Effort, Efforts, Findings, Observer, Settings, Task, engines};

/// How often the limits are looked at.
const TICK: Duration = Duration::from_millis(5);
/// A search that ends sooner than this is not worth a journal.
const JOURNAL_AFTER: Duration = Duration::from_millis(500);
/// After a stop, an engine that holds no more than this is asked for a spare proof.
const SPARE_FROM_BYTES: u64 = 32 << 20;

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
    /// All that it has done.
    work: u64,
    /// The depth whose proof it would give if told to conclude.
    proved: Option<Depth>,
    /// The memory that it last said it holds.
    bytes: u64,
    outlook: Outlook,
    /// Why it gave up, if it did.
    gave_up: Option<String>,
}

enum Thread {
    /// It starts with the first command, so an engine that joins late costs nothing until then.
    NotStarted,
    Started(MemberId),
    Left,
}

impl Runner {
    fn new(config: EngineConfig) -> Self {
        Self {
            config,
            thread: Thread::NotStarted,
            quota: 0,
            work: 0,
            proved: None,
            bytes: 0,
            outlook: Outlook::default(),
            gave_up: None,
        }
    }

    fn effort(&self) -> Effort {
        Effort {
            engine: self.config.name,
            work: self.quota,
            tally: self.outlook.latest().tally,
            unit: self.config.unit,
            is_shrinking: self.outlook.is_shrinking(),
            depth: self.outlook.latest().depth,
            gave_up: self.gave_up.clone(),
        }
    }

    fn standing(&self) -> Option<Standing<'_>> {
        let Self { config, outlook, .. } = self;
        (!self.has_left()).then_some(Standing { config, outlook })
    }

    fn has_started(&self) -> bool {
        !matches!(self.thread, Thread::NotStarted)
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
    let started = race.runners.iter().filter(|runner| runner.has_started());
    let engines: Vec<Effort> = started.map(Runner::effort).collect();
    race.findings.efforts = Efforts { engines, elapsed: race.started.elapsed() };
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
        if !self.is_anyone_awaited() && !self.is_any_hunt_starved() {
            let reasons = Some(self.reasons.join("; ")).filter(|reasons| !reasons.is_empty());
            return Err(Error::Stopped(reasons.unwrap_or("no engine can go on".into())));
        }
        if self.settings.patience.is_some_and(|patience| self.findings.clock > patience) {
            return Err(Error::Stopped("the work limit was reached".into()));
        }
        Ok(())
    }

    fn is_anyone_awaited(&self) -> bool {
        let is_timeline_known: bool = self.findings.timeline.is_some();
        let mut present = self.runners.iter().filter(|runner| !runner.has_left());
        present.any(|runner| runner.config.is_awaited(is_timeline_known))
    }

    fn is_any_hunt_starved(&self) -> bool {
        let is_timeline_known: bool = self.findings.timeline.is_some();
        let mut present = self.runners.iter().filter(|runner| !runner.has_left());
        present.any(|runner| runner.config.is_starved(runner.quota, is_timeline_known))
    }

    fn run_round(&mut self, clock: Range<u64>, needed: Depth) -> Result<(), Error> {
        let is_timeline_known: bool = self.findings.timeline.is_some();
        let is_for_witness: bool = self.task.goal.as_ref().is_some_and(|goal| !goal.is_violation());
        let round = Round { clock, needed, is_timeline_known, is_for_witness };
        let mut waiting: Vec<usize> = self.share_out(&round);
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

    /// Raises each engine's quota by its share of a round. Gives the positions of those that have
    /// enough for a turn, with the longest last: starting that one first makes the threads end together.
    fn share_out(&mut self, round: &Round) -> Vec<usize> {
        let standings: Vec<Option<Standing>> = self.runners.iter().map(Runner::standing).collect();
        let given: Vec<u64> = schedule::shares(&standings, round);
        let mut turns: Vec<(u64, usize)> = Vec::new();
        for (position, (runner, share)) in self.runners.iter_mut().zip(given).enumerate() {
            runner.quota += share;
            let turn: u64 = runner.quota.saturating_sub(runner.work);
            if share > 0 && turn >= SHORTEST_TURN {
                turns.push((turn, position));
            }
        }
        turns.sort_unstable();
        turns.into_iter().map(|(_, position)| position).collect()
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

    /// Keeps the deepest proof there is after a stop, and those that are quick to write as spares.
    fn salvage(&mut self, reason: String) -> Result<(), Error> {
        self.findings.add(None, self.checkpoint.take(), None);
        let mut deepest_first: Vec<usize> = (0..self.runners.len()).collect();
        deepest_first.sort_by_key(|&position| Reverse(self.runners[position].proved));
        for position in deepest_first {
            let Runner { proved, bytes, .. } = self.runners[position];
            if proved > self.findings.proved() || (proved.is_some() && bytes <= SPARE_FROM_BYTES) {
                self.conclude(position)?;
            }
        }
        self.findings.stopped = (!self.findings.settle(self.task)).then_some(reason);
        Ok(())
    }
}

/// Talking to the engines.
impl Race<'_> {
    /// Makes an engine give its proof and leave. Unless that settles the task, its memory is free then.
    fn conclude(&mut self, position: usize) -> Result<(), Error> {
        self.command(position, Command::Conclude)?;
        while !self.runners[position].has_left() && !self.findings.settle(self.task) {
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
            Signal::Note(record) => self.observer.noted(&record).map(|()| None),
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
        runner.work = report.work;
        runner.outlook.note(report.work, report.tally, report.proved.max(report.shown));
        self.findings.add(report.timeline, report.absence, Some(runner.config.name));
        self.findings.witnesses.extend(report.witnesses);
        if self.findings.counts.is_none() {
            self.findings.counts = report.counts;
        }
        let Some(halt) = report.left else { return Ok(()) };
        runner.thread = Thread::Left;
        runner.bytes = 0;
        let halt: Halt = if report.is_too_large { Halt::GaveUp(TOO_LARGE.into()) } else { halt };
        self.note_departure(position, halt)
    }

    fn note_reason(&mut self, position: usize, reason: String) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason.clone());
        }
        self.runners[position].gave_up = Some(reason);
    }

    fn note_departure(&mut self, position: usize, halt: Halt) -> Result<(), Error> {
        match halt {
            // One engine's word is not enough to end the race, since the fault may be its own.
            Halt::Invalid(reason) => {
                let is_confirmed: bool = self.reasons.contains(&reason);
                let is_last: bool = !self.is_anyone_awaited();
                let is_empty_handed: bool =
                    self.findings.timeline.is_none() && !self.findings.settle(self.task);
                if is_empty_handed && (is_confirmed || is_last) {
                    return Err(Error::Invalid(reason));
                }
                self.note_reason(position, reason);
            }
            Halt::GaveUp(reason) => self.note_reason(position, reason),
            Halt::Conclude
            | Halt::Quit
            | Halt::TimelineKnown
            | Halt::Overflow
            | Halt::Redundant => {}
        }
        Ok(())
    }
}
