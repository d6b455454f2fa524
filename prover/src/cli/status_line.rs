//! A status line for work that takes over a second. It is shown only on a terminal.
//!
//! It has no thread. The work itself draws it, at each [pulse](progress::pulse).

use std::io::IsTerminal as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use murphy_formats::text::escape;

use crate::base::progress::{self, Progress};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// The line that is on the screen, or soon will be. There is room for one.
static SCREEN: Mutex<Option<Line>> = Mutex::new(None);

struct Line {
    status: Weak<Status>,
    started: Instant,
    next_drawing: Instant,
    /// It is `None` until the line is first drawn.
    bar: Option<ProgressBar>,
}

/// A handle on a status line, which any thread may update. The line goes when the last clone is
/// dropped. The default shows nothing.
#[derive(Clone, Debug, Default)]
pub struct StatusLine(Option<Arc<Status>>);

#[derive(Debug)]
struct Status {
    text: Mutex<String>,
    /// Whether the text has been drawn since it was set.
    drawn: AtomicBool,
}

impl StatusLine {
    /// Starts the clock. If standard error is a terminal and has no status line yet, `text` appears
    /// there after a second.
    pub fn start(text: &str) -> Self {
        let mut screen = lock(&SCREEN);
        if !std::io::stderr().is_terminal() || screen.is_some() {
            return Self::default();
        }
        let status = Arc::new(Status { text: Mutex::new(text.to_owned()), drawn: true.into() });
        let (weak, started) = (Arc::downgrade(&status), Instant::now());
        *screen = Some(Line { status: weak, started, next_drawing: started + DELAY, bar: None });
        progress::on_pulse(draw_if_due);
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
        *lock(&SCREEN) = None;
    }
}

/// Runs `write`, which writes to the terminal, with the status line out of its way.
pub(super) fn suspend<R>(write: impl FnOnce() -> R) -> R {
    match lock(&SCREEN).as_ref().and_then(|line| line.bar.as_ref()) {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

fn draw_if_due() {
    let Ok(mut screen) = SCREEN.try_lock() else { return };
    let now = Instant::now();
    let Some(line) = screen.as_mut().filter(|line| now >= line.next_drawing) else { return };
    let Some(status) = line.status.upgrade() else { return };
    line.next_drawing = now + TICK;
    let bar = line.bar.get_or_insert_with(|| spinner(now - line.started));
    bar.set_message(escape(&lock(&status.text)));
    bar.tick();
    status.drawn.store(true, Ordering::Relaxed);
    // The screen first: this may be the last owner of the status, whose drop locks it.
    drop(screen);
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
