//! The comparisons that need llvm-mc.

mod differences;
mod lines;
mod mnemonics;
mod vectors;
