//! Three-valued modal theories.
