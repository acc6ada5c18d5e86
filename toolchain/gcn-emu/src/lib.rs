//! An emulator and sanitizer for AMD GCN kernels.

mod wave;
