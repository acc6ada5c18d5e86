//! Describing a kernel's argument block to a driver with other rules.

use super::reads::Reads;
use crate::abi::layout::{align, leading};
use crate::error::{bail, ensure};
use crate::{
    Argument, ArgumentKind, Format, Handle, Hidden, Kernel, Pointee, Result, Scalar, ValueType,
    sort,
};

/// What becomes of a hidden argument.
enum Fate {
    /// The new driver fills it in too.
    Kept,
    /// The host has to pass it.
    Passed,
    /// The code does not need it.
    Dropped,
}

fn fate(
    argument: &Argument,
    hidden: Hidden,
    format: Format,
    reads: &Reads,
    prints: bool,
) -> Result<Fate> {
    use Hidden::*;
    let since_v2 = matches!(
        hidden,
        PrintfBuffer | HostcallBuffer | DefaultQueue | CompletionAction | MultigridSync | None
    );
    // An address that only a driver knows, which AMDCL2 has a slot for whether it is used or not.
    let unused_slot = since_v2 && argument.name.starts_with("_.");
    let known = match hidden {
        GlobalOffset(_) => format.is_hsa() && argument.size == 8,
        GridSize(_) => false,
        _ if since_v2 => format.is_hsa() && !unused_slot,
        _ => format.is_hsa_v5_up() && (hidden != Dimensions || argument.size == 2),
    };
    let (need, loaded) = match hidden {
        _ if known => return Ok(Fate::Kept),
        None => return Ok(Fate::Dropped),
        _ if !reads.may_read(argument) => return Ok(Fate::Dropped),
        PrintfBuffer => ("calls `printf`", prints),
        HostcallBuffer => ("calls the host", false),
        Heap => ("calls `malloc`", false),
        DefaultQueue | CompletionAction => ("launches kernels", false),
        MultigridSync => ("waits for other devices", false),
        PrivateBase | SharedBase | Queue => {
            // A runtime that knows the kind fills it in for these versions too, and an earlier
            // one refuses the launch.
            if matches!(format, Format::HsaV3 | Format::HsaV4) {
                return Ok(Fate::Kept);
            }
            ("needs the flat addresses of LDS and scratch memory", reads.is_passed_on)
        }
        _ => return Ok(Fate::Passed),
    };
    ensure!(!loaded && !reads.loads(argument), "it {need}, through `{argument}`");
    Ok(Fate::Dropped)
}

/// Sets the kernel's `arguments` for `format`, and its `original` ones if a host sets others.
pub(super) fn describe(
    kernel: &mut Kernel,
    format: Format,
    reads: &Reads,
    prints: bool,
) -> Result<()> {
    let mut block = Block { format, arguments: leading(format), is_original: true };
    let shift = block.end();
    let mut original = Vec::new();
    let mut passed = Vec::new();
    for argument in kernel.launch_arguments() {
        let mut argument = argument.clone();
        let fate = match argument.kind {
            ArgumentKind::Hidden(hidden) => fate(&argument, hidden, format, reads, prints)?,
            ArgumentKind::Local(_) if !format.is_hsa() => Fate::Passed,
            ArgumentKind::Value(None) if format == Format::Amdcl2 => Fate::Passed,
            ArgumentKind::Indirect { .. } => {
                bail!("it takes `{argument}` by the address of a copy")
            }
            ArgumentKind::Handle(kind)
                if !format.is_hsa()
                    || !Handle::HSA.contains(&kind)
                    || argument.resource_id.is_some() =>
            {
                bail!("it takes `{argument}`, and each driver passes {kind}s in its own way")
            }
            _ => Fate::Kept,
        };
        argument.offset += shift;
        if argument.is_hidden() {
            (argument.name, argument.type_name) = (String::new(), String::new());
        }
        if !matches!(fate, Fate::Dropped) {
            passed.push(matches!(fate, Fate::Passed));
            original.push(argument);
        }
    }

    let mut order: Vec<_> = original.iter().zip(passed).collect();
    block.is_original =
        order.iter().filter(|(a, _)| !a.is_hidden()).is_sorted_by_key(|(a, _)| a.offset);
    sort::by_key(&mut order, |(argument, _)| argument.offset);
    for (argument, passed) in order {
        block.pad_up_to(argument)?;
        if passed { block.add_as_numbers(argument) } else { block.add(argument.clone()) }
    }
    let has_local = original.iter().any(|argument| matches!(argument.kind, ArgumentKind::Local(_)));
    if has_local && !format.is_hsa() {
        let mut room = Argument::local("dynamic_lds", Pointee::VOID);
        (room.offset, room.size) =
            (align(block.end(), 8), if format == Format::Amdcl2 { 8 } else { 4 });
        block.add(room);
    }
    kernel.kernarg_size = block.end().max(kernel.kernarg_size + shift);
    if !format.is_hsa() {
        kernel.kernarg_size = align(kernel.kernarg_size, 16);
    }
    original.extend(leading(format));
    kernel.original = (!block.is_original).then_some(original);
    kernel.arguments = block.arguments;
    kernel.check_arguments()
}

