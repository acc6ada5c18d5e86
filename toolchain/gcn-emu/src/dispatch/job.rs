//! What a dispatch starts from.

use gcn_isa::{Bank, Instruction, Target, TargetSet};
use gcn_object::{Header, Kernel, Packet};

use super::Spares;
use crate::memory::{Apertures, Map};
use crate::wave::LANES;
use crate::{Error, Place, SourceMap, WaveId};

/// What messages call the places in a kernel's code.
#[derive(Default)]
pub(crate) struct Names {
    /// The addresses of kernels and functions, in ascending order.
    pub(crate) symbols: Vec<(u64, String)>,
    pub(crate) source: SourceMap,
}

/// A packet, and all that it refers to.
pub(crate) struct Job<'a> {
    pub(crate) target: Target,
    pub(crate) sram_ecc: bool,
    pub(crate) header: &'a Header,
    /// The address of the first instruction.
    pub(crate) entry: u64,
    pub(crate) packet: Packet,
    pub(crate) packet_address: u64,
    pub(crate) queue_address: u64,
    pub(crate) dispatch_id: u64,
    /// The argument block, if Catalyst's user data are to be taken from it.
    pub(crate) block: &'a [u8],
    pub(crate) apertures: Apertures,
    pub(crate) map: Map<'a>,
    pub(crate) names: &'a Names,
    pub(crate) spares: &'a Spares,
}

impl Job<'_> {
    /// Refuses what no GPU would start, and returns the number of workgroups.
    pub(super) fn check(&self) -> Result<u64, Error> {
        let (target, Packet { dispatch, lds, scratch, .. }) = (self.target, self.packet);
        let items: u64 = dispatch.workgroup.into_iter().map(u64::from).product();
        let most = u64::from(Kernel::MAX_WORKGROUP);
        if !(1..=most).contains(&items) {
            let cause = format!("a workgroup has 1 to {most} work-items, not {items}");
            return Err(Error::Refused(cause));
        }
        for (what, asked, most) in [
            ("LDS per workgroup", lds, Header::max_lds(target)),
            ("GDS", self.header.gds, Header::MAX_GDS),
            ("scratch per work-item", scratch.max(self.header.scratch), Header::MAX_SCRATCH),
        ] {
            if asked > most {
                let cause =
                    format!("the launch needs {asked} bytes of {what}; {target} has {most}");
                return Err(Error::Refused(cause));
            }
        }
        let count = self.workgroups().into_iter().try_fold(1u64, |n, m| n.checked_mul(m.into()));
        let count = count.filter(|&count| count <= 1 << 48);
        count.ok_or_else(|| Error::refused("the grid has more than 2^48 workgroups"))
    }

    /// How many workgroups there are along each axis.
    pub(crate) fn workgroups(&self) -> [u32; 3] {
        let dispatch = &self.packet.dispatch;
        [0, 1, 2].map(|axis| dispatch.grid[axis].div_ceil(dispatch.workgroup[axis].into()))
    }

    /// The id of the workgroup that starts as number `index`.
    pub(crate) fn workgroup_id(&self, index: u64) -> [u32; 3] {
        if self.packet.dispatch.grid[1..] == [1, 1] {
            return [index as u32, 0, 0];
        }
        let [x, y, _] = self.workgroups().map(u64::from);
        [index % x, index / x % y, index / x / y].map(|id| id as u32)
    }

    /// The bytes of scratch memory that a work-item has. A wave's are allocated by the KiB.
    pub(super) fn scratch_per_lane(&self) -> u32 {
        self.packet.scratch.max(self.header.scratch).next_multiple_of(16)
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

    /// The waves of a workgroup that is not at an edge.
    pub(super) fn most_waves(&self) -> usize {
        let items: usize = self.packet.dispatch.workgroup.into_iter().map(usize::from).product();
        items.div_ceil(LANES)
    }

    /// The dwords of scratch memory that a wave has.
    pub(super) fn scratch_dwords(&self) -> usize {
        self.scratch_per_lane() as usize / 4 * LANES
    }

    /// How many VGPRs and AGPRs a wave can name. From gfx90a on they are one file, so that its
    /// AGPRs are VGPRs too.
    pub(crate) fn vector_registers(&self) -> [u16; 2] {
        let (header, target) = (self.header, self.target);
        let unified = target.is(TargetSet::CDNA2_UP);
        let vgprs =
            if unified { header.vector_file(target) } else { header.allocated_vgprs(target) };
        let agprs = if target.is(TargetSet::CDNA) { header.allocated_agprs(target) } else { 0 };
        [vgprs.min(Bank::Vgpr.capacity()), agprs.min(Bank::Agpr.capacity())]
    }

    pub(crate) fn has_wave(&self, WaveId { workgroup, wave }: WaveId) -> bool {
        workgroup.into_iter().zip(self.workgroups()).all(|(id, count)| id < count)
            && usize::from(wave) * LANES
                < self.workgroup_size(workgroup).iter().product::<u32>() as usize
    }

    pub(crate) fn place(&self, address: u64, instruction: Option<Instruction>) -> Place {
        let region = self.map.find(address).map(|(index, at)| (&self.map.regions[index], at));
        let symbols = &self.names.symbols;
        let symbol = symbols[..symbols.partition_point(|&(start, _)| start <= address)].last();
        let (address, location) = match (region, symbol) {
            (Some((region, _)), Some((start, name))) if region.holds_code => {
                let location = self.names.source.location(address.wrapping_sub(self.entry) as i64);
                (format!("{name}+{:#x}", address - start), location.cloned())
            }
            (Some((region, offset)), _) => (region.describe(offset as i64), None),
            (None, _) => (format!("{address:#x}"), None),
        };
        Place { location, address, instruction }
    }
}
