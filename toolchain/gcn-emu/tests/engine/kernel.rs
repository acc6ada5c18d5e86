//! Wraps some statements into a kernel, and runs it.

use std::path::{Path, PathBuf};

use gcn_asm::text::{self, Source};
use gcn_asm::verify::{Levels, rules_named};
use gcn_emu::{
    Argument, Buffer, Error, Fault, Kernel, Location, Options, Outcome, Program, Rule, SourceMap,
};
use gcn_isa::{Target, TargetSet};
use gcn_object::Dispatch;

pub(crate) fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

pub(crate) fn dispatch(items: u32, workgroup: u16) -> Dispatch {
    Dispatch { dimensions: 1, grid: [items, 1, 1], workgroup: [workgroup, 1, 1], offset: [0; 3] }
}

pub(crate) fn buffer(dwords: &[u32]) -> Buffer {
    Buffer::copy_of(bytemuck::cast_slice(dwords)).unwrap()
}

pub(crate) fn dwords(buffer: &Buffer) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&buffer.to_vec())
}

/// Assembles without the static checks, so that faults get as far as the emulator.
pub(crate) fn assemble(target: Option<Target>, source: &str, raw: bool) -> text::Output {
    let levels = Levels::default().allow(rules_named("all").unwrap());
    let options = text::Options { target, raw, levels, lines: true, ..Default::default() };
    let assembly = text::assemble(Source::new("test.s", ".", source.into()), &options);
    assembly.output.unwrap_or_else(|| panic!("{}", assembly.diagnostics[0]))
}

/// The kernel `k` of a file, and its lines.
pub(crate) fn load(target: Option<Target>, source: &str) -> (Program, SourceMap) {
    let output = assemble(target, source, false);
    let entry = output.object.as_ref().unwrap().kernel("k").unwrap().entry;
    let line = |line: &text::Line| {
        let offset = line.location.offset as i64 - entry.offset as i64;
        (offset, Location { file: line.file.clone(), line: line.line })
    };
    let lines = output.lines.iter().map(line).collect();
    (Program::read(&output.bytes, None).unwrap(), SourceMap { lines, probes: Vec::new() })
}

/// Statements that `;` or line breaks separate, and a launch of them.
///
/// They find the writable `data` at the address in `s[20:21]` and through the descriptor
/// `s[24:27]`, the read-only `input` at `s[22:23]`, the workgroup's id in `s19`, the work-item's in
/// `v0`, and four times its global id in `v1`. `put` and `get` reach the work-item's dword of
/// `data`, and `get` waits. A statement's line is its number, counted from 101.
#[derive(Clone)]
pub(crate) struct Test {
    pub(crate) target: Target,
    pub(crate) body: String,
    pub(crate) items: u32,
    pub(crate) workgroup: u16,
    pub(crate) data: Vec<u32>,
    pub(crate) input: Vec<u32>,
    pub(crate) lds: u32,
    pub(crate) options: Options,
}

impl Test {
    /// One checked wave on gfx900, with 1 KiB of LDS and 64 bytes of scratch per work-item.
    pub(crate) fn new(body: &str) -> Test {
        Test {
            target: Target::Gfx900,
            body: body.to_owned(),
            items: 64,
            workgroup: 64,
            data: vec![0; 64],
            input: (0..64).collect(),
            lds: 1024,
            options: Options { step_limit: 200_000, ..Options::checked() },
        }
    }

    pub(crate) fn on(self, target: Target) -> Test {
        Test { target, ..self }
    }

    /// With a zero in `data` for each work-item.
    pub(crate) fn grid(self, items: u32, workgroup: u16) -> Test {
        Test { items, workgroup, data: vec![0; items as usize], ..self }
    }

    pub(crate) fn data(self, data: impl IntoIterator<Item = u32>) -> Test {
        Test { data: data.into_iter().collect(), ..self }
    }

    pub(crate) fn unchecked(self) -> Test {
        Test { options: Options { checked: false, ..self.options }, ..self }
    }

    /// The test with one piece of its body replaced, which is to repair it.
    pub(crate) fn with(&self, old: &str, new: &str) -> Test {
        assert!(self.body.contains(old), "`{old}` is not in the body");
        Test { body: self.body.replace(old, new), ..self.clone() }
    }

