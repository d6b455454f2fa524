//! What an editor asks about models, answered in byte offsets and apart from any protocol.
//!
//! A [`Document`] is one file, which `recovery` makes fit for the parser however little of it has
//! been typed. An `Analysis` links a document with those that it uses, and has the static checker
//! say what each name means. The [`Workspace`] knows which files there are, keeps what is still
//! valid of both, and answers the questions.

mod analysis;
mod completion;
mod document;
mod expectations;
mod faults;
mod navigation;
mod outline;
mod recovery;
mod rename;
mod vocabulary;
mod workspace;

pub use completion::{Completion, Offered};
pub use document::{Document, Location};
pub use faults::Fault;
pub use navigation::Hover;
pub use outline::{Declaration, Kind};
pub use workspace::{Disk, Workspace};
