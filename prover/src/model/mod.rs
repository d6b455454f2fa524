//! Investigations of models, and their reports.
