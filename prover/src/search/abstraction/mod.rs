//! Counterexample-guided abstraction refinement (CEGAR).
//!
//! An engine searches a [`Relaxation`] of the cell system, which ignores some cells and so has more
//! behaviour than the model. If the relaxation cannot reach the goal, neither can the model. If it
//! can, the path of [`Hop`]s is run on the model ([`realise`]). Either that gives a timeline, or the
//! path is spurious, and the cheapest thing that it abused is restored ([`refine`]).

mod blame;
mod head_size;
mod lazy_chart;
mod path;
mod realise;
mod relaxation;

pub use blame::refine;
pub use head_size::HeadSize;
pub use lazy_chart::{ChartMark, ENTRY_WORK, EntryKey, Extent, Header, LazyChart, absorb};
pub use path::{Hop, Path, is_enabled};
pub use realise::{realise, report};
pub use relaxation::{Omission, Relaxation, numbered};
