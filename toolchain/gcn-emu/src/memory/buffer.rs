//! MUBUF and MTBUF: addressing through a buffer descriptor.

use gcn_isa::{
    BufferFormat, Encoding, Field, Generation, Instruction, Operand, OperandType, Role, Traits,
};

use super::bus::{self, Addresses, Bus};
use super::format::{Channels, Element};
use super::swizzled::try_scratch;
use super::transfer::is_coherent;
use super::{Access, STAGING, Setting, Transfer, scalar, share, vector};
use crate::host::{Host, per_host};
use crate::trap::{Trap, Trapped};
use crate::wave::{Lanes, Sreg, Vreg, Wave, lanes_of};

/// A buffer resource, the manuals' V#.
#[derive(Clone, Copy)]
pub(super) struct Descriptor([u32; 4]);

impl Descriptor {
    pub(super) fn read(wave: &Wave, first: Sreg) -> Descriptor {
        Descriptor([0, 1, 2, 3].map(|dword| wave[first.plus(dword)]))
    }

    pub(super) fn base(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1] & 0xffff) << 32
    }

    fn stride(self) -> u32 {
        self.0[1] >> 16 & 0x3fff
    }

    fn swizzles(self) -> bool {
        self.0[1] >> 31 != 0
    }

    fn records(self) -> u32 {
        self.0[2]
    }

    /// The bytes that scalar instructions may reach.
    pub(super) fn scalar_size(self) -> u64 {
        u64::from(self.records()) * u64::from(self.stride().max(1))
    }

    fn selects(self) -> [u8; 4] {
        [0, 3, 6, 9].map(|shift| (self.0[3] >> shift & 7) as u8)
    }

    fn format(self) -> BufferFormat {
        BufferFormat { number: (self.0[3] >> 12 & 7) as u8, data: (self.0[3] >> 15 & 15) as u8 }
    }

    /// The logarithm of the bytes that stay together when it swizzles.
    fn element_shift(self, generation: Generation) -> u32 {
        if generation == Generation::Gfx9 { 2 } else { 1 + (self.0[3] >> 19 & 3) }
    }

    /// The logarithm of the number of records that are interleaved.
    fn index_shift(self) -> u32 {
        3 + (self.0[3] >> 21 & 3)
    }

    fn adds_lane(self) -> bool {
        self.0[3] >> 23 & 1 != 0
    }
}

pub(crate) struct Buffered {
    generation: Generation,
    descriptor: Sreg,
    index: Option<Vreg>,
    offset: Option<Vreg>,
    /// A 64-bit address in place of the two, which is not checked against the descriptor.
    address: Option<Vreg>,
    immediate: u32,
    scalar_offset: Result<Sreg, u32>,
    data: Data,
    /// Whether a load goes to LDS, or a store comes from there.
    lds: bool,
    /// The register in which `tfe` tells of a failed fetch.
    status: Option<Vreg>,
}

enum Data {
    Raw(Transfer),
    /// The format is the descriptor's unless the instruction has its own.
    Formatted {
        format: Option<BufferFormat>,
        channels: Channels,
        stores: bool,
        coherent: bool,
    },
}

impl Buffered {
    pub(super) fn compile(instruction: &Instruction, setting: Setting) -> Option<Buffered> {
        let (stores, address) =
            (instruction.traits().has(Traits::STORE), vector(instruction, Role::Addr));
        let [wide, indexed, offset] =
            [Field::Addr64, Field::Idxen, Field::Offen].map(|f| instruction.flag(f));
        let data = match instruction.opcode().name().contains("_format_") {
            true => Data::Formatted {
                format: (instruction.encoding() == Encoding::Mtbuf)
                    .then(|| BufferFormat::from_bits(instruction.field(Field::Format))),
                channels: Channels::of(instruction, setting)?,
                stores,
                coherent: is_coherent(instruction, setting),
            },
            false => Data::Raw(Transfer::of(instruction, setting)?),
        };
        let result = instruction.register(Role::Dst).filter(|_| instruction.flag(Field::Tfe));
        Some(Buffered {
            generation: instruction.target().generation(),
            descriptor: scalar(instruction, Role::Base)?,
            index: address.filter(|_| indexed && !wide),
            offset: address.filter(|_| offset && !wide).map(|first| first.plus(indexed.into())),
            address: address.filter(|_| wide),
            immediate: instruction.offset() as u32,
            scalar_offset: match instruction.operand(Role::SOffset)? {
                Operand::Register(_) => Ok(scalar(instruction, Role::SOffset)?),
                constant => Err(constant.constant(OperandType::B32)? as u32),
            },
            data,
            lds: instruction.flag(Field::Lds) && instruction.traits().has(Traits::LOAD)
                || instruction.traits().has(Traits::LDS_DMA),
            status: result.and_then(|all| Some(Vreg::of(all)?.plus(usize::from(all.count()) - 1))),
        })
    }

