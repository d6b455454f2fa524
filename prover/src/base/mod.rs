//! What every layer uses: errors, stopping, progress, threads and files.

pub mod error;
pub mod files;
pub mod meter;
pub mod progress;
pub mod threads;
pub mod watch;
pub mod words;
