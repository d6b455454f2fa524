//! The searches with decision diagrams, which take turns with the explicit one.
//!
//! There is one for each order of the cells. A turn is a quota of counted work, and what they have
//! found is looked at only between turns. So no result depends on the clock or the number of threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::Error;
use crate::base::crew::{Crew, MemberId};
use crate::search::Depth;
use crate::search::diagrams::Order;
use crate::search::engines::narrowing::{self, Assignment, News};
use crate::search::portfolio::handle::{Command, EngineHandle, Halt, SharedFlags, Signal};

/// How often the limits are looked at.
const TICK: Duration = Duration::from_millis(5);

struct Member {
    id: MemberId,
    news: Receiver<News>,
    quota: u64,
    is_saturated: bool,
    has_left: bool,
}

pub struct Rivals {
    assignment: Assignment,
    flags: Arc<SharedFlags>,
    crew: Crew<Command, Signal>,
    members: Vec<Member>,
    /// All the work that they have been allowed.
    pub work: u64,
}

impl Rivals {
    pub fn start(assignment: Assignment) -> Result<Self, Error> {
        let (jobs, watch) = (assignment.settings.limits.jobs, assignment.settings.watch);
        let (flags, mut crew) = (Arc::<SharedFlags>::default(), Crew::new(jobs, watch));
        let mut members: Vec<Member> = Vec::new();
        for (position, order) in [Order::Sender, Order::Recipient].into_iter().enumerate() {
            let (sender, news) = mpsc::channel();
            let (assignment, flags) = (assignment.clone(), Arc::clone(&flags));
            let body = move |link| {
                let handle = Rc::new(EngineHandle::new(position, flags, link));
                let search = AssertUnwindSafe(|| {
                    handle.await_command()?;
                    watch.during(|| narrowing::run(&assignment, order, &handle, &sender))
                });
                // However it ends, the explicit search goes on.
                let _ = catch_unwind(search);
                handle.leave(Halt::Quit);
            };
            // SAFETY: the link goes only into the handle, which the body drops.
            let id: MemberId = unsafe { crew.start(body) }?;
            members.push(Member { id, news, quota: 0, is_saturated: false, has_left: false });
        }
        Ok(Self { assignment, flags, crew, members, work: 0 })
    }

    pub fn have_left(&self) -> bool {
        self.members.iter().all(|member| member.has_left)
    }

    /// Whether one has found all the states.
    pub fn are_saturated(&self) -> bool {
        self.members.iter().any(|member| member.is_saturated && !member.has_left)
    }

    /// Says that the property at this position needs no proof.
    pub fn excuse(&self, position: usize) {
        self.assignment.properties[position].1.store(true, Ordering::Relaxed);
    }

    /// Shares out so much more `work`, and gives the new proofs, each with its property's position.
    pub fn take_turn(&mut self, work: u64) -> Result<Vec<(usize, Vec<u8>)>, Error> {
        self.work += work;
        // The order that has found all the states first has most likely the smaller diagrams.
        let leader = self.members.iter().position(|it| it.is_saturated && !it.has_left);
        let runs = |&position: &usize| {
            !self.members[position].has_left && leader.is_none_or(|leader| leader == position)
        };
        let running: Vec<usize> = (0..self.members.len()).filter(runs).collect();
        for &position in &running {
            let member: &mut Member = &mut self.members[position];
            member.quota += work.div_ceil(running.len() as u64);
            let (quota, needed) = (member.quota, Depth::Every);
            self.crew.tell(member.id, Command::Run { quota, needed, is_timeline_known: false });
        }
        let mut awaited: usize = running.len();
        while awaited > 0 {
            if let Some(Signal::Report { position, report }) = self.crew.listen(TICK) {
                self.members[position].has_left = report.left.is_some();
                awaited -= 1;
            } else {
                self.assignment.settings.watch.check()?;
            }
        }
        Ok(self.gather())
    }

    fn gather(&mut self) -> Vec<(usize, Vec<u8>)> {
        let mut proofs: Vec<(usize, Vec<u8>)> = Vec::new();
        let mut is_finished: bool = false;
        for member in &mut self.members {
            for news in member.news.try_iter() {
                match news {
                    News::Saturated => member.is_saturated = true,
                    News::Proof(position, bytes) => proofs.push((position, bytes)),
                }
            }
            is_finished |= member.is_saturated && member.has_left;
        }
        // What one order has failed to prove, the other cannot either.
        for member in &mut self.members {
            member.has_left |= is_finished;
        }
        proofs
    }
}

impl Drop for Rivals {
    fn drop(&mut self) {
        self.flags.alarm.store(true, Ordering::Relaxed);
    }
}
