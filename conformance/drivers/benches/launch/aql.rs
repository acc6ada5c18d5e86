//! Launches with the least that ROCr allows: store the arguments and a packet, and ring the bell.

use std::sync::atomic::{AtomicU32, Ordering::Release};

use libloading::Library;

use crate::{LAUNCHES, Launcher};

const SLOTS: usize = (LAUNCHES as usize).next_power_of_two();
/// A dispatch in one dimension, with the barrier bit and fences at system scope.
const HEADER: u32 = 2 | 1 << 8 | 2 << 9 | 2 << 11 | 1 << 16;

const AGENT_DEVICE: usize = 17;
const DEVICE_GPU: u64 = 1;
const REGION_GLOBAL_FLAGS: usize = 1;
const FLAG_KERNARG: u64 = 1;
const SYMBOL_KERNEL_OBJECT: usize = 22;
const CONDITION_LT: u32 = 2;

/// `hsa_queue_t`.
#[repr(C)]
struct Queue {
    kind_and_features: u64,
    packets: *mut [u64; 8],
    doorbell: usize,
    size: u32,
}

pub(crate) struct Bare {
    queue: *const Queue,
    kernel_object: u64,
    arguments: *mut [u64; 4],
    signals: Vec<usize>,
    last: usize,
    add_write_index: unsafe extern "C" fn(*const Queue, u64) -> usize,
    store_silently: unsafe extern "C" fn(usize, i64),
    store: unsafe extern "C" fn(usize, usize),
    wait: unsafe extern "C" fn(usize, u32, i64, u64, u32) -> i64,
}

/// ROCr, already started by the runtime.
struct Rocr(Library);

impl Rocr {
    /// Calls a function whose arguments are all integers or pointers, and expects success.
    unsafe fn call(&self, name: &str, given: &[usize]) {
        type Any =
            unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize) -> u32;
        let [a, b, c, d, e, f, g, h] = std::array::from_fn(|at| *given.get(at).unwrap_or(&0));
        // SAFETY: the calling convention lets a function ignore further arguments.
        let status = unsafe { self.0.get::<Any>(name.as_bytes()).unwrap()(a, b, c, d, e, f, g, h) };
        assert_eq!(status, 0, "{name}");
    }

    /// Likewise, with a further argument through which the function gives its result.
    unsafe fn get(&self, name: &str, given: &[usize]) -> usize {
        let mut result = 0;
        // SAFETY: the caller vouches for the function, and `result` is writable.
        unsafe { self.call(name, &[given, &[&raw mut result as usize]].concat()) };
        result
    }

    /// Likewise, for one of the `iterate` functions.
    unsafe fn list(&self, name: &str, given: &[usize]) -> Vec<usize> {
        extern "C" fn push(handle: usize, list: &mut Vec<usize>) -> u32 {
            list.push(handle);
            0
        }
        let mut list = Vec::new();
        let visitor = [push as *const () as usize, &raw mut list as usize];
        // SAFETY: the caller vouches for the function, and the visitor suits its data.
        unsafe { self.call(name, &[given, &visitor].concat()) };
        list
    }
}

impl Bare {
    pub(crate) fn new(code_object: &[u8]) -> Self {
        // SAFETY: the calls follow `hsa.h`, and the runtime keeps the library loaded.
        unsafe {
            let rocr = Rocr(Library::new("libhsa-runtime64.so.1").unwrap());
            let is_gpu = |&agent: &usize| {
                rocr.get("hsa_agent_get_info", &[agent, AGENT_DEVICE]) as u64 == DEVICE_GPU
            };
            let (gpus, cpus): (Vec<_>, Vec<_>) =
                rocr.list("hsa_iterate_agents", &[]).into_iter().partition(is_gpu);
            let for_arguments = |&region: &usize| {
                rocr.get("hsa_region_get_info", &[region, REGION_GLOBAL_FLAGS]) as u64
                    & FLAG_KERNARG
                    != 0
            };
            let region =
                rocr.list("hsa_agent_iterate_regions", &[cpus[0]]).into_iter().find(for_arguments);

            let code = [code_object.as_ptr() as usize, code_object.len()];
            let reader = rocr.get("hsa_code_object_reader_create_from_memory", &code);
            let executable = rocr.get("hsa_executable_create_alt", &[0, 0, 0]);
            rocr.call("hsa_executable_load_agent_code_object", &[executable, gpus[0], reader]);
            rocr.call("hsa_executable_freeze", &[executable]);
            let lookup = [executable, c"idle.kd".as_ptr() as usize, gpus.as_ptr() as usize];
            let symbol = rocr.get("hsa_executable_get_symbol_by_name", &lookup);

            let any_size = u32::MAX as usize;
            Self {
                queue: rocr
                    .get("hsa_queue_create", &[gpus[0], 2 * SLOTS, 0, 0, 0, any_size, any_size])
                    as _,
                kernel_object: rocr
                    .get("hsa_executable_symbol_get_info", &[symbol, SYMBOL_KERNEL_OBJECT])
                    as u64,
                arguments: rocr.get("hsa_memory_allocate", &[region.unwrap(), 32 * SLOTS]) as _,
                signals: (0..SLOTS).map(|_| rocr.get("hsa_signal_create", &[0, 0, 0])).collect(),
                last: 0,
                add_write_index: *rocr.0.get(b"hsa_queue_add_write_index_relaxed").unwrap(),
                store_silently: *rocr.0.get(b"hsa_signal_silent_store_relaxed").unwrap(),
                store: *rocr.0.get(b"hsa_signal_store_screlease").unwrap(),
                wait: *rocr.0.get(b"hsa_signal_wait_scacquire").unwrap(),
            }
        }
    }
}

impl Launcher for Bare {
    fn launch(&mut self) {
        // SAFETY: the benchmark waits before the slots run out, and the header is stored last.
        unsafe {
            let (queue, index) = (&*self.queue, (self.add_write_index)(self.queue, 1));
            let arguments = self.arguments.add(index % SLOTS);
            arguments.write([2.0f32.to_bits().into(), 0, 0, 64]);
            self.last = self.signals[index % SLOTS];
            (self.store_silently)(self.last, 1);
            let packet = queue.packets.add(index % queue.size as usize).cast::<u64>();
            let body = [
                1 | 64 << 32,
                1 | 1 << 32,
                0,
                self.kernel_object,
                arguments as u64,
                0,
                self.last as u64,
            ];
            packet.add(1).cast::<[u64; 7]>().write(body);
            packet.cast::<u32>().add(1).write(64 | 1 << 16);
            AtomicU32::from_ptr(packet.cast()).store(HEADER, Release);
            (self.store)(queue.doorbell, index);
        }
    }

    fn wait(&mut self) {
        // SAFETY: the signal is never destroyed.
        while unsafe { (self.wait)(self.last, CONDITION_LT, 1, u64::MAX, 0) } > 0 {}
    }
}
