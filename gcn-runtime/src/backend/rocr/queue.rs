//! An in-order AQL queue, and the lifetime of what its packets use.
//!
//! Every packet has the barrier bit, so launch `n` is over once launch `n + 1` is. That lets a
//! launch hold no reference to its buffers and code: they are [`Retiring`], so that when they
//! are dropped the queue keeps them until the launches queued so far have finished.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Release};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gcn_object::{Packet, QueueValues};

use super::agent::{Agent, Block, Place};
use super::api::{Api, Handle, RawQueue, call};
use super::health::Health;
use crate::Result;
use crate::backend::lock;

/// How many launches can be in flight. One more waits for the oldest.
const SLOTS: usize = 1024;
/// The room for arguments that each slot has. A larger block is allocated for its launch.
const SLOT_BYTES: usize = 512;
/// Twice the slots, so that the ring has room even if the GPU's read index lags behind its signals.
const PACKETS: u32 = 2 * SLOTS as u32;

/// Of `group_segment_aperture_base_hi` in `amd_queue_t`.
const APERTURES_OFFSET: usize = 64;
const QUEUE_TYPE_MULTI: u32 = 0;
const SYSTEM_TIMESTAMP_FREQUENCY: u32 = 3;
const CONDITION_LT: u32 = 2;
const WAIT_BLOCKED: u32 = 0;
/// A failed queue completes no signal, so a wait looks at the queue's health this often.
const HEALTH_CHECKS_PER_SECOND: u64 = 20;

pub(super) struct Queue {
    pub(super) agent: Agent,
    raw: *mut RawQueue,
    ticks_per_second: u64,
    arguments: Block,
    ring: Mutex<Ring>,
    health: Box<Health>,
}

// SAFETY: ROCr's queues may be used from any thread, and `ring` serialises the writers.
unsafe impl Send for Queue {}
// SAFETY: as above.
unsafe impl Sync for Queue {}

#[derive(Default)]
struct Ring {
    /// How many launches were queued.
    submitted: u64,
    /// The signal of launch `n` is at `n % SLOTS`.
    signals: Vec<Arc<Signal>>,
    /// What can be dropped after that many launches, in ascending order.
    retired: VecDeque<(u64, Box<dyn Send>)>,
}

/// A completion signal: 1 while its launch is in flight, then 0.
pub(super) struct Signal {
    api: &'static Api,
    handle: Handle,
}

impl Signal {
    fn new(api: &'static Api) -> Result<Arc<Self>> {
        let mut handle = Handle::default();
        // SAFETY: with no consumers, the list may be null.
        unsafe { call!(api, hsa_signal_create(0, 0, ptr::null(), &mut handle))? };
        Ok(Arc::new(Self { api, handle }))
    }

    fn is_done(&self) -> bool {
        // SAFETY: the signal lives as long as `self`.
        unsafe { (self.api.hsa_signal_load_scacquire)(self.handle) < 1 }
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        // SAFETY: the ring lets go of a signal only when it is done or the queue is destroyed.
        let _ = unsafe { (self.api.hsa_signal_destroy)(self.handle) };
    }
}

impl Ring {
    /// The signal that says when the first `count` launches are over, unless they are known to be.
    fn signal_after(&self, count: u64) -> Option<&Arc<Signal>> {
        let last = count.checked_sub(1).filter(|last| self.submitted - last <= SLOTS as u64)?;
        self.signals.get(last as usize % SLOTS)
    }

    fn drop_unused(&mut self) {
        while let Some(&(count, _)) = self.retired.front()
            && self.signal_after(count).is_none_or(|signal| signal.is_done())
        {
            self.retired.pop_front();
        }
    }
}

impl Queue {
    pub(super) fn new(agent: Agent) -> Result<Self> {
        let api = agent.api;
        let arguments = agent.allocate(SLOTS * SLOT_BYTES, Place::Host)?;
        let health = Health::new(api);
        let (mut raw, mut ticks_per_second) = (ptr::null_mut(), 0u64);
        let frequency = (&raw mut ticks_per_second).cast();
        let (on_error, data) = (Health::on_queue_error, (&raw const *health).cast_mut().cast());
        let (gpu, kind, any_size) = (agent.handle, QUEUE_TYPE_MULTI, u32::MAX);
        // SAFETY: the frequency has 64 bits, and `health` outlives the queue.
        unsafe {
            call!(api, hsa_system_get_info(SYSTEM_TIMESTAMP_FREQUENCY, frequency))?;
            call!(
                api,
                hsa_queue_create(gpu, PACKETS, kind, on_error, data, any_size, any_size, &mut raw)
            )?;
        }
        let queue =
            Self { agent, raw, ticks_per_second, arguments, ring: Mutex::default(), health };
        // SAFETY: the queue was just created.
        unsafe { call!(api, hsa_amd_profiling_set_profiler_enabled(raw, 1))? };
        Ok(queue)
    }

