//! A kernel as a driver holds it, and its launch on the emulator.

use gcn_emu::{Argument, Buffer, Mapping, Options, StandardError, View};
use gcn_object::{ArgumentKind, Dispatch, Packet};

use crate::device::{DEVICE, LDS_BYTES};
use crate::file::word;
use crate::memory::Memory;

/// Offsets in `amd_kernel_code_t`.
pub(crate) const HEADER_RSRC2: usize = 52;
pub(crate) const HEADER_PROPERTIES: usize = 56;
const HEADER_SCRATCH: usize = 60;
pub(crate) const HEADER_LDS: usize = 64;
pub(crate) const HEADER_KERNARG_SIZE: usize = 72;

const IMAGE: u64 = 0x1_0000_0000;
const PACKET: u64 = 0x2_0000_0000;
const BLOCK: u64 = 0x3_0000_0000;
const STRUCTURES: u64 = 0x4_0000_0000;

pub(crate) struct Kernel {
    pub(crate) name: String,
    pub(crate) slots: Vec<Slot>,
    pub(crate) required_workgroup: Option<[usize; 3]>,
    pub(crate) code: Code,
}

pub(crate) enum Code {
    /// Launched with a packet. The arguments are placed here.
    Packet {
        image: Vec<u8>,
        /// The offset of the kernel's header in the image.
        header: usize,
        /// How many bytes of arguments reach the GPU.
        block_size: usize,
        lds: usize,
        /// The LDS offset from which local arguments get their room.
        first_local: usize,
    },
    /// Launched by the emulator's own loader.
    Legacy(Box<gcn_emu::Kernel>),
}

/// A place in the argument block.
pub(crate) struct Slot {
    pub(crate) kind: Kind,
    pub(crate) offset: usize,
    pub(crate) size: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Value {
        size: usize,
    },
    /// Passed as the address of a copy.
    Structure {
        size: usize,
    },
    Buffer,
    Local {
        alignment: usize,
    },
    GlobalOffset(usize),
    Dimensions,
    Zero,
}

impl Kind {
    pub(crate) fn is_set_by_host(self) -> bool {
        !matches!(self, Self::GlobalOffset(_) | Self::Dimensions | Self::Zero)
    }
}

/// What `clSetKernelArg` was given.
#[derive(Clone)]
pub(crate) enum Given {
    Bytes(Vec<u8>),
    Buffer(Option<Memory>),
    Local(usize),
}

/// The kernels of a Catalyst or old Clover file.
pub(crate) fn load_legacy(bytes: &[u8]) -> Result<Vec<Kernel>, String> {
    let program =
        gcn_emu::Program::read(bytes, Some(DEVICE.target)).map_err(|error| error.to_string())?;
    if let Some(other) = program
        .object()
        .details
        .device
        .as_ref()
        .filter(|&name| !name.eq_ignore_ascii_case(&DEVICE.name))
    {
        return Err(format!("the binary is for {other}"));
    }
    let slot = |argument: &gcn_object::Argument| {
        let size = argument.size as usize;
        let kind = match argument.kind {
            ArgumentKind::Buffer { .. } => Kind::Buffer,
            ArgumentKind::Local(_) => Kind::Local { alignment: 1 },
            _ => Kind::Value { size },
        };
        Slot { kind, offset: argument.offset as usize, size }
    };
    let kernel = |kernel: &gcn_object::Kernel| {
        Ok(Kernel {
            name: kernel.name.clone(),
            slots: kernel.parameters().map(slot).collect(),
            required_workgroup: None,
            code: Code::Legacy(
                program.kernel(&kernel.name).map_err(|error| error.to_string())?.into(),
            ),
        })
    };
    program.object().kernels.iter().map(kernel).collect()
}

