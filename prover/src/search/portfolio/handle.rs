//! One engine's side of the race: it counts its work, and reports what it has each time that its
//! share is used up.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender};

use murphy_formats::timeline::Event;
use num_bigint::BigUint;

use crate::search::{Absence, Depth};

/// Work is counted in units of 10 to 40 ns. This many are called a millisecond of it.
pub const MILLISECOND: u64 = 100_000;

/// Why an engine leaves its search.
#[derive(Clone, Debug)]
pub enum Halt {
    /// The race wants the proof of the depth that the engine last reported.
    Conclude,
    /// The race is over.
    Quit,
    /// A timeline is known, and the engine asked to be told.
    Bounded,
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

/// What a lane has come by since its last report.
#[derive(Default)]
pub struct EngineReport {
    /// A timeline that ends in what is looked for.
    pub timeline: Option<Vec<Event>>,
    /// Timelines that end where a `reachable` is true, with its position.
    pub witnesses: Vec<(usize, Vec<Event>)>,
    /// A finished proof.
    pub absence: Option<Absence>,
    /// How many states are first reached at each depth, or in all if depth does not matter.
    pub counts: Option<Vec<BigUint>>,
    /// The depth whose proof the engine would give if told to conclude.
    pub proved: Option<Depth>,
    /// The memory that it holds, by its own estimate.
    pub bytes: u64,
    /// Why it has left the race, if it has.
    pub left: Option<Halt>,
}

/// From a lane to the race.
pub enum Signal {
    /// The lane at this position has paused or left.
    Report(usize, EngineReport),
    /// A proof for the journal. When it comes depends on the clock, so it never decides the race.
    Checkpoint(Absence),
}

/// From the race to a lane.
pub enum Order {
    /// Run until the `quota` of work is done in all, or the `needed` depth is proved. `bounded` says
    /// whether a timeline is known.
    Go { quota: u64, needed: Depth, bounded: bool },
    /// Give the proof, and leave.
    Conclude,
}

/// What all lanes share.
#[derive(Default)]
pub struct SharedFlags {
    /// Tells every lane to pause at once.
    pub alarm: AtomicBool,
    /// Proofs of this depth or more are wanted for the journal.
    pub checkpoint_from: AtomicU64,
}

/// An engine's link to the race.
pub struct EngineHandle {
    position: usize,
    board: Arc<SharedFlags>,
    signals: Sender<Signal>,
    orders: Receiver<Order>,
    work: Cell<u64>,
    quota: Cell<u64>,
    /// The work at which to look at the quota and the alarm again.
    next_look: Cell<u64>,
    needed: Cell<Depth>,
    heeds_timelines: Cell<bool>,
    halt: RefCell<Option<Halt>>,
    news: RefCell<EngineReport>,
}

impl EngineHandle {
    /// A lane that waits for its first order in [`start`](Self::start).
    pub fn new(
        position: usize,
        board: Arc<SharedFlags>,
        signals: Sender<Signal>,
        orders: Receiver<Order>,
    ) -> Self {
        let (work, quota, next_look) = Default::default();
        let (heeds_timelines, halt, news) = Default::default();
        Self {
            position,
            board,
            signals,
            orders,
            work,
            quota,
            next_look,
            needed: Depth::Every.into(),
            heeds_timelines,
            halt,
            news,
        }
    }

    /// Waits for the first order.
    pub fn start(&self) -> Result<(), Halt> {
        self.obey()
    }

    /// Counts work, and pauses if the lane's share is used up.
    #[inline]
    pub fn spend(&self, work: u64) -> Result<(), Halt> {
        self.work.set(self.work.get() + work);
        if self.work.get() < self.next_look.get() { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&self) -> Result<(), Halt> {
        if self.work.get() >= self.quota.get() || self.board.alarm.load(Ordering::Relaxed) {
            return self.pause();
        }
        self.next_look.set(self.quota.get().min(self.work.get() + MILLISECOND));
        Ok(())
    }

    /// [`spend`](Self::spend), for code that has an error type of its own. If that fails,
    /// [`cause`](Self::cause) says why.
    pub fn poll(&self, work: u64) -> Result<(), crate::Error> {
        self.spend(work).map_err(|halt| {
            self.halt.replace(Some(halt));
            crate::Error::Stopped("the race is over".into())
        })
    }

    /// The halt behind an error that may have come from [`poll`](Self::poll).
    pub fn cause(&self, error: impl Into<crate::Error>) -> Halt {
        self.halt.take().unwrap_or_else(|| match error.into() {
            crate::Error::Stopped(reason) => Halt::GaveUp(reason),
            other => Halt::Invalid(other.to_string()),
        })
    }

    /// The work done so far.
    pub fn work(&self) -> u64 {
        self.work.get()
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
        self.news.borrow_mut().bytes = bytes as u64;
    }

    /// Notes the depth that the engine can prove now; `proof` gives that proof, for the journal.
    pub fn proved(
        &self,
        depth: Depth,
        proof: impl FnOnce() -> Option<Absence>,
    ) -> Result<(), Halt> {
        self.news.borrow_mut().proved = Some(depth);
        if depth >= self.needed() {
            return self.pause();
        }
        if depth >= Depth::UpTo(self.board.checkpoint_from.load(Ordering::Relaxed))
            && let Some(absence) = proof()
        {
            // If the race is over, the next pause says so.
            let _ = self.signals.send(Signal::Checkpoint(absence));
        }
        Ok(())
    }

    /// Hands over the proof of an engine that is about to forget it.
    pub fn bank(&self, absence: Option<Absence>) {
        let mut news = self.news.borrow_mut();
        news.proved = None;
        if absence.as_ref().map(|new| new.depth) > news.absence.as_ref().map(|old| old.depth) {
            news.absence = absence;
        }
    }

    /// Reports a timeline.
    pub fn found(&self, timeline: Vec<Event>) -> Result<(), Halt> {
        self.news.borrow_mut().timeline = Some(timeline);
        self.pause()
    }

    /// Notes a timeline that ends where the `reachable` at this position is true.
    pub fn witnessed(&self, property: usize, timeline: Vec<Event>) {
        self.news.borrow_mut().witnesses.push((property, timeline));
    }

    /// Reports the numbers of states.
    pub fn counted(&self, counts: Vec<BigUint>) -> Result<(), Halt> {
        self.news.borrow_mut().counts = Some(counts);
        self.pause()
    }

    /// Makes the last report.
    pub fn leave(&self, halt: Halt) {
        let news = EngineReport { left: Some(halt), proved: None, ..self.news.take() };
        let _ = self.signals.send(Signal::Report(self.position, news));
    }

    fn pause(&self) -> Result<(), Halt> {
        let news = self.news.take();
        self.news.replace(EngineReport {
            proved: news.proved,
            bytes: news.bytes,
            ..EngineReport::default()
        });
        self.signals.send(Signal::Report(self.position, news)).map_err(|_| Halt::Quit)?;
        self.obey()
    }

    fn obey(&self) -> Result<(), Halt> {
        match self.orders.recv() {
            Ok(Order::Go { quota, needed, bounded }) => {
                self.quota.set(quota);
                self.needed.set(needed);
                self.next_look.set(0);
                if bounded && self.heeds_timelines.take() { Err(Halt::Bounded) } else { Ok(()) }
            }
            Ok(Order::Conclude) => Err(Halt::Conclude),
            Err(_) => Err(Halt::Quit),
        }
    }
}
