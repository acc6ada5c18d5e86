//! Memory. A GPU's address is the host's, but a kernel reaches only what was mapped to a GPU.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};

use gcn_emu::{Mapping, View};

use crate::Status;
use crate::control::OUT_OF_MEMORY;

const POINTER_ALLOCATED: u32 = 1;
const POINTER_REGISTERED: u32 = 2;
const FLAG_SCRATCH: u32 = 1 << 9;

/// `HsaPointerInfo`.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct PointerInfo {
    kind: u32,
    node: u32,
    flags: u32,
    cpu_address: usize,
    gpu_address: usize,
    size: usize,
    registered_and_mapped_counts: [u32; 2],
    registered_and_mapped_nodes: [usize; 2],
    user_data: usize,
}

struct Block {
    info: PointerInfo,
    is_mapped: bool,
    /// The host's own memory has none.
    pages: Option<Arc<Pages>>,
}

impl Block {
    fn range(&self) -> Range<usize> {
        self.info.cpu_address..self.info.cpu_address + self.info.size
    }
}

/// They stay while a dispatch that could reach them runs, even if ROCr frees them.
struct Pages(Range<usize>);

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the range is one mapping, which nothing refers to any more.
        unsafe { libc::munmap(self.0.start as *mut _, self.0.len()) };
    }
}

/// All that the GPUs can reach at one moment.
pub(crate) struct Reachable {
    ranges: Vec<Range<usize>>,
    _pages: Vec<Arc<Pages>>,
}

impl Reachable {
    pub(crate) fn now() -> Self {
        let blocks = blocks();
        let mapped = || blocks.iter().filter(|block| block.is_mapped);
        let mut ranges: Vec<_> = mapped().map(Block::range).collect();
        ranges.sort_by_key(|range| range.start);
        // Parts of the host's memory may be registered several times.
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        Self { ranges, _pages: mapped().filter_map(|block| block.pages.clone()).collect() }
    }

    pub(crate) fn mappings(&self) -> Vec<Mapping<'_>> {
        let mapping = |range: &Range<usize>| {
            // SAFETY: the range is aligned, and stays mapped while a packet may refer to it.
            let words = unsafe {
                std::slice::from_raw_parts(range.start as *const AtomicU32, range.len() / 4)
            };
            Mapping { address: range.start as u64, view: View::of_words(words), writable: true }
        };
        self.ranges.iter().map(mapping).collect()
    }
}

fn blocks() -> MutexGuard<'static, Vec<Block>> {
    static BLOCKS: Mutex<Vec<Block>> = Mutex::new(Vec::new());
    BLOCKS.lock().expect("no panic under the lock")
}

fn add(kind: u32, node: u32, flags: u32, range: Range<usize>, pages: Option<Arc<Pages>>) -> Status {
    static FIRST_GPU: u32 = 1;
    let info = PointerInfo {
        kind,
        node,
        flags,
        cpu_address: range.start,
        gpu_address: range.start,
        size: range.len(),
        registered_and_mapped_counts: [0, 1],
        registered_and_mapped_nodes: [0, &raw const FIRST_GPU as usize],
        user_data: 0,
    };
    blocks().push(Block { info, is_mapped: pages.is_none(), pages });
    Status::Success
}

fn remove(kind: u32, address: usize) -> Status {
    let mut blocks = blocks();
    let is_meant = |block: &Block| block.info.kind == kind && block.range().contains(&address);
    // Of two registrations that share a page, the one that starts nearer is meant.
    let meant = blocks.iter().enumerate().filter(|(_, block)| is_meant(block));
    let position =
        meant.max_by_key(|(_, block)| (block.range().start, usize::MAX - block.range().end));
    position.map(|(position, _)| position).map_or(Status::Error, |position| {
        blocks.remove(position);
        Status::Success
    })
}

fn with_block(address: usize, change: impl FnOnce(&mut Block)) -> Status {
    let mut blocks = blocks();
    let block = blocks.iter_mut().rfind(|block| block.range().contains(&address));
    block.map(change).map_or(Status::Error, |()| Status::Success)
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtAllocMemory(node: u32, size: usize, flags: u32, address: &mut usize) -> Status {
    if OUT_OF_MEMORY.load(SeqCst) {
        return Status::NoMemory;
    }
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // ROCr reserves gigabytes for scratch memory, which the emulator never touches.
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping disturbs nothing.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), size, access, kind, -1, 0) };
    if start == libc::MAP_FAILED {
        return Status::NoMemory;
    }
    *address = start as usize;
    let range = *address..*address + size;
    add(POINTER_ALLOCATED, node, flags, range.clone(), Some(Arc::new(Pages(range))))
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtFreeMemory(address: usize, _size: usize) -> Status {
    remove(POINTER_ALLOCATED, address)
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtRegisterMemoryWithFlags(address: usize, size: usize, flags: u32) -> Status {
    add(POINTER_REGISTERED, 0, flags, address / 4 * 4..(address + size).next_multiple_of(4), None)
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtDeregisterMemory(address: usize) -> Status {
    remove(POINTER_REGISTERED, address)
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtMapMemoryToGPU(
    address: usize,
    _size: usize,
    alias: Option<&mut usize>,
) -> Status {
    if OUT_OF_MEMORY.load(SeqCst) {
        return Status::NoMemory;
    }
    if let Some(alias) = alias {
        *alias = address;
    }
    with_block(address, |block| block.is_mapped = block.info.flags & FLAG_SCRATCH == 0)
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtMapMemoryToGPUNodes(
    address: usize,
    size: usize,
    alias: Option<&mut usize>,
) -> Status {
    hsaKmtMapMemoryToGPU(address, size, alias)
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtUnmapMemoryToGPU(address: usize) -> Status {
    with_block(address, |block| block.is_mapped = block.pages.is_none())
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtQueryPointerInfo(address: usize, info: &mut PointerInfo) -> Status {
    *info = PointerInfo::default();
    with_block(address, |block| *info = block.info)
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtSetMemoryUserData(address: usize, data: usize) -> Status {
    with_block(address, |block| block.info.user_data = data)
}