    /// Queues a dispatch. `describe` gets the address and the bytes of an argument block of `size`
    /// bytes. It fills them, and returns the packet without its signal.
    ///
    /// # Safety
    /// The packet must be valid and in order, and all that it refers to must be [`Retiring`].
    pub(super) unsafe fn submit(
        &self,
        size: usize,
        describe: impl FnOnce(u64, &mut [u8]) -> Result<Packet>,
    ) -> Result<Arc<Signal>> {
        self.health.check()?;
        let large =
            (size > SLOT_BYTES).then(|| self.agent.allocate(size, Place::Host)).transpose()?;
        let mut ring = lock(&self.ring);
        let slot = ring.submitted as usize % SLOTS;
        let signal = self.claim(&mut ring, slot)?;
        let block = large.as_ref().map_or(self.arguments.at(slot * SLOT_BYTES), |own| own.at(0));
        // SAFETY: the block is host memory of at least `size` bytes, and the launch that last used
        // it is over. The caller vouches for the packet, and the lock is held.
        unsafe {
            let packet = describe(block as u64, std::slice::from_raw_parts_mut(block, size))?;
            (self.agent.api.hsa_signal_silent_store_relaxed)(signal.handle, 1);
            self.publish(Packet { completion_signal: signal.handle.0, ..packet });
        }
        ring.submitted += 1;
        if let Some(large) = large {
            let count = ring.submitted;
            ring.retired.push_back((count, Box::new(large)));
        }
        ring.drop_unused();
        Ok(signal)
    }

    /// Waits until a slot is free, and returns a signal for it.
    fn claim(&self, ring: &mut Ring, slot: usize) -> Result<Arc<Signal>> {
        match ring.signals.get_mut(slot) {
            None => ring.signals.push(Signal::new(self.agent.api)?),
            Some(signal) => {
                self.wait(signal)?;
                // A `Launch` that is still held needs the times in its signal.
                if Arc::get_mut(signal).is_none() {
                    *signal = Signal::new(self.agent.api)?;
                }
            }
        }
        Ok(ring.signals[slot].clone())
    }

    /// # Safety
    /// The packet must be valid, and the caller must hold the ring's lock and a slot.
    unsafe fn publish(&self, packet: Packet) {
        let api = self.agent.api;
        let words: [u32; 16] = bytemuck::cast(packet.to_bytes());
        // SAFETY: the index is taken modulo the ring's size, and the GPU has consumed the packet
        // that was there. It reads nothing until the first word, stored last, makes it valid.
        unsafe {
            let index = (api.hsa_queue_add_write_index_relaxed)(self.raw, 1);
            let queue = &*self.raw;
            let first =
                queue.base_address.add((index % u64::from(queue.size)) as usize).cast::<u32>();
            first.add(1).copy_from_nonoverlapping(words[1..].as_ptr(), 15);
            AtomicU32::from_ptr(first).store(words[0], Release);
            (api.hsa_signal_store_screlease)(queue.doorbell_signal, index as i64);
        }
    }

    fn wait(&self, signal: &Signal) -> Result<()> {
        let wait = self.agent.api.hsa_signal_wait_scacquire;
        let timeout = self.ticks_per_second / HEALTH_CHECKS_PER_SECOND;
        while !signal.is_done() {
            self.health.check()?;
            // SAFETY: the signal is alive.
            unsafe { wait(signal.handle, CONDITION_LT, 1, timeout, WAIT_BLOCKED) };
        }
        Ok(())
    }

    /// Waits for a launch, and returns the time between its start and its end on the GPU.
    pub(super) fn time(&self, signal: &Signal) -> Result<Duration> {
        self.wait(signal)?;
        let (api, gpu, mut times) = (self.agent.api, self.agent.handle, [0; 2]);
        // SAFETY: the signal completed a dispatch on a queue with profiling on.
        unsafe { call!(api, hsa_amd_profiling_get_dispatch_time(gpu, signal.handle, &mut times))? };
        let ticks = times[1].saturating_sub(times[0]);
        Ok(Duration::from_secs_f64(ticks as f64 / self.ticks_per_second.max(1) as f64))
    }

    /// Waits for every launch queued so far.
    pub(super) fn finish(&self) -> Result<()> {
        let last = {
            let ring = lock(&self.ring);
            ring.signal_after(ring.submitted).cloned()
        };
        last.map_or(Ok(()), |signal| self.wait(&signal))?;
        lock(&self.ring).drop_unused();
        self.health.check()
    }

    /// Drops `resource` once every launch queued so far has finished.
    fn retire(&self, resource: impl Send + 'static) {
        let mut ring = lock(&self.ring);
        let count = ring.submitted;
        ring.retired.push_back((count, Box::new(resource)));
        ring.drop_unused();
    }

    pub(super) fn values(&self) -> QueueValues {
        // SAFETY: a queue of ROCr is the start of an `amd_queue_t`, where these never change.
        let [shared_base, private_base] =
            unsafe { self.raw.byte_add(APERTURES_OFFSET).cast::<[u32; 2]>().read() };
        QueueValues { address: self.raw as u64, shared_base, private_base }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.health.check()
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // Nobody is left to hear of a failure.
        let _ = self.finish();
        // SAFETY: the queue is idle or has failed, and what it used is dropped after this.
        let _ = unsafe { (self.agent.api.hsa_queue_destroy)(self.raw) };
    }
}

/// Something that launches use. Its drop is put off until those queued before have finished.
pub(super) struct Retiring<T: Send + 'static> {
    queue: Arc<Queue>,
    resource: ManuallyDrop<T>,
}

impl<T: Send> Retiring<T> {
    pub(super) fn new(queue: &Arc<Queue>, resource: T) -> Self {
        Self { queue: queue.clone(), resource: ManuallyDrop::new(resource) }
    }

    pub(super) fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }
}

impl<T: Send> Deref for Retiring<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

impl<T: Send> Drop for Retiring<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        self.queue.retire(unsafe { ManuallyDrop::take(&mut self.resource) });
    }
}
