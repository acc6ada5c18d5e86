//! The registers of a wave that starts.

use gcn_isa::{Bank, Generation, Hwreg, Register};
use gcn_object::{Entry, Header, UserSgpr};

use super::Job;
use crate::memory::layout;
use crate::wave::{LANES, Lanes, Sreg, Vreg, Wave};

/// The part of the scalar file that a kernel can write.
const WRITABLE: usize = 128;

/// What all the waves of a dispatch start with, and where the rest goes.
pub(super) struct Template {
    scalars: [u32; WRITABLE],
    /// The registers that differ between waves.
    varying: Vec<(Entry, Sreg, Option<Vreg>)>,
    /// A workgroup's size, and for each of its waves the work-items' ids in x, y and z.
    size: [u32; 3],
    ids: Vec<[Lanes; 3]>,
}

impl Job<'_> {
    /// The bytes of scratch memory that a work-item has. A wave's are allocated by the KiB.
    pub(super) fn scratch_per_lane(&self) -> u32 {
        self.packet.scratch.max(self.header.scratch).next_multiple_of(16)
    }

    pub(super) fn scratch_offset(&self, wave: usize) -> u32 {
        wave as u32 * self.scratch_per_lane() * LANES as u32
    }

    /// The bytes of LDS that a workgroup gets.
    pub(super) fn allocated_lds(&self) -> u32 {
        self.packet.lds.next_multiple_of(Header::lds_granule(self.target))
    }

    /// The size of a workgroup, which is smaller at the grid's far edges.
    pub(super) fn workgroup_size(&self, id: [u32; 3]) -> [u32; 3] {
        let dispatch = &self.packet.dispatch;
        [0, 1, 2].map(|axis| {
            let size = u32::from(dispatch.workgroup[axis]);
            size.min(dispatch.grid[axis] - id[axis] * size)
        })
    }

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
        let (mut scalars, mut varying) = ([0; WRITABLE], Vec::new());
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
                    let scalar = Sreg::of(register, job.target).unwrap_or(Sreg(0));
                    varying.push((entry, scalar, Vreg::of(register)));
                    continue;
                }
            };
            register
                .each()
                .zip(dwords)
                .for_each(|(each, dword)| scalars[usize::from(each.first())] = dword);
        }
        Template { scalars, varying, size: [0; 3], ids: Vec::new() }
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
    pub(super) fn start(
        &mut self,
        job: &Job<'_>,
        id: [u32; 3],
        size: [u32; 3],
        index: usize,
        wave: &mut Wave,
    ) {
        if size != self.size {
            (self.size, self.ids) = (size, local_ids(size));
        }
        let lanes = (size[0] * size[1] * size[2]) as usize - LANES * index;
        wave.scalars[..WRITABLE].copy_from_slice(&self.scalars);
        wave.set_pair(Sreg::EXEC, u64::MAX >> LANES.saturating_sub(lanes));
        wave.set_scc(false);
        wave.hardware[Wave::MODE] = job.header.float_mode.register();
        wave.hardware[usize::from(Hwreg::TRAPSTS)] = 0;
        wave.hardware[usize::from(Hwreg::HW_ID)] = (index / 4 + ((index % 4) << 4)) as u32;
        let ids = &self.ids[index];
        for &(entry, scalar, vector) in &self.varying {
            match (entry, vector) {
                (Entry::LocalId(axis), Some(vector)) => wave[vector] = ids[axis as usize],
                (Entry::PackedLocalIds(_), Some(vector)) => {
                    let packed = |lane| ids[0][lane] | ids[1][lane] << 10 | ids[2][lane] << 20;
                    wave[vector] = Lanes(std::array::from_fn(|lane: usize| packed(lane)));
                }
                (Entry::GroupId(axis), _) => wave[scalar] = id[axis as usize],
                (Entry::GroupInfo, _) => {
                    wave[scalar] = u32::from(index == 0) << 31 | self.ids.len() as u32
                }
                (Entry::ScratchOffset, _) => wave[scalar] = job.scratch_offset(index),
                (Entry::FlatScratch, _) => {
                    wave.set_pair(scalar, layout::SCRATCH + u64::from(job.scratch_offset(index)));
                }
                _ => {}
            }
        }
    }
}

fn local_ids([x, y, z]: [u32; 3]) -> Vec<[Lanes; 3]> {
    let mut waves = vec![[Lanes::ZERO; 3]; ((x * y * z) as usize).div_ceil(LANES)];
    let ids = (0..z).flat_map(|k| (0..y).flat_map(move |j| (0..x).map(move |i| [i, j, k])));
    for (item, id) in ids.enumerate() {
        (0..3).for_each(|axis| waves[item / LANES][axis][item % LANES] = id[axis]);
    }
    waves
}
