//! Murphy is a model checker whose every verdict is a certificate that a separate checker accepts.
//!
//! A client pays once, and the network may duplicate a message. Can the bank charge twice?
//!
//! ```
//! use murphy::model::{self, Model, Options, Status};
//!
//! let mut model = Model::new(
//!     r#"protocol "Payment";
//!        const REMEMBERS = false;
//!        bounds { duplicates: 1 }
//!        message Pay;
//!
//!        reliable node Client {
//!            on start { send Pay to Bank; }
//!        }
//!        reliable node Bank {
//!            volatile charges: int = 0;
//!            on Pay {
//!                if !REMEMBERS || charges == 0 { charges += 1; }
//!            }
//!        }
//!        invariant ChargedOnce: Bank.charges <= 1;"#,
//! );
//!
//! // It can, and no shorter timeline does so.
//! let report = model::check(&model, &Options::default())?;
//! let timeline = report.counterexample().unwrap();
//! let kinds: Vec<&str> = timeline.events().iter().map(|event| event.kind()).collect();
//! assert_eq!(kinds, ["duplicate", "deliver", "deliver"]);
//! assert!(report.safety().is_minimal());
//!
//! // Once the bank remembers the payment it cannot, and a certificate proves that.
//! model.set("REMEMBERS", true);
//! let report = model::check(&model, &Options::default())?;
//! assert_eq!(report.status(), Status::Safe);
//! let (name, _bytes) = report.certificates().next().unwrap();
//! assert!(name.ends_with(".wcert"));
//! # Ok::<(), murphy::Error>(())
//! ```
//!
//! | Module | Decides |
//! |---|---|
//! | [`model`] | Protocols and strands, written in Murphy's language |
//! | [`theory`] | Three-valued modal theories |
//! | [`formula`] | Formulas in DIMACS, and other solvers' proofs about them |
//! | [`circuit`] | Circuits in AIGER, and hardware model checkers' witnesses about them |
//! | [`strands`] | Nothing: it enumerates and samples the interleavings of your own Rust code |
//!
//! This crate searches, and is trusted with nothing. A verdict counts only once the crate
//! `murphy-checker` has accepted its certificate, and that crate is all that a reader of a
//! certificate needs.
//!
//! The documented items are stable. The hidden ones exist for the `murphy` program and the
//! project's tests, and may change in any release.

#![warn(missing_docs)]

// The layers, from the lowest. Each uses only those before it, which `tests/tests/all/layers.rs` holds.

#[doc(hidden)]
pub mod base;

#[doc(hidden)]
pub mod encode;

#[doc(hidden)]
pub mod sat;

#[doc(hidden)]
pub mod walk;

#[doc(hidden)]
pub mod certify;

#[doc(hidden)]
pub mod search;

#[doc(hidden)]
pub mod quantum;

pub mod circuit;
pub mod formula;
pub mod model;
pub mod theory;

#[doc(hidden)]
pub mod report;

mod lsp;

#[doc(hidden)]
pub mod cli;

pub use base::error::Error;
#[doc(hidden)]
pub use murphy_authoring as authoring;
#[doc(inline)]
pub use murphy_strands as strands;
