//! Random programs, which reach instructions and operand forms that nobody thought to write.
//!
//! `GCN_PROGRAMS=20..40` chooses the seeds. Each is a file that two of the targets compile.
//! About one seed in twelve meets a fault of clang, so read its output before blaming the emulator:
//! clang 19 divides some `ulong`s in 32 bits, and for gfx7 a rounding to a half can go missing.

mod expression;
mod program;

use conformance_corpus::{CDNA, GCN, Inputs, N, case, expect, out};
use conformance_tools::{Argument, Clang, Random, Tool, cache};

use crate::tally::Tally;

const KERNELS: usize = 6;

fn seeds() -> std::ops::Range<usize> {
    let text = std::env::var("GCN_PROGRAMS").unwrap_or_else(|_| "1..3".to_owned());
    let ends = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    ends.expect("GCN_PROGRAMS is a range such as 20..40")
}

#[test]
fn random_programs_match_pocl() {
    let (mut tally, targets) = (Tally::default(), [&GCN[..], &CDNA].concat());
    for seed in seeds() {
        let (mut random, inputs) = (Random::new(seed as u64), Inputs::default());
        let mut source = include_str!("prelude.cl").to_owned();
        let mut cases = Vec::new();
        for name in (0..KERNELS).map(|index| format!("program_{index}")) {
            source += &program::kernel(&name, &mut random);
            let (data, results) = (inputs.bits(program::DATA), out(8 * N * program::RESULTS));
            cases.push(case(&name, [Argument::value(random.u64()), data, results]));
        }
        let path = cache::path("programs", &source, |path| std::fs::write(path, &source).unwrap());
        let expectations = expect(&source, cases);
        for (turn, compiler) in [Tool::CLANG_19, Tool::CLANG_22].into_iter().enumerate() {
            let clang = Clang {
                compiler,
                level: 1 + (seed % 3) as u8,
                options: &["-w", "-cl-fp32-correctly-rounded-divide-sqrt"],
                ..Clang::new(targets[(2 * seed + turn) % targets.len()])
            };
            tally.compile(
                &format!("seed {seed} ({})", path.display()),
                &source,
                clang,
                &expectations,
            );
        }
    }
    tally.conclude("random programs", 4 * KERNELS * seeds().len());
}
