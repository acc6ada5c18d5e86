//! An emulator and sanitizer for AMD GCN kernels.
//!
//! This crate is internal to `gcn-runtime` and the `gcn` command, and may change in any release.
//!
//! There are two ways in. A [`Program`] does a driver's work too: it loads a code object, places
//! the buffers and fills the argument block. A [`Queue`] is the hardware alone, and runs a packet
//! in memory that a driver has prepared.
//!
//! | Module | Its job |
//! |---|---|
//! | `launch` | the two ways in |
//! | `dispatch` | threads, workgroups, waves and their state at entry |
//! | `code` | decoding, once per block, and control flow |
//! | `alu`, `memory` | what the instructions do |
//! | `wave`, `mode`, `float` | the registers, and the number formats |
//! | `host` | the CPU's vector instructions |
//! | `observe` | the sanitizer, `dbg!`, the trace and the profile |

mod alu;
mod buffer;
mod code;
mod dispatch;
mod float;
mod host;
mod launch;
mod memory;
mod mode;
mod observe;
mod options;
mod profile;
mod report;
#[cfg(test)]
#[path = "../tests/shared/mod.rs"]
mod shared;
mod source;
mod trap;
mod wave;

pub use buffer::{Buffer, View};
pub use dispatch::Outcome;
pub use launch::{Argument, Kernel, Mapping, Program, Queue};
pub use options::{Listener, Options, StandardError};
pub use profile::{Counts, Profile};
pub use report::{Error, Fault, Place, Report, Rule, Site, WaveId};
pub use source::{Location, Probe, SourceMap};
