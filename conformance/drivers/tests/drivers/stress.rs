//! Many launches from several threads, with buffers dropped while launches use them.

use std::thread;

use gcn_runtime::{Device, Grid};

use crate::kernels::saxpy;

const THREADS: usize = 4;
/// Each new input serves this many launches.
const BATCH: usize = 50;

fn launch_from_threads(device: &Device, launches: usize) {
    let (kernel, batches) = (saxpy::load(device).unwrap(), launches / THREADS / BATCH);
    let work = |thread: usize| {
        let (mut sum, mut expected) = (device.zeroed::<f32>(64).unwrap(), 0.0);
        for batch in 0..batches {
            let value = (1 + (thread + batch) % 7) as f32;
            let input = device.upload(&[value; 64]).unwrap();
            for _ in 0..BATCH {
                // SAFETY: the kernel stays below the length of `sum`, and `input` is as long.
                unsafe { kernel.launch(Grid::covering(64), 1.0, &input, &mut sum) }.unwrap();
                expected += value;
            }
        }
        assert_eq!(sum.to_vec().unwrap(), [expected; 64]);
    };
    thread::scope(|scope| (0..THREADS).for_each(|thread| drop(scope.spawn(move || work(thread)))));
}

#[test]
fn threads_share_a_device() {
    launch_from_threads(&crate::device(), 2000);
}

#[cfg(feature = "tools")]
mod memory_stays_flat {
    use conformance_drivers::Driver;

    use super::launch_from_threads;
    use crate::process::{alone, plain};

    fn resident_kib() -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }

    /// A leak of 25 bytes a launch, or of each dropped buffer on a GPU, would exceed the bound.
    fn run() {
        let device = crate::device();
        launch_from_threads(&device, 10_000);
        let before = resident_kib();
        launch_from_threads(&device, 100_000);
        let after = resident_kib();
        println!("{device}: {before} KiB resident before 100,000 launches, {after} KiB after");
        assert!(after < before + 2048);
    }

    #[test]
    fn on_the_emulator() {
        alone(plain, run);
    }

    #[test]
    fn on_rocr() {
        alone(|| Driver::Rocr("gfx900").command(), run);
    }
}
