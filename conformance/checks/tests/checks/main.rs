//! The checks against what clang and llc consider necessary.

mod compiled;
mod inserted;
mod llc;
mod mutation;

use conformance_corpus::{CDNA, GCN};
use gcn_isa::{Instruction, Target};

fn targets() -> impl Iterator<Item = Target> {
    GCN.into_iter().chain(CDNA)
}

/// Whether `GCN_WIDE` asks for every build, where a sample is the default.
fn is_wide() -> bool {
    std::env::var_os("GCN_WIDE").is_some()
}

/// The instructions that `bytes` start with, each with its offset.
fn decode_all(target: Target, bytes: &[u8]) -> impl Iterator<Item = (usize, Instruction)> {
    let decode =
        move |offset: usize| Some((offset, Instruction::decode(target, &bytes[offset..])?));
    std::iter::successors(decode(0), move |(offset, last)| decode(offset + last.size()))
}

/// An emulator that fails on a pending load. clang reads undefined registers on purpose.
fn wait_checker(target: Target) -> gcn_runtime::Device {
    gcn_runtime::Emulator::new(target)
        .checked(true)
        .allow("uninitialized")
        .unwrap()
        .threads(1)
        .build()
}