    fn has_own_format(&self) -> bool {
        matches!(self.data, Data::Formatted { format: Some(_), .. })
    }

    #[inline(always)]
    fn scalar_offset(&self, wave: &Wave) -> u32 {
        self.scalar_offset.map_or_else(|constant| constant, |register| wave[register])
    }

    /// [`try_scratch`], if the descriptor is laid out as a driver's for scratch memory.
    #[inline(always)]
    fn try_scratch(
        &self,
        descriptor: Descriptor,
        transfer: &Transfer,
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> bool {
        let base = descriptor.base() + u64::from(self.scalar_offset(wave));
        descriptor.swizzles()
            && descriptor.adds_lane()
            && (descriptor.element_shift(self.generation), descriptor.index_shift()) == (2, 6)
            && self.index.or(self.address).is_none()
            && !self.lds
            && try_scratch(transfer, base, (self.offset, self.immediate), wave, bus)
    }
}

impl Access for Buffered {
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let descriptor = Descriptor::read(wave, self.descriptor);
        let loaded = match self.data {
            Data::Raw(transfer) if self.try_scratch(descriptor, &transfer, wave, bus) => false,
            Data::Raw(transfer) => {
                if self.lds && transfer.writes() {
                    share::stage(self.immediate, wave, bus);
                }
                access(self, descriptor, transfer, wave, bus)?;
                !transfer.writes()
            }
            Data::Formatted { format, channels, stores, coherent } => {
                let selects = format.is_none().then(|| descriptor.selects());
                let element = Element::new(format.unwrap_or(descriptor.format()), selects);
                let element = element.ok_or(Trap::Unsupported("a reserved buffer format"))?;
                if stores {
                    let bytes = element.pack(channels, wave);
                    let transfer = Transfer { coherent, ..Transfer::store(STAGING, bytes) };
                    access(self, descriptor, transfer, wave, bus)?;
                } else {
                    let transfer =
                        Transfer { coherent, ..Transfer::load(STAGING, element.bytes()) };
                    let inside = access(self, descriptor, transfer, wave, bus)?;
                    element.unpack(channels, inside, wave);
                }
                !stores
            }
        };
        if self.lds && loaded {
            share::store_staged(self.immediate, wave, bus);
        }
        if let Some(status) = self.status {
            lanes_of(wave.exec()).for_each(|lane| wave[status][lane] = 0);
        }
        Ok(())
    }
}

/// Where each lane's bytes lie in a buffer.
struct Position {
    indices: Lanes,
    offsets: Lanes,
    stride: u32,
    /// The two logarithms, if the descriptor swizzles.
    swizzle: Option<(u32, u32)>,
}

impl Position {
    /// The offsets from the buffer's base of the byte `distance` after each lane's first.
    #[inline(always)]
    fn at(&self, distance: u32) -> Lanes {
        let Position { indices, offsets, stride, swizzle } = self;
        let offset = |lane: usize| offsets[lane].wrapping_add(distance);
        let Some((element, interleaved)) = *swizzle else {
            return Lanes::from_fn(|lane| {
                indices[lane].wrapping_mul(*stride).wrapping_add(offset(lane))
            });
        };
        let (in_element, in_group) = ((1 << element) - 1, (1 << interleaved) - 1);
        Lanes::from_fn(|lane| {
            let (index, offset) = (indices[lane], offset(lane));
            let high =
                (index >> interleaved).wrapping_mul(*stride).wrapping_add(offset & !in_element);
            high << interleaved | (index & in_group) << element | offset & in_element
        })
    }
}

