//! The inline syntax, driven without the compiler. As under rust-analyzer, no token has a position.

mod caller;
mod encodings;
mod errors;
mod limits;
mod positions;
mod statements;
