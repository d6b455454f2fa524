//! Circuits in AIGER: load a [`Circuit`], and [`check`] it to a depth or [`import`] a hardware model
//! checker's witness.
//!
//! ```
//! use murphy::circuit::{self, Circuit, Options, Status};
//!
//! // Two latches begin at 0 and swap their values. The first must never be 1.
//! let swap = Circuit::parse("aag 2 0 2 0 0 1\n2 4\n4 2\n2\n")?;
//! let report = circuit::check(&swap, 10, &Options::default())?;
//! assert_eq!((report.status(), report.events()), (Status::Safe, Some(10)));
//!
//! // A witness circuit says that neither latch is ever 1, which proves it at every depth.
//! let report = circuit::import(&swap, "aag 2 0 2 0 0 2\n2 4\n4 2\n2\n4\n", &Options::default())?;
//! assert_eq!((report.status(), report.events()), (Status::Safe, None));
//! assert_eq!(report.certificates().count(), 1);
//!
//! // The circuit is no witness of itself.
//! let report = circuit::import(&swap, "aag 2 0 2 0 0 1\n2 4\n4 2\n2\n", &Options::default())?;
//! assert_eq!(report.failure().unwrap().obligation(), "inductive");
//! # Ok::<(), murphy::Error>(())
//! ```
//!
//! [`Status::Safe`] and [`Status::Counterexample`] are the word of `murphy_checker::verify`, which
//! runs in the calling process. For a check in a process of its own, save [`Report::certificates`]
//! and run `murphy-check` on them, as the `murphy` program does.

mod bounded;
mod failure;
mod invariant;
mod mapping;
mod options;
mod result;
mod session;
mod simulate;
mod solve;
mod source;
mod trace;
mod witness;

use murphy_checker::Limits;
use murphy_checker::base::meter::Meter;
use murphy_checker::claims::circuit::Inquiry;
use murphy_formats::container::Section;
use murphy_formats::manifest::{Answer, CircuitQuestion};

pub use failure::{Failure, State};
pub use options::Options;
pub use result::{Report, Status};
pub(crate) use session::Session;
pub use source::Circuit;
pub use trace::Trace;

use crate::Error;
use crate::base::threads::on_big_stack;
use crate::certify::{Verifier, default_limits};

/// Decides whether a run of at most so many steps violates a property. A counterexample is a
/// shortest one, unless a limit comes first.
///
/// # Errors
///
/// [`Error::Invalid`] if an option is wrong. A limit is no error: it gives [`Status::Inconclusive`].
pub fn check(circuit: &Circuit, events: u64, options: &Options) -> Result<Report, Error> {
    let session: Session = in_process(options)?;
    on_big_stack(|| session.check(circuit, events))
}

/// Turns another tool's result into a certificate. `witness` is the content of its file: a witness
/// circuit, a counterexample trace, or an invariant of ABC's.
///
/// # Errors
///
/// [`Error::Invalid`] if it is none of those, or is about liveness. A witness that does not show
/// what it claims is no error: it gives [`Status::Rejected`].
pub fn import(
    circuit: &Circuit,
    witness: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Report, Error> {
    let session: Session = in_process(options)?;
    on_big_stack(|| session.import(circuit, "the witness", witness.as_ref()))
}

fn in_process(options: &Options) -> Result<Session, Error> {
    Ok(Session::new(options, Verifier::InProcess(default_limits(options.jobs)?)))
}

/// A formula's literals, and its refutation in binary LRAT.
type Refuted = (Vec<i32>, Vec<u8>);

/// Each formula that a certificate says is unsatisfiable, with its proof.
pub(crate) fn obligations(
    question: &CircuitQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Vec<Refuted>, Error> {
    let mut found: Vec<Refuted> = Vec::new();
    if !matches!(answer, Answer::Counterexample(_)) {
        let inquiry = Inquiry::open(question, sections)?;
        inquiry.refutations(answer, &Meter::new(limits), |clauses, proof| {
            found.push((clauses.into(), proof.into()));
            Ok(())
        })?;
    }
    Ok(found)
}
