//! News from a search that is still running. It goes to standard error, so that standard output
//! holds only the report.

use super::output;
use super::status_line::StatusLine;
use crate::base::progress::Progress;

/// A status line that also shows news, on a terminal or not.
pub(super) struct Bulletin(pub StatusLine);

impl Progress for Bulletin {
    fn set(&self, text: &str) {
        self.0.set(text);
    }

    fn wants_update(&self) -> bool {
        self.0.wants_update()
    }

    fn wants_news(&self) -> bool {
        true
    }

    fn announce(&self, news: &str) {
        output::note(news);
    }
}
