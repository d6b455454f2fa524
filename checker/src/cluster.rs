//! Cluster states and events.
