//! The machine that ROCr sees: node 0 is a CPU, and each further node a GPU.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use bytemuck::Zeroable;
use gcn_isa::Target;

use crate::{Status, now};

const CPU: u32 = 0;
const VRAM_BYTES: u64 = 4 << 30;
const COMPUTE_UNITS: u32 = 4;

const CAPABILITY_DOORBELL_64: u32 = 2 << 12;
const CAPABILITY_SRAM_ECC: u32 = 1 << 26;
const HEAP_SYSTEM: u32 = 0;
const HEAP_FRAME_BUFFER_PRIVATE: u32 = 2;
const HEAP_LDS: u32 = 4;
const HEAP_SCRATCH: u32 = 5;
const LINK_PCI_EXPRESS: u32 = 2;

static GPUS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let names = std::env::var("THUNK_GPUS").expect("THUNK_GPUS lists the GPUs");
    names.split_terminator(',').map(String::from).collect()
});
static XNACK: AtomicI32 = AtomicI32::new(0);

/// The processor's name, and whether it has SRAM ECC on.
fn gpu(node: u32) -> (&'static str, bool) {
    let id = &GPUS[node as usize - 1];
    id.strip_suffix(":sramecc+").map_or((id, false), |name| (name, true))
}

/// `None` for a GPU that the emulator cannot play. Such a one can only be listed.
pub(crate) fn target(node: u32) -> Option<Target> {
    gpu(node).0.parse().ok()
}

/// `HsaNodeProperties`.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed(4))]
struct Node {
    cpu_cores: u32,
    simds: u32,
    memory_banks: u32,
    caches: u32,
    links: u32,
    first_ids: [u32; 2],
    capability: u32,
    waves_per_simd: u32,
    lds_kib: u32,
    gds_kib: u32,
    wave_size: u32,
    shader_banks: u32,
    arrays: u32,
    units_per_array: u32,
    simds_per_unit: u32,
    scratch_slots_per_unit: u32,
    engine_id: u32,
    vendor_and_device: [u16; 2],
    location: u32,
    local_memory: u64,
    clocks_mhz: [u32; 2],
    render_minor: i32,
    marketing_name: [u16; 64],
    amd_name: [u8; 64],
    versions_hive_and_sdma: [u8; 29],
    queues: u8,
    gws_domain_and_register_files: [u8; 22],
    /// ROCr 6 divides by it.
    xccs: u32,
    reserved: [u32; 2],
}

const _: () = assert!(size_of::<Node>() == 356);

/// `HsaMemoryProperties`.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Bank {
    heap: u32,
    size: u64,
    flags_width_and_clock: [u32; 3],
    base: u64,
}

const fn bank(heap: u32, size: u64, base: u64) -> Bank {
    Bank { heap, size, flags_width_and_clock: [0, 256, 1000], base }
}

