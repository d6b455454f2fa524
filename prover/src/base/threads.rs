//! Threads and stacks that are big enough for the deepest model or formula, whoever the caller is.
//!
//! These are std's threads and not a shared pool. Each job has its own number of threads, a job of
//! one thread starts no more, and an engine blocks its thread between rounds of the race.

use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle, Scope, ScopedJoinHandle};

use corosensei::stack::DefaultStack;
use murphy_checker::base::lookout;
use murphy_checker::base::threads::{Stack, adopt};

use super::memory::address_space;
use crate::Error;

/// Under `ulimit -v`, a stack takes one part in this many of the address space.
const STACKS_IN_ADDRESS_SPACE: u64 = 32;
/// And so many threads may share one piece of work, which leaves most of it for tables.
const MOST_JOBS_IN_ADDRESS_SPACE: usize = 6;

/// Diagrams and split trees recurse once for each cell. Only the pages that are touched take memory.
fn stack_bytes() -> usize {
    let share: u64 = address_space().map_or(u64::MAX, |bytes| bytes / STACKS_IN_ADDRESS_SPACE);
    share.clamp(Stack::Ordinary.bytes() as u64, Stack::Deep.bytes() as u64) as usize
}

/// The result of `work` on this stack of so many bytes, which the checker's library is told of. It
/// then needs no thread of its own, and reaches a limit where a shrunk stack could overflow.
fn as_worker<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    let stack: Stack = if bytes >= Stack::Deep.bytes() { Stack::Deep } else { Stack::Ordinary };
    adopt(stack, work)
}

/// As many of `jobs` as there is room for.
fn affordable(jobs: usize) -> usize {
    let is_cramped = jobs > MOST_JOBS_IN_ADDRESS_SPACE && stack_bytes() < Stack::Deep.bytes();
    if is_cramped { MOST_JOBS_IN_ADDRESS_SPACE } else { jobs }
}

/// Starts `work` with this thread's lookout, if the system has a thread to give.
fn start_in<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> R + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, R>> {
    let lookout = lookout::current();
    let bytes: usize = stack_bytes();
    let body = move || as_worker(bytes, || lookout::during(lookout, work));
    Builder::new().stack_size(bytes).spawn_scoped(scope, body).ok()
}

/// The result of a thread. Its panic goes on in the caller.
fn join<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// No lock here is held while a caller's code runs, so a panic leaves none in a bad state.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts `work` on a thread that nobody has to wait for.
pub fn start(work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, Error> {
    let bytes: usize = stack_bytes();
    let started = Builder::new().stack_size(bytes).spawn(move || as_worker(bytes, work));
    started.map_err(|error| Error::Stopped(format!("cannot start a thread: {error}")))
}

/// A stack for a coroutine.
pub fn big_stack() -> Result<DefaultStack, Error> {
    DefaultStack::new(stack_bytes())
        .map_err(|error| Error::Stopped(format!("there is no memory for a stack: {error}")))
}

/// The result of `work` on this thread, on a big stack if the system has one to give.
pub fn on_big_stack<R>(work: impl FnOnce() -> R) -> R {
    on_stack_of(stack_bytes(), work)
}

fn on_stack_of<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    match DefaultStack::new(bytes) {
        Ok(stack) => corosensei::on_stack(stack, || as_worker(bytes, work)),
        Err(_) => work(),
    }
}

/// The result of `work` on each index below `count`, in order, from this thread and `jobs - 1` more.
pub fn in_parallel<R: Send>(count: usize, jobs: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let indices = Mutex::new(0..count);
    let worker = || -> Vec<(usize, R)> {
        std::iter::from_fn(|| lock(&indices).next()).map(|index| (index, work(index))).collect()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> =
            (1..affordable(jobs).min(count)).filter_map(|_| start_in(scope, worker)).collect();
        let mut results = worker();
        results.extend(others.into_iter().flat_map(join));
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The result of `work` on this thread, once `chore` is done too. With several `jobs` another thread
/// does that meanwhile.
pub fn beside<R>(jobs: usize, chore: impl FnOnce() + Send, work: impl FnOnce() -> R) -> R {
    let waiting = Mutex::new(Some(chore));
    let do_chore = || {
        let taken = lock(&waiting).take();
        if let Some(chore) = taken {
            chore();
        }
    };
    std::thread::scope(|scope| {
        let helper = if jobs > 1 { start_in(scope, do_chore) } else { None };
        let result: R = work();
        helper.map_or_else(do_chore, join);
        result
    })
}

/// Runs `produce` on this thread, while `jobs` others `consume` the items that it sends. Gives its
/// result once every item is consumed. At one job this thread consumes each item as it is sent.
///
/// Sending waits while the consumers are busy. It returns false if there is no consumer.
pub fn pipeline<T: Send, R>(
    jobs: usize,
    produce: impl FnOnce(&dyn Fn(T) -> bool) -> R,
    consume: impl Fn(T) + Sync,
) -> R {
    let consume = &consume;
    if jobs == 1 {
        return produce(&|item| {
            consume(item);
            true
        });
    }
    std::thread::scope(|scope| {
        let (sender, queue) = sync_channel(1);
        // Only the consumers hold the queue, so sending fails rather than waits if none is left.
        for queue in std::iter::repeat_n(Arc::new(Mutex::new(queue)), affordable(jobs)) {
            let consumer =
                move || std::iter::from_fn(|| lock(&queue).recv().ok()).for_each(consume);
            // With fewer threads the work only takes longer.
            start_in(scope, consumer);
        }
        produce(&move |item| sender.send(item).is_ok())
    })
}

#[cfg(test)]
mod tests {
    use murphy_checker::Error;
    use murphy_checker::base::threads::allow_levels;

    use super::{Mutex, Stack, in_parallel, on_stack_of, pipeline};

    #[test]
    fn only_a_whole_deep_stack_is_trusted_with_a_deep_recursion() {
        let deep: usize = Stack::Deep.bytes();
        assert_eq!(on_stack_of(deep, || allow_levels(100_000)), Ok(()));
        assert_eq!(on_stack_of(deep / 8, || allow_levels(100)), Ok(()));
        assert!(matches!(on_stack_of(deep / 8, || allow_levels(100_000)), Err(Error::Limit(_))));
    }

    #[test]
    fn results_come_in_order_at_any_number_of_jobs() {
        for jobs in [0, 1, 3, 20] {
            assert_eq!(in_parallel(5, jobs, |index| index * index), [0, 1, 4, 9, 16]);
        }
    }

    #[test]
    fn a_pipeline_consumes_all_that_was_sent() {
        let sum = Mutex::new(0);
        let all_sent = pipeline(3, |send| (1..=100).all(send), |item| *sum.lock().unwrap() += item);
        assert!(all_sent);
        assert_eq!(sum.into_inner().unwrap(), 5050);
    }

    #[test]
    fn sending_fails_without_a_consumer() {
        assert!(!pipeline(0, |send| send(()), |()| {}));
    }
}
