//! Prints the emulator's time beside PoCL's. Arguments select kernels by name.

use std::num::NonZeroUsize;
use std::time::Duration;

use conformance_speed::{Prepared, SOURCE, program, workloads};
use conformance_tools::{pocl, timing};
use gcn_emu::Options;
use gcn_isa::Target;

const ROUNDS: usize = 7;

fn main() {
    let names: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let (reference, program) = (pocl::Program::build(SOURCE), program(Target::Gfx900));
    let one_thread = Options { threads: Some(NonZeroUsize::MIN), ..Options::default() };
    let (mut rows, mut ratios) = (Vec::new(), Vec::new());
    for launch in
        workloads().iter().filter(|launch| names.is_empty() || names.contains(&launch.kernel))
    {
        // The four take turns, so that a busy moment hits them alike.
        let (mut best, mut instructions) = ([Duration::MAX; 4], 0);
        for _ in 0..ROUNDS {
            let expected = reference.run(launch);
            best[0] = best[0].min(expected.time);
            let settings = [&Options::default(), &one_thread, &Options::checked()];
            for (best, options) in best[1..].iter_mut().zip(settings) {
                let (prepared, time);
                prepared = Prepared::new(&program, launch);
                (time, instructions) = prepared.run(options);
                assert!(prepared.results() == expected.buffers, "{} differs", launch.kernel);
                *best = time.min(*best);
            }
        }
        let [pocl, ours, alone, checked] = best.map(|time| time.as_secs_f64());
        ratios.push(ours / pocl);
        rows.push(vec![
            launch.kernel.clone(),
            format!("{:.1}", pocl * 1e3),
            format!("{:.1}", ours * 1e3),
            format!("{:.2}", ours / pocl),
            format!("{:.0}", instructions as f64 / ours / 1e6),
            format!("{:.1}", alone * 1e3),
            format!("{:.2}", alone / ours),
            format!("{:.1}", checked * 1e3),
            format!("{:.1}", checked / ours),
        ]);
    }
    let header = [
        "Kernel",
        "PoCL, ms",
        "Emulator, ms",
        "Ratio",
        "Million wave instructions/s",
        "One thread, ms",
        "Gain from all cores",
        "Checked, ms",
        "Checked / unchecked",
    ];
    timing::print_table(&header, &rows);
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    println!(
        "\nGeometric mean of the ratios on {cores} cores: {:.2}",
        timing::geometric_mean(&ratios)
    );
}
