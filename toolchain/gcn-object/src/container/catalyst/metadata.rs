//! The text that lists a Catalyst kernel's arguments: one line of fields for each.

use std::collections::HashSet;
use std::fmt::Write;

use super::{CatalystKernel, device, notes, symbol_name};
use crate::abi::layout::{align, leading};
use crate::abi::user_data::{ARGUMENTS, UAV_TABLE};
use crate::container::bytes::Writer;
use crate::error::{bail, ensure, error};
use crate::{
    Access, Argument, ArgumentKind, CodeObject, DriverBuild, Format, Kernel, Pointee, PointerWidth,
    Result, Scalar, Space, ValueType,
};

/// What a Catalyst kernel has beside what a [`Kernel`] holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CatalystOptions {
    /// The id of the buffer that stands for all unused ones; by default 11.
    pub uav_id: Option<u32>,
    /// The id of the buffer of `printf`; by default 9.
    pub printf_id: Option<u32>,
    /// The id of the buffer with the program's constants; by default 10.
    pub constants_id: Option<u32>,
    /// The id of the buffer of private memory; by default 8.
    pub private_id: Option<u32>,
    /// Its bytes per work-item; by default the scratch size or the structures' sizes.
    pub uav_private: Option<u32>,
    /// The kernel calls `printf`.
    pub uses_printf: bool,
    /// The kernel reads the program's constants.
    pub uses_constants: bool,
    /// The values of the samplers that the program defines.
    pub samplers: Vec<u32>,
    /// The images, each with its index among the arguments.
    pub images: Vec<(usize, CatalystImage)>,
    /// The note of that name.
    pub early_exit: u32,
    /// The note of that name.
    pub conditional_output: u32,
}

/// What Catalyst records of an image beside its access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CatalystImage {
    /// `1D`, `1DA`, `1DB`, `2D`, `2DA` or `3D`.
    pub shape: &'static str,
    /// The kernel uses it.
    pub is_used: bool,
}

impl CatalystOptions {
    pub(super) fn image(&self, argument: usize) -> CatalystImage {
        let found = self.images.iter().find(|(index, _)| *index == argument);
        found.map_or(CatalystImage { shape: "2D", is_used: true }, |&(_, image)| image)
    }
}

/// The first build that passes `constant` pointers like `global` ones.
const OLDEST: DriverBuild = DriverBuild::new(1348, 5);
/// How many buffers there can be.
pub(super) const UAVS: u32 = 1024;

const SCALARS: [&str; 11] =
    ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "half", "float", "double"];

/// The ids of the buffers that the driver provides.
#[derive(Clone, Copy)]
pub(super) struct Ids {
    pub(super) unused: u32,
    pub(super) printf: u32,
    pub(super) constants: u32,
}