fn banks(node: u32) -> &'static [Bank] {
    const HOST: &[Bank] = &[bank(HEAP_SYSTEM, 8 << 30, 0)];
    // The bases are the flat apertures, which ROCr passes on in each queue.
    const GPU: &[Bank] = &[
        bank(HEAP_FRAME_BUFFER_PRIVATE, VRAM_BYTES, 0),
        bank(HEAP_LDS, 64 << 10, 3 << 48),
        bank(HEAP_SCRATCH, 4 << 30, 4 << 48),
    ];
    if node == CPU { HOST } else { GPU }
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtGetVersion(version: &mut [u32; 2]) -> Status {
    // ROCr hides a gfx906 from drivers before 1.4.
    *version = [1, 6];
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtAcquireSystemProperties(properties: &mut [u32; 4]) -> Status {
    *properties = [1 + GPUS.len() as u32, 0, 0, 0];
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtGetNodeProperties(node: u32, properties: &mut Node) -> Status {
    let name = if node == CPU { "Stand-in CPU" } else { "Stand-in GPU" };
    let amd_name: [u8; 64] = std::array::from_fn(|at| name.as_bytes().get(at).map_or(0, |&c| c));
    let common = Node {
        memory_banks: banks(node).len() as u32,
        caches: 1,
        clocks_mhz: [1000; 2],
        marketing_name: amd_name.map(u16::from),
        amd_name,
        ..Node::zeroed()
    };
    if node == CPU {
        *properties = Node { cpu_cores: 1, links: GPUS.len() as u32, ..common };
        return Status::Success;
    }
    let (name, has_ecc) = gpu(node);
    let digits = u32::from_str_radix(name.trim_start_matches("gfx"), 16).expect("a processor");
    let (major, minor, stepping) =
        (10 * (digits >> 12) + (digits >> 8 & 15), digits >> 4 & 15, digits & 15);
    // With recent microcode ROCr expects an MI300 to give back scratch memory by itself.
    let microcode = if (major, minor) == (9, 4) { 100 } else { 1000 };
    let sram_ecc = if has_ecc { CAPABILITY_SRAM_ECC } else { 0 };
    *properties = Node {
        simds: 4 * COMPUTE_UNITS,
        links: 1,
        capability: CAPABILITY_DOORBELL_64 | sram_ecc,
        waves_per_simd: 10,
        lds_kib: 64,
        wave_size: 64,
        shader_banks: 1,
        arrays: 1,
        units_per_array: COMPUTE_UNITS,
        simds_per_unit: 4,
        scratch_slots_per_unit: 32,
        engine_id: microcode | major << 10 | minor << 16 | stepping << 24,
        vendor_and_device: [0x1002, 0],
        location: node << 8,
        local_memory: VRAM_BYTES,
        queues: 8,
        xccs: 1,
        ..common
    };
    Status::Success
}

/// Fills an array of `count` elements that ROCr passes.
unsafe fn fill<T>(array: *mut T, count: u32, elements: impl IntoIterator<Item = T>) -> Status {
    for (index, element) in (0..count as usize).zip(elements) {
        // SAFETY: the index is below `count`.
        unsafe { array.add(index).write(element) };
    }
    Status::Success
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsaKmtGetNodeMemoryProperties(
    node: u32,
    count: u32,
    array: *mut Bank,
) -> Status {
    // SAFETY: the array has `count` elements.
    unsafe { fill(array, count, banks(node).iter().copied()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsaKmtGetNodeCacheProperties(
    node: u32,
    processor: u32,
    count: u32,
    array: *mut [u32; 264],
) -> Status {
    let (level, kib, line, data) = (1, 16, 64, 1);
    let owner = if node == CPU { 1 << 2 } else { 1 << 3 };
    let mut cache = [0; 264];
    cache[..8].copy_from_slice(&[processor, level, kib, line, 0, 0, 0, data | owner]);
    // SAFETY: the array has `count` elements.
    unsafe { fill(array, count, [cache]) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsaKmtGetNodeIoLinkProperties(
    node: u32,
    count: u32,
    array: *mut [u32; 12],
) -> Status {
    let (peers, weight) = (if node == CPU { 1..=GPUS.len() as u32 } else { CPU..=CPU }, 20);
    let link = |peer| [LINK_PCI_EXPRESS, 0, 0, node, peer, weight, 0, 0, 0, 0, 0, 0];
    // SAFETY: the array has `count` elements.
    unsafe { fill(array, count, peers.map(link)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsaKmtGetClockCounters(_node: u32, counters: *mut [u64; 4]) -> Status {
    let time = now();
    // SAFETY: the structure is writable, and packed.
    unsafe { counters.write_unaligned([time, time, time, 1_000_000_000]) };
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtSetXNACKMode(mode: i32) -> Status {
    XNACK.store(mode, Relaxed);
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtGetXNACKMode(mode: &mut i32) -> Status {
    *mode = XNACK.load(Relaxed);
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtGetRuntimeCapabilities(mask: &mut u32) -> Status {
    *mask = 0;
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn hsaKmtAvailableMemory(_node: u32, bytes: &mut u64) -> Status {
    *bytes = VRAM_BYTES;
    Status::Success
}

/// ROCr 6 asks libdrm for the rate of the GPU's clock, in kHz.
#[unsafe(no_mangle)]
extern "C" fn amdgpu_query_gpu_info(_device: usize, info: &mut [u32; 19]) -> i32 {
    info[18] = 1_000_000;
    0
}
