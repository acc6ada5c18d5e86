//! An assembler for AMD GCN kernels.
