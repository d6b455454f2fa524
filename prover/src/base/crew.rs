//! Blocking functions that take commands and send signals, with or without threads.
//!
//! With several jobs each member of a crew has a thread. With one, each is a coroutine with a stack
//! of its own, and runs only while the crew's owner listens. The members cannot tell the difference.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use corosensei::{Coroutine, CoroutineResult, Yielder};
use murphy_checker::base::lookout::{self, Lookout};

use super::threads;
use super::watch::Watch;
use crate::Error;

/// A coroutine lets its owner look at the limits this often.
const TURN: Duration = Duration::from_millis(5);

/// Names a member of a crew.
#[derive(Clone, Copy, Debug)]
pub struct MemberId(usize);

/// Members that take commands of type `C` and send signals of type `S`.
pub struct Crew<C, S> {
    has_threads: bool,
    watch: Watch,
    /// For each member, where its commands go.
    commands: Vec<Sender<C>>,
    /// Each member gets a clone of this.
    signal_sender: Sender<S>,
    signals: Receiver<S>,
    threads: Vec<JoinHandle<()>>,
    coroutines: Vec<Suspended>,
}

/// A member that is a coroutine.
struct Suspended {
    coroutine: Coroutine<(), Pause, ()>,
    /// A lookout belongs to a thread, so each coroutine's own is kept here between its turns.
    lookout: Option<Lookout>,
    can_run: bool,
}

/// Why a coroutine gives way.
#[derive(PartialEq, Eq)]
enum Pause {
    AwaitsCommand,
    TurnIsOver,
}

/// A member's link to its crew.
pub struct Link<C, S> {
    commands: Receiver<C>,
    signals: Sender<S>,
    /// It is null on a thread.
    yielder: *const Yielder<(), Pause>,
    turn_began: Cell<Instant>,
}

impl<C: Send + 'static, S: Send + 'static> Crew<C, S> {
    /// A crew with no members, which share the memory that `watch` allows.
    pub fn new(jobs: usize, watch: Watch) -> Self {
        let (signal_sender, signals) = mpsc::channel();
        Self {
            has_threads: jobs > 1,
            watch,
            commands: Vec::new(),
            signal_sender,
            signals,
            threads: Vec::new(),
            coroutines: Vec::new(),
        }
    }

    /// Adds a member, which must return once [`Link::receive`] gives nothing.
    ///
    /// # Safety
    ///
    /// `body` must keep its link to itself, and have dropped it by the time that it returns.
    pub unsafe fn start(
        &mut self,
        body: impl FnOnce(Link<C, S>) + Send + 'static,
    ) -> Result<MemberId, Error> {
        let (sender, commands) = mpsc::channel();
        let signals = self.signal_sender.clone();
        let run = move |yielder: *const Yielder<(), Pause>| {
            body(Link { commands, signals, yielder, turn_began: Instant::now().into() });
        };
        if self.has_threads {
            self.threads.push(threads::start(move || run(std::ptr::null()))?);
        } else {
            let enter = move |yielder: &Yielder<(), Pause>, ()| run(yielder);
            let coroutine = Coroutine::with_stack(threads::big_stack()?, enter);
            self.coroutines.push(Suspended { coroutine, lookout: None, can_run: true });
        }
        self.commands.push(sender);
        Ok(MemberId(self.commands.len() - 1))
    }

    /// Sends a member a command. One that has returned ignores it.
    pub fn tell(&mut self, MemberId(member): MemberId, command: C) {
        let _ = self.commands[member].send(command);
        if let Some(suspended) = self.coroutines.get_mut(member) {
            suspended.can_run = !suspended.coroutine.done();
        }
    }

    /// The next signal, or none if about `patience` passes first.
    pub fn listen(&mut self, patience: Duration) -> Option<S> {
        let Some(next) = self.coroutines.iter_mut().find(|suspended| suspended.can_run) else {
            return self.signals.recv_timeout(patience).ok();
        };
        next.take_turn();
        self.signals.try_recv().ok()
    }
}

impl<C, S> Drop for Crew<C, S> {
    /// Has every member return. Threads free their tables while the owner goes on, unless the owner
    /// may need that memory.
    fn drop(&mut self) {
        self.commands.clear();
        // Dropping an unfinished coroutine would unwind it, perhaps through the solver's C++.
        for mut suspended in self.coroutines.drain(..) {
            while !suspended.coroutine.done() {
                suspended.take_turn();
            }
        }
        if self.watch.is_memory_scarce() {
            // A member's panic has been printed, and its result is no longer wanted.
            self.threads.drain(..).for_each(|thread| drop(thread.join()));
            self.watch.tidy();
        }
    }
}

impl Suspended {
    fn take_turn(&mut self) {
        let paused = lookout::during(self.lookout.take(), || {
            let paused = self.coroutine.resume(());
            self.lookout = lookout::current();
            paused
        });
        self.can_run = paused == CoroutineResult::Yield(Pause::TurnIsOver);
    }
}

impl<C, S> Link<C, S> {
    /// Waits for the next command. There is none once the crew is gone.
    pub fn receive(&self) -> Option<C> {
        if self.yielder.is_null() {
            return self.commands.recv().ok();
        }
        loop {
            match self.commands.try_recv() {
                Ok(command) => return Some(command),
                Err(TryRecvError::Disconnected) => return None,
                Err(TryRecvError::Empty) => self.pause(Pause::AwaitsCommand),
            }
        }
    }

    /// Sends a signal. If the crew is gone, the next [`receive`](Self::receive) says so.
    pub fn send(&self, signal: S) {
        let _ = self.signals.send(signal);
    }

    /// Lets the crew's owner run for a moment, if it has waited long. Call it often in long work.
    pub fn give_way(&self) {
        if !self.yielder.is_null() && self.turn_began.get().elapsed() > TURN {
            self.pause(Pause::TurnIsOver);
        }
    }

    fn pause(&self, why: Pause) {
        // SAFETY: the callers have seen that it is not null. The yielder lasts until the member's
        // body returns, and whoever started the member has promised that the link does not.
        unsafe { &*self.yielder }.suspend(why);
        self.turn_began.set(Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::thread::{self, ThreadId};
    use std::time::Duration;

    use super::{Crew, Link, Watch};

    #[test]
    fn members_keep_their_state_between_commands_and_need_a_thread_only_for_more_jobs() {
        for jobs in [1, 2] {
            let held = Arc::new(());
            let mut crew = Crew::new(jobs, Watch { deadline: None, memory: Some(1) });
            let members = [10, 20].map(|mut sum: u32| {
                let held = Arc::clone(&held);
                let body = move |link: Link<u32, (u32, ThreadId)>| {
                    while let Some(number) = link.receive() {
                        sum += number;
                        link.send((sum, thread::current().id()));
                    }
                    drop(held);
                };
                // SAFETY: the link stays in the body.
                unsafe { crew.start(body) }.unwrap()
            });
            for (member, expected) in [(0, 11), (1, 21), (0, 12)] {
                crew.tell(members[member], 1);
                let (sum, place) = crew.listen(Duration::from_secs(60)).unwrap();
                assert_eq!((sum, place == thread::current().id()), (expected, jobs == 1));
            }
            drop(crew);
            assert_eq!(Arc::strong_count(&held), 1);
        }
    }
}
