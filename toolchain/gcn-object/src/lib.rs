//! AMD GCN kernel ABIs and code object containers.
