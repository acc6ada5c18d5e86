//! Where each ABI puts the arguments.

use super::user_data::{ARGUMENTS, LAUNCH_CONSTANTS};
use crate::{Access, Argument, ArgumentKind, Axis, Format, Hidden, Kernel, PointerWidth};

/// What AMDCL2 puts in front of the declared arguments, eight bytes each.
pub(crate) const AMDCL2_HIDDEN: [(Hidden, &str); 6] = [
    (Hidden::GlobalOffset(Axis::X), "_.global_offset_0"),
    (Hidden::GlobalOffset(Axis::Y), "_.global_offset_1"),
    (Hidden::GlobalOffset(Axis::Z), "_.global_offset_2"),
    (Hidden::PrintfBuffer, "_.printf_buffer"),
    (Hidden::DefaultQueue, "_.vqueue_pointer"),
    (Hidden::CompletionAction, "_.aqlwrap_pointer"),
];

impl Kernel {
    /// Places the declared arguments as `format` does, and adds its hidden ones. HSA gets the
    /// global offset only if `global_offset` asks for it; the other formats always have it.
    pub fn lay_out(&mut self, format: Format, declared: Vec<Argument>, global_offset: bool) {
        let mut arguments = leading(format);
        let mut end = arguments.last().map_or(0, Argument::end);
        if format == Format::Catalyst {
            end = ARGUMENTS;
        }
        for mut argument in declared {
            if format == Format::Amdcl2 && matches!(argument.kind, ArgumentKind::Local(_)) {
                argument.size = 8;
            }
            if format == Format::Amdcl2 && argument.kind == ArgumentKind::Value(None) {
                (argument.kind, argument.size) =
                    (ArgumentKind::Indirect { size: argument.size }, 8);
            }
            argument.offset = align(end, argument.alignment(format));
            end = argument.end();
            arguments.push(argument);
        }
        match format {
            Format::Clover | Format::CloverOld => {
                let start = align(end, 4);
                arguments.push(Argument::hidden(Hidden::Dimensions, start, 4));
                arguments.extend(triple(Hidden::GlobalOffset, start.saturating_add(4), 4));
            }
            Format::HsaV2 | Format::HsaV3 | Format::HsaV4 if global_offset => {
                arguments.extend(triple(Hidden::GlobalOffset, align(end, 8), 8));
            }
            Format::HsaV5 | Format::HsaV6 if global_offset => {
                arguments.extend(triple(Hidden::GlobalOffset, align(end, 8).saturating_add(40), 8));
            }
            _ => {}
        }
        let end = arguments.iter().map(Argument::end).fold(end, u32::max);
        // Padded so that a wide load of the last arguments stays inside what the driver copies.
        self.kernarg_size = align(end, 16);
        self.arguments = arguments;
    }

    /// Gives all arguments, the hidden ones too, the sizes and offsets that AMDCL2's drivers
    /// compute from their types.
    pub fn place_for_amdcl2(&mut self, width: PointerWidth) {
        let mut end = 0;
        for argument in &mut self.arguments {
            argument.size = match argument.kind {
                ArgumentKind::Value(Some(value)) => value.size(),
                _ => width.bytes() as u32,
            };
            argument.offset = align(end, argument.alignment(Format::Amdcl2));
            end = argument.end();
        }
        self.kernarg_size = align(end, 16);
    }
}

impl Argument {
    /// What `format` aligns the argument to.
    pub(crate) fn alignment(&self, format: Format) -> u32 {
        match (format, self.kind) {
            (Format::Catalyst, _) => 16,
            (Format::Amdcl2, ArgumentKind::Value(Some(value))) => value.scalar.size(),
            (Format::Clover | Format::CloverOld, ArgumentKind::Local(_)) => 8,
            (_, ArgumentKind::Value(None)) => 1 << self.size.trailing_zeros().min(4),
            _ => self.size,
        }
    }
}

/// The hidden arguments that come before the declared ones.
pub(crate) fn leading(format: Format) -> Vec<Argument> {
    let mut arguments = Vec::new();
    match format {
        Format::Amdcl2 => {
            for ((hidden, name), offset) in AMDCL2_HIDDEN.into_iter().zip((0..).step_by(8)) {
                let (name, type_name) = (name.to_owned(), "size_t".to_owned());
                arguments.push(Argument {
                    name,
                    type_name,
                    usage: Access::Read,
                    ..Argument::hidden(hidden, offset, 8)
                });
            }
        }
        Format::CloverOld => {
            arguments.extend(triple(Hidden::GroupCount, 0, 4));
            arguments.extend(triple(Hidden::GridSize, 12, 4));
            arguments.extend(triple(Hidden::GroupSize, 24, 4));
        }
        Format::Catalyst => {
            arguments.extend(triple(Hidden::GridSize, LAUNCH_CONSTANTS, 4));
            arguments.push(Argument::hidden(Hidden::Dimensions, LAUNCH_CONSTANTS + 12, 4));
            arguments.extend(triple(Hidden::GroupSize, LAUNCH_CONSTANTS + 16, 4));
            arguments.extend(triple(Hidden::GroupCount, LAUNCH_CONSTANTS + 32, 4));
            arguments.extend(triple(Hidden::GlobalOffset, LAUNCH_CONSTANTS + 96, 4));
        }
        _ => {}
    }
    arguments
}

/// One value for each axis, side by side.
pub(crate) fn triple(hidden: fn(Axis) -> Hidden, start: u32, size: u32) -> [Argument; 3] {
    Axis::ALL
        .map(|axis| Argument::hidden(hidden(axis), start.saturating_add(axis as u32 * size), size))
}

/// Saturates, so that absurd sizes in a file fail the check of the block's size.
pub(crate) fn align(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment.max(1)).unwrap_or(u32::MAX)
}
