//! Walking the cluster semantics forwards and back.
//!
//! What an event means is the checker's business. This module only proposes events ([`Offers`]), lets
//! the checker's `Cluster::apply` judge them, and remembers enough to take them back ([`Undo`]).

mod goal;
mod key;
mod kinds;
mod offers;
mod ration;
pub mod sample;
mod start;
mod successors;
mod undo;

pub use goal::Goal;
pub use key::{Key, key};
pub(crate) use kinds::event_word;
pub use kinds::{EventKind, Kinds};
pub use murphy_authoring::show;
pub(crate) use offers::{Offer, Offers, is_affordable, is_due, own_event, with_choices};
pub(crate) use ration::Ration;
pub use start::{chooses_at_start, only_start};
pub use successors::{enabled, enabled_of, step, successors};
pub use undo::{Outcome, Undo, apply, undo};
