//! One engine's side of the race: it counts its work, and reports what it has each time that its
//! share is used up.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use murphy_checker::base::lookout::Lookout;
use murphy_formats::argument::Argument;
use murphy_formats::timeline::Event;
use num_bigint::BigUint;

use crate::base::allowance;
use crate::base::crew::Link;
use crate::base::meter::{MILLISECOND, WorkMeter};
use crate::base::watch::{Watch, lookout_for};
use crate::search::effort::Tally;
use crate::search::findings::{Absence, Depth, keep_deeper};

/// Why an engine leaves whose proof the format has no room for.
pub const TOO_LARGE: &str = "the proof is too large for a certificate";

/// Why an engine breaks off what it is doing.
#[derive(Clone, Debug)]
pub enum Halt {
    /// The race wants the proof of the depth that the engine last reported.
    Conclude,
    /// The race is over.
    Quit,
    /// A timeline is known, and the engine asked to be told.
    TimelineKnown,
    /// Saturation has passed a ceiling, so its relaxation may be infinite.
    Overflow,
    /// Another engine of the race does the very same.
    Redundant,
    /// The engine cannot go on, for this reason.
    GaveUp(String),
    /// The model is ill-formed in a way that only running it shows.
    Invalid(String),
}

impl From<murphy_checker::Error> for Halt {
    fn from(error: murphy_checker::Error) -> Self {
        match error {
            murphy_checker::Error::Limit(reason) => Self::GaveUp(reason),
            other => Self::Invalid(other.to_string()),
        }
    }
}

/// What an engine has come by since its last report.
#[derive(Default)]
pub struct EngineReport {
    /// A timeline that reaches the goal.
    pub timeline: Option<Vec<Event>>,
    /// Timelines that end where a `reachable` is true, each after that property's position.
    pub witnesses: Vec<(usize, Vec<Event>)>,
    /// A finished proof.
    pub absence: Option<Absence>,
    /// How many states are first reached at each depth, or in all if depth does not matter.
    pub counts: Option<Vec<BigUint>>,
    /// The depth whose proof the engine would give if told to conclude.
    pub proved: Option<Depth>,
    /// The greatest depth that it has handed a proof over for, or has tried to.
    pub shown: Option<Depth>,
    /// Whether it had a proof that no certificate can hold.
    pub is_too_large: bool,
    /// All the work that it has done. Work that comes in one piece may take that past its quota.
    pub work: u64,
    /// The memory that it holds, by its own estimate.
    pub bytes: u64,
    /// How far it has got, if that has changed.
    pub tally: Option<Tally>,
    /// Why it has left the race, if it has.
    pub left: Option<Halt>,
}

/// From an engine to the race.
pub enum Signal {
    /// The engine at this position has paused or left.
    Report { position: usize, report: EngineReport },
    /// A proof for the journal. When it comes depends on the clock, so it never decides the race.
    Checkpoint(Absence),
    /// A record for the journal, which only the engine that wrote it can read.
    Note(Vec<u8>),
}

/// From the race to an engine.
pub enum Command {
    /// Run until the `quota` of work is done in all, or the `needed` depth is proved.
    Run { quota: u64, needed: Depth, is_timeline_known: bool },
    /// Give the proof, and leave.
    Conclude,
}

/// What the race tells every engine at once, while they run.
pub struct SharedFlags {
    /// Tells them to pause.
    pub alarm: AtomicBool,
    /// Proofs of this depth or more are wanted for the journal.
    pub checkpoint_from: AtomicU64,
}

impl Default for SharedFlags {
    fn default() -> Self {
        Self { alarm: AtomicBool::new(false), checkpoint_from: AtomicU64::new(u64::MAX) }
    }
}

