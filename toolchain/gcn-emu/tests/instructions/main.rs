//! What each instruction does, seen through the emulator's public interface.
//!
//! The expected values come from AMD's ISA manuals, or from the host's own arithmetic.
//! `testdata/instructions/README.md` describes the case files.

mod arithmetic;
mod case;
mod compare;
mod machine;
mod matrix;
mod memory;
#[path = "../shared/mod.rs"]
mod shared;
mod value;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use gcn_isa::Opcode;
use shared::is_compute;

/// The instructions that some checks executed, and the checks that failed.
#[derive(Default)]
struct Tally {
    executed: BTreeSet<Opcode>,
    runs: usize,
    failures: Vec<String>,
}

fn file(name: &str, tally: &mut Tally) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/instructions").join(name);
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let line = line.split('#').next().unwrap().trim();
        if !line.is_empty() {
            case::check(line, tally);
        }
    }
}

/// Each suite runs once, for its own test and for the share.
macro_rules! suites {
    ($($name:ident: $run:expr,)*) => {
        $(mod $name {
            use super::*;

            pub(super) static TALLY: LazyLock<Tally> = LazyLock::new(|| {
                let mut tally = Tally::default();
                $run(&mut tally);
                tally
            });

            #[test]
            fn hold() {
                let Tally { runs, failures, .. } = &*TALLY;
                assert!(*runs > 0 && failures.is_empty(), "{} of {runs} failed:\n{}", failures.len(), failures.join("\n"));
            }
        })*

        static SUITES: &[&LazyLock<Tally>] = &[$(&$name::TALLY),*];
    };
}

suites! {
    scalar_cases: |tally| file("scalar.txt", tally),
    control_cases: |tally| file("control.txt", tally),
    integer_cases: |tally| file("integer.txt", tally),
    float_cases: |tally| file("float.txt", tally),
    conversion_cases: |tally| file("conversion.txt", tally),
    packed_cases: |tally| file("packed.txt", tally),
    modifier_cases: |tally| file("modifiers.txt", tally),
    lane_cases: |tally| file("lanes.txt", tally),
    memory_cases: |tally| file("memory.txt", tally),
    loads_and_stores: memory::transfers,
    atomics: memory::atomics,
    compares: compare::all,
    matrix_products: matrix::all,
}

#[test]
fn nearly_every_instruction_is_executed() {
    let compute: Vec<_> = Opcode::all().filter(|&opcode| is_compute(opcode)).collect();
    let is_missed = |opcode: &&Opcode| SUITES.iter().all(|tally| !tally.executed.contains(opcode));
    let missed: Vec<_> = compute.iter().filter(is_missed).collect();
    let (executed, runs) =
        (compute.len() - missed.len(), SUITES.iter().map(|tally| tally.runs).sum::<usize>());
    let share = 100.0 * executed as f64 / compute.len() as f64;
    println!(
        "{runs} checked runs execute {executed} of {} compute instructions: {share:.1}%",
        compute.len()
    );
    println!("not executed: {missed:?}");
    assert!(share >= 95.0);
}
