//! Buffers in the GPU's memory.

use std::sync::{Arc, Mutex};

use super::agent::{Block, Place};
use super::api::{Api, call};
use super::queue::{Queue, Retiring};
use crate::backend::{Memory, lock};
use crate::{Error, ErrorKind, Result};

pub(super) struct Allocation(Retiring<Block>);

impl Allocation {
    pub(super) fn new(queue: &Arc<Queue>, size: usize, contents: Option<&[u8]>) -> Result<Self> {
        queue.check()?;
        let (agent, dwords) = (&queue.agent, size.div_ceil(4));
        let allocate = || agent.allocate(4 * dwords, Place::Device);
        // Buffers that were dropped keep their memory until the launches before have finished.
        let block = allocate().or_else(|_| queue.finish().and_then(|()| allocate()));
        let block = block.map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => Error::out_of_memory(size, &agent.product),
            _ => error,
        })?;
        let (api, start) = (agent.api, block.at(0));
        // SAFETY: the block holds `dwords`, which is at least `size`, the length of `contents`.
        unsafe {
            match contents {
                Some(bytes) => copy(api, start, bytes.as_ptr(), size)?,
                None => call!(api, hsa_amd_memory_fill(start, 0, dwords))?,
            }
        }
        Ok(Self(Retiring::new(queue, block)))
    }

    pub(super) fn at(&self, offset: usize) -> *mut u8 {
        self.0.at(offset)
    }

    /// # Safety
    /// Both ranges must be valid.
    unsafe fn copy(&self, to: *mut u8, from: *const u8, size: usize) -> Result<()> {
        let queue = self.0.queue();
        queue.finish()?;
        // SAFETY: the caller vouches for the ranges, and the copy is over when the call returns.
        unsafe { copy(queue.agent.api, to, from, size) }
    }
}

/// # Safety
/// Both ranges must be valid.
unsafe fn copy(api: &Api, to: *mut u8, from: *const u8, size: usize) -> Result<()> {
    // ROCr does not pin host memory that it finds pinned. So if two copies share a page, the first
    // to finish takes it away from the other.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = lock(&ONE_AT_A_TIME);
    // SAFETY: the caller vouches for the ranges.
    unsafe { call!(api, hsa_memory_copy(to, from, size)) }
}

impl Memory for Allocation {
    fn read(&self, offset: usize, destination: &mut [u8]) -> Result<()> {
        // SAFETY: a back end is given only ranges that lie within the allocation.
        unsafe { self.copy(destination.as_mut_ptr(), self.at(offset), destination.len()) }
    }

    fn write(&self, offset: usize, source: &[u8]) -> Result<()> {
        // SAFETY: as above.
        unsafe { self.copy(self.at(offset), source.as_ptr(), source.len()) }
    }
}
