//! clang's kernels give PoCL's results on the emulator, as compiled and after conversion.

mod compiled;
mod converted;
mod extended;
mod generated;
mod library;
mod tally;
