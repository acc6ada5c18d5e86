//! How a dispatch is run, and who hears of it.

use std::num::NonZeroUsize;

use crate::{Rule, WaveId};

/// The settings of a dispatch. The default is unchecked, on all cores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether the sanitizer runs.
    pub checked: bool,
    /// The sanitizer's rules that stay silent. Those that end a run cannot be allowed.
    pub allowed: Vec<Rule>,
    /// How many instructions the waves of one workgroup may execute between them.
    pub step_limit: u64,
    /// How many reports are kept. The rest are only counted.
    pub report_limit: usize,
    /// How many times `dbg!` prints. The rest are only counted.
    pub print_limit: u64,
    /// The most threads to use; `None` for one per core. Checks, `dbg!`, a trace and a profile
    /// all run on the caller's thread alone, so that their output is the same every time.
    pub threads: Option<NonZeroUsize>,
    /// The wave whose every instruction is printed.
    pub trace: Option<WaveId>,
    /// Whether to gather a [`Profile`](crate::Profile).
    pub profile: bool,
}

impl Options {
    /// The default step limit. A GPU would need about half a second for so many.
    pub const STEP_LIMIT: u64 = 100_000_000;

    /// The defaults, with the sanitizer on.
    pub fn checked() -> Options {
        Options { checked: true, ..Options::default() }
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            checked: false,
            allowed: Vec::new(),
            step_limit: Options::STEP_LIMIT,
            report_limit: 10,
            print_limit: 1000,
            threads: None,
            trace: None,
            profile: false,
        }
    }
}

/// Hears of a dispatch while it runs. It is called on the caller's thread only.
pub trait Listener {
    /// Takes the output of one `dbg!`, or one step of a trace, without a final line break.
    fn print(&mut self, text: &str) {
        eprintln!("{text}");
    }

    /// Is told now and then how many of the workgroups have finished.
    fn progress(&mut self, _finished: u64, _workgroups: u64) {}
}

/// Prints to standard error, and shows no progress.
#[derive(Clone, Copy, Debug, Default)]
pub struct StandardError;

impl Listener for StandardError {}

/// Keeps what is printed, a line or more at a time.
impl Listener for String {
    fn print(&mut self, text: &str) {
        self.push_str(text);
        self.push('\n');
    }
}
