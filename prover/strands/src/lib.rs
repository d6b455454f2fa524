//! Interleavings of strands, for any command and state type.
//!
//! A [`Strand`] is one party's commands, in order. A [`Schedule`] merges the strands of a
//! [`StrandSet`] and keeps each one's order. [`explore`] runs schedules against a [`Contract`]:
//! all of them when the [`Plan`]'s ceiling allows, and a seeded sample otherwise. It starts no
//! thread and reads no clock, and each command is one atomic step.
//!
//! ```
//! use murphy_strands::{Claim, Contract, Plan, Strand, StrandSet, explore};
//!
//! let strands = StrandSet::new([Strand::new("deposit", [5])?, Strand::new("withdraw", [-5])?])?;
//! let contract = Contract::new(
//!     0,
//!     |balance: &mut i64, amount: &i64| *balance += amount,
//!     [Claim::never("overdrawn", |balance| *balance < 0)],
//! )?;
//!
//! let exploration = explore(&strands, &contract, &Plan::new(1_000, 100)?);
//! let found = exploration.counterexample().expect("the withdrawal can come first");
//! assert_eq!(exploration.explored(), 2);
//! assert_eq!(found.schedule().choices(), [1, 0]);
//! assert_eq!(contract.replay(&strands, found.material()).as_ref(), Some(found.finding()));
//! # Ok::<(), murphy_strands::Refusal>(())
//! ```
//!
//! No second program can recheck a closure, so every [`Standing`] here is uncertified. For a
//! certificate, write the strands in a `.mph` file and run `murphy check`.
//!
//! [`Space`] counts, interprets, encodes, samples and reduces from the strands' lengths alone, for
//! callers that run the commands themselves.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod contract;
mod explore;
mod reduce;
mod refusal;
mod samples;
mod set;
mod space;
mod standing;

pub use contract::{Claim, ClaimKind, Contract, Finding};
pub use explore::{Plan, explore};
pub use num_bigint::BigUint;
pub use reduce::Reduced;
pub use refusal::Refusal;
pub use samples::Samples;
pub use set::{Strand, StrandSet};
pub use space::{Schedule, Schedules, Space};
pub use standing::{
    Census, Counterexample, Exploration, Halt, Mode, SampleStanding, Site, Standing, WalkStanding,
};
