//! The memory that a dispatch takes beyond its buffers.

use std::alloc::{GlobalAlloc, Layout, System};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use conformance_speed::{Prepared, program, workloads};
use conformance_tools::{Argument, Clang, Launch};
use gcn_emu::{Options, Program};
use gcn_isa::Target;

const MIB: usize = 1 << 20;

/// The worst cases: a large grid with a tiny buffer, and bytes that are written one by one.
const EXTREMES: &str = "
    kernel void count(global uint *total) {
        if (get_local_id(0) == 0) atomic_inc(total);
    }
    kernel void scatter(global uchar *bytes) {
        bytes[(uint)get_global_id(0) * 4099 % (uint)get_global_size(0)] = 1;
    }";

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Asserts the manual's bounds, with `multiple` times the buffers for the sanitizer.
fn assert_bounded(program: &Program, launch: &Launch, multiple: usize) {
    let buffers: usize = launch.buffers().map(<[u8]>::len).sum();
    let threads = NonZeroUsize::new(4);
    for (checked, bound) in [(false, 16 * MIB), (true, 16 * MIB + multiple * buffers)] {
        let prepared = Prepared::new(program, launch);
        let before = HELD.load(Relaxed);
        PEAK.store(before, Relaxed);
        prepared.run(&Options { checked, threads, ..Options::default() });
        let (kernel, taken) = (&launch.kernel, PEAK.load(Relaxed) - before);
        println!("{kernel}, checked: {checked}: {} KiB beside {} KiB", taken >> 10, buffers >> 10);
        assert!(taken <= bound, "{kernel} took {taken} bytes; the bound is {bound}");
    }
}

#[test]
fn memory_does_not_grow_with_the_grid() {
    let compiled = program(Target::Gfx900);
    workloads().iter().for_each(|launch| assert_bounded(&compiled, launch, 2));

    let extremes = Program::read(&Clang::new(Target::Gfx900).code_object(EXTREMES), None).unwrap();
    for (kernel, items, bytes) in [("count", 1 << 26, 4), ("scatter", 2 * MIB, 2 * MIB)] {
        let arguments = vec![Argument::Buffer(vec![0; bytes])];
        let launch =
            Launch { kernel: kernel.to_owned(), grid: vec![items], workgroup: vec![64], arguments };
        assert_bounded(&extremes, &launch, 52);
    }
}