impl CatalystKernel {
    /// What AMD's compiler would record of the kernel, were it the next one of the object. Of its
    /// arguments only the kinds and the ids that are given count; their offsets follow from those.
    pub fn describe(
        object: &CodeObject,
        kernel: &Kernel,
        options: &CatalystOptions,
    ) -> Result<Self> {
        let build = object.details.driver_build.unwrap_or(DriverBuild::CATALYST);
        ensure!(
            build >= OLDEST,
            "catalyst is written for driver builds from {OLDEST} on, and not for {build}"
        );
        let ids = Ids {
            unused: options.uav_id.unwrap_or(11),
            printf: options.printf_id.unwrap_or(9),
            constants: options.constants_id.unwrap_or(10),
        };
        let private_id = options.private_id.unwrap_or(8);
        let highest = ids.unused.max(ids.printf).max(ids.constants).max(private_id);
        ensure!(highest < UAVS, "the buffer id {highest} is too large; the last is {}", UAVS - 1);
        let arguments = with_ids(kernel.host_arguments().cloned().collect(), ids.unused)?;
        let structures =
            arguments.iter().filter(|argument| argument.kind == ArgumentKind::Value(None));
        let structures =
            structures.map(|argument| align(argument.size, 16)).fold(0, u32::saturating_add);
        let header = &kernel.header;
        let private = options.uav_private.unwrap_or(structures.max(header.scratch));
        let (name, id) = (symbol_name(&kernel.name, "kernel"), 1024 + object.kernels.len());
        let wide = object.details.pointer_width == PointerWidth::Bits64;

        let mut text = String::new();
        macro_rules! line {
            ($($fields:tt)*) => { _ = writeln!(text, ";{}", format_args!($($fields)*)) };
        }
        line!("ARGSTART:{name}\n;version:3:1:111");
        line!("device:{}\n;uniqueid:{id}", device(object)?.0.to_lowercase());
        line!("memory:uavprivate:{private}");
        line!("memory:hwlocal:{}\n;memory:hwregion:{}", header.lds, header.gds);
        if let Some([x, y, z]) = kernel.required_workgroup {
            line!("cws:{x}:{y}:{z}");
        }
        let mut offset = 0u32;
        for (index, argument) in arguments.iter().enumerate() {
            let (fields, slot) = describe_argument(argument, offset, options.image(index).shape)?;
            line!("{fields}");
            if argument.is_const {
                line!("constarg:{index}:{}", argument.name);
            }
            offset = offset.saturating_add(align(slot, 16));
        }
        if object.image.sections.iter().any(super::write::holds_constants) {
            line!("memory:datareqd");
        }
        line!("function:1:{id}");
        let samplers: Vec<_> =
            arguments.iter().filter(|a| a.kind == ArgumentKind::Handle("sampler")).collect();
        for (value, slot) in options.samplers.iter().zip(samplers.len()..) {
            line!("sampler:unknown_{value}:{slot}:1:{value}");
        }
        for (slot, sampler) in samplers.iter().enumerate() {
            line!("sampler:{}:{slot}:0:0", sampler.name);
        }
        if wide {
            line!("memory:64bitABI");
        }
        line!("uavid:{}", ids.unused);
        if build >= DriverBuild::new(1526, 3) || options.uses_printf || options.printf_id.is_some()
        {
            line!("printfid:{}", ids.printf);
        }
        line!("cbid:{}\n;privateid:{private_id}", ids.constants);
        for (index, argument) in arguments.iter().enumerate() {
            line!("reflection:{index}:{}", argument.type_name);
        }
        line!("ARGEND:{name}");

        let flags = u32::from(wide) << 3 | u32::from(options.uses_printf) << 1;
        let first = if build >= DriverBuild::new(1642, 5) { private } else { 0 };
        let mut words = Vec::new();
        words.words(&[first, 0, private, header.lds, flags, 1, 0, 0]);
        let notes = notes::write(object.target(), kernel, &arguments, options, ids);
        Ok(Self { metadata: text, header: words, notes, data: None, constants: None })
    }
}

/// Gives each buffer, image and counter without an id the lowest free one of its class.
fn with_ids(mut arguments: Vec<Argument>, unused: u32) -> Result<Vec<Argument>> {
    let class = |argument: &Argument| match (argument.kind, argument.usage) {
        (ArgumentKind::Buffer { .. }, _) => Some((0, unused + 1..UAVS)),
        (ArgumentKind::Handle("image"), Access::Read) => Some((1, 0..128)),
        (ArgumentKind::Handle("image"), _) => Some((2, 0..8)),
        (ArgumentKind::Handle("counter"), _) => Some((3, 0..8)),
        _ => None,
    };
    let mut taken = HashSet::new();
    for argument in &arguments {
        let Some(((class, ids), id)) = class(argument).zip(argument.resource_id) else { continue };
        ensure!(id < ids.end, "the id of `{argument}` is {id}; the last is {}", ids.end - 1);
        ensure!(
            taken.insert((class, id)) || (class, id) == (0, unused),
            "`{argument}` has the id {id}, as another has"
        );
    }
    for argument in arguments.iter_mut().filter(|argument| argument.resource_id.is_none()) {
        let Some((class, mut ids)) = class(argument) else { continue };
        let id = ids.find(|&id| taken.insert((class, id)));
        argument.resource_id = Some(id.ok_or_else(|| error!("no id is left for `{argument}`"))?);
    }
    Ok(arguments)
}

