//! AMD GCN assembly inline in Rust: checked at compile time, run on a GPU or an emulator.