/// An engine's link to the race.
pub struct EngineHandle {
    position: usize,
    flags: Arc<SharedFlags>,
    link: Link<Command, Signal>,
    /// Whether the engine has stopped searching, and only writes its proof.
    is_handing_in: Arc<AtomicBool>,
    meter: WorkMeter,
    quota: Cell<u64>,
    needed: Cell<Depth>,
    heeds_timelines: Cell<bool>,
    /// The halt that made [`poll`](Self::poll) fail.
    halt: RefCell<Option<Halt>>,
    report: RefCell<EngineReport>,
    /// The number last given to [`tally_chart`](Self::tally_chart).
    charted_states: Cell<u64>,
}

impl EngineHandle {
    /// The handle of the engine at `position` in the race.
    pub fn new(position: usize, flags: Arc<SharedFlags>, link: Link<Command, Signal>) -> Self {
        Self {
            position,
            flags,
            link,
            is_handing_in: Arc::default(),
            meter: WorkMeter::new(MILLISECOND),
            quota: Cell::new(0),
            needed: Cell::new(Depth::Every),
            heeds_timelines: Cell::new(false),
            halt: RefCell::new(None),
            report: RefCell::default(),
            charted_states: Cell::new(0),
        }
    }

    /// What ends the engine's search if it is too long in the checker's code to pause in time. It
    /// then lets the engine write its proof.
    pub fn lookout(&self, watch: Watch) -> Lookout {
        let is_handing_in = Arc::clone(&self.is_handing_in);
        lookout_for(move || {
            let reason = watch.overdue(is_handing_in.load(Ordering::Relaxed))?;
            is_handing_in.store(true, Ordering::Relaxed);
            allowance::set_handing_in(true);
            Some(reason)
        })
    }

    /// Waits until the race tells the engine to run.
    pub fn await_command(&self) -> Result<(), Halt> {
        match self.link.receive() {
            Some(Command::Run { quota, needed, is_timeline_known }) => {
                self.quota.set(quota);
                self.needed.set(needed);
                // Work that was done in one piece may have used up the new quota already.
                self.meter.poll_by(0);
                if is_timeline_known && self.heeds_timelines.take() {
                    return Err(Halt::TimelineKnown);
                }
                Ok(())
            }
            Some(Command::Conclude) => {
                self.is_handing_in.store(true, Ordering::Relaxed);
                Err(Halt::Conclude)
            }
            None => Err(Halt::Quit),
        }
    }

    /// Counts work, and pauses if the engine's share is used up.
    #[inline]
    pub fn spend(&self, work: u64) -> Result<(), Halt> {
        self.meter.spend(work, |_| self.pause_if_asked())
    }

    #[cold]
    fn pause_if_asked(&self) -> Result<(), Halt> {
        self.link.give_way();
        if self.work() >= self.quota.get() || self.flags.alarm.load(Ordering::Relaxed) {
            return self.pause();
        }
        self.meter.poll_by(self.quota.get());
        Ok(())
    }

    /// [`spend`](Self::spend), for the solver and the sampler, which know of no race. If they fail,
    /// [`cause`](Self::cause) says why.
    pub fn poll(&self, work: u64) -> Result<(), crate::Error> {
        self.spend(work).map_err(|halt| {
            self.halt.replace(Some(halt));
            crate::Error::Stopped("the race is over".into())
        })
    }

    /// The halt behind an error that may have come from [`poll`](Self::poll).
    pub fn cause(&self, error: crate::Error) -> Halt {
        self.halt.take().unwrap_or_else(|| match error {
            crate::Error::Stopped(reason) => Halt::GaveUp(reason),
            other => Halt::Invalid(other.to_string()),
        })
    }

    /// The work done so far.
    pub fn work(&self) -> u64 {
        self.meter.total()
    }

    /// The depth that would end the race if it were proved.
    pub fn needed(&self) -> Depth {
        self.needed.get()
    }

    /// Says whether the engine wants to be halted once a timeline is known.
    pub fn heed_timelines(&self, heed: bool) {
        self.heeds_timelines.set(heed);
    }

