//! What every layer uses: errors, stopping and files.

pub mod error;
pub mod files;
pub mod watch;
pub mod words;
