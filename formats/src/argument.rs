//! Absence arguments about a model, as a certificate stores them.
