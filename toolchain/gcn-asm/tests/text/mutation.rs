//! A fuzzer for the parser: it splices and mutates the sources in `testdata/`.
//!
//! `GCN_FUZZ_SECONDS=600` makes it run for that long, from a seed that it prints.

use std::time::{Duration, Instant, SystemTime};

use gcn_asm::text::{Dialect, Options};
use gcn_check::Insert;
use gcn_isa::Target;
use gcn_object::{CodeObject, Format};

use crate::objects::{described_source, linked_source};
use crate::{output, run, sources, testdata, unchecked};

const TOKENS: &[&str] = &[
    "\n",
    " ",
    ",",
    ":",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "'",
    "\\",
    "\\@",
    "\\()",
    "%",
    "<",
    ">",
    "|",
    "-",
    "=",
    "@",
    ".",
    ";",
    "/*",
    "*/",
    "//",
    "#",
    "é",
    "\u{a0}",
    "\r",
    "0",
    "-1",
    "255",
    "4096",
    "0x7fffffffffffffff",
    "1 << 63",
    "1.5",
    "1f",
    "1b",
    "k",
    "v[0:1]",
    "s[",
    "vcc",
    "\n.endm\n",
    "\n.macro m a b\n",
    "\nm ",
    "\n.endif\n",
    "\n.else\n",
    "\n.endr\n",
    "\n.rept 2\n",
    "\n.exitm\n",
    "\n.altmacro\n",
    "\n.text\n",
    "\n.rodata\n",
    "\n.bss\n",
    "\n.section x\n",
    "\n.byte 1\n",
    "@rel32@lo",
    "@gotpcrel",
    "@abs64",
    " // gcn: allow(all)",
    "\n// gcn: address(256)\n",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn mutate(&mut self, text: &mut Vec<u8>, seeds: &[(String, Dialect)]) {
        let at = self.below(text.len() + 1);
        let line_start =
            text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let word_end =
            at + text[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let line_end = at + text[at..].iter().take_while(|&&byte| byte != b'\n').count();
        let lines: Vec<_> = self.pick(seeds).0.split_inclusive('\n').collect();
        let (range, new) = match self.below(7) {
            0 => (at..at, self.pick(TOKENS).as_bytes().to_vec()),
            1 => (at..word_end, self.pick(TOKENS).as_bytes().to_vec()),
            2 => (at..(at + 1).min(text.len()), vec![self.below(256) as u8]),
            3 => (at..(at + self.below(40)).min(text.len()), Vec::new()),
            4 => (line_start..line_end, Vec::new()),
            _ => (line_start..line_start, self.pick(&lines).as_bytes().to_vec()),
        };
        text.splice(range, new);
    }
}

#[test]
fn no_source_causes_a_panic() {
    let llvm =
        [sources("assembly"), sources("mistakes"), vec![linked_source(), described_source()]]
            .concat();
    let seeds = llvm.into_iter().map(|text| (text, Dialect::Llvm));
    let seeds: Vec<_> =
        seeds.chain(sources("golden/src").into_iter().map(|text| (text, Dialect::Clrx))).collect();
    let seconds = std::env::var("GCN_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let seed = if seconds == 0 { 1 } else { SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() };
    let (mut random, end) = (Random(seed), Instant::now() + Duration::from_secs(seconds));
    let (mut runs, mut accepted) = (0, 0);
    while runs < 1000 || Instant::now() < end {
        let (text, dialect) = random.pick(&seeds);
        let mut text = text.clone().into_bytes();
        (0..=random.below(4)).for_each(|_| random.mutate(&mut text, &seeds));
        let names_target = text.windows(14).any(|window| window == b".amdgcn_target");
        let options = Options {
            target: (!names_target).then(|| {
                *random.pick(&[
                    Target::Gfx900,
                    Target::Gfx900,
                    Target::Gfx803,
                    Target::Gfx701,
                    Target::Gfx942,
                ])
            }),
            format: (random.below(3) == 0).then(|| *random.pick(Format::ALL)),
            dialect: *dialect,
            raw: random.below(4) == 0,
            insert: Insert { waits: random.below(2) == 0, nops: random.below(2) == 0 },
            lines: true,
            ..Options::default()
        };
        let tried = std::panic::catch_unwind(|| {
            let assembly = run(&text, &options);
            assert_eq!(
                assembly.output.is_none(),
                assembly.diagnostics.iter().any(|diagnostic| diagnostic.is_error())
            );
            assert!(
                assembly.diagnostics.iter().all(|diagnostic| !diagnostic.to_string().is_empty())
            );
            assembly.output.is_some()
        });
        accepted += tried
            .unwrap_or_else(|_| panic!("{options:?}\n{}", String::from_utf8_lossy(&text)))
            as u64;
        runs += 1;
    }
    println!("seed {seed}: {runs} sources, of which {accepted} assembled");
    assert!(accepted > runs / 20, "too few mutants reach the linker");
}

#[test]
fn no_code_object_makes_the_disassembler_panic() {
    let golden = [
        "amdcl2/two_kernels.gfx900.258000.clo",
        "gallium/vector_add.gfx900.hsa.clo",
        "legacy/vector_add.tonga.64.clo",
    ];
    let mut seeds =
        golden.map(|name| std::fs::read(testdata("golden").join(name)).unwrap()).to_vec();
    for (text, format) in [(linked_source(), Format::HsaV4), (described_source(), Format::HsaV2)] {
        seeds.push(
            output(
                text,
                &Options { raw: false, format: Some(format), ..unchecked(Target::Gfx900) },
            )
            .bytes,
        );
    }
    let (mut random, mut read) = (Random(2), 0);
    for _ in 0..600 {
        let mut bytes = random.pick(&seeds).clone();
        for _ in 0..4 {
            let filled: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
            bytes[*random.pick(&filled)] = random.below(256) as u8;
        }
        let object = CodeObject::read(&bytes, None).ok();
        read += object.is_some_and(|object| !gcn_asm::disasm::object(&object).is_empty()) as usize;
    }
    assert!(read > 100, "only {read} mutants are read");
}
