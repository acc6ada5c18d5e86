//! The notes of a CAL image: which buffers a kernel uses, and the values of its registers.

use std::collections::HashMap;

use gcn_isa::{Target, TargetSet};

use super::CatalystOptions;
use crate::abi::user_data::UAVS;
use crate::container::bytes::{Reader, Writer};
use crate::error::{bail, ensure};
use crate::{
    Access, Argument, ArgumentKind, FloatMode, Handle, Header, Kernel, Result, Space, UserData,
};

/// The note that is a list of addresses and values.
const PROGRAM_INFO: u32 = 1;

/// The number of user data. Four words for each follow.
const USER_DATA: u32 = 0x8000_1000;
const VGPRS: u32 = 0x8000_1041;
/// Without VCC.
const SGPRS: u32 = 0x8000_1042;
const FLOAT_MODE: u32 = 0x8000_1043;
const IEEE_MODE: u32 = 0x8000_1044;
const SCRATCH_DWORDS: u32 = 0x8000_1045;
const COMPUTE_PGM_RSRC2: u32 = 0x2e13;
const LDS_LIMIT: u32 = 32 << 10;

/// `arguments` are the kernel's, with their ids.
pub(super) fn write(
    target: Target,
    kernel: &Kernel,
    arguments: &[Argument],
    options: &CatalystOptions,
) -> Vec<(u32, Vec<u8>)> {
    let ids = options.ids();
    let (mut inputs, mut uavs, mut constant_buffers) = (Vec::new(), Vec::new(), vec![0, 0, 1, 0]);
    let mut used = [0u32; UAVS.count as usize / 32];
    let mut mark = |id: u32| used[id as usize / 32] |= 1 << (id % 32);
    let (mut outputs, mut samplers) = (0, 0);
    for (index, argument) in arguments.iter().enumerate() {
        let id = argument.resource_id.unwrap_or(0);
        match (argument.kind, argument.usage) {
            (ArgumentKind::Buffer { space, .. }, _) => {
                match space {
                    Space::Global => uavs.extend([id, 4, 0, 5]),
                    Space::Constant => constant_buffers.extend([id, 0]),
                }
                if id != ids.unused {
                    mark(id);
                }
            }
            (ArgumentKind::Handle(Handle::Image), Access::Read) => inputs.push(inputs.len() as u32),
            (ArgumentKind::Handle(Handle::Image), Access::Write) => {
                uavs.extend([id, 2, 2, 5]);
                if options.image(index).is_used {
                    mark(outputs);
                }
                outputs += 1;
            }
            (ArgumentKind::Handle(Handle::Sampler), _) => samplers += 1,
            _ => {}
        }
    }
    if options.uses_constants {
        mark(ids.constants);
    }
    if options.uses_printf {
        mark(ids.printf);
        uavs.extend([ids.unused, 0, 0, 5]);
    }
    let slots = (samplers..samplers + options.samplers.len() as u32).chain(0..samplers);
    let samplers: Vec<_> = slots.flat_map(|slot| [0, slot]).collect();
    let has_local =
        arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Local(_)));
    let program_info = program_info(target, kernel, has_local, &used);
    let notes: [(u32, &[u32]); 17] = [
        (2, &inputs),
        (3, &[]),
        (16, &uavs),
        (4, &[options.conditional_output]),
        (5, &[]),
        (6, &[]),
        (7, &[]),
        (8, &[options.early_exit]),
        (9, &[]),
        (10, &constant_buffers),
        (11, &samplers),
        (13, &[kernel.header.scratch.div_ceil(4)]),
        (12, &[]),
        (PROGRAM_INFO, program_info.as_flattened()),
        (14, &[]),
        (15, &[0]),
        (17, &used),
    ];
    let with_bytes = |(kind, words)| {
        let mut bytes = Vec::new();
        bytes.words(words);
        (kind, bytes)
    };
    notes.into_iter().map(with_bytes).collect()
}

