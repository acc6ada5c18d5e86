//! The options of `gcn run` that need the emulator, and its progress bar.

use std::io::{self, BufWriter, IsTerminal, Stderr, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::Args;
use gcn_emu::WaveId;
use gcn_runtime::{Device, Emulator};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::number;
use super::shape::{Axes, Shape};
use crate::failure::{Failure, Result};
use crate::render::count;

#[derive(Args, Debug)]
#[command(next_help_heading = "Emulator")]
pub(super) struct Emulation {
    /// Look for missing waits, uninitialised values, races and uneven barriers
    #[arg(long)]
    checked: bool,
    /// Leave out one of the rules of --checked
    #[arg(long, value_name = "RULE", value_delimiter = ',', requires = "checked")]
    ignore: Vec<String>,
    /// Print each instruction of one wave, with what it wrote [default: 0:0]
    #[arg(long, value_name = "X[,Y[,Z]][:WAVE]", value_parser = wave, require_equals = true)]
    #[arg(num_args = 0..=1, default_missing_value = "0")]
    trace: Option<WaveId>,
    /// Print executions, active lanes and LDS bank conflicts for each line
    #[arg(long)]
    pub(super) profile: bool,
    /// Stop when a workgroup has executed N instructions
    #[arg(long, value_name = "N", value_parser = positive)]
    step_limit: Option<u64>,
    /// Show at most N reports; the rest are counted
    #[arg(long, value_name = "N", value_parser = positive)]
    report_limit: Option<u64>,
    /// Use at most N threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = |text: &str| number::bounded(text, "number", 1..=4096))]
    threads: Option<u64>,
}

fn positive(text: &str) -> std::result::Result<u64, String> {
    number::bounded(text, "number", 1..=u64::MAX)
}

/// A workgroup's id, and after a colon the wave's number within it.
fn wave(text: &str) -> std::result::Result<WaveId, String> {
    let (workgroup, wave) = text.split_once(':').unwrap_or((text, "0"));
    let wave = number::bounded(wave, "wave's number", 0..=15)? as u8;
    Ok(WaveId { workgroup: Axes::parse(workgroup, 0)?.or(0), wave })
}

impl Emulation {
    pub(super) fn is_wanted(&self) -> bool {
        let numbers = [self.step_limit, self.report_limit, self.threads];
        self.checked || self.profile || self.trace.is_some() || numbers != [None; 3]
    }

    /// Refuses to trace a wave that will not exist.
    pub(super) fn check_trace(&self, shape: &Shape) -> Result {
        let Some(traced) = self.trace else { return Ok(()) };
        let (grid, workgroup) = (shape.work_items, shape.workgroup);
        let groups: [u32; 3] = std::array::from_fn(|axis| grid[axis].div_ceil(workgroup[axis]));
        let waves = workgroup.into_iter().fold(1, u32::saturating_mul).div_ceil(64);
        let is_inside = traced.workgroup.into_iter().zip(groups).all(|(id, groups)| id < groups);
        if is_inside && u32::from(traced.wave) < waves {
            return Ok(());
        }
        let ([x, y, z], waves) = (groups, count(waves.into(), "wave"));
        Err(Failure::usage(format!(
            "cannot trace {traced}: the grid has {x} x {y} x {z} workgroups of {waves}, \
             counted from 0"
        )))
    }

    /// The device with these options. A GPU takes none.
    pub(super) fn apply(&self, device: Device, progress: &Progress) -> Result<Device> {
        if !device.is_emulator() {
            let refusal = format!("the emulator's options do not work on {device}");
            return if self.is_wanted() { Err(Failure::usage(refusal)) } else { Ok(device) };
        }
        let checked = self.checked || device.is_checked();
        let mut emulator = Emulator::new(device.target()).checked(checked);
        for rule in &self.ignore {
            emulator = emulator.allow(rule).map_err(Failure::usage)?;
        }
        if let Some(WaveId { workgroup, wave }) = self.trace {
            emulator = emulator.trace(workgroup, wave);
        }
        let size = |number| usize::try_from(number).unwrap_or(usize::MAX);
        emulator = self.step_limit.into_iter().fold(emulator, Emulator::step_limit);
        emulator = self.report_limit.map(size).into_iter().fold(emulator, Emulator::report_limit);
        emulator = self.threads.map(size).into_iter().fold(emulator, Emulator::threads);
        Ok(progress.listen(emulator.profile(self.profile)).build())
    }
}

/// What standard error shows during a run: the trace, or on a terminal a bar. Dropping it flushes
/// the one and clears the other.
pub(super) struct Progress {
    trace: Arc<Mutex<BufWriter<Stderr>>>,
    bar: Option<ProgressBar>,
}

/// A shorter run shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

impl Progress {
    pub(super) fn new(emulation: &Emulation) -> Self {
        let bar = (emulation.trace.is_none() && io::stderr().is_terminal()).then(|| {
            let template = "{wide_bar} {human_pos}/{human_len} workgroups, {eta} left";
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::hidden().with_style(style)
        });
        Self { trace: Arc::new(Mutex::new(BufWriter::new(io::stderr()))), bar }
    }

    fn listen(&self, emulator: Emulator) -> Emulator {
        let trace = self.trace.clone();
        // A reader may leave after the first lines of a trace; the results are still wanted.
        let emulator = emulator.on_print(move |text| {
            let _ = trace.lock().map(|mut trace| writeln!(trace, "{text}"));
        });
        let Some(bar) = self.bar.clone() else { return emulator };
        emulator.on_progress(move |finished, workgroups| {
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_length(workgroups);
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.set_position(finished);
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let _ = self.trace.lock().map(|mut trace| trace.flush());
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
