//! Results about theories, as text and as JSON. These modules give the types of
//! [`theory`](crate::theory) their `Display` and their `to_json`.

mod json;
mod tables;
mod text;

/// How far any result goes.
const CLAIM: &str = "A finite result: it says nothing about larger frames or unbounded time.";
