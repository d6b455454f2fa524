//! The files that `murphy new` writes.

/// A protocol.
pub const PROTOCOL: &str = include_str!("protocol.mph");
/// A protocol with progress properties.
pub const PROGRESS: &str = include_str!("progress.mph");
/// A set of strands.
pub const STRANDS: &str = include_str!("strands.mph");
/// A theory.
pub const THEORY: &str = include_str!("theory.md");
