//! Code objects in ROCr's loader, and the packets that launch their kernels.

use std::ffi::CString;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use gcn_object::{CodeObject, Kernel, Packet};

use super::api::{Api, Handle, call};
use super::memory::Allocation;
use super::queue::{Queue, Retiring, Signal};
use crate::backend::{Call, Completion, Entry, Program};
use crate::{Error, Format, Result};

const ROUNDING_DEFAULT: u32 = 0;
const SYMBOL_KERNEL_OBJECT: u32 = 22;

pub(super) struct Loaded {
    executable: Retiring<Executable>,
    object: Arc<CodeObject>,
}

struct Executable {
    api: &'static Api,
    handle: Handle,
    reader: Handle,
    /// ROCr keeps their address, for debuggers.
    bytes: Box<[u8]>,
}

impl Loaded {
    pub(super) fn new(queue: &Arc<Queue>, bytes: &[u8], object: &Arc<CodeObject>) -> Result<Self> {
        queue.check()?;
        let executable = Executable::load(queue, bytes).map_err(|error| {
            let since = match object.format {
                Format::HsaV4 => "4.1",
                Format::HsaV5 => "5.1",
                Format::HsaV6 => "6.3",
                _ => return error,
            };
            error
                .within(format!("cannot load {}, which needs ROCm {since} or later", object.format))
        })?;
        Ok(Self { executable: Retiring::new(queue, executable), object: object.clone() })
    }
}

impl Executable {
    fn load(queue: &Queue, bytes: &[u8]) -> Result<Self> {
        let (api, gpu, profile) = (queue.agent.api, queue.agent.handle, queue.agent.profile);
        let (none, no_options) = (Handle::default(), ptr::null());
        let mut this = Self { api, handle: none, reader: none, bytes: bytes.into() };
        let Self { handle, reader, bytes, .. } = &mut this;
        // SAFETY: the bytes outlive both handles, and have passed the checks for what the loader
        // crashes on. The options, and the place for the loaded object, may be null.
        unsafe {
            call!(
                api,
                hsa_code_object_reader_create_from_memory(bytes.as_ptr(), bytes.len(), reader)
            )?;
            call!(api, hsa_executable_create_alt(profile, ROUNDING_DEFAULT, no_options, handle))?;
            call!(
                api,
                hsa_executable_load_agent_code_object(
                    *handle,
                    gpu,
                    *reader,
                    no_options,
                    ptr::null_mut()
                )
            )?;
            call!(api, hsa_executable_freeze(*handle, no_options))?;
        }
        Ok(this)
    }

    /// The address of a kernel's header.
    fn kernel_object(&self, gpu: Handle, name: &str) -> Result<u64> {
        let missing = || Error::invalid_code(format!("ROCr's loader finds no kernel `{name}`"));
        let (api, mut symbol) = (self.api, Handle::default());
        let name = CString::new(name).map_err(|_| missing())?;
        // SAFETY: the executable is frozen, the name ends in NUL, and the attribute has 64 bits.
        let address = unsafe {
            call!(
                api,
                hsa_executable_get_symbol_by_name(self.handle, name.as_ptr(), &gpu, &mut symbol)
            )
            .map_err(|_| missing())?;
            api.info(api.hsa_executable_symbol_get_info, symbol, SYMBOL_KERNEL_OBJECT)?
        };
        if address == 0 { Err(missing()) } else { Ok(address) }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: no launch uses the code any more. ROCr refuses a handle that was never made.
        unsafe {
            let _ = (self.api.hsa_executable_destroy)(self.handle);
            let _ = (self.api.hsa_code_object_reader_destroy)(self.reader);
        }
    }
}

impl Program for Loaded {
    fn entry(
        self: Arc<Self>,
        kernel: &Kernel,
        _: &dyn Fn() -> gcn_emu::SourceMap,
    ) -> Result<Box<dyn Entry>> {
        let queue = self.executable.queue();
        let name = self.object.loader_name(kernel);
        let kernel_object = self.executable.kernel_object(queue.agent.handle, &name)?;
        Ok(Box::new(Symbol { loaded: self, kernel_object }))
    }
}

struct Symbol {
    loaded: Arc<Loaded>,
    kernel_object: u64,
}

impl Entry for Symbol {
    unsafe fn launch(&self, call: &Call<'_>) -> Result<Box<dyn Completion>> {
        let Call { kernel, dispatch, .. } = *call;
        let values = call.values(|view| {
            view.memory_as::<Allocation>().map_or(0, |memory| memory.at(view.offset) as u64)
        });
        let queue = self.loaded.executable.queue();
        let describe = |kernarg, block: &mut [u8]| {
            let lds = kernel
                .fill_block(&dispatch, &values, kernarg, block)
                .map_err(Error::invalid_code)?;
            kernel.fill_queue_values(queue.values(), block);
            let (kernel_object, scratch) = (self.kernel_object, kernel.header.launch_scratch());
            let header = Packet::IN_ORDER;
            Ok(Packet {
                header,
                dispatch,
                scratch,
                lds,
                kernel_object,
                kernarg,
                completion_signal: 0,
            })
        };
        // SAFETY: the code and the buffers are `Retiring`, and the caller vouches for the kernel.
        let signal = unsafe { queue.submit(kernel.block_size(), describe)? };
        Ok(Box::new(Queued { signal, queue: queue.clone() }))
    }
}

struct Queued {
    signal: Arc<Signal>,
    queue: Arc<Queue>,
}

impl Completion for Queued {
    fn wait(&self) -> Result<Duration> {
        self.queue.time(&self.signal)
    }
}
