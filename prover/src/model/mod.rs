//! Protocols and strands: load a [`Model`], override its constants and bounds, and [`check`] it.
//!
//! ```
//! use murphy::model::{self, Model, Options, Status};
//!
//! let mut model = Model::new(
//!     r#"protocol "Counter";
//!        const LIMIT = 2;
//!        reliable node Clock {
//!            volatile ticks: int = 0;
//!            action Tick when ticks < 2 { ticks += 1; }
//!        }
//!        invariant Small: Clock.ticks <= LIMIT;"#,
//! );
//! assert_eq!(model::check(&model, &Options::default())?.status(), Status::Safe);
//!
//! model.set("LIMIT", 1);
//! let report = model::check(&model, &Options::default())?;
//! assert_eq!(report.status(), Status::Counterexample);
//! assert_eq!(report.safety().violated(), ["Small"]);
//! assert!(report.safety().is_minimal());
//! let timeline = report.counterexample().unwrap();
//! assert_eq!(timeline.to_string(), "1. act Tick at Clock\n2. act Tick at Clock\n");
//! # Ok::<(), murphy::Error>(())
//! ```
//!
//! # What a verdict rests on
//!
//! The search is trusted with nothing. [`check`] encodes what it finds as certificates and passes
//! their bytes to `murphy_checker::verify`, the kernel of `murphy-check`, and each [`Status`] but
//! `Inconclusive` is the kernel's word. The kernel runs in the calling process, and no file is
//! written. For a check in a process of its own, save [`Report::certificates`] and run
//! `murphy-check` on them, as the `murphy` program does.

mod certification;
mod claim;
#[doc(hidden)]
pub mod conform;
mod count;
mod glance;
mod herald;
mod investigate;
mod investigation;
mod options;
mod persevere;
mod progress;
mod recorder;
mod result;
mod review;
mod session;
mod settled;
pub(crate) mod sites;
mod source;
mod stall;
#[doc(hidden)]
pub mod timeline;
mod warning;
mod written;

pub use count::Count;
pub use investigation::Status;
pub use options::Options;
pub use result::{ClaimResult, Report};
pub use source::{Model, Network};
pub use stall::{Ending, Stall};
#[doc(inline)]
pub use timeline::{Change, Event, Timeline};
pub use warning::{Warning, WarningDetail};

#[doc(inline)]
pub use crate::search::Engine;
#[doc(inline)]
pub use murphy_authoring::{Diagnostic, Diagnostics};

#[doc(hidden)]
pub use claim::{ClaimSearch, timeline_draft};
#[doc(hidden)]
pub use count::count_with;
#[doc(hidden)]
pub use investigation::{Decided, Investigation, Resumed};
#[doc(hidden)]
pub use progress::select as select_progress;
#[doc(hidden)]
pub use session::Session;

pub(crate) use review::Review;

use crate::Error;
use crate::base::progress::Silent;
use crate::base::threads::on_big_stack;
use crate::certify::Verifier;

/// Decides whether any timeline within the bounds violates a selected property. If none does, it
/// then decides each selected `reachable`, and each selected progress property.
///
/// # Errors
///
/// [`Error::Invalid`] if the model, an override or an option is wrong; [`Model::validate`] gives the
/// model's errors as values. [`Error::Stopped`] if a limit is reached while the model loads. A limit
/// in the search is no error: it gives [`Status::Inconclusive`], with what was proved so far.
pub fn check(model: &Model, options: &Options) -> Result<Report, Error> {
    in_session(model, options, |session| {
        let verifier = Verifier::InProcess(session.settings.limits.clone());
        let investigation: Investigation = session.check(None, &verifier, None, &Silent)?;
        Report::new(&session.model, investigation)
    })
}

/// Counts a protocol's reachable states, or the schedules of strands, whatever the properties say.
/// No certificate backs the number.
///
/// # Errors
///
/// [`Error::Invalid`] as for [`check`], and [`Error::Stopped`] at any limit.
pub fn count(model: &Model, options: &Options) -> Result<Count, Error> {
    in_session(model, options, Session::count)
}

/// Loads the model and runs `work` on it, on a stack that is deep enough for any model.
fn in_session<R: Send>(
    model: &Model,
    options: &Options,
    work: impl FnOnce(&Session) -> Result<R, Error> + Send,
) -> Result<R, Error> {
    let limits = crate::certify::default_limits(options.jobs)?;
    on_big_stack(|| work(&Session::open(model, options, limits)?))
}
