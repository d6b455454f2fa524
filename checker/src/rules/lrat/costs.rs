//! What checking an LRAT proof costs. Soundness does not rest on this.
//!
//! Reading and storing a clause takes time in proportion to its bytes, so it is free. Only hints
//! and candidates are charged, since a few bytes can name a long clause again and again.

/// Going through a clause looks up each of its literals once.
#[inline]
pub(super) fn visit_clause(literals: usize) -> usize {
    literals
}
