//! Running checks side by side, so that none can hide or disturb another.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::Error;

/// Parsers and interpreters recurse as deep as their limits on nesting allow.
const STACK_BYTES: usize = 256 << 20;

/// The result of `work` on each item, in order, from at most `jobs` threads.
pub(crate) fn map<T: Sync, R: Send + Sync>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        while let position = next.fetch_add(1, Ordering::Relaxed)
            && position < items.len()
        {
            results[position].get_or_init(|| work(&items[position]));
        }
    };
    thread::scope(|scope| {
        // This thread works too, so a helper that cannot start only costs time.
        (1..jobs.min(items.len()))
            .for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, worker)));
        worker();
    });
    results.into_iter().map(|result| result.into_inner().expect("every item is taken")).collect()
}

/// Runs `work` on a big stack. A panic establishes nothing, so it is a rejection.
pub(crate) fn isolate<R: Send>(work: impl FnOnce() -> Result<R, Error> + Send) -> Result<R, Error> {
    thread::scope(|scope| {
        let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let ended = started.map_err(|error| Error::Limit(format!("no thread: {error}")))?.join();
        ended.unwrap_or_else(|_| Err(Error::Rejected("the checker failed, which is a bug".into())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_rejection_that_hides_no_other_result() {
        let items: Vec<u32> = (0..40).collect();
        let results = map(&items, 3, |&item| isolate(|| Ok(100 / (item % 20))));
        for (item, result) in items.into_iter().zip(results) {
            match item % 20 {
                0 => assert!(matches!(result, Err(Error::Rejected(_)))),
                divisor => assert_eq!(result, Ok(100 / divisor)),
            }
        }
    }
}
