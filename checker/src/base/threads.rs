//! Running checks so that none can hide or disturb another, and none runs out of stack.
//!
//! Parsers, interpreters and rules recurse as deep as their limits on nesting allow. That can take
//! more stack than a caller has, and safe Rust cannot grow a stack. An overflow would abort the
//! whole process where a limit should have ended one check. So checks run only on *workers*, the
//! threads whose stacks are known: those that are started here, and those that a program
//! [adopts](adopt).
//!
//! A worker runs nested work itself, and starts other workers only for more jobs.
//!
//! An ordinary stack holds the deepest source. Only a recursion over thousands of cells needs more,
//! and it says so first, by [`allow_levels`]. That check then starts again on a deep stack.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread::{self, Scope, ScopedJoinHandle};

use murphy_formats::{Error, Result, reject};

use super::lookout;

/// The levels of recursion over cells that fit on an ordinary stack, even without optimisation.
const ORDINARY_LEVELS: usize = 3_000;

/// The stack of a worker. Only the part that is used takes up memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stack {
    /// It holds any source, and a few thousand levels of a diagram or a tree.
    Ordinary,
    /// It holds all that the limits allow.
    Deep,
}

impl Stack {
    /// The address space that it needs.
    pub fn bytes(self) -> usize {
        match self {
            Self::Ordinary => 8 << 20,
            Self::Deep => 256 << 20,
        }
    }
}

thread_local! {
    /// It is `None` on a thread that is no worker.
    static STACK: Cell<Option<Stack>> = const { Cell::new(None) };
    /// Whether the current check ended because it needs a deep stack.
    static IS_OUTGROWN: Cell<bool> = const { Cell::new(false) };
}

/// The result of `work`, during which this thread is a worker. The caller vouches for its `stack`.
pub fn adopt<R>(stack: Stack, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Stack>);
    impl Drop for Restore {
        fn drop(&mut self) {
            STACK.set(self.0);
        }
    }
    let _restore = Restore(STACK.replace(Some(stack)));
    work()
}

/// Stops with a limit if this worker's stack may not hold a recursion of so many levels.
pub fn allow_levels(levels: usize) -> Result {
    if levels > ORDINARY_LEVELS && STACK.get() == Some(Stack::Ordinary) {
        IS_OUTGROWN.set(true);
        return Err(Error::Limit("the check needs a deeper stack than the system gives".into()));
    }
    Ok(())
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
        while let Some((item, result)) = next() {
            *result = on_enough_stack(|| work(item));
        }
    };

    let takes_part = STACK.get().is_some();
    let stack = STACK.get().unwrap_or(Stack::Ordinary);
    let workers = jobs.max(1).min(items.len());
    thread::scope(|scope| {
        // A worker that cannot start leaves its items to the others.
        let others = usize::from(takes_part)..workers;
        let started: Vec<_> = others.filter_map(|_| start(scope, stack, drain)).collect();
        if takes_part {
            drain();
        }
        started.into_iter().for_each(join);
    });
    results
}

/// The result of `work` on this worker or, if it outgrows this one, on a new one with a deep stack.
fn on_enough_stack<R: Send>(work: impl Fn() -> Result<R> + Sync) -> Result<R> {
    let result = catch_panic(&work);
    if !IS_OUTGROWN.take() {
        return result;
    }
    thread::scope(|scope| start(scope, Stack::Deep, || catch_panic(&work)).map_or(result, join))
}

/// Starts a worker that has this thread's lookout, if the system allows.
fn start<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    stack: Stack,
    work: impl FnOnce() -> R + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, R>> {
    let lookout = lookout::current();
    let body = move || adopt(stack, || lookout::during(lookout, work));
    thread::Builder::new().stack_size(stack.bytes()).spawn_scoped(scope, body).ok()
}

/// A scope waits only for the work. Joining waits until the stack is given back too, so that the
/// stacks of many checks in a row do not use up a limited address space.
fn join<R>(worker: ScopedJoinHandle<'_, R>) -> R {
    worker.join().expect("a worker catches its panics")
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

    use super::{Stack, adopt, allow_levels, map, run};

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
    fn an_adopted_thread_does_the_work_itself_until_it_is_outgrown() {
        let place = |levels| run(|| allow_levels(levels).map(|()| thread::current().id()));
        let here = thread::current().id();
        assert_eq!(adopt(Stack::Ordinary, || place(100)), Ok(here));
        assert_ne!(adopt(Stack::Ordinary, || place(100_000)).unwrap(), here);
        assert_eq!(adopt(Stack::Deep, || place(100_000)), Ok(here));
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
        let deep = || allow_levels(20_000).map(|()| descend(20_000));
        let nested = caller.spawn(move || run(|| run(deep)));
        assert_eq!(nested.unwrap().join().unwrap(), Ok(20_000));
    }
}
