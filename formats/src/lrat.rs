//! LRAT proofs, in text and in binary.
