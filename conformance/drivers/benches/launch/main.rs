//! The cost of a launch through the runtime, against the bare call to the same driver.
//!
//! The kernel is one wave of `s_endpgm` with `saxpy`'s arguments, so that as little as possible
//! hides the difference. The runtime and the bare calls take turns, and each keeps its best time.

mod aql;
mod opencl;

use std::time::Duration;

use conformance_drivers::{Driver, thunk};
use conformance_tools::timing::{print_table, time};
use gcn_runtime::{Backend, Buffer, Device, Grid, Launch, gcn_kernel};

gcn_kernel! {
    #[kernel(targets = [gfx900], formats = [hsa], workgroup_size = 64)]
    fn idle(a: f32, x: &[f32], y: &mut [f32], n: u32) {
        s_endpgm
    }
}

/// Launches in one measurement. They fit in every queue.
const LAUNCHES: u32 = 1000;
const ROUNDS: usize = 10;

/// A way to launch `idle`.
trait Launcher {
    fn launch(&mut self);

    /// Waits for the last launch.
    fn wait(&mut self);
}

struct Runtime {
    kernel: idle,
    x: Buffer<f32>,
    y: Buffer<f32>,
    last: Option<Launch>,
}

impl Launcher for Runtime {
    fn launch(&mut self) {
        // SAFETY: the kernel does nothing.
        let launch = unsafe { self.kernel.launch(Grid::groups(1), 2.0, &self.x, &mut self.y, 64) };
        self.last = Some(launch.unwrap());
    }

    fn wait(&mut self) {
        self.last.take().unwrap().wait().unwrap();
    }
}

type Measure = fn(&mut dyn Launcher) -> Duration;

fn one_by_one(launcher: &mut dyn Launcher) -> Duration {
    time(|| {
        for _ in 0..LAUNCHES {
            launcher.launch();
            launcher.wait();
        }
    })
}

fn back_to_back(launcher: &mut dyn Launcher) -> Duration {
    time(|| {
        (0..LAUNCHES).for_each(|_| launcher.launch());
        launcher.wait();
    })
}

/// With the GPU held, so that only the caller's own work counts.
fn call_alone(launcher: &mut dyn Launcher) -> Duration {
    thunk::hold_queues(true);
    let taken = time(|| (0..LAUNCHES).for_each(|_| launcher.launch()));
    thunk::hold_queues(false);
    launcher.wait();
    taken
}

fn compare(device: &Device) {
    let bytes = idle::KERNEL.binaries()[0].bytes();
    let (title, mut bare): (_, Box<dyn Launcher>) = match device.backend() {
        Backend::Rocr => ("bare AQL", Box::new(aql::Bare::new(bytes))),
        _ => ("bare `ocl`", Box::new(opencl::Bare::new(bytes))),
    };
    let [x, y] = [(); 2].map(|()| device.zeroed(64).unwrap());
    let mut runtime = Runtime { kernel: idle::load(device).unwrap(), x, y, last: None };
    let measures: [(_, Measure); 3] = [
        ("launch and wait", one_by_one),
        ("launches back to back", back_to_back),
        ("the call alone, with the GPU held", call_alone),
    ];
    let rows = measures.map(|(name, measure)| {
        let rounds = (0..ROUNDS).map(|_| [measure(&mut runtime), measure(&mut *bare)]);
        let best = rounds.reduce(|best, next| [best[0].min(next[0]), best[1].min(next[1])]);
        let [ours, theirs] = best.unwrap().map(|all| all.as_secs_f64() * 1e6 / f64::from(LAUNCHES));
        let figures =
            [format!("{ours:.2} µs"), format!("{theirs:.2} µs"), format!("{:.2}", ours / theirs)];
        [&[name.to_owned()][..], &figures].concat()
    });
    print_table(&[device.driver(), "runtime", title, "ratio"], &rows);
    println!();
}

fn main() {
    if std::env::var_os("THUNK_GPUS").is_some() {
        return compare(&Device::best_for(idle::KERNEL).unwrap());
    }
    for driver in [Driver::Rocr("gfx900"), Driver::AmdOpenCl("gfx900")] {
        assert!(driver.command().status().unwrap().success());
    }
}
