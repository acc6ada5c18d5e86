//! Whole kernels on the emulator: launches, control flow, addressing, and the run-time rules.

mod addressing;
mod control;
mod debugging;
mod goldens;
mod kernel;
mod launches;
mod races;
mod random;
mod rules;
#[path = "../shared/mod.rs"]
mod shared;
mod shortcuts;
