//! The command, as a user runs it.

mod asm;
mod binaries;
mod conventions;
mod devices;
mod diagnostics;
mod folder;
mod run;
