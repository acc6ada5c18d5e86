//! The checks of the table that need only Rust.

mod reference;
mod stored;
