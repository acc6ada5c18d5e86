//! The gcn_kernel! macro, re-exported by gcn-runtime.
