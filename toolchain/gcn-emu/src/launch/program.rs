//! A driver's work: loading a code object, and preparing the memory of each launch.

use std::ops::Range;
use std::sync::Arc;

use gcn_isa::{Target, TargetSet};
use gcn_object::{
    CodeObject, Dispatch, Feature, Packet, QueueValues, SectionKind, SymbolKind, sort,
};

use super::arguments::{self, Argument};
use crate::dispatch::{self, Job, Names, Spares};
use crate::memory::{Apertures, Contents, Map, Region, layout};
use crate::{Buffer, Error, Listener, Options, Outcome, SourceMap};

/// The most bytes of an argument block. Drivers allow a few thousand.
const MAX_BLOCK: usize = 1 << 20;
/// The size of `amd_queue_t`.
const QUEUE_SIZE: usize = 256;

/// A loaded code object. Its variables keep their values from one launch to the next.
#[derive(Clone, Debug)]
pub struct Program(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    object: CodeObject,
    image: Buffer,
    /// The parts of the image, and whether each is writable.
    segments: Vec<(Range<usize>, bool)>,
}

impl Program {
    /// Loads the bytes that a driver would get. See [`CodeObject::read`] for `target`.
    pub fn read(bytes: &[u8], target: Option<Target>) -> Result<Program, Error> {
        Program::load(CodeObject::read(bytes, target).map_err(Error::refused)?)
    }

    /// Loads a code object that has been read.
    pub fn load(object: CodeObject) -> Result<Program, Error> {
        let image = allocate(&object.image.load(layout::IMAGE).map_err(Error::refused)?)?;
        let mut sections: Vec<_> = object.image.sections.iter().collect();
        sort::by_key(&mut sections, |section| section.address);
        let mut segments: Vec<(Range<usize>, bool)> = Vec::new();
        for section in sections.into_iter().filter(|section| !section.bytes.is_empty()) {
            let writable = matches!(section.kind, SectionKind::Data | SectionKind::Zeroed);
            let start = section.address as usize / 4 * 4;
            let end = section.address as usize + section.bytes.len();
            match segments.last_mut() {
                Some((last, was_writable)) if *was_writable == writable || start < last.end => {
                    last.end = last.end.max(end);
                    *was_writable |= writable;
                }
                _ => segments.push((start..end, writable)),
            }
        }
        Ok(Program(Arc::new(Loaded { object, image, segments })))
    }

    /// What was loaded.
    pub fn object(&self) -> &CodeObject {
        &self.0.object
    }

    /// The kernel with this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let (object, image) = (self.object(), &self.object().image);
        let kernel = object.kernel(name).map_err(Error::refused)?.clone();
        let address = |location| layout::IMAGE.wrapping_add(image.address(location));
        let functions = image.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        let mut symbols: Vec<_> = (functions.map(|symbol| (symbol.location, &symbol.name)))
            .chain(object.kernels.iter().map(|kernel| (kernel.entry, &kernel.name)))
            .map(|(location, name)| (address(location), name.clone()))
            .collect();
        sort::by_key(&mut symbols, |&(address, _)| address);
        Ok(Kernel {
            program: self.clone(),
            entry: address(kernel.entry),
            header_address: address(kernel.header_location.unwrap_or(kernel.entry)),
            names: Names { symbols, source: SourceMap::default() },
            kernel,
            spares: Spares::default(),
        })
    }

    fn regions(&self) -> impl Iterator<Item = Region<'_>> {
        self.0.segments.iter().filter_map(|(bytes, writable)| {
            let view = self.0.image.slice(bytes.clone())?;
            Some(Region::new(layout::IMAGE + bytes.start as u64, view, *writable, Contents::Image))
        })
    }
}

/// One kernel of a [`Program`]. It keeps its decoded code from one launch to the next.
pub struct Kernel {
    program: Program,
    kernel: gcn_object::Kernel,
    entry: u64,
    header_address: u64,
    names: Names,
    spares: Spares,
}

impl Kernel {
    /// Adds the source lines that reports name, and the points at which `dbg!` prints.
    pub fn with_source(mut self, source: SourceMap) -> Kernel {
        self.names.source = source;
        self
    }

    /// Runs a launch to its end.
    pub fn run(
        &self,
        dispatch: &Dispatch,
        arguments: &[Argument<'_>],
        options: &Options,
        listener: &mut dyn Listener,
    ) -> Result<Outcome, Error> {
        check_workgroup(&self.kernel, dispatch)?;
        let (mut regions, values) = arguments::place(&self.kernel, arguments)?;
        let kernel = match self.kernel.arguments_unknown {
            true => &self.kernel.assuming_parameters(self.program.object().format, &values),
            false => &self.kernel,
        };
        let size = kernel.block_size();
        if size > MAX_BLOCK {
            let cause = format!("the arguments take {size} bytes; the limit is {MAX_BLOCK}");
            return Err(Error::Refused(cause));
        }
        let mut block = vec![0; size];
        let lds = kernel.fill_block(dispatch, &values, layout::KERNARG, &mut block);
        let lds = lds.map_err(Error::refused)?;
        let Apertures { shared: shared_base, private: private_base } = Apertures::DEFAULT;
        let queue = QueueValues { address: layout::QUEUE, shared_base, private_base };
        kernel.fill_queue_values(queue, &mut block);

        let header = &kernel.header;
        let packet = Packet {
            header: Packet::IN_ORDER,
            dispatch: *dispatch,
            scratch: header.launch_scratch(),
            lds,
            kernel_object: self.header_address,
            kernarg: layout::KERNARG,
            completion_signal: 0,
        };
        let mut queue = [0; QUEUE_SIZE];
        queue[Apertures::IN_QUEUE..][..8].copy_from_slice(&Apertures::DEFAULT.to_bytes());
        let given = [
            (layout::KERNARG, allocate(&block)?, "the argument block"),
            (layout::PACKET, allocate(&packet.to_bytes())?, "the dispatch packet"),
            (layout::QUEUE, allocate(&queue)?, "the queue"),
        ];
        regions.extend(self.program.regions());
        for (address, buffer, name) in &given {
            regions.push(Region::new(*address, buffer.view(), false, Contents::Other(name)));
        }
        let id = self.program.object().id;
        let job = Job {
            target: id.target,
            sram_ecc: match id.sram_ecc {
                Feature::Any => id.target.is(TargetSet::CDNA),
                feature => feature == Feature::On,
            },
            header,
            entry: self.entry,
            packet,
            packet_address: layout::PACKET,
            queue_address: layout::QUEUE,
            dispatch_id: 0,
            block: &block,
            apertures: Apertures::DEFAULT,
            map: Map::new(regions),
            names: &self.names,
            spares: &self.spares,
        };
        dispatch::run(&job, options, listener)
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Kernel").field(&self.kernel.name).finish()
    }
}

fn allocate(bytes: &[u8]) -> Result<Buffer, Error> {
    let refusal = || Error::Refused(format!("the host cannot spare {} bytes", bytes.len()));
    Buffer::copy_of(bytes).ok_or_else(refusal)
}

fn check_workgroup(kernel: &gcn_object::Kernel, dispatch: &Dispatch) -> Result<(), Error> {
    let (name, given) = (&kernel.name, dispatch.workgroup.map(u32::from));
    match kernel.required_workgroup {
        Some(required) if required != given => Err(Error::Refused(format!(
            "`{name}` requires workgroups of {required:?}, but the launch has {given:?}"
        ))),
        _ => Ok(()),
    }
}
