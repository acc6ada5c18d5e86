//! Filling the argument block, as a driver does.

use super::layout::align;
use super::user_data::{ARGUMENTS, CONSTANT_BUFFERS, LAUNCH_CONSTANTS, UAVS, buffer_descriptor};
use crate::error::{bail, ensure, error};
use crate::{Argument, ArgumentKind, Kernel, Native, Result};

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// 1 to 3.
    pub dimensions: u8,
    /// Work-items in the grid; 1 for an unused axis.
    pub grid: [u32; 3],
    /// Work-items in a workgroup; 1 for an unused axis.
    pub workgroup: [u16; 3],
    /// OpenCL's global offset.
    pub offset: [u64; 3],
}

/// What a launch passes for one of [`Kernel::parameters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A number, vector or structure. A vector of three may come without its padding.
    Bytes(&'a [u8]),
    /// The device's address of a buffer.
    Buffer(u64),
    /// So many bytes of LDS.
    Local(u32),
}

/// What an OpenCL host gives to one call of `clSetKernelArg`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostValue {
    /// These bytes.
    Bytes(Vec<u8>),
    /// The buffer that the launch passes for the parameter with this index.
    Buffer(usize),
    /// So many bytes of LDS.
    Local(u32),
}

impl Kernel {
    /// The bytes that [`Kernel::fill_block`] writes: the arguments, padded to 16 bytes, then the
    /// structures that are passed by address, or Catalyst's constants.
    pub fn block_size(&self) -> usize {
        let copies = self.arguments.iter().map(|argument| match argument.kind {
            ArgumentKind::Indirect { size } => align(size, 16) as usize,
            _ => 0,
        });
        align(self.kernarg_size, 16) as usize
            + copies.sum::<usize>()
            + self.native.constants().map_or(0, |(_, bytes)| bytes.len().next_multiple_of(16))
    }

