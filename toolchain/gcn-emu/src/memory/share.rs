//! DS instructions on LDS and GDS.

use gcn_isa::{Field, Instruction, Role, TargetSet, Traits, op};

use super::atomic::{Atomic, Function};
use super::bus::{self, Bus, Share, Space};
use super::rows::Pattern;
use super::{Access, Operation, STAGING, Setting, Transfer, low_bytes, vector};
use crate::host::per_host;
use crate::trap::{Trap, Trapped};
use crate::wave::{Lanes, Sreg, Vreg, Wave, lanes_of};

/// Where the ALU finds the value of `lds_direct`.
const LDS_DIRECT: Sreg = Sreg(254);

pub(super) struct Shared {
    form: Form,
    pub(super) address: Vreg,
    offset: u32,
    /// The bits of an address that count.
    pub(super) alignment: u32,
    pub(super) transfer: Transfer,
    pub(super) limit: Limit,
}

enum Form {
    Single,
    /// With a second offset and transfer.
    Double(u32, Transfer),
    /// The address is M0's plus four times the lane.
    ByLane,
    /// The operand is in memory too.
    TwoSources,
    /// One update for the whole wave, by the number of its lanes. All of them get the result.
    Counter(Vreg),
    /// As `Counter`, by the address register's value in the first lane.
    OrderedCount {
        result: Vreg,
        releases: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Limit {
    Lds,
    /// Before gfx9, M0 holds the size of LDS.
    LdsByM0,
    /// M0 holds the base and the size.
    Gds,
}

impl Shared {
    pub(super) fn compile(instruction: &Instruction, setting: Setting) -> Option<Shared> {
        let (opcode, gfx9) = (instruction.opcode(), instruction.target().is(TargetSet::GFX9));
        let mut offset = instruction.offset() as u32;
        let counter = |function| {
            let (atomic, operands) = (Atomic::integer(function), [STAGING; 2]);
            let operation = Operation::Atomic { atomic, operands, result: Some(STAGING) };
            Transfer { operation, bytes: 4, coherent: true }
        };
        let result = vector(instruction, Role::Dst);
        let (transfer, mut form) = match opcode {
            op::ds_append => (counter(Function::Add), Form::Counter(result?)),
            op::ds_consume => (counter(Function::Sub), Form::Counter(result?)),
            op::ds_ordered_count => {
                let (swaps, releases) = (offset >> 12 & 3 == 1, offset >> 8 & 1 != 0);
                offset &= 0xff;
                (
                    counter(if swaps { Function::Swap } else { Function::Add }),
                    Form::OrderedCount { result: result?, releases },
                )
            }
            op::ds_read_addtid_b32 | op::ds_write_addtid_b32 => {
                (Transfer::of(instruction, setting)?, Form::ByLane)
            }
            _ if opcode.name().contains("_src2_") => {
                (Transfer::of(instruction, setting)?, Form::TwoSources)
            }
            _ => (Transfer::of(instruction, setting)?, Form::Single),
        };
        if instruction.traits().has(Traits::TWO_OFFSETS) {
            let unit =
                u32::from(transfer.bytes) * if opcode.name().contains("st64") { 64 } else { 1 };
            let mut second = transfer.advanced(transfer.size() / 4);
            if let Operation::Store { from: data, .. }
            | Operation::Atomic { operands: [data, _], .. } = &mut second.operation
            {
                *data = vector(instruction, Role::Data1)?;
            }
            offset = instruction.field(Field::Offset0) * unit;
            form = Form::Double(instruction.field(Field::Offset1) * unit, second);
        }
        // Drivers turn unaligned access on, which LDS has from gfx9.
        let aligns = !gfx9 || instruction.traits().has(Traits::ATOMIC);
        Some(Shared {
            form,
            address: vector(instruction, Role::Addr).unwrap_or(STAGING),
            offset,
            alignment: if aligns {
                !(u32::from(transfer.bytes).next_power_of_two() - 1)
            } else {
                u32::MAX
            },
            transfer,
            limit: match instruction.flag(Field::Gds) {
                true => Limit::Gds,
                false if gfx9 => Limit::Lds,
                false => Limit::LdsByM0,
            },
        })
    }

    #[inline(always)]
    pub(super) fn share(&self, m0: u32) -> Share {
        match self.limit {
            Limit::Lds => Share::LDS,
            Limit::LdsByM0 => Share { size: m0 & 0x1ffff, ..Share::LDS },
            Limit::Gds => Share { space: Space::Gds, base: m0 >> 16 & !3, size: m0 & 0xffff },
        }
    }

    /// Whether it only loads or stores its [transfers](Self::transfers), at the address register.
    pub(super) fn is_plain(&self) -> bool {
        matches!(self.form, Form::Single | Form::Double(..))
            && !matches!(self.transfer.operation, Operation::Atomic { .. })
    }

    /// Its one or two transfers, each with its offset.
    #[inline(always)]
    pub(super) fn transfers(&self) -> impl Iterator<Item = (u32, Transfer)> + use<> {
        let second = match self.form {
            Form::Double(offset, second) => Some((offset, second)),
            _ => None,
        };
        std::iter::once((self.offset, self.transfer)).chain(second)
    }

    #[inline(never)]
    fn run_lanes(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let (mask, share) = (wave.exec(), self.share(wave.m0()));
        // The destination may be the address.
        let lanes = wave[self.address];
        let at = |offset| (&lanes, offset, self.alignment);
        match &self.form {
            Form::Single => bus::shared(bus, &self.transfer, share, at(self.offset), mask, wave),
            Form::Double(offset, second) => {
                let mut second = *second;
                if let Operation::Atomic { operands: [data, _], .. } = &mut second.operation {
                    // The first result may replace the second operand.
                    (wave[STAGING], wave[STAGING.plus(1)]) = (wave[*data], wave[data.plus(1)]);
                    *data = STAGING;
                }
                bus::shared(bus, &self.transfer, share, at(self.offset), mask, wave);
                bus::shared(bus, &second, share, at(*offset), mask, wave);
            }
            Form::ByLane => {
                let start = if self.limit == Limit::Gds { 0 } else { wave.m0() & 0xffff };
                by_lane(&self.transfer, share, start + self.offset, wave, bus);
            }
            Form::TwoSources => self.two_sources(&lanes, share, wave, bus),
            &Form::Counter(result) => self.count(mask.count_ones(), result, share, wave, bus),
            Form::OrderedCount { .. } if !bus.turn.is_first => return Err(Box::new(Trap::Blocked)),
            &Form::OrderedCount { result, releases } => {
                bus.turn.has_released |= releases;
                let amount = lanes_of(mask).next().map_or(0, |lane| lanes[lane]);
                // Here the low half of M0 is the wave's number, and no size.
                self.count(amount, result, Share { size: u32::MAX, ..share }, wave, bus);
            }
        }
        Ok(())
    }

    fn two_sources(&self, lanes: &Lanes, share: Share, wave: &mut Wave, bus: &mut Bus<'_>) {
        let (mask, in_register) = (wave.exec(), self.offset >> 15 != 0);
        let first =
            Lanes::from_fn(|lane| if in_register { lanes[lane] & 0x1ffff } else { lanes[lane] });
        let second = Lanes::from_fn(|lane| {
            let dwords = if in_register { lanes[lane] } else { self.offset << 17 } as i32 >> 17;
            first[lane].wrapping_add_signed(4 * dwords)
        });
        let operand = Transfer::load(STAGING, self.transfer.bytes);
        bus::shared(bus, &operand, share, (&second, 0, self.alignment), mask, wave);
        bus::shared(bus, &self.transfer, share, (&first, 0, self.alignment), mask, wave);
    }

    fn count(&self, amount: u32, result: Vreg, share: Share, wave: &mut Wave, bus: &mut Bus<'_>) {
        let Some(first) = lanes_of(wave.exec()).next() else { return };
        let (share, start) = match self.limit {
            Limit::Gds => (share, 0),
            _ => (Share::LDS, wave.m0() & 0xffff),
        };
        wave[STAGING][first] = amount;
        let addresses = (&Lanes::ZERO, start + self.offset, self.alignment);
        bus::shared(bus, &self.transfer, share, addresses, 1 << first, wave);
        let old = wave[STAGING][first];
        lanes_of(wave.exec()).for_each(|lane| wave[result][lane] = old);
    }
}

impl Access for Shared {
    #[inline(never)]
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        bus.polls += u64::from(self.limit == Limit::Gds);
        match self.is_plain() && wave.exec() == u64::MAX {
            true => run_rows(self, wave, bus),
            false => self.run_lanes(wave, bus),
        }
    }
}

per_host! {
    fn run_rows<host>(shared: &Shared, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let Some(pattern) = Pattern::of(host, &wave[shared.address]) else {
            return shared.run_lanes(wave, bus);
        };
        let share = shared.share(wave.m0());
        for (offset, transfer) in shared.transfers() {
            bus.shared_rows(host, &transfer, share, (pattern.plus(offset), shared.alignment), wave);
        }
        Ok(())
    }
}

fn by_lane(transfer: &Transfer, share: Share, start: u32, wave: &mut Wave, bus: &mut Bus<'_>) {
    let lanes = Lanes::from_fn(|lane| 4 * lane as u32);
    bus::shared(bus, transfer, share, (&lanes, start, !3), wave.exec(), wave);
}

/// The second half of a load into LDS: a dword per lane, from M0 and the instruction's offset on.
pub(super) fn store_staged(offset: u32, wave: &mut Wave, bus: &mut Bus<'_>) {
    let start = (wave.m0() & 0xffff).wrapping_add(offset);
    by_lane(&Transfer::store(STAGING, 4), Share::LDS, start, wave, bus);
}

/// The first half of a store from LDS.
pub(super) fn stage(offset: u32, wave: &mut Wave, bus: &mut Bus<'_>) {
    let start = (wave.m0() & 0xffff).wrapping_add(offset);
    by_lane(&Transfer::load(STAGING, 4), Share::LDS, start, wave, bus);
}

/// Fetches the value of `lds_direct`, whose address and type are in M0.
pub(crate) fn read_lds_direct(wave: &mut Wave, bus: &mut Bus<'_>) {
    let (address, ty) = (wave.m0() & 0xffff, wave.m0() >> 16);
    let bytes = [1, 2, 4, 4][ty as usize & 3];
    let addresses = (&Lanes::ZERO, address, !(u32::from(bytes) - 1));
    bus::shared(bus, &Transfer::load(STAGING, bytes), Share::LDS, addresses, 1, wave);
    let (value, all) = (wave[STAGING][0], low_bytes(bytes.into()));
    let negative = ty & 4 != 0 && value > all / 2;
    wave[LDS_DIRECT] = if negative { value | !all } else { value };
}
