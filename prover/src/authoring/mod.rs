//! Help in writing a model: types, lints and layout.
