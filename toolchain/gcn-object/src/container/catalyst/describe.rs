//! From a kernel to what AMD's compiler would record of it.

use std::collections::HashSet;
use std::fmt::Write;

use super::metadata::SCALARS;
use super::{CatalystKernel, CatalystOptions, device, notes, symbol_name};
use crate::abi::layout::align;
use crate::abi::user_data::UAVS;
use crate::container::bytes::Writer;
use crate::error::{bail, ensure, error};
use crate::{
    Access, Argument, ArgumentKind, CodeObject, DriverBuild, Handle, Kernel, Pointee, PointerWidth,
    Result, Space, ValueType,
};

/// The first build that passes `constant` pointers like `global` ones.
const OLDEST: DriverBuild = DriverBuild::new(1348, 5);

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
        let ids = options.ids();
        let highest = ids.unused.max(ids.printf).max(ids.constants).max(ids.private);
        ensure!(
            highest < UAVS.count,
            "the buffer id {highest} is too large; the last is {}",
            UAVS.count - 1
        );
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
        line!("device:{}\n;uniqueid:{id}", device(object)?.name.to_lowercase());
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
            arguments.iter().filter(|a| a.kind == ArgumentKind::Handle(Handle::Sampler)).collect();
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
        line!("cbid:{}\n;privateid:{}", ids.constants, ids.private);
        for (index, argument) in arguments.iter().enumerate() {
            line!("reflection:{index}:{}", argument.type_name);
        }
        line!("ARGEND:{name}");

        let flags = u32::from(wide) << 3 | u32::from(options.uses_printf) << 1;
        let first = if build >= DriverBuild::new(1642, 5) { private } else { 0 };
        let mut words = Vec::new();
        words.words(&[first, 0, private, header.lds, flags, 1, 0, 0]);
        let notes = notes::write(object.target(), kernel, &arguments, options);
        Ok(Self { metadata: text, header: words, notes, data: None, constants: None })
    }
}

/// Gives each buffer, image and counter without an id the lowest free one of its class.
fn with_ids(mut arguments: Vec<Argument>, unused: u32) -> Result<Vec<Argument>> {
    let class = |argument: &Argument| match (argument.kind, argument.usage) {
        (ArgumentKind::Buffer { .. }, _) => Some((0, unused + 1..UAVS.count)),
        (ArgumentKind::Handle(Handle::Image), Access::Read) => Some((1, 0..128)),
        (ArgumentKind::Handle(Handle::Image), _) => Some((2, 0..8)),
        (ArgumentKind::Handle(Handle::Counter), _) => Some((3, 0..8)),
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
        ArgumentKind::Handle(Handle::Sampler) => value("u32", 1, 4),
        ArgumentKind::Handle(Handle::Counter) => (format!("counter:{name}:32:{id}:1:{offset}"), 16),
        ArgumentKind::Handle(Handle::Image) => {
            let access = ["RO", "WO", "RW"][argument.usage as usize];
            (format!("image:{name}:{shape}:{access}:{id}:1:{offset}"), 32)
        }
        _ => bail!("catalyst cannot pass `{argument}`"),
    })
}