/// An argument's line, and the bytes that it takes in constant buffer 1.
fn describe_argument(argument: &Argument, offset: u32, shape: &str) -> Result<(String, u32)> {
    let Argument { name, type_name, .. } = argument;
    ensure!(
        !name.contains([':', '\n', '\0']) && !type_name.contains(['\n', '\0']),
        "catalyst cannot record `{argument}`, since a colon or a line break separates its fields"
    );
    let id = argument.resource_id.unwrap_or(1);
    let pointer = |pointee, space, read_only| {
        let (element, size) = match pointee {
            Pointee::Value(value) => (SCALARS[value.scalar as usize], value.size()),
            Pointee::VOID => ("u8", 1),
            Pointee::Opaque { alignment: 0 } => ("opaque", 4),
            Pointee::Opaque { alignment } => ("struct", alignment),
        };
        let access = if read_only || argument.is_const { "RO" } else { "RW" };
        let [volatile, restrict] = [argument.is_volatile, argument.is_restrict].map(u8::from);
        (
            format!(
                "pointer:{name}:{element}:1:1:{offset}:{space}:{id}:{size}:{access}:{volatile}:{restrict}"
            ),
            16,
        )
    };
    let value = |element, count, slot| (format!("value:{name}:{element}:{count}:1:{offset}"), slot);
    Ok(match argument.kind {
        ArgumentKind::Value(Some(ValueType { scalar, lanes })) => {
            let slot = u32::from(lanes).next_power_of_two() * scalar.size().max(4);
            value(SCALARS[scalar as usize], lanes.into(), slot)
        }
        ArgumentKind::Value(None) => value("struct", argument.size, argument.size),
        ArgumentKind::Buffer { space: Space::Global, pointee, .. } => {
            pointer(pointee, "uav", false)
        }
        ArgumentKind::Buffer { pointee, .. } => pointer(pointee, "c", true),
        ArgumentKind::Local(pointee) => pointer(pointee, "hl", false),
        ArgumentKind::Handle("sampler") => value("u32", 1, 4),
        ArgumentKind::Handle("counter") => (format!("counter:{name}:32:{id}:1:{offset}"), 16),
        ArgumentKind::Handle("image") => {
            let access = ["RO", "WO", "RW"][argument.usage as usize];
            (format!("image:{name}:{shape}:{access}:{id}:1:{offset}"), 32)
        }
        _ => bail!("catalyst cannot pass `{argument}`"),
    })
}

/// Fills in the kernel's arguments and sizes. Returns the id of the constants' buffer, if the
/// kernel needs them.
pub(super) fn read(text: &str, width: PointerWidth, kernel: &mut Kernel) -> Result<Option<u32>> {
    let mut arguments: Vec<Argument> = Vec::new();
    let (mut needs_constants, mut constants_id) = (false, 10);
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
                ensure!(id < UAVS, "`{name}` has the buffer id {id}; the last is {}", UAVS - 1);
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
                    "uav" => (buffer(Space::Global, UAV_TABLE + 32 * id), width.bytes() as u32),
                    "c" => (buffer(Space::Constant, UAV_TABLE + 32 * id), width.bytes() as u32),
                    "hc" if id < 256 => (
                        buffer(Space::Constant, crate::abi::user_data::CONSTANT_TABLE + 16 * id),
                        4,
                    ),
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
                let argument = placed(name, ArgumentKind::Handle("image"), 32, offset)?;
                arguments.push(Argument { usage, resource_id: Some(number(id)?), ..argument });
            }
            ["counter", name, _, id, _, offset] => {
                let argument = placed(name, ArgumentKind::Handle("counter"), 4, offset)?;
                arguments.push(Argument { resource_id: Some(number(id)?), ..argument });
            }
            ["sampler", name, _, "0", _] => {
                let named = arguments.iter_mut().filter(|argument| argument.name == name);
                named.for_each(|argument| argument.kind = ArgumentKind::Handle("sampler"));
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
            ["cbid", id] => constants_id = number(id)?.min(UAVS - 1),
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
