//! Other people's formulas and proofs.
