//! Random lines, and mutations of them, get the same verdict and the same bytes from both.

use std::collections::HashSet;

use conformance_encoding::{Accepted, dwords, forms, generate, llvm, mutate, ours};
use conformance_tools::Random;
use gcn_isa::{Instruction, Target};

use crate::differences::{
    accepted_on_purpose, is_returning_float_atomic_in_agprs, refused_on_purpose,
};

/// How many lines both must take, on each target.
const FEWEST: usize = 10_000;
const LINES_PER_FORM: usize = 12;

macro_rules! sweeps {
    ($($name:ident $target:ident)*) => {$(
        #[test]
        fn $name() {
            sweep(Target::$target);
        }
    )*};
}

sweeps! {
    gfx600 Gfx600 gfx701 Gfx701 gfx803 Gfx803 gfx810 Gfx810 gfx900 Gfx900
    gfx906 Gfx906 gfx908 Gfx908 gfx90a Gfx90a gfx942 Gfx942
}

fn sweep(target: Target) {
    let seed = std::env::var("GCN_SWEEP_SEED").map_or(0, |seed| seed.parse().expect("a number"));
    let random = &mut Random::new(seed << 8 | target as u64);
    let (mut lines, mut mutants) = (Vec::new(), Vec::new());
    for form in forms(target).flat_map(|form| [form; LINES_PER_FORM]) {
        let line = generate(form, random);
        lines.push(line.to_string());
        mutants.push(mutate(line, target, random).to_string());
    }
    let mut tally = Tally::default();
    tally.compare(target, &lines);
    let (legal, refused) = (tally.agreed.len(), tally.refused);
    tally.compare(target, &mutants);
    println!(
        "{target}: {legal} lines give the same bytes; of {} mutations both refuse {}; {} differ on purpose",
        mutants.len(),
        tally.refused - refused,
        tally.deliberate
    );
    tally.compare_printing(target);
    assert!(
        tally.wrong.is_empty(),
        "{} differences:\n{}",
        tally.wrong.len(),
        tally.wrong.join("\n")
    );
    assert!(legal >= FEWEST);
    let key = |instruction: &Instruction| (instruction.opcode(), instruction.encoding());
    let covered: HashSet<_> = tally.agreed.iter().map(key).collect();
    let missed: Vec<_> =
        forms(target).map(|form| key(&form)).filter(|form| !covered.contains(form)).collect();
    assert!(missed.is_empty(), "no legal line for {missed:?}");
}

#[derive(Default)]
struct Tally {
    agreed: Vec<Instruction>,
    refused: usize,
    deliberate: usize,
    wrong: Vec<String>,
}

impl Tally {
    fn compare(&mut self, target: Target, lines: &[String]) {
        for (line, theirs) in lines.iter().zip(llvm(target, lines)) {
            match (ours(target, line), theirs) {
                (Ok(bytes), Ok(theirs)) if bytes == theirs.bytes => {
                    match Instruction::decode(target, &bytes) {
                        Some(instruction) => self.agreed.push(instruction),
                        None => self.wrong.push(format!("{target} {line}\tdoes not decode")),
                    }
                }
                (Err(_), Err(_)) => self.refused += 1,
                (Err(error), Ok(_)) if refused_on_purpose(line, &error) => self.deliberate += 1,
                (Ok(_), Err(complaint)) if accepted_on_purpose(line, &complaint) => {
                    self.deliberate += 1
                }
                (Ok(_), Ok(_)) if is_returning_float_atomic_in_agprs(line) => self.deliberate += 1,
                (ours, theirs) => self.wrong.push(format!(
                    "{target} {line}\twe: {}\tLLVM: {}",
                    ours.map_or_else(|error| error, |bytes| dwords(&bytes)),
                    show(theirs)
                )),
            }
        }
    }

    /// LLVM reads what we print as the same instruction.
    fn compare_printing(&mut self, target: Target) {
        let printed: Vec<_> = self.agreed.iter().map(Instruction::to_string).collect();
        for ((instruction, line), theirs) in
            self.agreed.iter().zip(&printed).zip(llvm(target, &printed))
        {
            let bytes = &*instruction.encode();
            if !theirs.as_ref().is_ok_and(|theirs| theirs.bytes == bytes) {
                self.wrong.push(format!(
                    "{target} {line}\tprinted for: {}\tLLVM: {}",
                    dwords(bytes),
                    show(theirs)
                ));
            }
        }
    }
}

fn show(result: Result<Accepted, String>) -> String {
    result.map_or_else(|error| error, |accepted| dwords(&accepted.bytes))
}
