//! FLAT, GLOBAL and SCRATCH.

use gcn_isa::{Encoding, Field, Instruction, Register, Role, TargetSet, Traits};

use super::bus::{self, Addresses, Bus, Share};
use super::rows::Pattern;
use super::share::store_staged;
use super::stream::Stream;
use super::swizzled::try_scratch;
use super::{Access, Hint, Operation, Setting, Transfer, layout, scalar, vector};
use crate::host::{Host, per_host};
use crate::trap::{Trap, Trapped};
use crate::wave::{LANES, Lanes, ROWS, Sreg, Vreg, Wave};

pub(crate) struct Flat {
    segment: Encoding,
    address: Option<Vreg>,
    base: Option<Sreg>,
    offset: i64,
    transfer: Transfer,
    hint: Hint,
    stream: Option<Stream>,
    /// Whether what is loaded goes on to LDS.
    to_lds: bool,
    flat_scratch: Sreg,
    /// Whether FLAT_SCRATCH is an address, and not a size and an offset.
    scratch_is_address: bool,
}

impl Flat {
    pub(super) fn compile(instruction: &Instruction, setting: Setting) -> Option<Flat> {
        let target = instruction.target();
        let (transfer, traits) = (Transfer::of(instruction, setting)?, instruction.traits());
        let to_lds = traits.has(Traits::LOAD)
            && (traits.has(Traits::LDS_DMA) || instruction.flag(Field::Lds));
        let is_global = instruction.encoding() != Encoding::Scratch;
        Some(Flat {
            stream: Stream::of(&transfer).filter(|_| is_global && !to_lds),
            segment: instruction.encoding(),
            address: vector(instruction, Role::Addr),
            base: scalar(instruction, Role::Base),
            offset: instruction.offset(),
            transfer,
            hint: Hint::default(),
            to_lds,
            flat_scratch: Sreg::of(Register::FLAT_SCRATCH, target)?,
            scratch_is_address: target.is(TargetSet::GFX9),
        })
    }

    /// Runs it if it is a [`Stream`] this time.
    #[inline(always)]
    fn stream(&self, host: impl Host, wave: &mut Wave, bus: &mut Bus<'_>) -> Option<()> {
        let (stream, register) = (self.stream?, self.address?);
        let (low, high) = (&wave[register], &wave[register.plus(1)]);
        if wave.exec() != u64::MAX || !Stream::is_run(host, low) {
            return None;
        }
        let origin = match self.base {
            Some(base) => wave.pair(base),
            None if host.follows(high, [high[0]; ROWS], 0) => u64::from(high[0]) << 32,
            None => return None,
        };
        let address = origin.wrapping_add(low[0].into()).wrapping_add_signed(self.offset);
        stream.run(host, &self.transfer, (&self.hint, address), wave, bus)
    }

    fn scratch_base(&self, wave: &Wave) -> u64 {
        match self.scratch_is_address {
            true => wave.pair(self.flat_scratch),
            false => layout::SCRATCH + (u64::from(wave[self.flat_scratch.plus(1)]) << 8),
        }
    }

    /// A transfer at each work-item's own offset in scratch memory.
    fn private(&self, offsets: &Lanes, mask: u64, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let base = self.scratch_base(wave);
        // Dwords are interleaved by lane. An offset too large for that stays too large.
        let address = |distance: u32| {
            Lanes::from_fn(|lane| {
                let offset = offsets[lane].wrapping_add(distance).min(u32::MAX / LANES as u32);
                offset / 4 * 4 * LANES as u32 + 4 * lane as u32 + offset % 4
            })
        };
        if matches!(self.transfer.operation, Operation::Atomic { .. }) && self.transfer.bytes > 4 {
            return Err(Box::new(Trap::Unsupported("64-bit atomics on scratch memory")));
        }
        bus.swizzled(self.transfer, base, &address, mask, wave).map_err(|trap| match *trap {
            Trap::OutOfBounds(attempt) => {
                Box::new(Trap::OutOfScratch(attempt, bus.scratch_address, 4 * bus.scratch.len()))
            }
            _ => trap,
        })
    }
}

impl Access for Flat {
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        run(self, wave, bus)
    }
}

per_host! {
    fn run<host>(flat: &Flat, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        match flat.stream(host, wave, bus) {
            Some(()) => Ok(()),
            None => run_rows(flat, wave, bus),
        }
    }
}

per_host! {
    fn run_rows<host>(flat: &Flat, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        // No region lies in an aperture, so flat addresses can try this way too.
        if let Some(address) = flat.address
            && flat.segment != Encoding::Scratch
            && !flat.to_lds
            && wave.exec() == u64::MAX
            && let Some((pattern, origin)) = match flat.base {
                Some(base) => Pattern::of(host, &wave[address]).map(|found| (found, wave.pair(base))),
                None => {
                    let (low, high) = (&wave[address], &wave[address.plus(1)]);
                    Addresses { low, high, displacement: 0 }.pattern(host)
                }
            }
            && bus.global_rows(host, (&flat.transfer, &flat.hint), &pattern, origin.wrapping_add_signed(flat.offset), wave)
        {
            return Ok(());
        }
        run_lanes(flat, wave, bus)
    }
}

per_host! {
    fn run_lanes<host>(flat: &Flat, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let (mut mask, offset) = (wave.exec(), flat.offset as u32);
        // The destination may be the address.
        let low = flat.address.map_or(Lanes::ZERO, |address| wave[address]);
        match (flat.segment, flat.base, flat.address) {
            (Encoding::Global, Some(base), _) => {
                let base = wave.pair(base).wrapping_add_signed(flat.offset);
                bus::global(bus, &flat.transfer, Addresses::based(base, &low), mask, wave)?;
            }
            (Encoding::Global | Encoding::Flat, _, Some(address)) => {
                let high = wave[address.plus(1)];
                if flat.segment == Encoding::Flat {
                    let shared = mask & host.lanes_where(|lane| high[lane] == bus.apertures.shared);
                    let private = mask & host.lanes_where(|lane| high[lane] == bus.apertures.private);
                    if shared != 0 {
                        let alignment = match flat.transfer.operation {
                            Operation::Atomic { .. } => !(u32::from(flat.transfer.bytes) - 1),
                            _ => u32::MAX,
                        };
                        let addresses = (&low, offset, alignment);
                        bus::shared(bus, &flat.transfer, Share::LDS, addresses, shared, wave);
                    }
                    if private != 0 {
                        let offsets = Lanes::from_fn(|lane| low[lane].wrapping_add(offset));
                        flat.private(&offsets, private, wave, bus)?;
                    }
                    mask &= !(shared | private);
                }
                let addresses = Addresses { low: &low, high: &high, displacement: flat.offset as u64 };
                bus::global(bus, &flat.transfer, addresses, mask, wave)?;
            }
            (_, base, _) => {
                let offset = offset.wrapping_add(base.map_or(0, |base| wave[base]));
                let base = flat.scratch_base(wave);
                if !try_scratch(&flat.transfer, base, (flat.address, offset), wave, bus) {
                    let offsets = Lanes::from_fn(|lane| low[lane].wrapping_add(offset));
                    flat.private(&offsets, mask, wave, bus)?;
                }
            }
        }
        if flat.to_lds {
            store_staged(offset, wave, bus);
        }
        Ok(())
    }
}