    /// Explains why `values` do not suit the kernel's parameters.
    pub fn check_values(&self, values: &[Value<'_>]) -> Result<()> {
        let (name, expected) = (&self.name, self.parameters().count());
        if expected != values.len() {
            let list: Vec<_> = self.parameters().map(Argument::to_string).collect();
            let (list, given) = (list.join(", "), values.len());
            bail!("`{name}({list})` takes {expected} arguments, but the launch gives {given}");
        }
        for (index, (parameter, value)) in self.parameters().zip(values).enumerate() {
            parameter.check_value(value).map_err(|cause| {
                error!("argument {} of `{name}`, `{parameter}`, {cause}", index + 1)
            })?;
        }
        Ok(())
    }

    /// Writes the argument block that will lie at `address`, and returns the bytes of LDS that a
    /// workgroup needs in all. Hidden arguments that only a driver knows are zero.
    pub fn fill_block(
        &self,
        dispatch: &Dispatch,
        values: &[Value<'_>],
        address: u64,
        block: &mut [u8],
    ) -> Result<u32> {
        self.check_values(values)?;
        let size = self.block_size();
        ensure!(block.len() >= size, "`{}` needs {size} bytes for its arguments", self.name);
        block[..size].fill(0);
        let mut lds = self.header.lds;
        let mut copy = align(self.kernarg_size, 16);
        for (parameter, value) in self.parameters().zip(values) {
            match (parameter.kind, *value) {
                (ArgumentKind::Indirect { size }, Value::Bytes(bytes)) => {
                    put(block, copy, bytes)?;
                    put_number(block, parameter, address + u64::from(copy))?;
                    copy += align(size, 16);
                }
                (ArgumentKind::Buffer { descriptor: Some(at), .. }, Value::Buffer(buffer)) => {
                    put(block, at, &buffer_descriptor(buffer))?;
                }
                (ArgumentKind::Local(pointee), Value::Local(bytes)) => {
                    lds = align(lds, pointee.alignment());
                    put_number(block, parameter, lds.into())?;
                    lds = lds.saturating_add(bytes);
                }
                (_, Value::Bytes(bytes)) => put(block, parameter.offset, bytes)?,
                (_, Value::Buffer(buffer)) => put_number(block, parameter, buffer)?,
                (_, Value::Local(_)) => {}
            }
        }
        if let Native::Clover(native) = &self.native {
            native.extend_signs(self.host_arguments(), block);
        }
        for argument in self.launch_arguments() {
            if let ArgumentKind::Hidden(hidden) = argument.kind {
                put_number(block, argument, hidden.value(dispatch, lds - self.header.lds))?;
            }
        }
        if let Some((id, bytes)) = self.native.constants() {
            put(block, copy, bytes)?;
            put(block, UAVS.slot(*id), &buffer_descriptor(address + u64::from(copy)))?;
        }
        if !self.header.user_data.is_empty() {
            for (id, offset) in [(0, LAUNCH_CONSTANTS), (1, ARGUMENTS)] {
                put(
                    block,
                    CONSTANT_BUFFERS.slot(id),
                    &buffer_descriptor(address + u64::from(offset)),
                )?;
            }
        }
        Ok(lds)
    }

    /// The calls of `clSetKernelArg` for a launch, in order. They are `values` themselves unless
    /// the kernel was converted. The addresses of buffers are not looked at.
    pub fn host_values(&self, dispatch: &Dispatch, values: &[Value<'_>]) -> Result<Vec<HostValue>> {
        let mut block = vec![0; self.block_size()];
        let lds = self.fill_block(dispatch, values, 0, &mut block)?;
        let parameters: Vec<_> = self.parameters().collect();
        let host_value = |argument: &Argument| {
            let index = parameters.iter().position(|parameter| parameter.offset == argument.offset);
            let passed = index.filter(|&index| parameters[index].kind == argument.kind);
            let passed = passed.map(|index| values[index]);
            match (argument.kind, index, passed) {
                (ArgumentKind::Buffer { .. }, Some(index), _) => HostValue::Buffer(index),
                (ArgumentKind::Indirect { .. }, _, Some(Value::Bytes(bytes))) => {
                    HostValue::Bytes(bytes.to_vec())
                }
                (_, _, Some(Value::Local(bytes))) => HostValue::Local(bytes),
                // OpenCL refuses a size of zero.
                (ArgumentKind::Local(_), ..) => HostValue::Local((lds - self.header.lds).max(1)),
                _ => {
                    let bytes = block.get(argument.offset as usize..argument.end() as usize);
                    HostValue::Bytes(bytes.unwrap_or_default().to_vec())
                }
            }
        };
        Ok(self.host_arguments().map(host_value).collect())
    }
}

impl Argument {
    fn check_value(&self, value: &Value<'_>) -> Result<(), String> {
        let size = match self.kind {
            ArgumentKind::Indirect { size } => size,
            _ => self.size,
        } as usize;
        let wanted = match (self.kind, value) {
            (ArgumentKind::Buffer { .. }, Value::Buffer(_))
            | (ArgumentKind::Local(_), Value::Local(_)) => return Ok(()),
            (ArgumentKind::Value(_) | ArgumentKind::Indirect { .. }, Value::Bytes(bytes))
                if bytes.len() == size =>
            {
                return Ok(());
            }
            (ArgumentKind::Value(Some(vector)), Value::Bytes(bytes))
                if vector.lanes == 3 && bytes.len() == size / 4 * 3 =>
            {
                return Ok(());
            }
            (ArgumentKind::Handle(kind), _) => {
                return Err(format!("cannot be passed: {kind}s are not supported"));
            }
            (ArgumentKind::Buffer { .. }, _) => "a buffer".to_owned(),
            (ArgumentKind::Local(_), _) => "a size of local memory".to_owned(),
            _ => format!("a value of {size} bytes"),
        };
        let given = match value {
            Value::Bytes(bytes) => format!("a value of {} bytes", bytes.len()),
            Value::Buffer(_) => "a buffer".to_owned(),
            Value::Local(_) => "a size of local memory".to_owned(),
        };
        Err(format!("takes {wanted}, but the launch gives {given}"))
    }
}

fn put(block: &mut [u8], offset: u32, bytes: &[u8]) -> Result<()> {
    let place = block.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..bytes.len()));
    let place = place.ok_or_else(|| error!("the argument at {offset} lies outside the block"))?;
    place.copy_from_slice(bytes);
    Ok(())
}

fn put_number(block: &mut [u8], argument: &Argument, value: u64) -> Result<()> {
    let size = argument.size.min(8);
    ensure!(
        size == 8 || value >> (8 * size) == 0,
        "{value:#x} does not fit the {size} bytes of `{argument}`"
    );
    put(block, argument.offset, &value.to_le_bytes()[..size as usize])
}
