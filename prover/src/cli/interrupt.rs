//! What Ctrl-C does.

use std::time::{Duration, Instant};

use super::exit::exit_code;
use super::output;
use crate::base::watch;
use crate::report::outcome::Outcome;

/// Makes an interrupt stop the search, and a later one the process. Tools such as `timeout` send
/// two at once, which count as one.
pub(super) fn catch() {
    let mut first: Option<Instant> = None;
    // Without a handler an interrupt ends the process, which loses only the report.
    let _ = ctrlc::set_handler(move || {
        watch::interrupt();
        if first.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(1) {
            output::note("inconclusive: interrupted");
            std::process::exit(exit_code(Outcome::Inconclusive).into());
        }
    });
}
