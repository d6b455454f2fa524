//! Help in writing Murphy's models: the static checker, the layout, starters, listings,
//! expectations, and what an editor asks. It needs no C or C++ compiler, reads no file and prints nothing.
//!
//! [`Diagnostic`] and [`Diagnostics`] are stable. The hidden items exist for the `murphy` crate,
//! which pins this crate's exact version, and may change in any release.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod diagnostic;
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod expectation;
mod ghost;
mod hints;
#[doc(hidden)]
pub mod layout;
mod listing;
mod load;
mod overrides;
mod problem;
#[doc(hidden)]
pub mod show;
mod sources;
#[doc(hidden)]
pub mod starters;
#[doc(hidden)]
pub mod traverse;
mod typing;

pub use diagnostic::{Diagnostic, Diagnostics};
#[doc(hidden)]
pub use listing::listing;
#[doc(hidden)]
pub use load::{check, gather, library_header, list_library, load, refusal};
#[doc(hidden)]
pub use sources::path_of;
