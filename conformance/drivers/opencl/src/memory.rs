//! Buffers and transfers.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use gcn_emu::{Buffer, Mapping, View};

use crate::device::DEVICE;
use crate::handle::create;
use crate::{Status, status};

const MEM_COPY_HOST_PTR: u64 = 1 << 5;
const MAX_BUFFER: usize = 1 << 30;

/// A buffer or a sub-buffer.
#[derive(Clone)]
pub(crate) struct Memory {
    whole: Arc<Buffer>,
    /// The device's address of `whole`.
    base: u64,
    range: Range<usize>,
}

impl Memory {
    pub(crate) fn address(&self) -> u64 {
        self.base + self.range.start as u64
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.whole.slice(self.range.clone()).expect("an aligned part of the buffer")
    }

    pub(crate) fn mapping(&self) -> Mapping<'_> {
        Mapping { address: self.base, view: self.whole.view(), writable: true }
    }

    /// Where a range lies in the whole buffer.
    fn part(&self, offset: usize, size: usize) -> Result<Range<usize>, Status> {
        let start = self.range.start + offset;
        let fits = size > 0 && start + size <= self.range.end;
        fits.then_some(start..start + size).ok_or(Status::InvalidValue)
    }
}

/// Puts the commands of several threads in order.
pub(crate) fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().expect("no panic under the lock")
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateBuffer(
    _context: usize,
    flags: u64,
    size: usize,
    host: *const u8,
    status: Option<&mut Status>,
) -> *const Memory {
    static NEXT_BASE: AtomicU64 = AtomicU64::new(0x12_3456_7000);
    if !(1..=MAX_BUFFER).contains(&size) {
        return create(Err(Status::InvalidBufferSize), status);
    }
    let whole = match flags & MEM_COPY_HOST_PTR {
        // A new buffer holds anything, and zeros would hide a host that counts on them.
        0 => Buffer::copy_of(&vec![0xa5; size]),
        // SAFETY: with this flag, the host's memory has `size` bytes.
        _ => Buffer::copy_of(unsafe { slice::from_raw_parts(host, size) }),
    };
    let base = NEXT_BASE.fetch_add((size as u64).next_multiple_of(4096) + 4096, Relaxed);
    let memory = whole.map(|whole| Memory { whole: Arc::new(whole), base, range: 0..size });
    create(memory.ok_or(Status::MemObjectAllocationFailure), status)
}

#[unsafe(no_mangle)]
extern "C" fn clCreateSubBuffer(
    parent: &Memory,
    _flags: u64,
    _kind: u32,
    &[offset, size]: &[usize; 2],
    status: Option<&mut Status>,
) -> *const Memory {
    let range = match offset % DEVICE.alignment() {
        0 => parent.part(offset, size),
        _ => Err(Status::MisalignedSubBufferOffset),
    };
    create(range.map(|range| Memory { range, ..parent.clone() }), status)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueReadBuffer(
    _queue: usize,
    memory: &Memory,
    _blocks: u32,
    offset: usize,
    size: usize,
    host: *mut u8,
) -> Status {
    let _turn = turn();
    // SAFETY: the host's memory has `size` bytes.
    let host = unsafe { slice::from_raw_parts_mut(host, size) };
    status(memory.part(offset, size).map(|part| memory.whole.read(part.start, host)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueWriteBuffer(
    _queue: usize,
    memory: &Memory,
    _blocks: u32,
    offset: usize,
    size: usize,
    host: *const u8,
) -> Status {
    let _turn = turn();
    // SAFETY: the host's memory has `size` bytes.
    let host = unsafe { slice::from_raw_parts(host, size) };
    status(memory.part(offset, size).map(|part| memory.whole.write(part.start, host)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueFillBuffer(
    _queue: usize,
    memory: &Memory,
    pattern: *const u8,
    width: usize,
    offset: usize,
    size: usize,
) -> Status {
    // The function came with OpenCL 1.2.
    if DEVICE.is_clover() {
        return Status::InvalidOperation;
    }
    if !size.is_multiple_of(width) {
        return Status::InvalidValue;
    }
    let _turn = turn();
    // SAFETY: the pattern has `width` bytes.
    let bytes = unsafe { slice::from_raw_parts(pattern, width) }.repeat(size / width);
    status(memory.part(offset, size).map(|part| memory.whole.write(part.start, &bytes)))
}