/// The arguments as the new driver is to see them.
struct Block {
    format: Format,
    arguments: Vec<Argument>,
    /// A host passes just what it passed before.
    is_original: bool,
}

impl Block {
    fn end(&self) -> u32 {
        self.arguments.last().map_or(0, Argument::end)
    }

    fn add(&mut self, argument: Argument) {
        self.arguments.push(argument);
    }

    /// Where the driver computes offsets and would put the argument too early, adds unused ones.
    fn pad_up_to(&mut self, argument: &Argument) -> Result<()> {
        let (end, offset) = (self.end(), argument.offset);
        if self.format.is_hsa() {
            return Ok(());
        }
        ensure!(end <= offset, "`{argument}` overlaps another argument");
        let alignment = match argument.kind {
            ArgumentKind::Value(Some(_)) | ArgumentKind::Buffer { .. } => {
                argument.alignment(self.format)
            }
            _ => Self::piece(offset, argument.size).scalar.size(),
        };
        if align(end, alignment) != offset {
            self.add_numbers(&format!("padding_{end}"), end, offset - end);
        }
        Ok(())
    }

    /// Lets the host pass the argument's bytes.
    fn add_as_numbers(&mut self, argument: &Argument) {
        let name = match (argument.kind, argument.name.as_str()) {
            (ArgumentKind::Hidden(hidden), _) => {
                hidden.name().trim_start_matches("hidden_").to_owned()
            }
            (ArgumentKind::Local(_), "") => format!("lds_offset_{}", argument.offset),
            (ArgumentKind::Local(_), name) => format!("{name}_lds_offset"),
            (_, "") => format!("bytes_{}", argument.offset),
            (_, name) => name.to_owned(),
        };
        self.add_numbers(&name, argument.offset, argument.size);
    }

    /// Covers the bytes with as few values as their alignment allows.
    fn add_numbers(&mut self, name: &str, start: u32, size: u32) {
        self.is_original = false;
        let mut done = 0;
        while done < size {
            let value = Self::piece(start + done, size - done);
            let name =
                if value.size() == size { name.to_owned() } else { format!("{name}_at_{done}") };
            self.add(Argument { offset: start + done, ..Argument::value(&name, value) });
            done += value.size();
        }
    }

    /// The largest type that can lie at `offset` and takes at most `room` bytes.
    fn piece(offset: u32, room: u32) -> ValueType {
        let fits = |scalar: &Scalar| scalar.size() <= room && offset.is_multiple_of(scalar.size());
        let scalar = [Scalar::U64, Scalar::U32, Scalar::U16].into_iter().find(fits);
        let scalar = scalar.unwrap_or(Scalar::U8);
        ValueType { scalar, lanes: 1 << (room / scalar.size()).clamp(1, 16).ilog2() }
    }
}
