//! The back end on the emulator. A launch runs to its end on the caller's thread.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gcn_emu::{Argument, Listener, Options, Outcome, SourceMap, StandardError, View};
use gcn_object::{CodeObject, Kernel};

use super::{Call, Completion, Driver, Entry, Memory, Program, lock};
use crate::arg::Given;
use crate::{Arg, Error, Result};

/// Who hears of a launch while it runs.
#[derive(Clone, Default)]
pub(crate) struct Callbacks {
    pub(crate) print: Option<Arc<Print>>,
    pub(crate) progress: Option<Arc<Progress>>,
}

type Print = dyn Fn(&str) + Send + Sync;
type Progress = dyn Fn(u64, u64) + Send + Sync;

impl Listener for &Callbacks {
    fn print(&mut self, text: &str) {
        match &self.print {
            Some(print) => print(text),
            None => StandardError.print(text),
        }
    }

    fn progress(&mut self, finished: u64, workgroups: u64) {
        if let Some(progress) = &self.progress {
            progress(finished, workgroups);
        }
    }
}

struct Queue {
    options: Options,
    callbacks: Callbacks,
    /// Held by each launch and transfer, which puts those of several threads in order.
    turn: Mutex<()>,
}

pub(crate) fn open(options: Options, callbacks: Callbacks) -> Box<dyn Driver> {
    Box::new(Arc::new(Queue { options, callbacks, turn: Mutex::default() }))
}

impl Driver for Arc<Queue> {
    fn allocate(&self, size: usize, contents: Option<&[u8]>) -> Result<Box<dyn Memory>> {
        let buffer =
            contents.map_or_else(|| gcn_emu::Buffer::zeroed(size), gcn_emu::Buffer::copy_of);
        let buffer = buffer.ok_or_else(|| Error::out_of_memory(size, "the emulator"))?;
        Ok(Box::new(Allocation { buffer, queue: self.clone() }))
    }

    fn load(&self, _: &[u8], object: &Arc<CodeObject>) -> Result<Arc<dyn Program>> {
        let program = gcn_emu::Program::load(CodeObject::clone(object));
        Ok(Arc::new(Loaded { program: program.map_err(Error::invalid_code)?, queue: self.clone() }))
    }

    fn finish(&self) -> Result<()> {
        drop(lock(&self.turn));
        Ok(())
    }
}

struct Allocation {
    buffer: gcn_emu::Buffer,
    queue: Arc<Queue>,
}

impl Memory for Allocation {
    fn read(&self, offset: usize, destination: &mut [u8]) -> Result<()> {
        let _turn = lock(&self.queue.turn);
        self.buffer.read(offset, destination);
        Ok(())
    }

    fn write(&self, offset: usize, source: &[u8]) -> Result<()> {
        let _turn = lock(&self.queue.turn);
        self.buffer.write(offset, source);
        Ok(())
    }
}

struct Loaded {
    program: gcn_emu::Program,
    queue: Arc<Queue>,
}

impl Program for Loaded {
    fn entry(
        self: Arc<Self>,
        kernel: &Kernel,
        lines: &dyn Fn() -> SourceMap,
    ) -> Result<Box<dyn Entry>> {
        let kernel = self.program.kernel(&kernel.name).map_err(Error::invalid_code)?;
        Ok(Box::new(Ready { kernel: kernel.with_source(lines()), queue: self.queue.clone() }))
    }
}

struct Ready {
    kernel: gcn_emu::Kernel,
    queue: Arc<Queue>,
}

impl Entry for Ready {
    unsafe fn launch(&self, call: &Call<'_>) -> Result<Box<dyn Completion>> {
        let Queue { options, callbacks, turn } = &*self.queue;
        let arguments: Vec<_> = call.args.iter().map(argument).collect();
        let _turn = lock(turn);
        let start = Instant::now();
        match self.kernel.run(&call.dispatch, &arguments, options, &mut &*callbacks) {
            Ok(outcome) => Ok(Box::new(Finished { time: start.elapsed(), outcome })),
            Err(gcn_emu::Error::Fault(fault)) => Err(Error::fault(&call.kernel.name, fault)),
            Err(gcn_emu::Error::Refused(reason)) => Err(Error::input(reason)),
        }
    }
}

fn argument<'a>(arg: &'a Arg<'_>) -> Argument<'a> {
    match arg.0 {
        Given::Buffer { view, writable } => {
            let bytes = view.offset..view.offset + view.size();
            let reach = view.memory_as::<Allocation>().and_then(|own| own.buffer.slice(bytes));
            // Plain bytes say less about the elements than the kernel's metadata does.
            let element_size = Some(view.element_size).filter(|&size| size > 1);
            Argument::Buffer { view: reach.unwrap_or(View::of_words(&[])), writable, element_size }
        }
        Given::Local { size } => Argument::Local(size as u32),
        Given::Scalar { .. } | Given::Bytes(_) => Argument::Bytes(arg.0.bytes()),
    }
}

struct Finished {
    time: Duration,
    outcome: Outcome,
}

impl Completion for Finished {
    fn wait(&self) -> Result<Duration> {
        Ok(self.time)
    }

    fn counts(&self) -> Option<&Outcome> {
        Some(&self.outcome)
    }
}
