//! Results for people and for other programs.

pub(crate) mod advice;
pub(crate) mod page;
pub(crate) mod replay;
pub mod timeline;