    /// Notes how much memory the engine holds.
    pub fn holds(&self, bytes: usize) {
        self.report.borrow_mut().bytes = bytes as u64;
    }

    /// Notes how far the engine has got. The race shares its work out by this.
    #[inline]
    pub fn tally(&self, tally: Tally) {
        self.report.borrow_mut().tally = Some(tally);
    }

    /// The same for an engine that lists only the `states` of single nodes. Those that are new since
    /// the last call count as waiting, unless the chart is closed.
    pub fn tally_chart(&self, states: usize, is_closed: bool) {
        let stored = states as u64;
        let new: u64 = stored.saturating_sub(self.charted_states.replace(stored));
        self.tally(Tally { stored, waiting: if is_closed { 0 } else { new.max(1) } });
    }

    /// Notes the depth that the engine can prove now. `proof` gives that proof, if the journal
    /// wants it and the engine thinks it worth the time.
    pub fn proved(
        &self,
        depth: Depth,
        proof: impl FnOnce() -> Option<Absence>,
    ) -> Result<(), Halt> {
        self.report.borrow_mut().proved = Some(depth);
        if depth >= self.needed() {
            return self.pause();
        }
        if depth >= Depth::UpTo(self.flags.checkpoint_from.load(Ordering::Relaxed))
            && let Some(absence) = proof().filter(fits_format)
        {
            self.link.send(Signal::Checkpoint(absence));
        }
        Ok(())
    }

    /// Puts a record in the journal. A later run finds it among its settings' `notes`.
    pub fn note(&self, record: Vec<u8>) {
        self.link.send(Signal::Note(record));
    }

    /// Hands over the proof of an engine that is about to forget it.
    pub fn hand_over(&self, absence: Option<Absence>) {
        let mut report = self.report.borrow_mut();
        let proved: Option<Depth> = report.proved.take();
        report.shown = report.shown.max(proved);
        match absence {
            Some(absence) if !fits_format(&absence) => report.is_too_large = true,
            fitting => keep_deeper(&mut report.absence, fitting),
        }
    }

    /// Sends the proof that was handed over at once, so that the race need not wait while the engine
    /// frees its tables.
    pub fn send_proof(&self) {
        let absence: Option<Absence> = self.report.borrow_mut().absence.take();
        if absence.is_some() {
            let EngineReport { shown, bytes, .. } = *self.report.borrow();
            self.send(EngineReport { absence, shown, bytes, ..EngineReport::default() });
        }
    }

    /// Reports a timeline that reaches the goal.
    pub fn found(&self, timeline: Vec<Event>) -> Result<(), Halt> {
        self.report.borrow_mut().timeline = Some(timeline);
        self.pause()
    }

    /// Notes a timeline that ends where the `reachable` at this position is true.
    pub fn witnessed(&self, property: usize, timeline: Vec<Event>) {
        self.report.borrow_mut().witnesses.push((property, timeline));
    }

    /// Reports the numbers of states.
    pub fn counted(&self, counts: Vec<BigUint>) -> Result<(), Halt> {
        self.report.borrow_mut().counts = Some(counts);
        self.pause()
    }

    /// Makes the last report.
    pub fn leave(&self, halt: Halt) {
        let report = EngineReport { left: Some(halt), proved: None, ..self.report.take() };
        self.send(report);
    }

    fn pause(&self) -> Result<(), Halt> {
        let report: EngineReport = self.report.take();
        let EngineReport { proved, bytes, .. } = report;
        self.report.replace(EngineReport { proved, bytes, ..EngineReport::default() });
        self.send(report);
        self.await_command()
    }

    fn send(&self, report: EngineReport) {
        let report = EngineReport { work: self.work(), ..report };
        self.link.send(Signal::Report { position: self.position, report });
    }
}

/// The checker rejects a head past the format's size, which would look like a bug in the engine.
fn fits_format(absence: &Absence) -> bool {
    Argument::parse(&absence.bytes).is_ok()
}
