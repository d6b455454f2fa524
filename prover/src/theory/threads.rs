//! Threads whose stacks are big enough for the deepest formula, whoever the caller is.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Builder, Scope, ScopedJoinHandle};

const STACK_BYTES: usize = 64 << 20;

/// Starts `work`, unless the system has no thread to give.
pub(super) fn start<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> R + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, R>> {
    Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()
}

/// The result of `work`, which runs on this thread only if there is no other.
pub(super) fn on_big_stack<R: Send>(work: impl Fn() -> R + Sync) -> R {
    std::thread::scope(|scope| match start(scope, &work) {
        Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        None => work(),
    })
}

/// The result of `work` on each index below `count`, in order, from this thread and `jobs - 1` more.
pub(crate) fn in_parallel<R: Send + Sync>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = (0..count).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < count) {
            results[index].get_or_init(|| work(index));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(count) {
            start(scope, worker);
        }
        worker();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
