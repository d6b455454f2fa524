//! Running checks so that none can hide or disturb another, and none runs out of stack.
//!
//! Parsers, interpreters and rules recurse as deep as their limits on nesting allow. That can take
//! more stack than a caller has, and safe Rust can neither measure a stack nor grow one. An overflow
//! would abort the whole process where a limit should have ended one check. So checks run only on
//! *workers*, the threads with big stacks that are started here.
//!
//! A caller that is no worker must start one, even at one job. A worker runs nested work itself, and
//! starts other workers only for more jobs. So at one job a whole check takes a single thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use murphy_formats::{Error, Result, reject};

/// The stack of a worker. Only the part that is used takes up memory.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static IS_WORKER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// The result of `work` on each item, in order, from at most `jobs` workers.
///
/// Call it only near the top of a check. It takes a worker's stack to be almost empty.
pub fn map<'a, T: Sync, R: Send, F>(items: &'a [T], jobs: usize, work: F) -> Vec<Result<R>>
where
    F: Fn(&'a T) -> Result<R> + Sync,
{
    let mut results: Vec<Result<R>> = items.iter().map(|_| Err(no_worker())).collect();
    let waiting = Mutex::new(items.iter().zip(&mut results));
    let next = || waiting.lock().ok()?.next();
    let drain = || {
        IS_WORKER.set(true);
        while let Some((item, result)) = next() {
            *result = catch_panic(|| work(item));
        }
    };

    let takes_part = IS_WORKER.get();
    let workers = jobs.max(1).min(items.len());
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain);
        // A worker that cannot start leaves its items to the others.
        let started: Vec<_> = (usize::from(takes_part)..workers).flat_map(start).collect();
        if takes_part {
            drain();
        }
        // The scope waits only for the work. Joining waits until the stack is given back too, so
        // that the stacks of many checks in a row do not use up a limited address space.
        for worker in started {
            worker.join().expect("a worker catches its panics");
        }
    });
    results
}

/// The result of `work`, from a worker.
pub fn run<R: Send>(work: impl Fn() -> Result<R> + Sync) -> Result<R> {
    map(&[()], 1, |()| work()).remove(0)
}

/// The result of `work` on this thread. A panic establishes nothing, so it is a rejection.
pub fn catch_panic<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(_) => reject!("the checker failed, which is a bug"),
    }
}

fn no_worker() -> Error {
    Error::Limit("no thread could be started".into())
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::sync::Barrier;
    use std::thread;

    use murphy_formats::Error;

    use super::{map, run};

    #[test]
    fn a_panic_is_a_rejection_that_hides_no_other_result() {
        let items: Vec<u32> = (0..40).collect();
        let divide = |jobs| map(&items, jobs, |&item| Ok(100u32.strict_div(item % 20)));
        for results in [divide(3), run(|| Ok(divide(1))).unwrap()] {
            for (item, result) in items.iter().zip(results) {
                match 100u32.checked_div(item % 20) {
                    Some(quotient) => assert_eq!(result, Ok(quotient)),
                    None => assert!(matches!(result, Err(Error::Rejected(_)))),
                }
            }
        }
    }

    #[test]
    fn a_worker_starts_no_thread_at_one_job() {
        let here = || Ok(thread::current().id());
        let (outer, inner) = run(|| Ok((here(), map(&[(); 3], 1, |()| here())))).unwrap();
        assert_ne!(outer, here());
        assert_eq!(inner, [outer.clone(), outer.clone(), outer]);
    }

    #[test]
    fn a_worker_still_runs_several_jobs_side_by_side() {
        let all_have_begun = Barrier::new(3);
        let is_last = |(): &()| Ok(all_have_begun.wait().is_leader());
        let results = run(|| Ok(map(&[(); 3], 3, is_last))).unwrap();
        assert_eq!(results.iter().filter(|&result| *result == Ok(true)).count(), 1);
    }

    #[test]
    fn a_caller_with_a_small_stack_can_recurse_deeply() {
        fn descend(kilobytes: u32) -> u32 {
            let frame = black_box([0u8; 1024]);
            let below = kilobytes.checked_sub(1).map_or(0, |rest| descend(rest).strict_add(1));
            black_box(&frame);
            below
        }
        let caller = thread::Builder::new().stack_size(64 << 10);
        let nested = caller.spawn(|| run(|| run(|| Ok(descend(20_000)))));
        assert_eq!(nested.unwrap().join().unwrap(), Ok(20_000));
    }
}
