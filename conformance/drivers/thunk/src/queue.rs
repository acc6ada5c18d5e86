//! The packet processor: a thread for each queue, which runs one packet at a time. That satisfies
//! every barrier bit and fence. ROCr's own copy and fill kernels run on the emulator too.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicU64};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gcn_emu::{Options, Rule, StandardError};
use gcn_isa::TargetSet;
use gcn_object::Packet;

use crate::control::{HELD, NEXT_ERROR};
use crate::event::{Event, raise_memory_fault};
use crate::memory::Reachable;
use crate::{Status, now, topology};

const QUEUE_COMPUTE_AQL: u32 = 21;

const PACKET_VENDOR: u32 = 0;
const PACKET_INVALID: u32 = 1;
const PACKET_DISPATCH: u32 = 2;
const PACKET_BARRIER_AND: u32 = 3;
const PACKET_BARRIER_OR: u32 = 5;

/// What the packet processor stores in a queue's inactive signal.
const ERROR_NEEDS_SCRATCH: i64 = 1;
const ERROR_INVALID_PACKET: i64 = 32;
const ERROR_ILLEGAL_INSTRUCTION: i64 = 0x4000_0000;

/// `amd_queue_t`.
#[repr(C)]
struct AmdQueue {
    head: [AtomicU32; 32],
    read_index: AtomicU64,
    scratch_setup: [AtomicU32; 10],
    scratch_per_lane: AtomicU32,
    properties: [AtomicU32; 3],
    inactive_signal: AtomicU64,
}

/// `amd_signal_t`.
#[repr(C)]
struct Signal {
    kind: i64,
    value: AtomicI64,
    event: Option<&'static Event>,
    event_id: u64,
    start: AtomicU64,
    end: AtomicU64,
}

impl Signal {
    fn at(handle: u64) -> Option<&'static Self> {
        // SAFETY: a handle is null or a signal's address, and ROCr keeps a signal that is in use.
        unsafe { (handle as *const Self).as_ref() }
    }

    fn change(&self, change: impl FnOnce(&AtomicI64)) {
        // The waiter may destroy the signal as soon as its value changes.
        let event = self.event;
        change(&self.value);
        event.into_iter().for_each(Event::set);
    }
}

/// `HsaQueueResource`.
#[repr(C, packed(4))]
struct Resource {
    id: *mut Running,
    doorbell: *const AtomicU64,
    write_index: usize,
    read_index: usize,
}

struct Running {
    processor: Arc<Processor>,
    thread: JoinHandle<Option<()>>,
}

/// Its methods return `None` when the queue stops for good.
struct Processor {
    node: u32,
    queue: &'static AmdQueue,
    ring: &'static [[AtomicU32; 16]],
    /// Nothing reads it: the processor watches the header at the read index.
    doorbell: AtomicU64,
    is_destroyed: AtomicBool,
}

impl Processor {
    fn run(&self) -> Option<()> {
        for (index, slot) in (0..).zip(self.ring.iter().cycle()) {
            self.wait(|| slot[0].load(Acquire) & 0xff != PACKET_INVALID && !HELD.load(SeqCst))?;
            let words = slot.each_ref().map(|word| word.load(Relaxed));
            let mut packet = Packet::from_bytes(&bytemuck::cast(words));
            let start = now();
            match words[0] & 0xff {
                // ROCr flushes caches with PM4. Before gfx9 that fills the slot, signal and all.
                _ if words[0] >> 30 == 3 => packet.completion_signal = 0,
                PACKET_VENDOR if words[0] >> 16 & 0xff == 1 => {}
                PACKET_DISPATCH => self.dispatch(&packet, slot.as_ptr() as u64, index)?,
                kind @ (PACKET_BARRIER_AND | PACKET_BARRIER_OR) => {
                    let handles: [u64; 8] = bytemuck::cast(words);
                    let signals = || handles[1..6].iter().filter_map(|&handle| Signal::at(handle));
                    let is_zero = |signal: &Signal| signal.value.load(Acquire) == 0;
                    self.wait(|| match kind {
                        PACKET_BARRIER_AND => signals().all(is_zero),
                        _ => signals().any(is_zero),
                    })?;
                }
                _ => return self.fail(ERROR_INVALID_PACKET),
            }
            slot[0].store(PACKET_INVALID, Release);
            self.queue.read_index.store(index + 1, Release);
            if let Some(signal) = Signal::at(packet.completion_signal) {
                signal.start.store(start, Relaxed);
                signal.end.store(now(), Relaxed);
                signal.change(|value| _ = value.fetch_sub(1, AcqRel));
            }
        }
        None
    }

