//! The registers of a wave that starts.

use gcn_isa::{Bank, Generation, Hwreg, Register, Target};
use gcn_object::{Entry, Header, UserSgpr};

use super::Job;
use crate::host::{Host, per_host};
use crate::memory::layout;
use crate::mode::Mode;
use crate::wave::{LANES, Lanes, Sreg, Vreg, Wave};

/// What all the waves of a dispatch start with, and where the rest goes.
pub(super) struct Template {
    /// The part of the scalar file that a kernel can write.
    scalars: [Lanes; 2],
    mode: Mode,
    /// The places of what differs between waves. Those that the kernel lacks are discarded.
    group_id: [Sreg; 3],
    group_info: Sreg,
    scratch_offset: Sreg,
    flat_scratch: Sreg,
    /// The bytes of scratch memory that a wave has.
    scratch: u32,
    /// The registers of the work-items' ids, and the axis of each unless it holds them all.
    id_registers: Vec<(Vreg, Option<usize>)>,
    /// A workgroup's size, and what those registers hold in each of its waves.
    size: [u32; 3],
    ids: Vec<Lanes>,
}

impl Job<'_> {
    fn user_sgpr(&self, which: UserSgpr) -> u128 {
        let generation = self.target.generation();
        u128::from(match which {
            UserSgpr::ScratchDescriptor => {
                // Swizzled, with dword elements, 64 interleaved records and the lane as the index.
                let format: u128 = match generation {
                    Generation::Gfx6 | Generation::Gfx7 => 0x00e8_f000,
                    Generation::Gfx8 => 0x00e8_0000,
                    Generation::Gfx9 => 0x00e0_0000,
                };
                return u128::from(layout::SCRATCH | 1 << 63)
                    | u128::from(u32::MAX) << 64
                    | format << 96;
            }
            UserSgpr::Dispatch => self.packet_address,
            UserSgpr::Queue => self.queue_address,
            UserSgpr::Kernarg => self.packet.kernarg,
            UserSgpr::DispatchId => self.dispatch_id,
            UserSgpr::FlatScratchInit if generation == Generation::Gfx9 => layout::SCRATCH,
            UserSgpr::FlatScratchInit => u64::from(self.scratch_per_lane()) << 32,
            UserSgpr::PrivateSize => self.scratch_per_lane().into(),
        })
    }
}

impl Template {
    pub(super) fn new(job: &Job<'_>) -> Template {
        let mut template = Template {
            scalars: [Lanes::ZERO; 2],
            mode: Mode(job.header.float_mode.register()),
            group_id: [Sreg::DISCARDED; 3],
            group_info: Sreg::DISCARDED,
            scratch_offset: Sreg::DISCARDED,
            flat_scratch: Sreg::DISCARDED,
            scratch: 4 * job.scratch_dwords() as u32,
            id_registers: Vec::new(),
            size: [0; 3],
            ids: Vec::new(),
        };
        for (entry, register) in job.header.entry_registers(job.target) {
            let dwords = match entry {
                Entry::User(which) => {
                    [0, 32, 64, 96].map(|shift| (job.user_sgpr(which) >> shift) as u32)
                }
                Entry::UserData(data) => {
                    data.value(job.block, job.packet.kernarg).unwrap_or_default()
                }
                Entry::Preloaded(offset) => {
                    let bytes = job.map.read(job.packet.kernarg.wrapping_add(offset.into()));
                    [bytes.map_or(0, u32::from_le_bytes); 4]
                }
                _ => {
                    template.note(entry, register, job.target);
                    continue;
                }
            };
            for (index, dword) in register.each().map(|each| usize::from(each.first())).zip(dwords)
            {
                template.scalars[index / LANES][index % LANES] = dword;
            }
        }
        template
    }

    /// Notes the place of a register that differs between waves.
    fn note(&mut self, entry: Entry, register: Register, target: Target) {
        match (entry, Sreg::of(register, target), Vreg::of(register)) {
            (Entry::LocalId(axis), _, Some(to)) => {
                self.id_registers.push((to, Some(axis as usize)))
            }
            (Entry::PackedLocalIds(_), _, Some(to)) => self.id_registers.push((to, None)),
            (Entry::GroupId(axis), Some(to), _) => self.group_id[axis as usize] = to,
            (Entry::GroupInfo, Some(to), _) => self.group_info = to,
            (Entry::ScratchOffset, Some(to), _) => self.scratch_offset = to,
            (Entry::FlatScratch, Some(to), _) => self.flat_scratch = to,
            _ => {}
        }
    }

