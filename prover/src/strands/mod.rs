//! Interleavings of strands, for any command and state type.
