//! What a driver decides for itself at a launch, where the code object is silent.

use crate::{Access, Argument, ArgumentKind, Format, Header, Hidden, Kernel, Pointee, Value};

/// The scratch bytes added for a stack of unknown size: what LLVM assumes before code object v5.
const DYNAMIC_STACK: u32 = 16 << 10;

/// The hidden arguments that depend on the queue, and not on the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueValues {
    /// The address of the `amd_queue_t`.
    pub address: u64,
    /// The high half of the flat address of LDS.
    pub shared_base: u32,
    /// The high half of the flat address of scratch memory.
    pub private_base: u32,
}

impl Header {
    /// The bytes of scratch per work-item that a launch asks for.
    pub fn launch_scratch(&self) -> u32 {
        let stack = if self.dynamic_stack { DYNAMIC_STACK } else { 0 };
        self.scratch.saturating_add(stack).min(Self::MAX_SCRATCH)
    }
}

impl Kernel {
    /// A kernel that has no metadata, with the parameters that these values suggest.
    pub fn assuming_parameters(&self, format: Format, values: &[Value<'_>]) -> Self {
        let declare = |value: &Value<'_>| match value {
            Value::Buffer(_) => Argument::buffer("", Pointee::VOID, Access::ReadWrite),
            Value::Local(_) => Argument::local("", Pointee::Opaque { alignment: 16 }),
            Value::Bytes(bytes) => {
                let size = bytes.len().try_into().unwrap_or(u32::MAX);
                Argument::new("", "", ArgumentKind::Value(None), size)
            }
        };
        let mut kernel = Self { arguments_unknown: false, ..self.clone() };
        kernel.lay_out(format, values.iter().map(declare).collect(), false);
        kernel.kernarg_size = kernel.kernarg_size.max(self.kernarg_size);
        kernel
    }

    /// Completes a block that [`Kernel::fill_block`] has written.
    pub fn fill_queue_values(&self, queue: QueueValues, block: &mut [u8]) {
        for argument in self.launch_arguments() {
            let value = match argument.kind {
                ArgumentKind::Hidden(Hidden::Queue) => queue.address,
                ArgumentKind::Hidden(Hidden::SharedBase) => queue.shared_base.into(),
                ArgumentKind::Hidden(Hidden::PrivateBase) => queue.private_base.into(),
                _ => continue,
            };
            let place =
                block.iter_mut().skip(argument.offset as usize).take(argument.size as usize);
            place.zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value);
        }
    }
}
