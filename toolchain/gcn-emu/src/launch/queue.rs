//! The hardware's work alone: running a packet in memory that a driver has prepared.

use gcn_isa::{Target, TargetSet};
use gcn_object::{HeaderKind, Packet, RawHeader};

use crate::dispatch::{self, Job, Names, Spares};
use crate::memory::{Apertures, Contents, Map, Region};
use crate::{Error, Listener, Options, Outcome, View};

/// Memory at an address that a driver chose.
#[derive(Clone, Copy, Debug)]
pub struct Mapping<'a> {
    /// The device's address of the first byte: a multiple of 4.
    pub address: u64,
    /// The bytes.
    pub view: View<'a>,
    /// Whether kernels may write there.
    pub writable: bool,
}

/// A hardware queue, and all that its device can reach.
#[derive(Clone, Copy, Debug)]
pub struct Queue<'a> {
    /// The processor.
    pub target: Target,
    /// The address of the `amd_queue_t`, from which the flat apertures are read. It may be 0.
    pub address: u64,
    /// The mapped memory, in any order and without overlap. Scratch memory need not be among it,
    /// since the emulator brings its own.
    pub mappings: &'a [Mapping<'a>],
}

impl Queue<'_> {
    /// Runs the kernel dispatch packet that lies at `packet_address` and has the index
    /// `dispatch_id`. The caller waits for the packet's header, and signals its completion.
    pub fn run(
        &self,
        packet_address: u64,
        dispatch_id: u64,
        options: &Options,
        listener: &mut dyn Listener,
    ) -> Result<Outcome, Error> {
        let region = |&Mapping { address, view, writable }| {
            Region::new(address, view, writable, Contents::Other("mapped memory"))
        };
        let mut map = Map::new(self.mappings.iter().map(region).collect());
        let packet = Packet::from_bytes(&read(&map, packet_address, "packet")?);
        let raw = header(&map, packet.kernel_object)?;
        let header = raw.decode(self.target);
        let entry = packet.kernel_object.wrapping_add_signed(raw.entry_offset());
        let apertures = read(&map, self.address.wrapping_add(Apertures::IN_QUEUE as u64), "queue");
        let apertures = apertures.ok().and_then(Apertures::from_bytes);
        map.hold_code_at(entry);
        let job = Job {
            target: self.target,
            sram_ecc: self.target.is(TargetSet::CDNA),
            header: &header,
            entry,
            packet,
            packet_address,
            queue_address: self.address,
            dispatch_id,
            block: &[],
            apertures: apertures.unwrap_or(Apertures::DEFAULT),
            map,
            names: &Names { symbols: vec![(entry, "kernel".to_owned())], ..Names::default() },
            spares: &Spares::default(),
        };
        dispatch::run(&job, options, listener)
    }
}

/// An `amd_kernel_code_t` starts with its version and has its machine kind at 8, both 1. A
/// descriptor has sizes there.
fn header(map: &Map<'_>, address: u64) -> Result<RawHeader, Error> {
    let descriptor: [u8; 64] = read(map, address, "kernel descriptor")?;
    let raw = if descriptor[..4] == [1, 0, 0, 0] && descriptor[8..10] == [1, 0] {
        RawHeader::parse(HeaderKind::KernelCode, &read::<256>(map, address, "kernel header")?)
    } else {
        RawHeader::parse(HeaderKind::Descriptor, &descriptor)
    };
    raw.map_err(Error::refused)
}

fn read<const N: usize>(map: &Map<'_>, address: u64, what: &str) -> Result<[u8; N], Error> {
    map.read(address)
        .ok_or_else(|| Error::Refused(format!("the {what} at {address:#x} is not mapped")))
}
