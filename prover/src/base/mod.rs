//! What every layer uses: errors, stopping, progress, threads and files.

pub mod allowance;
pub mod cgroup;
pub mod child;
pub mod crew;
pub mod error;
pub mod files;
pub mod input;
pub mod json;
pub mod memory;
pub mod meter;
pub mod progress;
pub mod threads;
pub mod watch;
pub mod words;
