//! How Clover describes an argument.

use super::CloverKernel;
use crate::abi::layout::{align, leading, triple};
use crate::error::{bail, ensure};
use crate::{
    Access, Argument, ArgumentKind, Axis, Format, Handle, Hidden, Kernel, Pointee, Result, Space,
};

/// An argument in Mesa's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CloverArgument {
    /// An index into [`CloverArgument::KINDS`].
    pub kind: u32,
    /// The bytes that the host passes.
    pub size: u32,
    /// The bytes that it takes in the block.
    pub target_size: u32,
    /// Its alignment there.
    pub target_alignment: u32,
    /// Whether it is extended by its sign.
    pub is_signed: bool,
    /// An index into [`CloverArgument::MEANINGS`].
    pub meaning: u32,
}

const SCALAR: u32 = 0;
const CONSTANT: u32 = 1;
const GLOBAL: u32 = 2;
const LOCAL: u32 = 3;
const SAMPLER: u32 = 8;
const GENERAL: u32 = 0;
const DIMENSIONS: u32 = 1;
const GRID_OFFSET: u32 = 2;
const IMAGE_SIZE: u32 = 3;
const IMAGE_FORMAT: u32 = 4;

impl CloverKernel {
    /// Widens the negative numbers in a filled block that Mesa would widen.
    pub(crate) fn extend_signs<'a>(
        &self,
        passed: impl Iterator<Item = &'a Argument>,
        block: &mut [u8],
    ) {
        let entries = self.arguments.iter().filter(|entry| entry.meaning == GENERAL);
        for (entry, argument) in entries.zip(passed).filter(|(entry, _)| entry.is_signed) {
            let start = argument.offset as usize;
            let place = block.get_mut(start..start + entry.target_size as usize);
            if let Some(([.., 0x80..=0xff], rest)) =
                place.and_then(|place| place.split_at_mut_checked(argument.size as usize))
            {
                rest.fill(0xff);
            }
        }
    }
}

impl CloverArgument {
    /// What an argument can be.
    pub const KINDS: [&str; 9] = [
        "scalar",
        "constant",
        "global",
        "local",
        "image2d_rd",
        "image2d_wr",
        "image3d_rd",
        "image3d_wr",
        "sampler",
    ];
    /// Who gives its value: the host, or else Mesa.
    pub const MEANINGS: [&str; 5] = ["general", "griddim", "gridoffset", "imgsize", "imgformat"];

    pub(super) fn from_words(
        [kind, size, target_size, target_alignment, sign, meaning]: [u32; 6],
    ) -> Self {
        Self { kind, size, target_size, target_alignment, is_signed: sign != 0, meaning }
    }

    pub(super) fn words(self) -> [u32; 6] {
        let Self { kind, size, target_size, target_alignment, is_signed, meaning } = self;
        [kind, size, target_size, target_alignment, is_signed.into(), meaning]
    }

    /// The list that makes Mesa put the arguments at their offsets.
    pub(super) fn describe(kernel: &Kernel, format: Format) -> Result<Vec<Self>> {
        let mut list = Vec::new();
        for argument in kernel.arguments.iter().skip(leading(format).len()) {
            let (kind, size, meaning) = match argument.kind {
                ArgumentKind::Value(_) => (SCALAR, argument.size, GENERAL),
                // Mesa passes a `constant` pointer as the index of a resource.
                ArgumentKind::Buffer { .. } => (GLOBAL, 8, GENERAL),
                ArgumentKind::Local(_) => (LOCAL, 8, GENERAL),
                ArgumentKind::Hidden(Hidden::Dimensions) => (SCALAR, 4, DIMENSIONS),
                ArgumentKind::Hidden(Hidden::GlobalOffset(Axis::X)) => (SCALAR, 4, GRID_OFFSET),
                ArgumentKind::Hidden(Hidden::GlobalOffset(_)) => continue,
                _ => bail!("{format} cannot pass `{argument}`"),
            };
            let natural = argument.alignment(format).trailing_zeros();
            let target_alignment = 1 << natural.min(argument.offset.trailing_zeros()).min(7);
            let target_size = argument.size;
            list.push(Self {
                kind,
                size,
                target_size,
                target_alignment,
                is_signed: false,
                meaning,
            });
        }
        for (placed, argument) in Self::place(&list, format)?.iter().zip(&kernel.arguments) {
            let (offset, wanted) = (placed.offset, argument.offset);
            ensure!(offset == wanted, "Mesa puts `{argument}` at {offset}, and not at {wanted}");
        }
        Ok(list)
    }

    /// Where the arguments end, given what [`CloverArgument::place`] makes of them.
    pub fn end(list: &[Self], placed: &[Argument]) -> u32 {
        let widened = list.last().map_or(0, |last| last.target_size);
        placed.last().map_or(0, |last| last.offset.saturating_add(last.size.max(widened)))
    }

    /// The arguments at the offsets that Mesa gives them.
    pub fn place(list: &[Self], format: Format) -> Result<Vec<Argument>> {
        let mut arguments = leading(format);
        let start = arguments.last().map_or(0, Argument::end);
        let mut end = 0u32;
        for entry in list {
            let offset = start.saturating_add(align(end, entry.target_alignment));
            let mut size = entry.target_size;
            let buffer = |space| {
                let (access, pointee) = (Access::ReadWrite, Pointee::VOID);
                ArgumentKind::Buffer { space, access, pointee, descriptor: None }
            };
            let kind = match (entry.meaning, entry.kind) {
                (GRID_OFFSET, _) => {
                    arguments.extend(triple(Hidden::GlobalOffset, offset, size.min(8)));
                    end = (offset - start).saturating_add(size.saturating_mul(3));
                    continue;
                }
                (DIMENSIONS, _) => ArgumentKind::Hidden(Hidden::Dimensions),
                (GENERAL, SCALAR) => ArgumentKind::Value(None),
                (GENERAL, CONSTANT) => buffer(Space::Constant),
                (GENERAL, GLOBAL) => buffer(Space::Global),
                (GENERAL, LOCAL) => ArgumentKind::Local(Pointee::Opaque { alignment: 8 }),
                (GENERAL, SAMPLER) => ArgumentKind::Handle(Handle::Sampler),
                (GENERAL, ..SAMPLER) => ArgumentKind::Handle(Handle::Image),
                (GENERAL, kind) => bail!("an argument is of kind {kind}, which is unknown"),
                (meaning, _) => {
                    size = size.saturating_mul(match meaning {
                        IMAGE_SIZE => 3,
                        IMAGE_FORMAT => 2,
                        _ => 1,
                    });
                    ArgumentKind::Hidden(Hidden::None)
                }
            };
            end = (offset - start).saturating_add(size);
            let size = if kind == ArgumentKind::Value(None) { size.min(entry.size) } else { size };
            arguments.push(Argument { offset, ..Argument::new("", "", kind, size) });
        }
        Ok(arguments)
    }
}