    /// On all targets but gfx942, `s[0:3]` is the scratch descriptor, `s[4:5]` the queue and `s18`
    /// the wave's offset in scratch memory.
    pub(crate) fn source(&self) -> String {
        let target = self.target;
        let (setup, directives) = match () {
            _ if target.is(TargetSet::GFX942) => {
                ("s_mov_b64 s[6:7], s[2:3]; s_mov_b32 s19, s4", ".amdhsa_enable_private_segment 1")
            }
            _ if target.is(TargetSet::GFX6) => ("s_mov_b32 s19, s8; s_mov_b32 s18, s9", ""),
            _ if target.is(TargetSet::GFX9) => (
                "s_mov_b32 s19, s10; s_mov_b32 s18, s11
                s_add_u32 flat_scratch_lo, s8, s11; s_addc_u32 flat_scratch_hi, s9, 0",
                ".amdhsa_user_sgpr_flat_scratch_init 1",
            ),
            _ => (
                "s_mov_b32 s19, s10; s_mov_b32 s18, s11; s_mov_b32 flat_scratch_lo, s9
                s_add_u32 s8, s8, s11; s_lshr_b32 flat_scratch_hi, s8, 8",
                ".amdhsa_user_sgpr_flat_scratch_init 1",
            ),
        };
        let scratch = match target.is(TargetSet::GFX942) {
            true => "",
            false => {
                ".amdhsa_user_sgpr_private_segment_buffer 1
                .amdhsa_system_sgpr_private_segment_wavefront_offset 1"
            }
        };
        let registers =
            if target.is(TargetSet::CDNA2_UP) { "32; .amdhsa_accum_offset 16" } else { "16" };
        let Test { workgroup, lds, body, .. } = self;
        let head = format!(
            ".macro put value; buffer_store_dword \\value, v1, s[24:27], 0 offen; .endm
            .macro get value; buffer_load_dword \\value, v1, s[24:27], 0 offen; s_waitcnt vmcnt(0); .endm
            .rodata; .p2align 6; .amdhsa_kernel k; {scratch}; {directives}
            .amdhsa_user_sgpr_queue_ptr 1; .amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_kernarg_size 16; .amdhsa_group_segment_fixed_size {lds}
            .amdhsa_private_segment_fixed_size 64; .amdhsa_next_free_sgpr 48
            .amdhsa_next_free_vgpr {registers}; .end_amdhsa_kernel
            .text; .globl k; .p2align 8; .type k, @function; k:; {setup}
            s_load_dwordx4 s[20:23], s[6:7], 0; s_waitcnt lgkmcnt(0)
            s_mov_b64 s[24:25], s[20:21]; s_mov_b32 s26, -1; s_mov_b32 s27, 0x27fac
            s_movk_i32 s28, {workgroup}; v_mov_b32 v1, s19; v_mad_u32_u24 v1, v1, s28, v0
            v_lshlrev_b32 v1, 2, v1"
        )
        .replace(';', "\n");
        let padding = "\n".repeat(101 - head.lines().count());
        format!("{head}{padding}{}\ns_endpgm\n", body.replace(';', "\n"))
    }

    pub(crate) fn kernel(&self) -> Kernel {
        let (program, source) = load(Some(self.target), &self.source());
        program.kernel("k").unwrap().with_source(source)
    }

    /// The outcome, `data` and what was printed.
    pub(crate) fn launch(&self, kernel: &Kernel) -> (Result<Outcome, Error>, Vec<u32>, String) {
        let (data, input, mut printed) = (buffer(&self.data), buffer(&self.input), String::new());
        let arguments = [(&data, true), (&input, false)].map(|(buffer, writable)| {
            Argument::Buffer { view: buffer.view(), writable, element_size: Some(4) }
        });
        let shape = dispatch(self.items, self.workgroup);
        let outcome = kernel.run(&shape, &arguments, &self.options, &mut printed);
        (outcome, dwords(&data), printed)
    }

    /// `data` after a run that breaks no rule.
    #[track_caller]
    pub(crate) fn results(&self) -> Vec<u32> {
        let (outcome, data, _) = self.launch(&self.kernel());
        outcome.unwrap_or_else(|error| panic!("on {}: {error}", self.target));
        data
    }

    /// Asserts what each dword of `data` holds afterwards, with the checks and without.
    #[track_caller]
    pub(crate) fn gives(&self, expected: impl Fn(u32) -> u32) {
        let expected: Vec<_> = (0..self.data.len() as u32).map(expected).collect();
        assert_eq!(self.results(), expected, "on {}", self.target);
        assert_eq!(self.clone().unchecked().results(), expected, "on {}, unchecked", self.target);
    }

    /// Asserts that the first report is of `rule`, and has each of `phrases`.
    #[track_caller]
    pub(crate) fn breaks(&self, rule: Rule, phrases: &[&str]) -> Fault {
        let Err(Error::Fault(fault)) = self.launch(&self.kernel()).0 else {
            panic!("no {rule} in {}", self.body)
        };
        let text = fault.reports[0].to_string();
        assert_eq!(fault.rule(), rule, "{fault}");
        for phrase in phrases {
            assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
        }
        fault
    }
}
