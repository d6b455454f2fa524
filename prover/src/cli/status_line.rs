//! A status line for work that takes over a second. It is shown only on a terminal.

use std::io::IsTerminal as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use murphy_formats::text::escape;

use crate::base::progress::Progress;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// The line that is on the screen. There is room for one.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A handle on a status line, which any thread may update. The line goes when the last clone is
/// dropped. The default shows nothing.
#[derive(Clone, Debug, Default)]
pub struct StatusLine(Option<Arc<Status>>);

#[derive(Debug)]
struct Status {
    text: Mutex<String>,
    /// Whether the text has been drawn since it was set.
    drawn: AtomicBool,
    /// Whether this status is the one on the screen.
    shown: AtomicBool,
}

impl StatusLine {
    /// Starts the clock. If standard error is a terminal, `text` appears there after a second.
    pub fn start(text: &str) -> Self {
        if !std::io::stderr().is_terminal() {
            return Self::default();
        }
        let text = Mutex::new(text.to_owned());
        let status = Arc::new(Status { text, drawn: true.into(), shown: false.into() });
        let weak = Arc::downgrade(&status);
        // Without the thread there is no status line, and nothing else is lost.
        let _ = std::thread::Builder::new().spawn(move || draw_until_dropped(&weak));
        Self(Some(status))
    }
}

impl Progress for StatusLine {
    fn set(&self, text: &str) {
        if let Some(status) = &self.0 {
            text.clone_into(&mut lock(&status.text));
            status.drawn.store(false, Ordering::Relaxed);
        }
    }

    fn wants_update(&self) -> bool {
        self.0.as_ref().is_some_and(|status| status.drawn.load(Ordering::Relaxed))
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        if *self.shown.get_mut() {
            *lock(&SHOWN) = None;
        }
    }
}

/// Runs `write`, which writes to the terminal, with the status line out of its way.
pub(super) fn suspend<R>(write: impl FnOnce() -> R) -> R {
    match &*lock(&SHOWN) {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

fn draw_until_dropped(status: &Weak<Status>) {
    let started = Instant::now();
    std::thread::sleep(DELAY);
    while let Some(status) = status.upgrade() {
        let text = escape(&lock(&status.text));
        let mut screen = lock(&SHOWN);
        if screen.is_none() {
            *screen = Some(spinner(started.elapsed()));
            status.shown.store(true, Ordering::Relaxed);
        }
        if let Some(bar) = screen.as_ref().filter(|_| status.shown.load(Ordering::Relaxed)) {
            bar.set_message(text);
            bar.tick();
            status.drawn.store(true, Ordering::Relaxed);
        }
        // The screen first: this may be the last owner of the status, whose drop locks it.
        drop(screen);
        drop(status);
        std::thread::sleep(TICK);
    }
}

fn spinner(elapsed: Duration) -> ProgressBar {
    // indicatif leaves the colours out where the terminal or `NO_COLOR` says so.
    let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:.dim} {wide_msg}");
    let style = style.expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.with_elapsed(elapsed).with_finish(ProgressFinish::AndClear)
}

/// A panic elsewhere leaves a status line as usable as it was.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
