//! The reversible schedule oracle, and two sources of candidates that rest on it.
//!
//! An [`Encoding`] gives each timeline of one length a string of bits, its schedule. A [`Circuit`]
//! marks the schedules that fail. Amplifying those, in a simulation or on somebody's device, yields
//! candidates, which are trusted with nothing: each is decoded and replayed like any other sample.

mod amplitude;
mod builder;
mod circuit;
mod counts;
mod encoding;
mod estimate;
mod evidence;
mod qasm;
mod simulator;
mod tables;
mod unrolling;

pub use amplitude::{Amplification, MOST_BITS, StateVector};
pub use circuit::Circuit;
pub use encoding::Encoding;
pub use estimate::Estimate;
pub use evidence::{Evidence, Experiment};
pub use qasm::qasm;
pub use simulator::marked;