fn program_info(target: Target, kernel: &Kernel, has_local: bool, used: &[u32]) -> Vec<[u32; 2]> {
    let header = &kernel.header;
    // The sizes that a launch gives are not known here, so such a kernel gets all of the LDS.
    let lds = Header { lds: if has_local { LDS_LIMIT } else { header.lds }, ..Header::default() };
    let second = header.program_resources(target)[1] | lds.lds_field(target);
    let [x, y, z] = kernel.required_workgroup.unwrap_or([Kernel::USUAL_WORKGROUP, 0, 0]);
    let mut entries = vec![[USER_DATA, header.user_data.len() as u32]];
    for data in &header.user_data {
        for value in [data.class, data.slot, data.first.into(), data.count.into()] {
            entries.push([USER_DATA + entries.len() as u32, value]);
        }
    }
    entries.extend([
        [VGPRS, header.vgprs.into()],
        [SGPRS, header.sgprs.saturating_sub(2).into()],
        [0x8000_1863, if target.is(TargetSet::GFX6_7) { 102 } else { 100 }],
        [0x8000_1864, 256],
        [FLOAT_MODE, header.float_mode.register() & 0xff],
        [IEEE_MODE, header.float_mode.ieee.into()],
        [SCRATCH_DWORDS, header.scratch.div_ceil(4)],
        [COMPUTE_PGM_RSRC2, second],
        [0x8000_001c, x],
        [0x8000_001d, y],
        [0x8000_001e, z],
        [0x8000_1841, 0],
        [0x8000_001f, used[0]],
    ]);
    entries.extend((0x8000_1843..).zip(used.iter().copied()).map(<[u32; 2]>::from));
    entries.extend([
        [0x8000_000a, 1],
        [0x8000_0078, 64],
        [0x8000_0081, LDS_LIMIT],
        [0x8000_0082, (second >> 15 & 0x1ff) << 8],
    ]);
    entries
}

/// The header, but for its LDS and GDS, which the metadata gives.
pub(super) fn read(target: Target, notes: &[(u32, Vec<u8>)]) -> Result<Header> {
    let mut values = HashMap::new();
    for (_, bytes) in notes.iter().filter(|(kind, _)| *kind == PROGRAM_INFO) {
        let mut pairs = Reader::new(bytes, "");
        values.extend(std::iter::from_fn(|| pairs.words::<2>().ok()).map(<(u32, u32)>::from));
    }
    let Some(&second) = values.get(&COMPUTE_PGM_RSRC2) else {
        bail!("its notes do not give `COMPUTE_PGM_RSRC2`")
    };
    let value = |address| values.get(&address).copied().unwrap_or(0);
    let count = value(USER_DATA);
    ensure!(count <= 16, "it has {count} user data; the limit is 16");
    let mut user_data = Vec::new();
    for index in 0..count {
        let [class, slot, first, count] =
            [1, 2, 3, 4].map(|part| value(USER_DATA + 4 * index + part));
        // What lies past the 16 SGPRs is reached through a pointer that is listed too.
        if first < 16 {
            ensure!(
                count <= 16 - first,
                "user data {index} takes {count} SGPRs from s{first} on, past s15"
            );
            user_data.push(UserData { class, slot, first: first as u8, count: count as u8 });
        }
    }
    let mode = value(FLOAT_MODE) & 0xff | 1 << 8 | (value(IEEE_MODE) & 1) << 9;
    let mut header = Header {
        sgprs: value(SGPRS).min(1000) as u16 + 2,
        vgprs: value(VGPRS).min(1000) as u16,
        scratch: value(SCRATCH_DWORDS).saturating_mul(4),
        float_mode: FloatMode::from_register(mode),
        user_data,
        lds: 0,
        ..Header::from_program_resources(target, [0, second, 0])
    };
    header.forget_implied_count();
    Ok(header)
}
