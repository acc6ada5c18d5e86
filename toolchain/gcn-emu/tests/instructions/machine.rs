//! A kernel that loads a wave's state from a buffer, calls some code, and stores the state back.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::OnceLock;

use gcn_asm::text::{self, Source};
use gcn_asm::verify::{Levels, rules_named};
use gcn_emu::{Argument, Buffer, Kernel, Options, Program, StandardError};
use gcn_isa::{Instruction, Opcode, Target, TargetSet};
use gcn_object::Dispatch;

pub(crate) const LANES: usize = 64;

/// One target for each set of instructions.
pub(crate) const TARGETS: [Target; 8] = [
    Target::Gfx600,
    Target::Gfx701,
    Target::Gfx803,
    Target::Gfx900,
    Target::Gfx906,
    Target::Gfx908,
    Target::Gfx90a,
    Target::Gfx942,
];

/// Something that a case can set and check, and where it lies among the dwords of a [`State`].
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub(crate) name: &'static str,
    pub(crate) start: usize,
    /// How many registers or dwords it has, and the dwords of each.
    pub(crate) count: usize,
    pub(crate) lanes: usize,
}

const fn area(name: &'static str, start: usize, count: usize, lanes: usize) -> Area {
    Area { name, start, count, lanes }
}

pub(crate) const MEMORY: Area = area("mem", LANES, LANES, 1);
const LDS: Area = area("lds", 2 * LANES, 4 * LANES, 1);
const PRIVATE: Area = area("private", 6 * LANES, 4, LANES);
pub(crate) const VGPRS: Area = area("v", 10 * LANES, 14, LANES);
pub(crate) const AGPRS: Area = area("a", 24 * LANES, 64, LANES);
pub(crate) const EXEC: Area = area("exec", 18, 2, 1);
pub(crate) const MODE: Area = area("mode", 22, 1, 1);
const SCC: Area = area("scc", 21, 1, 1);
const M0: Area = area("m0", 20, 1, 1);

pub(crate) const AREAS: [Area; 11] = [
    area("s", 0, 16, 1),
    area("vcc", 16, 2, 1),
    EXEC,
    M0,
    SCC,
    MODE,
    MEMORY,
    LDS,
    PRIVATE,
    VGPRS,
    AGPRS,
];

/// A wave's registers and memory.
#[derive(Clone, PartialEq)]
pub(crate) struct State(pub(crate) Vec<u32>);

impl State {
    /// What a register holds until a case sets it.
    const UNSET: u32 = 0xdead_beef;

    /// All lanes are on, and MODE is LLVM's for gfx9. `agprs` are loaded and stored too.
    pub(crate) fn new(agprs: usize) -> State {
        let mut dwords = vec![Self::UNSET; AGPRS.start + agprs * LANES];
        dwords[EXEC.start..][..2].fill(u32::MAX);
        (dwords[M0.start], dwords[SCC.start], dwords[MODE.start]) = (0xffff, 0, 0x3f0);
        State(dwords)
    }

    pub(crate) fn exec(&self) -> u64 {
        u64::from(self.0[EXEC.start]) | u64::from(self.0[EXEC.start + 1]) << 32
    }

    pub(crate) fn register(&mut self, area: Area, number: usize) -> &mut [u32] {
        &mut self.0[area.start + number * area.lanes..][..area.lanes]
    }

    /// The first few places that differ from `expected`.
    pub(crate) fn differences(&self, expected: &State) -> Option<String> {
        let places =
            AREAS.iter().flat_map(|area| (0..area.count).map(move |number| (area, number)));
        let wrong = places.filter_map(|(area, number)| {
            let first = area.start + number * area.lanes;
            let at =
                (first..first + area.lanes).find(|&at| self.0.get(at) != expected.0.get(at))?;
            let (name, lane) = (area.name, at - first);
            Some(format!(
                "{name}{number} lane {lane} is {:#x}, not {:#x}",
                self.0[at], expected.0[at]
            ))
        });
        (self != expected).then(|| wrong.take(4).collect::<Vec<_>>().join("; "))
    }
}

fn assemble(target: Target, source: &str, raw: bool) -> Result<Vec<u8>, String> {
    let options = text::Options {
        target: Some(target),
        raw,
        levels: Levels::default().allow(rules_named("all").unwrap()),
        ..Default::default()
    };
    let assembly = text::assemble(Source::new("case", ".", source.into()), &options);
    assembly.output.map(|output| output.bytes).ok_or_else(|| assembly.diagnostics[0].to_string())
}

/// Statements that [`Code::run`] can call.
pub(crate) struct Code {
    target: Target,
    bytes: Vec<u8>,
}