    fn dispatch(&self, packet: &Packet, address: u64, index: u64) -> Option<()> {
        match NEXT_ERROR.swap(0, SeqCst) {
            0 => {}
            code => return self.fail(code),
        }
        // A queue starts without scratch memory. ROCr answers a request by clearing the signal.
        if packet.scratch > self.queue.scratch_per_lane.load(Acquire) {
            let signal = self.report(ERROR_NEEDS_SCRATCH)?;
            self.wait(|| signal.value.load(Acquire) == 0)?;
        }
        let memory = Reachable::now();
        let queue = gcn_emu::Queue {
            target: topology::target(self.node)?,
            address: &raw const *self.queue as u64,
            mappings: &memory.mappings(),
        };
        let Err(error) = queue.run(address, index, &Options::default(), &mut StandardError) else {
            return Some(());
        };
        eprintln!("the stand-in's GPU stops: {error}");
        match error.rule() {
            Some(Rule::OutOfBounds | Rule::ReadOnly) => raise_memory_fault(self.node),
            Some(_) => self.fail(ERROR_ILLEGAL_INSTRUCTION)?,
            None => self.fail(ERROR_INVALID_PACKET)?,
        }
        None
    }

    fn report(&self, code: i64) -> Option<&Signal> {
        let signal = Signal::at(self.queue.inactive_signal.load(Acquire))?;
        signal.change(|value| value.store(code, Release));
        Some(signal)
    }

    fn fail(&self, code: i64) -> Option<()> {
        self.report(code).and(None)
    }

    /// Polls, ever more slowly, so that a busy queue answers at once and an idle one costs little.
    fn wait(&self, is_ready: impl Fn() -> bool) -> Option<()> {
        let start = Instant::now();
        while !self.is_destroyed.load(Acquire) {
            if is_ready() {
                return Some(());
            }
            match start.elapsed() {
                idle if idle < Duration::from_micros(100) => thread::yield_now(),
                idle => thread::sleep((idle / 4).min(Duration::from_millis(2))),
            }
        }
        None
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsaKmtCreateQueue(
    node: u32,
    kind: u32,
    _percentage: u32,
    _priority: i32,
    ring: *const [AtomicU32; 16],
    ring_bytes: usize,
    _event: usize,
    resource: &mut Resource,
) -> Status {
    // Without a DMA queue, ROCr copies with kernels.
    if kind != QUEUE_COMPUTE_AQL {
        return Status::NotSupported;
    }
    // Before gfx9 the hardware sees the ring twice.
    let copies =
        if topology::target(node).is_none_or(|own| own.is(TargetSet::GFX9)) { 1 } else { 2 };
    let queue = resource.read_index - std::mem::offset_of!(AmdQueue, read_index);
    // SAFETY: the read index lies in an `amd_queue_t`, and both outlive the queue's thread.
    let (queue, ring) = unsafe {
        (
            &*(queue as *const AmdQueue),
            std::slice::from_raw_parts(ring, ring_bytes / Packet::SIZE / copies),
        )
    };
    let (doorbell, is_destroyed) = Default::default();
    let processor = Arc::new(Processor { node, queue, ring, doorbell, is_destroyed });
    resource.doorbell = &processor.doorbell;
    let thread = thread::spawn({
        let processor = processor.clone();
        move || processor.run()
    });
    resource.id = Box::into_raw(Box::new(Running { processor, thread }));
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtDestroyQueue(running: Box<Running>) -> Status {
    running.processor.is_destroyed.store(true, Release);
    running.thread.join().map_or(Status::Error, |_| Status::Success)
}
