//! The reversible schedule oracle.