impl Code {
    pub(crate) fn new(target: Target, statements: &str) -> Result<Code, String> {
        let source = format!("{}\ns_setpc_b64 s[44:45]\n", statements.replace(';', "\n"));
        Ok(Code { target, bytes: assemble(target, &source, true)? })
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction> {
        let mut rest = &self.bytes[..self.bytes.len() - 4];
        std::iter::from_fn(move || {
            Instruction::decode(self.target, rest).inspect(|found| rest = &rest[found.size()..])
        })
    }

    /// The state afterwards. If the code has an instruction that is not among those `executed`,
    /// it runs again under the profiler, which says what to add to them.
    pub(crate) fn run(
        &self,
        state: &State,
        executed: &mut BTreeSet<Opcode>,
    ) -> Result<State, String> {
        static KERNELS: [[OnceLock<Kernel>; 2]; TARGETS.len()] =
            [const { [const { OnceLock::new() }; 2] }; TARGETS.len()];
        let agprs = (state.0.len() - AGPRS.start) / LANES;
        let index = TARGETS.iter().position(|&each| each == self.target).unwrap();
        let kernel = KERNELS[index][usize::from(agprs > 0)].get_or_init(|| {
            let bytes = assemble(self.target, &caller(self.target, agprs), false)
                .unwrap_or_else(|error| panic!("{error}"));
            Program::read(&bytes, None).unwrap().kernel("caller").unwrap()
        });
        let run = |profile| {
            let [state, code] = [bytemuck::cast_slice(&state.0), &self.bytes]
                .map(|bytes| Buffer::copy_of(bytes).unwrap());
            let arguments = [Argument::output(state.view()), Argument::input(code.view())];
            let dispatch =
                Dispatch { dimensions: 1, grid: [64, 1, 1], workgroup: [64, 1, 1], offset: [0; 3] };
            let options = Options { profile, step_limit: 10_000, ..Options::default() };
            let outcome = kernel.run(&dispatch, &arguments, &options, &mut StandardError);
            let after = State(bytemuck::pod_collect_to_vec(&state.to_vec()));
            outcome.map(|outcome| (after, outcome.profile)).map_err(|error| error.to_string())
        };
        if self.instructions().any(|instruction| !executed.contains(&instruction.opcode())) {
            let profile = run(true)?.1.unwrap();
            let ran = |ours: &Instruction| {
                profile.instructions.iter().any(|(place, _)| place.instruction == Some(*ours))
            };
            executed
                .extend(self.instructions().filter(ran).map(|instruction| instruction.opcode()));
        }
        Ok(run(false)?.0)
    }
}

/// The code finds `mem` through the descriptor `s[16:19]`, and at the address in `s[20:21]` and
/// in `v[14:15]`.
fn caller(target: Target, agprs: usize) -> String {
    let kernarg_offset = if target.is(TargetSet::GFX6_7) { 2 } else { 8 };
    let (kernarg, scratch_setup) = match () {
        _ if target.is(TargetSet::GFX942) => ("s[0:1]", ""),
        _ if target.is(TargetSet::GFX9) => {
            ("s[4:5]", "s_add_u32 flat_scratch_lo, s6, s9; s_addc_u32 flat_scratch_hi, s7, 0")
        }
        _ => ("s[4:5]", ""),
    };
    let (mut loads, mut stores) = (String::new(), String::new());
    let mut row = |row: usize, after_load: &str, before_store: &str| {
        let at = "v17, v16, s[40:43], s48 offen";
        let offset = format!("s_movk_i32 s48, {}", 4 * row);
        write!(loads, "{offset}; buffer_load_dword {at}; s_waitcnt vmcnt(0); {after_load};")
            .unwrap();
        write!(stores, "{before_store}; s_waitcnt 0; {offset}; buffer_store_dword {at};").unwrap();
    };
    for n in 0..LDS.count / LANES {
        let offset = 4 * LANES * n;
        row(
            LDS.start + n * LANES,
            &format!("ds_write_b32 v16, v17 offset:{offset}"),
            &format!("ds_read_b32 v17, v16 offset:{offset}"),
        );
    }
    for n in (0..PRIVATE.count).filter(|_| target.is(TargetSet::GFX9)) {
        let at = format!("s49 offset:{}", 4 * n);
        row(
            PRIVATE.start + n * LANES,
            &format!("scratch_store_dword off, v17, {at}"),
            &format!("scratch_load_dword v17, off, {at}"),
        );
    }
    for n in 0..agprs {
        row(
            AGPRS.start + n * LANES,
            &format!("v_accvgpr_write_b32 a{n}, v17"),
            &format!("v_accvgpr_read_b32 v17, a{n}"),
        );
    }
    for n in 0..VGPRS.count {
        let at = format!("v{n}, v16, s[40:43], s50 offen offset:{}", 4 * LANES * n);
        write!(loads, "buffer_load_dword {at};").unwrap();
        write!(stores, "buffer_store_dword {at};").unwrap();
    }
    let scalars = (0..16)
        .map(|n| format!("s{n}"))
        .chain(["vcc_lo", "vcc_hi", "s24", "s25", "s26", "s27", "s28"].map(String::from));
    let (mut reads, mut writes) = (String::new(), String::new());
    for (lane, register) in scalars.enumerate() {
        write!(reads, "v_readlane_b32 {register}, v18, {lane};").unwrap();
        write!(writes, "v_writelane_b32 v18, {register}, {lane};").unwrap();
    }
    let (memory, memory_bytes, vgprs) = (4 * MEMORY.start, 4 * MEMORY.count, 4 * VGPRS.start);
    let body = format!(
        "{scratch_setup}
        s_load_dwordx2 s[40:41], {kernarg}, 0; s_load_dwordx2 s[46:47], {kernarg}, {kernarg_offset}; s_waitcnt lgkmcnt(0)
        s_mov_b32 s42, -1; s_mov_b32 s43, 0x27fac; s_mov_b32 m0, -1; s_mov_b32 s49, 0; s_movk_i32 s50, {vgprs}
        v_lshlrev_b32 v16, 2, v0
        {loads}
        buffer_load_dword v18, v16, s[40:43], 0 offen; s_waitcnt 0
        s_add_u32 s20, s40, {memory}; s_addc_u32 s21, s41, 0; v_mov_b32 v14, s20; v_mov_b32 v15, s21
        s_mov_b64 s[16:17], s[20:21]; s_movk_i32 s18, {memory_bytes}; s_mov_b32 s19, s43
        {reads}
        s_mov_b64 exec, s[24:25]; s_mov_b32 m0, s26; s_cmp_lg_u32 s27, 0; s_setreg_b32 hwreg(HW_REG_MODE), s28
        s_swappc_b64 s[44:45], s[46:47]
        s_cselect_b32 s27, 1, 0; s_mov_b64 s[24:25], exec; s_mov_b32 s26, m0; s_getreg_b32 s28, hwreg(HW_REG_MODE)
        s_setreg_imm32_b32 hwreg(HW_REG_MODE), 0x3f0; s_mov_b64 exec, -1; s_mov_b32 m0, -1; s_waitcnt 0
        {writes}
        buffer_store_dword v18, v16, s[40:43], 0 offen
        {stores}
        s_endpgm"
    );
    with_header(target, &body.replace(';', "\n"))
}

/// Only version 2 of the code object can declare GDS.
fn with_header(target: Target, body: &str) -> String {
    if !target.is(TargetSet::CDNA) {
        let (flat, user_sgprs) = if target.is(TargetSet::GFX9) { (1, 8) } else { (0, 6) };
        return format!(
            ".hsa_code_object_version 2, 1\n.hsa_code_object_isa\n.text\n.amdgpu_hsa_kernel caller\ncaller:
            .amd_kernel_code_t
            enable_sgpr_private_segment_buffer = 1\nenable_sgpr_kernarg_segment_ptr = 1\nenable_sgpr_flat_scratch_init = {flat}
            user_sgpr_count = {user_sgprs}\nenable_sgpr_workgroup_id_x = 1\nenable_sgpr_private_segment_wave_byte_offset = 1
            is_ptr64 = 1\nprivate_element_size = 1\nkernarg_segment_byte_size = 16\nworkgroup_group_segment_byte_size = 1024
            gds_segment_byte_size = 256\nworkitem_private_segment_byte_size = 16
            granulated_workitem_vgpr_count = 4\ngranulated_wavefront_sgpr_count = 7
            workitem_vgpr_count = 20\nwavefront_sgpr_count = 64
            .end_amd_kernel_code_t\n{body}\n"
        );
    }
    let scratch = match target.is(TargetSet::GFX942) {
        true => ".amdhsa_enable_private_segment 1",
        false => {
            ".amdhsa_user_sgpr_private_segment_buffer 1\n.amdhsa_user_sgpr_flat_scratch_init 1
            .amdhsa_system_sgpr_private_segment_wavefront_offset 1"
        }
    };
    let registers =
        if target.is(TargetSet::CDNA2_UP) { "84\n.amdhsa_accum_offset 20" } else { "64" };
    format!(
        ".text\n.globl caller\n.p2align 8\n.type caller, @function\ncaller:\n{body}
        .rodata\n.p2align 6\n.amdhsa_kernel caller\n{scratch}
        .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 16\n.amdhsa_group_segment_fixed_size 1024
        .amdhsa_private_segment_fixed_size 16\n.amdhsa_next_free_sgpr 56\n.amdhsa_next_free_vgpr {registers}
        .end_amdhsa_kernel\n"
    )
}
