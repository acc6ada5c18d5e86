//! The kernels that the comparisons with LLVM use too.

pub(crate) mod algorithms;
pub(crate) mod arguments;
pub(crate) mod late;
pub(crate) mod saxpy;
