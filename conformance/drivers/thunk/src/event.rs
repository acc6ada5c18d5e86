//! Events, on which ROCr sleeps while it waits for a signal.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, OnceLock};
use std::time::Duration;

use crate::Status;

const TYPE_MEMORY: u32 = 8;
const PAGE_NOT_PRESENT: u32 = 1;
const FATAL_TO_PROCESS: u32 = 1;
/// ROCr reads its signals again after every wait. With this limit, a wake-up that another waiter
/// took is a delay and no hang.
const LONGEST_WAIT: Duration = Duration::from_millis(10);

static LOCK: Mutex<()> = Mutex::new(());
static CHANGED: Condvar = Condvar::new();
static MEMORY_FAULT: OnceLock<&Event> = OnceLock::new();

/// An `HsaEvent` and its state. It is never freed, since a queue may be about to set the event of a
/// signal that its waiter has already seen and destroyed.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Event {
    id: u32,
    kind: u32,
    /// Of a memory fault: the node, the address's halves, the cause and flags.
    data: [AtomicU32; 5],
    hardware_data_1: [u32; 2],
    /// The event's own address. ROCr copies it into the signal, where a queue finds it.
    hardware_data_2: [u32; 2],
    hardware_data_3: u32,
    is_set: AtomicBool,
    stays_set: bool,
}

impl Event {
    pub(crate) fn set(&self) {
        let _lock = LOCK.lock();
        self.is_set.store(true, Relaxed);
        CHANGED.notify_all();
    }
}

/// Tells ROCr that a kernel reached for memory that is not there.
pub(crate) fn raise_memory_fault(node: u32) {
    let event = MEMORY_FAULT.get().expect("ROCr listens for memory faults");
    event.data[0].store(node, Relaxed);
    event.data[3].store(PAGE_NOT_PRESENT, Relaxed);
    event.data[4].store(FATAL_TO_PROCESS, Relaxed);
    event.set();
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtCreateEvent(
    &kind: &u32,
    stays_set: bool,
    is_set: bool,
    made: &mut *const Event,
) -> Status {
    static NEXT_ID: AtomicU32 = AtomicU32::new(1);
    let (id, is_set) = (NEXT_ID.fetch_add(1, Relaxed), is_set.into());
    let event = Box::leak(Box::new(Event { id, kind, is_set, stays_set, ..Event::default() }));
    event.hardware_data_2 = bytemuck::cast(&raw const *event as u64);
    let event = &*event;
    if kind == TYPE_MEMORY {
        MEMORY_FAULT.get_or_init(|| event);
    }
    *made = event;
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtSetEvent(event: Option<&Event>) -> Status {
    event.map(Event::set).map_or(Status::Error, |()| Status::Success)
}

/// ROCr only ever waits for any one of the events.
fn wait(events: &[Option<&Event>], milliseconds: u32) -> Status {
    let take = |event: &&&Event| {
        let was_set = event.is_set.load(Relaxed);
        event.is_set.store(was_set && event.stays_set, Relaxed);
        was_set
    };
    let timeout = Duration::from_millis(milliseconds.into()).min(LONGEST_WAIT);
    let lock = LOCK.lock().expect("no panic under the lock");
    let none_is_set = |(): &mut ()| events.iter().flatten().filter(take).count() == 0;
    match CHANGED.wait_timeout_while(lock, timeout, none_is_set) {
        Ok((_, result)) if !result.timed_out() => Status::Success,
        _ => Status::WaitTimeout,
    }
}

/// The `_Ext` forms of ROCr 6 add a last argument that may be ignored.
macro_rules! waits {
    ($one:ident, $several:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $one(event: Option<&Event>, milliseconds: u32) -> Status {
            wait(&[event], milliseconds)
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $several(
            events: *const Option<&Event>,
            count: u32,
            _all: bool,
            milliseconds: u32,
        ) -> Status {
            if count == 0 {
                return wait(&[], milliseconds);
            }
            // SAFETY: the array has `count` elements.
            wait(unsafe { std::slice::from_raw_parts(events, count as usize) }, milliseconds)
        }
    };
}

waits!(hsaKmtWaitOnEvent, hsaKmtWaitOnMultipleEvents);
waits!(hsaKmtWaitOnEvent_Ext, hsaKmtWaitOnMultipleEvents_Ext);
