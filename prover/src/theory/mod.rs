//! Three-valued modal theories over semitopologies: load one, [`check`] it in its declared frame,
//! [`search`] every frame up to given sizes, and [`replay`] a saved countermodel.
//!
//! ~~~~
//! use murphy::theory::{self, Bounds, Options, Status, Theory};
//!
//! let template = Theory::parse(
//!     "```muql
//!      predicate chosen/1
//!      axiom Correct: ∀v. TF(chosen(v))
//!      property AtMostOne: ∃⁰¹v. chosen(v)
//! ```",
//! )?;
//! let options = Options::default();
//! let report = theory::search(&template, &Bounds::default(), &options)?;
//! assert_eq!(report.status(), Status::Counterexample);
//!
//! let result = &report.properties()[0];
//! let countermodel = result.countermodel().unwrap();
//! assert!(result.is_minimal());
//! assert_eq!((countermodel.points().len(), countermodel.values().len()), (1, 2));
//!
//! // The frame that was found, as a theory of its own.
//! let concrete = theory::witness_theory(&template, countermodel)?;
//! theory::replay(&concrete, &countermodel.to_json(), &options)?;
//! assert_eq!(theory::check(&concrete, &options)?.status(), Status::Counterexample);
//! # Ok::<(), murphy::Error>(())
//! ~~~~
//!
//! # What a verdict rests on
//!
//! The solver is trusted with nothing. Each of these functions encodes its answers as certificates
//! and passes their bytes to `murphy_checker::verify`, the kernel of `murphy-check`, and each
//! [`Status`] but `Unknown` is the kernel's word. The kernel runs in the calling process, and no
//! file is written. For a check in a process of its own, save [`Report::certificates`] and run
//! `murphy-check` on them, as the `murphy` program does.

// A `task` is swept frame by frame, and each frame is solved. The `findings` are drafts, which
// become a `report` only through the checker's word. Text and JSON are in the layer of reports.
mod countermodel;
mod findings;
mod named;
mod options;
mod print;
mod print_formula;
mod quote;
mod records;
mod report;
mod solve;
mod source;
mod stoppable;
mod stored;
mod sweep;
mod task;
mod visit;
mod witness;

pub use countermodel::{Countermodel, Truth};
pub use options::{Bounds, Options};
pub use print::Notation;
pub use report::{PropertyResult, Report, Status};
pub use source::Theory;
#[doc(hidden)]
pub use stored::{countermodel, obligations};

pub(crate) use findings::Findings;
pub(crate) use named::{NamedFrame, NamedValuation};
pub(crate) use print::{STANDALONE_TITLE, listing, standalone};
pub(crate) use quote::quoted;
pub(crate) use report::Statistics;
pub(crate) use task::Task;
pub(crate) use witness::read_witness;

use crate::Error;
use crate::base::progress::Silent;
use crate::base::threads::on_big_stack;
use crate::certify::Verifier;

/// Decides the selected properties in the frame that `theory` declares.
///
/// ~~~~
/// use murphy::theory::{self, Options, Status, Theory};
///
/// let mut theory = Theory::parse(
///     "```muql
///      points alice bob
///      values unit
///      stages 1
///      quorums {alice, bob}
///      predicate up/0
///      axiom Correct: TF(up)
///      property Decided: T(up ∨ ¬up)
/// ```",
/// )?;
/// assert_eq!(theory::check(&theory, &Options::default())?.status(), Status::Holds);
/// theory.drop_axiom("Correct")?;
/// assert_eq!(theory::check(&theory, &Options::default())?.status(), Status::Counterexample);
/// # Ok::<(), murphy::Error>(())
/// ~~~~
///
/// # Errors
///
/// [`Error::Invalid`] if the theory declares no complete frame or an option is wrong. A budget that
/// runs out is no error: it gives [`Status::Unknown`].
pub fn check(theory: &Theory, options: &Options) -> Result<Report, Error> {
    decide(&Task::new(theory, None, options)?)
}

/// Decides the selected properties in every frame within `bounds`. The theory's own points, stages
/// and quorums are ignored. With no property selected, it looks for a model of the axioms.
///
/// # Errors
///
/// [`Error::Invalid`] if a bound or an option is wrong.
pub fn search(theory: &Theory, bounds: &Bounds, options: &Options) -> Result<Report, Error> {
    decide(&Task::new(theory, Some(bounds), options)?)
}

fn decide(task: &Task) -> Result<Report, Error> {
    on_big_stack(|| {
        let findings = Findings::of(task, None, &Silent)?;
        let accepted = Verifier::InProcess(task.limits.clone()).certify(findings.drafts());
        findings.conclude(accepted)
    })
}

/// Confirms that `witness`, in the JSON of [`Countermodel::to_json`], is a countermodel in the frame
/// that `theory` declares. Of the options, only the timeout and `max_mu_contexts` matter.
///
/// # Errors
///
/// [`Error::Invalid`] if it is not one, and [`Error::Stopped`] at a limit.
pub fn replay(theory: &Theory, witness: &str, options: &Options) -> Result<Countermodel, Error> {
    let task = Task::new(theory, None, options)?;
    on_big_stack(|| {
        let (countermodel, draft) = read_witness(&task, witness)?;
        Verifier::InProcess(task.limits.clone()).certify_one(&draft)?;
        Ok(countermodel)
    })
}

/// `theory` as Markdown that loads as the same theory, with its macros expanded and its drops and
/// replacements applied.
///
/// ~~~~
/// use murphy::theory::{Notation, Theory, format_theory};
///
/// let theory = Theory::parse("```muql\npredicate up/0\naxiom Live: ∃Q□up ⇀ up\n```")?;
/// assert!(format_theory(&theory, Notation::Ascii).contains(r"axiom Live: quorum(up) -\ up"));
/// # Ok::<(), murphy::Error>(())
/// ~~~~
pub fn format_theory(theory: &Theory, notation: Notation) -> String {
    on_big_stack(|| print::markdown(theory.name(), &theory.tree, notation))
}

/// `theory` with the frame of `countermodel` declared, so that [`check`] and [`replay`] take it.
///
/// # Errors
///
/// [`Error::Invalid`] if the countermodel has other predicates or lacks the theory's values.
pub fn witness_theory(theory: &Theory, countermodel: &Countermodel) -> Result<Theory, Error> {
    Theory::parse(&on_big_stack(|| standalone(theory, countermodel))?)
}
