//! Reading the text that lists a Catalyst kernel's arguments: one line of fields for each.

use super::CatalystOptions;
use crate::abi::layout::{align, leading};
use crate::abi::user_data::{ARGUMENTS, CONSTANT_BUFFERS, UAVS};
use crate::error::{bail, ensure, error};
use crate::{
    Access, Argument, ArgumentKind, Format, Handle, Kernel, Pointee, PointerWidth, Result, Scalar,
    Space, ValueType,
};

/// The text's name for each of [`Scalar::ALL`].
pub(super) const SCALARS: [&str; 11] =
    ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "half", "float", "double"];

/// Fills in the kernel's arguments and sizes. Returns the id of the constants' buffer, if the
/// kernel needs them.
pub(super) fn read(text: &str, width: PointerWidth, kernel: &mut Kernel) -> Result<Option<u32>> {
    let mut arguments: Vec<Argument> = Vec::new();
    let (mut needs_constants, mut constants_id) =
        (false, CatalystOptions::default().ids().constants);
    for line in text.lines() {
        let fields: Vec<_> = line.trim_start_matches(';').split(':').collect();
        let number = |field: &str| {
            field
                .trim()
                .parse::<u32>()
                .map_err(|_| error!("`{field}` in the metadata line `{line}` is no number"))
        };
        let placed = |name, kind, size, offset| -> Result<_> {
            let offset = ARGUMENTS.saturating_add(number(offset)?);
            Ok(Argument { offset, ..Argument::new(name, "", kind, size) })
        };
        let scalar =
            |name| SCALARS.iter().position(|known| *known == name).map(|index| Scalar::ALL[index]);
        match fields[..] {
            ["value", name, element, count, _, offset] => {
                let count = number(count)?;
                let lanes =
                    [1, 2, 3, 4, 8, 16].into_iter().find(|&lanes| u32::from(lanes) == count);
                let value =
                    scalar(element).zip(lanes).map(|(scalar, lanes)| ValueType { scalar, lanes });
                arguments.push(placed(
                    name,
                    ArgumentKind::Value(value),
                    value.map_or(count, ValueType::size),
                    offset,
                )?);
            }
            ["pointer", name, element, _, _, offset, space, id, size, access, ref flags @ ..] => {
                let (id, size) = (number(id)?, number(size)?);
                ensure!(
                    id < UAVS.count,
                    "`{name}` has the buffer id {id}; the last is {}",
                    UAVS.count - 1
                );
                let vectors = [1, 2, 4, 8, 16]
                    .map(|lanes| Some(ValueType { scalar: scalar(element)?, lanes }));
                let value = vectors.into_iter().flatten().find(|value| value.size() == size);
                let pointee = value.map_or(
                    Pointee::Opaque { alignment: 1 << size.trailing_zeros().min(7) },
                    Pointee::Value,
                );
                let access = if access == "RO" { Access::Read } else { Access::ReadWrite };
                let buffer = |space, descriptor| ArgumentKind::Buffer {
                    space,
                    access,
                    pointee,
                    descriptor: Some(descriptor),
                };
                let (kind, size) = match space {
                    "hl" | "l" => (ArgumentKind::Local(pointee), 4),
                    "uav" => (buffer(Space::Global, UAVS.slot(id)), width.bytes() as u32),
                    "c" => (buffer(Space::Constant, UAVS.slot(id)), width.bytes() as u32),
                    "hc" if id < CONSTANT_BUFFERS.count => {
                        (buffer(Space::Constant, CONSTANT_BUFFERS.slot(id)), 4)
                    }
                    _ => {
                        bail!("`{name}` points into the address space `{space}`, which is unknown")
                    }
                };
                let [is_volatile, is_restrict] = [0, 1].map(|index| flags.get(index) == Some(&"1"));
                let argument = placed(name, kind, size, offset)?;
                arguments.push(Argument {
                    is_volatile,
                    is_restrict,
                    resource_id: Some(id),
                    ..argument
                });
            }
            ["image", name, _, access, id, _, offset] => {
                let usage = match access {
                    "RO" => Access::Read,
                    "WO" => Access::Write,
                    _ => Access::ReadWrite,
                };
                let argument = placed(name, ArgumentKind::Handle(Handle::Image), 32, offset)?;
                arguments.push(Argument { usage, resource_id: Some(number(id)?), ..argument });
            }
            ["counter", name, _, id, _, offset] => {
                let argument = placed(name, ArgumentKind::Handle(Handle::Counter), 4, offset)?;
                arguments.push(Argument { resource_id: Some(number(id)?), ..argument });
            }
            ["sampler", name, _, "0", _] => {
                let named = arguments.iter_mut().filter(|argument| argument.name == name);
                named.for_each(|argument| argument.kind = ArgumentKind::Handle(Handle::Sampler));
            }
            ["constarg", index, _] => {
                arguments
                    .get_mut(number(index)? as usize)
                    .into_iter()
                    .for_each(|a| a.is_const = true);
            }
            ["reflection", index, ref type_name @ ..] => {
                let argument = arguments.get_mut(number(index)? as usize);
                argument.into_iter().for_each(|argument| argument.type_name = type_name.join(":"));
            }
            ["cws", x, y, z] => {
                kernel.require_workgroup([number(x)?, number(y)?.max(1), number(z)?.max(1)])
            }
            ["memory", "hwlocal", bytes] => kernel.header.lds = number(bytes)?,
            ["memory", "hwregion", bytes] => kernel.header.gds = number(bytes)?,
            ["memory", "datareqd"] => needs_constants = true,
            ["cbid", id] => constants_id = number(id)?.min(UAVS.count - 1),
            ["value" | "pointer" | "image" | "counter", ..] => {
                bail!("the metadata line `{line}` lacks fields")
            }
            _ => {}
        }
        ensure!(
            arguments.len() <= Kernel::MAX_ARGUMENTS,
            "it has over {} arguments",
            Kernel::MAX_ARGUMENTS
        );
    }
    kernel.kernarg_size = align(arguments.iter().map(Argument::end).fold(ARGUMENTS, u32::max), 16);
    kernel.arguments = [leading(Format::Catalyst), arguments].concat();
    Ok(needs_constants.then_some(constants_id))
}
