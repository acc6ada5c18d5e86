//! The checks of the table that need only Rust.

mod faults;
mod reference;
mod stored;
