//! Runs a grid: threads take workgroups (`worker`), whose waves take turns (`turns`) at running
//! blocks (`interpreter`).

mod entry;
mod interpreter;
mod job;
mod observer;
mod spares;
mod turns;
mod worker;
mod workgroup;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

pub(crate) use job::{Job, Names};
pub(crate) use observer::{Observer, Stopped};
pub(crate) use spares::Spares;

use crate::code::Code;
use crate::host::Level;
use crate::memory::Resources;
use crate::observe::Watcher;
use crate::{Error, Listener, Options, Profile, Report};
use observer::Unobserved;

/// What a dispatch that broke no rule leaves besides its results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// How many instructions the waves executed.
    pub instructions: u64,
    /// The counts, if [`Options::profile`] asked for them.
    pub profile: Option<Profile>,
}

/// What the threads of a dispatch share.
struct Grid<'a> {
    job: &'a Job<'a>,
    workgroups: u64,
    threads: usize,
    step_limit: u64,
    gds: Box<[AtomicU32]>,
    resources: Resources,
    started: AtomicU64,
    finished: AtomicU64,
    instructions: AtomicU64,
    /// The index of the first workgroup that has trapped. Those before it run on, so that the
    /// report is the same however the threads are timed.
    first_fault: AtomicU64,
    fault: Mutex<Option<Report>>,
}

impl Grid<'_> {
    fn fail(&self, workgroup: u64, report: Report) {
        let mut fault = self.fault.lock().unwrap_or_else(PoisonError::into_inner);
        if self.first_fault.fetch_min(workgroup, Relaxed) > workgroup {
            *fault = Some(report);
        }
    }

    fn run_unobserved(&self, listener: &mut dyn Listener) {
        let work = |progress: &mut dyn FnMut(u64, u64), recruit: &mut dyn FnMut()| {
            let mut code = self.job.spares.take();
            worker::work(self, &mut Unobserved(progress), &mut code, recruit);
            self.job.spares.put(code);
        };
        thread::scope(|scope| {
            let mut helpers = 1..self.threads;
            let mut recruit = || {
                for _ in helpers.by_ref() {
                    // Where the host has no more threads to give, the others do the work.
                    let _ = thread::Builder::new()
                        .spawn_scoped(scope, || work(&mut |_, _| {}, &mut || {}));
                }
            };
            work(&mut |finished, all| listener.progress(finished, all), &mut recruit);
        });
    }
}

pub(crate) fn run(
    job: &Job<'_>,
    options: &Options,
    listener: &mut dyn Listener,
) -> Result<Outcome, Error> {
    let workgroups = job.check()?;
    // Code on the hot path only looks up the level, so it has to be known before that runs.
    Level::detect();
    let watched = Watcher::is_needed(job, options);
    // `ds_ordered_count` needs the workgroups to run in order.
    let threads = if watched || job.header.gds > 0 {
        1
    } else {
        options.threads.map_or_else(cores, NonZeroUsize::get)
    };
    let grid = Grid {
        job,
        workgroups,
        threads: workgroups.clamp(1, threads as u64) as usize,
        step_limit: options.step_limit,
        gds: bytemuck::zeroed_slice_box(job.header.gds.div_ceil(4) as usize),
        resources: Resources::default(),
        started: AtomicU64::new(0),
        finished: AtomicU64::new(0),
        instructions: AtomicU64::new(0),
        first_fault: AtomicU64::new(u64::MAX),
        fault: Mutex::new(None),
    };
    let last_report = || grid.fault.lock().unwrap_or_else(PoisonError::into_inner).take();
    let profile = if watched {
        let mut watcher = Watcher::new(job, workgroups, options, listener)?;
        worker::work(&grid, &mut watcher, &mut Code::new(true), &mut || {});
        watcher.finish(last_report())
    } else {
        grid.run_unobserved(listener);
        last_report().map_or(Ok(None), |report| Err(report.into()))
    };
    listener.progress(grid.finished.load(Relaxed), workgroups);
    Ok(Outcome {
        instructions: grid.instructions.load(Relaxed),
        profile: profile.map_err(Error::Fault)?,
    })
}

/// Asking the system takes longer than a small dispatch.
fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZeroUsize::get))
}