/// The lanes whose byte `distance` after the first passes the descriptor's range check.
#[inline(always)]
fn in_range(
    host: impl Host,
    access: &Buffered,
    descriptor: Descriptor,
    position: &Position,
    scalar_offset: u32,
    distance: u32,
) -> u64 {
    let (records, stride, generation) = (descriptor.records(), position.stride, access.generation);
    let indexed = access.index.is_some();
    let offset = |lane: usize| position.offsets[lane].wrapping_add(distance);
    let by_record = match generation {
        _ if descriptor.adds_lane() && !indexed => return u64::MAX,
        _ if descriptor.format().data == 0
            && !descriptor.adds_lane()
            && !access.has_own_format() =>
        {
            return 0;
        }
        Generation::Gfx6 | Generation::Gfx7 => stride != 0,
        Generation::Gfx8 => stride != 0 && descriptor.swizzles(),
        Generation::Gfx9 => stride != 0 && indexed,
    };
    if by_record {
        let last = if indexed && generation != Generation::Gfx9 { stride - 1 } else { u32::MAX };
        return host
            .lanes_where(|lane| (position.indices[lane] < records) & (offset(lane) <= last));
    }
    // Before gfx9 the scalar offset counts too.
    let size =
        records.saturating_sub(if generation == Generation::Gfx9 { 0 } else { scalar_offset });
    host.lanes_where(|lane| {
        position.indices[lane].wrapping_mul(stride).wrapping_add(offset(lane)) < size
    })
}

per_host! {
    /// Carries out a transfer, and returns the lanes whose first byte was in range.
    fn access<host>(
        buffered: &Buffered,
        descriptor: Descriptor,
        transfer: Transfer,
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Trapped<u64> {
        let (exec, immediate) = (wave.exec(), buffered.immediate);
        let scalar_offset = buffered.scalar_offset(wave);
        let base = descriptor.base() + u64::from(scalar_offset);
        if let Some(address) = buffered.address {
            let (low, high) = (wave[address], wave[address.plus(1)]);
            // Addresses wrap at 48 bits, and clang puts a negative displacement in the base.
            let displacement = (((base + u64::from(immediate)) << 16) as i64 >> 16) as u64;
            bus::global(bus, &transfer, Addresses { low: &low, high: &high, displacement }, exec, wave)?;
            return Ok(exec);
        }
        let raw = matches!(buffered.data, Data::Raw(_));
        let lanes = |register: Option<Vreg>| register.map_or(&Lanes::ZERO, |register| &wave[register]);
        let (indices, offsets) = (lanes(buffered.index), lanes(buffered.offset));
        let step = u32::from(descriptor.adds_lane());
        let long_stride = raw && descriptor.adds_lane() && buffered.generation >= Generation::Gfx8;
        // Drivers turn unaligned access on, which gfx6 lacks.
        let alignment = match buffered.generation {
            Generation::Gfx6 => !(u32::from(transfer.bytes.min(4)) - 1),
            _ => u32::MAX,
        };
        let position = Position {
            indices: Lanes::from_fn(|lane| indices[lane].wrapping_add(step * lane as u32)),
            offsets: Lanes::from_fn(|lane| offsets[lane].wrapping_add(immediate) & alignment),
            stride: descriptor.stride() | if long_stride { u32::from(descriptor.format().data) << 14 } else { 0 },
            swizzle: (descriptor.swizzles())
                .then(|| (descriptor.element_shift(buffered.generation), descriptor.index_shift())),
        };
        // Plain dwords are checked one by one, and the others as a whole.
        let last = u32::from(transfer.bytes - 1) & !3;
        let first = exec & in_range(host, buffered, descriptor, &position, scalar_offset, 0);
        let whole = match last {
            0 => first,
            _ => first & in_range(host, buffered, descriptor, &position, scalar_offset, last),
        };
        match position.swizzle {
            Some(_) => bus.swizzled(transfer, base, &|distance| position.at(distance), whole, wave)?,
            None => bus::global(bus, &transfer, Addresses::based(base, &position.at(0)), whole, wave)?,
        }
        if whole != exec {
            let splits = raw && transfer.dwords().count() > 1;
            for (distance, part) in transfer.dwords() {
                let inside = match splits {
                    true => in_range(host, buffered, descriptor, &position, scalar_offset, distance),
                    false => 0,
                };
                let (rest, offsets) = (exec & !whole, position.at(distance));
                bus::global(bus, &part, Addresses::based(base, &offsets), rest & inside, wave)?;
                part.drop_lanes(wave, rest & !inside);
            }
        }
        Ok(whole)
    }
}
