//! Running checks side by side, so that none can hide or disturb another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{sync::Mutex, thread, thread::Builder};

use murphy_formats::{Error, Result, reject};

/// Parsers and interpreters recurse as deep as their limits on nesting allow.
const STACK_BYTES: usize = 256 << 20;

/// The result of `work` on each item, in order, from at most `jobs` threads with big stacks.
/// A panic establishes nothing, so it is a rejection of its item.
pub fn map<'a, T: Sync, R: Send, F>(items: &'a [T], jobs: usize, work: F) -> Vec<Result<R>>
where
    F: Fn(&'a T) -> Result<R> + Sync,
{
    let unchecked = |_| Err(Error::Limit("no thread could be started".into()));
    let mut results: Vec<Result<R>> = items.iter().map(unchecked).collect();
    let waiting = Mutex::new(items.iter().zip(&mut results));
    let next = || waiting.lock().ok()?.next();
    let worker = || {
        while let Some((item, result)) = next() {
            let ended = catch_unwind(AssertUnwindSafe(|| work(item)));
            *result = ended.unwrap_or_else(|_| reject!("the checker failed, which is a bug"));
        }
    };
    // A thread that cannot start leaves its items to the others.
    let threads = items.iter().take(jobs.max(1)).map(|_| Builder::new().stack_size(STACK_BYTES));
    thread::scope(|scope| threads.for_each(|thread| drop(thread.spawn_scoped(scope, worker))));
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_rejection_that_hides_no_other_result() {
        let items: Vec<u32> = (0..40).collect();
        let results = map(&items, 3, |&item| Ok(100 / (item % 20)));
        for (item, result) in items.into_iter().zip(results) {
            match item % 20 {
                0 => assert!(matches!(result, Err(Error::Rejected(_)))),
                divisor => assert_eq!(result, Ok(100 / divisor)),
            }
        }
    }
}
