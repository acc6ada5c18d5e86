//! From a code object or a packet to a job for the dispatcher.

mod arguments;
mod program;
mod queue;

pub use arguments::Argument;
pub use program::{Kernel, Program};
pub use queue::{Mapping, Queue};
