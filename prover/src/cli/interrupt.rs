//! What Ctrl-C, `kill` and a closed terminal do.

use std::time::Duration;

use super::backstop::{self, Cause};
use crate::base::watch;

/// Makes an interrupt stop the search, and a later one the process. Tools such as `timeout` send
/// two at once, which count as one.
pub(super) fn catch() {
    let handle = || {
        if watch::interrupt() > Duration::from_secs(1) {
            backstop::end(Cause::Interrupt);
        }
    };
    // `nohup` protects a program by starting it with this signal ignored.
    let hang_up = Some(libc::SIGHUP).filter(|&signal| !is_ignored(signal));
    for signal in [libc::SIGINT, libc::SIGTERM].into_iter().chain(hang_up) {
        // SAFETY: the handler reads the clock and atomics, and what it calls is fit for a signal.
        // Without one an interrupt ends the process, which loses only the report.
        let _ = unsafe { signal_hook_registry::register(signal, handle) };
    }
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid action, and without a new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
