//! How long work tells a person what it is doing, without knowing of any terminal.

use std::sync::OnceLock;

static REDRAW: OnceLock<fn()> = OnceLock::new();

/// Has `redraw` called at every [`pulse`] from now on, so that a status line needs no thread.
pub fn on_pulse(redraw: fn()) {
    REDRAW.get_or_init(|| redraw);
}

/// Shows that work goes on. Whatever looks at the limits calls this, so it comes often.
pub fn pulse() {
    if let Some(redraw) = REDRAW.get() {
        redraw();
    }
}

/// A status line, which any thread may update.
pub trait Progress: Sync {
    /// Replaces the text.
    fn set(&self, text: &str);

    /// Whether a new text would be seen. It must be cheap, since a hot loop may ask.
    fn wants_update(&self) -> bool;

    /// Whether anyone reads what is [announced](Self::announce).
    fn wants_news(&self) -> bool {
        false
    }

    /// Shows lines that stay, unlike the status.
    fn announce(&self, _news: &str) {}
}

impl dyn Progress + '_ {
    /// Replaces the text if a new one would be seen, and does not build it otherwise.
    pub fn update(&self, text: impl FnOnce() -> String) {
        if self.wants_update() {
            self.set(&text());
        }
    }
}

/// Shows nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {
    fn set(&self, _text: &str) {}

    fn wants_update(&self) -> bool {
        false
    }
}
