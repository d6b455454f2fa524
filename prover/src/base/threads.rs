//! Threads whose stacks are big enough for the deepest model or formula, whoever the caller is.
//!
//! These are std's threads and not a shared pool. Each job has its own number of threads, a job of
//! one thread starts no more, and an engine blocks its thread between rounds of the race.

use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, ScopedJoinHandle};

use crate::Error;

/// The interpreter and the encoder of formulas recurse as deep as the limits let an input nest.
/// Only the pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;

fn builder() -> Builder {
    Builder::new().stack_size(STACK_BYTES)
}

/// The result of a thread. Its panic goes on in the caller.
fn join<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// No lock here is held while a caller's code runs, so a panic leaves none in a bad state.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts `work` on a thread that nobody waits for.
pub fn detach(work: impl FnOnce() + Send + 'static) -> Result<(), Error> {
    match builder().spawn(work) {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::Stopped(format!("cannot start a thread: {error}"))),
    }
}

/// The result of `work`, which runs on this thread only if the system has no other to give.
pub fn on_big_stack<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    // A thread that fails to start drops its closure, so the closure only borrows the work.
    let work = Mutex::new(Some(work));
    let run = || {
        let work = lock(&work).take();
        work.expect("the work runs on one thread only")()
    };
    std::thread::scope(|scope| match builder().spawn_scoped(scope, run) {
        Ok(thread) => join(thread),
        Err(_) => run(),
    })
}

/// The result of `work` on each index below `count`, in order, from this thread and `jobs - 1` more.
pub fn in_parallel<R: Send>(count: usize, jobs: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let indices = Mutex::new(0..count);
    let worker = || -> Vec<(usize, R)> {
        std::iter::from_fn(|| lock(&indices).next()).map(|index| (index, work(index))).collect()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..jobs.min(count))
            .filter_map(|_| builder().spawn_scoped(scope, worker).ok())
            .collect();
        let mut results = worker();
        results.extend(others.into_iter().flat_map(join));
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs `produce` on this thread, while `jobs` others `consume` the items that it sends. Gives its
/// result once every item is consumed.
///
/// Sending waits while the consumers are busy. It returns false if there is no consumer.
pub fn pipeline<T: Send, R>(
    jobs: usize,
    produce: impl FnOnce(&dyn Fn(T) -> bool) -> R,
    consume: impl Fn(T) + Sync,
) -> R {
    let consume = &consume;
    std::thread::scope(|scope| {
        let (sender, queue) = sync_channel(1);
        // Only the consumers hold the queue, so sending fails rather than waits if none is left.
        for queue in std::iter::repeat_n(Arc::new(Mutex::new(queue)), jobs) {
            let consumer =
                move || std::iter::from_fn(|| lock(&queue).recv().ok()).for_each(consume);
            // With fewer threads the work only takes longer.
            let _ = builder().spawn_scoped(scope, consumer);
        }
        produce(&move |item| sender.send(item).is_ok())
    })
}

#[cfg(test)]
mod tests {
    use super::{Mutex, in_parallel, pipeline};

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
