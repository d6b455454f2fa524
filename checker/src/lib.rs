//! Murphy's checker: what models, theories, formulas and circuits mean, and the rules that prove
//! claims about them. It runs no solver and takes nothing on the prover's word.
//!
//! To rely on a certificate, ask two things. [`verify`] and [`verify_files`] say whether its claim
//! is true. [`Demands`] says whether that is the claim that you wanted, since a true claim about
//! another model, or about narrower bounds, is of no use to you.
//!
//! ```
//! use murphy_checker::{AnswerKind, Demands, Limits, verify};
//!
//! # use murphy_formats::{manifest::Question, package};
//! # let certificate = std::fs::read("../certificates/queues.bounded-safe-2cac0eb0d6a3638c.wcert")?;
//! # let claim = package::open(&certificate)?.certificates.remove(0).claim;
//! # let Question::Model(question) = claim.question else { unreachable!() };
//! # let model = question.subject.source;
//! // `certificate` holds the bytes of a .wcert or .wpk file, and `model` the text of your .mph file.
//! let verdicts = verify(&certificate, &Limits::default())?;
//! Demands::new().source(&model).expect(AnswerKind::Safe).check(&verdicts)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! That is what `murphy-check --model model.mph --expect safe` does. A release should demand
//! more, with [`Demands::complete`]. The library opens no file and prints nothing.
//!
//! # Features
//!
//! Each logic is a Cargo feature: `models`, `theories`, `formulas` and `circuits`. All are on by
//! default. The code of one that is off is not compiled, and its certificates give
//! [`Error::Unsupported`].
//!
//! # Reading the source
//!
//! Each module uses only those above it.
//!
//! | Module | Holds |
//! |---|---|
//! | `base` | Limits, the meter, tables and threads |
//! | `semantics` | What a model, a theory or a circuit means |
//! | `cells` | A model as a system of small integers |
//! | `rules` | The proof rules, each with the reason that it is sound |
//! | `claims` | For each logic, which rule establishes which answer |
//! | `verdict` | From the bytes of files to verdicts |
//! | `demands` | From verdicts to a pass or an objection |
//! | `cli` | `murphy-check`, and all input and output |
//!
//! The documented items are stable. The hidden modules exist for the `murphy` crate, which pins
//! this crate's exact version, and may change in any release.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(not(any(
    feature = "models",
    feature = "theories",
    feature = "formulas",
    feature = "circuits"
)))]
compile_error!(
    "a checker needs one of the features `models`, `theories`, `formulas` and `circuits`"
);

#[doc(hidden)]
pub mod base;
#[doc(hidden)]
#[cfg(feature = "models")]
pub mod cells;
#[doc(hidden)]
pub mod claims;
#[doc(hidden)]
pub mod cli;
mod demands;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod semantics;
mod verdict;

pub use base::limits::Limits;
pub use demands::{Demands, Expectation, Objection, Reason};
pub use murphy_formats::Error;
pub use murphy_formats::manifest::{AnswerKind, Network, UnknownWord};
pub use verdict::{FileError, Verdict, verify, verify_files};