impl Kernel {
    pub(crate) fn run(&self, dispatch: Dispatch, given: &[&Given]) -> Result<(), String> {
        let (options, listener) = (&Options::default(), &mut StandardError);
        let outcome = match &self.code {
            Code::Legacy(kernel) => {
                let arguments: Vec<_> = given.iter().map(|given| given.to_argument()).collect();
                kernel.run(&dispatch, &arguments, options, listener)
            }
            &Code::Packet { ref image, header, block_size, lds, first_local } => {
                let Placed { mut block, structures, local_end } =
                    self.place(&dispatch, given, first_local);
                block.resize(block_size, 0);
                let lds = (lds + local_end - first_local) as u32;
                if lds > LDS_BYTES {
                    return Err(format!("{lds} bytes of LDS"));
                }
                let packet = Packet {
                    header: Packet::IN_ORDER,
                    dispatch,
                    scratch: word(image, header + HEADER_SCRATCH)? as u32,
                    lds,
                    kernel_object: IMAGE + header as u64,
                    kernarg: BLOCK,
                    completion_signal: 0,
                };
                let own = [
                    (IMAGE, &image[..]),
                    (PACKET, &packet.to_bytes()),
                    (BLOCK, &block),
                    (STRUCTURES, &structures),
                ]
                .map(|(address, bytes)| (address, Buffer::copy_of(bytes).expect("memory")));
                let mut mappings: Vec<_> = (own.iter())
                    .map(|(address, buffer)| Mapping {
                        address: *address,
                        view: buffer.view(),
                        writable: *address == STRUCTURES,
                    })
                    .collect();
                mappings.extend(given.iter().filter_map(|given| Some(given.memory()?.mapping())));
                mappings.sort_by_key(|mapping| mapping.address);
                mappings.dedup_by_key(|mapping| mapping.address);
                let queue =
                    gcn_emu::Queue { target: DEVICE.target, address: 0, mappings: &mappings };
                queue.run(PACKET, 0, options, listener)
            }
        };
        outcome.map(drop).map_err(|error| error.to_string())
    }

    fn place(&self, dispatch: &Dispatch, given: &[&Given], first_local: usize) -> Placed {
        let mut placed =
            Placed { block: Vec::new(), structures: Vec::new(), local_end: first_local };
        let mut given = given.iter();
        for slot in &self.slots {
            let number = |number: u64| number.to_le_bytes().to_vec();
            let mut bytes =
                match (slot.kind, slot.kind.is_set_by_host().then(|| given.next()).flatten()) {
                    (Kind::GlobalOffset(axis), _) => number(dispatch.offset[axis]),
                    (Kind::Dimensions, _) => number(dispatch.dimensions.into()),
                    (Kind::Structure { .. }, Some(Given::Bytes(bytes))) => {
                        let start = placed.structures.len().next_multiple_of(128);
                        placed.structures.resize(start, 0);
                        placed.structures.extend(bytes);
                        number(STRUCTURES + start as u64)
                    }
                    (Kind::Local { alignment }, Some(Given::Local(size))) => {
                        let start = placed.local_end.next_multiple_of(alignment);
                        placed.local_end = start + size;
                        number(start as u64)
                    }
                    (_, Some(Given::Bytes(bytes))) => bytes.clone(),
                    (_, Some(Given::Buffer(Some(memory)))) => number(memory.address()),
                    _ => Vec::new(),
                };
            bytes.resize(slot.size, 0);
            placed.block.resize(slot.offset, 0);
            placed.block.extend(bytes);
        }
        placed
    }
}

struct Placed {
    block: Vec<u8>,
    structures: Vec<u8>,
    local_end: usize,
}

impl Given {
    fn memory(&self) -> Option<&Memory> {
        match self {
            Self::Buffer(memory) => memory.as_ref(),
            _ => None,
        }
    }

    fn to_argument(&self) -> Argument<'_> {
        match self {
            Self::Bytes(bytes) => Argument::Bytes(bytes),
            Self::Local(size) => Argument::Local(*size as u32),
            Self::Buffer(memory) => {
                Argument::output(memory.as_ref().map_or(View::of_words(&[]), Memory::view))
            }
        }
    }
}
