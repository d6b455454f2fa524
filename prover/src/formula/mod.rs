//! Formulas in DIMACS: load a [`Formula`], and [`check`] it or [`import`] another solver's answer.
//!
//! ```
//! use murphy::formula::{self, Formula, Options, Status};
//!
//! let formula = Formula::parse("p cnf 2 2\n1 2 0\n-1 0\n")?;
//! let report = formula::check(&formula, &Options::default())?;
//! assert_eq!(report.status(), Status::Satisfiable);
//! assert_eq!(report.assignment(), Some([-1, 2].as_slice()));
//! assert_eq!(report.certificates().count(), 1);
//! # Ok::<(), murphy::Error>(())
//! ```
//!
//! # What a verdict rests on
//!
//! No solver is trusted, and nor is drat-trim. An answer is encoded as a certificate whose bytes go
//! to `murphy_checker::verify`, the kernel of `murphy-check`, and [`Status::Satisfiable`] and
//! [`Status::Unsatisfiable`] are the kernel's word. The kernel runs in the calling process. For a
//! check in a process of its own, save [`Report::certificates`] and run `murphy-check` on them, as
//! the `murphy` program does.

mod assignment;
mod detect;
mod diagnose;
mod dpr;
mod drat;
pub(crate) mod drat_trim;
mod elaborate;
mod failure;
mod frat;
mod options;
mod proof;
mod recorder;
mod renaming;
mod result;
mod session;
mod solve;
mod source;

use std::path::Path;

pub use detect::Format;
pub use options::Options;
pub use result::{Report, Status};
pub(crate) use session::Session;
pub use source::Formula;

use crate::Error;
use crate::base::input;
use crate::base::threads::on_big_stack;
use crate::certify::{Verifier, default_limits};

/// Solves `formula`.
///
/// # Errors
///
/// [`Error::Invalid`] if an option is wrong. A limit is no error: it gives [`Status::Inconclusive`].
pub fn check(formula: &Formula, options: &Options) -> Result<Report, Error> {
    let session: Session = in_process(options)?;
    on_big_stack(|| session.check(formula))
}

/// Turns a solver's answer about `formula` into a certificate. The file `proof` holds one of the
/// [`Format`]s, and may be compressed. The path `-` is standard input.
///
/// ```
/// use murphy::formula::{self, Formula, Options, Status};
///
/// let formula = Formula::parse("p cnf 2 3\n1 2 0\n-1 0\n-2 0\n")?;
/// let proof = tempfile::NamedTempFile::new()?;
/// std::fs::write(&proof, "4 0 2 3 1 0\n")?;
/// let report = formula::import(&formula, &proof, &Options::default())?;
/// assert_eq!(report.status(), Status::Unsatisfiable);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// [`Error::Invalid`] if the file cannot be read, if it is in another format, or if it is DRAT and
/// [`Options::program`] is not set. A wrong proof is no error: it gives [`Status::Rejected`].
pub fn import(
    formula: &Formula,
    proof: impl AsRef<Path>,
    options: &Options,
) -> Result<Report, Error> {
    let session: Session = in_process(options)?;
    let proof: &Path = proof.as_ref();
    on_big_stack(|| session.import(formula, proof))
}

fn in_process(options: &Options) -> Result<Session, Error> {
    Ok(Session::new(options, Verifier::InProcess(default_limits(options.jobs)?)))
}