    /// Sets what stays the same for as long as the registers serve one dispatch.
    pub(super) fn prepare(job: &Job<'_>, wave: &mut Wave) {
        let (shared, private) = (job.apertures.shared, job.apertures.private);
        for (bank, value) in [
            (Bank::SharedBase, shared),
            (Bank::SharedLimit, shared),
            (Bank::PrivateBase, private),
            (Bank::PrivateLimit, private),
        ] {
            let place = Register::new(bank, 0, 1).and_then(|found| Sreg::of(found, job.target));
            place.into_iter().for_each(|place| wave[place] = value);
        }
        let (header, target) = (job.header, job.target);
        // What a faulty kernel finds must not depend on earlier dispatches.
        for (bank, count) in [Bank::Vgpr, Bank::Agpr].into_iter().zip(job.vector_registers()) {
            let Some(first) = Register::new(bank, 0, 1).and_then(Vreg::of) else { continue };
            (0..count).for_each(|each| wave[first.plus(each.into())] = Lanes::ZERO);
        }
        let granules =
            |count: u16, granule: u16| u32::from(count.div_ceil(granule).saturating_sub(1));
        wave.hardware[usize::from(Hwreg::SH_MEM_BASES)] = shared & 0xffff_0000 | private >> 16;
        wave.hardware[usize::from(Hwreg::LDS_ALLOC)] = (job.allocated_lds() / 256) << 12;
        wave.hardware[usize::from(Hwreg::GPR_ALLOC)] =
            granules(header.vector_file(target), Header::vector_granule(target)) << 8
                | granules(header.allocated_sgprs(target), 16) << 24;
    }

    /// Starts wave `index` of a workgroup. Other vector registers keep what they held, as in a GPU.
    #[inline(always)]
    pub(super) fn start(&mut self, id: &[u32; 3], size: &[u32; 3], index: usize, wave: &mut Wave) {
        if *size != self.size {
            self.resize(*size);
        }
        start(self, id, index, wave);
    }

    #[cold]
    fn resize(&mut self, size: [u32; 3]) {
        let ([x, y, z], count) = (size, self.id_registers.len());
        self.size = size;
        self.ids = vec![Lanes::ZERO; ((x * y * z) as usize).div_ceil(LANES) * count];
        for item in 0..x * y * z {
            let (id, item) = ([item % x, item / x % y, item / x / y], item as usize);
            for (place, &(_, axis)) in (item / LANES * count..).zip(&self.id_registers) {
                self.ids[place][item % LANES] =
                    axis.map_or(id[0] | id[1] << 10 | id[2] << 20, |axis| id[axis]);
            }
        }
    }
}

per_host! {
    fn start<host>(template: &Template, id: &[u32; 3], index: usize, wave: &mut Wave) {
        let [x, y, z] = template.size;
        let (items, offset) = ((x * y * z) as usize, index as u32 * template.scratch);
        let [low, high] = wave.writable_scalars();
        host.copy(low, &template.scalars[0]);
        host.copy(high, &template.scalars[1]);
        wave.set_pair(Sreg::EXEC, u64::MAX >> LANES.saturating_sub(items - LANES * index));
        wave.set_scc(false);
        wave.set_mode(template.mode);
        wave.hardware[usize::from(Hwreg::TRAPSTS)] = 0;
        wave.hardware[usize::from(Hwreg::HW_ID)] = (index / 4 + ((index % 4) << 4)) as u32;
        (0..3).for_each(|axis| wave[template.group_id[axis]] = id[axis]);
        wave[template.group_info] = u32::from(index == 0) << 31 | items.div_ceil(LANES) as u32;
        wave[template.scratch_offset] = offset;
        wave.set_pair(template.flat_scratch, layout::SCRATCH + u64::from(offset));
        let ids = &template.ids[index * template.id_registers.len()..];
        for (&(register, _), ids) in template.id_registers.iter().zip(ids) {
            host.copy(&mut wave[register], ids);
        }
    }
}
