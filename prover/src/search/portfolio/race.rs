//! Runs engines side by side, in rounds of counted work.
//!
//! In a round each lane gets its share of work, on as many threads as are allowed. What lanes
//! report is looked at only between rounds, in the lanes' order. So the result depends on neither
//! the clock nor the number of threads, unless a limit stops the race.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crate::Error;
use crate::base::threads;
use crate::base::watch::{Watch, resident_bytes};
use crate::search::portfolio::handle::{
    EngineHandle, EngineReport, Halt, MILLISECOND, Order, SharedFlags, Signal,
};
use crate::search::portfolio::schedule::EngineConfig;
use crate::search::{Depth, Findings, Observer, Settings, Task, engines};

/// How often the limits are looked at.
const TICK: Duration = Duration::from_millis(5);
/// A search that ends sooner than this is not worth a journal.
const JOURNAL_AFTER: Duration = Duration::from_millis(500);

struct Runner {
    entrant: EngineConfig,
    /// There is none before the lane has started.
    orders: Option<Sender<Order>>,
    quota: u64,
    proved: Option<Depth>,
    bytes: u64,
    left: bool,
}

struct Race<'a> {
    task: &'a Task,
    settings: &'a Settings,
    observer: &'a mut dyn Observer,
    board: Arc<SharedFlags>,
    signals: (Sender<Signal>, Receiver<Signal>),
    runners: Vec<Runner>,
    findings: Findings,
    /// The deepest proof that was sent for the journal.
    checkpoint: Option<crate::search::Absence>,
    started: Instant,
    /// Why lanes gave up.
    reasons: Vec<String>,
}

