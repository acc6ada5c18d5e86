//! Runs the outside tools that the comparisons rely on.
