//! The engines that search a model, and the portfolio that races them.