/// Races `entrants` until `findings` settle the task, all have left, or a limit is reached.
pub fn run(
    task: &Task,
    entrants: Vec<EngineConfig>,
    findings: Findings,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Findings, Error> {
    let runner =
        |entrant| Runner { entrant, orders: None, quota: 0, proved: None, bytes: 0, left: false };
    let mut race = Race {
        task,
        settings,
        observer,
        board: Arc::new(SharedFlags { checkpoint_from: u64::MAX.into(), ..SharedFlags::default() }),
        signals: mpsc::channel(),
        runners: entrants.into_iter().map(runner).collect(),
        findings,
        checkpoint: None,
        started: Instant::now(),
        reasons: Vec::new(),
    };
    match race.rounds() {
        Ok(()) => {}
        Err(Error::Stopped(reason)) => race.salvage(reason)?,
        Err(error) => return Err(error),
    }
    Ok(race.findings)
}

impl Race<'_> {
    fn rounds(&mut self) -> Result<(), Error> {
        loop {
            let needed = self.findings.needed(self.task);
            let ready = |runner: &Runner| needed.is_some() && runner.proved >= needed;
            if !self.findings.settle(self.task)
                && let Some(position) = self.runners.iter().position(ready)
            {
                self.conclude(position)?;
            }
            let Some(needed) = needed.filter(|_| !self.findings.settle(self.task)) else {
                return Ok(());
            };
            let bounded = self.findings.timeline.is_some();
            if self.runners.iter().all(|runner| runner.left || !runner.entrant.serves(bounded)) {
                return Err(Error::Stopped(self.reasons.join("; ")));
            }
            let clock = self.findings.clock;
            if self.settings.patience.is_some_and(|patience| clock > patience) {
                return Err(Error::Stopped("the work limit was reached".into()));
            }
            // Long enough to pay for the switches, and short enough to waste little after a win.
            let length = (clock / 8).clamp(MILLISECOND / 2, 100 * MILLISECOND);
            self.round(clock..clock + length, needed)?;
            self.findings.clock += length;
            self.observer.progress(
                &self.findings,
                self.runners.iter().filter_map(|runner| runner.proved).max(),
            )?;
        }
    }

    fn round(&mut self, clock: Range<u64>, needed: Depth) -> Result<(), Error> {
        let bounded = self.findings.timeline.is_some();
        let mut waiting: Vec<(u64, usize)> = Vec::new();
        for (position, runner) in
            self.runners.iter_mut().enumerate().filter(|(_, runner)| !runner.left)
        {
            let share = runner.entrant.share(&clock, bounded);
            runner.quota += share;
            waiting.extend((share > 0).then_some((share, position)));
        }
        // The largest share starts first, so that the threads end together.
        waiting.sort_unstable();
        let mut reports: Vec<(usize, EngineReport)> = Vec::new();
        let (mut running, mut stop) = (0usize, self.over_limit().err());
        while running > 0 || (stop.is_none() && !waiting.is_empty()) {
            if running < self.settings.limits.jobs
                && stop.is_none()
                && let Some((_, position)) = waiting.pop()
            {
                let quota = self.runners[position].quota;
                self.order(position, Order::Go { quota, needed, bounded })?;
                running += 1;
            } else if let Some(report) = self.listen()? {
                reports.push(report);
                running -= 1;
            } else if stop.is_none() {
                stop = self.over_limit().err();
                self.board.alarm.store(stop.is_some(), Ordering::Relaxed);
            }
        }
        self.board.alarm.store(false, Ordering::Relaxed);
        reports.sort_by_key(|report| report.0);
        reports.into_iter().try_for_each(|(position, news)| self.take(position, news))?;
        match stop {
            _ if self.findings.settle(self.task) => Ok(()),
            Some(Pressure::Memory) => self.evict(),
            Some(Pressure::Stop(error)) => Err(error),
            None => Ok(()),
        }
    }

    fn over_limit(&self) -> Result<(), Pressure> {
        let watch = self.settings.watch;
        Watch { memory: None, ..watch }.check().map_err(Pressure::Stop)?;
        // Room is kept for the largest lane's tables to double, and for writing out a proof.
        let reserve = self.runners.iter().map(|runner| runner.bytes).max().unwrap_or(0) / 2;
        match watch.memory {
            Some(limit) if resident_bytes() + reserve > limit - limit / 8 => Err(Pressure::Memory),
            _ => Ok(()),
        }
    }

    /// Ends the lane that holds the most memory, so that the others can go on.
    fn evict(&mut self) -> Result<(), Error> {
        let reason = "the memory limit was reached";
        let started =
            (0..self.runners.len()).filter(|&position| self.runners[position].orders.is_some());
        let Some(largest) = started.max_by_key(|&position| self.runners[position].bytes) else {
            return Err(Error::Stopped(reason.into()));
        };
        self.reasons = vec![reason.into()];
        self.conclude(largest)?;
        release_freed_memory();
        Ok(())
    }

    /// Keeps the deepest proof there is, after a stop.
    fn salvage(&mut self, reason: String) -> Result<(), Error> {
        let checkpoint = self.checkpoint.take();
        self.findings.add(None, checkpoint);
        let deepest = (0..self.runners.len()).max_by_key(|&position| self.runners[position].proved);
        let have = self.findings.absence.as_ref().map(|absence| absence.depth);
        if let Some(position) = deepest.filter(|&position| self.runners[position].proved > have) {
            self.conclude(position)?;
        }
        self.findings.stopped = (!self.findings.settle(self.task)).then_some(reason);
        Ok(())
    }

    fn conclude(&mut self, position: usize) -> Result<(), Error> {
        self.order(position, Order::Conclude)?;
        while !self.runners[position].left {
            if let Some((position, news)) = self.listen()? {
                self.take(position, news)?;
            }
        }
        Ok(())
    }

    /// Gives an order to a lane, whose thread starts with its first.
    fn order(&mut self, position: usize, order: Order) -> Result<(), Error> {
        let runner = &mut self.runners[position];
        if runner.orders.is_none() {
            let (orders, inbox) = mpsc::channel();
            let (board, signals) = (self.board.clone(), self.signals.0.clone());
            let (task, limits, plan) =
                (self.task.clone(), self.settings.clone(), runner.entrant.plan);
            let work = move || {
                engines::run(
                    plan,
                    &task,
                    &limits,
                    EngineHandle::new(position, board, signals, inbox),
                )
            };
            // It is never joined: a lane that has lost frees its tables while the checker runs.
            threads::detach(work)?;
            runner.orders = Some(orders);
        }
        // A lane takes orders until it has reported that it left.
        let _ = runner.orders.as_ref().map(|orders| orders.send(order));
        Ok(())
    }

    /// The next report, or none if a tick passes first.
    fn listen(&mut self) -> Result<Option<(usize, EngineReport)>, Error> {
        if self.settings.journal && self.started.elapsed() > JOURNAL_AFTER {
            let kept = [&self.checkpoint, &self.findings.absence].into_iter().flatten();
            let from = kept.map(|absence| absence.depth.next()).max().unwrap_or(0);
            self.board.checkpoint_from.store(from, Ordering::Relaxed);
        }
        match self.signals.1.recv_timeout(TICK) {
            Ok(Signal::Report(position, news)) => return Ok(Some((position, news))),
            Ok(Signal::Checkpoint(absence)) => {
                if Some(absence.depth) > self.checkpoint.as_ref().map(|kept| kept.depth) {
                    self.observer.proved(&absence)?;
                    self.checkpoint = Some(absence);
                }
            }
            Err(_) => {}
        }
        Ok(None)
    }

    fn take(&mut self, position: usize, news: EngineReport) -> Result<(), Error> {
        let runner = &mut self.runners[position];
        (runner.proved, runner.bytes) = (news.proved, news.bytes);
        if let Some(halt) = news.left {
            (runner.left, runner.orders, runner.bytes) = (true, None, 0);
            match halt {
                Halt::Invalid(reason) => return Err(Error::Invalid(reason)),
                Halt::GaveUp(reason) if !reason.is_empty() && !self.reasons.contains(&reason) => {
                    self.reasons.push(reason)
                }
                _ => {}
            }
        }
        self.findings.add(news.timeline, news.absence);
        self.findings.witnesses.extend(news.witnesses);
        self.findings.counts = self.findings.counts.take().or(news.counts);
        Ok(())
    }
}

enum Pressure {
    Memory,
    Stop(Error),
}

/// glibc keeps small blocks that were freed, which would still count against the limit.
fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` takes no pointer, and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
